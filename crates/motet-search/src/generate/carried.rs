//! Covering the steps of a chain from its input.
//!
//! One search serves all aims. Only those that no input so far meets are put to the solver, each in its own cone of
//! influence, and what that finds goes back into the search.

use motet_base::Result;
use motet_model::Store;

use crate::find::Absence;
use crate::reach::{Aim, Climb, Extent, Problem, met};
use crate::solve::{Answer, Effort};
use crate::{Chain, Options, Trial};

/// The turns: so many runs, and then the solver for each aim that is left.
const TURNS: [(u64, Extent, Effort); 3] = [
    (3_000, Extent::Cone, Effort { size: 30_000, work_each: 30_000, work: 60_000, minimises: false }),
    (30_000, Extent::Cone, Effort { size: 200_000, work_each: 200_000, work: 300_000, minimises: false }),
    (30_000, Extent::Whole, Effort { size: 400_000, work_each: 400_000, work: 600_000, minimises: false }),
];
/// A turn ends when the solver has left this much effort without an answer.
const MOST_WASTED: u64 = 6_000_000;

/// Confirmed inputs, and for each aim why none of them meets it, if that is so.
pub(super) fn carry_back(
    chain: &dyn Chain,
    aims: &[Aim],
    options: &Options,
) -> Result<(Vec<Store>, Vec<Option<Absence>>)> {
    let judge = |trial: &mut Trial| met(chain, aims, trial);
    let mut climb = Climb::new(chain, options, &judge);
    let mut absent = vec![Absence::Unknown("the solver's budget ran out".into()); aims.len()];
    let is_open =
        |climb: &Climb, absent: &[Absence], index| !climb.has(index) && !matches!(absent[index], Absence::None(..));
    for (runs, extent, effort) in TURNS {
        climb.go(runs, |climb| !(0..aims.len()).any(|index| is_open(climb, &absent, index)))?;
        let mut wasted = 0;
        for (index, &aim) in aims.iter().enumerate() {
            if !is_open(&climb, &absent, index) || wasted >= MOST_WASTED || options.stop().is_some() {
                continue;
            }
            match Problem::new(chain, aim).solve(extent, options, effort, &mut |input| climb.feed(input, index)) {
                Answer::Found(_) => {}
                Answer::None(scope) => absent[index] = Absence::None(scope, None),
                Answer::Unknown(reason) => (absent[index], wasted) = (Absence::Unknown(reason), wasted + effort.work),
            }
        }
    }
    let inputs = climb.hunt.witnesses().values().map(|witness| witness.input.clone()).collect();
    Ok((
        inputs,
        absent.into_iter().enumerate().map(|(index, absence)| (!climb.has(index)).then_some(absence)).collect(),
    ))
}
