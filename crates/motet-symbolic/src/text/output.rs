//! The files that a run writes, and comparing all the text of two runs.

use motet_base::Span;
use motet_finder::{Lit, Term};

use super::rope::{Piece, Rope};
use crate::evaluator::Step;
use crate::heap::Region;
use crate::{Evaluator, Event, Run, TooLarge};

/// How a text meets the one that its file has already. The values are characters that no text has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Replaces = 1,
    KeepsRegions,
    Appends,
}

#[derive(Clone)]
pub(super) struct Write {
    happens: Lit,
    path: Term,
    mode: Mode,
    text: Term,
}

/// What a run prints and writes.
struct TextOutput {
    printed: Term,
    /// Where it prints more that is not known.
    prints_more: Lit,
    writes: Vec<Write>,
}

impl Evaluator<'_> {
    /// Where this run has written a file with a text that passes a test. Paths are compared as they are spelt.
    pub(super) fn is_written(&mut self, path: Term, with: impl Fn(Term) -> bool) -> Lit {
        self.run.heap.note_read(Region::Trace);
        let logic = &mut self.universe.logic;
        let is_it = |write: &Write| {
            let same = logic.equal(write.path, path);
            logic.and(write.happens, same)
        };
        let cases: Vec<_> = self.run.texts.writes.iter().filter(|write| with(write.text)).map(is_it).collect();
        self.any(cases)
    }

    pub(super) fn write_file(&mut self, path: Term, mode: Mode, text: Term) -> Step<()> {
        self.change(Region::Trace)?;
        self.spend(self.run.texts.writes.len())?;
        if mode != Mode::Appends {
            let loses_text = self.is_written(path, |earlier| earlier != text);
            self.record(Event::Suspect(self.run.site), loses_text);
        }
        self.run.texts.writes.push(Write { happens: self.run.guard, path, mode, text });
        Ok(())
    }

    fn text_output(&mut self, with_printed: bool) -> TextOutput {
        let (printed, prints_more) = if with_printed { self.printed() } else { (self.logic().text(""), Lit::FALSE) };
        TextOutput { printed, prints_more, writes: self.run.texts.writes.clone() }
    }

    /// Where `other` and the present run both succeed and may write different files, or print different text if that
    /// counts. What this cannot follow becomes a doubt of the present run.
    pub fn texts_differ(&mut self, other: &mut Run, with_printed: bool) -> Result<Lit, TooLarge> {
        std::mem::swap(&mut self.run, other);
        let first = &self.text_output(with_printed);
        std::mem::swap(&mut self.run, other);
        let second = &self.text_output(with_printed);
        let both_succeed = self.and(other.succeeds(), self.run.succeeds());
        let (order, clash) = self.order_of_writes(&first.writes, &second.writes);
        let prints_more = self.or(first.prints_more, second.prints_more);
        let reading = self
            .transcript(first, &Vec::from_iter(0..first.writes.len()))
            .and_then(|own| Ok([own, self.transcript(second, &order)?]))
            .and_then(|ropes| self.read_side_by_side(ropes, both_succeed))
            .map_err(|_| TooLarge)?;
        for (what, doubt) in [
            ("the printing of an object or a collection", prints_more),
            ("files that are written in another order", clash),
            ("texts that are put together in different ways", reading.doubt),
        ] {
            let doubt = self.and(both_succeed, doubt);
            self.record(Event::Unknown(Span::NONE, what), doubt);
        }
        Ok(self.and(both_succeed, reading.differs))
    }

    /// The second run's writes, in the order in which the first writes the same paths if it does. With it, where two
    /// that have changed places are of one file.
    fn order_of_writes(&mut self, first: &[Write], second: &[Write]) -> (Vec<usize>, Lit) {
        let mut left: Vec<_> = (0..second.len()).collect();
        let partner = |write: &Write| Some(left.remove(left.iter().position(|&at| second[at].path == write.path)?));
        let Some(mut order) = first.iter().map(partner).collect::<Option<Vec<_>>>() else {
            return ((0..second.len()).collect(), Lit::FALSE);
        };
        order.extend(left);
        let mut clashes = Vec::new();
        for (index, &one) in order.iter().enumerate() {
            for &other in order[..index].iter().filter(|&&other| other > one) {
                let same = self.logic().equal(second[one].path, second[other].path);
                clashes.push(self.logic().all([same, second[one].happens, second[other].happens]));
            }
        }
        (order, self.any(clashes))
    }

    /// What is printed, and then each write with its mode and its path. Equal transcripts leave equal files.
    fn transcript(&mut self, output: &TextOutput, order: &[usize]) -> Step<Rope> {
        let mark = |code: u8| vec![(Lit::TRUE, Piece::Fixed(char::from(code).into()))];
        let mut all = self.rope(output.printed)?;
        for write in order.iter().map(|&index| &output.writes[index]) {
            let own = [mark(write.mode as u8), self.rope(write.path)?, mark(0), self.rope(write.text)?].concat();
            all.extend(self.only_if(write.happens, &own));
        }
        Ok(all)
    }
}
