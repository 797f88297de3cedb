//! Templates on a bounded model.
//!
//! A text is a string term. To lay it out, or to compare two, it is taken apart into a *rope*: a row of fixed and open
//! pieces, each under its condition. A string of the input is then taken to be one line with no blank at its ends, and
//! an answer of "none" says so.

mod buffer;
mod difference;
mod output;
mod regions;
mod rope;
mod strings;
mod templates;

use std::path::PathBuf;
use std::sync::Arc;

use motet_finder::Lit;
use motet_ir::library::text::regions::Style;
use motet_ir::rules::text::Template;
use motet_ir::{Effect, Op};

use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::Sym;

/// What the templates of one run share.
#[derive(Default)]
pub(crate) struct Texts {
    buffers: Vec<buffer::Buffer>,
    /// The comment in which EGL marks a region, each under its condition.
    styles: Vec<(Lit, Style)>,
    /// The folder of the program, and the templates that it names.
    root: PathBuf,
    templates: Vec<(PathBuf, Arc<Template>)>,
    loaded: Vec<templates::Loaded>,
    writes: Vec<output::Write>,
    /// What is known of whether formulas may hold.
    possible: rustc_hash::FxHashMap<Lit, bool>,
}

/// What an operation has to do with the text of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writing {
    Start,
    Begin,
    End,
    OfTemplate,
    OfBuffer,
    /// To upper case if true.
    RecaseFirst(bool),
    Trim,
}

impl Writing {
    pub fn of(op: &Op) -> Option<Writing> {
        Some(match op.name.split_once("::")? {
            ("text", _) if op.effect == Effect::Pure => return None,
            ("text", "start") => Writing::Start,
            ("text", "begin") => Writing::Begin,
            ("text", "end") => Writing::End,
            ("text", "share" | "populate" | "populateAll" | "setFormatter" | "setFormatters") => Writing::OfTemplate,
            ("text", _) => Writing::OfBuffer,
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
            Writing::Start => self.start_program(&args[0]),
            Writing::Begin => self.begin_text().map(|()| Sym::null()),
            Writing::End => self.end_inner_text(),
            Writing::OfTemplate => self.on_template(op, args),
            Writing::OfBuffer => self.on_buffer(op, args),
            Writing::RecaseFirst(upper) => {
                self.on_string(op, &args[0], |this, text| this.recase_first(op, upper, text))
            }
            Writing::Trim => self.on_string(op, &args[0], |this, text| this.trim_lines(op, text)),
        }
    }
}
