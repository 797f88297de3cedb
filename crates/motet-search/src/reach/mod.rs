//! Searching for an input on which some step of a chain meets an aim.

mod aim;
mod climb;
mod cone;
mod gauge;
mod line;
mod pursuit;
mod solved;
mod trace;
mod waypoint;

use motet_base::Result;
use motet_model::Store;

pub use self::aim::{Aim, Matches};
pub(crate) use self::aim::{Kind, met};
pub use self::line::mark_line;
use self::pursuit::Turn::{Afresh, Approach, Climb, Grow, Hints, Solve};
use self::pursuit::{Pursuit, Turn};
use self::solved::Extent::{Blurred, Cone, Whole};
use self::solved::solve;
pub use self::solved::{Blame, blame};
pub use self::trace::{Hop, Origin, Trace};
use crate::chain::Stretch;
use crate::solve::{Answer, Effort};
use crate::{Chain, Options, Point};

/// The turns for one aim, and those for all of a chain's. The cheap ones come first.
const FOR_ONE: &[Turn] = &[
    Climb(1_000),
    Solve(Cone, 150_000),
    Solve(Blurred, 300_000),
    Hints,
    Climb(8_000),
    Approach(6_000),
    Solve(Cone, 1_000_000),
    Afresh(14, 2_000),
    Grow(12_000),
    Climb(40_000),
    Approach(20_000),
    Solve(Cone, 4_000_000),
    Solve(Whole, 4_000_000),
    Afresh(6, 6_000),
];
const FOR_MANY: &[Turn] = &[
    Climb(3_000),
    Grow(12_000),
    Solve(Cone, 30_000),
    Climb(20_000),
    Approach(3_000),
    Solve(Cone, 200_000),
    Grow(12_000),
    Climb(30_000),
    Approach(6_000),
    Solve(Cone, 2_000_000),
    Solve(Whole, 2_000_000),
];

/// Gives an input that was shrunk, read back and replayed. It starts from the `seeds`, and asks for more with `hints` if
/// it finds nothing at once. It fails if the chain cannot be run at all.
pub fn reach(
    chain: &dyn Chain,
    aim: Aim,
    seeds: &[Store],
    hints: &dyn Fn() -> Vec<Store>,
    options: &Options,
) -> Result<Answer> {
    let chain = &Stretch::up_to(chain, aim.step);
    let pursuit = Pursuit { chain, aims: &[aim], options, seeds, hints, widens_scope: false };
    let mut answer = pursuit.run(FOR_ONE)?.swap_remove(0);
    if let (Answer::Unknown(reason), None, 3..) = (&mut answer, options.stop(), options.scope) {
        let effort = Effort { size: 500_000, work_each: 500_000, work: 500_000, minimises: false };
        let smaller = solve(chain, aim, Cone, (&Options { scope: 2, ..options.clone() }, effort), &mut |_| true);
        if let Some(Answer::None(scope)) = smaller {
            *reason += &format!(", though no input within {scope} reaches it");
        }
    }
    Ok(answer)
}

/// The same for each of many aims.
pub(crate) fn reach_all(chain: &dyn Chain, aims: &[Aim], seeds: &[Store], options: &Options) -> Result<Vec<Answer>> {
    Pursuit { chain, aims, options, seeds, hints: &Vec::new, widens_scope: true }.run(FOR_MANY)
}

/// Inputs that get into the later steps, as far as a short climb finds them. Plain sampling seldom gets past the first.
pub(crate) fn deep_inputs(chain: &dyn Chain, options: &Options) -> Result<Vec<Store>> {
    let mut aims = Vec::new();
    for (index, step) in chain.steps().iter().enumerate().skip(1) {
        aims.extend(step.unit.into_iter().flat_map(Point::all_of).map(|point| Aim::point(index, point)));
    }
    let pursuit = Pursuit { chain, aims: &aims, options, seeds: &[], hints: &Vec::new, widens_scope: false };
    let found = |answer| if let Answer::Found(input) = answer { Some(input) } else { None };
    Ok(pursuit.run(&[Climb(5_000)])?.into_iter().filter_map(found).collect())
}
