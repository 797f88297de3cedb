//! What a library operation may ask of the run that called it.

use std::any::{Any, TypeId};

use motet_base::{Diagnostic, Name, Span};
use motet_model::{FeatureId, ObjectId, ResourceId, Schema, Store};

use crate::library::java::services::Call;
use crate::{Fault, Items, ModelRole, Outcome, Reading, Type, Value};

/// A model of a run. Its index among the run's models is its [`ModelId`](crate::ModelId).
#[derive(Clone, Copy, Debug)]
pub struct Model {
    pub name: Name,
    pub role: ModelRole,
    pub resource: ResourceId,
}

pub trait Runtime {
    fn store(&self) -> &Store;

    fn store_mut(&mut self) -> &mut Store;

    fn models(&self) -> &[Model];

    /// The objects of a type in its models, in containment order. With `exact`, those of subclasses are left out.
    fn instances(&mut self, ty: &Type, exact: bool) -> Items;

    /// A new object for a model, within the limit. It is no root yet, and its span is that of the running operation.
    fn create(&mut self, class: motet_model::ClassId, home: ResourceId) -> Outcome<ObjectId>;

    /// A feature's value, derived in OCL if the metamodel says so.
    fn read(&mut self, object: ObjectId, feature: FeatureId, reading: &Reading) -> Outcome;

    /// Calls an operation whose body the metamodel gives in OCL, if one of this name fits the receiver and arguments.
    fn invoke(&mut self, name: Name, args: &[Value]) -> Option<Outcome>;

    /// Adds to what the program prints.
    fn print(&mut self, text: &str);

    /// Writes a file under the run's output folder.
    fn write_file(&mut self, path: &str, text: &str) -> Outcome<()>;

    /// A file of the output folder as the run has left it so far, if there is one.
    fn read_bytes(&mut self, _path: &str) -> Outcome<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Writes a file in any charset, or adds to its end. `text` is what the bytes read as.
    fn write_bytes(&mut self, path: &str, text: &str, _bytes: &[u8], _appends: bool) -> Outcome<()> {
        self.write_file(path, text)
    }

    /// Tells the user of harm that the run does as Eclipse would.
    fn warn(&mut self, _warning: Diagnostic) {}

    /// Tells of a failure that the program goes on after. The message says what it does instead.
    fn swallow(&mut self, _failure: Diagnostic) {}

    /// Calls the user's Java. It gives nothing where no method fits.
    fn java(&mut self, call: Call, _args: &[Value]) -> Outcome<Option<Value>> {
        Err(call.unavailable())
    }

    /// Asks leave to build a collection of this size, and counts that as steps. An operation whose result can be far
    /// larger than its arguments calls this first.
    fn reserve(&mut self, size: usize) -> Outcome<()>;

    /// As `reserve`, for a string.
    fn reserve_text(&mut self, bytes: usize) -> Outcome<()> {
        self.reserve(bytes)
    }

    /// Tells the observer of something that Eclipse lets pass and that is probably a mistake.
    fn suspect(&mut self, span: Span, describe: &dyn Fn(&Store) -> String);

    /// See `state`.
    fn state_slot(&mut self, id: TypeId, new: fn() -> Box<dyn Any>) -> &mut dyn Any;
}

impl dyn Runtime + '_ {
    pub fn schema(&self) -> &Schema {
        self.store().schema()
    }

    /// What a library keeps for the length of one run, such as Epsilon's extended properties.
    pub fn state<T: Any + Default>(&mut self) -> &mut T {
        let slot = self.state_slot(TypeId::of::<T>(), || Box::new(T::default()));
        slot.downcast_mut().expect("a slot holds the type whose id it has")
    }

    /// The elements of a collection or of a live feature, as they are now.
    pub fn items(&self, value: &Value) -> Outcome<Items> {
        value.items(self.store()).ok_or_else(|| self.mismatch("a collection", value))
    }

    /// The error for a value that is not what an operation needs.
    pub fn mismatch(&self, expected: &str, found: &Value) -> Fault {
        Fault::error(format!("expected {expected}, found {}", found.describe(self.store())))
    }
}
