//! Writing `motet.toml` and a first test for an existing project.

mod ant;
mod element;
mod launch;
mod modules;
mod samples;
mod services;
mod survey;
mod text;
mod wiring;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Diagnostic, Result, Span, World, normalize};

use crate::config::{Config, FILE_NAME};
use crate::discovery::nearby::MOST_ENTRIES;
use crate::{Flags, Project};
use samples::Samples;
use survey::Survey;

/// The folder of the first tests, under the project's.
const TESTS: &str = "tests";

/// New files for a project. None of them exists yet, and nothing has been written.
#[derive(Default)]
pub struct Proposal {
    /// `motet.toml`, unless there is one.
    pub config: Option<(PathBuf, String)>,
    /// Tests that pass once their snapshots are stored.
    pub tests: Vec<(PathBuf, String)>,
    /// Warnings about what could not be worked out.
    pub gaps: Vec<Diagnostic>,
}

/// Works out a project from the files in and below a folder. Its programs are run on its models, in memory.
pub fn propose(world: &Arc<World>, folder: &Path) -> Result<Proposal> {
    let (folder, mut proposal) = (normalize(folder), Proposal::default());
    if !world.files.is_dir(&folder) {
        return Err(Diagnostic::plain(format!("`{}` is no folder", folder.display())));
    }
    let survey = Survey::new(world, &folder);
    if survey.is_cut_short {
        proposal.gap(format!("the folder is large, so only its first {MOST_ENTRIES} files were looked at"), None);
    }
    let config_path = folder.join(FILE_NAME);
    let services = services::Services::of(&survey);
    let config = if is_taken(world, &config_path) {
        Config::read(world, &config_path)?
    } else {
        let wired = wiring::wire(&survey, &mut proposal);
        proposal.config = Some((config_path, text::config(&wired, &services, &survey)));
        wired.config
    };
    proposal.gaps.extend(services.warning().filter(|_| config.classpath.is_none() && config.stand_ins.is_empty()));
    let project = Project::new(world.clone(), folder, true, config, Flags::default());
    proposal.add_tests(&project, &survey);
    Ok(proposal)
}

fn is_taken(world: &World, path: &Path) -> bool {
    world.files.is_file(path) || world.files.is_dir(path) || world.files.is_link(path)
}

impl Proposal {
    /// A warning, with the place, the words and the help of the error behind it.
    fn gap(&mut self, message: String, cause: Option<Diagnostic>) {
        let mut warning = Diagnostic::warning(Span::NONE, message);
        if let Some(cause) = cause {
            warning.message = format!("{}: {}", warning.message, cause.message);
            (warning.span, warning.notes, warning.help) = (cause.span, cause.notes.clone(), cause.help.clone());
        }
        self.gaps.push(warning);
    }

    /// One test file for each program and chain or, with none of those, for each metamodel.
    fn add_tests(&mut self, project: &Project, survey: &Survey) {
        let (config, folder) = (&project.config, project.root.join(TESTS));
        let samples = Samples::new(project, survey);
        let has_programs = !config.programs.is_empty();
        let names: Vec<_> = match has_programs {
            true => config.subject_names().collect(),
            false => config.metamodels.iter().map(|metamodel| metamodel.name.text.as_str()).collect(),
        };
        for name in names {
            let stem = wiring::identifier(name);
            let path = folder.join(format!("{stem}.motet"));
            let is_new = self.tests.iter().all(|(other, _)| *other != path);
            if !is_new
                || is_taken(&project.world, &path)
                || is_taken(&project.world, &folder.join("snapshots").join(stem))
            {
                continue;
            }
            let text = match has_programs {
                true => samples.trials(name, self).map(|trials| text::program_tests(project, name, &trials, &folder)),
                false => samples.bare_object(name).map(|class| text::metamodel_test(name, &class)),
            };
            match text {
                Ok(text) => self.tests.push((path, text)),
                Err(error) => self.gap(format!("`{name}` got no test"), Some(error)),
            }
        }
    }
}
