//! How deep a metamodel may be. A class lists all that it inherits, so the work grows with the square of the depth.

use motet_base::{Limit, Limits, Result};
use motet_model::{ObjectId, ResourceId, Store, ecore};
use rustc_hash::FxHashMap;

/// Holds the containment and the inheritance of a metamodel to the limit on nesting. Other models may be any depth.
pub(super) fn check(store: &Store, resource: ResourceId, limits: &Limits) -> Result<()> {
    if !store.roots(resource).next().is_some_and(|root| store.is_kind_of(root, ecore::PACKAGE)) {
        return Ok(());
    }
    let refusal = |object| Err(limits.refusal(Limit::Nesting, store.span(object)));
    let (mut containers, mut heights) = (Vec::new(), FxHashMap::default());
    for object in store.descendants_of(resource) {
        while containers.pop_if(|last| Some(*last) != store.container(object)).is_some() {}
        containers.push(object);
        let is_class = store.is_kind_of(object, ecore::CLASS);
        if containers.len() as u64 > limits.nesting || is_class && height(store, object, &mut heights) > limits.nesting
        {
            return refusal(object);
        }
    }
    Ok(())
}

/// The classes in the longest line from a class up through its supertypes. A cycle is gone round once.
fn height(store: &Store, class: ObjectId, heights: &mut FxHashMap<ObjectId, u64>) -> u64 {
    let mut pending = vec![(class, false)];
    while let Some((class, is_entered)) = pending.pop() {
        let supertypes = store.values(class, ecore::SUPER_TYPES);
        if is_entered {
            let above = supertypes.objects().filter_map(|supertype| heights.get(&supertype).copied()).max();
            heights.insert(class, above.unwrap_or(0) + 1);
        } else if let std::collections::hash_map::Entry::Vacant(unknown) = heights.entry(class) {
            unknown.insert(0);
            pending.push((class, true));
            let classes = supertypes.objects().filter(|&supertype| store.is_kind_of(supertype, ecore::CLASS));
            pending.extend(classes.map(|supertype| (supertype, false)));
        }
    }
    heights[&class]
}
