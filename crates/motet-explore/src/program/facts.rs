//! How far the code of a program reaches beyond its input.

use indexmap::IndexSet;
use motet_base::{Name, deeper};
use motet_ir::rules::{Request, atl};
use motet_ir::{Callee, Effect, Expr, ExprKind, Function, FunctionId, Op, Overloads, Setting, Statement, Type, Unit};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// Its value follows from its arguments.
    Arguments,
    Input,
    /// It asks other rules, or reads what they have left.
    Run,
    /// It makes or changes something.
    Effects,
}

pub(crate) struct Facts<'a> {
    unit: &'a Unit,
    setting: &'a Setting,
    functions: Vec<Reach>,
    /// The global variables that are declared in one way and never change, each with its value and the function of that.
    constants: FxHashMap<Name, (&'a Expr, &'a Function)>,
    rules: FxHashSet<FunctionId>,
}

impl<'a> Facts<'a> {
    pub fn new(unit: &'a Unit, setting: &'a Setting, roles: &FxHashMap<FunctionId, (Role, usize)>) -> Self {
        let rules = roles.iter().filter(|(_, (role, _))| *role == Role::Body).map(|(&id, _)| id).collect();
        let functions = vec![Reach::Arguments; unit.functions.len()];
        let mut facts = Facts { unit, setting, functions, constants: FxHashMap::default(), rules };
        facts.find_constants();
        loop {
            let next: Vec<_> = unit.functions.iter().map(|function| facts.reach(&function.body)).collect();
            if std::mem::replace(&mut facts.functions, next) == facts.functions {
                return facts;
            }
        }
    }

    fn find_constants(&mut self) {
        let (mut changing, mut changes_any, mut changes_collections) = (Vec::new(), false, false);
        for function in &self.unit.functions {
            function.body.walk(&mut |expr| match (&expr.kind, expr.as_statement()) {
                (_, Some(Statement::SetGlobal { name, .. })) => changing.push(*name),
                (_, Some(Statement::DeclareGlobal { name, value, .. })) => {
                    let is_alike = |old: &Expr| !old.callees().is_empty() && old.callees() == value.callees();
                    let old = self.constants.insert(*name, (value, function));
                    changing.extend(old.filter(|old| !is_alike(old.0)).map(|_| *name));
                }
                (ExprKind::Request { request: Request::Atl(atl::Request::SetAttribute), .. }, _) => changes_any = true,
                (ExprKind::Dispatch { overloads, .. }, _) => changes_collections |= Self::changes(overloads),
                (ExprKind::Op { op, .. }, _) => changes_collections |= op.short_name() == "setItem",
                _ => {}
            });
        }
        let is_plain = |value: &Expr| {
            let mut is_plain = true;
            value.walk(&mut |part| match &part.kind {
                ExprKind::Constant(_) | ExprKind::Type(_) => {}
                ExprKind::Op { op, .. } if matches!(op.short_name(), "conform" | "plus" | "negate") => {}
                _ => is_plain = false,
            });
            is_plain
        };
        self.constants.retain(|name, (value, _)| {
            !changes_any && !changing.contains(name) && (!changes_collections || is_plain(value))
        });
    }

    pub fn constant(&self, name: Name) -> Option<(&'a Expr, &'a Function)> {
        self.constants.get(&name).copied().filter(|(value, _)| self.reach(value) <= Reach::Input)
    }

    pub fn reach(&self, expr: &Expr) -> Reach {
        let own = match &expr.kind {
            ExprKind::Op { op, args } => self.of_op(op, type_of(args)),
            ExprKind::Dispatch { overloads, args } => self.of_dispatch(overloads, type_of(args)),
            ExprKind::Call { function, .. } => self.of_call(*function),
            ExprKind::Request {
                request: Request::Atl(atl::Request::Create { .. } | atl::Request::Bind(_)), ..
            } => Reach::Effects,
            ExprKind::Request { .. } => Reach::Run,
            ExprKind::Statement(statement) => match &**statement {
                Statement::SetProperty { .. } | Statement::DeclareGlobal { .. } | Statement::SetGlobal { .. } => {
                    Reach::Effects
                }
                Statement::Apply { .. } => Reach::Run,
                // Only a call's reach is looked up, since a value may name its own variable.
                Statement::Global { name, .. } => {
                    return match self.constants.get(name).map(|constant| &constant.0.kind) {
                        Some(ExprKind::Call { function, .. }) => self.of_call(*function).min(Reach::Run),
                        Some(ExprKind::Constant(_)) => Reach::Arguments,
                        _ => Reach::Run,
                    };
                }
                _ => Reach::Arguments,
            },
            _ => Reach::Arguments,
        };
        expr.children().into_iter().map(|child| deeper(|| self.reach(child))).fold(own, Reach::max)
    }

    /// What another rule does is no effect of its caller.
    pub fn of_call(&self, function: FunctionId) -> Reach {
        if self.rules.contains(&function) { Reach::Run } else { self.functions[function.0 as usize] }
    }

    /// `receiver` is the first argument, if that is a type.
    pub fn of_op(&self, op: &Op, receiver: Option<&Type>) -> Reach {
        match op.effect {
            Effect::Pure => Reach::Arguments,
            Effect::Changes
                if matches!(op.short_name(), "print" | "println" | "debug") && !op.name.starts_with("text") =>
            {
                Reach::Arguments
            }
            Effect::Changes => Reach::Effects,
            Effect::Reads if receiver.is_some_and(|ty| self.may_be_made(ty)) || op.short_name() == "extended" => {
                Reach::Run
            }
            Effect::Reads => Reach::Input,
        }
    }

    pub fn of_dispatch(&self, overloads: &Overloads, receiver: Option<&Type>) -> Reach {
        let reach = |candidate: &motet_ir::Candidate| match candidate.callee {
            Callee::Function(function) => self.of_call(function),
            Callee::Op(op) if op.effect == Effect::Changes && !Self::changes(overloads) => Reach::Arguments,
            Callee::Op(op) => self.of_op(op, receiver),
            Callee::Property(_) => Reach::Arguments,
        };
        overloads.candidates.iter().map(reach).max().unwrap_or(Reach::Run)
    }

    /// A name such as `replace`, which changes a map and not a string, is taken in its harmless sense.
    fn changes(overloads: &Overloads) -> bool {
        let ops =
            overloads.candidates.iter().filter_map(|it| if let Callee::Op(op) = it.callee { Some(op) } else { None });
        let is_harmless = matches!(overloads.name.as_str(), "replace" | "debug");
        !is_harmless && ops.into_iter().any(|op| op.effect == Effect::Changes && op.name != "atl::println")
    }

    /// Whether the program may make instances of a type where they are looked for.
    pub fn may_be_made(&self, ty: &Type) -> bool {
        let Some(class) = ty.class() else { return false };
        let package = self.setting.schema[class].package;
        let mut searched = self.setting.model_ids().filter(|model| ty.models.is_empty() || ty.models.contains(model));
        searched.any(|model| {
            !self.setting.models[model.0].role.is_read()
                && self.setting.metamodel_of(model).all_packages().any(|own| own == package)
        })
    }

    /// Some functions and all that they may call, also for the values of constants. Each constant comes after those
    /// that it needs.
    pub fn closure(&self, functions: impl IntoIterator<Item = FunctionId>) -> Closure {
        let mut closure = Closure::default();
        functions.into_iter().for_each(|function| self.visit_function(function, &mut closure));
        closure
    }

    fn visit_function(&self, function: FunctionId, closure: &mut Closure) {
        if closure.functions.insert(function) {
            deeper(|| self.visit(&self.unit[function].body, closure));
        }
    }

    fn visit(&self, code: &Expr, closure: &mut Closure) {
        code.walk(&mut |expr| {
            expr.callees().into_iter().for_each(|callee| self.visit_function(callee, closure));
            if let Some(Statement::Global { name, .. }) = expr.as_statement()
                && let Some((value, _)) = self.constants.get(name)
            {
                value.callees().into_iter().for_each(|callee| self.visit_function(callee, closure));
                closure.constants.insert(*name);
            }
        });
    }
}

#[derive(Default)]
pub(crate) struct Closure {
    pub functions: FxHashSet<FunctionId>,
    pub constants: IndexSet<Name, FxBuildHasher>,
}

fn type_of(args: &[Expr]) -> Option<&Type> {
    if let ExprKind::Type(ty) = &args.first()?.kind { Some(ty) } else { None }
}
