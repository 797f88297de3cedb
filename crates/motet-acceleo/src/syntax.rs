//! The syntax tree of a module. Its text is as it will be written, with the white space around tags cut.

use motet_base::Span;
use motet_ocl::syntax::{Expr, Path, TypeRef, Word};

/// A template or a query.
pub struct Member {
    pub name: Word,
    pub span: Span,
    pub visibility: Visibility,
    pub parameters: Vec<(Word, TypeRef)>,
    pub kind: MemberKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    Private,
    Protected,
    Public,
}

pub enum MemberKind {
    Template(Box<Template>),
    Query(Box<(TypeRef, Expr)>),
}

pub struct Template {
    pub overrides: Vec<Path>,
    pub guard: Option<Expr>,
    pub post: Option<Expr>,
    pub variables: Vec<Variable>,
    pub body: Body,
    pub is_main: bool,
}

pub struct Variable {
    pub name: Word,
    pub ty: TypeRef,
    pub value: Option<Expr>,
}

pub type Body = Vec<Piece>;

pub struct Piece {
    pub kind: PieceKind,
    pub span: Span,
}

pub enum PieceKind {
    Text(String),
    Comment,
    /// What stands around it is written around each template that it calls.
    Value(Box<(Expr, Around)>),
    Super,
    /// `if` or `let`. The first branch whose test holds is taken.
    Choice(Vec<Branch>),
    For(Box<For>),
    File(Box<File>),
    Protected(Box<Expr>, Body),
    /// Acceleo reads it, and cannot run it.
    Trace(Body),
}

pub struct Around {
    pub before: Option<Expr>,
    pub separator: Option<Expr>,
    pub after: Option<Expr>,
}

pub struct Branch {
    pub test: Test,
    pub body: Body,
}

pub enum Test {
    Condition(Expr),
    /// Holds if the value is of the type.
    Binding(Word, TypeRef, Box<Expr>),
    Otherwise,
}

pub struct For {
    pub variable: Option<(Word, TypeRef)>,
    pub source: Expr,
    pub around: Around,
    pub guard: Option<Expr>,
    pub variables: Vec<Variable>,
    pub body: Body,
}

pub struct File {
    pub path: Expr,
    pub appends: bool,
    pub charset: Option<Expr>,
    pub body: Body,
}

impl Visibility {
    pub const KEYWORDS: [(&str, Visibility); 3] =
        [("private", Visibility::Private), ("protected", Visibility::Protected), ("public", Visibility::Public)];
}

impl Member {
    pub fn template(&self) -> Option<&Template> {
        if let MemberKind::Template(template) = &self.kind { Some(template) } else { None }
    }
}

impl Piece {
    /// The body of a block, or of its first branch.
    pub fn body(&self) -> Option<&Body> {
        match &self.kind {
            PieceKind::Choice(branches) => branches.first().map(|branch| &branch.body),
            PieceKind::For(block) => Some(&block.body),
            PieceKind::File(block) => Some(&block.body),
            PieceKind::Protected(_, body) | PieceKind::Trace(body) => Some(body),
            _ => None,
        }
    }
}
