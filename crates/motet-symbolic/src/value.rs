//! Symbolic values.

use std::cell::RefCell;
use std::rc::Rc;

use motet_finder::{Form, Lit, Term};
use motet_ir::{CollectionKind, Equality, Key, Value};
use motet_model::{FeatureId, ObjectId};
use smallvec::SmallVec;

use crate::routes::Routes;

/// Alternatives, of which exactly one holds wherever the code that gave the value is reached and has not failed.
#[derive(Clone, Debug, Default)]
pub struct Sym(pub(crate) SmallVec<[(Lit, Item); 2]>);

/// One alternative. Its kind, and the class of an object, are certain.
#[derive(Clone, Debug)]
pub(crate) enum Item {
    /// No collection, map or tuple.
    Known(Value),
    Term(Form, Term),
    List(Rc<List>),
    /// A many-valued feature itself.
    Live(ObjectId, FeatureId),
    Table(Rc<Table>),
}

/// Elements in order, each under the condition that it is there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entries {
    pub items: Vec<(Lit, Item)>,
    /// No two equal elements are there at once.
    pub distinct: bool,
    /// This is just one of the orders that the elements could have.
    pub arbitrary: bool,
    /// What then decides the real one.
    pub routes: Routes,
}

#[derive(Debug)]
pub(crate) struct List {
    pub kind: CollectionKind,
    pub equality: Equality,
    pub entries: RefCell<Entries>,
    pub access: Access,
}

/// A map or a tuple. No two equal keys are there at once.
#[derive(Debug)]
pub(crate) struct Table {
    pub is_tuple: bool,
    pub entries: RefCell<Vec<(Lit, Item, Sym)>>,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// Its language has no way to change it, so two can be merged into one.
    Constant,
    /// To change it is an error.
    ReadOnly,
    /// With the guard and the time at which it was made.
    Changeable(Lit, u64),
}

/// An item that can be told from others without a formula.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Known(Key),
    Invalid,
    Term(Form, Term),
    Live(ObjectId, FeatureId),
    Address(*const ()),
}

impl Item {
    pub const NULL: Item = Item::Known(Value::Null);

    pub fn identity(&self) -> Identity {
        match self {
            Item::Known(Value::Invalid(_)) => Identity::Invalid,
            Item::Known(value) => Identity::Known(Key::java(value.clone())),
            Item::Term(form, term) => Identity::Term(*form, *term),
            Item::Live(object, feature) => Identity::Live(*object, *feature),
            Item::List(list) => Identity::Address(Rc::as_ptr(list).cast()),
            Item::Table(table) => Identity::Address(Rc::as_ptr(table).cast()),
        }
    }

    pub fn known(&self) -> Option<&Value> {
        if let Item::Known(value) = self { Some(value) } else { None }
    }

    pub fn object(&self) -> Option<ObjectId> {
        self.known()?.as_object()
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Item::Known(Value::Null))
    }

    pub fn is_collection(&self) -> bool {
        matches!(self, Item::List(_) | Item::Live(..))
    }

    pub fn is_invalid(&self) -> bool {
        matches!(self, Item::Known(Value::Invalid(_)))
    }

    pub fn is_number(&self) -> bool {
        self.form().is_some_and(Form::is_number)
    }

    pub fn is_integer(&self) -> bool {
        self.form().is_some_and(Form::is_integer)
    }

    /// That of a collection's elements. A feature's is Java's.
    pub fn equality(&self) -> Equality {
        if let Item::List(list) = self { list.equality } else { Equality::Java }
    }

    /// The form of a number, a string or the like.
    pub fn form(&self) -> Option<Form> {
        match self {
            Item::Term(form, _) => Some(*form),
            Item::Known(value) => Some(Form::of(value)?.0),
            _ => None,
        }
    }

    pub fn list(kind: CollectionKind, equality: Equality, access: Access, entries: Entries) -> Item {
        Item::List(Rc::new(List { kind, equality, entries: entries.into(), access }))
    }

    /// A sequence for the evaluator's own use, or for a language that changes none.
    pub fn sequence(entries: Entries) -> Item {
        Item::list(CollectionKind::Sequence, Equality::Java, Access::Constant, entries)
    }
}

impl<T: Into<Value>> From<T> for Item {
    fn from(value: T) -> Self {
        Item::Known(value.into())
    }
}

impl From<Item> for Sym {
    fn from(item: Item) -> Self {
        Sym([(Lit::TRUE, item)].into_iter().collect())
    }
}

impl Sym {
    pub(crate) fn null() -> Sym {
        Item::NULL.into()
    }

    pub fn known(value: impl Into<Value>) -> Sym {
        Item::Known(value.into()).into()
    }

    /// A value for each item.
    pub(crate) fn each(items: &[Item]) -> Vec<Sym> {
        items.iter().cloned().map(Sym::from).collect()
    }

    pub(crate) fn boolean(holds: Lit) -> Sym {
        Sym([(holds, true.into()), (!holds, false.into())].into_iter().filter(|case| case.0 != Lit::FALSE).collect())
    }

    /// When the value is this Boolean.
    pub fn is(&self, truth: bool) -> Lit {
        let is_it = |case: &&(Lit, Item)| case.1.known().and_then(Value::as_bool) == Some(truth);
        self.0.iter().find(is_it).map_or(Lit::FALSE, |case| case.0)
    }

    /// The objects that it may be.
    pub(crate) fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.0.iter().filter_map(|case| case.1.object())
    }

    /// The conditions of the alternatives that pass a test.
    pub(crate) fn when(&self, test: impl Fn(&Item) -> bool) -> impl Iterator<Item = Lit> {
        self.0.iter().filter(move |case| test(&case.1)).map(|case| case.0)
    }
}

/// The objects among some entries or alternatives, each with its condition.
pub(crate) fn objects_among(items: &[(Lit, Item)]) -> impl Iterator<Item = (Lit, ObjectId)> {
    items.iter().filter_map(|(lit, item)| Some((*lit, item.object()?)))
}

impl Entries {
    pub fn of(items: impl IntoIterator<Item = (Lit, Item)>) -> Entries {
        Entries { items: items.into_iter().filter(|entry| entry.0 != Lit::FALSE).collect(), ..Entries::default() }
    }

    pub fn lits(&self) -> impl Iterator<Item = Lit> {
        self.items.iter().map(|entry| entry.0)
    }
}
