//! Acceleo 3's own operations on collections.

use rustc_hash::FxHashMap;

use super::strings::{count, position};
use crate::library::java::bucket;
use crate::library::ocl::any::type_in;
use crate::library::ocl::collections::{INCLUDING_ALL, difference, sequence};
use crate::{Collection, CollectionKind, Equality, Fault, Items, Key, Kinds, Op, Outcome, Runtime, Value};

const ALL: Kinds = Kinds::COLLECTION;
const PAIR: &[Kinds] = &[ALL, ALL];
const SEPARATOR: Kinds = Kinds::STR.union(Kinds::NULL);

/// What a `for` goes through: a collection in the order that Java walks it, or any other value alone.
pub static ELEMENTS: Op = Op::pure("acceleo::elements", &[Kinds::ANY], |rt, args| match &args[0] {
    Value::Null => Err(Fault::error("`for` goes through null")),
    Value::Collection(all) if all.kind.is_ordered() => Ok(args[0].clone()),
    Value::Collection(all) => {
        Ok(Collection::from_distinct(all.kind, all.equality, in_hash_order(rt, &args[0])?).into())
    }
    other => Ok(sequence(other.items(rt.store()).unwrap_or_else(|| [other.clone()].into()))),
});

pub static OPS: &[Op] = &[
    Op::pure("acceleo::sep", &[ALL, SEPARATOR], |rt, args| Ok(sequence(separated(rt, &args[0], &args[1])?))),
    Op::pure("acceleo::sep", &[ALL, SEPARATOR, SEPARATOR, SEPARATOR], |rt, args| {
        Ok(sequence([args[1].clone()].into_iter().chain(separated(rt, &args[0], &args[2])?).chain([args[3].clone()])))
    }),
    Op::pure("acceleo::filter", &[ALL, Kinds::TYPE], |rt, args| {
        let (mut items, ty) = (walked(rt, &args[0])?, type_in(rt, &args[1])?);
        items.retain(|item| !item.is_null() && ty.kind_of.admits(rt.store(), item));
        let kind = args[0].collection_kind(rt.schema()).unwrap_or(CollectionKind::Sequence);
        Ok(Collection::from_distinct(kind, Equality::Ocl, items).into())
    }),
    Op::pure("acceleo::addAll", PAIR, INCLUDING_ALL.run),
    Op::pure("acceleo::removeAll", PAIR, difference),
    Op::pure("acceleo::lastIndexOf", &[ALL, Kinds::ANY], |rt, args| {
        Ok(position(walked(rt, &args[0])?.iter().rposition(|item| Equality::Ocl.holds(item, &args[1]))))
    }),
    Op::pure("acceleo::drop", &[ALL, Kinds::INTEGER], |rt, args| {
        dropping(rt, args).map(|(items, kept)| sequence(items[items.len() - kept..].iter().cloned()))
    }),
    Op::pure("acceleo::dropRight", &[ALL, Kinds::INTEGER], |rt, args| {
        dropping(rt, args).map(|(items, kept)| sequence(items[..kept].iter().cloned()))
    }),
    Op::pure("acceleo::startsWith", PAIR, |rt, args| Ok((slices(rt, args)?.first() == Some(&true)).into())),
    Op::pure("acceleo::endsWith", PAIR, |rt, args| Ok((slices(rt, args)?.last() == Some(&true)).into())),
    Op::pure("acceleo::indexOfSlice", PAIR, |rt, args| Ok(position(slices(rt, args)?.iter().position(|&is| is)))),
    Op::pure("acceleo::lastIndexOfSlice", PAIR, |rt, args| Ok(position(slices(rt, args)?.iter().rposition(|&is| is)))),
];

/// The elements of a collection. A Set or a Bag is a hash table in Java, which fixes the order of strings and numbers.
/// Objects have no such order, and stay in that of their insertion.
#[expect(clippy::mutable_key_type, reason = "OCL never changes a collection")]
pub(super) fn in_hash_order(rt: &dyn Runtime, collection: &Value) -> Outcome<Items> {
    let mut items = rt.items(collection)?;
    let is_ordered = collection.collection_kind(rt.schema()).is_some_and(CollectionKind::is_ordered);
    if !is_ordered && items.iter().all(|item| item.as_object().is_none()) {
        let mut firsts = FxHashMap::default();
        for (at, item) in items.iter().enumerate() {
            firsts.entry(Key::java(item.clone())).or_insert(at);
        }
        let place = |item: &Value| (bucket(item, firsts.len()), firsts.get(&Key::java(item.clone())).copied());
        items.make_mut().sort_by_cached_key(place);
    }
    Ok(items)
}

/// The elements of a collection that an operation will go through, which counts as steps.
pub(crate) fn walked(rt: &mut dyn Runtime, collection: &Value) -> Outcome<Items> {
    let items = rt.items(collection)?;
    rt.reserve(items.len()).map(|()| items)
}

fn separated(
    rt: &mut dyn Runtime,
    collection: &Value,
    separator: &Value,
) -> Outcome<impl Iterator<Item = Value> + use<>> {
    let (items, separator) = (in_hash_order(rt, collection)?, separator.clone());
    rt.reserve(items.len() * 2)?;
    Ok(items.into_iter().flat_map(move |item| [separator.clone(), item]).skip(1))
}

/// The elements, and how many of them stay.
fn dropping(rt: &mut dyn Runtime, args: &[Value]) -> Outcome<(Items, usize)> {
    let (items, dropped) = (walked(rt, &args[0])?, count(rt, &args[1])?);
    let too_many = || Fault::error(format!("{dropped} elements are dropped of only {}", items.len()));
    let kept = items.len().checked_sub(dropped).ok_or_else(too_many)?;
    Ok((items, kept))
}

/// For each place at which the second collection could stand in the first, whether it does.
pub(crate) fn slices(rt: &mut dyn Runtime, args: &[Value]) -> Outcome<Vec<bool>> {
    let (all, part) = (walked(rt, &args[0])?, walked(rt, &args[1])?);
    let stands_at = |start: usize| all[start..].iter().zip(&part).all(|(a, b)| Equality::Ocl.holds(a, b));
    Ok((0..(all.len() + 1).saturating_sub(part.len())).map(stands_at).collect())
}
