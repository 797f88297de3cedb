//! Library operations that the logic has no theory of. Their results are free, but equal arguments give equal results,
//! and every candidate solution is checked by really running them.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::hash::{Hash, Hasher};

use motet_base::{Name, Span};
use motet_ir::{Fault, FaultKind, Items, Key, Model, Op, Outcome, Reading, Runtime, Type, Value};
use motet_model::{ClassId, FeatureId, ObjectId, ResourceId, Store};

use super::{Fact, Shape, Term};
use crate::logic::TEXT_LENGTH;
use crate::{Form, Lit, Logic};

/// An operation with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Application(pub(in crate::logic) usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// No object, and no collection of them.
    Known(Key),
    Unknown(Form, Term),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gives {
    Fault,
    Null,
    True,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub op: &'static Op,
    pub args: Vec<Argument>,
    /// The form of its result, if that is no Boolean.
    pub form: Option<Form>,
}

impl PartialEq for Call {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.op, other.op) && self.args == other.args
    }
}

impl Eq for Call {}

impl Hash for Call {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.op.name, &self.args).hash(state);
    }
}

impl Logic {
    /// Applies a pure operation that gives a fault, null, or else a value of `form`: without one, a Boolean.
    pub fn apply(&mut self, op: &'static Op, args: Vec<Argument>, form: Option<Form>) -> Application {
        Application(self.terms.calls.insert_full(Call { op, args, form }).0)
    }

    pub fn gives(&mut self, application: Application, what: Gives) -> Lit {
        self.fact(Fact::Gives(application, what), |_| None)
    }

    /// The value, where there is one.
    pub fn result(&mut self, application: Application) -> Term {
        let call = &self.terms.calls[application.0];
        let length = |arg: &Argument| match arg {
            Argument::Unknown(Form::Text, text) => self.range(*text).1,
            Argument::Known(Key(Value::Str(text), _)) => text.len() as i128,
            _ => 0,
        };
        let range = match call.form {
            Some(Form::Text) => (0, call.args.iter().map(length).fold(TEXT_LENGTH as i128, i128::saturating_add)),
            Some(Form::Int | Form::Float) => (i32::MIN.into(), i32::MAX.into()),
            Some(Form::BigInt) => (-1 << 100, 1 << 100),
            _ => (i64::MIN.into(), i64::MAX.into()),
        };
        self.term(Shape::Result(application), call.form == Some(Form::Text), range)
    }

    /// Runs an operation that needs nothing of a run. One that does need something fails as unsupported.
    pub fn run(store: &mut Store, op: &Op, args: &[Value]) -> Outcome {
        (op.run)(&mut NoRun::new(store), args)
    }

    /// The same, with what it prints. To ask for the run's models, of which a sample can do without, is to fail too.
    pub fn run_exactly(store: &mut Store, op: &Op, args: &[Value]) -> (Outcome, String) {
        let mut runtime = NoRun::new(store);
        let outcome = (op.run)(&mut runtime, args);
        (if runtime.has_asked.get() { Err(needs_a_run()) } else { outcome }, runtime.printed)
    }
}

struct NoRun<'a> {
    store: &'a mut Store,
    state: Vec<Box<dyn Any>>,
    has_asked: Cell<bool>,
    printed: String,
}

impl<'a> NoRun<'a> {
    fn new(store: &'a mut Store) -> Self {
        NoRun { store, state: Vec::new(), has_asked: Cell::new(false), printed: String::new() }
    }
}

fn needs_a_run() -> Fault {
    Fault::new(FaultKind::Unsupported, motet_base::Diagnostic::plain("the operation needs a running program"))
}

impl Runtime for NoRun<'_> {
    fn store(&self) -> &Store {
        self.store
    }

    fn store_mut(&mut self) -> &mut Store {
        self.store
    }

    fn models(&self) -> &[Model] {
        self.has_asked.set(true);
        &[]
    }

    fn instances(&mut self, _: &Type, _: bool) -> Items {
        self.has_asked.set(true);
        Items::new()
    }

    fn create(&mut self, _: ClassId, _: ResourceId) -> Outcome<ObjectId> {
        Err(needs_a_run())
    }

    /// A metamodel is the same in every run.
    fn read(&mut self, object: ObjectId, feature: FeatureId, reading: &Reading) -> Outcome {
        match object.is_meta() && !self.store.schema()[feature].many {
            true => Ok((reading.convert)(self.store.schema(), self.store.get(object, feature))),
            false => Err(needs_a_run()),
        }
    }

    fn invoke(&mut self, _: Name, _: &[Value]) -> Option<Outcome> {
        None
    }

    fn print(&mut self, text: &str) {
        self.printed.push_str(text);
    }

    fn write_file(&mut self, _: &str, _: &str) -> Outcome<()> {
        Err(needs_a_run())
    }

    fn reserve(&mut self, size: usize) -> Outcome<()> {
        const LARGEST: usize = 100_000;
        if size > LARGEST { Err(needs_a_run()) } else { Ok(()) }
    }

    fn suspect(&mut self, _: Span, _: &dyn Fn(&Store) -> String) {}

    fn state_slot(&mut self, _: TypeId, new: fn() -> Box<dyn Any>) -> &mut dyn Any {
        self.state.push(new());
        let last = self.state.len() - 1;
        self.state[last].as_mut()
    }
}
