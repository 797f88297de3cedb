//! Making the step's result, and reading it.
//!
//! A write that would undo an earlier one, such as a second container, ends the path. So what a slot holds does not
//! depend on the order of firings, though the order of a list may.

use motet_base::Name;
use motet_ir::{ModelId, Op, Reading, Value};
use motet_model::{ClassId, FeatureId, FeatureKind};

use super::{Flow, Held, Made, Mode, Preference, Run, Stop, Symbolic, made_of, node_of};
use crate::backward::graph::is_in_files;
use crate::backward::term::{Operator, Slot, Sort, Term};

impl Run<'_> {
    pub(super) fn create(&mut self, class: ClassId, model: ModelId) -> Flow {
        self.commit()?;
        if self.schema[class].is_abstract {
            return Err(Stop::Failed);
        }
        if self.crossing.step.setting.models[model.0].role.is_read() {
            return Err(Stop::Beyond("a change to the input".into()));
        }
        let handle = Value::from(Symbolic::Made(self.made.len()));
        let (firing, origin, slots) = (self.firing, self.making.clone(), Default::default());
        self.made.push(Made { class, model, firing, origin, container: None, slots, handle: handle.clone() });
        Ok(handle)
    }

    /// What has been written to a slot.
    pub fn written(&self, (made, feature): Slot) -> &[Held] {
        self.made[made].slots.get(&feature).map_or(&[], Vec::as_slice)
    }

    pub(super) fn written_mut(&mut self, (made, feature): Slot) -> &mut Vec<Held> {
        self.made[made].slots.entry(feature).or_default()
    }

    /// The value of a single-valued attribute.
    pub fn value(&self, slot: Slot) -> Term {
        match self.written(slot) {
            [Held::Data(term)] => term.clone(),
            _ => Term::Constant(self.schema[slot.1].default.clone()),
        }
    }

    fn is_unset(&self, slot: Slot) -> bool {
        self.written(slot).is_empty() && self.schema[slot.1].default.is_null()
    }

    /// The slot that code is about to change.
    pub(super) fn place(&mut self, holder: &Value, name: Name) -> Flow<Slot> {
        self.commit()?;
        let made = match made_of(holder) {
            None if holder.is_null() => return Err(Stop::Failed),
            made => made.ok_or_else(|| Stop::Beyond("a change to the input".into()))?,
        };
        let feature = self.schema[self.made[made].class].feature(name).ok_or(Stop::Failed)?;
        let definition = &self.schema[feature];
        if !definition.changeable || definition.derived || definition.group.is_some() {
            return Err(Stop::Beyond(format!("a change to `{name}`")));
        }
        self.touch(made).map(|()| (made, feature))
    }

    fn touch(&mut self, made: usize) -> Flow<()> {
        if self.made[made].firing == self.firing { Ok(()) } else { self.depend_on_order() }
    }

    pub(super) fn write(&mut self, op: &Op, holder: &Value, name: Name, value: Value) -> Flow<()> {
        let slot = self.place(holder, name)?;
        let (is_many, items) = (self.schema[slot.1].many, value.items(&self.scratch));
        match (op.name, items) {
            ("atl::set", items) => {
                let (is_collection, items) = (items.is_some(), items.unwrap_or_else(|| [value].into()));
                let given: Vec<_> = items.into_iter().filter(|item| !item.is_null()).collect();
                if !is_many && given.is_empty() && is_collection && !self.is_unset(slot) {
                    return Err(Stop::Beyond(format!("an empty collection for `{name}`")));
                }
                if !is_many && given.len() > 1 {
                    self.term(&given[0]).into_iter().try_for_each(|first| self.define(&first))?;
                }
                given.iter().take(if is_many { usize::MAX } else { 1 }).try_for_each(|item| self.give(slot, item, true))
            }
            ("emftvm::set" | "eol::setProperty", None) if !is_many => self.give(slot, &value, false),
            ("emftvm::set" | "eol::setProperty", Some(items)) if is_many => {
                if op.name == "eol::setProperty" && !self.written(slot).is_empty() {
                    return Err(Stop::Beyond(format!("a second assignment to `{name}`")));
                }
                items.iter().try_for_each(|item| self.give(slot, item, false))
            }
            ("emftvm::set" | "eol::setProperty", _) => Err(Stop::Failed),
            _ => Err(Stop::Beyond(format!("this way of assigning `{name}`"))),
        }
    }

    /// `add` or `addAll` on the list of a made object.
    pub(super) fn add(&mut self, (made, feature): Slot, added: &Value, is_all: bool) -> Flow {
        let added = self.read(added.clone())?;
        let slot = self.place(&self.made[made].handle.clone(), self.schema[feature].name)?;
        let before = self.written(slot).len();
        let items = if is_all { self.items(&added)? } else { [added].into() };
        items.iter().try_for_each(|item| self.give(slot, item, false))?;
        Ok((self.written(slot).len() > before).into())
    }

    /// `is_lenient` skips null and objects of other models, and converts literals by their text, as EMFVM does.
    pub(super) fn give(&mut self, slot: Slot, value: &Value, is_lenient: bool) -> Flow<()> {
        let feature = &self.schema[slot.1];
        if !feature.is_reference() {
            return self.give_data(slot, value, is_lenient);
        }
        match made_of(value).filter(|&other| self.made[other].model == self.made[slot.0].model) {
            Some(other) => self.hold(slot, other),
            None if is_lenient && (value.is_null() || node_of(value).or(made_of(value)).is_some()) => Ok(()),
            None if value.is_null() && !feature.many && self.written(slot).is_empty() => Ok(()),
            None => Err(Stop::Failed),
        }
    }

    fn give_data(&mut self, slot: Slot, value: &Value, is_lenient: bool) -> Flow<()> {
        let (schema, sort) = (self.schema, Sort::of(self.schema, slot.1));
        let term = match (value, sort) {
            (Value::Symbol(text), Sort::Enum(enumeration)) => self.literal(enumeration, text),
            (Value::Int(number), Sort::Real) if is_lenient => Some(Term::of(f64::from(*number))),
            _ => self.term(value),
        };
        let term = term.ok_or(Stop::Failed)?;
        let term = match (term.sort(schema), sort) {
            (Sort::Enum(own), Sort::Enum(other)) if own != other && is_lenient => {
                let mut literals = schema[own].literals.iter().rev();
                let namesakes = literals.try_fold(None, |rest, &literal| {
                    let (test, namesake) =
                        (term.clone().equals(Term::of(literal)), self.literal(other, &schema[literal].text)?);
                    Some(Some(rest.map_or(namesake.clone(), |rest| Term::apply(Operator::If, [test, namesake, rest]))))
                });
                namesakes.flatten().ok_or(Stop::Failed)?
            }
            (own, _) if own == sort || own == Sort::Null => term,
            (Sort::Int, Sort::Real) if is_lenient => {
                Term::of(f64::from(self.pin(&term)?.as_int().ok_or(Stop::Failed)?))
            }
            _ => return Err(Stop::Beyond(format!("the conversion of a value for `{}`", schema[slot.1].name))),
        };
        let feature = &schema[slot.1];
        if feature.many {
            self.define(&term)?;
            if feature.unique && !self.written(slot).is_empty() {
                let held = self
                    .written(slot)
                    .iter()
                    .filter_map(|held| if let Held::Data(old) = held { Some(old) } else { None });
                self.require(&Term::any(held.map(|old| old.clone().equals(term.clone()))).is(false))?;
            }
            self.written_mut(slot).push(Held::Data(term));
            return Ok(());
        }
        let old = self.value(slot);
        if !is_lenient && !feature.default.is_null() {
            self.define(&term)?;
        }
        let keeps_old = is_lenient && old != Term::NULL;
        let new = if keeps_old { Term::apply(Operator::If, [self.is_null(&term), old, term]) } else { term };
        *self.written_mut(slot) = vec![Held::Data(new)];
        Ok(())
    }

    fn hold(&mut self, (owner, feature): Slot, other: usize) -> Flow<()> {
        let definition = &self.schema[feature];
        if !definition.class().is_some_and(|ty| self.schema.conforms(self.made[other].class, ty)) {
            return Err(Stop::Failed);
        }
        if self.made[other].firing != self.firing {
            self.shared.insert(feature);
            // The objects that a survey has not seen could close a cycle.
            self.is_narrowed |=
                matches!(self.mode, Mode::Survey) && self.crossing.may_nest(self.made[owner].model, feature);
        }
        let back = definition.opposite.map(|opposite| ((other, opposite), owner));
        [((owner, feature), other)].into_iter().chain(back).try_for_each(|(slot, end)| self.hold_end(slot, end))
    }

    fn hold_end(&mut self, slot: Slot, end: usize) -> Flow<()> {
        let feature = &self.schema[slot.1];
        if self.written(slot).contains(&Held::Made(end))
            && (feature.unique || !feature.many || feature.opposite.is_some())
        {
            return Ok(());
        }
        let is_overlap = matches!(self.mode, Mode::Overlap);
        if !feature.many && self.written(slot).iter().any(|held| !is_overlap || matches!(held, Held::Made(_))) {
            // What is pending for a feature with an opposite is beyond what the goal looks at.
            let is_ignored = feature.opposite.is_some() && matches!(self.written(slot), [Held::Pending(_)]);
            if !is_ignored {
                return Err(Stop::Failed);
            }
        }
        if feature.kind == FeatureKind::Containment {
            let mut outwards = std::iter::successors(Some(slot.0), |&made| Some(self.made[made].container?.0));
            if self.made[end].container.is_some() || outwards.any(|made| made == end) {
                return Err(Stop::Failed);
            }
            self.made[end].container = Some(slot);
        }
        self.written_mut(slot).push(Held::Made(end));
        Ok(())
    }

    /// Works out what is pending in a slot.
    pub fn settle(&mut self, slot: Slot, preference: Preference) -> Flow<()> {
        let pending = |held: &Held| if let Held::Pending(source) = held { Some(*source) } else { None };
        let is_whole = self.is_whole();
        for source in self.written(slot).iter().filter_map(pending).collect::<Vec<_>>() {
            if self.schema[source.1].many && !is_whole {
                continue;
            }
            self.written_mut(slot).retain(|held| *held != Held::Pending(source));
            if self.schema[source.1].many {
                self.members(source)?;
            } else if let Some(node) = self.follow(source, preference)? {
                let target = self.default_target(node)?;
                self.within(self.made[slot.0].firing, |run| run.give(slot, &target, true))?;
            }
        }
        Ok(())
    }

    /// The slots whose pending values might take an object out of its container.
    pub fn rivals(&self, child: usize) -> Vec<Slot> {
        let Some(node) = self.resolved_from(child) else { return Vec::new() };
        let may_lead_to_it =
            |held: &Held| matches!(held, Held::Pending(source) if self.graph.can_link(self.schema, *source, node));
        let slots =
            self.made.iter().enumerate().flat_map(|(made, it)| it.slots.keys().map(move |&feature| (made, feature)));
        let contains = |feature: FeatureId| self.schema[feature].kind == FeatureKind::Containment;
        slots.filter(|&slot| contains(slot.1) && self.written(slot).iter().any(may_lead_to_it)).collect()
    }

    /// Reads a slot of the result, for the program or for the goal's OCL.
    pub(super) fn read_made(&mut self, slot: Slot, reading: &Reading) -> Flow {
        let feature = &self.schema[slot.1];
        let is_for_goal = self.is_judging;
        if !is_in_files(self.schema, slot.1)
            || !is_for_goal && (feature.opposite.is_some() || feature.kind == FeatureKind::Containment)
        {
            return Err(Stop::Beyond(format!("a look at `{}` of a result", feature.name)));
        }
        if !is_for_goal {
            self.touch(slot.0)?;
        }
        if !feature.many && !feature.is_reference() {
            return Ok(self.converted(self.value(slot), reading));
        }
        self.settle(slot, Preference::Nothing)?;
        let mut values = Vec::new();
        for held in self.written(slot).to_vec() {
            values.push(match held {
                Held::Data(term) => self.converted(term, reading),
                Held::Made(made) => {
                    self.secure(slot, made)?;
                    self.made[made].handle.clone()
                }
                _ => return Err(Stop::Open(None)),
            });
        }
        if feature.opposite.is_some() && values.len() > 1 {
            self.depend_on_order()?;
        }
        Ok(if feature.many { self.listed(slot.1, reading, values) } else { values.pop().into() })
    }

    /// Makes sure that nothing pending can undo a link of the result.
    pub fn secure(&mut self, slot: Slot, other: usize) -> Flow<()> {
        let child = match self.schema[slot.1].kind {
            FeatureKind::Containment => other,
            FeatureKind::Container => slot.0,
            _ => return Ok(()),
        };
        self.rivals(child).into_iter().try_for_each(|rival| self.settle(rival, Preference::Nothing))
    }
}
