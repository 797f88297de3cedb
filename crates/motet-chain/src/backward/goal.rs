//! What a step must produce: the user's objective, or a precondition of the step after.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use motet_base::Name;
use motet_ir::{ExprKind, ModelId};
use motet_model::{ClassId, FeatureId, FeatureKind, Schema};
use motet_notation::outline::{Compiled, Item, Outline};
use rustc_hash::FxBuildHasher;

use super::graph::{Classes, Graph, Seals};
use super::term::{Slot, Term};

/// Its models are the chain's, not those of one step.
#[derive(Clone, Debug)]
pub struct Goal {
    pub nodes: Vec<Wanted>,
    pub demands: Vec<Demand>,
    pub terms: Vec<Term>,
    pub formulas: Vec<Compiled>,
    /// The classes that may have no instances but the nodes, each with the index of its model.
    pub closed: BTreeSet<(usize, ClassId)>,
}

#[derive(Clone, Debug)]
pub struct Wanted {
    pub classes: Classes,
    /// With none, it is wherever a slot leads.
    pub models: Vec<ModelId>,
}

#[derive(Clone, Debug)]
pub struct Demand {
    pub slot: Slot,
    pub items: Vec<Item<Compiled>>,
    /// There may be other values.
    pub is_open: bool,
    /// So many of the items are the first values, in their order.
    pub in_place: usize,
}

impl Demand {
    pub fn objects(&self) -> impl Iterator<Item = usize> {
        self.items.iter().filter_map(|item| if let Item::Object(object) = item { Some(*object) } else { None })
    }
}

impl Goal {
    /// `links` are those of the step whose models the objective names.
    pub fn of_objective(schema: &Schema, objective: &Outline<Compiled>, links: &[ModelId]) -> Goal {
        let nodes = objective.objects.iter().map(|object| Wanted {
            classes: schema.subclasses(object.class).filter(|&class| !schema[class].is_abstract).collect(),
            models: object.models.iter().map(|model| links[model.0]).collect(),
        });
        let demands = objective.slots.iter().map(|slot| Demand {
            slot: (slot.owner, slot.feature),
            items: slot.items.clone(),
            is_open: slot.is_open,
            in_place: if schema[slot.feature].ordered && !slot.is_open { slot.items.len() } else { 0 },
        });
        let (terms, closed) = Default::default();
        Goal {
            nodes: nodes.collect(),
            demands: demands.collect(),
            terms,
            formulas: objective.conditions.clone(),
            closed,
        }
    }

    /// The pattern that a graph stands for. Of two opposite ends it has one, unless the other says more.
    pub fn of_graph(schema: &Schema, graph: &Graph, seals: &Seals, links: &[ModelId]) -> Goal {
        let nodes = graph.nodes.iter();
        let nodes = nodes.map(|node| Wanted { classes: node.classes.clone(), models: vec![links[node.model.0]] });
        let values = graph.values.iter().map(|(&slot, value)| {
            let items: Vec<_> = (!value.is_null()).then(|| Item::Constant(value.clone())).into_iter().collect();
            Demand { slot, in_place: items.len(), items, is_open: false }
        });
        let slots: BTreeSet<_> = graph.links.keys().chain(&seals.whole).copied().collect();
        let references = slots.into_iter().filter_map(|slot| {
            let (feature, targets) = (&schema[slot.1], graph.targets(slot));
            let is_open = feature.many && !seals.whole.contains(&slot);
            let in_place = if is_open { seals.prefixes.get(&slot).copied().unwrap_or(0) } else { targets.len() };
            let rank = |end: FeatureId| (schema[end].kind != FeatureKind::Containment, schema[end].many, end);
            let says_more = targets.is_empty() || feature.many && in_place > 0;
            let is_shown = says_more || feature.opposite.is_none_or(|opposite| rank(slot.1) <= rank(opposite));
            let items = targets.iter().copied().map(Item::Object).collect();
            is_shown.then_some(Demand { slot, items, is_open, in_place })
        });
        Goal {
            nodes: nodes.collect(),
            demands: values.chain(references).collect(),
            terms: graph.conditions.clone(),
            formulas: Vec::new(),
            closed: graph.closed.iter().map(|&(model, class)| (links[model].0, class)).collect(),
        }
    }

    /// The nodes, depth first along their links, each with the demand that leads to it.
    pub fn order(&self) -> Vec<(usize, Option<usize>)> {
        let is_mentioned = |node: usize| self.demands.iter().any(|demand| demand.objects().any(|other| other == node));
        let mut pending: Vec<_> = (0..self.nodes.len()).rev().map(|node| (node, None)).collect();
        pending.sort_by_key(|&(node, _)| !is_mentioned(node));
        let mut order: Vec<(usize, Option<usize>)> = Vec::new();
        while let Some((node, way)) = pending.pop() {
            if order.iter().all(|placed| placed.0 != node) {
                order.push((node, way));
                let own = self.demands.iter().enumerate().filter(|(_, demand)| demand.slot.0 == node);
                let next: Vec<_> =
                    own.flat_map(|(index, demand)| demand.objects().map(move |next| (next, Some(index)))).collect();
                pending.extend(next.into_iter().rev());
            }
        }
        order
    }

    /// The features that it looks at. Those in OCL are known by their names alone.
    pub fn observed(&self, schema: &Schema) -> BTreeSet<FeatureId> {
        let mut observed: BTreeSet<_> = self.demands.iter().map(|demand| demand.slot.1).collect();
        for term in &self.terms {
            term.walk(&mut |part| observed.extend(if let Term::Attribute(slot) = part { Some(slot.1) } else { None }));
        }
        let items = self.demands.iter().flat_map(|demand| &demand.items);
        let in_slots = items.filter_map(|item| if let Item::Ocl(formula) = item { Some(formula) } else { None });
        let mut names: Vec<Name> = Vec::new();
        for formula in in_slots.chain(&self.formulas) {
            formula.function.body.walk(&mut |expr| {
                names.extend(if let ExprKind::Property { name, .. } = expr.kind { Some(name) } else { None })
            });
        }
        observed.extend(schema.features().filter(|&feature| names.contains(&schema[feature].name)));
        observed
    }

    /// The same for two preconditions that differ only in how their nodes are numbered.
    pub fn fingerprint(&self) -> u64 {
        let mut colours: Vec<_> = self.nodes.iter().map(|node| hash((&node.classes, &node.models))).collect();
        for _ in 0..self.nodes.len().min(4) {
            let mut next = colours.clone();
            for Demand { slot: (owner, feature), items, is_open, in_place } in &self.demands {
                let own = hash((feature, is_open, in_place, colours[*owner]));
                next[*owner] = next[*owner].wrapping_add(own);
                for (position, item) in items.iter().enumerate() {
                    let place = (own, position.min(*in_place));
                    match item {
                        Item::Object(node) => {
                            next[*node] = next[*node].wrapping_add(hash(place));
                            next[*owner] = next[*owner].wrapping_add(hash((place, colours[*node])));
                        }
                        Item::Constant(datum) => next[*owner] = next[*owner].wrapping_add(hash((place, datum))),
                        Item::Ocl(_) => {}
                    }
                }
            }
            colours = next;
        }
        let coloured = |(node, feature): Slot| Some(Term::Attribute((colours[node] as usize, feature)));
        let terms = self.terms.iter().map(|term| hash(term.substituted(coloured)));
        colours.iter().map(hash).chain(terms).fold(hash(&self.closed), u64::wrapping_add)
    }
}

fn hash(value: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
