//! The flags that pick among the suites of generated text.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use motet_base::Diagnostic;
use motet_suite::Criterion;
use motet_suite::syntax::Level;

#[derive(Args)]
pub struct SuiteFlags {
    /// Run only the suites of generated text at these levels
    #[arg(long = "level", value_name = "LEVEL", value_delimiter = ',', value_parser = one_of(&Level::ALL, Level::name))]
    pub levels: Vec<Level>,
    /// Run only the suites whose inputs cover these criteria
    #[arg(long = "criterion", value_name = "CRITERION", value_delimiter = ',')]
    #[arg(value_parser = one_of(&Criterion::ALL, Criterion::name))]
    pub criteria: Vec<Criterion>,
}

impl SuiteFlags {
    /// The error for a run without results, if these flags may be why.
    pub fn nothing_picked(&self) -> Option<Diagnostic> {
        let error = Diagnostic::plain("no test has a suite that `--level` and `--criterion` pick")
            .with_note("a test has the levels that it has clauses for, and the criteria of its `given covering`");
        (!self.levels.is_empty() || !self.criteria.is_empty()).then_some(error)
    }
}

fn one_of<T: Copy + Send + Sync>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|&known| name(known)))
        .try_map(move |word| all.iter().copied().find(|&known| name(known) == word).ok_or("it is unknown"))
}
