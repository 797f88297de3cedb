//! All valid models up to a size, as formulas.
//!
//! Each concrete class has a few *atoms*, objects that may or may not exist. Nothing is encoded until it is asked for,
//! or until something that was asked for needs it to be valid: a required link, a container, an opposite. Every valid
//! model within the bounds, cut down to that part, is a solution, and every solution decodes to a valid model.

mod attributes;
mod decode;
mod links;
mod narrow;
mod order;
mod roots;
mod size;
mod slots;
mod uml;

use std::rc::Rc;

use indexmap::IndexMap;
use motet_base::{Name, Span};
use motet_model::{ClassId, ClassSet, FeatureId, FeatureKind, ObjectId, ResourceId, Schema, Store};
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use attributes::Cell;
pub use narrow::Cheapest;

use crate::{Lit, Logic, Solution, Term};

/// Objects, each under the condition that it is in the list. Where order is exact, an object has an entry for each
/// position, of which at most one holds.
pub type Links = Rc<[(Lit, ObjectId)]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// Objects of each concrete class, and values of each attribute, unless a lower bound needs more.
    pub scope: usize,
    /// Whether any object may be a root.
    pub loose: bool,
    /// Whether lists come in every order. Otherwise they come in one, which is cheaper and is exact while nothing
    /// looks at the order.
    pub exact_order: bool,
    /// Whether to make each [`Premise`] an assumption, so that a failure can name those it is due to.
    pub explains: bool,
}

/// A model to find.
#[derive(Clone, Debug)]
pub struct Input {
    /// Empty in the base store.
    pub resource: ResourceId,
    /// The classes that it may have instances of.
    pub classes: Vec<ClassId>,
    /// Those of them that need no container.
    pub roots: ClassSet,
}

/// One of the things that make a model valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Premise {
    LowerBound(FeatureId),
    UpperBound(FeatureId),
    /// An object of the class is in a container.
    Contained(ClassId),
    Invariant(Name, Span),
}

struct Atom {
    input: usize,
    /// Its number among the atoms of its class. They exist, and stand in the document, in that order.
    index: usize,
    exists: Lit,
    /// The containments that can hold it, as far as they are encoded, and whether one does.
    parents: Vec<(Lit, ObjectId, FeatureId)>,
    is_contained: Lit,
    has_all_parents: bool,
    /// Its place in the document, where order is exact.
    rank: Option<Term>,
}

type Ordered<K, V> = IndexMap<K, V, FxBuildHasher>;
/// The values that an attribute may hold, each with where it does.
type Cells = Rc<[(Lit, Cell)]>;

pub struct Universe {
    pub logic: Logic,
    /// The base store with an object for each atom, of which only the class is set.
    pub store: Store,
    pub bounds: Bounds,
    base: Store,
    inputs: Vec<Input>,
    /// By input.
    narrowings: FxHashMap<usize, narrow::Narrowing>,
    atoms: Ordered<ObjectId, Atom>,
    by_class: FxHashMap<(usize, ClassId), Vec<ObjectId>>,
    link_variables: FxHashMap<(ObjectId, FeatureId, ObjectId), Lit>,
    /// Each possible target once.
    rows: Ordered<(ObjectId, FeatureId), Links>,
    /// The same, in order.
    lists: FxHashMap<(ObjectId, FeatureId), Links>,
    cells: Ordered<(ObjectId, FeatureId), Cells>,
    premises: Ordered<Premise, Lit>,
    sizes: Vec<size::Size>,
    /// How many atoms and rows have all that they need.
    closed: (usize, usize),
    /// Whether a solution's ranks must be the order in which its objects are really listed.
    document_order_matters: bool,
    /// What the encoding leaves out, if it leaves out any valid input.
    gap: Option<String>,
}

impl Universe {
    pub fn new(base: &Store, inputs: Vec<Input>, bounds: Bounds) -> Self {
        let (atoms, by_class, link_variables, rows, lists, cells, premises) = Default::default();
        Universe {
            logic: Logic::new(base.schema().clone()),
            store: base.clone(),
            bounds,
            base: base.clone(),
            inputs,
            narrowings: FxHashMap::default(),
            atoms,
            by_class,
            link_variables,
            rows,
            lists,
            cells,
            premises,
            sizes: Vec::new(),
            closed: (0, 0),
            document_order_matters: false,
            gap: None,
        }
    }

    fn schema(&self) -> &Schema {
        self.store.schema()
    }

    /// The input whose model this resource is.
    pub fn input_at(&self, resource: ResourceId) -> Option<usize> {
        self.inputs.iter().position(|input| input.resource == resource)
    }

    /// Whether an atom exists, or `None` for any other object.
    pub fn exists(&self, object: ObjectId) -> Option<Lit> {
        self.atoms.get(&object).map(|atom| atom.exists)
    }

    /// The atoms so far, in the order made, each with its input.
    pub fn atoms(&self) -> impl ExactSizeIterator<Item = (ObjectId, usize)> {
        self.atoms.iter().map(|(&object, atom)| (object, atom.input))
    }

    /// Why "no solution" may not mean "no model within the bounds", if it may not.
    pub fn gap(&self) -> Option<&str> {
        self.gap.as_deref()
    }

    /// The atoms of a class, or with `exact` of just that class, by class and then by number.
    pub fn instances(&mut self, input: usize, class: ClassId, exact: bool) -> Vec<(Lit, ObjectId)> {
        let mut instances = Vec::new();
        for class in self.classes_for(input, class, exact) {
            if !self.by_class.contains_key(&(input, class)) {
                self.make_atoms(input, class);
            }
            instances.extend(self.by_class[&(input, class)].iter().map(|object| (self.atoms[object].exists, *object)));
        }
        instances
    }

    fn make_atoms(&mut self, input: usize, class: ClassId) {
        /// A lower bound above this is not worth its atoms.
        const MOST_NEEDED: usize = 12;
        let schema = self.schema();
        let takes = |feature: &FeatureId| {
            schema[*feature].lower > 1 && schema[*feature].class().is_some_and(|ty| schema.conforms(class, ty))
        };
        let needed = schema
            .features()
            .filter(takes)
            .map(|feature| schema[feature].lower as usize)
            .filter(|&lower| lower <= MOST_NEEDED)
            .max();
        let mut objects = Vec::new();
        let mut previous = Lit::TRUE;
        for index in 0..self.bounds.scope.max(needed.unwrap_or(0)) {
            let (object, exists) = (self.store.create(class, self.inputs[input].resource), self.logic.variable());
            self.logic.clause(&[!exists, previous]);
            self.atoms.insert(
                object,
                Atom {
                    input,
                    index,
                    exists,
                    parents: Vec::new(),
                    is_contained: Lit::FALSE,
                    has_all_parents: false,
                    rank: None,
                },
            );
            objects.push(object);
            previous = exists;
        }
        self.by_class.insert((input, class), objects);
    }

    /// Requires a formula, on account of a premise.
    pub fn require_for(&mut self, premise: Premise, formula: Lit) {
        if formula != Lit::TRUE {
            let is_assumed = self.assumption(premise);
            let formula = self.logic.implies(is_assumed, formula);
            self.logic.require(formula);
        }
    }

    /// Requires one of some formulas that speak of no attribute, on account of a premise.
    fn require_any_for(&mut self, premise: Premise, formulas: impl IntoIterator<Item = Lit>) {
        let clause: Vec<_> = formulas.into_iter().chain([!self.assumption(premise)]).collect();
        self.logic.clause(&clause);
    }

    fn assumption(&mut self, premise: Premise) -> Lit {
        match self.bounds.explains {
            true => *self.premises.entry(premise).or_insert_with(|| self.logic.variable()),
            false => Lit::TRUE,
        }
    }

    /// The premises, each with the literal that assumes it. Solving does not assume them by itself.
    pub fn premises(&self) -> impl Iterator<Item = (Premise, Lit)> {
        self.premises.iter().map(|(&premise, &lit)| (premise, lit))
    }

    /// Encodes all that the atoms so far need in order to be valid. That may make more atoms.
    pub fn close(&mut self) {
        loop {
            if let Some((&object, _)) = self.atoms.get_index(self.closed.0) {
                self.closed.0 += 1;
                self.close_atom(object);
            } else if !self.close_row() {
                return;
            }
        }
    }

    /// Ties the next reference to its opposite and its supersets, if one is left. That is a part of closing.
    pub fn close_row(&mut self) -> bool {
        let Some((&(owner, feature), row)) = self.rows.get_index(self.closed.1) else { return false };
        self.closed.1 += 1;
        let row = row.clone();
        if let Some(opposite) = self.schema()[feature].opposite {
            row.iter().for_each(|&(_, target)| drop(self.row(target, opposite)));
        }
        self.close_uml_row(owner, feature, &row);
        true
    }

    fn close_atom(&mut self, object: ObjectId) {
        let schema = self.store.schema().clone();
        let class = self.store.class_of(object);
        for &feature in
            schema[class].features.iter().filter(|&&feature| schema[feature].lower > 0 && !schema[feature].derived)
        {
            match schema[feature].kind {
                FeatureKind::Attribute => drop(self.cells(object, feature)),
                _ => drop(self.row(object, feature)),
            }
        }
        self.require_one_base(object);
        let Atom { input, exists, .. } = self.atoms[&object];
        if !self.bounds.loose && !self.inputs[input].roots.contains(class) {
            self.parents(object);
            self.require_any_for(Premise::Contained(class), [!exists, self.atoms[&object].is_contained]);
        }
    }

    /// Looks for a model in which the assumptions hold. The universe must be closed.
    pub fn solve(&mut self, assumptions: &[Lit], work: &mut u64) -> Solution {
        loop {
            let solution = self.solve_valid(assumptions, work);
            if solution != Solution::Found || self.attain_sizes(assumptions, work) {
                return solution;
            }
        }
    }

    /// The same, for a model of any size.
    fn solve_valid(&mut self, assumptions: &[Lit], work: &mut u64) -> Solution {
        loop {
            let solution = self.logic.solve(assumptions, work);
            if solution != Solution::Found
                || !self.mend_cycles() && !self.mend_inheritance() && !self.mend_document_order()
            {
                return solution;
            }
        }
    }

    /// As [`Universe::solve`], and then tries the solution without each of its objects. It gives the model, whose
    /// solution is the last.
    pub fn solve_small(&mut self, assumptions: &[Lit], work: &mut u64) -> Result<Store, Solution> {
        const SPARE_SHARE: u64 = 8;
        const WORK_TO_RETURN: u64 = 1_000_000;
        match self.solve(assumptions, work) {
            Solution::Found => {}
            other => return Err(other),
        }
        // Making the model small may take a quarter of what is left, and an eighth of that for any one object.
        let (mut kept, mut spare) = (Vec::new(), *work / 4);
        loop {
            let model = self.decode();
            let mut valuation = self.logic.valuation();
            let (present, absent): (Vec<_>, Vec<_>) =
                self.atoms.values().map(|atom| atom.exists).partition(|&exists| valuation.holds(exists));
            let mut fewer: Vec<_> =
                assumptions.iter().copied().chain(absent.into_iter().map(|exists| !exists)).collect();
            let mut can_go = |exists: Lit| {
                if kept.contains(&exists) || spare < SPARE_SHARE {
                    return false;
                }
                fewer.push(!exists);
                let mut left = spare / SPARE_SHARE;
                let is_found = self.solve(&fewer, &mut left) == Solution::Found;
                let spent = spare / SPARE_SHARE - left;
                (spare, *work) = (spare - spent, *work - spent);
                fewer.pop();
                kept.push(exists);
                is_found
            };
            if !present.into_iter().rev().any(&mut can_go) {
                // An attempt that fails takes the solution with it.
                return match kept.is_empty() || self.solve(&fewer, &mut (*work).max(WORK_TO_RETURN)) == Solution::Found
                {
                    true => Ok(self.decode()),
                    false => Ok(model),
                };
            }
        }
    }
}
