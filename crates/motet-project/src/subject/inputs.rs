//! A subject with a file for each model that it reads.

use std::path::Path;

use motet_base::{Diagnostic, Result};
use motet_ir::{Model, ModelId};
use motet_model::Store;

use super::{Subject, no_model};
use crate::Project;
use crate::config::{ModelSpec, ProgramSpec};

impl ModelSpec {
    /// The model of this name, which is added if it is new.
    pub fn among<'a>(models: &'a mut Vec<ModelSpec>, name: &str) -> &'a mut ModelSpec {
        let index = models.iter().position(|model| model.name.text == name).unwrap_or_else(|| {
            models.push(ModelSpec::named(name));
            models.len() - 1
        });
        &mut models[index]
    }
}

impl ProgramSpec {
    /// Says that it reads a model from a file, whatever `motet.toml` fixes that model to.
    pub fn read_from(&mut self, model: &str, file: &Path) {
        self.fixed.retain(|(name, _)| name.text != model);
        ModelSpec::among(&mut self.sources, model).sample = Some(file.into());
    }
}

impl Project {
    /// The chain or program that a name or a file stands for. Its inputs may tell which metamodels it has.
    pub fn subject_reading(&self, name_or_file: &Path, inputs: &[(&str, &Path)]) -> Result<Subject> {
        if let Some(chain) = self.config.chain(&name_or_file.to_string_lossy()) {
            return Subject::of_chain(self, chain);
        }
        let mut spec = self.program(name_or_file)?;
        inputs.iter().for_each(|(model, file)| spec.read_from(model, file));
        Subject::of_program(self, &spec)
    }
}

impl Subject {
    pub fn model_named(&self, name: &str) -> Result<ModelId> {
        let names: Vec<_> = self.all_models.iter().map(|model| model.name.as_str()).collect();
        let found = names.iter().position(|&known| known == name);
        found.map(ModelId).ok_or_else(|| no_model(&self.name, &name.into(), names))
    }

    /// As [`Subject::prepare`], with the inputs read. `advice` says how to give the one that is missing.
    pub fn prepare_with(
        &self,
        project: &Project,
        inputs: &[(&str, &Path)],
        warnings: &mut Vec<Diagnostic>,
        advice: impl Fn(&str) -> String,
    ) -> Result<(Store, Vec<Model>)> {
        let ids = inputs.iter().map(|(name, _)| self.model_named(name)).collect::<Result<Vec<_>>>()?;
        if let Some(missing) = self.inputs().find(|id| !ids.contains(id)) {
            let name = self.all_models[missing.0].name;
            let unfed = format!("`{}` reads the model `{name}`, which was not given", self.name.text);
            return Err(Diagnostic::plain(unfed).with_help(advice(&name)));
        }
        let (mut store, mut models) = self.prepare(project, warnings)?;
        for (id, (_, path)) in ids.into_iter().zip(inputs) {
            models[id.0].resource = self.load(project, &mut store, id, path, warnings)?;
        }
        Ok((store, models))
    }
}
