//! Long text as a row of pieces, each under the condition that it is there.

use ecow::EcoString;
use motet_finder::{Form, Layout, Lit, Term};
use motet_ir::{Op, Value};

use crate::Evaluator;
use crate::evaluator::{Step, Stop};
use crate::value::{Item, Sym};

/// The parts that a term is taken apart into, at most.
const MOST_PIECES: usize = 400_000;

/// It is not empty where it is there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Piece {
    /// In a rope that was made from a term, it is a line break, or blanks, or has neither at its ends nor a line break inside.
    Fixed(EcoString),
    Open(Term, Layout),
}

pub(crate) type Rope = Vec<(Lit, Piece)>;

pub(super) fn is_blank(c: char) -> bool {
    c == ' ' || c == '\t'
}

impl Piece {
    /// Some text, cut at its line breaks and at the blanks beside them.
    pub fn cut(text: &str) -> impl DoubleEndedIterator<Item = Piece> {
        let parts = text.split_inclusive(['\n', '\r']).flat_map(|line| {
            let (line, end) = line.split_at(line.trim_end_matches(['\n', '\r']).len());
            let (rest, after) = line.split_at(line.trim_end_matches(is_blank).len());
            let (before, middle) = rest.split_at(rest.len() - rest.trim_start_matches(is_blank).len());
            [before, middle, after, end]
        });
        parts.filter(|part| !part.is_empty()).map(|part| Piece::Fixed(part.into()))
    }

    pub fn fixed(&self) -> Option<&str> {
        if let Piece::Fixed(text) = self { Some(text) } else { None }
    }

    pub fn is_break(&self) -> bool {
        self.fixed() == Some("\n")
    }

    /// Nothing, if it may hold a line break that cannot be seen.
    pub fn on_one_line(&self) -> Option<&Piece> {
        (!matches!(self, Piece::Open(_, Layout::Lines))).then_some(self)
    }

    /// Whether it is all blanks, if it is known to be that or else to have none at its ends.
    pub fn is_blanks(&self) -> Option<bool> {
        match self {
            Piece::Fixed(text) => Some(text.starts_with(is_blank)),
            Piece::Open(_, layout) => (*layout == Layout::Word).then_some(false),
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn rope(&mut self, text: Term) -> Step<Rope> {
        let mut rope = Rope::new();
        for (guard, term) in self.logic().guarded_pieces(text, MOST_PIECES).ok_or(Stop::TooLarge)? {
            let logic = &self.universe.logic;
            match logic.as_constant(term).map(|scalar| Form::Text.value(scalar)) {
                Some(Value::Str(fixed)) => rope.extend(Piece::cut(&fixed).map(|piece| (guard, piece))),
                _ => rope.push((guard, Piece::Open(term, logic.layout(term)))),
            }
        }
        self.spend(rope.len() / 8)?;
        Ok(rope)
    }

    /// A string, whichever of its alternatives holds. It fails where the value is something else.
    pub(super) fn string(&mut self, value: &Sym) -> Term {
        let mut cases = Vec::new();
        for (lit, item) in &value.0 {
            match self.term(item) {
                Some((Form::Text, text)) => cases.push((*lit, text)),
                _ => self.fail_if(*lit),
            }
        }
        let logic = self.logic();
        let last = cases.pop().map_or_else(|| logic.text(""), |case| case.1);
        cases.into_iter().fold(last, |other, (lit, text)| logic.either(lit, text, other))
    }

    pub(super) fn rope_of(&mut self, value: &Sym) -> Step<Rope> {
        let text = self.string(value);
        self.rope(text)
    }

    /// The text that an operation makes of a value. It is the operation's last argument, after `before`.
    pub(super) fn shown_by(&mut self, show: &'static Op, before: &[Item], value: &Sym) -> Step {
        self.each(value.clone(), |this, item| match this.shown(show, before, &item)? {
            Some(text) => Ok(this.text_item(text)),
            None => this.give_up("the text of an object or a collection"),
        })
    }

    pub(super) fn joined(&mut self, rope: &[(Lit, Piece)]) -> Term {
        let logic = self.logic();
        let (nothing, mut parts) = (logic.text(""), Vec::new());
        for run in rope.chunk_by(|a, b| a.0 == b.0) {
            let term = |(_, piece): &(Lit, Piece)| match piece {
                Piece::Fixed(text) => logic.text(text),
                Piece::Open(text, _) => *text,
            };
            let terms: Vec<_> = run.iter().map(term).collect();
            let text = logic.concat(&terms);
            let is_unconditional = terms.len() == 1 && run[0].0 == !logic.is_empty(text);
            parts.push(if is_unconditional { text } else { logic.either(run[0].0, text, nothing) });
        }
        logic.concat(&parts)
    }

    pub(super) fn text_of(&mut self, rope: &[(Lit, Piece)]) -> Sym {
        let text = self.joined(rope);
        self.text_item(text)
    }

    /// Elements that are there only where `guard` holds too.
    pub(super) fn only_if<T: Clone>(&mut self, guard: Lit, row: &[(Lit, T)]) -> Vec<(Lit, T)> {
        row.iter().map(|(lit, it)| (self.and(guard, *lit), it.clone())).filter(|it| it.0 != Lit::FALSE).collect()
    }
}
