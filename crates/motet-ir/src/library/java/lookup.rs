//! Finding a method by its name while a program runs.

use std::sync::LazyLock;

use motet_model::{ClassId, Store};
use rustc_hash::FxHashMap;

use super::arguments::ANY;
use super::reflection::as_object;
use super::{METHODS, ecore, entries, native};
use crate::library::shared::accessor;
use crate::{Fault, Kinds, Op, Outcome, Runtime, Value};

/// What a method's receiver must be, beyond its kind.
#[derive(Clone, Copy)]
pub enum Receiver {
    Any,
    Ecore(ClassId),
    Entries,
    Native(&'static str),
}

static BY_NAME: LazyLock<FxHashMap<&str, Vec<(Receiver, &Op)>>> = LazyLock::new(|| {
    let tables = native::tables()
        .chain(ecore::METHODS.iter().map(|&(class, table)| (Receiver::Ecore(class), table)))
        .chain([(Receiver::Entries, entries::METHODS)])
        .chain(METHODS.iter().map(|&table| (Receiver::Any, table)));
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for (receiver, table) in tables {
        table.iter().for_each(|op| by_name.entry(op.short_name()).or_default().push((receiver, op)));
    }
    by_name
});

pub static PROPERTY: Op = Op::reads("java::property", &[ANY, Kinds::SYMBOL], |runtime, a| {
    let name = a[1].as_symbol().map_or("", |name| name.as_str());
    property(runtime, &a[0], name).unwrap_or_else(|| Err(Fault::error(format!("there is no property `{name}`"))))
});

impl Receiver {
    fn admits(self, store: &Store, value: &Value) -> bool {
        match self {
            Receiver::Any => true,
            Receiver::Ecore(class) => as_object(store, value).is_some_and(|object| store.is_kind_of(object, class)),
            Receiver::Entries => entries::is_map(store, value),
            Receiver::Native(class) => matches!(value, Value::Native(native) if native.class_name() == class),
        }
    }
}

/// The methods of this name, in the order in which they are tried.
pub fn named(name: &str) -> impl Iterator<Item = (Receiver, &'static Op)> + use<> {
    BY_NAME.get(name).into_iter().flatten().copied()
}

/// Calls the method that fits the arguments, the receiver first, if one is emulated.
pub fn call(runtime: &mut dyn Runtime, name: &str, args: &[Value]) -> Option<Outcome> {
    let (store, this) = (runtime.store(), args.first()?);
    match named(name).find(|(receiver, op)| receiver.admits(store, this) && op.fits(store.schema(), args)) {
        Some((_, op)) => Some((op.run)(runtime, args)),
        None => ecore::accessor(runtime, name, args),
    }
}

/// Reads a property as of a Java bean: through `getName()`, `name()` or `isName()`, or from a static field.
pub fn property(runtime: &mut dyn Runtime, receiver: &Value, name: &str) -> Option<Outcome> {
    let mut read = |method: &str| call(runtime, method, std::slice::from_ref(receiver));
    read(name)
        .or_else(|| native::field(receiver, name).map(Ok))
        .or_else(|| read(&accessor("get", name)))
        .or_else(|| read(&accessor("is", name)))
}
