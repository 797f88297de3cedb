//! What is wrong with a document, and which metamodels it speaks of. No program under test is run.

use std::path::Path;
use std::sync::Arc;

use motet_base::{Diagnostic, Result, Severity, Span, World};
use motet_epsilon::Language;
use motet_project::config::{self, Code, File, MetamodelSpec};
use motet_project::{Domain, Flags, Opened, Project, Searchable, Step, Subject};
use motet_search::check::statics;
use motet_suite::{Listed, Suite};

use crate::buffers::Buffers;
use crate::vocabulary::Vocabulary;

/// A model may have a violation for each of its objects.
const MOST_DIAGNOSTICS: usize = 200;

#[derive(Default)]
pub(crate) struct Analysis {
    /// Each with what led to it in the document, if it may lie in another file.
    pub diagnostics: Vec<(Diagnostic, Span)>,
    pub vocabulary: Option<Vocabulary>,
    pub cases: Vec<Listed>,
}

struct Analyst<'a> {
    project: &'a Project,
    path: &'a Path,
    text: &'a str,
    found: Analysis,
    /// The metamodels that the document is known to use.
    domains: Vec<Domain>,
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn analyse(buffers: &Buffers, world: &Arc<World>, path: &Path, text: &str) -> Analysis {
    let syntax = syntax_errors(world, path);
    let is_readable = syntax.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
    let mut found = Analysis::default();
    syntax.into_iter().for_each(|diagnostic| found.add(diagnostic, Span::NONE));
    let look: fn(&mut Analyst) -> Result<()> = match extension(path).as_str() {
        _ if path.ends_with(config::FILE_NAME) => |it| it.configuration(),
        "motet" => |it| it.tests(),
        "atl" | "etl" | "eol" | "egl" | "egx" | "mtl" => |it| it.program(),
        "ocl" | "evl" => |it| it.constraints(),
        "ecore" | "emf" => |it| it.metamodel(),
        "xmi" | "uml" | "flexmi" | "objects" => |it| it.model(),
        "java" => return found,
        // A model's extension is often its metamodel's name, and Flexmi may be any XML or YAML.
        _ if text.contains("http://www.omg.org/XMI") || text.contains("?nsuri") => |it| it.model(),
        _ => return found,
    };
    let project = match Project::open(world.clone(), path, Flags::default()) {
        Ok(project) => project,
        Err(error) => {
            found.add(error, Span::NONE);
            return found;
        }
    };
    let mut analyst = Analyst { project: &project, path, text, found, domains: Vec::new() };
    if is_readable && let Err(error) = look(&mut analyst) {
        analyst.found.add(error, Span::NONE);
    }
    analyst.found.vocabulary = analyst.vocabulary(buffers);
    analyst.found
}

/// Of the languages that can be parsed with nothing else at hand. Loading finds those of the others.
fn syntax_errors(world: &World, path: &Path) -> Vec<Diagnostic> {
    let (limits, source) = (world.limits, || world.read(path));
    let parsed = match (extension(path).as_str(), Language::of(path)) {
        (_, Some(language)) => source().and_then(|it| motet_epsilon::syntax::parse(&it, language, limits)).map(drop),
        ("motet", _) => source().and_then(|it| motet_suite::parse(&it, limits)).map(drop),
        ("atl", _) => source().and_then(|it| motet_atl::parse_file(&it, limits)).map(drop),
        ("ocl", _) => source().and_then(|it| motet_ocl::parse_document(&it, limits)).map(drop),
        ("java", _) => {
            let sources = motet_java::Sources::read(world, &[path.to_owned()]);
            return sources.map_or_else(|errors| errors, |sources| sources.warnings().cloned().collect());
        }
        _ => Ok(()),
    };
    parsed.err().into_iter().collect()
}

impl Analysis {
    fn add(&mut self, diagnostic: Diagnostic, cause: Span) {
        if self.diagnostics.len() < MOST_DIAGNOSTICS {
            self.diagnostics.push((diagnostic, cause));
        }
    }
}

impl Analyst<'_> {
    fn is_this(&self, path: &Path) -> bool {
        self.project.world.files.identity(path) == self.path
    }

    fn is_here(&self, span: Span) -> bool {
        self.project.world.source(span.file).is_some_and(|source| self.is_this(&source.path))
    }

    fn configuration(&mut self) -> Result<()> {
        let (project, config) = (self.project, &self.project.config);
        let metamodels = config.metamodels.iter().map(|spec| (&spec.name, project.metamodel(&spec.name).err()));
        let subjects = config.programs.iter().map(|spec| &spec.name).chain(config.chains.iter().map(|spec| &spec.name));
        for (name, error) in metamodels.chain(subjects.map(|name| (name, project.subject(name).err()))) {
            error.into_iter().for_each(|error| self.found.add(error, name.span));
        }
        project.test_files(&project.root).map(drop)
    }

    fn tests(&mut self) -> Result<()> {
        let mistakes = match Suite::load(self.project, &[self.path.to_owned()]) {
            Ok(suite) => {
                self.found.cases = suite.list().into_iter().filter(|case| self.is_here(case.test)).collect();
                suite.mistakes()
            }
            Err(errors) => errors,
        };
        mistakes.into_iter().for_each(|mistake| self.found.add(mistake, Span::NONE));
        Ok(())
    }

    /// A file is judged as a part of the project's programs. Without those it may lack what an importer would supply.
    fn program(&mut self) -> Result<()> {
        let project = self.project;
        let mut is_used = false;
        for spec in &project.config.programs {
            let is_main = matches!(&spec.code, Code::File(file) if self.is_this(&file.path));
            match Subject::of_program(project, spec) {
                Ok(subject) if is_main || self.has_code_here(&subject) => self.check(&subject, Severity::Error)?,
                Err(error) if is_main || self.is_here(error.span) => self.found.add(error, Span::NONE),
                _ => continue,
            }
            is_used = true;
        }
        if is_used {
            return Ok(());
        }
        match (extension(self.path).as_str(), Subject::of_program(project, &project.program(self.path)?)) {
            ("atl" | "etl" | "mtl", Ok(subject)) => self.check(&subject, Severity::Warning)?,
            (_, Ok(subject)) => self.domains.push(subject.domain),
            ("mtl", Err(error)) if !error.span.is_none() => return Err(error),
            // The file is judged on its own, though another may import it and supply what it lacks.
            ("atl" | "etl", Err(error)) => return Err(error.into_warning()),
            _ => {}
        }
        Ok(())
    }

    fn has_code_here(&self, subject: &Subject) -> bool {
        let units = subject.steps.iter().filter_map(Step::unit);
        units.flat_map(|unit| unit.all_functions()).any(|function| self.is_here(function.span))
    }

    /// Adds what `motet check` finds with no input.
    fn check(&mut self, subject: &Subject, severity: Severity) -> Result<()> {
        self.domains.push(subject.domain.clone());
        for mut fault in statics::faults(&Searchable::new(self.project, subject, &mut Vec::new())?) {
            if self.is_here(fault.span) {
                fault.severity = fault.severity.min(severity);
                self.found.add(fault, Span::NONE);
            }
        }
        Ok(())
    }

    fn constraints(&mut self) -> Result<()> {
        let has_it = |spec: &&MetamodelSpec| spec.constraints.iter().any(|file: &File| self.is_this(&file.path));
        let specs: Vec<_> = self.project.config.metamodels.iter().filter(has_it).collect();
        for spec in &specs {
            self.domains.push(self.project.metamodel(&spec.name)?);
        }
        if specs.is_empty() && extension(self.path) == "ocl" {
            self.with_imported_metamodel().map_err(Diagnostic::into_warning)?;
        }
        Ok(())
    }

    fn with_imported_metamodel(&mut self) -> Result<()> {
        let world = &self.project.world;
        let imports = motet_ocl::parse_document(&*world.read(self.path)?, world.limits)?.imports;
        let mut files = imports.iter().map(|import| self.path.with_file_name(&import.uri));
        if let Some(file) = files.find(|file| self.project.is_metamodel(file) && world.files.is_file(file)) {
            let flags = Flags { constraints: vec![self.path.to_owned()], ..Flags::default() };
            self.domains.push(Project::open(world.clone(), self.path, flags)?.chosen_metamodel(Some(&file))?);
        }
        Ok(())
    }

    /// It is a model of Ecore, and may have OCL in its annotations.
    fn metamodel(&mut self) -> Result<()> {
        self.model()?;
        self.domains = vec![self.project.chosen_metamodel(Some(self.path))?];
        Ok(())
    }

    fn model(&mut self) -> Result<()> {
        let Opened { mut store, resources, domain, warnings } = self.project.open_models(&[self.path.to_owned()])?;
        warnings.into_iter().for_each(|warning| self.found.add(warning, Span::NONE));
        let violations = domain.validate(&mut store, resources[0], 0);
        self.domains.push(domain);
        for violation in violations.map_err(|fault| fault.diagnostic)?.iter().take(MOST_DIAGNOSTICS) {
            self.found.add(violation.diagnostic(&self.project.world), Span::NONE);
        }
        Ok(())
    }

    /// A test file may speak of any subject that it names. Any other file falls back on the project's metamodels.
    fn vocabulary(&mut self, buffers: &Buffers) -> Option<Vocabulary> {
        let (project, is_of_tests) = (self.project, extension(self.path) == "motet");
        let (world, mut domains) = (project.world.clone(), std::mem::take(&mut self.domains));
        if !domains.is_empty() {
            return Some(Vocabulary { world, domains, is_guessed: false });
        }
        let named = project.config.subject_names().filter(|name| is_of_tests && self.text.contains(name));
        domains.extend(named.filter_map(|name| Some(project.subject(&name.into()).ok()?.domain)));
        domains.extend(metamodels(project));
        let broken = project.config.metamodels.iter().filter(|spec| project.metamodel(&spec.name).is_err());
        let suspects: Vec<_> = broken.flat_map(|spec| &spec.constraints).collect();
        if suspects.is_empty() {
            return (!domains.is_empty()).then_some(Vocabulary { world, domains, is_guessed: !is_of_tests });
        }
        // A half-written constraint must not hide the classes that it is about.
        let mut blanked = buffers.clone();
        blanked.0.extend(suspects.iter().map(|file| (world.files.identity(&file.path), "".into())));
        let project = Project::open(blanked.world(world.limits), self.path, Flags::default()).ok()?;
        Some(Vocabulary { domains: metamodels(&project).collect(), world: project.world.clone(), is_guessed: true })
    }
}

fn metamodels(project: &Project) -> impl Iterator<Item = Domain> {
    project.config.metamodels.iter().filter_map(|spec| project.metamodel(&spec.name).ok())
}
