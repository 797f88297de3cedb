//! Questions about what a file holds, as opposed to what a program reads.

use motet_model::{Datum, FeatureId, FeatureKind, ObjectId, ecore};

use super::links::is_stored;
use super::{Cell, Universe};
use crate::{Form, Lit};

impl Universe {
    /// As many of these hold as an atom's slot has values. A single value that is the default does not count.
    pub fn held(&mut self, owner: ObjectId, feature: FeatureId) -> Vec<Lit> {
        let schema = self.store.schema().clone();
        let definition = &schema[feature];
        if definition.is_reference() {
            return self.row(owner, feature).iter().map(|link| link.0).collect();
        }
        let cells = self.cells(owner, feature);
        let counts = |(holds, cell): &(Lit, Cell)| match definition.many {
            true => *holds,
            false => self.differs_from(*holds, cell, &definition.default),
        };
        cells.iter().map(counts).collect()
    }

    /// Whether a feature's default is not told from its being unset, so that [`Universe::held`] says nothing of it.
    pub fn blurs_default(&self, feature: FeatureId) -> bool {
        let definition = &self.schema()[feature];
        definition.unsettable && !definition.default.is_null()
    }

    /// Where an atom's attribute may have a value among its own.
    pub fn may_have(&mut self, owner: ObjectId, attribute: FeatureId, value: &Datum) -> Lit {
        let form = Form::of(&value.clone().into()).map(|(form, _)| form);
        let mut cases = Vec::new();
        for (holds, cell) in self.cells(owner, attribute).iter() {
            let differs = match cell {
                Cell::Unknown(own, _) if form != Some(*own) => Lit::FALSE,
                _ => self.differs_from(*holds, cell, value),
            };
            cases.push(self.logic.and(*holds, !differs));
        }
        self.logic.any(cases)
    }

    /// Encodes every class and every slot, so that each valid model within the bounds is a solution as it stands.
    pub fn encode_all(&mut self) {
        let schema = self.store.schema().clone();
        for input in 0..self.inputs.len() {
            for (_, atom) in self.instances(input, ecore::OBJECT, false) {
                let features = &schema[self.store.class_of(atom)].features;
                for &feature in features.iter().filter(|&&feature| is_stored(&schema, feature)) {
                    match schema[feature].kind {
                        FeatureKind::Attribute => drop(self.cells(atom, feature)),
                        _ => drop(self.row(atom, feature)),
                    }
                }
            }
        }
    }

    /// Rules out the last solution, in whatever order its links are.
    pub fn exclude_solution(&mut self) {
        let mut valuation = self.logic.valuation();
        let links = self.rows.values().flat_map(|row| row.iter().map(|link| link.0));
        let choices = self.atoms.values().map(|atom| atom.exists).chain(links);
        let mut facts: Vec<_> = choices.map(|lit| lit.is(valuation.holds(lit))).collect();
        let mut values = Vec::new();
        for ((owner, _), cells) in &self.cells {
            if !valuation.holds(self.atoms[owner].exists) {
                continue;
            }
            for (lit, cell) in cells.iter() {
                let holds = valuation.holds(*lit);
                facts.push(lit.is(holds));
                if let (true, &Cell::Unknown(form, term)) = (holds, cell) {
                    values.extend(Form::of(&valuation.value(form, term)).map(|(_, scalar)| (term, scalar)));
                }
            }
        }
        for (term, scalar) in values {
            let constant = self.logic.constant(scalar);
            facts.push(self.logic.equal(term, constant));
        }
        let is_the_same = self.logic.all(facts);
        self.logic.require(!is_the_same);
    }
}
