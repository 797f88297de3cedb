//! The part of a step's input that is known so far. It only ever grows.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use motet_ir::ModelId;
use motet_model::{ClassId, Datum, FeatureId, FeatureKind, Schema};

use super::term::{Operator, Slot, Term};

/// Concrete classes, in the schema's order.
pub type Classes = Rc<[ClassId]>;

/// Distinct nodes stand for distinct objects.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// Both ends of a pair of opposites are here.
    pub links: BTreeMap<Slot, Vec<usize>>,
    pub values: BTreeMap<Slot, Datum>,
    pub conditions: Vec<Term>,
    /// The classes that have no instances but the nodes.
    pub closed: BTreeSet<(usize, ClassId)>,
    /// The result depends on the order in which the model lists its objects.
    pub is_ordered: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    /// It is of one of these.
    pub classes: Classes,
    pub model: ModelId,
    pub container: Option<Slot>,
    /// A lazy rule is to be called for it, which some rule for its container must do.
    pub is_called: bool,
}

/// What one run has taken not to be there.
#[derive(Clone, Debug, Default)]
pub struct Seals {
    /// The slots that hold just the graph's links.
    pub whole: BTreeSet<Slot>,
    /// The lists that begin with so many of the graph's links.
    pub prefixes: BTreeMap<Slot, usize>,
}

/// Whether a feature's values get from one step to the next.
pub fn is_in_files(schema: &Schema, feature: FeatureId) -> bool {
    schema[feature].is_saved() || schema[feature].opposite.is_some_and(|opposite| schema[opposite].is_saved())
}

impl Graph {
    pub fn add(&mut self, classes: Classes, model: ModelId) -> usize {
        self.nodes.push(Node { classes, model, container: None, is_called: false });
        self.nodes.len() - 1
    }

    pub fn targets(&self, slot: Slot) -> &[usize] {
        self.links.get(&slot).map_or(&[], Vec::as_slice)
    }

    pub fn may_be(&self, schema: &Schema, node: usize, class: ClassId) -> bool {
        self.nodes[node].classes.iter().any(|&own| schema.conforms(own, class))
    }

    pub fn narrow(&mut self, node: usize, keeps: impl Fn(ClassId) -> bool) {
        let classes = &mut self.nodes[node].classes;
        *classes = classes.iter().copied().filter(|&class| keeps(class)).collect();
    }

    /// Whether types, upper bounds and containment allow one more link.
    pub fn can_link(&self, schema: &Schema, (owner, feature): Slot, target: usize) -> bool {
        let definition = &schema[feature];
        let has_room = |slot: Slot| schema[slot.1].upper.is_none_or(|upper| self.targets(slot).len() < upper as usize);
        let fits = |class: ClassId| match owner == target {
            true => (self.nodes[owner].classes.iter())
                .any(|&own| schema.conforms(own, class) && schema.conforms(own, definition.owner)),
            false => self.may_be(schema, target, class) && self.may_be(schema, owner, definition.owner),
        };
        let can_hold = |parent: usize, child: usize| {
            let mut outwards = std::iter::successors(Some(parent), |&node| Some(self.nodes[node].container?.0));
            self.nodes[child].container.is_none() && outwards.all(|node| node != child)
        };
        definition.class().is_some_and(fits)
            && self.nodes[owner].model == self.nodes[target].model
            && !self.targets((owner, feature)).contains(&target)
            && has_room((owner, feature))
            && definition.opposite.is_none_or(|opposite| has_room((target, opposite)))
            && match definition.kind {
                FeatureKind::Containment => can_hold(owner, target),
                FeatureKind::Container => can_hold(target, owner),
                _ => true,
            }
    }

    /// Adds a link that [`Graph::can_link`] allows.
    pub fn link(&mut self, schema: &Schema, (owner, feature): Slot, target: usize) {
        let definition = &schema[feature];
        self.narrow(owner, |class| schema.conforms(class, definition.owner));
        self.narrow(target, |class| definition.class().is_some_and(|ty| schema.conforms(class, ty)));
        let back = definition.opposite.map(|opposite| ((target, opposite), owner));
        for (slot, end) in [((owner, feature), target)].into_iter().chain(back) {
            let ends = self.links.entry(slot).or_default();
            if !ends.contains(&end) {
                ends.push(end);
            }
            if schema[slot.1].kind == FeatureKind::Containment {
                self.nodes[end].container = Some(slot);
            }
        }
    }

    /// A model's nodes in the order of its file, were its roots listed as they were added.
    pub fn in_order(&self, schema: &Schema, model: ModelId) -> Vec<usize> {
        let (mut ordered, mut pending) = (Vec::new(), self.roots(model));
        pending.reverse();
        while let Some(node) = pending.pop() {
            ordered.push(node);
            let containments: &[FeatureId] = &schema[self.nodes[node].classes[0]].containments;
            pending.extend(containments.iter().flat_map(|&feature| self.targets((node, feature))).rev());
        }
        ordered
    }

    pub fn roots(&self, model: ModelId) -> Vec<usize> {
        let is_root = |&node: &usize| self.nodes[node].container.is_none() && self.nodes[node].model == model;
        (0..self.nodes.len()).filter(is_root).collect()
    }

    /// A term, given all that is known.
    pub fn simplified(&self, term: &Term) -> Term {
        let term = term.substituted(|slot| self.values.get(&slot).cloned().map(Term::Constant));
        self.known(&term).map_or(term, Term::of)
    }

    fn known(&self, term: &Term) -> Option<bool> {
        [true, false].into_iter().find(|&truth| self.conditions.contains(&term.clone().is(truth)))
    }

    /// Adds a condition. It is false, and the graph is of no more use, if that plainly contradicts the others.
    pub fn assume(&mut self, term: &Term) -> bool {
        let term = self.simplified(term);
        if let Some(simpler) = term.inverted() {
            return self.assume(&simpler);
        }
        let (slot, value) = match (&term, term.parts()) {
            (Term::Constant(_), _) => return term.truth() == Some(true),
            (_, Some((Operator::And, parts))) => return parts.iter().all(|part| self.assume(part)),
            (_, Some((Operator::Not, [Term::Applied(Operator::Or, parts, _)]))) => {
                return parts.iter().all(|part| self.assume(&part.clone().is(false)));
            }
            (Term::Attribute(slot), _) => (*slot, true.into()),
            (_, Some((Operator::Not, [Term::Attribute(slot)]))) => (*slot, false.into()),
            (_, Some((Operator::Equal, [Term::Attribute(slot), Term::Constant(value)]))) => (*slot, value.clone()),
            _ => {
                self.conditions.push(term);
                return true;
            }
        };
        self.values.insert(slot, value);
        std::mem::take(&mut self.conditions).iter().all(|condition| self.assume(condition))
    }
}
