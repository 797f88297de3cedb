//! The Java objects of Epsilon's own that programs only read: rules, trace entries, map entries and `System`.

use std::rc::Rc;

use ecow::EcoString;
use motet_base::deeper;

use super::{ANY, NATIVE, STR, to_string};
use crate::{Native, Op, Outcome, Runtime, Value};

const ENTRY: &str = "java.util.Map.Entry";
pub(super) const STREAM: &str = "java.io.PrintStream";

/// An object with some of its Java properties, each of which reads as `x.name` and as `x.getName()`.
#[derive(Debug)]
pub struct Record {
    class: &'static str,
    fields: Vec<(&'static str, Value)>,
}

pub static SYSTEM: Op = Op::pure("eol::system", &[], |_, _| {
    Ok(Record::value("org.eclipse.epsilon.eol.tools.EolSystem", [("out", Record::value(STREAM, []))]))
});

/// `self` in a rule, given the rule's name.
pub static RULE: Op = Op::pure("eol::rule", &[STR], |_, a| Ok(Record::rule(a[0].clone())));

/// `transTrace`, given the firings so far.
pub static TRACE: Op = Op::pure("eol::trace", &[ANY], |_, a| {
    Ok(Record::value("org.eclipse.epsilon.etl.trace.TransformationTrace", [("transformations", a[0].clone())]))
});

pub(super) const STREAM_METHODS: &[Op] = &[
    Op::changes("eol::print", &[NATIVE, ANY], |runtime, a| write(runtime, a, "")),
    Op::changes("eol::println", &[NATIVE], |runtime, a| write(runtime, a, "\n")),
    Op::changes("eol::println", &[NATIVE, ANY], |runtime, a| write(runtime, a, "\n")),
];

fn write(runtime: &mut dyn Runtime, a: &[Value], end: &str) -> Outcome {
    let line = a.get(1).map(|value| to_string(runtime.store(), value)).unwrap_or_default() + end;
    runtime.reserve_text(line.len())?;
    runtime.print(&line);
    Ok(Value::Null)
}

impl Record {
    pub fn value(class: &'static str, fields: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
        Value::Native(Rc::new(Record { class, fields: fields.into_iter().collect() }))
    }

    pub fn rule(name: Value) -> Value {
        Self::value("org.eclipse.epsilon.etl.dom.TransformationRule", [("name", name)])
    }

    pub(super) fn entry((key, value): (Value, Value)) -> Value {
        Self::value(ENTRY, [("key", key), ("value", value)])
    }

    pub(super) fn as_entry(&self) -> Option<(&Value, &Value)> {
        self.field("key").zip(self.field("value")).filter(|_| self.class == ENTRY)
    }

    pub(super) fn field(&self, name: &str) -> Option<&Value> {
        self.fields.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

impl Drop for Record {
    /// An entry may hold another, and so on without bound.
    fn drop(&mut self) {
        let held = std::mem::take(&mut self.fields);
        deeper(|| drop(held));
    }
}

impl Native for Record {
    fn class_name(&self) -> &'static str {
        self.class
    }

    fn text(&self) -> EcoString {
        self.field("path").or(self.field("name")).and_then(Value::as_str).unwrap_or(self.class).into()
    }
}
