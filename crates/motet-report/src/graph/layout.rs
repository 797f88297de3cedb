//! Where nodes and edges go, which `layout-rs` works out.

use ::layout::core::base::Orientation;
use ::layout::core::format::{ClipHandle, RenderBackend};
use ::layout::core::geometry::{Point, Position};
use ::layout::core::style::StyleAttr;
use ::layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use ::layout::topo::layout::VisualGraph;

use super::canvas::size_of;
use super::{Graph, Node};

/// Past this many nodes, crossings are not minimised: that takes cubic time.
const MOST_UNTANGLED: usize = 150;

/// Pairs of a point and its control point. The first pair has the point first, and the others last.
pub(super) type Route = Vec<(Point, Point)>;

/// What the layout would draw, of which only the edges' routes are kept. Each is tagged with its edge's index.
#[derive(Default)]
pub(super) struct Routes(pub Vec<(usize, Route, bool)>);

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

impl Graph {
    /// The centre of each node, and the route of each edge.
    pub(super) fn arrange(&self) -> (Vec<Point>, Routes) {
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
