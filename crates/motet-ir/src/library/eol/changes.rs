//! Changing a collection in place, or a model through a many-valued feature.

use motet_base::Diagnostic;

use super::collection::{at, index_below, is_list, list, members, position};
use super::property::add_to_feature;
use super::{ANY, COLLECTION, INT, integer};
use crate::library::shared::length;
use crate::{Collection, Op, Outcome, Runtime, Value};

pub(super) const METHODS: &[Op] = &[
    Op::changes("eol::add", &[COLLECTION, ANY], |runtime, a| Ok(insert(runtime, &a[0], None, &a[1])?.into())),
    Op::changes("eol::addUnique", &[COLLECTION, ANY], |runtime, a| {
        insert(runtime, &a[0], None, &a[1]).map(|_| Value::Null)
    }),
    Op::changes("eol::add", &[COLLECTION, INT, ANY], |runtime, a| {
        let index = gap(runtime, a)?;
        if !insert(runtime, &a[0], Some(index), &a[2])? {
            return Err(runtime.mismatch("a value that the feature does not hold yet", &a[2]));
        }
        Ok(Value::Null)
    }),
    Op::changes("eol::addAll", &[COLLECTION, COLLECTION], |runtime, a| insert_all(runtime, &a[0], None, &a[1])),
    Op::changes("eol::addAll", &[COLLECTION, INT, COLLECTION], |runtime, a| {
        let index = gap(runtime, a)?;
        insert_all(runtime, &a[0], Some(index), &a[2])
    }),
    Op::changes("eol::set", &[COLLECTION, INT, ANY], |runtime, a| replace(runtime, &a[0], integer(&a[1]), &a[2])),
    Op::changes("eol::remove", &[COLLECTION, ANY], |runtime, a| {
        let found = position(runtime.store(), &a[0], &a[1]);
        Ok(found.map(|index| remove_at(runtime, &a[0], index)).transpose()?.is_some().into())
    }),
    Op::changes("eol::removeAt", &[COLLECTION, INT], |runtime, a| {
        let length = length(runtime.store(), &a[0]);
        match index_below(integer(&a[1]), length, length) {
            Ok(index) => remove_at(runtime, &a[0], index),
            Err(outside) if is_list(&a[0]) => Err(outside),
            Err(_) => Ok(Value::Null),
        }
    }),
    Op::changes("eol::removeAll", &[COLLECTION, COLLECTION], |runtime, a| {
        let unwanted = members(runtime.items(&a[1])?);
        retain(runtime, &a[0], |_, item| !unwanted.contains(item))
    }),
    Op::changes("eol::retainAll", &[COLLECTION, COLLECTION], |runtime, a| {
        let wanted = members(runtime.items(&a[1])?);
        retain(runtime, &a[0], |_, item| wanted.contains(item))
    }),
    Op::changes("eol::clear", &[COLLECTION], |runtime, a| retain(runtime, &a[0], |_, _| false).map(|_| Value::Null)),
    // The new place comes first, and then the old place or the object.
    Op::changes("eol::move", &[COLLECTION, INT, ANY], |runtime, a| {
        let Value::Live(object, feature) = a[0] else { return Err(runtime.mismatch("a many-valued feature", &a[0])) };
        let length = length(runtime.store(), &a[0]);
        let from = match &a[2] {
            Value::Int(index) => index_below((*index).into(), length, length)?,
            moved => position(runtime.store(), &a[0], moved)
                .ok_or_else(|| runtime.mismatch("a value of the feature", moved))?,
        };
        let to = index_below(integer(&a[1]), length, length)?;
        runtime.store_mut().move_within(object, feature, from, to);
        if matches!(a[2], Value::Int(_)) { at(runtime.store(), &a[0], to as i64) } else { Ok(Value::Null) }
    }),
];

fn changeable<'a>(runtime: &dyn Runtime, value: &'a Value) -> Outcome<&'a Collection> {
    match value {
        Value::Collection(collection) if collection.read_only => {
            Err(Diagnostic::plain("this collection cannot be changed").with_help("change a copy: `.clone()`").into())
        }
        Value::Collection(collection) => Ok(collection),
        _ => Err(runtime.mismatch("a collection", value)),
    }
}

/// The second argument, as a place to insert at in the first.
fn gap(runtime: &dyn Runtime, a: &[Value]) -> Outcome<usize> {
    let length = length(runtime.store(), list(runtime, &a[0])?);
    index_below(integer(&a[1]), length + 1, length)
}

/// Whether the item went in. Only a list takes an index.
fn insert(runtime: &mut dyn Runtime, target: &Value, index: Option<usize>, item: &Value) -> Outcome<bool> {
    if let Value::Live(object, feature) = *target {
        return add_to_feature(runtime, object, feature, index, item);
    }
    let collection = changeable(runtime, target)?;
    if collection.len().is_power_of_two() {
        runtime.reserve(collection.len())?;
    }
    Ok(match index {
        Some(index) => {
            collection.insert(index, item.clone());
            true
        }
        None => collection.push(item.clone()),
    })
}

fn insert_all(runtime: &mut dyn Runtime, target: &Value, index: Option<usize>, more: &Value) -> Outcome {
    let (more, mut added) = (runtime.items(more)?, 0);
    runtime.reserve(more.len())?;
    for item in &more {
        added += usize::from(insert(runtime, target, index.map(|index| index + added), item)?);
    }
    Ok((added > 0).into())
}

fn remove_at(runtime: &mut dyn Runtime, target: &Value, index: usize) -> Outcome {
    match *target {
        Value::Live(object, feature) => Ok(runtime.store_mut().remove_at(object, feature, index)?.into()),
        _ => Ok(changeable(runtime, target)?.remove(index)),
    }
}

/// Gives the element that was there.
pub(super) fn replace(runtime: &mut dyn Runtime, target: &Value, index: i64, item: &Value) -> Outcome {
    let old = at(runtime.store(), list(runtime, target)?, index)?;
    if let Value::Live(..) = target {
        remove_at(runtime, target, index as usize)?;
        insert(runtime, target, Some(index as usize), item)?;
    } else {
        changeable(runtime, target)?.edit(|items| items.make_mut()[index as usize] = item.clone());
    }
    Ok(old)
}

/// Keeps the elements that `keeps` takes, given their index too. Gives whether any went.
pub(super) fn retain(runtime: &mut dyn Runtime, target: &Value, keeps: impl Fn(usize, &Value) -> bool) -> Outcome {
    let items = runtime.items(target)?;
    if let Value::Live(..) = target {
        for (index, _) in items.iter().enumerate().rev().filter(|(index, item)| !keeps(*index, item)) {
            remove_at(runtime, target, index)?;
        }
    } else {
        let kept = items
            .iter()
            .enumerate()
            .filter(|(index, item)| keeps(*index, item))
            .map(|(_, item)| item.clone())
            .collect();
        changeable(runtime, target)?.edit(|items| *items = kept);
    }
    Ok((length(runtime.store(), target) < items.len()).into())
}
