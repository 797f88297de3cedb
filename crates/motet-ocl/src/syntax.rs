//! The syntax tree. It holds names as written, and needs no metamodel.

use std::fmt;

use ecow::EcoString;
use motet_base::{Name, Span};
use motet_ir::CollectionKind;

/// Its span is its own text, without the parentheses around it.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Null,
    Invalid,
    /// `*`, the unlimited natural.
    Unlimited,
    Boolean(bool),
    /// Its digits.
    Integer(EcoString),
    /// Its text.
    Real(EcoString),
    String(EcoString),
    /// A variable, a feature of an implicit source, a type or an enumeration's literal.
    Name(Path),
    /// A type that is more than a name, such as `Set(Integer)`.
    Type(TypeRef),
    Collection {
        kind: CollectionKind,
        element: Option<TypeRef>,
        parts: Vec<Part>,
    },
    Map {
        types: Option<Box<[TypeRef; 2]>>,
        entries: Vec<[Expr; 2]>,
    },
    Tuple(Vec<Binding>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary {
        operator: Word,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Let {
        binding: Box<Binding>,
        body: Box<Expr>,
    },
    Property {
        source: Box<Expr>,
        safe: bool,
        name: Path,
    },
    Call(Box<Call>),
    /// `x@pre`.
    AtPre(Box<Expr>),
}

/// A call of an operation or an iterator.
#[derive(Clone, Debug)]
pub struct Call {
    pub source: Option<Expr>,
    /// Written with `->`.
    pub arrow: bool,
    /// Written with `?.` or `?->`.
    pub safe: bool,
    pub name: Path,
    pub iterators: Vec<Variable>,
    pub accumulator: Option<Binding>,
    pub args: Vec<Expr>,
}

/// An item of a collection literal, or with `last` a range.
#[derive(Clone, Debug)]
pub struct Part {
    pub first: Expr,
    pub last: Option<Expr>,
}

#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub name: Name,
    pub span: Span,
}

/// `model!qualifiers::last`.
#[derive(Clone, Debug)]
pub struct Path {
    pub model: Option<Word>,
    pub qualifiers: Vec<Word>,
    pub last: Word,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Word,
    pub declared: Option<TypeRef>,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub variable: Variable,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct TypeRef {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    Named(Path),
    /// Without a kind it is `Collection(T)`.
    Collection(Option<CollectionKind>, Box<TypeRef>),
    Map(Box<[TypeRef; 2]>),
    Tuple(Vec<(Word, TypeRef)>),
}

/// A Complete OCL file.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub imports: Vec<Import>,
    pub contexts: Vec<ContextDeclaration>,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub alias: Option<Word>,
    /// A file or a namespace.
    pub uri: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct ContextDeclaration {
    /// The `package` that it stands in.
    pub package: Option<Path>,
    pub owner: TypeRef,
    /// Another name for `self`.
    pub self_name: Option<Word>,
    /// The operation or feature that it is about, if it is not about its owner as a whole.
    pub member: Option<Signature>,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub name: Word,
    /// A feature has none.
    pub parameters: Option<Vec<(Word, TypeRef)>>,
    pub result: Option<TypeRef>,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    pub name: Option<Word>,
    pub body: Expr,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ClauseKind {
    Invariant { message: Option<Expr> },
    Definition { signature: Signature, is_static: bool },
    Precondition,
    Postcondition,
    Body,
    Initial,
    Derivation,
}

impl Expr {
    /// The expressions directly inside this one.
    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        use ExprKind::*;
        match &mut self.kind {
            Null | Invalid | Unlimited | Boolean(_) | Integer(_) | Real(_) | String(_) | Name(_) | Type(_) => vec![],
            Collection { parts, .. } => {
                parts.iter_mut().flat_map(|part| [&mut part.first].into_iter().chain(&mut part.last)).collect()
            }
            Map { entries, .. } => entries.iter_mut().flatten().collect(),
            Tuple(parts) => parts.iter_mut().map(|part| &mut part.value).collect(),
            Not(operand) | Negate(operand) | AtPre(operand) | Property { source: operand, .. } => vec![operand],
            Binary { left, right, .. } => vec![left, right],
            If { condition, then, otherwise } => vec![condition, then, otherwise],
            Let { binding, body } => vec![&mut binding.value, body],
            Call(call) => {
                let initial = call.accumulator.iter_mut().map(|binding| &mut binding.value);
                call.source.iter_mut().chain(initial).chain(&mut call.args).collect()
            }
        }
    }
}

impl Path {
    /// The name, if nothing qualifies it.
    pub fn simple(&self) -> Option<Name> {
        (self.model.is_none() && self.qualifiers.is_empty()).then_some(self.last.name)
    }

    /// The path without its last name.
    pub fn parent(&self) -> Option<Path> {
        let (&last, qualifiers) = self.qualifiers.split_last()?;
        let span = Span { end: last.span.end, ..self.span };
        Some(Path { model: self.model, qualifiers: qualifiers.to_vec(), last, span })
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.model.iter().try_for_each(|model| write!(f, "{}!", model.name))?;
        self.qualifiers.iter().try_for_each(|qualifier| write!(f, "{}::", qualifier.name))?;
        f.write_str(&self.last.name)
    }
}
