//! All that the operators propose for one file.

use std::sync::Arc;

use motet_base::{Source, World};
use motet_search::Subject;
use rustc_hash::FxHashSet;

use crate::code::Code;
use crate::declarations::Declarations;
use crate::edit::Edit;
use crate::files::annotated_invariants;
use crate::mutant::MARK;
use crate::operators::Edits;
use crate::sites::Sites;
use crate::vocabulary::Vocabulary;
use crate::{Mutant, Operator};

/// Alternatives for one place, which are never none. The first that compiles is a mutant.
pub(crate) type Candidate = Vec<Mutant>;

/// In the order of the text. No two make the same change.
pub(crate) fn candidates(
    world: &World,
    subject: &dyn Subject,
    source: &Arc<Source>,
    operators: &[&'static Operator],
) -> Vec<Candidate> {
    let vocabulary = &Vocabulary::of(subject);
    let code = Sites::of_file(source, world.limits).map(|sites| Code { sites, vocabulary });
    let declarations = Declarations::of(source, &subject.space().base, world.limits);
    let annotations = annotated_invariants(world, subject, source);
    let invariants = annotations.iter().filter_map(|text| Sites::of_invariant(text, world.limits));
    let invariants: Vec<_> = invariants.map(|sites| Code { sites, vocabulary }).collect();

    let has_mark = world.read_bytes(&source.path).is_ok_and(|bytes| bytes.starts_with(MARK.as_bytes()));
    let mut found = Vec::<Candidate>::new();
    for &operator in operators {
        let mutants = |edit: Edit| {
            let mutant = |replacement: &String| Mutant {
                operator,
                description: edit.describe(source.slice(edit.span), replacement),
                source: source.clone(),
                span: edit.span,
                replacement: replacement.clone(),
                has_mark,
            };
            edit.replacements.iter().map(mutant).collect::<Vec<_>>()
        };
        match (operator.edits, &declarations) {
            (Edits::OfDeclarations(edits), file) => found.extend(file.iter().flat_map(edits).map(mutants)),
            (Edits::OfCode(edits), None) => found.extend(code.iter().flat_map(edits).map(mutants)),
            (Edits::OfCode(edits), Some(file)) => {
                for (code, inner) in invariants.iter().flat_map(|it| edits(it).into_iter().map(move |edit| (it, edit)))
                {
                    let outer = inner.replacements.iter().filter_map(|it| file.with_code(code.source, &inner, it));
                    found.push(outer.flat_map(mutants).collect());
                }
            }
        }
    }
    let mut seen = FxHashSet::default();
    for candidate in &mut found {
        candidate
            .retain(|it| source.slice(it.span) != it.replacement && seen.insert((it.span, it.replacement.clone())));
    }
    found.retain(|candidate| !candidate.is_empty());
    found.sort_by_key(|candidate| candidate[0].span.start);
    found
}
