//! Reading features.

use motet_base::{Name, Span};
use motet_ir::{Collection, CollectionKind, Expr, ExprKind, FunctionId, Many, Outcome, Reading, Unit, Value};
use motet_model::{Datum, FeatureId, ObjectId, Single};

use crate::Machine;
use crate::frame::{Flow, Frame};
use crate::word::{Word, hold_text};

impl<'a> Machine<'a> {
    #[inline(never)]
    pub(crate) fn navigate(&mut self, frame: &Frame, expr: &Expr) -> Flow {
        let ExprKind::Property { source, name, reading } = &expr.kind else { return Ok(Word::Null) };
        match self.eval(frame, source)? {
            // What is wrong with reading from null is the source, so that is what an error marks.
            Word::Null => {
                let span = Span { start: expr.span.start, ..source.span.or(expr.span) };
                self.any_property(frame, Word::Null, *name, reading, &span)
            }
            source => self.property(frame, source, *name, reading, &expr.span),
        }
    }

    #[inline(always)]
    pub(crate) fn property(&mut self, frame: &Frame, source: Word, name: Name, reading: &Reading, span: &Span) -> Flow {
        if let Word::Object(object) = source
            && let Some((feature, value)) = self.store.quick_get(object, name)
            && self.definitions.is_none_or(|unit| unit.derivations.is_empty() || self.derivation(feature).is_none())
        {
            return Ok(match value {
                Single::Null => Word::Null,
                Single::Object(target) => Word::Object(target),
                Single::Text(text) => hold_text(&mut self.held, text),
            });
        }
        self.any_property(frame, source, name, reading, span)
    }

    #[inline(never)]
    fn any_property(&mut self, frame: &Frame, source: Word, name: Name, reading: &Reading, span: &Span) -> Flow {
        if let Word::Object(object) = source
            && let Some(feature) = self.store.class(object).feature(name)
        {
            let value = frame.locate(self.read_feature(object, feature, reading), *span)?;
            return Ok(self.hold(value));
        }
        let args = [self.take(source), Value::Symbol(name)];
        self.apply(frame, reading.otherwise, &args, span)
    }

    #[inline]
    pub(crate) fn read_feature(&mut self, object: ObjectId, feature: FeatureId, reading: &Reading) -> Outcome {
        let is_live = || reading.many == Many::Live && self.store.schema()[feature].is_view();
        if self.derivation(feature).is_some() && !is_live() {
            let data = self.derive(object, feature).transpose()?.unwrap_or_default();
            return Ok(self.present(feature, data.into_iter(), reading));
        }
        let schema = self.store.schema();
        Ok(match reading.many {
            _ if !schema[feature].many => (reading.convert)(schema, self.store.get(object, feature)),
            Many::Live => Value::Live(object, feature),
            _ => self.present(feature, self.store.values(object, feature).iter(), reading),
        })
    }

    /// A copy of a feature's values, as the language sees them.
    fn present(&self, feature: FeatureId, data: impl Iterator<Item = Datum>, reading: &Reading) -> Value {
        let schema = self.store.schema();
        let feature = &schema[feature];
        let mut values = data.map(|datum| (reading.convert)(schema, datum));
        let kind = match reading.many {
            _ if !feature.many => return values.next().unwrap_or_default(),
            Many::Copy(kind) => kind,
            Many::Live => CollectionKind::of(true, feature.unique),
            Many::AsDeclared => CollectionKind::of(feature.ordered, feature.unique),
        };
        match feature.kind {
            // Only containment rules out the repeats that a file may have in a unique feature.
            motet_model::FeatureKind::Containment => {
                Collection::from_distinct(kind, reading.equality, values.collect()).into()
            }
            _ => Collection::new(kind, reading.equality, values).into(),
        }
    }

    #[inline]
    fn derivation(&self, feature: FeatureId) -> Option<(&'a Unit, FunctionId)> {
        let definitions = self.definitions?;
        Some((definitions, *definitions.derivations.get(&feature)?))
    }

    /// The values of a feature that the metamodel derives in OCL, or `None` for any other feature.
    pub fn derive(&mut self, object: ObjectId, feature: FeatureId) -> Option<Outcome<Vec<Datum>>> {
        let (unit, function) = self.derivation(feature)?;
        Some(self.call(unit, &unit[function], [object.into()]).map(|value| {
            let items = value.items(self.store).unwrap_or_else(|| [value].into());
            items.iter().filter_map(Value::to_datum).filter(|datum| !datum.is_null()).collect()
        }))
    }
}
