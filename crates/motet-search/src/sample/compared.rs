//! Learning from what a run compares: where it tested one of the input's values against another, try the other.
//!
//! This finds the constants that reach a comparison through parameters, and the values that a program computes.

use indexmap::IndexMap;
use motet_engine::Observer;
use motet_ir::{Expr, ExprKind, Value};
use motet_model::{Datum, FeatureId, FeatureKind, ObjectId, Store};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Draft, convert};
use crate::Subject;

const MOST_PAIRS: usize = 500;
/// The elements of a collection that a value is taken to be compared with.
pub(super) const MOST_ELEMENTS: usize = 16;

/// A value that a run computed, and another that it tested that against.
pub(crate) type Pair = (Datum, Datum);

#[derive(Default)]
pub(crate) struct Comparisons {
    /// The texts or numbers that each expression gave last, by its address.
    latest: FxHashMap<usize, Vec<Datum>>,
    /// Each with when it was last compared.
    pairs: IndexMap<Pair, u64, FxBuildHasher>,
    clock: u64,
}

impl Comparisons {
    /// Watches a run, which is slow. The last compared come first.
    pub fn of(subject: &dyn Subject, input: &Store) -> Vec<Pair> {
        let mut comparisons = Comparisons::default();
        subject.watch(input, &mut comparisons);
        let mut pairs: Vec<_> = comparisons.pairs.into_iter().collect();
        pairs.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        pairs.into_iter().map(|(pair, _)| pair).collect()
    }
}

fn address(expr: &Expr) -> usize {
    std::ptr::from_ref(expr).addr()
}

impl Observer for Comparisons {
    fn wants_values(&self) -> bool {
        true
    }

    fn value(&mut self, store: &Store, expr: &Expr, value: &Value) {
        if let (ExprKind::Op { args, .. } | ExprKind::Dispatch { args, .. }, Value::Bool(_)) = (&expr.kind, value)
            && let [left, right] = &args[..]
        {
            for (one, other) in [(left, right), (right, left)] {
                let [found, wanted] =
                    [one, other].map(|side| self.latest.get(&address(side)).map_or(&[][..], Vec::as_slice));
                let pairs =
                    found.iter().flat_map(|found| wanted.iter().map(move |wanted| (found.clone(), wanted.clone())));
                if self.pairs.len() < MOST_PAIRS && !matches!(one.kind, ExprKind::Constant(_)) {
                    self.clock += 1;
                    let unequal = pairs.filter(|(found, wanted)| found != wanted && !wanted.is_null());
                    self.pairs.extend(unequal.map(|pair| (pair, self.clock)));
                }
            }
        }
        let is_plain = |datum: &Datum| datum.is_null() || datum.as_str().is_some() || number(datum).is_some();
        let latest = self.latest.entry(address(expr)).or_default();
        latest.clear();
        match value.items(store) {
            Some(items) => latest.extend(items.iter().take(MOST_ELEMENTS).filter_map(Value::to_datum).filter(is_plain)),
            None => latest.extend(value.to_datum().filter(is_plain)),
        }
    }
}

fn number(datum: &Datum) -> Option<f64> {
    match datum {
        Datum::Int(number) => Some((*number).into()),
        Datum::Long(number) => Some(*number as f64),
        Datum::Float(number) => Some((*number).into()),
        Datum::Double(number) => Some(*number),
        Datum::BigInt(number) => number.to_string().parse().ok(),
        _ => None,
    }
}

/// What a slot's value must become for `found`, which was perhaps computed from it, to become `wanted`.
pub(super) fn solution(value: &Datum, (found, wanted): &Pair) -> Option<Datum> {
    if let (Some(value), Some(found), Some(wanted)) = (value.as_str(), found.as_str(), wanted.as_str()) {
        if found.eq_ignore_ascii_case(value) {
            return Some(wanted.into());
        }
        let affixed =
            found.split_once(value).and_then(|(before, after)| wanted.strip_prefix(before)?.strip_suffix(after));
        let spliced = || (!found.is_empty() && value.contains(found)).then(|| value.replacen(found, wanted, 1).into());
        return affixed.map(Datum::from).or_else(spliced);
    }
    let shifted = number(value)? + number(wanted)? - number(found)?;
    Some(if shifted.fract() == 0.0 { Datum::Long(shifted as i64) } else { Datum::Double(shifted) })
}

impl Draft<'_> {
    /// Changes a value that a comparison's operand may come from, so that the two sides agree or nearly do.
    pub(super) fn equalise(&mut self, pair: &Pair) -> bool {
        let (mut exact, mut inexact): (Vec<(ObjectId, FeatureId, Datum)>, Vec<_>) = Default::default();
        let is_single_attribute =
            |&&feature: &&FeatureId| self.schema[feature].kind == FeatureKind::Attribute && !self.schema[feature].many;
        for &object in &self.objects {
            for &attribute in
                self.features(object).iter().filter(is_single_attribute).filter(|&&it| self.hints.is_read(it))
            {
                match self.store.get(object, attribute) {
                    value if value == pair.0 => exact.push((object, attribute, pair.1.clone())),
                    value => inexact.extend(solution(&value, pair).map(|solution| (object, attribute, solution))),
                }
            }
        }
        let Some((mut object, attribute, mut value)) = self.one_of(if exact.is_empty() { &inexact } else { &exact })
        else {
            return false;
        };
        // The program may need both: an object with the value that is there, and one with the value that it looked for.
        if self.chance(0.35) {
            object = self.duplicate(object).unwrap_or(object);
        }
        if self.chance(0.5) {
            value = self.near(value);
        }
        convert(self.schema, attribute, &value).is_some_and(|value| self.offer(object, attribute, value))
    }
}
