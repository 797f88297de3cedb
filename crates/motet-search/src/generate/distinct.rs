//! Values that all differ, so that an output shows where each of its own came from.

use motet_model::{DataKind, Datum, FeatureId, ObjectId, Store};

use crate::sample::{Draft, Style, convert, random};
use crate::{Options, Sampler};

type Slot = (ObjectId, FeatureId, Datum);

/// Gives as many strings and numbers of a valid input a value of their own as validity and `keeps` allow.
pub fn with_distinct_values(
    sampler: &Sampler,
    input: &Store,
    options: &Options,
    keeps: &dyn Fn(&Store) -> bool,
) -> Store {
    let accepts = |input: &mut Store| options.stop().is_none() && sampler.space.is_valid(input) && keeps(input);
    with_most_of(&plain_slots(sampler, input, options), input.clone(), &accepts)
}

/// The slots of one string or number that have a value or are read, each with a value that no other gets.
fn plain_slots(sampler: &Sampler, input: &Store, options: &Options) -> Vec<Slot> {
    let (schema, mut slots) = (input.schema(), Vec::new());
    let draft = Draft::new(sampler, input.clone(), options.placement, Style::FRUGAL, random(0, 0));
    for (object, number) in sampler.space.objects(input).zip(1..) {
        let is_used = |&&it: &&FeatureId| !schema[it].many && (input.is_set(object, it) || sampler.is_read(it));
        for &feature in draft.features(object).iter().filter(is_used) {
            use DataKind::*;
            let value = match schema[feature].data_type().map(|data_type| schema[data_type].kind) {
                Some(String) => format!("{}{number}", schema[feature].name).into(),
                Some(Int | Long | Short | Float | Double | BigInt | BigDecimal) => Datum::Int(slots.len() as i32 + 2),
                _ => continue,
            };
            slots.extend(convert(schema, feature, &value).map(|value| (object, feature, value)));
        }
    }
    slots
}

/// Sets all the slots if that is accepted, and otherwise tries each half.
fn with_most_of(slots: &[Slot], input: Store, accepts: &dyn Fn(&mut Store) -> bool) -> Store {
    let mut changed = input.clone();
    let is_set = slots.iter().all(|(object, feature, value)| changed.set(*object, *feature, value.clone()).is_ok());
    if is_set && accepts(&mut changed) {
        return changed;
    }
    if slots.len() <= 1 {
        return input;
    }
    let (first, second) = slots.split_at(slots.len() / 2);
    with_most_of(second, with_most_of(first, input, accepts), accepts)
}
