//! Attribute values.

use std::rc::Rc;

use motet_model::{DataKind, DataTypeId, Datum, FeatureId, ObjectId};

use super::links::is_stored;
use super::{Premise, Universe};
use crate::{Form, Lit, Term};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell {
    Known(Datum),
    Unknown(Form, Term),
}

/// Values of which exactly one holds.
type Cases = Vec<(Lit, Cell)>;

impl Universe {
    /// An atom's attribute as a list: the values that it may have, each under the condition that it has it. A
    /// single-valued one is null when none holds.
    pub fn cells(&mut self, owner: ObjectId, feature: FeatureId) -> Rc<[(Lit, Cell)]> {
        if let Some(known) = self.cells.get(&(owner, feature)) {
            return known.clone();
        }
        let schema = self.store.schema().clone();
        let definition = &schema[feature];
        let exists = self.atoms[&owner].exists;
        let data_type =
            definition.data_type().filter(|&ty| is_stored(&schema, feature) && schema[ty].kind != DataKind::Entry);
        let (has_default, lower) = (!definition.default.is_null(), definition.lower as usize);
        let mut cells = Vec::new();
        let mut has_enough = Lit::from(lower == 0 || definition.derived || has_default && !definition.unsettable);
        match data_type {
            None => cells.extend(has_default.then(|| (Lit::TRUE, Cell::Known(definition.default.clone())))),
            Some(data_type) => {
                const MOST_VALUES: usize = 64;
                let wanted = if definition.many { self.bounds.scope.max(lower).min(MOST_VALUES) } else { 1 };
                let mut earlier: Vec<Cases> = Vec::new();
                let mut is_present = Lit::TRUE;
                for position in
                    0..definition.upper.filter(|_| definition.many).map_or(wanted, |upper| wanted.min(upper as usize))
                {
                    // A file cannot say null where there is a default.
                    if !has_default && (position >= lower || self.bounds.explains) {
                        let goes_on = self.logic.variable();
                        is_present = self.logic.and(is_present, goes_on);
                    }
                    let cases = self.free_value(
                        data_type,
                        if definition.is_id { self.atoms.len() + self.cells.len() } else { position },
                    );
                    let is_filled = self.logic.any(cases.iter().map(|case| case.0));
                    if position + 1 == lower {
                        has_enough = self.logic.and(is_present, is_filled);
                    }
                    let cases: Cases =
                        cases.into_iter().map(|(lit, cell)| (self.logic.and(is_present, lit), cell)).collect();
                    earlier
                        .iter()
                        .filter(|_| definition.unique)
                        .for_each(|other| self.require_apart(exists, &cases, other));
                    earlier.push(cases);
                }
                cells = earlier.concat();
            }
        }
        let is_valid = self.logic.implies(exists, has_enough);
        self.require_for(Premise::LowerBound(feature), is_valid);
        if schema[self.store.class_of(owner)].id_attribute == Some(feature) {
            self.require_unique_id(owner, &cells);
        }
        let cells = Rc::<[_]>::from(cells);
        self.cells.insert((owner, feature), cells.clone());
        cells
    }

    /// Any value of a type.
    pub fn free_value(&mut self, data_type: DataTypeId, preferred: usize) -> Cases {
        let is_natural = self.schema().is_unlimited_natural(data_type);
        let data_type = &self.store.schema()[data_type];
        let known: Vec<Datum> = match data_type.kind {
            DataKind::Bool => vec![false.into(), true.into()],
            DataKind::Enum => data_type.literals.iter().map(|&literal| literal.into()).collect(),
            kind => match Form::of_kind(kind) {
                Some((Form::Text, ..)) => {
                    return vec![(Lit::TRUE, Cell::Unknown(Form::Text, self.logic.unknown_text()))];
                }
                Some((form, least, most)) => {
                    let least = if is_natural { -1 } else { least };
                    let preferred = match form {
                        Form::Char => i128::from(b'a') + preferred as i128,
                        _ if form.is_real() => form.rank(preferred as f64).unwrap_or_default(),
                        _ => preferred as i128,
                    };
                    return vec![(Lit::TRUE, Cell::Unknown(form, self.logic.unknown_int(least, most, preferred)))];
                }
                None => {
                    self.gap = Some(format!("only one value of `{}` is tried", data_type.name));
                    vec![if kind == DataKind::Bytes { Datum::Bytes([0].into()) } else { "a".into() }]
                }
            },
        };
        // Each value is the first of the rest, unless a variable passes over it.
        let mut is_reached = Lit::TRUE;
        let last = known.len().saturating_sub(1);
        let case = |(index, datum)| {
            let passes = if index == last { Lit::FALSE } else { self.logic.variable() };
            let is_chosen = self.logic.and(is_reached, !passes);
            is_reached = self.logic.and(is_reached, passes);
            (is_chosen, Cell::Known(datum))
        };
        known.into_iter().enumerate().map(case).collect()
    }

    fn require_apart(&mut self, guard: Lit, a: &[(Lit, Cell)], b: &[(Lit, Cell)]) {
        for ((first, x), (second, y)) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))) {
            let same = match (x, y) {
                (&Cell::Unknown(form, x), &Cell::Unknown(other, y)) if form == other => self.logic.equal(x, y),
                _ => (x == y).into(),
            };
            let clash = self.logic.all([same, guard, *first, *second]);
            self.logic.require(!clash);
        }
    }

    fn require_unique_id(&mut self, owner: ObjectId, cells: &[(Lit, Cell)]) {
        let atom = &self.atoms[&owner];
        let is_rival = |&(other, feature): &(ObjectId, FeatureId)| {
            self.atoms[&other].input == atom.input && self.store.class(other).id_attribute == Some(feature)
        };
        let rivals: Vec<_> = self
            .cells
            .iter()
            .filter(|(key, _)| is_rival(key))
            .map(|(key, cells)| (self.atoms[&key.0].exists, cells.clone()))
            .collect();
        let exists = atom.exists;
        for (rival_exists, theirs) in rivals {
            let both = self.logic.and(exists, rival_exists);
            // An id that is at its default counts as unset.
            let default = self
                .store
                .class(owner)
                .id_attribute
                .map(|feature| self.schema()[feature].default.clone())
                .unwrap_or_default();
            let mine: Cases =
                cells.iter().map(|(lit, cell)| (self.differs_from(*lit, cell, &default), cell.clone())).collect();
            self.require_apart(both, &mine, &theirs);
        }
    }

    /// Whether a cell holds and has another value than `datum`.
    pub(super) fn differs_from(&mut self, holds: Lit, cell: &Cell, datum: &Datum) -> Lit {
        let same = match (cell, Form::of(&datum.clone().into())) {
            (Cell::Known(known), _) => (known == datum).into(),
            (Cell::Unknown(_, term), Some((_, scalar))) => {
                let constant = self.logic.constant(scalar);
                self.logic.equal(*term, constant)
            }
            _ => Lit::FALSE,
        };
        self.logic.and(holds, !same)
    }
}
