//! The report of `explore`.

use motet_base::counted;
use motet_explore::{Path, RulePaths, conjunction};
use motet_project::Searchable;
use motet_report::graph::Graph;
use motet_report::{Entry, Part, Report, Tone};

use super::runs::run_on;

/// `graphs` are the rules' control flow.
pub fn of_explore(program: &Searchable, rules: &[RulePaths], graphs: Vec<Graph>) -> Report<'static> {
    let (mut entries, mut numbers) = (Vec::new(), 1..);
    for rule in rules {
        entries.extend(rule.paths.iter().zip(&mut numbers).map(|(path, number)| entry(program, rule, path, number)));
        let unknown = |why: &motet_base::Diagnostic| Entry {
            tone: Tone::Neutral,
            ..Entry::of(why.clone(), &rule.name, "unknown")
        };
        entries.extend(rule.unknown.iter().map(unknown));
        if rule.paths.is_empty() && rule.unknown.is_empty() {
            let name = "no valid input within the scope makes it fire";
            entries.push(Entry::new(name, &rule.name, ("dead", Tone::Neutral), rule.span));
        }
    }
    let total = |count: fn(&RulePaths) -> usize| rules.iter().map(count).sum::<usize>();
    let (paths, infeasible) = (counted(total(|rule| rule.paths.len()), "path"), total(|rule| rule.infeasible));
    let summary = format!("{paths} in {}; {infeasible} infeasible", counted(rules.len(), "rule"));
    Report { summary, graphs, ..Report::new("explore", &program.subject.name.text, entries) }
}

fn entry(program: &Searchable, rule: &RulePaths, path: &Path, number: usize) -> Entry {
    let (trail, schema) = (&path.trail, program.space.base.schema());
    let outcome = if path.faults.is_empty() { ("feasible", Tone::Good) } else { ("faulty", Tone::Bad) };
    let mut condition =
        Vec::from_iter((!trail.variables.is_empty()).then(|| format!("for {}", trail.declarations(schema))));
    condition.extend((!trail.conditions.is_empty()).then(|| format!("when {}", conjunction(&trail.conditions))));
    let footprint = Some(trail.footprint.print(schema)).filter(|text| !text.is_empty());
    let mut parts = vec![
        Part::Code("Condition".into(), condition.join("\n")),
        Part::Code("Footprint".into(), footprint.unwrap_or_else(|| "// nothing".into())),
    ];
    parts.extend(run_on("Test model", program, &path.witness));
    parts.push(Part::Trail(trail.steps.iter().map(|step| (step.span, step.event.verb().into())).collect()));
    Entry {
        remark: path.faults.first().map_or_else(|| trail.condition(), |fault| fault.message.clone()),
        rule: "faulty-path",
        key: trail.condition(),
        diagnostics: path.faults.clone(),
        parts,
        ..Entry::new(format!("path {number}"), &rule.name, outcome, rule.span)
    }
}
