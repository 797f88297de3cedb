//! `motet test --list`.

use motet_base::{Result, World, counted};
use motet_suite::{Listed, Suite};
use serde_json::{Value, json};

use super::Test;
use super::selection::no_tests;
use crate::console::{Console, Status};
use crate::json::placed;
use crate::options::Format;

impl Test {
    pub(super) fn list(&self, console: &Console, suites: &[Suite], filter: &str) -> Result<Status> {
        let cases = self.chosen(suites, filter);
        if cases.is_empty() {
            return Err(self.suites.nothing_picked().unwrap_or_else(|| no_tests(suites, filter)));
        }
        let world = &console.world;
        match self.format.format {
            Format::Text => console.print(&text(world, &cases)),
            _ => console.print_json(&json!({"tests": cases.iter().map(|case| entry(world, case)).collect::<Vec<_>>()})),
        }
        Ok(Status::Fine)
    }
}

/// The other cases in their order, and then each class with all that it has, whichever files that comes from.
fn text(world: &World, cases: &[Listed]) -> String {
    let mut groups: Vec<(String, Vec<[String; 3]>)> = Vec::new();
    let (inherited, others): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.origin.is_some());
    for case in others.into_iter().chain(inherited) {
        let place = world.location(case.span);
        let file = place.as_ref().map(|place| place.path.display().to_string()).unwrap_or_default();
        let (heading, name) = case.origin.as_ref().and(case.name.split_once(" / ")).unwrap_or((&file, &case.name));
        let name = name.replace(char::is_control, "\u{FFFD}") + if case.is_skipped { " (skipped)" } else { "" };
        let place = place.map(|place| format!("{file}:{}", place.line)).unwrap_or_default();
        let row = [name, case.origin.clone().unwrap_or_default(), place];
        match groups.iter_mut().rfind(|(known, _)| known == heading) {
            Some((_, rows)) => rows.push(row),
            None => groups.push((heading.into(), vec![row])),
        }
    }
    let mut out = String::new();
    for (heading, rows) in groups {
        let [names, origins] =
            [0, 1].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
        let gap = if origins > 0 { "  " } else { "" };
        out += &format!("{heading}\n");
        out.extend(
            rows.iter().map(|[name, origin, place]| format!("  {name:names$}  {origin:origins$}{gap}{place}\n")),
        );
        out += "\n";
    }
    out + &counted(cases.len(), "case") + "\n"
}

fn entry(world: &World, case: &Listed) -> Value {
    let mut entry = placed(world, json!({"name": case.name}), case.span);
    if let Some(subject) = case.subject {
        entry["subject"] = subject.as_str().into();
    }
    if let Some(origin) = &case.origin {
        entry["origin"] = origin.as_str().into();
    }
    if let Some(level) = case.level {
        entry["level"] = level.name().into();
    }
    if let Some(criterion) = case.criterion {
        entry["criterion"] = criterion.name().into();
    }
    if case.is_skipped {
        entry["skipped"] = true.into();
    }
    entry
}
