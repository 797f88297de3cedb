//! Arithmetic on integers, and the other things that its signs are used for.

use motet_finder::{Form, Term};
use motet_ir::{Op, Value};

use super::Meant;
use super::lists::Query;
use crate::Evaluator;
use crate::value::{Item, Sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Negate,
    Abs,
    /// The greatest if true, else the least.
    Extreme(bool),
}

impl Arithmetic {
    pub fn named(name: &str, operands: usize) -> Option<Self> {
        Some(match name {
            "+" | "plus" | "concat" => Arithmetic::Add,
            "-" if operands == 1 => Arithmetic::Negate,
            "-" | "minus" => Arithmetic::Subtract,
            "*" | "times" => Arithmetic::Multiply,
            "/" | "divide" | "div" => Arithmetic::Divide,
            "mod" => Arithmetic::Remainder,
            "negate" => Arithmetic::Negate,
            "abs" => Arithmetic::Abs,
            "max" | "min" => Arithmetic::Extreme(name == "max"),
            _ => return None,
        })
    }
}

impl Evaluator<'_> {
    /// An integer as an operation's language holds it: OCL's have no bound, and the others' wrap as Java's do.
    pub(super) fn integer(&mut self, op: &Op, form: Form, term: Term) -> Sym {
        let (least, most) = self.logic().range(term);
        let (form, term) = match form {
            _ if op.name.starts_with("ocl::") && op.short_name() != "toStored" => {
                (if i32::try_from(least).and(i32::try_from(most)).is_ok() { Form::Int } else { Form::BigInt }, term)
            }
            Form::Int => (form, self.logic().wrap(32, term)),
            Form::Long => (form, self.logic().wrap(64, term)),
            _ => (form, term),
        };
        match self.item(form, term) {
            Item::Known(Value::BigInt(number)) => {
                Sym::known(motet_ir::library::ocl::numbers::big_integer(number.as_ref().clone()))
            }
            item => item.into(),
        }
    }

    pub(super) fn calculate(&mut self, op: &'static Op, arithmetic: Arithmetic, args: &[Item]) -> Meant {
        match (arithmetic, args) {
            (Arithmetic::Add, [first, ..]) if first.is_collection() && op.short_name() == "concat" => {
                return self.query(op, Query::Joins, args);
            }
            (Arithmetic::Extreme(greatest), [only]) if only.is_collection() => {
                return self.query(op, Query::Extreme(greatest), args);
            }
            (Arithmetic::Extreme(_), [first, _]) if first.is_collection() => return Ok(None),
            _ => {}
        }
        let example = self.probe(op, args);
        match (&example, arithmetic) {
            (Ok(Value::Str(_)), Arithmetic::Add) => return self.concatenate(op, args),
            (Ok(Value::Collection(_)), Arithmetic::Add) => return self.query(op, Query::Union, args),
            (Ok(Value::Collection(_)), Arithmetic::Subtract) => return self.query(op, Query::Keeps(false), args),
            (Ok(_), Arithmetic::Negate) if !args[0].is_number() => return Ok(Some(args[0].clone().into())),
            (Err(_), _) => return self.accept(op, example, &Vec::new()).map(Some),
            _ if !args.iter().all(Item::is_number) => return self.accept(op, example, &Vec::new()).map(Some),
            _ => {}
        }
        let form = example.ok().and_then(|example| Item::Known(example).form()).filter(|form| form.is_integer());
        let terms = args.iter().map(|item| self.term(item).filter(|(form, _)| form.is_integer()).map(|(_, term)| term));
        let Some((terms, form)) = terms.collect::<Option<Vec<_>>>().zip(form) else { return Ok(None) };
        let (a, b) = (terms[0], terms[terms.len() - 1]);
        let logic = &mut self.universe.logic;
        let zero = logic.int(0);
        let result = match arithmetic {
            Arithmetic::Add => logic.sum(&[(a, 1), (b, 1)]),
            Arithmetic::Subtract => logic.sum(&[(a, 1), (b, -1)]),
            Arithmetic::Multiply => logic.product(a, b),
            Arithmetic::Divide => logic.quotient(a, b),
            Arithmetic::Remainder => logic.remainder(a, b),
            Arithmetic::Negate => logic.sum(&[(a, -1)]),
            Arithmetic::Abs => {
                let (is_negative, negated) = (logic.less(a, zero), logic.sum(&[(a, -1)]));
                logic.either(is_negative, negated, a)
            }
            Arithmetic::Extreme(greatest) => {
                let is_less = logic.less(a, b);
                logic.either(is_less.is(greatest), b, a)
            }
        };
        if logic.is_huge(result) {
            return self.give_up("arithmetic on very large numbers").map(Some);
        }
        if matches!(arithmetic, Arithmetic::Divide | Arithmetic::Remainder) {
            let by_zero = logic.equal(b, zero);
            self.fail_if(by_zero);
        }
        Ok(Some(self.integer(op, form, result)))
    }
}
