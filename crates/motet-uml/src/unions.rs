//! The derived unions, such as `ownedElement`, which come from the metamodel's `subsets` annotations.
//!
//! A union lists its direct subsets in the order of the object's own class's features, as UML2 does.

use indexmap::IndexMap;
use motet_base::{Name, Span};
use motet_ir::library::ocl::{collections, model};
use motet_ir::{Callee, Candidate, CollectionKind, Expr, Function, Local, Overloads, Purpose, TypeTest, Unit, build};
use motet_model::uml::related;
use motet_model::{ClassSet, Element, FeatureId, Schema, Store};

/// Unions that the OCL gives more directly.
const BY_CONTAINER: [&str; 4] = ["owner", "namespace", "featuringClassifier", "redefinitionContext"];

pub(crate) fn derive(store: &Store, unit: &mut Unit) {
    let schema = store.schema();
    let of_uml = || schema.features().filter(|&feature| schema.is_uml(schema[feature].owner));
    let pairs = |source| -> Vec<(FeatureId, FeatureId)> {
        let as_feature =
            |it| if let Some(Element::Feature(feature)) = schema.element(it) { Some(feature) } else { None };
        let others =
            |feature: FeatureId| related(store, schema[feature].object, source).into_iter().filter_map(as_feature);
        of_uml().flat_map(|feature| others(feature).map(move |other| (feature, other))).collect()
    };
    let (subsets, redefinitions) = (pairs("subsets"), pairs("redefines"));
    let is_union = |&feature: &FeatureId| {
        store.annotations(schema[feature].object, "union").next().is_some()
            && !BY_CONTAINER.contains(&schema[feature].name.as_str())
    };
    for union in of_uml().filter(is_union) {
        let mut is_part = vec![false; schema.features().count()];
        subsets.iter().filter(|pair| pair.1 == union).for_each(|pair| is_part[pair.0.index()] = true);
        for (redefining, redefined) in &redefinitions {
            is_part[redefining.index()] |= is_part[redefined.index()];
        }
        let mut classes_by_parts = IndexMap::<Vec<FeatureId>, ClassSet>::new();
        for class in schema.subclasses(schema[union].owner).filter(|&class| !schema[class].is_abstract) {
            let parts = schema[class].features.iter().copied().filter(|feature| is_part[feature.index()]);
            classes_by_parts.entry(parts.collect()).or_default().insert(class);
        }
        let name = schema[union].name;
        let mut candidate = |(parts, classes): (Vec<_>, _)| Candidate {
            tests: vec![TypeTest::Classes(classes)],
            callee: Callee::Function(unit.add(of_self(name, joined(schema, &parts)))),
        };
        let candidates = classes_by_parts.into_iter().map(&mut candidate).collect();
        let overloads = Overloads { name, candidates, otherwise: &model::STORED }.into();
        let function = unit.add(of_self(name, build::dispatch(overloads, [this()], Span::NONE)));
        unit.derivations.insert(union, function);
    }
}

fn this() -> Expr {
    Expr::local(Local(0), Span::NONE)
}

fn of_self(name: Name, body: Expr) -> Function {
    Function::new(Purpose::Glue, &name, 1, vec!["self".into()], body)
}

/// The values of some features, each once. A null among them is dropped where the union is read.
fn joined(schema: &Schema, parts: &[FeatureId]) -> Expr {
    let literal =
        |items: Vec<Expr>| Expr::op(&collections::LITERALS[CollectionKind::OrderedSet as usize], items, Span::NONE);
    let values = |&part: &FeatureId| {
        let read = Expr::property(this(), schema[part].name, &model::READING, Span::NONE);
        if schema[part].many { read } else { literal(vec![read]) }
    };
    let all: Vec<_> = std::iter::once(literal(Vec::new())).chain(parts.iter().map(values)).collect();
    Expr::op(&collections::INCLUDING_ALL, all, Span::NONE)
}
