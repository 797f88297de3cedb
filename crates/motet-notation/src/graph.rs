//! A draft whose names have been looked up in a metamodel.

use std::sync::Arc;

use ecow::EcoString;
use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::{Function, ModelId};
use motet_model::{ClassId, Datum, FeatureId};

use crate::draft::Gate;
use crate::syntax::{MarkKind, Reason};

/// Objects and their slots as they are written, mistakes included. It can be built as a model, or be a pattern.
#[derive(Clone, Debug)]
pub struct Graph {
    /// Each after the one that it is written in.
    pub(crate) nodes: Vec<Node>,
    pub(crate) slots: Vec<Slot>,
    /// Each with the gate that it stands under.
    pub(crate) marks: Vec<(MarkKind, Gate)>,
    pub(crate) conditions: Vec<Formula>,
    /// The features here that can be given values even if something derives them.
    pub(crate) settable: Vec<FeatureId>,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub name: Option<Name>,
    /// Its name, or else its class's.
    pub title: Name,
    pub class: Result<ClassId, Flaw>,
    /// Where a pattern looks for it. With none, it is wherever the slot that it is written in leads.
    pub models: Vec<ModelId>,
    pub gate: Gate,
    /// The slot that it is written in.
    pub within: Option<usize>,
    /// For a stereotype, the element that it is written on.
    pub applied_to: Option<usize>,
    pub span: Span,
    /// Its name and class.
    pub head: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Slot {
    /// None for a link from an unknown name.
    pub owner: Option<usize>,
    /// `Err(None)` where the mistake lies in a class, which tells of it.
    pub feature: Result<FeatureId, Option<Flaw>>,
    pub items: Vec<Item>,
    /// The `...` of a list, or the whole of a link: there may be other values.
    pub open: Option<Span>,
    pub is_link: bool,
    pub gate: Gate,
    pub layer: usize,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub term: Result<Term, Flaw>,
    pub gate: Gate,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Term {
    Constant(Datum),
    Named(Variable),
    /// A URI with its fragment.
    Elsewhere(EcoString),
    Formula(Formula),
}

/// An object that OCL or a slot can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variable {
    Node(usize),
    /// An index into [`Scope::outer`](crate::Scope::outer).
    Outer(usize),
}

/// OCL in parentheses, or after `where`.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub function: Arc<Function>,
    /// One for each parameter, none where the function does not read it.
    pub arguments: Vec<Option<Variable>>,
    pub span: Span,
}

/// A way in which what is written is no model of its metamodel, and that a store could not hold.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub reason: Reason,
    pub diagnostic: Diagnostic,
}

impl Flaw {
    pub(crate) fn new(reason: Reason, span: Span, message: String) -> Self {
        Flaw { reason, diagnostic: Diagnostic::error(span, message) }
    }

    pub(crate) fn unknown(diagnostic: Diagnostic) -> Self {
        Flaw { reason: Reason::Unknown, diagnostic }
    }
}

impl Formula {
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.arguments.iter().filter_map(|argument| argument.as_ref()?.node())
    }
}

impl Variable {
    pub fn node(self) -> Option<usize> {
        if let Variable::Node(node) = self { Some(node) } else { None }
    }
}

impl Graph {
    /// The named objects of known classes, in the order in which [`Built::named`](crate::Built::named) has them.
    pub fn names(&self) -> impl Iterator<Item = (Name, ClassId)> {
        self.nodes.iter().filter_map(|node| Some((node.name?, *node.class.as_ref().ok()?)))
    }

    /// The mistakes that show without building anything, in the order written.
    fn flaws(&self) -> Vec<(Gate, &Flaw)> {
        let of_nodes = self.nodes.iter().filter_map(|node| Some((node.gate, node.class.as_ref().err()?)));
        let of_slots = self.slots.iter().filter_map(|slot| Some((slot.gate, slot.feature.as_ref().err()?.as_ref()?)));
        let items = self.slots.iter().flat_map(|slot| &slot.items);
        let of_items = items.filter_map(|item| Some((item.gate, item.term.as_ref().err()?)));
        let mut flaws: Vec<_> = of_nodes.chain(of_slots).chain(of_items).collect();
        flaws.sort_by_key(|(_, flaw)| flaw.diagnostic.span);
        flaws
    }

    /// The names outside forbidden elements that mean nothing.
    pub fn unknown_names(&self) -> Vec<Diagnostic> {
        let counts = |(gate, flaw): &(Gate, &Flaw)| flaw.reason == Reason::Unknown && !self.is_forbidden(*gate);
        self.flaws().into_iter().filter(counts).map(|(_, flaw)| flaw.diagnostic.clone()).collect()
    }

    /// Refuses any unknown name, and any value of the wrong type.
    pub fn sound(self) -> Result<Self> {
        match self.flaws().first() {
            Some((_, flaw)) => Err(flaw.diagnostic.clone()),
            None => Ok(self),
        }
    }

    pub(crate) fn is_forbidden(&self, gate: Gate) -> bool {
        gate.is_some_and(|gate| self.marks[gate].0 == MarkKind::Forbidden)
    }
}
