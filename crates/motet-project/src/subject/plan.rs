//! What a program reads and writes, worked out from its text and from what the user says.

use std::path::{Path, PathBuf};

use motet_base::{Diagnostic, Name, Result};
use motet_ir::{ModelRole, Setting};
use motet_ocl::Definitions;

use super::generator::Generator;
use super::{Action, no_model};
use crate::Project;
use crate::config::{Code, File, MetamodelSpec, ModelSpec, ProgramSpec, Word};
use crate::discovery::Wanted;

/// A parsed program with its models, before any metamodel is loaded.
pub(super) struct Plan {
    parsed: Parsed,
    pub metamodels: Vec<MetamodelSpec>,
    pub models: Vec<PlannedModel>,
    /// The indices of a refining program's target and source.
    pub refines: Option<(usize, usize)>,
}

pub(super) struct PlannedModel {
    pub name: Name,
    /// An index into the plan's metamodels.
    pub metamodel: usize,
    pub role: ModelRole,
}

enum Parsed {
    Atl(Box<motet_atl::Program>),
    Epsilon(motet_epsilon::Module),
    Acceleo(Box<Generator>),
    Command(Vec<Word>),
}

impl Plan {
    pub fn of(project: &Project, spec: &ProgramSpec) -> Result<Plan> {
        let file = match &spec.code {
            Code::File(file) => file,
            Code::Command(words) => return Self::of_command(project, spec, words),
        };
        let path = project.existing(file)?;
        match file.extension().as_str() {
            "atl" => Self::of_atl(project, spec, &path),
            "etl" | "eol" | "egl" | "egx" => Self::of_epsilon(project, spec, &path),
            "mtl" => Self::of_acceleo(project, spec, &path),
            "evl" => Err(Diagnostic::error(
                file.span,
                format!("`{}` holds constraints, and is no program to run", path.display()),
            )
            .with_help(format!("check a model with it: `motet validate MODEL -c {}`", path.display()))),
            _ => Err(Diagnostic::error(file.span, format!("cannot tell the language of `{}`", path.display()))
                .with_note("programs end in `.atl`, `.etl`, `.eol`, `.egl`, `.egx` or `.mtl`")),
        }
    }

    fn new(parsed: Parsed) -> Plan {
        Plan { parsed, metamodels: Vec::new(), models: Vec::new(), refines: None }
    }

    fn add(&mut self, name: &str, role: ModelRole, metamodel: MetamodelSpec) {
        let metamodel = self.metamodel_index(metamodel);
        self.models.push(PlannedModel { name: Name::new(name), metamodel, role });
    }

    fn metamodel_index(&mut self, metamodel: MetamodelSpec) -> usize {
        self.metamodels.iter().position(|known| known.name.text == metamodel.name.text).unwrap_or_else(|| {
            self.metamodels.push(metamodel);
            self.metamodels.len() - 1
        })
    }

    pub fn index_of(&self, model: &str) -> Option<usize> {
        self.models.iter().position(|known| known.name == model)
    }

    /// The model that the user named, or the error that lists those there are.
    pub fn model(&self, program: &Word, model: &Word) -> Result<usize> {
        let names = || self.models.iter().map(|model| model.name.as_str()).collect();
        self.index_of(&model.text).ok_or_else(|| no_model(program, model, names()))
    }

    fn of_command(project: &Project, spec: &ProgramSpec, words: &[Word]) -> Result<Plan> {
        let mut plan = Plan::new(Parsed::Command(words.to_vec()));
        for (model, role) in said_models(spec) {
            let wanted = Wanted::named(model.metamodel.as_ref().unwrap_or(&model.name), &project.root);
            plan.add(&model.name.text, role, project.find_metamodel(&wanted)?);
        }
        Ok(plan)
    }

    fn of_atl(project: &Project, spec: &ProgramSpec, path: &Path) -> Result<Plan> {
        let library = |(name, file): &(Word, File)| Ok((name.text.clone(), project.existing(file)?));
        let libraries = spec.libraries.iter().map(library).collect::<Result<Vec<_>>>()?;
        let superimposed =
            spec.superimposed.iter().map(|file| project.existing(file)).collect::<Result<Vec<PathBuf>>>()?;
        let program = motet_atl::parse(&project.world, path, &libraries, &superimposed)?;
        let (declared, uses, refines) = (program.models(), program.metamodels(), program.refines());
        let mut plan = Plan::new(Parsed::Atl(Box::new(program)));
        let said = said_models(spec);
        for used in &uses {
            // A query declares no models, so any of those given may be of any of its metamodels.
            let is_of_it = |model: &&ModelSpec| match declared
                .iter()
                .find(|declared| declared.name == model.name.text.as_str())
            {
                Some(declared) => declared.metamodel == used.name,
                None => uses.len() == 1 || model.metamodel.as_ref().is_some_and(|name| used.name == name.text.as_str()),
            };
            let models: Vec<_> = said.iter().map(|(model, _)| *model).filter(is_of_it).collect();
            let own_name = Word { text: used.name.to_string(), span: used.span };
            let wanted = Wanted {
                classes: &used.classes,
                path: used.path.as_deref(),
                ns_uri: used.ns_uri.as_deref(),
                samples: models.iter().filter_map(|model| model.sample.as_deref()).collect(),
                ..Wanted::named(models.iter().find_map(|model| model.metamodel.as_ref()).unwrap_or(&own_name), path)
            };
            // A metamodel that only a library or a declared type mentions may never be needed.
            let is_needed = declared.iter().any(|model| model.metamodel == used.name) || !models.is_empty();
            let found = if is_needed {
                Some(project.find_metamodel(&wanted)?)
            } else {
                project.discovery.metamodel(&wanted)?
            };
            plan.metamodels.extend(found.map(|found| MetamodelSpec { name: own_name.clone(), ..found }));
        }
        let index = |plan: &Plan, name: &str| plan.metamodels.iter().position(|known| known.name.text == name);
        for model in &declared {
            let metamodel = index(&plan, &model.metamodel).unwrap_or_default();
            plan.models.push(PlannedModel { name: model.name, metamodel, role: model.role });
        }
        if declared.is_empty() {
            plan.add_query_models(project, spec)?;
        }
        for (model, _) in &said {
            plan.model(&spec.name, &model.name)?;
        }
        plan.refines = refines.and_then(|(target, source)| plan.index_of(&target).zip(plan.index_of(&source)));
        Ok(plan)
    }

    /// A query reads the models that it is given or, given none, one of each metamodel that it uses.
    fn add_query_models(&mut self, project: &Project, spec: &ProgramSpec) -> Result<()> {
        if spec.sources.is_empty() {
            let is_alone = self.metamodels.len() == 1;
            let name = |metamodel: &MetamodelSpec| Name::new(if is_alone { "IN" } else { &metamodel.name.text });
            let model = |(metamodel, spec)| PlannedModel { name: name(spec), metamodel, role: ModelRole::Source };
            self.models = self.metamodels.iter().enumerate().map(model).collect();
        }
        for model in &spec.sources {
            let name = model.metamodel.as_ref().unwrap_or(&model.name);
            let named = self.metamodels.iter().position(|known| known.name.text == name.text);
            let metamodel = match named.or(if self.metamodels.len() == 1 { Some(0) } else { None }) {
                Some(known) => known,
                None => self.metamodel_of_sample(project, model)?,
            };
            self.models.push(PlannedModel { name: Name::new(&model.name.text), metamodel, role: ModelRole::Source });
        }
        Ok(())
    }

    fn metamodel_of_sample(&mut self, project: &Project, model: &ModelSpec) -> Result<usize> {
        let wanted = Wanted {
            samples: model.sample.as_deref().into_iter().collect(),
            ..Wanted::named(&model.name, &project.root)
        };
        let found = project.find_metamodel(&wanted)?;
        let has_its_files =
            |known: &MetamodelSpec| found.files.iter().all(|file| known.files.iter().any(|own| own.path == file.path));
        Ok(self.metamodels.iter().position(has_its_files).unwrap_or_else(|| self.metamodel_index(found)))
    }

    fn of_acceleo(project: &Project, spec: &ProgramSpec, path: &Path) -> Result<Plan> {
        let generator = Generator::of(project, spec, path)?;
        let (input, metamodel) = (generator.input.name.clone(), generator.metamodel(project)?);
        let mut plan = Plan::new(Parsed::Acceleo(generator.into()));
        plan.add(&input.text, ModelRole::Source, metamodel);
        Ok(plan)
    }

    fn of_epsilon(project: &Project, spec: &ProgramSpec, path: &Path) -> Result<Plan> {
        let module = motet_epsilon::parse(&project.world, path)?;
        let uses = module.models();
        let mut plan = Plan::new(Parsed::Epsilon(module));
        let classes_of = |name: Option<&str>| -> Vec<Name> {
            uses.iter().filter(|used| used.name.as_deref() == name).flat_map(|used| used.classes.clone()).collect()
        };
        let said = said_models(spec);
        for (index, (model, role)) in said.iter().enumerate() {
            // A type without a model's name is looked up in the first model only.
            let mut classes = classes_of(Some(&model.name.text));
            classes.extend(if index == 0 { classes_of(None) } else { Vec::new() });
            let (name, samples) = (model.metamodel.as_ref().unwrap_or(&model.name), model.sample.as_deref());
            let wanted =
                Wanted { classes: &classes, samples: samples.into_iter().collect(), ..Wanted::named(name, path) };
            plan.add(&model.name.text, *role, project.find_metamodel(&wanted)?);
        }
        let mut unsaid: Vec<_> =
            uses.iter().filter(|used| used.name.is_some_and(|name| plan.index_of(&name).is_none())).collect();
        let names_none = unsaid.is_empty();
        if said.is_empty() && unsaid.iter().all(|used| used.role == Some(ModelRole::Target)) {
            // The first model has no name, and is the only one or the source of the rules.
            let mut unnamed = uses.iter().filter(|used| used.name.is_none() && !used.classes.is_empty());
            unsaid.extend(unnamed.find(|used| names_none || used.role == Some(ModelRole::Source)));
        }
        unsaid.sort_by_key(|used| used.role == Some(ModelRole::Target));
        let has_rules = crate::config::extension(path) == "etl";
        for used in unsaid {
            let only_given = if let [only] = &project.config.metamodels[..] { &only.name.text } else { "Model" };
            let name = Word { text: used.name.as_deref().unwrap_or(only_given).into(), span: used.span };
            let wanted = Wanted { classes: &used.classes, ..Wanted::named(&name, path) };
            // Epsilon misses a model only when a line that needs it runs, so once the user has named models, no other
            // is demanded. The models of rules are always needed.
            let found = match used.role {
                Some(_) if has_rules => Some(project.find_metamodel(&wanted)?),
                _ if said.is_empty() => project.discovery.metamodel(&wanted).or_else(|error| match used.name {
                    Some(_) => Err(error),
                    // A program that names no model, and is given none, may well have none.
                    None => Ok(None),
                })?,
                Some(ModelRole::Target) => project.discovery.metamodel(&wanted)?,
                _ => None,
            };
            let role =
                if names_none && has_rules { ModelRole::InPlace } else { used.role.unwrap_or(ModelRole::Source) };
            found.into_iter().for_each(|found| plan.add(&name.text, role, found));
        }
        Ok(plan)
    }

    pub fn reads_leniently(&self) -> bool {
        matches!(self.parsed, Parsed::Atl(_))
    }

    pub fn lower(&self, project: &Project, setting: &Setting, definitions: &Definitions) -> Result<Action> {
        Ok(match &self.parsed {
            Parsed::Atl(program) => Action::Unit(program.lower(&project.world, setting)?),
            Parsed::Epsilon(module) => {
                Action::Unit(module.lower(&project.world, setting, &project.epsilon_options())?)
            }
            Parsed::Acceleo(generator) => Action::Unit(generator.lower(project, setting, definitions)?),
            Parsed::Command(words) => Action::Command(words.clone(), project.root.clone()),
        })
    }
}

/// The models that the user names, sources first. One that is both a source and a target is changed in place.
fn said_models(spec: &ProgramSpec) -> Vec<(&ModelSpec, ModelRole)> {
    let is_among =
        |models: &[ModelSpec], model: &ModelSpec| models.iter().any(|other| other.name.text == model.name.text);
    let role = |source| if is_among(&spec.targets, source) { ModelRole::InPlace } else { ModelRole::Source };
    let targets = spec.targets.iter().filter(|target| !is_among(&spec.sources, target));
    spec.sources
        .iter()
        .map(|source| (source, role(source)))
        .chain(targets.map(|target| (target, ModelRole::Target)))
        .collect()
}
