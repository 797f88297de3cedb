//! Reading the input, which is where the graph grows.

use motet_base::Name;
use motet_ir::library::atl::{LIST_READING, sequence};
use motet_ir::{Collection, CollectionKind, Equality, Many, ModelId, Op, Reading, TypeTest, Value};
use motet_model::{ClassId, FeatureId, FeatureKind};

use super::{Flow, Mode, Run, Stop, Symbolic, symbolic};
use crate::backward::graph::{Classes, is_in_files};
use crate::backward::term::{Slot, Term};

/// What a reference is first taken to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Preference {
    Nothing,
    Object,
}

#[derive(Clone, Copy)]
enum Growth {
    None,
    Known(usize),
    New,
}

impl Run<'_> {
    /// A value with nothing left unread or undecided at its top.
    pub fn read(&mut self, value: Value) -> Flow {
        match symbolic(&value) {
            Some(&Symbolic::Unread(slot, reading)) if self.schema[slot.1].many => {
                let members = self.members(slot)?.into_iter().map(|node| self.handle(node)).collect();
                Ok(self.listed(slot.1, reading, members))
            }
            Some(&Symbolic::Unread(slot, _)) => {
                Ok(self.follow(slot, Preference::Nothing)?.map(|node| self.handle(node)).into())
            }
            Some(&Symbolic::List(slot)) => self.read_made(slot, &motet_ir::library::eol::property::READING),
            Some(Symbolic::Filtered(finish, source, tests)) => self.filter(finish, source, tests),
            _ => Ok(value),
        }
    }

    pub(super) fn all_read(&mut self, values: Vec<Value>) -> Flow<Vec<Value>> {
        values.into_iter().map(|value| self.read(value)).collect()
    }

    /// The values of a many-valued feature as a language sees them.
    pub(super) fn listed(&self, feature: FeatureId, reading: &Reading, values: Vec<Value>) -> Value {
        let feature = &self.schema[feature];
        let kind = match reading.many {
            Many::Copy(kind) => kind,
            Many::Live => CollectionKind::of(true, feature.unique && !std::ptr::eq(reading, &LIST_READING)),
            Many::AsDeclared => CollectionKind::of(feature.ordered, feature.unique),
        };
        Collection::new(kind, reading.equality, values).into()
    }

    pub(super) fn property(&mut self, source: Value, name: Name, reading: &'static Reading) -> Flow {
        let schema = self.schema;
        match symbolic(&source) {
            Some(&Symbolic::Node(node)) => {
                let feature = self.feature_of(node, name)?;
                let definition = &schema[feature];
                if !is_in_files(schema, feature) {
                    return Err(Stop::Beyond(format!("`{name}`, which no model file holds")));
                }
                if definition.many || definition.is_reference() {
                    return Ok(Symbolic::Unread((node, feature), reading).into());
                }
                Ok(self.converted(Term::Attribute((node, feature)), reading))
            }
            Some(&Symbolic::Made(made)) => match schema[self.made[made].class].feature(name).ok_or(Stop::Failed)? {
                feature if schema[feature].many && reading.many == Many::Live => {
                    Ok(Symbolic::List((made, feature)).into())
                }
                feature => self.read_made((made, feature), reading),
            },
            None if matches!(source, Value::Collection(_)) && reading.otherwise.name == "eol::property" => {
                let items = self.items(&source)?;
                let each = |item| self.property(item, name, reading).and_then(|value| self.read(value));
                Ok(sequence(items.into_iter().map(each).collect::<Flow<Vec<_>>>()?))
            }
            None if matches!(source, Value::Null | Value::Tuple(_) | Value::Symbol(_)) => {
                self.run_op(reading.otherwise, &[source, Value::Symbol(name)])
            }
            _ => Err(Stop::Beyond(format!("`{name}` of a value that is no object of a model"))),
        }
    }

    pub(super) fn converted(&self, term: Term, reading: &Reading) -> Value {
        match self.graph.simplified(&term) {
            Term::Constant(datum) => (reading.convert)(self.schema, datum),
            open => Symbolic::Data(open).into(),
        }
    }

    fn feature_of(&mut self, node: usize, name: Name) -> Flow<FeatureId> {
        let schema = self.schema;
        loop {
            let found = self.graph.nodes[node].classes.iter().find_map(|&class| schema[class].feature(name));
            let feature = found.ok_or(Stop::Failed)?;
            if self.split(node, |class| schema[class].feature(name) == Some(feature))? {
                return Ok(feature);
            }
        }
    }

    /// Decides whether a node's class passes a test.
    pub fn split(&mut self, node: usize, passes: impl Fn(ClassId) -> bool) -> Flow<bool> {
        let classes = &self.graph.nodes[node].classes;
        let is_possible = |truth: &bool| classes.iter().any(|&class| passes(class) == *truth);
        let ways: Vec<_> = [true, false].into_iter().filter(is_possible).collect();
        let is_open = ways.len() > 1;
        let truth = self.pick(ways)?;
        if is_open {
            self.graph.narrow(node, |class| passes(class) == truth);
        }
        Ok(truth)
    }

    /// The object of a single-valued reference.
    pub fn follow(&mut self, slot: Slot, preference: Preference) -> Flow<Option<usize>> {
        if self.graph.targets(slot).is_empty() && !self.seals.whole.contains(&slot) {
            let is_required = self.schema[slot.1].lower > 0;
            let must_be_tried = matches!(self.mode, Mode::Survey) && !self.crossing.reads_valid_input;
            let mut ways = self.growths(slot, self.is_whole());
            if !is_required || must_be_tried || matches!(self.mode, Mode::Guided(..)) {
                ways.insert(if preference == Preference::Nothing { 0 } else { ways.len() }, Growth::None);
            }
            self.grow(slot, ways)?;
        }
        Ok(self.graph.targets(slot).first().copied())
    }

    /// All objects of a list.
    pub(super) fn members(&mut self, slot: Slot) -> Flow<Vec<usize>> {
        let feature = &self.schema[slot.1];
        match self.mode {
            Mode::Overlap | Mode::Survey => return Err(Stop::Open(Some(slot))),
            Mode::Guided(store, objects)
                if store.values(objects[slot.0], slot.1).len() > self.graph.targets(slot).len() =>
            {
                return Err(Stop::Beyond(format!("the values of `{}`", feature.name)));
            }
            Mode::Guided(..) => drop(self.seals.whole.insert(slot)),
            Mode::Whole if !self.seals.whole.contains(&slot) => {
                let is_enough = self.graph.targets(slot).len() >= feature.lower as usize;
                let ways = is_enough.then_some(Growth::None).into_iter().chain(self.growths(slot, false)).collect();
                self.grow(slot, ways)?;
            }
            Mode::Whole => {}
        }
        Ok(self.graph.targets(slot).into())
    }

    /// The object at a position, from 1, of a list that may go on after it.
    pub(super) fn member(&mut self, slot: Slot, position: usize) -> Flow<Option<usize>> {
        while self.graph.targets(slot).len() < position {
            let ways = self.growths(slot, false);
            if ways.is_empty() {
                return Ok(None);
            }
            self.is_narrowed = true;
            self.grow(slot, ways)?;
        }
        let fixed = self.seals.prefixes.entry(slot).or_default();
        *fixed = position.max(*fixed);
        Ok(Some(self.graph.targets(slot)[position - 1]))
    }

    /// The ways to give a slot one more object.
    fn growths(&self, slot: Slot, known_first: bool) -> Vec<Growth> {
        let feature = &self.schema[slot.1];
        let is_full = feature.upper.is_some_and(|upper| self.graph.targets(slot).len() >= upper as usize);
        if matches!(self.mode, Mode::Guided(..)) || is_full || self.new_classes(slot).is_empty() {
            return Vec::new();
        }
        let known = (0..self.graph.nodes.len()).filter(|&node| self.can_link(slot, node));
        let mut ways: Vec<_> = known.map(Growth::Known).collect();
        if feature.kind != FeatureKind::Container || self.graph.nodes[slot.0].container.is_none() {
            ways.insert(if known_first { ways.len() } else { 0 }, Growth::New);
        }
        ways
    }

    /// A whole run starts again after a link, so only the others must keep to what they have sealed.
    pub fn can_link(&self, slot: Slot, node: usize) -> bool {
        let is_sealed = |opposite| !self.is_whole() && self.seals.whole.contains(&(node, opposite));
        self.graph.can_link(self.schema, slot, node) && !self.schema[slot.1].opposite.is_some_and(is_sealed)
    }

    /// Gives a slot one more object.
    pub fn add_link(&mut self, slot: Slot) -> Flow<()> {
        self.grow(slot, self.growths(slot, true))
    }

    pub fn new_classes(&self, (node, feature): Slot) -> Classes {
        let fits = |class| self.schema[feature].class().is_some_and(|ty| self.schema.conforms(class, ty));
        self.crossing.classes(self.graph.nodes[node].model, fits)
    }

    fn grow(&mut self, slot: Slot, ways: Vec<Growth>) -> Flow<()> {
        let target = match self.pick(ways)? {
            Growth::None => {
                self.seals.whole.insert(slot);
                return Ok(());
            }
            Growth::Known(node) => node,
            Growth::New => self.add_node(self.new_classes(slot), self.graph.nodes[slot.0].model)?,
        };
        self.graph.link(self.schema, slot, target);
        if self.is_whole() { Err(Stop::Grown) } else { Ok(()) }
    }

    pub fn add_node(&mut self, classes: Classes, model: ModelId) -> Flow<usize> {
        let is_refused = self.graph.nodes.len() >= self.crossing.most_nodes || classes.is_empty();
        if is_refused { Err(Stop::Failed) } else { Ok(self.graph.add(classes, model)) }
    }

    /// The node that contains another. Only one that nothing can contain is taken to have none.
    pub fn container(&mut self, node: usize) -> Flow<Option<usize>> {
        if let Some((container, _)) = self.graph.nodes[node].container {
            return Ok(Some(container));
        }
        let model = self.graph.nodes[node].model;
        let mut holders = self.crossing.holders(model, &self.graph.nodes[node].classes);
        match self.mode {
            _ if holders.is_empty() => return Ok(None),
            Mode::Guided(..) => return Err(Stop::Beyond("the container of a root".into())),
            Mode::Survey => return Err(Stop::Open(None)),
            _ => holders.sort_by_key(|(_, owners)| !self.crossing.may_be_root(model, owners)),
        }
        let slots = (0..self.graph.nodes.len()).flat_map(|owner| holders.iter().map(move |holder| (owner, holder.0)));
        let known = slots.filter(|&slot| self.can_link(slot, node)).map(|(owner, feature)| (feature, Ok(owner)));
        let ways = known.chain(holders.iter().map(|(feature, owners)| (*feature, Err(owners.clone())))).collect();
        let (feature, owner) = self.pick(ways)?;
        let owner = owner.or_else(|classes| self.add_node(classes, model))?;
        self.graph.link(self.schema, (owner, feature), node);
        if self.is_whole() { Err(Stop::Grown) } else { Ok(Some(owner)) }
    }

    /// All instances of a type. Their classes are closed from then on.
    pub(super) fn extent(&mut self, op: &Op, test: &TypeTest, models: &[ModelId]) -> Flow {
        if !self.is_whole() {
            return Err(Stop::Open(None));
        }
        let (schema, setting, mut all) = (self.schema, self.crossing.step.setting, Vec::new());
        let passes = |class| test.admits_class(schema, class);
        for model in setting.model_ids().filter(|model| models.is_empty() || models.contains(model)) {
            if !setting.models[model.0].role.is_read() {
                self.close_all()?;
                all.extend(
                    self.made.iter().filter(|it| it.model == model && passes(it.class)).map(|it| it.handle.clone()),
                );
                continue;
            }
            let classes = self.crossing.classes(model, passes);
            self.close(model, &classes)?;
            let may_grow = matches!(self.mode, Mode::Whole) && self.extents.insert((model.0, classes.clone()));
            if may_grow && self.choose(2)? == 1 {
                return self.add_node(classes, model).and(Err(Stop::Grown));
            }
            for node in self.graph.in_order(schema, model) {
                if self.split(node, passes)? {
                    all.push(self.handle(node));
                }
            }
        }
        let kind = match op.name {
            "ocl::allInstances" => return Ok(Collection::new(CollectionKind::Set, Equality::Ocl, all).into()),
            "atl::allInstances" | "atl::allInstancesFrom" => CollectionKind::OrderedSet,
            _ => CollectionKind::Sequence,
        };
        if all.len() > 1 {
            self.depend_on_order()?;
        }
        Ok(Collection::new(kind, Equality::Java, all).into())
    }

    /// Rules out other instances of some classes, and of their subclasses.
    pub fn close(&mut self, model: ModelId, classes: &[ClassId]) -> Flow<()> {
        let before = self.graph.closed.len();
        let below = self.crossing.classes(model, |own| classes.iter().any(|&class| self.schema.conforms(own, class)));
        self.graph.closed.extend(below.iter().map(|&class| (model.0, class)));
        if self.graph.closed.len() > before { Err(Stop::Grown) } else { Ok(()) }
    }

    /// Rules out every other object on which a rule could fire.
    fn close_all(&mut self) -> Flow<()> {
        let crossing = self.crossing;
        crossing
            .sources()
            .try_for_each(|model| self.close(model, &crossing.classes(model, |class| crossing.has_rule_for(class))))
    }

    /// From now on the result depends on the order in which rules fire, so that must be known.
    pub fn depend_on_order(&mut self) -> Flow<()> {
        self.is_narrowed = true;
        if !self.is_whole() {
            return Ok(());
        }
        self.close_all()?;
        if std::mem::replace(&mut self.graph.is_ordered, true) { Ok(()) } else { Err(Stop::Grown) }
    }
}
