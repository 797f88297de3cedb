//! Expressions that evaluate a body for each element of a collection.

use crate::{Equality, Expr, Local, Op};

/// `source` must give a collection. Lowering converts or refuses anything else first.
#[derive(Clone, Debug)]
pub struct Iteration {
    pub source: Expr,
    pub element: Local,
    pub body: Expr,
    pub kind: IterationKind,
}

#[derive(Clone, Debug)]
pub enum IterationKind {
    /// `select`, `collect`, `forAll`, `sortedBy` and their like. The value is `finish(source, results)`, where
    /// `results` is a sequence of the body's values, in order, as far as the iteration went.
    Map { stop: Option<Stop>, finish: &'static Op },
    /// `iterate`: the body's value is the accumulator's next, and the last is the result.
    Fold { accumulator: Local, initial: Expr },
    /// The body gives a collection of successors, which are followed depth first. The value is
    /// `finish(source, reached)`, where `reached` is an ordered set.
    Closure { includes_source: bool, equality: Equality, finish: &'static Op },
}

/// Ends an iteration early, once the body has given the Boolean `on` as many times as `after` says.
#[derive(Clone, Debug)]
pub struct Stop {
    pub on: bool,
    /// An integer, evaluated once after the source. Without it, once is enough.
    pub after: Option<Expr>,
}
