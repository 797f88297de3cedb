//! Whether any model can have a precondition.

use motet_base::Result;
use motet_finder::{Lit, Logic, Solution};
use motet_model::{Datum, Schema, Store};
use motet_notation::{Draft, Pattern, Scanner, Scope};
use motet_search::solve::{Answer, Encoding, Solver};
use motet_search::{Options, Space};
use rustc_hash::FxHashMap;

use super::goal::Goal;
use super::term::{Operator, Sort, Term};

/// The solver's work for the conditions of one precondition, and for a whole model that has it.
const CONDITIONS_WORK: u64 = 60_000;
const MODEL_WORK: u64 = 100_000;
const MODEL_SIZE: usize = 60_000;
/// No model is sought for a precondition with more objects.
const MOST_OBJECTS: usize = 8;

/// Whether the solver shows that no values meet the conditions on attributes.
pub fn is_contradictory(schema: &std::sync::Arc<Schema>, goal: &Goal) -> bool {
    let mut encoder = Encoder { logic: Logic::new(schema.clone()), schema, known: FxHashMap::default() };
    let all: Vec<_> = goal.terms.iter().map(|term| encoder.encode(term).truth).collect();
    let mut work = CONDITIONS_WORK;
    let solution = encoder.logic.solve(&all, &mut work);
    let is_missing =
        |demand: &super::goal::Demand| !demand.is_open && demand.items.len() < schema[demand.slot.1].lower as usize;
    matches!(solution, Solution::None(_)) || goal.demands.iter().any(is_missing)
}

/// A valid model that has a precondition, given as its text.
pub fn model(space: &Space, scope: Scope, goal: &Goal, text: &str) -> Result<Answer> {
    let source = scope.world.add("<precondition>", format!("{{\n{text}}}"));
    let block = Scanner::new(&source, scope.world.limits).block()?;
    let pattern = Pattern::new(Draft::new(&[&block])?.unmarked()?.resolve(scope)?, &space.definitions)?;
    if goal.nodes.len() > MOST_OBJECTS {
        return Ok(Answer::Unknown("it is large".into()));
    }
    let query = pattern.lower(scope);
    let alike = |class| goal.nodes.iter().filter(|node| node.classes.contains(class)).count();
    let most_alike = goal.nodes.iter().flat_map(|node| node.classes.iter()).map(alike).max().unwrap_or(0);
    let options = Options { scope: most_alike + 1, ..Options::default() };
    let mut solver = Solver::new(space, &options);
    (solver.effort.work, solver.effort.size) = (MODEL_WORK, MODEL_SIZE);
    let has_it = |encoding: &mut Encoding| encoding.holds(&query.unit, &query.unit[query.whole], &[]);
    Ok(solver.solve(&has_it, &mut |model: &Store| space.is_valid(&mut model.clone())))
}

/// A term in the solver's logic. A Boolean has only its `truth`, and any other term only its `value`.
#[derive(Clone, Copy)]
struct Encoded {
    is_null: Lit,
    truth: Lit,
    value: motet_finder::Term,
}

struct Encoder<'a> {
    logic: Logic,
    schema: &'a Schema,
    known: FxHashMap<Term, Encoded>,
}

impl Encoder<'_> {
    fn encode(&mut self, term: &Term) -> Encoded {
        if let Some(&known) = self.known.get(term) {
            return known;
        }
        let mut encoded = Encoded { is_null: Lit::FALSE, truth: Lit::FALSE, value: self.logic.int(0) };
        match term {
            Term::Constant(Datum::Null) => encoded.is_null = Lit::TRUE,
            Term::Constant(Datum::Bool(truth)) => encoded.truth = Lit::TRUE.is(*truth),
            Term::Constant(Datum::Int(number)) => encoded.value = self.logic.int((*number).into()),
            Term::Constant(Datum::Str(text)) => encoded.value = self.logic.text(text),
            Term::Constant(Datum::Enum(literal)) => encoded.value = self.logic.int(literal.index() as i128),
            Term::Constant(_) => {}
            Term::Attribute((_, feature)) => {
                let data_type = self.schema[*feature].data_type().map(|id| &self.schema[id]);
                if data_type.is_some_and(|data_type| data_type.default().is_null()) {
                    encoded.is_null = self.logic.variable();
                }
                let literals = data_type.iter().flat_map(|data_type| &data_type.literals).map(|it| it.index() as i128);
                match (term.sort(self.schema), literals.clone().min().zip(literals.max())) {
                    (Sort::Bool, _) => encoded.truth = self.logic.variable(),
                    (Sort::Text, _) => encoded.value = self.logic.unknown_text(),
                    (_, Some((least, most))) => encoded.value = self.logic.unknown_int(least, most, least),
                    _ => encoded.value = self.logic.unknown_int(i32::MIN.into(), i32::MAX.into(), 0),
                }
            }
            Term::Applied(operator, args, _) => self.apply(*operator, args, &mut encoded),
        }
        self.known.insert(term.clone(), encoded);
        encoded
    }

    fn apply(&mut self, operator: Operator, args: &[Term], encoded: &mut Encoded) {
        use Operator::*;
        let parts: Vec<_> = args.iter().map(|arg| self.encode(arg)).collect();
        let (first, last, logic) = (parts[0], parts[parts.len() - 1], &mut self.logic);
        let (a, b, sort) = (first.value, last.value, args[0].sort(self.schema));
        let has_null = args.contains(&Term::NULL);
        match operator {
            Not => encoded.truth = !first.truth,
            And => encoded.truth = logic.and(first.truth, last.truth),
            Or => encoded.truth = logic.or(first.truth, last.truth),
            If => {
                encoded.is_null = logic.choose(first.truth, parts[1].is_null, last.is_null);
                encoded.truth = logic.choose(first.truth, parts[1].truth, last.truth);
                let defined = if args[1] == Term::NULL { b } else { parts[1].value };
                encoded.value = if has_null { defined } else { logic.either(first.truth, parts[1].value, b) };
            }
            Equal if has_null => encoded.truth = logic.and(first.is_null, last.is_null),
            // An operation on null is ruled out by another condition, and its operand has no value of the right sort.
            _ if has_null => {
                encoded.value =
                    if matches!(operator, Concat | Upper | Lower | ToText) { logic.text("") } else { encoded.value }
            }
            Equal | Less | AtMost if matches!(sort, Sort::Real | Sort::Other(_)) => encoded.truth = logic.variable(),
            Equal => {
                let same = if sort == Sort::Bool { logic.same(first.truth, last.truth) } else { logic.equal(a, b) };
                let same = logic.and(same, !last.is_null);
                encoded.truth = logic.choose(first.is_null, last.is_null, same);
            }
            Less => encoded.truth = logic.less(a, b),
            AtMost => encoded.truth = !logic.less(b, a),
            Plus => encoded.value = logic.sum(&[(a, 1), (b, 1)]),
            Minus => encoded.value = logic.sum(&[(a, 1), (b, -1)]),
            Times if logic.is_huge(a) || logic.is_huge(b) => {
                encoded.value = logic.unknown_int(i32::MIN.into(), i32::MAX.into(), 0)
            }
            Times => encoded.value = logic.product(a, b),
            Div => encoded.value = logic.quotient(a, b),
            Mod => encoded.value = logic.remainder(a, b),
            Min | Max | Abs => {
                let b = if operator == Abs { logic.sum(&[(a, -1)]) } else { b };
                let is_less = logic.less(a, b);
                encoded.value = logic.either(is_less.is(operator == Min), a, b);
            }
            Concat => encoded.value = logic.concat(&[a, b]),
            Size => encoded.value = logic.length(a),
            StartsWith => encoded.truth = logic.starts_with(a, b),
            EndsWith => encoded.truth = logic.ends_with(a, b),
            Upper | Lower => encoded.value = logic.cased(operator == Upper, a),
            ToText => encoded.value = logic.digits(a),
            ToInteger => {
                let (is_numeral, number) = logic.numeral(a);
                logic.require(is_numeral);
                encoded.value = number;
            }
        }
    }
}
