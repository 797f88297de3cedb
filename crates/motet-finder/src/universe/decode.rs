//! From a solution to a model.

use motet_model::{FeatureKind, ObjectId, Store};
use rustc_hash::FxHashMap;

use super::{Cell, Universe};

impl Universe {
    /// The base store with the models of the last solution.
    pub fn decode(&self) -> Store {
        self.decode_with_atoms().0
    }

    /// The same, with the object that each existing atom became.
    pub fn decode_with_atoms(&self) -> (Store, FxHashMap<ObjectId, ObjectId>) {
        let mut store = self.base.clone();
        let (order, parents) = (self.solved_order(), self.solved_parents());
        let mut valuation = self.logic.valuation();
        let made: FxHashMap<_, _> =
            order.iter().map(|&atom| (atom, store.create(self.store.class_of(atom), self.store.home(atom)))).collect();
        for atom in &order {
            match parents.get(atom) {
                Some((_, parent, feature)) => store.put(made[parent], *feature, made[atom].into()),
                None => store.add_root(self.store.home(*atom), made[atom]),
            }
            for &feature in &self.store.class(*atom).features {
                let definition = &self.schema()[feature];
                let key = (*atom, feature);
                for (holds, cell) in self.cells.get(&key).into_iter().flat_map(|cells| cells.iter()) {
                    let datum = match cell {
                        _ if !valuation.holds(*holds) => continue,
                        Cell::Known(datum) => datum.clone(),
                        Cell::Unknown(form, term) => valuation.value(*form, *term).to_datum().unwrap_or_default(),
                    };
                    if datum != definition.default || definition.unsettable && definition.is_saved() {
                        store.put(made[atom], feature, datum);
                    }
                }
                let links =
                    self.lists.get(&key).or(self.rows.get(&key)).filter(|_| definition.kind == FeatureKind::Link);
                for (_, target) in
                    links.into_iter().flat_map(|links| links.iter()).filter(|link| valuation.holds(link.0))
                {
                    store.put(made[atom], feature, (*made.get(target).unwrap_or(target)).into());
                }
            }
        }
        (store, made)
    }
}
