//! `tool(name)`: what an outside command makes of the generated files.

use motet_ir::CollectionKind::Sequence;
use motet_ir::{Outcome, Value};
use motet_ocl::StaticType;
use motet_project::ToolRun;
use motet_text::junit::{self, TestCase};

use super::values::{collection, tuple, tuple_type};
use super::{Complaint, Generated, Spot};
use crate::excerpt;

const TOOL: [&str; 6] = ["name", "succeeded", "status", "stdout", "stderr", "tests"];
const TEST: [&str; 5] = ["className", "name", "outcome", "passed", "message"];

pub(super) fn tool_type() -> StaticType {
    use StaticType::{Boolean, Integer, String};
    let test = tuple_type(TEST, [String, String, String, Boolean, String]);
    tuple_type(TOOL, [String, Boolean, Integer, String, String, StaticType::collection(Sequence, test)])
}

#[derive(Clone)]
pub(super) struct Ran {
    run: ToolRun,
    tests: Vec<TestCase>,
}

impl Ran {
    fn failed_tests(&self) -> impl Iterator<Item = &TestCase> {
        self.tests.iter().filter(|test| test.outcome == junit::Outcome::Failed)
    }

    fn has_succeeded(&self) -> bool {
        self.run.status == Some(0) && self.failed_tests().next().is_none()
    }

    fn value(&self, is_lenient: bool) -> Value {
        let ToolRun { name, status, stdout, stderr, .. } = &self.run;
        let test = |TestCase { class, name, outcome, message }: &TestCase| {
            let passed = (*outcome == junit::Outcome::Passed).into();
            tuple(TEST, [(&**class).into(), (&**name).into(), outcome.name().into(), passed, (&**message).into()])
        };
        let [name, stdout, stderr] = [name, stdout, stderr].map(|text| Value::from(text.as_str()));
        let tests = collection(Sequence, self.tests.iter().map(test));
        tuple(TOOL, [name, (is_lenient || self.has_succeeded()).into(), (*status).into(), stdout, stderr, tests])
    }
}

impl Generated {
    pub(super) fn tool(&mut self, name: &str) -> Outcome {
        let ran = match self.tools.get(name) {
            Some(ran) => ran.clone(),
            None => {
                let run = self.workbench.run(name, &self.files, self.limits)?;
                let reports = run.reports.iter().chain([&run.stdout]);
                let ran = Ran { tests: reports.flat_map(|report| junit::cases(report, self.limits)).collect(), run };
                self.tools.insert(name.into(), ran.clone());
                ran
            }
        };
        if !ran.has_succeeded() {
            self.complain(self.complaint(&ran));
        }
        Ok(ran.value(self.is_lenient))
    }

    fn complaint(&self, ran: &Ran) -> Complaint {
        let ToolRun { name, status, stdout, stderr, .. } = &ran.run;
        let line = |test: &TestCase| format!("{}.{}: {}", test.class, test.name, test.message);
        let failed: Vec<_> = ran.failed_tests().map(line).collect();
        if !failed.is_empty() {
            let message = format!("{} of the {} tests that `{name}` ran failed", failed.len(), ran.tests.len());
            return Complaint { message, spot: None, notes: vec![excerpt::listing("they are:", failed)] };
        }
        let how = status.map_or("is ended by a signal".into(), |status| format!("exits with status {status}"));
        let said: Vec<_> = stderr.trim().lines().chain(stdout.trim().lines()).collect();
        let notes = (!said.is_empty()).then(|| excerpt::listing("it says:", said.iter().map(|&line| line.into())));
        let spot = said.iter().find_map(|line| self.spot_named_in(line));
        Complaint { message: format!("the tool `{name}` {how}"), spot, notes: notes.into_iter().collect() }
    }

    /// The line of a generated file that a message names as `path:line`.
    fn spot_named_in(&self, message: &str) -> Option<Spot> {
        let message = message.replace(std::path::MAIN_SEPARATOR, "/");
        let named = self.files.iter().filter_map(|(path, text)| {
            let (_, rest) = message.split_once(&format!("{path}:"))?;
            let number: usize = rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
            let line = text.split_inclusive('\n').nth(number.checked_sub(1)?)?;
            let start = text.split_inclusive('\n').take(number).map(str::len).sum::<usize>() - line.trim_start().len();
            Some(Spot { path: path.clone(), bytes: start..start + line.trim().len() })
        });
        named.max_by_key(|spot| spot.path.len())
    }
}
