//! The lines of a rope.

use motet_finder::Lit;

use super::rope::{Piece, Rope};
use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::Sym;

impl Evaluator<'_> {
    /// Whether a piece is a line break. The run is not followed where one is there that may hide some.
    fn is_break(&mut self, is_there: Lit, piece: &Piece) -> bool {
        self.takes_strings_as_words |= piece.fixed().is_none();
        if piece.on_one_line().is_none() {
            self.give_up_if("the layout of a computed string", is_there);
        }
        piece.is_break()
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
        let (mut line, mut is_open) = (Rope::new(), Lit::TRUE);
        for (is_there, piece) in backwards {
            let is_in_line = self.and(is_open, is_there);
            if !self.may_happen(is_in_line)? {
                continue;
            }
            if !self.is_break(is_in_line, piece) {
                line.push((is_in_line, piece.clone()));
                continue;
            }
            is_open = self.and(is_open, !is_there);
            if !self.may_happen(is_open)? {
                break;
            }
        }
        line.reverse();
        Ok(line)
    }

    /// A text's whole lines, and what follows them.
    pub(super) fn split_last_line(&mut self, text: &Sym) -> Step<[Rope; 2]> {
        let (mut lines, mut last, mut is_open) = (self.rope_of(text)?, Rope::new(), Lit::TRUE);
        for (is_there, piece) in lines.iter_mut().rev() {
            let is_in_last = self.and(is_open, *is_there);
            if self.is_break(is_in_last, piece) {
                is_open = self.and(is_open, !*is_there);
                if is_open == Lit::FALSE {
                    break;
                }
            } else if self.may_happen(is_in_last)? {
                last.push((is_in_last, piece.clone()));
                *is_there = self.and(*is_there, !is_open);
            }
        }
        last.reverse();
        Ok([lines, last])
    }

    /// Where a text starts with a line break, and the text without that.
    pub(super) fn split_first_break(&mut self, text: &Sym) -> Step<(Lit, Rope)> {
        let (mut rest, mut starts, mut is_empty) = (self.rope_of(text)?, Lit::FALSE, Lit::TRUE);
        for (is_there, piece) in &mut rest {
            let (is_first, is_still_empty) = (self.and(is_empty, *is_there), self.and(is_empty, !*is_there));
            if self.is_break(is_first, piece) && self.may_happen(is_first)? {
                (starts, *is_there) = (self.or(starts, is_first), self.and(*is_there, !is_empty));
            }
            is_empty = is_still_empty;
        }
        Ok((starts, rest))
    }

    /// A rope with a margin after each of its line breaks. With `spares_end`, a final one gets none.
    pub(super) fn with_margin(&mut self, rope: Rope, margin: &[(Lit, Piece)], spares_end: bool) -> Step<Rope> {
        if margin.is_empty() {
            return Ok(rope);
        }
        let (mut backwards, mut goes_on) = (Rope::new(), Lit::from(!spares_end));
        for (is_there, piece) in rope.into_iter().rev() {
            if self.is_break(is_there, &piece) {
                let is_indented = self.and(is_there, goes_on);
                self.spend(margin.len())?;
                backwards.extend(self.only_if(is_indented, margin).into_iter().rev());
            }
            goes_on = self.or(goes_on, is_there);
            backwards.push((is_there, piece));
        }
        backwards.reverse();
        Ok(backwards)
    }
}
