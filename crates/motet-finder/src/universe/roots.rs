//! Which root stands first in an input.

use motet_model::ObjectId;

use super::Universe;
use crate::Lit;

/// Of an input with more classes, those that have no atoms yet get none just for being possible roots.
const MOST_CLASSES: usize = 24;

impl Universe {
    /// Each atom that may be the first root, with where it is.
    pub fn first_root(&mut self, input: usize) -> Vec<(Lit, ObjectId)> {
        let mut classes = self.inputs[input].classes.clone();
        classes.retain(|&class| self.bounds.loose || self.inputs[input].roots.contains(class));
        if classes.len() > MOST_CLASSES {
            self.close();
            classes.retain(|&class| self.by_class.contains_key(&(input, class)));
            self.gap = Some("the first root may be of too many classes".into());
        }
        // Atoms of a class stand in the order of their numbers, so only the first root among them can lead.
        let mut leaders = Vec::new();
        for class in classes {
            let mut is_found = Lit::FALSE;
            for (exists, atom) in self.instances(input, class, true) {
                self.parents(atom);
                let is_root = self.logic.and(exists, !self.atoms[&atom].is_contained);
                leaders.push((self.logic.and(is_root, !is_found), atom));
                is_found = self.logic.or(is_found, is_root);
            }
        }
        let mut firsts = leaders.clone();
        for (is_first, atom) in &mut firsts {
            for &(leads, other) in &leaders {
                if self.store.class_of(other) != self.store.class_of(*atom) {
                    let is_before = self.before(other, *atom);
                    let is_ahead = self.logic.and(leads, is_before);
                    *is_first = self.logic.and(*is_first, !is_ahead);
                }
            }
        }
        firsts
    }
}
