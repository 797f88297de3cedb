//! Faults that need no input: unknown names and wrong types.
//!
//! Inference gives each expression a [`Guess`](guess::Guess) that covers all its values. Code is faulty if the library
//! itself refuses a sample of every sort of value in the guess, for a reason that holds for the whole sort.

mod bench;
mod calls;
mod cells;
mod entries;
mod expr;
mod features;
mod guess;
mod library;
mod narrowing;
mod rules;

use motet_base::{Diagnostic, Limits};
use motet_engine::{Capture, Machine};
use motet_ir::{Model, ModelSlot, Setting, Unit};
use motet_model::Store;

use super::{Finding, What};
use crate::Subject;
use bench::Bench;
use cells::Inference;

/// What fails in a subject's programs whenever it is reached, in the order of the text.
pub fn faults(subject: &dyn Subject) -> Vec<Diagnostic> {
    let definitions = &subject.space().definitions;
    let steps = subject.steps();
    // A chain's input may never lead to the fault of a later step, so that takes a witness.
    let programs = steps
        .iter()
        .take(if subject.as_chain().is_some() { 1 } else { usize::MAX })
        .filter_map(|step| Some((step.unit?, step.setting)));
    let mut faults: Vec<_> = programs.flat_map(|(unit, setting)| infer(unit, setting, definitions)).collect();
    faults.sort_by_key(|fault| fault.span);
    faults.dedup_by_key(|fault| fault.span);
    faults
}

/// Adds the faults that no witness shows yet.
pub(super) fn add(subject: &dyn Subject, findings: &mut Vec<Finding>) {
    let witnessed = findings.iter().filter(|finding| finding.what == What::Error);
    let shown: Vec<_> = witnessed.map(|finding| finding.diagnostic.span).collect();
    let new = faults(subject).into_iter().filter(|fault| !shown.contains(&fault.span));
    findings.extend(new.map(|diagnostic| Finding { what: What::Static, diagnostic, shown: None, key: String::new() }));
}

fn infer(unit: &Unit, setting: &Setting, definitions: &Unit) -> Vec<Diagnostic> {
    let (mut store, mut host) = (Store::new(setting.schema.clone()), Capture::default());
    let model =
        |slot: &ModelSlot| Model { name: slot.name, role: slot.role, resource: store.add_resource(&slot.name, None) };
    let models: Vec<_> = setting.models.iter().map(model).collect();
    let machine = Machine::new(&mut store, &models, &mut host, Limits::default());
    Inference::new(unit, Bench::new(machine, unit, setting, definitions)).run()
}
