//! Two models as one graph with numbered colours and labels.

use std::hash::Hash;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Order, Side};
use crate::{Datum, Feature, FeatureId, FeatureKind, ObjectId, Paths, Store, percent};

/// An object of either model. The first model's come first, and a container before its contents.
pub(super) type Node = usize;

/// A value of a feature, in a form that means the same in both models.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Atom {
    Data(Datum),
    /// Some object of the same model. An edge says which.
    Inside,
    /// A file name and a fragment.
    Outside(String),
    Entry(FeatureId, Box<Atom>),
}

/// One end of a reference between two nodes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    pub label: Label,
    pub other: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Label {
    pub feature: FeatureId,
    /// The position in an ordered list, or else the number of the atom.
    pub place: u32,
    pub incoming: bool,
}

/// A graph that is all numbers.
#[derive(Default)]
pub(super) struct Shape {
    pub colours: Vec<u32>,
    /// How many nodes belong to the first side.
    pub split: usize,
    /// The edges of all nodes in a row, and where each node's end.
    edges: Vec<Edge>,
    ends: Vec<usize>,
}

impl Shape {
    pub fn len(&self) -> usize {
        self.colours.len()
    }

    pub fn edges(&self, node: Node) -> &[Edge] {
        &self.edges[node.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[node]]
    }

    pub fn push(&mut self, colour: u32, edges: impl Iterator<Item = Edge>) {
        self.colours.push(colour);
        self.edges.extend(edges);
        self.ends.push(self.edges.len());
    }
}

pub(super) struct Graph<'a> {
    pub sides: [Side<'a>; 2],
    order: Order,
    /// Two nodes have one colour when they agree in class and in all their atoms.
    pub shape: Shape,
    pub objects: Vec<ObjectId>,
    /// The container of each node but the roots, and the feature there.
    pub parents: Vec<Option<(Node, FeatureId)>>,
    nodes: [FxHashMap<ObjectId, Node>; 2],
}

impl<'a> Graph<'a> {
    pub fn new(sides: [Side<'a>; 2], order: Order) -> Self {
        let (shape, nodes) = Default::default();
        let mut graph = Graph { sides, order, shape, objects: Vec::new(), parents: Vec::new(), nodes };
        graph.collect(0);
        graph.shape.split = graph.objects.len();
        graph.collect(1);
        graph.connect();
        graph
    }

    pub fn nodes_of(&self, side: usize) -> Range<Node> {
        if side == 0 { 0..self.shape.split } else { self.shape.split..self.objects.len() }
    }

    pub fn side_of(&self, node: Node) -> usize {
        usize::from(node >= self.shape.split)
    }

    pub fn store_of(&self, node: Node) -> &'a Store {
        self.sides[self.side_of(node)].store
    }

    pub fn is_ordered(&self, feature: &Feature) -> bool {
        feature.ordered && self.order == Order::AsDeclared
    }

    pub fn saved_features(&self, node: Node) -> impl DoubleEndedIterator<Item = FeatureId> + use<'a> {
        let store = self.store_of(node);
        store.class(self.objects[node]).features.iter().copied().filter(|&feature| store.schema()[feature].is_saved())
    }

    /// The node that a value of `owner` refers to, itself or as the value of an entry.
    pub fn target(&self, owner: Node, datum: &Datum) -> Option<Node> {
        match datum {
            Datum::Object(object) => self.nodes[self.side_of(owner)].get(object).copied(),
            Datum::Entry(entry) => self.target(owner, &entry.1),
            _ => None,
        }
    }

    /// What a feature would hold after saving and loading. A file can say null only of an unsettable feature.
    pub fn saved(&self, node: Node, feature: FeatureId) -> Vec<Datum> {
        let store = self.store_of(node);
        let (definition, values) = (&store.schema()[feature], store.stored(self.objects[node], feature));
        if values.is_empty() && !definition.unsettable && !definition.default.is_null() {
            return vec![definition.default.clone()];
        }
        values.iter().filter(|datum| !self.dangles(node, datum)).collect()
    }

    /// Whether a value is an object that no file would hold.
    fn dangles(&self, owner: Node, datum: &Datum) -> bool {
        let Side { store, resource } = self.sides[self.side_of(owner)];
        let is_elsewhere =
            |object| store.is_proxy(object) || store.resource_of(object).is_some_and(|it| it != resource);
        datum.as_object().is_some_and(|object| self.target(owner, datum).is_none() && !is_elsewhere(object))
    }

    /// `paths` is for the store of `owner`.
    pub fn atom(&self, owner: Node, datum: &Datum, paths: &mut Paths) -> Atom {
        match datum {
            Datum::Entry(entry) => Atom::Entry(entry.0, Box::new(self.atom(owner, &entry.1, paths))),
            Datum::Object(_) if self.target(owner, datum).is_some() => Atom::Inside,
            Datum::Object(object) => Atom::Outside(address(self.store_of(owner), *object, paths)),
            _ => Atom::Data(datum.clone()),
        }
    }

    fn collect(&mut self, side: usize) {
        let Side { store, resource } = self.sides[side];
        let mut pending: Vec<_> = store.roots(resource).rev().map(|root| (root, None)).collect();
        while let Some((object, parent)) = pending.pop() {
            let node = self.objects.len();
            if store.is_proxy(object) || *self.nodes[side].entry(object).or_insert(node) != node {
                continue;
            }
            self.objects.push(object);
            self.parents.push(parent);
            for &feature in store.class(object).features.iter().rev() {
                let definition = &store.schema()[feature];
                if definition.is_saved() && definition.kind != FeatureKind::Link {
                    let values = store.stored(object, feature);
                    let children = values.iter().rev().filter_map(|datum| child(store, feature, &datum));
                    pending.extend(children.map(|child| (child, Some((node, feature)))));
                }
            }
        }
    }

    fn connect(&mut self) {
        let mut paths = self.sides.map(|side| Paths::new(side.store));
        let (mut atoms, mut colours) = (Numbering::default(), Numbering::<Vec<u32>>::default());
        let (mut node_colours, mut edges) = (Vec::with_capacity(self.objects.len()), Vec::new());
        for node in 0..self.objects.len() {
            let store = self.store_of(node);
            let mut content = vec![store.class_of(self.objects[node]).index() as u32];
            for feature in self.saved_features(node) {
                let (values, is_ordered) = (self.saved(node, feature), self.is_ordered(&store.schema()[feature]));
                content.push(values.len() as u32);
                let start = content.len();
                for (position, datum) in (0..).zip(&values) {
                    let atom = atoms.of(self.atom(node, datum, &mut paths[self.side_of(node)]));
                    content.push(atom);
                    if let Some(target) = self.target(node, datum) {
                        let label = Label { feature, place: if is_ordered { position } else { atom }, incoming: false };
                        edges.push((node as u32, Edge { label, other: target as u32 }));
                        edges.push((
                            target as u32,
                            Edge { label: Label { incoming: true, ..label }, other: node as u32 },
                        ));
                    }
                }
                if !is_ordered {
                    content[start..].sort_unstable();
                }
            }
            node_colours.push(colours.of(content));
        }
        edges.sort_unstable_by_key(|&(node, _)| node);
        let mut edges = edges.into_iter().peekable();
        for (node, colour) in (0..).zip(node_colours) {
            self.shape.push(colour, std::iter::from_fn(|| edges.next_if(|edge| edge.0 == node)).map(|edge| edge.1));
        }
    }
}

/// The object that a value puts inside its owner.
fn child(store: &Store, feature: FeatureId, datum: &Datum) -> Option<ObjectId> {
    match datum {
        Datum::Entry(entry) => child(store, entry.0, &entry.1),
        _ => datum.as_object().filter(|_| store.schema()[feature].kind == FeatureKind::Containment),
    }
}

/// The file name and the fragment of an object of another file.
fn address(store: &Store, object: ObjectId, paths: &mut Paths) -> String {
    let file_name = |uri: &str| uri.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    if let Some(proxy) = store.proxy(object) {
        let (file, fragment) = proxy.uri.split_once('#').unwrap_or((&proxy.uri, ""));
        return format!("{}#{fragment}", percent::decode(&file_name(file)));
    }
    let resource = &store[store.home(object)];
    let file = resource.path.as_ref().map_or(resource.name.as_str().into(), |path| path.to_string_lossy());
    format!("{}#{}", file_name(&file), paths.fragment(object))
}

/// Gives equal things one number, counting from 0.
pub(super) struct Numbering<T>(FxHashMap<T, u32>);

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Numbering(FxHashMap::default())
    }
}

impl<T: Hash + Eq> Numbering<T> {
    pub fn of(&mut self, thing: T) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(thing).or_insert(next)
    }
}
