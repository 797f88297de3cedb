//! Values that pass between a test's OCL and a program in another language.

use motet_finder::{Form, Lit};
use motet_ir::{Collection, Equality, Function, Model, Unit, Value};

use crate::evaluator::Step;
use crate::value::{Access, Entries, Item, Sym};
use crate::{Evaluator, TooLarge};

/// A program's collection may contain itself.
const DEEPEST: u32 = 4;

/// One of the kinds of value that an expression may have.
pub struct Alternative {
    pub holds: Lit,
    pub value: Sym,
    /// A value of its type. A collection has every element that it may have.
    pub example: Value,
}

impl Evaluator<'_> {
    /// The value of a function without arguments. Where that fails, so does the run.
    pub fn value_of(&mut self, unit: &Unit, function: &Function, models: &[Model]) -> Result<Sym, TooLarge> {
        (self.run.models, self.run.calls) = (models.to_vec(), Default::default());
        self.inline(unit, function, Vec::new()).map_err(|_| TooLarge)
    }

    /// A value with its collections rebuilt under an equality, and each other part that is known as `leaf` gives it.
    pub fn converted(
        &mut self,
        value: &Sym,
        equality: Equality,
        leaf: &dyn Fn(&Value) -> Value,
    ) -> Result<Sym, TooLarge> {
        let convert = |this: &mut Self, item| this.converted_item(&item, equality, leaf, DEEPEST).map(Sym::from);
        self.each(value.clone(), convert).map_err(|_| TooLarge)
    }

    fn converted_item(
        &mut self,
        item: &Item,
        equality: Equality,
        leaf: &dyn Fn(&Value) -> Value,
        levels: u32,
    ) -> Step<Item> {
        match (item, self.sample(item).collection_kind(self.schema())) {
            (Item::Known(value), _) => Ok(Item::Known(leaf(value))),
            (_, Some(kind)) if levels > 0 => {
                let mut entries = Entries { distinct: false, ..self.entries(item)? };
                for entry in &mut entries.items {
                    entry.1 = self.converted_item(&entry.1, equality, leaf, levels - 1)?;
                }
                self.collection(kind, equality, Access::Constant, entries)
            }
            (Item::Term(form, _), _) if *form != Form::Decimal => Ok(item.clone()),
            _ => self.give_up("such an argument or result").map(|_| Item::NULL),
        }
    }

    /// Of a value that was [converted](Self::converted).
    pub fn alternatives(&self, value: &Sym) -> Vec<Alternative> {
        let alternative = |(holds, item): &(Lit, Item)| Alternative {
            holds: *holds,
            value: item.clone().into(),
            example: self.example(item),
        };
        value.0.iter().map(alternative).collect()
    }

    fn example(&self, item: &Item) -> Value {
        let Item::List(list) = item else { return self.sample(item) };
        let entries = list.entries.borrow();
        Collection::new(list.kind, list.equality, entries.items.iter().map(|entry| self.example(&entry.1))).into()
    }
}
