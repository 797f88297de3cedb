//! Edits that follow a run: of what it read last, of what it compared, and of numbers by how far they were off.

use motet_ir::Value;
use motet_model::{ClassId, DataKind, Datum, FeatureId, FeatureKind, ObjectId, Store};
use rand::Rng;

use super::leads::{Leads, Slot};
use super::{Draft, Pair, Random, Sampler, Style, convert};

/// Which leads an edit follows.
#[derive(Clone, Copy)]
pub(crate) enum Focus<'a> {
    Anywhere,
    /// What the run did last.
    Latest,
    On(&'a [ObjectId]),
    /// Those about some objects, their contents and their containers.
    Around(&'a [ObjectId]),
}

impl Focus<'_> {
    fn has(self, store: &Store, object: ObjectId) -> bool {
        let upwards = |object| std::iter::successors(Some(object), |&it| store.container(it)).take(3);
        match self {
            Focus::Anywhere | Focus::Latest => true,
            Focus::On(objects) => objects.contains(&object),
            Focus::Around(objects) => {
                upwards(object).any(|it| objects.contains(&it))
                    || objects.iter().any(|&it| store.container(it) == Some(object))
            }
        }
    }
}

impl Sampler<'_> {
    /// One edit that follows a lead.
    pub(crate) fn steer(&self, parent: &Store, leads: &Leads, focus: Focus, random: Random) -> Option<Store> {
        let reads: Vec<_> = leads.reads.iter().filter(|slot| focus.has(parent, slot.0)).collect();
        let wishes: Vec<_> = leads.wishes.iter().filter(|(slot, _)| focus.has(parent, slot.0)).collect();
        self.edited(parent, &[1], random, |draft| match draft.chance(0.6) {
            true => draft.recent(&wishes, focus).is_some_and(|wish| draft.grant(wish, focus)),
            false => draft.recent(&reads, focus).is_some_and(|&slot| draft.touch(slot)),
        })
    }

    /// A few edits of values, towards those that a run missed.
    pub(crate) fn approach(&self, parent: &Store, misses: &[Pair], random: Random) -> Option<Store> {
        self.edited(parent, &[1, 1, 1, 2, 2, 3], random, |draft| {
            draft
                .one_of(misses)
                .is_some_and(|pair| if draft.chance(0.25) { draft.equalise(&pair) } else { draft.step(&pair) })
        })
    }

    pub(crate) fn without_an_object(&self, parent: &Store, random: Random) -> Option<Store> {
        self.edited(parent, &[1], random, |draft| draft.any_object().is_some_and(|object| draft.discard(object)))
    }

    /// After one of several numbers of edits. An edit tells whether it applied.
    fn edited(
        &self,
        parent: &Store,
        counts: &[usize],
        mut random: Random,
        edit: impl Fn(&mut Draft) -> bool,
    ) -> Option<Store> {
        // What is made only to be there would lead into other rules, with errors of their own.
        let style = Style { children: 0.0, ..Style::varied(0, &mut random) };
        let mut draft = Draft::new(self, parent.clone(), self.space.placement_of(parent), style, random);
        draft.style.size = draft.objects.len() + 2;
        draft.edited(counts, 12, edit)
    }
}

impl Draft<'_> {
    fn recent<T: Clone>(&mut self, items: &[T], focus: Focus) -> Option<T> {
        let reach = match focus {
            Focus::Latest => self.one_of(&[1, 1, 2, 3, 6, 12, 40])?,
            // An object's own rule asks last, after the guards of all the others.
            Focus::On(_) | Focus::Around(_) => self.one_of(&[1, 4, 16, usize::MAX])?,
            Focus::Anywhere => self.one_of(&[32, usize::MAX])?,
        };
        self.one_of(&items[..reach.min(items.len())])
    }

    fn touch(&mut self, (object, feature): Slot) -> bool {
        let applies = self.is_present(object) && self.features(object).contains(&feature);
        if applies {
            self.change(object, feature);
        }
        applies
    }

    /// Gives a slot the value that it was compared with, or gives that to a new object near its own.
    fn grant(&mut self, &((object, attribute), ref value): &(Slot, Datum), focus: Focus) -> bool {
        if !self.is_present(object) || !self.features(object).contains(&attribute) {
            return false;
        }
        let (class, parent) = (self.store.class_of(object), self.store.container(object));
        let object = match self.random.random_range(0..if matches!(focus, Focus::On(_)) { 1 } else { 10 }) {
            0..2 => {
                let peers = parent.into_iter().flat_map(|parent| self.store.children(parent));
                let peers: Vec<_> = peers.filter(|&peer| self.store.class_of(peer) == class).collect();
                self.one_of(&peers).filter(|_| !matches!(focus, Focus::On(_)) && self.chance(0.5))
            }
            2..7 => parent.and_then(|parent| self.new_child(parent, class, attribute)),
            7 => self.duplicate(object),
            _ => self.new_child(object, class, attribute),
        }
        .unwrap_or(object);
        let value = if value.as_str().is_none() { self.near(value.clone()) } else { value.clone() };
        convert(self.schema, attribute, &value).is_some_and(|value| self.offer(object, attribute, value))
    }

    fn new_child(&mut self, parent: ObjectId, class: ClassId, attribute: FeatureId) -> Option<ObjectId> {
        let shape = self.shape(parent)?;
        let fits = |&it: &FeatureId| {
            self.is_containment(it) && shape.targets(it).contains(&class) && self.has_room(parent, it)
        };
        let fitting: Vec<_> = self.features(parent).iter().copied().filter(fits).collect();
        let containment = self.favourite(&fitting)?;
        // The program may be looking among the children for one of another class.
        let classes = shape.targets(containment);
        let other = (classes.len() > 1 && self.chance(0.35)).then(|| self.one_of(classes)).flatten();
        let class = other.filter(|&it| self.schema[it].features.contains(&attribute)).unwrap_or(class);
        let child = self.create(class, self.store.home(parent));
        // Its attributes are filled first, so that the one that is granted stays.
        (self.put(parent, containment, child.into()) && self.settle()).then_some(child)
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
