//! Checking the symbolic evaluator against the engine.

use motet_finder::{Bounds, Lit, Solution};
use motet_model::Store;
use motet_model::compare::{Order, Side, differences};
use motet_symbolic::{Event, Snapshot, TooLarge};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Effort, Encoding};
use crate::{Point, Subject, Trial};

/// How the two evaluators compared.
#[derive(Default)]
pub struct Agreement {
    /// The inputs on which they agree.
    pub same: usize,
    /// What the symbolic evaluator gave up on, somewhere.
    pub unknown: Vec<&'static str>,
    /// An input on which they differ, and how.
    pub difference: Option<(Store, String)>,
}

/// Solves for inputs on which random events happen and nothing is in doubt. On each, the formulas must say just what the
/// engine does: the branches taken, whether it fails, what it prints, its outputs and their validity.
pub fn agreement(subject: &dyn Subject, bounds: Bounds, inputs: usize, seed: u64) -> Option<Agreement> {
    let mut encoding = Encoding::new(subject, bounds, Effort::default().size).ok()?;
    let (claims, doubt) = Claims::new(subject, &mut encoding).ok()?;
    // An extent of one class is taken in the order of its atoms, so the inputs to try must have them in that order.
    encoding.evaluator.universe.keep_document_order();
    let (events, lits): (Vec<_>, Vec<_>) = encoding.evaluator.run.events().unzip();
    let atoms: Vec<_> =
        encoding.evaluator.universe.atoms().filter_map(|atom| encoding.evaluator.universe.exists(atom.0)).collect();
    let mut result = Agreement::default();
    result.unknown.extend(
        events.iter().filter_map(|event| if let Event::Unknown(_, reason) = event { Some(*reason) } else { None }),
    );
    result.unknown.sort_unstable();
    result.unknown.dedup();
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    for _ in 0..inputs {
        let (events, objects) = (random.random_range(1..5), random.random_range(0..6));
        let mut wishes: Vec<_> = lits
            .choose_multiple(&mut random, events)
            .chain(atoms.choose_multiple(&mut random, objects))
            .copied()
            .collect();
        wishes.extend(random.random_bool(0.6).then_some(!claims.fails));
        wishes.push(!doubt);
        let mut solve = |from| encoding.evaluator.universe.solve(&wishes[from..], &mut 200_000) == Solution::Found;
        if (0..wishes.len()).any(&mut solve) {
            let input = encoding.evaluator.universe.decode();
            match claims.check(subject, &encoding, &input) {
                Ok(()) => result.same += 1,
                Err(difference) => return Some(Agreement { difference: Some((input, difference)), ..result }),
            }
        }
    }
    Some(result)
}

/// How the two evaluators compare on one given input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pinned {
    Agrees,
    /// The symbolic evaluator does not claim to know the whole result, for this reason.
    Declines(String),
    Differs(String),
}

/// Runs a subject whose space has no free model, so that its base is the one input, on both evaluators.
pub fn pinned(subject: &dyn Subject) -> Pinned {
    let bounds = Bounds { scope: 1, loose: true, exact_order: true, explains: false };
    let encoded = Encoding::new(subject, bounds, Effort::default().size)
        .and_then(|mut encoding| Ok((Claims::new(subject, &mut encoding)?, encoding)));
    let Ok(((claims, doubt), encoding)) = encoded else {
        return Pinned::Declines("there is too much to encode".into());
    };
    if doubt != Lit::FALSE {
        return Pinned::Declines(encoding.reason_for_doubt().map_or("an order".into(), |reason| reason.1));
    }
    if claims.printed.1 != Lit::FALSE {
        return Pinned::Declines("the printing of an object".into());
    }
    claims.check(subject, &encoding, &subject.space().base).map_or_else(Pinned::Differs, |()| Pinned::Agrees)
}

struct Claims {
    snapshot: Snapshot,
    /// Where an output is invalid, and where that is not known.
    is_flawed: (Lit, Lit),
    fails: Lit,
    printed: (motet_finder::Term, Lit),
}

impl Claims {
    /// With the inputs on which the run is in doubt.
    fn new(subject: &dyn Subject, encoding: &mut Encoding) -> Result<(Self, Lit), TooLarge> {
        let outputs: Vec<_> = subject.outputs().iter().map(|output| encoding.models[output.0.0]).collect();
        let snapshot = encoding.evaluator.snapshot(&outputs)?;
        let is_flawed = encoding.formula(&|encoding| {
            encoding.flaws().map(|flaws| encoding.logic().any(flaws.into_iter().map(|flaw| flaw.1)))
        })?;
        let (fails, printed) = (encoding.fails(), encoding.evaluator.printed());
        Ok((Claims { snapshot, is_flawed, fails, printed }, encoding.evaluator.doubt()))
    }

    fn check(&self, subject: &dyn Subject, encoding: &Encoding, input: &Store) -> Result<(), String> {
        let space = subject.space();
        let mut valuation = encoding.evaluator.universe.logic.valuation();
        if let Some(violation) =
            space.violations(&mut input.clone()).map_err(|fault| fault.diagnostic.message.clone())?.first()
        {
            return Err(format!("the input is not valid: {}", violation.message));
        }
        let mut trial = Trial::new(subject, input, space.limits);
        if valuation.holds(self.fails) != trial.run.outcome.is_err() {
            return Err(trial.run.outcome.err().map_or("only the formulas fail".into(), |fault| {
                format!("only the engine fails: {}", fault.diagnostic.message)
            }));
        }
        if trial.run.outcome.is_err() {
            return Ok(());
        }
        let mut points = subject.units().into_iter().flat_map(Point::all_of);
        if let Some(point) = points.find(|&point| valuation.holds(encoding.reaches(point)) != trial.coverage.has(point))
        {
            return Err(format!("{point:?} is reached in just one: in the engine, {}", trial.coverage.has(point)));
        }
        let printed = valuation.value(motet_finder::Form::Text, self.printed.0);
        if !valuation.holds(self.printed.1) && printed.as_str() != Some(&trial.run.output.printed) {
            return Err(format!("the engine prints {:?}, and the formulas {printed:?}", trial.run.output.printed));
        }
        let files = encoding.evaluator.realized_files();
        if files != trial.run.output.files {
            return Err(format!("the engine writes {:?}, and the formulas {files:?}", trial.run.output.files));
        }
        let realized = encoding.evaluator.realize(&self.snapshot);
        for (output, _) in subject.outputs() {
            let resource = trial.models[output.0].resource;
            // Where order is not exact, lists that nothing looked at are in just one of their orders.
            let order = if encoding.evaluator.universe.bounds.exact_order { Order::AsDeclared } else { Order::Ignored };
            if let Some(difference) =
                differences(Side { store: &trial.store, resource }, Side { store: &realized, resource }, order).first()
            {
                return Err(format!("with the engine's output as the expected one, {}", difference.message));
            }
        }
        let violations = subject.violations(&mut trial.store, &trial.models, trial.limits).unwrap_or_default();
        let is_flawed = violations.iter().any(|violation| violation.severity == motet_base::Severity::Error);
        if !valuation.holds(self.is_flawed.1) && valuation.holds(self.is_flawed.0) != is_flawed {
            return Err(violations.first().map_or("only the formulas find the output invalid".into(), |violation| {
                format!("only the engine finds that {}", violation.message)
            }));
        }
        Ok(())
    }
}
