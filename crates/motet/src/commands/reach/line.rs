//! `--line FILE:LINE`: which chain and which of its steps are meant.

use std::path::PathBuf;

use motet_base::{Diagnostic, FileId, Result};
use motet_project::config::ProgramSpec;
use motet_project::{Action, Project, Subject};
use motet_search::reach::{Aim, mark_line};

use crate::options::ProgramFlags;

#[derive(Clone)]
pub struct Line {
    pub file: PathBuf,
    number: usize,
}

impl std::str::FromStr for Line {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let line = |(file, number): (&str, &str)| Some(Line { file: file.into(), number: number.parse().ok()? });
        text.rsplit_once(':')
            .and_then(line)
            .filter(|line| line.number > 0)
            .ok_or("expected FILE:LINE, such as CMG.atl:12")
    }
}

impl std::fmt::Display for Line {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.number)
    }
}

impl Line {
    /// The subject, with the line marked in it, and at least one aim: one for each step that has the line.
    pub fn aims(
        &self,
        project: &Project,
        flags: &ProgramFlags,
        chosen: Option<&str>,
    ) -> Result<(Subject, Vec<Aim<'static>>)> {
        let world = &project.world;
        let lines = world.read(&self.file)?.text.lines().count();
        if self.number > lines {
            return Err(Diagnostic::plain(format!("`{}` ends at line {lines}", self.file.display())));
        }
        let name = chosen.map_or_else(|| self.only_subject(project), |name| Ok(name.into()))?;
        let mut subject = flags.subject(project, &name, &[], &[])?;
        let identity = world.files.identity(&self.file);
        let is_meant = |file: FileId| world.source(file).is_some_and(|it| world.files.identity(&it.path) == identity);
        let mut aims = Vec::new();
        for (index, step) in subject.steps.iter_mut().enumerate() {
            if let Action::Unit(unit) = &mut step.action {
                aims.extend(mark_line(unit, world, &is_meant, self.number).map(|point| Aim::point(index, point)));
            }
        }
        if aims.is_empty() {
            return Err(Diagnostic::plain(format!("no code of `{}` starts at {self}", subject.name.text))
                .with_help("give the first line of a rule, a helper, a statement or an expression"));
        }
        Ok((subject, aims))
    }

    /// The one chain that runs the file. Without any it is the one program that has it, or else the file itself.
    fn only_subject(&self, project: &Project) -> Result<PathBuf> {
        let (files, config) = (&project.world.files, &project.config);
        let has_it = |program: &ProgramSpec| {
            let own = program.code.file();
            let mut all = own.into_iter().chain(program.libraries.iter().map(|it| &it.1)).chain(&program.superimposed);
            all.any(|file| files.identity(&file.path) == files.identity(&self.file))
        };
        let runs_it = |name: &str| config.program(name).is_some_and(has_it);
        let chains = config.chains.iter().filter(|chain| chain.steps.iter().any(|step| runs_it(&step.program.text)));
        let mut names: Vec<_> = chains.map(|chain| chain.name.text.as_str()).collect();
        if names.is_empty() {
            names.extend(config.programs.iter().filter(|it| has_it(it)).map(|it| it.name.text.as_str()));
        }
        match names[..] {
            [] => Ok(self.file.clone()),
            [only] => Ok(only.into()),
            [first, ..] => {
                Err(Diagnostic::plain(format!("`{}` is part of `{}`", self.file.display(), names.join("`, `")))
                    .with_help(format!("name one: `motet reach {first} --line {self}`")))
            }
        }
    }
}
