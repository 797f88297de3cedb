//! What the names in a block can mean.

use motet_base::{Diagnostic, Name, Result, World};
use motet_ir::{Function, ModelId, Setting};
use motet_model::{ClassId, Classifier, PackageId, ecore};
use motet_ocl::syntax::Expr;
use motet_ocl::{Context, Definitions, Dialect, StaticType};

use crate::graph::Flaw;
use crate::syntax::Path;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub world: &'a World,
    pub setting: &'a Setting,
    /// The OCL of the setting's metamodels.
    pub definitions: &'a Definitions,
    /// Where a class is looked up when no model is named before it.
    pub models: &'a [ModelId],
    /// Objects from outside the block that it may name. Whoever builds or matches the block gives them in this order.
    pub outer: &'a [(Name, ClassId)],
}

/// A class, and the models in which it was found.
pub(crate) type Found = (ClassId, Vec<ModelId>);

/// Takes note that a model has a class.
pub(crate) fn add_hit(hits: &mut Vec<Found>, class: ClassId, model: ModelId) {
    match hits.iter_mut().find(|hit| hit.0 == class) {
        Some(hit) => hit.1.push(model),
        None => hits.push((class, vec![model])),
    }
}

impl Scope<'_> {
    /// OCL as a function of a null `self` then the outer objects, and then `more`.
    pub fn compile(&self, expr: &Expr, more: &[(Name, StaticType)]) -> Result<Function> {
        let outer = self.outer.iter().map(|&(name, class)| (name, StaticType::Object(class)));
        let variables: Vec<_> = outer.chain(more.iter().cloned()).collect();
        let context = Context { self_class: None, variables: &variables, setting: Some(self.setting) };
        let preferred = if self.models.len() < self.setting.models.len() { self.models } else { &[] };
        self.definitions.compile_in(&Dialect::PIVOT, preferred, self.world, expr, &context)
    }

    /// A class that must exist, and the models in which it was found.
    pub fn known_class(&self, path: &Path) -> Result<(ClassId, Vec<ModelId>)> {
        self.class(path)?.map_err(|flaw| flaw.diagnostic)
    }

    /// Looks a class up: among the metamodels' own, then in the files that they refer to, then in Ecore. A name that
    /// means nothing is a flaw of the example; one that means several things is an error.
    pub(crate) fn class(&self, path: &Path) -> Result<Result<Found, Flaw>> {
        let models = match path.model {
            None => self.models.to_vec(),
            Some(word) => match self.models_called(word.name) {
                models if models.is_empty() => {
                    let known = self.setting.models.iter().map(|model| model.name);
                    let error = Diagnostic::error(word.span, format!("there is no model named `{}`", word.name));
                    return Err(error.suggesting(&word.name, known));
                }
                models => models,
            },
        };
        let metamodel = |model| self.setting.metamodel_of(model);
        let tiers: [&dyn Fn(ModelId) -> Vec<PackageId>; 3] =
            [&|model| metamodel(model).packages.clone(), &|model| metamodel(model).referenced.clone(), &|_| {
                vec![ecore::PACKAGE_ID]
            }];
        for packages in tiers {
            let mut hits: Vec<Found> = Vec::new();
            for &model in &models {
                for class in packages(model).into_iter().filter_map(|package| self.class_in(package, path)) {
                    add_hit(&mut hits, class, model);
                }
            }
            if hits.len() > 1 {
                return Err(self.ambiguous(path, &hits));
            }
            if let Some(hit) = hits.pop() {
                return Ok(Ok(hit));
            }
        }
        Ok(Err(Flaw::unknown(self.unknown(path, &models))))
    }

    /// The model of this name, or else those whose metamodel has it, as in ATL. Of those, the scope's own come first.
    fn models_called(&self, name: Name) -> Vec<ModelId> {
        if let Some(model) = self.setting.model_named(&name) {
            return vec![model];
        }
        let of_metamodel = |model: &ModelId| self.setting.metamodel_of(*model).name == name;
        let own: Vec<_> = self.models.iter().copied().filter(of_metamodel).collect();
        if own.is_empty() { self.setting.model_ids().filter(of_metamodel).collect() } else { own }
    }

    fn class_in(&self, package: PackageId, path: &Path) -> Option<ClassId> {
        let schema = &self.setting.schema;
        let Classifier::Class(class) = schema.classifier_in(package, &path.last.name)? else { return None };
        let qualifiers: Vec<_> = path.qualifiers.iter().map(|word| word.name).collect();
        (qualifiers.is_empty() || schema.path_of(package).ends_with(&qualifiers)).then_some(class)
    }

    pub(crate) fn ambiguous(&self, path: &Path, hits: &[Found]) -> Diagnostic {
        let schema = &self.setting.schema;
        let in_one_model = hits.iter().all(|hit| hit.1 == hits[0].1);
        let spelling = |(class, models): &Found| {
            let packages = schema.path_of(schema[*class].package).into_iter().map(|name| format!("{name}::"));
            let prefix =
                if in_one_model { packages.collect() } else { format!("{}!", self.setting.models[models[0].0].name) };
            format!("`{prefix}{}`", path.last.name)
        };
        let spellings: Vec<_> = hits.iter().map(spelling).collect();
        Diagnostic::error(path.span, format!("`{path}` could be any of {} classes", hits.len()))
            .with_help(format!("write {}", spellings.join(" or ")))
    }

    fn unknown(&self, path: &Path, models: &[ModelId]) -> Diagnostic {
        let (setting, schema) = (self.setting, &self.setting.schema);
        let packages = |model| setting.metamodel_of(model).all_packages();
        let mut metamodels: Vec<_> =
            models.iter().map(|&model| format!("`{}`", setting.metamodel_of(model).name)).collect();
        metamodels.dedup();
        let message = format!("there is no class `{path}` in {}", metamodels.join(" or "));
        let classifiers = models.iter().flat_map(|&model| packages(model)).flat_map(|id| &schema[id].classifiers);
        let classes = classifiers.filter(|classifier| matches!(classifier, Classifier::Class(_)));
        let error = Diagnostic::error(path.span, message);
        match setting.model_ids().find(|&model| packages(model).any(|id| self.class_in(id, path).is_some())) {
            Some(model) if path.model.is_none() => error
                .with_help(format!("for the class of another model, write `{}!{path}`", setting.models[model.0].name)),
            _ => error.suggesting(&path.last.name, classes.map(|&class| schema.name_of(class))),
        }
    }
}
