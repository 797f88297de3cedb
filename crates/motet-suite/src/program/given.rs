//! The inputs that a test runs its subject on, without running it.

use motet_base::Result;

use super::{Case, ProgramTest};
use crate::Options;
use crate::covering::{Declared, cover, criteria};
use crate::result::Findings;
use crate::stage::Scene;
use crate::syntax::{ClauseKind, Given, Test};

pub(crate) struct Provided {
    pub scene: Scene,
    /// It comes from `given covering`.
    pub is_generated: bool,
}

impl ProgramTest<'_> {
    /// A search by `given any` has no inputs to name.
    pub fn given(&self, test: &Test, case: &Case, declared: &Declared, options: &Options) -> Result<Vec<Provided>> {
        let (scene, closed) = self.inputs.provide(case.sample.as_ref(), &mut Findings::default())?;
        let Some(bounds) = &self.bounds else { return Ok(vec![Provided { scene, is_generated: false }]) };
        let (stage, any, some) = (self.oracle.stage, self.inputs.any.as_slice(), self.inputs.some.as_slice());
        let space = bounds.space(stage, scene, &[some, any].concat(), (!some.is_empty()).then_some(&closed[..]));
        let given = |store| {
            let scene = Scene { store, models: space.models.clone(), named: Vec::new() };
            Provided { scene, is_generated: !any.is_empty() }
        };
        if any.is_empty() {
            return Ok(vec![given(bounds.complete(&space, options)?)]);
        }
        let mut inputs = Vec::new();
        for clause in &test.body.clauses {
            let ClauseKind::Given(_, Given::Covering(words)) = &clause.kind else { continue };
            for criterion in criteria(words)? {
                let covering = cover(stage, self.subject, &space, declared, criterion, &bounds.options(options))?;
                inputs.extend(covering.inputs.into_iter().map(|input| given(input.store)));
            }
        }
        Ok(inputs)
    }
}
