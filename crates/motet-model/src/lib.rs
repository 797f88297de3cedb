//! Metamodels, the object store, structural validation and graph comparison.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

pub mod compare;
mod datum;
pub mod ecore;
mod ids;
pub mod java_number;
mod lexical;
pub mod percent;
mod schema;
mod store;
pub mod uml;
pub mod validate;

pub use datum::Datum;
pub use ids::{ClassId, DataTypeId, FeatureId, LiteralId, ObjectId, PackageId, ResourceId};
pub use schema::{
    Class, ClassSet, Classifier, DataKind, DataType, Element, Feature, FeatureKind, Literal, Package, Schema,
};
pub use store::{Descendants, Fragments, Paths, Proxy, Refusal, Resource, Single, Store, Values};
