//! Calls of a program's members in an assertion. OCL needs the types of their results, which only running them tells.
//! So each is made beforehand, and a variable takes its place.

use motet_base::{Diagnostic, Name, Span, deeper};
use motet_model::ClassId;
use motet_notation::syntax::{Block, Item, Value, Word};
use motet_ocl::syntax::{Expr, ExprKind};

use super::ground::Ground;
use super::instances::{CURRENT, variable};
use crate::syntax::{Body, Clause, ClauseKind, Test};

pub(super) const RESULT: &str = "result";

/// An assertion, with its calls taken out.
pub(super) struct Claim {
    pub expr: Expr,
    /// Each with its variable, in the order written.
    pub calls: Vec<(Name, Test)>,
    /// Every call by the name of a program's member, also where it cannot be taken out.
    mentions: Vec<Word>,
    names_result: bool,
}

impl Claim {
    /// Only calls on the objects in `names` are found.
    pub fn new(expr: &Expr, ground: &Ground, names: &[(Name, ClassId)]) -> Self {
        let mut expr = expr.clone();
        let (calls, mentions, names_result) = Default::default();
        let mut claim = Claim { expr: variable(RESULT.into(), Span::NONE), calls, mentions, names_result };
        claim.take_out(&mut expr, ground, names);
        Claim { expr, ..claim }
    }

    /// Whether some assertions call a member, and have no use for a `result` of it.
    pub fn call_it_themselves(claims: &[Claim], member: Name) -> bool {
        let mut called = claims.iter().flat_map(|claim| &claim.calls).filter_map(|(_, test)| test.member);
        let mut mentioned = claims.iter().flat_map(|claim| &claim.mentions);
        (called.any(|word| word.name == member) || mentioned.any(|word| word.name == member))
            && claims.iter().all(|claim| !claim.names_result)
    }

    /// Tells which calls are possible, if an error is in one.
    pub fn explain(&self, mut error: Diagnostic) -> Diagnostic {
        if let Some(Word { name, .. }) = self.mentions.iter().find(|call| call.span.contains(error.span)) {
            error.notes.push(format!(
                "a program's `{name}` can be called only on `Current` or an object that `given` names, \
                 with arguments that use no variable of the assertion and no other such call"
            ));
        }
        error
    }

    fn take_out(&mut self, expr: &mut Expr, ground: &Ground, names: &[(Name, ClassId)]) {
        if let ExprKind::Call(call) = &expr.kind {
            let is_member = |name: &Name| !call.arrow && ground.callables.iter().any(|it| it.name == *name);
            self.mentions.extend(call.name.simple().filter(is_member).map(|name| Word { name, span: expr.span }));
        }
        if let Some(test) = as_call(expr, ground, names) {
            let name = Name::new(&format!("call {}", self.calls.len()));
            self.calls.push((name, test));
            *expr = variable(name, expr.span);
            return;
        }
        self.names_result |= name_of(expr).is_some_and(|name| name == RESULT);
        let declared: Vec<_> = match &expr.kind {
            ExprKind::Let { binding, .. } => vec![&binding.variable],
            ExprKind::Call(call) => {
                call.iterators.iter().chain(call.accumulator.iter().map(|it| &it.variable)).collect()
            }
            _ => Vec::new(),
        };
        let is_visible = |(name, _): &(Name, ClassId)| declared.iter().all(|variable| variable.name.name != *name);
        let names: Vec<_> = names.iter().copied().filter(is_visible).collect();
        expr.children_mut().into_iter().for_each(|child| deeper(|| self.take_out(child, ground, &names)));
    }

    /// Whether the types of these variables can be the cause of a type error at a place.
    pub fn rests_on(&self, variables: &[Name], place: Span) -> bool {
        fn uses(expr: &mut Expr, variables: &[Name]) -> bool {
            name_of(expr).is_some_and(|name| variables.contains(&name))
                || expr.children_mut().into_iter().any(|child| deeper(|| uses(child, variables)))
        }
        fn rests(expr: &mut Expr, variables: &[Name], place: Span) -> bool {
            // These hand a type on to variables of their own.
            let binds =
                matches!(&expr.kind, ExprKind::Let { .. }) || matches!(&expr.kind, ExprKind::Call(it) if it.arrow);
            let inner = expr.children_mut().into_iter().find(|child| !binds && child.span.contains(place));
            inner.map(|child| deeper(|| rests(child, variables, place))).unwrap_or_else(|| uses(expr, variables))
        }
        rests(&mut self.expr.clone(), variables, place)
    }

    /// The assertion where some variables are undefined, and so have no type to navigate from. Each operand that needs
    /// one becomes that variable, which lets `guard implies …` hold all the same.
    pub fn around(&self, undefined: &[Name]) -> Expr {
        fn needed(expr: &mut Expr, undefined: &[Name]) -> Option<Expr> {
            if name_of(expr).is_some_and(|name| undefined.contains(&name)) {
                return Some(expr.clone());
            }
            let first_lazy = match &expr.kind {
                ExprKind::Binary { operator, .. } if matches!(operator.name.as_str(), "and" | "or" | "implies") => 0,
                ExprKind::If { .. } => 1,
                _ => usize::MAX,
            };
            for (position, child) in expr.children_mut().into_iter().enumerate() {
                match deeper(|| needed(child, undefined)) {
                    Some(variable) if position >= first_lazy => *child = variable,
                    Some(variable) => return Some(variable),
                    None => {}
                }
            }
            None
        }
        let mut expr = self.expr.clone();
        needed(&mut expr, undefined).unwrap_or(expr)
    }
}

fn name_of(expr: &Expr) -> Option<Name> {
    if let ExprKind::Name(path) = &expr.kind { path.simple() } else { None }
}

/// `object.member(arguments)`, or `object.member` where that is no feature.
fn as_call(expr: &Expr, ground: &Ground, names: &[(Name, ClassId)]) -> Option<Test> {
    let (source, path, args) = match &expr.kind {
        ExprKind::Call(call) if !call.arrow => (call.source.as_ref()?, &call.name, call.args.as_slice()),
        ExprKind::Property { source, name, .. } => (&**source, name, &[][..]),
        _ => return None,
    };
    let (object, name) = (name_of(source)?, path.simple()?);
    let &(_, class) = names.iter().find(|(known, _)| *known == object)?;
    if matches!(expr.kind, ExprKind::Property { .. }) && ground.schema()[class].feature(name).is_some() {
        return None;
    }
    let callable = ground.callables_of(class, name).find(|it| it.parameters.len() == args.len() + 1)?;
    let with = callable.parameters.iter().zip([source].into_iter().chain(args)).map(|(&name, arg)| argument(name, arg));
    let clauses = vec![Clause { kind: ClauseKind::With(with.collect()), head: expr.span }];
    Some(test_of(ground, Word { name, span: path.span }, clauses))
}

/// The test of a member on `Current`. Its clauses give the other arguments, and a later `with` wins over an earlier.
pub(super) fn member_test(ground: &Ground, class: ClassId, member: Word, mut clauses: Vec<Clause>) -> Test {
    let mut given: Vec<(Word, Item)> = Vec::new();
    for clause in &mut clauses {
        if let ClauseKind::With(list) = &mut clause.kind {
            given.retain(|(earlier, _)| list.iter().all(|(word, _)| word.name != earlier.name));
            given.append(list);
        }
    }
    let takes_them = |parameters: &[Name]| {
        parameters.len() == given.len() + 1 && given.iter().all(|(word, _)| parameters.contains(&word.name))
    };
    let fitting = ground.callables_of(class, member.name).find(|callable| takes_them(&callable.parameters));
    let receiver = fitting.map_or("self".into(), |callable| callable.parameters[0]);
    given.insert(0, argument(receiver, &variable(CURRENT.into(), member.span)));
    clauses.push(Clause { kind: ClauseKind::With(given), head: member.span });
    test_of(ground, member, clauses)
}

fn argument(parameter: Name, value: &Expr) -> (Word, Item) {
    let span = value.span;
    (Word { name: parameter, span }, Item { mark: None, value: Value::Ocl(value.clone().into()), span })
}

fn test_of(ground: &Ground, member: Word, clauses: Vec<Clause>) -> Test {
    let body = Body { objects: Block::empty(member.span), clauses };
    Test { subject: Word { name: ground.name, span: member.span }, member: Some(member), invalid: None, body }
}
