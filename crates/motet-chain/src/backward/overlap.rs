//! Overlapping a goal with what rules produce, which gives the part of the input that those rules need.
//!
//! An overlap is only a proposal. It is the whole run that makes a precondition of it.

use motet_ir::{ModelId, TypeTest};
use motet_notation::outline::Item;

use super::goal::Demand;
use super::producers::Producer;
use super::run::{Flow, Held, Origin, Preference, Run, Stop};
use super::term::{Slot, Term};

/// For each node of the goal, the made object that stands for it. The whole run is left to find one that has none.
type Images = Vec<Option<usize>>;

enum Way<'p> {
    Known(usize),
    Fresh(&'p Producer<'p>),
    Later,
}

impl Run<'_> {
    /// Gives the origin of each of the goal's nodes.
    pub fn overlap(&mut self, producers: &[Producer], order: &[(usize, Option<usize>)]) -> Flow<Vec<Option<Origin>>> {
        let goal = self.crossing.goal;
        let (mut images, mut is_placed) = (vec![None; goal.nodes.len()], vec![false; goal.nodes.len()]);
        self.main()?;
        for &(node, way) in order {
            images[node] = self.image(node, way.map(|way| &goal.demands[way]), &images, producers)?;
            is_placed[node] = true;
            if let Some(made) = images[node] {
                self.apply_firing(self.made[made].firing)?;
            }
            for demand in &goal.demands {
                let Some(owner) = images[demand.slot.0] else { continue };
                let slot = (owner, demand.slot.1);
                if demand.slot.0 == node {
                    self.overlap_values(slot, demand)?;
                }
                let new = demand.objects().filter(|&end| is_placed[end] && (end == node || demand.slot.0 == node));
                new.filter_map(|end| images[end]).try_for_each(|end| self.overlap_link(slot, end))?;
            }
        }
        if !images.contains(&None) && self.has_surplus(&images) {
            return Err(Stop::Contradiction);
        }
        goal.demands.iter().for_each(|demand| self.list_sources(demand, &images));
        Ok(images.into_iter().map(|made| Some(self.made[made?].origin.clone())).collect())
    }

    pub fn fits(&self, node: usize, made: usize) -> bool {
        let (wanted, made) = (&self.crossing.goal.nodes[node], &self.made[made]);
        let model = self.crossing.step.links[made.model.0];
        wanted.classes.contains(&made.class) && (wanted.models.is_empty() || wanted.models.contains(&model))
    }

    fn unused(&self, node: usize, images: &Images, among: impl Iterator<Item = usize>) -> Vec<usize> {
        among.filter(|&made| self.fits(node, made) && !images.contains(&Some(made))).collect()
    }

    fn image(
        &mut self,
        node: usize,
        way: Option<&Demand>,
        images: &Images,
        producers: &[Producer],
    ) -> Flow<Option<usize>> {
        if let Some((demand, owner)) = way.and_then(|demand| Some((demand, images[demand.slot.0]?))) {
            let slot = (owner, demand.slot.1);
            self.settle(slot, Preference::Object)?;
            let mut held: Vec<_> = self.objects_in(slot).collect();
            let is_certain = !self.is_uncertain(slot) && self.schema[slot.1].opposite.is_none();
            let position = demand.objects().take(demand.in_place).position(|other| other == node);
            if let Some(position) = position.filter(|_| is_certain) {
                held = held.into_iter().skip(position).take(1).collect();
            }
            let may_be_elsewhere = !is_certain && (self.schema[slot.1].many || held.is_empty());
            let here = self.unused(node, images, held.into_iter()).into_iter().map(Some);
            if let Some(made) = self.pick(here.chain(may_be_elsewhere.then_some(None)).collect())? {
                return Ok(Some(made));
            }
        }
        let wanted = &self.crossing.goal.nodes[node].classes;
        let makes = |classes: &[motet_model::ClassId]| classes.iter().any(|class| wanted.contains(class));
        let direct = producers.iter().filter(|producer| makes(&producer.targets));
        let indirect = producers.iter().filter(|producer| !makes(&producer.targets) && makes(&producer.others));
        let mut ways: Vec<_> = self.unused(node, images, 0..self.made.len()).into_iter().map(Way::Known).collect();
        let is_direct = direct.clone().next().is_some();
        if !is_direct && self.firings.iter().any(|firing| firing.is_vague) || producers.is_empty() {
            ways.push(Way::Later);
        }
        ways.extend(direct.chain(indirect).map(Way::Fresh));
        match self.pick(ways)? {
            Way::Known(made) => Ok(Some(made)),
            Way::Later => Ok(None),
            Way::Fresh(producer) => {
                let sources = producer.sources.iter().map(|(test, models)| self.source(test, models));
                let (sources, before) = (sources.collect::<Flow<Vec<_>>>()?, self.made.len());
                let firing = self.apply_rule(producer.rule, &sources)?;
                let new: Vec<_> = self.unused(node, images, before..self.made.len()).into_iter().map(Some).collect();
                let is_hidden =
                    new.is_empty() && !makes(&producer.targets) || self.firings[firing].is_vague && !is_direct;
                self.pick(new.into_iter().chain(is_hidden.then_some(None)).collect())
            }
        }
    }

    /// A node for a rule to be applied to: a new one, or else one that the graph has.
    fn source(&mut self, test: &TypeTest, models: &[ModelId]) -> Flow<usize> {
        let schema = self.schema;
        let passes = |class| test.admits_class(schema, class);
        let is_fit = |node: &usize| {
            models.contains(&self.graph.nodes[*node].model)
                && self.graph.nodes[*node].classes.iter().any(|&it| passes(it))
        };
        let known = (0..self.graph.nodes.len()).filter(is_fit).map(Ok);
        let new = self.crossing.sources().filter(|model| models.contains(model)).map(Err);
        let node = self.pick(new.chain(known).collect())?;
        let node = node.or_else(|model| self.add_node(self.crossing.classes(model, passes), model))?;
        self.graph.narrow(node, passes);
        Ok(node)
    }

    pub fn objects_in(&self, slot: Slot) -> impl Iterator<Item = usize> {
        self.written(slot).iter().filter_map(|held| if let Held::Made(made) = held { Some(*made) } else { None })
    }

    fn is_uncertain(&self, slot: Slot) -> bool {
        let is_open = self.written(slot).iter().any(|held| matches!(held, Held::Pending(_) | Held::Unknown(_)));
        is_open || self.firings[self.made[slot.0].firing].is_vague
    }

    /// Asks for a slot's constant, and that it has no objects to spare.
    fn overlap_values(&mut self, slot: Slot, demand: &Demand) -> Flow<()> {
        let feature = &self.schema[slot.1];
        if feature.is_reference() {
            if demand.items.is_empty() && !demand.is_open {
                self.settle(slot, Preference::Nothing)?;
            }
            let has_spare = !demand.is_open && self.objects_in(slot).count() > demand.items.len();
            return if has_spare { Err(Stop::Contradiction) } else { Ok(()) };
        }
        let is_known = matches!(self.written(slot), [Held::Data(_)]) || !self.is_uncertain(slot);
        match demand.items.as_slice() {
            _ if feature.many || !is_known => Ok(()),
            [] => self.require(&self.is_null(&self.value(slot))),
            [Item::Constant(wanted)] => self.require(&self.value(slot).equals(Term::Constant(wanted.clone()))),
            _ => Ok(()),
        }
    }

    fn overlap_link(&mut self, slot: Slot, end: usize) -> Flow<()> {
        let back = self.schema[slot.1].opposite.map(|opposite| ((end, opposite), slot.0));
        let mut is_possible = false;
        for (slot, end) in [(slot, end)].into_iter().chain(back) {
            self.settle(slot, Preference::Object)?;
            if self.objects_in(slot).any(|held| held == end) {
                return Ok(());
            }
            if !self.schema[slot.1].many && self.objects_in(slot).next().is_some() {
                return Err(Stop::Contradiction);
            }
            is_possible |= self.is_uncertain(slot);
        }
        if is_possible { Ok(()) } else { Err(Stop::Contradiction) }
    }

    /// Where a slot's values come from a list of the input, puts the sources of the wanted ones in that list.
    fn list_sources(&mut self, demand: &Demand, images: &Images) {
        let Some(owner) = images[demand.slot.0] else { return };
        let slot = (owner, demand.slot.1);
        let read = self.written(slot).iter().filter_map(|held| match held {
            Held::Pending(list) | Held::Unknown(Some(list)) => Some(*list),
            _ => None,
        });
        let lists: Vec<_> = read.chain(self.firings[self.made[owner].firing].opened.iter().copied()).collect();
        for end in demand.objects().filter_map(|end| images[end]) {
            let is_there = self.objects_in(slot).any(|held| held == end);
            let Some(&source) = self.made[end].origin.sources.first().filter(|_| !is_there) else { continue };
            let is_listed = lists.iter().any(|&list| self.graph.targets(list).contains(&source));
            if let Some(&list) = lists.iter().find(|&&list| !is_listed && self.can_link(list, source)) {
                self.graph.link(self.schema, list, source);
            }
        }
    }
}
