//! What a case reached and the models that it had, for coverage, mutation and pictures.

mod exhibit;
mod reach;

use motet_base::Name;
use motet_ir::ModelId;
use motet_model::Store;
use motet_notation::Built;
use motet_search::Subject;

pub use self::exhibit::{Blemish, Exhibit};
pub use self::reach::Reach;
use crate::stage::{Scene, Stage};

/// What to record. By default nothing is, and a run costs no more.
#[derive(Clone, Copy, Debug, Default)]
pub struct Recording {
    pub reach: bool,
    pub models: bool,
}

#[derive(Clone, Default)]
pub struct Record {
    pub reach: Reach,
    /// The example, or the inputs and then the outputs.
    pub exhibits: Vec<Exhibit>,
    /// The generated files, each with its path.
    pub files: Vec<(String, String)>,
    /// The metamodel that the test is of, if it is of one.
    pub metamodel: Option<Name>,
    /// The engine's steps, in the longest of its subject's runs.
    pub steps: u64,
}

impl Record {
    /// Takes in one more run of the same case. Only the first run's models are kept.
    pub fn merge(&mut self, other: Record) {
        self.reach.merge(&other.reach);
        if self.exhibits.is_empty() {
            (self.exhibits, self.files) = (other.exhibits, other.files);
        }
        self.metamodel = self.metamodel.or(other.metamodel);
        self.steps = self.steps.max(other.steps);
    }

    /// Of an example of a metamodel.
    pub(crate) fn of_example(recording: Recording, stage: Stage, scene: &Scene, built: &Built) -> Record {
        let mut record = Record { metamodel: Some(scene.models[0].name), ..Record::default() };
        record.add_model(recording, stage, scene, ModelId(0), "Example".into());
        record.exhibits.iter_mut().for_each(|exhibit| exhibit.add_written(stage.world(), built));
        record
    }

    /// Of a search, from the inputs that between them show all that its samples did.
    pub(crate) fn of_search(recording: Recording, subject: &dyn Subject, inputs: &[&Store]) -> Record {
        let (mut record, space) = (Record::default(), subject.space());
        record.reach.is_partial = true;
        for &input in inputs.iter().filter(|_| recording.reach) {
            for free in &space.inputs {
                record.reach.add_model(
                    input,
                    space.models[free.model.0],
                    &space.definitions,
                    &free.constraints,
                    space.limits,
                );
            }
            let mut store = space.with_profiles(input.clone());
            let run = subject.run(&mut store, &mut space.models.clone(), space.limits_for(input), &mut record.reach);
            record.steps = record.steps.max(run.steps);
        }
        record
    }

    /// Takes note of one of a scene's models, as it is now.
    pub(crate) fn add_model(&mut self, recording: Recording, stage: Stage, scene: &Scene, id: ModelId, title: String) {
        let (domain, model, metamodel) = (stage.domain, scene.models[id.0], stage.setting.models[id.0].metamodel);
        if recording.reach {
            let model = motet_ir::Model { name: domain.metamodels[metamodel].name, ..model };
            let (definitions, constraints) = (domain.definitions.unit(), domain.constraints(metamodel));
            self.reach.add_model(&scene.store, model, definitions, constraints, stage.world().limits);
        }
        if recording.models {
            let mut exhibit = Exhibit::new(title, &scene.store, model.resource);
            exhibit.validate(domain, metamodel);
            self.exhibits.push(exhibit);
        }
    }
}
