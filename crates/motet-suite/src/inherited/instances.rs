//! What `Current` ranges over under `given any`, as OCL. It is written by nobody, and so has no spans.

use motet_base::{Name, Span};
use motet_ocl::syntax::{Call, Expr, ExprKind, Path, Variable, Word};

pub(super) const CURRENT: &str = "Current";

/// `Class.allInstances()->select(Current | Current.oclIsTypeOf(Class) and assumptions)`
pub(super) struct Instances(pub Expr);

impl Instances {
    /// Those of a subclass are left out: it has a case of its own, and may have redefined the test.
    pub fn new(model: Name, class: &[Name], assumptions: &[&Expr]) -> Self {
        let mut qualifiers: Vec<_> = class.iter().map(|&name| word(name)).collect();
        let last = qualifiers.pop().unwrap_or(word(model));
        let class = unwritten(ExprKind::Name(Path { model: Some(word(model)), qualifiers, last, span: Span::NONE }));
        let is_of_class = call(variable(CURRENT.into(), Span::NONE), "oclIsTypeOf", vec![class.clone()]);
        let and = |left: Expr, right: &&Expr| {
            unwritten(ExprKind::Binary {
                operator: word("and".into()),
                left: left.into(),
                right: (*right).clone().into(),
            })
        };
        let fits = assumptions.iter().fold(is_of_class, and);
        Instances(iterate(call(class, "allInstances", Vec::new()), "select", fits))
    }

    pub fn exist(&self) -> Expr {
        iterate(self.0.clone(), "exists", unwritten(ExprKind::Boolean(true)))
    }

    pub fn all_meet(&self, assertion: &Expr) -> Expr {
        iterate(self.0.clone(), "forAll", assertion.clone())
    }
}

pub(super) fn variable(name: Name, span: Span) -> Expr {
    Expr { kind: ExprKind::Name(path(name, span)), span }
}

fn word(name: Name) -> Word {
    Word { name, span: Span::NONE }
}

fn path(name: Name, span: Span) -> Path {
    Path { model: None, qualifiers: Vec::new(), last: Word { name, span }, span }
}

fn unwritten(kind: ExprKind) -> Expr {
    Expr { kind, span: Span::NONE }
}

fn operation(source: Expr, name: &str, args: Vec<Expr>) -> Call {
    let (source, name) = (Some(source), path(name.into(), Span::NONE));
    Call { source, arrow: false, safe: false, name, iterators: Vec::new(), accumulator: None, args }
}

fn call(source: Expr, name: &str, args: Vec<Expr>) -> Expr {
    unwritten(ExprKind::Call(operation(source, name, args).into()))
}

fn iterate(source: Expr, name: &str, body: Expr) -> Expr {
    let iterators = vec![Variable { name: word(CURRENT.into()), declared: None }];
    unwritten(ExprKind::Call(Call { arrow: true, iterators, ..operation(source, name, vec![body]) }.into()))
}
