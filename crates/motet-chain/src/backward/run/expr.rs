//! Expressions, statements and calls.

use motet_base::deeper;
use motet_ir::rules::Request;
use motet_ir::{Callee, Condition, Expr, ExprKind, Function, Overloads, Purpose, Statement, Unit, Value};

use super::{Flow, Mode, Origin, Run, Stop, Symbolic, made_of, node_of, symbolic};
use crate::backward::term::{Operator, Sort, Term};

const DEEPEST_CALL: usize = 64;
/// The rounds of a `while` loop whose condition the search itself chooses.
const MOST_CHOSEN_ROUNDS: usize = 6;

pub(super) struct Frame<'u> {
    pub unit: &'u Unit,
    pub function: &'u Function,
    pub locals: Vec<Value>,
}

impl Run<'_> {
    pub fn call(&mut self, unit: &Unit, function: &Function, mut args: Vec<Value>) -> Flow {
        if self.depth >= DEEPEST_CALL {
            return Err(Stop::Failed);
        }
        args.truncate(function.arity);
        let mut key = None;
        if function.cached {
            args = self.all_read(args)?;
            let nodes = args.iter().map(node_of).collect::<Option<_>>();
            key = nodes.map(|nodes| (std::ptr::from_ref(function), nodes));
        }
        if let Some(known) = key.as_ref().and_then(|key| self.memo.get(key)) {
            return Ok(known.clone());
        }
        let outer = matches!(function.purpose, Purpose::RuleSetup | Purpose::RuleBody).then(|| {
            let (rule, sources) = (function.name.as_str().into(), args.iter().map_while(node_of).collect());
            std::mem::replace(&mut self.making, Origin { rule, sources, variable: None })
        });
        let made_before = self.made.len();
        args.resize(function.locals.len(), Value::Null);
        self.depth += 1;
        let flow = self.eval(&mut Frame { unit, function, locals: args }, &function.body);
        self.depth -= 1;
        outer.into_iter().for_each(|outer| self.making = outer);
        let value = match flow {
            Err(Stop::Return(value)) => value,
            other => other?,
        };
        if function.cached && self.made.len() > made_before {
            return Err(Stop::Beyond(format!("`{}`, which makes objects and keeps its result", function.name)));
        }
        self.memo.extend(key.filter(|_| self.suppositions.is_empty()).map(|key| (key, value.clone())));
        Ok(value)
    }

    pub(super) fn eval(&mut self, frame: &mut Frame, expr: &Expr) -> Flow {
        self.spend(1)?;
        let value = deeper(|| self.eval_kind(frame, expr))?;
        if let Some(Symbolic::Data(term)) = symbolic(&value) {
            self.afford(term)?;
        }
        Ok(value)
    }

    fn eval_kind(&mut self, frame: &mut Frame, expr: &Expr) -> Flow {
        match &expr.kind {
            ExprKind::Constant(datum) => Ok(datum.clone().into()),
            ExprKind::Symbol(name) => Ok(Value::Symbol(*name)),
            ExprKind::Type(ty) => Ok(Value::Type(ty.clone())),
            ExprKind::Local(local) => Ok(frame.locals[local.0 as usize].clone()),
            ExprKind::Let { local, value, body } => {
                frame.locals[local.0 as usize] = self.eval(frame, value)?;
                self.eval(frame, body)
            }
            ExprKind::If { condition, then, otherwise } => self.branch(frame, condition, then, otherwise),
            ExprKind::ShortCircuit { left, stop_on, gives, right, combine } => {
                let mut first = self.eval_read(frame, left)?;
                if let Some(test) = self.open_test(&first)? {
                    let goes_on = test.clone().is(!stop_on);
                    let second =
                        self.supposing(goes_on, |run| run.eval_read(frame, right).and_then(|v| run.test(&v)))?;
                    if let Some(second) = second {
                        let connective = if *gives { Operator::Or } else { Operator::And };
                        return Ok(Symbolic::Data(Term::apply(connective, [test.is(stop_on == gives), second])).into());
                    }
                    first = self.decide(&test, true)?.into();
                }
                if first.as_bool() == Some(*stop_on) {
                    return Ok((*gives).into());
                }
                let second = self.eval(frame, right)?;
                self.apply(combine, vec![first, second])
            }
            // An error that the program would survive ends the path all the same.
            ExprKind::Recover(operand) => self.eval(frame, operand),
            ExprKind::Fail(_) => Err(Stop::Failed),
            ExprKind::Property { source, name, reading } => {
                let source = self.eval_read(frame, source)?;
                self.property(source, *name, reading)
            }
            ExprKind::Op { op, args } => self.eval_all(frame, args).and_then(|args| self.apply(op, args)),
            ExprKind::Call { function, args } => {
                self.eval_all(frame, args).and_then(|args| self.call(frame.unit, &frame.unit[*function], args))
            }
            ExprKind::Dispatch { overloads, args } => {
                self.eval_all(frame, args).and_then(|args| self.dispatch(frame.unit, overloads, args))
            }
            ExprKind::Iteration(iteration) => self.iterate(frame, iteration),
            ExprKind::Statement(statement) => self.execute(frame, statement),
            ExprKind::Request { request: Request::Atl(request), args } => self.atl_request(frame, request, args),
            ExprKind::Request { request: Request::Etl(request), args } => {
                self.eval_all(frame, args).and_then(|args| self.etl_request(request, args))
            }
            ExprKind::Request { .. } => Err(Stop::Beyond("a template".into())),
        }
    }

    pub(super) fn eval_all(&mut self, frame: &mut Frame, exprs: &[Expr]) -> Flow<Vec<Value>> {
        exprs.iter().map(|expr| self.eval(frame, expr)).collect()
    }

    pub(super) fn eval_read(&mut self, frame: &mut Frame, expr: &Expr) -> Flow {
        self.eval(frame, expr).and_then(|value| self.read(value))
    }

    /// The term of a value that must be a Boolean.
    pub fn test(&mut self, value: &Value) -> Flow<Term> {
        let term = self.term(value).filter(|term| term.sort(self.schema) == Sort::Bool).ok_or(Stop::Failed)?;
        self.define(&term).map(|()| self.simplified(&term))
    }

    /// The term of a Boolean that is not a constant.
    pub(super) fn open_test(&mut self, value: &Value) -> Flow<Option<Term>> {
        let is_test = matches!(symbolic(value), Some(Symbolic::Data(term)) if term.sort(self.schema) == Sort::Bool);
        is_test.then(|| self.test(value)).transpose()
    }

    fn condition(&mut self, frame: &mut Frame, condition: &Condition) -> Flow<Term> {
        self.eval_read(frame, &condition.test).and_then(|value| self.test(&value))
    }

    /// A choice between two values of one sort stays in the term, so a precondition speaks only of those that matter.
    fn branch(&mut self, frame: &mut Frame, condition: &Condition, then: &Expr, otherwise: &Expr) -> Flow {
        let test = self.condition(frame, condition)?;
        if test.truth().is_none() {
            let mut side = |run: &mut Self, truth, expr| {
                let value = run.supposing(test.clone().is(truth), |run| run.eval(frame, expr))?;
                Ok(value.and_then(|value| run.term(&value)))
            };
            if let Some(then) = side(self, true, then)?
                && let Some(otherwise) = side(self, false, otherwise)?
                && then.sort(self.schema) == otherwise.sort(self.schema)
            {
                return Ok(Symbolic::Data(Term::apply(Operator::If, [test, then, otherwise])).into());
            }
        }
        let chosen = if self.decide(&test, true)? { then } else { otherwise };
        self.eval(frame, chosen)
    }

    fn dispatch(&mut self, unit: &Unit, overloads: &Overloads, mut args: Vec<Value>) -> Flow {
        'candidates: for candidate in &overloads.candidates {
            for (test, arg) in candidate.tests.iter().zip(&mut args) {
                if !self.admits(test, arg)? {
                    continue 'candidates;
                }
            }
            return match candidate.callee {
                Callee::Function(function) => self.call(unit, &unit[function], args),
                Callee::Op(op) => self.apply(op, args),
                Callee::Property(reading) => {
                    let source = self.read(args.into_iter().next().unwrap_or_default())?;
                    self.property(source, overloads.name, reading)
                }
            };
        }
        match (overloads.otherwise.name, args.first()) {
            ("emftvm::read", Some(source)) if made_of(source).is_none() => {
                let source = self.read(source.clone())?;
                self.property(source, overloads.name, &motet_ir::library::atl::READING)
            }
            (_, Some(Value::Null)) => Err(Stop::Failed),
            _ => Err(Stop::Beyond(format!("`{}`", overloads.name))),
        }
    }

    fn execute(&mut self, frame: &mut Frame, statement: &Statement) -> Flow {
        match statement {
            Statement::Block(steps) => return steps.iter().try_fold(Value::Null, |_, step| self.step(frame, step)),
            Statement::Global { name, otherwise } => {
                return match self.globals.get(name) {
                    Some(value) => value.clone().ok_or(Stop::Open(None)),
                    None => self.eval(frame, otherwise),
                };
            }
            _ => self.commit()?,
        }
        match statement {
            Statement::Declare { local, value } | Statement::Assign { local, value } => {
                let value = self.eval(frame, value)?;
                if let Some(made) = made_of(&value) {
                    self.made[made].origin.variable.get_or_insert(frame.function.locals[local.0 as usize]);
                }
                frame.locals[local.0 as usize] = value;
            }
            Statement::SetProperty { target, name, value, write } => {
                let (target, value) = (self.eval_read(frame, target)?, self.eval_read(frame, value)?);
                self.write(write, &target, *name, value)?;
            }
            Statement::DeclareGlobal { name, value, .. } | Statement::SetGlobal { name, value, .. } => {
                let is_known = self.globals.contains_key(name);
                if matches!(statement, Statement::SetGlobal { .. }) && !is_known {
                    return Err(Stop::Failed);
                }
                if is_known && self.firing > 0 {
                    self.depend_on_order()?;
                }
                match self.eval_read(frame, value) {
                    Err(Stop::Open(_)) if self.firing == 0 => self.globals.insert(*name, None),
                    value => self.globals.insert(*name, Some(value?)),
                };
            }
            Statement::While { condition, body } => self.repeat(frame, condition, body)?,
            Statement::ForEach { source, element, body } => {
                let source = self.eval_read(frame, source)?;
                for item in self.items(&source)? {
                    frame.locals[element.0 as usize] = item;
                    if !self.goes_on(frame, body)? {
                        break;
                    }
                }
            }
            Statement::Break => return Err(Stop::Break),
            Statement::Continue => return Err(Stop::Continue),
            Statement::Return(value) => return Err(Stop::Return(self.eval(frame, value)?)),
            Statement::Leave { label, value } => return Err(Stop::Leave(*label, self.eval(frame, value)?)),
            Statement::Labelled { label, body } => {
                return match self.eval(frame, body) {
                    Err(Stop::Leave(left, value)) if left == *label => Ok(value),
                    other => other,
                };
            }
            _ => return Err(Stop::Beyond("a lambda or a transaction".into())),
        }
        Ok(Value::Null)
    }

    /// An overlap passes over a rule's statement that depends on the rest of the model, and those that then fail.
    fn step(&mut self, frame: &mut Frame, step: &Expr) -> Flow {
        let flow = self.eval(frame, step);
        let is_lenient = matches!(self.mode, Mode::Overlap)
            && self.suppositions.is_empty()
            && matches!(
                frame.function.purpose,
                Purpose::RuleSetup | Purpose::RuleBody | Purpose::Block | Purpose::Main
            );
        let firing = &mut self.firings[self.firing];
        match flow {
            Err(Stop::Open(list)) if is_lenient => firing.opened.extend(list),
            Err(Stop::Failed) if is_lenient && firing.is_vague => {}
            Err(Stop::Beyond(_)) if is_lenient => {}
            other => return other,
        }
        firing.is_vague = true;
        Ok(Value::Null)
    }

    fn repeat(&mut self, frame: &mut Frame, condition: &Condition, body: &Expr) -> Flow<()> {
        let mut chosen = 0;
        loop {
            let test = self.condition(frame, condition)?;
            chosen += usize::from(self.foresee(&test).is_none());
            if chosen > MOST_CHOSEN_ROUNDS {
                return Err(Stop::Failed);
            }
            if !self.decide(&test, chosen == 1)? || !self.goes_on(frame, body)? {
                return Ok(());
            }
        }
    }

    fn goes_on(&mut self, frame: &mut Frame, body: &Expr) -> Flow<bool> {
        match self.eval(frame, body) {
            Ok(_) | Err(Stop::Continue) => Ok(true),
            Err(Stop::Break) => Ok(false),
            Err(stop) => Err(stop),
        }
    }
}
