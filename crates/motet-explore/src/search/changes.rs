//! Programs that change their input.
//!
//! A query reads the input as it is before the run, so it rules a turn out only if the program leaves alone what it
//! reads. The first change of any run is made on an unchanged input, so the search of the paths comes upon it.

use motet_base::Name;
use motet_ir::{Callee, Effect, ExprKind, Op};
use motet_model::{FeatureId, Schema};
use rustc_hash::FxHashSet;

use super::query::Strictness;
use super::{Run, Search, Task, Verdict};
use crate::shadow::Firing;

/// What runs have done to their inputs.
#[derive(Default)]
pub(super) struct Changes {
    attributes: FxHashSet<Name>,
    /// Objects or links, which any query may depend on.
    structure: bool,
}

impl Changes {
    pub fn note(&mut self, Run { input, output, models, .. }: &Run, firings: &[Firing]) {
        let schema = input.schema();
        // A later write may have put the old value back.
        let writes =
            firings.iter().flat_map(Firing::writes).filter(|write| write.object.index() < input.objects().len());
        writes.for_each(|write| self.add(schema, write.feature));
        for resource in models.iter().filter(|model| model.role.is_read()).map(|model| model.resource) {
            self.structure |= !input.descendants_of(resource).eq(output.descendants_of(resource));
        }
        for object in input.objects() {
            if input.class_of(object) != output.class_of(object) {
                self.structure = true;
                continue;
            }
            for &feature in input.class(object).features.iter().filter(|&&feature| !schema[feature].derived) {
                if !input.stored(object, feature).iter().eq(output.stored(object, feature).iter()) {
                    self.add(schema, feature);
                }
            }
        }
    }

    fn add(&mut self, schema: &Schema, feature: FeatureId) {
        match schema[feature].is_reference() {
            true => self.structure = true,
            false => _ = self.attributes.insert(schema[feature].name),
        }
    }
}

impl Search<'_> {
    /// Reopens the turns that only a query has ruled out, where the program changes what that reads.
    pub(super) fn reopen_refuted(&mut self) {
        let is_partial = self.trees.iter().any(|tree| !tree.pending.is_empty());
        if is_partial && !self.refuted.is_empty() && !std::mem::replace(&mut self.has_surveyed, true) {
            // A search of its own leaves the test models of this one as they are.
            let mut survey = Search::new(self.program, self.options);
            survey.work(&Vec::from_iter(0..self.trees.len()));
            self.changes.attributes.extend(survey.changes.attributes);
            self.changes.structure |= survey.changes.structure;
        }
        for task in std::mem::take(&mut self.refuted) {
            if !self.changes.structure && !self.reads_changed_attribute(&task) {
                self.refuted.push(task);
            } else if let Some((_, verdict)) = self.trees[task.rule].failed.get_mut(&task.route) {
                *verdict = Verdict::Unknown("the program changes its input, and may do so before it gets there".into());
            }
        }
    }

    /// A derived feature, and an operation that looks at objects, may read any attribute.
    fn reads_changed_attribute(&self, task: &Task) -> bool {
        let (schema, attributes) = (self.program.schema, &self.changes.attributes);
        if attributes.is_empty() {
            return false;
        }
        let is_changed = |name: &Name| {
            attributes.contains(name) || schema.features().any(|it| schema[it].derived && schema[it].name == *name)
        };
        let looks = |op: &Op| op.effect != Effect::Pure && op.short_name() != "allInstances";
        let query = self.query(task, &task.decisions(), Strictness::Necessary).wanted;
        let (mut pending, mut seen, mut reads) = (vec![&query.body], FxHashSet::default(), false);
        while let Some(code) = pending.pop() {
            code.walk(&mut |expr| {
                let callees = expr.callees().into_iter().filter(|&callee| seen.insert(callee));
                pending.extend(callees.map(|callee| &self.queries.unit[callee].body));
                reads |= match &expr.kind {
                    ExprKind::Property { name, .. } => is_changed(name),
                    ExprKind::Op { op, .. } => looks(op),
                    ExprKind::Dispatch { overloads, .. } => {
                        is_changed(&overloads.name)
                            || overloads.candidates.iter().any(|it| matches!(it.callee, Callee::Op(op) if looks(op)))
                    }
                    _ => false,
                };
            });
        }
        reads
    }
}
