//! Which of a generator's suites kill which mutants.

use motet_base::{Diagnostic, Result};
use motet_mutate::{Judged, OPERATORS, Outcome, Tests};

use super::{Campaign, all_mutants};

/// A level and a criterion.
type Suite = [&'static str; 2];

/// Those that were run, in their order.
fn suites(campaigns: &[Campaign]) -> Vec<Suite> {
    let mut suites = Vec::<Suite>::new();
    for suite in campaigns.iter().flat_map(|campaign| campaign.baseline.cases()).filter_map(|case| case.suite) {
        if !suites.contains(&suite) {
            let after_its_level = suites.iter().rposition(|known| known[0] == suite[0]).map(|at| at + 1);
            suites.insert(after_its_level.unwrap_or(suites.len()), suite);
        }
    }
    suites
}

fn is_killed_by(judged: &Judged, fits: impl Fn(Suite) -> bool) -> bool {
    judged.outcome.kills().iter().filter_map(|kill| kill.suite).any(fits)
}

/// A line for each level, if there are any.
pub fn kills_by_suite(campaigns: &[Campaign]) -> String {
    let killed = |suite: Suite| all_mutants(campaigns).filter(|it| is_killed_by(it, |own| own == suite)).count();
    let line = |level: &[Suite]| {
        let counts: Vec<_> = level.iter().map(|&suite| format!("{} on {}", killed(suite), suite[1])).collect();
        format!("the {} level kills {}\n", level[0][0], counts.join(", "))
    };
    suites(campaigns).chunk_by(|a, b| a[0] == b[0]).map(line).collect()
}

/// A row for each operator, and a column for each suite. Mutants that are the same within the scope are left out.
pub fn table(campaigns: &[Campaign]) -> Result<String> {
    let suites = suites(campaigns);
    if suites.is_empty() {
        return Err(Diagnostic::plain("no test here has a level and a criterion, so there is no table")
            .with_help("write `given covering …` with `conformance`, `textual` or `semantic` clauses"));
    }
    let row = |title: &str, mutants: &[&Judged]| {
        let killed = |fits: &dyn Fn(Suite) -> bool| mutants.iter().filter(|it| is_killed_by(it, fits)).count();
        let each: String = suites.iter().map(|&suite| format!(" {} |", killed(&|own| own == suite))).collect();
        format!("| {title} | {} |{each} {} |\n", mutants.len(), killed(&|_| true))
    };
    let heads: String = suites.iter().map(|[level, criterion]| format!(" {level}, {criterion} |")).collect();
    let mut text = format!("| operator | mutants |{heads} any |\n| --- |{}\n", " --: |".repeat(suites.len() + 2));
    let counted: Vec<_> = all_mutants(campaigns).filter(|it| !matches!(it.outcome, Outcome::Same(_))).collect();
    for operator in OPERATORS {
        let own: Vec<_> = counted.iter().copied().filter(|it| it.mutant.operator.name == operator.name).collect();
        text.extend((!own.is_empty()).then(|| row(&format!("`{}`", operator.name), &own)));
    }
    Ok(text + &row("all", &counted))
}
