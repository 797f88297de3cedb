//! Running what a test is of, and recording the run.

use motet_base::Result;
use motet_engine::Observer;
use motet_ir::{Model, Outcome, Value};
use motet_model::{ObjectId, Store};
use motet_ocl::StaticType;
use motet_project::Run;

use super::member::result_in_ocl;
use super::oracle::Oracle;
use super::snapshot::Snapshot;
use crate::result::Findings;
use crate::stage::Scene;
use crate::{Record, Recording};

impl Oracle<'_> {
    /// Runs the subject on a scene's inputs, and checks every clause. Only `expect snapshot` needs `snapshot`.
    pub fn judge(&self, scene: &mut Scene, snapshot: Option<Snapshot>, recording: Recording) -> Result<Findings> {
        let mut run = self.surroundings();
        let (ending, record) = self.execute_recording(scene, &mut run, recording);
        Ok(Findings { record, ..self.review(scene, run, ending, snapshot)? })
    }

    pub fn surroundings(&self) -> Run<'_> {
        Run { folder: self.folder.as_deref(), ..Run::default() }
    }

    /// Runs what is tested, and gives the result of a rule, helper or operation.
    pub fn execute(
        &self,
        store: &mut Store,
        models: &mut [Model],
        named: &[ObjectId],
        run: &mut Run,
        observer: Option<&mut dyn Observer>,
    ) -> Outcome {
        let Some(member) = &self.member else {
            return self.subject.run(store, models, run, observer).map(|()| Value::Null);
        };
        let args = member.arguments(self.stage, store, models, named)?;
        self.subject.call((member.step, &member.unit), args, store, models, run, observer)
    }

    /// Calls the rule, helper or operation, and gives its result as OCL has such values.
    pub fn value(
        &self,
        scene: &mut Scene,
        printed: &mut String,
        mut record: Option<&mut Record>,
    ) -> Outcome<(Value, StaticType)> {
        let mut run = self.surroundings();
        let observer = record.as_mut().map(|record| &mut record.reach as &mut dyn Observer);
        let result = self.execute(&mut scene.store, &mut scene.models, &scene.named, &mut run, observer);
        record.into_iter().for_each(|record| record.steps = run.steps);
        printed.push_str(&run.printed);
        Ok(result_in_ocl(&result?, &scene.store))
    }

    pub fn execute_recording(&self, scene: &mut Scene, run: &mut Run, recording: Recording) -> (Outcome, Record) {
        let (mut record, setting) = (Record::default(), self.stage.setting);
        for id in self.stage.sources() {
            record.add_model(recording, self.stage, scene, id, format!("Input {}", setting.models[id.0].name));
        }
        let observer = recording.reach.then_some(&mut record.reach as &mut dyn Observer);
        let ending = self.execute(&mut scene.store, &mut scene.models, &scene.named, run, observer);
        record.steps = run.steps;
        if recording.models {
            record.files = run.files.clone().into_iter().collect();
        }
        for &id in self.outputs.iter().filter(|_| ending.is_ok()) {
            record.add_model(recording, self.stage, scene, id, format!("Output {}", setting.models[id.0].name));
        }
        (ending, record)
    }
}
