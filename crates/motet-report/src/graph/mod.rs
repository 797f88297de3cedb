//! Directed graphs as pictures.

mod canvas;
mod dot;
mod layers;
mod layout;
mod point;

/// Labels are plain text, and may have several lines.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub title: String,
    /// Edges run from left to right. Otherwise they run down.
    pub sideways: bool,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

/// A node of the graph that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    #[default]
    Box,
    Rounded,
    /// A box with pointed sides.
    Decision,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colour {
    #[default]
    Black,
    Grey,
    Red,
    Amber,
    Green,
    Blue,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Look {
    pub colour: Colour,
    pub dashed: bool,
}

/// What an edge has at its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ends {
    Arrow,
    /// An arrow at each.
    Both,
    /// At its start, which is the container.
    Diamond,
    /// At its start, which is the supertype.
    Triangle,
}

#[derive(Clone, Debug)]
struct Node {
    label: String,
    shape: Shape,
    look: Look,
    /// A card has these under its label, even if there are none.
    rows: Option<Vec<(String, Look)>>,
}

#[derive(Clone, Debug)]
struct Edge {
    from: NodeId,
    to: NodeId,
    label: String,
    look: Look,
    ends: Ends,
}

impl Look {
    pub const PLAIN: Look = Look::solid(Colour::Black);

    pub const fn solid(colour: Colour) -> Self {
        Look { colour, dashed: false }
    }

    pub const fn dashed(colour: Colour) -> Self {
        Look { colour, dashed: true }
    }
}

impl Colour {
    /// A page's styles go by it, so that a picture can be dark.
    fn class(self) -> &'static str {
        match self {
            Colour::Black => "black",
            Colour::Grey => "grey",
            Colour::Red => "red",
            Colour::Amber => "amber",
            Colour::Green => "green",
            Colour::Blue => "blue",
        }
    }

    /// For lines and text, and for the inside of a node.
    fn ink_and_fill(self) -> (&'static str, &'static str) {
        match self {
            Colour::Black => ("#1f2328", "#ffffff"),
            Colour::Grey => ("#6e7781", "#f6f8fa"),
            Colour::Red => ("#cf222e", "#ffebe9"),
            Colour::Amber => ("#9a6700", "#fff8c5"),
            Colour::Green => ("#1a7f37", "#dafbe1"),
            Colour::Blue => ("#0550ae", "#ddf4ff"),
        }
    }
}

impl Graph {
    pub fn new(title: &str) -> Self {
        Graph { title: title.into(), ..Graph::default() }
    }

    pub fn node(&mut self, label: &str, shape: Shape, look: Look) -> NodeId {
        self.nodes.push(Node { label: printable(label), shape, look, rows: None });
        NodeId(self.nodes.len() - 1)
    }

    /// A box with a heading over rows of one line each, as an object or a class is drawn.
    pub fn card(&mut self, heading: &str, rows: Vec<(String, Look)>, look: Look) -> NodeId {
        let rows = Some(rows.into_iter().map(|(row, look)| (printable(&row), look)).collect());
        self.nodes.push(Node { label: printable(heading), shape: Shape::Box, look, rows });
        NodeId(self.nodes.len() - 1)
    }

    /// Of the edges in a cycle, the one added last is drawn against the flow.
    pub fn edge(&mut self, from: NodeId, to: NodeId, label: &str, look: Look) {
        self.link(from, to, label, look, Ends::Arrow);
    }

    pub fn link(&mut self, from: NodeId, to: NodeId, label: &str, look: Look, ends: Ends) {
        self.edges.push(Edge { from, to, label: printable(label), look, ends });
    }
}

/// XML cannot hold most control characters, and a tab has no width that a layout could count on.
fn printable(text: &str) -> String {
    let is_unfit = |c: char| c.is_control() && c != '\n' || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    text.replace("\r\n", "\n").replace('\t', "    ").replace(is_unfit, "\u{FFFD}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Graph {
        let mut graph = Graph::new("a \"title\"");
        let first = graph.node("a < b & \"c\"\n  \\n\u{1}", Shape::Decision, Look::PLAIN);
        let second = graph.node("</svg>", Shape::Rounded, Look::dashed(Colour::Red));
        for (from, to) in [(first, second), (first, second), (second, first), (second, second)] {
            graph.edge(from, to, "x > y", Look::dashed(Colour::Red));
        }
        graph
    }

    #[test]
    fn labels_stay_text_in_dot() {
        let dot = sample().dot();
        assert!(dot.contains(r#"label="a < b &amp; \"c\"\l  \\n�\l""#), "{dot}");
        assert_eq!(dot.matches(" -> ").count(), 4);
    }

    #[test]
    fn labels_stay_text_in_svg() {
        let svg = sample().svg();
        assert!(svg.contains("a &lt; b &amp; &quot;c&quot;"), "{svg}");
        assert_eq!((svg.matches("</svg>").count(), svg.matches("x &gt; y").count()), (1, 4));
    }

    #[test]
    fn an_empty_graph_is_a_picture_of_its_title() {
        assert!(Graph::new("nothing").svg().contains(">nothing<"));
    }
}
