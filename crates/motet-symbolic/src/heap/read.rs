//! Reading features.

use motet_base::Name;
use motet_finder::{Cell, Form, Lit};
use motet_ir::{CollectionKind, Many, Reading, Value};
use motet_model::{DataKind, FeatureId, FeatureKind, ObjectId, ecore};

use super::{Parents, Region};
use crate::Evaluator;
use crate::evaluator::Step;
use crate::routes::Base;
use crate::value::{Access, Entries, Item, Sym};

impl Evaluator<'_> {
    /// What a feature holds.
    pub(crate) fn slot(&mut self, object: ObjectId, feature: FeatureId) -> Entries {
        let definition = &self.schema()[feature];
        let (kind, opposite) = (definition.kind, definition.opposite);
        let distinct = definition.unique || !definition.many;
        let is_atom = self.universe.exists(object).is_some();
        let entries = match self.run.heap.slots.get(&(object, feature)) {
            Some(written) => return written.clone(),
            None if kind == FeatureKind::Container && (!is_atom || self.run.heap.parents.contains_key(&object)) => {
                let parents = self.parents(object).into_iter().filter(|parent| Some(parent.2) == opposite);
                Entries::of(parents.map(|(lit, parent, _)| (lit, parent.into())))
            }
            None if !is_atom => {
                Entries::of(self.universe.store.values(object, feature).iter().map(|datum| (Lit::TRUE, datum.into())))
            }
            None if kind == FeatureKind::Attribute => {
                let item = |cell: &Cell| match cell {
                    Cell::Known(datum) => Item::from(datum.clone()),
                    Cell::Unknown(form, term) => Item::Term(*form, *term),
                };
                Entries::of(self.universe.cells(object, feature).iter().map(|(lit, cell)| (*lit, item(cell))))
            }
            None => {
                let (links, arbitrary) = self.universe.list(object, feature);
                let base = if kind == FeatureKind::Containment { Base::Document } else { Base::Links(object, feature) };
                Entries::of_input(&links, arbitrary, base)
            }
        };
        Entries { distinct, ..entries }
    }

    pub(crate) fn parents(&mut self, object: ObjectId) -> Parents {
        match self.run.heap.parents.get(&object) {
            Some(parents) => parents.clone(),
            None if self.universe.exists(object).is_some() => self.universe.parents(object),
            None => self
                .universe
                .store
                .containment(object)
                .map(|(parent, feature)| (Lit::TRUE, parent, feature))
                .into_iter()
                .collect(),
        }
    }

    /// Notes that the program looks at an object. `from_outside` if others can change what it sees without owning it.
    pub(crate) fn look_at(&mut self, object: ObjectId, from_outside: bool) {
        let heap = &mut self.run.heap;
        heap.note_read(Region::Model(self.universe.store.home(object)));
        let is_new = object.index() >= heap.first_own && heap.made.contains_key(&object);
        if is_new && heap.firing.is_some() && (from_outside || heap.is_shared(object)) {
            self.order_matters_if(Lit::TRUE);
        }
    }

    /// What a program sees in a feature, before its language converts that.
    pub(crate) fn look(&mut self, object: ObjectId, feature: FeatureId) -> Step<Entries> {
        let schema = self.universe.store.schema().clone();
        let definition = &schema[feature];
        // Another firing can move a child that it has too.
        let heap = &self.run.heap;
        let children = heap.slots.get(&(object, feature)).filter(|_| definition.kind == FeatureKind::Containment);
        let is_shared = |entry: &(Lit, Item)| entry.1.object().is_some_and(|child| heap.is_shared(child));
        let may_move = children.is_some_and(|children| children.items.iter().any(is_shared));
        self.look_at(object, definition.opposite.is_some() || may_move);
        self.note_using(object, feature);
        let is_entry =
            |feature: &FeatureId| schema[*feature].data_type().is_some_and(|ty| schema[ty].kind == DataKind::Entry);
        let is_computed = definition.derived
            && (schema[definition.owner].package == ecore::PACKAGE_ID
                || self.universe.store.class(object).features.iter().any(is_entry));
        if (is_computed || is_entry(&feature)) && self.existence(object).is_some() {
            self.give_up("a feature that EMF computes")?;
        }
        let entries = self.slot(object, feature);
        self.spend(entries.items.len())?;
        Ok(entries)
    }

    pub(crate) fn property(&mut self, source: Item, name: Name, reading: &'static Reading) -> Step {
        match source.object().and_then(|object| Some((object, self.universe.store.class(object).feature(name)?))) {
            Some((object, feature)) => self.read(object, feature, reading),
            None => self.apply_to(reading.otherwise, &[source, Value::Symbol(name).into()]),
        }
    }

    /// The values of a feature that the metamodel derives in OCL.
    pub(crate) fn derive(&mut self, object: ObjectId, feature: FeatureId) -> Step<Option<Entries>> {
        let unit = self.definitions;
        let Some(&function) = unit.derivations.get(&feature) else { return Ok(None) };
        let value = self.call(unit, &unit[function], vec![Sym::known(object)])?;
        let all = self.spread(&value)?;
        Ok(Some(all.with(all.items.iter().filter(|entry| !entry.1.is_null()).cloned())))
    }

    /// Whether a valid input has a value here, and the run has left it alone. What follows it then cannot fail.
    fn is_surely_set(&self, object: ObjectId, feature: FeatureId) -> bool {
        let (definition, heap) = (&self.schema()[feature], &self.run.heap);
        let is_required = definition.lower > 0 && definition.is_reference() && !definition.derived;
        let is_changed = heap.is_written(object, feature) || heap.parents.contains_key(&object);
        let is_input = self.universe.exists(object).is_some() && !self.universe.bounds.explains;
        is_required && is_input && !is_changed && !self.definitions.derivations.contains_key(&feature)
    }

    pub(crate) fn read(&mut self, object: ObjectId, feature: FeatureId, reading: &Reading) -> Step {
        let schema = self.universe.store.schema().clone();
        let definition = &schema[feature];
        let stored = match self.derive(object, feature)? {
            Some(derived) => derived,
            None if definition.many && reading.many == Many::Live => return Ok(Item::Live(object, feature).into()),
            None => self.look(object, feature)?,
        };
        let converted = |(lit, item): &(Lit, Item)| match (item, self.sample(item).to_datum()) {
            (Item::Known(_), Some(datum)) => (*lit, Item::Known((reading.convert)(&schema, datum))),
            (Item::Term(Form::Char, term), Some(datum)) => {
                (*lit, Item::Term(Item::Known((reading.convert)(&schema, datum)).form().unwrap_or(Form::Char), *term))
            }
            _ => (*lit, item.clone()),
        };
        let entries = stored.with(stored.items.iter().map(converted));
        let kind = match reading.many {
            _ if !definition.many && self.is_surely_set(object, feature) => return Ok(self.join(entries.items)),
            _ if !definition.many => return Ok(self.or_null(entries.items)),
            Many::Copy(kind) => kind,
            Many::Live => CollectionKind::of(true, definition.unique),
            Many::AsDeclared => CollectionKind::of(definition.ordered, definition.unique),
        };
        Ok(self.collection(kind, reading.equality, Access::Constant, entries)?.into())
    }
}
