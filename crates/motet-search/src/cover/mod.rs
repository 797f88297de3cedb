//! Inputs for a generator, by an adequacy criterion.
//!
//! Unlike [`generate`](crate::generate), which packs many objectives into few models, this gives each objective a
//! smallest input of its own, so that an input which fails points at its cause. The generator is never run.

mod criteria;
mod mentions;
mod names;
mod need;

use motet_base::Span;
use motet_ir::Unit;
use motet_model::Store;

pub(crate) use self::criteria::bases;
pub use self::criteria::pairs;
pub use self::mentions::Mentions;
use self::names::{with_names, with_space};
pub(crate) use self::need::bearer;
pub use self::need::{Construct, Need, State, Template, Wanted};
use crate::find::Absence;
use crate::find::seek::{Test, confirmed};
use crate::sample::random;
use crate::solve::{Answer, Effort, Encoding, Solver};
use crate::{Options, Sampler, Space, shrink};

/// Attempts to build an input before the solver is asked, and in all.
const FIRST_ATTEMPTS: u64 = 12;
const ATTEMPTS: u64 = 100;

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
pub fn cover(space: &Space, goals: &[Vec<Need>], code: &[&Unit], options: &Options) -> Covering {
    let mut seeker = Seeker { sampler: Sampler::new(space, code), solver: Solver::new(space, options), options };
    let (mut inputs, mut absences) = (Vec::<Covered>::new(), vec![None; goals.len()]);
    for (index, goal) in goals.iter().enumerate() {
        if inputs.iter().any(|input| input.meets.contains(&index)) {
            continue;
        }
        match seeker.seek(goal, index) {
            Ok(store) => {
                let meets = (0..goals.len()).filter(|&other| is_met(space, &goals[other], &store)).collect();
                inputs.push(Covered { store, meets });
            }
            Err(absence) => absences[index] = absence,
        }
    }
    inputs.sort_by_key(|input| space.objects(&input.store).count());
    drop_spare(&mut inputs, goals.len());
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

/// Drops each input whose goals the others meet, the last first.
fn drop_spare(inputs: &mut Vec<Covered>, goals: usize) {
    let mut counts = vec![0; goals];
    inputs.iter().flat_map(|input| &input.meets).for_each(|&goal| counts[goal] += 1);
    for index in (0..inputs.len()).rev() {
        if inputs[index].meets.iter().all(|&goal| counts[goal] > 1) {
            inputs.remove(index).meets.into_iter().for_each(|goal| counts[goal] -= 1);
        }
    }
}

struct Seeker<'a> {
    sampler: Sampler<'a>,
    /// One for all goals, which share its encodings.
    solver: Solver<'a>,
    options: &'a Options,
}

impl Seeker<'_> {
    /// A smallest valid input that meets a goal, or else why there is none. With no reason, it is no objective.
    fn seek(&mut self, goal: &[Need], index: usize) -> Result<Store, Option<Absence>> {
        let (space, options) = (self.sampler.space, self.options);
        // A text's form is mostly ruled by a regular expression, of which the solver can prove nothing.
        if let [Need::Object(Wanted { construct, slot: Some((feature, State::Spaced)) })] = *goal {
            let set = Wanted { construct, slot: Some((feature, State::Set)) };
            let spaced = self.built(&[Need::Object(set.clone())], index, 0..FIRST_ATTEMPTS).and_then(|input| {
                let object = set.object_in(space, &input)?;
                confirmed(space, &with_space(space, input, (object, feature))?, options)
            });
            return spaced.ok_or(None);
        }
        if let Some(input) = self.built(goal, index, 0..FIRST_ATTEMPTS) {
            return Ok(input);
        }
        self.solved(goal).or_else(|absence| match absence {
            Absence::Unknown(_) => self.built(goal, index, FIRST_ATTEMPTS..ATTEMPTS).ok_or(Some(absence)),
            Absence::None(..) => Err(Some(absence)),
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
        match self.solver.solve(&formula, &mut accept) {
            Answer::Found(input) => Ok(found.unwrap_or(input)),
            Answer::None(scope) => Err(Absence::None(scope, None)),
            Answer::Unknown(reason) => Err(Absence::Unknown(reason)),
        }
    }
}

/// A valid input that passes a test: shrunk, named, and as it is read back from a file.
fn finished(sampler: &Sampler, input: Store, options: &Options, test: Test) -> Option<Store> {
    let shrunk = shrink(sampler, input, |input| test(input).into());
    confirmed(sampler.space, &with_names(sampler.space, shrunk, test), options).filter(|input| test(input))
}
