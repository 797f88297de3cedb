//! A model as an object diagram, with its marks and violations in colour.

use motet_model::{Datum, FeatureId, FeatureKind, ObjectId, Store};
use motet_notation::sketch;
use motet_notation::syntax::MarkKind;
use motet_suite::Exhibit;
use rustc_hash::{FxHashMap, FxHashSet};

use super::shortened;
use crate::graph::{Colour, Ends, Graph, Look, NodeId};

const MOST_ROWS: usize = 12;
/// With more objects side by side, the picture grows downwards instead.
const WIDEST_LEVEL: usize = 4;
/// More lines could not be followed.
const MOST_LINKS: usize = 200;
const FAULTY: Look = Look::solid(Colour::Red);

struct Drawing<'a> {
    exhibit: &'a Exhibit,
    store: &'a Store,
    shown: FxHashSet<ObjectId>,
    /// Otherwise only containments are lines.
    draws_links: bool,
}

/// At most so many objects: the faulty and the matched ones, and those nearest to the roots.
pub fn objects(exhibit: &Exhibit, most: usize) -> Graph {
    let mut graph = Graph::new(&exhibit.title);
    let Some(store) = &exhibit.store else { return graph };
    let depths: FxHashMap<_, _> =
        store.descendants_of(exhibit.resource).fold(FxHashMap::default(), |mut depths, it| {
            depths.insert(
                it,
                store.container(it).and_then(|container| depths.get(&container)).map_or(0, |depth| depth + 1),
            );
            depths
        });
    let faulty: FxHashSet<_> = exhibit.blemishes.iter().filter_map(|blemish| blemish.object).collect();
    let matched: FxHashSet<_> = exhibit.matched.iter().map(|it| it.0).collect();
    let mut objects: Vec<_> = store.descendants_of(exhibit.resource).filter(|&it| !store.is_proxy(it)).collect();
    let mut ranked = objects.clone();
    ranked.sort_by_key(|object| (!faulty.contains(object) && !matched.contains(object), depths[object]));
    let shown: FxHashSet<_> = ranked.into_iter().take(most).collect();
    let links = |&object: &ObjectId| {
        let features = store.class(object).features.iter().filter(|&&id| store.schema()[id].kind == FeatureKind::Link);
        features.map(|&id| store.stored(object, id).objects().filter(|it| shown.contains(it)).count()).sum::<usize>()
    };
    let drawing = Drawing { exhibit, store, draws_links: shown.iter().map(links).sum::<usize>() <= MOST_LINKS, shown };
    let hidden = objects.len() - drawing.shown.len();
    objects.retain(|object| drawing.shown.contains(object));
    let level = |object: &ObjectId| objects.iter().filter(|other| depths[other] == depths[object]).count();
    graph.sideways = objects.iter().any(|object| level(object) > WIDEST_LEVEL && depths[object] > 0);
    let nodes: FxHashMap<_, _> = objects.iter().map(|&object| (object, drawing.add_box(&mut graph, object))).collect();
    // Of the edges in a cycle, the last is drawn against the flow. So containers come out on top.
    for kind in [FeatureKind::Containment, FeatureKind::Link] {
        objects.iter().for_each(|&object| drawing.add_links(&mut graph, &nodes, object, kind));
    }
    for &(owner, feature, target) in exhibit.lost_links.iter().take(MOST_LINKS) {
        let Some((&from, &to)) = nodes.get(&owner).zip(nodes.get(&target)) else { continue };
        let word = appearance(drawing.mark(owner, feature, Some(target)), true).0.map(|word| format!("\n{word}"));
        let label = format!("✗ {}{}", shortened(&store.schema()[feature].name), word.unwrap_or_default());
        graph.edge(from, to, &label, Look::dashed(Colour::Red));
    }
    for name in exhibit.unknown.iter().take(most) {
        graph.card(&format!("«unknown»\n✗ {}", shortened(name)), Vec::new(), Look::dashed(Colour::Red));
    }
    if hidden > 0 {
        graph.card(&format!("… and {hidden} more"), Vec::new(), Look::dashed(Colour::Grey));
    }
    graph
}

/// A mark's word goes with its colour, for those who cannot tell colours apart.
fn appearance(mark: Option<MarkKind>, is_faulty: bool) -> (Option<&'static str>, Look) {
    let (word, look) = match mark {
        None => (None, Look::PLAIN),
        Some(MarkKind::Enforced) => (Some("«enforced»"), Look::solid(Colour::Green)),
        Some(MarkKind::Forbidden) => (Some("«forbidden»"), Look::solid(Colour::Amber)),
        Some(MarkKind::Optional) => (Some("«optional»"), Look::dashed(Colour::Blue)),
    };
    (word, if is_faulty { FAULTY } else { look })
}

impl Drawing<'_> {
    fn is_faulty(&self, object: ObjectId, feature: Option<FeatureId>) -> bool {
        self.exhibit
            .blemishes
            .iter()
            .any(|it| it.object == Some(object) && (feature.is_none() || it.feature == feature))
    }

    /// That of a slot, or of one link in it.
    fn mark(&self, object: ObjectId, feature: FeatureId, target: Option<ObjectId>) -> Option<MarkKind> {
        let fits =
            |(own, value): &(FeatureId, Datum)| *own == feature && (target.is_none() || value.as_object() == target);
        self.exhibit
            .marks
            .iter()
            .find(|it| it.object == object && it.value.as_ref().is_some_and(fits))
            .map(|it| it.kind)
    }

    fn add_box(&self, graph: &mut Graph, object: ObjectId) -> NodeId {
        let (store, class) = (self.store, self.store.class(object));
        let mark = self.exhibit.marks.iter().find(|it| it.object == object && it.value.is_none());
        let is_faulty = self.is_faulty(object, None);
        let matched = self.exhibit.matched.iter().find(|it| it.0 == object).map(|it| it.1.as_str());
        let (word, look) = match matched {
            Some(_) => (Some("«match»"), Look::solid(Colour::Blue)),
            None => appearance(mark.map(|mark| mark.kind), is_faulty),
        };
        // The ids that tools make up tell a reader nothing.
        let name = matched.or(store.xmi_id(object).filter(|id| !id.starts_with('_'))).map(|id| format!("{id}: "));
        let head =
            shortened(&format!("{}{}{}", if is_faulty { "✗ " } else { "" }, name.unwrap_or_default(), class.name));
        let mut rows: Vec<_> = class.features.iter().filter_map(|&feature| self.row(object, feature)).collect();
        if rows.len() > MOST_ROWS {
            rows.sort_by_key(|(_, look)| *look == Look::PLAIN);
            let rest = rows.split_off(MOST_ROWS - 1);
            rows.push((format!("… {} more", rest.len()), Look::solid(Colour::Grey)));
        }
        graph.card(&word.map_or(head.clone(), |word| format!("{word}\n{head}")), rows, look)
    }

    /// A slot's values, but for the links that are drawn. An empty slot has a row only if it is at fault.
    fn row(&self, object: ObjectId, id: FeatureId) -> Option<(String, Look)> {
        let (store, feature) = (self.store, &self.store.schema()[id]);
        let is_faulty = self.is_faulty(object, Some(id));
        let is_set = !feature.derived && feature.kind != FeatureKind::Container && store.is_set(object, id);
        let stored = store.stored(object, id);
        let is_drawn = |value: &Datum| match feature.kind {
            FeatureKind::Link => self.draws_links && value.as_object().is_some_and(|it| self.shown.contains(&it)),
            _ => value.as_object().is_some_and(|it| !store.is_proxy(it)),
        };
        let values: Vec<_> = stored.iter().filter(|value| is_set && !is_drawn(value)).take(MOST_ROWS).collect();
        let is_lost = |&(owner, own, target): &(ObjectId, FeatureId, ObjectId)| {
            (owner, own) == (object, id) || target == object && feature.opposite == Some(own)
        };
        let has_line = stored.objects().next().is_some() || self.exhibit.lost_links.iter().any(is_lost);
        if values.is_empty() && (has_line || !is_faulty) {
            return None;
        }
        let values = values.iter().map(|value| sketch(store, value)).collect::<Vec<_>>().join(", ");
        let values = match feature.many {
            true => format!("[{values}]"),
            false if values.is_empty() => "null".into(),
            false => values,
        };
        let (word, look) = appearance(self.mark(object, id, None), is_faulty);
        let word = word.map(|word| format!(" {word}")).unwrap_or_default();
        Some((shortened(&format!("{} = {values}", feature.name)) + &word, look))
    }

    /// Two opposites share an edge.
    fn add_links(&self, graph: &mut Graph, nodes: &FxHashMap<ObjectId, NodeId>, object: ObjectId, kind: FeatureKind) {
        let (store, schema) = (self.store, self.store.schema());
        let is_drawn = |&id: &FeatureId| {
            schema[id].kind == kind && (kind != FeatureKind::Link || self.draws_links && !schema[id].derived)
        };
        for id in store.class(object).features.iter().copied().filter(is_drawn) {
            let (feature, back) = (&schema[id], schema[id].opposite);
            for target in store.stored(object, id).objects().filter(|target| self.shown.contains(target)) {
                let (ends, mut label) = match back {
                    _ if kind == FeatureKind::Containment => (Ends::Diamond, shortened(&feature.name)),
                    Some(back) if (back, target) < (id, object) => continue,
                    Some(back) => {
                        (Ends::Both, format!("{}\n↩ {}", shortened(&feature.name), shortened(&schema[back].name)))
                    }
                    None => (Ends::Arrow, shortened(&feature.name)),
                };
                let mark = self.mark(object, id, Some(target)).or_else(|| self.mark(target, back?, Some(object)));
                let is_faulty = self.is_faulty(object, Some(id)) || back.is_some() && self.is_faulty(target, back);
                let (word, look) = appearance(mark, is_faulty);
                label.extend(word.map(|word| format!("\n{word}")));
                graph.link(nodes[&object], nodes[&target], &label, look, ends);
            }
        }
    }
}
