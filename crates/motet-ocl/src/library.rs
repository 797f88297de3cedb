//! The static types of the library's operations.

use motet_base::Name;
use motet_ir::CollectionKind::{self, Bag, OrderedSet, Sequence, Set};
use motet_ir::Op;
use motet_ir::library::ocl::{any, collections, logic, maps, model, numbers, ordered, strings};
use motet_model::{ClassId, DataKind, Schema, ecore};

use crate::StaticType;
use crate::members::is_reflective;

/// A table of operations, and the ways in which they may be called.
pub struct Library {
    pub ops: &'static [Op],
    pub signatures: &'static [Signature],
}

/// Types the operations of some names that take as many arguments as it does. The first signature that fits is taken.
pub struct Signature {
    /// With spaces between them.
    pub names: &'static str,
    /// The receiver first.
    pub params: &'static [Shape],
    pub result: Typing,
}

/// The type of a result, from those of the receiver and the arguments.
pub type Typing = fn(&Schema, &[StaticType]) -> StaticType;

/// The static types that a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Any,
    /// Anything, and an invalid value does not make the call invalid.
    AnyOrInvalid,
    Boolean,
    Integer,
    /// An integer too.
    Real,
    String,
    Date,
    Object(ClassId),
    /// An object that has the operations of `EObject`.
    Reflective,
    Type,
    Collection,
    Ordered,
    Unique,
    OfKind(CollectionKind),
    /// A collection of numbers.
    Numbers,
    Map,
}

impl Shape {
    pub(crate) fn admits(self, schema: &Schema, ty: &StaticType) -> bool {
        ty.is_undefined()
            || match self {
                Shape::Any | Shape::AnyOrInvalid => true,
                Shape::Boolean => *ty == StaticType::Boolean,
                Shape::Integer => *ty == StaticType::Integer,
                Shape::Real => ty.conforms(schema, &StaticType::Real),
                Shape::String => *ty == StaticType::String,
                Shape::Date => matches!(ty, StaticType::Data(id) if schema[*id].kind == DataKind::Date),
                Shape::Object(class) => ty.conforms(schema, &StaticType::Object(class)),
                Shape::Reflective => ty.class().is_some_and(|class| is_reflective(schema, class)),
                Shape::Type => matches!(ty, StaticType::Type(_)),
                Shape::Collection => ty.is_collection(),
                Shape::Ordered => ty.kind().is_some_and(CollectionKind::is_ordered),
                Shape::Unique => ty.kind().is_some_and(CollectionKind::is_unique),
                Shape::OfKind(kind) => ty.kind() == Some(kind),
                Shape::Numbers => ty.is_collection() && ty.element().conforms(schema, &StaticType::Real),
                Shape::Map => matches!(ty, StaticType::Map(_)),
            }
    }

    /// For messages.
    pub(crate) fn name(self, schema: &Schema) -> &'static str {
        match self {
            Shape::Any | Shape::AnyOrInvalid => "OclAny",
            Shape::Boolean => "Boolean",
            Shape::Integer => "Integer",
            Shape::Real => "Real",
            Shape::String => "String",
            Shape::Date => "EDate",
            Shape::Object(class) => schema[class].name.as_str(),
            Shape::Reflective => "EObject",
            Shape::Type => "OclType",
            Shape::Collection => "Collection",
            Shape::Ordered => "Sequence or OrderedSet",
            Shape::Unique => "Set or OrderedSet",
            Shape::OfKind(kind) => kind.name(),
            Shape::Numbers => "Collection(Real)",
            Shape::Map => "Map",
        }
    }
}

impl Signature {
    pub const fn new(names: &'static str, params: &'static [Shape], result: Typing) -> Self {
        Signature { names, params, result }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split(' ')
    }
}

impl Library {
    /// The operations of a name, each with a way to call it.
    pub(crate) fn named(&'static self, name: &str) -> impl Iterator<Item = (&'static Op, &'static Signature)> {
        let signatures = self.signatures.iter().filter(move |signature| signature.names().any(|known| known == name));
        signatures.filter_map(move |signature| {
            let op = self.ops.iter().find(|op| op.short_name() == name && op.takes(signature.params.len()))?;
            Some((op, signature))
        })
    }
}

pub const BOOLEAN: Typing = |_, _| StaticType::Boolean;
pub const INTEGER: Typing = |_, _| StaticType::Integer;
pub const REAL: Typing = |_, _| StaticType::Real;
pub const STRING: Typing = |_, _| StaticType::String;
pub const STRINGS: Typing = |_, _| StaticType::collection(Sequence, StaticType::String);
pub const RECEIVER: Typing = |_, types| types[0].clone();
const ELEMENT: Typing = |_, types| types[0].element().clone();
const OBJECT: StaticType = StaticType::Object(ecore::OBJECT);

/// The receiver, wide enough for the last argument as an element.
const WITH_ONE: Typing = |schema, types| widened(schema, &types[0], types[0].kind(), &types[types.len() - 1]);
/// The receiver, wide enough for the argument's elements.
pub const WITH_ALL: Typing = |schema, types| widened(schema, &types[0], types[0].kind(), types[1].element());

fn widened(schema: &Schema, collection: &StaticType, kind: Option<CollectionKind>, more: &StaticType) -> StaticType {
    StaticType::Collection(kind, collection.element().common(schema, more).into())
}

fn converted(kind: CollectionKind, types: &[StaticType]) -> StaticType {
    StaticType::collection(kind, types[0].element().clone())
}

/// The type that an expression names.
pub fn named(ty: &StaticType) -> StaticType {
    if let StaticType::Type(named) = ty { StaticType::clone(named) } else { ty.clone() }
}

/// The type of a map's keys, for 0, or of its values, for 1.
fn column(map: &StaticType, which: usize) -> StaticType {
    if let StaticType::Map(types) = map { types[which].clone() } else { map.clone() }
}

pub(crate) static STANDARD: &[Library] = {
    use Shape::*;
    const fn sig(names: &'static str, params: &'static [Shape], result: Typing) -> Signature {
        Signature::new(names, params, result)
    }
    &[
        Library {
            ops: any::OPS,
            signatures: &[
                sig("oclIsUndefined oclIsInvalid", &[AnyOrInvalid], BOOLEAN),
                sig("oclIsKindOf oclIsTypeOf", &[Any, Type], BOOLEAN),
                sig("oclIsNew", &[Any], BOOLEAN),
                sig("oclAsType", &[Any, Type], |_, types| named(&types[1])),
                sig("oclAsSet", &[Any], |_, types| converted(Set, types)),
                sig("oclType", &[Any], |_, types| StaticType::Type(types[0].clone().into())),
                sig("toString", &[Any], STRING),
                sig("allInstances", &[Type], |_, types| StaticType::collection(Set, named(&types[0]))),
            ],
        },
        Library {
            ops: logic::OPS,
            signatures: &[
                sig("= <>", &[Any, Any], BOOLEAN),
                sig("< <= > >=", &[Real, Real], BOOLEAN),
                sig("< <= > >=", &[String, String], BOOLEAN),
                sig("< <= > >=", &[Date, Date], BOOLEAN),
                sig("compareTo", &[Real, Real], INTEGER),
                sig("compareTo", &[String, String], INTEGER),
                sig("compareTo", &[Date, Date], INTEGER),
            ],
        },
        Library {
            ops: numbers::OPS,
            signatures: &[
                sig("+ - * div mod max min", &[Integer, Integer], INTEGER),
                sig("+ - * / max min", &[Real, Real], REAL),
                sig("- abs", &[Real], RECEIVER),
                sig("floor round", &[Real], INTEGER),
            ],
        },
        Library {
            ops: strings::OPS,
            signatures: &[
                sig("size toInteger", &[String], INTEGER),
                sig("toReal", &[String], REAL),
                sig("toBoolean", &[String], BOOLEAN),
                sig("toUpperCase toUpper toLowerCase toLower trim", &[String], STRING),
                sig("+ concat", &[String, String], STRING),
                sig("at", &[String, Integer], STRING),
                sig("substring", &[String, Integer, Integer], STRING),
                sig("indexOf lastIndexOf", &[String, String], INTEGER),
                sig("startsWith endsWith equalsIgnoreCase matches", &[String, String], BOOLEAN),
                sig("replaceAll replaceFirst substituteAll substituteFirst", &[String, String, String], STRING),
                sig("characters tokenize", &[String], STRINGS),
                sig("tokenize", &[String, String], STRINGS),
                sig("tokenize", &[String, String, Boolean], STRINGS),
            ],
        },
        Library {
            ops: collections::OPS,
            signatures: &[
                sig("size", &[Collection], INTEGER),
                sig("isEmpty notEmpty", &[Collection], BOOLEAN),
                sig("includes excludes", &[Collection, Any], BOOLEAN),
                sig("includesAll excludesAll", &[Collection, Collection], BOOLEAN),
                sig("count", &[Collection, Any], INTEGER),
                sig("sum max min", &[Numbers], |schema, types| types[0].element().common(schema, &StaticType::Integer)),
                sig("including", &[Collection, Any], WITH_ONE),
                sig("includingAll", &[Collection, Collection], WITH_ALL),
                sig("excluding", &[Collection, Any], RECEIVER),
                sig("excludingAll", &[Collection, Collection], RECEIVER),
                sig("-", &[Unique, Unique], RECEIVER),
                sig("symmetricDifference", &[Unique, Unique], WITH_ALL),
                sig("union", &[Collection, Collection], |schema, types| {
                    let kind = types[0].kind().zip(types[1].kind()).map(|(a, b)| collections::union_kind(a, b));
                    widened(schema, &types[0], kind, types[1].element())
                }),
                sig("intersection", &[Collection, Collection], |_, types| {
                    let kind = types[0].kind().zip(types[1].kind()).map(|(a, b)| collections::intersection_kind(a, b));
                    StaticType::Collection(kind, types[0].element().clone().into())
                }),
                sig("product", &[Collection, Collection], |_, types| {
                    let elements = types.iter().map(|ty| ty.element().clone());
                    let parts = ["first", "second"].map(Name::new).into_iter().zip(elements);
                    StaticType::collection(Set, StaticType::tuple(parts))
                }),
                sig("flatten", &[Collection], |_, types| {
                    StaticType::Collection(types[0].kind(), types[0].innermost().clone().into())
                }),
                sig("selectByKind selectByType", &[Collection, Type], |_, types| {
                    StaticType::Collection(types[0].kind(), named(&types[1]).into())
                }),
            ],
        },
        Library {
            ops: &collections::CONVERSIONS,
            signatures: &[
                sig("asSequence", &[Collection], |_, types| converted(Sequence, types)),
                sig("asOrderedSet", &[Collection], |_, types| converted(OrderedSet, types)),
                sig("asSet", &[Collection], |_, types| converted(Set, types)),
                sig("asBag", &[Collection], |_, types| converted(Bag, types)),
            ],
        },
        Library {
            ops: ordered::OPS,
            signatures: &[
                sig("first last", &[Ordered], ELEMENT),
                sig("at", &[Ordered, Integer], ELEMENT),
                sig("indexOf", &[Ordered, Any], INTEGER),
                sig("append prepend", &[Ordered, Any], WITH_ONE),
                sig("appendAll prependAll", &[Ordered, Collection], WITH_ALL),
                sig("insertAt", &[Ordered, Integer, Any], WITH_ONE),
                sig("reverse", &[Ordered], RECEIVER),
                sig("subSequence", &[OfKind(Sequence), Integer, Integer], RECEIVER),
                sig("subOrderedSet", &[OfKind(OrderedSet), Integer, Integer], RECEIVER),
            ],
        },
        Library {
            ops: maps::OPS,
            signatures: &[
                sig("size", &[Map], INTEGER),
                sig("isEmpty notEmpty", &[Map], BOOLEAN),
                sig("includes excludes includesValue excludesValue", &[Map, Any], BOOLEAN),
                sig("at", &[Map, Any], |_, types| column(&types[0], 1)),
                sig("keys", &[Map], |_, types| StaticType::collection(Set, column(&types[0], 0))),
                sig("values", &[Map], |_, types| StaticType::collection(Bag, column(&types[0], 1))),
                sig("excluding", &[Map, Any], RECEIVER),
                sig("including", &[Map, Any, Any], |schema, types| {
                    types[0].common(schema, &StaticType::Map([types[1].clone(), types[2].clone()].into()))
                }),
            ],
        },
        Library {
            ops: model::OPS,
            signatures: &[
                sig("oclContainer", &[Object(ecore::OBJECT)], |_, _| OBJECT),
                sig("oclContents", &[Object(ecore::OBJECT)], |_, _| StaticType::collection(Set, OBJECT)),
                sig("eContainer", &[Reflective], |_, _| OBJECT),
                sig("eContents eAllContents", &[Reflective], |_, _| StaticType::collection(Sequence, OBJECT)),
                sig("eClass", &[Reflective], |_, _| StaticType::Object(ecore::CLASS)),
            ],
        },
    ]
};

#[cfg(test)]
mod tests {
    use super::STANDARD;

    #[test]
    fn operations_and_signatures_match() {
        for library in STANDARD {
            for op in library.ops {
                assert!(library.named(op.short_name()).any(|(typed, _)| std::ptr::eq(typed, op)), "{op:?} has no type");
            }
            for signature in library.signatures {
                let is_found = |name| library.named(name).any(|(_, found)| std::ptr::eq(found, signature));
                assert!(signature.names().all(is_found), "one of `{}` has no operation", signature.names);
            }
        }
    }
}
