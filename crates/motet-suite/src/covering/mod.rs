//! The adequacy criteria for generators: the inputs of `given covering`, and how far any inputs meet them.

mod adequacy;
mod declared;
mod goals;
mod relevant;

use motet_base::{Diagnostic, Result};
use motet_notation::syntax::Word;
use motet_project::Subject;
use motet_search::cover::Covering;
use motet_search::{Options, Space};

pub use self::adequacy::{Adequacy, Measured, Standing};
pub(crate) use self::declared::Declared;
use self::goals::Goals;
pub(crate) use self::relevant::relevant;
pub use self::relevant::{Relevant, RelevantItem};
use crate::stage::Stage;

/// In the order in which their suites run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Criterion {
    /// Each relevant class, stereotype and tagged value appears.
    Constructs,
    /// Each two of those appear together.
    Pairs,
    /// Each case of their relevant features appears.
    Features,
    /// The pattern of each `design` is matched.
    Designs,
}

impl Criterion {
    pub const ALL: [Criterion; 4] = [Criterion::Constructs, Criterion::Pairs, Criterion::Features, Criterion::Designs];

    pub fn name(self) -> &'static str {
        match self {
            Criterion::Constructs => "constructs",
            Criterion::Pairs => "pairs",
            Criterion::Features => "features",
            Criterion::Designs => "designs",
        }
    }
}

/// What `given covering` lists, in order and each once.
pub(crate) fn criteria(words: &[Word]) -> Result<Vec<Criterion>> {
    let named = |word: &Word| {
        Criterion::ALL.into_iter().find(|criterion| word.name == criterion.name()).ok_or_else(|| {
            Diagnostic::error(word.span, format!("there is no criterion `{}`", word.name))
                .with_note("there are `constructs`, `pairs`, `features` and `designs`")
                .suggesting(&word.name, Criterion::ALL.map(Criterion::name))
        })
    };
    let mut criteria = words.iter().map(named).collect::<Result<Vec<_>>>()?;
    criteria.sort();
    criteria.dedup();
    Ok(criteria)
}

/// Small inputs of a space that meet all of a criterion's objectives that can be met.
pub(crate) fn cover(
    stage: Stage,
    subject: &Subject,
    space: &Space,
    declared: &Declared,
    criterion: Criterion,
    options: &Options,
) -> Result<Covering> {
    Goals::with(stage, subject, space, declared, criterion, |goals| goals.cover(options))
}
