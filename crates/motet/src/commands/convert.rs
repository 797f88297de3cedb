//! `motet convert`.

use std::path::PathBuf;

use clap::Args;
use motet_base::{Changes, Diagnostic, Result, Span};
use motet_project::Project;
use motet_report::diagram;
use motet_report::graph::{Graph, Look};
use motet_suite::Exhibit;

use crate::console::{Console, Status};
use crate::options::MetamodelFlags;

/// The objects in a picture.
const MOST_DRAWN: usize = 300;

#[derive(Args)]
pub struct Convert {
    /// XMI, .ecore, Emfatic (.emf), Flexmi (.flexmi, .yaml) or the object notation (.objects)
    input: PathBuf,
    /// Emfatic if it ends in .emf, the object notation if in .objects, a picture if in .svg or .dot, and otherwise XMI
    output: PathBuf,
    #[command(flatten)]
    metamodels: MetamodelFlags,
}

impl Convert {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let project = self.metamodels.project(console, &self.input)?;
        let mut changes = Changes::default();
        match self.output.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(it) if it == "svg" => changes.write(&self.output, self.draw(console, &project)?.svg().as_bytes())?,
            Some(it) if it == "dot" => changes.write(&self.output, self.draw(console, &project)?.dot().as_bytes())?,
            _ => self.rewrite(console, &project, &mut changes)?,
        }
        changes.commit()?;
        Ok(Status::Fine)
    }

    fn rewrite(&self, console: &Console, project: &Project, changes: &mut Changes) -> Result<()> {
        let mut opened = project.open_models(std::slice::from_ref(&self.input))?;
        console.report_all(&opened.warnings);
        opened.store.set_path(opened.resources[0], self.output.clone());
        project.write_model(&opened.store, opened.resources[0], changes)
    }

    /// A metamodel as a class diagram, and any other model as an object diagram with its violations.
    fn draw(&self, console: &Console, project: &Project) -> Result<Graph> {
        let title = self.input.file_name().unwrap_or_default().to_string_lossy();
        if project.is_metamodel(&self.input) {
            let domain = project.chosen_metamodel(Some(&self.input))?;
            return Ok(diagram::classes(&title, &domain.schema, &domain.metamodels[0].packages, &|_| Look::PLAIN));
        }
        let opened = project.open_models(std::slice::from_ref(&self.input))?;
        console.report_all(&opened.warnings);
        let mut exhibit = Exhibit::new(title.into(), &opened.store, opened.resources[0]);
        exhibit.store = Some(opened.store);
        exhibit.validate(&opened.domain, 0);
        if exhibit.size > MOST_DRAWN {
            let message = format!("only {MOST_DRAWN} of the {} objects are drawn", exhibit.size);
            console.report(&Diagnostic::warning(Span::NONE, message));
        }
        Ok(diagram::objects(&exhibit, MOST_DRAWN))
    }
}
