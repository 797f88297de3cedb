//! Productions as pictures.

use std::collections::BTreeMap;

use motet_chain::{Change, Diagram, TraceType};
use motet_report::graph::{Colour, Graph, Look, Shape};

/// The longest line of OCL in a picture.
const WIDTH: usize = 60;

/// A picture of the type graph, one of the program, and one of each production.
pub fn all(traces: &[TraceType], groups: &[Vec<Diagram>], paths: &[Diagram]) -> Vec<Graph> {
    let whole = [type_graph(traces), program(groups)].into_iter().filter(|_| !groups.is_empty());
    whole.chain(groups.iter().flatten().chain(paths).map(production)).collect()
}

fn type_graph(traces: &[TraceType]) -> Graph {
    let mut graph = Graph::new("type graph");
    graph.sideways = true;
    let (root, mut classes) =
        (graph.node("abstract Trace", Shape::Rounded, Look::solid(Colour::Blue)), BTreeMap::new());
    for TraceType { name, roles } in traces {
        let trace = graph.node(name, Shape::Rounded, Look::solid(Colour::Blue));
        graph.edge(root, trace, "subtype", Look::dashed(Colour::Grey));
        let mut by_class: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        roles.iter().for_each(|(role, class)| by_class.entry(class).or_default().push(role));
        for (class, roles) in by_class {
            let class = *classes.entry(class).or_insert_with(|| graph.node(class, Shape::Box, Look::PLAIN));
            graph.edge(trace, class, &roles.join(", "), Look::PLAIN);
        }
    }
    graph
}

fn program(groups: &[Vec<Diagram>]) -> Graph {
    let mut graph = Graph::new("program");
    let mut last = graph.node("input", Shape::Rounded, Look::solid(Colour::Grey));
    for (index, group) in groups.iter().enumerate() {
        let names: Vec<_> = group.iter().map(|diagram| diagram.name.as_str()).collect();
        let node = graph.node(&names.join("\n"), Shape::Box, Look::PLAIN);
        graph.edge(last, node, if index == 0 { "" } else { "no match left" }, Look::PLAIN);
        last = node;
    }
    let end = graph.node("output", Shape::Rounded, Look::solid(Colour::Grey));
    graph.edge(last, end, "no match left", Look::PLAIN);
    graph
}

/// The mark says in words what the colour does.
fn look(change: Change) -> (&'static str, Look) {
    match change {
        Change::Kept => ("", Look::PLAIN),
        Change::Forbidden => ("«forbid» ", Look::dashed(Colour::Blue)),
        Change::Deleted => ("«delete» ", Look::solid(Colour::Red)),
        Change::Created => ("«create» ", Look::solid(Colour::Green)),
    }
}

fn production(diagram: &Diagram) -> Graph {
    let mut graph = Graph::new(&diagram.name);
    graph.sideways = true;
    let nodes: Vec<_> = (diagram.vertices.iter())
        .map(|vertex| {
            let (mark, look) = look(vertex.change);
            let values = vertex.values.iter().map(|(feature, value)| wrapped(&format!("{feature} := {value}")));
            let lines: Vec<_> = [wrapped(&format!("{mark}{}", vertex.title()))].into_iter().chain(values).collect();
            graph.node(&lines.join("\n"), if vertex.is_trace { Shape::Rounded } else { Shape::Box }, look)
        })
        .collect();
    for edge in &diagram.edges {
        let (mark, look) = look(edge.change);
        let is_plain = diagram.vertices[edge.from].change == edge.change;
        graph.edge(
            nodes[edge.from],
            nodes[edge.to],
            &format!("{}{}", if is_plain { "" } else { mark }, edge.label),
            look,
        );
    }
    if !diagram.conditions.is_empty() {
        let lines: Vec<_> =
            diagram.conditions.iter().map(|(keyword, text)| wrapped(&format!("{keyword} {text}"))).collect();
        graph.node(&lines.join("\n"), Shape::Box, Look::dashed(Colour::Amber));
    }
    graph
}

fn wrapped(text: &str) -> String {
    let (mut wrapped, mut column) = (String::new(), 0);
    for word in text.split_inclusive(' ') {
        if column > 0 && column + word.chars().count() > WIDTH {
            wrapped.push_str("\n    ");
            column = 4;
        }
        wrapped.push_str(word);
        column += word.chars().count();
    }
    wrapped
}
