//! `--negative`: tests of a metamodel on both sides of its boundaries.

use motet_base::{Changes, Diagnostic, Result, counted};
use motet_notation::{print, quote, quote_name};
use motet_project::Project;
use motet_search::Space;
use motet_search::generate::{Criterion, Example, Reason, crossings};
use motet_suite::writing::indented;
use serde_json::json;

use super::{Generate, counted_in, ended, show_missed, tally};
use crate::console::{Console, Status};
use crate::options::Format;

impl Generate {
    pub(super) fn write_tests(&self, console: &Console, project: &Project, space: &Space) -> Result<Status> {
        let (criteria, name) = (self.criteria(space)?, space.inputs[0].metamodel.name);
        if !criteria.iter().any(|criterion| matches!(criterion, Criterion::Bounds | Criterion::Invariants)) {
            return Err(Diagnostic::plain("only `bounds` and `invariants` have a side that is invalid"));
        }
        let file = self
            .out_dir
            .as_ref()
            .map(|folder| folder.join(format!("{}-boundaries.motet", name.replace(['/', '\\'], "_"))));
        if let Some(file) = file.as_ref().filter(|file| project.world.files.is_file(file)) {
            return Err(Diagnostic::plain(format!("`{}` is there already, and may have been edited", file.display()))
                .with_help("delete it, or give another `--out-dir`"));
        }
        let (crossings, stop) =
            self.shared.search.search(|options| Ok((crossings(space, &criteria, &options), options.stop())))?;
        let mut titles = std::collections::HashSet::new();
        // A feature with equal bounds has one valid example for both.
        let all = crossings.iter().filter_map(|crossing| crossing.examples.as_ref().ok()).flatten();
        let examples: Vec<_> = all.filter(|example| titles.insert(&example.title)).collect();
        let mut text =
            format!("// What {name} accepts and rejects today. Review each test: it is right only if that is meant.\n");
        text.extend(examples.iter().map(|example| test(space, example)));
        if let Some(file) = &file {
            let mut changes = Changes::default();
            changes.write(file, text.as_bytes())?;
            changes.commit()?;
        }
        let counts = tally(crossings.iter().map(|crossing| crossing.examples.as_ref().err()));
        if self.shared.format() == Format::Json {
            let tests = file.map_or(text, |file| file.to_string_lossy().into_owned());
            let objectives = counted_in(json!({}), counts);
            console.print_json(&json!({"tests": tests, "objectives": objectives}));
        } else {
            if file.is_none() {
                console.print(&text);
            }
            let missed = crossings.iter().filter_map(|it| Some((it.title.clone(), it.examples.as_ref().err()?)));
            show_missed(console, space, missed.collect());
            let place = file.map(|file| format!(" in {}", file.display())).unwrap_or_default();
            console.tell(&format!("{}{place}\n", counted(examples.len(), "test")));
        }
        Ok(ended(console, stop))
    }
}

fn test(space: &Space, example: &Example) -> String {
    let reason = |reason: &Reason| match *reason {
        Reason::Multiplicity(feature) => format!("multiplicity({})", quote_name(&feature)),
        Reason::Invariant(name) => quote_name(&name),
    };
    let reasons: Vec<_> = example.because.iter().map(reason).collect();
    let verdict = if reasons.is_empty() { String::new() } else { format!(" invalid because {}", reasons.join(", ")) };
    let free = &space.inputs[0];
    let objects = indented(&print(&example.model, free.resource), 1);
    let (title, subject) = (quote(&example.title), quote_name(&free.metamodel.name));
    format!("\ntest {title} of {subject}{verdict} {{\n{objects}}}\n")
}
