//! The flags that commands share.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use motet_base::Result;
use motet_project::config::{File, ModelSpec, ProgramSpec, Word};
use motet_project::{Flags, Project, Subject};

use crate::console::Console;
use crate::generator_flags::GeneratorFlags;
use crate::search_flags::SearchFlags;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// One document on standard output
    Json,
}

#[derive(Args)]
pub struct FormatFlag {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Args)]
pub struct MetamodelFlags {
    /// A metamodel: an .ecore or .emf file, a folder or jar to search, or `ecore`. NAME is what programs write before `!`
    #[arg(short, long, value_name = "[NAME=]FILE")]
    metamodel: Vec<String>,
    /// An .ocl or .evl file. Constraints in a metamodel's annotations always apply
    #[arg(short, long, value_name = "FILE")]
    constraints: Vec<PathBuf>,
}

impl MetamodelFlags {
    /// The project of the nearest motet.toml at or above a file or folder, with these flags.
    pub fn project(&self, console: &Console, near: &Path) -> Result<Project> {
        let metamodel = |text: &String| match text.split_once('=') {
            Some((name, file)) if !console.world.files.is_file(Path::new(text)) => (Some(name.to_owned()), file.into()),
            _ => (None, text.into()),
        };
        let flags =
            Flags { metamodels: self.metamodel.iter().map(metamodel).collect(), constraints: self.constraints.clone() };
        Project::open(console.world.clone(), near, flags)
    }
}

/// `NAME=FILE`.
#[derive(Clone, Debug)]
pub struct NamedFile {
    pub name: String,
    pub path: PathBuf,
}

impl std::str::FromStr for NamedFile {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, path) = text
            .split_once('=')
            .filter(|(name, path)| !name.is_empty() && !path.is_empty())
            .ok_or("expected NAME=FILE")?;
        Ok(NamedFile { name: name.into(), path: path.into() })
    }
}

#[derive(Args)]
pub struct ProgramFlags {
    #[command(flatten)]
    pub metamodels: MetamodelFlags,
    /// An ATL library
    #[arg(long, value_name = "NAME=FILE")]
    lib: Vec<NamedFile>,
    /// An ATL module to superimpose
    #[arg(long, value_name = "FILE")]
    superimpose: Vec<PathBuf>,
    /// A model that the program reads, where that cannot be inferred
    #[arg(long, value_name = "NAME")]
    source: Vec<String>,
    /// A model that the program writes, where that cannot be inferred
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
    #[command(flatten)]
    generator: GeneratorFlags,
}

/// Of each command that searches the inputs of a program.
#[derive(Args)]
pub struct SharedFlags {
    #[command(flatten)]
    pub program: ProgramFlags,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    pub search: SearchFlags,
}

impl SharedFlags {
    pub fn format(&self) -> Format {
        self.format.format
    }

    pub fn project(&self, console: &Console, near: &Path) -> Result<Project> {
        self.program.metamodels.project(console, near)
    }
}

impl ProgramFlags {
    /// The subject that a file or a name from motet.toml stands for. `inputs` and `outputs` add to what is said of it.
    pub fn subject(
        &self,
        project: &Project,
        subject: &Path,
        inputs: &[NamedFile],
        outputs: &[NamedFile],
    ) -> Result<Subject> {
        let name = subject.to_string_lossy();
        if project.config.chain(&name).is_some() {
            return project.subject(&name.as_ref().into());
        }
        Subject::of_program(project, &self.program(project, subject, inputs, outputs)?)
    }

    /// What motet.toml and the flags say of a program.
    pub fn program(
        &self,
        project: &Project,
        subject: &Path,
        inputs: &[NamedFile],
        outputs: &[NamedFile],
    ) -> Result<ProgramSpec> {
        let mut spec = project.program(subject)?;
        self.generator.apply(&mut spec)?;
        spec.libraries.retain(|(name, _)| self.lib.iter().all(|library| library.name != name.text));
        spec.libraries
            .extend(self.lib.iter().map(|library| (Word::from(&*library.name), File::from(library.path.clone()))));
        spec.superimposed.extend(self.superimpose.iter().cloned().map(File::from));
        inputs.iter().for_each(|input| spec.read_from(&input.name, &input.path));
        for name in &self.source {
            ModelSpec::among(&mut spec.sources, name);
        }
        for name in outputs.iter().map(|output| &output.name).chain(&self.target) {
            ModelSpec::among(&mut spec.targets, name);
        }
        Ok(spec)
    }
}
