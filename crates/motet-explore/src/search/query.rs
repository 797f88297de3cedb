//! Decisions as code that the solver can run on all inputs: "there are sources for which these terms hold".

use motet_base::{Name, Span, deeper};
use motet_ir::library::ocl::{any, collections, iterators, logic, model, ordered};
use motet_ir::{
    Callee, Candidate, Condition, Expr, ExprKind, Function, FunctionId, IterationKind, Local, Overloads, Purpose,
    Statement, Stop, Type, Unit, Value, build,
};
use motet_model::{ClassId, Datum, FeatureId};
use rustc_hash::FxHashMap;

use crate::program::Program;
use crate::shadow::{Caller, Decision};
use crate::term::{Head, Rounds, Term, Traits};

/// A firing as far as some decisions.
#[derive(Clone, Copy)]
pub(super) struct Prefix<'p> {
    pub rule: usize,
    /// Those of a firing that was seen. They give the classes that the rule does not declare.
    pub sources: &'p [Value],
    pub decisions: &'p [Decision],
    pub caller: Option<&'p Caller>,
    /// A term that then fails.
    pub failing: Option<&'p Term>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strictness {
    /// Only what every input on the path must meet, so that there is no such path if nothing meets it.
    Necessary,
    /// Also the numbers of rounds, the order of elements and the callers.
    Sufficient,
}

/// The program's code, and what queries add to it.
pub(super) struct Queries<'p> {
    program: &'p Program<'p>,
    pub unit: std::rc::Rc<Unit>,
    /// The functions that give false and true.
    truths: [FunctionId; 2],
    /// The functions that declare constant globals.
    declarations: FxHashMap<Name, FunctionId>,
}

/// A step of a query, which holds if all its steps do.
enum Clause {
    Exists(Local, Expr),
    Let(Local, Expr),
    Test(Expr),
}

struct Builder<'b, 'p> {
    queries: &'b Queries<'p>,
    store: &'b motet_model::Store,
    strictness: Strictness,
    locals: u32,
    clauses: Vec<Clause>,
    sources: Vec<Option<Local>>,
    elements: FxHashMap<u64, Local>,
    bound: Vec<(usize, Local)>,
    called: Vec<FunctionId>,
}

fn node(kind: ExprKind) -> Expr {
    Expr::new(kind, Span::NONE)
}

fn constant(value: impl Into<Datum>) -> Expr {
    Expr::constant(value, Span::NONE)
}

/// An operation of OCL's library.
fn ocl(name: &str, args: impl Into<Vec<Expr>>) -> Expr {
    let args = args.into();
    let tables = [logic::OPS, any::OPS, collections::OPS, ordered::OPS, &collections::CONVERSIONS];
    let candidates = Candidate::from_tables(&tables, name, args.len());
    let otherwise = &model::NO_BODY;
    node(ExprKind::Dispatch { overloads: Overloads { name: Name::new(name), candidates, otherwise }.into(), args })
}

/// Anything but true counts as false, and so does a failure.
fn choice(test: Expr, then: Expr, otherwise: Expr) -> Expr {
    Expr::if_else(Condition { test, strict: false }, then, otherwise, Span::NONE)
}

fn negation(test: Expr) -> Expr {
    choice(test, constant(false), constant(true))
}

fn exists(element: Local, source: Expr, test: Expr) -> Expr {
    let kind = IterationKind::Map { stop: Some(Stop { on: true, after: None }), finish: &iterators::EXISTS };
    let body = choice(test.recover(), constant(true), constant(false)).recover();
    build::iteration(source, element, body, kind, Span::NONE)
}

fn glue(locals: Vec<Name>, body: Expr) -> Function {
    Function::new(Purpose::Glue, "", 0, locals, body)
}

impl<'p> Queries<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        let mut unit = program.unit.clone();
        let truths = [false, true].map(|truth| unit.add(glue(Vec::new(), constant(truth))));
        let mut declarations = FxHashMap::default();
        for name in program.facts.closure((0..program.unit.functions.len() as u32).map(FunctionId)).constants {
            if let Some((value, function)) = program.facts.constant(name) {
                let body =
                    Expr::statement(Statement::DeclareGlobal { name, ty: None, value: value.clone() }, Span::NONE);
                declarations.insert(name, unit.add(glue(function.locals.clone(), body)));
            }
        }
        Queries { program, unit: unit.into(), truths, declarations }
    }

    /// A function that gives true where some object refers to itself by a reference.
    pub fn has_loop(&self, link: FeatureId) -> Function {
        let (schema, element) = (self.program.schema, Local(0));
        let ty = node(ExprKind::Type(Type::of_class(schema, schema[link].owner, Vec::new()).into()));
        let read = || Expr::local(element, Span::NONE);
        let held = Expr::property(read(), schema[link].name, &model::READING, Span::NONE);
        let test = ocl(if schema[link].many { "includes" } else { "=" }, [held, read()]);
        glue(vec![Name::new("it")], exists(element, ocl("allInstances", [ty]), test))
    }

    /// A function that gives true on the inputs that have a firing with this prefix. `store` has its sources.
    pub fn of(&self, prefix: Prefix, strictness: Strictness, store: &motet_model::Store) -> Function {
        let (clauses, sources, elements, bound, called) = Default::default();
        let mut builder =
            Builder { queries: self, store, strictness, locals: 0, clauses, sources, elements, bound, called };
        builder.prefix(prefix);
        let wrap = |rest, clause| match clause {
            Clause::Test(test) => choice(test.recover(), rest, constant(false)),
            Clause::Let(local, value) => Expr::let_in(local, value, rest, Span::NONE),
            Clause::Exists(element, source) => exists(element, source, rest),
        };
        let body = builder.clauses.into_iter().rev().fold(constant(true), wrap);
        let constants = self.program.facts.closure(builder.called).constants;
        let declare = |name| Some(node(ExprKind::Call { function: *self.declarations.get(name)?, args: Vec::new() }));
        let steps: Vec<_> = constants.iter().filter_map(declare).chain([body]).collect();
        glue(vec![Name::new("it"); builder.locals as usize], build::block(steps, Span::NONE))
    }
}

impl Builder<'_, '_> {
    fn local(&mut self) -> Local {
        self.locals += 1;
        Local(self.locals - 1)
    }

    fn prefix(&mut self, prefix: Prefix) {
        let (program, is_strict) = (self.queries.program, self.strictness == Strictness::Sufficient);
        let mut given = Vec::new();
        if let Some(Caller { rule, sources, decisions, args, caller }) = prefix.caller.filter(|_| is_strict) {
            deeper(|| {
                self.prefix(Prefix { rule: *rule, sources, decisions, caller: caller.as_deref(), failing: None })
            });
            given = args.iter().map(|arg| self.known(arg)).collect();
        }
        given.resize(program.rules[prefix.rule].sources.len(), None);
        (self.sources, self.elements) = Default::default();
        for ((source, given), index) in program.rules[prefix.rule].sources.iter().zip(given).zip(0..) {
            let seen = prefix.sources.get(index).and_then(Value::as_object).map(|object| self.store.class_of(object));
            let class =
                source.class.or(if is_strict { seen } else { seen.and_then(|it| self.widest(it, index, prefix)) });
            // What other rules make is no part of the input.
            let ty = class.map(|class| Type::of_class(program.schema, class, source.models.clone()));
            let ty = ty.filter(|ty| !program.facts.may_be_made(ty)).map(|ty| node(ExprKind::Type(ty.into())));
            let local = self.local();
            self.sources.push((given.is_some() || ty.is_some()).then_some(local));
            let read = || Expr::local(local, Span::NONE);
            match (given, ty) {
                (Some(value), ty) => {
                    self.clauses.push(Clause::Let(local, value));
                    let is_of = |ty| {
                        choice(
                            ocl("<>", [read(), constant(Datum::Null)]),
                            ocl("oclIsKindOf", [read(), ty]),
                            constant(false),
                        )
                    };
                    self.clauses.extend(ty.filter(|_| seen.is_some()).map(is_of).map(Clause::Test));
                }
                (None, Some(ty)) => self.clauses.push(Clause::Exists(local, ocl("allInstances", [ty]))),
                (None, None) => {}
            }
        }
        let decisions = prefix.decisions.iter().filter(|it| is_strict || !it.is_deep && !it.term.is(Traits::LOOPED));
        let premises = program.rules[prefix.rule].premises.iter().map(|(term, truth)| (term, *truth));
        for (term, truth) in decisions.map(|decision| (&decision.term, decision.taken)).chain(premises) {
            let test = self.known(term).map(|test| if truth { test } else { negation(test) });
            self.clauses.extend(test.map(Clause::Test));
        }
        let failing = prefix.failing.and_then(|term| self.known(term));
        self.clauses.extend(failing.map(|code| Clause::Test(ocl("oclIsInvalid", [code.recover()]))));
    }

    /// A class that takes in all that a parameter may be: the one that declares a feature which is read from it.
    fn widest(&self, seen: ClassId, source: usize, prefix: Prefix) -> Option<ClassId> {
        let schema = self.queries.program.schema;
        let owner = |term: &Term| match (&term.head, term.args.first().map(|arg| &arg.head)) {
            (Head::Property(name, _), Some(&Head::Source(own))) if own == source => {
                Some(schema[schema[seen].feature(*name)?].owner)
            }
            _ => None,
        };
        let owners = prefix.decisions.iter().flat_map(|decision| decision.term.parts()).filter_map(owner);
        let is_alone = schema[seen].supertypes.is_empty();
        owners.max_by_key(|&class| schema[class].all_supertypes.len()).or(is_alone.then_some(seen))
    }

    /// The code of a term, if the input tells its value.
    fn known(&mut self, term: &Term) -> Option<Expr> {
        if term.is(Traits::OPAQUE) { None } else { self.expr(term) }
    }

    fn expr(&mut self, term: &Term) -> Option<Expr> {
        let read = |local| Expr::local(local, Span::NONE);
        match term.head {
            Head::Iterate { level, rounds, .. } => return self.iteration(term, level, rounds),
            Head::Element(..) if self.elements.contains_key(&term.hash) => {
                return Some(read(self.elements[&term.hash]));
            }
            _ => {}
        }
        let mut args = term.args.iter().map(|arg| deeper(|| self.expr(arg))).collect::<Option<Vec<_>>>()?;
        let mut take = || Box::new(args.remove(0));
        Some(node(match &term.head {
            Head::Source(index) => ExprKind::Local((*self.sources.get(*index)?)?),
            Head::Bound(level) => ExprKind::Local(self.bound.iter().rfind(|bound| bound.0 == *level)?.1),
            Head::Constant(Value::Symbol(name)) => ExprKind::Symbol(*name),
            Head::Constant(Value::Type(ty)) => ExprKind::Type(ty.clone()),
            Head::Constant(value) => ExprKind::Constant(value.to_datum()?),
            Head::List(kind) => ExprKind::Op { op: motet_ir::library::atl::literal_of(*kind), args },
            Head::Property(name, reading) => ExprKind::Property { source: take(), name: *name, reading },
            Head::Op(op) => ExprKind::Op { op, args },
            Head::Call(function) => {
                self.called.push(*function);
                ExprKind::Call { function: *function, args }
            }
            Head::Dispatch(overloads) => {
                let call = node(ExprKind::Dispatch { overloads: overloads.clone(), args });
                self.called.extend(call.callees());
                call.kind
            }
            Head::Chooses(overloads, function) => {
                let answer = |candidate: &Candidate| {
                    let is_it = matches!(candidate.callee, Callee::Function(own) if own == *function);
                    Candidate { callee: Callee::Function(self.queries.truths[usize::from(is_it)]), ..candidate.clone() }
                };
                let candidates = overloads.candidates.iter().map(answer).collect();
                ExprKind::Dispatch { overloads: Overloads { candidates, ..**overloads }.into(), args }
            }
            &Head::If { strict } => {
                ExprKind::If { condition: Condition { test: *take(), strict }.into(), then: take(), otherwise: take() }
            }
            &Head::ShortCircuit { stop_on, gives, combine } => {
                ExprKind::ShortCircuit { left: take(), stop_on, gives, right: take(), combine }
            }
            Head::Recover => ExprKind::Recover(take()),
            &Head::Reaches(0) => ocl("notEmpty", args).kind,
            &Head::Reaches(round) => ocl(">", [ocl("size", args), constant(round as i32)]).kind,
            &Head::Element(round, _) => {
                let local = self.local();
                self.elements.insert(term.hash, local);
                // Any element will do, which spares the solver the order of the collection.
                self.clauses.push(match self.strictness {
                    Strictness::Necessary => Clause::Exists(local, *take()),
                    Strictness::Sufficient => {
                        Clause::Let(local, ocl("at", [ocl("asSequence", args), constant(round as i32 + 1)]))
                    }
                });
                ExprKind::Local(local)
            }
            Head::Iterate { .. } | Head::Made(_) | Head::Equivalent | Head::Asked(_) | Head::Unknown(_) => return None,
        }))
    }

    fn iteration(&mut self, term: &Term, level: usize, rounds: Rounds) -> Option<Expr> {
        let (source, element, outer) = (self.expr(&term.args[0])?, self.local(), self.bound.len());
        let kind = match rounds {
            Rounds::Map { stop_on, finish } => {
                IterationKind::Map { stop: stop_on.map(|on| Stop { on, after: None }), finish }
            }
            Rounds::Closure { includes_source, equality, finish } => {
                IterationKind::Closure { includes_source, equality, finish }
            }
            Rounds::Fold(_) => {
                let (initial, accumulator) = (self.expr(&term.args[2])?, self.local());
                self.bound.push((level + 1, accumulator));
                IterationKind::Fold { accumulator, initial }
            }
        };
        self.bound.push((level, element));
        let body = self.expr(&term.args[1]);
        self.bound.truncate(outer);
        Some(build::iteration(source, element, body?, kind, Span::NONE))
    }
}
