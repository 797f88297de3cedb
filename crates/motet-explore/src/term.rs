//! Values as expressions over a rule's sources.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

use motet_base::{Name, Span};
use motet_ir::{CollectionKind, Equality, FunctionId, Key, Op, Overloads, Reading, Value};
use motet_model::ObjectId;
use rustc_hash::FxBuildHasher;

/// The nodes of a term, written out. A larger one could be neither read nor solved.
const LARGEST: usize = 4_000;

#[derive(Clone, Debug)]
pub(crate) struct Term(Rc<Node>);

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub head: Head,
    pub args: Vec<Term>,
    pub traits: Traits,
    /// Equal for terms that are written alike.
    pub hash: u64,
    size: usize,
}

bitflags::bitflags! {
    /// A term has the traits of all its parts.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Traits: u8 {
        /// It may differ between inputs that take the same path.
        const VARIES = 1;
        /// The input alone does not tell its value.
        const OPAQUE = 1 << 1;
        /// It holds only for the number of rounds that some loop had.
        const LOOPED = 1 << 2;
        /// It mentions an object that the firing made.
        const MADE = 1 << 3;
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Head {
    /// One of the rule's sources.
    Source(usize),
    /// The variable of an `Iterate`, by its level.
    Bound(usize),
    Constant(Value),
    Made(ObjectId),
    List(CollectionKind),
    Property(Name, &'static Reading),
    Op(&'static Op),
    Dispatch(Arc<Overloads>),
    Call(FunctionId),
    /// Whether dispatch on the arguments chooses this function.
    Chooses(Arc<Overloads>, FunctionId),
    If {
        strict: bool,
    },
    ShortCircuit {
        stop_on: bool,
        gives: bool,
        combine: &'static Op,
    },
    Recover,
    /// Takes the source, the body and, for a fold, the first value.
    Iterate {
        level: usize,
        name: Name,
        rounds: Rounds,
    },
    /// The element of a collection that a loop has in this round, with the name of the loop's variable.
    Element(usize, Name),
    /// Whether a collection has an element for this round.
    Reaches(usize),
    /// What the rules make of a source element, or of each in a collection.
    Equivalent,
    /// What a rule, a template or the scheduler gives when it is asked by this name.
    Asked(Name),
    /// The value of the code at this place, which no term describes.
    Unknown(Span),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Rounds {
    Map {
        stop_on: Option<bool>,
        finish: &'static Op,
    },
    /// Its accumulator, of this name, has the next level.
    Fold(Name),
    Closure {
        includes_source: bool,
        equality: Equality,
        finish: &'static Op,
    },
}

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    // Fx alone mixes too little for hashes that are hashed again.
    FxBuildHasher.hash_one(FxBuildHasher.hash_one(value).rotate_left(29) ^ 0x9E37_79B9_7F4A_7C15)
}

impl Head {
    fn traits(&self) -> Traits {
        match self {
            Head::Source(_) | Head::Bound(_) => Traits::VARIES,
            Head::Made(_) => Traits::OPAQUE | Traits::MADE,
            Head::Equivalent | Head::Asked(_) | Head::Unknown(_) => Traits::VARIES | Traits::OPAQUE,
            _ => Traits::empty(),
        }
    }

    fn hash(&self) -> u64 {
        let own = match self {
            Head::Source(index) | Head::Bound(index) | Head::Element(index, _) | Head::Reaches(index) => hash_of(index),
            Head::Constant(Value::Type(ty)) => hash_of(&ty.name),
            Head::Constant(value) => hash_of((std::mem::discriminant(value), Key::java(value.clone()))),
            Head::Made(object) => hash_of(object),
            Head::List(kind) => hash_of(kind),
            Head::Property(name, _) | Head::Asked(name) => hash_of(name.as_str()),
            Head::Op(op)
            | Head::ShortCircuit { combine: op, .. }
            | Head::Iterate { rounds: Rounds::Map { finish: op, .. } | Rounds::Closure { finish: op, .. }, .. } => {
                hash_of(op.name)
            }
            Head::Dispatch(overloads) => hash_of(overloads.name.as_str()),
            Head::Call(function) | Head::Chooses(_, function) => hash_of(function),
            Head::Unknown(span) => hash_of(span),
            Head::If { .. } | Head::Recover | Head::Iterate { .. } | Head::Equivalent => 0,
        };
        hash_of((std::mem::discriminant(self), own))
    }
}

impl Term {
    pub fn new(head: Head, args: impl Into<Vec<Term>>) -> Term {
        let args = args.into();
        let size = 1 + args.iter().map(|arg| arg.size).sum::<usize>();
        if size > LARGEST {
            return Term::unknown(Span::NONE);
        }
        let traits = args.iter().fold(head.traits(), |traits, arg| traits | arg.traits);
        let hash = args.iter().fold(head.hash(), |hash, arg| hash_of((hash, arg.hash)));
        Term(Rc::new(Node { head, args, traits, hash, size }))
    }

    pub fn constant(value: impl Into<Value>) -> Term {
        Term::new(Head::Constant(value.into()), [])
    }

    pub fn null() -> Term {
        Term::constant(Value::Null)
    }

    pub fn unknown(span: Span) -> Term {
        Term::new(Head::Unknown(span), [])
    }

    pub fn with(self, traits: Traits) -> Term {
        if self.traits.contains(traits) {
            return self;
        }
        Term(Rc::new(Node { traits: self.traits | traits, ..Node::clone(&self.0) }))
    }

    pub fn opaque(self) -> Term {
        self.with(Traits::VARIES | Traits::OPAQUE)
    }

    pub fn is(&self, any_of: Traits) -> bool {
        self.traits.intersects(any_of)
    }

    /// Itself and all terms inside it.
    pub fn parts(&self) -> impl Iterator<Item = &Term> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|term| pending.extend(term.args.iter().rev())))
    }

    pub fn value(&self) -> Option<&Value> {
        if let Head::Constant(value) = &self.head { Some(value) } else { None }
    }

    pub fn made(&self) -> Option<ObjectId> {
        if let Head::Made(object) = self.head { Some(object) } else { None }
    }

    /// The name of the library operation that it applies, if it may be one.
    pub fn operation(&self) -> Option<&'static str> {
        match &self.head {
            Head::Op(op) | Head::ShortCircuit { combine: op, .. } => Some(op.short_name()),
            Head::Dispatch(overloads) => overloads.candidates.iter().find_map(|candidate| match candidate.callee {
                motet_ir::Callee::Op(op) => Some(op.short_name()),
                _ => None,
            }),
            _ => None,
        }
    }
}

impl std::ops::Deref for Term {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}
