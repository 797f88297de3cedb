//! Running a program.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::{Error, Model, Project, Result};

/// What a program left. None of it is on the disk yet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The models that it wrote, by the names that it has for them.
    pub models: BTreeMap<String, Model>,
    /// The files that it generated, by their paths from the output folder, with `/` between the parts.
    pub files: BTreeMap<String, Vec<u8>>,
    /// What it printed to standard output.
    pub printed: String,
    /// Each as the command line prints it.
    pub warnings: Vec<String>,
}

impl Project {
    /// Runs a program's file, or a program or chain that `motet.toml` names, on a file for each model that it reads.
    /// As in Eclipse, neither input nor output is validated. A generator starts with an empty output folder.
    ///
    /// ```
    /// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
    /// # let folder = tempfile::tempdir()?;
    /// let project = motet::Project::open("examples/families")?;
    /// let run = project.run("F2P", &[("Families", "examples/families/models/sample.xmi".as_ref())])?;
    /// let persons = &run.models["Persons"];
    /// assert!(persons.validate()?.is_empty());
    /// persons.save(folder.path().join("persons.xmi"))?;
    /// # assert_eq!(project.load(folder.path().join("persons.xmi"))?.to_string(), persons.to_string());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(&self, program: impl AsRef<Path>, inputs: &[(&str, &Path)]) -> Result<Run> {
        let (program, mut warnings) = (program.as_ref(), Vec::new());
        let subject = self.attempt(|| self.inner.subject_reading(program, inputs))?;
        let advice = |name: &str| format!("add `(\"{name}\", FILE)` to the inputs");
        let (mut store, mut models) =
            self.attempt(|| subject.prepare_with(&self.inner, inputs, &mut warnings, advice))?;
        let (files, printed) = self.install(|| {
            let mut run = motet_project::Run::default();
            subject.run(&mut store, &mut models, &mut run, None).map_err(|fault| Error::new(self.world(), fault))?;
            let file = |name: &String| (name.clone(), run.bytes_of(name).unwrap_or_default().to_vec());
            let files = run.files.keys().map(file).collect();
            warnings.append(&mut run.warnings);
            Ok((files, run.printed))
        })?;
        let (store, domain) = (Arc::new(store), Arc::new(subject.domain.clone()));
        let model = |id: motet_ir::ModelId| {
            let (project, store, domain) = (self.clone(), store.clone(), domain.clone());
            let (resource, metamodel) = (models[id.0].resource, subject.all_models[id.0].metamodel);
            (models[id.0].name.to_string(), Model { project, store, resource, domain, metamodel, warnings: Vec::new() })
        };
        Ok(Run { models: subject.outputs().map(model).collect(), files, printed, warnings: self.rendered(&warnings) })
    }
}
