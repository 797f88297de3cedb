//! Finding a metamodel's faults: classes that can have no instance, and invariants that contradict or repeat others.

use indexmap::IndexMap;
use motet_base::{Diagnostic, World, listed};
use motet_model::{ClassId, Schema};
use rayon::prelude::*;

use crate::check::{Finding, Report, What};
use crate::find::{Absence, is_in_files, with_premises};
use crate::generate::boundary::{Law, laws};
use crate::generate::objective::{Instance, Trait, concrete_classes};
use crate::solve::{Premise, Scope};
use crate::{Ending, Options, Sampler, Space, Tally};

/// Checks the metamodel of a space's first input. Objects may be loose, since any model that EMF accepts refutes a
/// finding.
pub fn lint(space: &Space, world: &World, options: &Options) -> Report {
    let options = &options.loose();
    let (findings, unknown, ending) = (Vec::new(), Vec::new(), Ending::Exhausted);
    // The empty model is the first that is looked at.
    let report = Report { findings, routes: Vec::new(), unknown, tally: Tally { runs: 1, ..Tally::default() }, ending };
    let mut linter = Linter { sampler: Sampler::new(space, &[]), world, options, report };
    linter.check_classes();
    linter.check_invariants();
    linter.report.findings.sort_by_key(|finding| (finding.what, finding.diagnostic.span));
    Report { ending: options.stop().unwrap_or(ending), ..linter.report }
}

struct Linter<'a> {
    sampler: Sampler<'a>,
    world: &'a World,
    options: &'a Options,
    report: Report,
}

impl Linter<'_> {
    fn check_classes(&mut self) {
        let (space, schema) = (self.sampler.space, self.sampler.space.base.schema());
        let classes = space.inputs.first().map(|free| concrete_classes(&space.base, free)).unwrap_or_default();
        let seek =
            |class| (class, Instance { input: 0, has: Trait::Class(class) }.seek(&self.sampler, self.options).err());
        let needs_java = |premise: &Premise| matches!(*premise, Premise::LowerBound(feature) if !is_in_files(schema, &schema[feature]));
        let mut by_cause = IndexMap::<Vec<Premise>, (Scope, Vec<ClassId>)>::new();
        let mut undecided = IndexMap::<String, Vec<ClassId>>::new();
        for (class, absence) in classes.into_par_iter().map(seek).collect::<Vec<_>>() {
            let reason = match absence {
                None => {
                    self.report.tally.runs += 1;
                    continue;
                }
                Some(Absence::None(_, Some(conflict))) if conflict.iter().any(needs_java) => {
                    "a required feature gets its value from Java code, if at all".into()
                }
                Some(Absence::None(scope, Some(conflict))) => {
                    by_cause.entry(conflict).or_insert((scope, Vec::new())).1.push(class);
                    continue;
                }
                Some(Absence::None(scope, None)) => {
                    format!("there is none within {scope}, for no reason that was found")
                }
                Some(Absence::Unknown(reason)) => reason,
            };
            undecided.entry(reason).or_default().push(class);
        }
        // A class that needs one with no instance has that one's conflict within its own.
        by_cause.sort_by(|a, _, b, _| a.len().cmp(&b.len()));
        let mut causes = Vec::<(Vec<Premise>, Scope, Vec<ClassId>)>::new();
        for (conflict, (scope, classes)) in by_cause {
            let is_part = |known: &[Premise]| !known.is_empty() && known.iter().all(|it| conflict.contains(it));
            match causes.iter_mut().find(|cause| is_part(&cause.0)) {
                Some(cause) => cause.2.extend(classes),
                None => causes.push((conflict, scope, classes)),
            }
        }
        causes.iter().for_each(|(conflict, scope, classes)| self.no_instance(classes, *scope, conflict));
        for (reason, classes) in undecided {
            let message = format!("it is not known whether {} can have an instance", class_names(schema, &classes));
            let span = space.base.span(schema[classes[0]].object);
            self.report.unknown.push(Diagnostic::warning(span, message).with_note(reason));
        }
    }

    fn no_instance(&mut self, classes: &[ClassId], scope: Scope, conflict: &[Premise]) {
        let store = &self.sampler.space.base;
        let (class, invariants) = (&store.schema()[classes[0]], invariants(conflict));
        let why = match &invariants[..] {
            [] => String::new(),
            [only] if conflict.len() == 1 => format!(": the invariant {only} cannot hold"),
            [only] => format!(": the invariant {only} contradicts the multiplicities"),
            several => format!(": the invariants {} contradict each other", listed(several)),
        };
        let message = format!("`{}` can have no instance{why}", class.name);
        let mut diagnostic = Diagnostic::warning(store.span(class.object), message)
            .with_note(format!("within {scope}, no model with one meets all of these:"));
        diagnostic = with_premises(diagnostic, self.world, store, conflict);
        if classes.len() > 1 {
            diagnostic.notes.push(format!("the same holds of {}", class_names(store.schema(), &classes[1..])));
        }
        self.add(What::Dead, diagnostic, format!("class {}", class.name));
    }

    fn check_invariants(&mut self) {
        let (space, sampler, options) = (self.sampler.space, &self.sampler, self.options);
        let store = &space.base;
        // An invariant of a class with no instance holds for want of one.
        let absence =
            |law: Law| Some((law, law.boundary(sampler, Some(law.example(sampler, options).ok()?), options).err()));
        let results: Vec<_> = laws(sampler.space).into_par_iter().filter_map(absence).collect();
        let mut repeats = Vec::new();
        // Of two that imply each other, the later is the repeat.
        for (law, absence) in results.into_iter().rev() {
            match absence {
                None => self.report.tally.runs += 1,
                // With no premise in the way, it may just be the scope that keeps it from being broken.
                Some(Absence::None(scope, Some(conflict))) if !conflict.is_empty() => {
                    if conflict.iter().any(|premise| repeats.contains(premise)) {
                        continue;
                    }
                    repeats.push(Premise::Invariant(law.name, law.span));
                    let others = invariants(&conflict);
                    let others = if others.is_empty() { "the multiplicities".into() } else { listed(&others) };
                    let diagnostic = Diagnostic::warning(law.span, format!("`{}` follows from {others}", law.name))
                        .with_note(format!("within {scope}, no model breaks it that meets these:"));
                    let diagnostic = with_premises(diagnostic, self.world, store, &conflict);

                    self.add(What::Static, diagnostic, format!("invariant {}", law.title(store.schema())));
                }
                Some(Absence::None(..)) => {}
                Some(Absence::Unknown(reason)) => {
                    let message = format!("it is not known whether `{}` follows from the other constraints", law.name);
                    self.report.unknown.push(Diagnostic::warning(law.span, message).with_note(reason));
                }
            }
        }
    }

    fn add(&mut self, what: What, diagnostic: Diagnostic, subject: String) {
        let key = format!("{} {subject}", what.name());
        self.report.findings.push(Finding { what, diagnostic, shown: None, key });
    }
}

/// The first few names.
pub(crate) fn class_names(schema: &Schema, classes: &[ClassId]) -> String {
    const MOST: usize = 6;
    let mut names: Vec<_> = classes.iter().take(MOST).map(|&class| format!("`{}`", schema[class].name)).collect();
    names.extend((classes.len() > MOST).then(|| format!("{} more", classes.len() - MOST)));
    listed(names)
}

fn invariants(conflict: &[Premise]) -> Vec<String> {
    let name =
        |premise: &Premise| if let Premise::Invariant(name, _) = premise { Some(format!("`{name}`")) } else { None };
    conflict.iter().filter_map(name).collect()
}
