//! Two subjects over the same metamodels and inputs, so that they can be compared.

use motet_base::{Diagnostic, Result, Span};
use motet_ir::{Model, ModelId};
use motet_search::Space;

use super::plan::Plan;
use super::{Searchable, Subject, wiring};
use crate::config::{Code, File, MetamodelSpec, ProgramSpec, StepSpec, Word};
use crate::{Domain, Project, Revision};

/// A program or a chain as its project gives it, before anything is read.
#[derive(Clone)]
pub struct Recipe<'a> {
    project: &'a Project,
    name: Word,
    steps: Vec<(ProgramSpec, StepSpec)>,
}

impl<'a> Recipe<'a> {
    pub fn of_program(project: &'a Project, program: ProgramSpec) -> Self {
        let name = program.name.clone();
        let step = StepSpec::new(name.clone());
        Recipe { project, name, steps: vec![(program, step)] }
    }

    /// If `motet.toml` has a chain of this name.
    pub fn of_chain(project: &'a Project, name: &str) -> Option<Self> {
        let chain = project.config.chain(name)?;
        let step = |step: &StepSpec| Some((project.config.program(&step.program.text)?.clone(), step.clone()));
        Some(Recipe { project, name: chain.name.clone(), steps: chain.steps.iter().filter_map(step).collect() })
    }

    /// With its code as a revision has it. The project's world must have the revision's files.
    pub fn at(mut self, revision: &Revision) -> Result<Self> {
        let mut has_code = false;
        for (program, _) in &mut self.steps {
            let Code::File(main) = &mut program.code else { continue };
            has_code = true;
            main.path = revision.path_of(&main.path).ok_or_else(|| revision.lacks(&main.path).or_at(main.span))?;
            // A library that is new, or that lies outside the repository, is taken as it is.
            for file in program.libraries.iter_mut().map(|library| &mut library.1).chain(&mut program.superimposed) {
                file.path = revision.path_of(&file.path).unwrap_or(file.path.clone());
            }
        }
        match has_code {
            true => Ok(self),
            false => {
                Err(Diagnostic::plain(format!("`{}` is a black box, and has no code to take from git", self.name.text)))
            }
        }
    }

    fn plans(&self) -> Result<Vec<Plan>> {
        self.steps.iter().map(|(program, _)| Plan::of(self.project, program)).collect()
    }

    /// The old subject and the new one. Where each has its own copy of a metamodel, both get the new one's.
    pub fn load_rivals([old, new]: [&Self; 2], warnings: &mut Vec<Diagnostic>) -> Result<[Subject; 2]> {
        let (mut old_plans, new_plans) = (old.plans()?, new.plans()?);
        let mut specs = Vec::new();
        let new_indices = wiring::number_metamodels(&new_plans, &mut specs);
        for spec in old_plans.iter_mut().flat_map(|plan| &mut plan.metamodels) {
            warnings.extend(adopt(new.project, spec, &specs));
        }
        let old_indices = wiring::number_metamodels(&old_plans, &mut specs);
        let domain = Domain::load(new.project, &specs)?;
        let assemble = |recipe: &Self, plans, indices| {
            let steps: Vec<_> = recipe.steps.iter().map(|(program, step)| (program, step)).collect();
            wiring::assemble(recipe.project, &recipe.name, &steps, plans, indices, domain.clone())
        };
        Ok([assemble(old, old_plans, old_indices)?, assemble(new, new_plans, new_indices)?])
    }
}

/// Gives a metamodel the files of its counterpart, which has its file names or its name. It warns if that changes it.
fn adopt(project: &Project, spec: &mut MetamodelSpec, others: &[MetamodelSpec]) -> Option<Diagnostic> {
    fn each<T>(spec: &MetamodelSpec, of: impl Fn(&File) -> T) -> Vec<T> {
        spec.files.iter().map(of).collect()
    }
    let files = &project.world.files;
    let identities = |spec: &MetamodelSpec| each(spec, |file| files.identity(&file.path));
    let names = |spec: &MetamodelSpec| each(spec, |file| file.path.file_name().map(ToOwned::to_owned));
    let contents = |spec: &MetamodelSpec| each(spec, |file| files.read(&file.path).ok());
    let counterpart = (others.iter().find(|other| identities(other) == identities(spec)))
        .or_else(|| others.iter().find(|other| contents(other) == contents(spec)))
        .or_else(|| others.iter().find(|other| other.name.text == spec.name.text && names(other) == names(spec)))
        .or_else(|| others.iter().find(|other| names(other) == names(spec)))
        .or_else(|| others.iter().find(|other| other.name.text == spec.name.text))?;
    let is_changed = contents(counterpart) != contents(spec);
    *spec = MetamodelSpec { name: spec.name.clone(), ..counterpart.clone() };
    let shown = each(spec, |file| file.path.display().to_string()).join("`, `");
    let message =
        format!("the two have different metamodels for `{}`, and both are run with `{shown}`", spec.name.text);
    is_changed.then(|| Diagnostic::warning(Span::NONE, message))
}

impl<'a> Searchable<'a> {
    /// Two subjects of [`Recipe::load_rivals`], each with its project, in spaces that have the same inputs.
    pub fn rivals(
        [(old_project, old), (new_project, new)]: [(&Project, &'a Subject); 2],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<[Self; 2]> {
        let inputs = counterparts([old, new], "reads", |subject| subject.inputs().collect())?;
        let outputs = counterparts([old, new], "writes", |subject| subject.outputs().collect())?;
        let (mut store, new_models) = new.prepare(new_project, warnings)?;
        let mut old_models = Vec::new();
        for (id, slot) in (0..).map(ModelId).zip(&old.all_models) {
            let are_targets = |pair: &&[ModelId; 2]| !slot.role.is_read() && !new_models[pair[1].0].role.is_read();
            let twin = inputs.iter().chain(outputs.iter().filter(are_targets)).find(|pair| pair[0] == id);
            let identity = |file: &File| new.world.files.identity(&file.path);
            let resource = match (twin, old.fixed.iter().find(|fixed| fixed.0 == id)) {
                (Some(pair), _) => new_models[pair[1].0].resource,
                (None, None) => store.add_resource(&slot.name, None),
                (None, Some((_, file))) => match new.fixed.iter().find(|fixed| identity(&fixed.1) == identity(file)) {
                    Some((twin, _)) => new_models[twin.0].resource,
                    None => old.load(old_project, &mut store, id, &old_project.existing(file)?, warnings)?,
                },
            };
            old_models.push(Model { name: slot.name, role: slot.role, resource });
        }
        let domain = &new.domain;
        let searchable = |side: usize, subject: &'a Subject, models| {
            let mut space = Space::new(store.clone(), models, domain.definitions.unit().clone(), new.world.limits);
            for pair in &inputs {
                domain.free(&mut space, pair[side], new.all_models[pair[1].0].metamodel);
            }
            Searchable { subject, space }
        };
        Ok([searchable(0, old, old_models), searchable(1, new, new_models)])
    }
}

/// Some models of two subjects in pairs of one metamodel: those of one name, and then the rest in order.
fn counterparts(subjects: [&Subject; 2], verb: &str, of: fn(&Subject) -> Vec<ModelId>) -> Result<Vec<[ModelId; 2]>> {
    let (mut left, mut pairs) = (subjects.map(of), Vec::new());
    let slots = |pair: [ModelId; 2]| [0, 1].map(|side| &subjects[side].all_models[pair[side].0]);
    let metamodels = &subjects[1].domain.metamodels;
    for needs_name in [true, false] {
        let fits = |pair| {
            let [old, new] = slots(pair);
            let shares = |package| metamodels[new.metamodel].packages.contains(package);
            (!needs_name || old.name == new.name) && metamodels[old.metamodel].packages.iter().any(shares)
        };
        let [olds, news] = &mut left;
        olds.retain(|&old| {
            let found = news.iter().position(|&new| fits([old, new]));
            pairs.extend(found.map(|index| [old, news.remove(index)]));
            found.is_none()
        });
    }
    let Some((side, model)) = [0, 1].into_iter().find_map(|side| Some((side, *left[side].first()?))) else {
        return Ok(pairs);
    };
    let (slot, [own, other]) =
        (&subjects[side].all_models[model.0], if side == 0 { ["old", "new"] } else { ["new", "old"] });
    let message = format!(
        "the {own} one {verb} `{}`, a model of `{}`, and the {other} one has no model to match it",
        slot.name, metamodels[slot.metamodel].name
    );
    Err(Diagnostic::plain(message)
        .with_help("`--source` and `--target`, or motet.toml, say which models a program has"))
}
