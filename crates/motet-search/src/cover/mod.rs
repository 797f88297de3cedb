//! Inputs for a generator, by an adequacy criterion.
//!
//! Unlike [`generate`](crate::generate), which packs many objectives into few models, this gives each objective a
//! smallest input of its own, so that an input which fails points at its cause.

mod criteria;
mod effect;
mod mentions;
mod names;
mod need;
mod seeker;

use motet_base::Span;
use motet_ir::Unit;
use motet_model::Store;

pub(crate) use self::criteria::bases;
pub use self::criteria::pairs;
pub use self::effect::Generator;
pub use self::mentions::Mentions;
pub(crate) use self::need::bearer;
pub use self::need::{Construct, Need, State, Template, Wanted};
use self::seeker::{Found, Seeker};
use crate::find::Absence;
use crate::{Options, Space};

#[derive(Clone)]
pub struct Covering {
    /// The smallest first. Each meets an objective that no other does.
    pub inputs: Vec<Covered>,
    pub objectives: Vec<Objective>,
}

/// A valid input.
#[derive(Clone)]
pub struct Covered {
    pub store: Store,
    /// Indices into [`Covering::objectives`].
    pub meets: Vec<usize>,
}

#[derive(Clone)]
pub struct Objective {
    /// "`Class` with 3 `properties`"
    pub title: String,
    pub span: Span,
    /// The first of the inputs that meets it.
    pub input: Result<usize, Absence>,
    /// Which of the goals it stands for.
    pub goal: usize,
}

/// Covers goals, each of which is some needs that one input must meet. `code` suggests values and classes.
pub fn cover(
    space: &Space,
    goals: &[Vec<Need>],
    code: &[&Unit],
    generator: Option<Generator>,
    options: &Options,
) -> Covering {
    let mut seeker = Seeker::new(space, code, generator, options);
    let (mut found, mut absences) = (Vec::<Found>::new(), vec![None; goals.len()]);
    for (index, goal) in goals.iter().enumerate() {
        if found.iter().any(|input| seeker.is_served(goal, input)) {
            continue;
        }
        match seeker.seek(goal, index) {
            Ok(input) => found.push(input),
            Err(absence) => absences[index] = absence,
        }
    }
    let with_goals = |input: Found| {
        let meets: Vec<_> = (0..goals.len()).filter(|&goal| is_met(space, &goals[goal], &input.store)).collect();
        let shows = meets.iter().copied().filter(|&goal| seeker.is_served(&goals[goal], &input)).collect();
        (Covered { store: input.store, meets }, shows)
    };
    let mut inputs: Vec<_> = found.into_iter().map(with_goals).collect();
    inputs.sort_by_key(|(input, _)| space.objects(&input.store).count());
    drop_spare(&mut inputs);
    let mut inputs: Vec<_> = inputs.into_iter().map(|(input, _)| input).collect();
    let objective = |(goal, absence): (usize, Option<Absence>)| {
        let input = inputs.iter().position(|input| input.meets.contains(&goal)).map(Ok).or(absence.map(Err))?;
        let (title, span) = describe(space, &goals[goal]);
        Some(Objective { title, span, input, goal })
    };
    let objectives: Vec<_> = absences.into_iter().enumerate().filter_map(objective).collect();
    for goal in inputs.iter_mut().flat_map(|input| &mut input.meets) {
        *goal = objectives.partition_point(|objective| objective.goal < *goal);
    }
    Covering { inputs, objectives }
}

pub fn is_met(space: &Space, goal: &[Need], input: &Store) -> bool {
    goal.iter().all(|need| need.is_in(space, input))
}

/// A goal in words, and where the first thing that it needs is declared.
pub fn describe(space: &Space, goal: &[Need]) -> (String, Span) {
    let (titles, spans): (Vec<_>, Vec<_>) = goal.iter().map(|need| need.describe(space)).unzip();
    (titles.join(" and "), spans.first().copied().unwrap_or(Span::NONE))
}

/// Drops each input whose goals the others meet, the last first. One that alone shows a goal in the text is kept longest.
fn drop_spare(inputs: &mut Vec<(Covered, Vec<usize>)>) {
    for keeps_shown in [true, false] {
        for index in (0..inputs.len()).rev() {
            let others = || inputs.iter().enumerate().filter(|(other, _)| *other != index).map(|(_, input)| input);
            let (Covered { meets, .. }, shows) = &inputs[index];
            let is_met = |goal| others().any(|(other, _)| other.meets.binary_search(goal).is_ok());
            let is_shown = |goal| others().any(|(_, other)| other.binary_search(goal).is_ok());
            if meets.iter().all(is_met) && (!keeps_shown || shows.iter().all(is_shown)) {
                inputs.remove(index);
            }
        }
    }
}
