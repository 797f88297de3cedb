//! A metamodel as a class diagram.

use motet_model::{Classifier, FeatureId, FeatureKind, LiteralId, ObjectId, PackageId, Schema};
use rustc_hash::FxHashMap;

use super::shortened;
use crate::graph::{Colour, Ends, Graph, Look, NodeId};

/// More lines could not be followed, so plain references and then containments become rows.
const MOST_REFERENCES: usize = 100;

struct Drawing<'a> {
    schema: &'a Schema,
    graph: Graph,
    nodes: FxHashMap<Classifier, NodeId>,
    look: &'a dyn Fn(ObjectId) -> Look,
}

/// The classes and enumerations of some packages. `look` gives that of a class, a feature or a literal, by its object.
pub fn classes(title: &str, schema: &Schema, packages: &[PackageId], look: &dyn Fn(ObjectId) -> Look) -> Graph {
    let mut drawing = Drawing { schema, graph: Graph::new(title), nodes: FxHashMap::default(), look };
    let own: Vec<_> = packages.iter().flat_map(|&package| &schema[package].classifiers).copied().collect();
    let classes = || own.iter().filter_map(|it| if let Classifier::Class(class) = it { Some(*class) } else { None });
    let (mut drawn, mut lines) = (Vec::new(), 0);
    for kind in [FeatureKind::Containment, FeatureKind::Link] {
        let features = classes().flat_map(|class| &schema[class].own_features).copied();
        let features: Vec<_> = features.filter(|&id| schema[id].kind == kind && own.contains(&schema[id].ty)).collect();
        lines += features.len();
        drawn.extend(features.into_iter().filter(|_| lines <= MOST_REFERENCES));
    }
    own.iter().for_each(|&classifier| drawing.add_box(classifier, &drawn));
    // Of the edges in a cycle, the last is drawn against the flow. So supertypes and containers come out on top.
    for class in classes() {
        for &supertype in &schema[class].supertypes {
            let (general, special) =
                (drawing.node(Classifier::Class(supertype)), drawing.node(Classifier::Class(class)));
            drawing.graph.link(general, special, "", Look::PLAIN, Ends::Triangle);
        }
    }
    drawn.into_iter().for_each(|feature| drawing.add_reference(feature));
    drawing.graph
}

impl Drawing<'_> {
    /// A reference that is not `drawn` is a row, as an attribute is.
    fn add_box(&mut self, classifier: Classifier, drawn: &[FeatureId]) {
        let (schema, look) = (self.schema, self.look);
        let (tag, rows): (_, Vec<_>) = match classifier {
            Classifier::Class(class) => {
                let is_row = |id: &&FeatureId| !drawn.iter().any(|it| it == *id || schema[*it].opposite == Some(**id));
                let row = |&id: &FeatureId| {
                    let text = format!("{}: {}{}", name(schema, id), schema.name_of(schema[id].ty), bounds(schema, id));
                    (shortened(&text), look(schema[id].object))
                };
                let rows = schema[class].own_features.iter().filter(is_row).map(row).collect();
                (if schema[class].is_abstract { "«abstract»\n" } else { "" }, rows)
            }
            Classifier::Data(ty) if schema[ty].literals.is_empty() => return,
            Classifier::Data(ty) => {
                let row = |&literal: &LiteralId| (shortened(&schema[literal].name), look(schema[literal].object));
                ("«enumeration»\n", schema[ty].literals.iter().map(row).collect())
            }
        };
        let heading = format!("{tag}{}", shortened(&schema.name_of(classifier)));
        self.nodes.insert(classifier, self.graph.card(&heading, rows, look(schema.object_of(classifier))));
    }

    /// A supertype from other packages gets a box with just its name.
    fn node(&mut self, classifier: Classifier) -> NodeId {
        let schema = self.schema;
        *self.nodes.entry(classifier).or_insert_with(|| {
            let name = format!("{}::{}", schema[schema.package_of(classifier)].name, schema.name_of(classifier));
            self.graph.card(&shortened(&name), Vec::new(), Look::dashed(Colour::Grey))
        })
    }

    /// Two opposites share an edge, and the second line of its label is the way back.
    fn add_reference(&mut self, id: FeatureId) {
        let (schema, feature) = (self.schema, &self.schema[id]);
        let ends = match (feature.kind, feature.opposite) {
            (FeatureKind::Containment, _) => Ends::Diamond,
            (_, Some(opposite)) if opposite < id => return,
            (_, Some(_)) => Ends::Both,
            (_, None) => Ends::Arrow,
        };
        let end = |id| shortened(&format!("{}{}", name(schema, id), bounds(schema, id)));
        let back = feature.opposite.filter(|&opposite| opposite != id).map(|it| format!("\n↩ {}", end(it)));
        let (from, to) = (self.node(Classifier::Class(feature.owner)), self.node(feature.ty));
        self.graph.link(from, to, &(end(id) + &back.unwrap_or_default()), (self.look)(feature.object), ends);
    }
}

fn name(schema: &Schema, id: FeatureId) -> String {
    format!("{}{}", if schema[id].derived { "/" } else { "" }, schema[id].name)
}

/// Nothing for 0..1, which is Ecore's default.
fn bounds(schema: &Schema, id: FeatureId) -> String {
    match (schema[id].lower, schema[id].upper) {
        (0, Some(1)) => String::new(),
        (0, None) => " [*]".into(),
        (lower, None) => format!(" [{lower}..*]"),
        (lower, Some(upper)) if lower == upper => format!(" [{lower}]"),
        (lower, Some(upper)) => format!(" [{lower}..{upper}]"),
    }
}
