//! The boundary of an invariant: a valid model, and one edit away a model that breaks just this invariant.

use motet_base::{Name, Severity, Span};
use motet_ir::Unit;
use motet_model::validate::Violation;
use motet_model::{ClassId, Datum, FeatureId, ObjectId, Schema, Store};

use super::objective::{Instance, Trait};
use crate::find::Absence;
use crate::find::seek::{confirmed, sampled, solved};
use crate::sample::random;
use crate::solve::{Encoding, Lit, TooLarge};
use crate::{Input, Options, Sampler, Space};

/// Edits that are tried on one side of a boundary, and samples that are tried for the other.
const EDITS: u64 = 300;
const SAMPLES: u64 = 120;

/// An invariant that an input must meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Law {
    pub input: usize,
    pub class: Option<ClassId>,
    pub name: Name,
    pub span: Span,
}

pub(crate) struct Boundary {
    /// There is none if no single edit was found to mend the other.
    pub inside: Option<Store>,
    pub outside: Store,
}

/// The invariants of a space, but for warnings and for those of classes that its metamodels only refer to.
pub(crate) fn laws(space: &Space) -> Vec<Law> {
    let (schema, mut laws) = (space.base.schema(), Vec::new());
    for (input, free) in space.inputs.iter().enumerate() {
        let is_own = |class: ClassId| free.metamodel.packages.contains(&schema[class].package);
        for context in free.constraints.iter().flat_map(|unit| &unit.constraints.contexts) {
            let class = context.class;
            if class.is_none_or(|class| is_own(class) || schema.subclasses(class).any(is_own)) {
                let binding = context.invariants.iter().filter(|it| !it.lazy && it.severity == Severity::Error);
                laws.extend(binding.map(|invariant| Law { input, class, name: invariant.name, span: invariant.span }));
            }
        }
    }
    laws
}

/// What is wrong with a model, if its constraints can be evaluated.
pub(super) fn faults(space: &Space, model: &Store) -> Option<Vec<Violation>> {
    space.violations_within(&mut model.clone(), space.limits_for(model)).ok()
}

impl Law {
    /// "Family.HasName"
    pub fn title(self, schema: &Schema) -> String {
        self.class.map_or(self.name.to_string(), |class| format!("{}.{}", schema[class].name, self.name))
    }

    /// Where an input breaks it. It is among `constraints`, which the encoding does not hold its inputs to.
    pub fn broken(self, encoding: &mut Encoding, free: &Input, constraints: &[Unit]) -> Result<Lit, TooLarge> {
        let (is_broken, doubt) = encoding.evaluator.breaks(free.as_model(), constraints, self.class, self.span)?;
        encoding.doubt_if(doubt);
        Ok(is_broken)
    }

    /// A smallest valid model in which it has something to say.
    pub fn example(self, sampler: &Sampler, options: &Options) -> Result<Store, Absence> {
        match self.subject() {
            Some(instance) => instance.seek(sampler, options),
            None => sampled(sampler, SAMPLES, options, &|_| true)
                .ok_or_else(|| Absence::Unknown("no valid model was found".into())),
        }
    }

    /// Starts from the example, if there is one.
    pub fn boundary(self, sampler: &Sampler, example: Option<Store>, options: &Options) -> Result<Boundary, Absence> {
        let space = sampler.space;
        let neighbour = |model: &Store, is_across: &dyn Fn(&Store) -> bool| {
            (0..EDITS).take_while(|_| options.stop().is_none()).find_map(|edit| {
                let edited = sampler.nudged(model, self.span, options.placement, random(options.seed, edit))?;
                (is_across(&edited) && is_across(&space.reread(&edited)?)).then_some(edited)
            })
        };
        let is_outside = |model: &Store| self.is_all_that_fails(space, model);
        let near = example.and_then(|inside| Some((neighbour(&inside, &is_outside)?, Some(inside))));
        let (mut outside, mut inside) = match near {
            Some(pair) => pair,
            None => {
                let outside = self.breach(space, options)?;
                let inside = neighbour(&outside, &|model| self.is_met(space, model));
                (outside, inside)
            }
        };
        inside.iter_mut().for_each(|inside| self.tighten(space, inside, &mut outside));
        Ok(Boundary { inside: inside.and_then(|inside| confirmed(space, &inside, options)), outside })
    }

    fn subject(self) -> Option<Instance> {
        self.class.map(|class| Instance { input: self.input, has: Trait::KindOf(class) })
    }

    fn is_met(self, space: &Space, model: &Store) -> bool {
        self.subject().is_none_or(|instance| instance.is_in(space, model)) && space.is_valid(&mut model.clone())
    }

    fn is_all_that_fails(self, space: &Space, model: &Store) -> bool {
        let is_its = |violation: &Violation| violation.rule_span == self.span;
        faults(space, model).is_some_and(|faults| !faults.is_empty() && faults.iter().all(is_its))
    }

    /// A smallest model that breaks it and nothing else.
    fn breach(self, space: &Space, options: &Options) -> Result<Store, Absence> {
        let (free, mut relaxed) = (&space.inputs[self.input], space.clone());
        let mut units = free.constraints.to_vec();
        let contexts = units.iter_mut().flat_map(|unit| &mut unit.constraints.contexts);
        for invariant in contexts.flat_map(|context| &mut context.invariants).filter(|it| it.span == self.span) {
            invariant.severity = Severity::Warning;
        }
        relaxed.inputs[self.input].constraints = units.into();
        let (sampler, test) = (Sampler::new(&relaxed, &[]), |model: &Store| self.is_all_that_fails(space, model));
        let goal = |encoding: &mut Encoding| self.broken(encoding, free, &free.constraints);
        sampled(&sampler, SAMPLES, options, &test)
            .map_or_else(|| solved(&sampler, options, self.span, &goal, &test), Ok)
    }

    /// Where the two sides differ in a whole number, moves them towards each other until they are neighbours.
    fn tighten(self, space: &Space, inside: &mut Store, outside: &mut Store) {
        let shared = inside.objects().len().min(outside.objects().len());
        let objects = space.objects(inside).filter(|object| object.index() < shared);
        let slots: Vec<_> =
            objects.flat_map(|object| inside.class(object).features.iter().map(move |&it| (object, it))).collect();
        for slot in slots {
            while let Some(middle) = between(inside, outside, slot) {
                let [moved_inside, moved_outside] = [&*inside, &*outside].map(|side| {
                    let mut side = side.clone();
                    side.set(slot.0, slot.1, middle.clone()).ok().map(|()| side)
                });
                if let Some(moved) = moved_inside.filter(|moved| self.is_met(space, moved)) {
                    *inside = moved;
                } else if let Some(moved) = moved_outside.filter(|moved| self.is_all_that_fails(space, moved)) {
                    *outside = moved;
                } else {
                    break;
                }
            }
        }
    }
}

/// The whole number halfway between those that two models have in a slot, if there is one.
fn between(a: &Store, b: &Store, (object, feature): (ObjectId, FeatureId)) -> Option<Datum> {
    if a.schema()[feature].many || a.schema()[feature].derived {
        return None;
    }
    match (a.get(object, feature), b.get(object, feature)) {
        (Datum::Int(a), Datum::Int(b)) if a.abs_diff(b) > 1 => Some(Datum::Int(a.midpoint(b))),
        (Datum::Long(a), Datum::Long(b)) if a.abs_diff(b) > 1 => Some(Datum::Long(a.midpoint(b))),
        _ => None,
    }
}
