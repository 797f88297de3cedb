//! Templates on a bounded model.
//!
//! A text is a string term. To lay it out, or to compare two, it is taken apart into a *rope*: a row of fixed and open
//! pieces, each under its condition. A string of the input is then taken to be one line with no blank at its ends, and
//! an answer of "none" says so. The output folder is taken to be empty.

mod acceleo;
mod difference;
mod egl;
mod lines;
mod output;
mod rope;
mod scan;
mod strings;

use motet_finder::Lit;
use motet_ir::{Effect, Op};
use rustc_hash::FxHashMap;

use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::Sym;

/// What the templates of one run share.
#[derive(Default)]
pub(crate) struct Texts {
    egl: egl::Egl,
    blocks: acceleo::Blocks,
    writes: Vec<output::Write>,
    /// Whether the program is one that goes on after errors.
    swallows_errors: bool,
    /// What short searches, and what thorough ones, have said of whether formulas may hold.
    possible: FxHashMap<Lit, bool>,
    solvable: FxHashMap<Lit, bool>,
}

/// The kinds of operations that templates have, and that take their arguments whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writing {
    Egl,
    Layout,
    Files,
    Query,
    /// To upper case if true.
    RecaseFirst(bool),
    Trim,
}

impl Writing {
    pub fn of(op: &Op) -> Option<Writing> {
        Some(match op.name.split_once("::")? {
            ("text", _) if op.effect != Effect::Pure => Writing::Egl,
            ("acceleo", "join" | "joinAll" | "text" | "swallow" | "indent" | "advance" | "noTemplate" | "fileName")
            | ("aql", "prefixed" | "lastLine" | "wholeLines" | "startsWithBreak" | "afterBreak") => Writing::Layout,
            ("acceleo", "openFile" | "closeFile" | "area" | "uniqueArea" | "print") => Writing::Files,
            ("acceleo", "entries" | "eAllContents" | "eContents" | "eContainer" | "ancestors")
            | ("acceleo", "elements" | "sep" | "filter" | "addAll" | "removeAll" | "sum") => Writing::Query,
            ("eol", "firstToUpperCase" | "ftuc") | (_, "toUpperFirst") => Writing::RecaseFirst(true),
            ("eol", "firstToLowerCase" | "ftlc") | (_, "toLowerFirst") => Writing::RecaseFirst(false),
            (_, "trim") => Writing::Trim,
            _ => return None,
        })
    }
}

impl Evaluator<'_> {
    pub(crate) fn writing(&mut self, op: &'static Op, writing: Writing, args: &[Sym]) -> Step {
        match writing {
            Writing::Egl => self.egl_operation(op, args),
            Writing::Layout => self.lay_out(op, args),
            Writing::Files => self.on_block(op, args),
            Writing::Query => self.cases(args, &mut |this, items| this.acceleo_query(op, items)),
            Writing::RecaseFirst(upper) => {
                self.on_string(op, &args[0], |this, text| this.recase_first(op, upper, text))
            }
            Writing::Trim => self.on_string(op, &args[0], |this, text| this.trim_lines(op, text)),
        }
    }
}
