//! A subject's steps one by one.

use std::ops::Range;

use motet_base::{Diagnostic, Limits, Result};
use motet_engine::{Capture, Observer};
use motet_ir::Model;
use motet_model::Store;
use motet_search::Chain;

use super::{Searchable, Subject};
use crate::Run;

impl Subject {
    pub fn step_named(&self, name: &str) -> Result<usize> {
        let names: Vec<_> = self.steps.iter().map(|step| step.name.text.as_str()).collect();
        match (names.iter().position(|own| *own == name), names.iter().filter(|own| **own == name).count()) {
            (Some(step), 1) => Ok(step),
            (Some(_), count) => Err(Diagnostic::plain(format!("`{}` has {count} steps `{name}`", self.name.text))
                .with_help(format!("tell them apart in motet.toml: `{{ program = \"{name}\", name = \"Again\" }}`"))),
            (None, _) => Err(Diagnostic::plain(format!("`{}` has no step `{name}`", self.name.text))
                .with_note(format!("its steps are `{}`", names.join("`, `")))
                .suggesting(name, names)),
        }
    }
}

impl Chain for Searchable<'_> {
    fn step_name(&self, step: usize) -> &str {
        &self.subject.steps[step].name.text
    }

    fn run_steps(
        &self,
        steps: Range<usize>,
        (store, models): (&mut Store, &mut [Model]),
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> motet_search::Run {
        let mut run = Run { limits: Some(limits), ..Run::default() };
        let outcome = self.subject.steps[steps]
            .iter()
            .try_for_each(|step| self.subject.run_step(step, store, models, &mut run, Some(observer)));
        motet_search::Run { outcome, steps: run.steps, output: Capture { printed: run.printed, files: run.files } }
    }
}
