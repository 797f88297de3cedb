//! What `--cover` asks for, by the kind of subject.

use clap::ValueEnum;
use motet_base::{Diagnostic, Result};
use motet_project::Searchable;
use motet_search::Subject;
use motet_search::generate::Criterion;

use super::Generate;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Cover {
    /// An instance of every concrete class
    Classes,
    /// Every feature, set and unset. For a generator, each case of the relevant features, as `given covering` has them
    Features,
    /// The fewest and the most values of every feature
    Bounds,
    /// Every literal, in each attribute of its enumeration
    Literals,
    /// For each invariant, a valid model that one edit makes break it
    Invariants,
    /// The five above
    Metamodel,
    /// Every rule fires
    Rules,
    /// Every condition is true, and is false. In a program, also every rule fires, with values that make faults show
    Branches,
    /// All of the above that apply to the subject
    All,
    /// Each relevant class, stereotype and tagged value, in a small input
    Constructs,
    /// Each two of those together
    Pairs,
    /// The pattern of each `design`
    Designs,
}

impl Cover {
    fn criteria(self, has_code: bool) -> &'static [Criterion] {
        use Criterion::*;
        match self {
            Cover::Classes => &[Classes],
            Cover::Features => &[Features],
            Cover::Bounds => &[Bounds],
            Cover::Literals => &[Literals],
            Cover::Invariants => &[Invariants],
            Cover::Rules => &[Rules],
            Cover::Branches => &[Branches],
            Cover::All if has_code => &[Rules, Branches, Classes, Features, Bounds, Literals, Invariants],
            Cover::Metamodel | Cover::All => &[Classes, Features, Bounds, Literals, Invariants],
            Cover::Constructs | Cover::Pairs | Cover::Designs => &[],
        }
    }

    fn of_generator(self) -> Option<motet_suite::Criterion> {
        use motet_suite::Criterion::*;
        match self {
            Cover::Constructs => Some(Constructs),
            Cover::Pairs => Some(Pairs),
            Cover::Features => Some(Features),
            Cover::Designs => Some(Designs),
            _ => None,
        }
    }
}

impl Generate {
    /// Those of `given covering`, if no other is asked for. `features` alone is one of them for what writes no model.
    pub(super) fn criteria_of_generator(&self, searchable: &Searchable) -> Option<Vec<motet_suite::Criterion>> {
        let mut criteria = self.cover.iter().map(|cover| cover.of_generator()).collect::<Option<Vec<_>>>()?;
        criteria.sort();
        criteria.dedup();
        let writes_model = searchable.steps().last().is_some_and(|step| step.results().next().is_some());
        criteria.iter().any(|&it| it != motet_suite::Criterion::Features || !writes_model).then_some(criteria)
    }

    pub(super) fn criteria(&self, subject: &dyn Subject) -> Result<Vec<Criterion>> {
        if self.cover.iter().any(|cover| cover.criteria(true).is_empty()) {
            let error = match subject.steps().is_empty() {
                true => {
                    "`constructs`, `pairs` and `designs` are criteria of a program or a chain, and this is a metamodel"
                }
                false => "`constructs`, `pairs` and `designs` can be joined only with each other and with `features`",
            };
            return Err(Diagnostic::plain(error));
        }
        let has_code = subject.steps().iter().any(|step| step.unit.is_some());
        let default: &[_] = match has_code {
            true if subject.as_chain().is_some() => &[Cover::Rules, Cover::Branches, Cover::Classes, Cover::Features],
            true => &[Cover::Rules, Cover::Branches],
            false => &[Cover::Metamodel],
        };
        let asked = if self.cover.is_empty() { default } else { &self.cover };
        if !has_code && asked.iter().any(|cover| matches!(cover, Cover::Rules | Cover::Branches)) {
            let what = if subject.steps().is_empty() { "a metamodel has no" } else { "motet cannot see a black box's" };
            return Err(Diagnostic::plain(format!("{what} rules or branches")).with_help("use `--cover metamodel`"));
        }
        let mut criteria: Vec<_> = asked.iter().flat_map(|cover| cover.criteria(has_code)).copied().collect();
        if criteria.contains(&Criterion::Branches) && subject.as_chain().is_none() {
            criteria.extend([Criterion::Rules, Criterion::Values]);
        }
        Ok(criteria)
    }
}
