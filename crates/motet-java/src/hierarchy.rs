//! Java's classes and blocks, in the terms of the `inherit` crate.

use indexmap::{IndexMap, IndexSet};
use motet_base::{Diagnostic, Result};
use motet_inherit::{Advice, Choice, Hierarchy, Package, Redefines};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::classes::{ClassId, Classes, qualified};
use crate::members::{MemberId, Members, outside_key};
use crate::sources::{File, Sources};
use crate::syntax::{Block, BlockKind, ClassKind, MemberName, Resolution, Subject, Test, Way};

/// The class that holds a package's tests, and the package that it has for itself so that it sees only what is public.
pub(crate) const PACKAGE_TESTS: (&str, &str) = ("package_tests", "PackageTests");

/// A test, and the method that it becomes.
pub(crate) struct Code<'s> {
    pub file: &'s File,
    pub syntax: &'s Test,
    /// The binary name of the method's class.
    pub class: String,
    pub method: String,
    /// It has no `Current`.
    pub is_static: bool,
    /// It is about a static member, and would do the same in every subclass.
    pub runs_once: bool,
}

pub(crate) struct Tests<'s> {
    pub hierarchy: Hierarchy<Code<'s>>,
    /// The classes of the hierarchy, in its order.
    pub ids: IndexSet<ClassId>,
}

struct Builder<'c, 's> {
    classes: &'c Classes<'s>,
    members: Members<'c, 's>,
    ids: &'c IndexSet<ClassId>,
    methods: FxHashSet<String>,
}

/// Only the classes that have blocks, their subclasses, and the superclasses of both are in it.
pub(crate) fn build<'s>(sources: &'s Sources, classes: &Classes<'s>) -> Result<Tests<'s>, Vec<Diagnostic>> {
    let has_blocks = |lineage: &IndexSet<ClassId>| lineage.iter().any(|&id| !classes[id].blocks.is_empty());
    let mut ids: IndexSet<_> = classes.ids().map(|id| classes.lineage(id)).filter(has_blocks).flatten().collect();
    ids.sort_unstable();
    let members = Members::of(classes, &Vec::from_iter(ids.iter().copied()));
    let mut builder = Builder { classes, members, ids: &ids, methods: FxHashSet::default() };

    let mut packages: IndexMap<&str, Vec<_>> = IndexMap::new();
    for file in &sources.files {
        let tests = tests_in(file.outline.blocks.iter().filter(|block| block.class.is_none()));
        packages.entry(&file.outline.package).or_default().extend(tests.map(|test| builder.package_test(file, test)));
    }
    let mut namesakes = FxHashMap::<&str, usize>::default();
    ids.iter().for_each(|&id| *namesakes.entry(&classes[id].name).or_default() += 1);
    let (mut hierarchy, mut errors) = (Hierarchy::default(), Vec::new());
    for &id in &ids {
        let name = if namesakes[classes[id].name.as_str()] > 1 {
            classes[id].qualified_name()
        } else {
            classes[id].name.clone()
        };
        let package = packages.get_index_of(classes[id].package()).unwrap_or_default();
        builder.class(id, name, package).map_or_else(|error| errors.push(error), |class| hierarchy.classes.push(class));
    }
    let package =
        |(name, tests): (&str, _)| Package { name: if name.is_empty() { "(unnamed)" } else { name }.into(), tests };
    hierarchy.packages = packages.into_iter().map(package).collect();
    if errors.is_empty() { Ok(Tests { hierarchy, ids }) } else { Err(errors) }
}

fn tests_in<'s>(blocks: impl Iterator<Item = &'s Block>) -> impl Iterator<Item = &'s Test> {
    blocks.filter_map(|block| if let BlockKind::Test(test) = &block.kind { Some(test) } else { None })
}

/// The package of the class that holds a package's tests. The unnamed package cannot be imported, so its tests are in it.
pub(crate) fn package_of_tests(package: &str) -> String {
    if package.is_empty() { String::new() } else { qualified(package, PACKAGE_TESTS.0) }
}

impl<'s> Builder<'_, 's> {
    fn package_test(&mut self, file: &'s File, syntax: &'s Test) -> motet_inherit::Test<Code<'s>> {
        let class = qualified(&package_of_tests(&file.outline.package), PACKAGE_TESTS.1);
        let method = self.method_name(syntax, "package");
        let body = Code { file, syntax, class, method, is_static: true, runs_once: true };
        motet_inherit::Test { name: syntax.name.clone(), on: None, redefines: Redefines::No, span: syntax.head, body }
    }

    /// No two are the same, so that none overrides or hides another.
    fn method_name(&mut self, test: &Test, class: &str) -> String {
        let numbered =
            |number| format!("{}${class}{}", test.name, if number > 1 { format!("${number}") } else { String::new() });
        (1..).map(numbered).find(|name| self.methods.insert(name.clone())).unwrap_or_default()
    }

    fn class(&mut self, id: ClassId, name: String, package: usize) -> Result<motet_inherit::Class<Code<'s>>> {
        let known = &self.classes[id];
        let mut class = motet_inherit::Class {
            name,
            span: known.syntax.name_span,
            package,
            parents: known.parents.iter().filter_map(|(parent, _)| self.ids.get_index_of(parent)).collect(),
            members: (0..known.syntax.members.len()).map(|index| self.members.key((id, index))).collect(),
            tests: Vec::new(),
            resolutions: Vec::new(),
        };
        self.check(id)?;
        for block in &known.blocks {
            match &block.kind {
                BlockKind::Test(test) => {
                    let (member, on) = self.subject(id, test)?;
                    class.members.extend(on.clone().filter(|key| member.is_none() && !class.members.contains(key)));
                    let (name, body) = (test.name.clone(), self.code(id, test, member));
                    class.tests.push(motet_inherit::Test {
                        name,
                        on,
                        redefines: Redefines::IfInherited,
                        span: test.head,
                        body,
                    });
                }
                BlockKind::Resolution(resolution) => {
                    let (choice, name) = self.choice(id, resolution)?;
                    let on = resolution.on.as_ref().map(|on| self.named(id, on, name)).transpose()?.map(|(_, key)| key);
                    class.resolutions.push(motet_inherit::Resolution { choice, on, span: block.span });
                }
                BlockKind::Maker(_) | BlockKind::Declaration(_) => {}
            }
        }
        Ok(class)
    }

    fn check(&self, id: ClassId) -> Result<()> {
        let known = &self.classes[id];
        let mut makers = known.blocks.iter().filter(|block| matches!(block.kind, BlockKind::Maker(_)));
        let (span, mistake) = match (known.blocks.first(), makers.nth(1)) {
            (Some(block), _) if known.syntax.kind == ClassKind::Annotation => {
                (block.span, "is an annotation, and can have no tests")
            }
            (_, Some(second)) => (second.span, "says twice how to make `Current`"),
            _ if self.classes.named(&known.qualified_name()) != Some(id) => {
                (known.syntax.name_span, "is declared twice in the sources")
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::error(span, format!("`{}` {mistake}", known.name)))
    }

    /// The member that a test is about, if the sources declare it, and its key.
    fn subject(&self, id: ClassId, test: &Test) -> Result<(Option<MemberId>, Option<String>)> {
        match &test.subject {
            Subject::Whole => Ok((None, None)),
            Subject::Next(index) => Ok((Some((id, *index)), Some(self.members.key((id, *index))))),
            Subject::Named(name) => self.named(id, name, &test.name).map(|(member, key)| (member, Some(key))),
        }
    }

    /// Of several members with one name, that is meant for which a superclass has a test called `test`.
    fn named(&self, id: ClassId, name: &MemberName, test: &str) -> Result<(Option<MemberId>, String)> {
        let is_tested = |key: &str| {
            self.classes.lineage(id).into_iter().skip(1).any(|ancestor| {
                let is_on_it = |other: &Test| matches!(other.subject, Subject::Next(index) if self.members.key((ancestor, index)) == key);
                tests_in(self.classes[ancestor].blocks.iter().copied()).any(|other| other.name == test && is_on_it(other))
            })
        };
        let member = self.members.find(id, name, is_tested)?;
        Ok((member, member.map_or_else(|| outside_key(name), |member| self.members.key(member))))
    }

    fn code(&mut self, id: ClassId, syntax: &'s Test, member: Option<MemberId>) -> Code<'s> {
        let known = &self.classes[id];
        let needs_instance =
            || known.file.words(syntax.body).iter().any(|word| matches!(*word, "Current" | "this" | "super"));
        let is_on_static = member.is_some_and(|member| self.members.member(member).modifiers.is_static);
        let runs_once = is_on_static && !syntax.is_static && !needs_instance();
        let method = self.method_name(syntax, &known.syntax.name);
        Code {
            file: known.file,
            syntax,
            class: known.binary_name(),
            method,
            is_static: runs_once || syntax.is_static,
            runs_once,
        }
    }

    /// The choice, and the name of the test that it is about.
    fn choice<'r>(&self, id: ClassId, resolution: &'r Resolution) -> Result<(Choice, &'r str)> {
        let superclass = |name: &str| {
            let ancestors = self.classes.lineage(id).into_iter().skip(1);
            let resolved = self
                .classes
                .resolve(self.classes[id].file, Some(id), name)
                .filter(|found| ancestors.clone().any(|other| other == *found));
            let found = resolved.or_else(|| ancestors.clone().find(|&other| self.classes[other].name == name));
            found.and_then(|found| self.ids.get_index_of(&found)).ok_or_else(|| {
                Diagnostic::error(
                    resolution.path_span,
                    format!("`{name}` is no superclass of `{}`", self.classes[id].name),
                )
                .suggesting(name, ancestors.map(|other| &self.classes[other].name))
            })
        };
        let path = resolution.path.as_str();
        match (&resolution.way, path.rsplit_once('.'), superclass(path)) {
            (Way::Unify, ..) => Ok((Choice::Unify { name: path.into() }, path)),
            (Way::Select, _, Ok(from)) => Ok((Choice::SelectAll { from }, "")),
            (Way::Select, Some((class, name)), _) => {
                Ok((Choice::Select { from: superclass(class)?, name: name.into() }, name))
            }
            (Way::Rename(to), Some((class, name)), _) => {
                Ok((Choice::Rename { from: superclass(class)?, name: name.into(), to: to.clone() }, name))
            }
            _ => {
                Err(Diagnostic::error(resolution.path_span, "expected a superclass and its test, as in `Horse.Steady`"))
            }
        }
    }
}

/// A way out of a conflict, as a block.
pub(crate) fn spell(Advice { way, class, name, on }: Advice) -> String {
    let word = if on.is_some() { "Test" } else { "ClassTest" };
    let on = on.map(|key| format!(" on {}", crate::syntax::simple_name(key))).unwrap_or_default();
    match way {
        motet_inherit::Way::Select => format!("{word} select {class}.{name}{on};"),
        motet_inherit::Way::Rename => format!("{word} rename {class}.{name}{on} as NewName;"),
        motet_inherit::Way::Unify => format!("{word} unify {name}{on};"),
        motet_inherit::Way::Redefine => format!("{word} {name}{on} {{ … }}"),
    }
}
