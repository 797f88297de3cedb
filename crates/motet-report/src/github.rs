//! A report as the workflow commands that GitHub Actions shows beside the source.

use motet_base::World;

use crate::region::Region;
use crate::{Entry, Report, Tone};

impl Report<'_> {
    /// A line for each entry that needs attention.
    pub fn annotations(&self, world: &World) -> String {
        self.alerts().map(|entry| self.annotation(world, entry)).collect()
    }

    fn annotation(&self, world: &World, entry: &Entry) -> String {
        let mut properties = Vec::new();
        if let Some(Region { path, start, end }) =
            Region::of(world, entry.blamed()).or_else(|| Region::of(world, entry.span))
        {
            properties.push(format!("file={},line={},endLine={}", property(&path), start.0, end.0));
            // GitHub refuses columns for more than one line.
            properties.extend((start.0 == end.0).then(|| format!("col={},endColumn={}", start.1, end.1)));
        }
        properties.push(format!("title={}", property(&format!("motet {}: {}", self.command, entry.outcome))));
        let level = if entry.tone == Tone::Warning { "warning" } else { "error" };
        format!("::{level} {}::{}\n", properties.join(","), data(&entry.message()))
    }
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace(char::is_control, " ")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
