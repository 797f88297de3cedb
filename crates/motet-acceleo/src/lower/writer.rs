//! Templates and queries as functions. A body is an expression that gives its text, and never fails.

use motet_base::{Diagnostic, Result, Span, deeper};
use motet_ir::library::acceleo::areas::{END, START};
use motet_ir::library::acceleo::{classic, files, text::TEXT};
use motet_ir::library::ocl::{logic, ordered};
use motet_ir::{Expr, Function, Local, Purpose, Statement, Type};
use motet_model::ecore;
use motet_ocl::{Hosted, StaticType, syntax as ocl};

use super::calls::{Calls, empty_sequence};
use super::dispatch::instances_of;
use super::line::Line;
use super::table::Declared;
use super::{CONTEXTS, LINE};
use crate::code::*;
use crate::syntax::{Around, Branch, File, Piece, PieceKind, Template, Test, Variable};

/// Lowers one function.
pub struct Writer<'a> {
    pub ocl: Hosted<'a>,
    pub calls: &'a Calls<'a>,
    pub member: &'a Declared<'a>,
}

impl Writer<'_> {
    /// A function of the member's parameters, with the first as `self`.
    fn function(
        mut self,
        purpose: Purpose,
        span: Span,
        body: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Function> {
        let Declared { syntax, parameters, .. } = self.member;
        for ((word, _), ty) in syntax.parameters.iter().zip(parameters) {
            self.ocl.parameter(word.name, ty.clone());
        }
        let body = match parameters.first() {
            Some(ty) => self.with_self(Local(0), ty.clone(), body)?,
            None => {
                self.ocl.declare_self(StaticType::Object(ecore::OBJECT));
                body(&mut self)?
            }
        };
        Ok(self.ocl.finish(purpose, &syntax.name.name, body, span))
    }

    pub fn guard(self, guard: &ocl::Expr) -> Result<Function> {
        self.function(Purpose::Guard, guard.span, |this| this.ocl.expect(guard, &StaticType::Boolean))
    }

    /// The declared type of the result is not checked.
    pub fn query(self, body: &ocl::Expr) -> Result<Function> {
        let span = self.member.syntax.span;
        let function = self.function(Purpose::Helper, span, |this| {
            this.on_line(Line::inherited, global(LINE, text("")), span, |this| Ok(this.ocl.lower(body)?.expr))
        })?;
        Ok(Function { cached: true, ..function })
    }

    pub fn template(self, template: &Template) -> Result<Function> {
        let span = self.member.syntax.span;
        self.function(Purpose::Template, span, |this| {
            this.with_variables(&template.variables, |this| {
                let body = this.on_new_line(span, |this| this.body(&template.body))?;
                let Some(post) = &template.post else { return Ok(body) };
                let written = this.ocl.declare_self(StaticType::String);
                let treated = apply(&TEXT, [this.ocl.lower(post)?.expr]);
                Ok(bind(written, body, or_else(treated, text(""))))
            })
        })
    }

    /// Code in which `self` is a variable's value. If the program asks for `current(…)`, that learns of it.
    pub fn with_self(
        &mut self,
        value: Local,
        ty: StaticType,
        lower: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let scope = self.ocl.open_scope();
        let own = self.ocl.declare_self(ty);
        let body = bind(own, local(value), lower(self)?);
        self.ocl.close_scope(scope);
        if !self.calls.shared.learnt.borrow().uses_current {
            return Ok(body);
        }
        let outer = self.ocl.temporary("contexts");
        let body = steps([set_global(CONTEXTS, named(ordered::OPS, "append", [local(outer), local(value)])), body]);
        let restoring = Statement::Ensure { body, cleanup: set_global(CONTEXTS, local(outer)) };
        Ok(bind(outer, global(CONTEXTS, empty_sequence()), Expr::statement(restoring, Span::NONE)))
    }

    /// The templates that the variables' values call are not indented.
    pub fn with_variables(&mut self, all: &[Variable], lower: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let (scope, line, mut declared) = (self.ocl.open_scope(), self.calls.line.take(), Vec::new());
        for Variable { name, ty, value } in all {
            let value = value.as_ref().map(|value| self.ocl.lower(value)).transpose()?;
            let local = self.ocl.declare(name.name, self.ocl.resolve(ty)?);
            let value = value.map_or_else(null, |value| value.expr.recover());
            declared.push(declare(local, value));
        }
        self.calls.line.replace(line);
        let body = lower(self)?;
        self.ocl.close_scope(scope);
        Ok(after(declared, body))
    }

    fn on_new_line(&mut self, start: Span, lower: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        self.on_line(Line::empty, text(""), start, lower)
    }

    /// Code that has a line of its own, whose variable starts as `first`.
    fn on_line(
        &mut self,
        line: fn(Span, Local) -> Line,
        first: Expr,
        start: Span,
        lower: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let variable = self.ocl.temporary("line");
        let outer = self.calls.line.replace(Some(line(start, variable)));
        let body = lower(self)?;
        self.calls.line.replace(outer);
        let is_tracked = self.calls.shared.learnt.borrow().tracked.contains(&start);
        Ok(if is_tracked { bind(variable, first, body) } else { body })
    }

    /// Lowers what may or may not be written.
    pub fn perhaps<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = self.calls.line.borrow().clone();
        let lowered = lower(self)?;
        self.merge(before);
        Ok(lowered)
    }

    fn merge(&self, other: Option<Line>) {
        if let Some((line, other)) = self.calls.line.borrow_mut().as_mut().zip(other) {
            line.merge(other);
        }
    }

    fn write(&mut self, piece: Expr, place: Span) -> Expr {
        match self.calls.line.borrow_mut().as_mut() {
            Some(line) => line.write(piece, place, &self.calls.shared.learnt.borrow(), || self.ocl.temporary("text")),
            None => piece,
        }
    }

    pub fn write_value(&mut self, value: Option<&ocl::Expr>) -> Result<Expr> {
        let Some(value) = value else { return Ok(text("")) };
        let piece = printed(self.ocl.lower(value)?.expr);
        Ok(self.write(piece, value.span))
    }

    pub fn body(&mut self, pieces: &[Piece]) -> Result<Expr> {
        let pieces = pieces.iter().map(|piece| deeper(|| self.piece(piece))).collect::<Result<Vec<_>>>()?;
        Ok(join(pieces, Span::NONE))
    }

    fn piece(&mut self, Piece { kind, span }: &Piece) -> Result<Expr> {
        let block = match kind {
            PieceKind::Comment => return Ok(text("")),
            PieceKind::Text(written) => return Ok(self.write(Expr::constant(written.as_str(), *span), *span)),
            PieceKind::Value(value) => return self.value(&value.0, &value.1),
            PieceKind::Super => return self.overridden(*span),
            PieceKind::Choice(branches) => self.perhaps(|this| this.choice(branches))?,
            PieceKind::For(block) => self.for_block(block, *span)?,
            PieceKind::File(block) => self.file(block, *span)?,
            PieceKind::Protected(id, body) => self.perhaps(|this| this.protected(id, body, *span))?,
            PieceKind::Trace(_) => Expr::fail(Diagnostic::error(*span, "a `[trace]` block cannot be run"), *span),
        };
        // Only the block's own tag can fail. That leaves out all of it, so the line stays as it was.
        Ok(or_else(Expr { span: *span, ..block }, text("")))
    }

    fn value(&mut self, value: &ocl::Expr, Around { before, after, .. }: &Around) -> Result<Expr> {
        if before.is_some() || after.is_some() {
            let line = self.calls.line.take();
            let around = [self.write_value(before.as_ref())?, self.write_value(after.as_ref())?];
            self.calls.around.replace(Some(around));
            self.calls.line.replace(line);
        }
        let written = self.write_value(Some(value));
        self.calls.around.take();
        written
    }

    fn overridden(&mut self, span: Span) -> Result<Expr> {
        let base = self.member.overrides.first().map(|&base| &self.calls.shared.table.members[base]);
        let base = base.ok_or_else(|| Diagnostic::error(span, "this template overrides none, so it has no `super`"))?;
        let called = self.calls.placed(call(base.function, arguments(base.parameters.len()), span));
        Ok(self.write(printed(called), span))
    }

    fn choice(&mut self, branches: &[Branch]) -> Result<Expr> {
        let Some((Branch { test, body }, rest)) = branches.split_first() else { return Ok(text("")) };
        let (scope, before) = (self.ocl.open_scope(), self.calls.line.borrow().clone());
        let (binding, condition) = match test {
            Test::Otherwise => return self.body(body),
            Test::Condition(condition) => (None, self.ocl.expect(condition, &StaticType::Boolean)?),
            Test::Binding(name, written, value) => {
                let (value, ty) = (self.ocl.lower(value)?, self.ocl.resolve(written)?);
                let variable = self.ocl.declare(name.name, ty.clone());
                // One that merely names a value is no branch that a test should have to cover.
                let is_branch = !rest.is_empty() || !value.ty.conforms(self.calls.shared.table.schema, &ty);
                let span = if is_branch { name.span.to(value.expr.span) } else { Span::NONE };
                (Some((variable, value.expr)), Expr { span, ..self.is_instance(variable, &ty) })
            }
        };
        let then = self.body(body)?;
        self.ocl.close_scope(scope);
        let after = self.calls.line.replace(before);
        let otherwise = deeper(|| self.choice(rest))?;
        self.merge(after);
        let chosen = when(condition, then, otherwise);
        Ok(match binding {
            Some((variable, value)) => bind(variable, value, chosen),
            None => chosen,
        })
    }

    /// Null is an instance of nothing but `OclAny`.
    pub fn is_instance(&self, variable: Local, ty: &StaticType) -> Expr {
        let schema = self.calls.shared.table.schema;
        let ty = Type { kind_of: instances_of(schema, ty), ..ty.at_run_time(schema) };
        apply(&classic::IS_INSTANCE, [local(variable), type_value(ty.into(), Span::NONE)])
    }

    fn file(&mut self, File { path, appends, charset, body }: &File, span: Span) -> Result<Expr> {
        let name = self.ocl.lower(path)?.expr;
        let charset = charset.as_ref().map(|charset| self.ocl.lower(charset)).transpose()?;
        let body = self.on_new_line(span, |this| this.body(body))?;
        if as_constant(&name) == Some("stdout") {
            return Ok(Expr::op(&files::PRINT, [body], span));
        }
        let (held, mode) =
            (self.ocl.temporary("file"), text(if *appends { files::APPEND_LINE } else { files::OVERWRITE }));
        let charset = charset.map_or_else(null, |charset| or_else(charset.expr, null()));
        let open = Expr::op(&files::OPEN, [local(held), mode.clone(), charset, text(".lost")], path.span);
        let close = Expr::op(&files::CLOSE, [local(held), mode, body], path.span);
        Ok(bind(held, Expr::op(&files::NAME, [name], path.span), steps([open, close])))
    }

    fn protected(&mut self, id: &ocl::Expr, body: &[Piece], span: Span) -> Result<Expr> {
        let (value, held, kept) = (self.ocl.lower(id)?, self.ocl.temporary("id"), self.ocl.temporary("area"));
        let value = if value.ty == StaticType::String { value.expr } else { apply(&TEXT, [value.expr]) };
        let start = self.write(text(&format!("{START} ")), id.span);
        let fresh = [start, local(held), self.body(body)?, self.write(text(END), span)];
        let is_new = apply(&logic::EQUALS, [local(kept), null()]);
        let area = when(is_new, join(fresh, Span::NONE), local(kept));
        Ok(bind(held, value, bind(kept, Expr::op(&files::AREA, [local(held)], id.span), area)))
    }
}
