//! The tests' results as a report.

use std::collections::HashMap;

use motet_base::{Diagnostic, World, counted};
use motet_report::graph::{Colour, Graph, Look};
use motet_report::{Entry, Report, Tone, diagram};
use motet_suite::TestResult;
use motet_suite::coverage::{Coverage, Item, Kind};

use super::selection::Selection;
use crate::reports;

/// A larger metamodel gives no picture that could be read.
const MOST_CLASSES: usize = 150;

/// With coverage, it also has the pictures of the chains and the metamodels.
pub fn of_results<'a>(
    world: &World,
    selection: &Selection,
    results: &[TestResult],
    coverage: Option<&'a Coverage>,
) -> Report<'a> {
    let projects = selection.iter().map(|(project, _)| project).filter(|_| coverage.is_some());
    let chains = projects.flat_map(|project| project.config.chains.iter().flat_map(|it| project.subject(&it.name)));
    let mut graphs: Vec<_> = chains.filter_map(|subject| reports::chain(&subject)).collect();
    graphs.extend(coverage.into_iter().flat_map(metamodels));
    let files = results.chunk_by(|a, b| a.file == b.file).count();
    let summary = format!("{} in {}", counted(results.len(), "case"), counted(files, "file"));
    Report {
        summary,
        coverage,
        graphs,
        ..Report::new("test", title(world, selection), motet_report::entries(world, results))
    }
}

/// Of test files that cannot be read, so that no earlier report is taken for this run's.
pub fn of_errors(world: &World, selection: &Selection, errors: Vec<Diagnostic>) -> Report<'static> {
    let entry = |error: Diagnostic| {
        let file = world.location(error.span).map_or("tests".into(), |place| place.path.display().to_string());
        Entry { tone: Tone::Broken, rule: "test-not-run", ..Entry::of(error, file, "not run") }
    };
    let summary = "No test was run, since a file cannot be read.".into();
    Report { summary, ..Report::new("test", title(world, selection), errors.into_iter().map(entry).collect()) }
}

fn title(world: &World, selection: &Selection) -> String {
    let root = selection.first().map(|(project, _)| world.files.identity(&project.root)).unwrap_or_default();
    root.file_name().map_or("Tests".into(), |name| format!("Tests of {}", name.display()))
}

/// What is in no test's model is coloured.
fn metamodels(coverage: &Coverage) -> Vec<Graph> {
    let items = coverage.files.iter().flat_map(|file| &file.items);
    let gaps: HashMap<_, &Item> =
        items.filter(|it| it.kind == Kind::Element && it.hits == 0).map(|it| (it.span, it)).collect();
    let draw = |(schema, metamodel): &(std::sync::Arc<motet_model::Schema>, motet_ir::Metamodel)| {
        let size: usize = metamodel.packages.iter().map(|&package| schema[package].classifiers.len()).sum();
        let store = motet_model::Store::new(schema.clone());
        let look = |element| match gaps.get(&store.span(element)) {
            Some(item) if item.is_dead() => Look::dashed(Colour::Grey),
            Some(_) => Look::dashed(Colour::Amber),
            None => Look::PLAIN,
        };
        let title = format!("Metamodel {} (amber: in no test's model)", metamodel.name);
        (size <= MOST_CLASSES).then(|| diagram::classes(&title, schema, &metamodel.packages, &look))
    };
    coverage.metamodels.iter().filter_map(draw).collect()
}
