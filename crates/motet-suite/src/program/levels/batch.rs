//! The inputs of a test's suites: those of one criterion, or the one that the test gives.

use std::sync::Arc;

use motet_base::{Diagnostic, Result, counted};
use motet_search::Space;
use motet_search::cover::Covering;
use motet_search::find::Absence;

use super::InputCounts;
use super::attempt::Attempt;
use crate::covering::{self, Declared};
use crate::program::{Case, ProgramTest};
use crate::result::Findings;
use crate::search::given;
use crate::stage::Scene;
use crate::{Counterexample, Criterion, Options, excerpt};

#[derive(Default)]
pub(super) struct Batch {
    pub inputs: Vec<Input>,
    /// What was found while they were read or made. With a failure there are none.
    pub findings: Findings,
    /// Where they come from, unless the test wrote them whole.
    space: Option<Space>,
    covering: Option<Arc<Covering>>,
}

pub(super) struct Input {
    pub scene: Scene,
    /// From the first level on that judges it.
    pub attempt: Option<Attempt>,
    /// The run on it failed, or its text does not conform.
    pub is_out: bool,
}

impl Batch {
    pub fn new(test: &ProgramTest, case: &Case, options: &Options) -> Result<Batch> {
        let mut batch = Batch::default();
        let (scene, closed) = test.inputs.provide(case.sample.as_ref(), &mut batch.findings)?;
        if !batch.findings.failures.is_empty() {
            return Ok(batch);
        }
        let input = |scene| Input { scene, attempt: None, is_out: false };
        let Some(bounds) = &test.bounds else { return Ok(Batch { inputs: vec![input(scene)], ..batch }) };
        let (named, space) = (scene.named.clone(), test.space(bounds, scene, &closed));
        let stores = match case.cell.criterion {
            Some(criterion) => {
                let covering = batch.covering.insert(cover(test, case, &space, criterion, options)?);
                let stores: Vec<_> = covering.inputs.iter().map(|input| input.store.clone()).collect();
                if stores.is_empty() { Err(no_inputs(covering, criterion)) } else { Ok(stores) }
            }
            None => bounds.complete(&space, options).map(|store| vec![store]),
        };
        let scene =
            |store| Scene { store: space.with_profiles(store), models: space.models.clone(), named: named.clone() };
        match stores {
            Ok(stores) => batch.inputs = stores.into_iter().map(scene).map(input).collect(),
            Err(failure) => batch.findings.failures.push(failure.or_at(bounds.span)),
        }
        Ok(Batch { space: Some(space), ..batch })
    }

    /// Adds to the findings of an input that fails what the input is, and how many others fail.
    pub fn show(&self, index: usize, counts: InputCounts, findings: &mut Findings) {
        let (Some(space), Some(first)) = (&self.space, findings.failures.first_mut()) else { return };
        let Some(covering) = &self.covering else {
            return first.notes.push(given(space, &self.inputs[index].scene.store, "the input was completed to:"));
        };
        let input = &covering.inputs[index];
        let titles = input.meets.iter().map(|&objective| &covering.objectives[objective]);
        // What no smaller input meets is what this one is there for.
        let titles: Vec<_> =
            titles.filter(|it| matches!(it.input, Ok(own) if own == index)).map(|it| &*it.title).collect();
        first.notes.push(given(space, &input.store, "this valid input shows it:"));
        first.notes.push(format!("it was made to cover {}", titles.join("; ")));
        if counts.failed > 1 {
            first.notes.push(format!(
                "{} of the {} inputs fail, and it is the smallest",
                counts.failed,
                self.inputs.len()
            ));
        }
        findings.counterexample = Some(Counterexample { space: space.clone(), input: input.store.clone() });
    }

    /// Whether the generator has run, and has written nothing for any input. Most clauses then hold for no good reason.
    pub fn has_no_text(&self) -> bool {
        self.inputs.iter().all(|input| input.attempt.as_ref().is_some_and(|it| it.generated.files.is_empty()))
    }

    /// Says how far a suite that passes has got. With `--strict`, an objective that is left open fails it.
    pub fn sum_up(&self, counts: InputCounts, options: &Options, findings: &mut Findings) {
        let Some(covering) = &self.covering else { return };
        let covered = covering.objectives.iter().filter(|objective| objective.input.is_ok()).count();
        let open = covering.objectives.iter().filter(|objective| matches!(objective.input, Err(Absence::Unknown(_))));
        let open: Vec<_> = open.collect();
        let mut remark = format!("{} for {}", counted(self.inputs.len(), "input"), counted(covered, "objective"));
        let impossible = covering.objectives.len() - covered - open.len();
        for (number, what) in [(impossible, "impossible"), (open.len(), "unknown"), (counts.unjudged, "not judged")] {
            remark.extend((number > 0).then(|| format!("; {number} {what}")));
        }
        findings.remarks = vec![remark];
        if let Some(first) = open.first().filter(|_| options.is_strict) {
            let failure = Diagnostic::error(first.span, "no input was found for some objectives, and there may be one")
                .with_note(excerpt::listing("they are:", open.iter().map(|objective| objective.title.clone())));
            findings.failures.push(failure.with_note("`--strict` makes that a failure"));
        }
    }
}

fn cover(
    test: &ProgramTest,
    case: &Case,
    space: &Space,
    criterion: Criterion,
    options: &Options,
) -> Result<Arc<Covering>> {
    let (stage, subject) = (test.oracle.stage, test.syntax.subject);
    let make = || {
        let declared = Declared::seen_from(test.home, subject.name);
        let search = test.bounds.as_ref().map_or_else(|| options.search.clone(), |bounds| bounds.options(options));
        covering::cover(stage, test.subject, space, &declared, criterion, &search).map(Arc::new)
    };
    let Some(kept) = options.kept else { return make() };
    let sample = case.sample.as_ref().map(|sample| sample.path.clone());
    kept.get_or((test.home.file().path.clone(), subject.span.start, sample, criterion), &stage.domain.schema, make)
}

/// A suite without inputs would pass whatever the generator does.
fn no_inputs(covering: &Covering, criterion: Criterion) -> Diagnostic {
    let failure = Diagnostic::plain(format!("no valid input was found for `{}`", criterion.name()));
    match (covering.objectives.as_slice(), criterion) {
        ([], Criterion::Designs) => {
            failure.with_note("neither this file nor one that it imports has a `design` of the subject")
        }
        ([], _) => failure.with_note("the criterion has no objective here"),
        (all, _) => failure.with_note(excerpt::listing("none meets any of:", all.iter().map(|it| it.title.clone()))),
    }
}
