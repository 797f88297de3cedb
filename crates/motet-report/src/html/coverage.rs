//! The page of coverage: the figures, the files, and the gaps.

use motet_suite::coverage::{Coverage, FileCoverage, Gap, Item, Measure, Tally};

use super::frame::{heading, panel, scroller, shares};
use super::results::list;
use super::{Page, Site};
use crate::coverage::{measures, percent, reason};
use crate::markup::{Element, Markup, element, link, styled};
use crate::{Entry, Part, Tone};

/// An entry for each item that no test reaches.
pub(super) fn gaps(coverage: &Coverage) -> Vec<Entry> {
    let entry = |file: &FileCoverage, item: &Item| {
        let (tone, models) = match item.gap.as_ref()? {
            Gap::Open(models) => (Tone::Warning, models.clone()),
            Gap::Unknown(_) => (Tone::Warning, Vec::new()),
            Gap::Dead(_) => (Tone::Neutral, Vec::new()),
        };
        let entry = Entry::new(item.lack(), file.source.path.to_string_lossy(), (item.status(), tone), item.span);
        let remark = reason(item).unwrap_or_else(|| "a model was found that would cover it".into());
        Some(Entry { remark, parts: vec![Part::Models(models)], ..entry })
    };
    coverage.files.iter().flat_map(|file| file.items.iter().filter_map(move |item| entry(file, item))).collect()
}

fn bar(tally: Tally) -> Element {
    shares(&[(Tone::Good, tally.covered), (Tone::Warning, tally.untested)])
}

impl Site<'_> {
    pub(super) fn coverage(&self, coverage: &Coverage) -> Markup {
        let (measures, Tally { covered, untested, dead }) = (measures(coverage), coverage.tally(Measure::Total));
        let dead =
            if dead == 0 { String::new() } else { format!(" {dead} dead, which no test could reach, not counted.") };
        let mut page = heading("Coverage", &format!("{covered} covered and {untested} untested.{dead}"));
        page.push(tiles(&|measure| coverage.tally(measure)));
        let cell = |tally: Tally| match tally.live() {
            0 => styled("td", "muted").text("–"),
            live => element("td").text(format!("{} / {live}", tally.covered)).child(bar(tally)),
        };
        let row = |file: &FileCoverage| {
            let (name, found) = (file.source.path.display(), self.sources.find(file.source.span(0..0)));
            let name = found.map_or_else(|| element("span"), |(index, _)| link(Page::Source(index))).text(name);
            let name = element("th").with("scope", "row").child(name);
            element("tr").child(name).children(measures.iter().map(|&measure| cell(file.tally(measure))))
        };
        let names = ["file"].into_iter().chain(measures.iter().map(|measure| measure.name()));
        let head = element("tr").children(names.map(|name| element("th").with("scope", "col").text(name)));
        let table = styled("table", "figures").child(element("thead").child(head));
        let table = table.child(element("tbody").children(coverage.files.iter().map(row)));
        page.push(panel(Markup::text("Files"), scroller("", table)));
        page.extend((!self.gaps.is_empty()).then(|| styled("h2", "title").text("Gaps")));
        page.push(list(&self.gaps, Page::Gap, &|_| true));
        page
    }
}

/// One for each measure that has anything to count, the total first.
pub(super) fn tiles(tally: &dyn Fn(Measure) -> Tally) -> Element {
    let tile = |measure: Measure| {
        let tally = Some(tally(measure)).filter(|tally| tally.live() > 0)?;
        let words = element("span").text(format!("{} · {} of {}", measure.name(), tally.covered, tally.live()));
        Some(styled("div", "tile black").child(element("b").text(percent(tally))).child(words).child(bar(tally)))
    };
    let mut measures = Measure::ALL;
    measures.rotate_right(1);
    styled("div", "tiles").children(measures.into_iter().filter_map(tile))
}
