//! What can be told of a suite without running it.

use motet_base::{Diagnostic, Name, Span};

use super::{Cases, Options, Plan, Subjects, Suite};
use crate::Criterion;
use crate::program::Cell;
use crate::stage::Stage;
use crate::syntax::{Level, Modifier};

/// A case that would be run.
#[derive(Clone, Debug)]
pub struct Listed {
    pub name: String,
    /// The test, or the mark that the case is derived from.
    pub span: Span,
    /// The whole test's heading, which all its cases share.
    pub test: Span,
    /// The metamodel, program or chain. None if the test cannot be split into cases.
    pub subject: Option<Name>,
    pub is_skipped: bool,
    /// Where a class has it from: "introduced by Animal, redefined by Cow".
    pub origin: Option<String>,
    /// Which suite of generated text it is.
    pub level: Option<Level>,
    pub criterion: Option<Criterion>,
}

impl Listed {
    /// Its name without its level and its criterion. Cases that have the same share their inputs and their runs.
    pub fn stem(&self) -> &str {
        self.cell().stem(&self.name)
    }

    /// Whether the options' levels and criteria leave it in.
    pub fn is_picked(&self, options: &Options) -> bool {
        self.subject.is_none() || self.cell().is_picked(options)
    }

    fn cell(&self) -> Cell {
        Cell { level: self.level, criterion: self.criterion }
    }
}

impl Suite<'_> {
    /// All cases, in the order of their results.
    pub fn list(&self) -> Vec<Listed> {
        let mut all = Vec::new();
        for plan in self.plans() {
            let (test, is_skipped) = (plan.check.span, plan.check.modifier == Some(Modifier::Skip));
            let subject = plan.cases.as_ref().ok().map(|cases| cases.subject().name);
            let heirs = if let Ok(Cases::Inherited(test)) = &plan.cases { test.heirs.as_slice() } else { &[] };
            for (index, (name, span)) in plan.headings().into_iter().enumerate() {
                let origin = heirs.get(index).map(|heir| heir.origin.clone());
                let Cell { level, criterion } = plan.cell(index);
                all.push(Listed { name, span, test, subject, is_skipped, origin, level, criterion });
            }
        }
        self.heritage.sort(&mut all, |case| (case.test.file, &case.name));
        all
    }

    /// What is wrong with the tests whatever their subjects do: unknown names, misplaced clauses, ill-typed OCL.
    /// Tests that are marked `skip` or `failing` are left alone.
    pub fn mistakes(&self) -> Vec<Diagnostic> {
        let mut plans = self.plans();
        plans.retain(|plan| plan.check.modifier.is_none());
        let subjects = self.load_subjects(&plans);
        let placed = |plan: &Plan| {
            let mistakes = self.mistakes_in(plan, &subjects).unwrap_or_else(|error| vec![error]);
            mistakes.into_iter().map(|mistake| mistake.or_at(plan.check.span)).collect::<Vec<_>>()
        };
        plans.iter().flat_map(placed).collect()
    }

    fn mistakes_in(&self, plan: &Plan, subjects: &Subjects) -> motet_base::Result<Vec<Diagnostic>> {
        match &plan.cases {
            Ok(Cases::Inherited(test)) => {
                let compile = |heir| self.heritage.run((self.project, plan.home), test, heir, None).map(drop);
                test.heirs.iter().try_for_each(compile)?;
            }
            Ok(Cases::OfMetamodel(test, examples)) if subjects.metamodels[&test.subject.name].is_ok() => {
                let (setting, domain) = subjects.metamodels[&test.subject.name].as_ref().map_err(Diagnostic::clone)?;
                return Ok(examples.compile(Stage { project: self.project, domain, setting })?.unknown_names());
            }
            _ => drop(self.compile(plan, subjects, &Options::default())?),
        }
        Ok(Vec::new())
    }
}
