//! Finding the matches of a rule, and the sub-rule that takes each.

use std::rc::Rc;

use motet_base::deeper;
use motet_ir::rules::atl::{Rule, RuleId};
use motet_ir::{Outcome, Unit, Value};
use motet_model::{ObjectId, ResourceId};

use crate::Machine;
use crate::expr::Args;
use crate::word::Word;

/// The objects of each resource that was searched, in containment order, with its version then.
#[derive(Default)]
pub(super) struct Contents(Vec<(ResourceId, u64, Rc<[ObjectId]>)>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    All,
    /// Matching ends once a rule has fired.
    First,
    /// Nothing fires. It ends once the rule fits.
    Probe,
}

/// What came of trying a rule.
#[derive(Default)]
struct Tried {
    /// Its sources and its guard fit at least once.
    fits: bool,
    /// The result of a rule that fired. It can be taken only after [`Extent::First`], when nothing has run since.
    fired: Option<Word>,
}

impl Machine<'_> {
    /// Whether a rule fired.
    pub(super) fn match_rule(&mut self, unit: &Unit, id: RuleId, extent: Extent) -> Outcome<bool> {
        Ok(self.try_rule(unit, id, &|_| None, extent)?.fired.is_some())
    }

    /// The result of the rule that fired, or null.
    pub(super) fn match_given(&mut self, unit: &Unit, id: RuleId, args: &[Value]) -> Outcome {
        let given = |index: usize| Some(args.get(index).cloned().unwrap_or_default());
        let fired = self.try_rule(unit, id, &given, Extent::First)?.fired;
        Ok(self.take(fired.unwrap_or(Word::Null)))
    }

    /// Loops over the sources that are not given, the first outermost.
    fn try_rule(
        &mut self,
        unit: &Unit,
        id: RuleId,
        given: &dyn Fn(usize) -> Option<Value>,
        extent: Extent,
    ) -> Outcome<Tried> {
        let rule = &unit.rules.atl[id];
        let mut tried = Tried::default();
        let mut sources = Args::new();
        // For each source that loops: its index, its candidates, and the position among those.
        let mut loops = Vec::new();
        for (index, source) in rule.sources.iter().enumerate() {
            let first = match given(index) {
                Some(value) => Some(value).filter(|value| source.test.admits(self.store, value)),
                None => {
                    let candidates = self.candidates(rule, index)?;
                    let first = candidates.first().map(|&object| object.into());
                    loops.push((index, candidates, 0));
                    first
                }
            };
            let Some(first) = first else { return Ok(tried) };
            sources.push(first);
        }
        loop {
            if self.passes(unit, rule, &sources)? {
                tried.fits = true;
                if extent == Extent::Probe {
                    return Ok(tried);
                }
                tried.fired = self.specialise(unit, id, &sources, extent)?.or(tried.fired);
                if extent == Extent::First && tried.fired.is_some() {
                    return Ok(tried);
                }
            }
            let advances = |(index, candidates, position): &mut (usize, Vec<ObjectId>, usize)| {
                *position = if *position + 1 == candidates.len() { 0 } else { *position + 1 };
                if let Value::Object(source) = &mut sources[*index] {
                    *source = candidates[*position];
                }
                *position > 0
            };
            if !loops.iter_mut().rev().any(advances) {
                return Ok(tried);
            }
        }
    }

    fn passes(&mut self, unit: &Unit, rule: &Rule, sources: &[Value]) -> Outcome<bool> {
        self.charge(1)?;
        let repeats =
            |index: usize| sources[..index].iter().any(|other| other.as_object() == sources[index].as_object());
        if rule.distinct && (1..sources.len()).any(repeats) {
            return Ok(false);
        }
        let Some(guard) = rule.guard else { return Ok(true) };
        Ok(self.call_on(unit, guard, sources)? == Word::True)
    }

    /// Fires a rule that fits, or those under it that take its place.
    fn specialise(&mut self, unit: &Unit, id: RuleId, sources: &[Value], extent: Extent) -> Outcome<Option<Word>> {
        let rule = &unit.rules.atl[id];
        let (mut fired, mut is_taken) = (None, false);
        for choice in &rule.choices {
            if choice.rule == id {
                return if is_taken {
                    Ok(fired)
                } else {
                    self.call_on(unit, rule.setup.unwrap_or(rule.body), sources).map(Some)
                };
            }
            let given = |index: usize| Some(sources[choice.sources[index]?].clone());
            let extent = if choice.fires { extent } else { Extent::Probe };
            let tried = deeper(|| self.try_rule(unit, choice.rule, &given, extent))?;
            is_taken |= tried.fired.is_some() || tried.fits && (rule.exclusive || !choice.fires);
            fired = fired.or(tried.fired);
            if is_taken && rule.exclusive || extent == Extent::First && fired.is_some() {
                break;
            }
        }
        Ok(fired)
    }

    fn candidates(&mut self, rule: &Rule, index: usize) -> Outcome<Vec<ObjectId>> {
        let source = &rule.sources[index];
        let mut candidates = Vec::new();
        for &model in &source.models {
            let objects = self.contents(self.resource(model)?);
            for &object in objects.iter() {
                if source.test.admits(self.store, &object.into()) {
                    candidates.push(object);
                }
            }
        }
        Ok(candidates)
    }

    fn contents(&mut self, resource: ResourceId) -> Rc<[ObjectId]> {
        let version = self.store.version(resource);
        let listed = &mut self.traces.atl.contents.0;
        if let Some((.., objects)) = listed.iter().find(|known| (known.0, known.1) == (resource, version)) {
            return objects.clone();
        }
        let objects: Rc<[_]> = self.store.descendants_of(resource).collect();
        listed.retain(|known| known.0 != resource);
        listed.push((resource, version, objects.clone()));
        objects
    }
}
