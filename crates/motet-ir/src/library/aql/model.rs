//! Reading features, and the services of objects and resources.

use motet_base::deeper;
use motet_model::{FeatureId, FeatureKind, ObjectId, Paths, Store};
use rustc_hash::{FxHashMap, FxHashSet};

use super::collections::gather;
use super::{ANY, calls, is_nothing, nothing, sequence};
use crate::library::acceleo::model::of_type;
use crate::library::java;
use crate::library::ocl::any::type_in;
use crate::library::ocl::model::object;
use crate::{CollectionKind, Equality, Fault, Kinds, Many, Op, Outcome, Reading, Runtime, Value};

const OBJECT: Kinds = Kinds::OBJECT;
const TYPED: &[Kinds] = &[OBJECT, Kinds::TYPE];

pub static READING: Reading = Reading {
    convert: |_, datum| datum.into(),
    many: Many::Copy(CollectionKind::Sequence),
    equality: Equality::Java,
    otherwise: &FEATURE,
};

/// `source.name`, for any source.
static FEATURE: Op = Op::reads("aql::feature", &[ANY, Kinds::SYMBOL], |rt, args| {
    feature(rt, &args[0], args[1].as_symbol().map_or("", |name| name.as_str()))
});

/// The objects of a type under all roots, depth first.
pub static ALL_INSTANCES: Op = Op::reads("aql::allInstances", &[Kinds::TYPE], |rt, args| {
    let ty = type_in(rt, &args[0])?;
    if ty.class().is_some() {
        return Ok(sequence(rt.instances(ty, false)));
    }
    let all = rt.models().iter().flat_map(|model| rt.store().descendants_of(model.resource)).collect();
    of_type(rt, all, args.first(), CollectionKind::Sequence)
});

pub static OPS: &[Op] = &[
    Op { ..ALL_INSTANCES },
    Op::reads("aql::eContainerOrSelf", TYPED, |rt, args| {
        let (it, ty) = (object(rt, &args[0])?, type_in(rt, &args[1])?);
        let mut upwards = [it].into_iter().chain(rt.store().ancestors(it)).map(Value::from);
        Ok(upwards.find(|one| ty.kind_of.admits(rt.store(), one)).into())
    }),
    Op::reads("aql::eInverse", &[OBJECT], inverse),
    Op::reads("aql::eInverse", &[OBJECT, Kinds::TYPE.union(Kinds::STR)], inverse),
    Op::reads("aql::getURIFragment", &[OBJECT], |rt, args| {
        let it = object(rt, &args[0])?;
        Ok(rt.store().resource_of(it).map(|_| Paths::new(rt.store()).fragment(it)).into())
    }),
    Op::reads("aql::eGet", &[OBJECT, OBJECT], |rt, args| in_java(rt, "eGet", args)),
    Op::reads("aql::eGet", &[OBJECT, OBJECT, Kinds::BOOL], |rt, args| in_java(rt, "eGet", args)),
    Op::reads("aql::getURI", &[Kinds::NATIVE], |rt, args| in_java(rt, "getURI", args)),
    Op::reads("aql::getEObject", &[Kinds::NATIVE, Kinds::STR], |rt, args| in_java(rt, "getEObject", args)),
    Op::reads("aql::getContents", &[Kinds::NATIVE], contents),
    Op::reads("aql::getContents", &[Kinds::NATIVE, Kinds::TYPE], contents),
    Op::reads("aql::lastSegment", &[Kinds::NATIVE], |rt, args| in_java(rt, "lastSegment", args)),
    Op::reads("aql::fileExtension", &[Kinds::NATIVE], |rt, args| in_java(rt, "fileExtension", args)),
    // Every model is read from a file, never through Eclipse's platform.
    Op::reads("aql::isPlatform", &[Kinds::NATIVE], |rt, args| in_java(rt, "isFile", args).map(|_| false.into())),
];

fn feature(rt: &mut dyn Runtime, source: &Value, name: &str) -> Outcome {
    let holder = match source {
        _ if source.is_null() || is_nothing(source) => return Ok(source.clone()),
        Value::Collection(many) => {
            rt.reserve(many.len())?;
            let results = many.items().iter().map(|one| deeper(|| feature(rt, one, name))).collect::<Outcome<_>>()?;
            return gather(rt, source, results);
        }
        Value::Enum(literal) => Some(rt.schema()[*literal].object),
        _ => source.as_object(),
    };
    match holder.and_then(|holder| Some((holder, rt.store().class(holder).feature_named(name)?))) {
        Some((holder, feature)) => rt.read(holder, feature, &READING),
        None => Ok(nothing(rt, |store| format!("{} has no feature `{name}`", source.describe(store)))),
    }
}

fn in_java(rt: &mut dyn Runtime, name: &str, args: &[Value]) -> Outcome {
    let refusal = |store: &Store| Fault::error(format!("`{name}` is asked of {}", args[0].describe(store)));
    let result = java::call(rt, name, args).unwrap_or_else(|| Err(refusal(rt.store())))?;
    Ok(calls::adopted(rt, result))
}

fn contents(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    let roots = in_java(rt, "getContents", &args[..1])?;
    let roots = rt.items(&roots)?.iter().filter_map(Value::as_object).collect();
    of_type(rt, roots, args.get(1), CollectionKind::Sequence)
}

/// The links that have no opposite, by their target. A generator changes no model, so one look serves the whole run.
#[derive(Default)]
struct OneWayLinks(Option<FxHashMap<ObjectId, Vec<(ObjectId, FeatureId)>>>);

fn one_way_links(store: &Store) -> FxHashMap<ObjectId, Vec<(ObjectId, FeatureId)>> {
    let mut links = FxHashMap::<_, Vec<_>>::default();
    for source in store.resources().flat_map(|resource| store.descendants_of(resource)) {
        for (id, feature, values) in store.assigned(source) {
            if feature.kind == FeatureKind::Link && feature.opposite.is_none() && !feature.derived {
                values.objects().for_each(|target| links.entry(target).or_default().push((source, id)));
            }
        }
    }
    links
}

/// Whatever refers to an object, in EMF's order: its container, the one-way links, and those that it can follow back.
fn inverse(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    let it = object(rt, &args[0])?;
    let links = rt.state::<OneWayLinks>().0.take().unwrap_or_else(|| one_way_links(rt.store()));
    let one_way = rt.state::<OneWayLinks>().0.insert(links).get(&it).cloned().unwrap_or_default();
    let (store, schema) = (rt.store(), rt.schema());
    let mut all: Vec<_> = store.containment(it).into_iter().chain(one_way).collect();
    for &feature in store.class(it).features.iter().filter(|&&id| schema[id].kind != FeatureKind::Container) {
        if let Some(opposite) = schema[feature].opposite {
            all.extend(store.values(it, feature).objects().map(|other| (other, opposite)));
        }
    }
    let name = args.get(1).and_then(Value::as_str);
    all.retain(|&(_, feature)| name.is_none_or(|name| schema[feature].name == name));
    let mut seen = FxHashSet::default();
    let referrers = all.into_iter().map(|(referrer, _)| referrer).filter(|&referrer| seen.insert(referrer)).collect();
    of_type(rt, referrers, args.get(1).filter(|_| name.is_none()), CollectionKind::OrderedSet)
}
