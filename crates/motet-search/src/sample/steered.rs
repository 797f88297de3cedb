//! Edits that follow a run: of what it read last, of what it compared, and of numbers by how far they were off.

use motet_engine::Observer;
use motet_ir::{Expr, ExprKind, Value};
use motet_model::{DataKind, Datum, FeatureId, FeatureKind, ObjectId, Store};
use rand::Rng;
use rustc_hash::FxHashMap;

use super::{Comparisons, Draft, Pair, Random, Sampler, Style, convert, repair};
use crate::{Placement, Subject};

/// The reads and the wishes that are kept of a run.
const MOST_RECENT: usize = 400;
/// The elements of a collection that a value is taken to be compared with.
const MOST_ELEMENTS: usize = 16;

type Slot = (ObjectId, FeatureId);

/// What a run suggests to change in its input, the latest first.
#[derive(Default)]
pub(crate) struct Leads {
    /// The slots of the input that it read.
    reads: Vec<Slot>,
    /// The values that it compared such slots with.
    wishes: Vec<(Slot, Datum)>,
    pub pairs: Vec<Pair>,
}

struct Watch {
    /// Objects below this index are the input's.
    inputs: usize,
    leads: Leads,
    comparisons: Comparisons,
    /// What each expression gave last, by its address, and the slot that it read for that.
    latest: FxHashMap<usize, (Value, Option<Slot>)>,
}

impl Watch {
    fn operand(&self, expr: &Expr) -> Option<&(Value, Option<Slot>)> {
        self.latest.get(&std::ptr::from_ref(expr).addr())
    }

    fn slot_read(&self, store: &Store, expr: &Expr) -> Option<Slot> {
        let (source, name) = match &expr.kind {
            ExprKind::Property { source, name, .. } => (&**source, *name),
            ExprKind::Dispatch { overloads, args } if args.len() == 1 => (&args[0], overloads.name),
            _ => return None,
        };
        let object = self.operand(source)?.0.as_object().filter(|it| !it.is_meta() && it.index() < self.inputs)?;
        Some((object, store.class(object).feature(name)?))
    }

    fn wishes(&self, store: &Store, one: &Expr, other: &Expr) -> Option<Vec<(Slot, Datum)>> {
        let (slot, other) = (self.operand(one)?.1?, &self.operand(other)?.0);
        let values = other.items(store).unwrap_or_else(|| [other.clone()].into());
        let wanted = values.iter().take(MOST_ELEMENTS).filter_map(Value::to_datum);
        Some(wanted.filter(|it| !it.is_null() && it.as_object().is_none()).map(|it| (slot, it)).collect())
    }
}

impl Observer for Watch {
    fn wants_values(&self) -> bool {
        true
    }

    fn value(&mut self, store: &Store, expr: &Expr, value: &Value) {
        self.comparisons.value(store, expr, value);
        if let (ExprKind::Op { args, .. } | ExprKind::Dispatch { args, .. }, Value::Bool(_)) = (&expr.kind, value)
            && let [left, right] = &args[..]
        {
            let wishes = self.wishes(store, left, right).into_iter().chain(self.wishes(store, right, left));
            self.leads.wishes.extend(wishes.flatten());
        }
        let slot = self.slot_read(store, expr);
        self.leads.reads.extend(slot);
        self.latest.insert(std::ptr::from_ref(expr).addr(), (value.clone(), slot));
    }
}

impl Leads {
    /// Watches a run, which is slow.
    pub fn of(subject: &dyn Subject, input: &Store) -> Leads {
        let (space, (leads, comparisons, latest)) = (subject.space(), Default::default());
        let mut watch = Watch { inputs: input.objects().len(), leads, comparisons, latest };
        if subject.steps().iter().all(|step| step.unit.is_some()) {
            subject.run(&mut input.clone(), &mut space.models.clone(), space.limits_for(input), &mut watch);
        }
        let is_free = |slot: &Slot| space.input_at(input.home(slot.0)).is_some() && !input.schema()[slot.1].derived;
        let reads = latest_first(watch.leads.reads.into_iter().filter(is_free));
        let is_open = |(slot, value): &(Slot, Datum)| is_free(slot) && input.get(slot.0, slot.1) != *value;
        let wishes = latest_first(watch.leads.wishes.into_iter().filter(is_open));
        Leads { reads, wishes, pairs: watch.comparisons.into_pairs() }
    }
}

fn latest_first<T: Eq + std::hash::Hash>(items: impl DoubleEndedIterator<Item = T>) -> Vec<T> {
    items.rev().collect::<indexmap::IndexSet<_>>().into_iter().take(MOST_RECENT).collect()
}

impl Sampler<'_> {
    /// One or two edits that follow leads. `misses` are the values that kept the run from its aim. If it `has_failed`,
    /// what it did last counts most.
    pub(crate) fn steer(
        &self,
        parent: &Store,
        (leads, misses): (&Leads, &[Pair]),
        has_failed: bool,
        placement: Placement,
        mut random: Random,
    ) -> Option<Store> {
        let style = Style::varied(0, &mut random);
        let mut draft = Draft::new(self, parent.clone(), placement, style, random);
        draft.style.size = draft.objects.len() + 1;
        let mut edits = draft.one_of(if has_failed { &[1] } else { &[1, 1, 1, 2, 2, 3] })?;
        for _ in 0..12 {
            let is_edited = match draft.random.random_range(if has_failed { 0..50 } else { 15..100 }) {
                0..30 => draft.recent(&leads.wishes, has_failed).is_some_and(|wish| draft.grant(wish)),
                30..50 => draft.recent(&leads.reads, has_failed).is_some_and(|slot| draft.touch(slot)),
                50..62 => draft.one_of(misses).is_some_and(|pair| draft.equalise(&pair)),
                _ => draft.one_of(misses).is_some_and(|pair| draft.step(&pair)),
            };
            edits -= usize::from(is_edited);
            if !draft.settle() || edits == 0 {
                break;
            }
        }
        Some(draft.repaired(repair::QUICK)?.store)
    }
}

impl Draft<'_> {
    fn recent<T: Clone>(&mut self, items: &[T], is_urgent: bool) -> Option<T> {
        let reach = if is_urgent { self.one_of(&[1, 2, 3, 6, 12, 40])? } else { items.len() };
        self.one_of(&items[..reach.min(items.len())])
    }

    fn touch(&mut self, (object, feature): Slot) -> bool {
        let applies = self.is_present(object) && self.features(object).contains(&feature);
        if applies {
            self.change(object, feature);
        }
        applies
    }

    /// Gives a slot the value that it was compared with, or gives that to a new object beside its own.
    fn grant(&mut self, ((mut object, attribute), value): (Slot, Datum)) -> bool {
        if !self.is_present(object) || !self.features(object).contains(&attribute) {
            return false;
        }
        match self.store.containment(object) {
            Some((parent, containment)) if self.chance(0.5) && self.schema[containment].many => {
                let before = self.count(parent, containment);
                self.add_value(parent, containment, true);
                let sibling = self.store.stored(parent, containment).get(before).and_then(|it| it.as_object());
                object = sibling.filter(|&it| self.features(it).contains(&attribute)).unwrap_or(object);
            }
            _ if self.chance(0.4) => object = self.duplicate(object).unwrap_or(object),
            _ => {}
        }
        let value = if value.as_str().is_none() { self.near(value) } else { value };
        convert(self.schema, attribute, &value).is_some_and(|value| self.offer(object, attribute, value))
    }

    /// Moves a number, or a text's length, by an amount that may close a gap. The program may scale it or turn it round.
    fn step(&mut self, (found, wanted): &Pair) -> bool {
        let number = |datum: &Datum| Value::from(datum.clone()).as_f64();
        let Some(gap) = number(wanted).zip(number(found)).map(|(wanted, found)| wanted - found) else { return false };
        let takes_text = self.chance(0.15);
        let mut slots = Vec::new();
        for &object in &self.objects {
            for &feature in self.features(object).iter().filter(|&&feature| self.hints.is_read(feature)) {
                if self.schema[feature].kind == FeatureKind::Attribute && !self.schema[feature].many {
                    let value = self.store.get(object, feature);
                    let amount = number(&value).or_else(|| Some(value.as_str()?.parse::<i32>().ok()?.into()));
                    let is_text = value.as_str().is_some() && takes_text;
                    slots.extend((amount.is_some() || is_text).then_some((object, feature, amount, value)));
                }
            }
        }
        let Some((object, attribute, amount, value)) = self.one_of(&slots) else { return false };
        let sign = if self.chance(0.6) { 1.0 } else { -1.0 };
        let size = match self.random.random_range(0..10) {
            0..2 => gap,
            2..6 => gap * self.random.random_range(-5.0..4.0_f64).exp2(),
            6 | 7 => gap.signum(),
            _ => self.random.random_range(0.0..8.0_f64).exp2(),
        };
        let kind = self.schema[attribute].data_type().map(|data_type| self.schema[data_type].kind);
        let moved = match amount {
            None => {
                let text = value.as_str().unwrap_or_default();
                let length = (text.chars().count() as f64 + sign * size).clamp(0.0, 64.0) as usize;
                text.chars().chain(std::iter::repeat('a')).take(length).collect::<String>().into()
            }
            Some(amount) if matches!(kind, Some(DataKind::Float | DataKind::Double | DataKind::BigDecimal)) => {
                Datum::Double(amount + sign * size)
            }
            Some(amount) => Datum::Long((amount + sign * size.signum() * size.abs().round().max(1.0)) as i64),
        };
        convert(self.schema, attribute, &moved).is_some_and(|moved| self.offer(object, attribute, moved))
    }
}
