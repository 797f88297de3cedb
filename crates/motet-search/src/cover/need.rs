//! What an objective asks of an input: judged on a model, as a formula, and in words.

use motet_base::Span;
use motet_finder::Universe;
use motet_ir::Query;
use motet_model::{ClassId, Datum, FeatureId, FeatureKind, ObjectId, Schema, Store};

use super::bases;
use crate::Space;
use crate::generate::objective::Trait;
use crate::sample::held;
use crate::solve::{Encoding, Lit, TooLarge};

/// A class or a stereotype in one of a space's inputs. Only an abstract one stands for its subclasses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Construct {
    /// An index into the space's inputs.
    pub input: usize,
    pub class: ClassId,
}

/// What a slot holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum State {
    /// So many values. A single value that is the default counts as none.
    Count(usize),
    Set,
    Value(Datum),
    /// An object of a construct's class.
    Target(ClassId),
    /// An object that is not its owner, its owner's container, or the target of another single link of its owner.
    /// The smallest model has one object for all of these, which hides a generator that takes one for another.
    Distinct,
    /// A text with a space in it.
    Spaced,
}

/// An object of a construct, perhaps with a slot in some state. For a stereotype, the slot may be its element's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wanted {
    pub construct: Construct,
    pub slot: Option<(FeatureId, State)>,
}

/// A pattern that an input is to match.
pub struct Template<'a> {
    pub title: String,
    pub span: Span,
    pub query: Query,
    /// A copy of the space's base with the pattern's objects, which may be incomplete or of abstract classes.
    pub sketch: Store,
    pub matches: Box<dyn Fn(&Store) -> bool + Sync + 'a>,
}

#[derive(Clone)]
pub enum Need<'a> {
    Object(Wanted),
    Pattern(&'a Template<'a>),
}

impl Construct {
    pub(crate) fn admits(self, schema: &Schema, class: ClassId) -> bool {
        class == self.class || schema[self.class].is_abstract && schema.conforms(class, self.class)
    }

    pub(crate) fn objects_in(self, space: &Space, model: &Store) -> impl Iterator<Item = ObjectId> {
        let objects = model.descendants_of(space.inputs[self.input].resource);
        objects.filter(move |&object| self.admits(model.schema(), model.class_of(object)))
    }

    fn name(self, schema: &Schema) -> String {
        let name = schema[self.class].name;
        if schema.stereotype(self.class).is_some() { format!("`<<{name}>>`") } else { format!("`{name}`") }
    }
}

impl Need<'_> {
    pub fn is_in(&self, space: &Space, model: &Store) -> bool {
        match self {
            Need::Object(wanted) => wanted.objects_in(space, model).next().is_some(),
            Need::Pattern(template) => (template.matches)(model),
        }
    }

    /// It holds of every model that meets the need, and may hold of a few others.
    pub(super) fn formula(&self, encoding: &mut Encoding) -> Result<Lit, TooLarge> {
        match self {
            Need::Object(wanted) => Ok(wanted.formula(&mut encoding.evaluator.universe)),
            Need::Pattern(Template { query, .. }) => encoding.holds(&query.unit, &query.unit[query.whole], &[]),
        }
    }

    /// In words, and where that is declared.
    pub(super) fn describe(&self, space: &Space) -> (String, Span) {
        match self {
            Need::Object(wanted) => wanted.describe(space),
            Need::Pattern(template) => (template.title.clone(), template.span),
        }
    }
}

impl Wanted {
    /// The construct's objects, or with a slot those that have it in its state.
    pub(crate) fn objects_in(&self, space: &Space, model: &Store) -> impl Iterator<Item = ObjectId> {
        self.construct.objects_in(space, model).filter_map(|object| match &self.slot {
            Some((feature, state)) => {
                bearer(model, object, *feature).filter(|&object| self.is_in_state(model, object, *feature, state))
            }
            None => Some(object),
        })
    }

    /// For each of those objects, itself and the input's objects in its slot.
    pub(super) fn groups_in(&self, space: &Space, model: &Store) -> Vec<Vec<ObjectId>> {
        let group = |object| {
            let slot = self.slot.iter().map(|(feature, _)| model.stored(object, *feature));
            let values = slot.flat_map(|values| values.objects().collect::<Vec<_>>());
            values
                .filter(|&value| !value.is_meta() && model.home(value) == model.home(object))
                .chain([object])
                .collect()
        };
        self.objects_in(space, model).map(group).collect()
    }

    /// Whether a model has an object, or an element for a stereotype, that is not as wanted.
    pub(super) fn could_change(&self, space: &Space, model: &Store) -> bool {
        let bases = bases(model.schema(), self.construct.class).iter().filter_map(|&base| model.schema()[base].class());
        let is_element = |object: &ObjectId| bases.clone().any(|class| model.is_kind_of(*object, class));
        let places = space.objects(model).filter(is_element).count();
        places.max(self.construct.objects_in(space, model).count()) > self.objects_in(space, model).count()
    }

    fn is_in_state(&self, model: &Store, object: ObjectId, feature: FeatureId, state: &State) -> bool {
        let values = model.stored(object, feature);
        match state {
            State::Count(count) => held(model, object, feature) == *count,
            State::Set => held(model, object, feature) > 0,
            State::Value(value) => values.position(value).is_some(),
            State::Target(class) => values.objects().any(|target| {
                !target.is_meta()
                    && Construct { class: *class, ..self.construct }.admits(model.schema(), model.class_of(target))
            }),
            State::Distinct => values.objects().any(|target| {
                let mut others = other_links(model.schema(), model.class_of(object), feature);
                !target.is_meta()
                    && ![Some(object), model.container(object)].contains(&Some(target))
                    && others.all(|link| model.stored(object, link).position(&target.into()).is_none())
            }),
            State::Spaced => values.iter().any(|value| value.as_str().is_some_and(|text| text.contains(' '))),
        }
    }

    fn formula(&self, universe: &mut Universe) -> Lit {
        let (schema, Construct { input, class }) = (universe.store.schema().clone(), self.construct);
        let mut atoms = universe.instances(input, class, !schema[class].is_abstract);
        let Some((feature, state)) = &self.slot else { return universe.logic.any(atoms.into_iter().map(|it| it.0)) };
        if !schema.conforms(class, schema[*feature].owner) {
            let bases = bases(&schema, class);
            let links = atoms.iter().flat_map(|&(_, atom)| bases.iter().map(move |&base| (atom, base)));
            atoms = links.flat_map(|(atom, base)| universe.row(atom, base).to_vec()).collect();
            atoms.retain(|&(_, element)| universe.store.is_kind_of(element, schema[*feature].owner));
        }
        let mut cases = Vec::new();
        for (is_there, atom) in atoms {
            let is_so = self.state_formula(universe, atom, *feature, state);
            cases.push(universe.logic.and(is_there, is_so));
        }
        universe.logic.any(cases)
    }

    fn state_formula(&self, universe: &mut Universe, atom: ObjectId, feature: FeatureId, state: &State) -> Lit {
        let schema = universe.store.schema().clone();
        let leads_to = |universe: &mut Universe, is_it: &dyn Fn(&Store, ObjectId) -> bool| {
            let row = universe.row(atom, feature);
            let links: Vec<_> = row.iter().filter(|link| is_it(&universe.store, link.1)).map(|link| link.0).collect();
            universe.logic.any(links)
        };
        match state {
            State::Value(Datum::Object(target)) => leads_to(universe, &|_, other| other == *target),
            State::Value(value) => universe.may_have(atom, feature, value),
            State::Target(class) => leads_to(universe, &|store, other| {
                !other.is_meta() && Construct { class: *class, ..self.construct }.admits(&schema, store.class_of(other))
            }),
            State::Distinct => distinct(universe, atom, feature),
            State::Count(count) => Trait::Exactly(feature, *count).of_atom(universe, atom),
            State::Set | State::Spaced if universe.blurs_default(feature) => Lit::TRUE,
            State::Set | State::Spaced => {
                let values = universe.held(atom, feature);
                universe.logic.any(values)
            }
        }
    }

    fn describe(&self, space: &Space) -> (String, Span) {
        let (store, schema) = (&space.base, space.base.schema());
        let name = space.naming(self.construct.input, self.construct.name(schema));
        let Some((id, state)) = &self.slot else { return (name, store.span(schema[self.construct.class].object)) };
        let feature = schema[*id].name;
        let slot = match state {
            State::Count(0) if !schema[*id].many && !schema[*id].default.is_null() => {
                format!("the default `{feature}`")
            }
            State::Count(0) => format!("no `{feature}`"),
            State::Count(count) => format!("{count} `{feature}`"),
            State::Set => format!("`{feature}` set"),
            State::Value(Datum::Object(ty)) => format!("`{feature}` = {}", store.text_at(*ty, "name").unwrap_or("?")),
            State::Value(Datum::Str(text)) => format!("`{feature}` = {text:?}"),
            State::Value(Datum::Enum(literal)) => format!("`{feature}` = {}", schema[*literal].name),
            State::Value(value) => format!("`{feature}` = {}", schema.print(value)),
            State::Target(class) => {
                format!("{} as `{feature}`", Construct { class: *class, ..self.construct }.name(schema))
            }
            State::Distinct => format!("a distinct `{feature}`"),
            State::Spaced => format!("a space in `{feature}`"),
        };
        (format!("{name} with {slot}"), store.span(schema[*id].object))
    }
}

/// The single links of a class, but for one.
pub(super) fn other_links(schema: &Schema, class: ClassId, link: FeatureId) -> impl Iterator<Item = FeatureId> {
    let is_other = move |&id: &FeatureId| id != link && schema[id].kind == FeatureKind::Link && !schema[id].many;
    schema[class].features.iter().copied().filter(is_other)
}

/// [`State::Distinct`] as a formula.
fn distinct(universe: &mut Universe, atom: ObjectId, link: FeatureId) -> Lit {
    let (schema, mut cases) = (universe.store.schema().clone(), Vec::new());
    for &(is_target, target) in
        universe.row(atom, link).iter().filter(|(_, target)| *target != atom && !target.is_meta())
    {
        let features = schema[universe.store.class_of(target)].features.iter().copied();
        let holders = features.filter(|&id| schema[id].kind == FeatureKind::Containment).map(|id| (target, id, atom));
        let others = other_links(&schema, universe.store.class_of(atom), link).map(|id| (atom, id, target));
        let mut all = vec![is_target];
        for (from, feature, to) in holders.chain(others) {
            all.extend(universe.row(from, feature).iter().filter(|link| link.1 == to).map(|link| !link.0));
        }
        cases.push(universe.logic.all(all));
    }
    universe.logic.any(cases)
}

/// The object itself, or else the element that it applies a stereotype to: whichever has a feature.
pub(crate) fn bearer(model: &Store, object: ObjectId, feature: FeatureId) -> Option<ObjectId> {
    let owner = model.schema()[feature].owner;
    [Some(object), model.base_of(object)].into_iter().flatten().find(|&object| model.is_kind_of(object, owner))
}
