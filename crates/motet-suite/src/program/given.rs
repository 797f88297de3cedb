//! The inputs that a test runs its subject on, without running it.

use motet_base::Result;
use motet_search::Space;

use super::{Case, ProgramTest};
use crate::Options;
use crate::covering::{Declared, cover, criteria};
use crate::result::Findings;
use crate::stage::Scene;
use crate::syntax::{ClauseKind, Given, Test};

pub(crate) struct Provided {
    pub inputs: Vec<Scene>,
    pub is_generated: bool,
    /// What `given covering` chose them from, unless the test gives a part of each itself.
    pub space: Option<Space>,
}

impl ProgramTest<'_> {
    /// A search by `given any` has no inputs to name.
    pub fn given(&self, test: &Test, case: &Case, declared: &Declared, options: &Options) -> Result<Provided> {
        let (scene, closed) = self.inputs.provide(case.sample.as_ref(), &mut Findings::default())?;
        let written = |input| Provided { inputs: vec![input], is_generated: false, space: None };
        let Some(bounds) = &self.bounds else { return Ok(written(scene)) };
        let has_named = !scene.named.is_empty();
        let (stage, any, some) = (self.oracle.stage, self.inputs.any.as_slice(), self.inputs.some.as_slice());
        let space = self.space(bounds, scene, &closed);
        let given = |store| Scene { store, models: space.models.clone(), named: Vec::new() };
        if any.is_empty() {
            return Ok(written(given(bounds.complete(&space, options)?)));
        }
        let mut inputs = Vec::new();
        for clause in &test.body.clauses {
            let ClauseKind::Given(_, Given::Covering(words)) = &clause.kind else { continue };
            for criterion in criteria(words)? {
                let covering = cover(stage, self.subject, &space, declared, criterion, &bounds.options(options))?;
                inputs.extend(covering.inputs.into_iter().map(|input| given(input.store)));
            }
        }
        let is_whole = !inputs.is_empty() && some.is_empty() && !has_named;
        Ok(Provided { inputs, is_generated: true, space: is_whole.then_some(space) })
    }
}
