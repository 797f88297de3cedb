//! References and containment.

use motet_model::{ClassId, FeatureId, FeatureKind, ObjectId, Schema, ecore};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Links, Premise, Universe};
use crate::Lit;

/// Whether a model file can give a feature values, by itself or through its opposite.
pub(super) fn is_stored(schema: &Schema, feature: FeatureId) -> bool {
    let is_written = |feature: FeatureId| schema[feature].is_saved() && schema[feature].changeable;
    !schema[feature].derived && (is_written(feature) || schema[feature].opposite.is_some_and(is_written))
}

/// Whether a file can have an object of a class inside a feature.
pub(super) fn can_hold(schema: &Schema, feature: FeatureId, class: ClassId) -> bool {
    schema[feature].kind == FeatureKind::Containment
        && schema[feature].class().is_some_and(|held| schema.conforms(class, held))
        && is_stored(schema, feature)
}

impl Universe {
    /// The objects that an atom's reference may lead to, each once.
    pub fn row(&mut self, owner: ObjectId, feature: FeatureId) -> Links {
        if let Some(known) = self.rows.get(&(owner, feature)) {
            return known.clone();
        }
        let schema = self.store.schema().clone();
        let definition = &schema[feature];
        let Some(atom) = self.atoms.get(&owner).filter(|_| self.store.is_kind_of(owner, definition.owner)) else {
            return Links::default();
        };
        let (input, exists) = (atom.input, atom.exists);
        let targets = match definition.class() {
            Some(class) if is_stored(&schema, feature) => self.instances(input, class, false),
            _ => Vec::new(),
        };
        let mut row: Vec<_> =
            targets.into_iter().filter_map(|(_, target)| Some((self.link(owner, feature, target)?, target))).collect();
        if is_stored(&schema, feature) {
            row.extend(self.links_to_library(owner, feature));
        }
        let row = Links::from(row);
        self.rows.insert((owner, feature), row.clone());

        let links: Vec<_> = row.iter().map(|link| link.0).collect();
        match definition.upper.map(|upper| upper as usize) {
            _ if !definition.many => self.require_at_most_one(&links),
            Some(upper) if upper < links.len() => {
                let reached = self.logic.at_least(links.iter().copied(), upper + 1);
                self.require_for(Premise::UpperBound(feature), !reached[upper + 1]);
            }
            _ => {}
        }
        // EMF gives every package a factory, which no file holds.
        let is_given = definition.derived || feature == ecore::FACTORY_INSTANCE;
        match if is_given { 0 } else { (definition.lower as usize).min(links.len() + 1) } {
            0 => {}
            1 => self.require_any_for(Premise::LowerBound(feature), links.into_iter().chain([!exists])),
            lower => {
                let has_enough = self.logic.at_least(links, lower)[lower];
                self.require_any_for(Premise::LowerBound(feature), [has_enough, !exists]);
            }
        }
        row
    }

    /// Most references have one value, so this takes few variables: each is assigned anew in every solution.
    pub(super) fn require_at_most_one(&mut self, links: &[Lit]) {
        const GROUP: usize = 6;
        let mut groups = links.chunks(GROUP).peekable();
        let mut is_taken = None;
        while let Some(group) = groups.next() {
            let members: Vec<_> = group.iter().copied().chain(is_taken).collect();
            is_taken = groups.peek().map(|_| self.logic.variable());
            for (index, &member) in members.iter().enumerate() {
                members[..index].iter().for_each(|&earlier| self.logic.clause(&[!member, !earlier]));
                is_taken.iter().for_each(|&is_taken| self.logic.clause(&[!member, is_taken]));
            }
        }
    }

    /// The variable for one link, which its opposite shares.
    pub(super) fn link(&mut self, owner: ObjectId, feature: FeatureId, target: ObjectId) -> Option<Lit> {
        let definition = &self.schema()[feature];
        let kind = definition.kind;
        let [class, target_class] = [owner, target].map(|object| self.store.class_of(object));
        let admits = |from, feature, to| self.schema().admits(from, feature, to);
        let is_admitted = admits(class, feature, target_class)
            && definition.opposite.is_none_or(|back| admits(target_class, back, class));
        if owner == target && kind != FeatureKind::Link || !is_admitted {
            return None;
        }
        let (forwards, opposite) = ((owner, feature, target), definition.opposite);
        let key = match opposite {
            Some(opposite) if !self.store.is_kind_of(target, self.schema()[opposite].owner) => return None,
            Some(opposite) if kind == FeatureKind::Container => return self.link(target, opposite, owner),
            Some(opposite) if kind == FeatureKind::Link => forwards.min((target, opposite, owner)),
            _ => forwards,
        };
        if let Some(&known) = self.link_variables.get(&key) {
            return Some(known);
        }
        let link = self.logic.variable();
        self.link_variables.insert(key, link);
        for end in [owner, target] {
            self.logic.clause(&[!link, self.atoms[&end].exists]);
        }
        if kind == FeatureKind::Containment {
            let child = &mut self.atoms[&target];
            self.logic.clause(&[!link, !child.is_contained]);
            child.is_contained = self.logic.or(child.is_contained, link);
            child.parents.push((link, owner, feature));
        }
        Some(link)
    }

    /// Every place that may hold an atom. At most one does.
    pub fn parents(&mut self, child: ObjectId) -> Vec<(Lit, ObjectId, FeatureId)> {
        if !std::mem::replace(&mut self.atoms[&child].has_all_parents, true) && !self.offer_narrow_parents(child) {
            self.offer_parents(child);
        }
        self.atoms[&child].parents.clone()
    }

    fn offer_parents(&mut self, child: ObjectId) {
        let schema = self.store.schema().clone();
        let (input, class) = (self.atoms[&child].input, self.store.class_of(child));
        for feature in schema.features().filter(|&feature| can_hold(&schema, feature, class)) {
            for (_, owner) in self.instances(input, schema[feature].owner, false) {
                self.row(owner, feature);
            }
        }
    }

    /// The container of each atom that has one in the last solution, with the link's variable.
    pub(super) fn solved_parents(&self) -> FxHashMap<ObjectId, (Lit, ObjectId, FeatureId)> {
        let mut valuation = self.logic.valuation();
        let mut parent = |atom: &super::Atom| {
            valuation
                .holds(atom.exists)
                .then(|| atom.parents.iter().copied().find(|parent| valuation.holds(parent.0)))?
        };
        self.atoms.iter().filter_map(|(&object, atom)| Some((object, parent(atom)?))).collect()
    }

    /// Rules out the cycles of containment that the last solution has. Whether it had any.
    pub(super) fn mend_cycles(&mut self) -> bool {
        let parents = self.solved_parents();
        let mut visited = FxHashSet::default();
        let mut cycles = Vec::new();
        for &start in self.atoms.keys() {
            let upwards = std::iter::successors(Some(start), |object| parents.get(object).map(|parent| parent.1));
            let path: Vec<_> = upwards.take_while(|&object| visited.insert(object)).collect();
            let next = path.last().and_then(|last| parents.get(last)).map(|parent| parent.1);
            cycles.extend(path.iter().position(|&object| Some(object) == next).map(|first| path[first..].to_vec()));
        }
        for cycle in &cycles {
            // What holds for these atoms holds for any others, so all of their classes, and of all classes that nest
            // with those, are covered at once.
            let classes: Vec<_> = cycle.iter().map(|&object| self.store.class_of(object)).collect();
            self.require_a_top(cycle);
            for classes in [self.nesting_with(&classes), classes] {
                let members: Vec<_> = self
                    .atoms
                    .keys()
                    .copied()
                    .filter(|&object| classes.contains(&self.store.class_of(object)))
                    .collect();
                self.require_a_top(&members);
            }
        }
        !cycles.is_empty()
    }

    /// These classes, and those whose atoms can be above theirs in a tree and below as well.
    fn nesting_with(&self, classes: &[ClassId]) -> Vec<ClassId> {
        let firsts = self.atoms.iter().filter(|(_, atom)| atom.index == 0);
        let edges: FxHashSet<_> = firsts
            .flat_map(|(&child, atom)| {
                atom.parents.iter().map(move |parent| [child, parent.1].map(|object| self.store.class_of(object)))
            })
            .collect();
        let [above, below] = [0, 1].map(|from| {
            let mut reached = classes.to_vec();
            while let Some(edge) =
                edges.iter().find(|edge| reached.contains(&edge[from]) && !reached.contains(&edge[1 - from]))
            {
                reached.push(edge[1 - from]);
            }
            reached
        });
        above.into_iter().filter(|class| below.contains(class)).collect()
    }

    /// If any of these atoms exists, one that does is not directly inside another.
    fn require_a_top(&mut self, members: &[ObjectId]) {
        let is_member: FxHashSet<_> = members.iter().copied().collect();
        let (mut any_exists, mut tops) = (Lit::FALSE, Vec::new());
        for member in members {
            let atom = &self.atoms[member];
            let inside = self
                .logic
                .any(atom.parents.iter().filter(|parent| is_member.contains(&parent.1)).map(|parent| parent.0));
            any_exists = self.logic.or(any_exists, atom.exists);
            tops.push(self.logic.and(atom.exists, !inside));
        }
        tops.push(!any_exists);
        self.logic.clause(&tops);
    }
}
