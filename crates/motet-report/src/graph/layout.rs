//! Where nodes and edges go. An edge bends only between rows, so it never runs behind a node.

use rustc_hash::FxHashMap;

use super::canvas::{extent, size_of};
use super::layers::{LOOP_WIDTH, Layers, Link};
use super::point::Point;
use super::{Edge, Ends, Graph, Look, Node, NodeId};

/// An edge runs straight for so long at a node, which leaves room for its head.
const STUB: f64 = 14.0;
/// What is kept free between the edges on one side of a node, and at its corners, if there is room.
const PITCH: f64 = 16.0;

pub(super) struct Route {
    /// From the edge's start. Each step leaves and arrives along the flow.
    pub points: Vec<Point>,
    /// The centre of its label.
    pub label: Point,
}

/// Where some edges meet a node. Diamonds and triangles that look alike share one.
struct Port {
    shared: Option<(Ends, Look)>,
    /// Each edge's index, which end of its track this is, and where it comes from.
    users: Vec<(usize, usize, f64)>,
}

impl Graph {
    /// The parts that no edge joins, in the order of their first nodes.
    pub(super) fn components(&self) -> Vec<Graph> {
        let mut sets: Vec<_> = (0..self.nodes.len()).collect();
        for edge in &self.edges {
            let (kept, merged) = (sets[edge.from.0], sets[edge.to.0]);
            sets.iter_mut().filter(|set| **set == merged).for_each(|set| *set = kept);
        }
        let (mut parts, mut indices) = (Vec::new(), FxHashMap::default());
        let mut place = |(index, node): (usize, &Node)| {
            let part = *indices.entry(sets[index]).or_insert_with(|| {
                parts.push(Graph { sideways: self.sideways, ..Graph::default() });
                parts.len() - 1
            });
            parts[part].nodes.push(node.clone());
            (part, NodeId(parts[part].nodes.len() - 1))
        };
        let places: Vec<_> = self.nodes.iter().enumerate().map(&mut place).collect();
        for edge in &self.edges {
            let ((part, from), (_, to)) = (places[edge.from.0], places[edge.to.0]);
            parts[part].edges.push(Edge { from, to, ..edge.clone() });
        }
        parts
    }

    /// The centre of each node, and the route of each edge.
    pub(super) fn arrange(&self) -> (Vec<Point>, Vec<Route>) {
        let turned = |point: Point| if self.sideways { Point::new(point.y, point.x) } else { point };
        let link = |edge: &Edge| Link {
            ends: (edge.from.0, edge.to.0),
            label: (!edge.label.is_empty()).then(|| turned(extent(&edge.label))),
        };
        let sizes: Vec<_> = self.nodes.iter().map(|node| turned(size_of(node))).collect();
        let layers = Layers::new(&sizes, &self.edges.iter().map(link).collect::<Vec<_>>());
        let (cells, bands) = (&layers.cells, bands(&layers));
        let band = |cell: usize| bands[cells[cell].row];
        let centre = |cell: usize| Point::new(cells[cell].x, (band(cell)[0] + band(cell)[1]) / 2.0);
        let route = |((edge, track), [start, end]): ((&Edge, &Vec<usize>), [f64; 2])| {
            let (upper, lower) = (track[0], track[track.len() - 1]);
            let leaving = [centre(upper).y + sizes[upper].y / 2.0, band(upper)[1]];
            let mut stretches = vec![(start, leaving)];
            if upper == lower {
                let (x, [top, bottom]) = (cells[track[1]].x, band(track[1]));
                let half = (LOOP_WIDTH / 2.0).copysign(end - start);
                stretches.extend([
                    (x - half, [top, bottom]),
                    (x + half, [bottom, top]),
                    (end, [leaving[1], leaving[0]]),
                ]);
            } else {
                stretches.extend(track[1..track.len() - 1].iter().map(|&cell| (cells[cell].x, band(cell))));
                stretches.push((end, [band(lower)[0], centre(lower).y - sizes[lower].y / 2.0]));
            }
            let mut points: Vec<_> =
                stretches.into_iter().flat_map(|(x, ends)| ends.map(|y| turned(Point::new(x, y)))).collect();
            if upper != edge.from.0 {
                points.reverse();
            }
            Route { points, label: turned(centre(track[1])) }
        };
        let routes = self.edges.iter().zip(&layers.tracks).zip(self.ports(&layers)).map(route).collect();
        ((0..sizes.len()).map(|node| turned(centre(node))).collect(), routes)
    }

    /// Where each track leaves its first node, and where it meets its last.
    fn ports(&self, layers: &Layers) -> Vec<[f64; 2]> {
        let mut sides = FxHashMap::<_, Vec<Port>>::default();
        for (index, (edge, track)) in self.edges.iter().zip(&layers.tracks).enumerate() {
            let (last, own_start) = (track.len() - 1, usize::from(track[0] != edge.from.0));
            for (end, (node, next)) in [(track[0], track[1]), (track[last], track[last - 1])].into_iter().enumerate() {
                let is_shared = end == own_start && matches!(edge.ends, Ends::Diamond | Ends::Triangle);
                let aside = if edge.from == edge.to { (end as f64 - 0.5) * LOOP_WIDTH } else { 0.0 };
                let (shared, user) =
                    (is_shared.then_some((edge.ends, edge.look)), (index, end, layers.cells[next].x + aside));
                let ports = sides.entry((node, layers.cells[next].row)).or_default();
                match ports.iter_mut().find(|port| is_shared && port.shared == shared) {
                    Some(port) => port.users.push(user),
                    None => ports.push(Port { shared, users: vec![user] }),
                }
            }
        }
        let mut places = vec![[0.0; 2]; self.edges.len()];
        let origin = |port: &Port| port.users.iter().map(|user| user.2).sum::<f64>() / port.users.len() as f64;
        for ((node, _), mut ports) in sides {
            ports.sort_by(|a, b| origin(a).total_cmp(&origin(b)));
            let cell = &layers.cells[node];
            let reach = (cell.size.x / 2.0 - PITCH).max(0.3 * cell.size.x);
            let pitch = PITCH.min(2.0 * reach / (ports.len() - 1).max(1) as f64);
            let mut least = cell.x - reach;
            for (index, port) in ports.iter().enumerate() {
                let is_central = ports.len() == 1 && (origin(port) - cell.x).abs() > reach;
                let most = cell.x + reach - pitch * (ports.len() - 1 - index) as f64;
                let x = if is_central { cell.x } else { origin(port).min(most).max(least) };
                least = x + pitch;
                port.users.iter().for_each(|&(edge, end, _)| places[edge][end] = x);
            }
        }
        places
    }
}

/// The top and the bottom of each row. Edges that go far to the side get more room to bend.
fn bands(layers: &Layers) -> Vec<[f64; 2]> {
    let (cells, mut shifts) = (&layers.cells, vec![0.0_f64; layers.rows.len()]);
    for pair in layers.tracks.iter().flat_map(|track| track.windows(2)) {
        let shift = &mut shifts[cells[pair[0]].row.min(cells[pair[1]].row)];
        *shift = shift.max((cells[pair[0]].x - cells[pair[1]].x).abs());
    }
    let height = |&cell: &usize| cells[cell].size.y + if cells[cell].is_node { 2.0 * STUB } else { 0.0 };
    let mut top = 0.0;
    let band = |(row, shift): (&Vec<usize>, f64)| {
        let band = [top, top + row.iter().map(height).fold(0.0, f64::max)];
        top = band[1] + (shift / 3.0).clamp(10.0, 40.0) + (shift / 20.0).min(80.0);
        band
    };
    layers.rows.iter().zip(shifts).map(band).collect()
}

#[cfg(test)]
mod tests {
    use super::super::Shape;
    use super::*;

    /// Dense, with cycles, loops and parallel edges.
    fn tangle(size: usize) -> Graph {
        let mut graph = Graph { sideways: size % 2 == 1, ..Graph::default() };
        let node = |index: usize| graph.node(&"a name\n".repeat(1 + index % 3), Shape::Box, Look::PLAIN);
        let nodes: Vec<_> = (0..size).map(node).collect();
        for step in 0..3 * size {
            let (from, to) = (nodes[step * 7 % size], nodes[(step * step / 3 + 1) % size]);
            graph.link(from, to, ["", "label"][step % 2], Look::PLAIN, [Ends::Arrow, Ends::Diamond][step / 2 % 2]);
        }
        graph
    }

    #[test]
    fn nothing_lies_behind_a_node_and_edges_touch_their_own() {
        for graph in (1..20).map(tangle) {
            let (centres, routes) = graph.arrange();
            // Negative where a box overlaps a node.
            let distance = |node: usize, centre: Point, size: Point| {
                let (apart, reach) = (centre - centres[node], (size + size_of(&graph.nodes[node])) * 0.5);
                (apart.x.abs() - reach.x).max(apart.y.abs() - reach.y)
            };
            for (index, node) in graph.nodes.iter().enumerate() {
                assert!((0..index).all(|other| distance(other, centres[index], size_of(node)) > 0.0));
            }
            for (edge, Route { points, label }) in graph.edges.iter().zip(&routes) {
                let ends = [(edge.from, points[0]), (edge.to, points[points.len() - 1])];
                assert!(ends.iter().all(|(node, point)| distance(node.0, *point, Point::ZERO).abs() < 1e-6));
                for node in 0..centres.len() {
                    assert!(points.windows(2).all(|it| distance(node, (it[0] + it[1]) * 0.5, Point::ZERO) > 0.0));
                    assert!(edge.label.is_empty() || distance(node, *label, extent(&edge.label)) > 0.0);
                }
            }
        }
    }
}
