//! Turning a decision round by changing one attribute. Where that works, it is far cheaper than solving.

use motet_ir::Value;
use motet_model::{DataKind, Datum, Schema};

use super::{Origin, Search, Task};
use crate::shadow::Decision;

impl Search<'_> {
    /// Whether an input that differs in one value meets a task.
    pub(super) fn nudge(&mut self, task: &Task) -> bool {
        let Some(((like, ..), decision)) = task.like.as_ref().zip(task.flipped()) else { return false };
        let Some((object, feature)) = decision.slot.filter(|_| like.origin == Origin::Aimed) else { return false };
        let held = like.run.input.get(object, feature);
        let values = self.program.schema[feature].data_type().map(|ty| candidates(self.program.schema, ty, decision));
        values.into_iter().flatten().filter(|value| *value != held).any(|value| {
            let mut input = like.run.input.clone();
            if input.fits(feature, &value) && input.set(object, feature, value).is_ok() {
                self.absorb(input, Some(task));
            }
            self.trees[task.rule].is_done(task)
        })
    }
}

/// The constants that a decision mentions, and their neighbours.
fn candidates(schema: &Schema, ty: motet_model::DataTypeId, decision: &Decision) -> Vec<Datum> {
    let constants = decision.term.parts().filter_map(|part| part.value()).filter_map(Value::to_datum).take(2);
    match schema[ty].kind {
        DataKind::Bool => vec![true.into(), false.into()],
        DataKind::Enum => constants.chain(schema[ty].literals.iter().take(2).map(|&it| Datum::Enum(it))).collect(),
        DataKind::Int => {
            let near = |number: i32| [number, number.saturating_add(1), number.saturating_sub(1)].map(Datum::Int);
            constants.filter_map(|constant| constant.as_int()).flat_map(near).collect()
        }
        DataKind::String => constants.chain(["a".into(), Datum::Null]).collect(),
        _ => Vec::new(),
    }
}
