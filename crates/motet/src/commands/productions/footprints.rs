//! An imperative rule as productions: one for each path, from its condition and its footprint.

use motet_base::counted;
use motet_chain::{Change, Diagram, Imperative};
use motet_explore::{RulePaths, Trail};
use motet_model::Schema;
use motet_notation::outline::Item;
use motet_notation::{class_name, quote};

pub fn heading(rule: &Imperative, explored: Option<&RulePaths>) -> String {
    let paths = explored.map_or(0, |explored| explored.paths.len());
    let is_partial = explored.is_some_and(|explored| explored.is_cover || !explored.unknown.is_empty());
    let what = match paths {
        0 => "No path through it was found.".into(),
        _ if is_partial => format!("It takes part through its paths, of which {paths} were found."),
        _ => format!("It takes part through {}.", counted(paths, "path")),
    };
    format!("// {} {}. {what}\n", rule.name, rule.reason)
}

pub fn diagrams(schema: &Schema, rule: &RulePaths) -> Vec<Diagram> {
    let numbered = rule.paths.iter().zip(1..);
    numbered.map(|(path, number)| diagram(schema, &path.trail, format!("{}_Path{number}", rule.name))).collect()
}

fn diagram(schema: &Schema, trail: &Trail, name: String) -> Diagram {
    let conditions = trail.conditions.iter().map(|condition| ("where", condition.text.clone())).collect();
    let mut diagram = Diagram { name, conditions, ..Diagram::default() };
    for variable in &trail.variables {
        let class = variable.class.map(|class| class_name(schema, class)).unwrap_or_default();
        diagram.vertex(&variable.name, &class, Change::Kept);
    }
    let (pattern, first) = (&trail.footprint.pattern, trail.variables.len());
    for (object, number) in pattern.objects.iter().zip(1..) {
        let name = object.name.map_or_else(|| format!("new{number}"), |name| name.to_string());
        diagram.vertex(&name, &class_name(schema, object.class), Change::Created);
    }
    for (slot, item) in pattern.slots.iter().flat_map(|slot| slot.items.iter().map(move |item| (slot, item))) {
        let (owner, feature) = (first + slot.owner, schema[slot.feature].name);
        let value = match item {
            Item::Object(object) => {
                diagram.edge(owner, &feature, first + object, Change::Created);
                continue;
            }
            Item::Constant(datum) => datum.as_str().map_or_else(|| schema.print(datum).into(), quote),
            Item::Ocl(text) => format!("({text})"),
        };
        diagram.vertices[owner].values.push((feature.to_string(), value));
    }
    for assignment in &trail.footprint.rest {
        let feature = &schema[assignment.feature];
        let owner =
            assignment.owner.map_or_else(|| named(&mut diagram, &assignment.target.text), |owner| first + owner);
        let Some(sources) = &assignment.equivalent_of else {
            diagram.vertices[owner].values.push((feature.name.to_string(), format!("({})", assignment.value.text)));
            continue;
        };
        let number = diagram.vertices.iter().filter(|vertex| vertex.is_trace).count() + 1;
        let source = match diagram.vertices.iter().position(|vertex| vertex.name == sources.text) {
            Some(source) => source,
            None => {
                diagram.conditions.push(("for", format!("each{number} in {}", sources.text)));
                diagram.vertex(&format!("each{number}"), "", Change::Kept)
            }
        };
        let trace = diagram.trace("", "Trace", Change::Kept);
        let class = feature.class().map(|class| class_name(schema, class)).unwrap_or_default();
        let image = diagram.vertex(&format!("image{number}"), &class, Change::Kept);
        diagram.edge(trace, "from", source, Change::Kept);
        diagram.edge(trace, "to", image, Change::Kept);
        diagram.edge(owner, &feature.name, image, Change::Created);
    }
    diagram
}

/// The vertex of an object that the path changes but does not make.
fn named(diagram: &mut Diagram, name: &str) -> usize {
    let known = diagram.vertices.iter().position(|vertex| vertex.name == name);
    known.unwrap_or_else(|| diagram.vertex(name, "", Change::Kept))
}
