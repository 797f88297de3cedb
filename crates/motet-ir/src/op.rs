//! Library operations.

use std::fmt;

use motet_model::Schema;

use crate::{Kinds, Outcome, Runtime, Value};

/// An operation with one concrete implementation. It is first order: it never runs a program's code.
///
/// Analyses know an operation by its name, and may call `run` on any values that fit `params`.
pub struct Op {
    /// Qualified by the library that defines it: `ocl::size`, `eol::plus`, `java::trim`. Overloads share a name.
    pub name: &'static str,
    /// What each argument may be, the receiver first. Dispatch tests it; a direct call need only have the count right.
    pub params: &'static [Kinds],
    /// The last of `params` stands for any number of arguments.
    pub variadic: bool,
    pub effect: Effect,
    pub run: Run,
    pub gist: Gist,
}

type Run = fn(&mut dyn Runtime, &[Value]) -> Outcome;

/// What an operation touches besides its arguments and the schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing, except to ask an object's class or to list a collection that it was given.
    Pure,
    /// It reads features, containers, extents or the run's state.
    Reads,
    /// It changes a model, a collection or the run's state, or it prints.
    Changes,
}

/// What an operation of one argument is known to give for the simplest values, so that an evaluator need not call it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gist {
    /// The opposite of a Boolean.
    Not,
    /// True for null, and false for an object.
    IsNull,
    /// False for null, and true for an object.
    IsNotNull,
    Other,
}

impl Op {
    pub const fn pure(name: &'static str, params: &'static [Kinds], run: Run) -> Self {
        Op { name, params, variadic: false, effect: Effect::Pure, run, gist: Gist::Other }
    }

    pub const fn reads(name: &'static str, params: &'static [Kinds], run: Run) -> Self {
        Op { effect: Effect::Reads, ..Self::pure(name, params, run) }
    }

    pub const fn changes(name: &'static str, params: &'static [Kinds], run: Run) -> Self {
        Op { effect: Effect::Changes, ..Self::pure(name, params, run) }
    }

    pub const fn with_gist(self, gist: Gist) -> Self {
        Op { gist, ..self }
    }

    pub const fn variadic(self) -> Self {
        Op { variadic: true, ..self }
    }

    /// The name without its library, as programs write it.
    pub fn short_name(&self) -> &'static str {
        self.name.split_once("::").map_or(self.name, |(_, name)| name)
    }

    /// Whether it takes this many arguments, the receiver among them.
    pub fn takes(&self, count: usize) -> bool {
        if self.variadic { count + 1 >= self.params.len() } else { count == self.params.len() }
    }

    /// What each of `count` arguments may be.
    pub(crate) fn parameters(&self, count: usize) -> impl Iterator<Item = Kinds> {
        self.params.iter().chain(self.params.last().into_iter().cycle()).copied().take(count)
    }

    pub(crate) fn fits(&self, schema: &Schema, args: &[Value]) -> bool {
        self.takes(args.len())
            && self.parameters(args.len()).zip(args).all(|(kinds, arg)| kinds.intersects(arg.kind(schema)))
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}
