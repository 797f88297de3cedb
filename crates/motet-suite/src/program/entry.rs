//! A program with another `main`: one that sets up as the real one does, and then runs one rule or helper.

use std::sync::Arc;

use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::rules::{Request, atl, etl};
use motet_ir::{
    Callee, Candidate, Expr, ExprKind, Function, FunctionId, Local, Overloads, Purpose, Statement, Unit, library,
};
use motet_notation::syntax::Word;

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
        let mut unit = program.clone();
        let work = atl_rule(&mut unit, member.name, given).or_else(|| etl_rule(&mut unit, member.name, given));
        let Work { parameters, body, is_atl_rule } = work.map_or_else(|| function(program, member, given), Ok)?;
        let result = Local(parameters.len() as u32);
        let finish =
            [atl::Request::Apply, atl::Request::Commit, atl::Request::Finish].into_iter().filter(|_| is_atl_rule);
        let after = finish.map(|step| request(Request::Atl(step), Vec::new())).chain([Expr::local(result, Span::NONE)]);
        let set_up = set_up(program, is_atl_rule).map(|function| call(unit.add(function), Vec::new()));
        let steps = set_up.into_iter().chain([Expr::let_in(result, body, block(after.collect()), Span::NONE)]);
        let locals = parameters.iter().copied().chain(["result".into()]).collect();
        unit.main = Some(unit.add(Function::new(Purpose::Glue, "", parameters.len(), locals, block(steps.collect()))));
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
    let body = block(steps.iter().take_while(prepares).cloned().collect());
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
        (atl::RuleKind::Lazy { .. }, _) => request(Request::Atl(atl::Request::Invoke(atl::RuleId(index as u32))), args),
        (atl::RuleKind::Called, _) => call(rule.body, args),
        (atl::RuleKind::Recursive, _) => {
            parameters.clear();
            request(Request::Atl(atl::Request::Repeat(vec![atl::RuleId(index as u32)])), Vec::new())
        }
        (_, Some(target)) if !given.is_empty() && args.len() == 1 => {
            args.extend([name, *target].map(|name| Expr::constant(name.as_str(), Span::NONE)));
            request(Request::Atl(atl::Request::ResolveTemp { strict: false }), args)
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
        (Vec::new(), request(Request::Etl(etl::Request::Transform), Vec::new()))
    } else {
        let args = vec![Expr::local(Local(0), Span::NONE), Expr::constant(name.as_str(), Span::NONE)];
        (vec![source], request(Request::Etl(etl::Request::Equivalent), args))
    };
    Some(Work { parameters, body, is_atl_rule: false })
}

/// Whether a test can name a function.
pub(super) fn is_member(function: &Function) -> bool {
    matches!(function.purpose, Purpose::Helper | Purpose::Operation | Purpose::RuleBody | Purpose::Template)
}

/// A helper, an operation or a generator's rule. The names of the arguments choose among namesakes, and then their types.
fn function(program: &Unit, member: Word, given: &[Name]) -> Result<Work> {
    let members = || (0..program.functions.len() as u32).map(FunctionId).filter(|&id| is_member(&program[id]));
    let parameters = |id: FunctionId| &program[id].locals[..program[id].arity];
    let namesakes: Vec<_> = members().filter(|&id| member.name == program[id].name.as_str()).collect();
    let fits = |id: &FunctionId| {
        parameters(*id).len() == given.len() && given.iter().all(|name| parameters(*id).contains(name))
    };
    let Some(first) = namesakes.iter().copied().find(fits).or(namesakes.first().copied()) else {
        let has_templates =
            members().any(|id| program[id].purpose == Purpose::Template && !program[id].name.is_empty());
        let kinds = if has_templates { "template or query" } else { "rule, helper or operation" };
        let error = Diagnostic::error(member.span, format!("there is no {kinds} `{}`", member.name));
        return Err(error.suggesting(&member.name, members().map(|id| program[id].name.as_str())));
    };
    let rivals: Vec<_> = namesakes.into_iter().filter(|&id| parameters(id) == parameters(first)).collect();
    let args = arguments(parameters(first).len());
    let body = match as_generated(program, &program[first]).or_else(|| overloads_of(program, first)) {
        Some(overloads) => Expr::new(ExprKind::Dispatch { overloads, args }, member.span),
        None if rivals.len() == 1 => call(first, args),
        None => {
            let message = format!("the program has {} of this name, so it cannot be told which is meant", rivals.len());
            return Err(Diagnostic::error(member.span, message));
        }
    };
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

fn call(function: FunctionId, args: Vec<Expr>) -> Expr {
    Expr::new(ExprKind::Call { function, args }, Span::NONE)
}

fn request(request: Request, args: Vec<Expr>) -> Expr {
    Expr::new(ExprKind::Request { request, args }, Span::NONE)
}

fn block(steps: Vec<Expr>) -> Expr {
    Expr::statement(Statement::Block(steps), Span::NONE)
}
