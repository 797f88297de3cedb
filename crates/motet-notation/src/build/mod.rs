//! Making a model of a graph, and checking it as it is written.
//!
//! A store would repair a second value or a second container without a word, and so turn a negative example into a
//! valid model. Such things are found here, before anything is stored, and are reported as flaws.

mod fill;
mod presence;

use motet_base::{Diagnostic, Result, Span};
use motet_ir::{Outcome, Unit};
use motet_model::{Datum, FeatureId, FeatureKind, ObjectId, Proxy, ResourceId, Store, ecore};
use rustc_hash::FxHashSet;

use self::presence::{Presence, State};
use crate::draft::Gate;
use crate::graph::{Flaw, Graph, Item, Slot, Term};
use crate::outside::{Addresses, convert};
use crate::resolve::cannot_hold;
use crate::sketch::a;
use crate::syntax::{MarkKind, Reason};
use crate::{Example, Outside};

/// A graph that describes one model, or with marks a few.
#[derive(Clone, Debug)]
pub struct Blueprint {
    graph: Graph,
}

/// What became of a blueprint.
#[derive(Clone, Debug, Default)]
pub struct Built {
    /// The objects that [`Graph::names`] names, where the example has them.
    pub named: Vec<Option<ObjectId>>,
    pub flaws: Vec<Flaw>,
    /// The slots that are written with their one value, or with none. Completing a fragment must leave them alone.
    pub closed: Vec<(ObjectId, FeatureId)>,
    /// The slots that hold something other than what is written, because of a flaw. What validation finds in them, and
    /// what any constraint finds, may be no fault of the example.
    pub altered: FxHashSet<(ObjectId, FeatureId)>,
    /// The links that are written and that the store does not have, each from its owner to its target.
    pub lost_links: Vec<(ObjectId, FeatureId, ObjectId)>,
    pub marks: Vec<Marked>,
}

/// An object, or one value of one of its slots, that an example has and that stands under a mark.
#[derive(Clone, Debug)]
pub struct Marked {
    pub kind: MarkKind,
    pub object: ObjectId,
    pub value: Option<(FeatureId, Datum)>,
}

/// One value that is written for a slot.
struct Fact {
    owner: ObjectId,
    feature: FeatureId,
    value: Datum,
    span: Span,
}

impl Blueprint {
    /// Refuses what only a pattern can have. `definitions` says which features are computed, and so cannot be written.
    pub fn new(mut graph: Graph, definitions: &Unit) -> Result<Self> {
        let only_in_patterns = |span, what| Err(Diagnostic::error(span, format!("{what} belongs in a pattern")));
        if let Some(condition) = graph.conditions.first() {
            return only_in_patterns(condition.span, "`where`");
        }
        if let Some(open) = graph.slots.iter().filter(|slot| !slot.is_link).find_map(|slot| slot.open) {
            return only_in_patterns(open, "`...`");
        }
        for slot in &mut graph.slots {
            if slot
                .feature
                .as_ref()
                .is_ok_and(|it| definitions.derivations.contains_key(it) && !graph.settable.contains(it))
            {
                let message = "this feature is derived, so it cannot be given a value".into();
                slot.feature = Err(Some(Flaw::new(Reason::Type, slot.span, message)));
            }
        }
        Ok(Blueprint { graph })
    }

    /// The objects and values of a pattern, without its conditions. What is built may have flaws, and may not match.
    pub fn of_pattern(mut graph: Graph, definitions: &Unit) -> Result<Self> {
        graph.conditions.clear();
        graph.slots.iter_mut().filter(|slot| !slot.is_link).for_each(|slot| slot.open = None);
        Self::new(graph, definitions)
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Adds the objects to a resource, and refuses any flaw.
    pub fn build(&self, store: &mut Store, resource: ResourceId, outside: &mut Outside) -> Outcome<Built> {
        let built = self.build_example(&Example::BASE, store, resource, outside)?;
        match built.flaws.first() {
            Some(flaw) => Err(flaw.diagnostic.clone().into()),
            None => Ok(built),
        }
    }

    /// Adds as much of an example to a resource as a store can hold.
    pub fn build_example(
        &self,
        example: &Example,
        store: &mut Store,
        resource: ResourceId,
        outside: &mut Outside,
    ) -> Outcome<Built> {
        let presence = Presence::new(&self.graph, store.schema(), example);
        let mut builder = Builder {
            graph: &self.graph,
            resource,
            objects: Vec::new(),
            addresses: Addresses::default(),
            built: Built::default(),
        };
        builder.create_objects(&presence, store);
        let facts = builder.facts(&presence, store, outside)?;
        let mut built = builder.built;
        fill::fill(store, resource, &builder.objects, &facts, &mut built);
        let known = self.graph.nodes.iter().zip(&builder.objects).filter(|(node, _)| node.class.is_ok());
        built.named = known.filter_map(|(node, &object)| node.name.map(|_| object)).collect();
        built.flaws.sort_by_key(|flaw| flaw.diagnostic.span);
        Ok(built)
    }
}

struct Builder<'a> {
    graph: &'a Graph,
    resource: ResourceId,
    /// For each node.
    objects: Vec<Option<ObjectId>>,
    addresses: Addresses,
    built: Built,
}

impl Builder<'_> {
    fn create_objects(&mut self, presence: &Presence, store: &mut Store) {
        for (node, state) in self.graph.nodes.iter().zip(&presence.nodes) {
            let object = match (state, &node.class) {
                (State::Here, &Ok(class)) => {
                    if store.schema()[class].is_abstract {
                        let message = format!("`{}` is abstract, so it has no objects", store.schema()[class].name);
                        self.built.flaws.push(Flaw::new(Reason::Type, node.head, message));
                    }
                    let object = store.create(class, self.resource);
                    store.set_span(object, node.head);
                    node.name.into_iter().for_each(|name| store.set_xmi_id(object, name.as_str().into()));
                    self.mark(node.gate, object, None);
                    Some(object)
                }
                (State::Broken, Err(flaw)) => {
                    self.built.flaws.push(flaw.clone());
                    None
                }
                _ => None,
            };
            self.objects.push(object);
        }
    }

    fn mark(&mut self, gate: Gate, object: ObjectId, value: Option<(FeatureId, Datum)>) {
        self.built.marks.extend(gate.map(|mark| Marked { kind: self.graph.marks[mark].0, object, value }));
    }

    /// The values of the example's slots, in the order written.
    fn facts(&mut self, presence: &Presence, store: &mut Store, outside: &mut Outside) -> Outcome<Vec<Fact>> {
        let (mut facts, mut formulas) = (Vec::new(), Vec::new());
        for (slot, rank) in presence.slots(self.graph) {
            let owner = slot.owner.and_then(|owner| self.objects[owner]);
            let Some((owner, &feature)) = owner.zip(slot.feature.as_ref().ok()) else {
                self.note_flaws(slot, presence);
                continue;
            };
            if slot.items.is_empty() || !store.schema()[feature].many {
                self.built.closed.push((owner, feature));
            }
            if slot.items.is_empty() && !store.schema()[feature].many {
                facts.push(Fact { owner, feature, value: Datum::Null, span: slot.span });
            }
            for item in presence.items(slot, rank, store.schema()) {
                let value = match &item.term {
                    Ok(Term::Formula(formula)) => {
                        formulas.push((facts.len(), owner, feature, formula));
                        continue;
                    }
                    _ => self.value(item, feature, store, outside)?,
                };
                if slot.owner.is_some_and(|node| self.graph.nodes[node].gate != item.gate) {
                    self.mark(item.gate, owner, Some((feature, value.clone().unwrap_or(Datum::Null))));
                }
                match value {
                    Some(value) => facts.push(Fact { owner, feature, value, span: item.span }),
                    None => drop(self.built.altered.insert((owner, feature))),
                }
            }
        }
        if formulas.is_empty() {
            return Ok(facts);
        }
        // OCL sees the model without what OCL gives, except for the attributes that were worked out before it.
        let mut preview = store.clone();
        fill::fill(&mut preview, self.resource, &self.objects, &facts, &mut Built::default());
        let mut placed: Vec<_> = facts.into_iter().enumerate().map(|(at, fact)| ((at, 1), fact)).collect();
        for (at, owner, feature, formula) in formulas {
            let value = outside.evaluate(&mut preview, formula, &self.objects)?;
            let values = convert(&preview, feature, &value, formula.span).unwrap_or_else(|flaw| {
                self.built.flaws.push(flaw);
                self.built.altered.insert((owner, feature));
                Vec::new()
            });
            for value in values {
                if store.schema()[feature].kind == FeatureKind::Attribute {
                    preview.put(owner, feature, value.clone());
                }
                placed.push(((at, 0), Fact { owner, feature, value, span: formula.span }));
            }
        }
        placed.sort_by_key(|(place, _)| *place);
        Ok(placed.into_iter().map(|(_, fact)| fact).collect())
    }

    /// Tells of the mistakes in a slot that has no object or no feature.
    fn note_flaws(&mut self, slot: &Slot, presence: &Presence) {
        let items = slot.items.iter().filter(|item| presence.is_open(item.gate));
        let of_items = items.filter_map(|item| item.term.as_ref().err());
        self.built.flaws.extend(slot.feature.as_ref().err().into_iter().flatten().chain(of_items).cloned());
    }

    /// What an item other than OCL stands for, or none if a flaw keeps it out of the model.
    fn value(
        &mut self,
        item: &Item,
        feature: FeatureId,
        store: &mut Store,
        outside: &Outside,
    ) -> Outcome<Option<Datum>> {
        let object = match &item.term {
            Ok(Term::Constant(datum)) => return Ok(Some(datum.clone())),
            Ok(Term::Named(variable)) => outside.object(*variable, &self.objects),
            Ok(Term::Elsewhere(uri)) => {
                Some(self.addresses.find(outside.loader, store, uri, item.span)?.unwrap_or_else(|| {
                    let class = store.schema()[feature].class().unwrap_or(ecore::OBJECT);
                    store.create_proxy(class, self.resource, Proxy { uri: uri.clone(), path: None })
                }))
            }
            _ => {
                self.built.flaws.extend(item.term.as_ref().err().cloned());
                None
            }
        };
        let Some(object) = object else { return Ok(None) };
        if store.fits(feature, &object.into()) {
            return Ok(Some(object.into()));
        }
        let message = cannot_hold(store.schema(), feature, &a(store.class(object).name));
        self.built.flaws.push(Flaw::new(Reason::Type, item.span, message));
        Ok(None)
    }
}
