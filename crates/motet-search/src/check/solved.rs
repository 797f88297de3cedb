//! What solving adds to `check`: the faults that sampling missed, and code that no input reaches.

use motet_base::{Diagnostic, Span};
use motet_finder::Lit;
use motet_ir::{Purpose, Unit};
use motet_symbolic::{Event, Flaw};

use super::{Cause, Finding, What};
use crate::solve::{Answer, Effort, Encoding, Scope, Solver, TooLarge};
use crate::{Hunt, Placement, Point};

/// `check` is run on every save, so it solves less hard than a command that is asked one question.
const EFFORT: Effort = Effort { size: 600_000, work_each: 600_000, work: 1_200_000, minimises: true };

/// A way for a run to go wrong.
#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Error(Span),
    Output(Flaw),
    Suspect(Span),
}

/// Some of the ways for a run to go wrong, each with the inputs on which it does.
type Faults = fn(&mut Encoding) -> Result<Vec<(Fault, Lit)>, TooLarge>;

/// Offers the hunt an input for each fault and each point that it lacks. It gives the findings of dead code.
pub(super) fn solve(hunt: &mut Hunt<Cause>) -> Vec<Finding> {
    let (subject, options) = (hunt.subject, hunt.options);
    let units = subject.units();
    let mut dead = Vec::new();
    for placement in [Placement::Rooted, Placement::Loose] {
        let mut solver = Solver::with_placement(subject, options, placement);
        solver.effort = EFFORT;
        find_faults(hunt, &mut solver, placement, faults, |cause| !matches!(cause, Cause::Suspect(_)));
        if solver.small_encoding().is_some_and(|encoding| suspects(encoding).is_ok_and(|all| !all.is_empty())) {
            find_faults(hunt, &mut solver, placement, suspects, |cause| matches!(cause, Cause::Suspect(_)));
        }
        for point in units.iter().copied().flat_map(Point::all_of) {
            if hunt.reached.has(point) || placement == Placement::Loose && dead.iter().all(|(known, _)| *known != point)
            {
                continue;
            }
            dead.retain(|(known, _)| *known != point);
            let mut reaches = |input: &_| {
                hunt.offer(input);
                hunt.replay(input).coverage.has(point)
            };
            if let Answer::None(scope) = solver.solve(&|encoding| Ok(encoding.reaches(point)), &mut reaches) {
                dead.push((point, scope));
            }
        }
    }
    // Code behind an error that every input meets is not dead: it waits for that error to be mended.
    let is_cut_short =
        hunt.witnesses().keys().any(|cause| !matches!(cause, Cause::InvalidOutput { .. } | Cause::Suspect(_)));
    dead.retain(|(point, _)| !hunt.reached.has(*point));
    dead.iter().filter_map(|&(point, scope)| dead_code(hunt, &units, point, scope, is_cut_short)).collect()
}

/// Asks for any fault that has no witness yet, until there is none. An input must show a cause that `counts`.
fn find_faults(
    hunt: &mut Hunt<Cause>,
    solver: &mut Solver,
    placement: Placement,
    faults: Faults,
    counts: fn(&Cause) -> bool,
) {
    let tried = std::cell::RefCell::new(Vec::new());
    loop {
        let is_known = |fault: &Fault| {
            let shows = |cause: &Cause| match (cause, *fault) {
                (Cause::Error(span) | Cause::Recursion(span), Fault::Error(other))
                | (Cause::Suspect(span), Fault::Suspect(other)) => span.start == other.start && span.file == other.file,
                (
                    &Cause::InvalidOutput { class, feature, .. },
                    Fault::Output(Flaw::Multiplicity(own, its) | Flaw::DuplicateId(own, its)),
                ) => (class, feature) == (Some(own), Some(its)),
                (Cause::InvalidOutput { rule, .. }, Fault::Output(Flaw::Invariant(name, _))) => name == rule.name(),
                _ => false,
            };
            hunt.witnesses().iter().any(|(cause, witness)| {
                shows(cause) && (placement == Placement::Loose || witness.placement == Placement::Rooted)
            })
        };
        let known: Vec<_> = solver
            .small_encoding()
            .and_then(|encoding| faults(encoding).ok())
            .unwrap_or_default()
            .into_iter()
            .map(|fault| fault.0)
            .filter(is_known)
            .collect();
        tried.borrow_mut().extend(known);
        let goal = |encoding: &mut Encoding| {
            let open = faults(encoding)?.into_iter().filter(|(fault, _)| !tried.borrow().contains(fault));
            Ok(encoding.logic().any(open.map(|fault| fault.1).collect::<Vec<_>>()))
        };
        let mut shows_one = |input: &_| hunt.offer(input).iter().any(counts);
        let Answer::Found(_) = solver.solve(&goal, &mut shows_one) else { return };
        let Some(encoding) = solver.last_encoding() else { return };
        let all = faults(encoding).unwrap_or_default();
        let mut valuation = encoding.evaluator.universe.logic.valuation();
        let shown: Vec<_> = all
            .into_iter()
            .filter(|&(fault, lit)| valuation.holds(lit) && !tried.borrow().contains(&fault))
            .map(|fault| fault.0)
            .collect();
        if shown.is_empty() {
            return;
        }
        tried.borrow_mut().extend(shown);
    }
}

fn faults(encoding: &mut Encoding) -> Result<Vec<(Fault, Lit)>, TooLarge> {
    let flaws = encoding.flaws()?.into_iter().map(|(flaw, lit)| (Fault::Output(flaw), lit));
    let errors =
        encoding.evaluator.run.events().filter_map(|(event, lit)| {
            if let Event::Fault(span) = event { Some((Fault::Error(span), lit)) } else { None }
        });
    Ok(errors.chain(flaws).collect())
}

fn suspects(encoding: &mut Encoding) -> Result<Vec<(Fault, Lit)>, TooLarge> {
    let is_swallowed = encoding.evaluator.run.happens(Event::Suspect(Span::NONE));
    let events: Vec<_> = encoding.evaluator.run.events().collect();
    let suspect = |(event, lit)| match event {
        Event::Suspect(span) if !span.is_none() => Some((Fault::Suspect(span), lit)),
        Event::Recovered(span) => Some((Fault::Suspect(span), encoding.logic().and(lit, is_swallowed))),
        _ => None,
    };
    Ok(events.into_iter().filter_map(suspect).collect())
}

/// The finding for a point that nothing reaches, unless it lies in other such code.
fn dead_code(hunt: &Hunt<Cause>, units: &[&Unit], point: Point, scope: Scope, is_cut_short: bool) -> Option<Finding> {
    let function = units
        .iter()
        .flat_map(|unit| unit.all_functions())
        .find(|function| Point::of(function) == point || function.span.contains(point.span()))?;
    let message = match point {
        _ if is_cut_short && !matches!(point, Point::Branch(..)) => return None,
        Point::Branch(span, taken) if !hunt.reached.has(Point::Branch(span, !taken)) => return None,
        // A guard that always holds keeps no code from running, and one that never does is reported as its rule.
        Point::Branch(..) if function.purpose == Purpose::Guard => return None,
        Point::Branch(_, taken) => format!("this condition is never {taken}"),
        _ => format!("{} never fires", function.title()),
    };
    let diagnostic = Diagnostic::warning(point.span(), message)
        .with_note(format!("no sampled input gets there, nor does any valid one within {scope}"));
    Some(Finding { what: What::Dead, diagnostic, shown: None, key: String::new() })
}
