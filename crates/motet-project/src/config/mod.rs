//! What `motet.toml` says. Paths are joined to the file's folder as they are read.

mod read;

use std::path::PathBuf;
use std::time::Duration;

pub use motet_acceleo::Dialect;
use motet_base::Span;

pub const FILE_NAME: &str = "motet.toml";

/// Stands for Ecore itself where a metamodel's file is asked for.
pub const ECORE: &str = "ecore";

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// Globs, relative to the project's root. Without them, every `.motet` file below it is a test file.
    pub tests: Option<Vec<Word>>,
    pub metamodels: Vec<MetamodelSpec>,
    pub programs: Vec<ProgramSpec>,
    pub chains: Vec<ChainSpec>,
    pub tools: Vec<ToolSpec>,
    /// Java classes, each with the `.eol` or `.ocl` file that stands in for it.
    pub stand_ins: Vec<(Word, File)>,
    /// Jars, and folders of classes or of their sources. Without it, no JVM is ever started.
    pub classpath: Option<Vec<File>>,
    /// How long one call into the JVM may take.
    pub java_timeout: Option<Duration>,
}

/// A string, with the place that gave it. One from the command line has none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub path: PathBuf,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MetamodelSpec {
    pub name: Word,
    /// Files, folders or jars to search, or [`ECORE`].
    pub files: Vec<File>,
    pub constraints: Vec<File>,
    /// The UML profiles whose stereotypes its models may have.
    pub profiles: Vec<File>,
}

#[derive(Clone, Debug)]
pub struct ProgramSpec {
    pub name: Word,
    pub code: Code,
    pub libraries: Vec<(Word, File)>,
    pub superimposed: Vec<File>,
    /// Violations that its output may have: `Class.feature`, or an invariant's name.
    pub allow: Vec<Word>,
    /// In the order that the program sees them. What is left out is inferred from the program.
    pub sources: Vec<ModelSpec>,
    pub targets: Vec<ModelSpec>,
    /// Sources that are the same in every run.
    pub fixed: Vec<(Word, File)>,
    /// How long a command may run.
    pub timeout: Option<Duration>,
    pub generator: GeneratorSpec,
}

/// What only an Acceleo module has.
#[derive(Clone, Debug, Default)]
pub struct GeneratorSpec {
    /// The template to start with, in the place of those marked `@main`.
    pub main: Option<Word>,
    pub dialect: Option<Dialect>,
    /// Without any, those beside the module are read.
    pub properties: Vec<File>,
}

#[derive(Clone, Debug)]
pub enum Code {
    File(File),
    /// A black box: a program and its arguments, with `{MODEL}` and `{out-dir}` to fill in.
    Command(Vec<Word>),
}

#[derive(Clone, Debug)]
pub struct ModelSpec {
    pub name: Word,
    pub metamodel: Option<Word>,
    /// A file that is known to be such a model, which tells the metamodel when nothing else does.
    pub sample: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct ChainSpec {
    pub name: Word,
    pub steps: Vec<StepSpec>,
}

#[derive(Clone, Debug)]
pub struct StepSpec {
    pub program: Word,
    /// The program's, unless the step has its own.
    pub name: Word,
    /// A model of the program, and the chain's name for it.
    pub inputs: Vec<(Word, Word)>,
    pub outputs: Vec<(Word, Word)>,
}

/// An outside command that tests can run on generated files.
#[derive(Clone, Debug)]
pub struct ToolSpec {
    pub name: Word,
    pub program: Word,
    /// With `{files}`, `{out-dir}` and `{scratch}` to fill in.
    pub arguments: Vec<Word>,
    pub timeout: Option<Duration>,
    /// An earlier tool that must have succeeded on the same files, as a compiler must before tests run.
    pub after: Option<Word>,
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Word { text: text.into(), span: Span::NONE }
    }
}

impl From<PathBuf> for File {
    fn from(path: PathBuf) -> Self {
        File { path, span: Span::NONE }
    }
}

impl File {
    pub fn is_ecore_itself(&self) -> bool {
        self.path.as_os_str() == ECORE
    }

    /// In lower case, without the dot.
    pub fn extension(&self) -> String {
        extension(&self.path)
    }
}

pub(crate) fn extension(path: &std::path::Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl MetamodelSpec {
    /// One with no constraints and no profiles.
    pub fn new(name: Word, files: Vec<File>) -> Self {
        MetamodelSpec { name, files, constraints: Vec::new(), profiles: Vec::new() }
    }
}

impl Code {
    /// A black box has none.
    pub fn file(&self) -> Option<&File> {
        if let Code::File(file) = self { Some(file) } else { None }
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.file().is_some_and(|file| file.extension() == extension)
    }
}

impl StepSpec {
    /// A step of which nothing is said but its program.
    pub fn new(program: Word) -> Self {
        StepSpec { name: program.clone(), program, inputs: Vec::new(), outputs: Vec::new() }
    }
}

impl ProgramSpec {
    /// A program of which nothing is said but its code.
    pub fn new(name: Word, code: Code) -> Self {
        let (libraries, fixed, superimposed, allow, sources, targets, generator) = Default::default();
        ProgramSpec { name, code, libraries, superimposed, allow, sources, targets, fixed, timeout: None, generator }
    }

    pub fn is_generator(&self) -> bool {
        self.code.has_extension("mtl")
    }
}

impl ModelSpec {
    pub fn named(name: &str) -> Self {
        ModelSpec { name: name.into(), metamodel: None, sample: None }
    }
}

impl Config {
    pub fn metamodel(&self, name: &str) -> Option<&MetamodelSpec> {
        self.metamodels.iter().find(|metamodel| metamodel.name.text == name)
    }

    pub fn program(&self, name: &str) -> Option<&ProgramSpec> {
        self.programs.iter().find(|program| program.name.text == name)
    }

    pub fn chain(&self, name: &str) -> Option<&ChainSpec> {
        self.chains.iter().find(|chain| chain.name.text == name)
    }

    /// Whether a program or a chain has this name.
    pub fn has_subject(&self, name: &str) -> bool {
        self.subject_names().any(|known| known == name)
    }

    /// The names of the programs and chains.
    pub fn subject_names(&self) -> impl Iterator<Item = &str> {
        let programs = self.programs.iter().map(|program| &program.name);
        programs.chain(self.chains.iter().map(|chain| &chain.name)).map(|name| name.text.as_str())
    }
}
