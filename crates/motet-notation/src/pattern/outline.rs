//! A pattern as plain data, for analyses that take one apart or put one together.

use std::sync::Arc;

use motet_base::Name;
use motet_ir::{Function, ModelId};
use motet_model::{ClassId, Datum, FeatureId};

use super::Pattern;
use crate::graph::{Formula, Term, Variable};

/// Objects, slots and conditions, where `F` is the form that OCL takes.
#[derive(Clone, Debug)]
pub struct Outline<F> {
    pub objects: Vec<Object>,
    pub slots: Vec<Slot<F>>,
    pub conditions: Vec<F>,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub name: Option<Name>,
    pub class: ClassId,
    /// Where it is looked for. With none, it is wherever a slot leads.
    pub models: Vec<ModelId>,
}

#[derive(Clone, Debug)]
pub struct Slot<F> {
    /// An index into [`Outline::objects`].
    pub owner: usize,
    pub feature: FeatureId,
    pub items: Vec<Item<F>>,
    /// There may be other values.
    pub is_open: bool,
}

#[derive(Clone, Debug)]
pub enum Item<F> {
    Constant(Datum),
    Object(usize),
    Ocl(F),
}

/// OCL as it was compiled, with the object that each parameter stands for, if the function reads it.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub function: Arc<Function>,
    pub arguments: Vec<Option<usize>>,
}

impl<F> Slot<F> {
    pub fn objects(&self) -> impl Iterator<Item = usize> {
        self.items.iter().filter_map(|item| if let Item::Object(object) = item { Some(*object) } else { None })
    }
}

impl Pattern {
    /// None if the pattern names an object that is not its own.
    pub fn outline(&self) -> Option<Outline<Compiled>> {
        let compiled = |formula: &Formula| {
            let node = |argument: &Option<Variable>| argument.map_or(Some(None), |variable| variable.node().map(Some));
            let arguments = formula.arguments.iter().map(node).collect::<Option<_>>()?;
            Some(Compiled { function: formula.function.clone(), arguments })
        };
        let item = |term: &Term| match term {
            Term::Constant(datum) => Some(Item::Constant(datum.clone())),
            Term::Named(variable) => variable.node().map(Item::Object),
            Term::Formula(formula) => compiled(formula).map(Item::Ocl),
            Term::Elsewhere(_) => None,
        };
        let slots = self.demands.iter().map(|demand| {
            let items = demand.terms.iter().map(item).collect::<Option<_>>()?;
            Some(Slot { owner: demand.owner, feature: demand.feature, items, is_open: demand.is_open })
        });
        let nodes = self.graph.nodes.iter().zip(&self.classes);
        Some(Outline {
            objects: nodes
                .map(|(node, &class)| Object { name: node.name, class, models: node.models.clone() })
                .collect(),
            slots: slots.collect::<Option<_>>()?,
            conditions: self.graph.conditions.iter().map(compiled).collect::<Option<_>>()?,
        })
    }
}
