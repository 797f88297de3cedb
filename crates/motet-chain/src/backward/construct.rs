//! The preconditions of one goal over one step.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::rc::Rc;

use motet_base::Name;
use motet_model::{FeatureKind, ObjectId, ResourceId, Store};
use rustc_hash::{FxHashMap, FxHashSet};

use super::closure;
use super::crossing::Crossing;
use super::goal::Goal;
use super::graph::{Graph, is_in_files};
use super::producers::producers;
use super::run::{Mode, Origin, Run, Stop};

/// The overlaps that are followed up, in all and for one choice of the rules' targets.
const MOST_OVERLAPS: usize = 24;
const MOST_VARIANTS: usize = 3;
/// What setting a run up counts as.
const RUN: u64 = 40;
/// The work that goes into further results, once a search has one.
const FOR_MORE: u64 = 25_000;
/// Paths are tried in the order of their cost. Each node of an overlap costs this much, and so does each deviation from
/// the first way, but for that at the last choice before the program fails.
const DEVIATION: usize = 3;

pub struct Found {
    pub goal: Goal,
    /// The rules, and their targets, that make the objects of the goal that it is a precondition of.
    pub via: String,
}

/// What could not be followed, where that is why there is no precondition.
pub type Obstacle = Option<String>;

struct Overlap {
    graph: Graph,
    origins: Vec<Option<Origin>>,
    /// Overlaps that take the same targets of the same rules have the same.
    kind: usize,
    /// The first of a kind shares the fewest nodes, so it is tried first, though it is the largest.
    cost: usize,
}

/// Offers preconditions, at most one of each kind of overlap, until `accept` has taken as many as are wanted.
pub fn construct(crossing: &Crossing, mut wanted: usize, accept: &mut dyn FnMut(Found) -> bool) -> Obstacle {
    let (closed, order) = (closure::needed(crossing), crossing.goal.order());
    let overlaps = overlaps(crossing, &order);
    // Each path has its overlap, the graph that it starts from, and its choices.
    let mut paths: Vec<(usize, Rc<Graph>, Vec<usize>)> = Vec::new();
    let mut queue = BinaryHeap::new();
    for (index, overlap) in overlaps.iter().enumerate() {
        queue.push((Reverse(overlap.cost), Reverse(paths.len())));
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
        let has_failed = matches!(result, Err(Stop::Failed)) && !run.is_judging;
        for given in run.choices.alternatives().into_iter().rev() {
            let is_to_blame = has_failed && given.len() == run.choices.made();
            add(cost + if is_to_blame { 1 } else { DEVIATION }, graph.clone(), given);
        }
        match result {
            Ok(origins) if accept(found(&run, &origins)) => {
                done.insert(overlaps[index].kind);
                crossing.work.set(crossing.work.get().min(FOR_MORE * wanted.min(2) as u64));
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
    let (producers, mut reserve) = (producers(crossing.unit), crossing.work.get() / 2);
    let (mut overlaps, mut kinds, mut pending) = (Vec::<Overlap>::new(), Vec::new(), VecDeque::new());
    let mut next = Some(Vec::new());
    while let Some(given) = next.filter(|_| overlaps.len() < MOST_OVERLAPS && crossing.work.get() > reserve) {
        let mut run = Run::new(crossing, Mode::Overlap, Graph::default(), given);
        let result = run.spend(RUN).and_then(|()| run.overlap(&producers, order));
        pending.extend(run.choices.alternatives());
        next = if result.is_ok() { pending.pop_front() } else { pending.pop_back() };
        let Ok(origins) = result else { continue };
        let mut targets: Vec<_> =
            origins.iter().flatten().map(|it| (it.rule.as_str(), it.variable.map(Name::as_str))).collect();
        targets.sort();
        let kind = kinds.iter().position(|known| *known == targets).unwrap_or(kinds.len());
        kinds.extend((kind == kinds.len()).then_some(targets));
        reserve = reserve.max(crossing.work.get().saturating_sub(FOR_MORE));
        let variants: Vec<_> = overlaps.iter().filter(|overlap| overlap.kind == kind).map(|it| it.cost).collect();
        if variants.len() < MOST_VARIANTS {
            let cost = variants.last().map_or(DEVIATION * run.graph.nodes.len(), |cost| cost + DEVIATION);
            overlaps.push(Overlap { graph: run.graph, origins, kind, cost });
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
        for &feature in store.class(object).features.iter().filter(|&&feature| is_in_files(schema, feature)) {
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
    let mut rules: Vec<(Name, Vec<&str>)> = Vec::new();
    for Origin { rule, variable, .. } in origins {
        let has_others = run.made.iter().any(|made| made.origin.rule == *rule && made.origin.variable != *variable);
        let at = rules.iter().position(|known| known.0 == *rule).unwrap_or(rules.len());
        rules.extend((at == rules.len()).then(|| (*rule, Vec::new())));
        let target = variable.map(Name::as_str).filter(|target| has_others && !rules[at].1.contains(target));
        rules[at].1.extend(target);
    }
    let titles = rules.iter().map(|(rule, targets)| match targets.as_slice() {
        [] => rule.to_string(),
        _ => format!("{rule} ({})", targets.join(", ")),
    });
    let goal = Goal::of_graph(run.schema, &run.graph, &run.seals, run.crossing.step.links);
    Found { goal, via: titles.collect::<Vec<_>>().join(", ") }
}
