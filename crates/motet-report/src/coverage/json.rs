//! Coverage for scripts.

use motet_suite::Exhibit;
use motet_suite::coverage::{Coverage, FileCoverage, Gap, Item, Measure, Tally};
use serde_json::{Value, json};

/// The tallies of the whole, and each file's with its items.
pub fn json(coverage: &Coverage) -> Value {
    let file = |file: &FileCoverage| {
        let items: Vec<_> = file.items.iter().map(item).collect();
        json!({"file": file.source.path.to_string_lossy(), "totals": totals(|it| file.tally(it)), "items": items})
    };
    json!({"totals": totals(|it| coverage.tally(it)), "files": coverage.files.iter().map(file).collect::<Vec<_>>()})
}

fn totals(tally: impl Fn(Measure) -> Tally) -> Value {
    let entry = |measure: Measure| {
        let tally @ Tally { covered, untested, dead } = tally(measure);
        (measure.name(), json!({"covered": covered, "untested": untested, "dead": dead, "percent": tally.percent()}))
    };
    Measure::ALL.into_iter().map(entry).collect()
}

fn item(item: &Item) -> Value {
    let mut entry = json!({"measure": Measure::Of(item.kind).name(), "name": item.name});
    item.way.into_iter().for_each(|way| entry["when"] = way.into());
    entry["line"] = item.line.into();
    entry["hits"] = item.hits.into();
    entry["status"] = item.status().into();
    let model = |it: &Exhibit| {
        let store = it.store.as_ref()?;
        Some((store[it.resource].name.to_string(), motet_notation::print(store, it.resource)))
    };
    match &item.gap {
        Some(Gap::Open(models)) => entry["witness"] = models.iter().filter_map(model).collect(),
        Some(Gap::Unknown(reason)) => entry["reason"] = reason.as_str().into(),
        Some(Gap::Dead(scope)) => entry["scope"] = scope.objects.into(),
        None => {}
    }
    entry
}
