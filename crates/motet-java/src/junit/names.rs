//! That a moved test's names mean in its new place what they meant in the old.

use super::Reason;
use super::code::Code;
use super::fixture::Fixture;
use super::inline::Inlined;
use crate::sources::File;
use crate::syntax::Import;

/// What every block has without an import.
const IMPLIED: [&str; 2] = ["org.junit.jupiter.api.Assertions", "org.junit.jupiter.api.Assumptions"];
/// The methods of JUnit 4 that JUnit 5 has too. Imported by name, they win.
const OLD: [(&str, &str); 2] = [
    (
        "org.junit.Assert",
        "assertArrayEquals assertEquals assertFalse assertNotEquals assertNotNull assertNotSame assertNull assertSame \
         assertThrows assertTrue fail",
    ),
    ("org.junit.Assume", "assumeFalse assumeTrue"),
];

pub(super) fn has_old_assertions(file: &File) -> bool {
    let mut imports = file.outline.imports.iter().filter(|import| import.is_static);
    imports.any(|import| OLD.iter().any(|(class, _)| import.path.starts_with(class)))
}

/// The imports that the tested class lacks, each as it would follow `Test`.
pub(super) fn imports(fixture: &Fixture, test: &Inlined) -> Result<Vec<String>, Reason> {
    let (classes, subject) = (fixture.classes, &fixture.classes[fixture.subject]);
    let (old, new) = (&fixture.file().outline.imports, &subject.file.outline.imports);
    let in_comments = subject.blocks.iter().map(|block| block.span);
    let codes: Vec<_> = in_comments.chain([subject.syntax.span]).map(|span| Code::new(subject.file, span)).collect();
    let there: Vec<_> = codes.iter().flat_map(Code::uses).map(|used| used.name).collect();
    let clash = |name: &str| Err(format!("`{name}` means something else in `{}`", subject.name));
    let is_member = |name: &str| {
        classes.member_class(fixture.subject, name).is_some()
            || classes
                .lineage(fixture.subject)
                .iter()
                .flat_map(|&id| &classes[id].syntax.members)
                .any(|member| member.name == name && name != subject.name)
    };
    let mut helpers = test.helpers.values().map(|helper| helper.name.as_str());
    if let Some(name) = helpers.find(|name| is_member(name) || there.contains(name)) {
        return clash(name);
    }
    let mut needed = Vec::new();
    for &name in &test.names {
        let [was, is] = [fixture.suite, fixture.subject].map(|id| classes.resolve(classes[id].file, Some(id), name));
        let is_left_behind = |class| {
            let package = classes[fixture.suite].package();
            package != subject.package() && classes[class].package() == package
        };
        if was.is_some() && was == is {
            continue;
        } else if was.is_some_and(is_left_behind) {
            return Err(format!("it uses `{name}`, which is not in the package of `{}`", subject.name));
        }
        let [before, now] = [old, new].map(|imports| imports.iter().find(|import| import.name() == Some(name)));
        let is_own = covers(old, &format!("{}.{name}", subject.qualified_name()));
        let may_be_imported = before.is_some()
            || name.starts_with(char::is_uppercase)
            || old.iter().any(|import| import.is_static && import.is_on_demand);
        let is_hidden = may_be_imported && is_member(name) && !is_own;
        if is_hidden || now.is_some_and(|import| !covers(old, &import.path)) {
            return clash(name);
        }
        match before
            .filter(|import| !is_own && !covers(new, &import.path) && !IMPLIED.contains(&container(&import.path)))
        {
            Some(_) if there.contains(&name) => return clash(name),
            Some(import) => needed.push(spelled(import.is_static, &import.path)),
            None => {}
        }
        let shared = OLD.iter().filter(|(class, methods)| {
            before.is_none()
                && covers(old, &format!("{class}.{name}"))
                && methods.split(' ').any(|method| method == name)
        });
        needed.extend(shared.map(|(class, _)| spelled(true, &format!("{class}.{name}"))));
    }
    let names_junit =
        test.names.iter().any(|name| name.starts_with("Assert") || name.starts_with("Assum") || *name == "Executable");
    let is_needed = |import: &&Import| {
        import.is_on_demand
            && !IMPLIED.contains(&import.path.as_str())
            && !covers(new, &format!("{}.*", import.path))
            && import.path != subject.qualified_name()
            && (import.is_static || names_junit || !import.path.starts_with("org.junit"))
    };
    needed.extend(old.iter().filter(is_needed).map(|import| spelled(import.is_static, &format!("{}.*", import.path))));
    Ok(needed)
}

/// Whether imports bring in what a qualified name names.
fn covers(imports: &[Import], path: &str) -> bool {
    imports.iter().any(|import| import.path == if import.is_on_demand { container(path) } else { path })
}

fn container(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(container, _)| container)
}

fn spelled(is_static: bool, path: &str) -> String {
    format!("import {}{path};", if is_static { "static " } else { "" })
}
