//! Coverage for people: the gaps, and then a table of the files.

use std::fmt::Write;

use motet_suite::coverage::{Coverage, FileCoverage, Item, Measure, Tally};

use super::{measures, percent, reason};
use crate::text::{BOLD, DIM, GREEN, YELLOW, harmless};

/// Gaps of each sort that are listed for one file. JSON and HTML have them all.
const MOST_GAPS: usize = 20;

/// With ANSI styles. With `lists_gaps`, it also says what is untested and what is dead.
pub fn text(coverage: &Coverage, lists_gaps: bool) -> String {
    if coverage.files.is_empty() {
        return "\nthere is nothing to cover: motet sees no program or metamodel here\n".into();
    }
    let gaps = ["untested", "dead"].into_iter().filter(|_| lists_gaps).map(|status| {
        let lines: String = coverage.files.iter().map(|file| gaps(file, status)).collect();
        if lines.is_empty() { lines } else { format!("\n{BOLD}{status}{BOLD:#}\n{lines}") }
    });
    gaps.collect::<String>() + "\n" + &table(coverage) + &conclusion(coverage.tally(Measure::Total))
}

fn gaps(file: &FileCoverage, status: &str) -> String {
    let (path, mut out) = (harmless(&file.source.path.to_string_lossy()), String::new());
    let items: Vec<&Item> = file.items.iter().filter(|item| item.status() == status).collect();
    for item in items.iter().take(MOST_GAPS) {
        let reason = reason(item).map(|reason| format!("{DIM} — {}{DIM:#}", harmless(&reason))).unwrap_or_default();
        let _ = writeln!(out, "  {path}:{}: {}{reason}", item.line, harmless(&item.lack()));
    }
    if items.len() > MOST_GAPS {
        let _ = writeln!(out, "  {path}: … and {} more", items.len() - MOST_GAPS);
    }
    out
}

fn table(coverage: &Coverage) -> String {
    let measures = measures(coverage);
    let fraction =
        |tally: Tally| if tally.live() == 0 { "-".into() } else { format!("{}/{}", tally.covered, tally.live()) };
    let row = |name: String, tally: &dyn Fn(Measure) -> Tally| {
        let cell = |&measure: &Measure| {
            let tally = tally(measure);
            let style = [(tally.live() == 0, DIM), (tally.untested == 0, GREEN)].into_iter().find(|it| it.0);
            (if measure == Measure::Total { percent(tally) } else { fraction(tally) }, style.map_or(YELLOW, |it| it.1))
        };
        (name, measures.iter().map(cell).collect::<Vec<_>>())
    };
    let mut rows = vec![("coverage".to_owned(), measures.iter().map(|it| (it.name().to_owned(), BOLD)).collect())];
    let of_file = |file: &FileCoverage| row(harmless(&file.source.path.to_string_lossy()), &|it| file.tally(it));
    rows.extend(coverage.files.iter().map(of_file));
    rows.push(row("all".into(), &|measure| coverage.tally(measure)));
    let first = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let width = |column: usize| rows.iter().map(|(_, cells)| cells[column].0.len()).max().unwrap_or(0);
    let (widths, mut out): (Vec<_>, _) = ((0..measures.len()).map(width).collect(), String::new());
    for (name, cells) in &rows {
        let _ = write!(out, "{name:first$}");
        for ((cell, style), &width) in cells.iter().zip(&widths) {
            let _ = write!(out, "  {style}{cell:>width$}{style:#}");
        }
        out.push('\n');
    }
    out
}

fn conclusion(Tally { covered, untested, dead }: Tally) -> String {
    let dead = if dead == 0 { String::new() } else { format!(", {dead} dead and not counted") };
    format!("{covered} covered, {untested} untested{dead}\n")
}
