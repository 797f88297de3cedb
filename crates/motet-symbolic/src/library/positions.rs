//! Operations that depend on where elements stand.

use std::rc::Rc;

use motet_finder::{Form, Lit};
use motet_ir::{Collection, CollectionKind, Equality, Native, Op, Value};

use super::Meant;
use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::{Entries, Item, Sym};

/// Stands for whatever is at this position, in a list that an operation is tried on.
#[derive(Debug)]
struct Marker(usize);

impl Native for Marker {
    fn class_name(&self) -> &'static str {
        "position"
    }
}

/// A list by position.
pub(crate) struct Positions {
    /// The elements that may stand at each.
    pub at: Vec<Vec<(Lit, Item)>>,
    /// For each count, whether there are at least so many.
    reached: Vec<Lit>,
}

impl Evaluator<'_> {
    /// The first `most` positions.
    pub(crate) fn positions(&mut self, entries: &Entries, most: usize) -> Step<Positions> {
        let most = most.min(self.unordered(entries).len());
        self.spend(most * entries.items.len())?;
        let (mut at, mut reached) = (vec![Vec::new(); most], self.logic().at_least([], most));
        for (present, item) in &entries.items {
            for (position, elements) in at.iter_mut().enumerate() {
                elements.push((self.logic().all([*present, reached[position], !reached[position + 1]]), item.clone()));
            }
            self.logic().count_one_more(&mut reached, *present);
        }
        Ok(Positions { at: at.into_iter().map(|elements| self.gather(elements)).collect(), reached })
    }

    /// Runs an operation on lists of every length, and follows where the elements go.
    pub(super) fn by_position(&mut self, op: &'static Op, args: &[Item]) -> Meant {
        let mut entries = self.entries(&args[0])?;
        self.observe_order(&entries);
        let is_end = args.len() == 1 && matches!(op.short_name(), "first" | "last");
        if is_end && op.short_name() == "last" {
            entries.items.reverse();
        }
        let Positions { at, reached } = self.positions(&entries, if is_end { 1 } else { usize::MAX })?;
        let (kind, equality) = if let Item::List(list) = &args[0] {
            (list.kind, list.equality)
        } else {
            (CollectionKind::Sequence, Equality::Java)
        };
        let has_length = |length: usize| {
            (
                self.and(reached[length], !reached.get(length + 1).copied().unwrap_or(Lit::FALSE)),
                Item::from(length as i32),
            )
        };
        let mut cases = vec![Sym((0..reached.len()).map(has_length).filter(|case| case.0 != Lit::FALSE).collect())];
        for index in &args[1..] {
            let Some(values) = self.indices(index, at.len()) else { return Ok(None) };
            cases.push(values);
        }
        let result = self.cases(&cases, &mut |this, case| {
            let mut values = this.samples(case);
            let markers = (0..values[0].as_i64().unwrap_or_default() as usize)
                .map(|position| Value::Native(Rc::new(Marker(position))));
            values[0] = Collection::from_distinct(kind, equality, markers.collect()).into();
            let elements = |value: &Value| value.as_native::<Marker>().map(|marker| at[marker.0].clone());
            match this.try_on(op, &values) {
                Ok(Value::Collection(part)) => {
                    let items = Entries::of(part.items().iter().filter_map(elements).flatten());
                    Ok(Item::list(
                        part.kind,
                        part.equality,
                        this.access_for(op, false),
                        Entries { distinct: entries.distinct, ..items },
                    )
                    .into())
                }
                Ok(marker @ Value::Native(_)) => Ok(this.join(elements(&marker).unwrap_or_default())),
                other => this.accept(op, other, &Vec::new()),
            }
        })?;
        Ok(Some(result))
    }

    /// The values of an index that a list of up to `length` elements can tell apart.
    fn indices(&mut self, index: &Item, length: usize) -> Option<Sym> {
        let &Item::Term(form, term) = index else { return Some(index.clone().into()) };
        let (lowest, highest) = (-1, length as i32 + 2);
        let logic = &mut self.universe.logic;
        let case = |value: i32| {
            let constant = logic.int(value.into());
            let holds = match value {
                _ if value == lowest => !logic.less(constant, term),
                _ if value == highest => !logic.less(term, constant),
                _ => logic.equal(term, constant),
            };
            (holds, Item::from(value))
        };
        form.is_integer().then(|| Sym((lowest..=highest).map(case).filter(|case| case.0 != Lit::FALSE).collect()))
    }

    pub(super) fn index_of(&mut self, op: &'static Op, args: &[Item], entries: &Entries, equality: Equality) -> Step {
        self.observe_order(entries);
        let sample = Collection::new(CollectionKind::Sequence, equality, [true.into()]);
        let first =
            self.try_on(op, &[sample.into(), true.into()]).ok().and_then(|index| index.as_i64()).unwrap_or_default();
        let (mut is_found, mut before) = (Lit::FALSE, Vec::new());
        for (present, hit) in entries.lits().zip(self.matches(&entries.items, &args[1], equality)?) {
            is_found = self.or(is_found, hit);
            before.push(self.and(present, !is_found));
        }
        let index = self.logic().count(before);
        let index = self.logic().plus(index, first.into());
        let index = self.item(Form::Int, index).into();
        let absent = self.under(!is_found, |this| this.as_on_samples(op, args))?;
        Ok(self.merge(is_found, index, absent))
    }
}
