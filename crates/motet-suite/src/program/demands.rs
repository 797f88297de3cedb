//! A test's clauses as the solver sees them.

use std::sync::Arc;

use motet_ir::{Equality, Function, Query, Value};
use motet_model::ObjectId;
use motet_search::solve::{Encoding, Lit, Sym, TooLarge};

use super::member::{in_ocl, result_in_ocl};
use super::oracle::{Expectation, Oracle};
use crate::search::bind;

pub(super) struct Demands<'a> {
    oracle: &'a Oracle<'a>,
    named: Vec<Value>,
    all: Vec<Demand<'a>>,
}

enum Demand<'a> {
    Holds(Arc<Function>),
    HoldsOfResult(&'a motet_ocl::syntax::Expr),
    /// With whether there must be a match.
    Matches(Box<Query>, bool),
    Prints(&'a str),
    /// A clause that the solver cannot follow. It can still find an input that breaks another.
    Other(&'static str),
}

impl<'a> Demands<'a> {
    pub fn new(oracle: &'a Oracle<'a>, named: &[ObjectId]) -> Self {
        let demand = |(expectation, _): &'a (Expectation, _)| match expectation {
            Expectation::Holds(assertion) => Demand::Holds(bind(&assertion.function, named)),
            Expectation::HoldsOfResult(expr) => Demand::HoldsOfResult(expr),
            Expectation::Has(pattern, models) | Expectation::Lacks(pattern, models) => {
                let query = pattern.lower(oracle.stage.scope(models, &oracle.names));
                Demand::Matches(query.into(), matches!(expectation, Expectation::Has(..)))
            }
            Expectation::Printed(text) => Demand::Prints(&text.text),
            Expectation::HoldsOfText(_) => Demand::Other("generated text"),
            Expectation::File(..) => Demand::Other("`expect file`"),
            _ => Demand::Other("`expect exactly`"),
        };
        let all = oracle.expectations.iter().map(demand).collect();
        Demands { oracle, named: named.iter().copied().map(Value::from).collect(), all }
    }

    pub fn code(&self) -> Vec<Arc<Function>> {
        let shared = self.oracle.stage.domain.definitions.unit().functions.len();
        let code = self.all.iter().flat_map(|demand| match demand {
            Demand::Holds(function) => std::slice::from_ref(function),
            Demand::Matches(query, _) => &query.unit.functions[shared..],
            _ => &[],
        });
        code.cloned().collect()
    }

    pub fn may_fail(&self, encoding: &mut Encoding) -> Result<Lit, TooLarge> {
        let (fails, succeeds) = (encoding.fails(), encoding.succeeds());
        if !self.oracle.errors.is_empty() {
            if !self.all.is_empty() || self.oracle.errors.iter().any(|part| !part.text.is_empty()) {
                encoding.cannot_follow("what an error says or leaves behind", fails);
            }
            return Ok(succeeds);
        }
        let mut ways = vec![fails];
        if self.oracle.allowed.is_some() {
            ways.extend(encoding.flaws()?.into_iter().map(|(_, is_flawed)| is_flawed));
        }
        for demand in &self.all {
            let is_met = self.is_met(demand, encoding)?;
            ways.push(encoding.logic().and(succeeds, !is_met));
        }
        Ok(encoding.logic().any(ways))
    }

    fn is_met(&self, demand: &Demand, encoding: &mut Encoding) -> Result<Lit, TooLarge> {
        match demand {
            Demand::Holds(function) => encoding.holds(self.oracle.stage.domain.definitions.unit(), function, &[]),
            Demand::HoldsOfResult(expr) => self.holds_of_result(expr, encoding),
            Demand::Matches(query, truth) => {
                Ok(encoding.holds(&query.unit, &query.unit[query.whole], &self.named)?.is(*truth))
            }
            Demand::Prints(text) => {
                let (printed, is_untold) = encoding.evaluator.printed();
                encoding.cannot_follow("the printing of an object or a collection", is_untold);
                let logic = encoding.logic();
                // The test may leave out the last line end.
                let endings = if text.ends_with('\n') { &[""][..] } else { &["", "\n"] };
                Ok(endings.iter().fold(Lit::FALSE, |any, ending| {
                    let expected = logic.text(&format!("{text}{ending}"));
                    let is_it = logic.equal(printed, expected);
                    logic.or(any, is_it)
                }))
            }
            Demand::Other(clause) => {
                encoding.cannot_follow(clause, Lit::TRUE);
                Ok(Lit::TRUE)
            }
        }
    }

    /// The assertion is compiled for each type that the result may have.
    fn holds_of_result(&self, expr: &motet_ocl::syntax::Expr, encoding: &mut Encoding) -> Result<Lit, TooLarge> {
        let domain = self.oracle.stage.domain;
        let result = encoding.evaluator.converted(&encoding.result, Equality::Ocl, &|it| in_ocl(&domain.schema, it))?;
        let mut ways = Vec::new();
        for alternative in encoding.evaluator.alternatives(&result) {
            let ty = result_in_ocl(&alternative.example, &encoding.evaluator.universe.store).1;
            let Ok(assertion) = self.oracle.assertion_about(expr, ty) else { continue };
            let known = std::iter::once(Value::Null).chain(self.named.iter().cloned()).map(Sym::known);
            let (unit, args) = (domain.definitions.unit(), known.chain([alternative.value]).collect());
            let (holds, doubt) = encoding.evaluator.condition_on(unit, &assertion.function, args, &encoding.models)?;
            let [holds, doubt] = [holds, doubt].map(|lit| encoding.logic().and(alternative.holds, lit));
            encoding.doubt_if(doubt);
            ways.push(holds);
        }
        Ok(encoding.logic().any(ways))
    }
}
