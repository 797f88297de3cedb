//! Running a whole step on a graph, and finding the goal in what it makes.

use motet_ir::{ModelId, Value};
use motet_model::{ClassId, FeatureKind};
use motet_notation::outline::{Compiled, Item};

use super::goal::Demand;
use super::graph::is_in_files;
use super::run::{Flow, Held, Mode, Origin, Preference, Run, Stop, made_of};
use super::term::{Operator, Slot, Term};

/// A guided run follows the choices in a condition of at least this size, which makes several small ones of it.
const UNWIELDY: usize = 16;

/// A search for the goal among the made objects.
struct Search<'s> {
    order: &'s [(usize, Option<usize>)],
    hints: &'s [Option<Origin>],
    images: Vec<Option<usize>>,
    /// A slot whose pending values stood in the way of a match.
    unsettled: Option<Slot>,
}

impl Run<'_> {
    /// Gives the origins of the objects that match the goal. The graph and the seals are then a precondition.
    pub fn whole(&mut self, order: &[(usize, Option<usize>)], hints: &[Option<Origin>]) -> Flow<Vec<Origin>> {
        if matches!(self.mode, Mode::Whole) {
            self.house()?;
            self.fill()?;
        }
        self.main()?;
        self.is_judging = true;
        let mut search = Search { order, hints, images: vec![None; order.len()], unsettled: None };
        let conditions = loop {
            match (self.place_from(0, &mut search)?, search.unsettled.take()) {
                (Some(conditions), _) => break conditions,
                (None, Some(slot)) => self.settle(slot, Preference::Nothing)?,
                (None, None) => return Err(Stop::Failed),
            }
        };
        conditions.iter().try_for_each(|condition| self.require_plainly(condition))?;
        self.fix_order()?;
        for (model, class) in super::closure::groups(self.schema, &self.graph.closed) {
            let schema = self.schema;
            for node in self.graph.in_order(schema, ModelId(model)) {
                self.split(node, |own: ClassId| schema.conforms(own, class))?;
            }
        }
        Ok(order.iter().filter_map(|&(node, _)| Some(self.made[search.images[node]?].origin.clone())).collect())
    }

    fn is_open(&self, model: ModelId, class: ClassId) -> bool {
        !self.graph.closed.contains(&(model.0, class))
    }

    /// Whether an object of one of some classes can have containers up to a root, none of which is a node.
    fn has_room_outside(&self, model: ModelId, classes: &[ClassId]) -> bool {
        self.crossing.may_be_root(model, &self.crossing.ancestors(model, classes, |class| self.is_open(model, class)))
    }

    /// Gives a container to each node that needs one and could have none outside the graph.
    fn house(&mut self) -> Flow<()> {
        for node in 0..self.graph.nodes.len() {
            let own = &self.graph.nodes[node];
            if own.container.is_some() {
                continue;
            }
            let is_in_the_way = self.graph.is_ordered && self.graph.roots(own.model).len() > 1;
            let is_needed = match self.crossing.may_be_root(own.model, &own.classes) {
                true => is_in_the_way && self.graph.roots(own.model).first() != Some(&node),
                false => own.is_called || is_in_the_way || !self.has_room_outside(own.model, &own.classes),
            };
            if is_needed {
                self.container(node)?;
            }
        }
        Ok(())
    }

    /// Gives each node the links that it must have, where those could lead to no object outside the graph.
    fn fill(&mut self) -> Flow<()> {
        let schema = self.schema;
        for node in 0..self.graph.nodes.len() {
            let own = self.graph.nodes[node].clone();
            for &feature in &schema[own.classes[0]].features {
                let (slot, definition) = ((node, feature), &schema[feature]);
                let is_lacking = self.graph.targets(slot).len() < definition.lower as usize
                    && is_in_files(schema, feature)
                    && own.classes.iter().all(|&class| schema.conforms(class, definition.owner));
                if !is_lacking {
                    continue;
                }
                let ends = self.new_classes(slot);
                let open: Vec<_> = ends.iter().copied().filter(|&class| self.is_open(own.model, class)).collect();
                let has_place = match definition.kind {
                    FeatureKind::Containment => !open.is_empty(),
                    _ => self.crossing.may_be_root(own.model, &open) || self.has_room_outside(own.model, &open),
                };
                if !ends.is_empty() && !has_place {
                    self.add_link(slot)?;
                }
            }
        }
        Ok(())
    }

    /// The order of a model's objects is known if they have one root, and no list has others between them.
    fn fix_order(&mut self) -> Flow<()> {
        if self.graph.is_ordered {
            if self.crossing.sources().any(|model| self.graph.roots(model).len() > 1) {
                return Err(Stop::Beyond("the order of several roots".into()));
            }
            let is_ordering = |(slot, members): &(&Slot, &Vec<usize>)| {
                members.len() > 1 && self.schema[slot.1].kind == FeatureKind::Containment
            };
            self.seals.whole.extend(self.graph.links.iter().filter(is_ordering).map(|(slot, _)| *slot));
        }
        Ok(())
    }

    fn require_plainly(&mut self, condition: &Term) -> Flow<()> {
        if !matches!(self.mode, Mode::Guided(..)) || condition.size() < UNWIELDY {
            return self.require(condition);
        }
        let mut taken = Vec::new();
        let plain = condition.rewritten(&mut |part| match part.parts() {
            Some((Operator::If, [test, then, otherwise])) => {
                let truth = self.foresee(test) == Some(true);
                taken.push(test.clone().is(truth));
                if truth { then.clone() } else { otherwise.clone() }
            }
            _ => part,
        });
        taken.iter().chain([&plain]).try_for_each(|condition| self.require(condition))
    }

    /// Places the goal's nodes from one on, and gives the conditions under which that is a match.
    fn place_from(&mut self, depth: usize, search: &mut Search) -> Flow<Option<Vec<Term>>> {
        let goal = self.crossing.goal;
        let Some(&(node, way)) = search.order.get(depth) else {
            return match self.conditions(search) {
                Err(Stop::Failed) => Ok(None),
                other => other,
            };
        };
        let way = way.and_then(|way| Some((search.images[goal.demands[way].slot.0]?, goal.demands[way].slot.1)));
        let mut candidates: Vec<_> =
            way.map_or_else(|| (0..self.made.len()).collect(), |slot| self.objects_in(slot).collect());
        search.unsettled = search.unsettled.or(way.filter(|&slot| self.is_pending(slot)));
        candidates.retain(|&made| self.fits(node, made) && !search.images.contains(&Some(made)));
        candidates
            .sort_by_key(|&made| search.hints.get(node).and_then(Option::as_ref) != Some(&self.made[made].origin));
        for made in candidates {
            self.spend(1 + goal.demands.len() as u64 / 4)?;
            search.images[node] = Some(made);
            let mut touched = goal.demands.iter().filter(|it| it.slot.0 == node || it.objects().any(|end| end == node));
            if touched.all(|demand| self.may_hold(demand, search))
                && let Some(conditions) = self.place_from(depth + 1, search)?
            {
                return Ok(Some(conditions));
            }
        }
        search.images[node] = None;
        Ok(None)
    }

    /// Whether an object was made that the goal has no room for.
    pub fn has_surplus(&self, images: &[Option<usize>]) -> bool {
        let mut made = self.made.iter().enumerate();
        made.any(|(index, made)| self.crossing.is_counted(made.model, made.class) && !images.contains(&Some(index)))
    }

    fn is_pending(&self, slot: Slot) -> bool {
        self.written(slot).iter().any(|held| matches!(held, Held::Pending(_)))
    }

    /// Whether a demand can hold, as far as its objects have been placed.
    fn may_hold(&self, demand: &Demand, search: &mut Search) -> bool {
        let Some(owner) = search.images[demand.slot.0] else { return true };
        let slot = (owner, demand.slot.1);
        let wanted = demand.items.iter().map(|item| match item {
            Item::Constant(datum) => Some(Held::Data(Term::Constant(datum.clone()))),
            Item::Object(node) => search.images[*node].map(Held::Made),
            Item::Ocl(_) => None,
        });
        let needs_all = !demand.is_open || demand.in_place > 0;
        let may_hold = self.foresee(&self.holding(slot, demand, &wanted.collect::<Vec<_>>())) != Some(false);
        if self.is_pending(slot) && (needs_all || !may_hold) {
            search.unsettled.get_or_insert(slot);
            return false;
        }
        may_hold
    }

    /// When a slot has the wanted values. One that is not given may be anything.
    fn holding(&self, slot: Slot, demand: &Demand, wanted: &[Option<Held>]) -> Term {
        let feature = &self.schema[slot.1];
        let same = |held: &Held, wanted: &Option<Held>| match (held, wanted) {
            (_, None) => Term::of(true),
            (Held::Data(held), Some(Held::Data(wanted))) if held.sort(self.schema) == wanted.sort(self.schema) => {
                held.clone().equals(wanted.clone())
            }
            (_, Some(wanted)) => Term::of(held == wanted),
        };
        if !feature.many && !feature.is_reference() {
            return match wanted {
                [] => self.is_null(&self.value(slot)),
                _ => Term::all(wanted.iter().map(|wanted| same(&Held::Data(self.value(slot)), wanted))),
            };
        }
        let held = self.written(slot);
        if held.len() < wanted.len() || !demand.is_open && held.len() > wanted.len() {
            return Term::of(false);
        }
        Term::all(wanted.iter().enumerate().map(|(position, wanted)| match position < demand.in_place {
            true => same(&held[position], wanted),
            false => Term::any(held.iter().map(|held| same(held, wanted))),
        }))
    }

    fn conditions(&mut self, search: &mut Search) -> Flow<Option<Vec<Term>>> {
        let goal = self.crossing.goal;
        let images: Vec<_> = search.images.iter().flatten().copied().collect();
        if self.has_surplus(&search.images) {
            return Ok(None);
        }
        let value = |(node, feature): Slot| Some(self.value((images[node], feature)));
        let terms = goal.terms.iter().map(|term| term.substituted(value));
        let mut conditions =
            terms.map(|term| self.afford(&term).map(|()| self.as_defined(&term))).collect::<Flow<Vec<_>>>()?;
        for demand in &goal.demands {
            let slot = (images[demand.slot.0], demand.slot.1);
            let wanted = demand.items.iter().map(|item| self.wanted(item, &images).map(Some));
            let wanted = wanted.collect::<Flow<Vec<_>>>()?;
            conditions.push(self.holding(slot, demand, &wanted));
        }
        for formula in &goal.formulas {
            let value = self.evaluate(formula, &images)?;
            conditions.push(self.test(&value)?);
        }
        if conditions.iter().any(|condition| self.foresee(condition) == Some(false) || *condition == Term::NULL) {
            return Ok(None);
        }
        for demand in &goal.demands {
            let slot = (images[demand.slot.0], demand.slot.1);
            self.objects_in(slot).collect::<Vec<_>>().into_iter().try_for_each(|end| self.secure(slot, end))?;
            if self.schema[slot.1].opposite.is_some() && demand.in_place > 0 && (demand.is_open || demand.in_place > 1)
            {
                self.depend_on_order()?;
            }
        }
        Ok(Some(conditions))
    }

    fn wanted(&mut self, item: &Item<Compiled>, images: &[usize]) -> Flow<Held> {
        match item {
            Item::Constant(datum) => Ok(Held::Data(Term::Constant(datum.clone()))),
            Item::Object(node) => Ok(Held::Made(images[*node])),
            Item::Ocl(formula) => {
                let value = self.evaluate(formula, images)?;
                let held = made_of(&value).map(Held::Made).or_else(|| self.term(&value).map(Held::Data));
                held.ok_or_else(|| Stop::Beyond("a collection in a slot of the objective".into()))
            }
        }
    }

    fn evaluate(&mut self, formula: &Compiled, images: &[usize]) -> Flow {
        let args =
            formula.arguments.iter().map(|node| Value::from(node.map(|node| self.made[images[node]].handle.clone())));
        let value = self.call(&self.crossing.space.definitions, &formula.function, args.collect())?;
        self.read(value)
    }
}
