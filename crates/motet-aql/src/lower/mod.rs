//! Lowering to the IR.

mod block;
mod calls;
mod expr;
mod iterators;
mod modules;
mod statement;
mod text;

use motet_acceleo::{Options, Properties};
use motet_base::{Diagnostic, Name, Span};
use motet_ir::{Condition, Expr, Function, FunctionId, Local, Purpose, Scopes, Unit};
use motet_model::{ClassId, Schema};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::Program;
use crate::syntax;
use crate::types::{Ty, Types};
use modules::{Instance, Place};

/// An expression on its own.
pub struct Query {
    /// It takes `self`.
    pub function: Function,
    /// What that calls.
    pub unit: Unit,
    /// What AQL's type check would reject. Evaluation may still give a value.
    pub problems: Vec<Diagnostic>,
}

/// Lowers an expression whose `self` is of a class, or null.
pub fn lower_query(schema: &Schema, expr: &syntax::Expr, self_class: Option<ClassId>) -> Query {
    let (program, properties) = (Program::default(), Properties::default());
    let options = Options { main: None, properties: &properties, stand_ins: vec![], functions: vec![] };
    let mut lowerer = Lowerer::new(&program, Types::new(schema, []), &options);
    lowerer.scopes.declare("self".into(), self_class.map_or(Ty::Any, |class| Ty::Objects(vec![class])));
    let body = lowerer.settled(expr).expr;
    Query { function: lowerer.function(Purpose::Main, "", 1, body), unit: lowerer.unit, problems: lowerer.problems }
}

pub(crate) struct Lowerer<'a> {
    program: &'a Program,
    types: Types<'a>,
    options: &'a Options<'a>,
    unit: Unit,
    problems: Vec<Diagnostic>,
    /// Counts the features and calls so far that some value of the expected type may lack.
    doubts: usize,
    /// The templates and queries that have an id, and those of them that are yet to be lowered.
    instances: FxHashMap<Instance, FunctionId>,
    pending: Vec<Instance>,
    /// The function that gives the map of properties.
    property_table: Option<FunctionId>,

    // Of the function at hand.
    place: Option<Place>,
    scopes: Scopes<Ty>,
    read: FxHashSet<Local>,
    /// What has to run before the text at hand is known.
    steps: Vec<Expr>,
}

struct Typed {
    expr: Expr,
    ty: Ty,
}

impl<'a> Lowerer<'a> {
    pub fn new(program: &'a Program, types: Types<'a>, options: &'a Options) -> Self {
        Lowerer {
            program,
            types,
            unit: Unit { functions: options.functions.clone(), ..Unit::default() },
            problems: vec![],
            doubts: 0,
            instances: FxHashMap::default(),
            pending: vec![],
            options,
            property_table: None,
            place: None,
            scopes: Scopes::default(),
            read: FxHashSet::default(),
            steps: vec![],
        }
    }

    /// Ends the function at hand.
    fn function(&mut self, purpose: Purpose, name: &str, arity: usize, body: Expr) -> Function {
        self.read.clear();
        Function::new(purpose, name, arity, std::mem::take(&mut self.scopes).into_locals(), body)
    }

    fn temporary(&mut self) -> Local {
        self.scopes.temporary(Name::new("_"))
    }

    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.scopes.open();
        let lowered = lower(self);
        self.scopes.close(scope);
        lowered
    }
}

/// A decision that lowering adds, which is no branch of the source.
fn choice(test: Expr, then: Expr, otherwise: Expr) -> Expr {
    Expr::if_else(Condition { test, strict: false }, then, otherwise, Span::NONE)
}
