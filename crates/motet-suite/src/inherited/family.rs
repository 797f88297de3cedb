//! The `tests of` of one metamodel or program, as a hierarchy of classes.

use motet_base::{Diagnostic, Name, Result, Span};
use motet_inherit::{Advice, Choice, Class, Hierarchy, Owner, Package, Redefines, Resolution, Test, Way};
use motet_model::{ClassId, Store, ecore};
use motet_notation::quote_name;
use motet_notation::syntax::Word;
use motet_project::Project;

use super::ground::{Ground, Grounds, ambiguity, full_name, joined, words};
use crate::syntax::{Body, Check, Member, MemberKind, Modifier};

pub(super) struct Family<'a> {
    pub ground: usize,
    pub hierarchy: Hierarchy<Written<'a>>,
    /// Each class of the hierarchy, in its order.
    pub classes: Vec<ClassId>,
}

/// A test as it stands in its file.
#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    pub file: usize,
    pub modifier: Option<Modifier>,
    pub body: &'a Body,
    pub on: Option<Word>,
    /// Where it runs: on the family's ground, or in the program that defines its member.
    pub ground: usize,
}

/// One `tests of`.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub file: usize,
    pub check: &'a Check,
    pub owner: Owner,
}

impl<'a> Family<'a> {
    /// All classes of a ground, with their members and no tests.
    pub fn new(grounds: &Grounds, index: usize) -> Self {
        let (ground, schema) = (&grounds[index], grounds[index].schema());
        let store = Store::new(schema.clone());
        let package = |package: motet_model::PackageId| {
            let inner = schema.path_of(package).into_iter().skip(1);
            Package { name: joined(&[ground.name].into_iter().chain(inner).collect::<Vec<_>>()), tests: Vec::new() }
        };
        let class = |id: ClassId| {
            let class = &schema[id];
            let has_namesake = ground.classes().any(|other| other != id && schema[other].name == class.name);
            Class {
                name: if has_namesake { joined(&full_name(schema, id)) } else { class.name.to_string() },
                span: store.span(class.object),
                package: class.package.index(),
                parents: class.supertypes.iter().map(|parent| parent.index()).collect(),
                members: ground.declared_by(id).map(|name| name.to_string()).collect(),
                tests: Vec::new(),
                resolutions: Vec::new(),
            }
        };
        let hierarchy = Hierarchy {
            packages: schema.packages().map(package).collect(),
            classes: schema.classes().map(class).collect(),
        };
        let mut family = Family { ground: index, hierarchy, classes: schema.classes().collect() };
        family.declare(ground, ground, |_| true);
        family
    }

    /// Adds some members of a program to the classes that it defines them for.
    fn declare(&mut self, own: &Ground, program: &Ground, is_meant: impl Fn(Name) -> bool) {
        for callable in program.callables.iter().filter(|callable| is_meant(callable.name)) {
            let context = own.class_with_full_name(&full_name(program.schema(), callable.context));
            for (class, &id) in self.hierarchy.classes.iter_mut().zip(&self.classes) {
                if Some(id) == context || callable.context == ecore::OBJECT && class.parents.is_empty() {
                    class.members.push(callable.name.to_string());
                }
            }
        }
    }

    pub fn add(
        &mut self,
        project: &Project,
        grounds: &mut Grounds,
        block: Block<'a>,
        member: &'a Member,
    ) -> Result<()> {
        let (name, on) = (member.name.last.name.to_string(), member.on.map(|word| word.name.to_string()));
        let ground = match (block.owner, member.on) {
            (Owner::Class(class), Some(word)) => self.ground_of_member(project, grounds, self.classes[class], word)?,
            _ => self.ground,
        };
        let words = words(&member.name);
        let class_named = |words: &[Word]| match grounds[self.ground].find(words)? {
            Owner::Class(class) => Ok(class),
            Owner::Package(_) => Err(Diagnostic::error(member.name.span, "a class must stand here, not a package")),
        };
        let from = || class_named(&words[..words.len() - 1]);
        let choice = match &member.kind {
            MemberKind::Test { modifier, redefines, body } => {
                let modifier =
                    if block.check.modifier == Some(Modifier::Skip) { block.check.modifier } else { *modifier };
                let body = Written { file: block.file, modifier, body, on: member.on, ground };
                let redefines = if *redefines { Redefines::Yes } else { Redefines::No };
                let test = Test { name, on, redefines, span: member.span, body };
                match block.owner {
                    Owner::Package(package) => self.hierarchy.packages[package].tests.push(test),
                    Owner::Class(class) => self.hierarchy.classes[class].tests.push(test),
                }
                return Ok(());
            }
            MemberKind::Select if words.len() == 1 => Choice::SelectAll { from: class_named(&words)? },
            MemberKind::Select => Choice::Select { from: from()?, name },
            MemberKind::Rename(to) => Choice::Rename { from: from()?, name, to: to.name.to_string() },
            MemberKind::Unify => Choice::Unify { name },
        };
        let Owner::Class(class) = block.owner else {
            return Err(Diagnostic::error(member.span, "a package inherits no tests, so it has no conflict to settle"));
        };
        self.hierarchy.classes[class].resolutions.push(Resolution { choice, on, span: member.span });
        Ok(())
    }

    /// A member that a metamodel lacks is looked for in the programs that read it.
    fn ground_of_member(
        &mut self,
        project: &Project,
        grounds: &mut Grounds,
        class: ClassId,
        on: Word,
    ) -> Result<usize> {
        let own = &grounds[self.ground];
        let mut lineage = own.schema()[class].all_supertypes.iter().copied().chain([class]);
        if own.program.is_some() || lineage.any(|class| own.declared_by(class).any(|name| name == on.name)) {
            return Ok(self.ground);
        }
        let name = full_name(own.schema(), class);
        let programs = project.config.programs.iter();
        let loaded: Vec<_> = programs.map(|program| grounds.load(project, program.name.text.as_str().into())).collect();
        let class_in = |program: &Ground| {
            program.class_with_full_name(&name).filter(|&it| program.model_with(program.schema()[it].package).is_some())
        };
        let has_it = |&index: &usize| {
            class_in(&grounds[index]).is_some_and(|class| grounds[index].callables_of(class, on.name).next().is_some())
        };
        match loaded.iter().flatten().copied().filter(has_it).collect::<Vec<_>>().as_slice() {
            &[only] => {
                self.declare(&grounds[self.ground], &grounds[only], |name| name == on.name);
                Ok(only)
            }
            // The member may be in a program that cannot be read.
            [] => loaded.into_iter().find(Result::is_err).unwrap_or(Ok(self.ground)).map_err(|error| {
                error.or_at(on.span).with_note(format!("this program may define `{}`, which is tested", on.name))
            }),
            several => {
                let class = &self.hierarchy.classes[class.index()].name;
                let spellings = several.iter().map(|&program| format!("tests of {}::{class}", grounds[program].name));
                Err(ambiguity(on.span, &on.name, spellings))
            }
        }
    }

    /// A conflict is reported at the class's `tests of`, where it can be settled, if it has one.
    pub fn place(&mut self, owner: Owner, span: Span) {
        if let Owner::Class(class) = owner {
            self.hierarchy.classes[class].span = span;
        }
    }
}

/// A way out of a conflict, as it is written in `tests of`.
pub(super) fn spell(Advice { way, class, name, on }: Advice) -> String {
    let test = format!("{}{}", quote_name(name), on.map(|on| format!(" on {}", quote_name(on))).unwrap_or_default());
    match way {
        Way::Select => format!("select {class}::{test}"),
        Way::Rename => format!("rename {class}::{test} as NEW"),
        Way::Unify => format!("unify {test}"),
        Way::Redefine => format!("redefine test {test} {{ … }}"),
    }
}
