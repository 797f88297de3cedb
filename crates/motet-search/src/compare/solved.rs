//! What solving adds to a comparison: the differences that sampling missed, and the answer that there is none.

use std::cell::Cell;

use motet_base::Diagnostic;
use motet_symbolic::Pairing;

use super::{Rivals, Verdict};
use crate::solve::{Answer, Bounds, Encoding, Lit, Solver, TooLarge, agreement};
use crate::{Hunt, Options, Placement};

/// The inputs on which each side's formulas are tried before the two are said to be the same.
const SPOT_CHECKS: usize = 12;

/// Offers the hunt an input on which the two differ, a rooted one if there is one. Otherwise it gives the verdict.
pub(super) fn solve(rivals: &Rivals, hunt: &mut Hunt<()>) -> Option<Verdict> {
    let found = |hunt: &Hunt<()>| hunt.witnesses().get(&()).map(|witness| witness.placement);
    let options = hunt.options;
    // Loose inputs include the rooted ones, so one answer of "none" serves for both.
    let verdict = found(hunt).is_none().then(|| search(rivals, hunt, options)).flatten();
    if found(hunt) == Some(Placement::Rooted) || matches!(verdict, Some(Verdict::Same(_))) {
        return verdict;
    }
    let rooted = search(rivals, hunt, &Options { placement: Placement::Rooted, ..options.clone() });
    match (verdict, rooted) {
        _ if found(hunt).is_some() => None,
        (Some(Verdict::Unknown { reason, same_within }), Some(Verdict::Same(scope))) => {
            let note = format!("they are the same within {scope} on the inputs that have no loose object");
            Some(Verdict::Unknown { reason: reason.with_note(note), same_within })
        }
        (verdict, _) => verdict,
    }
}

/// Nothing, if the hunt has taken an input.
fn search(rivals: &Rivals, hunt: &mut Hunt<()>, options: &Options) -> Option<Verdict> {
    if let Some(obstacle) = Solver::new(rivals, options).obstacle() {
        return Some(Verdict::unknown(Diagnostic::plain(obstacle)));
    }
    // A candidate that shows no difference may come from pairing the wrong objects. Later formulas then try harder.
    let (wanted, used) = (Cell::new(Pairing::ByOrigin), Cell::new(Pairing::ByOrigin));
    let goal = |encoding: &mut Encoding| {
        used.set(wanted.get());
        differs(rivals, encoding, wanted.get())
    };
    let mut accept = |input: &_| {
        let is_taken = !hunt.offer(input).is_empty();
        wanted.set(Pairing::AlsoByPlace);
        is_taken
    };
    let mut effort = rivals.effort;
    loop {
        let mut solver = Solver::new(rivals.old, options);
        solver.effort = effort;
        let reason = match solver.solve(&goal, &mut accept) {
            Answer::Found(_) => return None,
            Answer::None(scope) => {
                return Some(misreading(rivals, options).map_or(Verdict::Same(scope), Verdict::unknown));
            }
            Answer::Unknown(reason) => Diagnostic::error(solver.stuck_at(), reason),
        };
        if used.replace(wanted.get()) == wanted.get() {
            let same_within = solver.none_within_a_smaller_scope(&goal);
            return Some(Verdict::Unknown { reason, same_within });
        }
        effort = solver.effort;
    }
}

/// No replay can confirm that there is no difference. So the formulas of each side are at least tried against the engine.
fn misreading(rivals: &Rivals, options: &Options) -> Option<Diagnostic> {
    let bounds = Bounds { scope: options.scope.clamp(1, 2), loose: true, exact_order: false, explains: false };
    let differs = |subject| agreement(subject, bounds, SPOT_CHECKS, options.seed)?.difference;
    let (_, difference) = [rivals.old, rivals.new].into_iter().find_map(differs)?;
    Some(Diagnostic::plain("the solver misreads one of them").with_note(difference))
}

/// Runs the new subject in an encoding of the old one. It gives where they may differ.
fn differs(rivals: &Rivals, encoding: &mut Encoding, pairing: Pairing) -> Result<Lit, TooLarge> {
    let (old_fails, old_printed) = (encoding.fails(), encoding.evaluator.printed());
    encoding.beside(rivals.new, |encoding, old, models| {
        let (new_fails, new_printed) = (encoding.fails(), encoding.evaluator.printed());
        let outputs = rivals.outputs_in_pairs().into_iter();
        let outputs: Vec<_> = outputs.map(|[old, new]| [encoding.models[old.0], models[new.0]]).collect();
        let in_models = encoding.evaluator.models_differ(old, &outputs, rivals.order, pairing)?;

        // What templates print is too long to be compared as one string.
        let is_laid_out = rivals.counts_printed && encoding.evaluator.takes_strings_as_words;
        encoding.require_valid_inputs()?;
        let in_files = encoding.evaluator.texts_differ(old, is_laid_out)?;

        let succeed = [old.succeeds(), encoding.succeeds(), (rivals.counts_printed && !is_laid_out).into()];
        let logic = encoding.logic();
        let (counts, same_text) = (logic.all(succeed), logic.equal(old_printed.0, new_printed.0));
        let (in_text, in_failing) = (logic.and(counts, !same_text), !logic.same(old_fails, new_fails));
        let is_untold = logic.or(old_printed.1, new_printed.1);
        let is_untold = logic.and(counts, is_untold);
        encoding.cannot_follow("the printing of an object or a collection", is_untold);
        Ok(encoding.logic().any([in_failing, in_text, in_files, in_models]))
    })
}
