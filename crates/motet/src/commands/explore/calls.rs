//! `motet explore --calls`: the decomposition tree as text, as JSON and as a picture.

use std::collections::HashSet;
use std::path::Path;

use motet_base::{Changes, Result, World, deeper};
use motet_explore::calls::{Decomposition, Part};
use motet_project::Subject;
use motet_report::graph::{Colour, Graph, Look, Shape};
use serde_json::{Value, json};

use super::graphs;
use crate::console::{Console, Status};
use crate::json::placed;
use crate::options::Format;

/// A program's name, and its parts. A black box has none that can be seen.
type Step<'a> = (&'a str, Option<Decomposition>);

pub fn show(console: &Console, subject: &Subject, format: Format, folder: Option<&Path>) -> Result<Status> {
    let decompose = |unit| Decomposition::of(unit, &subject.domain.schema);
    let steps: Vec<Step> =
        subject.steps.iter().map(|step| (step.name.text.as_str(), step.unit().map(decompose))).collect();
    let (name, mut changes) = (subject.name.text.as_str(), Changes::default());
    let stage =
        |folder| graphs::stage([(format!("{name}_calls"), draw(name, &steps))].into_iter(), folder, &mut changes);
    let remark = folder.map(stage).transpose()?;
    changes.commit()?;
    match format {
        Format::Json => console.print_json(&json!({"programs": to_json(&console.world, &steps)})),
        Format::Text => {
            console.print(&steps.iter().map(|step| text(&console.world, step)).collect::<Vec<_>>().join("\n"))
        }
    }
    console.tell_lines(remark);
    Ok(Status::Fine)
}

/// "table(c: Class)"
fn signature(part: &Part) -> String {
    if part.parameters.is_empty() {
        part.name.clone()
    } else {
        format!("{}({})", part.name, part.parameters.join(", "))
    }
}

fn text(world: &World, (name, decomposition): &Step) -> String {
    let Some(decomposition) = decomposition else { return format!("{name}: a black box\n") };
    let mut tree =
        Tree { world, parts: &decomposition.parts, shown: HashSet::new(), open: Vec::new(), text: format!("{name}\n") };
    tree.branches(&decomposition.entries, "");
    let unreached = decomposition.unreached();
    if !unreached.is_empty() {
        let is_called =
            |part: &usize| unreached.iter().any(|other| other != part && tree.parts[*other].calls.contains(part));
        let tops: Vec<_> = unreached.iter().copied().filter(|part| !is_called(part)).collect();
        tree.text += "never called\n";
        tree.branches(&tops, "");
        // Parts that only call each other have no top.
        for part in unreached {
            if !tree.shown.contains(&part) {
                tree.branches(&[part], "");
            }
        }
    }
    tree.text
}

/// Writes the callees of each part below its first mention.
struct Tree<'a> {
    world: &'a World,
    parts: &'a [Part],
    shown: HashSet<usize>,
    /// The callers of the part at hand.
    open: Vec<usize>,
    text: String,
}

impl Tree<'_> {
    fn branches(&mut self, calls: &[usize], indent: &str) {
        for (position, &index) in calls.iter().enumerate() {
            let (part, is_first) = (&self.parts[index], self.shown.insert(index));
            let (twig, below) = if position + 1 == calls.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            let remark = match self.world.location(part.span) {
                _ if self.open.contains(&index) => "recursive".into(),
                Some(place) if is_first => format!("{}:{}", place.path.display(), place.line),
                _ => "see above".into(),
            };
            self.text += &format!("{indent}{twig}{} {}  ({remark})\n", part.kind, signature(part));
            if is_first {
                self.open.push(index);
                deeper(|| self.branches(&part.calls, &format!("{indent}{below}")));
                self.open.pop();
            }
        }
    }
}

fn to_json(world: &World, steps: &[Step]) -> Vec<Value> {
    let part = |part: &Part| {
        let mut entry = placed(world, json!({"name": part.name}), part.span);
        (entry["kind"], entry["parameters"], entry["calls"]) =
            (json!(part.kind), json!(part.parameters), json!(part.calls));
        entry
    };
    let step = |(name, decomposition): &Step| {
        let parts: Vec<_> = decomposition.iter().flat_map(|it| &it.parts).map(part).collect();
        let entries: Vec<_> = decomposition.iter().flat_map(|it| &it.entries).collect();
        json!({"name": name, "entries": entries, "parts": parts})
    };
    steps.iter().map(step).collect()
}

/// Each part is one node, however many call it. What writes text is blue, and what is never called is dashed.
fn draw(name: &str, steps: &[Step]) -> Graph {
    let mut graph = Graph::new(&format!("the decomposition of {name}"));
    graph.sideways = true;
    let whole = (steps.len() > 1).then(|| graph.node(name, Shape::Rounded, Look::solid(Colour::Grey)));
    for (name, decomposition) in steps {
        let root = graph.node(name, Shape::Rounded, Look::solid(Colour::Grey));
        whole.into_iter().for_each(|whole| graph.edge(whole, root, "", Look::PLAIN));
        let Some(decomposition @ Decomposition { parts, entries }) = decomposition else { continue };
        let unreached = decomposition.unreached();
        let look = |index| match parts[index] {
            _ if unreached.contains(&index) => Look::dashed(Colour::Red),
            Part { kind: "template", .. } => Look::solid(Colour::Blue),
            _ => Look::PLAIN,
        };
        let node = |(index, part): (usize, &Part)| {
            graph.node(&format!("{}\n{}", part.kind, signature(part)), Shape::Box, look(index))
        };
        let nodes: Vec<_> = parts.iter().enumerate().map(node).collect();
        let callers =
            std::iter::once((root, entries)).chain(nodes.iter().copied().zip(parts.iter().map(|it| &it.calls)));
        for (caller, calls) in callers {
            calls.iter().for_each(|&callee| graph.edge(caller, nodes[callee], "", Look::PLAIN));
        }
    }
    graph
}
