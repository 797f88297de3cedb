//! What one written slot asks, as tests that are as small as they can be.

use motet_base::{Diagnostic, Span};
use motet_ir::library::ocl::any::built_in_type;
use motet_ir::library::ocl::iterators::{COLLECT, FOR_ALL};
use motet_ir::library::ocl::model::{IS_SET, READING, TO_STORED};
use motet_ir::{Condition, Expr, Fault, FaultKind, IterationKind, Local, Op, Probe, Type, build};
use motet_model::{Classifier, DataKind};

use super::code::{Frame, apply, call, constant, sequence};
use super::{Lowering, Way};
use crate::graph::{Term, Variable};
use crate::pattern::Demand;

impl Lowering<'_> {
    fn held(&self, demand: &Demand, frame: &mut Frame) -> Expr {
        let owner = frame.read(self.variable(Variable::Node(demand.owner)));
        Expr::property(owner, self.schema[demand.feature].name, &READING, demand.span)
    }

    /// Whether each term has its own place in a list of several.
    fn is_positional(&self, demand: &Demand) -> bool {
        let feature = &self.schema[demand.feature];
        feature.many && feature.ordered && !demand.is_open && demand.terms.len() > 1 && !has_formula(demand)
    }

    /// Whether a link leads to one object only.
    pub(super) fn is_single(&self, way: Way) -> bool {
        let demand = &self.pattern.demands[way.demand];
        !self.schema[demand.feature].many || self.is_positional(demand)
    }

    /// The object or the objects among which a term is.
    pub(super) fn follow(&self, way: Way, frame: &mut Frame) -> Expr {
        let demand = &self.pattern.demands[way.demand];
        let held = self.held(demand, frame);
        if self.is_positional(demand) { call("at", [held, count(way.term + 1)]) } else { held }
    }

    pub(super) fn demand(&mut self, index: usize) -> Vec<Probe> {
        let demand = &self.pattern.demands[index];
        let (feature, terms) = (&self.schema[demand.feature], &demand.terms);
        if has_formula(demand) || !feature.many && terms.len() > 1 {
            return vec![self.probe(demand.span, |this, frame| this.as_a_whole(demand, frame))];
        }
        let mut tests = Vec::new();
        if !demand.is_open && (feature.many || terms.is_empty()) {
            tests.push(self.probe(demand.span, |this, frame| this.has_length(demand, frame)));
        }
        for (position, term) in terms.iter().enumerate() {
            let way = Way { demand: index, term: position };
            let times = if self.is_single(way) { 1 } else { terms.iter().filter(|it| is_same(it, term)).count() };
            let is_followed = matches!(term, Term::Named(Variable::Node(node)) if self.ways[*node] == Some(way));
            if times > 1 || !is_followed {
                tests.push(self.probe(demand.span, |this, frame| {
                    let sides = [this.follow(way, frame), this.term(term, frame)];
                    match times {
                        _ if this.is_single(way) => call("=", sides),
                        0 | 1 => call("includes", sides),
                        _ => call(">=", [call("count", sides), count(times)]),
                    }
                }));
            }
        }
        tests
    }

    fn has_length(&self, demand: &Demand, frame: &mut Frame) -> Expr {
        let feature = &self.schema[demand.feature];
        if feature.many {
            return call("=", [call("size", [self.held(demand, frame)]), count(demand.terms.len())]);
        }
        if feature.unsettable && !feature.is_reference() && demand.derivation.is_none() && !feature.default.is_null() {
            let name = build::symbol(feature.name, Span::NONE);
            let owner = frame.read(self.variable(Variable::Node(demand.owner)));
            return call("=", [Expr::op(&IS_SET, [name, owner], Span::NONE), constant(false)]);
        }
        call("=", [self.held(demand, frame), Expr::null(Span::NONE)])
    }

    /// OCL may give any number of values, so only whole lists can be compared.
    fn as_a_whole(&mut self, demand: &Demand, frame: &mut Frame) -> Expr {
        let feature = &self.schema[demand.feature];
        let (held, wanted) = (self.held(demand, frame), self.wanted(demand, &demand.terms, frame));
        let held = if feature.many { call("asSequence", [held]) } else { sequence(vec![held]) };
        if demand.is_open {
            let (all, each) = (frame.temporary(), frame.temporary());
            let read = |local| Expr::local(local, Span::NONE);
            let is_there = call(">=", [call("count", [held, read(each)]), call("count", [read(all), read(each)])]);
            return Expr::let_in(all, wanted, over(read(all), each, is_there, &FOR_ALL), Span::NONE);
        }
        let is_ordered = feature.ordered || !feature.many;
        call("=", [held, wanted].map(|side| if is_ordered { side } else { call("asBag", [side]) }))
    }

    /// The values of some terms as a sequence, in the form in which the feature would hold them.
    pub(super) fn wanted(&mut self, demand: &Demand, terms: &[Term], frame: &mut Frame) -> Expr {
        let values = sequence(terms.iter().map(|term| self.term(term, frame)).collect());
        let data_type = self.schema[demand.feature].data_type();
        let Some(data_type) = data_type.filter(|&id| !matches!(self.schema[id].kind, DataKind::String | DataKind::Any))
        else {
            return values;
        };
        let each = frame.temporary();
        let read = || Expr::local(each, Span::NONE);
        let of_type = |ty: Type| build::type_value(ty.into(), Span::NONE);
        let stored = match self.schema[data_type].kind {
            DataKind::Float => {
                let ty = Type { classifier: Some(Classifier::Data(data_type)), ..built_in_type("Real") };
                Expr::op(&TO_STORED, [read(), of_type(ty)], Span::NONE)
            }
            _ => read(),
        };
        let is_text =
            Condition { test: call("oclIsKindOf", [read(), of_type(built_in_type("String"))]), strict: false };
        let converted = Expr::if_else(is_text, beyond("a string that must be converted"), stored, Span::NONE);
        over(values, each, converted, &COLLECT)
    }

    fn term(&mut self, term: &Term, frame: &mut Frame) -> Expr {
        match term {
            Term::Constant(datum) => {
                constant((READING.convert)(self.schema, datum.clone()).to_datum().unwrap_or_default())
            }
            Term::Named(variable) => frame.read(self.variable(*variable)),
            Term::Formula(formula) => apply(&self.formula(formula), &mut |variable| frame.read(variable)),
            Term::Elsewhere(_) => beyond("an object of another file"),
        }
    }
}

fn has_formula(demand: &Demand) -> bool {
    demand.terms.iter().any(|term| matches!(term, Term::Formula(_)))
}

fn is_same(a: &Term, b: &Term) -> bool {
    match (a, b) {
        (Term::Constant(a), Term::Constant(b)) => a == b,
        (Term::Named(a), Term::Named(b)) => a == b,
        _ => false,
    }
}

fn count(count: usize) -> Expr {
    constant(i32::try_from(count).unwrap_or(i32::MAX))
}

fn over(source: Expr, element: Local, body: Expr, finish: &'static Op) -> Expr {
    build::iteration(source, element, body, IterationKind::Map { stop: None, finish }, Span::NONE)
}

fn beyond(what: &str) -> Expr {
    let diagnostic = Diagnostic::plain(format!("a search cannot look for {what}"));
    Expr::fail(Fault::new(FaultKind::Unsupported, diagnostic), Span::NONE)
}
