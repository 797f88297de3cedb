//! Control flow graphs as pictures.

use std::path::Path;

use motet_base::{Changes, Result, counted};
use motet_explore::flow::{self, Flow};
use motet_report::graph::{Colour, Graph, Look, Shape};

/// Stages a DOT and an SVG file for each graph, and gives a line that says so. Graphs of one name are numbered.
pub fn stage(graphs: impl Iterator<Item = (String, Graph)>, folder: &Path, changes: &mut Changes) -> Result<String> {
    let mut stems: Vec<String> = Vec::new();
    for (name, graph) in graphs {
        let name = name.replace(|c: char| !c.is_alphanumeric() && c != '_', "_");
        let mut numbered = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
        // Some file systems ignore case.
        let stem = numbered.find(|stem| !stems.contains(&stem.to_lowercase())).unwrap_or_default();
        changes.write(&folder.join(format!("{stem}.dot")), graph.dot().as_bytes())?;
        changes.write(&folder.join(format!("{stem}.svg")), graph.svg().as_bytes())?;
        stems.push(stem.to_lowercase());
    }
    Ok(format!("drew {} in {}", counted(stems.len(), "graph"), folder.display()))
}

pub fn draw(flow: &Flow) -> Graph {
    let mut graph = Graph::new(&format!("{} {}", flow.kind, flow.name));
    let node = |(index, node): (usize, &flow::FlowNode)| {
        let is_dead = index > 0 && flow.edges.iter().all(|edge| edge.to != index || edge.is_feasible == Some(false));
        let (shape, colour) = match node.shape {
            flow::Shape::Terminal => (Shape::Rounded, Colour::Grey),
            flow::Shape::Statements => (Shape::Box, Colour::Black),
            flow::Shape::Decision => (Shape::Decision, Colour::Blue),
        };
        graph.node(&node.text, shape, if is_dead { Look::dashed(Colour::Red) } else { Look::solid(colour) })
    };
    let nodes: Vec<_> = flow.nodes.iter().enumerate().map(node).collect();
    for edge in &flow.edges {
        let (remark, look) = match edge.is_feasible {
            Some(true) => ("", Look::PLAIN),
            Some(false) => (": infeasible", Look::dashed(Colour::Red)),
            None => (": unknown", Look::dashed(Colour::Amber)),
        };
        let label = if edge.label.is_empty() { String::new() } else { format!("{}{remark}", edge.label) };
        graph.edge(nodes[edge.from], nodes[edge.to], &label, look);
    }
    graph
}
