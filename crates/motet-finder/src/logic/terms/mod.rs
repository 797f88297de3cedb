//! Integer and string terms, and facts about them. Equal terms are shared, and all are kept in a normal form, so that
//! two ways of computing one value often give the very same term.

mod application;
mod integer;
mod pieces;
mod text;

use rustc_hash::FxHashMap;

pub(super) use application::Call;
pub use application::{Application, Argument, Gives};
pub(super) use integer::wrapped;
pub use pieces::Layout;
pub(super) use text::NUMERAL_DIGITS;

use super::circuit::Node;
use super::{Lit, Logic};
use crate::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Constant(Scalar),
    /// Its number, and the value that an integer has while nothing constrains it, or a string's number among strings.
    Unknown(u32, i128),
    Choice(Lit, Term, Term),
    /// What a library operation gives.
    Result(Application),
    /// A constant plus multiples of terms, in the order of the terms. Integers are unbounded, except in `Wrapped`.
    Sum(i128, Vec<(Term, i128)>),
    /// The term if the literal holds, and otherwise 0.
    Masked(Lit, Term),
    Product(Term, Term),
    /// Rounded towards 0, and 0 for a divisor of 0.
    Quotient(Term, Term),
    /// The low bits, as a signed number.
    Wrapped(u32, Term),
    Length(Term),
    /// The first position of the second string in the first, or -1.
    Position(Term, Term),
    /// The value of a [`Fact::IsNumeral`], and otherwise 0.
    Parsed(Term),
    Concat(Vec<Term>),
    /// From one position up to another, both clamped to the string.
    Slice(Term, Term, Term),
    /// In upper case if true, else in lower case.
    Cased(bool, Term),
    /// An integer in decimal.
    Digits(Term),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fact {
    IsZero(Term),
    IsNegative(Term),
    SameText(Term, Term),
    /// In the order of UTF-16 units.
    TextBefore(Term, Term),
    /// An optional sign and one or more digits.
    IsNumeral(Term),
    Gives(Application, Gives),
}

#[derive(Default)]
pub(super) struct Terms {
    /// Each with the least and the greatest value of an integer, or the range of a string's length.
    shapes: Vec<(Shape, i128, i128)>,
    is_text: Vec<bool>,
    free_texts: i128,
    known: FxHashMap<Shape, Term>,
    pub facts: Vec<Fact>,
    known_facts: FxHashMap<Fact, Lit>,
    pub calls: indexmap::IndexSet<Call, rustc_hash::FxBuildHasher>,
}

impl Terms {
    pub fn len(&self) -> usize {
        self.shapes.len()
    }
}

impl Logic {
    pub(super) fn shape(&self, term: Term) -> &Shape {
        &self.terms.shapes[term.0 as usize].0
    }

    pub(super) fn is_text(&self, term: Term) -> bool {
        self.terms.is_text[term.0 as usize]
    }

    /// Bounds on an integer's value.
    pub fn range(&self, term: Term) -> (i128, i128) {
        let (_, least, most) = self.terms.shapes[term.0 as usize];
        (least, most)
    }

    pub fn as_constant(&self, term: Term) -> Option<&Scalar> {
        if let Shape::Constant(scalar) = self.shape(term) { Some(scalar) } else { None }
    }

    fn term(&mut self, shape: Shape, is_text: bool, (least, most): (i128, i128)) -> Term {
        if !is_text && least == most && !matches!(shape, Shape::Constant(_)) {
            return self.int(least);
        }
        let terms = &mut self.terms;
        *terms.known.entry(shape).or_insert_with_key(|shape| {
            terms.shapes.push((shape.clone(), least, most));
            terms.is_text.push(is_text);
            Term(terms.shapes.len() as u32 - 1)
        })
    }

    pub fn constant(&mut self, scalar: Scalar) -> Term {
        let size = if let Scalar::Text(text) = &scalar { text.encode_utf16().count() as i128 } else { scalar.int() };
        let is_text = matches!(scalar, Scalar::Text(_));
        self.term(Shape::Constant(scalar), is_text, (size, size))
    }

    /// A literal for a fact. `simplified` may give one that says the same more simply.
    fn fact(&mut self, fact: Fact, simplified: impl FnOnce(&mut Self) -> Option<Lit>) -> Lit {
        if let Some(&known) = self.terms.known_facts.get(&fact) {
            return known;
        }
        let lit = motet_base::deeper(|| simplified(self)).unwrap_or_else(|| {
            self.terms.facts.push(fact);
            self.push_node(Node::Fact(self.terms.facts.len() as u32 - 1))
        });
        self.terms.known_facts.insert(fact, lit);
        lit
    }

    pub(super) fn fact_of(&self, lit: Lit) -> Option<Fact> {
        if let Node::Fact(index) = self.nodes[lit.node()] { Some(self.terms.facts[index as usize]) } else { None }
    }

    /// One of two integers, or of two strings.
    pub fn either(&mut self, condition: Lit, then: Term, otherwise: Term) -> Term {
        match (self.shape(then), self.shape(otherwise)) {
            _ if condition == Lit::TRUE || then == otherwise => then,
            _ if condition.is_negated() => self.either(!condition, otherwise, then),
            _ if condition == Lit::FALSE => otherwise,
            (&Shape::Choice(inner, then, _), _) if inner == condition => self.either(condition, then, otherwise),
            (_, &Shape::Choice(inner, _, otherwise)) if inner == condition => self.either(condition, then, otherwise),
            _ => {
                let is_text = self.is_text(then);
                let factored = if is_text {
                    self.either_text(condition, then, otherwise)
                } else {
                    self.either_sum(condition, then, otherwise)
                };
                let (a, b) = (self.range(then), self.range(otherwise));
                factored.unwrap_or_else(|| {
                    self.term(Shape::Choice(condition, then, otherwise), is_text, (a.0.min(b.0), a.1.max(b.1)))
                })
            }
        }
    }

    /// Whether two integers, or two strings, are equal.
    pub fn equal(&mut self, a: Term, b: Term) -> Lit {
        if self.is_text(a) { self.same_text(a, b) } else { self.same_int(a, b) }
    }

    /// Whether one integer, or string, comes before another.
    pub fn less(&mut self, a: Term, b: Term) -> Lit {
        if self.is_text(a) { self.text_before(a, b) } else { self.int_before(a, b) }
    }
}
