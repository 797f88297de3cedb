//! Judging a run, and recording it.

use motet_base::Result;
use motet_engine::Observer;
use motet_ir::Outcome;
use motet_project::Run;

use super::oracle::Oracle;
use super::snapshot::Snapshot;
use crate::result::Findings;
use crate::stage::Scene;
use crate::{Record, Recording};

impl Oracle<'_> {
    /// As [`Oracle::judge`], and the findings have a record.
    pub fn judge_recording(
        &self,
        scene: &mut Scene,
        snapshot: Option<Snapshot>,
        recording: Recording,
    ) -> Result<Findings> {
        let mut run = self.surroundings();
        let (ending, record) = self.execute_recording(scene, &mut run, recording);
        Ok(Findings { record, ..self.review(scene, run, ending, snapshot)? })
    }

    pub fn execute_recording(&self, scene: &mut Scene, run: &mut Run, recording: Recording) -> (Outcome, Record) {
        let (mut record, setting) = (Record::default(), self.stage.setting);
        for id in setting.model_ids().filter(|id| setting.models[id.0].role.is_read()) {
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
