//! The classes that a document can name, and their members.

use std::sync::Arc;

use motet_base::{Name, Span, World};
use motet_model::{ClassId, Store, ecore};
use motet_project::Domain;
use rustc_hash::FxHashSet;

pub(crate) struct Vocabulary {
    /// The one that its spans belong to.
    pub world: Arc<World>,
    pub domains: Vec<Domain>,
    /// They are only the project's, since the document could not tell which it uses.
    pub is_guessed: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Class<'a> {
    domain: &'a Domain,
    id: ClassId,
}

/// A feature or an operation.
pub(crate) struct Member {
    pub name: Name,
    pub is_operation: bool,
    /// It can stand in an object's braces.
    pub is_feature: bool,
    /// "Member.firstName: EString"
    pub detail: String,
    pub span: Span,
}

impl Vocabulary {
    /// Those of the metamodel or package that `qualifier` names, or else all. Several programs may have loaded a class.
    pub fn classes(&self, qualifier: &str) -> Vec<Class<'_>> {
        let (mut all, mut qualified) = (Vec::new(), Vec::new());
        for domain in &self.domains {
            for metamodel in &domain.metamodels {
                let packages: Vec<_> = metamodel.all_packages().collect();
                for id in domain.schema.classes().filter(|&id| packages.contains(&domain.schema[id].package)) {
                    all.push(Class { domain, id });
                    let package = &domain.schema[domain.schema[id].package];
                    qualified.extend(
                        (metamodel.name == qualifier || package.name == qualifier).then_some(Class { domain, id }),
                    );
                }
            }
        }
        let (mut classes, mut seen) = (if qualified.is_empty() { all } else { qualified }, FxHashSet::default());
        classes.retain(|class| {
            seen.insert((class.domain.schema[class.definition().package].ns_uri.clone(), class.name()))
        });
        classes
    }

    pub fn named(&self, qualifier: &str, name: &str) -> Vec<Class<'_>> {
        self.classes(qualifier).into_iter().filter(|class| class.name() == name).collect()
    }
}

impl<'a> Class<'a> {
    fn definition(&self) -> &'a motet_model::Class {
        &self.domain.schema[self.id]
    }

    pub fn name(&self) -> Name {
        self.definition().name
    }

    /// "abstract class of families"
    pub fn detail(&self) -> String {
        let class = self.definition();
        format!(
            "{}class of {}",
            if class.is_abstract { "abstract " } else { "" },
            self.domain.schema[class.package].name
        )
    }

    pub fn span(&self) -> Span {
        Store::new(self.domain.schema.clone()).span(self.definition().object)
    }

    /// The class of what a reference or an operation gives.
    pub fn through(&self, member: &str) -> Option<Class<'a>> {
        let (schema, store) = (&self.domain.schema, Store::new(self.domain.schema.clone()));
        let result = || {
            let operations =
                self.lineage().flat_map(|id| store.stored(schema[id].object, ecore::OPERATIONS).into_objects());
            let mut named = operations.filter(|&operation| store.text(operation, ecore::NAME) == Some(member));
            let ty = store.target(named.next()?, ecore::TYPE)?;
            schema.classes().find(|&class| schema[class].object == ty)
        };
        let id = self.definition().feature_named(member).map_or_else(result, |feature| schema[feature].class())?;
        Some(Class { id, ..*self })
    }

    /// The class, and then its superclasses.
    fn lineage(&self) -> impl Iterator<Item = ClassId> + 'a {
        [self.id].into_iter().chain(self.definition().all_supertypes.iter().rev().copied())
    }

    /// Each as the nearest class declares it.
    pub fn members(&self) -> Vec<Member> {
        let (schema, mut seen, mut members) = (&self.domain.schema, FxHashSet::default(), Vec::new());
        for owner in self.lineage() {
            for declared in self.domain.definitions.declared_by(owner) {
                let motet_ocl::Declaration { name, is_operation, span } = declared;
                let feature = schema[owner].feature(name).filter(|_| !is_operation).map(|feature| &schema[feature]);
                let ty = feature.map(|it| format!(": {}{}", schema.name_of(it.ty), if it.many { "[*]" } else { "" }));
                let suffix = ty.unwrap_or_else(|| if is_operation { "()" } else { "" }.into());
                let detail = format!("{}.{name}{suffix}", schema[feature.map_or(owner, |it| it.owner)].name);
                if seen.insert((name, is_operation)) {
                    members.push(Member { name, is_operation, is_feature: feature.is_some(), detail, span });
                }
            }
        }
        members
    }
}
