//! What packages and classes declare. They refer to each other by their positions in the [`Hierarchy`].

use motet_base::Span;

/// Packages and classes, each in the order in which their tests run. `T` is a test's code.
#[derive(Clone, Debug)]
pub struct Hierarchy<T> {
    pub packages: Vec<Package<T>>,
    pub classes: Vec<Class<T>>,
}

#[derive(Clone, Debug)]
pub struct Package<T> {
    pub name: String,
    pub tests: Vec<Test<T>>,
}

#[derive(Clone, Debug)]
pub struct Class<T> {
    pub name: String,
    /// Where a conflict between its parents is reported.
    pub span: Span,
    pub package: usize,
    /// Its direct supertypes.
    pub parents: Vec<usize>,
    /// The members that it introduces or redefines. A redefinition has the key of what it redefines.
    pub members: Vec<String>,
    pub tests: Vec<Test<T>>,
    pub resolutions: Vec<Resolution>,
}

#[derive(Clone, Debug)]
pub struct Test<T> {
    pub name: String,
    /// The member that it tests. Without one it tests its class or package.
    pub on: Option<String>,
    pub redefines: Redefines,
    pub span: Span,
    pub body: T,
}

/// Whether a test is meant to take the place of an inherited one of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redefines {
    Yes,
    No,
    IfInherited,
}

/// How a class takes the tests that it inherits. It holds for its subclasses too.
#[derive(Clone, Debug)]
pub struct Resolution {
    pub choice: Choice,
    pub on: Option<String>,
    pub span: Span,
}

/// `from` is a superclass, and stands for the version that it has, whoever wrote that.
#[derive(Clone, Debug)]
pub enum Choice {
    /// One version stays and the others go.
    Select { from: usize, name: String },
    /// Of all the tests of a member, those that one superclass has stay.
    SelectAll { from: usize },
    /// One version goes on under another name.
    Rename { from: usize, name: String, to: String },
    /// All versions stay.
    Unify { name: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Owner {
    Package(usize),
    Class(usize),
}

/// A test, by where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TestId {
    pub owner: Owner,
    pub index: usize,
}

impl<T> Default for Hierarchy<T> {
    fn default() -> Self {
        Hierarchy { packages: Vec::new(), classes: Vec::new() }
    }
}

impl<T> Hierarchy<T> {
    /// The packages, and then the classes.
    pub fn owners(&self) -> impl Iterator<Item = Owner> {
        (0..self.packages.len()).map(Owner::Package).chain((0..self.classes.len()).map(Owner::Class))
    }

    pub fn name(&self, owner: Owner) -> &str {
        match owner {
            Owner::Package(package) => &self.packages[package].name,
            Owner::Class(class) => &self.classes[class].name,
        }
    }

    pub fn test(&self, id: TestId) -> &Test<T> {
        &self.written_in(id.owner)[id.index]
    }

    /// The tests that are written in a package or class.
    pub fn tests(&self, owner: Owner) -> impl Iterator<Item = (TestId, &Test<T>)> {
        self.written_in(owner).iter().enumerate().map(move |(index, test)| (TestId { owner, index }, test))
    }

    fn written_in(&self, owner: Owner) -> &[Test<T>] {
        match owner {
            Owner::Package(package) => &self.packages[package].tests,
            Owner::Class(class) => &self.classes[class].tests,
        }
    }
}
