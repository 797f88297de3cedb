//! Footprints as a metamodel, in the form that SEET saves them in.

use motet_base::Span;
use motet_model::{ClassId, Datum, FeatureId, FeatureKind, ObjectId, ResourceId, Schema, Store, ecore};
use motet_notation::outline::Item;

use crate::{Footprint, RulePaths};

/// A package `Target` with a subpackage for each path: `Target1`, `Target2` and so on. Each object of a footprint is a
/// class there, each attribute has its symbolic value as its default, and each link is a reference.
pub fn as_ecore(rules: &[RulePaths], schema: &Schema) -> (Store, ResourceId) {
    let mut store = Store::new(Schema::ecore());
    let resource = store.add_resource("footprints", None);
    let root = store.create(ecore::PACKAGE, resource);
    store.add_root(resource, root);
    name_package(&mut store, root, "Target");
    for (path, number) in rules.iter().flat_map(|rule| &rule.paths).zip(1..) {
        let package = store.create_child(root, ecore::SUBPACKAGES, ecore::PACKAGE, Span::NONE);
        name_package(&mut store, package, &format!("Target{number}"));
        let annotation = store.create_child(package, ecore::ANNOTATIONS, ecore::ANNOTATION, Span::NONE);
        store.put(annotation, ecore::SOURCE, "motet".into());
        let entry = store.schema()[ecore::DETAILS].class().unwrap_or(ecore::OBJECT);
        for (key, value) in [("rule", path.trail.rule.clone()), ("condition", path.trail.condition())] {
            let detail = store.create_child(annotation, ecore::DETAILS, entry, Span::NONE);
            store.put(detail, ecore::DETAIL_KEY, key.into());
            store.put(detail, ecore::DETAIL_VALUE, value.as_str().into());
        }
        add_classes(&mut store, package, &path.trail.footprint, schema);
    }
    (store, resource)
}

fn name_package(store: &mut Store, package: ObjectId, name: &str) {
    for feature in [ecore::NAME, ecore::NS_URI, ecore::NS_PREFIX] {
        store.put(package, feature, name.into());
    }
}

/// A child whose name none of its siblings has.
fn add_named(store: &mut Store, parent: ObjectId, feature: FeatureId, class: ClassId, name: &str) -> ObjectId {
    let is_free =
        |name: &String| store.stored(parent, feature).objects().all(|it| store.text(it, ecore::NAME) != Some(name));
    let name = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name}_{number}"))).find(is_free);
    let child = store.create_child(parent, feature, class, Span::NONE);
    store.put(child, ecore::NAME, name.unwrap_or_default().as_str().into());
    child
}

fn add_classes(store: &mut Store, package: ObjectId, footprint: &Footprint, schema: &Schema) {
    let objects = footprint.pattern.objects.iter();
    let classes: Vec<_> =
        objects.map(|it| add_named(store, package, ecore::CLASSIFIERS, ecore::CLASS, &schema[it.class].name)).collect();
    let slots = footprint.pattern.slots.iter();
    let items = slots.flat_map(|slot| slot.items.iter().map(|item| (slot.owner, slot.feature, item.clone())));
    let rest = footprint.rest.iter().filter_map(|it| Some((it.owner?, it.feature, Item::Ocl(it.value.text.clone()))));
    for (owner, feature, item) in items.chain(rest) {
        let feature = &schema[feature];
        let class = if matches!(item, Item::Object(_)) { ecore::REFERENCE } else { ecore::ATTRIBUTE };
        let added = add_named(store, classes[owner], ecore::STRUCTURAL_FEATURES, class, &feature.name);
        let (ty, slot, value): (_, _, Datum) = match item {
            Item::Object(target) => {
                (classes[target], ecore::CONTAINMENT, (feature.kind == FeatureKind::Containment).into())
            }
            Item::Ocl(text) => (schema[ecore::STRING].object, ecore::DEFAULT_VALUE_LITERAL, text.as_str().into()),
            Item::Constant(datum) => {
                (schema[ecore::STRING].object, ecore::DEFAULT_VALUE_LITERAL, schema.print(&datum).into())
            }
        };
        store.put(added, ecore::TYPE, ty.into());
        store.put(added, slot, value);
    }
}
