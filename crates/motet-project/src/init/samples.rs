//! Finding the project's own models that its programs run on.

use std::path::{Path, PathBuf};

use motet_base::{Diagnostic, Limits, Name, Result, Severity};
use motet_ir::{ModelId, Outcome};
use motet_model::{ClassId, ResourceId, Store};

use super::Proposal;
use super::survey::{Survey, is_profile};
use crate::config::extension;
use crate::discovery::outline::namespaces_used;
use crate::{Domain, Project, Run, Subject};

/// How many inputs are tried on one program, and how many of them become tests.
const MOST_TRIALS: usize = 12;
const MOST_TESTS: usize = 6;
/// A first test should be quick, and a program that never ends should not hold up the others.
const MOST_STEPS: u64 = 20_000_000;

/// An input on which a program succeeds.
pub(super) struct Trial {
    /// Each input model with its file. Without one it is empty.
    pub inputs: Vec<(Name, Option<PathBuf>)>,
    /// The first thing that is wrong with an input, and with an output.
    pub input_fault: Option<String>,
    pub output_fault: Option<String>,
}

pub(super) struct Samples<'a> {
    project: &'a Project,
    survey: &'a Survey,
    /// The files that may be models, each with the namespaces that it uses. Metamodels and profiles come last.
    models: Vec<(&'a Path, Vec<String>)>,
}

impl<'a> Samples<'a> {
    pub fn new(project: &'a Project, survey: &'a Survey) -> Self {
        let metamodels: Vec<_> = project.config.metamodels.iter().flat_map(|metamodel| &metamodel.files).collect();
        let outlines: Vec<_> = metamodels.iter().filter_map(|file| project.discovery.outline(&file.path)).collect();
        // A generated editor gives its models the package's name as their extension.
        let may_be_model = |file: &&PathBuf| match &*extension(file) {
            "xmi" | "xml" | "model" | "flexmi" | "ecore" | "emf" | "uml" => true,
            other => outlines.iter().any(|outline| outline.is_called(other)),
        };
        let namespaces = |file| namespaces_used(&project.world, file).into_iter().map(|(uri, _)| uri).collect();
        let files = survey.all_files().iter().filter(may_be_model);
        let mut models: Vec<_> = files.map(|file| (file.as_path(), namespaces(file))).collect();
        models.sort_by_key(|(file, _)| is_profile(file) || metamodels.iter().any(|metamodel| metamodel.path == *file));
        Samples { project, survey, models }
    }

    /// The runs that are worth keeping as tests of a program or chain, valid ones first.
    pub fn trials(&self, name: &str, proposal: &mut Proposal) -> Result<Vec<Trial>> {
        let subject = self.project.subject(&name.into())?;
        let (mut trials, mut failure) = (Vec::new(), None);
        for files in self.combinations(&subject).into_iter().take(MOST_TRIALS) {
            match self.attempt(&subject, files.iter().map(|&file| Some(file))) {
                Ok(trial) => trials.push(trial),
                Err(fault) => drop(failure.get_or_insert((files[0], fault.diagnostic.clone()))),
            }
        }
        let has_inputs = subject.inputs().next().is_some();
        if let Some((file, cause)) = &failure {
            proposal.gap(format!("`{name}` fails on `{}`, which is in no test", file.display()), Some(cause.clone()));
        }
        if trials.is_empty() {
            trials.push(self.attempt(&subject, std::iter::repeat(None)).map_err(|fault| fault.diagnostic.clone())?);
            if has_inputs {
                let found = if failure.is_some() { "that it runs on" } else { "for it" };
                proposal
                    .gap(format!("the test of `{name}` has an empty input, since no model {found} was found"), None);
            }
        }
        trials.sort_by_key(|trial| (trial.input_fault.is_some(), trial.output_fault.is_some()));
        trials.truncate(MOST_TESTS);
        if let Some(fault) = trials.iter().find_map(|trial| trial.output_fault.as_ref()) {
            proposal.gap(format!("`{name}` writes an invalid model, which its test allows for now: {fault}"), None);
        }
        Ok(trials)
    }

    /// The files that could be an input: those that scripts name, and then the others of its metamodel.
    fn candidates(&self, subject: &Subject, input: ModelId) -> Vec<&'a Path> {
        let slot = &subject.all_models[input.0];
        let packages = &subject.domain.metamodels[slot.metamodel].packages;
        let is_own = |uri: &String| packages.iter().any(|&package| subject.domain.schema[package].ns_uri == *uri);
        let fitting = self.models.iter().filter(|(_, namespaces)| namespaces.iter().any(is_own));
        let mut files: Vec<_> = fitting.map(|&(file, _)| file).collect();
        let models = self.survey.launches.iter().flat_map(|launch| &launch.models);
        let named =
            models.filter(|model| model.role.is_read() && model.names.iter().any(|it| slot.name == it.as_str()));
        let launched: Vec<_> = named.filter_map(|model| model.file.as_deref()).collect();
        files.sort_by_key(|file| !launched.contains(file));
        files
    }

    /// For each candidate of the first input, files for all inputs. Those with the most similar names go together.
    fn combinations(&self, subject: &Subject) -> Vec<Vec<&'a Path>> {
        let candidates: Vec<_> = subject.inputs().map(|input| self.candidates(subject, input)).collect();
        let Some((firsts, others)) = candidates.split_first() else { return Vec::new() };
        let complete = |&first: &&'a Path| {
            let bytes = |file: &'a Path| file.as_os_str().as_encoded_bytes();
            let likeness = |file: &'a Path| bytes(file).iter().zip(bytes(first)).take_while(|(a, b)| a == b).count();
            others.iter().try_fold(vec![first], |mut files, candidates| {
                files.push(candidates.iter().rev().max_by_key(|file| (!files.contains(file), likeness(file)))?);
                Some(files)
            })
        };
        firsts.iter().take(MOST_TRIALS).filter_map(complete).collect()
    }

    fn attempt(&self, subject: &Subject, files: impl Iterator<Item = Option<&'a Path>>) -> Outcome<Trial> {
        let (mut store, mut models) = subject.prepare(self.project, &mut Vec::new())?;
        let mut trial = Trial { inputs: Vec::new(), input_fault: None, output_fault: None };
        for (id, file) in subject.inputs().zip(files) {
            if let Some(file) = file {
                models[id.0].resource = subject.load(self.project, &mut store, id, file, &mut Vec::new())?;
            }
            let fault =
                first_fault(&subject.domain, &mut store, models[id.0].resource, subject.all_models[id.0].metamodel)?;
            trial.input_fault = trial.input_fault.or(fault);
            trial.inputs.push((models[id.0].name, file.map(Path::to_owned)));
        }
        let limits = self.project.world.limits;
        let mut run = Run { limits: Some(Limits { steps: limits.steps.min(MOST_STEPS), ..limits }), ..Run::default() };
        subject.run(&mut store, &mut models, &mut run, None)?;
        for id in subject.outputs() {
            let fault =
                first_fault(&subject.domain, &mut store, models[id.0].resource, subject.all_models[id.0].metamodel)?;
            trial.output_fault = trial.output_fault.or(fault);
        }
        Ok(trial)
    }

    /// A class of which one object with no values is a valid model: the one that looks most like a root.
    pub fn bare_object(&self, metamodel: &str) -> Result<String> {
        let domain = self.project.metamodel(&metamodel.into())?;
        let schema = &domain.schema;
        let is_own = |class: ClassId| domain.metamodels[0].packages.contains(&schema[class].package);
        let is_unique = |class: ClassId| {
            schema.classes().filter(|&it| is_own(it) && schema[it].name == schema[class].name).count() == 1
        };
        let mut classes: Vec<_> =
            schema.classes().filter(|&class| is_own(class) && !schema[class].is_abstract).collect();
        classes.sort_by_key(|&class| std::cmp::Reverse(schema[class].containments.len()));
        let is_valid = |&class: &ClassId| {
            let mut store = Store::new(schema.clone());
            let resource = store.add_resource(metamodel, None);
            let object = store.create(class, resource);
            store.add_root(resource, object);
            matches!(first_fault(&domain, &mut store, resource, 0), Ok(None)) && is_unique(class)
        };
        let class = classes.into_iter().find(is_valid).map(|class| schema[class].name.to_string());
        class.ok_or_else(|| Diagnostic::plain("none of its classes makes a valid model on its own"))
    }
}

fn first_fault(domain: &Domain, store: &mut Store, resource: ResourceId, metamodel: usize) -> Outcome<Option<String>> {
    let mut violations = domain.validate(store, resource, metamodel)?.into_iter();
    Ok(violations.find(|violation| violation.severity == Severity::Error).map(|violation| violation.message))
}
