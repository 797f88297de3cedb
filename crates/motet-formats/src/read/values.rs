//! From text to the values of attributes.

use std::sync::Arc;

use motet_base::{Diagnostic, Result, Span};
use motet_model::{Classifier, DataKind, DataTypeId, Datum, Feature, FeatureId, ObjectId, Schema, Store, ecore};

pub(super) fn set_null(store: &mut Store, object: ObjectId, feature: FeatureId) {
    let definition = &store.schema()[feature];
    match (definition.many, definition.is_reference()) {
        (true, true) => {}
        (true, false) => store.put(object, feature, Datum::Null),
        (false, _) => drop(store.set(object, feature, Datum::Null)),
    }
}

/// Sets a single value, or appends each word to a list.
#[inline]
pub(super) fn set_words(store: &mut Store, object: ObjectId, feature: FeatureId, text: &str, span: Span) -> Result<()> {
    if store.schema()[feature].holds_plain_text() && store.set_text(object, feature, text).is_ok() {
        return Ok(());
    }
    if !store.schema()[feature].many {
        return set_value(store, object, feature, text, span);
    }
    text.split(' ').filter(|word| !word.is_empty()).try_for_each(|word| set_value(store, object, feature, word, span))
}

/// Sets a single value, or appends one to a list.
#[inline]
pub(super) fn set_value(store: &mut Store, object: ObjectId, feature: FeatureId, text: &str, span: Span) -> Result<()> {
    let schema = store.schema();
    let definition = &schema[feature];
    if !definition.changeable && !definition.many {
        return Err(Diagnostic::error(
            span,
            format!("`{}` is not changeable, so it cannot be `{text}`", definition.name),
        ));
    }
    let data_type = definition.data_type().unwrap_or(ecore::JAVA_OBJECT);
    let value = schema.parse(data_type, text).filter(|_| schema[data_type].kind != DataKind::Entry);
    let value = value.ok_or_else(|| bad_value(schema, definition, data_type, text, span))?;
    store.put(object, feature, value);
    Ok(())
}

/// Gives an object the text that stands directly in its element.
pub(super) fn set_content(
    store: &mut Store,
    object: ObjectId,
    feature: FeatureId,
    text: &str,
    span: Span,
) -> Result<()> {
    if !store.schema().is_feature_map(feature) {
        return set_words(store, object, feature, text, span);
    }
    if let Some((schema, package)) = store.schema().with_built_in(ecore::XML_TYPE_NS_URI)
        && let Some(Classifier::Class(root)) = schema.classifier_in(package, "XMLTypeDocumentRoot")
        && let Some(text_feature) = schema[root].feature_named("text")
    {
        store.extend_schema(schema);
        store.put(object, feature, Datum::Entry(Arc::new((text_feature, text.into()))));
    }
    Ok(())
}

#[cold]
fn bad_value(schema: &Schema, feature: &Feature, data_type: DataTypeId, text: &str, span: Span) -> Diagnostic {
    let ty = &schema[data_type];
    let written = if text.is_empty() { "the empty text".into() } else { format!("`{text}`") };
    let error =
        Diagnostic::error(span, format!("{written} is not a value of `{}`, the type of `{}`", ty.name, feature.name));
    let literals = || ty.literals.iter().map(|&literal| &schema[literal]);
    match (ty.kind, literals().find(|literal| literal.name == text)) {
        (_, Some(literal)) => error.with_help(format!("files write that literal as `{}`", literal.text)),
        _ if schema.parse(data_type, text.trim()).is_some() && text != text.trim() => {
            error.with_help("remove the white space around it")
        }
        (DataKind::Int, _) if feature.name == "upperBound" && text == "*" => error.with_help("write `-1` for no bound"),
        (DataKind::Bool, _) => error.with_help("write `true` or `false`"),
        (DataKind::Date, _) => error.with_help("write a date as `2020-02-29` or `2020-02-29T13:14:15.678+0000`"),
        _ => error.suggesting(text, literals().map(|literal| &literal.text)),
    }
}
