//! `StringBuilder` and `StringBuffer`.

use std::cell::RefCell;
use std::ops::Range;

use ecow::EcoString;

use super::super::arguments::*;
use super::super::{lookup, to_string};
use super::{Class, new, this};
use crate::{Fault, Native, Op, Outcome, Runtime, Value};

macro_rules! builder_class {
    ($name:literal) => {
        Class {
            constructors: &[
                Op::changes(concat!($name, "::new"), &[], |_, a| Builder::create($name, a)),
                Op::changes(concat!($name, "::new"), &[STR.union(INT)], |_, a| Builder::create($name, a)),
            ],
            methods: METHODS,
            ..Class::new(concat!("class ", $name), NATIVE)
        }
    };
}

pub const CLASSES: &[Class] = &[builder_class!("java.lang.StringBuilder"), builder_class!("java.lang.StringBuffer")];

#[derive(Debug)]
struct Builder {
    class: &'static str,
    units: RefCell<Vec<u16>>,
}

impl Builder {
    fn create(class: &'static str, a: &[Value]) -> Outcome {
        new(Builder { class, units: RefCell::new(a.text(0).encode_utf16().collect()) })
    }
}

impl Native for Builder {
    fn class_name(&self) -> &'static str {
        self.class
    }

    fn text(&self) -> EcoString {
        String::from_utf16_lossy(&self.units.borrow()).into()
    }
}

/// A method that does what `String`'s does.
macro_rules! as_string {
    ($name:literal $(, $param:expr)*) => {
        Op::reads(concat!("java.lang.StringBuilder::", $name), &[NATIVE $(, $param)*], |runtime, a| {
            let text = this::<Builder>(runtime, a)?.text();
            let args = [&[text.into()], &a[1..]].concat();
            lookup::call(runtime, $name, &args).unwrap_or_else(|| Err(Fault::java($name)))
        })
    };
}

const METHODS: &[Op] = &[
    Op::reads("java.lang.StringBuilder::length", &[NATIVE], |runtime, a| Ok(size(length(runtime, a)? as usize))),
    Op::reads("java.lang.StringBuilder::isEmpty", &[NATIVE], |runtime, a| Ok((length(runtime, a)? == 0).into())),
    Op::changes("java.lang.StringBuilder::append", &[NATIVE, ANY], |runtime, a| {
        let end = length(runtime, a)?;
        splice(runtime, a, end..end, a.get(1))
    }),
    Op::changes("java.lang.StringBuilder::insert", &[NATIVE, INT, ANY], |runtime, a| {
        splice(runtime, a, a.long(1)..a.long(1), a.get(2))
    }),
    Op::changes("java.lang.StringBuilder::delete", &[NATIVE, INT, INT], replace),
    Op::changes("java.lang.StringBuilder::replace", &[NATIVE, INT, INT, STR], replace),
    Op::changes("java.lang.StringBuilder::deleteCharAt", &[NATIVE, INT], |runtime, a| {
        splice(runtime, a, a.long(1)..a.long(1) + 1, None)
    }),
    Op::changes("java.lang.StringBuilder::setCharAt", &[NATIVE, INT, CHAR], |runtime, a| {
        splice(runtime, a, a.long(1)..a.long(1) + 1, a.get(2)).map(|_| Value::Null)
    }),
    Op::changes("java.lang.StringBuilder::setLength", &[NATIVE, INT], |runtime, a| {
        let length = usize::try_from(a.int(1)).map_err(|_| runtime.mismatch("a length", &a[1]))?;
        runtime.reserve_text(length)?;
        this::<Builder>(runtime, a)?.units.borrow_mut().resize(length, 0);
        Ok(Value::Null)
    }),
    Op::changes("java.lang.StringBuilder::reverse", &[NATIVE], |runtime, a| {
        let builder: &Builder = this(runtime, a)?;
        builder.units.replace(builder.text().chars().rev().collect::<String>().encode_utf16().collect());
        Ok(a[0].clone())
    }),
    as_string!("toString"),
    as_string!("charAt", INT),
    as_string!("substring", INT),
    as_string!("substring", INT, INT),
    as_string!("indexOf", STR),
    as_string!("indexOf", STR, INT),
    as_string!("lastIndexOf", STR),
    as_string!("lastIndexOf", STR, INT),
];

fn length(runtime: &dyn Runtime, a: &[Value]) -> Outcome<i64> {
    Ok(this::<Builder>(runtime, a)?.units.borrow().len() as i64)
}

fn replace(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let end = a.long(2).min(length(runtime, a)?);
    splice(runtime, a, a.long(1)..end, a.get(3))
}

/// Puts a value's text in place of a range, and gives the builder.
fn splice(runtime: &mut dyn Runtime, a: &[Value], Range { start, end }: Range<i64>, value: Option<&Value>) -> Outcome {
    let length = length(runtime, a)?;
    if start < 0 || start > end || end > length {
        return Err(Fault::error(format!(
            "the part from {start} up to {end} is out of range for a length of {length}"
        )));
    }
    let added: Vec<_> = match value {
        Some(Value::Char(unit)) => vec![*unit],
        _ => value.map(|value| to_string(runtime.store(), value)).unwrap_or_default().encode_utf16().collect(),
    };
    let mut units = this::<Builder>(runtime, a)?.units.borrow_mut();
    if units.len() + added.len() > units.capacity() {
        runtime.reserve_text(units.len() + added.len())?;
    }
    units.splice(start as usize..end as usize, added);
    Ok(a[0].clone())
}
