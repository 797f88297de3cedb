//! The search for one objective's input: built if that is easy, and otherwise solved for.

use motet_ir::Unit;
use motet_model::{ObjectId, Store};
use rand::Rng;
use rustc_hash::FxHashSet;

use super::effect::objects_of;
use super::names::{with_names, with_space};
use super::{Generator, Need, State, Wanted, is_met};
use crate::find::Absence;
use crate::find::seek::{Test, confirmed};
use crate::sample::random;
use crate::solve::{Effort, Encoding, Solver};
use crate::{Options, Sampler, Space, shrink};

/// Attempts to build an input before the solver is asked, and in all.
const FIRST_ATTEMPTS: u64 = 12;
const ATTEMPTS: u64 = 100;
/// The switches that are tried one by one, and how often several are tried together.
const SINGLE_SWITCHES: usize = 32;
const MIXED_SWITCHES: usize = 16;

pub(super) struct Seeker<'a> {
    sampler: Sampler<'a>,
    /// One for all goals, which share its encodings.
    solver: Solver<'a>,
    generator: Option<Generator<'a>>,
    /// What could not be made to show in the text.
    mute: FxHashSet<Wanted>,
    options: &'a Options,
}

pub(super) struct Found {
    pub store: Store,
    /// The objects that show in the text. Without a generator, all count.
    showing: Vec<ObjectId>,
}

impl<'a> Seeker<'a> {
    pub fn new(space: &'a Space, code: &[&Unit], generator: Option<Generator<'a>>, options: &'a Options) -> Self {
        let (sampler, solver) = (Sampler::new(space, code), Solver::new(space, options));
        Seeker { sampler, solver, generator, mute: FxHashSet::default(), options }
    }

    /// Whether an input meets a goal as well as any is known to.
    pub fn is_served(&self, goal: &[Need], Found { store, showing }: &Found) -> bool {
        let space = self.sampler.space;
        let shows = |wanted: &Wanted| {
            wanted.groups_in(space, store).iter().any(|group| group.iter().all(|it| showing.contains(it)))
        };
        is_met(space, goal, store) && objects_of(goal).all(|wanted| shows(wanted) || self.mute.contains(wanted))
    }

    /// A smallest valid input that meets a goal, or else why there is none. With no reason, it is no objective.
    pub fn seek(&mut self, goal: &[Need], index: usize) -> Result<Found, Option<Absence>> {
        let store = match *goal {
            [Need::Object(Wanted { construct, slot: Some((feature, State::Spaced)) })] => {
                self.spaced(Wanted { construct, slot: Some((feature, State::Set)) }, index).ok_or(None)?
            }
            _ => {
                let input = self.smallest(goal, index)?;
                self.heeded(goal, input)
            }
        };
        let mut showing = self.sampler.space.objects(&store).collect();
        if let Some(generator) = self.generator {
            showing = generator.showing(&self.sampler, &store, showing);
        }
        Ok(Found { store, showing })
    }

    /// A text's form is mostly ruled by a regular expression, of which the solver can prove nothing.
    fn spaced(&mut self, set: Wanted, index: usize) -> Option<Store> {
        let (space, goal, &(feature, _)) = (self.sampler.space, [Need::Object(set.clone())], set.slot.as_ref()?);
        let input = self.built(&goal, index, 0..FIRST_ATTEMPTS)?;
        let input = self.heeded(&goal, input);
        let object = set.objects_in(space, &input).next()?;
        confirmed(space, &with_space(space, input, (object, feature))?, self.options)
    }

    fn smallest(&mut self, goal: &[Need], index: usize) -> Result<Store, Absence> {
        if let Some(input) = self.built(goal, index, 0..FIRST_ATTEMPTS) {
            return Ok(input);
        }
        self.solved(goal).or_else(|absence| match absence {
            Absence::Unknown(_) => self.built(goal, index, FIRST_ATTEMPTS..ATTEMPTS).ok_or(absence),
            Absence::None(..) => Err(absence),
        })
    }

    /// The input, changed where that makes an object of the goal show in the text.
    fn heeded(&mut self, goal: &[Need], mut input: Store) -> Store {
        let (Some(generator), sampler) = (self.generator, &self.sampler) else { return input };
        let (mut shown, hidden): (Vec<_>, Vec<_>) =
            objects_of(goal).partition(|wanted| generator.shows(sampler, &input, wanted));
        for wanted in hidden {
            let test = |input: &Store| {
                let mut all = shown.iter().chain([&wanted]);
                is_met(sampler.space, goal, input) && all.all(|wanted| generator.shows(sampler, input, wanted))
            };
            let switched = (!self.mute.contains(wanted)).then(|| self.switched(generator.switches, &input, &test));
            match switched.flatten() {
                Some(better) => {
                    input = better;
                    shown.push(wanted);
                }
                None => _ = self.mute.insert(wanted.clone()),
            }
        }
        input
    }

    /// An input that passes a test, once some switches are thrown: each alone, and then several.
    fn switched(&self, switches: &[Wanted], input: &Store, test: Test) -> Option<Store> {
        let (sampler, options) = (&self.sampler, self.options);
        let open: Vec<_> = switches.iter().filter(|switch| switch.could_change(sampler.space, input)).collect();
        let mut dice = random(options.seed, 0);
        let singles = open.iter().take(SINGLE_SWITCHES).map(|&switch| vec![switch]);
        let mixed = std::iter::repeat_with(|| open.iter().copied().filter(|_| dice.random_bool(0.6)).collect());
        let attempts = singles.chain(mixed.take(if open.len() > 1 { MIXED_SWITCHES } else { 0 })).zip(0..);
        attempts.take_while(|_| options.stop().is_none()).find_map(|(thrown, attempt)| {
            let input = sampler.with_switches(input, &thrown, options.placement, random(options.seed, attempt))?;
            finished(sampler, Some(input).filter(test)?, options, test)
        })
    }

    fn built(&self, goal: &[Need], index: usize, attempts: std::ops::Range<u64>) -> Option<Store> {
        let (sampler, options) = (&self.sampler, self.options);
        let (mut sketches, mut wanted) = (Vec::new(), Vec::new());
        goal.iter().for_each(|need| match need {
            Need::Object(object) => wanted.push(object),
            Need::Pattern(template) => sketches.push(&template.sketch),
        });
        let sketch = sketches.first().copied().unwrap_or(&sampler.space.base);
        let test = |input: &Store| is_met(sampler.space, goal, input);
        attempts.take_while(|_| options.stop().is_none()).find_map(|attempt| {
            let random = random(options.seed, ATTEMPTS * index as u64 + attempt);
            let input = sampler.with_wanted(sketch, &wanted, options.placement, random).filter(test)?;
            finished(sampler, input, options, &test)
        })
    }

    fn solved(&mut self, goal: &[Need]) -> Result<Store, Absence> {
        let (sampler, options, mut found) = (&self.sampler, self.options, None);
        let test = |input: &Store| is_met(sampler.space, goal, input);
        let formula = |encoding: &mut Encoding| {
            let each = goal.iter().map(|need| need.formula(encoding)).collect::<Result<Vec<_>, _>>()?;
            Ok(encoding.logic().all(each))
        };
        let mut accept = |input: &Store| {
            let input = confirmed(sampler.space, input, options).filter(test);
            found = input.and_then(|input| finished(sampler, input, options, &test));
            found.is_some()
        };
        self.solver.effort.work = Effort::default().work_each;
        self.solver.solve(&formula, &mut accept).input().map(|input| found.unwrap_or(input))
    }
}

/// A valid input that passes a test: shrunk, named, and as it is read back from a file.
fn finished(sampler: &Sampler, input: Store, options: &Options, test: Test) -> Option<Store> {
    let shrunk = shrink(sampler, input, |input| test(input).into());
    confirmed(sampler.space, &with_names(sampler.space, shrunk, test), options).filter(|input| test(input))
}
