//! What is tested: a program, or a chain of them.

mod call;
mod chain;
mod command;
mod generator;
mod inputs;
mod metamodel;
mod plan;
mod rivals;
mod run;
mod search;
mod wiring;

use std::sync::Arc;

use motet_base::{Diagnostic, Result, World};
use motet_ir::{ModelId, Setting, Unit};

pub use rivals::Recipe;
pub use search::{Searchable, excuses, excuses_flaw};

use crate::config::{ChainSpec, File, ProgramSpec, StepSpec, Word};
use crate::{Domain, Project};

/// A subject ready to run. It is shared by all runs, on any thread.
pub struct Subject {
    pub name: Word,
    pub world: Arc<World>,
    pub domain: Domain,
    /// The models that it reads and the models that it leaves, with the domain's metamodels.
    pub setting: Setting,
    /// Those of `setting`, then the models between a chain's steps. A run has these, in this order.
    pub all_models: Vec<motet_ir::ModelSlot>,
    pub steps: Vec<Step>,
    /// Sources that are the same in every run.
    pub fixed: Vec<(ModelId, File)>,
    /// Violations that its output may have: `Class.feature`, or an invariant's name.
    pub allow: Vec<Word>,
    java: Option<Arc<crate::java::Java>>,
}

pub struct Step {
    pub name: Word,
    pub action: Action,
    /// The models as the program knows them.
    pub setting: Setting,
    /// For each of those, which of the subject's it is.
    pub links: Vec<ModelId>,
    /// In ATL's refining mode: the subject's target, and the source that becomes it.
    pub refines: Option<(ModelId, ModelId)>,
    /// Its engine skips what it does not know in an input file.
    reads_leniently: bool,
    /// How long a black box may run, if the user says.
    timeout: Option<std::time::Duration>,
    templates: motet_epsilon::Templates,
}

pub enum Action {
    Unit(Unit),
    /// A black box, and the folder that it runs in.
    Command(Vec<Word>, std::path::PathBuf),
}

impl Step {
    /// A black box has none.
    pub fn unit(&self) -> Option<&Unit> {
        if let Action::Unit(unit) = &self.action { Some(unit) } else { None }
    }
}

impl Subject {
    pub fn of_program(project: &Project, program: &ProgramSpec) -> Result<Subject> {
        wiring::wire(project, &program.name, &[(program, &StepSpec::new(program.name.clone()))])
    }

    pub(crate) fn of_chain(project: &Project, chain: &ChainSpec) -> Result<Subject> {
        let steps = chain.steps.iter().filter_map(|step| Some((project.config.program(&step.program.text)?, step)));
        wiring::wire(project, &chain.name, &steps.collect::<Vec<_>>())
    }

    /// The step and the code of a subject that is one program, and no black box.
    pub fn only_program(&self) -> Option<(&Step, &Unit)> {
        if let [step] = &self.steps[..] { Some((step, step.unit()?)) } else { None }
    }

    /// The models that a test or a search supplies: the sources that are not fixed.
    pub fn inputs(&self) -> impl Iterator<Item = ModelId> {
        let is_free =
            |id: &ModelId| self.all_models[id.0].role.is_read() && self.fixed.iter().all(|(fixed, _)| fixed != id);
        self.setting.model_ids().filter(is_free)
    }

    /// The models that it leaves as its result.
    pub fn outputs(&self) -> impl Iterator<Item = ModelId> {
        self.setting.model_ids().filter(|id| self.all_models[id.0].role.is_written())
    }
}

/// The error for a name that is none of a subject's models.
fn no_model(subject: &Word, model: &Word, names: Vec<&str>) -> Diagnostic {
    let known =
        if names.is_empty() { "it has no models".into() } else { format!("its models are `{}`", names.join("`, `")) };
    Diagnostic::error(model.span, format!("`{}` has no model `{}`", subject.text, model.text))
        .with_note(known)
        .suggesting(&model.text, names)
}
