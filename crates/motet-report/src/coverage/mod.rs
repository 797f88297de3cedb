//! Coverage as text, JSON and LCOV.

mod json;
mod lcov;
mod text;

pub use json::json;
pub use lcov::lcov;
use motet_suite::coverage::{Coverage, Gap, Item, Kind, Measure, Tally};
pub use text::text;

/// The measures that have anything to count.
pub(crate) fn measures(coverage: &Coverage) -> Vec<Measure> {
    Measure::ALL.into_iter().filter(|&measure| coverage.tally(measure) != Tally::default()).collect()
}

/// "87.5%"
pub fn percent(tally: Tally) -> String {
    tally.percent().map_or("-".into(), |percent| format!("{percent}%"))
}

/// What is known of a gap, unless that is an input which closes it.
pub(crate) fn reason(item: &Item) -> Option<String> {
    Some(match item.gap.as_ref()? {
        Gap::Open(_) => return None,
        Gap::Unknown(reason) => format!("it may be dead: {reason}"),
        Gap::Dead(scope) if (item.kind, item.way) == (Kind::Invariant, Some(false)) => {
            format!("within {scope}, no model breaks only this constraint")
        }
        Gap::Dead(scope) if matches!(item.kind, Kind::Invariant | Kind::Element) => {
            format!("within {scope}, no valid model shows it")
        }
        Gap::Dead(scope) => format!("within {scope}, no valid input gets there"),
    })
}
