//! Lowering a program to the intermediate form. All that tells EMFVM from EMFTVM is decided here.

mod call;
mod expr;
mod helpers;
mod inheritance;
mod rule;
mod statement;
mod target;
mod types;

use std::sync::Arc;

use motet_base::{Name, Result, Span};
use motet_ir::library::atl::{self, Catalog};
use motet_ir::rules::atl::{Request, RuleId};
use motet_ir::{Expr, Function, FunctionId, Overloads, Purpose, Scopes, Setting, Unit};
use rustc_hash::FxHashMap;

use crate::Program;
use crate::ast::{Dialect, Ident, RuleKind};
use helpers::Helper;
use inheritance::Family;
use motet_ir::build::{self, block, call, symbol};

struct Lowering<'a> {
    setting: &'a Setting,
    dialect: Dialect,
    /// The model that is changed in place.
    refined: Option<Name>,
    unit: Unit,
    helpers: Vec<Helper<'a>>,
    family: Family<'a>,
    /// The body of each rule.
    bodies: Vec<FunctionId>,
    /// By name and number of arguments. A property has no number.
    overloads: FxHashMap<(Name, Option<usize>), Arc<Overloads>>,
    scopes: Scopes,
    /// The index of the helper that is being lowered.
    helper: Option<usize>,
    /// The variables of the rule that is being lowered, in reach yet or not.
    rule_variables: Vec<Name>,
}

pub fn lower(program: &Program, setting: &Setting) -> Result<Unit> {
    let mut unit = Unit::default();
    let family = Family::of(program)?;
    let mut lowering = Lowering {
        setting,
        dialect: program.main.dialect,
        refined: program.refines().map(|(_, source)| source),
        bodies: family.rules.iter().map(|_| unit.declare()).collect(),
        unit,
        helpers: Vec::new(),
        family,
        overloads: FxHashMap::default(),
        scopes: Scopes::default(),
        helper: None,
        rule_variables: Vec::new(),
    };
    let failures = lowering.declare_helpers(program);
    lowering.define_helpers()?;
    for id in lowering.family.ids() {
        let rule = lowering.rule(id)?;
        lowering.unit.rules.atl.rules.push(rule);
    }
    lowering.unit.main = Some(lowering.main(program, failures)?);
    lowering.unit.rules.atl.catalog = Some(Arc::new(lowering.catalog()));
    Ok(lowering.unit)
}

fn request(request: Request, args: impl Into<Vec<Expr>>, span: Span) -> Expr {
    build::request(motet_ir::rules::Request::Atl(request), args, span)
}

impl Lowering<'_> {
    /// Lowers a function with variables of its own, the first of which are its parameters.
    fn function(
        &mut self,
        purpose: Purpose,
        (name, span): (&str, Span),
        parameters: &[Name],
        body: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Function> {
        let outer = std::mem::take(&mut self.scopes);
        for &parameter in parameters {
            self.scopes.declare(parameter, ());
        }
        let body = body(self);
        let locals = std::mem::replace(&mut self.scopes, outer).into_locals();
        Ok(Function { span, ..Function::new(purpose, name, parameters.len(), locals, body?) })
    }

    /// `failures` are what keeps the machine from loading the program.
    fn main(&mut self, program: &Program, failures: Vec<Expr>) -> Result<FunctionId> {
        let Ident { name, span } = program.main.name;
        let purpose = if program.main.query.is_some() { Purpose::Main } else { Purpose::Glue };
        let main = self.function(purpose, (&name, span), &[], |this| {
            let mut steps = failures;
            steps.push(request(Request::Start, [], span));
            steps.extend(this.initialise_attributes());
            match &program.main.query {
                Some(query) => {
                    let print = this.dialect.pick(&atl::PRINT_RESULT, &atl::emftvm::PRINT_RESULT);
                    steps.push(Expr::op(print, [this.expr(query)?], query.span));
                }
                None => steps.extend(this.schedule(span)),
            }
            Ok(block(steps, span))
        })?;
        Ok(self.unit.add(main))
    }

    fn schedule(&self, span: Span) -> Vec<Expr> {
        let of_kind = |is_meant: fn(RuleKind) -> bool| {
            self.family.ids().filter(move |&id| is_meant(self.family[id].kind) && self.family.parents(id).is_empty())
        };
        let run = |id: RuleId| call(self.bodies[id.0 as usize], [], self.family[id].name.span);
        let matching = |id: RuleId| {
            let unknown = self.family[id].sources.iter().find_map(|source| self.class(&source.ty).err());
            let span = self.family[id].name.span;
            unknown.map_or_else(|| request(Request::Match(id), [], span), |error| Expr::fail(error, span))
        };
        let mut steps: Vec<_> = of_kind(|kind| kind == RuleKind::EntryPoint).map(run).collect();
        steps.extend(of_kind(|kind| matches!(kind, RuleKind::Matched | RuleKind::NoDefault)).map(matching));
        steps.push(request(Request::Apply, [], span));
        steps.extend(self.refined.map(|_| request(Request::Commit, [], span)));
        let recursive: Vec<_> = of_kind(|kind| kind == RuleKind::Recursive).collect();
        steps.extend((!recursive.is_empty()).then(|| request(Request::Repeat(recursive), [], span)));
        steps.extend(of_kind(|kind| kind == RuleKind::EndPoint).map(run));
        steps.extend(self.refined.map(|_| request(Request::Commit, [], span)));
        steps.push(request(Request::Finish, [], span));
        steps
    }

    fn catalog(&self) -> Catalog {
        let named = |is_operation: bool| {
            let helpers = self.helpers.iter().filter(move |helper| helper.ast.parameters.is_some() == is_operation);
            helpers.map(|helper| helper.ast.name.name)
        };
        let callable = self.family.rules.iter().filter(|rule| !rule.kind.is_automatic());
        Catalog {
            metamodels: self.setting.metamodels.clone(),
            models: self.setting.models.clone(),
            hides_java: self.dialect == Dialect::Emfvm,
            library: self.library(),
            operations: named(true).chain(callable.map(|rule| rule.name.name)).collect(),
            attributes: named(false).collect(),
        }
    }
}
