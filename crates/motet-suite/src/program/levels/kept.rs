//! Generated inputs that outlast a run of the tests.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use motet_base::Result;
use motet_model::Schema;
use motet_search::cover::Covering;
use rustc_hash::FxHashMap;

use crate::Criterion;

/// A test's file, its place in that, the file that it reads for `given each`, and a criterion.
pub(super) type Key = (PathBuf, u32, Option<PathBuf>, Criterion);

/// The inputs that `given covering` got in the first run with these. Later runs judge their subjects on the same, so
/// mutants face the suites that were made for the original, and cost no search.
#[derive(Default)]
pub struct KeptInputs(Mutex<FxHashMap<Key, Entry>>);

type Entry = (Arc<Schema>, Arc<Covering>);

impl KeptInputs {
    /// Inputs are of one schema. Where the metamodel is another, they are made anew.
    pub(super) fn get_or(
        &self,
        key: Key,
        schema: &Arc<Schema>,
        make: impl FnOnce() -> Result<Arc<Covering>>,
    ) -> Result<Arc<Covering>> {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = entries().get(&key).filter(|(own, _)| Arc::ptr_eq(own, schema)).map(|entry| entry.1.clone());
        let covering = known.map_or_else(make, Ok)?;
        entries().entry(key).or_insert_with(|| (schema.clone(), covering.clone()));
        Ok(covering)
    }
}
