//! The tests of `package-info.java`, as a class in a package of its own, from which only what is public can be seen.

use motet_base::{Result, Span};

use super::blocks::{IMPORTS, Weaver};
use crate::edits::Edits;
use crate::hierarchy::{PACKAGE_TESTS, package_of_tests};
use crate::plan::Plan;
use crate::sources::File;
use crate::syntax::{Block, Level};

pub(super) fn has_tests(file: &File) -> bool {
    file.source.path.ends_with("package-info.java")
        && file.outline.blocks.iter().any(|block| block.level == Level::Package)
}

/// Everything goes but the line ends, the blocks, and the imports that come before them.
pub(super) fn tests(plan: &Plan, weaver: &Weaver, file: &File) -> Result<Edits> {
    let (outline, source, mut edits) = (&file.outline, &*file.source, Edits::default());
    let is_member = |block: &&Block| {
        block.class.is_none() && !outline.imports.iter().any(|import| block.span.contains(import.span))
    };
    let members: Vec<_> = outline.blocks.iter().filter(is_member).collect();
    let start = members.first().map_or(0, |first| first.span.start);
    let (early, late): (Vec<Span>, _) =
        outline.imports.iter().map(|import| import.span).partition(|span| span.start < start);

    let late: String = late.into_iter().map(|span| file.words(span).join(" ") + " ").collect();
    edits.insert(0, header(plan, file));
    edits.insert(start as usize, format!("{late}final class {} {{ ", PACKAGE_TESTS.1));
    let mut at = 0;
    for kept in early.into_iter().chain(members.iter().map(|block| block.span)) {
        if at < kept.start as usize {
            edits.replace(source, source.span(at..kept.start as usize), "");
        }
        at = kept.end as usize;
    }
    edits.replace(source, source.span(at..source.text.len()), " }");
    for block in members {
        weaver.block(file, None, block, &mut edits)?;
        let stars =
            outline.wrappers.iter().flat_map(|wrapper| &wrapper.signs).filter(|sign| block.span.contains(**sign));
        stars.for_each(|star| edits.splice(star.range(), " "));
    }
    Ok(edits)
}

/// The public classes are imported by name, so that they win over those of `java.lang` as they do in their package.
fn header(plan: &Plan, file: &File) -> String {
    let package = &file.outline.package;
    if package.is_empty() {
        return IMPORTS.into();
    }
    let is_free = |name: &str| file.outline.imports.iter().all(|import| import.name() != Some(name));
    let public = plan
        .classes
        .all
        .iter()
        .filter(|class| class.package() == package && class.outer.is_none() && class.syntax.modifiers.is_public);
    let imports: String = public
        .filter(|class| is_free(&class.name))
        .map(|class| format!("import {}; ", class.qualified_name()))
        .collect();
    format!("package {}; import {package}.*; {imports}{IMPORTS}", package_of_tests(package))
}
