//! A string term as a row of guarded pieces, for code that lays out text.

use motet_base::deeper;
use motet_ir::{Key, Value};

use super::{Argument, Shape, Term};
use crate::{Form, Lit, Logic};

/// What a string may look like if every free string is a [`Layout::Word`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layout {
    /// One line, with no blank at either end.
    Word,
    Line,
    Lines,
}

/// How far below a term its layout is looked for.
const DEEPEST: u32 = 8;

impl Logic {
    /// The parts of a string that are no choice and no concatenation, each with the condition that it is there and not
    /// empty. Nothing, if there are more than `most`.
    pub fn guarded_pieces(&mut self, text: Term, most: usize) -> Option<Vec<(Lit, Term)>> {
        let (mut pieces, mut pending) = (Vec::new(), vec![(Lit::TRUE, text)]);
        for _ in 0..most {
            let Some((guard, text)) = pending.pop() else { return Some(pieces) };
            match self.shape(text).clone() {
                _ if guard == Lit::FALSE => {}
                Shape::Concat(parts) => pending.extend(parts.into_iter().rev().map(|part| (guard, part))),
                Shape::Choice(condition, then, otherwise) => {
                    pending.extend([(self.and(guard, !condition), otherwise), (self.and(guard, condition), then)]);
                }
                Shape::Cased(upper, inner) if matches!(self.shape(inner), Shape::Choice(..)) => {
                    let inner = deeper(|| self.guarded_pieces(inner, most))?.into_iter().rev();
                    pending.extend(inner.map(|(lit, part)| (self.and(guard, lit), self.cased(upper, part))));
                }
                _ => {
                    let is_empty = self.is_empty(text);
                    pieces.extend(Some((self.and(guard, !is_empty), text)).filter(|piece| piece.0 != Lit::FALSE));
                }
            }
        }
        None
    }

    /// Whether a string is empty.
    pub fn is_empty(&mut self, text: Term) -> Lit {
        match self.in_another_case(text) {
            _ if self.range(text).0 > 0 => Lit::FALSE,
            Some(inner) => self.is_empty(inner),
            None => {
                let nothing = self.text("");
                self.equal(text, nothing)
            }
        }
    }

    /// The string that differs from this one only in the case of letters, if it is made so.
    fn in_another_case(&self, text: Term) -> Option<Term> {
        match *self.shape(text) {
            Shape::Cased(_, inner) => Some(inner),
            Shape::Result(application) => {
                let call = &self.terms.calls[application.0];
                let [Argument::Unknown(Form::Text, inner)] = call.args[..] else { return None };
                call.op.name.starts_with("case::").then_some(inner)
            }
            _ => None,
        }
    }

    pub fn layout(&self, text: Term) -> Layout {
        self.layout_within(text, DEEPEST)
    }

    fn layout_within(&self, text: Term, depth: u32) -> Layout {
        let Some(depth) = depth.checked_sub(1) else { return Layout::Lines };
        let of = |text: &Term| self.layout_within(*text, depth);
        // A format writes `%n` for a line break.
        let of_fixed =
            |text: &str| if text.contains(['\n', '\r']) || text.contains("%n") { Layout::Lines } else { Layout::Line };
        if let Some(inner) = self.in_another_case(text) {
            return of(&inner);
        }
        let parts: Vec<_> = match self.shape(text) {
            Shape::Constant(fixed) => vec![of_fixed(fixed.text())],
            Shape::Concat(parts) => parts.iter().map(of).collect(),
            Shape::Choice(_, then, otherwise) => vec![of(then), of(otherwise)],
            Shape::Slice(whole, ..) => vec![of(whole)],
            Shape::Result(application) => {
                let of_argument = |argument: &Argument| match argument {
                    Argument::Unknown(Form::Text, text) => Some(of(text)),
                    Argument::Known(Key(Value::Str(fixed), _)) => Some(of_fixed(fixed)),
                    _ => None,
                };
                self.terms.calls[application.0].args.iter().filter_map(of_argument).collect()
            }
            _ => Vec::new(),
        };
        parts.into_iter().max().map_or(Layout::Word, |widest| widest.max(Layout::Line))
    }
}
