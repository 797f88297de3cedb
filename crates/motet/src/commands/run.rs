//! `motet run`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use motet_base::{Changes, Diagnostic, Result};
use motet_ir::ModelId;
use motet_project::Subject;

use crate::console::{Console, Status, Stdout};
use crate::options::{NamedFile, ProgramFlags};

#[derive(Args)]
pub struct Run {
    /// A file, or the name of a program or chain in motet.toml
    program: PathBuf,
    /// A model to read. Epsilon looks an unqualified type up in the first
    #[arg(long = "in", value_name = "NAME=FILE")]
    inputs: Vec<NamedFile>,
    /// A model to write. With the NAME of an input, that model is changed in place and saved here
    #[arg(long = "out", value_name = "NAME=FILE")]
    outputs: Vec<NamedFile>,
    /// Where generated text goes, and the models that no --out names
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Run an ATL module's graph productions in place of its rules
    #[arg(long)]
    productions: bool,
    #[command(flatten)]
    flags: ProgramFlags,
}

impl Run {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let project = self.flags.metamodels.project(console, &self.program)?;
        let subject = self.flags.subject(&project, &self.program, &self.inputs, &self.outputs)?;
        let inputs: Vec<_> = self.inputs.iter().map(|input| (input.name.as_str(), input.path.as_path())).collect();
        let outputs = self.destinations(&subject)?;
        let advice = |name: &str| format!("add `--in {name}=FILE`");
        let (mut store, mut models) =
            console.with_warnings(|warnings| subject.prepare_with(&project, &inputs, warnings, advice))?;

        let mut out = BufWriter::new(Stdout);
        let mut run =
            motet_project::Run { folder: self.out_dir.as_deref(), echo: Some(&mut out), ..Default::default() };
        let outcome = match self.productions {
            true => super::productions::rewrite(console, &subject, &mut store, &mut models)?,
            false => subject.run(&mut store, &mut models, &mut run, None),
        };
        let _ = run.echo.take().map(Write::flush);
        console.report_all(&run.warnings);
        if let Err(fault) = outcome {
            return Ok(console.fail(&fault));
        }

        let mut changes = Changes::default();
        outputs.iter().for_each(|(id, path)| store.set_path(models[id.0].resource, path.clone()));
        for (id, _) in &outputs {
            project.write_model(&store, models[id.0].resource, &mut changes)?;
        }
        match (&self.out_dir, run.files.keys().next()) {
            (Some(folder), _) => run.stage_files(folder, &mut changes)?,
            (None, Some(file)) => {
                let homeless =
                    Diagnostic::plain(format!("the program generates `{file}`, and there is no output folder"));
                return Err(homeless.with_help("add `--out-dir DIR`"));
            }
            (None, None) => {}
        }
        changes.commit()?;
        for unsaved in subject.outputs().filter(|id| outputs.iter().all(|(saved, _)| saved != id)) {
            let name = models[unsaved.0].name;
            let warning = Diagnostic::warning(motet_base::Span::NONE, format!("the model `{name}` was not saved"));
            console.report(&warning.with_help(format!("add `--out {name}=FILE`")));
        }
        if run.files.is_empty() && project.program(&self.program).is_ok_and(|spec| spec.is_generator()) {
            let warning =
                Diagnostic::warning(motet_base::Span::NONE, format!("`{}` generated no file", subject.name.text));
            console.report(&warning.with_note(
                "a main template runs on the objects of its parameter's type, and text outside a `[file]` is dropped",
            ));
        }
        // Freeing a large model object by object would take a tenth of the run.
        std::mem::forget(store);
        Ok(Status::Fine)
    }

    /// The models to save, each with its file.
    fn destinations(&self, subject: &Subject) -> Result<Vec<(ModelId, PathBuf)>> {
        let named = self.outputs.iter().map(|output| Ok((subject.model_named(&output.name)?, output.path.clone())));
        let mut destinations = named.collect::<Result<Vec<_>>>()?;
        for id in subject.outputs() {
            if let Some(folder) = self.out_dir.as_ref().filter(|_| destinations.iter().all(|(named, _)| *named != id)) {
                destinations.push((id, folder.join(format!("{}.xmi", subject.all_models[id.0].name))));
            }
        }
        Ok(destinations)
    }
}
