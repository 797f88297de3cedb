//! Placing nodes, with backtracking.

use std::rc::Rc;

use motet_ir::Outcome;
use motet_model::{Datum, FeatureKind, ObjectId};

use super::domains::Index;
use super::plan::{Edge, Source, Step};
use super::reserve::Reserve;
use super::{Matcher, Want};

impl Matcher<'_, '_> {
    /// Whether the whole pattern matches. If so, `bound` says how.
    pub(super) fn solve_all(&mut self) -> Outcome<bool> {
        let pattern = self.pattern;
        for condition in pattern.graph.conditions.iter().filter(|condition| condition.nodes().next().is_none()) {
            if self.heeds_conditions && !self.holds(condition)? {
                return Ok(false);
            }
        }
        // A component that cannot match would otherwise be tried again for every match of those before it.
        for component in pattern.components.iter().skip(1) {
            if self.solve(&[component])?.is_err() {
                return Ok(false);
            }
        }
        Ok(self.solve(&pattern.components.iter().map(Vec::as_slice).collect::<Vec<_>>())?.is_ok())
    }

    /// Places the nodes of some components and no others, or gives the node at which that fails.
    pub(super) fn solve(&mut self, components: &[&[usize]]) -> Outcome<Result<(), usize>> {
        self.solve_until(components, &mut |_| true)
    }

    /// As [`Matcher::solve`], but it goes on to other placings until one will do.
    pub(super) fn solve_until(
        &mut self,
        components: &[&[usize]],
        will_do: &mut dyn FnMut(&[Option<ObjectId>]) -> bool,
    ) -> Outcome<Result<(), usize>> {
        self.bound.fill(None);
        let mut reserve = Reserve::default();
        for &node in components.iter().copied().flatten() {
            if !reserve.serve(node, &|node| &self.domains[node].objects) {
                return Ok(Err(node));
            }
        }
        let steps: Vec<_> = components.iter().flat_map(|component| self.plan(component)).collect();
        let mut indexes = vec![None; steps.len()];
        // For each step under way: its candidates, and how many of them were tried.
        let mut trail: Vec<(Rc<[ObjectId]>, usize)> = Vec::new();
        let mut deepest = 0;
        loop {
            if let Some(step) = steps.get(trail.len()) {
                deepest = deepest.max(trail.len());
                trail.push((self.candidates(step, &mut indexes[trail.len()])?, 0));
            } else if will_do(&self.bound) || steps.is_empty() {
                return Ok(Ok(()));
            }
            loop {
                let Some(level) = trail.len().checked_sub(1) else { return Ok(Err(steps[deepest].node)) };
                let (candidates, tried) = &mut trail[level];
                self.bound[steps[level].node] = None;
                *tried += 1;
                match candidates.get(*tried - 1) {
                    Some(&object) if self.place(&steps[level], object, &mut reserve)? => break,
                    Some(_) => {}
                    None => drop(trail.pop()),
                }
            }
        }
    }

    fn candidates(&mut self, step: &Step, index: &mut Option<Index>) -> Outcome<Rc<[ObjectId]>> {
        let domain = self.domains[step.node].objects.clone();
        let (demand, key) = match step.source {
            Source::Domain => return Ok(domain),
            Source::Forward(edge) => return Ok(self.reached(edge)?.into()),
            Source::Backward(edge) => (edge.demand, self.bound[edge.target].map_or(Datum::Null, Datum::from)),
            Source::Computed(demand) => match self.settled(demand)?.as_deref() {
                Some([Want::Value(first), ..]) => (demand, first.clone()),
                Some(_) => return Ok(domain),
                None => return Ok(Rc::default()),
            },
        };
        if index.is_none() {
            *index = Some(self.index(&domain, demand)?);
        }
        Ok(index
            .as_ref()
            .and_then(|index| index.get(&key))
            .map(|holders| holders.as_slice().into())
            .unwrap_or_default())
    }

    /// The objects that an edge leads to from its owner's.
    fn reached(&mut self, edge: Edge) -> Outcome<Vec<ObjectId>> {
        let Some(owner) = self.bound[edge.owner] else { return Ok(Vec::new()) };
        let demand = &self.pattern.demands[edge.demand];
        let values = match (edge.position, &demand.derivation) {
            (Some(position), None) => self.store.values(owner, demand.feature).get(position).into_iter().collect(),
            (Some(position), Some(_)) => self.values(owner, edge.demand)?.into_iter().skip(position).take(1).collect(),
            (None, _) => self.values(owner, edge.demand)?,
        };
        Ok(values.iter().filter_map(Datum::as_object).collect())
    }

    fn is_linked(&mut self, edge: Edge) -> Outcome<bool> {
        let Some((owner, target)) = self.bound[edge.owner].zip(self.bound[edge.target]) else { return Ok(false) };
        let feature = self.pattern.demands[edge.demand].feature;
        let definition = &self.store.schema()[feature];
        let is_child = self.store.containment(target) == Some((owner, feature));
        if edge.position.is_none() && definition.kind == FeatureKind::Containment && is_child {
            return Ok(true);
        }
        Ok(self.reached(edge)?.contains(&target))
    }

    /// Tries an object for a step's node.
    fn place(&mut self, step: &Step, object: ObjectId, reserve: &mut Reserve) -> Outcome<bool> {
        self.charge(1)?;
        let options = |node: usize| if self.bound[node].is_some() { &[][..] } else { &self.domains[node].objects };
        if !self.domains[step.node].contains(object) || !reserve.insist(step.node, object, &options) {
            return Ok(false);
        }
        self.bound[step.node] = Some(object);
        for &edge in &step.edges {
            if !self.is_linked(edge)? {
                return Ok(false);
            }
        }
        for &demand in &step.demands {
            if !self.meets(demand)? {
                return Ok(false);
            }
        }
        for &condition in &step.conditions {
            if !self.holds(&self.pattern.graph.conditions[condition])? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Checks a whole demand, whose nodes are all placed.
    fn meets(&mut self, demand: usize) -> Outcome<bool> {
        let owner = self.bound[self.pattern.demands[demand].owner];
        let Some((owner, wants)) = owner.zip(self.settled(demand)?) else { return Ok(false) };
        let values = self.values(owner, demand)?;
        Ok(self.admits(demand, &wants, &values))
    }
}
