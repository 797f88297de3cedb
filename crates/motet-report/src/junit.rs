//! A report as JUnit XML, within the schema that Jenkins and Maven's Surefire share.

use std::fmt::Write;
use std::time::Duration;

use motet_base::World;

use crate::markup::escaped;
use crate::{Entry, Report, Tone};

impl Report<'_> {
    /// A `testsuite` for each group. What could not be run is an `error`, and a warning is a `failure`.
    pub fn junit(&self, world: &World) -> String {
        let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        let _ = writeln!(xml, "<testsuites name=\"motet\"{}>", totals(&self.entries));
        for entries in self.entries.chunk_by(|a, b| a.group == b.group) {
            let (group, skipped) = (attribute(&entries[0].group), count(entries, Tone::Neutral));
            let _ = writeln!(xml, "  <testsuite name=\"{group}\"{} skipped=\"{skipped}\">", totals(entries));
            for entry in entries {
                let (name, time) = (attribute(&entry.name), entry.duration.as_secs_f64());
                let head = format!("testcase name=\"{name}\" classname=\"{group}\" time=\"{time:.3}\"");
                let _ = match contents(world, entry).as_str() {
                    "" => writeln!(xml, "    <{head}/>"),
                    contents => writeln!(xml, "    <{head}>\n{contents}    </testcase>"),
                };
            }
            xml.push_str("  </testsuite>\n");
        }
        xml + "</testsuites>\n"
    }
}

fn count(entries: &[Entry], tone: Tone) -> usize {
    entries.iter().filter(|entry| entry.tone == tone).count()
}

fn totals(entries: &[Entry]) -> String {
    let (failures, errors) = (count(entries, Tone::Bad) + count(entries, Tone::Warning), count(entries, Tone::Broken));
    let (tests, time) = (entries.len(), entries.iter().map(|entry| entry.duration).sum::<Duration>().as_secs_f64());
    format!(" tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\" time=\"{time:.3}\"")
}

fn contents(world: &World, entry: &Entry) -> String {
    let fault = |tag| {
        let summary = attribute(entry.diagnostics.first().map_or(&entry.remark, |diagnostic| &diagnostic.message));
        format!("      <{tag} message=\"{summary}\">{}</{tag}>\n", escaped(&entry.explanation(world)))
    };
    let mut contents = match entry.tone {
        Tone::Good => String::new(),
        Tone::Neutral => "      <skipped/>\n".into(),
        Tone::Bad | Tone::Warning => fault("failure"),
        Tone::Broken => fault("error"),
    };
    if !entry.output.is_empty() {
        let _ = writeln!(contents, "      <system-out>{}</system-out>", escaped(&entry.output));
    }
    contents
}

fn attribute(text: &str) -> String {
    escaped(text).replace('\n', "&#10;").replace('\t', "&#9;")
}
