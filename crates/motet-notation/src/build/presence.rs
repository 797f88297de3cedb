//! Which of the written elements an example has.

use motet_model::{FeatureId, FeatureKind, Schema};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Example;
use crate::draft::Gate;
use crate::graph::{Graph, Item, Slot, Term, Variable};
use crate::syntax::MarkKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Here,
    /// The example has it, but its class is unknown, or it is written in something that is.
    Broken,
    Gone,
}

pub(super) struct Presence {
    pub nodes: Vec<State>,
    /// For each mark, whether it and those around it let their elements through.
    open: Vec<bool>,
    /// For each slot of an object, the [`rank`] below which what is written for it is replaced.
    replaced: FxHashMap<(usize, FeatureId), usize>,
    /// For each slot of the graph.
    ranks: Vec<usize>,
    /// The other ends of the links that the example lacks.
    cut: FxHashSet<(usize, FeatureId, usize)>,
}

impl Presence {
    pub fn new(graph: &Graph, schema: &Schema, example: &Example) -> Self {
        let mut presence = Presence {
            nodes: Vec::new(),
            open: Vec::new(),
            replaced: FxHashMap::default(),
            ranks: graph.slots.iter().map(|slot| rank(graph, slot)).collect(),
            cut: FxHashSet::default(),
        };
        for (index, &(kind, outer)) in graph.marks.iter().enumerate() {
            let lets_through = (kind == MarkKind::Forbidden) == example.flipped.contains(&index);
            presence.open.push(lets_through && presence.is_open(outer));
        }
        for (slot, &rank) in graph.slots.iter().zip(&presence.ranks) {
            let Some((owner, &feature)) = slot.owner.zip(slot.feature.as_ref().ok()) else { continue };
            if rank > 0 && presence.is_open(slot.gate) && replaces(graph, schema, slot, feature) {
                presence.replaced.entry((owner, feature)).and_modify(|known| *known = rank.max(*known)).or_insert(rank);
            }
            // A link that goes only because the object it is written in does has no mark of its own.
            for item in slot.items.iter().filter(|item| item.gate != graph.nodes[owner].gate) {
                if let (false, Some((target, opposite))) =
                    (presence.is_open(item.gate), other_end(schema, feature, item))
                {
                    presence.cut.insert((target, opposite, owner));
                }
            }
        }
        for node in &graph.nodes {
            let element = node.applied_to.map_or(State::Here, |element| presence.nodes[element]);
            let around = node.within.map_or(element, |slot| presence.of_nested(graph, schema, slot));
            presence.nodes.push(match around {
                _ if !presence.is_open(node.gate) => State::Gone,
                State::Here if node.class.is_err() => State::Broken,
                state => state,
            });
        }
        presence
    }

    pub fn is_open(&self, gate: Gate) -> bool {
        gate.is_none_or(|mark| self.open[mark])
    }

    fn is_replaced(&self, owner: usize, feature: FeatureId, rank: usize) -> bool {
        self.replaced.get(&(owner, feature)).is_some_and(|&by| rank < by)
    }

    /// What a slot makes of the objects that are written in it.
    fn of_nested(&self, graph: &Graph, schema: &Schema, index: usize) -> State {
        let slot = &graph.slots[index];
        let Some(owner) = slot.owner else { return State::Gone };
        match (self.nodes[owner], &slot.feature) {
            (State::Here, Err(_)) => State::Broken,
            (State::Here, &Ok(feature))
                if schema[feature].kind == FeatureKind::Containment
                    && self.is_replaced(owner, feature, self.ranks[index]) =>
            {
                State::Gone
            }
            (state, _) => state,
        }
    }

    /// The slots that the example has, each with its rank.
    pub fn slots<'g>(&self, graph: &'g Graph) -> impl Iterator<Item = (&'g Slot, usize)> {
        graph.slots.iter().zip(self.ranks.iter().copied()).filter(|&(slot, rank)| {
            let is_replaced =
                |owner| slot.feature.as_ref().is_ok_and(|&feature| self.is_replaced(owner, feature, rank));
            let has_owner = slot.owner.is_none_or(|owner| self.nodes[owner] != State::Gone && !is_replaced(owner));
            let lost_its_end = slot.is_link && slot.items.iter().any(|item| self.leads_to_gone(item));
            self.is_open(slot.gate) && has_owner && !lost_its_end
        })
    }

    fn leads_to_gone(&self, item: &Item) -> bool {
        matches!(item.term, Ok(Term::Named(Variable::Node(node))) if self.nodes[node] == State::Gone)
    }

    /// The items of a slot that the example has.
    pub fn items<'g>(&self, slot: &'g Slot, rank: usize, schema: &Schema) -> Vec<&'g Item> {
        let Some((owner, &feature)) = slot.owner.zip(slot.feature.as_ref().ok()) else { return Vec::new() };
        let is_undone = |(target, opposite)| {
            self.cut.contains(&(owner, feature, target)) || self.is_replaced(target, opposite, rank)
        };
        let has = |item: &&Item| {
            self.is_open(item.gate)
                && !self.leads_to_gone(item)
                && !other_end(schema, feature, item).is_some_and(is_undone)
        };
        slot.items.iter().filter(has).collect()
    }
}

/// A slot of a higher rank may replace one of a lower: it comes after a `+`, or it is forbidden.
fn rank(graph: &Graph, slot: &Slot) -> usize {
    if is_marked_forbidden(graph, slot) { usize::MAX } else { slot.layer }
}

fn is_marked_forbidden(graph: &Graph, slot: &Slot) -> bool {
    graph.is_forbidden(slot.gate) && slot.owner.is_some_and(|owner| graph.nodes[owner].gate != slot.gate)
}

/// Whether a slot takes the place of those of a lower rank, rather than adding to them. A forbidden link adds.
fn replaces(graph: &Graph, schema: &Schema, slot: &Slot, feature: FeatureId) -> bool {
    let is_single = !schema[feature].many && !slot.is_link;
    let may_replace = match is_marked_forbidden(graph, slot) {
        true => !schema[feature].is_reference(),
        false => !graph.is_forbidden(slot.gate),
    };
    slot.items.is_empty() || is_single && may_replace
}

/// The node that a link leads to, and the reference that leads back.
fn other_end(schema: &Schema, feature: FeatureId, item: &Item) -> Option<(usize, FeatureId)> {
    let Ok(Term::Named(variable)) = &item.term else { return None };
    variable.node().zip(schema[feature].opposite)
}
