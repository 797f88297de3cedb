//! The preconditions of one goal over one step.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::rc::Rc;

use motet_model::{FeatureId, FeatureKind, ObjectId, ResourceId, Store};
use rustc_hash::{FxHashMap, FxHashSet};

use super::closure;
use super::goal::Goal;
use super::graph::Graph;
use super::producers::producers;
use super::run::{Crossing, Mode, Origin, Run, Stop};

/// The overlaps that are followed up, in all and for one choice of the rules' targets.
const MOST_OVERLAPS: usize = 24;
const MOST_VARIANTS: usize = 3;
/// What setting a run up counts as.
const RUN: u64 = 40;

pub struct Found {
    pub goal: Goal,
    /// The rules, and their targets, that make the objects of the goal that it is a precondition of.
    pub via: String,
}

/// Why there is no precondition, if that is more than the search having ended.
pub type Obstacle = Option<String>;

struct Overlap {
    graph: Graph,
    origins: Vec<Option<Origin>>,
    /// Overlaps that take the same targets of the same rules have the same.
    kind: usize,
}

/// Offers preconditions, at most one of each kind of overlap, until `accept` has taken as many as are wanted.
pub fn construct(crossing: &Crossing, mut wanted: usize, accept: &mut dyn FnMut(Found) -> bool) -> Obstacle {
    let (closed, order) = (closure::needed(crossing), crossing.goal.order());
    let overlaps = overlaps(crossing, &order);
    // A path: its overlap, the graph that it starts from, and its choices. The fewest nodes and deviations come first.
    let mut paths: Vec<(usize, Rc<Graph>, Vec<usize>)> = Vec::new();
    let mut queue = BinaryHeap::new();
    for (index, overlap) in overlaps.iter().enumerate() {
        queue.push((Reverse(overlap.graph.nodes.len()), Reverse(paths.len())));
        paths.push((index, Rc::new(Graph { closed: closed.clone(), ..overlap.graph.clone() }), Vec::new()));
    }
    let (mut seen, mut done, mut obstacle) = (FxHashSet::default(), FxHashSet::default(), None);
    while let Some((Reverse(cost), Reverse(path))) = queue.pop().filter(|_| wanted > 0 && crossing.work.get() > 0) {
        let (index, graph, given) = paths[path].clone();
        if done.contains(&overlaps[index].kind) {
            continue;
        }
        let mut run = Run::new(crossing, Mode::Whole, Graph::clone(&graph), given);
        let result = run.spend(RUN).and_then(|()| run.whole(&order, &overlaps[index].origins));
        let mut add = |cost, graph, given| {
            queue.push((Reverse(cost), Reverse(paths.len())));
            paths.push((index, graph, given));
        };
        run.choices.alternatives().into_iter().rev().for_each(|given| add(cost + 1, graph.clone(), given));
        match result {
            Ok(origins) if accept(found(&run, &origins)) => {
                done.insert(overlaps[index].kind);
                wanted -= 1;
            }
            Err(Stop::Grown) => {
                let grown = Rc::new(run.graph);
                if seen.insert(grown.clone()) {
                    add(cost, grown, Vec::new());
                }
            }
            Err(Stop::Beyond(what)) => drop(obstacle.get_or_insert(what)),
            _ => {}
        }
    }
    obstacle
}

/// Searches depth first, and after each success from the earliest open choice, so that the overlaps differ widely.
fn overlaps(crossing: &Crossing, order: &[(usize, Option<usize>)]) -> Vec<Overlap> {
    let (producers, reserve) = (producers(crossing.unit), crossing.work.get() / 2);
    let (mut overlaps, mut kinds, mut pending) = (Vec::<Overlap>::new(), Vec::new(), VecDeque::new());
    let mut next = Some(Vec::new());
    while let Some(given) = next.filter(|_| overlaps.len() < MOST_OVERLAPS && crossing.work.get() > reserve) {
        let mut run = Run::new(crossing, Mode::Overlap, Graph::default(), given);
        let result = run.spend(RUN).and_then(|()| run.overlap(&producers, order));
        pending.extend(run.choices.alternatives());
        next = if result.is_ok() { pending.pop_front() } else { pending.pop_back() };
        let Ok(origins) = result else { continue };
        let mut targets: Vec<_> = origins.iter().flatten().map(title).collect();
        targets.sort();
        let kind = kinds.iter().position(|known| *known == targets).unwrap_or(kinds.len());
        kinds.extend((kind == kinds.len()).then_some(targets));
        if overlaps.iter().filter(|overlap| overlap.kind == kind).count() < MOST_VARIANTS {
            overlaps.push(Overlap { graph: run.graph, origins, kind });
        }
    }
    overlaps
}

/// The precondition of the path that a model takes. `sources` has a resource for each of the step's models.
pub fn follow(crossing: &Crossing, store: &Store, sources: &[ResourceId]) -> Result<Found, Obstacle> {
    let (mut graph, objects) = graph_of(crossing, store, sources)?;
    let order = crossing.goal.order();
    graph.closed = closure::needed(crossing);
    loop {
        let mut run = Run::new(crossing, Mode::Guided(store, &objects), graph, Vec::new());
        match run.whole(&order, &[]) {
            Ok(origins) => return Ok(found(&run, &origins)),
            Err(Stop::Grown) => graph = run.graph,
            Err(Stop::Beyond(what)) => return Err(Some(what)),
            Err(_) => return Err(None),
        }
    }
}

fn graph_of(crossing: &Crossing, store: &Store, sources: &[ResourceId]) -> Result<(Graph, Vec<ObjectId>), Obstacle> {
    let (mut graph, mut objects, schema) = (Graph::default(), Vec::new(), crossing.schema);
    for model in crossing.sources() {
        for object in store.descendants_of(sources[model.0]) {
            graph.add([store.class_of(object)].into(), model);
            objects.push(object);
        }
    }
    let nodes: FxHashMap<_, _> = objects.iter().enumerate().map(|(node, &object)| (object, node)).collect();
    for (node, &object) in objects.iter().enumerate() {
        let is_stored = |feature: FeatureId| {
            schema[feature].is_saved() || schema[feature].opposite.is_some_and(|it| schema[it].is_saved())
        };
        for &feature in store.class(object).features.iter().filter(|&&feature| is_stored(feature)) {
            let targets = store.values(object, feature).into_objects().map(|target| nodes.get(&target).copied());
            let targets: Vec<_> = targets.collect::<Option<_>>().ok_or(Some("a link to another file".into()))?;
            if schema[feature].kind == FeatureKind::Containment {
                targets.iter().for_each(|&child| graph.nodes[child].container = Some((node, feature)));
            }
            graph.links.extend((!targets.is_empty()).then_some(((node, feature), targets)));
        }
    }
    Ok((graph, objects))
}

fn found(run: &Run, origins: &[Origin]) -> Found {
    let mut titles: Vec<String> = Vec::new();
    for title in origins.iter().map(title) {
        if !titles.contains(&title) {
            titles.push(title);
        }
    }
    Found { goal: Goal::of_graph(run.schema, &run.graph, &run.seals, run.crossing.step.links), via: titles.join(", ") }
}

fn title(origin: &Origin) -> String {
    origin.variable.map_or_else(|| origin.rule.to_string(), |variable| format!("{}.{variable}", origin.rule))
}
