//! Long text as a row of pieces, each under the condition that it is there.

use ecow::EcoString;
use motet_finder::{Form, Layout, Lit, Term};
use motet_ir::{Op, Value};

use crate::evaluator::{Step, Stop};
use crate::value::{Item, Sym};
use crate::{Evaluator, Event};

/// The parts that a term is taken apart into, at most.
const MOST_PIECES: usize = 400_000;
/// With more states than this, a scan asks the solver which can really occur.
const FEW_STATES: usize = 3;
const MOST_STATES: usize = 40;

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

/// What a scan writes for one element and its next state. Nothing, where that cannot be told.
pub(super) type Move<S, T = Piece> = Option<(S, Vec<T>)>;

/// What a scan has written, and the states that it may end in.
pub(super) type Scanned<S, T> = (Vec<(Lit, T)>, Vec<(Lit, S)>);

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
            Some(text) => Ok(this.item(Form::Text, text).into()),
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
            parts.push(logic.either(run[0].0, text, nothing));
        }
        logic.concat(&parts)
    }

    pub(super) fn text_of(&mut self, rope: &[(Lit, Piece)]) -> Sym {
        let text = self.joined(rope);
        self.item(Form::Text, text).into()
    }

    /// Elements that are there only where `guard` holds too.
    pub(super) fn only_if<T: Clone>(&mut self, guard: Lit, row: &[(Lit, T)]) -> Vec<(Lit, T)> {
        row.iter().map(|(lit, it)| (self.and(guard, *lit), it.clone())).filter(|it| it.0 != Lit::FALSE).collect()
    }

    /// Whether a formula may hold, by a short search whose answer is kept.
    pub(super) fn is_possible(&mut self, formula: Lit) -> Step<bool> {
        if let Some(&known) = self.run.texts.possible.get(&formula) {
            return Ok(known);
        }
        let before = self.logic().work();
        let may_hold = self.logic().may_hold(formula);
        let work = self.logic().work() - before;
        self.run.texts.possible.insert(formula, may_hold);
        self.spend(work as usize / 16).map(|()| may_hold)
    }

    /// Runs a state machine over a row. It is in each of its states under a condition, so nothing is enumerated.
    pub(super) fn scan<'r, S: Clone + PartialEq, T: 'r, U: Clone + PartialEq>(
        &mut self,
        row: impl IntoIterator<Item = &'r (Lit, T)>,
        mut states: Vec<(Lit, S)>,
        mut step: impl FnMut(&mut Self, &S, &T) -> Move<S, U>,
    ) -> Step<Scanned<S, U>> {
        self.takes_strings_as_words = true;
        let mut written = Vec::new();
        for (is_there, element) in row {
            self.spend(states.len() / 2)?;
            let (mut next, mut outputs) = (Vec::new(), Vec::new());
            for (is_in, state) in &states {
                let takes = self.and(*is_in, *is_there);
                let Some((new, output)) = step(self, state, element).filter(|_| takes != Lit::FALSE) else {
                    self.lose(Event::Unknown(self.run.site, "the layout of a computed string"), takes);
                    next.push((*is_in, state.clone()));
                    continue;
                };
                outputs.push((takes, output));
                match new == *state {
                    true => next.push((*is_in, new)),
                    false => next.extend([(self.and(*is_in, !*is_there), state.clone()), (takes, new)]),
                }
            }
            self.write_outputs(*is_there, outputs, &mut written);
            states = self.possible_states(next)?;
        }
        Ok((written, states))
    }

    /// What all states end their output with is written once, whichever of them holds.
    fn write_outputs<U: Clone + PartialEq>(
        &mut self,
        is_there: Lit,
        outputs: Vec<(Lit, Vec<U>)>,
        written: &mut Vec<(Lit, U)>,
    ) {
        let Some(last) = outputs.last().map(|output| output.1.clone()) else { return };
        let in_common = |output: &[U]| output.iter().rev().zip(last.iter().rev()).take_while(|(a, b)| a == b).count();
        let shared = outputs.iter().map(|output| in_common(&output.1)).min().unwrap_or_default();
        let own = outputs.into_iter().map(|(lit, mut output)| {
            output.truncate(output.len() - shared);
            (lit, output)
        });
        for (lit, output) in self.grouped(own.filter(|output| !output.1.is_empty())) {
            written.extend(output.into_iter().map(|part| (lit, part)));
        }
        written.extend(last[last.len() - shared..].iter().map(|part| (is_there, part.clone())));
    }

    /// Each value once, under the condition that any of its cases holds.
    pub(super) fn grouped<S: PartialEq>(&mut self, cases: impl IntoIterator<Item = (Lit, S)>) -> Vec<(Lit, S)> {
        let mut groups: Vec<(Lit, S)> = Vec::new();
        for (lit, value) in cases.into_iter().filter(|case| case.0 != Lit::FALSE) {
            match groups.iter_mut().find(|group| group.1 == value) {
                Some(group) => group.0 = self.or(group.0, lit),
                None => groups.push((lit, value)),
            }
        }
        groups
    }

    fn possible_states<S: PartialEq>(&mut self, states: Vec<(Lit, S)>) -> Step<Vec<(Lit, S)>> {
        let (all, mut kept) = (self.grouped(states), Vec::new());
        let are_few = all.len() <= FEW_STATES;
        for (lit, state) in all {
            let here = self.and(self.run.guard, lit);
            if kept.len() == MOST_STATES {
                self.lose(Event::Unknown(self.run.site, "text that is laid out in many ways"), lit);
            } else if here != Lit::FALSE && (are_few || self.is_possible(here)?) {
                kept.push((lit, state));
            }
        }
        if let [only] = &mut kept[..] {
            only.0 = Lit::TRUE;
        }
        Ok(kept)
    }

    /// A rope without the pieces that pass a test at its start, or at its end.
    pub(super) fn stripped(&mut self, mut rope: Rope, at_end: bool, test: fn(&Piece) -> Option<bool>) -> Step<Rope> {
        let turn = |rope: &mut Rope| {
            if at_end {
                rope.reverse()
            }
        };
        turn(&mut rope);
        let (mut kept, _) = self.scan(&rope, vec![(Lit::TRUE, true)], |_, &is_outside, piece| {
            Some(if is_outside && test(piece)? { (true, Vec::new()) } else { (false, vec![piece.clone()]) })
        })?;
        turn(&mut kept);
        Ok(kept)
    }

    /// What follows the last line break, where the code at hand is reached.
    pub(super) fn last_line<'r>(&mut self, backwards: impl Iterator<Item = (Lit, &'r Piece)>) -> Step<Rope> {
        self.takes_strings_as_words = true;
        let (mut line, mut is_open) = (Rope::new(), Lit::TRUE);
        for (is_there, piece) in backwards {
            let is_in_line = self.and(is_open, is_there);
            let here = self.and(self.run.guard, is_in_line);
            if !self.is_possible(here)? {
                continue;
            }
            if piece.on_one_line().is_none() {
                self.lose(Event::Unknown(self.run.site, "the layout of a computed string"), is_in_line);
            }
            if !piece.is_break() {
                line.push((is_in_line, piece.clone()));
                continue;
            }
            is_open = self.and(is_open, !is_there);
            let goes_on = self.and(self.run.guard, is_open);
            if !self.is_possible(goes_on)? {
                break;
            }
        }
        line.reverse();
        Ok(line)
    }

    /// A rope with a margin after each of its line breaks.
    pub(super) fn with_margin(&mut self, rope: Rope, margin: &[(Lit, Piece)]) -> Step<Rope> {
        let mut indented = Rope::new();
        for (is_there, piece) in rope {
            if piece.on_one_line().is_none() && !margin.is_empty() {
                self.lose(Event::Unknown(self.run.site, "the layout of a computed string"), is_there);
            }
            let after = if piece.is_break() { self.only_if(is_there, margin) } else { Vec::new() };
            self.spend(after.len())?;
            indented.extend([(is_there, piece)].into_iter().chain(after));
        }
        Ok(indented)
    }
}
