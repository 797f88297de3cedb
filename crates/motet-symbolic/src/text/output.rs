//! The files that a run writes, and comparing all the text of two runs.

use std::collections::BTreeMap;

use motet_base::Span;
use motet_finder::{Form, Lit, Term};

use super::rope::{Piece, Rope};
use crate::evaluator::Step;
use crate::{Evaluator, Event, Run, TooLarge};

const APPENDS: &str = "append";

/// Some text for a file.
#[derive(Clone)]
pub(super) struct Write {
    pub happens: Lit,
    pub path: Term,
    pub text: Term,
    /// Empty for UTF-8.
    pub charset: String,
    /// Where it does not simply take the place of what the file has, with a word for what it does instead.
    pub merges: (Lit, String),
}

impl Write {
    pub fn new(path: Term, text: Term) -> Self {
        Write { happens: Lit::TRUE, path, text, charset: String::new(), merges: (Lit::FALSE, String::new()) }
    }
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
        let logic = &mut self.universe.logic;
        let is_it = |write: &Write| {
            let same = logic.equal(write.path, path);
            logic.and(write.happens, same)
        };
        let cases: Vec<_> = self.run.texts.writes.iter().filter(|write| with(write.text)).map(is_it).collect();
        self.any(cases)
    }

    /// Where `keeps` holds, parts of an earlier text of the file stay, in a way that `how` names.
    pub(super) fn replace_file(&mut self, write: Write, keeps: Lit, how: &str, may_lose: bool) -> Step<()> {
        let loses_text = self.is_written(write.path, |earlier| may_lose && earlier != write.text);
        self.record(Event::Suspect(self.run.site), loses_text);
        let exists = self.is_written(write.path, |_| keeps != Lit::FALSE);
        let merges = (self.and(keeps, exists), how.into());
        self.add_write(Write { merges, ..write })
    }

    /// With `on_new_line`, a line break comes between an earlier text and this one.
    pub(super) fn append_to_file(&mut self, write: Write, on_new_line: bool) -> Step<()> {
        let exists = self.is_written(write.path, |_| true);
        let logic = self.logic();
        let [between, nothing] = [if on_new_line { "\n" } else { "" }, ""].map(|text| logic.text(text));
        let parts = [logic.either(exists, between, nothing), write.text];
        let text = logic.concat(&parts);
        self.add_write(Write { text, merges: (exists, APPENDS.into()), ..write })
    }

    fn add_write(&mut self, write: Write) -> Step<()> {
        let happens = self.lasting_guard();
        self.run.texts.writes.push(Write { happens, ..write });
        self.spend(self.run.texts.writes.len())
    }

    /// The files that the run leaves on the last solution's input, for checking them against the engine's.
    pub fn realized_files(&self) -> BTreeMap<String, String> {
        let (mut files, mut valuation) = (BTreeMap::<_, String>::new(), self.universe.logic.valuation());
        for write in &self.run.texts.writes {
            if valuation.holds(write.happens) {
                let [path, text] = [write.path, write.text].map(|text| valuation.value(Form::Text, text));
                let file = files.entry(path.as_str().unwrap_or_default().to_owned()).or_default();
                if write.merges.1 != APPENDS {
                    file.clear();
                }
                file.push_str(text.as_str().unwrap_or_default());
            }
        }
        files
    }

    fn text_output(&mut self, with_printed: bool) -> TextOutput {
        let (printed, prints_more) = if with_printed { self.printed() } else { (self.logic().text(""), Lit::FALSE) };
        TextOutput { printed, prints_more, writes: self.run.texts.writes.clone() }
    }

    /// Where `other` and the present run both succeed and may write different files, or print different text if that
    /// counts. What this cannot follow becomes a doubt of the present run. Inputs must be held to be valid already.
    pub fn texts_differ(&mut self, other: &mut Run, with_printed: bool) -> Result<Lit, TooLarge> {
        std::mem::swap(&mut self.run, other);
        let first = &self.text_output(with_printed);
        std::mem::swap(&mut self.run, other);
        let second = &self.text_output(with_printed);
        if first.writes.is_empty() && second.writes.is_empty() && !with_printed {
            return Ok(Lit::FALSE);
        }
        let both_succeed = self.and(other.succeeds(), self.run.succeeds());
        let (order, clash) = self.order_of_writes(&first.writes, &second.writes);
        let prints_more = self.or(first.prints_more, second.prints_more);
        let (differs, unsettled) = self
            .transcript(first, &Vec::from_iter(0..first.writes.len()))
            .and_then(|own| Ok([own, self.transcript(second, &order)?]))
            .and_then(|ropes| self.ropes_differ(ropes, both_succeed))
            .map_err(|_| TooLarge)?;
        for (what, doubt) in [
            ("the printing of an object or a collection", prints_more),
            ("files that are written in another order", clash),
            ("texts that are put together in different ways", unsettled),
        ] {
            let doubt = self.and(both_succeed, doubt);
            self.record(Event::Unknown(Span::NONE, what), doubt);
        }
        Ok(self.and(both_succeed, differs))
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

    /// What is printed, and then each write with its path and its manner. Equal transcripts leave equal files.
    fn transcript(&mut self, output: &TextOutput, order: &[usize]) -> Step<Rope> {
        // No text has a character 0.
        let mark = |is_there, word: &str| vec![(is_there, Piece::Fixed(format!("\0{word}\0").into()))];
        let mut all = self.rope(output.printed)?;
        for Write { happens, path, text, charset, merges } in order.iter().map(|&index| &output.writes[index]) {
            if !self.can_hold(*happens)? {
                continue;
            }
            let head =
                [mark(Lit::TRUE, "file"), self.rope(*path)?, mark(Lit::TRUE, charset), mark(merges.0, &merges.1)];
            let own = [head.concat(), self.rope(*text)?].concat();
            all.extend(self.only_if(*happens, &own));
        }
        Ok(all)
    }
}
