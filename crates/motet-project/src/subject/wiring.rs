//! Joining programs into a subject: which model each step reads and writes.

use motet_base::{Diagnostic, Name, Result};
use motet_epsilon::Language;
use motet_ir::{Metamodel, ModelId, ModelRole, ModelSlot, Setting};

use super::plan::Plan;
use super::{Action, Step, Subject};
use crate::config::{Code, File, MetamodelSpec, ProgramSpec, StepSpec, Word};
use crate::{Domain, Project};

/// A model of the whole subject.
struct Link {
    /// The name that the chain gives it, if it does.
    label: Option<Name>,
    /// The name that the first step to use it has for it.
    name: Name,
    metamodel: usize,
    is_input: bool,
    /// The last step that writes it, and the last that reads it.
    written_by: Option<usize>,
    read_by: Option<usize>,
    fixed: Option<File>,
}

struct Wiring<'a> {
    metamodels: &'a [Metamodel],
    /// The names of the steps.
    steps: Vec<&'a str>,
    links: Vec<Link>,
}

pub(super) fn wire(project: &Project, name: &Word, steps: &[(&ProgramSpec, &StepSpec)]) -> Result<Subject> {
    let plans = steps.iter().map(|(program, _)| Plan::of(project, program)).collect::<Result<Vec<_>>>()?;
    let mut specs = Vec::new();
    let indices = number_metamodels(&plans, &mut specs);
    assemble(project, name, steps, plans, indices, Domain::load(project, &specs)?)
}

/// For each plan, the index of each of its metamodels among `specs`, which takes those that it lacks.
pub(super) fn number_metamodels(plans: &[Plan], specs: &mut Vec<MetamodelSpec>) -> Vec<Vec<usize>> {
    let mut index_of = |spec: &MetamodelSpec| {
        specs.iter().position(|known| known.name.text == spec.name.text && known.files == spec.files).unwrap_or_else(
            || {
                specs.push(spec.clone());
                specs.len() - 1
            },
        )
    };
    plans.iter().map(|plan| plan.metamodels.iter().map(&mut index_of).collect()).collect()
}

pub(super) fn assemble(
    project: &Project,
    name: &Word,
    steps: &[(&ProgramSpec, &StepSpec)],
    plans: Vec<Plan>,
    indices: Vec<Vec<usize>>,
    domain: Domain,
) -> Result<Subject> {
    let names = steps.iter().map(|(_, step)| step.name.text.as_str()).collect();
    let mut wiring = Wiring { metamodels: &domain.metamodels, steps: names, links: Vec::new() };
    let mut wired = Vec::new();
    for (number, (plan, (program, step))) in plans.iter().zip(steps).enumerate() {
        wired.push(wiring.connect(number, plan, &indices[number], program, step)?);
    }
    let (order, visible) = wiring.order(steps.len() - 1);
    let id_of = |link: usize| ModelId(order.iter().position(|&other| other == link).unwrap_or_default());
    let all_models = wiring.slots(&order, visible);
    let fixed = order.iter().filter_map(|&link| Some((id_of(link), wiring.links[link].fixed.clone()?))).collect();

    let mut built = Vec::new();
    for (((plan, (program, step)), indices), links) in plans.iter().zip(steps).zip(&indices).zip(wired) {
        let setting = Setting {
            schema: domain.schema.clone(),
            metamodels: indices.iter().map(|&index| domain.metamodels[index].clone()).collect(),
            models: plan
                .models
                .iter()
                .map(|model| ModelSlot { name: model.name, metamodel: model.metamodel, role: model.role })
                .collect(),
        };
        let links: Vec<_> = links.into_iter().map(id_of).collect();
        let refines = plan.refines.map(|(target, source)| (links[target], links[source]));
        let (mut action, reads_leniently) =
            (plan.lower(project, &setting, &domain.definitions)?, plan.reads_leniently());
        let templates = motet_epsilon::Templates::new(project.epsilon_options());
        if let (Action::Unit(unit), Code::File(file)) = (&mut action, &program.code)
            && matches!(Language::of(&file.path), Some(Language::Egl | Language::Egx))
        {
            unit.templates = templates.named_in(&project.world, &setting, unit, &file.path.with_file_name(""));
        }
        built.push(Step {
            name: step.name.clone(),
            action,
            setting,
            links,
            refines,
            reads_leniently,
            timeout: program.timeout,
            templates,
        });
    }
    let setting = Setting {
        schema: domain.schema.clone(),
        metamodels: domain.metamodels.clone(),
        models: all_models[..visible].to_vec(),
    };
    let allow = steps.iter().flat_map(|(program, _)| program.allow.iter().cloned()).collect();
    Ok(Subject {
        name: name.clone(),
        world: project.world.clone(),
        domain,
        setting,
        all_models,
        steps: built,
        fixed,
        allow,
        java: project.java.clone(),
    })
}

impl Wiring<'_> {
    /// The link of each model of a step.
    fn connect(
        &mut self,
        number: usize,
        plan: &Plan,
        metamodels: &[usize],
        program: &ProgramSpec,
        step: &StepSpec,
    ) -> Result<Vec<usize>> {
        let said = |pairs: &[(Word, Word)]| {
            pairs
                .iter()
                .map(|(model, label)| Ok((plan.model(&program.name, model)?, label.clone())))
                .collect::<Result<Vec<_>>>()
        };
        let (inputs, outputs) = (said(&step.inputs)?, said(&step.outputs)?);
        let fixed = program
            .fixed
            .iter()
            .map(|(model, file)| Ok((plan.model(&program.name, model)?, file)))
            .collect::<Result<Vec<_>>>()?;
        let mut links = Vec::new();
        let mut is_fed = number == 0;
        for (index, model) in plan.models.iter().enumerate() {
            let label = |pairs: &[(usize, Word)]| {
                pairs.iter().find(|(model, _)| *model == index).map(|(_, label)| label.clone())
            };
            let fixed = fixed.iter().find(|(model, _)| *model == index).map(|(_, file)| (*file).clone());
            let metamodel = metamodels[model.metamodel];
            let existing = match label(&inputs) {
                _ if !model.role.is_read() || fixed.is_some() => None,
                Some(label) => self.labelled(&label, metamodel, number)?,
                None => self.latest(metamodel, number, &links),
            };
            is_fed |= existing.is_some() || label(&inputs).is_some();
            let link = existing.unwrap_or_else(|| {
                let (label, is_input) = (label(&inputs).map(|label| Name::new(&label.text)), model.role.is_read());
                self.links.push(Link {
                    label,
                    name: model.name,
                    metamodel,
                    is_input,
                    written_by: None,
                    read_by: None,
                    fixed,
                });
                self.links.len() - 1
            });
            let entry = &mut self.links[link];
            entry.label = label(&outputs).map(|label| Name::new(&label.text)).or(entry.label);
            entry.read_by = model.role.is_read().then_some(number).or(entry.read_by);
            // A refined source lives on as the target, and is no result itself.
            let is_refined = plan.refines.is_some_and(|(_, source)| source == index);
            entry.written_by = (model.role.is_written() && !is_refined).then_some(number).or(entry.written_by);
            links.push(link);
        }
        if !is_fed {
            return Err(self.misfit(number, &links, step));
        }
        Ok(links)
    }

    /// The error for a step that has these links, and takes none from the steps before it.
    fn misfit(&self, number: usize, links: &[usize], step: &StepSpec) -> Diagnostic {
        let models = |links: Vec<&Link>| {
            let names: Vec<_> = links.iter().map(|link| self.metamodels[link.metamodel].name.as_str()).collect();
            if names.is_empty() { "no model".into() } else { format!("`{}`", names.join("` and `")) }
        };
        let written = models(self.links.iter().filter(|link| link.written_by == Some(number - 1)).collect());
        let read = models(links.iter().map(|&link| &self.links[link]).filter(|link| link.is_input).collect());
        let (before, name) = (self.steps[number - 1], self.steps[number]);
        let message = format!("the steps do not fit: `{before}` writes {written}, and `{name}` reads {read}");
        Diagnostic::error(step.name.span, message)
            .with_help("a step's source must be of the metamodel of an earlier model; `in` and `out` name them")
    }

    /// The link that an earlier step has under this name. Otherwise the name is that of an input.
    fn labelled(&self, label: &Word, metamodel: usize, step: usize) -> Result<Option<usize>> {
        let found = self.links.iter().rposition(|link| link.label.is_some_and(|name| name == label.text.as_str()));
        let labels = self.links.iter().filter_map(|link| link.label);
        match (found, motet_base::nearest(&label.text, labels)) {
            (Some(link), _) if !self.fits(link, metamodel) => {
                let (has, needs) = (self.metamodels[self.links[link].metamodel].name, self.metamodels[metamodel].name);
                let Link { written_by, read_by, .. } = self.links[link];
                let (before, name) = (self.steps[written_by.or(read_by).unwrap_or(step)], self.steps[step]);
                let has = format!("`{}` of `{before}` is a model of `{has}`", label.text);
                let message = format!("the steps do not fit: {has}, and `{name}` reads one of `{needs}`");
                Err(Diagnostic::error(label.span, message))
            }
            (None, Some(near))
                if step > 0
                    && self
                        .links
                        .iter()
                        .any(|link| link.label == Some(near) && !link.is_input && link.read_by.is_none()) =>
            {
                Err(Diagnostic::error(label.span, format!("no earlier step writes `{}`", label.text))
                    .with_help(format!("did you mean `{near}`?")))
            }
            _ => Ok(found),
        }
    }

    /// The model of a metamodel that was written last, or else an input of the chain, unless this step has it already.
    fn latest(&self, metamodel: usize, step: usize, taken: &[usize]) -> Option<usize> {
        let is_free = |link: &usize| {
            step > 0 && self.fits(*link, metamodel) && !taken.contains(link) && self.links[*link].fixed.is_none()
        };
        (0..self.links.len()).filter(is_free).rev().max_by_key(|&link| self.links[link].written_by)
    }

    fn fits(&self, link: usize, metamodel: usize) -> bool {
        let has = &self.metamodels[self.links[link].metamodel];
        has.packages.iter().any(|package| self.metamodels[metamodel].all_packages().any(|read| read == *package))
    }

    /// The links with the inputs and results first, and how many of those there are.
    fn order(&self, last_step: usize) -> (Vec<usize>, usize) {
        let is_visible = |&link: &usize| self.links[link].is_input || self.is_result(link, last_step);
        let (mut order, between): (Vec<_>, Vec<_>) = (0..self.links.len()).partition(is_visible);
        let visible = order.len();
        order.extend(between);
        (order, visible)
    }

    /// Whether the last step writes a link, or an earlier one does and no step reads it.
    fn is_result(&self, link: usize, last_step: usize) -> bool {
        let Link { written_by, read_by, .. } = self.links[link];
        written_by == Some(last_step) || written_by.is_some() && read_by <= written_by
    }

    fn slots(&self, order: &[usize], visible: usize) -> Vec<ModelSlot> {
        let mut slots: Vec<ModelSlot> = Vec::new();
        for (position, link) in order.iter().map(|&link| &self.links[link]).enumerate() {
            let role = match (link.is_input, link.written_by) {
                (true, Some(_)) => ModelRole::InPlace,
                (true, None) => ModelRole::Source,
                (false, _) => ModelRole::Target,
            };
            let wanted = link.label.unwrap_or(link.name);
            let is_taken = slots.iter().any(|slot| slot.name == wanted) || position >= visible && link.label.is_none();
            let step = link.written_by.or(link.read_by).unwrap_or_default() + 1;
            let name = if is_taken { Name::new(&format!("{wanted}{step}")) } else { wanted };
            slots.push(ModelSlot { name, metamodel: link.metamodel, role });
        }
        slots
    }
}
