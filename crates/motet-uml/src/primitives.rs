//! What OCL cannot say: following links backwards, going between a profile and its definition, and changing a model.

use motet_ir::{Collection, CollectionKind, Equality, Fault, Kinds, Op, Outcome, Runtime, Value};
use motet_model::{ClassId, Datum, FeatureKind, ObjectId, Store, ecore};
use motet_ocl::StaticType;
use motet_ocl::library::Shape::{self, Any, String as Text, Type};
use motet_ocl::library::{Library, RECEIVER, Signature, named};

use crate::tags;

const OBJECT: Kinds = Kinds::OBJECT;

const OPS: [Op; 20] = [
    Op::pure("uml::first", &[Kinds::COLLECTION], |rt, a| Ok(rt.items(&a[0])?.first().cloned().unwrap_or_default())),
    Op::pure("uml::throw", &[OBJECT, Kinds::STR], |rt, a| {
        Err(Fault::error(format!("{} {}", a[0].describe(rt.store()), text(&a[1]))))
    }),
    Op::reads("uml::referrers", &[OBJECT, Kinds::TYPE, Kinds::STR], |rt, a| {
        let (store, class, name) = (rt.store(), a[1].as_type().and_then(|ty| ty.class()), text(&a[2]));
        let is_meant = |referrer, feature: motet_model::FeatureId| {
            class.is_some_and(|class| store.is_kind_of(referrer, class))
                && (name.is_empty() || store.schema()[feature].name == name)
        };
        let found = store.referrers(object(rt, &a[0])?, is_meant);
        rt.reserve(found.len()).map(|()| sequence(found))
    }),
    Op::reads("uml::ownerAsMember", &[OBJECT], |rt, a| {
        let place = rt.store().containment(object(rt, &a[0])?);
        Ok(place.filter(|&(_, containment)| rt.schema().holds_members(containment)).map(|(owner, _)| owner).into())
    }),
    Op::reads("uml::applications", &[OBJECT], |rt, a| Ok(sequence(rt.store().applications(object(rt, &a[0])?)))),
    Op::pure("uml::stereotype", &[OBJECT], |rt, a| Ok(stereotype_of(rt.store(), object(rt, &a[0])?).into())),
    Op::pure("uml::applies", &[OBJECT, OBJECT], |rt, a| {
        let both = stereotype_of(rt.store(), object(rt, &a[0])?).zip(a[1].as_object());
        Ok(both.is_some_and(|(own, other)| rt.store().is_same_element(own, other)).into())
    }),
    Op::reads("uml::definition", &[OBJECT], |rt, a| {
        let (store, element) = (rt.store(), object(rt, &a[0])?);
        let of_stereotype = store.definition_of_stereotype(element, None).map(|class| store.schema()[class].object);
        Ok(of_stereotype.or_else(|| store.definition_of_profile(element)).into())
    }),
    Op::reads("uml::canHave", &[OBJECT, OBJECT], |rt, a| Ok(applicable(rt, a)?.is_some().into())),
    Op::reads("uml::tag", &[OBJECT, Kinds::STR], tags::get),
    Op::reads("uml::hasTag", &[OBJECT, Kinds::STR], tags::has),
    Op::changes("uml::setTag", &[OBJECT, Kinds::STR, Kinds::ANY], tags::set),
    Op::changes("uml::addApplication", &[OBJECT, OBJECT], add_application),
    Op::changes("uml::addProfile", &[OBJECT, OBJECT, OBJECT], |rt, a| {
        let (package, profile, definition) = (object(rt, &a[0])?, object(rt, &a[1])?, object(rt, &a[2])?);
        rt.store_mut().apply_profile(package, profile, definition)?;
        Ok(a[0].clone())
    }),
    Op::changes("uml::make", &[OBJECT, Kinds::STR, Kinds::TYPE], |rt, a| {
        let (owner, class) = (object(rt, &a[0])?, a[2].as_type().and_then(|ty| ty.class()));
        let made = rt.create(class.ok_or_else(|| rt.mismatch("a class", &a[2]))?, rt.store().home(owner))?;
        rt.store_mut().write_at(owner, text(&a[1]), made.into())?;
        Ok(made.into())
    }),
    Op::changes("uml::with", &[OBJECT, Kinds::STR, Kinds::ANY], |rt, a| {
        let owner = object(rt, &a[0])?;
        if let Some(value) = a[2].to_datum().filter(|value| !value.is_null()) {
            rt.store_mut().write_at(owner, text(&a[1]), value)?;
        }
        Ok(a[0].clone())
    }),
    Op::changes("uml::discard", &[OBJECT], |rt, a| {
        let discarded = object(rt, &a[0])?;
        discard(rt.store_mut(), discarded)?;
        Ok(a[0].clone())
    }),
    Op::pure("uml::isOfUml2", &[OBJECT, Kinds::STR], |rt, a| {
        let uri = rt.store().uml_uri(rt.store().home(object(rt, &a[0])?));
        Ok(uri.is_some_and(|uri| uri.contains(text(&a[1]))).into())
    }),
    Op::pure("uml::isSameAs", &[OBJECT, OBJECT], |rt, a| {
        Ok(a[0].as_object().zip(a[1].as_object()).is_some_and(|(a, b)| rt.store().is_same_element(a, b)).into())
    }),
    Op::pure("uml::isInstanceOf", &[OBJECT, OBJECT], |rt, a| {
        let class = rt.store().class(object(rt, &a[0])?);
        let mut classes = class.all_supertypes.iter().map(|&it| rt.schema()[it].object).chain([class.object]);
        Ok(classes.any(|it| Some(it) == a[1].as_object()).into())
    }),
];

const AN_OBJECT: StaticType = StaticType::Object(ecore::OBJECT);

pub(crate) const LIBRARY: Library = Library {
    ops: &OPS,
    signatures: &[
        Signature::new("first", &[Shape::Collection], |_, types| types[0].element().clone()),
        Signature::new("throw", &[Any, Text], |_, _| StaticType::Void),
        Signature::new("referrers", &[Any, Type, Text], |_, types| sequence_of(named(&types[1]))),
        Signature::new("applications", &[Any], |_, _| sequence_of(AN_OBJECT)),
        Signature::new("stereotype", &[Any], |schema, _| {
            schema.uml_class("Stereotype").map_or(AN_OBJECT, StaticType::Object)
        }),
        Signature::new("applies canHave hasTag isSameAs isOfUml2 isInstanceOf", &[Any, Any], |_, _| {
            StaticType::Boolean
        }),
        Signature::new("definition discard ownerAsMember", &[Any], |_, _| AN_OBJECT),
        Signature::new("tag", &[Any, Text], |_, _| StaticType::Any),
        Signature::new("addApplication", &[Any, Any], |_, _| AN_OBJECT),
        Signature::new("make", &[Any, Text, Type], |_, types| named(&types[2])),
        Signature::new("with setTag addProfile", &[Any, Any, Any], RECEIVER),
    ],
};

fn sequence_of(element: StaticType) -> StaticType {
    StaticType::collection(CollectionKind::Sequence, element)
}

pub(crate) fn sequence(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    Collection::new(CollectionKind::Sequence, Equality::Ocl, items.into_iter().map(Into::into)).into()
}

pub(crate) fn object(rt: &dyn Runtime, value: &Value) -> Outcome<ObjectId> {
    value.as_object().ok_or_else(|| rt.mismatch("an element", value))
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn stereotype_of(store: &Store, application: ObjectId) -> Option<ObjectId> {
    store.schema().stereotype(store.class_of(application))?.object
}

/// The class of a stereotype that an element may be given: its profile is applied there, and it extends that class.
fn applicable(rt: &dyn Runtime, a: &[Value]) -> Outcome<Option<ClassId>> {
    let (store, element, stereotype) = (rt.store(), object(rt, &a[0])?, a[1].as_object());
    let is_applied =
        |&it: &_| store.profile_around(it).and_then(|it| store.application_of_profile(element, it)).is_some();
    let class = stereotype.filter(is_applied).and_then(|it| store.definition_of_stereotype(it, Some(element)));
    let schema = store.schema();
    Ok(class.filter(|&class| !schema[class].is_abstract && schema.base_for(class, store.class_of(element)).is_some()))
}

fn add_application(rt: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let (element, class) = (object(rt, &a[0])?, applicable(rt, a)?);
    let base = class.and_then(|class| rt.schema().base_for(class, rt.store().class_of(element)));
    let Some((class, base)) = class.zip(base) else {
        let [element, stereotype] = [&a[0], &a[1]].map(|value| value.describe(rt.store()));
        let error = Fault::error(format!("{stereotype} is not applicable to {element}")).diagnostic;
        let help =
            "the stereotype must extend the element's class, and a package around the element must apply its profile";
        return Err(error.with_help(help).into());
    };
    let home = rt.store().home(element);
    let application = rt.create(class, home)?;
    rt.store_mut().add_root(home, application);
    rt.store_mut().set(application, base, element.into())?;
    Ok(application.into())
}

/// Takes an object out of its model, with its contents, their applications and all links to any of those.
fn discard(store: &mut Store, top: ObjectId) -> Outcome<()> {
    let schema = store.schema().clone();
    let mut all: Vec<_> = std::iter::once(top).chain(store.descendants(top)).collect();
    all.extend(all.iter().flat_map(|&element| store.applications(element)).collect::<Vec<_>>());
    for &gone in &all {
        for owner in std::iter::once(gone).chain(store.referrers(gone, |owner, _| !owner.is_meta())) {
            let links = schema[store.class_of(owner)].features.iter().copied();
            for link in links.filter(|&link| schema[link].kind == FeatureKind::Link && !schema[link].derived) {
                if owner == gone {
                    store.unset(owner, link)?;
                } else {
                    store.remove(owner, link, &Datum::from(gone))?;
                }
            }
        }
        if gone == top || store.is_root(gone) {
            store.detach(gone);
        }
    }
    Ok(())
}
