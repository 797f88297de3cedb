//! `java.util.Iterator`.

use std::cell::Cell;
use std::rc::Rc;

use motet_base::deeper;

use super::arguments::NATIVE;
use super::native::this;
use crate::{Fault, Items, Native, Op, Outcome, Runtime, Value};

pub const CLASS: &str = "java.util.Iterator";

/// An iterator over the elements that something had when it was asked for one.
#[derive(Debug)]
pub struct Cursor {
    items: Items,
    next: Cell<usize>,
}

impl Drop for Cursor {
    /// An iterator may hold another, and so on without bound.
    fn drop(&mut self) {
        let held = std::mem::take(&mut self.items);
        deeper(|| drop(held));
    }
}

impl Native for Cursor {
    fn class_name(&self) -> &'static str {
        CLASS
    }
}

impl Cursor {
    pub fn over(items: Items) -> Value {
        Value::Native(Rc::new(Cursor { items, next: 0.into() }))
    }

    /// Takes all the elements that are left.
    pub fn rest(&self) -> Items {
        self.items[self.next.replace(self.items.len())..].into()
    }

    /// Takes the next element.
    pub fn advance(&self) -> Option<Value> {
        let item = self.items.get(self.next.get())?;
        self.next.set(self.next.get() + 1);
        Some(item.clone())
    }
}

pub const METHODS: &[Op] = &[
    Op::reads("java::hasNext", &[NATIVE], |runtime, a| {
        let cursor: &Cursor = this(runtime, a)?;
        Ok((cursor.next.get() < cursor.items.len()).into())
    }),
    Op::changes("java::next", &[NATIVE], |runtime, a| {
        this::<Cursor>(runtime, a)?.advance().ok_or_else(|| Fault::error("the iterator has no element left"))
    }),
    Op::changes("java::prune", &[NATIVE], prune),
];

/// Skips the contents of the object that was given last.
fn prune(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let cursor: &Cursor = this(runtime, a)?;
    let (given, rest) = cursor.items.split_at(cursor.next.get());
    if let Some(last) = given.last().and_then(Value::as_object) {
        let is_inside = |object| runtime.store().ancestors(object).any(|ancestor| ancestor == last);
        cursor
            .next
            .set(given.len() + rest.iter().map_while(Value::as_object).take_while(|&next| is_inside(next)).count());
    }
    Ok(Value::Null)
}
