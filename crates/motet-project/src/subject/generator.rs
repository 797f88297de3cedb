//! Acceleo modules as programs: their dialect, their one model, and what their calls into Java mean.

use std::path::{Path, PathBuf};

use motet_acceleo::{Dialect, Options, Outline, Properties, Reference, StandIn};
use motet_base::{Diagnostic, Result};
use motet_ir::{Callee, Setting, Unit};
use motet_model::ecore;
use motet_ocl::Definitions;

use crate::Project;
use crate::config::{FILE_NAME, GeneratorSpec, MetamodelSpec, ModelSpec, ProgramSpec, Word};
use crate::discovery::Wanted;
use crate::domain::distinct;

/// The name of a generator's model, unless the user gives it another.
const INPUT: &str = "IN";

pub(super) struct Generator {
    path: PathBuf,
    spec: GeneratorSpec,
    /// With those of the modules that it imports.
    outline: Outline,
    pub input: ModelSpec,
}

impl Generator {
    pub fn of(project: &Project, spec: &ProgramSpec, path: &Path) -> Result<Self> {
        if let Some(surplus) = spec.sources.iter().skip(1).chain(&spec.targets).next() {
            let message = format!("`{}` has no model `{}`", spec.name.text, surplus.name.text);
            return Err(
                Diagnostic::error(surplus.name.span, message).with_note("a generator reads one model, and writes text")
            );
        }
        let input = spec.sources.first().cloned().unwrap_or_else(|| ModelSpec::named(INPUT));
        let outline = Outline::with_imports(&project.world, path)?.0;
        Ok(Generator { path: path.into(), spec: spec.generator.clone(), outline, input })
    }

    /// The input's metamodel, which holds all that the headers name. Ecore is left out if it only serves reflection.
    pub fn metamodel(&self, project: &Project) -> Result<MetamodelSpec> {
        let samples = || self.input.sample.as_deref().into_iter().collect();
        let mut parts = Vec::new();
        if let Some(name) = &self.input.metamodel {
            parts.push(project.find_metamodel(&Wanted { samples: samples(), ..Wanted::named(name, &self.path) })?);
        }
        let mut seen = Vec::new();
        for Reference { text, span } in &self.outline.metamodels {
            let declares =
                |file: &crate::config::File| project.discovery.outline(&file.path).is_some_and(|it| it.declares(text));
            let is_had = parts.iter().flat_map(|part| &part.files).any(declares);
            if is_had || seen.contains(&text) || text == ecore::NS_URI_TEXT && !parts.is_empty() {
                continue;
            }
            seen.push(text);
            let name = Word { text: text.clone(), span: *span };
            let wanted = Wanted { ns_uri: Some(text), samples: samples(), ..Wanted::named(&name, &self.path) };
            let found = project.discovery.metamodel(&wanted)?.ok_or_else(|| no_metamodel(text, *span))?;
            parts.push(MetamodelSpec { name: name_of(project, &found), ..found });
        }
        let none = || Diagnostic::plain(format!("the header of `{}` names no metamodel", self.path.display()));
        let first = parts.first().cloned().ok_or_else(none)?;
        Ok(MetamodelSpec {
            files: distinct(parts.iter().flat_map(|part| part.files.clone())),
            constraints: distinct(parts.iter().flat_map(|part| part.constraints.clone())),
            profiles: distinct(parts.iter().flat_map(|part| part.profiles.clone())),
            ..first
        })
    }

    pub fn lower(&self, project: &Project, setting: &Setting, definitions: &Definitions) -> Result<Unit> {
        let (world, properties) = (&project.world, &self.properties(project)?);
        let (main, functions) = (self.spec.main.as_ref().map(|main| &*main.text), definitions.unit().functions.clone());
        let mut options = Options { main, properties, stand_ins: Vec::new(), functions };
        add_stand_ins(project, setting, &mut options)?;
        let lower = |dialect| match dialect {
            Dialect::Three => {
                match self.outline.metamodels.iter().find(|it| setting.schema.package_at(&it.text).is_none()) {
                    Some(missing) => Err(no_metamodel(&missing.text, missing.span)),
                    None => motet_acceleo::parse(world, &self.path)?.lower(world, setting, definitions, &options),
                }
            }
            Dialect::Four => motet_aql::parse(world, &self.path)?.lower(setting, &options),
        };
        if let Some(dialect) = self.spec.dialect.or(self.outline.dialect()) {
            return lower(dialect);
        }
        let help = format!("say which it is with `--dialect 3` or `--dialect 4`, or with `dialect` in {FILE_NAME}");
        match (lower(Dialect::Three), lower(Dialect::Four)) {
            (Ok(only), Err(_)) | (Err(_), Ok(only)) => Ok(only),
            (Ok(_), Ok(_)) => {
                let message = format!("`{}` may be Acceleo 3 or Acceleo 4", self.path.display());
                let why =
                    "the two treat white space, null and overriding differently, so the text would depend on a guess";
                Err(Diagnostic::plain(message).with_note(why).with_help(help))
            }
            (Err(error), Err(other)) => {
                let place = world.location(other.span).map(|place| format!(" at {place}")).unwrap_or_default();
                Err(error.with_note(format!("that is as Acceleo 3; as Acceleo 4 it fails{place}: {}", other.message)))
            }
        }
    }

    fn properties(&self, project: &Project) -> Result<Properties> {
        let mut paths = self.spec.properties.iter().map(|file| project.existing(file)).collect::<Result<Vec<_>>>()?;
        if paths.is_empty() {
            paths = Properties::beside(&project.world, &self.path);
        }
        let mut properties = Properties::default();
        paths.iter().try_for_each(|path| properties.read(&project.world, path))?;
        Ok(properties)
    }
}

/// Those in OCL are among the definitions already.
fn add_stand_ins(project: &Project, setting: &Setting, options: &mut Options) -> Result<()> {
    for (class, file) in &project.config.stand_ins {
        let mut stand_in = StandIn::Ocl;
        if file.extension() == "eol" {
            let module = motet_epsilon::parse(&project.world, &project.existing(file)?)?;
            let unit = module.lower_operations(setting, std::mem::take(&mut options.functions));
            let operations =
                unit.operations.iter().filter_map(|overloads| match overloads.candidates.first()?.callee {
                    Callee::Function(function) => Some((unit[function].arity, overloads.clone())),
                    _ => None,
                });
            stand_in = StandIn::Operations(operations.collect());
            options.functions = unit.functions;
        }
        options.stand_ins.push((class.text.clone(), stand_in));
    }
    Ok(())
}

fn no_metamodel(namespace: &str, span: motet_base::Span) -> Diagnostic {
    let missing = Diagnostic::error(span, format!("no metamodel with the namespace `{namespace}` was found"));
    match motet_model::uml::current_namespace(namespace) {
        Some(_) => missing.with_help(motet_model::uml::HOW_TO_GET),
        None => missing.with_help(format!("give it with `-m FILE`, or under `[metamodels]` in {FILE_NAME}")),
    }
}

/// What the user calls a metamodel, or else the name of its file.
fn name_of(project: &Project, found: &MetamodelSpec) -> Word {
    let Some(file) = found.files.first() else { return found.name.clone() };
    let has_it = |known: &&MetamodelSpec| known.files.iter().any(|own| own.path == file.path);
    let stem = || Word::from(&*file.path.file_stem().unwrap_or_default().to_string_lossy());
    project.config.metamodels.iter().find(has_it).map_or_else(stem, |known| known.name.clone())
}
