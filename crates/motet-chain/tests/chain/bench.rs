//! A chain with an objective, and the check that its preconditions are sufficient.

use motet_chain::{Chain, Stage};
use motet_engine::{Capture, Machine};
use motet_ir::{Function, Model, ModelRole, Value};
use motet_model::{Datum, Store};
use motet_notation::{Draft, Outside, Pattern, Scanner, Scope};
use motet_project::{Project, Searchable, Subject};
use motet_search::{Placement, Sampler, Subject as _, Trial};

pub struct Bench<'a> {
    project: &'a Project,
    subject: &'a Subject,
    pub searchable: Searchable<'a>,
    objective: Pattern,
}

/// A pattern on what a step reads, or else on what it writes.
fn pattern(subject: &Subject, step: usize, role: ModelRole, text: &str) -> Pattern {
    let (world, setting, definitions) = (&*subject.world, &subject.steps[step].setting, &subject.domain.definitions);
    let models: Vec<_> = setting.model_ids().filter(|model| setting.models[model.0].role == role).collect();
    let source = world.add("pattern", format!("{{ {text} }}"));
    let scope = Scope { world, setting, definitions, models: &models, outer: &[] };
    let block = Scanner::new(&source, world.limits).block();
    let pattern =
        block.and_then(|it| Pattern::new(Draft::new(&[&it])?.unmarked()?.resolve(scope)?, definitions.unit()));
    pattern.unwrap_or_else(|error| panic!("{}", world.render(&error)))
}

impl<'a> Bench<'a> {
    /// The objective is on the result of the subject's last step.
    pub fn new(project: &'a Project, subject: &'a Subject, objective: &str) -> Self {
        let searchable = Searchable::new(project, subject, &mut Vec::new()).unwrap();
        Bench {
            project,
            subject,
            searchable,
            objective: pattern(subject, subject.steps.len() - 1, ModelRole::Target, objective),
        }
    }

    pub fn stages(&self, witness: Option<&Store>) -> Vec<Stage> {
        let (space, world, definitions) =
            (&self.searchable.space, &*self.subject.world, &self.subject.domain.definitions);
        let trial = witness.map(|input| Trial::new(&self.searchable, input, space.limits));
        let chain = Chain { steps: &self.searchable.steps(), space, world, definitions };
        let witness = trial.as_ref().map(|trial| (&trial.store, &trial.models[..]));
        motet_chain::preconditions(&chain, &self.objective.outline().unwrap(), witness)
    }

    fn has(&self, trial: &mut Trial, step: usize, pattern: &Pattern) -> bool {
        let models: Vec<Model> = self.searchable.steps()[step].models(&mut trial.models);
        let (definitions, limits) = (self.subject.domain.definitions.unit(), trial.limits);
        let call = &mut |store: &mut Store, function: &Function, args: Vec<Value>| {
            Machine::new(store, &models, &mut Capture::default(), limits).call(definitions, function, args)
        };
        let found =
            pattern.find(&mut trial.store, &models, &mut Outside { loader: self.project.loader(), call, outer: &[] });
        found.is_ok_and(|found| found.is_some())
    }

    /// Valid inputs: random ones, and some that are near those given.
    fn inputs(&self, near: &[&Store], count: u64) -> Vec<Store> {
        let (space, steps) = (&self.searchable.space, self.searchable.steps());
        let code: Vec<_> = steps.iter().filter_map(|step| step.unit).collect();
        let sampler = Sampler::new(space, &code);
        let random = (0..count).filter_map(|seed| sampler.sample(1 + seed as usize % 9, Placement::Rooted, seed));
        let mut inputs: Vec<_> = random.collect();
        for &model in near {
            let (around, size) = (space.around(model.clone(), &[]), space.objects(model).count());
            let sampler = Sampler::new(&around, &code);
            let larger =
                (0..count / 4).filter_map(|seed| sampler.sample(size + seed as usize % 4, Placement::Loose, seed));
            inputs.extend(larger.chain([model.clone()]).chain((0..count / 4).map(|seed| varied(model, seed as usize))));
        }
        inputs.retain_mut(|input| space.is_valid(input));
        inputs
    }

    /// Panics if some input has a precondition at its step and does not reach the objective. Gives for each
    /// precondition how many inputs had it.
    pub fn check(&self, stages: &[Stage], witness: Option<&Store>, count: u64) -> Vec<usize> {
        let all: Vec<_> =
            stages.iter().flat_map(|stage| stage.preconditions.iter().map(|it| (stage.step, it))).collect();
        let patterns: Vec<_> =
            all.iter().map(|(step, it)| pattern(self.subject, *step, ModelRole::Source, &it.text)).collect();
        let near: Vec<_> = all.iter().filter_map(|(_, it)| it.model.as_ref()).chain(witness).collect();
        let (space, mut hits) = (&self.searchable.space, vec![0; all.len()]);
        for input in self.inputs(&near, count) {
            let mut trial = Trial::new(&self.searchable, &input, space.limits);
            let succeeds = trial.run.outcome.is_ok();
            let is_reached = succeeds && self.has(&mut trial, self.subject.steps.len() - 1, &self.objective);
            for (index, (step, precondition)) in all.iter().enumerate() {
                // A run that fails may have left a later step's input half made.
                if (succeeds || *step == 0) && self.has(&mut trial, *step, &patterns[index]) {
                    let model = motet_notation::print(&input, space.inputs[0].resource);
                    assert!(is_reached, "step {step}: not enough:\n{}\non:\n{model}", precondition.text);
                    hits[index] += 1;
                }
            }
        }
        hits
    }
}

/// A model with another value in one attribute.
fn varied(model: &Store, seed: usize) -> Store {
    let (mut model, schema) = (model.clone(), model.schema());
    let slots = model.objects().flat_map(|object| model.class(object).features.iter().map(move |&it| (object, it)));
    let slots: Vec<_> = slots.filter(|slot| !schema[slot.1].is_reference() && !schema[slot.1].many).collect();
    let Some(&(object, feature)) = slots.get(seed % slots.len().max(1)) else { return model };
    let round = seed / slots.len();
    let value = match model.get(object, feature) {
        Datum::Int(number) => number.saturating_add([1, -1, i32::MAX, i32::MIN, 7, -40][round % 6]).into(),
        Datum::Bool(truth) => (!truth).into(),
        Datum::Enum(literal) => {
            let literals = &schema[schema[literal].enumeration].literals;
            literals[round % literals.len()].into()
        }
        _ => [Datum::Null, "".into(), "12".into(), "x".into()][round % 4].clone(),
    };
    // A value of the wrong type is refused, which leaves the model as it was.
    let _ = model.fits(feature, &value).then(|| model.set(object, feature, value.clone()));
    if value.is_null() {
        let _ = model.unset(object, feature);
    }
    model
}
