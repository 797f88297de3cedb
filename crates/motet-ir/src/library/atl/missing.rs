//! What happens when a name means nothing to ATL.

use std::sync::Arc;

use motet_base::{Diagnostic, Name, Span};

use super::arguments::{ANY, SYMBOL, from_datum, kind_of, name, shown};
use super::run::{Catalog, catalog, is_module, receivers};
use crate::library::java;
use crate::{Fault, Kinds, Op, Outcome, Runtime, Value};

/// Operations of the machines themselves that reach into Java.
const UNEMULATED: &[&str] = &[
    "registerWeavingHelper",
    "registerHelperAttribute",
    "refInvokeStaticOperation",
    "refNewInstance",
    "remap",
    "resolve",
    "resolveApply",
    "getLinksByRule",
    "getDefaultSourceElements",
];

/// Takes the name and then the arguments. It tries the metamodel's operations and Java's methods before it fails.
pub static NO_OPERATION: Op =
    Op::changes("atl::call", &[SYMBOL, ANY, ANY], |runtime, a| call_outside(runtime, name(&a[0]), &a[1..])).variadic();

/// EMFVM reads an attribute that the module lacks, or has not computed yet, as undefined.
pub static UNSET_ATTRIBUTE: Op = Op::reads("atl::unsetAttribute", &[SYMBOL], |runtime, a| {
    runtime.suspect(Span::NONE, &|_| format!("`thisModule.{}` is read before it has a value", name(&a[0])));
    Ok(Value::Null)
});

pub fn call_outside(runtime: &mut dyn Runtime, name: Name, args: &[Value]) -> Outcome {
    let receiver = &args[0];
    let kind = receiver.kind(runtime.schema());
    let is_hidden = |catalog: Arc<Catalog>| catalog.hides_java && receivers(catalog.library, &name).intersects(kind);
    if !receiver.is_null() && !is_module(receiver) && !catalog(runtime).is_some_and(is_hidden) {
        if let Some(outcome) = runtime.invoke(name, args).or_else(|| java::call(runtime, &name, args)) {
            return outcome.map(|value| match value {
                Value::Enum(literal) => from_datum(runtime.schema(), literal.into()),
                other => other,
            });
        }
        if java::exists(runtime.store(), receiver, &name) {
            return Err(Fault::java(&name));
        }
    }
    Err(if UNEMULATED.contains(&name.as_str()) { Fault::java(&name) } else { no_operation(runtime, &name, args) })
}

/// `args` starts with the receiver.
#[cold]
pub fn no_operation(runtime: &mut dyn Runtime, name: &str, args: &[Value]) -> Fault {
    let catalog = catalog(runtime);
    let (store, receiver) = (runtime.store(), args.first().unwrap_or(&Value::Null));
    if receiver.is_null() {
        return Fault::error(format!("`{name}` is applied to an undefined value"));
    }
    let others: Vec<_> = args[1..].iter().map(|arg| shown(store, arg)).collect();
    let taking = if others.is_empty() { String::new() } else { format!(" that takes {}", others.join(", ")) };
    let error = Diagnostic::plain(format!("{} has no operation `{name}`{taking}", shown(store, receiver)));
    let Some(catalog) = catalog else { return error.into() };
    if catalog.attributes.iter().any(|&attribute| attribute == name) {
        return error.with_help(format!("the helper `{name}` is an attribute: write it without parentheses")).into();
    }
    if catalog.operations.iter().any(|&helper| helper == name) {
        return error.with_help(format!("the program's `{name}` has another context")).into();
    }
    let kind = receiver.kind(store.schema());
    let applies = |op: &&Op| op.params.first().is_some_and(|kinds: &Kinds| kinds.intersects(kind));
    let built_in = catalog.library.iter().copied().flatten().filter(applies).map(Op::short_name);
    error.suggesting(name, catalog.operations.iter().map(|helper| helper.as_str()).chain(built_in)).into()
}

#[cold]
pub fn no_property(runtime: &mut dyn Runtime, source: &Value, name: Name) -> Fault {
    let catalog = catalog(runtime);
    let store = runtime.store();
    let mut known: Vec<String> = catalog.iter().flat_map(|catalog| &catalog.attributes).map(Name::to_string).collect();
    let error = match source {
        Value::Null => return Fault::error(format!("`{name}` is read from an undefined value")),
        _ if kind_of(source).is_some() => {
            let help = format!("ATL does not collect by itself: write `->collect(e | e.{name})`");
            return Diagnostic::plain(format!("`{name}` is read from a collection")).with_help(help).into();
        }
        Value::Object(object) => {
            let class = store.class(*object);
            known.extend(class.features.iter().map(|&feature| store.schema()[feature].name.to_string()));
            Diagnostic::plain(format!("`{}` has no feature `{name}`", class.name))
        }
        _ => Diagnostic::plain(format!("{} has no property `{name}`", shown(store, source))),
    };
    if catalog.is_some_and(|catalog| catalog.operations.contains(&name)) {
        return error.with_help(format!("the helper `{name}` is an operation: write `{name}()`")).into();
    }
    error.suggesting(&name, known).into()
}
