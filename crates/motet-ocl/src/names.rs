//! Looking up the names of types and packages.

use motet_base::{Diagnostic, Name, Result, deeper};
use motet_ir::{CollectionKind, ModelId, Setting};
use motet_model::{Classifier, LiteralId, PackageId, Schema};

use crate::StaticType;
use crate::syntax::{Path, TypeKind, TypeRef, Word};

/// The packages that a piece of OCL can see.
#[derive(Clone, Copy)]
pub(crate) struct Namespace<'a> {
    pub schema: &'a Schema,
    /// The package that it stands in. That and those around it are searched first.
    pub home: Option<PackageId>,
    /// Searched next, unless there is a setting. The rest of the schema comes last.
    pub packages: &'a [PackageId],
    pub setting: Option<&'a Setting>,
    /// The models of the setting that a bare name is looked for in before the others.
    pub preferred: &'a [ModelId],
    /// The names that imports give to packages.
    pub aliases: &'a [(Name, PackageId)],
    /// Of two types with one name the earlier package's is meant, and classic OCL's own types have names.
    pub is_classic: bool,
}

/// The texts that a name may stand for: `_name` is also `name`.
pub(crate) fn spellings(name: Name) -> impl Iterator<Item = Name> {
    [Some(name), name.strip_prefix('_').and_then(Name::existing)].into_iter().flatten()
}

/// The type parameters of classic OCL's library, and its collections without their elements' type.
fn classic_type(name: &str) -> Option<StaticType> {
    let kind = match name {
        "T" | "T2" => return Some(StaticType::Any),
        "OclType" => return Some(StaticType::Type(StaticType::Any.into())),
        "Collection" => None,
        _ => Some(CollectionKind::named(name)?),
    };
    Some(StaticType::Collection(kind, StaticType::Any.into()))
}

impl<'a> Namespace<'a> {
    pub fn new(schema: &'a Schema, packages: &'a [PackageId]) -> Self {
        Namespace { schema, home: None, packages, setting: None, preferred: &[], aliases: &[], is_classic: false }
    }

    pub fn resolve(&self, written: &TypeRef) -> Result<StaticType> {
        let inner = |written| deeper(|| self.resolve(written));
        Ok(match &written.kind {
            TypeKind::Named(path) => self.find_type(path)?.ok_or_else(|| self.unknown_type(path))?,
            TypeKind::Collection(kind, element) => StaticType::Collection(*kind, inner(element)?.into()),
            TypeKind::Map(types) => StaticType::Map([inner(&types[0])?, inner(&types[1])?].into()),
            TypeKind::Tuple(parts) => {
                let parts: Result<Vec<_>> = parts.iter().map(|(part, ty)| Ok((part.name, inner(ty)?))).collect();
                StaticType::tuple(parts?)
            }
        })
    }

    /// It is an error if the name has two meanings.
    pub fn find_type(&self, path: &Path) -> Result<Option<StaticType>> {
        if let Some(built_in) = path.simple().and_then(|name| StaticType::built_in(&name)) {
            return Ok(Some(built_in));
        }
        for tier in self.tiers(path)? {
            let named = |package| spellings(path.last.name).find_map(|name| self.schema.classifier_in(package, &name));
            let mut found = tier.into_iter().filter_map(named);
            if let Some(first) = found.next() {
                return match found.find(|&other| other != first && !self.is_classic) {
                    None => Ok(Some(StaticType::of_classifier(self.schema, first))),
                    Some(second) => Err(self.ambiguity(path, [first, second])),
                };
            }
        }
        Ok(path.simple().filter(|_| self.is_classic).and_then(|name| classic_type(&name)))
    }

    /// The literal that `Enumeration::name` means, or `None` if what stands before the `::` is no enumeration.
    pub fn find_literal(&self, path: &Path) -> Result<Option<LiteralId>> {
        let Some(parent) = path.parent() else { return Ok(None) };
        let Some(StaticType::Data(enumeration)) = self.find_type(&parent)? else { return Ok(None) };
        let literals = || self.schema[enumeration].literals.iter().copied();
        let named = |name| literals().find(|&literal| self.schema[literal].name == name);
        spellings(path.last.name).find_map(named).map(Some).ok_or_else(|| {
            Diagnostic::error(path.last.span, format!("`{parent}` has no literal `{}`", path.last.name))
                .suggesting(&path.last.name, literals().map(|literal| self.schema[literal].name))
        })
    }

    pub fn package(&self, path: &Path) -> Result<PackageId> {
        let steps: Vec<_> = path.qualifiers.iter().copied().chain([path.last]).collect();
        let found = self.qualified(self.roots(path)?, &steps).into_iter().flatten().next();
        found.ok_or_else(|| {
            Diagnostic::error(path.span, format!("there is no package `{path}`"))
                .suggesting(&path.last.name, self.schema.packages().map(|package| self.schema[package].name))
        })
    }

    /// The models that hold the instances of the type that a path names. None means all.
    pub fn models(&self, path: &Path, ty: &StaticType) -> Vec<ModelId> {
        let Some((setting, class)) = self.setting.zip(ty.class()) else { return vec![] };
        let Some(Word { name, .. }) = path.model else {
            let has_it = |&model: &ModelId| {
                setting.metamodel_of(model).all_packages().any(|package| package == self.schema[class].package)
            };
            return self.preferred.iter().copied().filter(has_it).collect();
        };
        let of_metamodel = || setting.model_ids().filter(|&model| setting.metamodel_of(model).name == name).collect();
        setting.model_named(&name).map_or_else(of_metamodel, |model| vec![model])
    }

    /// The names of the types that could stand where a path's last name does.
    pub fn type_names(&self, path: &Path) -> impl Iterator<Item = Name> {
        let packages = self.tiers(path).unwrap_or_default().into_iter().flatten();
        let classifiers = packages.flat_map(|package| &self.schema[package].classifiers);
        let built_in = ["Boolean", "Integer", "Real", "String", "OclAny"].map(Name::new);
        classifiers.map(|&classifier| self.schema.name_of(classifier)).chain(built_in)
    }

    pub fn unknown_type(&self, path: &Path) -> Diagnostic {
        match path.parent() {
            Some(parent) if self.package(&parent).is_err() && !matches!(self.find_type(&parent), Ok(Some(_))) => {
                let packages = self.schema.packages().map(|package| self.schema[package].name);
                Diagnostic::error(parent.span, format!("there is no package or type `{parent}`"))
                    .suggesting(&parent.last.name, packages.chain(self.type_names(&parent)))
            }
            _ => Diagnostic::error(path.span, format!("there is no type `{path}`"))
                .suggesting(&path.last.name, self.type_names(path)),
        }
    }

    /// The packages that a path's last name is looked for in. Each list hides the later ones.
    fn tiers(&self, path: &Path) -> Result<Vec<Vec<PackageId>>> {
        Ok(self.qualified(self.roots(path)?, &path.qualifiers))
    }

    /// The packages that a path's first name is looked for in.
    fn roots(&self, path: &Path) -> Result<Vec<Vec<PackageId>>> {
        let metamodels = self.setting.map_or(&[][..], |setting| &setting.metamodels);
        if let Some(Word { name, span }) = path.model {
            let of_model = self.setting.and_then(|setting| Some(setting.metamodel_of(setting.model_named(&name)?)));
            let metamodel =
                of_model.or(metamodels.iter().find(|metamodel| metamodel.name == name)).ok_or_else(|| {
                    let models = self.setting.into_iter().flat_map(|setting| &setting.models).map(|model| model.name);
                    Diagnostic::error(span, format!("there is no model `{name}`")).suggesting(&name, models)
                })?;
            return Ok(vec![metamodel.packages.clone(), metamodel.referenced.clone()]);
        }
        let outwards = std::iter::successors(self.home, |&package| self.schema[package].parent);
        let mut tiers: Vec<_> = outwards.map(|package| vec![package]).collect();
        if let Some(setting) = self.setting {
            tiers.push(self.preferred.iter().flat_map(|&model| setting.metamodel_of(model).packages.clone()).collect());
            tiers.push(metamodels.iter().flat_map(|metamodel| metamodel.packages.iter().copied()).collect());
            tiers.push(metamodels.iter().flat_map(|metamodel| metamodel.referenced.iter().copied()).collect());
        } else {
            tiers.push(self.packages.to_vec());
        }
        tiers.push(self.schema.packages().collect());
        Ok(tiers)
    }

    /// The packages that `steps` lead to. The first step may name any package, or an alias.
    fn qualified(&self, mut tiers: Vec<Vec<PackageId>>, steps: &[Word]) -> Vec<Vec<PackageId>> {
        let Some((first, rest)) = steps.split_first() else { return tiers };
        let is_named =
            |package: PackageId, step: &Word| spellings(step.name).any(|name| self.schema[package].name == name);
        tiers.iter_mut().for_each(|tier| tier.retain(|&package| is_named(package, first)));
        tiers.insert(0, self.aliases.iter().filter(|alias| alias.0 == first.name).map(|alias| alias.1).collect());
        for step in rest {
            for tier in &mut tiers {
                let inner = tier.iter().flat_map(|&package| self.schema[package].subpackages.iter().copied());
                *tier = inner.filter(|&package| is_named(package, step)).collect();
            }
        }
        tiers
    }

    fn ambiguity(&self, path: &Path, meanings: [Classifier; 2]) -> Diagnostic {
        let [first, second] = meanings.map(|classifier| {
            let package = self.schema.package_of(classifier);
            let owner = self.setting.and_then(|setting| {
                let model =
                    setting.model_ids().find(|&model| setting.metamodel_of(model).packages.contains(&package))?;
                Some(format!("{}!", setting.models[model.0].name))
            });
            let packages: String = self.schema.path_of(package).iter().map(|name| format!("{name}::")).collect();
            format!("{}{packages}{}", owner.unwrap_or_default(), path.last.name)
        });
        Diagnostic::error(path.span, format!("`{path}` names two different types"))
            .with_help(format!("write `{first}` or `{second}`"))
    }
}
