//! The methods of Ecore's own classes.

use motet_model::ecore::*;
use motet_model::{ClassId, Classifier, Datum, Element, FeatureId, ObjectId, Store};

use super::arguments::{self, ANY, Arguments, found, size};
use super::reflection::{self, E_OBJECT, as_object, from_object, object};
use crate::{Fault, Kinds, Op, Outcome, Runtime, Value};

const INDEX: Kinds = arguments::INT;
const TEXT: Kinds = arguments::STR;
const TEXT_OR_NULL: Kinds = TEXT.union(Kinds::NULL);

/// By the class that declares them.
pub const METHODS: &[(ClassId, &[Op])] = &[
    (
        MODEL_ELEMENT,
        &[Op::reads("java::getEAnnotation", &[E_OBJECT, TEXT_OR_NULL], |runtime, a| {
            member(runtime, a, ANNOTATIONS, SOURCE)
        })],
    ),
    (
        PACKAGE,
        &[Op::reads("java::getEClassifier", &[E_OBJECT, TEXT_OR_NULL], |runtime, a| {
            member(runtime, a, CLASSIFIERS, NAME)
        })],
    ),
    (
        CLASSIFIER,
        &[
            Op::reads("java::isInstance", &[E_OBJECT, ANY], is_instance),
            Op::reads("java::getClassifierID", &[E_OBJECT], |runtime, a| place(runtime, a, CLASSIFIERS)),
        ],
    ),
    (
        CLASS,
        &[
            Op::reads("java::isSuperTypeOf", &[E_OBJECT, E_OBJECT], |runtime, a| {
                let (ancestor, class) = (object(runtime, &a[0])?, object(runtime, &a[1])?);
                if !runtime.store().is_kind_of(class, CLASS) {
                    return Err(runtime.mismatch("an `EClass`", &a[1]));
                }
                Ok(inherits(runtime.store(), class, ancestor).into())
            }),
            Op::reads("java::getEStructuralFeature", &[E_OBJECT, TEXT_OR_NULL], feature_named),
            Op::reads("java::getEStructuralFeature", &[E_OBJECT, INDEX], |runtime, a| {
                nth(runtime, a, ALL_STRUCTURAL_FEATURES)
            }),
            Op::reads("java::getEOperation", &[E_OBJECT, INDEX], |runtime, a| nth(runtime, a, ALL_OPERATIONS)),
            Op::reads("java::getFeatureCount", &[E_OBJECT], |runtime, a| count(runtime, a, ALL_STRUCTURAL_FEATURES)),
            Op::reads("java::getOperationCount", &[E_OBJECT], |runtime, a| count(runtime, a, ALL_OPERATIONS)),
            Op::reads("java::getFeatureID", &[E_OBJECT, E_OBJECT], |runtime, a| {
                position(runtime, a, ALL_STRUCTURAL_FEATURES)
            }),
            Op::reads("java::getOperationID", &[E_OBJECT, E_OBJECT], |runtime, a| position(runtime, a, ALL_OPERATIONS)),
        ],
    ),
    (
        STRUCTURAL_FEATURE,
        &[Op::reads("java::getFeatureID", &[E_OBJECT], |runtime, a| place(runtime, a, ALL_STRUCTURAL_FEATURES))],
    ),
    (OPERATION, &[Op::reads("java::getOperationID", &[E_OBJECT], |runtime, a| place(runtime, a, ALL_OPERATIONS))]),
    (
        ENUM,
        &[
            Op::reads("java::getEEnumLiteral", &[E_OBJECT, TEXT_OR_NULL], |runtime, a| {
                member(runtime, a, LITERALS, NAME)
            }),
            Op::reads("java::getEEnumLiteral", &[E_OBJECT, INDEX], |runtime, a| {
                member(runtime, a, LITERALS, LITERAL_VALUE)
            }),
            Op::reads("java::getEEnumLiteralByLiteral", &[E_OBJECT, TEXT_OR_NULL], |runtime, a| {
                member(runtime, a, LITERALS, LITERAL)
            }),
        ],
    ),
];

/// The first object in a list of the receiver whose `key` is the argument.
fn member(runtime: &mut dyn Runtime, a: &[Value], list: FeatureId, key: FeatureId) -> Outcome {
    let (store, wanted) = (runtime.store(), a[1].to_datum().unwrap_or_default());
    let mut members = store.values(object(runtime, &a[0])?, list).into_objects();
    Ok(members.find(|&member| store.get(member, key) == wanted).map(|member| from_object(store, member)).into())
}

fn feature_named(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let schema = runtime.schema();
    match schema.element(object(runtime, &a[0])?) {
        Some(Element::Classifier(Classifier::Class(class))) => {
            Ok(schema[class].feature_named(a.text(1)).map(|feature| schema[feature].object).into())
        }
        _ => member(runtime, a, ALL_STRUCTURAL_FEATURES, NAME),
    }
}

fn nth(runtime: &mut dyn Runtime, a: &[Value], list: FeatureId) -> Outcome {
    let values = runtime.store().values(object(runtime, &a[0])?, list);
    Ok(usize::try_from(a.int(1)).ok().and_then(|index| values.get(index)).into())
}

fn count(runtime: &mut dyn Runtime, a: &[Value], list: FeatureId) -> Outcome {
    Ok(size(runtime.store().values(object(runtime, &a[0])?, list).len()))
}

fn position(runtime: &mut dyn Runtime, a: &[Value], list: FeatureId) -> Outcome {
    Ok(found(runtime.store().values(object(runtime, &a[0])?, list).position(&object(runtime, &a[1])?.into())))
}

/// The receiver's position in a list of its container.
fn place(runtime: &mut dyn Runtime, a: &[Value], list: FeatureId) -> Outcome {
    let (store, member) = (runtime.store(), object(runtime, &a[0])?);
    Ok(found(store.container(member).and_then(|owner| store.values(owner, list).position(&member.into()))))
}

/// As in EMF, only a class that names `EObject` among its supertypes inherits from it.
fn inherits(store: &Store, class: ObjectId, ancestor: ObjectId) -> bool {
    class == ancestor || store.values(class, ALL_SUPER_TYPES).position(&ancestor.into()).is_some()
}

fn is_instance(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let store = runtime.store();
    let holds = match store.schema().element(object(runtime, &a[0])?) {
        Some(Element::Classifier(Classifier::Class(class))) => {
            as_object(store, &a[1]).is_some_and(|object| store.is_kind_of(object, class))
        }
        Some(Element::Classifier(Classifier::Data(data_type))) => {
            a[1].to_datum().is_some_and(|datum: Datum| !datum.is_null() && store.schema()[data_type].holds(&datum))
        }
        _ => false,
    };
    Ok(holds.into())
}

/// Whether Eclipse always has generated Java classes for an object, with a getter for each feature.
pub fn is_generated(store: &Store, object: ObjectId) -> bool {
    let package = store.class(object).package;
    package == PACKAGE_ID || store.schema().is_of_uml2(package)
}

/// Calls `getX()`, `isX()`, `isSetX()`, `setX(value)` or `unsetX()`, if the receiver has that method.
pub fn accessor(runtime: &mut dyn Runtime, name: &str, a: &[Value]) -> Option<Outcome> {
    let store = runtime.store();
    let object = as_object(store, a.first()?).filter(|&object| is_generated(store, object))?;
    let feature = |prefix: &str| {
        let mut letters = name.strip_prefix(prefix)?.chars();
        let first = letters.next().filter(|first| first.is_uppercase())?;
        let (class, name) = (store.class(object), format!("{}{}", first.to_lowercase(), letters.as_str()));
        // UML2 has `getOwnedAttributes()` for `ownedAttribute`, and `isAbstract()` for `isAbstract`.
        let singulars = [("s", ""), ("es", ""), ("ies", "y"), ("ices", "ex")].into_iter();
        let others = singulars.filter_map(|(plural, own)| Some(format!("{}{own}", name.strip_suffix(plural)?)));
        let mut others = others.chain([format!("is{first}{}", letters.as_str()), name.trim_end_matches('_').into()]);
        let of_uml = || others.find_map(|name| class.feature_named(&name)).filter(|_| class.package != PACKAGE_ID);
        class.feature_named(&name).or_else(of_uml)
    };
    let is_flag = |feature: &FeatureId| matches!(store.schema()[*feature].default, Datum::Bool(_));
    let is_single = |feature: &FeatureId| !store.schema()[*feature].many && store.schema()[*feature].changeable;
    let is_unsettable = |feature: &FeatureId| store.schema()[*feature].unsettable;
    match a {
        // UML2 looks a member of a list up by its name, and then by its type if one is given.
        [_, Value::Str(wanted), rest @ ..]
            if name.starts_with("get") && rest.len() < 2 && store.schema().is_uml(store.class_of(object)) =>
        {
            let list = feature("get").filter(|&it| store.schema()[it].many && store.schema()[it].is_reference())?;
            let ty = rest.first().and_then(Value::as_object);
            Some(reflection::read(runtime, object, list).and_then(|members| {
                let (store, members) = (runtime.store(), runtime.items(&members)?);
                let is_meant = |&it: &ObjectId| {
                    store.text_at(it, "name") == Some(wanted)
                        && ty.is_none_or(|ty| store.objects_at(it, "type") == [ty])
                };
                Ok(members.iter().filter_map(Value::as_object).find(is_meant).into())
            }))
        }
        [_, value] => {
            feature("set").filter(is_single).map(|feature| reflection::write(runtime, object, feature, value))
        }
        [_] => {
            if let Some(feature) = feature("get").filter(|feature| !is_flag(feature)).or(feature("is").filter(is_flag))
            {
                Some(reflection::read(runtime, object, feature))
            } else if let Some(feature) = feature("isSet").filter(is_unsettable) {
                Some(Ok(store.is_set(object, feature).into()))
            } else {
                let feature = feature("unset").filter(is_unsettable)?;
                Some(runtime.store_mut().unset(object, feature).map(|()| Value::Null).map_err(Fault::from))
            }
        }
        _ => None,
    }
}
