//! Graphs in Graphviz's language.

use std::fmt::Write;

use super::{Ends, Graph, Look, Shape, printable};

impl Graph {
    pub fn dot(&self) -> String {
        let title = quoted(&printable(&self.title), "\\n");
        let direction = if self.sideways { "LR" } else { "TB" };
        let mut out = format!("digraph {title} {{\n  label={title}; labelloc=t; rankdir={direction};\n");
        out.push_str("  node [fontname=\"monospace\", fontsize=11];\n  edge [fontname=\"monospace\", fontsize=10];\n");
        for (index, node) in self.nodes.iter().enumerate() {
            let (shape, corners) = match node.shape {
                Shape::Box => ("box", ""),
                Shape::Rounded => ("box", ",rounded"),
                Shape::Decision => ("hexagon", ""),
            };
            let rows = node.rows.iter().flatten().map(|(row, _)| format!("\n{row}"));
            let label = node.label.clone() + &rows.collect::<String>();
            let label = if label.contains('\n') { label + "\n" } else { label };
            let (label, fill) = (quoted(&label, "\\l"), node.look.colour.ink_and_fill().1);
            let look = attributes(node.look, &format!(",filled{corners}"));
            let _ = writeln!(out, "  n{index} [label={label}, shape={shape}, fillcolor=\"{fill}\", {look}];");
        }
        for edge in &self.edges {
            let (label, look) = (quoted(&edge.label, "\\n"), attributes(edge.look, ""));
            let ends = match edge.ends {
                Ends::Arrow => "",
                Ends::Both => ", dir=both",
                Ends::Diamond => ", dir=back, arrowtail=diamond",
                Ends::Triangle => ", dir=back, arrowtail=empty",
            };
            let _ = writeln!(out, "  n{} -> n{} [label={label}, {look}{ends}];", edge.from.0, edge.to.0);
        }
        out + "}\n"
    }
}

fn attributes(look: Look, more_styles: &str) -> String {
    let (ink, line) = (look.colour.ink_and_fill().0, if look.dashed { "dashed" } else { "solid" });
    format!("color=\"{ink}\", fontcolor=\"{ink}\", style=\"{line}{more_styles}\"")
}

/// Graphviz reads entities in labels, so an ampersand is written as one.
fn quoted(text: &str, line_end: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', line_end))
}
