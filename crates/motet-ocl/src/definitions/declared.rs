//! What a class itself declares, in its metamodel and in OCL.

use motet_base::{Name, Span};
use motet_ir::{ExprKind, Purpose, TypeTest};
use motet_model::{ClassId, FeatureId, Store, ecore};

use super::Definitions;

/// A feature or an operation that a class introduces, or gives a body of its own.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub name: Name,
    pub is_operation: bool,
    pub span: Span,
}

impl Definitions {
    /// A class's features, its operations, and then its bodies in OCL. A name may be among several of those.
    pub fn declared_by(&self, class: ClassId) -> Vec<Declaration> {
        let (schema, store) = (&self.0.schema, Store::new(self.0.schema.clone()));
        let redefined = schema[class].features.iter().filter(|&&feature| self.derives_anew(class, feature));
        let features = schema[class].own_features.iter().chain(redefined).map(|&feature| Declaration {
            name: schema[feature].name,
            is_operation: false,
            span: store.span(schema[feature].object),
        });
        let operations = store.stored(schema[class].object, ecore::OPERATIONS).into_objects().map(|operation| {
            let name = Name::new(store.text(operation, ecore::NAME).unwrap_or_default());
            Declaration { name, is_operation: true, span: store.span(operation) }
        });
        let mut bodies: Vec<_> = (self.0.members.of_class(class))
            .map(|member| Declaration {
                name: member.name,
                is_operation: member.parameters.is_some(),
                span: member.function.map_or(Span::NONE, |function| self.0.unit[function].span),
            })
            .collect();
        bodies.sort_by_key(|body| body.span);
        features.chain(operations).chain(bodies).collect()
    }

    fn derives_anew(&self, class: ClassId, feature: FeatureId) -> bool {
        let unit = &self.0.unit;
        let choice = unit.derivations.get(&feature).map(|&id| &unit[id]).filter(|it| it.purpose == Purpose::Glue);
        let Some(ExprKind::Dispatch { overloads, .. }) = choice.map(|choice| &choice.body.kind) else { return false };
        overloads.candidates.iter().any(|candidate| candidate.tests == [TypeTest::KindOf(class)])
    }
}
