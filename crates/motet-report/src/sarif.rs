//! A report as SARIF 2.1.0, for code scanning.

use motet_base::{Span, World};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::region::Region;
use crate::{Entry, Report, Tone};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const UNFIT_FOR_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
/// Only runaway recursion has more callers.
const MOST_FRAMES: usize = 50;

impl Report<'_> {
    /// A result for each entry that needs attention.
    pub fn sarif(&self, world: &World) -> Value {
        let mut rules: Vec<_> = self.alerts().map(|entry| entry.rule).collect();
        rules.sort_unstable();
        rules.dedup();
        let rule = |id: &&str| json!({"id": id, "shortDescription": {"text": format!("motet {}: {}", self.command, id.replace('-', " "))}});
        let rules: Vec<_> = rules.iter().map(rule).collect();
        let mut seen = FxHashMap::default();
        // A code host takes results with one fingerprint for one alert.
        let result = |entry: &'_ Entry| {
            let key = format!("{} {}", entry.group, entry.key);
            let count = *seen.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1);
            result(world, entry, format!("{key}:{count}"))
        };
        let run = json!({
            "tool": {"driver": {"name": "motet", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": self.alerts().map(result).collect::<Vec<_>>(),
        });
        json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})
    }
}

fn result(world: &World, entry: &Entry, fingerprint: String) -> Value {
    let blamed = location(world, entry.blamed());
    let own = location(world, entry.span);
    let mut result = json!({
        "ruleId": entry.rule,
        "level": if entry.tone == Tone::Warning { "warning" } else { "error" },
        "message": message(&entry.message()),
        "locations": Vec::from_iter(blamed.as_ref().or(own.as_ref())),
        "partialFingerprints": {"motetKey/v1": fingerprint},
    });
    if let Some(own) = own.filter(|own| blamed.as_ref().is_some_and(|blamed| blamed != own)) {
        result["relatedLocations"] = json!([own]);
    }
    if let Some(first) = entry.diagnostics.first().filter(|first| !first.stack.is_empty()) {
        let frame = |span| Some(json!({"location": location(world, span)?}));
        result["stacks"] = json!([{"frames": first.places().take(MOST_FRAMES).filter_map(frame).collect::<Vec<_>>()}]);
    }
    result
}

/// SARIF reads braces as placeholders, and `[text](target)` as a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](")})
}

fn location(world: &World, span: Span) -> Option<Value> {
    let Region { path, start, end } = Region::of(world, span)?;
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    Some(json!({"physicalLocation": {
        "artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(&path, UNFIT_FOR_URI))},
        "region": {"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1},
    }}))
}
