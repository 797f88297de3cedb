//! Moving the methods of a JUnit class `FooTest` into `Foo`, as blocks that its subclasses inherit.
//!
//! A moved test runs the statements that it ran before, in the same order. Its fixture's fields become its variables,
//! and `new Foo(…)` becomes `new Current(…)`. A test for which that might not hold stays where it is.

mod code;
mod fixture;
mod inline;
mod layout;
mod names;
mod target;

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use motet_base::{FileId, Result, Span, World};
use rustc_hash::{FxHashMap, FxHashSet};

use self::fixture::Fixture;
use self::inline::Helper;
use crate::classes::{ClassId, Classes, Known};
use crate::edits::Edits;
use crate::members::signature;
use crate::output::Output;
use crate::sources::{File, Sources};
use crate::syntax::{BlockKind, Member, MemberKind};

const TESTS: [&str; 5] = ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"];

pub struct Conversion {
    /// All the sources, as they are afterwards.
    pub outputs: Vec<Output>,
    pub tests: Vec<JunitTest>,
}

pub struct JunitTest {
    /// `FooTest.adds`.
    pub name: String,
    pub span: Span,
    /// The member or class that it was moved to, or why it was left.
    pub fate: Result<String, Reason>,
}

/// Why a test stays where it is.
type Reason = String;

/// What one class gets.
#[derive(Default)]
struct Additions {
    /// Each before the member at a position, or at the end.
    blocks: Vec<(Option<usize>, String)>,
    names: IndexSet<String>,
    /// By where they were declared, since a constant must come after those that it uses.
    helpers: BTreeMap<Span, Helper>,
    imports: IndexSet<String>,
    /// Whether its tests call the assertions of JUnit 4, whose names are those of JUnit 5.
    is_old: Option<bool>,
}

pub fn from_junit(world: &World, sources: &Sources) -> Result<Conversion> {
    let (classes, mentions) = (Classes::of(sources, world.limits)?, mentions(sources));
    let (mut tests, mut additions) = (Vec::new(), IndexMap::<ClassId, Additions>::new());
    let mut changes = FxHashMap::<FileId, Option<Edits>>::default();
    for id in classes.ids() {
        let (suite, mut moved) = (&classes[id], Vec::new());
        let methods: Vec<_> = suite.syntax.members.iter().filter(|member| is_test(suite, member)).collect();
        if methods.is_empty() {
            continue;
        }
        let fixture = subject(&classes, id).and_then(|subject| Fixture::of(&classes, id, subject));
        for &method in &methods {
            let fate = fixture
                .as_ref()
                .map_err(Reason::clone)
                .and_then(|fixture| additions.entry(fixture.subject).or_default().take(fixture, method));
            moved.extend(fate.is_ok().then_some(method));
            tests.push(JunitTest { name: format!("{}.{}", suite.name, method.name), span: method.name_span, fate });
        }
        if moved.len() == methods.len() && is_dispensable(suite, &mentions) {
            changes.insert(suite.file.source.id, None);
        } else if let Some(edits) = changes.entry(suite.file.source.id).or_insert_with(|| Some(Edits::default())) {
            moved.into_iter().for_each(|method| layout::remove(suite, method, edits));
        }
    }
    for (id, additions) in &additions {
        if let Some(edits) = changes.entry(classes[*id].file.source.id).or_insert_with(|| Some(Edits::default())) {
            layout::add(&classes[*id], additions, edits);
        }
    }
    let output = |file: &File| match changes.get(&file.source.id) {
        Some(edits) => Some(file.output(&edits.as_ref()?.apply_all(&file.source))),
        None => Some(file.output(&file.source.text)),
    };
    let outputs = sources.files.iter().filter_map(output).chain(sources.other_outputs(world)?).collect();
    Ok(Conversion { outputs, tests })
}

fn is_test(class: &Known, member: &Member) -> bool {
    let is_of_version_3 = || {
        member.name.starts_with("test")
            && class.syntax.supertypes.iter().any(|parent| parent.name.ends_with("TestCase"))
    };
    member.kind == MemberKind::Method
        && (member.modifiers.has_annotation(&TESTS) || is_of_version_3())
        && class.file.source.text.contains("junit.")
}

/// The class that a JUnit class is named after.
fn subject(classes: &Classes, id: ClassId) -> Result<ClassId, Reason> {
    let (suite, name) = (&classes[id], classes[id].name.as_str());
    if suite.outer.is_some() {
        return Err("its class is nested in another".into());
    }
    let names = [name.strip_suffix("Test"), name.strip_suffix("Tests"), name.strip_prefix("Test")];
    let found = names.into_iter().flatten().find_map(|name| classes.resolve(suite.file, None, name));
    found.ok_or_else(|| format!("`{name}` is named after no class of the sources that it can see"))
}

/// For each word that could name a JUnit class, the number of files that have it.
fn mentions(sources: &Sources) -> FxHashMap<&str, usize> {
    let mut counts = FxHashMap::default();
    for file in sources.files.iter().filter(|file| file.source.text.contains("Test")) {
        let words = file.words(file.source.span(0..file.source.text.len()));
        for word in words.into_iter().filter(|word| word.contains("Test")).collect::<FxHashSet<_>>() {
            *counts.entry(word).or_default() += 1;
        }
    }
    counts
}

/// Whether nothing needs a JUnit class's file once its tests are gone.
fn is_dispensable(suite: &Known, mentions: &FxHashMap<&str, usize>) -> bool {
    let has_tests = |members: &[Member]| members.iter().any(|member| member.modifiers.has_annotation(&TESTS));
    suite.file.outline.classes[1..].iter().all(|class| class.outer.is_some() && !has_tests(&class.members))
        && mentions.get(suite.name.as_str()) == Some(&1)
}

impl Additions {
    /// Adds a test with all that it needs, or nothing. Gives the name of what it now tests.
    fn take(&mut self, fixture: &Fixture, method: &Member) -> Result<String, Reason> {
        let subject = &fixture.classes[fixture.subject];
        let test = fixture.inline(method)?;
        let member = target::choose(subject, fixture.file(), method, test.makes_current)?;
        let is_namesake = |kind: &BlockKind| matches!(kind, BlockKind::Test(other) if other.name == method.name);
        if self.names.contains(&method.name) || subject.blocks.iter().any(|block| is_namesake(&block.kind)) {
            return Err(format!("`{}` already has a test of this name", subject.name));
        }
        let is_taken = |helper: &&Helper| {
            self.helpers.iter().any(|(at, other)| other.name == helper.name && at.file != method.span.file)
        };
        if let Some(Helper { name, .. }) = test.helpers.values().find(is_taken) {
            return Err(format!("`{}` already has another class's `{name}`", subject.name));
        }
        let is_old = names::has_old_assertions(fixture.file());
        let of_blocks = (!subject.blocks.is_empty()).then(|| names::has_old_assertions(subject.file));
        if self.is_old.or(of_blocks).is_some_and(|others| others != is_old) {
            return Err(format!("`{}` has tests with the assertions of another version of JUnit", subject.name));
        }
        self.imports.extend(names::imports(fixture, &test)?);
        self.is_old = Some(is_old);
        self.names.insert(method.name.clone());
        self.helpers.extend(test.helpers);
        let (word, mode) =
            (if member.is_some() { "Test" } else { "ClassTest" }, if test.makes_current { " static" } else { "" });
        self.blocks
            .push((member, format!("{word}{mode} {} {}", method.name, layout::braced(subject, &test.statements))));
        Ok(member.map_or(subject.name.clone(), |index| {
            format!("{}.{}", subject.name, signature(&subject.syntax.members[index]))
        }))
    }
}
