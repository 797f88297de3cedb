//! Text that depends on the order of a Set. Eclipse keeps a Set of objects by their addresses, so that order changes
//! from run to run.
//!
//! The generator runs again with every such Set in the order of its objects, and with every one in the opposite order.
//! If the texts differ, the Sets are turned round at one place at a time. Each expression sorts what it gives anew, so
//! this has an effect only at the last one before the order is looked at, and a cause is reported once.

use indexmap::IndexSet;
use motet_base::{Diagnostic, Span};
use motet_engine::{Capture, Observer};
use motet_ir::{Equality, Expr, Unit, Value};
use motet_model::Store;

use crate::compare::Line;
use crate::{Subject, Trial};

/// Sorts each Set or Bag of objects that the program's own expressions give.
struct Sorter<'a> {
    /// The Sets of a metamodel's derivations stand for generated Java code, whose lists have a fixed order.
    definitions: &'a Unit,
    is_reversed: &'a dyn Fn(Span) -> bool,
    places: IndexSet<Span>,
}

impl Observer for Sorter<'_> {
    fn wants_values(&self) -> bool {
        true
    }

    fn value(&mut self, _: &Store, expr: &Expr, value: &Value) {
        // Epsilon's Sets keep the order of insertion.
        let Value::Collection(set) = value else { return };
        let is_hashed = !set.kind.is_ordered() && set.equality == Equality::Ocl && set.len() > 1;
        if !is_hashed
            || set.items().iter().all(|item| item.as_object().is_none())
            || expr.span.is_none()
            || self.definitions.functions.iter().any(|function| function.span.contains(expr.span))
        {
            return;
        }
        self.places.insert(expr.span);
        set.edit(|items| {
            items.make_mut().sort_by_key(Value::as_object);
            if (self.is_reversed)(expr.span) {
                items.make_mut().reverse();
            }
        });
    }
}

/// A warning for each Set whose order changes the text of a generator's run.
pub(super) fn dependences(subject: &dyn Subject, trial: &mut Trial) -> Vec<Diagnostic> {
    let output = &trial.run.output;
    let has_text = !output.files.is_empty() || !output.printed.is_empty();
    if !has_text || !subject.outputs().is_empty() || subject.has_black_box() {
        return Vec::new();
    }
    let mut rerun = |is_reversed: &dyn Fn(Span) -> bool| {
        let space = subject.space();
        let mut sorter = Sorter { definitions: &space.definitions, is_reversed, places: IndexSet::new() };
        let run = subject.run(&mut trial.input.clone(), &mut space.models.clone(), trial.limits, &mut sorter);
        trial.run.steps = trial.run.steps.saturating_add(run.steps);
        (run.outcome.ok().map(|()| run.output), sorter.places)
    };
    let (Some(sorted), places) = rerun(&|_| false) else { return Vec::new() };
    let mut change = |is_reversed: &dyn Fn(Span) -> bool| first_change(&sorted, &rerun(is_reversed).0?);
    // A Java service may give something else each time.
    if places.is_empty() || change(&|_| true).is_none() || change(&|_| false).is_some() {
        return Vec::new();
    }
    let warning = |place| {
        let note = change(&|span| span == place)?;
        let message = "the text depends on the order of this Set, which varies from run to run in Eclipse";
        Some(Diagnostic::warning(place, message).with_note(note).with_help("put it in order with `sortedBy`"))
    };
    places.into_iter().filter_map(warning).collect()
}

/// Where two outputs first differ, in words.
fn first_change(one: &Capture, other: &Capture) -> Option<String> {
    let in_text = |name: &str, one: &str, other: &str| {
        let Line { number, texts } = Line::first_between(one, other)?;
        let [one, other] = texts.map(Option::unwrap_or_default);
        Some(format!("line {number} of {name} may be {:?} or {:?}", one.trim_end(), other.trim_end()))
    };
    let in_file = |path: &String| match one.files.get(path).zip(other.files.get(path)) {
        Some((one, other)) => in_text(&format!("`{path}`"), one, other),
        None => Some(format!("`{path}` may be written or not")),
    };
    let in_files = one.files.keys().chain(other.files.keys()).find_map(in_file);
    in_files.or_else(|| in_text("what is printed", &one.printed, &other.printed))
}
