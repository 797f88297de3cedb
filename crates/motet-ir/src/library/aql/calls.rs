//! Calls that no template, query or service of the library takes: the metamodel's operations, and Java services.

use motet_base::Name;
use motet_model::Store;

use super::{ANY, NOTHING, collection, is_nothing, nothing};
use crate::library::java::{self, services};
use crate::library::shared::has_operation;
use crate::{CollectionKind, Fault, Kinds, Op, Outcome, Runtime, Value};

/// The operations that Ecore declares for its own classes.
const OF_ECORE: &str = "getEAnnotation getEClassifier isInstance getClassifierID isSuperTypeOf getEStructuralFeature \
    getEOperation getFeatureCount getOperationCount getFeatureID getOperationID getEEnumLiteral getEEnumLiteralByLiteral";

/// Takes the service's name and then its arguments.
pub static OTHER: Op = Op::reads("aql::otherService", &[Kinds::SYMBOL, ANY], |rt, args| {
    let (name, args) = named(rt, args)?;
    operation(rt, name, args).unwrap_or_else(|| missing(rt, name, args))
})
.variadic();

/// As [`OTHER`], after the names of the Java classes that a module imports, with blanks between them.
pub static IMPORTED: Op = Op::changes("aql::importedService", &[Kinds::STR, Kinds::SYMBOL, ANY], |rt, args| {
    let (classes, (name, args)) = (&args[0], named(rt, &args[1..])?);
    let found = operation(rt, name, args).or_else(|| in_java(rt, classes, name, args));
    found.unwrap_or_else(|| missing(rt, name, args))
})
.variadic();

/// As [`IMPORTED`], but it asks only Java, and gives nothing without a word where no method fits.
pub static PREFERRED: Op = Op::changes("aql::preferredService", &[Kinds::STR, Kinds::SYMBOL, ANY], |rt, args| {
    let (classes, (name, args)) = (&args[0], named(rt, &args[1..])?);
    in_java(rt, classes, name, args).unwrap_or(Ok(Value::Symbol(NOTHING.into())))
})
.variadic();

/// Takes the name of a service that needs a person at a console, or the inside of Eclipse.
pub static UNSUPPORTED: Op = Op::reads("aql::unsupported", &[Kinds::SYMBOL], |rt, args| {
    Err(Fault::java(&format!("org.eclipse.acceleo.query.services.{}", named(rt, args)?.0)))
});

/// The value of an operation or a feature as AQL gets it from EMF, where many values are always a list.
pub(super) fn adopted(rt: &dyn Runtime, value: Value) -> Value {
    value.items(rt.store()).map_or(value, super::sequence)
}

/// Whether a value's class declares an operation, with a body or without.
pub fn declares(store: &Store, receiver: &Value, name: &str) -> bool {
    receiver.as_object().is_some_and(|object| has_operation(store, object, name))
}

pub fn is_of_ecore(name: &str) -> bool {
    OF_ECORE.split_whitespace().any(|known| known == name)
}

fn named<'a>(rt: &dyn Runtime, args: &'a [Value]) -> Outcome<(Name, &'a [Value])> {
    match args {
        [Value::Symbol(name), rest @ ..] => Ok((*name, rest)),
        _ => Err(rt.mismatch("a name", args.first().unwrap_or(&Value::Null))),
    }
}

fn operation(rt: &mut dyn Runtime, name: Name, args: &[Value]) -> Option<Outcome> {
    let result = rt.invoke(name, args).or_else(|| is_of_ecore(&name).then(|| java::call(rt, &name, args))?)?;
    Some(result.map(|value| adopted(rt, value)))
}

fn in_java(rt: &mut dyn Runtime, classes: &Value, name: Name, args: &[Value]) -> Option<Outcome> {
    let classes: Vec<_> = classes.as_str().filter(|_| !args.iter().any(is_nothing))?.split(' ').collect();
    Some(services::imported(rt, &classes, &name, args)?.map(|value| match value {
        Value::Collection(many) => collection(CollectionKind::of(true, many.kind.is_unique()), many.items()),
        one => one,
    }))
}

fn missing(rt: &mut dyn Runtime, name: Name, args: &[Value]) -> Outcome {
    // Its cause has been told already.
    if let Some(nothing) = args.iter().find(|arg| is_nothing(arg)) {
        return Ok(nothing.clone());
    }
    if let Some(object) = args.first().filter(|first| declares(rt.store(), first, &name)).and_then(Value::as_object) {
        return Err(Fault::java(&format!("{}.{name}", rt.store().class(object).name)));
    }
    Ok(nothing(rt, |store| {
        let args: Vec<_> = args.iter().map(|arg| arg.describe(store)).collect();
        format!("no service `{name}` takes {}", args.join(" and "))
    }))
}
