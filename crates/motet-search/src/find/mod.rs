//! Valid models of a space, or why there are none.

mod absence;
mod distinct;
mod fragment;
pub(crate) mod seek;

use motet_base::Span;
use motet_model::{DataKind, FeatureId, ObjectId, Store, ecore};
use rand::Rng;
use rand::seq::IndexedRandom;

pub use absence::{Absence, describe, with_premises};
pub(crate) use absence::{is_in_files, title, values};
pub use distinct::Distinct;
pub use fragment::complete;
use seek::{confirmed, sampled, solved};

use crate::sample::random;
use crate::solve::{Encoding, Lit, Solver, TooLarge};
use crate::{Options, Sampler, Space};

/// The objects of a model of which nothing is asked.
const SMALL: usize = 4;
/// Samples that tell whether such a model is easy to come by.
const PROBES: u64 = 12;
/// Samples before the solver is asked, and after it has given up.
const FIRST_SAMPLES: u64 = 100;
const LAST_SAMPLES: u64 = 3_000;
/// Attempts in a row that give nothing new, after which a way of finding more models is given up.
const PATIENCE: usize = 400;
/// The largest size that is solved for as such.
const LARGEST_SOLVED: usize = 200;

pub struct Request {
    /// How many models, which differ as graphs.
    pub count: usize,
    /// The objects that each must have at least. It has as few more as can be.
    pub size: Option<usize>,
    pub fragment: Option<Fragment>,
}

/// Objects that each model must contain.
pub struct Fragment {
    /// A copy of the space's base that has them.
    pub store: Store,
    /// The slots that must stay just as they are: see [`Space::around`].
    pub closed: Vec<(ObjectId, FeatureId)>,
}

/// The models, and why there are not as many as were asked for. The conditions are the space's assumptions.
pub fn find(space: &Space, request: &Request, options: &Options) -> (Vec<Store>, Option<Absence>) {
    let around = request.fragment.as_ref().map(|fragment| space.around(fragment.store.clone(), &fragment.closed));
    let finder = Finder { sampler: Sampler::new(around.as_ref().unwrap_or(space), &[]), open: space, request, options };
    let mut found = Distinct::default();
    let absence = finder.first().and_then(|first| {
        found.insert(space, first);
        finder.sample_more(&mut found);
        finder.solve_more(&mut found)
    });
    (found.inputs, absence.err())
}

struct Finder<'a> {
    sampler: Sampler<'a>,
    /// The space without the fragment.
    open: &'a Space,
    request: &'a Request,
    options: &'a Options,
}

impl Finder<'_> {
    fn first(&self) -> Result<Store, Absence> {
        let (Request { size, fragment, .. }, options) = (self.request, self.options);
        let is_plain = fragment.is_none() && self.open.assumptions.is_empty();
        let small = self.smallest()?;
        let Some(size) = *size else {
            return Ok(is_plain.then(|| self.typical(&small)).flatten().unwrap_or(small));
        };
        if let Some(model) = self.built(&self.sampler, size, options.seed) {
            return Ok(model);
        }
        // What the solver had to find stays as it is, while more is built around it.
        let closed = fragment.as_ref().map_or(&[][..], |fragment| &fragment.closed);
        let grown = self.built(&Sampler::new(&self.open.around(small, closed), &[]), size, options.seed);
        match grown.and_then(|model| confirmed(self.sampler.space, &model, options)) {
            Some(model) => Ok(model),
            None if fragment.is_some() || size > LARGEST_SOLVED => {
                Err(Absence::Unknown("none of that size could be built, and it is beyond the solver".into()))
            }
            None => {
                let classes = self.open.inputs.iter().map(|free| free.classes().len()).sum::<usize>().max(1);
                let options =
                    Options { scope: options.scope.max(size.min(2 * size.div_ceil(classes))), ..options.clone() };
                let goal = |encoding: &mut Encoding| self.goal(encoding, size);
                solved(&self.sampler, &options, Span::NONE, &goal, &|model| self.objects(model) >= size)
            }
        }
    }

    /// The empty model only where it alone meets the conditions.
    fn smallest(&self) -> Result<Store, Absence> {
        let (sampler, options, space) = (&self.sampler, self.options, self.open);
        let has_objects = |model: &Store| self.objects(model) > 0;
        if self.request.fragment.is_some() {
            return complete(sampler, options);
        }
        if let Some(model) = sampled(sampler, FIRST_SAMPLES, options, &has_objects) {
            return Ok(model);
        }
        let empty = confirmed(space, &space.base, options);
        // Counting objects takes atoms of every class, which a condition that rules the empty model out can spare.
        let goal = |encoding: &mut Encoding| self.goal(encoding, usize::from(empty.is_some()));
        solved(sampler, options, Span::NONE, &goal, &has_objects).or_else(|absence| {
            let is_open = matches!(absence, Absence::Unknown(_));
            let late = is_open.then(|| sampled(sampler, LAST_SAMPLES, options, &has_objects)).flatten();
            late.or(empty.clone().filter(|_| !space.assumptions.is_empty())).ok_or(absence)
        })
    }

    /// A model of a few objects, or else of fewer, that EMF can load without generated code.
    fn typical(&self, smallest: &Store) -> Option<Store> {
        let is_plain = |model: &Store| {
            self.objects(model) > 0 && self.open.objects(model).all(|object| needs_no_code(model, object))
        };
        let built = |size| self.built(&self.sampler, size, self.options.seed.wrapping_add((SMALL - size) as u64));
        // Building tries long and hard, which is wasted where a few quick samples never reach the size.
        let sample = |attempt| self.sampler.fresh(SMALL, self.options.placement, random(self.options.seed, attempt));
        let can_grow = (0..PROBES).filter_map(sample).any(|model| self.objects(&model) >= SMALL);
        let grown = (1..=SMALL).rev().filter(|_| can_grow).map_while(built).find(is_plain);
        grown.or_else(|| {
            (!is_plain(smallest)).then(|| sampled(&self.sampler, FIRST_SAMPLES, self.options, &is_plain))?
        })
    }

    fn objects(&self, model: &Store) -> usize {
        self.open.objects(model).count()
    }

    fn built(&self, sampler: &Sampler, size: usize, seed: u64) -> Option<Store> {
        confirmed(sampler.space, &sampler.build(size, self.options.placement, seed)?, self.options)
    }

    /// Where the conditions hold of a model with at least so many objects.
    fn goal(&self, encoding: &mut Encoding, objects: usize) -> Result<Lit, TooLarge> {
        let holds = conditions(self.open, encoding)?;
        let universe = &mut encoding.evaluator.universe;
        let has_enough = universe.has_objects(objects);
        Ok(universe.logic.and(holds, has_enough))
    }

    /// Adds random models, and variations of those that there are.
    fn sample_more(&self, found: &mut Distinct) {
        let (sampler, Options { placement, seed, .. }) = (&self.sampler, self.options);
        let (mut misses, least) = (0, self.request.size.unwrap_or(1));
        for attempt in 1.. {
            if found.inputs.len() >= self.request.count || misses >= PATIENCE || self.options.stop().is_some() {
                return;
            }
            let mut random = random(*seed, attempt);
            let model = match (self.request.size, found.inputs.choose(&mut random)) {
                (Some(size), _) if misses == 0 => sampler.build(size, *placement, random.random()),
                (size, Some(parent)) if size.is_some() || misses % 2 == 1 => {
                    sampler.mutate(parent, &[], parent, *placement, random)
                }
                _ => sampler.fresh(random.random_range(1..=SMALL + misses / 16), *placement, random),
            };
            let model = model.and_then(|model| confirmed(sampler.space, &model, self.options));
            let is_new = model.is_some_and(|model| self.objects(&model) >= least && found.insert(self.open, model));
            misses = if is_new { 0 } else { misses + 1 };
        }
    }

    /// Goes through the solutions, until there are enough or no more.
    fn solve_more(&self, found: &mut Distinct) -> Result<(), Absence> {
        let (mut solver, least) = (Solver::new(self.sampler.space, self.options), self.request.size.unwrap_or(1));
        let goal = |encoding: &mut Encoding| self.goal(encoding, least);
        let mut repeats = 0;
        while found.inputs.len() < self.request.count {
            if repeats >= PATIENCE || least > LARGEST_SOLVED {
                return Err(Absence::Unknown("the search kept finding the same ones".into()));
            }
            let mut model = None;
            let mut accept = |input: &Store| {
                model = confirmed(self.open, input, self.options);
                model.is_some()
            };
            let input = solver.solve_next(&goal, &mut accept).input()?;
            repeats = if found.insert(self.open, model.unwrap_or(input)) { 0 } else { repeats + 1 };
        }
        Ok(())
    }
}

/// EMF leaves to Java code the classes of Ecore and those that extend them, values of other Java types, and ids that
/// are lists.
fn needs_no_code(model: &Store, object: ObjectId) -> bool {
    let (schema, class) = (model.schema(), model.class(object));
    let is_foreign = |&feature: &FeatureId| {
        let is_java = schema[feature].data_type().map(|id| &schema[id]).is_some_and(|data_type| {
            matches!(data_type.kind, DataKind::Any | DataKind::Opaque)
                && schema[data_type.package].ns_uri != ecore::XML_TYPE_NS_URI
        });
        (is_java || schema[feature].is_id && schema[feature].many) && model.is_set(object, feature)
    };
    let is_ecore = model.is_kind_of(object, ecore::MODEL_ELEMENT) || schema[class.package].ns_uri == ecore::NS_URI_TEXT;
    // UML2 always has its code.
    (!is_ecore || schema.uml().is_some()) && !class.features.iter().any(is_foreign)
}

/// Where a space's assumptions hold. An encoding only rules out where they certainly do not.
fn conditions(space: &Space, encoding: &mut Encoding) -> Result<Lit, TooLarge> {
    let each = space.assumptions.iter().map(|(unit, condition)| encoding.holds(unit, condition, &[]));
    let each = each.collect::<Result<Vec<_>, _>>()?;
    Ok(encoding.logic().all(each))
}
