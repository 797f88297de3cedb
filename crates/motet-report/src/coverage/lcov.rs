//! Coverage as an LCOV trace file. What is dead is left out, as excluded code is.

use std::fmt::Write;

use motet_base::World;
use motet_suite::coverage::{Coverage, FileCoverage, Item, Kind};
use rustc_hash::FxHashMap;

pub fn lcov(world: &World, coverage: &Coverage) -> String {
    let is_alive = |file: &&FileCoverage| file.lines.values().any(|line| !line.is_dead);
    let record = |file: &FileCoverage| {
        let path = world.files.identity(&file.source.path).to_string_lossy().replace(char::is_control, "?");
        format!("TN:\nSF:{path}\n{}{}{}end_of_record\n", functions(file), branches(file), lines(file))
    };
    coverage.files.iter().filter(is_alive).map(record).collect()
}

/// Rules, templates and helpers. Readers tell them apart by name, and end a name at a comma.
fn functions(file: &FileCoverage) -> String {
    let is_function = |item: &&Item| matches!(item.kind, Kind::Rule | Kind::Template | Kind::Helper) && !item.is_dead();
    let (items, mut out): (Vec<_>, _) = (file.items.iter().filter(is_function).collect(), String::new());
    let mut namesakes = FxHashMap::<_, usize>::default();
    items.iter().for_each(|item| *namesakes.entry(&item.name).or_default() += 1);
    for item in &items {
        let mut name = item.name.replace(|c: char| c == ',' || c.is_control(), " ");
        if namesakes[&item.name] > 1 {
            name += &format!(" at {}:{}", item.line, file.source.location(item.span.start as usize).column);
        }
        let _ = write!(out, "FN:{},{name}\nFNDA:{},{name}\n", item.line, item.hits);
    }
    out + &totals("FN", items.iter().map(|item| item.hits))
}

/// Conditions and invariants. The ways of one are neighbours, and make a block.
fn branches(file: &FileCoverage) -> String {
    let items: Vec<_> = file.items.iter().filter(|item| item.way.is_some() && !item.is_dead()).collect();
    let mut out = String::new();
    for (block, ways) in items.chunk_by(|a, b| a.span == b.span).enumerate() {
        for item in ways {
            let is_reached = file.lines.get(&item.line).is_some_and(|line| line.hits > 0);
            let taken = if is_reached { item.hits.to_string() } else { "-".into() };
            let _ = writeln!(out, "BRDA:{},{block},{},{taken}", item.line, usize::from(item.way == Some(false)));
        }
    }
    out + &totals("BR", items.iter().map(|item| item.hits))
}

fn lines(file: &FileCoverage) -> String {
    let alive = || file.lines.iter().filter(|(_, line)| !line.is_dead);
    let out: String = alive().map(|(number, line)| format!("DA:{number},{}\n", line.hits)).collect();
    out + &totals("L", alive().map(|(_, line)| line.hits))
}

/// How many were found, and how many hit.
fn totals(prefix: &str, hits: impl Iterator<Item = u64>) -> String {
    let (found, hit) = hits.fold((0, 0), |(found, hit), hits| (found + 1, hit + usize::from(hits > 0)));
    format!("{prefix}F:{found}\n{prefix}H:{hit}\n")
}
