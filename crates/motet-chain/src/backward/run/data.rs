//! Library operations on the values of attributes, as terms.

use motet_ir::{Op, Value};
use motet_model::{DataTypeId, Datum};

use super::{Flow, Run, Symbolic, symbolic};
use crate::backward::term::Operator::*;
use crate::backward::term::{Sort, Term};

/// A numeral within this bound is an integer in every language.
const LARGEST_NUMERAL: i32 = 999_999_999;

impl Run<'_> {
    /// The term of a value that a slot could hold, other than an object.
    pub fn term(&self, value: &Value) -> Option<Term> {
        match symbolic(value) {
            Some(Symbolic::Data(term)) => Some(term.clone()),
            _ => value.to_datum().filter(|datum| datum.as_object().is_none()).map(Term::Constant),
        }
    }

    /// Whether a term is null, as far as the metamodel leaves that open.
    pub fn is_null(&self, term: &Term) -> Term {
        self.as_defined(&term.clone().equals(Term::NULL))
    }

    /// A term without the tests for null that the metamodel settles.
    pub fn as_defined(&self, term: &Term) -> Term {
        term.rewritten(&mut |part| match part.parts() {
            Some((Equal, [Term::Attribute((_, feature)), Term::Constant(Datum::Null)])) => {
                let feature = &self.schema[*feature];
                let has_no_null =
                    feature.data_type().map(|id| &self.schema[id]).is_some_and(|ty| !ty.default().is_null());
                let is_required = feature.lower > 0 && self.crossing.reads_valid_input;
                if has_no_null || is_required { Term::of(false) } else { part }
            }
            _ => part,
        })
    }

    pub(super) fn define(&mut self, term: &Term) -> Flow<()> {
        self.require(&self.is_null(term).is(false))
    }

    /// The literal of an enumeration that ATL means by a symbol.
    pub(super) fn literal(&self, enumeration: DataTypeId, text: &str) -> Option<Term> {
        let mut literals = self.schema[enumeration].literals.iter().copied();
        literals.find(|&literal| self.schema[literal].text == text).map(Term::of)
    }

    /// What an operation gives, if it is one on data and some operand is unknown.
    pub(super) fn on_data(&mut self, op: &Op, args: &[Value]) -> Flow<Option<Term>> {
        let name = op.short_name();
        if let Some(Value::Collection(all)) = args.first() {
            let is_known =
                matches!(name, "sum" | "includes" | "excludes") && args.iter().any(|arg| self.holds_data(arg));
            let terms = || all.items().iter().chain(&args[1..]).map(|item| self.term(item)).collect::<Option<Vec<_>>>();
            return is_known.then(terms).flatten().map_or(Ok(None), |terms| self.on_all(name, &terms));
        }
        if !args.iter().any(|arg| matches!(symbolic(arg), Some(Symbolic::Data(_)))) {
            return Ok(None);
        }
        let sorts: Vec<_> = args.iter().filter_map(|arg| Some(self.term(arg)?.sort(self.schema))).collect();
        let operand = |arg: &Value| match (arg, sorts.as_slice()) {
            (Value::Symbol(text), &[Sort::Enum(enumeration)]) => self.literal(enumeration, text),
            (Value::Int(number), _) if sorts.contains(&Sort::Real) => Some(Term::of(f64::from(*number))),
            _ => self.term(arg),
        };
        let Some(terms) = args.iter().map(operand).collect::<Option<Vec<_>>>() else { return Ok(None) };
        let sorts: Vec<_> = terms.iter().map(|term| term.sort(self.schema)).collect();
        match (name, terms.as_slice()) {
            ("oclIsUndefined" | "isNull", [only]) => return Ok(Some(self.is_null(only))),
            ("isDefined" | "isUndefined", [only]) => {
                let is_empty = (sorts[0] == Sort::Text).then(|| only.clone().equals(Term::of("")));
                return Ok(Some(Term::any([self.is_null(only)].into_iter().chain(is_empty)).is(name == "isUndefined")));
            }
            ("equal" | "=" | "notEqual" | "unequal" | "<>", [left, right]) => {
                return Ok(self.equality(op, left, right)?.map(|same| same.is(matches!(name, "equal" | "="))));
            }
            _ => {}
        }
        let Some(term) = defined(op, &sorts, &terms) else { return Ok(None) };
        terms.iter().try_for_each(|term| self.define(term))?;
        match term.parts() {
            Some((Div | Mod, [_, divisor])) => self.require(&divisor.clone().equals(Term::of(0)).is(false))?,
            Some((ToInteger, _)) => {
                self.require(&Term::apply(AtMost, [Term::apply(Abs, [term.clone()]), Term::of(LARGEST_NUMERAL)]))?
            }
            _ => {}
        }
        Ok(Some(term))
    }

    fn equality(&mut self, op: &Op, left: &Term, right: &Term) -> Flow<Option<Term>> {
        let sorts = [left, right].map(|term| term.sort(self.schema));
        // In ATL a number cannot be compared with an undefined value.
        if op.name == "atl::equal" && matches!(sorts[0], Sort::Int | Sort::Real | Sort::Other(_)) {
            self.define(right)?;
        }
        Ok(match sorts {
            [Sort::Null, _] => Some(self.is_null(right)),
            [_, Sort::Null] => Some(self.is_null(left)),
            [Sort::Other(_), _] => None,
            // ATL's `<>` tells 1 from 1.0.
            [Sort::Real, _] if op.name == "atl::notEqual" => None,
            [left_sort, right_sort] => (left_sort == right_sort).then(|| left.clone().equals(right.clone())),
        })
    }

    /// The `sum` of some integers, or whether the last of some integers or strings is among the others.
    fn on_all(&mut self, name: &str, terms: &[Term]) -> Flow<Option<Term>> {
        let are_all = |sort| terms.iter().all(|term| term.sort(self.schema) == sort);
        Ok(match terms.split_last() {
            Some((last, others)) if name != "sum" && (are_all(Sort::Int) || are_all(Sort::Text)) => {
                Some(Term::any(others.iter().map(|other| last.clone().equals(other.clone()))).is(name == "includes"))
            }
            _ if are_all(Sort::Int) => {
                terms.iter().try_for_each(|term| self.define(term))?;
                terms.iter().cloned().reduce(|sum, term| Term::apply(Plus, [sum, term]))
            }
            _ => None,
        })
    }
}

/// What an operation gives on operands that are not null.
fn defined(op: &Op, sorts: &[Sort], terms: &[Term]) -> Option<Term> {
    use Sort::{Bool, Int, Real, Text};
    let (first, last) = (terms.first()?.clone(), terms.last()?.clone());
    let text = |term: Term, sort: Sort| if sort == Int { Term::apply(ToText, [term]) } else { term };
    let joins_numbers = matches!(op.name, "atl::plus" | "atl::concat" | "eol::plus");
    let operator = match (op.short_name(), sorts) {
        ("boolean", [Bool]) | ("toString" | "asString", [Text]) => return Some(first),
        ("not", [Bool]) => return Some(first.is(false)),
        ("implies", [Bool, Bool]) => return Some(Term::any([first.is(false), last])),
        ("xor", [Bool, Bool]) => return Some(first.equals(last).is(false)),
        ("greater" | ">", [Int, Int] | [Real, Real]) => return Some(Term::apply(Less, [last, first])),
        ("greaterOrEqual" | "atLeast" | ">=", [Int, Int] | [Real, Real]) => {
            return Some(Term::apply(AtMost, [last, first]));
        }
        ("negate" | "-", [Int]) if op.name != "atl::negate" => return Some(Term::apply(Minus, [Term::of(0), first])),
        ("plus" | "concat", [Text, Int]) if joins_numbers => {
            return Some(Term::apply(Concat, [first, text(last, Int)]));
        }
        ("and", [Bool, Bool]) => And,
        ("or", [Bool, Bool]) => Or,
        ("less" | "<", [Int, Int] | [Real, Real]) => Less,
        ("lessOrEqual" | "atMost" | "<=", [Int, Int] | [Real, Real]) => AtMost,
        ("plus" | "+", [Int, Int]) => Plus,
        ("minus" | "-", [Int, Int]) => Minus,
        ("times" | "*", [Int, Int]) => Times,
        ("div", [Int, Int]) => Div,
        ("mod", [Int, Int]) => Mod,
        ("min", [Int, Int]) => Min,
        ("max", [Int, Int]) => Max,
        ("abs", [Int]) => Abs,
        ("plus" | "+" | "concat", [Text, Text]) => Concat,
        ("startsWith", [Text, Text]) => StartsWith,
        ("endsWith", [Text, Text]) => EndsWith,
        // In EOL a string's `size` is that of a collection of one.
        ("size", [Text]) if op.name != "eol::size" => Size,
        ("length", [Text]) => Size,
        ("toUpper" | "toUpperCase", [Text]) => Upper,
        ("toLower" | "toLowerCase", [Text]) => Lower,
        ("toInteger" | "asInteger", [Text]) => ToInteger,
        ("toString" | "asString", [Int]) => ToText,
        _ => return None,
    };
    Some(if terms.len() == 1 { Term::apply(operator, [first]) } else { Term::apply(operator, [first, last]) })
}
