//! The outline of a Java file: its declarations and its test blocks. Statements are checked, but not kept.

use motet_base::{Diagnostic, Span};

#[derive(Default)]
pub(crate) struct Outline {
    /// Empty for the unnamed package.
    pub package: String,
    /// Where the package's declaration ends, or 0.
    pub package_end: usize,
    pub imports: Vec<Import>,
    /// The top-level and member classes, each before those that it holds.
    pub classes: Vec<Class>,
    pub blocks: Vec<Block>,
    /// The comments that hold blocks.
    pub wrappers: Vec<Wrapper>,
    /// The names of local variables and of parameters, where they are declared.
    pub variables: Vec<Span>,
    pub warnings: Vec<Diagnostic>,
}

impl Outline {
    /// The spans of the blocks that stand in no comment.
    pub fn bare_blocks(&self) -> impl Iterator<Item = Span> {
        self.blocks.iter().map(|block| block.span).filter(|&span| {
            let before = &self.wrappers[..self.wrappers.partition_point(|wrapper| wrapper.span < span)];
            !before.last().is_some_and(|wrapper| wrapper.span.contains(span))
        })
    }
}

pub(crate) struct Import {
    /// Without any `.*`.
    pub path: String,
    pub is_static: bool,
    pub is_on_demand: bool,
    pub span: Span,
}

impl Import {
    /// The one simple name that it brings in.
    pub fn name(&self) -> Option<&str> {
        (!self.is_on_demand).then(|| simple_name(&self.path))
    }
}

pub(crate) fn simple_name(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or(dotted)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClassKind {
    Class,
    Interface,
    Enum,
    Record,
    Annotation,
}

pub(crate) struct Class {
    pub name: String,
    pub name_span: Span,
    /// From its first modifier to its closing brace.
    pub span: Span,
    pub kind: ClassKind,
    pub modifiers: Modifiers,
    pub outer: Option<usize>,
    pub type_parameters: Vec<TypeParameter>,
    pub supertypes: Vec<Type>,
    /// A record's implicit accessors and constructor are among them.
    pub members: Vec<Member>,
    pub constants: Vec<String>,
    /// Where an enum would have the `;` after its constants, if it has none.
    pub missing_semicolon: Option<usize>,
    pub has_initializer: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Modifiers {
    pub is_public: bool,
    pub is_protected: bool,
    pub is_private: bool,
    pub is_static: bool,
    pub is_final: bool,
    pub is_abstract: bool,
    pub annotations: Vec<Annotation>,
}

impl Modifiers {
    pub fn has_annotation(&self, names: &[&str]) -> bool {
        self.annotations.iter().any(|annotation| names.contains(&annotation.name.as_str()))
    }
}

#[derive(Clone)]
pub(crate) struct Annotation {
    /// Without its package.
    pub name: String,
    pub has_arguments: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MemberKind {
    Field,
    Method,
    Constructor,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub name: String,
    pub name_span: Span,
    /// The whole declaration, which several fields may share.
    pub span: Span,
    pub kind: MemberKind,
    pub modifiers: Modifiers,
    /// What follows the modifiers and comes before the first name.
    pub head: Span,
    pub type_parameters: Vec<TypeParameter>,
    pub parameters: Vec<Parameter>,
    /// With its keyword.
    pub throws: Option<Span>,
    /// A body with its braces, or a field's initial value.
    pub code: Option<Span>,
}

#[derive(Clone)]
pub(crate) struct Parameter {
    pub name: String,
    /// That of a variable number of arguments is an array.
    pub declared: Type,
    /// Its type and name.
    pub span: Span,
}

#[derive(Clone)]
pub(crate) struct TypeParameter {
    pub name: String,
    /// The first, which decides the erasure.
    pub bound: Option<Type>,
    pub span: Span,
}

#[derive(Clone, Default)]
pub(crate) struct Type {
    /// As written, with dots.
    pub name: String,
    pub arguments: Vec<Type>,
    pub dimensions: usize,
}

/// A comment that holds blocks.
pub(crate) struct Wrapper {
    pub span: Span,
    /// Its `/*`, its `*/`, and the stars that may begin its lines.
    pub signs: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Property,
    Class,
    Package,
}

/// Anything that starts with `Test`, `ClassTest` or `PackageTest`.
pub(crate) struct Block {
    pub span: Span,
    pub level: Level,
    /// The class in whose body it stands.
    pub class: Option<usize>,
    pub kind: BlockKind,
}

impl Block {
    /// What follows its `on`.
    pub fn named_member(&self) -> Option<&MemberName> {
        match &self.kind {
            BlockKind::Test(Test { subject: Subject::Named(name), .. }) => Some(name),
            BlockKind::Resolution(resolution) => resolution.on.as_ref(),
            _ => None,
        }
    }
}

pub(crate) enum BlockKind {
    Test(Test),
    /// `Test Current { return …; }`, with its body.
    Maker(Span),
    /// `Test import …`, `Test static …` or `Test private …`: a declaration that only tests have, without `Test`.
    Declaration(Span),
    Resolution(Resolution),
}

pub(crate) struct Test {
    pub name: String,
    /// From `Test` up to the body.
    pub head: Span,
    pub body: Span,
    pub is_static: bool,
    pub subject: Subject,
}

/// What a test is about.
pub(crate) enum Subject {
    /// The class or the package.
    Whole,
    /// The member that it stands before.
    Next(usize),
    Named(MemberName),
}

/// What follows `on`.
pub(crate) struct MemberName {
    pub name: String,
    pub parameters: Option<Vec<Type>>,
    pub span: Span,
}

pub(crate) struct Resolution {
    pub way: Way,
    /// `Horse.Steady`, or with `select` perhaps `Horse` alone.
    pub path: String,
    pub path_span: Span,
    pub on: Option<MemberName>,
}

pub(crate) enum Way {
    Select,
    Rename(String),
    Unify,
}
