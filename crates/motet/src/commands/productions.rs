//! `motet explore --productions` and `motet run --productions`.

mod footprints;
mod picture;
mod text;

use std::path::Path;

use motet_base::{Changes, Diagnostic, Result};
use motet_chain::Grammar;
use motet_engine::{Capture, Machine};
use motet_explore::with_explorer;
use motet_ir::{Model, Outcome, Unit};
use motet_model::Store;
use motet_project::{Action, Searchable, Step, Subject};

use super::explore::graphs;
use crate::console::{Console, Status};
use crate::search_flags::SearchFlags;

/// The code of a subject that is one program.
fn only_step(subject: &Subject) -> Result<(&Step, &Unit)> {
    let name = &subject.name.text;
    match subject.steps.as_slice() {
        [step @ Step { action: Action::Unit(unit), .. }] => Ok((step, unit)),
        [_] => Err(Diagnostic::plain(format!("`{name}` is a black box, so it has no productions"))),
        steps => {
            let names: Vec<_> = steps.iter().map(|step| step.name.text.as_str()).collect();
            let help = format!("name the program of one of its steps: `{}`", names.join("`, `"));
            Err(Diagnostic::plain(format!("`{name}` is a chain, and productions are a program's")).with_help(help))
        }
    }
}

/// Runs a program as graph rewriting. An error means that it has rules which are no productions.
pub fn rewrite(console: &Console, subject: &Subject, store: &mut Store, models: &mut [Model]) -> Result<Outcome<()>> {
    let (step, unit) = only_step(subject)?;
    let (models, mut host) = (step.as_searched().models(models), Capture::default());
    let limits = subject.world.limits.for_objects(store.objects().len());
    let machine = Machine::new(store, &models, &mut host, limits);
    let outcome = Grammar::new(unit, &step.setting.schema)
        .rewrite(&mut machine.with_definitions(subject.domain.definitions.unit()));
    console.print(&host.printed);
    match host.files.keys().next() {
        Some(file) => Err(Diagnostic::plain(format!("the program writes `{file}`, and productions only make models"))),
        None => Ok(outcome?.and_then(|()| Subject::check_results(store, &models))),
    }
}

/// Prints a program's productions, and draws them if there is a folder for that.
pub fn show(console: &Console, program: &Searchable, search: &SearchFlags, folder: Option<&Path>) -> Result<Status> {
    let (step, unit) = only_step(program.subject)?;
    let (schema, world) = (&*step.setting.schema, &*console.world);
    let grammar = Grammar::new(unit, schema);
    let (traces, groups) = (grammar.trace_types(), grammar.diagrams(world));
    if groups.is_empty() && grammar.imperative.is_empty() {
        return Err(Diagnostic::plain(format!("`{}` has no rules of ATL or ETL", step.name.text)));
    }
    let explored = match grammar.imperative.is_empty() {
        true => Vec::new(),
        false => search.search(|options| with_explorer(program, world, &options, |explorer| explorer.paths(None)))?,
    };
    let (mut sections, mut paths) = (Vec::new(), Vec::new());
    if !groups.is_empty() {
        let productions = groups.iter().flatten().map(text::production);
        sections.extend(
            [text::type_graph(&step.setting, &traces)].into_iter().chain(productions).chain([text::program(&groups)]),
        );
    }
    for rule in &grammar.imperative {
        let own = explored.iter().find(|explored| rule.name == explored.name.as_str());
        let diagrams = own.map(|own| footprints::diagrams(schema, own)).unwrap_or_default();
        sections.push(footprints::heading(rule, own));
        sections.extend(diagrams.iter().map(text::production));
        paths.extend(diagrams);
    }
    console.print(&sections.join("\n"));
    if let Some(folder) = folder {
        let (pictures, mut changes) = (picture::all(&traces, &groups, &paths), Changes::default());
        let named = pictures.into_iter().map(|graph| (graph.title.clone(), graph));
        let remark = graphs::stage(named, folder, &mut changes)?;
        changes.commit()?;
        console.tell_lines([remark]);
    }
    Ok(Status::Fine)
}
