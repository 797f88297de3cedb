//! Edits that give a run what it [looked for](super::lookups), and others of whole subtrees.

use motet_model::{ClassId, DataKind, Datum, FeatureId, FeatureKind, ObjectId, Store};
use rand::Rng;

use super::draft::Flavour;
use super::lookups::{Child, Want};
use super::{Draft, Random, Sampler, Style, convert, repair};

/// For a program that cuts a text. No part of it is there twice, so that a part can be traced.
const LONG_TEXT: &str = "abcdefghijklmnopqrstuvwxyz";
/// The objects inside one that is copied.
const LARGEST_TWIN: usize = 40;

impl Sampler<'_> {
    pub(crate) fn supplied(&self, parent: &Store, want: &Want, random: Random) -> Option<Store> {
        self.once(parent, random, |draft| match want {
            _ if draft.shape(want.object()).is_none() => false,
            Want::Child(child) => draft.supply(child).is_some(),
            Want::Holder(holder, object) => {
                draft.store.detach(*object);
                draft.supply(holder).is_some_and(|new| draft.offer(new, holder.slot.1, (*object).into()))
            }
            Want::Value((object, attribute), value) => draft.assign(*object, *attribute, value),
            Want::Other((object, attribute)) => draft.vary(*object, *attribute),
        })
    }

    /// With a second of some object, and of all that is inside it. Those with many children are the likeliest.
    pub(crate) fn with_a_twin(&self, parent: &Store, random: Random) -> Option<Store> {
        self.once(parent, random, |draft| {
            let inner = draft.objects.iter().filter_map(|&it| parent.container(it));
            let inner: Vec<_> = inner.filter(|&it| parent.descendants(it).nth(LARGEST_TWIN).is_none()).collect();
            let Some(twin) = draft.one_of(&inner).and_then(|object| draft.duplicate(object)) else { return false };
            if draft.chance(0.7) {
                let own: Vec<_> = draft.store.children(twin).chain([twin]).collect();
                own.into_iter().for_each(|object| draft.renumber(object));
            }
            true
        })
    }

    /// Without an object that it has, and valid again.
    pub(crate) fn pruned(&self, parent: &Store, object: ObjectId, random: Random) -> Option<Store> {
        self.once(parent, random, |draft| draft.is_present(object) && draft.discard(object))
    }

    pub(crate) fn grafted(&self, parent: &Store, donor: &Store, random: Random) -> Option<Store> {
        self.once(parent, random, |draft| draft.graft(donor))
    }

    fn once(&self, parent: &Store, random: Random, edit: impl FnOnce(&mut Draft) -> bool) -> Option<Store> {
        let mut draft = Draft::new(self, parent.clone(), self.space.placement_of(parent), Style::FRUGAL, random);
        Some(edit(&mut draft).then_some(draft)?.repaired(repair::QUICK)?.store)
    }
}

impl Draft<'_> {
    fn supply(&mut self, Child { slot: (parent, containment), class, keys }: &Child) -> Option<ObjectId> {
        self.features(*parent).contains(containment).then_some(())?;
        let (schema, targets) = (self.schema, self.shape(*parent)?.targets(*containment));
        let fits = |&it: &ClassId| {
            class.is_none_or(|class| it == class || !targets.contains(&class) && schema.conforms(it, class))
                && keys.iter().all(|key| schema[it].feature(key.0).is_some())
        };
        let class = self.one_of(&targets.iter().copied().filter(fits).collect::<Vec<_>>())?;
        let child = self.create(class, self.store.home(*parent));
        self.offer(*parent, *containment, child.into()).then_some(())?;
        for &feature in self.features(child) {
            // Several values for one key are the operands of an `or`.
            let values: Vec<_> = keys.iter().filter(|key| key.0 == schema[feature].name).map(|key| &key.1).collect();
            let is_text = schema[feature].data_type().is_some_and(|it| schema[it].kind == DataKind::String);
            let is_read = is_text && self.hints.is_read(feature);
            if let Some(value) = self.one_of(&values).cloned().or_else(|| is_read.then(|| self.numeral())) {
                self.assign(child, feature, &value);
            }
        }
        Some(child)
    }

    /// A text that serves as a name, as a number and as an id of its own.
    fn numeral(&mut self) -> Datum {
        self.random.random_range(1..100).to_string().into()
    }

    /// Any of an object's numerals may be an id.
    fn renumber(&mut self, object: ObjectId) {
        for &feature in self.features(object) {
            let is_single = self.schema[feature].kind == FeatureKind::Attribute && !self.schema[feature].many;
            if is_single && self.store.get(object, feature).as_str().is_some_and(|text| text.parse::<u8>().is_ok()) {
                let numeral = self.numeral();
                self.assign(object, feature, &numeral);
            }
        }
    }

    fn vary(&mut self, object: ObjectId, attribute: FeatureId) -> bool {
        let value = match self.random.random_range(0..5) {
            0 | 1 => Some(LONG_TEXT.into()),
            2 | 3 => Some(self.numeral()),
            _ => {
                self.style.values = Flavour::Varied;
                self.value(object, attribute, true)
            }
        };
        value.is_some_and(|value| self.assign(object, attribute, &value))
    }

    fn assign(&mut self, object: ObjectId, attribute: FeatureId, value: &Datum) -> bool {
        let value = convert(self.schema, attribute, value).filter(|_| self.features(object).contains(&attribute));
        value.is_some_and(|value| self.offer(object, attribute, value))
    }
}
