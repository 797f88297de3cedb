//! Executing statements.

use std::rc::Rc;
use std::sync::Arc;

use motet_base::{Name, Span, deeper};
use motet_ir::{Expr, Fault, Function, Label, Native, Runtime, Statement, Type, Unit, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Machine;
use crate::frame::{Exit, Flow, Frame};
use crate::word::Word;

/// What statements keep between them.
#[derive(Default)]
pub(crate) struct Globals {
    variables: FxHashMap<Name, Global>,
    /// Those that belong to the template that runs this one.
    inherited: FxHashSet<Name>,
    /// While an [`Exit::Return`] is under way: the statement at which it stops, if that is short of the function's end.
    leaving: Option<Label>,
}

#[derive(Clone)]
pub(crate) struct Global {
    pub value: Value,
    pub ty: Option<Arc<Type>>,
}

impl Globals {
    #[inline]
    pub fn get(&self, name: &Name) -> Option<&Global> {
        self.variables.get(name)
    }

    pub fn insert(&mut self, name: Name, global: Global) {
        self.inherited.remove(&name);
        self.variables.insert(name, global);
    }

    /// The variables of code that sees these, and may hide them with its own.
    pub fn lend(&self) -> Globals {
        Globals {
            variables: self.variables.clone(),
            inherited: self.variables.keys().copied().collect(),
            leaving: None,
        }
    }

    /// Takes over what was assigned to the variables that were lent.
    pub fn take_back(&mut self, lent: Globals) {
        self.variables.extend(lent.variables.into_iter().filter(|(name, _)| lent.inherited.contains(name)));
    }
}

#[derive(Debug)]
struct Closure {
    function: Arc<Function>,
    /// The unit whose functions its code calls.
    unit: *const Unit,
    captured: Vec<Value>,
}

impl Drop for Closure {
    /// A closure may hold another, and so on without bound.
    fn drop(&mut self) {
        let captured = std::mem::take(&mut self.captured);
        deeper(|| drop(captured));
    }
}

impl Native for Closure {
    fn class_name(&self) -> &'static str {
        "java.util.function.Function"
    }
}

impl Machine<'_> {
    /// Gives the code that runs from now on a global variable.
    pub fn set_global(&mut self, name: Name, value: Value) {
        self.globals.insert(name, Global { value, ty: None });
    }

    #[inline(always)]
    pub(crate) fn execute(&mut self, frame: &Frame, statement: &Statement, span: &Span) -> Flow {
        match statement {
            Statement::Block(steps) => self.block(frame, steps),
            Statement::Return(value) => self.give_back(frame, value),
            _ => self.execute_rare(frame, statement, *span),
        }
    }

    #[inline(never)]
    fn block(&mut self, frame: &Frame, steps: &[Expr]) -> Flow {
        let Some((last, first)) = steps.split_last() else { return Ok(Word::Null) };
        for step in first {
            self.eval(frame, step)?;
        }
        self.eval(frame, last)
    }

    #[inline(never)]
    fn give_back(&mut self, frame: &Frame, value: &Expr) -> Flow {
        let word = self.eval(frame, value)?;
        Err(frame.leave(Exit::Return(word)))
    }

    #[inline(never)]
    fn execute_rare(&mut self, frame: &Frame, statement: &Statement, span: Span) -> Flow {
        match statement {
            Statement::Block(_) | Statement::Return(_) => return self.execute(frame, statement, &span),
            Statement::Declare { local, value } | Statement::Assign { local, value } => {
                self.assign(frame, *local, value)?
            }
            Statement::SetProperty { target, name, value, write } => {
                let args = [self.value(frame, target)?, Value::Symbol(*name), self.value(frame, value)?];
                self.apply(frame, write, &args, &span)?;
            }
            Statement::DeclareGlobal { name, ty, value } => {
                let value = self.value(frame, value)?;
                self.globals.insert(*name, Global { value, ty: ty.clone() });
            }
            Statement::Global { name, otherwise } => {
                return match self.globals.get(name) {
                    Some(global) => Ok(self.hold(global.value.clone())),
                    None => self.eval(frame, otherwise),
                };
            }
            Statement::SetGlobal { name, value, check, otherwise } => {
                let Some(ty) = self.globals.get(name).map(|global| global.ty.clone()) else {
                    return self.eval(frame, otherwise);
                };
                let mut value = self.value(frame, value)?;
                if let Some(ty) = &ty {
                    let checked = self.apply(frame, check, &[value, Value::Type(ty.clone())], &span)?;
                    value = self.take(checked);
                }
                self.globals.variables.entry(*name).and_modify(|global| global.value = value);
            }
            Statement::While { condition, body } => {
                while self.decide(frame, condition)? && self.goes_on(frame, body, span)? {}
            }
            Statement::ForEach { source, element, body } => {
                let collection = self.value(frame, source)?;
                let items = self.items_of(frame, &collection, source)?;
                self.observe_branch(&source.span, !items.is_empty());
                for item in items {
                    *self.local(frame, *element) = item;
                    if !self.goes_on(frame, body, span)? {
                        break;
                    }
                }
            }
            Statement::Break => return Err(frame.leave(Exit::Break)),
            Statement::Continue => return Err(frame.leave(Exit::Continue)),
            Statement::Labelled { label, body } => {
                return self.eval(frame, body).or_else(|leaving| match frame.why(leaving) {
                    Exit::Return(word) if self.globals.leaving.take_if(|to| to == label).is_some() => Ok(word),
                    exit => Err(frame.leave(exit)),
                });
            }
            Statement::Leave { label, value } => {
                let word = self.eval(frame, value)?;
                self.globals.leaving = Some(*label);
                return Err(frame.leave(Exit::Return(word)));
            }
            Statement::Ensure { body, cleanup } => return self.ensure(frame, body, cleanup),
            Statement::Tentative(body) => return self.tentatively(frame, body, span),
            Statement::Closure { function, captured } => {
                let captured = self.values_of(frame, captured)?;
                let function = frame.unit.functions[function.0 as usize].clone();
                return Ok(self.hold(Value::Native(Rc::new(Closure { function, unit: frame.unit, captured }))));
            }
            Statement::Apply { closure, args } => return self.apply_closure(frame, closure, args, span),
        }
        Ok(Word::Null)
    }

    #[inline(never)]
    fn ensure(&mut self, frame: &Frame, body: &Expr, cleanup: &Expr) -> Flow {
        let flow = self.eval(frame, body).map_err(|leaving| frame.why(leaving));
        let under_way = (self.globals.leaving.take(), std::mem::take(&mut self.held));
        self.eval(frame, cleanup)?;
        (self.globals.leaving, self.held) = under_way;
        flow.map_err(|exit| frame.leave(exit))
    }

    #[inline(never)]
    fn tentatively(&mut self, frame: &Frame, body: &Expr, span: Span) -> Flow {
        frame.locate(self.charge(self.store.objects().len() as u64), span)?;
        let before = self.store.clone();
        let flow = self.eval(frame, body).map_err(|leaving| frame.why(leaving));
        if matches!(flow, Ok(Word::False) | Err(Exit::Fault(_))) {
            let undone = std::mem::replace(self.store, before);
            // Variables may still hold the objects made since, so their ids must stay good.
            for object in undone.objects().skip(self.store.objects().len()) {
                self.store.create(undone.class_of(object), undone.home(object));
            }
            self.extents = Default::default();
        }
        flow.map_err(|exit| frame.leave(exit))
    }

    #[inline(never)]
    fn apply_closure(&mut self, frame: &Frame, closure: &Expr, args: &[Expr], span: Span) -> Flow {
        let (callee, args) = (self.value(frame, closure)?, self.values_of(frame, args)?);
        let outcome = match callee.as_native::<Closure>() {
            None => Err((self as &dyn Runtime).mismatch("a lambda, such as `x | x > 0`", &callee)),
            Some(closure) if !std::ptr::eq(closure.unit, frame.unit) => {
                Err(Fault::java("a lambda from another template"))
            }
            Some(Closure { function, captured, .. }) => {
                self.call(frame.unit, function, captured.iter().cloned().chain(args))
            }
        };
        frame.locate(outcome, span).map(|value| self.hold(value))
    }

    /// Runs one round of the loop at `span`. Whether there is to be another.
    fn goes_on(&mut self, frame: &Frame, body: &Expr, span: Span) -> Flow<bool> {
        frame.locate(self.charge(1), span)?;
        match self.eval(frame, body).map_err(|leaving| frame.why(leaving)) {
            Ok(_) | Err(Exit::Continue) => Ok(true),
            Err(Exit::Break) => Ok(false),
            Err(exit) => Err(frame.leave(exit)),
        }
    }
}
