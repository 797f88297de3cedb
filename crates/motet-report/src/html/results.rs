//! The first page: how many entries have each outcome, and the list of them.

use super::frame::{badge, current_if, heading, prose, shares, time, tone_class};
use super::{Page, Site};
use crate::markup::{Element, Markup, element, link, styled};
use crate::{Entry, Tone};

/// In a longer list, the groups in which nothing needs attention start closed.
const MOST_OPEN: usize = 200;

impl Site<'_> {
    /// With `only`, just the entries of that outcome are listed.
    pub(super) fn results(&self, only: Option<usize>) -> Markup {
        let entries = &self.report.entries;
        let has = |entry: &Entry, outcome: usize| (entry.tone, entry.outcome) == self.outcomes[outcome];
        let count = |outcome| entries.iter().filter(|entry| has(entry, outcome)).count();
        let tile = |page, class, count: usize, word: &str, is_current| {
            let tile = current_if(link(page).with("class", format!("tile {class}")), is_current);
            tile.child(element("b").text(count)).child(element("span").text(word))
        };
        let tiles = self.outcomes.iter().enumerate().map(|(index, &(tone, word))| {
            tile(Page::Only(index), tone_class(tone), count(index), word, only == Some(index))
        });
        let parts: Vec<_> = self.outcomes.iter().enumerate().map(|(index, it)| (it.0, count(index))).collect();
        let mut page = heading(&self.report.title, &self.report.summary);
        if entries.is_empty() {
            page.push(styled("p", "panel empty").text("There is nothing to list."));
            return page;
        }
        let all = tile(Page::Results, "black", entries.len(), "in all", only.is_none());
        page.push(styled("nav", "tiles").with("aria-label", "Outcomes").child(all).children(tiles));
        page.push(shares(&parts));
        page.push(list(entries, Page::Entry, &|entry| only.is_none_or(|outcome| has(entry, outcome))));
        page
    }
}

/// The entries that are `wanted`, group by group. What needs attention comes first.
pub(super) fn list(entries: &[Entry], page: fn(usize) -> Page, wanted: &dyn Fn(&Entry) -> bool) -> Markup {
    let rows: Vec<_> = entries.iter().enumerate().filter(|(_, entry)| wanted(entry)).collect();
    let mut groups: Vec<_> = rows.chunk_by(|a, b| a.1.group == b.1.group).collect();
    let alerts = |group: &[(usize, &Entry)]| group.iter().filter(|row| row.1.tone <= Tone::Warning).count();
    groups.sort_by_key(|group| alerts(group) == 0);
    let group = |group: &&[(usize, &Entry)]| {
        let count = match alerts(group) {
            0 => group.len().to_string(),
            alerts if alerts == group.len() => alerts.to_string(),
            1 => format!("1 of {} needs attention", group.len()),
            alerts => format!("{alerts} of {} need attention", group.len()),
        };
        let summary =
            element("summary").child(element("b").text(&group[0].1.group)).child(styled("span", "count").text(count));
        let mut listed = group.to_vec();
        listed.sort_by_key(|row| row.1.tone > Tone::Warning);
        let items = listed.iter().map(|&(index, entry)| element("li").child(row(entry, page(index))));
        let details = styled("details", "panel group").child(summary).child(element("ul").children(items));
        if rows.len() <= MOST_OPEN || alerts(group) > 0 || groups.len() == 1 {
            details.with("open", "")
        } else {
            details
        }
    };
    groups.iter().map(group).collect()
}

fn row(entry: &Entry, page: Page) -> Element {
    let remark = (!entry.remark.is_empty()).then(|| element("small").child(prose(&entry.remark)));
    link(page)
        .child(badge(entry.outcome, entry.tone))
        .child(styled("span", "name").child(prose(&entry.name)).children(remark))
        .child(styled("span", "time").text(time(entry.duration)))
}
