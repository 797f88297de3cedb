//! What the objects outside a precondition could do to it.
//!
//! A precondition leaves the rest of the model open, and rules fire there too. Where a rule could fail, take an object
//! that the goal looks at, or make one too many, the precondition says that its class has no other instances.

use std::collections::BTreeSet;

use motet_ir::ModelId;
use motet_model::{ClassId, FeatureId, FeatureKind, Schema, ecore};

use super::crossing::Crossing;
use super::graph::Graph;
use super::run::{Flow, Made, Mode, Run, Stop};

/// The paths through the rules of one class that are looked at, before it is closed unseen.
const MOST_PATHS: usize = 48;

/// The classes that can have no instances outside the precondition, each with the index of its model.
pub fn needed(crossing: &Crossing) -> BTreeSet<(usize, ClassId)> {
    let mut closed = BTreeSet::new();
    for model in crossing.sources() {
        let harmful =
            crossing.classes(model, |class| crossing.has_rule_for(class) && !is_harmless(crossing, model, class));
        let schema = crossing.schema;
        let below = |above: &[ClassId]| crossing.classes(model, |own| above.iter().any(|&it| schema.conforms(own, it)));
        // One count for a class reads better than a count for nearly each of its subclasses.
        let is_mostly_harmful = |&above: &ClassId| {
            let all = below(&[above]);
            4 * all.iter().filter(|class| harmful.contains(class)).count() >= 3 * all.len()
        };
        let above: BTreeSet<_> = harmful.iter().flat_map(|&class| &schema[class].all_supertypes).copied().collect();
        let tops: Vec<_> = above.into_iter().filter(is_mostly_harmful).chain(harmful.iter().copied()).collect();
        closed.extend(below(&tops).iter().map(|&class| (model.0, class)));
    }
    closed
}

fn is_harmless(crossing: &Crossing, model: ModelId, class: ClassId) -> bool {
    let joins = crossing.unit.rules.atl.rules.iter().filter(|rule| rule.setup.is_some() && rule.sources.len() > 1);
    if joins.flat_map(|rule| &rule.sources).any(|source| source.test.admits_class(crossing.schema, class)) {
        return false;
    }
    let mut graph = Graph::default();
    let node = graph.add([class].into(), model);
    let mut pending = vec![Vec::new()];
    for _ in 0..MOST_PATHS {
        let Some(given) = pending.pop() else { return true };
        let mut run = Run::new(crossing, Mode::Survey, graph.clone(), given);
        let ends_well = matches!(survey(&mut run, node), Ok(()) | Err(Stop::Contradiction));
        let is_counted = |made: &Made| made.firing > 0 && crossing.is_counted(made.model, made.class);
        let is_seen = run.made.iter().any(is_counted) || run.shared.iter().any(|&feature| disturbs(crossing, feature));
        if !ends_well || run.is_narrowed || is_seen {
            return false;
        }
        pending.extend(run.choices.alternatives());
    }
    false
}

fn survey(run: &mut Run, node: usize) -> Flow<()> {
    run.main()?;
    run.take(node)?;
    run.firings_on(node).into_iter().try_for_each(|firing| run.apply_firing(firing))
}

/// Whether giving an object to a feature of some other object can change what the goal sees.
fn disturbs(crossing: &Crossing, feature: FeatureId) -> bool {
    let schema = crossing.schema;
    let child = |feature: FeatureId| match schema[feature].kind {
        FeatureKind::Containment => schema[feature].class(),
        FeatureKind::Container => Some(schema[feature].owner),
        _ => None,
    };
    let competes = |&other: &FeatureId| {
        let children = child(feature).zip(child(other));
        children.is_some_and(|(own, other)| schema.subclasses(own).any(|class| schema.conforms(class, other)))
    };
    let evicts =
        schema[feature].kind == FeatureKind::Container && schema[feature].opposite.is_some_and(|it| !schema[it].many);
    schema[feature].opposite.is_some() && crossing.observes(feature) || evicts || crossing.observed.iter().any(competes)
}

/// The fewest classes whose instances are just those of the closed ones.
pub fn groups(schema: &Schema, closed: &BTreeSet<(usize, ClassId)>) -> Vec<(usize, ClassId)> {
    let mut groups: Vec<(usize, ClassId)> = Vec::new();
    for &(model, class) in closed {
        let below = |above: ClassId| schema.subclasses(above).filter(|&own| !schema[own].is_abstract);
        let is_closed =
            |above: &ClassId| *above != ecore::OBJECT && below(*above).all(|own| closed.contains(&(model, own)));
        if !groups.iter().any(|group| group.0 == model && schema.conforms(class, group.1)) {
            let candidates = schema[class].all_supertypes.iter().copied().filter(is_closed).chain([class]);
            groups.extend(candidates.max_by_key(|&above| below(above).count()).map(|above| (model, above)));
        }
    }
    groups
}
