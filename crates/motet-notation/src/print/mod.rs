//! A model in the object notation.

mod layout;
mod names;
mod outline;
mod stereotypes;

use motet_base::Name;
use motet_model::{ClassId, Datum, FeatureId, FeatureKind, ObjectId, Paths, ResourceId, Schema, Store, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use self::layout::{Brackets, Piece};
use crate::resolve::is_outer_map;
use crate::sketch::literal;
use crate::strings::{quote, quote_name};

/// Contents below this depth are written at the top level, and their container names them.
const DEEPEST: usize = 16;

/// The text that reads back as the same graph. Each link is written at one end, and only the objects that links lead
/// to have names.
pub fn print(store: &Store, resource: ResourceId) -> String {
    print_naming(store, resource, &[])
}

/// The same, with names for some more objects.
pub fn print_naming(store: &Store, resource: ResourceId, named: &[ObjectId]) -> String {
    let mut printer = Printer::new(store, resource, named);
    let mut out = String::new();
    for top in printer.tops.clone() {
        printer.object(top).write(0, &mut out);
    }
    out
}

struct Printer<'a> {
    store: &'a Store,
    schema: &'a Schema,
    resource: ResourceId,
    /// The objects that are written at the top level.
    tops: Vec<ObjectId>,
    /// Whether each object of the model is written inside its container.
    is_nested: FxHashMap<ObjectId, bool>,
    /// The slots that reading restores from the other ends of their links.
    implied: FxHashSet<(ObjectId, FeatureId)>,
    /// The applications that are written on each element.
    stereotypes: FxHashMap<ObjectId, Vec<ObjectId>>,
    /// The applications of profiles that reading restores.
    understood: Vec<ObjectId>,
    names: FxHashMap<ObjectId, String>,
    class_names: FxHashMap<ClassId, String>,
    paths: Paths<'a>,
}

impl<'a> Printer<'a> {
    fn new(store: &'a Store, resource: ResourceId, named: &[ObjectId]) -> Self {
        let mut printer = Printer {
            store,
            schema: store.schema(),
            resource,
            tops: store.roots(resource).collect(),
            is_nested: FxHashMap::default(),
            implied: FxHashSet::default(),
            stereotypes: FxHashMap::default(),
            understood: store.implied_profile_applications(resource),
            names: FxHashMap::default(),
            class_names: FxHashMap::default(),
            paths: Paths::new(store),
        };
        let objects = printer.arrange();
        printer.implied = printer.implied_slots(&objects);
        let targets = |printer: &Self| -> FxHashSet<_> {
            objects.iter().flat_map(|&object| printer.named_by(object)).chain(named.iter().copied()).collect()
        };
        if store.schema().uml().is_some() {
            printer.attach_stereotypes(&targets(&printer));
        }
        let targets = targets(&printer);
        printer.names = names::choose(store, objects.into_iter().filter(|object| targets.contains(object)));
        printer
    }

    /// The model's objects in the order in which they will be written.
    fn arrange(&mut self) -> Vec<ObjectId> {
        let mut objects = Vec::new();
        let mut next_top = 0;
        while let Some(&top) = self.tops.get(next_top) {
            next_top += 1;
            let mut pending = vec![(top, 0)];
            while let Some((object, depth)) = pending.pop() {
                objects.push(object);
                self.is_nested.insert(object, depth > 0);
                let children = self.store.children(object).filter(|&child| !self.store.is_proxy(child));
                if depth < DEEPEST {
                    pending.extend(children.rev().map(|child| (child, depth + 1)));
                } else {
                    self.tops.extend(children);
                }
            }
        }
        objects
    }

    /// What an object holds of its own. A feature map gives a slot for each of its entries.
    fn held(&self, object: ObjectId) -> Vec<(FeatureId, Values<'a>)> {
        let mut slots = Vec::new();
        for &feature in &self.store.class(object).features {
            let (definition, values) = (&self.schema[feature], self.store.stored(object, feature));
            let is_own = match definition.kind {
                _ if definition.group.is_some() => false,
                FeatureKind::Container => false,
                FeatureKind::Containment => !values.is_empty(),
                _ => !definition.derived && self.store.is_set(object, feature),
            };
            if is_outer_map(self.schema, feature) {
                let entries =
                    values.iter().filter_map(|entry| if let Datum::Entry(entry) = entry { Some(entry) } else { None });
                slots.extend(entries.map(|entry| (entry.0, Values::Computed(vec![entry.1.clone()]))));
            } else if values.objects().any(|child| self.understood.contains(&child)) {
                let others: Vec<_> =
                    values.objects().filter(|child| !self.understood.contains(child)).map(Datum::from).collect();
                slots.extend((!others.is_empty()).then_some((feature, Values::Computed(others))));
            } else if is_own {
                slots.push((feature, values));
            }
        }
        slots
    }

    fn written(&self, object: ObjectId) -> Vec<(FeatureId, Values<'a>)> {
        let mut slots = self.held(object);
        slots.retain(|(feature, _)| !self.implied.contains(&(object, *feature)));
        slots
    }

    /// Whether a link is written at this end rather than at the other: the one that is saved, has a single value, or
    /// is declared first.
    fn is_main_end(&self, feature: FeatureId) -> bool {
        let rank = |feature: FeatureId| (!self.schema[feature].is_saved(), self.schema[feature].many, feature);
        let definition = &self.schema[feature];
        definition.kind == FeatureKind::Link
            && definition.opposite.is_some_and(|opposite| rank(feature) < rank(opposite))
    }

    /// The slots that hold just what the main ends imply, in that order too where order counts.
    fn implied_slots(&self, objects: &[ObjectId]) -> FxHashSet<(ObjectId, FeatureId)> {
        let mut implications: FxHashMap<_, Vec<ObjectId>> = FxHashMap::default();
        for &object in objects {
            for (feature, values) in self.held(object).into_iter().filter(|slot| self.is_main_end(slot.0)) {
                for end in values.objects().zip(self.schema[feature].opposite.into_iter().cycle()) {
                    implications.entry(end).or_default().push(object);
                }
            }
        }
        let agrees = |((object, feature), mut implied): ((ObjectId, FeatureId), Vec<ObjectId>)| {
            let mut held: Vec<_> = self.store.stored(object, feature).objects().collect();
            if !self.schema[feature].ordered {
                held.sort();
                implied.sort();
            }
            (held == implied).then_some((object, feature))
        };
        implications.into_iter().filter_map(agrees).collect()
    }

    /// The objects that an object's slots refer to by name.
    fn named_by(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> {
        self.written(object).into_iter().flat_map(move |(feature, values)| {
            values.into_objects().filter(move |&target| !self.nests(feature, target))
        })
    }

    fn nests(&self, feature: FeatureId, target: ObjectId) -> bool {
        self.schema[feature].kind == FeatureKind::Containment && self.is_nested.get(&target) == Some(&true)
    }

    fn object(&mut self, object: ObjectId) -> Piece {
        let slots = self.written(object).into_iter().map(|(feature, values)| self.slot(feature, &values)).collect();
        let (schema, class) = (self.schema, self.store.class_of(object));
        let class = self.class_names.entry(class).or_insert_with(|| class_name(schema, class));
        let head = self.names.get(&object).map_or_else(|| format!("{class} "), |name| format!("{name}: {class} "));
        Piece::enclosing(head + &self.stereotypes_of(object), Brackets::Braces, slots)
    }

    fn slot(&mut self, feature: FeatureId, values: &Values) -> Piece {
        let piece = if self.schema[feature].many && self.schema[feature].group.is_none() {
            Piece::enclosing(
                String::new(),
                Brackets::Square,
                values.iter().map(|value| self.value(feature, &value)).collect(),
            )
        } else {
            self.value(feature, &values.first())
        };
        piece.after(&format!("{} = ", quote_name(&self.schema[feature].name)))
    }

    fn value(&mut self, feature: FeatureId, value: &Datum) -> Piece {
        match value.as_object() {
            Some(child) if self.nests(feature, child) => self.object(child),
            Some(target) => Piece::plain(match self.names.get(&target) {
                Some(name) => name.clone(),
                None => format!("@{}", quote(&self.address(target))),
            }),
            None => Piece::plain(literal(self.schema, value)),
        }
    }

    /// The URI of an object that is not in the model.
    fn address(&mut self, object: ObjectId) -> String {
        if let Some(proxy) = self.store.proxy(object) {
            return proxy.uri.to_string();
        }
        let Some(resource) = self.store.resource_of(object) else { return "#/-1".into() };
        if let Some(uri) = self.store.uml_uri(resource) {
            return format!("{uri}#{}", self.paths.fragment(object));
        }
        let file = match &self.store[resource].path {
            Some(path) => motet_formats::relative(path, self.store[self.resource].path.as_deref()),
            None => self.store[resource].name.to_string(),
        };
        format!("{file}#{}", self.paths.fragment(object))
    }
}

/// A class's name, with as many of its packages as tell it from its namesakes.
pub fn class_name(schema: &Schema, class: ClassId) -> String {
    let path_of = |class: ClassId| schema.path_of(schema[class].package);
    let path = path_of(class);
    let namesakes = schema.classes().filter(|&other| schema[other].name == schema[class].name);
    let rivals: Vec<Vec<Name>> = namesakes.map(path_of).filter(|other| *other != path).collect();
    let is_enough = |&start: &usize| !rivals.iter().any(|rival| rival.ends_with(&path[start..]));
    let start = (0..=path.len()).rev().find(is_enough).unwrap_or(0);
    let names: Vec<_> = path[start..].iter().chain([&schema[class].name]).map(|name| quote_name(name)).collect();
    names.join("::")
}
