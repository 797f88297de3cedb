//! The steps of a chain, and the models that they hand on.

use motet_project::Subject;

use super::shortened;
use crate::graph::{Colour, Graph, Look, Shape};

/// `look` gives that of a step, by its index. A model that a step changes is drawn again after that step.
pub fn chain(subject: &Subject, look: &dyn Fn(usize) -> Look) -> Graph {
    let mut graph = Graph::new(&format!("Chain {}", subject.name.text));
    graph.sideways = subject.steps.len() <= 2;
    let mut latest = vec![None; subject.all_models.len()];
    for (index, step) in subject.steps.iter().enumerate() {
        let program =
            graph.node(&shortened(&format!("{}. {}", index + 1, step.name.text)), Shape::Rounded, look(index));
        for (slot, link) in step.setting.models.iter().zip(&step.links) {
            let model = &subject.all_models[link.0];
            let label = shortened(&format!("{}: {}", model.name, subject.domain.metamodels[model.metamodel].name));
            if slot.role.is_read() {
                let read = *latest[link.0].get_or_insert_with(|| graph.node(&label, Shape::Box, Look::PLAIN));
                graph.edge(read, program, "", Look::solid(Colour::Grey));
            }
            if slot.role.is_written() {
                let written = *latest[link.0].insert(graph.node(&label, Shape::Box, Look::PLAIN));
                graph.edge(program, written, "", Look::solid(Colour::Grey));
            }
        }
    }
    graph
}
