//! The files that a subject is made of.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Severity, Source, Span, World};
use motet_ir::{Metamodel, Unit};
use motet_search::Subject;

/// Each file once, in the order of first use.
#[derive(Default)]
pub struct SubjectFiles {
    /// What is mutated: a program's code, or a metamodel's declarations and constraints.
    pub own: Vec<Arc<Source>>,
    /// The identities of those, and of a program's metamodels and their constraints.
    used: Vec<PathBuf>,
}

impl SubjectFiles {
    pub fn of(world: &World, subject: &dyn Subject) -> Self {
        let (space, steps, mut files) = (subject.space(), subject.steps(), SubjectFiles::default());
        let packages = |metamodel: &Metamodel| {
            metamodel.packages.iter().map(|&it| space.base.span(space.base.schema()[it].object)).collect::<Vec<_>>()
        };
        let metamodels = steps.iter().flat_map(|step| &step.setting.metamodels);
        let metamodels = space.inputs.iter().map(|free| &free.metamodel).chain(metamodels);
        let outputs = subject.outputs();
        let constraints = space.inputs.iter().map(|free| &*free.constraints).chain(outputs.iter().map(|it| it.1));
        let invariants = constraints.flatten().flat_map(|unit| &unit.functions).map(|function| function.span);
        metamodels.flat_map(packages).chain(invariants).for_each(|span| files.add(world, span, steps.is_empty()));
        for function in subject.units().into_iter().flat_map(Unit::all_functions) {
            let mut spans = vec![function.span];
            function.body.walk(&mut |expr| spans.push(expr.span));
            spans.dedup_by_key(|span| span.file);
            spans.into_iter().for_each(|span| files.add(world, span, true));
        }
        files
    }

    fn add(&mut self, world: &World, span: Span, is_own: bool) {
        let Some(source) = world.source(span.file) else { return };
        if let Some(place) = source.embedded_at {
            return self.add(world, place, is_own);
        }
        if self.own.iter().all(|known| known.id != source.id) && !self.uses(world, &source.path) {
            self.used.push(world.files.identity(&source.path));
            self.own.extend(is_own.then_some(source));
        }
    }

    pub fn uses(&self, world: &World, path: &Path) -> bool {
        self.used.contains(&world.files.identity(path))
    }
}

/// The OCL of the invariants that stand in the annotations of a metamodel's file.
pub(crate) fn annotated_invariants(world: &World, subject: &dyn Subject, file: &Source) -> Vec<Arc<Source>> {
    let mut found = Vec::new();
    for unit in subject.space().inputs.iter().flat_map(|free| free.constraints.iter()) {
        let invariants = unit.constraints.contexts.iter().flat_map(|context| &context.invariants);
        for check in invariants.filter(|it| it.severity == Severity::Error).map(|invariant| &unit[invariant.check]) {
            let mut code = None;
            let is_its = |source: &Arc<Source>| source.embedded_at == Some(check.span) && check.span.file == file.id;
            check.body.walk(&mut |expr| code = code.take().or_else(|| world.source(expr.span.file).filter(is_its)));
            found.extend(code);
        }
    }
    found
}
