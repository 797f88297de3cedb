//! All classes of the sources, and what their names of types mean.

use indexmap::IndexSet;
use motet_base::{Limit, Limits, Result};
use rustc_hash::FxHashMap;

use crate::sources::{File, Sources};
use crate::syntax::{Block, BlockKind, Class, ClassKind, Member, MemberKind, Type};

pub(crate) type ClassId = usize;

/// A supertype may be a member class that is itself inherited. Each round follows one more such step.
const ROUNDS: usize = 3;

pub(crate) struct Classes<'s> {
    /// In the order of their files and declarations.
    pub all: Vec<Known<'s>>,
    by_name: FxHashMap<String, ClassId>,
}

pub(crate) struct Known<'s> {
    pub file: &'s File,
    pub syntax: &'s Class,
    /// With its outer classes: `Outer.Inner`.
    pub name: String,
    pub outer: Option<ClassId>,
    /// The supertypes that are in the sources.
    pub parents: Vec<(ClassId, &'s Type)>,
    pub blocks: Vec<&'s Block>,
}

/// A name in a package, which may be the unnamed one.
pub(crate) fn qualified(package: &str, name: &str) -> String {
    if package.is_empty() { name.into() } else { format!("{package}.{name}") }
}

impl<'s> Known<'s> {
    pub fn package(&self) -> &'s str {
        &self.file.outline.package
    }

    pub fn qualified_name(&self) -> String {
        qualified(self.package(), &self.name)
    }

    /// The JVM's name for it.
    pub fn binary_name(&self) -> String {
        qualified(self.package(), &self.name.replace('.', "$"))
    }

    pub fn constructors(&self) -> impl Iterator<Item = &'s Member> + use<'s> {
        self.syntax.members.iter().filter(|member| member.kind == MemberKind::Constructor)
    }

    /// Whether it has a `Test Current`.
    pub fn has_maker(&self) -> bool {
        self.blocks.iter().any(|block| matches!(block.kind, BlockKind::Maker(_)))
    }

    pub fn is_interface(&self) -> bool {
        matches!(self.syntax.kind, ClassKind::Interface | ClassKind::Annotation)
    }

    pub fn is_abstract(&self) -> bool {
        self.is_interface() || self.syntax.modifiers.is_abstract
    }
}

impl<'s> std::ops::Index<ClassId> for Classes<'s> {
    type Output = Known<'s>;

    fn index(&self, id: ClassId) -> &Known<'s> {
        &self.all[id]
    }
}

impl<'s> Classes<'s> {
    /// Refuses a class that has more supertypes than things may nest.
    pub fn of(sources: &'s Sources, limits: Limits) -> Result<Self> {
        let mut classes = Classes { all: Vec::new(), by_name: FxHashMap::default() };
        sources.files.iter().for_each(|file| classes.add(file));
        for _ in 0..ROUNDS {
            for id in classes.ids() {
                let Known { file, syntax, outer, .. } = classes[id];
                let parent = |written: &'s Type| Some((classes.resolve(file, outer, &written.name)?, written));
                classes.all[id].parents = syntax.supertypes.iter().filter_map(parent).collect();
                if classes.lineage(id).len() as u64 > limits.nesting {
                    return Err(limits.refusal(Limit::Nesting, syntax.name_span));
                }
            }
        }
        Ok(classes)
    }

    fn add(&mut self, file: &'s File) {
        let first = self.all.len();
        for syntax in &file.outline.classes {
            let outer = syntax.outer.map(|outer| first + outer);
            let name = qualified(outer.map_or("", |outer| &self[outer].name), &syntax.name);
            let known = Known { file, syntax, name, outer, parents: Vec::new(), blocks: Vec::new() };
            self.by_name.entry(known.qualified_name()).or_insert(self.all.len());
            self.all.push(known);
        }
        for block in &file.outline.blocks {
            block.class.into_iter().for_each(|class| self.all[first + class].blocks.push(block));
        }
    }

    pub fn ids(&self) -> std::ops::Range<ClassId> {
        0..self.all.len()
    }

    /// By its qualified name.
    pub fn named(&self, name: &str) -> Option<ClassId> {
        self.by_name.get(name).copied()
    }

    /// The class, and then its superclasses and interfaces, the nearest first.
    pub fn lineage(&self, id: ClassId) -> IndexSet<ClassId> {
        let (mut found, mut next) = (IndexSet::from([id]), 0);
        while let Some(&class) = found.get_index(next) {
            found.extend(self[class].parents.iter().map(|(parent, _)| *parent));
            next += 1;
        }
        found
    }

    /// The class, and then those around it.
    pub fn scopes(&self, id: Option<ClassId>) -> impl Iterator<Item = ClassId> {
        std::iter::successors(id, |&id| self[id].outer)
    }

    /// The class whose instance holds each instance of an inner class.
    pub fn enclosing_instance(&self, id: ClassId) -> Option<ClassId> {
        let Known { syntax, outer, .. } = self[id];
        outer.filter(|&outer| {
            syntax.kind == ClassKind::Class && !syntax.modifiers.is_static && !self[outer].is_interface()
        })
    }

    /// The class that a dotted name means in the body of `scope`, if it is one of the sources.
    pub fn resolve(&self, file: &File, scope: Option<ClassId>, name: &str) -> Option<ClassId> {
        let mut parts = name.split('.');
        let first = self.resolve_simple(file, scope, parts.next()?);
        first
            .and_then(|first| parts.try_fold(first, |class, part| self.member_class(class, part)))
            .or_else(|| name.contains('.').then(|| self.named(name))?)
    }

    fn resolve_simple(&self, file: &File, scope: Option<ClassId>, name: &str) -> Option<ClassId> {
        if let Some(member) = self.scopes(scope).find_map(|class| self.member_class(class, name)) {
            return Some(member);
        }
        let imports = &file.outline.imports;
        if let Some(import) = imports.iter().find(|import| import.name() == Some(name)) {
            return self.named(&import.path);
        }
        let on_demand = imports.iter().filter(|import| import.is_on_demand).map(|import| import.path.as_str());
        let mut packages = [file.outline.package.as_str()].into_iter().chain(on_demand).chain(["java.lang"]);
        packages.find_map(|package| self.named(&qualified(package, name)))
    }

    /// A member class, whether declared or inherited.
    pub fn member_class(&self, id: ClassId, name: &str) -> Option<ClassId> {
        let declared = |class: ClassId| self.named(&format!("{}.{name}", self[class].qualified_name()));
        let is_inherited = |member: &ClassId| !self[*member].syntax.modifiers.is_private;
        declared(id).or_else(|| self.lineage(id).into_iter().skip(1).filter_map(declared).find(is_inherited))
    }
}
