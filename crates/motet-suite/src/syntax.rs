//! Test files as they are written. No name in them has been looked up.

use motet_base::Span;
use motet_notation::syntax::{Because, Block, Item, Path, Text, Word};
use motet_ocl::syntax::Expr;

pub use crate::covering::{Relevant, RelevantItem};

#[derive(Clone, Debug, Default)]
pub struct File {
    pub imports: Vec<Text>,
    pub fixtures: Vec<Fixture>,
    pub checks: Vec<Check>,
    pub relevant: Vec<Relevant>,
}

/// `model smiths of Families { … }`
#[derive(Clone, Debug)]
pub struct Fixture {
    pub name: Word,
    pub metamodel: Word,
    pub model: Vec<Layer>,
}

/// One of the operands of `+`.
#[derive(Clone, Debug)]
pub enum Layer {
    Fixture(Word),
    Block(Block),
}

/// Anything that passes or fails.
#[derive(Clone, Debug)]
pub struct Check {
    pub modifier: Option<Modifier>,
    /// For `tests of Zoo::Cow`, the class.
    pub name: Text,
    pub kind: CheckKind,
    /// From the keyword to the name.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    Skip,
    /// It passes only while it fails.
    Failing,
}

#[derive(Clone, Debug)]
pub enum CheckKind {
    Test(Test),
    /// A test whose first clause is an unwritten `given any`.
    Footprint(Test),
    Objective(Objective),
    Design(Design),
    Inherited(InheritedTests),
}

#[derive(Clone, Debug)]
pub struct Test {
    /// A metamodel, a program or a chain.
    pub subject: Word,
    /// `familyName` in `of F2P.familyName`.
    pub member: Option<Word>,
    pub invalid: Option<Invalid>,
    pub body: Body,
}

/// `invalid because NoCycles`
#[derive(Clone, Debug)]
pub struct Invalid {
    pub because: Vec<Because>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Body {
    /// The objects that stand outside any clause: the example of a metamodel's test.
    pub objects: Block,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    /// Its keywords.
    pub head: Span,
}

#[derive(Clone, Debug)]
pub enum ClauseKind {
    /// With the model that it is for, if it names one.
    Given(Option<Word>, Given),
    GivenFiles(Text),
    /// With the model that it is about, if it names one.
    Expect(Option<Word>, Expect),
    Assert(Expr),
    Assume(Expr),
    /// `conformance`, `textual` or `semantic`.
    Level(Level, Expr),
    Scope(u64),
    Seed(u64),
    /// `with self = jo, depth = 2`
    With(Vec<(Word, Item)>),
    AllowInvalidInput,
    /// `Class.feature`s and constraints. With none, anything goes.
    AllowInvalidOutput(Vec<Text>),
    /// A footprint says nothing of the inputs on which the run fails.
    AllowErrors,
    /// A regular expression for what varies in text.
    Masking(Text),
    For(Vec<(Word, Path)>),
    When(Expr),
    Super,
}

#[derive(Clone, Debug)]
pub enum Given {
    Objects(Vec<Layer>),
    File(Text),
    Each(Text),
    Some(Vec<Layer>),
    Any,
    Covering(Vec<Word>),
}

#[derive(Clone, Debug)]
pub enum Expect {
    Pattern(Block),
    Not(Block),
    Exactly(Vec<Layer>),
    /// A model's file, or the folder of a generated tree.
    ExactlyPath(Text),
    File {
        path: Text,
        text: Text,
    },
    Stdout(Text),
    Error(Text),
    Snapshot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Conformance,
    Textual,
    Semantic,
}

#[derive(Clone, Debug)]
pub struct Objective {
    pub subject: Word,
    /// Without it, the last step.
    pub after: Option<Word>,
    pub is_impossible: bool,
    pub pattern: Block,
}

/// `design "table" of Sql { … } yields (…)`
#[derive(Clone, Debug)]
pub struct Design {
    pub subject: Word,
    pub pattern: Block,
    pub yields: Item,
}

/// `tests of Zoo::Cow { … }`
#[derive(Clone, Debug)]
pub struct InheritedTests {
    /// A class or a package.
    pub owner: Path,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub kind: MemberKind,
    /// The test's name. After `select` and `rename`, a class qualifies it. `select Horse on gait` has only the class.
    pub name: Path,
    /// The operation, helper or feature that the test is of.
    pub on: Option<Word>,
    /// From its first keyword to its name, or to what it is `on`.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum MemberKind {
    Test { modifier: Option<Modifier>, redefines: bool, body: Body },
    Select,
    Rename(Word),
    Unify,
}
