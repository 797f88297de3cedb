//! Static types.

use std::sync::Arc;

use motet_base::{Name, deeper};
use motet_ir::library::ocl::any::built_in_type;
use motet_ir::{CollectionKind, Kinds, ModelId, Type, TypeTest};
use motet_model::{ClassId, Classifier, DataKind, DataTypeId, Element, FeatureId, ObjectId, Schema, Store, ecore};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StaticType {
    Any,
    /// The type of `null`, which conforms to every other.
    Void,
    /// The type of `invalid`, which conforms to every other too.
    Invalid,
    Boolean,
    Integer,
    Real,
    String,
    /// An object of this class or a subclass.
    Object(ClassId),
    /// An enumeration, or a data type that is none of OCL's own.
    Data(DataTypeId),
    /// Without a kind it is any collection.
    Collection(Option<CollectionKind>, Arc<StaticType>),
    /// Its keys and its values.
    Map(Arc<[StaticType; 2]>),
    /// Its parts, sorted by name.
    Tuple(Arc<[(Name, StaticType)]>),
    /// The type of an expression that names a type.
    Type(Arc<StaticType>),
}

impl StaticType {
    pub fn collection(kind: CollectionKind, element: StaticType) -> Self {
        StaticType::Collection(Some(kind), element.into())
    }

    pub fn tuple(parts: impl IntoIterator<Item = (Name, StaticType)>) -> Self {
        let mut parts: Vec<_> = parts.into_iter().collect();
        parts.sort_by_key(|part| part.0);
        StaticType::Tuple(parts.into())
    }

    pub fn of_classifier(schema: &Schema, classifier: Classifier) -> Self {
        let data_type = match classifier {
            Classifier::Class(class) => return StaticType::Object(class),
            Classifier::Data(data_type) => data_type,
        };
        match schema[data_type].kind {
            DataKind::Bool => StaticType::Boolean,
            DataKind::Byte | DataKind::Short | DataKind::Int | DataKind::Long | DataKind::BigInt | DataKind::Char => {
                StaticType::Integer
            }
            DataKind::Float | DataKind::Double | DataKind::BigDecimal => StaticType::Real,
            DataKind::String => StaticType::String,
            DataKind::Any => StaticType::Any,
            DataKind::Date | DataKind::Bytes | DataKind::Enum | DataKind::Entry | DataKind::Opaque => {
                StaticType::Data(data_type)
            }
        }
    }

    pub fn of_feature(schema: &Schema, feature: FeatureId) -> Self {
        let feature = &schema[feature];
        let one = Self::of_classifier(schema, feature.ty);
        if feature.many { Self::collection(CollectionKind::of(feature.ordered, feature.unique), one) } else { one }
    }

    /// The type of an `EOperation` or an `EParameter`.
    pub(crate) fn of_typed_element(store: &Store, element: ObjectId) -> Self {
        let of =
            |classifier: Option<_>| classifier.map_or(StaticType::Any, |ty| Self::of_classifier(store.schema(), ty));
        let one = match classifier_of(store, element) {
            Some(Classifier::Data(ecore::E_LIST)) => {
                let argument = store
                    .target(element, ecore::TYPED_GENERIC_TYPE)
                    .and_then(|list| store.target(list, ecore::TYPE_ARGUMENTS));
                Self::collection(
                    CollectionKind::Sequence,
                    of(argument.and_then(|argument| classifier_at(store, argument, ecore::GENERIC_CLASSIFIER))),
                )
            }
            other => of(other),
        };
        if matches!(store.get(element, ecore::UPPER_BOUND).as_int(), Some(0 | 1)) {
            return one;
        }
        Self::collection(
            CollectionKind::of(store.flag(element, ecore::ORDERED), store.flag(element, ecore::UNIQUE)),
            one,
        )
    }

    /// The type of one of OCL's own names.
    pub(crate) fn built_in(name: &str) -> Option<Self> {
        Some(match name {
            "OclAny" => StaticType::Any,
            "OclVoid" => StaticType::Void,
            "OclInvalid" => StaticType::Invalid,
            "Boolean" => StaticType::Boolean,
            "Integer" | "UnlimitedNatural" => StaticType::Integer,
            "Real" => StaticType::Real,
            "String" => StaticType::String,
            "OclElement" => StaticType::Object(ecore::OBJECT),
            _ => return None,
        })
    }

    pub(crate) fn is_undefined(&self) -> bool {
        matches!(self, StaticType::Void | StaticType::Invalid)
    }

    pub fn is_collection(&self) -> bool {
        matches!(self, StaticType::Collection(..))
    }

    pub(crate) fn class(&self) -> Option<ClassId> {
        if let StaticType::Object(class) = self { Some(*class) } else { None }
    }

    /// The kind of a collection, if it is known.
    pub fn kind(&self) -> Option<CollectionKind> {
        if let StaticType::Collection(kind, _) = self { *kind } else { None }
    }

    /// The type of a collection's elements, or else this type.
    pub fn element(&self) -> &StaticType {
        if let StaticType::Collection(_, element) = self { element } else { self }
    }

    /// The type of what flattening leaves.
    pub(crate) fn innermost(&self) -> &StaticType {
        let mut inner = self;
        while inner.is_collection() {
            inner = inner.element();
        }
        inner
    }

    pub fn conforms(&self, schema: &Schema, wanted: &StaticType) -> bool {
        use StaticType::*;
        let inner = |mine: &StaticType, wanted| deeper(|| mine.conforms(schema, wanted));
        match (self, wanted) {
            (_, Any) | (Void | Invalid, _) | (Integer, Real) => true,
            (Object(class), Object(ancestor)) => schema.conforms(*class, *ancestor),
            (Collection(kind, mine), Collection(wanted_kind, wanted)) => {
                (wanted_kind.is_none() || kind == wanted_kind) && inner(mine, wanted)
            }
            (Map(mine), Map(wanted)) => {
                Arc::ptr_eq(mine, wanted) || mine.iter().zip(&**wanted).all(|(a, b)| inner(a, b))
            }
            (Tuple(mine), Tuple(wanted)) => {
                Arc::ptr_eq(mine, wanted)
                    || have_same_names(mine, wanted) && mine.iter().zip(&**wanted).all(|(a, b)| inner(&a.1, &b.1))
            }
            (Type(mine), Type(wanted)) => inner(mine, wanted),
            _ => self == wanted,
        }
    }

    /// Whether a value of this type can serve as `wanted` once it is cast, or made another kind of collection. Eclipse
    /// asks no more of a body.
    pub(crate) fn may_serve_as(&self, schema: &Schema, wanted: &StaticType) -> bool {
        match (self, wanted) {
            (StaticType::Collection(_, mine), StaticType::Collection(_, wanted)) => {
                deeper(|| mine.may_serve_as(schema, wanted))
            }
            (StaticType::Any | StaticType::Object(_), _) if wanted.conforms(schema, self) => true,
            _ => self.conforms(schema, wanted),
        }
    }

    /// The narrowest type that both conform to.
    pub fn common(&self, schema: &Schema, other: &StaticType) -> StaticType {
        use StaticType::*;
        let inner = |a: &StaticType, b| deeper(|| a.common(schema, b));
        match (self, other) {
            _ if self.conforms(schema, other) && *other != Invalid => other.clone(),
            _ if other.conforms(schema, self) => self.clone(),
            (Object(a), Object(b)) => {
                let shared =
                    schema[*a].all_supertypes.iter().copied().filter(|&ancestor| schema.conforms(*b, ancestor));
                Object(shared.rev().max_by_key(|&class| schema[class].all_supertypes.len()).unwrap_or(ecore::OBJECT))
            }
            (Collection(kind, a), Collection(other_kind, b)) => {
                Collection(kind.filter(|_| kind == other_kind), inner(a, b).into())
            }
            (Map(a), Map(b)) => Map([inner(&a[0], &b[0]), inner(&a[1], &b[1])].into()),
            (Tuple(a), Tuple(b)) if have_same_names(a, b) => {
                Tuple(a.iter().zip(&**b).map(|(a, b)| (a.0, inner(&a.1, &b.1))).collect())
            }
            (Type(a), Type(b)) => Type(inner(a, b).into()),
            _ => Any,
        }
    }

    /// As OCL writes it.
    pub fn name(&self, schema: &Schema) -> String {
        self.name_within(schema, 4)
    }

    fn name_within(&self, schema: &Schema, levels: u32) -> String {
        let inner = |ty: &StaticType| if levels == 0 { "…".into() } else { ty.name_within(schema, levels - 1) };
        let arguments: Vec<_> = match self {
            StaticType::Collection(_, only) | StaticType::Type(only) => vec![inner(only)],
            StaticType::Map(types) => types.iter().map(inner).collect(),
            StaticType::Tuple(parts) => parts.iter().map(|(name, ty)| format!("{name} : {}", inner(ty))).collect(),
            _ => return self.head(schema).into(),
        };
        format!("{}({})", self.head(schema), arguments.join(", "))
    }

    /// The name without its arguments.
    fn head(&self, schema: &Schema) -> &'static str {
        match self {
            StaticType::Any => "OclAny",
            StaticType::Void => "OclVoid",
            StaticType::Invalid => "OclInvalid",
            StaticType::Boolean => "Boolean",
            StaticType::Integer => "Integer",
            StaticType::Real => "Real",
            StaticType::String => "String",
            StaticType::Object(class) => schema[*class].name.as_str(),
            StaticType::Data(data_type) => schema[*data_type].name.as_str(),
            StaticType::Collection(kind, _) => kind.map_or("Collection", CollectionKind::name),
            StaticType::Map(_) => "Map",
            StaticType::Tuple(_) => "Tuple",
            StaticType::Type(_) => "OclType",
        }
    }

    /// The type as a value. A class's instances are looked for in `models`, or with none in all.
    pub(crate) fn to_value(&self, schema: &Schema, models: Vec<ModelId>) -> Type {
        match self {
            StaticType::Object(class) => Type::of_class(schema, *class, models),
            StaticType::Data(data_type) => {
                let kinds = match schema[*data_type].kind {
                    DataKind::Enum => return Type::of_enum(schema, *data_type),
                    DataKind::Date => Kinds::DATE,
                    DataKind::Bytes => Kinds::BYTES,
                    DataKind::Entry => Kinds::ENTRY,
                    _ => Kinds::STR,
                };
                Type::built_in(self.head(schema), TypeTest::Kinds(kinds))
            }
            StaticType::Collection(_, element) => Type {
                arguments: vec![deeper(|| element.to_value(schema, models)).into()],
                ..built_in_type(self.head(schema))
            },
            _ => built_in_type(self.head(schema)),
        }
    }
}

fn have_same_names(a: &[(Name, StaticType)], b: &[(Name, StaticType)]) -> bool {
    a.iter().map(|part| part.0).eq(b.iter().map(|part| part.0))
}

/// The `eType` of a typed element of a metamodel.
pub(crate) fn classifier_of(store: &Store, element: ObjectId) -> Option<Classifier> {
    classifier_at(store, element, ecore::TYPE)
}

fn classifier_at(store: &Store, element: ObjectId, reference: FeatureId) -> Option<Classifier> {
    match store.schema().element(store.target(element, reference)?)? {
        Element::Classifier(classifier) => Some(classifier),
        _ => None,
    }
}
