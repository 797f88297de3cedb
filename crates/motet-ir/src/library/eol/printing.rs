//! A value's two texts: the one that Epsilon prints, and the one that Java's `toString` gives.

use ecow::EcoString;
use motet_base::{Limits, deeper};
use motet_model::Store;
use rustc_hash::FxHashSet;

use super::{ANY, COLLECTION, MAP, Record};
use crate::library::java;
use crate::{Kinds, Op, Type, TypeTest, Value};

const MOST_ITEMS: usize = 100;

/// The text of a message or of a template's output: as `toString`, but empty for null.
pub static TEXT: Op = Op::pure("eol::text", &[ANY], |runtime, a| {
    Ok(if a[0].is_null() { "".into() } else { to_string(runtime.store(), &a[0]).into() })
});

pub(super) const METHODS: &[Op] = &[
    Op::pure("eol::toString", &[COLLECTION.union(MAP)], |runtime, a| Ok(to_string(runtime.store(), &a[0]).into())),
    Op::pure("eol::asString", &[ANY], |runtime, a| Ok(printed(runtime.store(), &a[0]).into())),
];

/// As `println` shows it: `Sequence {1, "a"}`, and nothing for null.
pub fn printed(store: &Store, value: &Value) -> EcoString {
    if let Value::Str(text) = value {
        return text.clone();
    }
    let mut text = EcoString::new();
    write_printed(store, value, &mut text);
    text
}

pub(super) fn write_printed(store: &Store, value: &Value, text: &mut EcoString) {
    match value {
        Value::Str(plain) => text.push_str(plain),
        _ => Printer { store, text, as_java: false, open: FxHashSet::default() }.write(value),
    }
}

/// As `toString`: `EolSequence [1, a]`.
pub fn to_string(store: &Store, value: &Value) -> EcoString {
    if let Value::Str(text) = value {
        return text.clone();
    }
    let mut text = EcoString::new();
    Printer { store, text: &mut text, as_java: true, open: FxHashSet::default() }.write(value);
    text
}

struct Printer<'a> {
    store: &'a Store,
    text: &'a mut EcoString,
    as_java: bool,
    /// The collections and maps that are being written, since one may hold itself.
    open: FxHashSet<Option<*const ()>>,
}

impl Printer<'_> {
    fn write(&mut self, value: &Value) {
        let kind = value.collection_kind(self.store.schema()).map_or("", |kind| kind.name());
        match value {
            // The engine refuses such a text, so there is no need to finish it.
            _ if !self.open.is_empty() && self.text.len() as u64 > Limits::default().value_size => {}
            Value::Null if !self.as_java => {}
            Value::Str(text) if !self.as_java => ["\"", text, "\""].iter().for_each(|part| self.text.push_str(part)),
            Value::Type(ty) => self.write_type(ty),
            Value::Live(..) if self.as_java => self.text.push_str(&java::to_string(self.store, value)),
            Value::Live(..) | Value::Collection(_) => self.write_items(kind, value),
            Value::Map(map) | Value::Tuple(map) => {
                let name = if matches!(value, Value::Map(_)) { "Map" } else { "Tuple" };
                self.enclose(name, ['{', '}'], value, &map.entries(), |printer, (key, value)| {
                    printer.write(key);
                    printer.text.push_str(if printer.as_java { "=" } else { "->" });
                    printer.write(value);
                });
            }
            _ => match value.as_native::<Record>().and_then(Record::as_entry) {
                Some((key, value)) => {
                    let as_java = std::mem::replace(&mut self.as_java, true);
                    deeper(|| self.write(key));
                    self.text.push('=');
                    deeper(|| self.write(value));
                    self.as_java = as_java;
                }
                None => self.text.push_str(&java::to_string(self.store, value)),
            },
        }
    }

    fn write_items(&mut self, name: &str, collection: &Value) {
        let items = collection.items(self.store).unwrap_or_default();
        if items.len() > MOST_ITEMS && !self.as_java {
            let summary = format!("{name} {{ ... large collection with more than {MOST_ITEMS} elements ... }}");
            return self.text.push_str(&summary);
        }
        self.enclose(name, if self.as_java { ['[', ']'] } else { ['{', '}'] }, collection, &items, Self::write);
    }

    fn enclose<T>(&mut self, name: &str, brackets: [char; 2], whole: &Value, items: &[T], write: fn(&mut Self, &T)) {
        if !self.open.insert(whole.address()) {
            return self.text.push_str("(this Collection)");
        }
        [if self.as_java { "Eol" } else { "" }, name, " "].iter().for_each(|part| self.text.push_str(part));
        self.text.push(brackets[0]);
        for (index, item) in items.iter().enumerate() {
            self.text.push_str(if index > 0 { ", " } else { "" });
            deeper(|| write(self, item));
        }
        self.text.push(brackets[1]);
        self.open.remove(&whole.address());
    }

    fn write_type(&mut self, ty: &Type) {
        self.text.push_str(&ty.name);
        let count = match ty.kind_of {
            TypeTest::Kinds(kinds) if kinds == MAP => 2,
            TypeTest::Kinds(kinds) if kinds != Kinds::empty() && COLLECTION.contains(kinds) => 1,
            _ => return,
        };
        for index in 0..count {
            self.text.push_str(if index == 0 { "<" } else { ", " });
            match ty.arguments.get(index) {
                Some(argument) => deeper(|| self.write_type(argument)),
                None => self.text.push_str("Any"),
            }
        }
        self.text.push('>');
    }
}
