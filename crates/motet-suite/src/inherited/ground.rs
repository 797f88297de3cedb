//! The metamodels and programs that `tests of` can name, and the classes and packages in them.

use std::sync::Arc;

use motet_base::{Diagnostic, Name, Result, Span};
use motet_inherit::Owner;
use motet_ir::{ModelId, Setting};
use motet_model::{ClassId, PackageId, Schema};
use motet_notation::syntax::{Path, Word};
use motet_project::{Domain, Project, Subject};

use crate::program::{Callable, callables};
use crate::stage::Stage;

/// A metamodel, or a program with the metamodels of its inputs.
pub(crate) struct Ground {
    pub name: Name,
    domain: Domain,
    setting: Setting,
    pub program: Option<Subject>,
    /// The models that `Current` can be in.
    pub inputs: Vec<ModelId>,
    pub callables: Vec<Callable>,
}

/// Each is loaded when it is first asked for.
#[derive(Default)]
pub(crate) struct Grounds {
    loaded: Vec<Ground>,
    failed: Vec<(Name, Diagnostic)>,
}

/// A class's packages, outermost first, and then its name. It is the same in every program that loads the class.
pub(super) fn full_name(schema: &Schema, class: ClassId) -> Vec<Name> {
    schema.path_of(schema[class].package).into_iter().chain([schema[class].name]).collect()
}

pub(super) fn words(path: &Path) -> Vec<Word> {
    path.model.iter().chain(&path.qualifiers).chain([&path.last]).copied().collect()
}

pub(super) fn joined(names: &[Name]) -> String {
    names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join("::")
}

impl Ground {
    fn load(project: &Project, name: Name) -> Result<Self> {
        let config = &project.config;
        if config.metamodel(&name).is_none() && config.has_subject(&name) {
            let subject = project.subject(&name.as_str().into())?;
            let (domain, setting) = (subject.domain.clone(), subject.setting.clone());
            let (inputs, callables) = (subject.inputs().collect(), callables(&subject));
            return Ok(Ground { name, domain, setting, program: Some(subject), inputs, callables });
        }
        let domain = project.metamodel(&name.as_str().into())?;
        let setting = domain.setting_of(0);
        Ok(Ground { name, domain, setting, program: None, inputs: vec![ModelId(0)], callables: Vec::new() })
    }

    pub fn stage<'a>(&'a self, project: &'a Project) -> Stage<'a> {
        Stage { project, domain: &self.domain, setting: &self.setting }
    }

    pub fn schema(&self) -> &Arc<Schema> {
        &self.domain.schema
    }

    pub fn declared_by(&self, class: ClassId) -> impl Iterator<Item = Name> {
        self.domain.definitions.declared_by(class).into_iter().map(|declaration| declaration.name)
    }

    /// The first input that can hold objects of a package.
    pub fn model_with(&self, package: PackageId) -> Option<ModelId> {
        let has_it = |model: &ModelId| self.setting.metamodel_of(*model).all_packages().any(|own| own == package);
        self.inputs.iter().copied().find(has_it)
    }

    pub fn classes(&self) -> impl Iterator<Item = ClassId> {
        self.schema().classes().filter(|&class| self.model_with(self.schema()[class].package).is_some())
    }

    pub fn class_with_full_name(&self, name: &[Name]) -> Option<ClassId> {
        let schema = self.schema();
        schema.classes().find(|&class| Some(&schema[class].name) == name.last() && full_name(schema, class) == name)
    }

    /// What the program defines for a class or its superclasses.
    pub fn callables_of(&self, class: ClassId, name: Name) -> impl Iterator<Item = &Callable> {
        self.callables.iter().filter(move |it| it.name == name && self.schema().conforms(class, it.context))
    }

    /// The package whose tests are those of the whole.
    pub fn root(&self) -> usize {
        let first = self.inputs.first().and_then(|&model| self.setting.metamodel_of(model).packages.first());
        first.map_or(0, |package| package.index())
    }

    /// The class, or else the package, whose name ends so. The ground's own name may stand first.
    pub fn find(&self, words: &[Word]) -> Result<Owner> {
        let (schema, span) = (self.schema(), words.iter().map(|word| word.span).reduce(Span::to).unwrap_or(Span::NONE));
        let mut names: Vec<_> = words.iter().map(|word| word.name).collect();
        if names.len() > 1 && names[0] == self.name {
            names.remove(0);
        }
        let classes: Vec<_> = self.classes().filter(|&class| full_name(schema, class).ends_with(&names)).collect();
        let is_meant = |&it: &PackageId| self.model_with(it).is_some() && schema.path_of(it).ends_with(&names);
        match (classes.as_slice(), schema.packages().find(is_meant)) {
            ([class], _) => Ok(Owner::Class(class.index())),
            ([], Some(package)) => Ok(Owner::Package(package.index())),
            ([], None) => {
                let place = if self.program.is_some() { "the inputs of " } else { "" };
                let message = format!("there is no class `{}` in {place}`{}`", joined(&names), self.name);
                let written = names.last().map_or("", |name| name.as_str());
                Err(Diagnostic::error(span, message).suggesting(written, self.classes().map(|it| schema[it].name)))
            }
            _ => Err(ambiguity(span, &joined(&names), classes.iter().map(|&it| joined(&full_name(schema, it))))),
        }
    }
}

pub(super) fn ambiguity(span: Span, name: &str, spellings: impl Iterator<Item = String>) -> Diagnostic {
    let spellings: Vec<_> = spellings.map(|spelling| format!("`{spelling}`")).collect();
    Diagnostic::error(span, format!("`{name}` could mean any of {}", spellings.len()))
        .with_help(format!("write {}", spellings.join(" or ")))
}

impl std::ops::Index<usize> for Grounds {
    type Output = Ground;

    fn index(&self, index: usize) -> &Ground {
        &self.loaded[index]
    }
}

impl Grounds {
    pub fn load(&mut self, project: &Project, name: Name) -> Result<usize> {
        if let Some(index) = self.loaded.iter().position(|ground| ground.name == name) {
            return Ok(index);
        }
        if let Some((_, error)) = self.failed.iter().find(|(known, _)| *known == name) {
            return Err(error.clone());
        }
        self.loaded.push(Ground::load(project, name).inspect_err(|error| self.failed.push((name, error.clone())))?);
        Ok(self.loaded.len() - 1)
    }

    /// What follows `tests of`: a metamodel or a program and perhaps a class of it, or a class of just one metamodel.
    pub fn owner(&mut self, project: &Project, path: &Path) -> Result<(usize, Owner)> {
        let (config, words) = (&project.config, words(path));
        let metamodels = || config.metamodels.iter().map(|metamodel| metamodel.name.text.as_str());
        let first = words[0];
        if config.metamodel(&first.name).is_none() && !config.has_subject(&first.name) {
            let loaded: Vec<_> = metamodels().filter_map(|name| self.load(project, name.into()).ok()).collect();
            let found = |ground: usize| Some((ground, self[ground].find(&words).ok()?));
            match loaded.into_iter().filter_map(found).collect::<Vec<_>>().as_slice() {
                [] => {}
                [only] => return Ok(*only),
                all => {
                    let spellings = all.iter().map(|(ground, _)| format!("{}::{path}", self[*ground].name));
                    return Err(ambiguity(path.span, &path.to_string(), spellings));
                }
            }
        }
        let ground = self.load(project, first.name).map_err(|error| match error.span.is_none() {
            true if config.metamodel(&first.name).is_none() => {
                let classes =
                    self.loaded.iter().flat_map(|it| it.classes().map(|class| it.schema()[class].name.as_str()));
                let known = metamodels().chain(config.subject_names()).chain(classes.filter(|_| words.len() == 1));
                error.or_at(first.span).suggesting(&first.name, known)
            }
            _ => error.or_at(first.span),
        })?;
        let owner = if words.len() == 1 { Owner::Package(self[ground].root()) } else { self[ground].find(&words)? };
        Ok((ground, owner))
    }
}
