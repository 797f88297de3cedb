//! The built-in types, and what any type can be asked.

use std::sync::Arc;

use ecow::EcoString;

use super::{ANY, COLLECTION, MAP, NUMBER, STR, TYPE, model, text, wrap};
use crate::{
    Collection, CollectionKind, Equality, Fault, Items, Kinds, Map, Op, Outcome, Runtime, Type, TypeTest, Value,
};

/// Each type's name, the values of just that type, and the further values that conform to it.
const BUILT_IN: [(&str, Kinds, Kinds); 12] = [
    ("Integer", Kinds::INTEGER, Kinds::empty()),
    ("Real", Kinds::REAL, NUMBER),
    ("String", STR, Kinds::empty()),
    ("Boolean", Kinds::BOOL, Kinds::empty()),
    ("Sequence", Kinds::SEQUENCE, Kinds::empty()),
    ("OrderedSet", Kinds::ORDERED_SET, Kinds::empty()),
    ("Set", Kinds::SET, Kinds::ORDERED_SET),
    ("Bag", Kinds::BAG, Kinds::empty()),
    ("Tuple", Kinds::TUPLE, Kinds::empty()),
    ("Map", Kinds::MAP, MAP),
    ("Collection", Kinds::empty(), COLLECTION),
    ("Any", Kinds::empty(), ANY),
];

/// Takes a value and a type, and gives the value if it is null or conforms. A third argument says what takes it.
pub static CONFORM: Op = Op::pure("eol::conform", &[ANY, TYPE, STR], |runtime, a| match a[1].as_type() {
    Some(ty) if !a[0].is_null() && !ty.kind_of.admits(runtime.store(), &a[0]) => {
        let taker = a.get(2).map_or("the variable", text);
        Err(runtime.mismatch(&format!("a value of type `{}` for {taker}", ty.name), &a[0]))
    }
    _ => Ok(a[0].clone()),
})
.variadic();

/// A new object of a class, or the first value of a variable of a built-in type.
pub static NEW: Op = Op::changes("eol::new", &[TYPE], instantiate);
/// The instances of a class and its subclasses, as a snapshot that cannot be changed.
pub static ALL: Op = Op::reads("eol::allOfKind", &[TYPE], all_of_kind);
pub static ALL_OF_TYPE: Op = Op::reads("eol::allOfType", &[TYPE], all_of_type);

pub(super) const METHODS: &[Op] = &[
    Op::reads("eol::all", &[TYPE], all_of_kind),
    Op::reads("eol::allInstances", &[TYPE], all_of_kind),
    Op::reads("eol::getAll", &[TYPE], all_of_kind),
    Op::reads("eol::getAllInstances", &[TYPE], all_of_kind),
    Op::reads("eol::getAllOfKind", &[TYPE], all_of_kind),
    Op::reads("eol::getAllOfType", &[TYPE], all_of_type),
    Op::changes("eol::createInstance", &[TYPE], instantiate),
    Op::pure("eol::getName", &[TYPE], |_, a| Ok(a[0].as_type().map(|ty| ty.name.clone()).into())),
    Op::pure("eol::getTypeName", &[TYPE], |_, a| Ok(a[0].as_type().and_then(|ty| ty.name.rsplit('!').next()).into())),
    Op::pure("eol::isInstantiable", &[TYPE], |runtime, a| {
        Ok(a[0].as_type().and_then(|ty| ty.class()).is_some_and(|class| !runtime.schema()[class].is_abstract).into())
    }),
    Op::pure("eol::isKind", &[TYPE, ANY], |runtime, a| {
        Ok(this(runtime, a)?.kind_of.admits(runtime.store(), &a[1]).into())
    }),
    Op::pure("eol::isType", &[TYPE, ANY], |runtime, a| {
        Ok(this(runtime, a)?.type_of.admits(runtime.store(), &a[1]).into())
    }),
    // For an object, it is the `EClass`.
    Op::pure("eol::type", &[ANY], |runtime, a| {
        if let Some(object) = a[0].as_object() {
            return Ok(runtime.store().class(object).object.into());
        }
        let own = BUILT_IN.iter().find(|(_, own, _)| own.intersects(a[0].kind(runtime.schema())));
        Ok(own.and_then(|(name, ..)| built_in(name)).map_or(Value::Null, |ty| Value::Type(ty.into())))
    }),
];

pub fn built_in(name: &str) -> Option<Type> {
    let plain = if name == "List" { "Sequence" } else { name.strip_prefix("Concurrent").unwrap_or(name) };
    let (name, own, more) = BUILT_IN.into_iter().find(|(known, ..)| *known == plain)?;
    Some(Type { type_of: TypeTest::Kinds(own), ..Type::built_in(name, TypeTest::Kinds(own.union(more))) })
}

pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.into_iter().map(|(name, ..)| name)
}

/// The kind of a literal of this type.
pub(super) fn collection_kind(ty: &Value) -> CollectionKind {
    ty.as_type().and_then(|ty| CollectionKind::named(&ty.name)).unwrap_or(CollectionKind::Bag)
}

fn this<'a>(runtime: &dyn Runtime, a: &'a [Value]) -> Outcome<&'a Arc<Type>> {
    a[0].as_type().ok_or_else(|| runtime.mismatch("a type", &a[0]))
}

fn instantiate(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let ty = this(runtime, a)?;
    if let Some((class, &model)) = ty.class().zip(ty.models.first()) {
        return model::create(runtime, class, model);
    }
    Ok(match ty.name.as_str() {
        "Integer" => 0.into(),
        "Real" => Value::Float(0.0),
        "String" => EcoString::new().into(),
        "Boolean" => false.into(),
        "Map" => Map::default().into(),
        "Tuple" => Value::Tuple(Map::default().into()),
        "Sequence" | "OrderedSet" | "Set" | "Bag" => wrap(collection_kind(&a[0]), Items::new()),
        _ => Value::Null,
    })
}

fn all_of_kind(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    this(runtime, a).and_then(|ty| extent(runtime, ty, false))
}

fn all_of_type(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    this(runtime, a).and_then(|ty| extent(runtime, ty, true))
}

pub(super) fn extent(runtime: &mut dyn Runtime, ty: &Type, exact: bool) -> Outcome {
    if ty.class().is_none() {
        return Err(Fault::error(format!("`{}` is no class of a model, so its instances cannot be listed", ty.name)));
    }
    let mut all = Collection::from_distinct(CollectionKind::Sequence, Equality::Java, runtime.instances(ty, exact));
    all.read_only = true;
    Ok(all.into())
}
