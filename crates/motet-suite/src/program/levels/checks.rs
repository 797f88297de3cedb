//! The clauses and designs that judge generated text, and the template lines that they find fault with.

use motet_base::{Diagnostic, Result, Span};
use motet_ir::Value;
use motet_notation::Scope;
use motet_ocl::syntax::Expr;

use super::attempt::Attempt;
use super::cell::checks_designs;
use super::design::{self, Design};
use crate::covering::Declared;
use crate::generated::{Check, Complaint, Generated};
use crate::library::Home;
use crate::origins::{Origins, Tracer};
use crate::program::oracle::{Expectation, Oracle};
use crate::result::Findings;
use crate::stage::Scene;
use crate::syntax::{ClauseKind, Given, Level, Test};

/// Of what the parsers and tools found during one clause, so many are shown.
const MOST_COMPLAINTS: usize = 3;

pub(in crate::program) struct TextChecks<'a> {
    clauses: Vec<(Level, Check)>,
    designs: Vec<Design<'a>>,
    /// `textual`, or none in a test that has no suites.
    level_of_designs: Option<Level>,
}

/// What a failed check is to be explained with. The run is traced when the first complaint needs that.
struct Blame<'a> {
    oracle: &'a Oracle<'a>,
    input: &'a Scene,
    traced: Option<(Origins, Scene)>,
}

impl<'a> TextChecks<'a> {
    /// An `assert` is taken to speak of generated text only if it is no plain OCL, since the solver cannot follow text.
    pub fn assertion(expr: &Expr, scope: Scope) -> Result<Expectation<'a>> {
        Expectation::plain(expr, scope).or_else(|plain| {
            // The reading that gets further has the error that is meant.
            let likelier = |other: Diagnostic| if other.span.end > plain.span.end { other } else { plain };
            Check::new(expr, scope, false).map(Expectation::HoldsOfText).map_err(likelier)
        })
    }

    pub fn new(oracle: &Oracle, home: Home<'a>, test: &Test) -> Result<Self> {
        let (stage, mut clauses, mut is_covering) = (oracle.stage, Vec::new(), false);
        let all: Vec<_> = stage.setting.model_ids().collect();
        for clause in &test.body.clauses {
            is_covering |= matches!(clause.kind, ClauseKind::Given(_, Given::Covering(_)));
            if let ClauseKind::Level(level, expr) = &clause.kind {
                clauses.push((*level, Check::new(expr, stage.scope(&all, &oracle.names), test.member.is_some())?));
            }
        }
        let read = stage.sources();
        let declared =
            Declared::seen_from(home, test.subject.name).designs.into_iter().filter(|_| checks_designs(test));
        let designs =
            declared.map(|(check, syntax)| Design::new(stage, &read, check, syntax)).collect::<Result<_>>()?;
        let level_of_designs = (is_covering || !clauses.is_empty()).then_some(Level::Textual);
        Ok(TextChecks { clauses, designs, level_of_designs })
    }

    /// The clauses of a level, or without one the `assert`s that speak of generated text.
    fn at<'s>(&'s self, oracle: &'s Oracle, level: Option<Level>) -> impl Iterator<Item = &'s Check> {
        let own = self.clauses.iter().filter(move |(own, _)| Some(*own) == level).map(|(_, check)| check);
        own.chain(oracle.expectations.iter().filter_map(move |(expectation, _)| match expectation {
            Expectation::HoldsOfText(check) if level.is_none() => Some(check),
            _ => None,
        }))
    }

    fn designs_at(&self, level: Option<Level>) -> &[Design<'a>] {
        if level == self.level_of_designs { &self.designs } else { &[] }
    }

    pub fn is_empty(&self, oracle: &Oracle) -> bool {
        self.clauses.is_empty() && !self.has_any(oracle, None)
    }

    pub fn has_any(&self, oracle: &Oracle, level: Option<Level>) -> bool {
        self.at(oracle, level).next().is_some() || !self.designs_at(level).is_empty()
    }

    pub fn call_tools(&self, oracle: &Oracle, level: Option<Level>) -> bool {
        self.at(oracle, level).any(Check::calls_tools)
    }

    /// The findings of the run, and if that went well, those of a level.
    pub(super) fn judge(
        &self,
        oracle: &Oracle,
        level: Option<Level>,
        input: &Scene,
        Attempt { scene, generated, findings }: &mut Attempt,
    ) -> Result<Findings> {
        // The run's warnings are told at the first level only.
        let mut findings = Findings { warnings: std::mem::take(&mut findings.warnings), ..findings.clone() };
        if !findings.failures.is_empty() {
            return Ok(findings);
        }
        let mut blame = Blame { oracle, input, traced: None };
        for check in self.at(oracle, level) {
            let Some(failure) = check.run(oracle.stage, scene, generated)? else { continue };
            let complaints = generated.complaints.iter().take(MOST_COMPLAINTS);
            let mut causes: Vec<_> = complaints.map(|complaint| blame.explain(complaint, generated)).collect();
            if !causes.is_empty() && check.holds_but_for_complaints(oracle.stage, scene, generated) {
                // The values of the clause's parts would add nothing.
                causes = causes.into_iter().map(|cause| cause.or_at(failure.span)).collect();
            } else {
                causes.push(failure);
            }
            for diagnostic in causes {
                findings.failures.extend(Some(diagnostic).filter(|it| !findings.failures.contains(it)));
            }
        }
        let designs = self.designs_at(level);
        if designs.is_empty() {
            return Ok(findings);
        }
        let (mut input, spaced) = (input.clone(), design::spaced(&generated.files));
        for design in designs {
            match design.breach(oracle.stage, &mut input, &generated.files, &spaced) {
                Ok(None) => {}
                Ok(Some((failure, nearest))) => {
                    findings.failures.push(failure);
                    findings.failures.extend(nearest.map(|nearest| blame.explain(&nearest, generated)));
                }
                Err(fault) => findings.absorb(fault)?,
            }
        }
        Ok(findings)
    }
}

impl Blame<'_> {
    /// A complaint, at the place of the template that wrote what it is about.
    fn explain(&mut self, complaint: &Complaint, generated: &Generated) -> Diagnostic {
        let mut diagnostic = Diagnostic::error(Span::NONE, &complaint.message);
        if let Some((spot, text)) = complaint.spot.as_ref().and_then(|it| Some((it, generated.files.get(&it.path)?))) {
            let (world, path) = (self.oracle.stage.world(), Some(spot.path.as_str()).filter(|_| !generated.is_unfiled));
            let (origins, scene) = self.traced();
            if let Some(origin) = origins.of(world, path, text, spot.bytes.clone()) {
                let element = origin.element.map(|element| {
                    let place = world.location(scene.store.span(element)).map(|place| format!(", {place}"));
                    format!(" for {}{}", Value::from(element).describe(&scene.store), place.unwrap_or_default())
                });
                diagnostic =
                    diagnostic.or_at(origin.span).with_label(format!("written here{}", element.unwrap_or_default()));
            }
            diagnostic.notes.push(spot.shown(text));
        }
        diagnostic.notes.extend_from_slice(&complaint.notes);
        diagnostic
    }

    /// Watching slows a run down, so only a failure pays for it, by being run again.
    fn traced(&mut self) -> &(Origins, Scene) {
        self.traced.get_or_insert_with(|| {
            let (mut scene, mut tracer) = (self.input.clone(), Tracer::default());
            let Scene { store, models, named } = &mut scene;
            if self.oracle.subject.steps.iter().any(|step| step.unit().is_some()) {
                let _ = self.oracle.execute(store, models, named, &mut self.oracle.surroundings(), Some(&mut tracer));
            }
            (tracer.finish(), scene)
        })
    }
}
