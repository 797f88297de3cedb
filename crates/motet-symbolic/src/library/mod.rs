//! Library operations on symbolic values.
//!
//! On known values an operation is simply run. Otherwise its meaning gives formulas. One that has no meaning here is
//! left free if its arguments are numbers and strings, and tried on every case if they are short lists.

mod aql;
mod changes;
mod compare;
mod finish;
mod lifting;
mod lists;
mod meaning;
mod models;
mod numbers;
mod positions;
mod printing;
mod tables;
mod text;
mod uml;
mod writes;

use motet_finder::{Form, Lit};
use motet_ir::{Effect, Op, Value};

pub(crate) use finish::Round;
use meaning::Meaning;
pub(crate) use meaning::Meanings;
pub(crate) use models::name_in;

use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::{Entries, Item, Sym};

/// The result, if the operation has its meaning for these arguments.
type Meant = Step<Option<Sym>>;

impl Evaluator<'_> {
    pub(crate) fn apply(&mut self, op: &'static Op, args: &[Sym]) -> Step {
        let site = self.run.site;
        // A literal takes its arguments whole, since their combinations would be too many.
        match self.meanings.of(op) {
            Meaning::Literal(skipped) => {
                let ty: Vec<_> = args[..skipped].iter().filter_map(|ty| Some(ty.0.first()?.1.clone())).collect();
                self.shaped_like(op, &ty, Entries::of(args[skipped..].iter().flat_map(|arg| arg.0.clone())))
            }
            Meaning::Table(tables::Lookup::Literal) => self.table_literal(op, args),
            Meaning::Writing(writing) => {
                if writing == crate::text::Writing::Egl {
                    self.note_writing();
                }
                self.writing(op, writing, args)
            }
            _ => self.cases(args, &mut |this, items| {
                this.run.site = site;
                this.apply_to(op, items)
            }),
        }
    }

    pub(crate) fn apply_to(&mut self, op: &'static Op, args: &[Item]) -> Step {
        let meaning = self.meanings.of(op);
        let shows_objects = matches!(meaning, Meaning::Text(_) | Meaning::Arithmetic(_) | Meaning::Writing(_));
        if op.effect == Effect::Pure
            && !(shows_objects && self.has_open_object(args))
            && let Some(result) = self.run_known(op, args)?
        {
            return Ok(result);
        }
        let meant = match (meaning, args) {
            (Meaning::ByKind, _) => self.by_kind(op, args)?,
            (Meaning::Passes, [first, ..]) => self.pass(op, first, args)?,
            (Meaning::IsDefined(truth), [only]) => Some(Sym::boolean(self.is_defined(only).is(truth))),
            (Meaning::IfUndefined, [value, other]) => {
                let is_defined = self.is_defined(value);
                Some(self.merge(is_defined, value.clone().into(), other.clone().into()))
            }
            (Meaning::Verdict, [Item::Table(parts), ..]) => {
                Some(Sym::boolean(self.get(parts, &"status".into())?.0.is(true)))
            }
            (Meaning::Verdict, [status, ..]) => Some(Sym::known(status.known().is_some_and(Value::is_true))),
            (Meaning::Aql(meaning), _) => self.in_aql(op, meaning, args)?,
            (Meaning::Compares, [a, b]) => self.compare(op, a, b)?,
            (Meaning::Arithmetic(arithmetic), _) => self.calculate(op, arithmetic, args)?,
            (Meaning::Text(text), _) => self.text_operation(op, text, args)?,
            (Meaning::Query(query), _) => self.query(op, query, args)?,
            (Meaning::Positional, [first, ..]) if first.is_collection() => self.by_position(op, args)?,
            (Meaning::Positional, [_, Item::Known(_) | Item::Term(..)]) if op.short_name() == "nth" => {
                Some(args[0].clone().into())
            }
            (Meaning::Literal(_) | Meaning::Writing(_) | Meaning::Table(tables::Lookup::Literal), _) => {
                Some(self.apply(op, &Sym::each(args))?)
            }
            (Meaning::Change(change), _) => self.change_list(op, change, args)?,
            (Meaning::Table(lookup), _) => self.look_up(op, lookup, args)?,
            (Meaning::Model(access), _) => self.access(op, access, args)?,
            (Meaning::Prints { ends_line }, _) => Some(self.print(op, args, ends_line)?),
            _ => self.of_uml(op, args)?,
        };
        meant.map_or_else(|| self.without_meaning(op, args), Ok)
    }

    fn by_kind(&mut self, op: &'static Op, args: &[Item]) -> Meant {
        let tests_elements =
            matches!(args, [first, Item::Known(Value::Type(ty))] if first.is_collection() && !ty.arguments.is_empty());
        if tests_elements && op.name.starts_with("ocl::") { Ok(None) } else { self.as_on_samples(op, args).map(Some) }
    }

    fn pass(&mut self, op: &'static Op, first: &Item, args: &[Item]) -> Meant {
        let Ok(result) = self.probe(op, args) else { return self.fail().map(Some) };
        Ok(match (first, Item::Known(result).form()) {
            (&Item::Term(from, term), Some(to)) if from.is_integer() && to.is_integer() => {
                Some(self.integer(op, to, term))
            }
            (&Item::Term(from, _), to) if Some(from) != to || from.is_real() && args.len() == 1 => None,
            (Item::List(_), _) if op.short_name() == "toStored" => None,
            _ => Some(first.clone().into()),
        })
    }

    fn is_defined(&mut self, item: &Item) -> Lit {
        match item {
            Item::Term(Form::Text, text) => {
                let empty = self.logic().text("");
                !self.logic().equal(*text, empty)
            }
            Item::Known(value) => (!value.is_null() && value.as_str() != Some("")).into(),
            _ => Lit::TRUE,
        }
    }
}
