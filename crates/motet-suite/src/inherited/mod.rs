//! `tests of`: tests that are members of classes and packages. Each runs once for every concrete class that has it.

mod calls;
mod current;
mod family;
mod ground;
mod instances;
mod script;

use motet_base::{Diagnostic, FileId, Name, Result, Span, deeper};
use motet_inherit::{Inheritance, Owner, Run, TestId};
use motet_notation::syntax::{Text, Word};
use motet_project::Project;
use rustc_hash::{FxHashMap, FxHashSet};

use self::current::CurrentTest;
use self::family::{Block, Family, Written, spell};
use self::ground::{Grounds, full_name};
use self::script::Script;
use crate::Options;
use crate::library::{Home, Library};
use crate::result::Findings;
use crate::syntax::{self, Check, CheckKind, Clause, ClauseKind, Given, Layer, Modifier};

/// The inherited tests of a suite.
#[derive(Default)]
pub(crate) struct Heritage {
    grounds: Grounds,
    pub tests: Vec<Heirloom>,
    /// The position of each case, by its name, in the order in which classes run their tests.
    ranks: FxHashMap<String, usize>,
    /// The `tests of` that were understood: all but skipped ones of an unknown class.
    taken: FxHashSet<Span>,
}

/// One test, and the classes that have it.
pub(crate) struct Heirloom {
    pub file: usize,
    /// That of a package is an ordinary test.
    pub check: Check,
    pub subject: Word,
    pub heirs: Vec<Heir>,
    ground: usize,
    on: Option<Word>,
    /// With those of `super` in its place, and each with its file.
    clauses: Vec<(usize, Clause)>,
}

pub(crate) struct Heir {
    /// "Zoo::Cow / notNull on lastFoodEaten"
    pub name: String,
    /// "introduced by Animal, redefined by Cow"
    pub origin: String,
    class: Vec<Name>,
    /// What a failure starts with.
    blame: String,
}

impl Heritage {
    /// Of the tests in `chosen` files and of the classes that those name. What a class has depends on all `tests of`
    /// in the project, so the other files that have any are added to the library.
    pub fn gather(project: &Project, library: &mut Library, chosen: &[usize]) -> Result<Self, Vec<Diagnostic>> {
        let mut heritage = Heritage::default();
        if !blocks(library).any(|(file, ..)| chosen.contains(&file)) {
            return Ok(heritage);
        }
        load_relatives(project, library).map_err(|error| vec![error])?;
        let (mut families, mut errors, mut asked) = (Vec::<Family>::new(), Vec::new(), FxHashSet::default());
        for (file, check, tests) in blocks(library) {
            let grounds = &mut heritage.grounds;
            let (ground, owner) = match grounds.owner(project, &tests.owner) {
                Ok(found) => found,
                Err(error) => {
                    errors.extend((check.modifier != Some(Modifier::Skip)).then_some(error));
                    continue;
                }
            };
            let position = families.iter().position(|family| family.ground == ground).unwrap_or_else(|| {
                families.push(Family::new(grounds, ground));
                families.len() - 1
            });
            let (family, block) = (&mut families[position], Block { file, check, owner });
            family.place(owner, check.span);
            heritage.taken.insert(check.span);
            errors.extend(tests.members.iter().filter_map(|member| family.add(project, grounds, block, member).err()));
            asked.extend(chosen.contains(&file).then_some((ground, owner)));
        }
        // A test that could not be placed would seem to be missing to those that redefine it.
        for family in families.iter().take(if errors.is_empty() { usize::MAX } else { 0 }) {
            let hierarchy = &family.hierarchy;
            let is_asked = |run: &Run| {
                chosen.contains(&hierarchy.test(run.test).body.file) || asked.contains(&(family.ground, run.owner))
            };
            match hierarchy.inherit() {
                Ok(inheritance) => errors.extend(heritage.bequeath(family, &inheritance, is_asked).err()),
                Err(problems) => {
                    errors.extend(problems.iter().map(|it| it.diagnostic(hierarchy, &project.world, spell)))
                }
            }
        }
        errors.dedup();
        if errors.is_empty() { Ok(heritage) } else { Err(errors) }
    }

    /// Adds a family's tests, each with the concrete classes that have it.
    fn bequeath(&mut self, family: &Family, inheritance: &Inheritance, is_asked: impl Fn(&Run) -> bool) -> Result<()> {
        let (hierarchy, ground) = (&family.hierarchy, &self.grounds[family.ground]);
        let (schema, mut positions) = (ground.schema(), FxHashMap::default());
        let is_namesake = |a: &Run, b: &Run| (a.owner, &a.name, &a.on) == (b.owner, &b.name, &b.on);
        let runs = inheritance.runs.chunk_by(is_namesake).flat_map(|runs| runs.iter().map(|run| (run, runs.len() > 1)));
        for (run, is_unified) in runs.filter(|(run, _)| is_asked(run)) {
            let (owner, writer) = (hierarchy.name(run.owner), hierarchy.name(run.test.owner));
            let test = run.on.as_ref().map_or(run.name.clone(), |member| format!("{} on {member}", run.name));
            let Owner::Class(class) = run.owner else {
                let name = format!("{owner} / {test}");
                self.ranks.insert(name.clone(), self.ranks.len());
                self.tests.push(Heirloom::new(family, inheritance, run.test, ground.name, name)?);
                continue;
            };
            let class = family.classes[class];
            if schema[class].is_abstract || ground.model_with(schema[class].package).is_none() {
                continue;
            }
            if *positions.entry(run.test).or_insert(self.tests.len()) == self.tests.len() {
                let subject = self.grounds[hierarchy.test(run.test).body.ground].name;
                self.tests.push(Heirloom::new(family, inheritance, run.test, subject, test.clone())?);
            }
            let from = if is_unified { format!(" from {writer}") } else { String::new() };
            let (name, origin) =
                (format!("{}::{owner} / {test}{from}", ground.name), inheritance.origin(hierarchy, run));
            let blame = format!("{owner} breaks the test `{}`, {origin}", run.name);
            self.ranks.insert(name.clone(), self.ranks.len());
            self.tests[positions[&run.test]].heirs.push(Heir { name, origin, class: full_name(schema, class), blame });
        }
        Ok(())
    }

    pub fn has_taken(&self, check: &Check) -> bool {
        self.taken.contains(&check.span)
    }

    /// Puts each file's inherited cases after its others, class by class. `key` gives a case's file and name.
    pub fn sort<T>(&self, cases: &mut [T], key: impl Fn(&T) -> (FileId, &String)) {
        for of_file in cases.chunk_by_mut(|a, b| key(a).0 == key(b).0) {
            of_file.sort_by_key(|case| self.ranks.get(key(case).1));
        }
    }

    /// Runs a test for one class. Without options it is only compiled.
    pub fn run(
        &self,
        (project, home): (&Project, Home),
        test: &Heirloom,
        heir: &Heir,
        options: Option<&Options>,
    ) -> Result<Findings> {
        let script = Script::new(project, home, &self.grounds[test.ground], test, &heir.class)?;
        let compiled = CurrentTest::new(&script, options.map(|options| options.recording).unwrap_or_default())?;
        let mut findings = options.map_or(Ok(Findings::default()), |options| compiled.run(options))?;
        for failure in &mut findings.failures {
            failure.message = format!("{}: {}", heir.blame, failure.message);
        }
        Ok(findings)
    }
}

impl Heirloom {
    fn new(family: &Family, inheritance: &Inheritance, id: TestId, subject: Name, name: String) -> Result<Self> {
        let test = family.hierarchy.test(id);
        let (written, span, mut clauses) = (test.body, test.span, Vec::new());
        flatten(family, inheritance, id, &mut FxHashSet::default(), &mut clauses)?;
        let subject = Word { name: subject, span };
        let kind = CheckKind::Test(syntax::Test { subject, member: None, invalid: None, body: written.body.clone() });
        let check = Check { modifier: written.modifier, name: Text { text: name.into(), span }, kind, span };
        let Written { file, ground, on, .. } = written;
        Ok(Heirloom { file, check, subject, heirs: Vec::new(), ground, on, clauses })
    }
}

/// A test's clauses, where `super` stands for those of what it redefines. A test met on two paths counts once.
fn flatten(
    family: &Family,
    inheritance: &Inheritance,
    id: TestId,
    met: &mut FxHashSet<TestId>,
    clauses: &mut Vec<(usize, Clause)>,
) -> Result<()> {
    let written = family.hierarchy.test(id).body;
    for clause in &written.body.clauses {
        match (&clause.kind, inheritance.redefined(id)) {
            (ClauseKind::Super, []) => {
                return Err(Diagnostic::error(clause.head, "this clause belongs in a `redefine test`"));
            }
            (ClauseKind::Super, redefined) => {
                for &earlier in redefined {
                    if met.insert(earlier) {
                        deeper(|| flatten(family, inheritance, earlier, met, clauses))?;
                    }
                }
            }
            _ => clauses.push((written.file, clause.clone())),
        }
    }
    let objects = &written.body.objects;
    if !objects.elements.is_empty() {
        let kind = ClauseKind::Given(None, Given::Objects(vec![Layer::Block(objects.clone())]));
        clauses.push((written.file, Clause { kind, head: objects.span }));
    }
    Ok(())
}

fn blocks(library: &Library) -> impl Iterator<Item = (usize, &Check, &syntax::InheritedTests)> {
    let checks =
        library.files.iter().enumerate().flat_map(|(at, file)| file.syntax.checks.iter().map(move |it| (at, it)));
    checks.filter_map(|(file, check)| match &check.kind {
        CheckKind::Inherited(tests) => Some((file, check, tests)),
        _ => None,
    })
}

/// Only files that may have a `tests of` are parsed, so that a syntax error in another stops nothing.
fn load_relatives(project: &Project, library: &mut Library) -> Result<()> {
    let world = &project.world;
    for path in project.test_files(&project.root)?.into_iter().filter(|_| project.is_configured) {
        let source = world.read(&path)?;
        let words = source.text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        if words.clone().zip(words.skip(1)).any(|pair| pair == ("tests", "of")) {
            library.load(world, &path, Span::NONE)?;
        }
    }
    Ok(())
}
