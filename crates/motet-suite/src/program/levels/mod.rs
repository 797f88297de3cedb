//! Tests of generated text: conformance, then textual, then semantic, each on the inputs of each criterion.
//!
//! Each of those suites is a case. The cases of one test run one after the other and share their [`Progress`], so an
//! input is made once, the generator runs on it once, and one that fails conformance is left out later.

mod attempt;
mod batch;
mod cell;
mod checks;
mod design;
mod kept;
mod offer;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Mutex, PoisonError};

use motet_base::Result;
use motet_search::Trial;
use rayon::prelude::*;

use self::attempt::Attempt;
use self::batch::{Batch, Input};
pub(crate) use self::cell::Cell;
pub use self::cell::InputCounts;
pub(super) use self::checks::TextChecks;
pub(crate) use self::design::check_design;
pub use self::kept::KeptInputs;
use super::oracle::Oracle;
use super::searched::left_by;
use super::{Case, ProgramTest};
use crate::result::Findings;
use crate::stage::Scene;
use crate::syntax::Level;
use crate::{Criterion, Options, Record, Recording};

const NOT_JUDGED: &str = "not judged, since conformance failed";

/// What the earlier cases of a test have done.
#[derive(Default)]
pub(super) struct Progress(Mutex<Done>);

#[derive(Default)]
struct Done {
    batches: BTreeMap<Option<Criterion>, Batch>,
    /// A search has found an input whose text does not conform.
    is_refuted: bool,
}

impl ProgramTest<'_> {
    /// Runs a case that has a level, a criterion, or something else to say of generated text.
    pub(super) fn run_suite(&self, case: &Case, options: &Options) -> Result<Findings> {
        let mut done = case.progress.0.lock().unwrap_or_else(PoisonError::into_inner);
        let findings = if case.cell.criterion.is_none() && !self.inputs.any.is_empty() {
            self.run_searched(case, &mut done, options)
        } else {
            let batch = match done.batches.entry(case.cell.criterion) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Batch::new(self, case, options)?),
            };
            self.run_batch(case, batch, options)
        };
        if case.is_last {
            *done = Done::default();
        }
        findings
    }

    fn run_searched(&self, case: &Case, done: &mut Done, options: &Options) -> Result<Findings> {
        if done.is_refuted {
            return Ok(skipped(1, NOT_JUDGED));
        }
        let mut findings = self.run_whole(case, options)?;
        if let Some(found) = findings.counterexample.clone().filter(|_| case.cell.level == Some(Level::Conformance)) {
            let (scene, _) = self.inputs.provide(case.sample.as_ref(), &mut Findings::default())?;
            self.offer(&Scene { store: found.space.with_profiles(found.input), ..scene }, &mut findings);
            done.is_refuted = true;
        }
        Ok(findings)
    }

    fn run_batch(&self, case: &Case, batch: &mut Batch, options: &Options) -> Result<Findings> {
        let unfit = std::mem::take(&mut batch.findings);
        if batch.inputs.is_empty() {
            return Ok(if unfit.failures.is_empty() { skipped(1, "not judged, for want of an input") } else { unfit });
        }
        let judge = |input: &mut Input| (!input.is_out).then(|| self.judge(case, input, options)).transpose();
        let judged: Vec<_> = batch.inputs.par_iter_mut().map(judge).collect();
        let (mut counts, mut record) = (InputCounts::default(), Record::default());
        let (mut shown, mut warnings) = (None, unfit.warnings);
        for (index, findings) in judged.into_iter().enumerate() {
            let Some(mut findings) = findings? else {
                counts.unjudged += 1;
                continue;
            };
            let has_failed = !findings.failures.is_empty();
            *(if has_failed { &mut counts.failed } else { &mut counts.passed }) += 1;
            if has_failed && counts.failed == 1 {
                // A report draws the input that fails.
                record.exhibits.clear();
            }
            record.merge(std::mem::take(&mut findings.record));
            findings.warnings.retain(|warning| !warnings.contains(warning));
            warnings.append(&mut findings.warnings);
            if shown.is_none() || has_failed && counts.failed == 1 {
                shown = Some((index, findings));
            }
        }
        let Some((index, mut findings)) = shown else { return Ok(skipped(counts.unjudged, NOT_JUDGED)) };
        if counts.failed == 0 {
            batch.sum_up(counts, options, &mut findings);
            if batch.has_no_text() {
                let remarks: Vec<_> = findings.remarks.drain(..).chain(["no text was generated".into()]).collect();
                findings.remarks = vec![remarks.join("; ")];
            }
        } else {
            batch.show(index, counts, &mut findings);
            if case.cell.level == Some(Level::Conformance) {
                self.offer(&batch.inputs[index].scene, &mut findings);
            }
        }
        Ok(Findings { warnings, record, inputs: Some(counts), ..findings })
    }

    fn judge(&self, case: &Case, input: &mut Input, options: &Options) -> Result<Findings> {
        let (oracle, level) = (&self.oracle, case.cell.level);
        let judge_text = |input: &mut Input| {
            let mut attempt = match input.attempt.take() {
                Some(attempt) => attempt,
                None => Attempt::run(oracle, &input.scene, options.recording)?,
            };
            let findings = self.texts.judge(oracle, level, &input.scene, &mut attempt)?;
            let blocks = level == Some(Level::Conformance) || !attempt.findings.failures.is_empty();
            (input.is_out, input.attempt) = (blocks && !findings.failures.is_empty(), Some(attempt));
            Ok(findings)
        };
        if level.is_some() {
            return judge_text(input);
        }
        let snapshot = case.cell.criterion.is_none().then(|| case.snapshot(options));
        let mut findings = oracle.judge(&mut input.scene.clone(), snapshot, options.recording)?;
        if findings.failures.is_empty() && self.texts.has_any(oracle, None) {
            findings.failures = judge_text(input)?.failures;
        }
        Ok(findings)
    }

    /// Adds to a failure of conformance the constraint that would rule its input out, if one of its strings is the cause.
    fn offer(&self, input: &Scene, findings: &mut Findings) {
        let conforms = |input: &Scene| {
            let attempt = Attempt::run(&self.oracle, input, Recording::default());
            let level = Some(Level::Conformance);
            let judged = attempt.and_then(|mut attempt| self.texts.judge(&self.oracle, level, input, &mut attempt));
            judged.is_ok_and(|findings| findings.failures.is_empty())
        };
        if let Some(first) = findings.failures.first_mut().filter(|first| first.help.is_none()) {
            first.help = offer::offer(self.oracle.stage, input, conforms);
        }
    }
}

impl TextChecks<'_> {
    /// Judges the text of a search's run. `input` is what that began with.
    pub fn judge_trial(&self, oracle: &Oracle, level: Option<Level>, input: &Scene, trial: &Trial) -> Result<Findings> {
        let mut attempt = if oracle.member.is_some() && !trial.overflowed {
            // A trial does not keep the call's result.
            Attempt::run(oracle, input, Recording::default())?
        } else {
            let (run, ending) = left_by(trial);
            Attempt::after(oracle, Scene::after(trial, &input.named), run, ending)?
        };
        self.judge(oracle, level, input, &mut attempt)
    }
}

fn skipped(unjudged: usize, why: &str) -> Findings {
    let inputs = Some(InputCounts { unjudged, ..InputCounts::default() });
    Findings { remarks: vec![why.into()], inputs, ..Findings::default() }
}
