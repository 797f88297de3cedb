//! What UML2 asks of a model beyond its multiplicities, as clauses.

use motet_model::{FeatureId, ObjectId};

use super::{Links, Universe};
use crate::Lit;

impl Universe {
    /// A `type` may be one of UML's library, which is no atom.
    pub(super) fn links_to_library(&mut self, owner: ObjectId, feature: FeatureId) -> Vec<(Lit, ObjectId)> {
        let (schema, class) = (self.store.schema().clone(), self.store.class_of(owner));
        if schema[feature].class().is_some_and(|it| schema.is_uml(class) && !schema.is_searched_in_uml(it)) {
            self.gap = Some(format!("no model with a value for `{}` is tried", schema[feature].name));
        }
        let mut links = Vec::new();
        for &target in schema.primitive_types_for(feature) {
            if schema.admits(class, feature, self.store.class_of(target)) {
                let link = self.logic.variable();
                self.logic.clause(&[!link, self.atoms[&owner].exists]);
                links.push((link, target));
            }
        }
        links
    }

    /// What is in a subset is in its supersets, and an element has a stereotype at most once.
    pub(super) fn close_uml_row(&mut self, owner: ObjectId, feature: FeatureId, row: &Links) {
        let (schema, class) = (self.store.schema().clone(), self.store.class_of(owner));
        for superset in schema.supersets(feature) {
            let wider = self.row(owner, superset);
            for &(link, target) in row.iter() {
                let is_there = wider.iter().find(|other| other.1 == target).map_or(Lit::FALSE, |other| other.0);
                self.logic.clause(&[!link, is_there]);
            }
        }
        if let Some(stereotype) = schema.stereotype(class).filter(|it| it.bases.contains(&feature)) {
            let rivals = self.by_class[&(self.atoms[&owner].input, class)].clone();
            for (rival, &base) in rivals
                .into_iter()
                .take_while(|&it| it != owner)
                .flat_map(|it| stereotype.bases.iter().map(move |base| (it, base)))
            {
                for &(theirs, element) in self.row(rival, base).iter() {
                    row.iter().filter(|own| own.1 == element).for_each(|own| self.logic.clause(&[!own.0, !theirs]));
                }
            }
        }
    }

    /// An application of a stereotype that extends several classes is applied to one element.
    pub(super) fn require_one_base(&mut self, application: ObjectId) {
        let bases = self.schema().alternative_bases(self.store.class_of(application)).to_vec();
        if !bases.is_empty() {
            let mut links: Vec<_> =
                bases.iter().flat_map(|&base| self.row(application, base).to_vec()).map(|it| it.0).collect();
            self.require_at_most_one(&links);
            links.push(!self.atoms[&application].exists);
            self.logic.clause(&links);
        }
    }

    /// Rules out a cycle of generalizations that the last solution has. Whether it had one.
    pub(super) fn mend_inheritance(&mut self) -> bool {
        let class = self.schema().uml_class("Generalization");
        let Some(general) = class.and_then(|class| self.schema()[class].feature_named("general")) else { return false };
        let mut valuation = self.logic.valuation();
        let mut edges = Vec::new();
        for (&(generalization, _), row) in self.rows.iter().filter(|(key, _)| key.1 == general) {
            let parent = self.atoms[&generalization].parents.iter().find(|parent| valuation.holds(parent.0));
            let target = row.iter().find(|link| valuation.holds(link.0));
            edges.extend(parent.zip(target).map(|(parent, target)| (parent.1, target.1, [!parent.0, !target.0])));
        }
        // What is left after the edges that lead to no further one have gone holds a cycle.
        while let Some(last) = edges.iter().position(|edge| edges.iter().all(|next| next.0 != edge.1)) {
            edges.swap_remove(last);
        }
        let (mut path, mut next) = (Vec::new(), edges.first());
        while let Some(edge) = next {
            if let Some(start) = path.iter().position(|&known| known == edge) {
                let clause: Vec<_> = path[start..].iter().flat_map(|edge: &&(_, _, [Lit; 2])| edge.2).collect();
                self.logic.clause(&clause);
                return true;
            }
            path.push(edge);
            next = edges.iter().find(|next| next.0 == edge.1);
        }
        false
    }
}
