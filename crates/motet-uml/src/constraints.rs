//! The OCL in a profile.

use std::fmt::Write;

use motet_model::{ObjectId, PackageId, Store};
use motet_ocl::Rule;

/// The constraints that the stereotypes of some profiles own. Those in any language but OCL are passed over.
pub(crate) fn of_profiles(store: &Store, profiles: &[PackageId]) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (class, stereotype) in profiles.iter().flat_map(|&package| store.schema().stereotypes_in(package)) {
        let constraints = stereotype.object.iter().flat_map(|&object| store.objects_at(object, "ownedRule"));
        for (constraint, number) in constraints.zip(1..) {
            let Some(specification) = store.objects_at(constraint, "specification").pop() else { continue };
            let Some(text) = ocl_of(store, specification) else { continue };
            let name = store.text_at(constraint, "name").filter(|name| !name.is_empty());
            let name = name.map_or_else(|| format!("{}_{number}", store.schema()[class].name), String::from);
            rules.push(Rule { class, name, text, place: store.span(specification) });
        }
    }
    rules
}

/// An opaque expression has a body for each of its languages.
fn ocl_of(store: &Store, expression: ObjectId) -> Option<String> {
    let texts = |name| Some(store.stored(expression, store.class(expression).feature_named(name)?));
    let is_ocl =
        |language: motet_model::Datum| language.as_str().is_some_and(|it| it.to_uppercase().starts_with("OCL"));
    let position = texts("language")?.iter().position(is_ocl)?;
    texts("body")?.get(position)?.as_str().map(String::from)
}

/// Complete OCL that leads from an element to its applications, as in `self.extension_Table`.
pub(crate) fn extensions(store: &Store, profiles: &[PackageId]) -> String {
    let (schema, mut text) = (store.schema(), String::new());
    let is_plain = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    for &package in profiles.iter().filter(|&&package| is_plain(&schema[package].name)) {
        for name in schema.stereotypes_in(package).map(|it| schema[it.0].name).filter(|name| is_plain(name)) {
            let class = format!("_'{}'::_'{name}'", schema[package].name);
            let body = format!("self.applications()->selectByKind({class})->first()");
            let _ = writeln!(text, "context Element def: _'extension_{name}' : {class} = {body}");
        }
    }
    text
}
