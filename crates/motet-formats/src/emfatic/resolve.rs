//! Gives elements their types, and references their opposites.

use motet_base::{Diagnostic, Result, deeper};
use motet_model::ecore::*;
use motet_model::{FeatureId, ObjectId, Store};

use super::parse::{File, Role, TypeName, Use};
use super::scope::Scope;

pub fn resolve(store: &mut Store, scope: Scope, file: &File) -> Result<()> {
    let mut resolver = Resolver { store, scope };
    file.uses.iter().try_for_each(|used| resolver.apply(used))?;
    let Resolver { store, mut scope } = resolver;
    for (reference, name, span) in &file.opposites {
        let class = store.target(*reference, TYPE);
        // Emfatic ignores an opposite that does not exist.
        match class.and_then(|class| scope.member(store, class, ALL_STRUCTURAL_FEATURES, name)) {
            Some(opposite) if store.is_kind_of(opposite, REFERENCE) => store.put(*reference, OPPOSITE, opposite.into()),
            Some(_) => {
                return Err(Diagnostic::error(*span, format!("`{name}` is an attribute, and cannot be an opposite")));
            }
            None => {}
        }
    }
    Ok(())
}

struct Resolver<'a> {
    store: &'a mut Store,
    scope: Scope,
}

impl Resolver<'_> {
    fn apply(&mut self, used: &Use) -> Result<()> {
        let (site, types) = (used.site, used.types.as_slice());
        let meanings = types.iter().map(|ty| self.meaning(site, ty)).collect::<Result<Vec<_>>>()?;
        let is = |meaning, class| self.store.is_kind_of(meaning, class);
        for (ty, &meaning) in types.iter().zip(&meanings) {
            let refusal = |why: &str| Diagnostic::error(ty.span, format!("`{}` is {why}", ty.name));
            if matches!(used.role, Role::Supertypes) && is(meaning, DATA_TYPE) {
                return Err(refusal("a data type, and a class can only extend classes"));
            }
            if is(site, ATTRIBUTE) && is(meaning, CLASS) {
                return Err(refusal("a class, and an attribute needs a data type").with_help("write `ref` or `val`"));
            }
        }
        let is_plain =
            types.iter().zip(&meanings).all(|(ty, &meaning)| ty.arguments.is_empty() && is(meaning, CLASSIFIER));
        let (owner, plain, generic) = match used.role {
            Role::Type => (site, Some(TYPE), TYPED_GENERIC_TYPE),
            Role::Supertypes => (site, Some(SUPER_TYPES), GENERIC_SUPER_TYPES),
            Role::Exceptions => (site, Some(EXCEPTIONS), GENERIC_EXCEPTIONS),
            Role::Bounds => (site, None, BOUNDS),
            Role::EntryPart(name, bounds) => {
                let class = if meanings.iter().all(|&meaning| is(meaning, DATA_TYPE)) { ATTRIBUTE } else { REFERENCE };
                let part = self.store.create_child(site, STRUCTURAL_FEATURES, class, types[0].span);
                self.store.put(part, NAME, name.into());
                bounds.apply(self.store, part);
                (part, Some(TYPE), TYPED_GENERIC_TYPE)
            }
        };
        match plain.filter(|_| is_plain) {
            Some(plain) => meanings.into_iter().for_each(|meaning| self.store.put(owner, plain, meaning.into())),
            None => types.iter().try_for_each(|ty| self.generic_type(owner, generic, ty))?,
        }
        Ok(())
    }

    fn meaning(&mut self, site: ObjectId, ty: &TypeName) -> Result<ObjectId> {
        self.scope.find(self.store, site, &ty.name).ok_or_else(|| {
            let (unknown, names) = (
                Diagnostic::error(ty.span, format!("there is no type `{}`", ty.name)),
                self.scope.names(self.store, site),
            );
            let last = |name: &str| name.rsplit('.').next().map(str::to_owned);
            match names.iter().filter(|name| last(name) == last(&ty.name)).min_by_key(|name| name.len()) {
                Some(qualified) => unknown.with_help(format!("did you mean `{qualified}`?")),
                None => unknown.suggesting(&ty.name, names),
            }
        })
    }

    fn generic_type(&mut self, owner: ObjectId, feature: FeatureId, ty: &TypeName) -> Result<()> {
        let generic = self.store.create_child(owner, feature, GENERIC_TYPE, ty.span);
        if !ty.is_wildcard() {
            let meaning = self.meaning(owner, ty)?;
            let link = if self.store.is_kind_of(meaning, CLASSIFIER) { GENERIC_CLASSIFIER } else { GENERIC_PARAMETER };
            self.store.put(generic, link, meaning.into());
        }
        ty.arguments.iter().try_for_each(|(feature, inner)| deeper(|| self.generic_type(generic, *feature, inner)))
    }
}
