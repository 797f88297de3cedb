//! Putting written values into a store, and finding those that it cannot hold.

use motet_base::Span;
use motet_model::{Datum, FeatureId, FeatureKind, ObjectId, ResourceId, Store};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Built, Fact};
use crate::graph::Flaw;
use crate::resolve::is_outer_map;
use crate::sketch::{mention, sketch};
use crate::syntax::Reason;

/// All that one slot is given: first what is written there, then what the other ends of links imply.
struct Contents {
    owner: ObjectId,
    feature: FeatureId,
    values: Vec<(Datum, Span)>,
}

/// A flaw that is put into words once the store is filled, since that is where objects get their labels from.
enum Clash {
    Repeat(ObjectId, FeatureId, Datum),
    Surplus(ObjectId, FeatureId, Vec<Datum>),
    SecondContainer { child: ObjectId, parent: ObjectId, feature: FeatureId },
    Cycle(ObjectId),
    OtherModel(ObjectId),
}

/// Fills new objects, and makes roots of those that nothing contains.
pub(super) fn fill(
    store: &mut Store,
    resource: ResourceId,
    objects: &[Option<ObjectId>],
    facts: &[Fact],
    built: &mut Built,
) {
    let leaders = objects.iter().flatten().map(|&object| (object, object)).collect();
    let mut filler = Filler { store, built, leaders, clashes: Vec::new() };
    let (derived, stored): (Vec<_>, Vec<_>) =
        facts.iter().partition(|fact| filler.store.schema()[fact.feature].is_written_through());
    for contents in filler.gather(&stored) {
        filler.put(contents);
    }
    let mut clashes = filler.clashes;
    for &Fact { owner, feature, ref value, span } in derived {
        let name = store.schema()[feature].name;
        clashes.extend(store.write_at(owner, &name, value.clone()).err().map(|_| (Clash::Cycle(owner), span)));
    }
    for &object in objects.iter().flatten() {
        if store.container(object).is_none() {
            store.add_root(resource, object);
        }
    }
    store.complete_supersets(resource);
    store.apply_needed_profiles(resource);
    built.flaws.extend(clashes.into_iter().map(|(clash, span)| describe(store, clash, span)));
}

struct Filler<'a> {
    store: &'a mut Store,
    built: &'a mut Built,
    /// The new objects. Following these leads to one object for each tree that they form so far.
    leaders: FxHashMap<ObjectId, ObjectId>,
    clashes: Vec<(Clash, Span)>,
}

impl Filler<'_> {
    fn gather(&mut self, facts: &[&Fact]) -> Vec<Contents> {
        let schema = self.store.schema();
        let (mut slots, mut places) = (Vec::<Contents>::new(), FxHashMap::default());
        let mut add = |owner, feature: FeatureId, value, span| {
            // The values of a feature map's members go in as they come, since the map keeps their order.
            let is_mapped = schema[feature].many && (schema[feature].group.is_some() || is_outer_map(schema, feature));
            let place = if is_mapped { slots.len() } else { *places.entry((owner, feature)).or_insert(slots.len()) };
            if place == slots.len() {
                slots.push(Contents { owner, feature, values: Vec::new() });
            }
            slots[place].values.push((value, span));
        };
        let mut seen = FxHashSet::default();
        for &&Fact { owner, feature, ref value, span } in facts {
            let definition = &schema[feature];
            let is_paired = definition.opposite.is_some() || definition.kind == FeatureKind::Containment;
            let refuses_repeats = is_paired || definition.many && definition.unique;
            if !refuses_repeats || seen.insert((owner, feature, value.clone())) {
                add(owner, feature, value.clone(), span);
            } else {
                self.clashes.push((Clash::Repeat(owner, feature, value.clone()), span));
            }
        }
        // What is implied comes in the order of the objects that imply it, which printing relies on.
        let other_end =
            |fact: &&Fact| Some((fact.owner, fact.value.as_object()?, schema[fact.feature].opposite?, fact.span));
        let mut links: Vec<_> = facts.iter().filter_map(other_end).collect();
        links.sort_by_key(|link| link.0);
        for (owner, target, opposite, span) in links {
            if seen.insert((target, opposite, owner.into())) {
                add(target, opposite, owner.into(), span);
            }
        }
        slots
    }

    fn put(&mut self, Contents { owner, feature, mut values }: Contents) {
        let definition = &self.store.schema()[feature];
        let (kind, many, unsettable) = (definition.kind, definition.many, definition.unsettable);
        if kind == FeatureKind::Container {
            return;
        }
        if !many && values.len() > 1 {
            values.retain(|(value, _)| !value.is_null());
            let all: Vec<_> = values.iter().map(|(value, _)| value.clone()).collect();
            if let Some(last) = values.iter().skip(1).map(|(_, span)| *span).max() {
                self.clashes.push((Clash::Surplus(owner, feature, all), last));
                values.split_off(1).into_iter().for_each(|(value, _)| self.leave_out(owner, feature, &value));
            }
        }
        let is_taken = !many && !self.leaders.contains_key(&owner) && !self.store.stored(owner, feature).is_empty();
        for (value, span) in values {
            match (kind, value.as_object()) {
                (FeatureKind::Containment, Some(child)) => self.contain(owner, feature, child, span),
                (FeatureKind::Attribute, _) if !many && value.is_null() => drop(self.store.set(owner, feature, value)),
                // An object of another model keeps what it has, and validation tells that the two ends disagree.
                _ if is_taken || value.is_null() && !many && !unsettable => {}
                _ => self.store.put(owner, feature, value),
            }
        }
    }

    fn contain(&mut self, parent: ObjectId, feature: FeatureId, child: ObjectId, span: Span) {
        let is_foreign = |object: &ObjectId| !self.leaders.contains_key(object) && !self.store.is_proxy(*object);
        let clash = match [parent, child].into_iter().find(is_foreign) {
            Some(foreign) => Clash::OtherModel(foreign),
            None if self.store.container(child).is_some() => Clash::SecondContainer { child, parent, feature },
            None => {
                let (above, below) = (self.leader(parent), self.leader(child));
                if above != below {
                    self.leaders.insert(below, above);
                    return self.store.put(parent, feature, child.into());
                }
                Clash::Cycle(child)
            }
        };
        self.clashes.push((clash, span));
        self.leave_out(parent, feature, &child.into());
    }

    fn leader(&mut self, mut object: ObjectId) -> ObjectId {
        while let Some(&next) = self.leaders.get(&object).filter(|&&next| next != object) {
            // Skipping a step each time keeps the paths short.
            self.leaders.insert(object, self.leaders.get(&next).copied().unwrap_or(next));
            object = next;
        }
        object
    }

    fn leave_out(&mut self, owner: ObjectId, feature: FeatureId, value: &Datum) {
        self.built.lost_links.extend(value.as_object().map(|target| (owner, feature, target)));
        self.built.altered.insert((owner, feature));
        self.built.altered.extend(value.as_object().zip(self.store.schema()[feature].opposite));
    }
}

fn describe(store: &Store, clash: Clash, span: Span) -> Flaw {
    let name = |feature: FeatureId| store.schema()[feature].name;
    let slot = |owner, feature| format!("`{}` of {}", name(feature), mention(store, owner));
    let value = |datum: &Datum| datum.as_object().map_or_else(|| sketch(store, datum), |object| mention(store, object));
    let (reason, message) = match clash {
        Clash::Repeat(owner, feature, datum) => {
            let message = format!("{} has {} twice", slot(owner, feature), value(&datum));
            (Reason::Multiplicity(Some(name(feature))), message)
        }
        Clash::Surplus(owner, feature, values) => {
            let (first, second) = (value(&values[0]), value(&values[1]));
            let message = format!("{} may have one value, but has both {first} and {second}", slot(owner, feature));
            (Reason::Multiplicity(Some(name(feature))), message)
        }
        Clash::SecondContainer { child, parent, feature } => {
            let first = store.containment(child).map(|(parent, feature)| slot(parent, feature)).unwrap_or_default();
            let message =
                format!("{} has two containers: {first}, and {}", mention(store, child), slot(parent, feature));
            (Reason::Containment, message)
        }
        Clash::Cycle(object) => (Reason::Containment, format!("{} would be inside itself", mention(store, object))),
        Clash::OtherModel(object) => {
            (Reason::Containment, format!("a containment cannot reach {}, in another model", mention(store, object)))
        }
    };
    Flaw::new(reason, span, message)
}
