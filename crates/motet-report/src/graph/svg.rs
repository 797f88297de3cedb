//! Graphs as SVG. `layout-rs` places the nodes and routes the edges, and they are drawn here.

use std::fmt::Write;

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use quick_xml::escape::escape;

use super::{Edge, Graph, Look, Node, Shape, printable};

/// A character of the 12 pixel monospaced font.
const CHARACTER: Point = Point { x: 7.3, y: 16.0 };
const MARGIN: f64 = 16.0;
/// How far the points of a decision stick out.
const TIP: f64 = 12.0;
/// Past this many nodes, crossings are not minimised: that takes cubic time.
const MOST_UNTANGLED: usize = 150;

/// Pairs of a point and its control point. The first pair has the point first, and the others last.
type Route = Vec<(Point, Point)>;

/// What the layout would draw, of which only the edges' routes are kept. Each is tagged with its edge's index.
#[derive(Default)]
struct Routes(Vec<(usize, Route, bool)>);

impl RenderBackend for Routes {
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        head: (bool, bool),
        _: &StyleAttr,
        tag: Option<String>,
        _: &str,
    ) {
        self.0.extend(tag.and_then(|tag| tag.parse().ok()).map(|edge| (edge, path.to_vec(), head.0)));
    }

    fn draw_rect(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>, _: Option<ClipHandle>) {}
    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}

/// The elements drawn so far, and the corners of the area that they cover.
struct Canvas {
    body: String,
    least: Point,
    most: Point,
}

impl Graph {
    pub fn svg(&self) -> String {
        let mut canvas = Canvas { body: String::new(), least: Point::splat(f64::MAX), most: Point::splat(f64::MIN) };
        let (centres, routes) = if self.nodes.is_empty() { Default::default() } else { self.arrange() };
        for (edge, route, is_reversed) in &routes.0 {
            canvas.edge(&self.edges[*edge], route, *is_reversed);
        }
        for (edge, route, _) in &routes.0 {
            canvas.label(&self.edges[*edge], route);
        }
        self.nodes.iter().zip(centres).for_each(|(node, centre)| canvas.node(node, centre));
        let title = printable(&self.title);
        let corner = if self.nodes.is_empty() { Point::zero() } else { canvas.least };
        let size = extent(&title);
        canvas.text(&title, Point::new(corner.x + size.x / 2.0, corner.y - size.y / 2.0 - MARGIN), Look::PLAIN);
        let origin = canvas.least.sub(Point::splat(MARGIN));
        let Point { x: width, y: height } = canvas.most.add(Point::splat(MARGIN)).sub(origin);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
             viewBox=\"0 0 {width:.0} {height:.0}\" font-family=\"DejaVu Sans Mono, monospace\" font-size=\"12\">\n\
             <rect width=\"{width:.0}\" height=\"{height:.0}\" fill=\"white\"/>\n\
             <g transform=\"translate({:.1},{:.1})\">\n{}</g>\n</svg>\n",
            -origin.x, -origin.y, canvas.body
        )
    }

    /// The centre of each node, and the route of each edge.
    fn arrange(&self) -> (Vec<Point>, Routes) {
        let flow = if self.sideways { Orientation::LeftToRight } else { Orientation::TopToBottom };
        let mut visual = VisualGraph::new(flow);
        visual.dag.set_validate(false);
        let mut place = |node: &Node| {
            let pos = Position::new(Point::zero(), size_of(node), Point::zero(), Point::splat(30.0));
            let element = Element::create(ShapeKind::new_box(""), StyleAttr::simple(), flow.flip(), Point::zero());
            visual.add_node(Element { pos, ..element })
        };
        let handles: Vec<_> = self.nodes.iter().map(&mut place).collect();
        for (index, edge) in self.edges.iter().enumerate() {
            // The layout takes a character to be a square of the font's size.
            let look = StyleAttr { font_size: 9, ..StyleAttr::simple() };
            let arrow = Arrow { look, properties: Some(index.to_string()), ..Arrow::simple(&edge.label) };
            visual.add_edge(arrow, handles[edge.from.0], handles[edge.to.0]);
        }
        let mut routes = Routes::default();
        visual.do_it(false, self.nodes.len() > MOST_UNTANGLED, false, &mut routes);
        (handles.into_iter().map(|handle| visual.pos(handle).center()).collect(), routes)
    }
}

fn extent(text: &str) -> Point {
    let width = text.lines().map(|line| line.chars().count()).max().unwrap_or_default();
    Point::new(width as f64 * CHARACTER.x, text.lines().count().max(1) as f64 * CHARACTER.y)
}

fn size_of(node: &Node) -> Point {
    extent(&node.label).add(Point::new(if node.shape == Shape::Decision { 12.0 + 2.0 * TIP } else { 20.0 }, 12.0))
}

fn stroke(look: Look) -> String {
    let dashes = if look.dashed { " stroke-dasharray=\"5,4\"" } else { "" };
    format!("stroke=\"{}\" stroke-width=\"1.2\"{dashes}", look.colour.ink_and_fill().0)
}

fn listed(points: &[Point]) -> String {
    points.iter().map(|point| format!("{:.1},{:.1}", point.x, point.y)).collect::<Vec<_>>().join(" ")
}

impl Canvas {
    fn cover(&mut self, centre: Point, size: Point) {
        let (least, most) = (centre.sub(size.scale(0.5)), centre.add(size.scale(0.5)));
        self.least = Point::new(self.least.x.min(least.x), self.least.y.min(least.y));
        self.most = Point::new(self.most.x.max(most.x), self.most.y.max(most.y));
    }

    fn text(&mut self, text: &str, centre: Point, look: Look) {
        let (size, ink) = (extent(text), look.colour.ink_and_fill().0);
        self.cover(centre, size);
        let corner = centre.sub(size.scale(0.5));
        for (row, line) in text.lines().enumerate() {
            let (x, y, line) = (corner.x, corner.y + 12.0 + row as f64 * CHARACTER.y, escape(line));
            let _ = writeln!(
                self.body,
                "<text x=\"{x:.1}\" y=\"{y:.1}\" fill=\"{ink}\" xml:space=\"preserve\">{line}</text>"
            );
        }
    }

    fn rectangle(&mut self, centre: Point, size: Point, attributes: &str) {
        let (Point { x, y }, Point { x: width, y: height }) = (centre.sub(size.scale(0.5)), size);
        let _ = writeln!(
            self.body,
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" {attributes}/>"
        );
    }

    fn node(&mut self, node: &Node, centre: Point) {
        let size = size_of(node);
        self.cover(centre, size);
        let paint = format!("fill=\"{}\" {}", node.look.colour.ink_and_fill().1, stroke(node.look));
        match node.shape {
            Shape::Box => self.rectangle(centre, size, &paint),
            Shape::Rounded => self.rectangle(centre, size, &format!("rx=\"12\" ry=\"12\" {paint}")),
            Shape::Decision => {
                let Point { x, y } = size.scale(0.5);
                let corners = [(-x, 0.0), (TIP - x, -y), (x - TIP, -y), (x, 0.0), (x - TIP, y), (TIP - x, y)];
                let corners = listed(&corners.map(|(x, y)| centre.add(Point::new(x, y))));
                let _ = writeln!(self.body, "<polygon points=\"{corners}\" {paint}/>");
            }
        }
        self.text(&node.label, centre, node.look);
    }

    fn edge(&mut self, edge: &Edge, route: &Route, is_reversed: bool) {
        let [(start, first_control), second, rest @ ..] = &route[..] else { return };
        route.iter().flat_map(|pair| [pair.0, pair.1]).for_each(|point| self.cover(point, Point::zero()));
        let mut path = format!("M {} C {}", listed(&[*start]), listed(&[*first_control, second.0, second.1]));
        rest.iter().for_each(|pair| path += &format!(" S {}", listed(&[pair.0, pair.1])));
        let _ = writeln!(self.body, "<path d=\"{path}\" fill=\"none\" {}/>", stroke(edge.look));
        let (behind, tip) = if is_reversed { (*first_control, *start) } else { *rest.last().unwrap_or(second) };
        let back = behind.sub(tip).scale(9.0 / behind.distance_to(tip).max(1.0));
        let (base, side) = (tip.add(back), Point::new(-back.y, back.x).scale(0.4));
        let (head, ink) = (listed(&[tip, base.add(side), base.sub(side)]), edge.look.colour.ink_and_fill().0);
        let _ = writeln!(self.body, "<polygon points=\"{head}\" fill=\"{ink}\"/>");
    }

    /// A labelled edge bends at least once, and its label stands at the first bend.
    fn label(&mut self, edge: &Edge, route: &Route) {
        if let Some(&(_, bend)) = route.get(1).filter(|_| !edge.label.is_empty()) {
            self.rectangle(bend, extent(&edge.label), "fill=\"white\"");
            self.text(&edge.label, bend, edge.look);
        }
    }
}
