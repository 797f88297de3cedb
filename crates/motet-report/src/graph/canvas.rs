//! Graphs as SVG. Colours are attributes, which any viewer shows, and also classes, by which a page overrides them.

use super::point::Point;
use super::{Colour, Edge, Ends, Graph, Look, Node, Shape, printable};
use crate::markup::{Element, Markup, element, styled};

/// A character of the 12 pixel monospaced font.
const CHARACTER: Point = Point { x: 7.3, y: 16.0 };
const MARGIN: f64 = 16.0;
/// Between the parts of a graph, and the width that a row of them may always have.
const GAP: f64 = 28.0;
const ROW: f64 = 900.0;
/// Around the text of a node, on both sides together.
const PADDING: Point = Point { x: 20.0, y: 12.0 };
/// How far the points of a decision stick out.
const TIP: f64 = 12.0;
/// How far a loop swings out.
const TURN: f64 = 14.0;
const FONTS: &str = "ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace";

/// The elements drawn so far, and the corners of the area that they cover.
struct Canvas {
    body: Markup,
    least: Point,
    most: Point,
}

impl Graph {
    /// A file, with the title on top.
    pub fn svg(&self) -> String {
        let (mut canvas, title) = (self.draw(), printable(&self.title));
        let corner = if self.nodes.is_empty() { Point::ZERO } else { canvas.least };
        canvas.text(&title, Point::new(corner.x, corner.y - extent(&title).y - MARGIN), Look::PLAIN, "normal");
        Markup::from(canvas.finish().with("xmlns", "http://www.w3.org/2000/svg")).into_string() + "\n"
    }

    /// For a page, which shows the title itself. None if there is nothing to draw.
    pub(crate) fn inline(&self) -> Option<Element> {
        (!self.nodes.is_empty()).then(|| self.draw().finish().with("role", "img").with("aria-label", &self.title))
    }

    /// The parts that no edge joins stand in rows, as words do.
    fn draw(&self) -> Canvas {
        let parts: Vec<_> = self.components().iter().map(Graph::draw_connected).collect();
        let area: f64 = parts.iter().map(|part| (part.size().x + GAP) * (part.size().y + GAP)).sum();
        let width = parts.iter().map(|part| part.size().x).fold(ROW.max(area.sqrt()), f64::max);
        let (mut canvas, mut corner) = (Canvas::new(), Point::ZERO);
        for part in parts {
            if corner.x > 0.0 && corner.x + part.size().x > width {
                corner = Point::new(0.0, canvas.most.y + GAP);
            }
            canvas.cover(corner, part.size());
            let shift = format!("translate({})", listed(&[corner - part.least]));
            corner.x += part.size().x + GAP;
            canvas.body.push(element("g").with("transform", shift).child(part.body));
        }
        canvas
    }

    fn draw_connected(&self) -> Canvas {
        let (mut canvas, (centres, routes)) = (Canvas::new(), self.arrange());
        let flow = if self.sideways { Point::new(1.0, 0.0) } else { Point::new(0.0, 1.0) };
        self.edges.iter().zip(&routes).for_each(|(edge, route)| canvas.edge(edge, &route.points, flow));
        self.edges.iter().zip(&routes).for_each(|(edge, route)| canvas.label(edge, route.label));
        self.nodes.iter().zip(centres).for_each(|(node, centre)| canvas.node(node, centre));
        canvas
    }
}

pub(super) fn extent(text: &str) -> Point {
    // The scripts of East Asia, and emoji, take two columns.
    let columns = |line: &str| line.chars().map(|c| 1 + usize::from(c >= '\u{2E80}')).sum::<usize>();
    let width = text.lines().map(columns).max().unwrap_or_default();
    Point::new(width as f64 * CHARACTER.x, text.lines().count().max(1) as f64 * CHARACTER.y)
}

pub(super) fn size_of(node: &Node) -> Point {
    let padding = if node.shape == Shape::Decision { Point::new(12.0 + 2.0 * TIP, PADDING.y) } else { PADDING };
    let (head, rows) = (extent(&node.label), node.rows.as_deref().unwrap_or_default());
    let width = rows.iter().map(|(row, _)| extent(row).x).fold(head.x, f64::max);
    let below = if rows.is_empty() { 0.0 } else { rows.len() as f64 * CHARACTER.y + PADDING.y };
    Point::new(width, head.y + below) + padding
}

fn round(number: f64) -> String {
    format!("{number:.1}")
}

fn listed(points: &[Point]) -> String {
    points.iter().map(|point| format!("{:.1},{:.1}", point.x, point.y)).collect::<Vec<_>>().join(" ")
}

/// What fills an outline.
#[derive(Clone, Copy)]
enum Fill {
    Nothing,
    Paper,
    Tint,
    Ink,
}

fn outline(tag: &'static str, look: Look, fill: Fill) -> Element {
    let (ink, tint) = look.colour.ink_and_fill();
    let (class, fill) = match fill {
        Fill::Nothing => ("line", "none"),
        Fill::Paper => ("line paper", "white"),
        Fill::Tint => ("line tint", tint),
        Fill::Ink => ("line ink", ink),
    };
    let outline = styled(tag, format!("{} {class}", look.colour.class())).with("fill", fill).with("stroke", ink);
    if look.dashed { outline.with("stroke-dasharray", "5,4") } else { outline }
}

fn placed(rectangle: Element, corner: Point, size: Point) -> Element {
    let rectangle = rectangle.with("x", round(corner.x)).with("y", round(corner.y));
    rectangle.with("width", round(size.x)).with("height", round(size.y))
}

impl Canvas {
    fn new() -> Self {
        Canvas { body: Markup::default(), least: Point::new(f64::MAX, f64::MAX), most: Point::new(f64::MIN, f64::MIN) }
    }

    fn size(&self) -> Point {
        self.most - self.least
    }

    fn finish(self) -> Element {
        let margin = Point::new(MARGIN, MARGIN);
        let (origin, size) = (self.least - margin, self.size() + margin * 2.0);
        element("svg")
            .with("width", size.x.round())
            .with("height", size.y.round())
            .with("viewBox", listed(&[origin, size]))
            .with("font-family", FONTS)
            .with("font-size", 12)
            .with("stroke-width", 1.2)
            .child(placed(styled("rect", "paper").with("fill", "white"), origin, size))
            .child(self.body)
    }

    fn cover(&mut self, corner: Point, size: Point) {
        self.least = Point::new(self.least.x.min(corner.x), self.least.y.min(corner.y));
        self.most = Point::new(self.most.x.max(corner.x + size.x), self.most.y.max(corner.y + size.y));
    }

    fn text(&mut self, text: &str, corner: Point, look: Look, weight: &'static str) {
        self.cover(corner, extent(text));
        for (row, line) in text.lines().enumerate() {
            let text =
                styled("text", format!("{} ink", look.colour.class())).with("fill", look.colour.ink_and_fill().0);
            let text = text.with("x", round(corner.x)).with("y", round(corner.y + 12.0 + row as f64 * CHARACTER.y));
            self.body.push(text.with("font-weight", weight).with("xml:space", "preserve").text(line));
        }
    }

    fn node(&mut self, node: &Node, centre: Point) {
        let size = size_of(node);
        let corner = centre - size * 0.5;
        self.cover(corner, size);
        if let Some(rows) = &node.rows {
            return self.card(node, rows, corner, size);
        }
        self.body.push(match node.shape {
            Shape::Box => placed(outline("rect", node.look, Fill::Tint), corner, size),
            Shape::Rounded => placed(outline("rect", node.look, Fill::Tint), corner, size).with("rx", 12),
            Shape::Decision => {
                let Point { x, y } = size * 0.5;
                let corners = [(-x, 0.0), (TIP - x, -y), (x - TIP, -y), (x, 0.0), (x - TIP, y), (TIP - x, y)];
                let corners = listed(&corners.map(|(x, y)| centre + Point::new(x, y)));
                outline("polygon", node.look, Fill::Tint).with("points", corners)
            }
        });
        self.text(&node.label, centre - extent(&node.label) * 0.5, node.look, "normal");
    }

    fn card(&mut self, node: &Node, rows: &[(String, Look)], corner: Point, size: Point) {
        let head = Point::new(size.x, extent(&node.label).y + PADDING.y);
        let tint = if node.look.colour == Colour::Black { Colour::Grey } else { node.look.colour };
        self.body.push(placed(styled("rect", "paper").with("fill", "white"), corner, size).with("rx", 4));
        let band = styled("rect", format!("{} tint", tint.class())).with("fill", tint.ink_and_fill().1);
        self.body.push(placed(band, corner, head).with("rx", 4));
        self.body.push(placed(outline("rect", node.look, Fill::Nothing), corner, size).with("rx", 4));
        for (index, line) in node.label.lines().enumerate() {
            let offset = Point::new((size.x - extent(line).x) / 2.0, PADDING.y / 2.0 + index as f64 * CHARACTER.y);
            self.text(line, corner + offset, node.look, if line.starts_with('«') { "normal" } else { "bold" });
        }
        if !rows.is_empty() {
            let rule = [corner + Point::new(0.0, head.y), corner + head];
            self.body.push(outline("polyline", node.look, Fill::Nothing).with("points", listed(&rule)));
        }
        for (index, (row, look)) in rows.iter().enumerate() {
            let offset = PADDING * 0.5 + Point::new(0.0, head.y + index as f64 * CHARACTER.y);
            self.text(row, corner + offset, *look, "normal");
        }
    }

    /// `flow` is a step of 1 in the direction that edges run.
    fn edge(&mut self, edge: &Edge, points: &[Point], flow: Point) {
        let mut path = format!("M {}", listed(&points[..1]));
        for pair in points.windows(2).filter(|pair| pair[0] != pair[1]) {
            let step = pair[1] - pair[0];
            let along = step.x * flow.x + step.y * flow.y;
            let controls = match along == 0.0 {
                true => [pair[0] + flow * TURN, pair[1] + flow * TURN],
                false => [pair[0] + flow * (along / 2.0), pair[1] - flow * (along / 2.0)],
            };
            controls.into_iter().for_each(|point| self.cover(point, Point::ZERO));
            path += &match step.x == 0.0 && along == step.y || step.y == 0.0 && along == step.x {
                true => format!(" L {}", listed(&pair[1..])),
                false => format!(" C {} {}", listed(&controls), listed(&pair[1..])),
            };
        }
        self.body.push(outline("path", edge.look, Fill::Nothing).with("d", path));
        let (from, to) = ((points[1], points[0]), (points[points.len() - 2], points[points.len() - 1]));
        const ARROW: &[(f64, f64)] = &[(0.0, 0.0), (9.0, 3.6), (9.0, -3.6)];
        let heads: &[(_, &[_], _)] = match edge.ends {
            Ends::Arrow => &[(to, ARROW, Fill::Ink)],
            Ends::Both => &[(from, ARROW, Fill::Ink), (to, ARROW, Fill::Ink)],
            Ends::Diamond => &[(from, &[(0.0, 0.0), (7.0, 4.0), (14.0, 0.0), (7.0, -4.0)], Fill::Ink)],
            Ends::Triangle => &[(from, &[(0.0, 0.0), (12.0, 6.5), (12.0, -6.5)], Fill::Paper)],
        };
        for &((behind, tip), corners, fill) in heads {
            let back = (behind - tip) * (behind.x - tip.x).hypot(behind.y - tip.y).recip();
            let corner = |&(along, across): &(f64, f64)| tip + back * along + Point::new(-back.y, back.x) * across;
            let points = listed(&corners.iter().map(corner).collect::<Vec<_>>());
            self.body.push(outline("polygon", Look::solid(edge.look.colour), fill).with("points", points));
        }
    }

    fn label(&mut self, edge: &Edge, centre: Point) {
        let top = centre.y - extent(&edge.label).y / 2.0;
        for (index, line) in edge.label.lines().enumerate() {
            let corner = Point::new(centre.x - extent(line).x / 2.0, top + index as f64 * CHARACTER.y);
            self.body.push(placed(styled("rect", "paper").with("fill", "white"), corner, extent(line)));
            self.text(line, corner, edge.look, "normal");
        }
    }
}
