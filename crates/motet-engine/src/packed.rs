//! What traces are made of. They hold millions of values, nearly all of them objects of the run's own models.

use motet_ir::{Key, Value};
use motet_model::ObjectId;
use rustc_hash::FxHashMap;

use crate::word::push_object;

/// A list of values in which an object takes 8 bytes.
#[derive(Default)]
pub(crate) struct Packed {
    cells: Vec<Cell>,
    others: Vec<Value>,
}

#[derive(Clone, Copy)]
enum Cell {
    Object(ObjectId),
    Other(u32),
}

impl Packed {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn push(&mut self, value: &Value) {
        self.cells.push(value.as_object().map(Cell::Object).unwrap_or_else(|| {
            self.others.push(value.clone());
            Cell::Other(self.others.len() as u32 - 1)
        }));
    }

    #[inline]
    pub fn get(&self, index: usize) -> Value {
        match self.cells[index] {
            Cell::Object(object) => object.into(),
            Cell::Other(index) => self.others[index as usize].clone(),
        }
    }

    /// Appends some of the values to a machine's stack.
    #[inline]
    pub fn unpack(&self, range: std::ops::Range<usize>, stack: &mut Vec<Value>) {
        for &cell in &self.cells[range] {
            match cell {
                Cell::Object(object) => push_object(stack, object),
                Cell::Other(index) => stack.push(self.others[index as usize].clone()),
            }
        }
    }
}

/// A number for each of some values, which are told apart as in Java.
#[derive(Default)]
pub(crate) struct ByValue {
    /// By an object's index: one more than its number, or 0.
    of_objects: Vec<u32>,
    of_others: FxHashMap<Key, u32>,
}

impl ByValue {
    #[inline]
    pub fn get(&self, value: &Value) -> Option<u32> {
        match value {
            Value::Object(object) if !object.is_meta() => self.of_objects.get(object.index())?.checked_sub(1),
            _ if self.of_others.is_empty() => None,
            _ => self.of_other(value),
        }
    }

    #[cold]
    fn of_other(&self, value: &Value) -> Option<u32> {
        self.of_others.get(&Key::java(value.clone())).copied()
    }

    #[inline]
    pub fn insert(&mut self, value: &Value, number: u32) {
        match value {
            Value::Object(object) if !object.is_meta() => *grown_to(&mut self.of_objects, object.index()) = number + 1,
            _ => drop(self.of_others.insert(Key::java(value.clone()), number)),
        }
    }
}

/// An entry of a table that is filled up with zeros as needed.
#[inline]
pub(crate) fn grown_to(table: &mut Vec<u32>, index: usize) -> &mut u32 {
    if index >= table.len() {
        table.resize((index + 1).next_power_of_two(), 0);
    }
    &mut table[index]
}
