//! Which tests run for which class, in what order.

use motet_base::{Diagnostic, Result, Span, World};
use motet_inherit::{Hierarchy, Inheritance, Owner, Run, TestId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::classes::{ClassId, Classes, qualified};
use crate::hierarchy::{self, Code, Tests, package_of_tests};
use crate::sources::{File, Sources};
use crate::syntax::ClassKind;

pub struct Plan<'s> {
    pub(crate) sources: &'s Sources,
    pub(crate) classes: Classes<'s>,
    pub(crate) hierarchy: Hierarchy<Code<'s>>,
    pub(crate) inheritance: Inheritance,
    /// In the order in which they run.
    pub cases: Vec<Case<'s>>,
    pub warnings: Vec<Diagnostic>,
}

/// One test, as one class or package has it.
pub struct Case<'s> {
    /// The class or package.
    pub owner: String,
    /// The test's name, its member, and what tells it from its namesakes.
    pub test: String,
    /// As in "introduced by Animal, redefined by Cow".
    pub origin: String,
    /// Where the test is written.
    pub span: Span,
    /// Otherwise the class is abstract, and only hands the test on.
    pub runs: bool,
    /// It is another class's test, or redefines one.
    pub(crate) is_inherited: bool,
    pub(crate) id: TestId,
    /// The file of the class or package.
    pub(crate) file: &'s File,
    pub(crate) class: Option<ClassId>,
    /// The enum's constant that is `Current`.
    pub(crate) constant: Option<&'s str>,
    /// The qualified name of the JUnit class that runs it, and the method there.
    pub(crate) driver: (String, String),
}

impl Case<'_> {
    pub fn name(&self) -> String {
        format!("{} / {}", self.owner, self.test)
    }
}

impl<'s> Plan<'s> {
    /// Fails with every conflict, and every class for which there is no way to make `Current`.
    pub fn of(world: &World, sources: &'s Sources) -> Result<Plan<'s>, Vec<Diagnostic>> {
        let classes = Classes::of(sources, world.limits).map_err(|error| vec![error])?;
        let Tests { hierarchy, ids } = hierarchy::build(sources, &classes)?;
        let tell = |problem: motet_inherit::Problem| problem.diagnostic(&hierarchy, world, hierarchy::spell);
        let inheritance = hierarchy.inherit().map_err(|problems| problems.into_iter().map(tell).collect::<Vec<_>>())?;
        let mut plan = Plan { sources, classes, hierarchy, inheritance, cases: Vec::new(), warnings: Vec::new() };
        let (mut cases, mut errors) = (Vec::new(), Vec::new());
        for runs in plan.inheritance.runs.chunk_by(|a, b| a.owner == b.owner) {
            let class = if let Owner::Class(index) = runs[0].owner { Some(ids[index]) } else { None };
            let own = plan.cases_of(class, runs);
            let needs_current = own.iter().find(|case| case.runs && !plan.code(case.id).is_static);
            errors.extend(class.zip(needs_current).and_then(|(class, case)| plan.check_current(class, case).err()));
            cases.extend(own);
        }
        plan.cases = cases;
        plan.warnings = plan.idle_tests();
        if errors.is_empty() { Ok(plan) } else { Err(errors) }
    }

    pub(crate) fn code(&self, id: TestId) -> &Code<'s> {
        &self.hierarchy.test(id).body
    }

    /// Every test that is written.
    pub(crate) fn test_ids(&self) -> impl Iterator<Item = TestId> {
        self.hierarchy.owners().flat_map(|owner| self.hierarchy.tests(owner).map(|(id, _)| id))
    }

    fn cases_of(&self, class: Option<ClassId>, runs: &[Run]) -> Vec<Case<'s>> {
        let known = class.map(|class| &self.classes[class]);
        let mut namesakes = FxHashMap::<_, usize>::default();
        runs.iter().for_each(|run| *namesakes.entry((&run.name, &run.on)).or_default() += 1);
        let mut cases = Vec::new();
        for run in runs.iter().filter(|run| !self.code(run.test).runs_once || run.test.owner == run.owner) {
            let code = self.code(run.test);
            let mut test = run.name.clone();
            test.extend(run.on.iter().map(|member| format!(" on {member}")));
            if namesakes[&(&run.name, &run.on)] > 1 {
                test += &format!(" of {}", self.hierarchy.name(run.test.owner));
            }
            let driver = match known {
                Some(known) => qualified(known.package(), &format!("{}WovenTest", known.name.replace('.', "_"))),
                None => qualified(&package_of_tests(&code.file.outline.package), "PackageWovenTest"),
            };
            let constants = match known {
                Some(known) if known.syntax.kind == ClassKind::Enum && !known.has_maker() && !code.is_static => {
                    known.syntax.constants.iter().map(|constant| Some(constant.as_str())).collect()
                }
                _ => vec![None],
            };
            for constant in constants {
                let owner = self.hierarchy.name(run.owner);
                cases.push(Case {
                    owner: if class.is_some() { owner.into() } else { format!("package {owner}") },
                    test: constant.map_or(test.clone(), |constant| format!("{test} / {constant}")),
                    origin: self.inheritance.origin(&self.hierarchy, run),
                    span: code.syntax.head,
                    runs: code.runs_once || known.is_some_and(|known| !known.is_abstract() || known.has_maker()),
                    is_inherited: run.test.owner != run.owner || !self.inheritance.redefined(run.test).is_empty(),
                    id: run.test,
                    file: known.map_or(code.file, |known| known.file),
                    class,
                    constant,
                    driver: (driver.clone(), format!("{}_{}", run.name, cases.len() + 1)),
                });
            }
        }
        cases
    }

    fn check_current(&self, id: ClassId, case: &Case) -> Result<()> {
        let known = &self.classes[id];
        if known.has_maker() || known.syntax.kind == ClassKind::Enum {
            return Ok(());
        }
        let is_plain =
            known.constructors().next().is_none() || known.constructors().any(|member| member.parameters.is_empty());
        if is_plain && !known.is_abstract() {
            return self.classes.enclosing_instance(id).map_or(Ok(()), |outer| self.check_current(outer, case));
        }
        let why = if known.is_abstract() { "is abstract" } else { "has no constructor without arguments" };
        Err(Diagnostic::error(known.syntax.name_span, format!("`{}` {why}, so `Current` cannot be made", known.name))
            .with_note(format!("`{}` needs it for the test `{}`, {}", case.owner, case.test, case.origin))
            .with_help(format!(
                "say how, in `{0}`: Test Current {{ return new {0}(…); }}\n\
                 a test that makes its own objects needs none: write `static` before its name",
                known.syntax.name
            )))
    }

    /// Warnings about tests that no concrete class has, whether as they are or redefined.
    fn idle_tests(&self) -> Vec<Diagnostic> {
        let ancestry = |class| self.classes.lineage(class).into_iter().map(|id| self.classes[id].binary_name());
        let is_concrete = |id: &ClassId| !self.classes[*id].is_abstract() || self.classes[*id].has_maker();
        let idle: Vec<_> = self.cases.iter().filter(|case| !case.runs && case.id.index == 0).collect();
        if idle.is_empty() {
            return Vec::new();
        }
        let mut reached: FxHashSet<String> = self.classes.ids().filter(is_concrete).flat_map(ancestry).collect();
        let warning = |case: &Case| {
            let class = self.hierarchy.name(case.id.owner);
            Diagnostic::warning(
                case.span,
                format!("the tests of `{class}` never run, since no concrete class inherits them"),
            )
            .with_help("add a subclass to the sources, or make an instance with `Test Current { return …; }`")
        };
        idle.into_iter().filter(|case| reached.insert(self.code(case.id).class.clone())).map(warning).collect()
    }
}
