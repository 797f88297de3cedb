//! What mutation needs of a project and its tests. Subjects and cases are known by their indices.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use motet_base::World;
use motet_search::Subject;

use crate::{Kill, SubjectFiles};

/// The tests of a project, which have all passed.
pub trait Tests: Sync {
    fn original(&self) -> &dyn Version;

    /// The files of each subject that is mutated or tested.
    fn files(&self) -> &[SubjectFiles];

    fn cases(&self) -> &[Case];

    /// Whether a case has evaluated any code within some bytes of a file, or could have.
    fn reaches(&self, case: usize, path: &Path, bytes: Range<usize>) -> bool;

    /// The project with other contents for one file, if some of its subjects still compile then.
    fn load(&self, path: &Path, bytes: Vec<u8>, subjects: &[usize]) -> Option<Box<dyn Version + '_>>;
}

/// The project as it is, or as a mutant has it.
pub trait Version: Send + Sync {
    fn world(&self) -> &Arc<World>;

    /// One that was loaded. A metamodel is the subject with no steps. All versions of a program have the same inputs.
    fn subject(&self, index: usize) -> Option<Box<dyn Subject + '_>>;

    /// What a test of a metamodel makes of its body: objects in the notation, and perhaps an assertion.
    fn acceptance(&self, metamodel: usize, objects: &str) -> Acceptance;

    /// Runs some cases, and gives those that do not pass, in the order written.
    fn failures(&self, cases: &[&Case]) -> Vec<Kill>;
}

pub struct Case {
    pub name: String,
    pub subject: usize,
    /// It searches for its inputs, and so is slow.
    pub is_searched: bool,
    /// The level and the criterion, for one of a generator's nine suites.
    pub suite: Option<[&'static str; 2]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Acceptance {
    Valid,
    /// With what a test writes after `because`.
    Invalid(String),
    /// A constraint stops with an error, so that no test of these objects passes.
    Fails,
}
