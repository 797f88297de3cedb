//! A program with another `main`: one that sets up as the real one does, and then runs one rule or helper.

use std::sync::Arc;

use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::build::{block, call, dispatch, request};
use motet_ir::rules::{Request, atl, etl, text};
use motet_ir::{
    Callee, Candidate, Condition, Expr, ExprKind, Function, FunctionId, Local, Overloads, Purpose, Statement, Unit,
    library,
};
use motet_model::Datum;
use motet_notation::syntax::Word;
use rustc_hash::FxHashSet;

/// A unit whose `main` takes `parameters`.
pub(super) struct Entry {
    pub unit: Unit,
    pub parameters: Vec<Name>,
}

/// What a new `main` does between setting up and finishing.
struct Work {
    parameters: Vec<Name>,
    /// The parameters are its first locals.
    body: Expr,
    /// It makes ATL's target elements, which need the matches before and the bindings after.
    is_atl_rule: bool,
}

impl Entry {
    /// `given` are the names that `with` has. A rule that a program applies by itself can do without them.
    pub fn new(program: &Unit, member: Word, given: &[Name]) -> Result<Self> {
        let mut unit = motet_explore::merged(program);
        let work = atl_rule(&mut unit, member.name, given).or_else(|| etl_rule(&mut unit, member.name, given));
        let work = work.or_else(|| egl_template(&unit, member.name, given));
        let Work { parameters, body, is_atl_rule } = work.map_or_else(|| function(&unit, member, given), Ok)?;
        let result = Local(parameters.len() as u32);
        let finish =
            [atl::Request::Apply, atl::Request::Commit, atl::Request::Finish].into_iter().filter(|_| is_atl_rule);
        let after =
            finish.map(|step| request(Request::Atl(step), [], Span::NONE)).chain([Expr::local(result, Span::NONE)]);
        let set_up = set_up(program, is_atl_rule).map(|function| call(unit.add(function), [], Span::NONE));
        let work = Expr::let_in(result, body, block(Vec::from_iter(after), Span::NONE), Span::NONE);
        let steps = block(Vec::from_iter(set_up.into_iter().chain([work])), Span::NONE);
        let locals = parameters.iter().copied().chain(["result".into(), "text".into()]).collect();
        unit.main = Some(unit.add(Function::new(Purpose::Glue, "", parameters.len(), locals, steps)));
        Ok(Entry { unit, parameters })
    }
}

/// The start of the real `main`: its attributes, `pre` blocks and entry point, and with `matches` ATL's matching.
fn set_up(program: &Unit, matches: bool) -> Option<Function> {
    let main = &program[program.main?];
    let ExprKind::Statement(body) = &main.body.kind else { return None };
    let Statement::Block(steps) = &**body else { return None };
    let prepares = |step: &&Expr| match &step.kind {
        ExprKind::Request { request: Request::Atl(atl::Request::Match(_)), .. } => matches,
        ExprKind::Request { request, .. } => {
            matches!(request, Request::Atl(atl::Request::Start) | Request::Etl(etl::Request::Start))
        }
        ExprKind::Op { op, .. } => op.name == library::text::START.name,
        ExprKind::Call { function, .. } => matches!(program[*function].purpose, Purpose::Block | Purpose::RuleBody),
        ExprKind::Statement(statement) => matches!(**statement, Statement::DeclareGlobal { .. }),
        ExprKind::Fail(_) => true,
        _ => false,
    };
    let body = block(steps.iter().take_while(prepares).cloned().collect::<Vec<_>>(), Span::NONE);
    Some(Function { purpose: Purpose::Glue, body, ..main.clone() })
}

/// All matched rules match, so that references resolve, but no other one sets anything.
fn atl_rule(unit: &mut Unit, name: Name, given: &[Name]) -> Option<Work> {
    let index = unit.rules.atl.rules.iter().position(|rule| rule.name == name)?;
    let nothing = unit.declare();
    for (_, other) in unit.rules.atl.rules.iter_mut().enumerate().filter(|(at, _)| *at != index) {
        if other.kind == atl::RuleKind::Matched {
            other.body = nothing;
        }
    }
    let rule = &unit.rules.atl.rules[index];
    let mut parameters: Vec<_> = rule.sources.iter().map(|source| source.name).collect();
    let mut args = arguments(parameters.len());
    let body = match (rule.kind, rule.targets.first()) {
        (atl::RuleKind::Lazy { .. }, _) => {
            request(Request::Atl(atl::Request::Invoke(atl::RuleId(index as u32))), args, Span::NONE)
        }
        (atl::RuleKind::Called, _) => call(rule.body, args, Span::NONE),
        (atl::RuleKind::Recursive, _) => {
            parameters.clear();
            request(Request::Atl(atl::Request::Repeat(vec![atl::RuleId(index as u32)])), [], Span::NONE)
        }
        (_, Some(target)) if !given.is_empty() && args.len() == 1 => {
            args.extend([name, *target].map(|name| Expr::constant(name.as_str(), Span::NONE)));
            request(Request::Atl(atl::Request::ResolveTemp { strict: false }), args, Span::NONE)
        }
        _ => {
            parameters.clear();
            Expr::null(Span::NONE)
        }
    };
    Some(Work { parameters, body, is_atl_rule: true })
}

/// All other rules become lazy, so that they fire only when this one asks for an equivalent.
fn etl_rule(unit: &mut Unit, name: Name, given: &[Name]) -> Option<Work> {
    let source = *unit[unit.rules.etl.all.iter().find(|rule| rule.name == name)?.body].locals.first()?;
    for rule in &mut unit.rules.etl.all {
        rule.lazy = etl::Flag::Fixed(rule.name != name || !given.is_empty());
    }
    let (parameters, body) = if given.is_empty() {
        (Vec::new(), request(Request::Etl(etl::Request::Transform), [], Span::NONE))
    } else {
        let args = vec![Expr::local(Local(0), Span::NONE), Expr::constant(name.as_str(), Span::NONE)];
        (vec![source], request(Request::Etl(etl::Request::Equivalent), args, Span::NONE))
    };
    Some(Work { parameters, body, is_atl_rule: false })
}

/// A file of EGL, by its name or, unless something else has that, by its stem. The arguments are its variables.
fn egl_template(unit: &Unit, name: Name, given: &[Name]) -> Option<Work> {
    let is_taken = unit.functions.iter().any(|function| name == function.name.as_str());
    let is_meant = |function: &Arc<Function>| match function.name.rsplit_once('.') {
        Some((stem, _)) if is_egl_file(function) => name == if is_taken { &*function.name } else { stem },
        _ => false,
    };
    let body = FunctionId(unit.functions.iter().position(is_meant)? as u32);
    let variable = |(&name, value)| Expr::statement(Statement::DeclareGlobal { name, ty: None, value }, Span::NONE);
    let render = request(Request::Text(text::Request::Render(body)), [], Span::NONE);
    let steps = given.iter().zip(arguments(given.len())).map(variable).chain([render]);
    Some(Work { parameters: given.to_vec(), body: block(Vec::from_iter(steps), Span::NONE), is_atl_rule: false })
}

/// The value of a call in EGL, or where it has none, the text that it writes. `free` is the first of two unused locals.
fn value_or_text(call: Expr, free: usize) -> Expr {
    let [value, written] = [free, free + 1].map(|index| Local(index as u32));
    let read = |local| Expr::local(local, Span::NONE);
    let if_equal = |local, constant: Datum, then, otherwise| {
        let test =
            Expr::op(&library::eol::operator::EQUAL, [read(local), Expr::constant(constant, Span::NONE)], Span::NONE);
        Expr::if_else(Condition { test, strict: false }, then, otherwise, Span::NONE)
    };
    let either = if_equal(value, Datum::Null, if_equal(written, "".into(), read(value), read(written)), read(value));
    let end = Expr::let_in(written, Expr::op(&library::text::END, [], Span::NONE), either, Span::NONE);
    block(vec![Expr::op(&library::text::BEGIN, [], Span::NONE), Expr::let_in(value, call, end, Span::NONE)], Span::NONE)
}

fn is_egl_file(function: &Function) -> bool {
    function.purpose == Purpose::Template && function.name.contains('.')
}

/// Whether a test can name a function.
pub(super) fn is_member(function: &Function) -> bool {
    matches!(function.purpose, Purpose::Helper | Purpose::Operation | Purpose::RuleBody | Purpose::Template)
}

/// A helper, an operation or a generator's rule. The names of the arguments choose among namesakes, and then their types.
fn function(program: &Unit, member: Word, given: &[Name]) -> Result<Work> {
    let members = || (0..program.functions.len() as u32).map(FunctionId).filter(|&id| is_member(&program[id]));
    let parameters = |id: FunctionId| &program[id].locals[..program[id].arity];
    // Each template that imports a file has a copy of its operations.
    let mut places = FxHashSet::default();
    let is_namesake = |&id: &FunctionId| member.name == program[id].name.as_str() && places.insert(program[id].span);
    let namesakes: Vec<_> = members().filter(is_namesake).collect();
    let fits = |id: &FunctionId| {
        parameters(*id).len() == given.len() && given.iter().all(|name| parameters(*id).contains(name))
    };
    let is_egl = program.functions.iter().any(|function| is_egl_file(function));
    let Some(first) = namesakes.iter().copied().find(fits).or(namesakes.first().copied()) else {
        let has_templates =
            members().any(|id| program[id].purpose == Purpose::Template && !program[id].name.is_empty());
        let kinds = match has_templates {
            true if is_egl => "rule, template or operation",
            true => "template or query",
            false => "rule, helper or operation",
        };
        let error = Diagnostic::error(member.span, format!("there is no {kinds} `{}`", member.name));
        return Err(error.suggesting(&member.name, members().map(|id| program[id].name.as_str())));
    };
    let rivals: Vec<_> = namesakes.into_iter().filter(|&id| parameters(id) == parameters(first)).collect();
    let args = arguments(parameters(first).len());
    let body = match as_generated(program, &program[first]).or_else(|| overloads_of(program, first)) {
        Some(overloads) => dispatch(overloads, args, member.span),
        None if rivals.len() == 1 => call(first, args, Span::NONE),
        None => {
            let message = format!("the program has {} of this name, so it cannot be told which is meant", rivals.len());
            return Err(Diagnostic::error(member.span, message));
        }
    };
    let may_write = is_egl && program[first].purpose == Purpose::Operation;
    let body = if may_write { value_or_text(body, parameters(first).len()) } else { body };
    Ok(Work { parameters: parameters(first).to_vec(), body, is_atl_rule: false })
}

/// How a generator's main module calls a template or a query: with its guard, and with what overrides it.
fn as_generated(program: &Unit, member: &Function) -> Option<Arc<Overloads>> {
    // ATL also lists each of its namesakes on its own.
    if program.rules.atl.catalog.is_some() {
        return None;
    }
    let takes_as_many = |callee| matches!(callee, Callee::Function(id) if program[id].arity == member.arity);
    let is_meant = |overloads: &&Arc<Overloads>| {
        overloads.name == member.name.as_str() && overloads.candidates.iter().any(|it| takes_as_many(it.callee))
    };
    program
        .operations
        .iter()
        .filter(|_| matches!(member.purpose, Purpose::Template | Purpose::Helper))
        .find(is_meant)
        .cloned()
}

/// How the program's own calls choose among a function and its namesakes, if it has any.
fn overloads_of(program: &Unit, member: FunctionId) -> Option<Arc<Overloads>> {
    let is_it = |candidate: &Candidate| matches!(candidate.callee, Callee::Function(id) if id == member);
    let is_choice = |overloads: &&Arc<Overloads>| overloads.candidates.len() > 1;
    program.operations.iter().filter(is_choice).find(|overloads| overloads.candidates.iter().any(is_it)).cloned()
}

fn arguments(count: usize) -> Vec<Expr> {
    (0..count as u32).map(|index| Expr::local(Local(index), Span::NONE)).collect()
}
