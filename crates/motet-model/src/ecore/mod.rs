//! Ecore, the metamodel of metamodels. Its classes, features and data types have the same ids in every schema.

mod bootstrap;
mod builder;
mod derived;
mod table;
mod xml_packages;

use std::hash::Hash;

use rustc_hash::FxHashSet;

pub(crate) use derived::{derive, is_computed};
pub use table::ids::*;

use crate::{PackageId, ResourceId};

pub const NS_URI_TEXT: &str = "http://www.eclipse.org/emf/2002/Ecore";
pub const PACKAGE_ID: PackageId = PackageId(0);
pub const XML_TYPE_NS_URI: &str = "http://www.eclipse.org/emf/2003/XMLType";
pub const XML_NAMESPACE_NS_URI: &str = "http://www.w3.org/XML/1998/namespace";
/// The Java class of the entries of an `EMap`.
pub const MAP_ENTRY: &str = "java.util.Map$Entry";
/// The source of the annotations that steer EMF's code generator.
pub const GEN_MODEL: &str = "http://www.eclipse.org/emf/2002/GenModel";
/// The source of the annotations that map a metamodel to XML.
pub const EXTENDED_METADATA: &str = "http:///org/eclipse/emf/ecore/util/ExtendedMetaData";

/// Whether a namespace's package needs no file: see [`Schema::with_built_in`](crate::Schema::with_built_in).
pub fn is_built_in(ns_uri: &str) -> bool {
    matches!(ns_uri, NS_URI_TEXT | XML_TYPE_NS_URI | XML_NAMESPACE_NS_URI)
}

/// The resource of Ecore's own definition.
pub fn resource() -> ResourceId {
    ResourceId(0).frozen(0)
}

/// A class's supertypes in EMF's order, each once and after its own, and then the class. Cycles are cut.
pub fn lineage<C: Copy + Eq + Hash>(class: C, supertypes: impl Fn(C) -> Vec<C>) -> Vec<C> {
    let mut seen: FxHashSet<C> = [class].into_iter().collect();
    let mut open = vec![(class, supertypes(class).into_iter())];
    let mut lineage = Vec::new();
    while let Some((class, rest)) = open.last_mut() {
        match rest.find(|&supertype| seen.insert(supertype)) {
            Some(supertype) => open.push((supertype, supertypes(supertype).into_iter())),
            None => {
                lineage.push(*class);
                open.pop();
            }
        }
    }
    lineage
}
