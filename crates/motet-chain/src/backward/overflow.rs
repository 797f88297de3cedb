//! Programs compute in 32 bits, and OCL without bound. The two agree as long as the operands are small enough.

use motet_model::Datum;

use super::term::{Operator, Term};

const BOUNDS: [i32; 5] = [100_000_000, 1_000_000, 10_000, 100, 10];
/// No model has a longer string.
const LONGEST_TEXT: i128 = 1 << 24;

/// The operands of the arithmetic that could overflow in some conditions, and a bound on them under which none does.
pub fn bound(conditions: &[Term]) -> Option<(Vec<Term>, i32)> {
    let mut operands = Vec::new();
    for condition in conditions {
        condition.walk(&mut |part| {
            if !fits(range(part, i32::MAX.into(), &[])) {
                gather(part, &mut operands);
            }
        });
    }
    let is_enough = |&bound: &i32| {
        let mut is_enough = true;
        conditions.iter().for_each(|it| it.walk(&mut |part| is_enough &= fits(range(part, bound.into(), &operands))));
        is_enough
    };
    let bound = BOUNDS.into_iter().find(is_enough).unwrap_or(0);
    (!operands.is_empty()).then_some((operands, bound))
}

fn fits((least, most): (i128, i128)) -> bool {
    i32::try_from(least).is_ok() && i32::try_from(most).is_ok()
}

fn gather(term: &Term, operands: &mut Vec<Term>) {
    match term.parts() {
        Some((Operator::If, [_, branches @ ..])) => branches.iter().for_each(|branch| gather(branch, operands)),
        Some((Operator::Size | Operator::ToInteger, _)) | None => {
            if term.constant().is_none() && !operands.contains(term) {
                operands.push(term.clone());
            }
        }
        Some((_, args)) => args.iter().for_each(|arg| gather(arg, operands)),
    }
}

/// The least and the greatest value of a term, where some operands are within a bound. What is no integer counts as 0.
fn range(term: &Term, bound: i128, bounded: &[Term]) -> (i128, i128) {
    use Operator::*;
    let (operator, args) = match (term, term.parts()) {
        (Term::Constant(Datum::Int(number)), _) => return ((*number).into(), (*number).into()),
        _ if bounded.contains(term) => return (-bound, bound),
        (Term::Attribute(_), _) => return (i32::MIN.into(), i32::MAX.into()),
        (_, Some((ToInteger, _))) => return (-i128::from(i32::MAX), i32::MAX.into()),
        (_, Some((Size, _))) => return (0, LONGEST_TEXT),
        (_, Some((If, [_, branches @ ..]))) => (If, branches),
        (_, Some(parts @ (Plus | Minus | Times | Div | Mod | Min | Max | Abs, _))) => parts,
        _ => return (0, 0),
    };
    let ranges: Vec<_> = args.iter().map(|arg| range(arg, bound, bounded)).collect();
    let ((a, b), (c, d)) = (ranges[0], ranges[ranges.len() - 1]);
    let largest = a.saturating_abs().max(b.saturating_abs());
    match operator {
        Plus => (a.saturating_add(c), b.saturating_add(d)),
        Minus => (a.saturating_sub(d), b.saturating_sub(c)),
        Times => {
            let corners = [a.saturating_mul(c), a.saturating_mul(d), b.saturating_mul(c), b.saturating_mul(d)];
            corners.into_iter().fold((i128::MAX, i128::MIN), |(least, most), it| (least.min(it), most.max(it)))
        }
        Div if c > 0 => ((a / c).min(0), (b / c).max(0)),
        Div => (-largest, largest),
        Mod => (a.min(0), b.max(0)),
        Min => (a.min(c), b.min(d)),
        Max => (a.max(c), b.max(d)),
        Abs => (0, largest),
        _ => (a.min(c), b.max(d)),
    }
}
