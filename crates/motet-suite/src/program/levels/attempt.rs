//! One run of a generator, kept so that each level can judge its text.

use motet_base::Result;
use motet_ir::{Outcome, Purpose};
use motet_project::{Run, Workbench};

use crate::Recording;
use crate::generated::Generated;
use crate::program::oracle::Oracle;
use crate::result::Findings;
use crate::stage::Scene;

pub(super) struct Attempt {
    /// The models as the run has left them.
    pub scene: Scene,
    pub generated: Generated,
    /// Of the run itself. It has failed if the run did, or left an invalid model.
    pub findings: Findings,
}

impl Attempt {
    pub fn run(oracle: &Oracle, input: &Scene, recording: Recording) -> Result<Attempt> {
        let (mut scene, mut run) = (input.clone(), oracle.surroundings());
        let (ending, record) = oracle.execute_recording(&mut scene, &mut run, recording);
        let mut attempt = Attempt::after(oracle, scene, run, ending)?;
        attempt.findings.record = record;
        Ok(attempt)
    }

    /// Of a run that is over.
    pub fn after(oracle: &Oracle, mut scene: Scene, mut run: Run, ending: Outcome) -> Result<Attempt> {
        let mut findings = Findings { warnings: std::mem::take(&mut run.warnings), ..Findings::default() };
        let result = ending.as_ref().ok().and_then(|result| result.as_str()).map(str::to_owned);
        oracle.check_run(&mut scene, ending.err(), &mut findings)?;
        let (files, project) = (oracle.tree_after(&run)?, oracle.stage.project);
        let workbench = Workbench::new(project, std::mem::take(&mut run.encoded));
        let mut generated = Generated::new(files, project.world.limits, workbench);
        let (template, text) = (template_name(oracle), result.as_ref().unwrap_or(&run.printed));
        // Otherwise `files->forAll(…)` would hold of a template whose text is all that it makes.
        if run.files.is_empty() && (template.is_some() || result.is_some() || !text.is_empty()) {
            let name = if result.is_some() { "result" } else { template.unwrap_or("stdout") };
            generated.files.insert(name.into(), text.clone());
            generated.is_unfiled = generated.files.len() == 1;
        } else {
            findings.printed.clone_from(&run.printed);
        }
        (generated.printed, generated.result) = (run.printed, result);
        Ok(Attempt { scene, generated, findings })
    }
}

/// `schema.sql` for a subject that ends in `schema.sql.egl`.
fn template_name<'a>(oracle: &Oracle<'a>) -> Option<&'a str> {
    let unit = oracle.subject.steps.last()?.unit()?;
    let mut templates = unit.functions.iter().filter(|function| function.purpose == Purpose::Template);
    templates.find_map(|template| template.name.strip_suffix(".egl"))
}
