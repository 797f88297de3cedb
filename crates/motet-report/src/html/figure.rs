//! Pictures in a page.

use motet_base::counted;
use motet_suite::Exhibit;

use super::Site;
use super::entry::preformatted;
use super::frame::{heading, panel, prose, scroller};
use super::highlight::{Syntax, highlighted};
use crate::diagram::objects;
use crate::graph::Graph;
use crate::markup::{Element, Markup, element, styled};

/// The objects in one picture, and the violations that are listed under it.
const MOST_OBJECTS: usize = 60;
const MOST_VIOLATIONS: usize = 100;

impl Site<'_> {
    pub(super) fn diagrams(&self) -> Markup {
        let mut page = heading("Diagrams", "");
        page.extend(self.report.graphs.iter().map(graph_panel));
        page
    }
}

pub(super) fn graph_panel(graph: &Graph) -> Element {
    panel(Markup::text(&graph.title), picture(graph, "There is nothing to draw."))
}

fn picture(graph: &Graph, otherwise: &str) -> Element {
    graph.inline().map_or_else(|| styled("p", "empty").text(otherwise), |svg| scroller("picture", svg))
}

/// Side by side, as far as there is room.
pub(super) fn models(exhibits: &[Exhibit]) -> Markup {
    if exhibits.is_empty() {
        Markup::default()
    } else {
        styled("div", "models").children(exhibits.iter().map(model)).into()
    }
}

fn model(exhibit: &Exhibit) -> Element {
    let size = counted(exhibit.size, "object");
    let title = Markup::from_iter([element("span").text(&exhibit.title), styled("span", "count").text(size)]);
    let otherwise = if exhibit.size == 0 { "The model is empty." } else { "The model is too large to draw." };
    let messages: Vec<_> = exhibit.blemishes.iter().map(|it| &it.message).filter(|it| !it.is_empty()).collect();
    let items = messages.iter().take(MOST_VIOLATIONS).map(|message| element("li").child(prose(message)));
    let text = exhibit.store.as_ref().filter(|_| exhibit.size > 0).map(|store| {
        let text = highlighted(motet_notation::print(store, exhibit.resource).trim_end(), Syntax::NOTATION);
        element("details").child(element("summary").text("As text")).child(preformatted(text))
    });
    panel(title, picture(&objects(exhibit, MOST_OBJECTS), otherwise))
        .children((!messages.is_empty()).then(|| styled("ul", "notes violations").children(items)))
        .children(text)
}
