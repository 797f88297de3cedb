//! `motet validate`.

use std::path::PathBuf;

use clap::Args;
use motet_base::{Result, Severity, World, counted};
use motet_engine::Capture;
use motet_model::validate::Violation;
use motet_model::{Paths, Store};
use motet_project::Opened;
use serde_json::json;

use crate::console::{Console, Status};
use crate::json::placed;
use crate::options::{Format, FormatFlag, MetamodelFlags};
use crate::reports::{ReportFlags, findings};

/// Violations shown as text. JSON has them all.
const MOST_SHOWN: usize = 100;

#[derive(Args)]
pub struct Validate {
    /// A model, or a metamodel
    model: PathBuf,
    #[command(flatten)]
    metamodels: MetamodelFlags,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Validate {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let project = self.metamodels.project(console, &self.model)?;
        let Opened { mut store, resources, domain, warnings } =
            project.open_models(std::slice::from_ref(&self.model))?;
        console.report_all(&warnings);
        let mut host = Capture::default();
        let outcome = domain.validate_printing(&mut store, resources[0], 0, &mut host);
        if self.format.format == Format::Json {
            console.tell(&host.printed)
        } else {
            console.print(&host.printed)
        }
        let violations = match outcome {
            Ok(violations) => violations,
            Err(fault) => return Ok(console.fail(&fault)),
        };
        match self.format.format {
            Format::Json => console.print_json(&to_json(&console.world, &store, &violations)),
            Format::Text => self.show(console, &violations),
        }
        let name = self.model.to_string_lossy();
        self.reports
            .write(console, || findings::of_validate(&console.world, &name, &store, resources[0], &violations))?;
        // Freeing a large model object by object would take a tenth of the run.
        std::mem::forget(store);
        Ok(Status::found_if(!violations.is_empty()))
    }

    fn show(&self, console: &Console, violations: &[Violation]) {
        for violation in violations.iter().take(MOST_SHOWN) {
            console.report(&violation.diagnostic(&console.world));
            console.tell("\n");
        }
        let verdict = match violations.len() {
            0 => "is valid".into(),
            count @ ..=MOST_SHOWN => format!("has {}", counted(count, "violation")),
            count => format!("has {count} violations; the first {MOST_SHOWN} are shown, and `--format json` lists all"),
        };
        console.print(&format!("{} {verdict}\n", self.model.display()));
    }
}

fn to_json(world: &World, store: &Store, violations: &[Violation]) -> serde_json::Value {
    let mut paths = Paths::new(store);
    let entry = |violation: &Violation| {
        let mut entry =
            json!({"object": violation.object.map(|object| paths.path(object)), "rule": violation.rule.name()});
        if let Some(feature) = violation.feature {
            entry["feature"] = store.schema()[feature].name.as_str().into();
        }
        entry["severity"] = if violation.severity == Severity::Error { "error" } else { "warning" }.into();
        entry["message"] = violation.message.as_str().into();
        placed(world, entry, violation.span.or(violation.rule_span))
    };
    json!({"violations": violations.iter().map(entry).collect::<Vec<_>>()})
}
