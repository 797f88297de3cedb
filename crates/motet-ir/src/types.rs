//! Types at run time.

use std::sync::Arc;

use ecow::EcoString;
use motet_model::{ClassId, ClassSet, Classifier, DataTypeId, Schema, Store};

use crate::{ModelId, Value};

bitflags::bitflags! {
    /// A set of the variants of [`Value`]. A live feature is a `SEQUENCE`, or an `ORDERED_SET` if it is unique.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Kinds: u32 {
        const NULL = 1;
        const BOOL = 1 << 1;
        const INT = 1 << 2;
        const LONG = 1 << 3;
        const BIG_INT = 1 << 4;
        const FLOAT = 1 << 5;
        const DOUBLE = 1 << 6;
        const BIG_DECIMAL = 1 << 7;
        const CHAR = 1 << 8;
        const STR = 1 << 9;
        const DATE = 1 << 10;
        const BYTES = 1 << 11;
        const ENUM = 1 << 12;
        const OBJECT = 1 << 13;
        const ENTRY = 1 << 14;
        const SYMBOL = 1 << 15;
        const TYPE = 1 << 16;
        const SEQUENCE = 1 << 17;
        const ORDERED_SET = 1 << 18;
        const SET = 1 << 19;
        const BAG = 1 << 20;
        const MAP = 1 << 21;
        const TUPLE = 1 << 22;
        const NATIVE = 1 << 23;
        const INVALID = 1 << 24;
    }
}

impl Kinds {
    pub const INTEGER: Kinds = Kinds::INT.union(Kinds::LONG).union(Kinds::BIG_INT);
    pub const REAL: Kinds = Kinds::FLOAT.union(Kinds::DOUBLE).union(Kinds::BIG_DECIMAL);
    pub const NUMBER: Kinds = Kinds::INTEGER.union(Kinds::REAL);
    pub const COLLECTION: Kinds = Kinds::SEQUENCE.union(Kinds::ORDERED_SET).union(Kinds::SET).union(Kinds::BAG);
    pub const ANY: Kinds = Kinds::all();
    pub const DEFINED: Kinds = Kinds::ANY.difference(Kinds::NULL.union(Kinds::INVALID));
}

/// A set of values. It depends only on a value's kind and, for objects and literals, its classifier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeTest {
    Kinds(Kinds),
    /// Objects of a class or its subclasses.
    KindOf(ClassId),
    /// Objects of just these classes.
    Classes(ClassSet),
    Enum(DataTypeId),
    /// A [`Native`](crate::Native) with this class name.
    Native(&'static str),
    Either(Vec<TypeTest>),
}

impl TypeTest {
    pub const ANY: TypeTest = TypeTest::Kinds(Kinds::ANY);

    #[inline(always)]
    pub fn admits(&self, store: &Store, value: &Value) -> bool {
        match (self, value) {
            (TypeTest::Kinds(kinds), _) => kinds.intersects(value.kind(store.schema())),
            (TypeTest::KindOf(class), Value::Object(object)) => store.is_kind_of(*object, *class),
            (TypeTest::Classes(classes), Value::Object(object)) => classes.contains(store.class_of(*object)),
            (TypeTest::Enum(id), Value::Enum(literal)) => store.schema()[*literal].enumeration == *id,
            (TypeTest::Native(class), Value::Native(native)) => native.class_name() == *class,
            (TypeTest::Either(tests), _) => Self::one_admits(tests, store, value),
            _ => false,
        }
    }

    /// Whether it admits the objects of just this class.
    pub fn admits_class(&self, schema: &Schema, class: ClassId) -> bool {
        match self {
            TypeTest::Kinds(kinds) => kinds.contains(Kinds::OBJECT),
            TypeTest::KindOf(ancestor) => schema.conforms(class, *ancestor),
            TypeTest::Classes(classes) => classes.contains(class),
            TypeTest::Either(tests) => tests.iter().any(|test| test.admits_class(schema, class)),
            TypeTest::Enum(_) | TypeTest::Native(_) => false,
        }
    }

    #[inline(never)]
    fn one_admits(tests: &[TypeTest], store: &Store, value: &Value) -> bool {
        tests.iter().any(|test| test.admits(store, value))
    }
}

/// A type as a value: what `Families!Member` or `Sequence(String)` evaluates to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    /// As its language prints it.
    pub name: EcoString,
    /// The values that conform to it.
    pub kind_of: TypeTest,
    /// The values that are of just this type.
    pub type_of: TypeTest,
    pub classifier: Option<Classifier>,
    /// Where its instances are looked for and made. With none, they are looked for in every model of the run.
    pub models: Vec<ModelId>,
    /// The types of a collection's elements, or of a map's keys and values.
    pub arguments: Vec<Arc<Type>>,
}

impl Type {
    /// A type of the language itself.
    pub fn built_in(name: &str, test: TypeTest) -> Self {
        Type {
            name: name.into(),
            kind_of: test.clone(),
            type_of: test,
            classifier: None,
            models: vec![],
            arguments: vec![],
        }
    }

    pub fn of_class(schema: &Schema, class: ClassId, models: Vec<ModelId>) -> Self {
        Type {
            type_of: TypeTest::Classes([class].into_iter().collect()),
            classifier: Some(Classifier::Class(class)),
            models,
            ..Self::built_in(&schema[class].name, TypeTest::KindOf(class))
        }
    }

    pub fn of_enum(schema: &Schema, enumeration: DataTypeId) -> Self {
        let classifier = Some(Classifier::Data(enumeration));
        Type { classifier, ..Self::built_in(&schema[enumeration].name, TypeTest::Enum(enumeration)) }
    }

    pub fn class(&self) -> Option<ClassId> {
        if let Some(Classifier::Class(class)) = self.classifier { Some(class) } else { None }
    }
}
