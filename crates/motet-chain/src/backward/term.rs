//! Conditions on the attributes of a graph's nodes.

use std::rc::Rc;

use motet_model::{DataKind, DataTypeId, Datum, FeatureId, Schema};

/// A feature of a node.
pub type Slot = (usize, FeatureId);

/// It means the same in every language. An operation on null gives null.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Constant(Datum),
    Attribute(Slot),
    /// With the number of its nodes.
    Applied(Operator, Rc<[Term]>, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Not,
    And,
    Or,
    If,
    Equal,
    Less,
    AtMost,
    Plus,
    Minus,
    Times,
    Div,
    Mod,
    Min,
    Max,
    Abs,
    Concat,
    Size,
    StartsWith,
    EndsWith,
    Upper,
    Lower,
    ToInteger,
    ToText,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Null,
    Bool,
    Int,
    Text,
    /// Compared, but never computed with.
    Real,
    Enum(DataTypeId),
    /// Only ever copied.
    Other(DataKind),
}

use Operator::*;

impl Sort {
    pub fn of(schema: &Schema, attribute: FeatureId) -> Sort {
        let Some(data_type) = schema[attribute].data_type() else { return Sort::Null };
        match schema[data_type].kind {
            DataKind::Bool => Sort::Bool,
            DataKind::Int => Sort::Int,
            DataKind::String => Sort::Text,
            DataKind::Double => Sort::Real,
            DataKind::Enum => Sort::Enum(data_type),
            other => Sort::Other(other),
        }
    }
}

impl Term {
    pub const NULL: Term = Term::Constant(Datum::Null);

    pub fn of(value: impl Into<Datum>) -> Term {
        Term::Constant(value.into())
    }

    pub fn apply<const N: usize>(operator: Operator, args: [Term; N]) -> Term {
        Term::build(operator, args.into())
    }

    fn build(operator: Operator, args: Vec<Term>) -> Term {
        simpler(operator, &args).unwrap_or_else(|| {
            let size = args.iter().map(Term::size).fold(1, usize::saturating_add);
            Term::Applied(operator, args.into(), size)
        })
    }

    /// The term if `truth`, else its negation.
    pub fn is(self, truth: bool) -> Term {
        if truth { self } else { Term::apply(Not, [self]) }
    }

    pub fn equals(self, other: Term) -> Term {
        Term::apply(Equal, [self, other])
    }

    pub fn all(terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(Term::of(true), |all, term| Term::apply(And, [all, term]))
    }

    pub fn any(terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(Term::of(false), |any, term| Term::apply(Or, [any, term]))
    }

    /// How many of the terms hold.
    pub fn count(terms: impl IntoIterator<Item = Term>) -> Term {
        let ones = terms.into_iter().map(|term| Term::apply(If, [term, Term::of(1), Term::of(0)]));
        ones.fold(Term::of(0), |sum, one| Term::apply(Plus, [sum, one]))
    }

    pub fn size(&self) -> usize {
        if let Term::Applied(.., size) = self { *size } else { 1 }
    }

    pub fn constant(&self) -> Option<&Datum> {
        if let Term::Constant(datum) = self { Some(datum) } else { None }
    }

    pub fn truth(&self) -> Option<bool> {
        if let Term::Constant(Datum::Bool(truth)) = self { Some(*truth) } else { None }
    }

    pub fn parts(&self) -> Option<(Operator, &[Term])> {
        if let Term::Applied(operator, args, _) = self { Some((*operator, args)) } else { None }
    }

    pub fn sort(&self, schema: &Schema) -> Sort {
        match self {
            Term::Attribute((_, feature)) => Sort::of(schema, *feature),
            Term::Constant(Datum::Null) => Sort::Null,
            Term::Constant(Datum::Bool(_)) => Sort::Bool,
            Term::Constant(Datum::Int(_)) => Sort::Int,
            Term::Constant(Datum::Str(_)) => Sort::Text,
            Term::Constant(Datum::Double(_)) => Sort::Real,
            Term::Constant(Datum::Enum(literal)) => Sort::Enum(schema[*literal].enumeration),
            Term::Constant(Datum::Long(_)) => Sort::Other(DataKind::Long),
            Term::Constant(Datum::Float(_)) => Sort::Other(DataKind::Float),
            Term::Constant(_) => Sort::Other(DataKind::Any),
            Term::Applied(If, args, _) => args[if args[1] == Term::NULL { 2 } else { 1 }].sort(schema),
            Term::Applied(Not | And | Or | Equal | Less | AtMost | StartsWith | EndsWith, ..) => Sort::Bool,
            Term::Applied(Concat | Upper | Lower | ToText, ..) => Sort::Text,
            Term::Applied(..) => Sort::Int,
        }
    }

    /// Rebuilds the term from its leaves up. `change` is given each part as rebuilt so far.
    pub fn rewritten(&self, change: &mut impl FnMut(Term) -> Term) -> Term {
        let rebuilt = match self.parts() {
            Some((operator, args)) => Term::build(operator, args.iter().map(|arg| arg.rewritten(change)).collect()),
            None => self.clone(),
        };
        change(rebuilt)
    }

    pub fn substituted(&self, value_of: impl Fn(Slot) -> Option<Term>) -> Term {
        self.rewritten(&mut |term| if let Term::Attribute(slot) = term { value_of(slot).unwrap_or(term) } else { term })
    }

    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Term)) {
        visit(self);
        self.parts().into_iter().flat_map(|(_, args)| args).for_each(|arg| arg.walk(visit));
    }

    /// For `f(x) = constant`, an equation on `x` that is enough for it.
    pub fn inverted(&self) -> Option<Term> {
        let (Equal, [left, Term::Constant(wanted)]) = self.parts()? else { return None };
        let (operator, args) = left.parts()?;
        let (unknown, known, is_first) = match args {
            [unknown, Term::Constant(known)] => (unknown, known, true),
            [Term::Constant(known), unknown] => (unknown, known, false),
            _ => return None,
        };
        let solution = match (operator, known, wanted) {
            (Plus, Datum::Int(known), Datum::Int(wanted)) => wanted.checked_sub(*known).map(Term::of),
            (Minus, Datum::Int(known), Datum::Int(wanted)) if is_first => wanted.checked_add(*known).map(Term::of),
            (Minus, Datum::Int(known), Datum::Int(wanted)) => known.checked_sub(*wanted).map(Term::of),
            (Times, Datum::Int(known), Datum::Int(wanted)) => {
                (wanted.checked_rem(*known)? == 0).then(|| Term::of(wanted / known))
            }
            (Concat, Datum::Str(known), Datum::Str(wanted)) if is_first => wanted.strip_suffix(&**known).map(Term::of),
            (Concat, Datum::Str(known), Datum::Str(wanted)) => wanted.strip_prefix(&**known).map(Term::of),
            _ => return None,
        };
        Some(solution.map_or(Term::of(false), |solution| unknown.clone().equals(solution)))
    }
}

fn simpler(operator: Operator, args: &[Term]) -> Option<Term> {
    let is = |term: &Term, number: i32| term.constant() == Some(&Datum::Int(number));
    Some(match (operator, args) {
        (If, [condition, then, otherwise]) => match (condition.truth(), then.truth(), otherwise.truth()) {
            (Some(truth), ..) => if truth { then } else { otherwise }.clone(),
            _ if then == otherwise => then.clone(),
            (_, Some(truth), _) => connected(truth, condition.clone().is(truth), otherwise)?,
            (.., Some(truth)) => connected(truth, condition.clone().is(!truth), then)?,
            _ => return None,
        },
        (And | Or, [left, right]) => match (left.truth(), right.truth()) {
            (Some(truth), _) => if truth == (operator == Or) { left } else { right }.clone(),
            (_, Some(truth)) => if truth == (operator == Or) { right } else { left }.clone(),
            _ => return (left == right).then(|| left.clone()),
        },
        _ if args.iter().all(|arg| arg.constant().is_some()) => {
            let data: Vec<_> = args.iter().filter_map(Term::constant).collect();
            Term::Constant(folded(operator, &data).unwrap_or_default())
        }
        (Not, [Term::Applied(Not, inner, _)]) => inner[0].clone(),
        (Equal | AtMost, [left, right]) if left == right => Term::of(true),
        (Less, [left, right]) if left == right => Term::of(false),
        (Equal, [left @ Term::Constant(_), right]) => right.clone().equals(left.clone()),
        (Equal, [Term::Applied(If, parts, _), wanted @ Term::Constant(_)])
            if *wanted == Term::NULL || parts[1..].iter().any(|part| part.constant().is_some()) =>
        {
            let [then, otherwise] = [1, 2].map(|branch| parts[branch].clone().equals(wanted.clone()));
            Term::apply(If, [parts[0].clone(), then, otherwise])
        }
        // What an operation is applied to has been required to be defined.
        (Equal, [Term::Applied(..), Term::Constant(Datum::Null)]) => Term::of(false),
        (Equal, [left @ Term::Applied(inner, ..), Term::Constant(Datum::Bool(truth))]) if *inner != If => {
            left.clone().is(*truth)
        }
        (Plus | Minus, [left, zero]) | (Plus, [zero, left]) if is(zero, 0) => left.clone(),
        (Times | Div, [left, one]) | (Times, [one, left]) if is(one, 1) => left.clone(),
        (Plus, [Term::Applied(Plus, inner, _), last @ Term::Constant(_)]) if inner[1].constant().is_some() => {
            Term::apply(Plus, [inner[0].clone(), Term::apply(Plus, [inner[1].clone(), last.clone()])])
        }
        (StartsWith, [Term::Applied(Concat, parts, _), Term::Constant(Datum::Str(prefix))]) => {
            let known = parts[0].constant()?.as_str()?;
            match prefix.strip_prefix(known).filter(|rest| !rest.is_empty()) {
                Some(rest) => Term::apply(StartsWith, [parts[1].clone(), Term::of(rest)]),
                None => Term::of(known.starts_with(&**prefix)),
            }
        }
        _ => return None,
    })
}

/// A disjunction, or else a conjunction. None where `rest` may be null, which no connective takes.
fn connected(is_disjunction: bool, first: Term, rest: &Term) -> Option<Term> {
    let is_defined = rest.truth().is_some() || rest.parts().is_some_and(|(operator, _)| operator != If);
    is_defined.then(|| Term::apply(if is_disjunction { Or } else { And }, [first, rest.clone()]))
}

fn folded(operator: Operator, args: &[&Datum]) -> Option<Datum> {
    use Datum::{Bool, Double, Int, Str};
    Some(match (operator, args) {
        (Equal, [Double(left), Double(right)]) => Bool(left == right),
        (Equal, [left, right]) => Bool(left == right),
        (Not, [Bool(truth)]) => Bool(!truth),
        (Less, [Double(left), Double(right)]) => Bool(left < right),
        (AtMost, [Double(left), Double(right)]) => Bool(left <= right),
        (Abs, [Int(number)]) => Int(number.checked_abs()?),
        (ToText, [Int(number)]) => number.to_string().into(),
        (_, [Int(left), Int(right)]) => match operator {
            Less => Bool(left < right),
            AtMost => Bool(left <= right),
            Plus => Int(left.checked_add(*right)?),
            Minus => Int(left.checked_sub(*right)?),
            Times => Int(left.checked_mul(*right)?),
            Div => Int(left.checked_div(*right)?),
            Mod => Int(left.checked_rem(*right)?),
            Min => Int(*left.min(right)),
            Max => Int(*left.max(right)),
            _ => return None,
        },
        (Concat, [Str(left), Str(right)]) => format!("{left}{right}").into(),
        (StartsWith, [Str(text), Str(part)]) => Bool(text.starts_with(&**part)),
        (EndsWith, [Str(text), Str(part)]) => Bool(text.ends_with(&**part)),
        (Size, [Str(text)]) => Int(text.encode_utf16().count().try_into().ok()?),
        (Upper, [Str(text)]) => text.to_uppercase().into(),
        (Lower, [Str(text)]) => text.to_lowercase().into(),
        (ToInteger, [Str(text)]) => Int(text.parse().ok()?),
        _ => return None,
    })
}
