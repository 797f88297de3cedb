//! Printing a pattern that an analysis has put together.

use motet_base::deeper;
use motet_model::{FeatureKind, Schema};

use super::layout::{Brackets, Piece};
use super::{class_name, literal};
use crate::outline::{Item, Outline};
use crate::strings::quote_name;

struct Printer<'a> {
    outline: &'a Outline<String>,
    schema: &'a Schema,
    model_of: &'a dyn Fn(usize) -> Option<&'a str>,
    /// For each object, the containment slot that it is in.
    containers: Vec<Option<usize>>,
    is_written: Vec<bool>,
}

impl Outline<String> {
    /// An object is written inside its container, or else where a slot first mentions it. One that is mentioned again
    /// must have a name. `model_of` gives the name to put before an object's class, where that is needed.
    pub fn print<'a>(&'a self, schema: &'a Schema, model_of: &'a dyn Fn(usize) -> Option<&'a str>) -> String {
        let (mut containers, mut is_mentioned) = (vec![None; self.objects.len()], vec![false; self.objects.len()]);
        for (index, slot) in self.slots.iter().enumerate() {
            for object in slot.objects() {
                is_mentioned[object] = true;
                if schema[slot.feature].kind == FeatureKind::Containment {
                    containers[object] = Some(index);
                }
            }
        }
        let mut tops: Vec<_> = (0..self.objects.len()).collect();
        tops.sort_by_key(|&object| (containers[object].is_some(), is_mentioned[object]));
        let is_written = vec![false; self.objects.len()];
        let (mut printer, mut out) =
            (Printer { outline: self, schema, model_of, containers, is_written }, String::new());
        for object in tops {
            if !printer.is_written[object] {
                printer.object(object).write(0, &mut out);
            }
        }
        self.conditions.iter().for_each(|condition| out.extend(["where ", condition, "\n"]));
        out
    }
}

impl Printer<'_> {
    fn object(&mut self, index: usize) -> Piece {
        self.is_written[index] = true;
        let (outline, object) = (self.outline, &self.outline.objects[index]);
        let own = (0..outline.slots.len()).filter(|&slot| outline.slots[slot].owner == index);
        let slots = own.map(|slot| deeper(|| self.slot(slot))).collect();
        let name = object.name.map(|name| format!("{}: ", quote_name(&name))).unwrap_or_default();
        let model = (self.model_of)(index).map(|model| format!("{}!", quote_name(model))).unwrap_or_default();
        Piece::enclosing(format!("{name}{model}{} ", class_name(self.schema, object.class)), Brackets::Braces, slots)
    }

    fn slot(&mut self, index: usize) -> Piece {
        let slot = &self.outline.slots[index];
        let feature = &self.schema[slot.feature];
        let mut items: Vec<_> = slot.items.iter().map(|item| self.item(item, index)).collect();
        let value = if feature.many {
            items.extend(slot.is_open.then(|| Piece::plain("...".into())));
            Piece::enclosing(String::new(), Brackets::Square, items)
        } else {
            items.pop().unwrap_or_else(|| Piece::plain("null".into()))
        };
        value.after(&format!("{} = ", quote_name(&feature.name)))
    }

    fn item(&mut self, item: &Item<String>, slot: usize) -> Piece {
        match *item {
            Item::Constant(ref datum) => Piece::plain(literal(self.schema, datum)),
            Item::Ocl(ref text) => Piece::plain(format!("({text})")),
            Item::Object(object)
                if !self.is_written[object] && self.containers[object].is_none_or(|own| own == slot) =>
            {
                self.object(object)
            }
            Item::Object(object) => Piece::plain(quote_name(&self.outline.objects[object].name.unwrap_or("".into()))),
        }
    }
}
