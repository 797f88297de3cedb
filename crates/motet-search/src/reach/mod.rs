//! Searching for an input on which some step of a chain meets an aim.
//!
//! Sampling and solving take turns, each with more work than before. Whatever the solver finds is fed to the sampling,
//! which replays it, and goes on from it if it only came near.

mod aim;
mod climb;
mod cone;
mod gauge;
mod line;
mod solved;
mod trace;

use motet_base::Result;
use motet_model::Store;

pub use self::aim::{Aim, Matches};
pub(crate) use self::aim::{Kind, met};
pub(crate) use self::climb::Climb;
use self::gauge::Gauge;
pub use self::line::mark_line;
pub use self::solved::blame;
pub(crate) use self::solved::{Extent, Problem};
pub use self::trace::{Hop, Origin, Trace};
use crate::chain::Prefix;
use crate::solve::{Answer, Effort};
use crate::{Chain, Options, Sampler, Subject, Trial};

/// The turns: so many runs, and then the solver, with no more than this scope.
const TURNS: [(u64, usize, Effort); 3] = [
    (1_000, usize::MAX, Effort { size: 150_000, work_each: 150_000, work: 300_000, minimises: false }),
    (12_000, 1, Effort { size: 500_000, work_each: 500_000, work: 700_000, minimises: false }),
    (12_000, usize::MAX, Effort { size: 4_000_000, work_each: 4_000_000, work: 6_000_000, minimises: false }),
];
const LAST_RUNS: u64 = 60_000;
/// After the solver has found none, for an input beyond its scope.
const RUNS_BEYOND_SCOPE: u64 = 1_000;

/// Gives an input that was shrunk, read back and replayed. `fragments` are copies of the space's base with objects that
/// promise to meet the aim. It fails if the chain cannot be run at all.
pub fn reach(chain: &dyn Chain, aim: Aim, fragments: &[Store], options: &Options) -> Result<Answer> {
    let (prefix, problem, space) = (Prefix { chain, last: aim.step }, Problem::new(chain, aim), chain.space());
    let judge = |trial: &mut Trial| met(chain, &[aim], trial);
    let mut climb = Climb::new(&prefix, options, &judge);
    if let Kind::Pattern(query, _) = aim.kind {
        climb.gauge = Some(Gauge::new(query));
        if let Some(mut code) = prefix.steps().iter().map(|step| step.unit).collect::<Option<Vec<_>>>() {
            code.push(&query.unit);
            climb.hunt.sampler = Sampler::new(space, &code);
        }
    }
    for fragment in fragments {
        let around = space.around(fragment.clone(), &[]);
        let completed = (!climb.has(0)).then(|| Sampler::new(&around, &[]).complete(options.placement, options.seed));
        completed.flatten().iter().for_each(|input| _ = climb.feed(input, 0));
    }
    let mut answer = Answer::Unknown(String::new());
    'turns: for (runs, scope, effort) in TURNS {
        climb.go(runs, |climb| climb.has(0))?;
        let narrowed = Options { scope: scope.min(options.scope), ..options.clone() };
        for &extent in problem.extents() {
            if climb.has(0) {
                break 'turns;
            }
            answer = problem.solve(extent, &narrowed, effort, &mut |input| climb.feed(input, 0));
            match answer {
                Answer::None(_) if narrowed.scope == options.scope => break 'turns,
                Answer::None(_) => break,
                _ => {}
            }
        }
    }
    climb.go(if matches!(answer, Answer::None(_)) { RUNS_BEYOND_SCOPE } else { LAST_RUNS }, |climb| climb.has(0))?;
    Ok(climb.hunt.witnesses().get(&0).map_or(answer, |witness| Answer::Found(witness.input.clone())))
}
