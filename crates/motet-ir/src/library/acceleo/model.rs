//! Acceleo 3's own ways around a model. Most take a type as well, and then leave out what is not of it.

use motet_base::Name;
use motet_model::{FeatureKind, ObjectId, Store};
use rustc_hash::FxHashMap;

use super::classic::READING;
use super::strings::count;
use super::text::string;
use crate::library::ocl::any::type_in;
use crate::library::ocl::collections::sequence;
use crate::library::ocl::model::object;
use crate::{Collection, CollectionKind, Equality, Kinds, Op, Outcome, Runtime, Value};

const ALONE: &[Kinds] = &[Kinds::OBJECT];
const TYPED: &[Kinds] = &[Kinds::OBJECT, Kinds::TYPE];

/// What a main template of Acceleo 3 runs on: the objects of a type, depth first, from the input's first root down.
pub static ENTRIES: Op = Op::reads("acceleo::entries", &[Kinds::TYPE], |rt, args| {
    let root = rt.models().first().and_then(|model| rt.store().roots(model.resource).next());
    let all = root.into_iter().flat_map(|root| [root].into_iter().chain(rt.store().descendants(root))).collect();
    of_type(rt, all, args.first(), CollectionKind::Sequence)
});

/// Takes what `self` has been in the calls and loops under way, outermost first, and a type or a number of steps out.
pub static CURRENT: Op = Op::pure("acceleo::current", &[Kinds::SEQUENCE, Kinds::ANY], |rt, args| {
    let all = rt.items(&args[0])?;
    let found = match &args[1] {
        Value::Type(ty) => all.iter().rfind(|one| ty.kind_of.admits(rt.store(), one)),
        steps => all.iter().nth_back(count(rt, steps)?).or(all.first()),
    };
    Ok(found.cloned().into())
});

pub static OPS: &[Op] = &[
    Op::reads("acceleo::eAllContents", TYPED, |rt, args| {
        related(rt, args, |store, it| store.descendants(it).collect())
    }),
    Op::reads("acceleo::eContents", TYPED, |rt, args| related(rt, args, |store, it| store.children(it).collect())),
    Op::reads("acceleo::eContainer", TYPED, |rt, args| {
        let (it, ty) = (object(rt, &args[0])?, type_in(rt, &args[1])?);
        Ok(rt.store().ancestors(it).map(Value::from).find(|above| ty.kind_of.admits(rt.store(), above)).into())
    }),
    Op::reads("acceleo::ancestors", ALONE, ancestors),
    Op::reads("acceleo::ancestors", TYPED, ancestors),
    Op::reads("acceleo::siblings", ALONE, siblings),
    Op::reads("acceleo::siblings", TYPED, siblings),
    Op::reads("acceleo::precedingSiblings", ALONE, preceding),
    Op::reads("acceleo::precedingSiblings", TYPED, preceding),
    Op::reads("acceleo::followingSiblings", ALONE, following),
    Op::reads("acceleo::followingSiblings", TYPED, following),
    Op::reads("acceleo::eInverse", ALONE, inverse),
    Op::reads("acceleo::eInverse", TYPED, inverse),
    Op::reads("acceleo::eGet", &[Kinds::OBJECT, Kinds::STR], |rt, args| {
        let (it, name) = (object(rt, &args[0])?, Name::existing(string(rt, &args[1])?));
        let Some(feature) = name.and_then(|name| rt.store().class(it).feature(name)) else { return Ok(Value::Null) };
        let value = rt.read(it, feature, &READING)?;
        Ok(value.items(rt.store()).map_or(value, sequence))
    }),
];

/// Who refers to each object. A generator changes no model, so one look serves the whole run.
#[derive(Default)]
struct Referrers(Option<FxHashMap<ObjectId, Vec<ObjectId>>>);

pub(crate) fn of_type(
    rt: &mut dyn Runtime,
    objects: Vec<ObjectId>,
    ty: Option<&Value>,
    kind: CollectionKind,
) -> Outcome {
    rt.reserve(objects.len())?;
    let ty = ty.map(|ty| type_in(rt, ty)).transpose()?;
    let kept =
        objects.into_iter().map(Value::from).filter(|one| ty.is_none_or(|ty| ty.kind_of.admits(rt.store(), one)));
    Ok(Collection::from_distinct(kind, Equality::Ocl, kept.collect()).into())
}

fn related(rt: &mut dyn Runtime, args: &[Value], list: fn(&Store, ObjectId) -> Vec<ObjectId>) -> Outcome {
    let objects = list(rt.store(), object(rt, &args[0])?);
    of_type(rt, objects, args.get(1), CollectionKind::Sequence)
}

fn ancestors(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    related(rt, args, |store, it| store.ancestors(it).collect())
}

/// An object and its siblings. Those of a root are the other roots.
fn generation(store: &Store, it: ObjectId) -> std::vec::IntoIter<ObjectId> {
    let all: Vec<_> = match store.container(it) {
        Some(container) => store.children(container).collect(),
        None => store.resource_of(it).into_iter().flat_map(|resource| store.roots(resource)).collect(),
    };
    all.into_iter()
}

fn siblings(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    related(rt, args, |store, it| generation(store, it).filter(|&other| other != it).collect())
}

fn preceding(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    related(rt, args, |store, it| generation(store, it).take_while(|&other| other != it).collect())
}

fn following(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    related(rt, args, |store, it| generation(store, it).skip_while(|&other| other != it).skip(1).collect())
}

fn inverse(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    let it = object(rt, &args[0])?;
    let all = rt.state::<Referrers>().0.take().unwrap_or_else(|| referrers(rt.store()));
    let found = rt.state::<Referrers>().0.insert(all).get(&it).cloned().unwrap_or_default();
    of_type(rt, found, args.get(1), CollectionKind::OrderedSet)
}

fn referrers(store: &Store) -> FxHashMap<ObjectId, Vec<ObjectId>> {
    let mut all = FxHashMap::<_, Vec<_>>::default();
    for referrer in store.resources().flat_map(|resource| store.descendants_of(resource)) {
        let links = store.class(referrer).features.iter().filter(|&&it| store.schema()[it].kind == FeatureKind::Link);
        for target in links.flat_map(|&feature| store.values(referrer, feature).into_objects()) {
            let known = all.entry(target).or_default();
            known.extend((known.last() != Some(&referrer)).then_some(referrer));
        }
    }
    all
}
