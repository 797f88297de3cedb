//! The notation as it is written. No name in it has been looked up.

use std::fmt;

use ecow::EcoString;
use motet_base::{Name, Span};
use motet_ocl::syntax::Expr;
pub use motet_ocl::syntax::{Path, Word};

/// A string, with its escapes undone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    pub text: EcoString,
    pub span: Span,
}

/// Objects and links: the inside of a pair of braces, or a whole file.
#[derive(Clone, Debug)]
pub struct Block {
    pub elements: Vec<Element>,
    /// What follows each `where`.
    pub conditions: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Element {
    pub mark: Option<Mark>,
    pub kind: ElementKind,
}

#[derive(Clone, Debug)]
pub enum ElementKind {
    Object(Object),
    /// `from -> to`
    Link(Word, Word),
}

/// `name: Class <<stereotypes>> { slots }`
#[derive(Clone, Debug)]
pub struct Object {
    pub name: Option<Word>,
    /// After a `+`, this may be the name of an earlier object that the slots are added to.
    pub class: Path,
    /// Each is an object with no name, whose slots are its tags.
    pub stereotypes: Vec<Object>,
    pub slots: Vec<Slot>,
    pub span: Span,
}

/// `feature = value`, or `feature = [values]`
#[derive(Clone, Debug)]
pub struct Slot {
    pub mark: Option<Mark>,
    pub feature: Word,
    /// None for `null` and `[]`.
    pub items: Vec<Item>,
    /// The `...` of a list.
    pub open: Option<Span>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub mark: Option<Mark>,
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    /// Its digits, which the feature's type gives a meaning.
    Number(EcoString),
    String(EcoString),
    /// An object's name, or a literal of an enumeration.
    Name(Path),
    Object(Box<Object>),
    /// `@"file#fragment"`
    Elsewhere(EcoString),
    Ocl(Box<Expr>),
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub kind: MarkKind,
    pub group: Option<Word>,
    pub because: Vec<Because>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    Enforced,
    Forbidden,
    Optional,
}

/// One of the reasons after `because`.
#[derive(Clone, Copy, Debug)]
pub struct Because {
    pub reason: Reason,
    pub span: Span,
}

/// Why an example is no model of its metamodel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    /// Too few or too many values, in this feature or in any.
    Multiplicity(Option<Name>),
    Containment,
    Type,
    Unknown,
    Constraint(Name),
}

impl Reason {
    pub fn named(name: Name) -> Self {
        match name.as_str() {
            "multiplicity" => Reason::Multiplicity(None),
            "containment" => Reason::Containment,
            "type" => Reason::Type,
            "unknown" => Reason::Unknown,
            _ => Reason::Constraint(name),
        }
    }

    /// Whether naming this reason accounts for `found`.
    pub fn covers(self, found: Reason) -> bool {
        self == found || matches!((self, found), (Reason::Multiplicity(None), Reason::Multiplicity(_)))
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reason::Multiplicity(Some(feature)) => write!(f, "multiplicity({feature})"),
            Reason::Multiplicity(None) => f.write_str("multiplicity"),
            Reason::Containment => f.write_str("containment"),
            Reason::Type => f.write_str("type"),
            Reason::Unknown => f.write_str("unknown"),
            Reason::Constraint(name) => f.write_str(name),
        }
    }
}

impl fmt::Display for MarkKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            MarkKind::Enforced => "enforced",
            MarkKind::Forbidden => "forbidden",
            MarkKind::Optional => "optional",
        })
    }
}

impl Block {
    pub fn empty(span: Span) -> Self {
        Block { elements: Vec::new(), conditions: Vec::new(), span }
    }
}

impl Object {
    /// The name and the class.
    pub fn head(&self) -> Span {
        self.name.map_or(self.class.span, |name| name.span.to(self.class.span))
    }
}
