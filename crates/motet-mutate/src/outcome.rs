//! What becomes of mutants.

use std::sync::Arc;

use motet_base::World;
use motet_model::Store;
use motet_search::Space;
use motet_search::compare::Difference;
use motet_search::solve::Scope;

use crate::{Acceptance, Mutant};

pub struct Report {
    /// By file, in the order of the text.
    pub mutants: Vec<Judged>,
    /// Changes that were not tried, because the search was told to stop.
    pub untried: usize,
}

pub struct Judged {
    pub mutant: Mutant,
    pub outcome: Outcome,
    /// The cases that reach the change.
    pub reached_by: usize,
}

pub enum Outcome {
    /// By the first case that fails and by each of a generator's suites that does.
    Killed(Vec<Kill>),
    /// The cases that do not pass all meet a limit.
    Timeout(Vec<Kill>),
    Survived(Box<Witness>),
    /// It survived, and this is why it is not known whether it differs.
    Undecided(String),
    /// It does what the original does on every input within the scope.
    Same(Scope),
}

#[derive(Clone, Debug)]
pub struct Kill {
    pub test: String,
    /// The level and the criterion, for one of a generator's nine suites.
    pub suite: Option<[&'static str; 2]>,
    /// The run passed a limit.
    pub is_timeout: bool,
}

/// An input that tells a survivor from the original.
pub struct Witness {
    /// The subject that it is an input of.
    pub subject: usize,
    pub space: Space,
    pub input: Store,
    pub evidence: Evidence,
    /// None if the test that is made of another witness kills this survivor too.
    pub test: Option<NewTest>,
}

/// A test that is worth writing.
pub struct NewTest {
    /// The witness, perhaps with values that are easier to tell apart.
    pub input: Store,
    /// The survivors that it kills, by their index in the report.
    pub kills: Vec<usize>,
}

pub enum Evidence {
    /// How the two runs differ. Only the mutant's world can show the places.
    Runs(Arc<World>, Vec<Difference>),
    /// What the original metamodel makes of the input, and what the mutant does.
    Acceptance([Acceptance; 2]),
    /// Both metamodels accept the input, and this OCL holds of it only in the original.
    Assertion(String),
}

/// How many mutants had each outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub killed: usize,
    pub timeout: usize,
    /// Those with a witness.
    pub survived: usize,
    pub undecided: usize,
    pub same: usize,
}

impl Outcome {
    /// Its word in JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Outcome::Killed(_) => "killed",
            Outcome::Timeout(_) => "timeout",
            Outcome::Survived(_) | Outcome::Undecided(_) => "survived",
            Outcome::Same(_) => "same-within-scope",
        }
    }

    pub fn kills(&self) -> &[Kill] {
        if let Outcome::Killed(kills) | Outcome::Timeout(kills) = self { kills } else { &[] }
    }

    pub fn witness(&self) -> Option<&Witness> {
        if let Outcome::Survived(witness) = self { Some(witness) } else { None }
    }
}

impl Score {
    pub fn of<'a>(mutants: impl IntoIterator<Item = &'a Judged>) -> Self {
        let mut score = Score::default();
        for judged in mutants {
            *match judged.outcome {
                Outcome::Killed(_) => &mut score.killed,
                Outcome::Timeout(_) => &mut score.timeout,
                Outcome::Survived(_) => &mut score.survived,
                Outcome::Undecided(_) => &mut score.undecided,
                Outcome::Same(_) => &mut score.same,
            } += 1;
        }
        score
    }

    pub fn caught(self) -> usize {
        self.killed + self.timeout
    }

    /// All but those that are the same.
    pub fn counted(self) -> usize {
        self.caught() + self.survived + self.undecided
    }

    /// The share of the counted mutants that were caught, in percent. It is rounded down, so that 100 means all.
    pub fn percent(self) -> Option<f64> {
        (self.caught() * 1000).checked_div(self.counted()).map(|tenths| tenths as f64 / 10.0)
    }
}
