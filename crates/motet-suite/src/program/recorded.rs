//! Judging a run, and recording it.

use motet_base::Result;
use motet_engine::Observer;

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
        let (mut record, mut run, setting) = (Record::default(), self.surroundings(), self.stage.setting);
        for id in setting.model_ids().filter(|id| setting.models[id.0].role.is_read()) {
            record.add_model(recording, self.stage, scene, id, format!("Input {}", setting.models[id.0].name));
        }
        let observer = recording.reach.then_some(&mut record.reach as &mut dyn Observer);
        let ending = self.execute(&mut scene.store, &mut scene.models, &scene.named, &mut run, observer);
        record.steps = run.steps;
        if recording.models {
            record.files = run.files.clone().into_iter().collect();
        }
        for &id in self.outputs.iter().filter(|_| ending.is_ok()) {
            record.add_model(recording, self.stage, scene, id, format!("Output {}", setting.models[id.0].name));
        }
        Ok(Findings { record, ..self.review(scene, run, ending, snapshot)? })
    }
}
