//! One question about a space, put to sampling or to a solver of its own.

use motet_base::Span;
use motet_ir::{Expr, ExprKind, Function, Value};
use motet_model::Store;

use super::Absence;
use crate::sample::random;
use crate::solve::{Answer, Goal, Premise, Solver};
use crate::{Options, Sampler, Space, shrink};

/// A scope beyond this is not tried unasked.
const WIDEST_SCOPE: usize = 24;
/// The solver's work for a second opinion at a wider scope.
const SECOND_OPINION: u64 = 500_000;

/// Whether an input is what is sought. It is asked only of valid ones.
pub(crate) type Test<'t> = &'t dyn Fn(&Store) -> bool;

/// An input as it is after being saved and read back, if it is then valid and placed as the options ask.
pub(crate) fn confirmed(space: &Space, input: &Store, options: &Options) -> Option<Store> {
    let mut input = space.reread(input)?;
    space.admits(&mut input, options.placement).then_some(input)
}

/// A valid input that passes a test, shrunk and confirmed.
pub(crate) fn polished(sampler: &Sampler, input: Store, options: &Options, test: Test) -> Option<Store> {
    let shrunk = shrink(sampler, input.clone(), |input| test(input).into());
    [shrunk, input].iter().find_map(|input| confirmed(sampler.space, input, options).filter(|input| test(input)))
}

/// Tries random inputs of growing size.
pub(crate) fn sampled(sampler: &Sampler, attempts: u64, options: &Options, test: Test) -> Option<Store> {
    (0..attempts).take_while(|_| options.stop().is_none()).find_map(|attempt| {
        let size = 1 + (attempt / 8 % 40) as usize;
        let input = sampler.fresh(size, options.placement, random(options.seed, attempt))?;
        polished(sampler, test(&input).then_some(input)?, options, test)
    })
}

/// Solves for an input that meets a goal, which `test` must confirm. Before it says that there is none, it tries a
/// wider scope: twice the options', or what the invariants in conflict, or the one at `about`, count up to.
pub(crate) fn solved(
    sampler: &Sampler,
    options: &Options,
    about: Span,
    goal: Goal,
    test: Test,
) -> Result<Store, Absence> {
    let (space, mut found) = (sampler.space, None);
    let mut accept = |input: &Store| {
        let input = confirmed(space, input, options).filter(|input| test(input));
        found = input.and_then(|input| polished(sampler, input, options, test));
        found.is_some()
    };
    let mut solver = Solver::new(space, options);
    let absence = match solver.solve(goal, &mut accept) {
        Answer::Found(input) => return Ok(found.unwrap_or(input)),
        Answer::Unknown(reason) => return Err(Absence::Unknown(reason)),
        Answer::None(scope) => (scope, solver.conflict(goal)),
    };
    let needed = counted(space, about, absence.1.as_deref()).saturating_add(1);
    if needed > WIDEST_SCOPE.max(options.scope) {
        return Err(Absence::Unknown(format!("a constraint counts to {}, which is beyond the scope", needed - 1)));
    }
    let wider = Options { scope: needed.max(WIDEST_SCOPE.min(2 * options.scope)), ..options.clone() };
    if wider.scope > options.scope {
        let mut solver = Solver::new(space, &wider);
        if needed <= options.scope {
            solver.effort.work = SECOND_OPINION;
        }
        match solver.solve(goal, &mut accept) {
            Answer::Found(input) => return Ok(found.unwrap_or(input)),
            Answer::Unknown(reason) if needed > options.scope => return Err(Absence::Unknown(reason)),
            // What ruled a model out before may have been the scope.
            Answer::None(scope) if needed > options.scope => return Err(Absence::None(scope, solver.conflict(goal))),
            _ => {}
        }
    }
    Err(Absence::None(absence.0, absence.1))
}

/// The largest number that the assumptions, or the invariants in question, compare a size with.
fn counted(space: &Space, about: Span, conflict: Option<&[Premise]>) -> usize {
    let is_blamed = |span| {
        let is_it = |premise: &Premise| matches!(premise, Premise::Invariant(_, own) if *own == span);
        span == about || conflict.is_none_or(|premises| premises.iter().any(is_it))
    };
    let mut functions: Vec<&Function> = space.assumptions.iter().map(|(_, function)| &**function).collect();
    for unit in space.inputs.iter().flat_map(|free| free.constraints.iter()) {
        let invariants = unit.constraints.contexts.iter().flat_map(|context| &context.invariants);
        functions.extend(invariants.filter(|it| is_blamed(it.span)).map(|invariant| &unit[invariant.check]));
    }
    let mut largest = 0;
    for function in functions {
        function.body.walk(&mut |expr| {
            let operands = expr.children();
            if operands.len() == 2 && operands.iter().any(|operand| measures(operand)) {
                largest = operands.into_iter().filter_map(number).fold(largest, usize::max);
            }
        });
    }
    largest
}

fn measures(expr: &Expr) -> bool {
    let name: &str = match &expr.kind {
        ExprKind::Op { op, .. } => op.name,
        ExprKind::Dispatch { overloads, .. } => overloads.name.as_str(),
        ExprKind::Recover(operand) => return measures(operand),
        _ => return false,
    };
    ["size", "count", "length"].iter().any(|word| name.ends_with(word))
}

fn number(expr: &Expr) -> Option<usize> {
    match &expr.kind {
        ExprKind::Constant(datum) => Value::from(datum.clone()).as_f64().map(|number| number as usize),
        ExprKind::Recover(operand) => number(operand),
        _ => None,
    }
}
