//! The suites of a test: each of its levels, with the inputs of each of its criteria.

use motet_base::{Diagnostic, Result};

use crate::covering::{self, Declared};
use crate::library::Home;
use crate::syntax::{ClauseKind, Expect, Given, Level, Test};
use crate::{Criterion, Options};

/// A place in the table of suites. A test without levels and criteria has one case with neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cell {
    /// None for the clauses `assert` and `expect`.
    pub level: Option<Level>,
    /// None for inputs that the test gives.
    pub criterion: Option<Criterion>,
}

/// What became of a suite's inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InputCounts {
    pub passed: usize,
    pub failed: usize,
    /// They had failed conformance.
    pub unjudged: usize,
}

impl Level {
    /// In the order in which they are judged.
    pub const ALL: [Level; 3] = [Level::Conformance, Level::Textual, Level::Semantic];

    pub fn name(self) -> &'static str {
        match self {
            Level::Conformance => "conformance",
            Level::Textual => "textual",
            Level::Semantic => "semantic",
        }
    }
}

impl Cell {
    /// Those of a test, in the order in which they run.
    pub fn all(home: Home, test: &Test) -> Result<Vec<Cell>> {
        let (mut written, mut criteria, mut has_others, mut failure) = (Vec::new(), Vec::new(), false, None);
        for clause in &test.body.clauses {
            match &clause.kind {
                ClauseKind::Level(level, _) => written.push(*level),
                ClauseKind::Given(_, Given::Covering(_)) if !criteria.is_empty() => {
                    return Err(Diagnostic::error(clause.head, "a test can have only one `given covering`"));
                }
                ClauseKind::Given(_, Given::Covering(words)) => criteria = covering::criteria(words)?,
                ClauseKind::Expect(_, Expect::Error(_)) => failure = Some(clause.head),
                ClauseKind::Assert(_) | ClauseKind::Expect(..) => has_others = true,
                _ => {}
            }
        }
        if let Some(head) = failure.filter(|_| !written.is_empty()) {
            return Err(Diagnostic::error(head, "a run that must fail leaves no text for the levels to judge"));
        }
        let is_tabled = !written.is_empty() || !criteria.is_empty();
        if is_tabled && checks_designs(test) && !Declared::seen_from(home, test.subject.name).designs.is_empty() {
            written.push(Level::Textual);
        }
        let levels = Level::ALL.into_iter().filter(|level| written.contains(level)).map(Some);
        let levels = levels.chain((has_others || written.is_empty()).then_some(None));
        let criteria: Vec<_> = if criteria.is_empty() { vec![None] } else { criteria.into_iter().map(Some).collect() };
        Ok(levels.flat_map(|level| criteria.iter().map(move |&criterion| Cell { level, criterion })).collect())
    }

    /// The parts of its case's name.
    pub fn words(self) -> impl DoubleEndedIterator<Item = &'static str> {
        self.level.map(Level::name).into_iter().chain(self.criterion.map(Criterion::name))
    }

    /// A case's name without those.
    pub fn stem(self, name: &str) -> &str {
        let without = |name, word| str::strip_suffix(name, word).and_then(|rest| rest.strip_suffix(" / "));
        self.words().rev().try_fold(name, without).unwrap_or(name)
    }

    pub fn is_picked(self, options: &Options) -> bool {
        fn is_among<T: PartialEq>(own: Option<T>, picked: &[T]) -> bool {
            picked.is_empty() || own.is_some_and(|own| picked.contains(&own))
        }
        is_among(self.level, options.levels) && is_among(self.criterion, options.criteria)
    }
}

/// Designs speak of the whole subject's text for valid inputs. A search for a counterexample to other clauses leaves
/// them out, since it could then no longer decide anything.
pub(super) fn checks_designs(test: &Test) -> bool {
    let has = |wanted: fn(&ClauseKind) -> bool| test.body.clauses.iter().any(|clause| wanted(&clause.kind));
    let is_apart = has(|kind| matches!(kind, ClauseKind::Expect(_, Expect::Error(_)) | ClauseKind::AllowInvalidInput));
    let is_searched = has(|kind| matches!(kind, ClauseKind::Given(_, Given::Any)));
    test.member.is_none() && !is_apart && (!is_searched || has(|kind| matches!(kind, ClauseKind::Level(..))))
}
