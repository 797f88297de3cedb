//! The inputs of `given covering`, as a suite that `motet generate` can show.

use motet_base::{Diagnostic, Result};
use motet_model::Store;
use motet_project::{Project, Searchable};
use motet_search::Options;
use motet_suite::{Criterion, Suite};

use super::Listed;

/// The project's test files, which have its designs and say what is relevant.
pub fn test_files(project: &Project) -> Result<Suite<'_>> {
    let files = if project.is_configured { project.test_files(&project.root)? } else { Vec::new() };
    Suite::load(project, &files).map_err(|mut errors| errors.swap_remove(0))
}

/// The suites of some criteria one after the other, with each input once.
pub fn suite(
    tests: &Suite,
    Searchable { subject, space }: &Searchable,
    criteria: &[Criterion],
    options: &Options,
) -> Result<(Vec<Store>, Vec<Listed>)> {
    let (mut models, mut printed, mut objectives) = (Vec::new(), Vec::new(), Vec::new());
    for &criterion in criteria {
        let covering = tests.covering(subject, space, criterion, options)?;
        if criteria == [Criterion::Designs] && covering.objectives.is_empty() {
            let name = &subject.name.text;
            return Err(Diagnostic::plain(format!("`{name}` has no design"))
                .with_help(format!("write `design \"NAME\" of {name} {{ PATTERN }} yields (TEXT)` in a test file")));
        }
        let mut numbers = Vec::new();
        for input in covering.inputs {
            let text: Vec<_> =
                space.inputs.iter().map(|free| motet_notation::print(&input.store, free.resource)).collect();
            numbers.push(printed.iter().position(|known| *known == text).unwrap_or_else(|| {
                models.push(input.store);
                printed.push(text);
                models.len() - 1
            }));
        }
        objectives.extend(covering.objectives.into_iter().map(|objective| Listed {
            criterion: criterion.name().into(),
            step: None,
            title: objective.title,
            span: objective.span,
            model: objective.input.map(|index| numbers[index]),
        }));
    }
    Ok((models, objectives))
}
