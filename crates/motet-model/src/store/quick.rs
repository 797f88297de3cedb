//! Reading a single-valued feature by its name, which programs do more than anything else.

use std::hash::BuildHasher;

use ecow::EcoString;
use motet_base::Name;
use rustc_hash::FxBuildHasher;

use super::{Place, Slot, Store};
use crate::{Class, Datum, FeatureId, FeatureKind, ObjectId, Schema};

/// What a single-valued feature most often holds, and every language reads alike.
pub enum Single<'a> {
    Null,
    Object(ObjectId),
    Text(&'a EcoString),
}

/// Where the objects of one class keep such features: at the hash of each name, or at the next place that is free.
#[derive(Clone, Debug)]
pub(crate) struct QuickTable(Box<[Option<(Name, FeatureId, Kept)>]>);

#[derive(Clone, Copy, Debug)]
enum Kept {
    /// Null until it is set.
    InSlot(u32),
    /// It is the object's container, if that holds it by this feature.
    AsContainer(FeatureId),
}

impl QuickTable {
    #[cold]
    fn new(schema: &Schema, class: &Class) -> Self {
        let mut table = QuickTable(vec![None; (8 * class.features.len()).next_power_of_two()].into());
        for &id in &class.features {
            let feature = &schema[id];
            if feature.many || feature.computed || !feature.default.is_null() || class.feature(feature.name) != Some(id)
            {
                continue;
            }
            let kept = match feature.kind {
                FeatureKind::Container => feature.opposite.map(Kept::AsContainer),
                _ => class.slots.iter().position(|&slot| slot == id).map(|slot| Kept::InSlot(slot as u32)),
            };
            table.0[table.place(feature.name)] = kept.map(|kept| (feature.name, id, kept));
        }
        table
    }

    /// Where a name is, or would be put.
    #[inline(always)]
    fn place(&self, name: Name) -> usize {
        let mut place = FxBuildHasher.hash_one(name) as usize & (self.0.len() - 1);
        while self.0[place].is_some_and(|entry| entry.0 != name) {
            place = (place + 1) & (self.0.len() - 1);
        }
        place
    }
}

impl Store {
    /// The feature of this name, and what [`Store::get`] gives for it. It may have no answer, and never has one for a
    /// list, a computed feature or a value of another kind.
    #[inline(always)]
    pub fn quick_get(&self, object: ObjectId, name: Name) -> Option<(FeatureId, Single<'_>)> {
        let header = self.heap.objects.get(object.0 as usize)?;
        let class = &self.schema[header.class];
        let table = class.quick.get_or_init(|| QuickTable::new(&self.schema, class));
        let (_, feature, kept) = table.0[table.place(name)]?;
        let value = match (kept, header.place) {
            (Kept::AsContainer(wanted), Place::Child(parent, holding)) if holding == wanted => Single::Object(parent),
            (Kept::AsContainer(_), _) => Single::Null,
            (Kept::InSlot(slot), _) => match self.heap.slots.get((header.first_slot + slot) as usize)? {
                Slot::Unset | Slot::One(Datum::Null) => Single::Null,
                Slot::One(Datum::Object(target)) => Single::Object(*target),
                Slot::One(Datum::Str(text)) => Single::Text(text),
                _ => return None,
            },
        };
        Some((feature, value))
    }
}
