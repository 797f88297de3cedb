//! Operations on strings that work piece by piece, so that their results are still ropes.

use motet_finder::{Argument, Form, Lit, Term};
use motet_ir::{Kinds, Op, Value};

use super::rope::Piece;
use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::{Item, Sym};

/// Each stands for the operations of all languages that do the same, so that their results can be seen to be equal.
static UPPER_FIRST: Op = Op::pure("case::toUpperFirst", &[Kinds::STR], |_, a| Ok(with_first(&a[0], str::to_uppercase)));
static LOWER_FIRST: Op = Op::pure("case::toLowerFirst", &[Kinds::STR], |_, a| Ok(with_first(&a[0], str::to_lowercase)));

fn with_first(text: &Value, change: fn(&str) -> String) -> Value {
    let text = text.as_str().unwrap_or_default();
    let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
    (change(first) + rest).into()
}

impl Evaluator<'_> {
    /// An operation of one argument. `code` gives its meaning where that is a string which depends on the input.
    pub(super) fn on_string(&mut self, op: &'static Op, value: &Sym, code: impl Fn(&mut Self, Term) -> Step) -> Step {
        self.each(value.clone(), |this, item| match item {
            Item::Term(Form::Text, text) => code(this, text),
            other => this.without_meaning(op, &[other]),
        })
    }

    /// What an operation that never fails makes of a piece.
    pub(super) fn mapped(&mut self, op: &'static Op, piece: &Piece) -> Option<Piece> {
        Some(match piece {
            Piece::Fixed(text) => Piece::Fixed(self.try_on(op, &[text.clone().into()]).ok()?.as_str()?.into()),
            Piece::Open(text, _) => {
                let logic = self.logic();
                let application = logic.apply(op, vec![Argument::Unknown(Form::Text, *text)], Some(Form::Text));
                let result = logic.result(application);
                Piece::Open(result, logic.layout(result))
            }
        })
    }

    /// A string with its first letter in upper case, or else in lower case.
    pub(super) fn recase_first(&mut self, op: &'static Op, upper: bool, text: Term) -> Step {
        let nothing = self.logic().text("");
        let (is_empty, rope) = (self.logic().equal(text, nothing), self.rope(text)?);
        if self.try_on(op, &["".into()]).is_err() {
            self.fail_if(is_empty);
        }
        let (mut has_begun, mut recased) = (Lit::FALSE, Vec::new());
        for (is_there, piece) in rope {
            let first = self.mapped(if upper { &UPPER_FIRST } else { &LOWER_FIRST }, &piece);
            match first.filter(|first| *first != piece) {
                Some(first) => {
                    recased.extend([(self.and(is_there, !has_begun), first), (self.and(is_there, has_begun), piece)])
                }
                None => recased.push((is_there, piece)),
            }
            has_begun = self.or(has_begun, is_there);
        }
        Ok(self.text_of(&recased))
    }

    /// `trim` of a text with line breaks. Any other string is left to the solver, which then takes it as it is.
    pub(super) fn trim_lines(&mut self, op: &'static Op, text: Term) -> Step {
        match self.rope(text)?.iter().any(|piece| piece.1.is_break()) {
            true => self.trimmed(text),
            false => self.without_meaning(op, &[Item::Term(Form::Text, text)]),
        }
    }

    pub(super) fn trimmed(&mut self, text: Term) -> Step {
        let is_space = |piece: &Piece| Some(matches!(piece.fixed(), Some("\n" | "\r")) || piece.is_blanks()?);
        let rope = self.rope(text)?;
        let trimmed = self.stripped(rope.clone(), false, is_space)?;
        let trimmed = self.stripped(trimmed, true, is_space)?;
        Ok(if trimmed == rope { self.text_item(text) } else { self.text_of(&trimmed) })
    }
}
