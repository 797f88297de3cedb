//! Finding a built-in operation by its name, and explaining that there is none.

use std::rc::Rc;
use std::sync::LazyLock;

use motet_base::{Diagnostic, Name};
use motet_model::Store;
use rustc_hash::FxHashMap;

use super::property::undefined;
use super::*;
use crate::library::shared::{accessor, described};
use crate::library::{java, text as templates};
use crate::{Callee, Candidate, Fault, FaultKind, Native, Op, Outcome, Runtime, TypeTest};

/// Tables in the order in which they are tried, each with the class of native that its receivers must be.
const TABLES: &[(Option<&str>, &[Op])] = &[
    (Some(model::CLASS), model::OWN_METHODS),
    (Some(record::STREAM), record::STREAM_METHODS),
    (Some(templates::BUFFER), templates::BUFFER_METHODS),
    (Some(templates::FACTORY), templates::FACTORY_METHODS),
    (Some(templates::HANDLE), templates::HANDLE_METHODS),
    (None, collection::METHODS),
    (None, changes::METHODS),
    (None, map::METHODS),
    (None, number::METHODS),
    (None, string::METHODS),
    (None, operator::METHODS),
    (None, printing::METHODS),
    (None, types::METHODS),
    (None, model::METHODS),
    (None, property::METHODS),
    (None, any::METHODS),
];

/// What Epsilon or Java has for many receivers, and motet for none.
const UNEMULATED: &str = "stream parallelStream spliterator listIterator sort replaceAll compute computeIfAbsent \
    computeIfPresent merge nativeType getNativeType store";

type Method = (Option<&'static str>, &'static Op);

static BY_NAME: LazyLock<FxHashMap<&str, Vec<Method>>> = LazyLock::new(|| {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for (class, table) in TABLES {
        table.iter().for_each(|op| by_name.entry(op.short_name()).or_default().push((*class, op)));
    }
    by_name
});

/// Stands for a Java class, and for each object of it, whose methods the project supplies.
#[derive(Debug)]
struct StandIn(Name);

impl Native for StandIn {
    fn class_name(&self) -> &'static str {
        self.0.as_str()
    }
}

/// Takes the name of the class.
pub static STAND_IN: Op =
    Op::pure("eol::standIn", &[SYMBOL], |_, a| Ok(Value::Native(Rc::new(StandIn(Name::new(text(&a[0])))))));

/// `Native("class")`, given the name.
pub static NATIVE_CLASS: Op =
    Op::pure("eol::nativeClass", &[STR], |runtime, a| java::native::class(runtime, text(&a[0])));

/// `new Native("class")(…)`, given the name and the constructor's arguments.
pub static NEW_NATIVE: Op =
    Op::changes("eol::newNative", &[STR, ANY], |runtime, a| java::native::construct(runtime, text(&a[0]), &a[1..]))
        .variadic();

/// For a call with a receiver that no candidate fits: Java's other methods, the metamodel's operations, or an error.
pub static NO_METHOD: Op = Op::changes("eol::otherMethod", &[SYMBOL, ANY], |runtime, a| {
    let [Value::Symbol(name), receiver, rest @ ..] = a else { return Ok(Value::Null) };
    let args = &a[1..];
    let found = match receiver {
        Value::Null => return Err(undefined(format!("`{name}` is called on an undefined value"))),
        _ if receiver.as_native::<StandIn>().is_some() => runtime.invoke(*name, rest),
        _ => call(runtime, name, args).or_else(|| runtime.invoke(*name, args)),
    };
    found.unwrap_or_else(|| Err(no_method(runtime.store(), name, receiver, rest)))
})
.variadic();

/// As [`NO_METHOD`], after the name of the program's own operation that was probably meant.
pub static MISSPELT_METHOD: Op = Op::changes("eol::misspeltMethod", &[SYMBOL, SYMBOL, ANY], |runtime, a| {
    (NO_METHOD.run)(runtime, &a[1..]).map_err(|mut fault| {
        if fault.kind == FaultKind::Error && fault.diagnostic.span.is_none() {
            fault.diagnostic = fault.diagnostic.suggesting(text(&a[1]), [text(&a[0])]);
        }
        fault
    })
})
.variadic();

/// For a call without a receiver that no candidate fits.
pub static NO_FUNCTION: Op = Op::pure("eol::noFunction", &[SYMBOL, ANY], |runtime, a| {
    Err(Fault::error(format!("no operation `{}` takes ({})", text(&a[0]), described(runtime.store(), &a[1..]))))
})
.variadic();

/// The built-in meanings of a call by this name with `count` arguments, the receiver among them.
pub fn candidates(name: &str, count: usize) -> Vec<Candidate> {
    let own = named(name).filter(|(_, op)| op.takes(count)).map(|(class, op)| {
        let mut tests: Vec<_> = op.params.iter().take(count).map(|&kinds| TypeTest::Kinds(kinds)).collect();
        tests.splice(..usize::from(class.is_some()), class.map(TypeTest::Native));
        Candidate { tests, callee: Callee::Op(op) }
    });
    java::native::candidates(name, count)
        .into_iter()
        .chain(own)
        .chain(Candidate::from_tables(java::METHODS, name, count))
        .collect()
}

fn named(name: &str) -> impl Iterator<Item = Method> + use<> {
    BY_NAME.get(name).into_iter().flatten().copied()
}

fn receives(store: &Store, (class, op): Method, receiver: &Value) -> bool {
    class.map_or(TypeTest::Kinds(op.params[0]), TypeTest::Native).admits(store, receiver)
}

/// Calls the built-in operation that fits the arguments, the receiver first, if there is one.
pub(super) fn call(runtime: &mut dyn Runtime, name: &str, args: &[Value]) -> Option<Outcome> {
    if let Some(outcome) = java::services::method(runtime, name, args) {
        return Some(outcome);
    }
    let (store, receiver) = (runtime.store(), args.first()?);
    let field = || receiver.as_native::<Record>()?.field(name.strip_prefix("get")?).filter(|_| args.len() == 1);
    match named(name).find(|&method| method.1.fits(store.schema(), args) && receives(store, method, receiver)) {
        Some((_, op)) => Some((op.run)(runtime, args)),
        None => field().cloned().map(Ok).or_else(|| java::call(runtime, name, args)),
    }
}

/// A built-in operation without arguments, read as a property.
pub(super) fn getter(runtime: &mut dyn Runtime, receiver: &Value, name: &str) -> Option<Outcome> {
    let mut read = |method: &str| call(runtime, method, std::slice::from_ref(receiver));
    let found = read(&accessor("is", name)).or_else(|| read(name)).or_else(|| read(&accessor("get", name)));
    found.or_else(|| {
        matches!(receiver, Value::Native(_) | Value::Enum(_)).then(|| java::property(runtime, receiver, name))?
    })
}

/// Whether Eclipse may know a property that motet does not.
pub(super) fn has_java_getter(store: &Store, receiver: &Value, name: &str) -> bool {
    matches!(receiver, Value::Native(native) if native.class_name() != java::services::REMOTE)
        || name == "class"
        || java::exists(store, receiver, name)
}

/// The built-in operations of a value, for suggestions.
pub(super) fn names_for(store: &Store, receiver: &Value) -> impl Iterator<Item = &'static str> {
    let own = TABLES.iter().flat_map(|(class, table)| table.iter().map(|op| (*class, op)));
    let of_java = java::METHODS.iter().copied().flatten().map(|op| (None, op));
    own.chain(of_java).filter(move |&method| receives(store, method, receiver)).map(|(_, op)| op.short_name())
}

fn no_method(store: &Store, name: &str, receiver: &Value, args: &[Value]) -> Fault {
    if let Some(java::services::Remote { class, .. }) = receiver.as_native() {
        return Fault::error(format!(
            "`{class}` has no public method `{name}` that takes ({})",
            described(store, args)
        ));
    }
    let is_known = names_for(store, receiver).any(|known| known == name);
    let is_javas = !matches!(receiver, Value::Object(_)) && UNEMULATED.split(' ').any(|known| known == name);
    let shown = receiver.describe(store);
    let error = match receiver {
        _ if is_known => Diagnostic::plain(format!("`{name}` of {shown} does not take ({})", described(store, args))),
        Value::Native(native) => {
            return Fault::java(&format!("{}.{name}", native.class_name().trim_start_matches("class ")));
        }
        _ if is_javas || java::exists(store, receiver, name) => return Fault::java(name),
        _ if args.is_empty() => Diagnostic::plain(format!("{shown} has no operation `{name}`")),
        _ => Diagnostic::plain(format!("{shown} has no operation `{name}` that takes ({})", described(store, args))),
    };
    error.suggesting(name, names_for(store, receiver).filter(|_| !is_known)).into()
}
