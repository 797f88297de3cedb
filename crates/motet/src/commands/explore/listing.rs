//! Paths as text.

use motet_base::{Diagnostic, World, counted};
use motet_explore::{Event, MOST_PATHS, Path, RulePaths, Trail, conjunction};
use motet_model::Schema;
use motet_search::Space;

use crate::console::Console;
use crate::witness::witness_text;

const STEPS_IN_A_LINE: usize = 8;

pub fn show(console: &Console, name: &str, space: &Space, rules: &[RulePaths]) {
    let (world, mut number, mut reported) = (&*console.world, 0, Vec::new());
    for rule in rules {
        let place = world.location(rule.span).map(|place| format!(" ({}:{})", place.path.display(), place.line));
        let paths = match rule.paths.len() {
            _ if rule.is_cover => {
                format!("more than {MOST_PATHS} paths, of which these {} cover its branches", rule.paths.len())
            }
            0 if rule.unknown.is_empty() => "no valid input within the scope makes it fire".into(),
            count => counted(count, "path"),
        };
        console.print(&format!("{}{}: {paths}\n\n", rule.name, place.unwrap_or_default()));
        for path in &rule.paths {
            number += 1;
            console.print(&format!("  path {number}\n{}\n", body(world, space, path)));
            report_faults(console, path, &format!("path {number}"), &mut reported);
        }
        for why in &rule.unknown {
            console.report(why);
            console.tell("\n");
        }
    }
    let total = |count: &dyn Fn(&RulePaths) -> usize| rules.iter().map(count).sum::<usize>();
    if number == 0 && total(&|rule| rule.infeasible) > 0 {
        console.tell("help: `motet check` on the source metamodel tells why a class can have no instance\n");
    }
    let mut line = format!("{name}: {} in {}", counted(number, "path"), counted(rules.len(), "rule"));
    line += &format!("; {} infeasible, {} unknown", total(&|rule| rule.infeasible), total(&|rule| rule.unknown.len()));
    match total(&|rule| rule.paths.iter().filter(|path| !path.faults.is_empty()).count()) {
        0 => console.print(&format!("{line}\n")),
        faulty => console.print(&format!("{line}; {faulty} with a fault\n")),
    }
}

/// A fault is shown in full for the first path that has it.
pub fn report_faults(console: &Console, path: &Path, title: &str, reported: &mut Vec<Diagnostic>) {
    let on_path = |fault: &Diagnostic| {
        fault.clone().with_note(format!("on {title}, of `{}`, with its test model", path.trail.rule))
    };
    let remark = path.remark.iter().map(|remark| {
        remark.clone().into_warning().with_note(format!("the test model of {title} stops here; no other was found"))
    });
    for diagnostic in path.faults.iter().map(on_path).chain(remark) {
        if reported.iter().all(|it| (it.span, it.severity) != (diagnostic.span, diagnostic.severity)) {
            console.report(&diagnostic);
            console.tell("\n");
        }
        reported.push(diagnostic);
    }
}

/// The lines that a path decides or returns at: "16 false, 18 true, 19 returns".
fn lines(world: &World, trail: &Trail) -> String {
    let step = |step: &motet_explore::Step| {
        let outcome = match step.event {
            Event::Condition(true) => " true",
            Event::Condition(false) => " false",
            Event::Loop(true) => " enters",
            Event::Loop(false) => " skips",
            Event::Return => " returns",
        };
        Some(format!("{}{outcome}", world.location(step.span)?.line))
    };
    let mut steps: Vec<_> = trail.steps.iter().filter_map(step).collect();
    let mut seen = std::collections::HashSet::new();
    steps.retain(|step| seen.insert(step.clone()));
    steps.chunks(STEPS_IN_A_LINE).map(|some| some.join(", ")).collect::<Vec<_>>().join(",\n")
}

/// A path's variables, condition, footprint, lines, faults and test model.
pub fn body(world: &World, space: &Space, path: &Path) -> String {
    let model: Vec<_> = witness_text(space, &path.witness).lines().map(|line| line[2..].to_owned()).collect();
    let line = |fault: &Diagnostic| world.location(fault.span).map(|place| format!("line {}: ", place.line));
    let faults: Vec<_> = path.faults.iter().map(|fault| line(fault).unwrap_or_default() + &fault.message).collect();
    let fields = [("lines", lines(world, &path.trail)), ("fault", faults.join("\n")), ("given", model.join("\n"))];
    so_far(space.base.schema(), &path.trail) + &fields.map(|(label, text)| field(label, &text)).concat()
}

pub fn so_far(schema: &Schema, trail: &Trail) -> String {
    let footprint = trail.footprint.print(schema);
    let makes = if trail.footprint.text.is_empty() { "makes" } else { "writes" };
    head(schema, trail) + &field(makes, if footprint.is_empty() { "nothing" } else { &footprint })
}

pub fn head(schema: &Schema, trail: &Trail) -> String {
    let when = if trail.conditions.is_empty() { String::new() } else { conjunction(&trail.conditions) };
    field("for", &trail.declarations(schema)) + &field("when", &when)
}

/// Nothing for an empty text.
fn field(label: &str, text: &str) -> String {
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    labels
        .zip(text.lines())
        .map(|(label, line)| format!("    {label:<6} {line}").trim_end().to_owned() + "\n")
        .collect()
}
