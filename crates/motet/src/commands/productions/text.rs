//! Productions as text.

use motet_chain::{Change, Diagram, TraceType};
use motet_ir::Setting;

const WIDTH: usize = 110;

pub fn type_graph(setting: &Setting, traces: &[TraceType]) -> String {
    let mut metamodels: Vec<_> = setting.model_ids().map(|model| setting.metamodel_of(model).name.as_str()).collect();
    metamodels.dedup();
    let mut text = format!("type graph\n  the classes of {}\n", metamodels.join(" and "));
    text += "  abstract Trace { from: its sources, to: its default target }\n";
    for TraceType { name, roles } in traces {
        let roles: Vec<_> = roles.iter().map(|(role, class)| format!("{role}: {class}")).collect();
        text += &format!("  {}\n", braced(&format!("{name} extends Trace"), &roles, 2));
    }
    text
}

/// A head and its slots, on one line if they fit.
fn braced(head: &str, slots: &[String], indent: usize) -> String {
    let line = format!("{head} {{ {} }}", slots.join(", "));
    let margin = " ".repeat(indent);
    match slots {
        [] => head.into(),
        _ if indent + line.chars().count() <= WIDTH => line,
        _ => format!("{head} {{\n{margin}  {}\n{margin}}}", slots.join(&format!("\n{margin}  "))),
    }
}

pub fn production(diagram: &Diagram) -> String {
    let mut lines = side(diagram, "match", Change::Kept);
    lines.extend(side(diagram, "unless", Change::Forbidden));
    lines.extend(diagram.conditions.iter().cloned());
    lines.extend(side(diagram, "delete", Change::Deleted));
    lines.extend(side(diagram, "create", Change::Created));
    let lines = lines.iter().map(|(keyword, line)| format!("  {keyword:8}{line}\n"));
    format!("production {}\n{}", diagram.name, lines.collect::<String>())
}

/// A line for each vertex that is changed in some way, or has edges that are.
fn side(diagram: &Diagram, keyword: &'static str, change: Change) -> Vec<(&'static str, String)> {
    let mut lines = Vec::new();
    for (index, vertex) in diagram.vertices.iter().enumerate() {
        let values = vertex.values.iter().filter(|_| change == Change::Created);
        let edges = diagram.edges.iter().filter(|edge| edge.from == index && edge.change == change);
        let edges = edges.map(|edge| match &diagram.vertices[edge.to].name {
            name if *name == edge.label && vertex.is_trace => name.clone(),
            name => format!("{} -> {name}", edge.label),
        });
        let slots: Vec<_> = values.map(|(feature, value)| format!("{feature} = {value}")).chain(edges).collect();
        let is_declared = match vertex.change {
            Change::Deleted => change == Change::Kept,
            own => own == change,
        };
        if is_declared || vertex.change == change || !slots.is_empty() {
            let head = if is_declared { vertex.title() } else { vertex.name.clone() };
            lines.push((if lines.is_empty() { keyword } else { "" }, braced(&head, &slots, 10)));
        }
    }
    lines
}

/// Each group is applied as long as possible, and then the next.
pub fn program(groups: &[Vec<Diagram>]) -> String {
    let line = |group: &Vec<Diagram>| match group.as_slice() {
        [only] => format!("  {}↓", only.name),
        _ => format!("  {{{}}}↓", group.iter().map(|diagram| diagram.name.as_str()).collect::<Vec<_>>().join(", ")),
    };
    format!("program\n{}\n", groups.iter().map(line).collect::<Vec<_>>().join(";\n"))
}
