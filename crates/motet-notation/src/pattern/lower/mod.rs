//! A pattern as a [`Query`], for the symbolic evaluator and for searches that measure how near a model comes to it.

mod code;
mod demand;

use std::collections::VecDeque;

use motet_base::{Name, Span};
use motet_ir::library::ocl::iterators::EXISTS;
use motet_ir::{Expr, IterationKind, Local, Probe, Query, Sought, Stop, Type, Unit, build};
use motet_model::Schema;

use self::code::{Frame, call, constant, only_if};
use super::Pattern;
use crate::Scope;
use crate::graph::{Formula, Term, Variable};

/// A term of a demand that leads to a node, by their indices.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Way {
    demand: usize,
    term: usize,
}

struct Lowering<'a> {
    pattern: &'a Pattern,
    schema: &'a Schema,
    unit: Unit,
    /// How many objects are given.
    given: usize,
    /// For each node, its place among the sought objects, and the link by which it is found.
    places: Vec<usize>,
    ways: Vec<Option<Way>>,
}

impl Pattern {
    /// The code that finds this pattern, whose given objects are the outer ones of the scope that it was resolved in.
    ///
    /// It cannot follow `@"uri"`, nor convert a string that OCL gives for a feature of another type. There it stops as
    /// on code that motet cannot run, so that the symbolic evaluator is in doubt.
    pub fn lower(&self, scope: Scope) -> Query {
        let (order, ways) = self.order();
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &node)| places[node] = place);
        let (schema, unit, given) = (&*scope.setting.schema, scope.definitions.unit().clone(), scope.outer.len());
        let mut lowering = Lowering { pattern: self, schema, unit, given, places, ways };

        let (mut sought, mut all): (Vec<_>, Vec<_>) = (Vec::new(), Vec::new());
        for &node in &order {
            sought.push(lowering.sought(node));
            all.extend(lowering.confinement(node));
        }
        (0..self.demands.len()).for_each(|demand| all.extend(lowering.demand(demand)));
        all.extend(self.graph.conditions.iter().map(|condition| lowering.formula(condition)));
        let mut tests = Vec::new();
        for test in all {
            match test.arguments.iter().flatten().max().and_then(|last| last.checked_sub(given)) {
                Some(place) => sought[place].tests.push(test),
                None => tests.push(test),
            }
        }
        let whole = lowering.whole(&tests, &sought);
        Query { whole: lowering.unit.add(whole), unit: lowering.unit, tests, sought }
    }

    /// The nodes along their links, where possible along those that leave no choice.
    fn order(&self) -> (Vec<usize>, Vec<Option<Way>>) {
        let (mut order, mut ways) = (Vec::new(), vec![None; self.classes.len()]);
        let mut is_placed = vec![false; self.classes.len()];
        for start in 0..self.classes.len() {
            let mut frontier = VecDeque::from([(start, None)]);
            while let Some((node, way)) = frontier.pop_front() {
                if std::mem::replace(&mut is_placed[node], true) {
                    continue;
                }
                order.push(node);
                ways[node] = way;
                let (mut fixed, mut free) = (Vec::new(), Vec::new());
                for &demand in &self.demands_on[node] {
                    let links = if self.demands[demand].is_open { &mut free } else { &mut fixed };
                    for (term, written) in self.demands[demand].terms.iter().enumerate() {
                        if let Term::Named(Variable::Node(target)) = written {
                            links.push((*target, Some(Way { demand, term })));
                        }
                    }
                }
                fixed.into_iter().rev().for_each(|link| frontier.push_front(link));
                frontier.extend(free);
            }
        }
        (order, ways)
    }
}

impl Lowering<'_> {
    fn variable(&self, variable: Variable) -> usize {
        match variable {
            Variable::Outer(index) => index,
            Variable::Node(node) => self.given + self.places[node],
        }
    }

    fn formula(&mut self, formula: &Formula) -> Probe {
        let arguments = formula.arguments.iter().map(|argument| argument.map(|it| self.variable(it))).collect();
        Probe { function: self.unit.add(formula.function.as_ref().clone()), arguments }
    }

    /// A function of the variables that `body` takes from its frame.
    fn probe(&mut self, span: Span, body: impl FnOnce(&mut Self, &mut Frame) -> Expr) -> Probe {
        let mut frame = Frame::default();
        let body = body(self, &mut frame);
        let (function, arguments) = frame.finish(Expr { span, ..body });
        Probe { function: self.unit.add(function), arguments }
    }

    fn instances(&self, node: usize) -> Expr {
        let ty = Type::of_class(self.schema, self.pattern.classes[node], self.pattern.graph.nodes[node].models.clone());
        call("allInstances", [build::type_value(ty.into(), Span::NONE)])
    }

    fn sought(&mut self, node: usize) -> Sought {
        let (written, way) = (&self.pattern.graph.nodes[node], self.ways[node]);
        let source = self.probe(written.head, |this, frame| match way {
            Some(way) => this.follow(way, frame),
            None => this.instances(node),
        });
        let is_single = way.is_some_and(|way| self.is_single(way));
        let class = self.pattern.classes[node];
        Sought { title: written.title, span: written.head, class, source, is_single, tests: Vec::new() }
    }

    /// That a node which is found by a link lies in its models, and that it is none of the objects that slots name.
    fn confinement(&mut self, node: usize) -> Vec<Probe> {
        let (pattern, own) = (self.pattern, self.variable(Variable::Node(node)));
        let (written, mut tests) = (&pattern.graph.nodes[node], Vec::new());
        if self.ways[node].is_some() && !written.models.is_empty() {
            tests.push(
                self.probe(written.head, |this, frame| call("includes", [this.instances(node), frame.read(own)])),
            );
        }
        for demand in pattern.demands.iter().filter(|demand| self.schema[demand.feature].is_reference()) {
            for term in &demand.terms {
                let is_known = match term {
                    Term::Named(variable) => variable.node().is_none(),
                    Term::Formula(formula) => formula.nodes().next().is_none(),
                    _ => false,
                };
                if is_known {
                    tests.push(self.probe(written.head, |this, frame| {
                        call("excludes", [this.wanted(demand, std::slice::from_ref(term), frame), frame.read(own)])
                    }));
                }
            }
        }
        tests
    }

    /// One quantifier inside the other.
    fn whole(&self, tests: &[Probe], sought: &[Sought]) -> motet_ir::Function {
        let read = |variable: usize| Expr::local(Local(variable as u32), Span::NONE);
        let ask = |probe: &Probe| code::apply(probe, &mut |variable| read(variable));
        let under = |tests: &[Probe], body| tests.iter().rev().fold(body, |body, test| only_if(ask(test), body));
        let mut body = constant(true);
        for (place, own) in sought.iter().enumerate().rev() {
            let variable = self.given + place;
            body = under(&own.tests, body);
            for (other, rival) in sought[..place].iter().enumerate() {
                if self.schema.subclasses(own.class).any(|class| self.schema.conforms(class, rival.class)) {
                    body = only_if(call("<>", [read(variable), read(self.given + other)]), body);
                }
            }
            let ty = build::type_value(Type::of_class(self.schema, own.class, Vec::new()).into(), Span::NONE);
            body = only_if(call("oclIsKindOf", [read(variable), ty]), body);
            body = only_if(call("<>", [read(variable), Expr::null(Span::NONE)]), body);
            let (element, source) = (Local(variable as u32), ask(&own.source));
            body = if own.is_single {
                Expr::let_in(element, source, body, Span::NONE)
            } else {
                let kind = IterationKind::Map { stop: Some(Stop { on: true, after: None }), finish: &EXISTS };
                build::iteration(source, element, body.recover(), kind, Span::NONE)
            };
        }
        let locals = vec![Name::new("object"); self.given + sought.len()];
        code::glue(self.given, locals, Expr { span: self.pattern.span(), ..under(tests, body) })
    }
}
