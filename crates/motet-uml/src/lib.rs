//! UML2's derived features and operations, and the constraints of profiles.
//!
//! UML's metamodel only declares them. Here they get bodies, in OCL over a few primitives, so that every language and
//! the solver can use them as they use any metamodel's own OCL.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod constraints;
mod primitives;
mod tags;
mod unions;

use std::path::PathBuf;
use std::sync::Arc;

use motet_base::{Result, World};
use motet_ir::Unit;
use motet_model::{PackageId, Schema, Store};
use motet_ocl::{Definitions, Dialect, Supplement};

static DIALECT: Dialect = Dialect {
    libraries: &[primitives::LIBRARY],
    closure_includes_source: false,
    variables_first: true,
    ..Dialect::PIVOT
};

const DOCUMENTS: [&str; 7] = [
    include_str!("ocl/elements.ocl"),
    include_str!("ocl/classifiers.ocl"),
    include_str!("ocl/features.ocl"),
    include_str!("ocl/values.ocl"),
    include_str!("ocl/behaviours.ocl"),
    include_str!("ocl/profiles.ocl"),
    include_str!("ocl/changes.ocl"),
];

/// As [`Definitions::new`], with UML's own if the schema has UML. The constraints of `profiles`, which are packages of
/// their definitions, are among the invariants.
pub fn definitions(
    world: &World,
    schema: Arc<Schema>,
    packages: &[PackageId],
    files: &[PathBuf],
    profiles: &[PackageId],
) -> Result<Definitions> {
    if schema.uml().is_none() {
        return Definitions::new(world, schema, packages, files);
    }
    let (store, mut unit) = (Store::new(schema.clone()), Unit::default());
    unions::derive(&store, &mut unit);
    let documents =
        DOCUMENTS.map(String::from).into_iter().chain([constraints::extensions(&store, profiles)]).collect();
    let invariants = constraints::of_profiles(&store, profiles);
    // A definition may repeat its profile's constraints in annotations.
    let packages: Vec<_> = packages.iter().copied().filter(|&package| !schema.is_profile(package)).collect();
    let supplement = Supplement { unit, home: schema.uml(), dialect: &DIALECT, documents, invariants };
    Definitions::supplemented(world, schema, &packages, files, Some(supplement))
}
