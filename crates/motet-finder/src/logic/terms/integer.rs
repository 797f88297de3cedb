//! Integer terms.

use std::collections::BTreeMap;

use super::{Fact, Shape, Term};
use crate::{Lit, Logic, Scalar};

/// No integer is followed beyond this size, so that sums of many still fit an `i128`.
const LARGEST: i128 = 1 << 110;

/// The low bits of a number, as a signed number.
pub fn wrapped(bits: u32, number: i128) -> i128 {
    number << (128 - bits) >> (128 - bits)
}

fn fits(bits: u32, (least, most): (i128, i128)) -> bool {
    wrapped(bits, least) == least && wrapped(bits, most) == most
}

/// A sum that is being built.
#[derive(Clone, Default)]
struct Linear {
    constant: i128,
    parts: BTreeMap<Term, i128>,
}

impl Logic {
    pub fn int(&mut self, number: i128) -> Term {
        self.constant(Scalar::Int(number))
    }

    /// A free integer in a range. It is `preferred` unless something needs it otherwise.
    pub fn unknown_int(&mut self, least: i128, most: i128, preferred: i128) -> Term {
        self.term(Shape::Unknown(self.terms.len() as u32, preferred.clamp(least, most)), false, (least, most))
    }

    /// Whether an integer may be too large for arithmetic on it to be followed.
    pub fn is_huge(&self, term: Term) -> bool {
        let (least, most) = self.range(term);
        least <= -LARGEST || most >= LARGEST
    }

    /// Adds a multiple of a term. Modulo `2^bits`, a wrap at that many bits or more makes no difference.
    fn accumulate(&self, sum: &mut Linear, term: Term, times: i128, bits: Option<u32>) {
        match self.shape(term) {
            Shape::Constant(number) => sum.constant = sum.constant.wrapping_add(number.int().wrapping_mul(times)),
            Shape::Sum(constant, parts) => {
                sum.constant = sum.constant.wrapping_add(constant.wrapping_mul(times));
                parts.iter().for_each(|&(part, factor)| self.accumulate(sum, part, factor.wrapping_mul(times), bits));
            }
            &Shape::Wrapped(width, inner) if bits.is_some_and(|bits| bits <= width) => {
                self.accumulate(sum, inner, times, bits)
            }
            _ => {
                let factor = sum.parts.entry(term).or_default();
                *factor = factor.wrapping_add(times);
            }
        }
    }

    fn linear(&self, multiples: &[(Term, i128)], bits: Option<u32>) -> Linear {
        let mut sum = Linear::default();
        multiples.iter().for_each(|&(term, times)| self.accumulate(&mut sum, term, times, bits));
        if let Some(bits) = bits {
            sum.parts.values_mut().chain([&mut sum.constant]).for_each(|number| *number = wrapped(bits, *number));
        }
        sum.parts.retain(|_, factor| *factor != 0);
        sum
    }

    fn finish(&mut self, sum: Linear) -> Term {
        let parts: Vec<_> = sum.parts.into_iter().collect();
        if let ([(only, 1)], 0) = (parts.as_slice(), sum.constant) {
            return *only;
        }
        let range = parts.iter().fold((sum.constant, sum.constant), |(least, most), &(part, factor)| {
            let (a, b) = range_of_product(self.range(part), (factor, factor));
            (least.saturating_add(a), most.saturating_add(b))
        });
        self.term(Shape::Sum(sum.constant, parts), false, range)
    }

    /// The sum of multiples of terms.
    pub fn sum(&mut self, multiples: &[(Term, i128)]) -> Term {
        let sum = self.linear(multiples, None);
        self.finish(sum)
    }

    pub fn plus(&mut self, term: Term, constant: i128) -> Term {
        let one = self.int(1);
        self.sum(&[(term, 1), (one, constant)])
    }

    /// A term where a literal holds, and otherwise 0.
    pub fn masked(&mut self, mask: Lit, term: Term) -> Term {
        let (least, most) = self.range(term);
        match *self.shape(term) {
            _ if mask == Lit::TRUE => term,
            _ if mask == Lit::FALSE => self.int(0),
            Shape::Masked(inner, term) => {
                let both = self.and(mask, inner);
                self.masked(both, term)
            }
            Shape::Sum(..) | Shape::Constant(_) if (least, most) != (1, 1) => {
                let sum = self.linear(&[(term, 1)], None);
                let sum = self.mask_parts(mask, sum);
                self.sum(&sum)
            }
            _ => self.term(Shape::Masked(mask, term), false, (least.min(0), most.max(0))),
        }
    }

    fn mask_parts(&mut self, mask: Lit, sum: Linear) -> Vec<(Term, i128)> {
        let constant = (self.int(1), sum.constant);
        sum.parts.into_iter().chain([constant]).map(|(part, factor)| (self.masked(mask, part), factor)).collect()
    }

    /// How many of the literals hold.
    pub fn count(&mut self, lits: impl IntoIterator<Item = Lit>) -> Term {
        let one = self.int(1);
        let ones: Vec<_> = lits.into_iter().map(|lit| (self.masked(lit, one), 1)).collect();
        self.sum(&ones)
    }

    pub fn product(&mut self, a: Term, b: Term) -> Term {
        let range = range_of_product(self.range(a), self.range(b));
        match (self.shape(a), self.shape(b)) {
            (Shape::Constant(factor), _) => self.sum(&[(b, factor.int())]),
            (_, Shape::Constant(factor)) => self.sum(&[(a, factor.int())]),
            _ => self.term(Shape::Product(a.min(b), a.max(b)), false, range),
        }
    }

    /// Rounded towards 0, and 0 for a divisor of 0.
    pub fn quotient(&mut self, dividend: Term, divisor: Term) -> Term {
        let ((least, most), (smallest, largest)) = (self.range(dividend), self.range(divisor));
        let size = least.saturating_abs().max(most.saturating_abs());
        let range = match smallest {
            1 if largest == 1 => return dividend,
            1.. => ((least / smallest).min(least / largest), (most / smallest).max(most / largest)),
            _ => (-size, size),
        };
        self.term(Shape::Quotient(dividend, divisor), false, range)
    }

    /// What is left by [`Logic::quotient`]. It has the dividend's sign.
    pub fn remainder(&mut self, dividend: Term, divisor: Term) -> Term {
        let quotient = self.quotient(dividend, divisor);
        let whole = self.product(quotient, divisor);
        self.sum(&[(dividend, 1), (whole, -1)])
    }

    /// A term as a Java integer of so many bits holds it.
    pub fn wrap(&mut self, bits: u32, term: Term) -> Term {
        if fits(bits, self.range(term)) {
            return term;
        }
        let sum = self.linear(&[(term, 1)], Some(bits));
        let inner = self.finish(sum);
        if fits(bits, self.range(inner)) {
            return inner;
        }
        self.term(Shape::Wrapped(bits, inner), false, (-1 << (bits - 1), (1 << (bits - 1)) - 1))
    }

    /// The width at which either of two terms wraps, if both fit it: they can then be compared modulo that.
    fn common_wrap(&self, a: Term, b: Term) -> Option<u32> {
        let width = |term| if let Shape::Wrapped(bits, _) = self.shape(term) { Some(*bits) } else { None };
        width(a).max(width(b)).filter(|&bits| fits(bits, self.range(a)) && fits(bits, self.range(b)))
    }

    /// A choice between two sums that have something in common, as one sum. A total that a loop adds up under guards
    /// then has the same form as that of `sum()`, whatever the order.
    pub(super) fn either_sum(&mut self, condition: Lit, then: Term, otherwise: Term) -> Option<Term> {
        let bits = self.common_wrap(then, otherwise);
        let (a, b) = (self.linear(&[(then, 1)], bits), self.linear(&[(otherwise, 1)], bits));
        let extends = |a: &Linear, b: &Linear| {
            b.parts.iter().all(|(part, factor)| a.parts.get(part) == Some(factor))
                && (!b.parts.is_empty() || a.constant == b.constant)
        };
        let (mask, more, base) = match () {
            () if extends(&a, &b) => (condition, then, otherwise),
            () if extends(&b, &a) => (!condition, otherwise, then),
            () => return None,
        };
        let added = self.linear(&[(more, 1), (base, -1)], bits);
        let mut multiples = self.mask_parts(mask, added);
        multiples.push((base, 1));
        let total = self.sum(&multiples);
        Some(bits.map_or(total, |bits| self.wrap(bits, total)))
    }

    pub(super) fn same_int(&mut self, a: Term, b: Term) -> Lit {
        let (a, b) = (a.min(b), a.max(b));
        let mut difference = self.sum(&[(a, 1), (b, -1)]);
        if let Some(bits) = self.common_wrap(a, b) {
            difference = self.wrap(bits, difference);
            if [a, b].iter().any(|&side| matches!(self.shape(side), Shape::Constant(_))) {
                difference = self.constant_apart(bits, difference);
            }
        }
        self.fact(Fact::IsZero(difference), |logic| match logic.range(difference) {
            (0, 0) => Some(Lit::TRUE),
            (1.., _) | (_, ..0) => Some(Lit::FALSE),
            _ => logic.counted(difference, true).or_else(|| logic.through_choice(a, b, Self::same_int)),
        })
    }

    /// A term that is 0 just where a wrapped sum is, with the constant outside the wrap. Comparisons of one total with
    /// different constants then share its adders, whose equivalence the solver would otherwise have to find.
    fn constant_apart(&mut self, bits: u32, wrapped_sum: Term) -> Term {
        let sum = self.linear(&[(wrapped_sum, 1)], Some(bits));
        let Some(first) = sum.parts.values().next().filter(|_| sum.parts.len() > 1) else { return wrapped_sum };
        let sign = first.signum();
        let total = self.sum(&sum.parts.iter().map(|(&part, &factor)| (part, sign * factor)).collect::<Vec<_>>());
        let total = self.wrap(bits, total);
        self.plus(total, -wrapped(bits, -sign * sum.constant))
    }

    pub(super) fn int_before(&mut self, a: Term, b: Term) -> Lit {
        let difference = self.sum(&[(a, 1), (b, -1)]);
        // `a < b` and `b <= a` must come to one fact.
        if matches!(self.shape(difference), Shape::Sum(_, parts) if parts[0].1 < 0) {
            let next = self.plus(a, 1);
            return !self.int_before(b, next);
        }
        self.fact(Fact::IsNegative(difference), |logic| match logic.range(difference) {
            (0.., _) => Some(Lit::FALSE),
            (_, ..0) => Some(Lit::TRUE),
            _ => logic.counted(difference, false).or_else(|| logic.through_choice(a, b, Self::int_before)),
        })
    }

    /// A choice against a constant, as a choice of comparisons. Each of those is then shared by all that navigate there.
    fn through_choice(&mut self, a: Term, b: Term, compare: fn(&mut Self, Term, Term) -> Lit) -> Option<Lit> {
        let (condition, then, otherwise) = match (self.shape(a), self.shape(b)) {
            (&Shape::Choice(condition, then, otherwise), Shape::Constant(_)) => (condition, (then, b), (otherwise, b)),
            (Shape::Constant(_), &Shape::Choice(condition, then, otherwise)) => (condition, (a, then), (a, otherwise)),
            _ => return None,
        };
        let (then, otherwise) = (compare(self, then.0, then.1), compare(self, otherwise.0, otherwise.1));
        Some(self.choose(condition, then, otherwise))
    }

    /// Whether a difference of counts is zero, or else negative. Counting one by one propagates better than adders.
    fn counted(&mut self, difference: Term, is_zero: bool) -> Option<Lit> {
        const MOST_GATES: i128 = 20_000;
        let sum = self.linear(&[(difference, 1)], None);
        let (mut lits, mut wanted) = (Vec::new(), -sum.constant);
        for (&part, &factor) in &sum.parts {
            match *self.shape(part) {
                Shape::Masked(lit, one) if self.range(one) == (1, 1) && factor.abs() == 1 => {
                    lits.push(lit.is(factor > 0))
                }
                _ => return None,
            }
            wanted += i128::from(factor < 0);
        }
        let wanted =
            usize::try_from(wanted).ok().filter(|&wanted| wanted as i128 * (lits.len() as i128) < MOST_GATES)?;
        let reached = self.at_least(lits, wanted + 1);
        Some(if is_zero { self.and(reached[wanted], !reached[wanted + 1]) } else { !reached[wanted] })
    }
}

fn range_of_product(a: (i128, i128), b: (i128, i128)) -> (i128, i128) {
    let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)].map(|(a, b)| a.saturating_mul(b));
    corners.into_iter().fold((i128::MAX, i128::MIN), |(least, most), corner| (least.min(corner), most.max(corner)))
}
