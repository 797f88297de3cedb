//! Sampling and solving for some aims of one chain, by turns.
//!
//! One climb serves all aims. Only those that no input so far meets are put to the solver, and whatever that finds is
//! fed to the climb, which replays it, and goes on from it if it only came near.

use motet_base::Result;
use motet_model::Store;

use super::climb::{Climb, Guide};
use super::gauge::Gauge;
use super::solved::{Extent, solve};
use super::waypoint::Waypoint;
use super::{Aim, Kind, met};
use crate::chain::{Stretch, inputs_of};
use crate::solve::{Answer, Effort};
use crate::{Chain, Options, Placement, Sampler, Trial};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Turn {
    /// So many runs.
    Climb(u64),
    /// So many climbs of so many runs, each from nothing. One that has taken a wrong way seldom leaves it.
    Afresh(u64, u64),
    /// At most so many runs that grow documents.
    Grow(u64),
    /// The inputs that the hints give.
    Hints,
    /// For each aim, so many runs towards a [`Waypoint`].
    Approach(u64),
    /// For each aim, with encodings of this size and as much work.
    Solve(Extent, usize),
}

/// A turn of runs, or of the solver, ends when it has spent this much on aims that stayed open.
const MOST_VAIN_RUNS: u64 = 60_000;
const MOST_VAIN_SOLVING: usize = 4_000_000;
/// After the solver has found none, for an input beyond its scope.
const RUNS_BEYOND_SCOPE: u64 = 500;

pub(crate) struct Pursuit<'a> {
    pub chain: &'a dyn Chain,
    pub aims: &'a [Aim<'a>],
    pub options: &'a Options,
    /// Inputs to start from.
    pub seeds: &'a [Store],
    /// More of those, which are worked out only if the first turns fail.
    pub hints: &'a dyn Fn() -> Vec<Store>,
    /// Whether "none" must hold for inputs as large as the other aims have needed.
    pub widens_scope: bool,
}

impl Pursuit<'_> {
    /// An answer for each aim. It fails if the chain cannot be run at all.
    pub fn run(&self, turns: &[Turn]) -> Result<Vec<Answer>> {
        let Pursuit { chain, aims, options, .. } = *self;
        let judge = |trial: &mut Trial| met(chain, aims, trial);
        let query = if let [Aim { kind: Kind::Pattern(query, _), .. }] = aims { Some(*query) } else { None };
        let mut climb =
            Climb::new(chain, options, &judge, query.map_or(Guide::None, |it| Guide::Pattern(Gauge::new(it))));
        if let Some(query) = query.filter(|_| !chain.has_black_box()) {
            let mut code = chain.units();
            code.push(&query.unit);
            climb.hunt.sampler = Sampler::new(chain.space(), &code);
        }
        self.seeds.iter().for_each(|seed| climb.feed(seed));
        let mut answers: Vec<_> = aims.iter().map(|_| Answer::Unknown("the budget ran out".into())).collect();
        for (&turn, number) in turns.iter().zip(0..) {
            self.take(turn, number, &mut climb, &mut answers)?;
        }
        climb.go(RUNS_BEYOND_SCOPE, |climb| (0..aims.len()).all(|aim| climb.has(aim)))?;
        let scope = self.scope(&climb);
        let concluded = |(aim, answer)| match (climb.hunt.witnesses().get(&aim), answer) {
            (Some(witness), _) => Answer::Found(witness.input.clone()),
            (_, Answer::None(own)) if own.objects < scope => Answer::Unknown(format!(
                "there is none within {own}, but other objectives needed {scope} objects of a class"
            )),
            (_, answer) => answer,
        };
        Ok(answers.into_iter().enumerate().map(concluded).collect())
    }

    fn take(&self, turn: Turn, number: u64, climb: &mut Climb, answers: &mut [Answer]) -> Result<()> {
        let options = &Options { scope: self.scope(climb), ..self.options.clone() };
        let is_ruled_out = |aim: &usize| matches!(answers[*aim], Answer::None(scope) if scope.objects >= options.scope);
        let open: Vec<_> = (0..self.aims.len()).filter(|aim| !is_ruled_out(aim)).collect();
        let most_failures = match turn {
            _ if open.iter().all(|&aim| climb.has(aim)) => return Ok(()),
            Turn::Afresh(climbs, runs) => return self.afresh(climbs, runs, climb),
            Turn::Hints => {
                (self.hints)().iter().for_each(|input| climb.feed(input));
                return Ok(());
            }
            Turn::Grow(runs) => {
                climb.grow(runs, |climb| open.iter().all(|&aim| climb.has(aim)));
                return Ok(());
            }
            Turn::Climb(runs) => return climb.go(runs, |climb| open.iter().all(|&aim| climb.has(aim))),
            Turn::Approach(runs) => (MOST_VAIN_RUNS / runs) as usize,
            Turn::Solve(_, size) => MOST_VAIN_SOLVING / size,
        };
        let mut failures = 0;
        for aim in open {
            if climb.has(aim) || failures > most_failures || options.stop().is_some() {
                continue;
            }
            if let Turn::Solve(extent, size) = turn {
                let effort = Effort { size, work_each: size as u64, work: 3 * size as u64 / 2, minimises: false };
                let mut accept = |input: &Store| {
                    climb.feed(input);
                    climb.has(aim)
                };
                let answer = solve(self.chain, self.aims[aim], extent, (options, effort), &mut accept);
                answer.into_iter().for_each(|answer| answers[aim] = answer);
            } else if let Turn::Approach(runs) = turn
                && let Some(waypoint) = self.waypoint(self.aims[aim], runs, number)
            {
                let guide = climb.follow(Guide::Waypoint(waypoint));
                climb.go(runs, |climb| climb.has(aim))?;
                climb.follow(guide);
            }
            failures += usize::from(!climb.has(aim) && !matches!(answers[aim], Answer::None(_)));
        }
        Ok(())
    }

    fn afresh(&self, climbs: u64, runs: u64, climb: &mut Climb) -> Result<()> {
        for number in 1..=climbs {
            let options = &Options { seed: self.options.seed.wrapping_add(number << 32), ..self.options.clone() };
            for answer in (Pursuit { options, seeds: &[], ..*self }).run(&[Turn::Climb(runs)])? {
                if let Answer::Found(input) = answer {
                    climb.feed(&input);
                }
            }
            if (0..self.aims.len()).all(|aim| climb.has(aim)) {
                break;
            }
        }
        Ok(())
    }

    fn scope(&self, climb: &Climb) -> usize {
        let witnesses = climb.hunt.witnesses().values().filter(|_| self.widens_scope);
        let most_of_a_class = |input: &Store| {
            let mut classes: Vec<_> = self.chain.space().objects(input).map(|it| input.class_of(it)).collect();
            classes.sort_unstable();
            classes.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0)
        };
        witnesses.map(|witness| most_of_a_class(&witness.input)).fold(self.options.scope, usize::max)
    }

    /// Pursues an aim in the steps after the first, which in turn look for a waypoint of their own.
    fn waypoint(&self, aim: Aim, runs: u64, attempt: u64) -> Option<Waypoint> {
        let (steps, aims) = (self.chain.steps(), [Aim { step: aim.step.checked_sub(1)?, ..aim }]);
        let space = &inputs_of(self.chain.space(), &steps[..1], &steps[1..=aim.step]);
        let rest = Stretch { chain: self.chain, range: 1..aim.step + 1, space };
        let seed = self.options.seed.wrapping_add(attempt);
        let options = &Options { seed, placement: Placement::Rooted, progress: None, ..self.options.clone() };
        let pursuit = Pursuit { chain: &rest, aims: &aims, options, seeds: &[], hints: &Vec::new, widens_scope: false };
        let turns = [Turn::Climb(runs / 2), Turn::Approach(runs / 2), Turn::Solve(Extent::Cone, 50_000)];
        let turns = if runs >= 400 { &turns[..] } else { &[] };
        let Answer::Found(input) = pursuit.run(turns).ok()?.pop()? else { return None };
        Some(Waypoint::new(space, &input))
    }
}
