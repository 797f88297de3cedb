//! Expressions and modules as they are written.

use ecow::EcoString;
use motet_acceleo::Reference;
use motet_acceleo::syntax::Visibility;
use motet_base::{Name, Span};
use motet_ir::CollectionKind;
use motet_model::Datum;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Datum),
    Variable(Name),
    Type(Type),
    /// `package::Enumeration::literal`.
    EnumLiteral(Classifier, Name),
    Collection(CollectionKind, Vec<Expr>),
    Feature(Box<Expr>, Name),
    Call(Call),
    /// `x | body`, as an argument.
    Lambda(Variable, Box<Expr>),
    If(Box<[Expr; 3]>),
    Let(Vec<Binding>, Box<Expr>),
}

/// An operator too is a call, of a service such as `add`.
#[derive(Clone, Debug)]
pub struct Call {
    pub style: Style,
    pub name: Name,
    /// `x.super:name()`.
    pub is_super: bool,
    /// The receiver first.
    pub args: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    Operator,
    /// A collection passes the call on to its elements.
    Dot,
    /// A single value counts as a collection.
    Arrow,
}

#[derive(Clone, Debug)]
pub enum Type {
    /// `String`, `Integer`, `Real` or `Boolean`.
    Primitive(Name),
    Collection(CollectionKind, Box<Type>),
    /// One classifier, or some with `|` between them.
    Classifiers(Vec<Classifier>),
}

#[derive(Clone, Debug)]
pub struct Classifier {
    pub package: Name,
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub ty: Option<Type>,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub variable: Variable,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Module {
    pub extends: Option<Reference>,
    /// Modules and Java classes.
    pub imports: Vec<Reference>,
    pub services: Vec<Service>,
}

/// A template or a query.
#[derive(Clone, Debug)]
pub struct Service {
    pub name: Name,
    pub span: Span,
    pub visibility: Visibility,
    pub parameters: Vec<(Name, Type)>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    Template { is_main: bool, block: Block, post: Option<Expr> },
    Query { ty: Type, value: Expr },
}

#[derive(Clone, Debug)]
pub struct Block {
    /// It starts on the line of its opening tag.
    pub is_inline: bool,
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    /// It is no text, and holds a line break. Where such a one writes nothing, its prefix is taken back.
    pub is_multi_line: bool,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    /// Without its margin and its line break.
    Text {
        text: EcoString,
        ends_line: bool,
    },
    /// It gets the block's prefix only if it reaches the margin.
    EmptyLine {
        is_prefixed: bool,
    },
    Value {
        value: Expr,
        ends_line: bool,
    },
    Comment,
    If {
        branches: Vec<(Expr, Block)>,
        otherwise: Option<Block>,
    },
    For {
        binding: Binding,
        separator: Option<Expr>,
        body: Block,
    },
    Let {
        bindings: Vec<Binding>,
        body: Block,
    },
    File {
        path: Expr,
        mode: &'static str,
        charset: Option<Expr>,
        body: Block,
    },
    Protected {
        id: Expr,
        start_prefix: Option<Expr>,
        end_prefix: Option<Expr>,
        body: Block,
    },
}
