//! The indentation of the line that is being written, which a called template's text is given.
//!
//! It is nearly always known from the source. Where it is not, a variable holds it, and only the pieces that a call's
//! line may depend on keep that up to date. Which those are shows only at the call, so code is lowered again until
//! nothing new is [`Learnt`].

use std::collections::BTreeSet;

use ecow::EcoString;
use motet_base::Span;
use motet_ir::library::acceleo::text::{ADVANCE, advance};
use motet_ir::{Expr, Local};
use rustc_hash::FxHashSet;

use crate::code::{apply, as_constant, assign, bind, local, steps, text};

/// What lowering finds out too late for the code that it concerns. It only grows.
#[derive(Default)]
pub struct Learnt {
    /// The pieces that must keep their line's variable, and the templates, queries, files and loops whose start must.
    pub tracked: FxHashSet<Span>,
    /// The loops whose rounds do not all start on a like line.
    pub uneven: FxHashSet<Span>,
    pub uses_current: bool,
}

impl Learnt {
    pub fn size(&self) -> usize {
        self.tracked.len() + self.uneven.len() + usize::from(self.uses_current)
    }
}

#[derive(Clone)]
pub struct Line {
    known: Option<EcoString>,
    /// What the variable's value comes from.
    sources: BTreeSet<Span>,
    pub variable: Local,
}

impl Line {
    /// The first line of a template or a file.
    pub fn empty(start: Span, variable: Local) -> Self {
        Line { known: Some("".into()), sources: [start].into(), variable }
    }

    /// The line of a query's caller.
    pub fn inherited(start: Span, variable: Local) -> Self {
        Line { known: None, ..Line::empty(start, variable) }
    }

    fn value(&self) -> Expr {
        self.known.as_deref().map_or_else(|| local(self.variable), text)
    }

    pub fn read(&self, learnt: &mut Learnt) -> Expr {
        if self.known.is_none() {
            learnt.tracked.extend(&self.sources);
        }
        self.value()
    }

    /// Takes note of a string that is written. `spare` gives a new variable.
    pub fn write(&mut self, piece: Expr, place: Span, learnt: &Learnt, spare: impl FnOnce() -> Local) -> Expr {
        let (before, constant) = (self.value(), as_constant(&piece));
        let starts_anew = constant.is_some_and(|text| text.contains(['\n', '\r']));
        let start = if starts_anew { Some("".into()) } else { self.known.take() };
        if start.is_some() {
            self.sources.clear();
        }
        self.sources.insert(place);
        self.known = start.zip(constant).map(|(line, text)| advance(&line, text));
        if !learnt.tracked.contains(&place) {
            return piece;
        } else if self.known.is_some() {
            return steps([assign(self.variable, self.value()), piece]);
        }
        let held = spare();
        let after = apply(&ADVANCE, [before, local(held)]);
        bind(held, piece, steps([assign(self.variable, after), local(held)]))
    }

    /// Where two ways meet.
    pub fn merge(&mut self, other: Line) {
        self.known = self.known.take().filter(|known| other.known.as_ref() == Some(known));
        self.sources.extend(other.sources);
    }

    /// The line at the start of any round of a loop that starts on this one.
    pub fn enter_loop(&mut self, place: Span, learnt: &Learnt) {
        self.known = self.known.take().filter(|_| !learnt.uneven.contains(&place));
        self.sources.insert(place);
    }

    /// From the line at the end of a round, that after the loop. `start` is what [`Line::enter_loop`] made.
    pub fn leave_loop(&mut self, start: Line, place: Span, learnt: &mut Learnt) {
        if start.known.is_some() && start.known != self.known {
            learnt.uneven.insert(place);
        }
        if learnt.tracked.contains(&place) {
            learnt.tracked.extend(&self.sources);
        }
        self.merge(start);
    }
}
