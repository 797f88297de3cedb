//! A subject's steps one by one.

use std::ops::Range;
use std::path::Path;

use motet_base::{Diagnostic, Limits, Result};
use motet_engine::Observer;
use motet_ir::Model;
use motet_model::Store;
use motet_search::Chain;

use super::{Searchable, Subject};
use crate::{Project, Run};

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

impl Searchable<'_> {
    /// A model's file as a valid input, of a subject that has just one.
    pub fn input(&self, project: &Project, path: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Store> {
        let [free] = &self.space.inputs[..] else {
            let (name, count) = (&self.subject.name.text, self.space.inputs.len());
            return Err(Diagnostic::plain(format!("an input of `{name}` has {count} models, so one file is none")));
        };
        let mut store = self.space.base.clone();
        let read = self.subject.load(project, &mut store, free.model, path, warnings)?;
        store.roots(read).collect::<Vec<_>>().into_iter().for_each(|root| store.add_root(free.resource, root));
        match self.space.violations(&mut store).map_err(|fault| fault.diagnostic)?.into_iter().next() {
            None => Ok(store),
            Some(it) => {
                Err(Diagnostic::error(it.span, format!("`{}` is no valid input: {}", path.display(), it.message)))
            }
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
        run.into_searched(outcome)
    }
}
