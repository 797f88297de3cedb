//! Executing statements. A jump is recorded with its guard, and the code after it runs only where it was not taken.

use std::sync::Arc;

use motet_base::{Name, Span};
use motet_finder::Lit;
use motet_ir::{Expr, Label, Statement, Type, Value};

use crate::Evaluator;
use crate::evaluator::Step;
use crate::expr::Frame;
use crate::heap::Region;
use crate::value::{Entries, Item, Sym};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Exit {
    Return,
    Break,
    Continue,
    Leave(Label),
}

#[derive(Clone)]
pub(crate) struct Global {
    /// Where there is a variable of this name.
    declared: Lit,
    pub value: Sym,
    ty: Option<Arc<Type>>,
}

impl Evaluator<'_> {
    pub(crate) fn perform(&mut self, frame: &mut Frame, statement: &Statement, span: Span) -> Step {
        match statement {
            Statement::Block(steps) => return steps.iter().try_fold(Sym::null(), |_, step| self.eval(frame, step)),
            Statement::Declare { local, value } => {
                let value = self.eval(frame, value)?;
                self.declare(frame, *local, value);
            }
            Statement::Assign { local, value } => {
                let value = self.eval(frame, value)?;
                let ((scope, old), guard) = (&mut frame.locals[local.0 as usize], self.lasting_guard());
                *old = if *scope == guard { value } else { self.merge(guard, value, std::mem::take(old)) };
            }
            Statement::SetProperty { target, name, value, write } => {
                let args = [self.eval(frame, target)?, Sym::known(Value::Symbol(*name)), self.eval(frame, value)?];
                self.run.site = span;
                self.apply(write, &args)?;
            }
            Statement::DeclareGlobal { name, ty, value } => {
                let value = self.eval(frame, value)?;
                self.set_global(*name, ty.clone(), value)?;
            }
            Statement::Global { name, otherwise } => {
                let (declared, value, _) = self.global(*name);
                let other = self.under(!declared, |this| this.eval(frame, otherwise))?;
                return Ok(self.merge(declared, value, other));
            }
            Statement::SetGlobal { name, value, check, otherwise } => {
                let (declared, _, ty) = self.global(*name);
                self.under(!declared, |this| this.eval(frame, otherwise))?;
                self.under(declared, |this| {
                    let mut value = this.eval(frame, value)?;
                    if let Some(ty) = &ty {
                        this.run.site = span;
                        value = this.apply(check, &[value, Sym::known(Value::Type(ty.clone()))])?;
                    }
                    this.set_global(*name, ty, value)
                })?;
            }
            Statement::While { condition, body } => {
                return self.catching(Exit::Break, |this| this.repeat(frame, condition, body, span));
            }
            Statement::ForEach { source, element, body } => return self.for_each(frame, source, *element, body),
            Statement::Break => return self.jump(Exit::Break, Sym::null()),
            Statement::Continue => return self.jump(Exit::Continue, Sym::null()),
            Statement::Return(value) => {
                return self.eval(frame, value).and_then(|value| self.jump(Exit::Return, value));
            }
            Statement::Leave { label, value } => {
                return self.eval(frame, value).and_then(|value| self.jump(Exit::Leave(*label), value));
            }
            Statement::Labelled { label, body } => {
                return self.catching(Exit::Leave(*label), |this| this.eval(frame, body));
            }
            Statement::Ensure { body, cleanup } => {
                let (before, value) = (self.run.guard, self.eval(frame, body)?);
                let after = std::mem::replace(&mut self.run.guard, before);
                self.eval(frame, cleanup)?;
                self.run.guard = after;
                return Ok(value);
            }
            Statement::Tentative(_) => return self.give_up("a transaction"),
            Statement::Closure { .. } | Statement::Apply { .. } => return self.give_up("a lambda as a value"),
        }
        Ok(Sym::null())
    }

    /// The elements of the collection that an expression gives.
    pub(crate) fn eval_entries(&mut self, frame: &mut Frame, source: &Expr) -> Step<Entries> {
        let value = self.eval(frame, source)?;
        self.run.site = source.span;
        self.entries_of(&value)
    }

    pub(crate) fn entries_of(&mut self, value: &Sym) -> Step<Entries> {
        let mut all: Option<Entries> = None;
        for (lit, item) in &value.0 {
            if !item.is_collection() {
                self.fail_if(*lit);
                continue;
            }
            let entries = self.under(*lit, |this| this.entries(item))?;
            all = Some(match all {
                Some(so_far) => self.either_entries(*lit, &entries, &so_far),
                None => entries,
            });
        }
        Ok(all.unwrap_or_default())
    }

    pub(crate) fn jump(&mut self, exit: Exit, value: Sym) -> Step {
        self.run.exits.push((exit, std::mem::replace(&mut self.run.guard, Lit::FALSE), value));
        Ok(Sym::default())
    }

    /// Runs code, and goes on after it both where it ends and where it takes this exit. A function's end takes all.
    pub(crate) fn catching(&mut self, exit: Exit, code: impl FnOnce(&mut Self) -> Step) -> Step {
        let (guard, before) = (self.run.guard, self.run.exits.len());
        let value = code(self)?;
        let caught: Vec<_> =
            self.run.exits.extract_if(before.., |taken| exit == Exit::Return || taken.0 == exit).collect();
        if caught.is_empty() {
            self.resume(guard, before);
            return Ok(value);
        }
        let mut cases = self.guarded(self.run.guard, value.0);
        for (_, lit, value) in caught {
            cases.extend(self.guarded(lit, value.0));
        }
        self.resume(guard, before);
        Ok(self.join(cases))
    }

    pub(crate) fn global(&mut self, name: Name) -> (Lit, Sym, Option<Arc<Type>>) {
        self.run.heap.note_read(Region::State);
        self.run
            .globals
            .get(&name)
            .cloned()
            .map_or((Lit::FALSE, Item::NULL.into(), None), |global| (global.declared, global.value, global.ty))
    }

    pub(crate) fn set_global(&mut self, name: Name, ty: Option<Arc<Type>>, value: Sym) -> Step<()> {
        self.change(Region::State)?;
        let old =
            self.run.globals.remove(&name).unwrap_or(Global { declared: Lit::FALSE, value: Sym::null(), ty: None });
        let (declared, value) = (self.or(old.declared, self.run.guard), self.merge(self.run.guard, value, old.value));
        self.run.globals.insert(name, Global { declared, value, ty });
        Ok(())
    }
}
