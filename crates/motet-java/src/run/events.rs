//! What `Runner.java` tells, as outcomes and diagnostics at places in the sources.

use std::process::ExitStatus;
use std::time::Duration;

use motet_base::{Diagnostic, Frame, Result, Span};
use rustc_hash::FxHashMap;

use super::{Outcome, Verdict};
use crate::plan::{Case, Plan};
use crate::sources::File;
use crate::syntax::simple_name;
use crate::weave::Unit;

/// A test, or a class of tests, that has started.
struct Started<'e> {
    class: &'e str,
    method: &'e str,
    shown: &'e str,
}

struct Reader<'p, 's> {
    plan: &'p Plan<'s>,
    cases: FxHashMap<(&'p str, &'p str), &'p Case<'s>>,
    /// By the binary names of their classes.
    files: FxHashMap<String, &'s File>,
}

pub(super) fn read(
    plan: &Plan,
    units: &[Unit],
    events: &str,
    status: ExitStatus,
) -> Result<Vec<Outcome>, Vec<Diagnostic>> {
    let reader = Reader::new(plan);
    let (mut outcomes, mut errors, mut under_way) = (Vec::new(), Vec::new(), Vec::new());
    let mut last = Diagnostic::plain(format!("the JVM ends during this test ({status})"));
    let lines: Vec<_> = events.lines().map(|line| line.replace('\0', "\n")).collect();
    for line in &lines {
        match Vec::from_iter(line.split('\t')).as_slice() {
            ["done"] => return if errors.is_empty() { Ok(outcomes) } else { Err(errors) },
            ["error", unit, position, message] => {
                let unit = unit.parse().ok().and_then(|index: usize| units.get(index));
                errors.push(compile_error(unit, position.parse().unwrap_or_default(), message));
            }
            &["start", class, method, shown] => under_way.push(Started { class, method, shown }),
            ["left", ..] => drop(under_way.pop()),
            ["late", _, message, stack @ ..] => {
                let late = reader.failure(message, stack);
                last = late.with_help("if this is meant, raise the limit with `--timeout`");
            }
            [verdict, nanoseconds, message, stack @ ..] => {
                let Some(mut outcome) = under_way.pop().and_then(|started| reader.outcome(&started)) else {
                    errors.extend((*verdict == "failed").then(|| reader.failure(message, stack)));
                    continue;
                };
                outcome.duration = Duration::from_nanos(nanoseconds.parse().unwrap_or_default());
                match *verdict {
                    "skipped" => (outcome.verdict, outcome.remark) = (Verdict::Skipped, Some((*message).into())),
                    "failed" => outcome.fail(reader.failure(message, stack)),
                    _ => {}
                }
                outcomes.push(outcome);
            }
            _ => {}
        }
    }
    let Some(mut outcome) = under_way.last().and_then(|started| reader.outcome(started)) else {
        return Err(vec![Diagnostic::plain(format!("the JVM ends outside any test ({status})"))]);
    };
    outcome.fail(last.with_note("no test after it was run"));
    outcomes.push(outcome);
    Ok(outcomes)
}

impl Outcome {
    fn fail(&mut self, failure: Diagnostic) {
        let note = self.remark.as_ref().map(|origin| {
            format!("`{}` breaks a test that was {origin}", self.name.split(" / ").next().unwrap_or_default())
        });
        let mut failure = failure.or_at(self.span);
        failure.notes.extend(note);
        (self.verdict, self.failure) = (Verdict::Failed, Some(failure));
    }
}

impl<'p, 's> Reader<'p, 's> {
    fn new(plan: &'p Plan<'s>) -> Self {
        let cases = plan.cases.iter().map(|case| ((case.driver.0.as_str(), case.driver.1.as_str()), case)).collect();
        let of_tests = plan.test_ids().map(|id| (plan.code(id).class.clone(), plan.code(id).file));
        let files = plan.classes.all.iter().map(|class| (class.binary_name(), class.file)).chain(of_tests).collect();
        Reader { plan, cases, files }
    }

    /// That of a pass. None for what is no class of the sources, such as one of JUnit's engines.
    fn outcome(&self, Started { class, method, shown }: &Started) -> Option<Outcome> {
        let passed = |name, file: &File, span, remark| Outcome {
            name,
            file: file.source.id,
            span,
            verdict: Verdict::Passed,
            remark,
            failure: None,
            duration: Duration::ZERO,
        };
        if let Some(case) = self.cases.get(&(*class, *method)) {
            return Some(passed(case.name(), case.file, case.span, case.is_inherited.then(|| case.origin.clone())));
        }
        let classes = &self.plan.classes;
        let id = classes.named(class).or_else(|| classes.named(&class.replace('$', ".")))?;
        let mut members = classes.lineage(id).into_iter().flat_map(|id| &classes[id].syntax.members);
        let span = members
            .find(|member| member.name == *method)
            .map_or(classes[id].syntax.name_span, |member| member.name_span);
        let is_case = !method.is_empty() && !shown.starts_with(method);
        let parts = [Some(classes[id].name.as_str()), (!method.is_empty()).then_some(method), is_case.then_some(shown)];
        Some(passed(Vec::from_iter(parts.into_iter().flatten()).join(" / "), classes[id].file, span, None))
    }

    /// A stack has a class, a method and a line for each call. Those outside the sources are left out.
    fn failure(&self, message: &str, stack: &[&str]) -> Diagnostic {
        let frame = |call: &[&str]| {
            let mut outer = std::iter::successors(Some(call[0]), |class| Some(class.rsplit_once('$')?.0));
            let span = line_span(outer.find_map(|class| self.files.get(class))?, call[2].parse().ok()?)?;
            let method = call[1].trim_start_matches("lambda$").split('$').next().unwrap_or_default();
            (call[1] != "new$").then(|| Frame { caller: format!("{}.{method}", simple_name(call[0])), span })
        };
        let mut frames = stack.chunks_exact(3).filter_map(frame);
        let message = message
            .strip_prefix("org.opentest4j.AssertionFailedError")
            .map_or(message.into(), |rest| format!("an assertion fails{rest}"));
        let mut failure = with_details(frames.next().map_or(Span::NONE, |frame| frame.span), &message);
        failure.stack = frames.collect();
        failure
    }
}

/// A line without its indentation.
fn line_span(file: &File, number: usize) -> Option<Span> {
    let (source, mut low, mut high) = (&file.source, 0, file.source.text.len());
    while low < high {
        let middle = (low + high) / 2;
        if source.line_at(middle).0 < number { low = middle + 1 } else { high = middle }
    }
    let (found, line) = source.line_at(low);
    (found == number).then(|| source.span(line.end - source.text[line.clone()].trim_start().len()..line.end))
}

/// The position counts UTF-16 units of the woven text.
fn compile_error(unit: Option<&Unit>, position: usize, message: &str) -> Diagnostic {
    let place = |unit: &Unit| {
        let mut units = 0;
        let is_reached = |c: char| {
            units += c.len_utf16();
            units > position
        };
        let offset = unit.text.find(is_reached).unwrap_or(unit.text.len());
        let rest = unit.file.source.span(unit.edits.as_ref()?.origin(offset)..unit.file.source.text.len());
        let token = crate::lexer::lex(unit.file.text(rest), rest).next();
        Some(token.map_or(rest, |token| token.span))
    };
    with_details(unit.and_then(place).unwrap_or(Span::NONE), message)
}

/// The first line is the message, and the others are a note.
fn with_details(span: Span, text: &str) -> Diagnostic {
    let mut lines = text.lines().map(str::trim);
    let mut error = Diagnostic::error(span, lines.next().unwrap_or_default());
    error.notes.extend(Some(Vec::from_iter(lines).join("\n")).filter(|details| !details.is_empty()));
    error
}
