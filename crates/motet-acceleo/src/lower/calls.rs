//! What Acceleo adds to OCL's calls: templates, queries, and the operations that know of the run.

use std::cell::RefCell;

use motet_base::{Name, Span};
use motet_ir::library::acceleo::{classic, model, text::INDENT};
use motet_ir::library::java::services::INVOKE;
use motet_ir::library::ocl::collections::LITERALS;
use motet_ir::{CollectionKind, Expr, ExprKind, Function, Purpose, build};
use motet_ocl::library::named;
use motet_ocl::syntax::{self, Call, Path, Word};
use motet_ocl::{Host, Meaning, StaticType, Typed};

use super::line::Line;
use super::table::MemberId;
use super::{CONTEXTS, LINE, Shared, StandIn};
use crate::Properties;
use crate::code::{
    self, apply, arguments, as_constant, call, global, join, local, null, or_else, printed, set_global, steps, text,
};

/// The surroundings of the expressions of one function.
pub struct Calls<'a> {
    pub shared: &'a Shared<'a>,
    pub module: usize,
    /// None where no call is indented.
    pub line: RefCell<Option<Line>>,
    /// What `before(…)` and `after(…)` put around each template's text.
    pub around: RefCell<Option<[Expr; 2]>>,
}

pub fn empty_sequence() -> Expr {
    apply(&LITERALS[CollectionKind::Sequence as usize], [])
}

impl Calls<'_> {
    fn line(&self) -> Expr {
        self.line.borrow().as_ref().map_or_else(|| text(""), |line| line.read(&mut self.shared.learnt.borrow_mut()))
    }

    /// A template's text as its caller gets it. If an argument is invalid, that is null.
    pub fn placed(&self, called: Expr) -> Expr {
        let span = called.span;
        let whole = match self.around.borrow().clone() {
            Some([before, after]) => join([before, called, after], Span::NONE),
            None => called,
        };
        let line = self.line();
        let indents = as_constant(&line).is_none_or(|line| line.starts_with(char::is_whitespace));
        let indented = if indents { apply(&INDENT, [whole, line]) } else { whole };
        Expr { span, ..or_else(indented, null()) }
    }

    fn template(&self, name: Name, args: Vec<Expr>, span: Span) -> Expr {
        let overloads = self.shared.overloads(self.module, name, args.len());
        self.placed(build::dispatch(overloads, args, span))
    }

    /// A query that calls templates gets the line through a global variable, since its results are cached by its
    /// arguments alone. One that fails gives null.
    fn query(&self, id: MemberId, mut args: Vec<Expr>, span: Span) -> Expr {
        let (member, arity) = (&self.shared.table.members[id], args.len());
        let mut function = member.function;
        if self.shared.learnt.borrow().tracked.contains(&member.syntax.span) {
            let line = local(motet_ir::Local(arity as u32));
            let body = steps([set_global(LINE, line), call(function, arguments(arity), Span::NONE)]);
            let names = member.syntax.parameters.iter().map(|(word, _)| word.name).chain(["line".into()]).collect();
            function = self.shared.unit.borrow_mut().add(Function::new(Purpose::Glue, "", arity + 1, names, body));
            args.push(self.line());
        }
        or_else(call(function, args, span), null())
    }

    /// Takes perhaps a file's name, then a key, and perhaps the values for its fields.
    fn property(&self, mut args: Vec<Typed>, span: Span) -> Expr {
        let values = args.pop_if(|last| last.ty.is_collection()).map_or_else(empty_sequence, |values| values.expr);
        let key = args.into_iter().map(|arg| arg.expr).reduce(|file, key| join([file, text("\0"), key], Span::NONE));
        Properties::message(self.shared.properties(), key.unwrap_or_else(null), values, span)
    }

    /// Takes a class, a signature and the arguments.
    fn service(&self, args: Vec<Expr>, span: Span) -> Expr {
        let stand_in = as_constant(&args[0]).and_then(|class| self.shared.options.stand_in(class));
        if let (Some(stand_in), ExprKind::Op { op, args: passed }) = (stand_in, &args[2].kind)
            && op.name == LITERALS[CollectionKind::Sequence as usize].name
            && let Some(name) = as_constant(&args[1]).map(method_name)
            && let Some(overloads) = stand_in.operations(name, passed.len()).next()
        {
            return build::dispatch(overloads.clone(), passed.clone(), span);
        }
        Expr::op(&INVOKE, args, span)
    }
}

fn method_name(signature: &str) -> &str {
    signature.split('(').next().unwrap_or_default().trim()
}

fn exprs(args: Vec<Typed>) -> Vec<Expr> {
    args.into_iter().map(|arg| arg.expr).collect()
}

fn giving<'h>(ty: StaticType, lower: impl FnOnce(Vec<Typed>, Span) -> Expr + 'h) -> Option<Meaning<'h>> {
    Some(Box::new(|args, span| Typed { expr: lower(args, span), ty }))
}

impl Host for Calls<'_> {
    fn declared(&self, name: Name, types: &[StaticType]) -> Option<Meaning<'_>> {
        let id = self.shared.table.choose(self.module, name, types)?;
        let member = &self.shared.table.members[id];
        giving(member.result.clone(), move |args, span| match member.syntax.template() {
            Some(_) => self.template(name, exprs(args), span),
            None => self.query(id, exprs(args), span),
        })
    }

    fn built_in(&self, name: Name, types: &[StaticType]) -> Option<Meaning<'_>> {
        use StaticType::*;
        let after_receiver = |mut args: Vec<Typed>| args.split_off(1);
        match (name.as_str(), types) {
            ("+", [String, _] | [_, String]) | ("toString", [Collection(..)]) => {
                giving(String, |args, span| Expr { span, ..join(exprs(args).into_iter().map(printed), span) })
            }
            ("toString", [_]) => giving(String, |args, span| Expr::op(&classic::TO_STRING, exprs(args), span)),
            ("sum", [Collection(_, element)]) if **element == Real => {
                giving(Real, |args, span| Expr::op(&classic::SUM_OF_REALS, exprs(args), span))
            }
            ("_not", [Boolean]) | ("_and" | "_or" | "_xor" | "_implies", [Boolean, Boolean]) => {
                giving(Boolean, move |args, span| Expr {
                    span,
                    ..code::named(classic::REPLACEMENTS, &name[1..], exprs(args))
                })
            }
            ("lineSeparator", [_]) => giving(String, |_, span| Expr::constant("\n", span)),
            ("current", [_, which @ (Integer | Type(_))]) => {
                giving(if *which == Integer { Any } else { named(which) }, |mut args, span| {
                    self.shared.learnt.borrow_mut().uses_current = true;
                    Expr::op(&model::CURRENT, [global(CONTEXTS, empty_sequence()), args.remove(1).expr], span)
                })
            }
            (
                "getProperty",
                [_, String] | [_, String, String | Collection(..)] | [_, String, String, Collection(..)],
            ) => giving(String, move |args, span| self.property(after_receiver(args), span)),
            ("invoke", [_, String, String, Collection(..)]) => {
                giving(Any, move |args, span| self.service(exprs(after_receiver(args)), span))
            }
            _ => None,
        }
    }

    fn signatures(&self) -> Vec<(Name, String)> {
        let table = &self.shared.table;
        let declared = (0..table.members.len()).filter(|&id| table.is_visible(self.module, id)).map(|id| {
            let types: Vec<_> = table.members[id].parameters.iter().map(|ty| ty.name(table.schema)).collect();
            (table.members[id].syntax.name.name, format!("({})", types.join(", ")))
        });
        let built_in = [
            ("lineSeparator", "()"),
            ("current", "(Integer) or (OclType)"),
            ("getProperty", "(String), perhaps after a file's name and before a Sequence"),
            ("invoke", "(String, String, Sequence)"),
        ];
        declared.chain(built_in.map(|(name, parameters)| (name.into(), parameters.into()))).collect()
    }

    /// A service whose stand-in is in OCL is an operation of its first argument.
    fn rewrite(&self, call: &Call) -> Option<Call> {
        use syntax::ExprKind::{Collection, String};
        let [class, signature, passed] = call.args.as_slice() else { return None };
        let (String(class), String(signature), Collection { parts, .. }) = (&class.kind, &signature.kind, &passed.kind)
        else {
            return None;
        };
        let is_meant =
            call.name.last.name == "invoke" && matches!(self.shared.options.stand_in(class), Some(StandIn::Ocl));
        let (receiver, rest) = parts.split_first().filter(|_| is_meant)?;
        // The escaped name passes over the query of that name, which is often the caller.
        let last = Word { name: format!("_{}", method_name(signature)).as_str().into(), span: call.args[1].span };
        Some(Call {
            source: Some(receiver.first.clone()),
            name: Path { last, ..call.name.clone() },
            args: rest.iter().map(|part| part.first.clone()).collect(),
            ..call.clone()
        })
    }
}
