//! Telling what differs between paired objects, and which objects have no partner.

use rustc_hash::FxHashMap;

use super::Difference;
use super::graph::{Atom, Graph, Node};
use crate::validate::wording::{Namer, indefinite, quoted};
use crate::{Datum, FeatureId, Paths};

pub(super) fn differences(graph: &Graph, partners: &[Option<Node>]) -> Vec<Difference> {
    let namers = graph.sides.map(|side| Namer::new(side.store));
    let paths = graph.sides.map(|side| Paths::new(side.store));
    let mut report = Report { graph, partners, namers, paths, found: Vec::new() };
    for (node, &partner) in partners.iter().enumerate() {
        match partner {
            Some(actual) if node < actual => report.pair([node, actual]),
            // The contents of a missing object go without saying.
            None if graph.parents[node].is_none_or(|(parent, _)| partners[parent].is_some()) => report.alone(node),
            _ => {}
        }
    }
    report.found
}

struct Report<'a> {
    graph: &'a Graph<'a>,
    partners: &'a [Option<Node>],
    namers: [Namer<'a>; 2],
    paths: [Paths<'a>; 2],
    found: Vec<Difference>,
}

/// A value, and what it must share with one of the other side: its atom, and the expected node that it stands for.
struct Item {
    datum: Datum,
    key: (Atom, Option<Node>),
}

impl Report<'_> {
    fn add(&mut self, nodes: [Option<Node>; 2], feature: Option<FeatureId>, message: String) {
        let [expected, actual] = nodes.map(|node| node.map(|node| self.graph.objects[node]));
        self.found.push(Difference { expected, actual, feature, message });
    }

    fn name(&mut self, node: Node) -> String {
        self.namers[self.graph.side_of(node)].placed(self.graph.objects[node])
    }

    fn alone(&mut self, node: Node) {
        let feature = self.graph.parents[node].map(|(_, feature)| feature);
        let name = self.name(node);
        match self.graph.side_of(node) {
            0 => self.add([Some(node), None], feature, format!("the expected {name} is missing")),
            _ => self.add([None, Some(node)], feature, format!("the {name} was not expected")),
        }
    }

    fn pair(&mut self, pair: [Node; 2]) {
        let graph = self.graph;
        let [wanted, found] = pair.map(|node| graph.store_of(node).class_of(graph.objects[node]));
        if wanted != found {
            let [wanted, found] = pair.map(|node| graph.store_of(node).class(graph.objects[node]));
            let [wanted, found] = [(pair[0], wanted), (pair[1], found)].map(|(node, class)| {
                let package = &graph.store_of(node).schema()[class.package];
                match wanted.name == found.name {
                    true => indefinite(&format!("`{}` of `{}`", class.name, package.ns_uri)),
                    false => indefinite(&format!("`{}`", class.name)),
                }
            });
            let message = format!("{found} stands where {wanted} was expected ({})", self.name(pair[1]));
            self.add(pair.map(Some), None, message);
        }
        let has = |feature| wanted == found || graph.saved_features(pair[1]).any(|other| other == feature);
        for feature in graph.saved_features(pair[0]).filter(|&feature| has(feature)) {
            if let Some(fault) = self.fault(pair, feature) {
                let name = graph.store_of(pair[0]).schema()[feature].name;
                let message = format!("`{name}` {fault} ({})", self.name(pair[1]));
                self.add(pair.map(Some), Some(feature), message);
            }
        }
    }

    /// A feature's values, without the objects that have no partner: those are told of by themselves.
    fn items(&mut self, node: Node, feature: FeatureId) -> Vec<Item> {
        let (graph, side) = (self.graph, self.graph.side_of(node));
        let item = |datum: Datum| {
            let target = match graph.target(node, &datum) {
                Some(target) => Some(self.partners[target]?.min(target)),
                None => None,
            };
            Some(Item { key: (graph.atom(node, &datum, &mut self.paths[side]), target), datum })
        };
        graph.saved(node, feature).into_iter().filter_map(item).collect()
    }

    /// The words after a feature's name that say how its values differ, if they do.
    fn fault(&mut self, pair: [Node; 2], feature: FeatureId) -> Option<String> {
        let [wanted, found] = pair.map(|node| self.items(node, feature));
        let agreeing = wanted.iter().zip(&found).take_while(|(a, b)| a.key == b.key).count();
        if agreeing == wanted.len() && agreeing == found.len() {
            return None;
        }
        let definition = &self.graph.store_of(pair[0]).schema()[feature];
        if !definition.many {
            return Some(self.other_value(pair.map(|node| self.graph.saved(node, feature).pop())));
        }
        let (lacking, extra) = (surplus(&wanted, &found), surplus(&found, &wanted));
        let (lacks, has) = (self.namers[0].list(&lacking), self.namers[1].list(&extra));
        match (lacking.is_empty(), extra.is_empty()) {
            (false, false) => Some(format!("has {has} in place of {lacks}")),
            (false, true) => Some(format!("lacks {lacks}")),
            (true, false) => Some(format!("should not have {has}")),
            (true, true) if self.graph.is_ordered(definition) => {
                let early = self.namers[1].value(&found.get(agreeing)?.datum);
                let late = found[agreeing..].iter().find(|item| item.key == wanted[agreeing].key)?;
                Some(format!(
                    "is in another order: {early} should not come before {}",
                    self.namers[1].value(&late.datum)
                ))
            }
            (true, true) => None,
        }
    }

    fn other_value(&mut self, values: [Option<Datum>; 2]) -> String {
        if let [Some(Datum::Str(wanted)), Some(Datum::Str(found))] = &values {
            const CONTEXT: usize = 30;
            // Long texts are shown from shortly before where they part.
            let common = wanted.chars().zip(found.chars()).take_while(|(a, b)| a == b).count();
            let shown = |text: &str| match common > 2 * CONTEXT {
                true => quoted(&std::iter::once('…').chain(text.chars().skip(common - CONTEXT)).collect::<String>()),
                false => quoted(text),
            };
            return format!("is {}, not {}", shown(found), shown(wanted));
        }
        let [wanted, found] = [0, 1].map(|side| values[side].as_ref().map(|datum| self.namers[side].value(datum)));
        match (wanted, found) {
            (Some(wanted), Some(found)) if wanted == found => format!("is {found}, not another that looks the same"),
            (Some(wanted), Some(found)) => format!("is {found}, not {wanted}"),
            (Some(wanted), None) => format!("has no value, but should be {wanted}"),
            (None, found) => format!("is {}, but should have no value", found.unwrap_or_default()),
        }
    }
}

/// The values that `items` has more often than `others`.
fn surplus(items: &[Item], others: &[Item]) -> Vec<Datum> {
    let mut unused: FxHashMap<_, usize> = FxHashMap::default();
    others.iter().for_each(|other| *unused.entry(&other.key).or_default() += 1);
    let is_surplus =
        |item: &&Item| unused.get_mut(&item.key).filter(|left| **left > 0).map(|left| *left -= 1).is_none();
    items.iter().filter(is_surplus).map(|item| item.datum.clone()).collect()
}
