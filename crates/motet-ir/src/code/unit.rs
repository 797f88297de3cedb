//! Programs and their functions.

use std::path::PathBuf;
use std::sync::Arc;

use ecow::EcoString;
use motet_base::{Name, Span};
use motet_model::FeatureId;
use rustc_hash::FxHashMap;

use crate::rules::Rules;
use crate::rules::text::Template;
use crate::{Constraints, Expr, Overloads};

/// One program with its imports, one template, or all the OCL of some metamodels. All its code is in `functions`.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub functions: Vec<Arc<Function>>,
    /// What running the unit calls, with no arguments.
    pub main: Option<FunctionId>,
    pub rules: Rules,
    pub constraints: Constraints,
    /// The features of a metamodel that are computed, each by a function of the object.
    pub derivations: FxHashMap<FeatureId, FunctionId>,
    /// The operations of a metamodel that have bodies, for programs in other languages to call.
    pub operations: Vec<Arc<Overloads>>,
    /// For analyses: the templates that a program names, itself or through those, each with its file.
    pub templates: Vec<(PathBuf, Arc<Template>)>,
}

/// An index into [`Unit::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);

/// An index into [`Function::locals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local(pub u32);

#[derive(Clone, Debug)]
pub struct Function {
    pub purpose: Purpose,
    /// The name of the rule, operation, block or invariant, perhaps empty.
    pub name: EcoString,
    /// The whole declaration.
    pub span: Span,
    /// The arguments, `self` first, are the first `arity` locals. The others start as null.
    pub arity: usize,
    pub locals: Vec<Name>,
    /// Its value is the function's, unless a `Return` comes first.
    pub body: Expr,
    /// The result is computed once for each list of arguments.
    pub cached: bool,
}

/// What a function was in its source. It has no bearing on how it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A program's statements, a query, or an expression on its own.
    Main,
    /// A `pre` or `post` block.
    Block,
    Operation,
    Helper,
    Derivation,
    Invariant,
    /// Decides whether a rule, or the invariants of a context, apply.
    Guard,
    /// Prepares a match: `using` variables, or a target's initialiser.
    RuleSetup,
    RuleBody,
    Template,
    /// Made by lowering, and never shown as a caller.
    Glue,
}

impl Unit {
    /// Its own functions, and then those of its templates.
    pub fn all_functions(&self) -> impl Iterator<Item = &Arc<Function>> {
        self.functions.iter().chain(self.templates.iter().flat_map(|(_, template)| &template.unit.functions))
    }

    pub fn add(&mut self, function: Function) -> FunctionId {
        self.functions.push(Arc::new(function));
        FunctionId(self.functions.len() as u32 - 1)
    }

    /// An id for a function that may be called before it is lowered. [`Unit::define`] gives it its code.
    pub fn declare(&mut self) -> FunctionId {
        self.add(Function::new(Purpose::Glue, "", 0, Vec::new(), Expr::null(Span::NONE)))
    }

    pub fn define(&mut self, id: FunctionId, function: Function) {
        self.functions[id.0 as usize] = Arc::new(function);
    }
}

impl std::ops::Index<FunctionId> for Unit {
    type Output = Function;

    #[inline]
    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }
}

impl Function {
    /// A function that is not cached, and whose span is its body's.
    pub fn new(purpose: Purpose, name: &str, arity: usize, locals: Vec<Name>, body: Expr) -> Self {
        Function { purpose, name: name.into(), span: body.span, arity, locals, body, cached: false }
    }

    /// How a call stack names it: "rule Member2Male".
    pub fn title(&self) -> String {
        let what = match self.purpose {
            Purpose::Main | Purpose::Glue => return "the program".into(),
            Purpose::Block => "block",
            Purpose::Operation => "operation",
            Purpose::Helper => "helper",
            Purpose::Derivation => "the derivation of",
            Purpose::Invariant => "invariant",
            Purpose::Guard => "the guard of",
            Purpose::RuleSetup | Purpose::RuleBody => "rule",
            Purpose::Template => "template",
        };
        format!("{what} {}", self.name).trim_end().into()
    }
}

/// The variables of the function that is being lowered, with whatever its language needs to know of each.
#[derive(Clone, Debug)]
pub struct Scopes<T = ()> {
    locals: Vec<Name>,
    visible: Vec<(Name, Local, T)>,
}

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Scopes { locals: Vec::new(), visible: Vec::new() }
    }
}

impl<T> Scopes<T> {
    /// A new variable, which hides any other of its name.
    pub fn declare(&mut self, name: Name, about: T) -> Local {
        let local = self.temporary(name);
        self.visible.push((name, local, about));
        local
    }

    /// A variable that the source cannot name.
    pub fn temporary(&mut self, name: Name) -> Local {
        self.locals.push(name);
        Local(self.locals.len() as u32 - 1)
    }

    pub fn find(&self, name: Name) -> Option<(Local, &T)> {
        self.visible().find(|variable| variable.0 == name).map(|(_, local, about)| (local, about))
    }

    /// The variables in reach, innermost first.
    pub fn visible(&self) -> impl Iterator<Item = (Name, Local, &T)> {
        self.visible.iter().rev().map(|(name, local, about)| (*name, *local, about))
    }

    /// Starts a scope, which [`Scopes::close`] ends.
    pub fn open(&self) -> usize {
        self.visible.len()
    }

    pub fn close(&mut self, scope: usize) {
        self.visible.truncate(scope);
    }

    pub fn into_locals(self) -> Vec<Name> {
        self.locals
    }
}
