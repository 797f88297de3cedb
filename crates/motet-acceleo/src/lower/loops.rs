//! `[for]`.

use motet_base::{Result, Span};
use motet_ir::library::acceleo::collections::ELEMENTS;
use motet_ir::library::acceleo::text::JOIN_ALL;
use motet_ir::library::ocl::{any, collections, numbers};
use motet_ir::{Expr, ExprKind, Local};
use motet_ocl::StaticType;

use super::writer::Writer;
use crate::code::*;
use crate::syntax::For;

/// The variables that pass from round to round.
struct Progress {
    /// `i`, which counts skipped elements too.
    count: Local,
    has_written: Local,
    /// An invalid guard ends the loop, and keeps what it has written.
    has_failed: Local,
}

impl Writer<'_> {
    pub fn for_block(&mut self, block: &For, span: Span) -> Result<Expr> {
        let source = self.ocl.lower(&block.source)?;
        let declared = block.variable.as_ref().map(|(_, written)| self.ocl.resolve(written)).transpose()?;
        let ty = declared.clone().unwrap_or_else(|| source.ty.element().clone());
        // A feature holds no null, which would be of no type.
        let is_read = matches!(&source.expr.kind, ExprKind::Property { .. });
        let filters =
            declared.is_some() && !(is_read && source.ty.element().conforms(self.calls.shared.table.schema, &ty));
        let (items, element) = (self.ocl.temporary("elements"), self.ocl.temporary("element"));
        let written = self.with_variables(&block.variables, |this| {
            this.perhaps(|this| {
                let before = this.write_value(block.around.before.as_ref())?;
                let scope = this.ocl.open_scope();
                let progress = Progress {
                    count: this.ocl.declare("i".into(), StaticType::Integer),
                    has_written: this.ocl.temporary("hasWritten"),
                    has_failed: this.ocl.temporary("hasFailed"),
                };
                let mut round = this.repeatedly(span, |this| this.round(block, element, &ty, &progress))?;
                this.ocl.close_scope(scope);
                if filters {
                    round = when(this.is_instance(element, &ty), round, text(""));
                }
                let mut after = this.perhaps(|this| this.write_value(block.around.after.as_ref()))?;
                if block.guard.is_some() && block.around.after.is_some() {
                    after = when(local(progress.has_failed), text(""), after);
                }
                let rounds = progress.run(block, items, element, round);
                if block.around.before.is_none() && block.around.after.is_none() {
                    return Ok(rounds);
                }
                let is_empty = named(collections::OPS, "isEmpty", [local(items)]);
                Ok(when(is_empty, text(""), join([before, rounds, after], Span::NONE)))
            })
        })?;
        Ok(bind(items, Expr::op(&ELEMENTS, [source.expr], block.source.span), written))
    }

    /// Lowers what is written any number of times.
    fn repeatedly(&mut self, place: Span, lower: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let (line, learnt) = (&self.calls.line, &self.calls.shared.learnt);
        line.borrow_mut().iter_mut().for_each(|line| line.enter_loop(place, &learnt.borrow()));
        let start = line.borrow().clone();
        let round = lower(self)?;
        if let Some((line, start)) = line.borrow_mut().as_mut().zip(start) {
            line.leave_loop(start, place, &mut learnt.borrow_mut());
        }
        Ok(round)
    }

    /// The separator sees the counter, and not the element.
    fn round(&mut self, block: &For, element: Local, ty: &StaticType, progress: &Progress) -> Result<Expr> {
        let mut separator = self.perhaps(|this| this.write_value(block.around.separator.as_ref()))?;
        if block.around.separator.is_some() {
            let first = steps([assign(progress.has_written, constant(true)), text("")]);
            separator = when(local(progress.has_written), separator, first);
        }
        let variable = block.variable.as_ref().map(|(word, _)| self.ocl.declare(word.name, ty.clone()));
        let round = self.with_self(element, ty.clone(), |this| {
            let guard = block.guard.as_ref().map(|guard| this.ocl.expect(guard, &StaticType::Boolean)).transpose()?;
            let body = join([separator, this.body(&block.body)?], Span::NONE);
            let Some(guard) = guard else { return Ok(body) };
            let (verdict, span) = (this.ocl.temporary("guard"), guard.span);
            let is_invalid = named(any::OPS, "oclIsInvalid", [local(verdict).recover()]);
            let skipped = steps([assign(progress.has_failed, is_invalid), text("")]);
            let guarded = when(Expr { span, ..or_else(local(verdict), constant(false)) }, body, skipped);
            Ok(when(local(progress.has_failed), text(""), bind(verdict, guard.recover(), guarded)))
        })?;
        Ok(variable.into_iter().fold(round, |round, variable| bind(variable, local(element), round)))
    }
}

impl Progress {
    /// The text of all rounds. Only the variables that they read are kept.
    fn run(&self, block: &For, items: Local, element: Local, mut body: Expr) -> Expr {
        let mut counts = false;
        body.walk(&mut |part| counts |= matches!(part.kind, ExprKind::Local(read) if read == self.count));
        if counts {
            let next = named(numbers::OPS, "+", [local(self.count), constant(1)]);
            body = steps([assign(self.count, next), body]);
        }
        let rounds = map(Expr { span: block.source.span, ..local(items) }, element, body, &JOIN_ALL, Span::NONE);
        let starts = [
            counts.then(|| (self.count, constant(0))),
            block.around.separator.as_ref().map(|_| (self.has_written, constant(false))),
            block.guard.as_ref().map(|_| (self.has_failed, constant(false))),
        ];
        starts.into_iter().flatten().fold(rounds, |rest, (local, first)| bind(local, first, rest))
    }
}
