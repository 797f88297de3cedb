//! Finding a graph in a model.
//!
//! Each object of the pattern first gets the objects that suit it taken alone (`domains`). A complete search then
//! places them along their links (`plan`, `search`), keeping one free object in reserve for each that is still to be
//! placed (`reserve`), so that look-alikes are never tried in every order. `miss` explains a failure.

mod domains;
mod lower;
mod miss;
pub mod outline;
mod plan;
mod reserve;
mod search;

use std::sync::Arc;

use motet_base::{Limit, Result, Span};
use motet_ir::{Fault, FaultKind, Function, Model, Outcome, Unit};
use motet_model::{ClassId, Datum, FeatureId, ObjectId, Store};
use rustc_hash::FxHashMap;

use self::domains::Domain;
pub use self::miss::Miss;
use crate::Outside;
use crate::graph::{Formula, Graph, Term, Variable};
use crate::outside::{Addresses, convert};

/// Objects that a model may or may not have.
#[derive(Clone, Debug)]
pub struct Pattern {
    graph: Graph,
    /// For each node.
    classes: Vec<ClassId>,
    /// For each slot of the graph.
    demands: Vec<Demand>,
    /// For each node, the demands on it.
    demands_on: Vec<Vec<usize>>,
    /// The nodes that links and OCL tie together.
    components: Vec<Vec<usize>>,
}

/// What one written slot asks of its object.
#[derive(Clone, Debug)]
struct Demand {
    owner: usize,
    feature: FeatureId,
    terms: Vec<Term>,
    /// There may be other values.
    is_open: bool,
    derivation: Option<Arc<Function>>,
    span: Span,
}

/// Where a pattern was found.
#[derive(Clone, Debug)]
pub struct Match {
    /// The objects that are written at the top level, each with its place and with what it matches.
    pub objects: Vec<(Span, ObjectId)>,
    /// What each object matches, nested or not, with its name.
    pub all: Vec<(Option<motet_base::Name>, ObjectId)>,
}

impl Pattern {
    /// `definitions` says how derived features are computed.
    pub fn new(graph: Graph, definitions: &Unit) -> Result<Self> {
        let graph = graph.sound()?;
        // A sound graph has every class, owner, feature and term, so the indices stay as they are.
        let classes = graph.nodes.iter().filter_map(|node| node.class.as_ref().ok().copied()).collect();
        let demands: Vec<_> = (graph.slots.iter())
            .filter_map(|slot| {
                let (owner, &feature) = slot.owner.zip(slot.feature.as_ref().ok())?;
                let terms = slot.items.iter().filter_map(|item| item.term.clone().ok()).collect();
                let derivation =
                    definitions.derivations.get(&feature).map(|id| definitions.functions[id.0 as usize].clone());
                Some(Demand { owner, feature, terms, is_open: slot.open.is_some(), derivation, span: slot.span })
            })
            .collect();
        let mut demands_on = vec![Vec::new(); graph.nodes.len()];
        demands.iter().enumerate().for_each(|(index, demand)| demands_on[demand.owner].push(index));
        let components = plan::components(&graph, &demands);
        Ok(Pattern { graph, classes, demands, demands_on, components })
    }

    /// The braces around the pattern.
    pub fn span(&self) -> Span {
        self.graph.span
    }

    /// Some match, if there is any. `models` are those of the setting, in its order.
    pub fn find(&self, store: &mut Store, models: &[Model], outside: &mut Outside) -> Outcome<Option<Match>> {
        let mut matcher = Matcher::new(self, store, models, outside)?;
        Ok(matcher.solve_all()?.then(|| self.match_of(&matcher.bound)))
    }

    /// Every way in which the pattern's objects can be chosen.
    pub fn find_all(&self, store: &mut Store, models: &[Model], outside: &mut Outside) -> Outcome<Vec<Match>> {
        let (mut matcher, mut all) = (Matcher::new(self, store, models, outside)?, Vec::new());
        if matcher.solve_all()? {
            let components: Vec<_> = self.components.iter().map(Vec::as_slice).collect();
            let _ = matcher.solve_until(&components, &mut |bound| {
                all.push(self.match_of(bound));
                false
            })?;
        }
        Ok(all)
    }

    fn match_of(&self, bound: &[Option<ObjectId>]) -> Match {
        let bound = self.graph.nodes.iter().zip(bound).filter_map(|(node, &object)| Some((node, object?)));
        let tops = bound.clone().filter(|(node, _)| node.within.is_none());
        let objects = tops.map(|(node, object)| (node.span, object)).collect();
        Match { objects, all: bound.map(|(node, object)| (node.name, object)).collect() }
    }

    /// Why a pattern that [`Pattern::find`] does not find is not there. There is at least one reason.
    pub fn misses(&self, store: &mut Store, models: &[Model], outside: &mut Outside) -> Outcome<Vec<Miss>> {
        Matcher::new(self, store, models, outside)?.misses()
    }
}

impl Demand {
    /// The nodes that must be placed before the whole demand can be checked.
    fn nodes(&self) -> Vec<usize> {
        let mut nodes = vec![self.owner];
        for term in &self.terms {
            match term {
                Term::Named(variable) => nodes.extend(variable.node()),
                Term::Formula(formula) => nodes.extend(formula.nodes()),
                _ => {}
            }
        }
        nodes
    }
}

/// A term, with all that is known before the search worked out.
#[derive(Clone)]
enum Want<'p> {
    Value(Datum),
    Node(usize),
    Formula(&'p Formula),
}

/// One pattern at work on one store.
struct Matcher<'a, 'o> {
    pattern: &'a Pattern,
    store: &'a mut Store,
    models: &'a [Model],
    outside: &'a mut Outside<'o>,
    /// For each demand.
    wants: Vec<Vec<Want<'a>>>,
    /// For each node.
    domains: Vec<Domain>,
    /// For each node, its object so far.
    bound: Vec<Option<ObjectId>>,
    /// Whether `where` counts.
    heeds_conditions: bool,
    steps: u64,
}

impl<'a, 'o> Matcher<'a, 'o> {
    fn new(
        pattern: &'a Pattern,
        store: &'a mut Store,
        models: &'a [Model],
        outside: &'a mut Outside<'o>,
    ) -> Outcome<Self> {
        let (wants, domains, bound) = (Vec::new(), Vec::new(), vec![None; pattern.classes.len()]);
        let mut matcher =
            Matcher { pattern, store, models, outside, wants, domains, bound, heeds_conditions: true, steps: 0 };
        let addresses = &mut Addresses::default();
        matcher.wants =
            pattern.demands.iter().map(|demand| matcher.wants_of(demand, addresses)).collect::<Outcome<_>>()?;
        matcher.find_domains()?;
        Ok(matcher)
    }

    fn wants_of(&mut self, demand: &'a Demand, addresses: &mut Addresses) -> Outcome<Vec<Want<'a>>> {
        let mut wants = Vec::new();
        for term in &demand.terms {
            match term {
                Term::Constant(datum) => wants.push(Want::Value(datum.clone())),
                Term::Named(Variable::Node(node)) => wants.push(Want::Node(*node)),
                Term::Named(outer) => {
                    wants.extend(self.outside.object(*outer, &[]).map(|object| Want::Value(object.into())))
                }
                Term::Elsewhere(uri) => {
                    let object = addresses.find(self.outside.loader, self.store, uri, demand.span)?;
                    wants.push(Want::Value(object.map_or_else(|| uri.clone().into(), Datum::from)));
                }
                Term::Formula(formula) if formula.nodes().next().is_some() => wants.push(Want::Formula(formula)),
                Term::Formula(formula) => {
                    wants.extend(self.evaluate(formula, demand.feature)?.into_iter().map(Want::Value))
                }
            }
        }
        Ok(wants)
    }

    fn evaluate(&mut self, formula: &Formula, feature: FeatureId) -> Outcome<Vec<Datum>> {
        let value = self.outside.evaluate(self.store, formula, &self.bound)?;
        Ok(convert(self.store, feature, &value, formula.span).map_err(|flaw| flaw.diagnostic)?)
    }

    /// What an object has for a demand's feature. A reference that leads nowhere is its URI.
    fn values(&mut self, object: ObjectId, index: usize) -> Outcome<Vec<Datum>> {
        let demand = &self.pattern.demands[index];
        let values = match &demand.derivation {
            Some(function) => {
                let value = (self.outside.call)(self.store, function, vec![object.into()])?;
                convert(self.store, demand.feature, value.valid()?, demand.span).map_err(|flaw| flaw.diagnostic)?
            }
            None => self.stored(object, demand.feature, demand.terms.is_empty()),
        };
        self.charge(values.len() + 1)?;
        Ok(values)
    }

    /// Where no value is wanted, an unsettable feature that was never set has none, whatever its default.
    fn stored(&self, object: ObjectId, feature: FeatureId, wants_none: bool) -> Vec<Datum> {
        let definition = &self.store.schema()[feature];
        if wants_none && definition.unsettable && !definition.is_reference() && !self.store.is_set(object, feature) {
            return Vec::new();
        }
        let proxy = |datum: &Datum| self.store.proxy(datum.as_object()?).map(|proxy| proxy.uri.clone().into());
        self.store.values(object, feature).iter().map(|datum| proxy(&datum).unwrap_or(datum)).collect()
    }

    /// Whether each of a demand's terms has its own position in the list. OCL may give any number of values.
    fn is_positional(&self, index: usize, wants: &[Want]) -> bool {
        let demand = &self.pattern.demands[index];
        let feature = &self.store.schema()[demand.feature];
        !demand.is_open
            && (feature.ordered || !feature.many)
            && !wants.iter().any(|want| matches!(want, Want::Formula(_)))
    }

    /// Whether values are of the right number and have those of `wants` that are known.
    fn admits(&self, index: usize, wants: &[Want], values: &[Datum]) -> bool {
        let formulas = wants.iter().filter(|want| matches!(want, Want::Formula(_))).count();
        let is_open = self.pattern.demands[index].is_open || formulas > 0;
        if values.len() < wants.len() - formulas || !is_open && values.len() > wants.len() {
            return false;
        }
        if self.is_positional(index, wants) {
            return wants
                .iter()
                .zip(values)
                .all(|(want, value)| !matches!(want, Want::Value(wanted) if wanted != value));
        }
        lacking(wants, values).is_empty()
    }

    /// A demand's values under the nodes' present objects. None if its OCL is invalid, or a node has no object.
    fn settled(&mut self, index: usize) -> Outcome<Option<Vec<Want<'a>>>> {
        let mut values = Vec::new();
        for want in self.wants[index].clone() {
            match want {
                Want::Node(node) if self.bound[node].is_none() => return Ok(None),
                Want::Node(node) => values.extend(self.bound[node].map(|object| Want::Value(object.into()))),
                Want::Formula(formula) => {
                    match unless_invalid(self.evaluate(formula, self.pattern.demands[index].feature))? {
                        Some(data) => values.extend(data.into_iter().map(Want::Value)),
                        None => return Ok(None),
                    }
                }
                known => values.push(known),
            }
        }
        Ok(Some(values))
    }

    fn holds(&mut self, condition: &Formula) -> Outcome<bool> {
        let value = unless_invalid(self.outside.evaluate(self.store, condition, &self.bound))?;
        Ok(value.is_some_and(|value| value.is_true()))
    }

    fn charge(&mut self, steps: usize) -> Outcome<()> {
        let limits = &self.outside.loader.world.limits;
        self.steps += steps as u64;
        if self.steps > limits.steps {
            return Err(Fault::new(FaultKind::Limit, limits.refusal(Limit::Steps, self.pattern.span())));
        }
        Ok(())
    }
}

/// OCL that is invalid for some objects only rules those out.
fn unless_invalid<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(fault) if fault.kind == FaultKind::Error => Ok(None),
        other => other.map(Some),
    }
}

/// The known values that are wanted more often than `values` has them.
fn lacking(wants: &[Want], values: &[Datum]) -> Vec<Datum> {
    let known = || wants.iter().filter_map(|want| if let Want::Value(datum) = want { Some(datum) } else { None });
    let mut supply: FxHashMap<&Datum, usize> = known().map(|datum| (datum, 0)).collect();
    for value in values {
        supply.get_mut(value).into_iter().for_each(|count| *count += 1);
    }
    let mut lacking: Vec<_> = known().cloned().collect();
    lacking.retain(|datum| supply.get_mut(datum).filter(|count| **count > 0).map(|count| *count -= 1).is_none());
    lacking
}
