//! Helpers: which replace which, and which a value finds first.

use std::cmp::Reverse;

use motet_base::{Name, Result, Span};
use motet_ir::library::atl;
use motet_ir::{Callee, Candidate, Expr, Function, FunctionId, Kinds, Overloads, Purpose, Statement, TypeTest};
use motet_model::{ClassId, ClassSet, Schema, ecore};

use super::{Lowering, block, call, symbol};
use crate::Program;
use crate::ast::{self, Dialect};

pub(super) struct Helper<'a> {
    pub ast: &'a ast::Helper,
    /// Takes `self`, if the helper has a context, and then the parameters.
    pub function: FunctionId,
    pub context: Option<TypeTest>,
    /// What the arguments must be. EMFVM looks at none.
    pub parameters: Option<Vec<TypeTest>>,
}

impl<'a> Lowering<'a> {
    /// Gives the code that fails for each context that does not exist.
    pub(super) fn declare_helpers(&mut self, program: &'a Program) -> Vec<Expr> {
        let mut failures = Vec::new();
        for ast in program.files().flat_map(|file| &file.helpers) {
            let context = match ast.context.as_ref().map(|context| self.test(context)).transpose() {
                Ok(context) => context,
                Err(error) => {
                    failures.push(Expr::fail(error, ast.span));
                    continue;
                }
            };
            let parameters = ast.parameters.as_ref().map(|parameters| self.parameter_tests(parameters));
            let helper = Helper { ast, function: self.unit.declare(), context, parameters };
            let is_same = |old: &&mut Helper| {
                (old.ast.name.name, &old.context, &old.parameters)
                    == (ast.name.name, &helper.context, &helper.parameters)
            };
            match self.helpers.iter_mut().find(is_same) {
                Some(old) => *old = helper,
                None => self.helpers.push(helper),
            }
        }
        failures
    }

    fn parameter_tests(&self, parameters: &[ast::Parameter]) -> Vec<TypeTest> {
        let test = |parameter: &ast::Parameter| {
            TypeTest::Either(vec![self.test(&parameter.ty).unwrap_or(TypeTest::ANY), TypeTest::Kinds(Kinds::NULL)])
        };
        parameters.iter().filter(|_| self.dialect == Dialect::Emftvm).map(test).collect()
    }

    pub(super) fn define_helpers(&mut self) -> Result<()> {
        for index in 0..self.helpers.len() {
            let Helper { ast, function, .. } = self.helpers[index];
            let declared = ast.parameters.iter().flatten().map(|parameter| parameter.name.name);
            let parameters: Vec<_> = ast.context.iter().map(|_| "self".into()).chain(declared).collect();
            self.helper = Some(index);
            let lowered =
                self.function(Purpose::Helper, (&ast.name.name, ast.span), &parameters, |this| this.expr(&ast.body))?;
            let cached = ast.context.is_some() && ast.parameters.is_none();
            self.unit.define(function, Function { cached, ..lowered });
            // What a helper takes must be known even if nothing calls it.
            let candidates = self.candidates(self.helpers[index..=index].iter());
            let own = Overloads { name: ast.name.name, candidates, otherwise: &atl::NO_OPERATION };
            self.unit.operations.push(own.into());
        }
        self.helper = None;
        self.offer_namesakes();
        Ok(())
    }

    /// Lets tests choose among helpers of one name as a call would, even if the program has no such call.
    fn offer_namesakes(&mut self) {
        for helper in &self.helpers {
            let name = helper.ast.name.name;
            let named = self.helpers_named(name, helper.parameters.as_ref().map(Vec::len));
            let rivals: Vec<_> = named.filter(|other| other.context.is_some() == helper.context.is_some()).collect();
            if rivals.len() > 1 && rivals[0].function == helper.function {
                let candidates = self.candidates(rivals.into_iter());
                self.unit.operations.push(Overloads { name, candidates, otherwise: &atl::NO_OPERATION }.into());
            }
        }
    }

    fn module_attributes(&self) -> impl Iterator<Item = &Helper<'a>> {
        self.helpers.iter().filter(|helper| helper.context.is_none() && helper.parameters.is_none())
    }

    pub(super) fn is_module_attribute(&self, name: Name) -> bool {
        self.module_attributes().any(|attribute| attribute.ast.name.name == name)
    }

    /// EMFVM computes all the module's attributes at the start. EMFTVM waits until each is read.
    pub(super) fn initialise_attributes(&self) -> Vec<Expr> {
        let eager = self.module_attributes().filter(|_| self.dialect == Dialect::Emfvm);
        eager.map(|attribute| initialise(attribute, attribute.ast.name.span)).collect()
    }

    pub(super) fn module_attribute(&self, name: Name, span: Span) -> Expr {
        let read = |otherwise| Expr::statement(Statement::Global { name, otherwise }, span);
        let declared = self.module_attributes().find(|attribute| attribute.ast.name.name == name);
        read(match (self.dialect, declared) {
            (Dialect::Emfvm, _) => Expr::op(&atl::UNSET_ATTRIBUTE, [symbol(name, span)], span),
            (_, Some(attribute)) => block([initialise(attribute, span), read(Expr::null(span))], span),
            _ if name == "traces" => Expr::op(&atl::MODULE, [], span),
            _ => Expr::op(atl::READING.otherwise, [Expr::op(&atl::MODULE, [], span), symbol(name, span)], span),
        })
    }

    /// The helpers that a call with `count` arguments after its receiver may mean, or without a count the attributes.
    pub(super) fn helpers_named(&self, name: Name, count: Option<usize>) -> impl Iterator<Item = &Helper<'a>> {
        self.helpers.iter().filter(move |helper| {
            let takes = helper.parameters.as_ref().map(Vec::len);
            helper.ast.name.name == name && self.dialect.pick(takes.is_some() == count.is_some(), takes == count)
        })
    }

    /// Some helpers of one name, in the order in which they are tried. Those of the module take no receiver.
    pub(super) fn candidates<'h>(&self, helpers: impl Iterator<Item = &'h Helper<'h>>) -> Vec<Candidate> {
        let schema = &*self.setting.schema;
        let mut helpers: Vec<_> = helpers.collect();
        helpers.sort_by_key(|helper| {
            let parameters = helper.parameters.iter().flatten().map(|test| specificity(schema, test));
            Reverse((helper.context.as_ref().map(|test| specificity(schema, test)), parameters.sum::<usize>()))
        });
        let class_of =
            |helper: &Helper| if let Some(TypeTest::KindOf(class)) = helper.context { Some(class) } else { None };
        let contexts: Vec<_> = helpers.iter().filter_map(|helper| class_of(helper)).collect();
        let is_by_name = helpers.iter().flat_map(|helper| &helper.parameters).all(Vec::is_empty);
        let found = if contexts.len() > 1 && is_by_name { first_found(schema, &contexts) } else { Vec::new() };
        let candidate = |helper: &&Helper| {
            let context = match (class_of(helper), &helper.context) {
                (Some(context), _) if !found.is_empty() => {
                    let classes = found.iter().filter(|(_, first)| *first == context).map(|(class, _)| *class);
                    Some(TypeTest::Classes(classes.collect::<ClassSet>()))
                }
                (_, Some(TypeTest::Kinds(kinds))) if helper.parameters.is_none() => {
                    Some(TypeTest::Kinds(kinds.intersection(Kinds::DEFINED)))
                }
                (_, context) => context.clone(),
            };
            // An Integer finds the helpers of Real, although it is not `oclIsKindOf` that.
            let context = context.map(|test| match test {
                TypeTest::Kinds(kinds) if kinds.contains(Kinds::DOUBLE) => TypeTest::Kinds(kinds | Kinds::INT),
                other => other,
            });
            let tests = context.into_iter().chain(helper.parameters.iter().flatten().cloned()).collect();
            Candidate { tests, callee: Callee::Function(helper.function) }
        };
        helpers.iter().map(candidate).collect()
    }

    /// Whether a helper's context is a proper supertype of that of the helper being lowered.
    pub(super) fn is_above_current(&self, helper: &Helper) -> bool {
        match (self.helper.and_then(|index| self.helpers[index].context.as_ref()), &helper.context) {
            (Some(own), Some(other)) if own == other => false,
            (Some(TypeTest::KindOf(own)), Some(TypeTest::KindOf(other))) => self.setting.schema.conforms(*own, *other),
            (Some(TypeTest::KindOf(_)), Some(TypeTest::Kinds(other))) => other.contains(Kinds::OBJECT),
            (Some(TypeTest::Kinds(own)), Some(TypeTest::Kinds(other))) => other.contains(*own),
            _ => false,
        }
    }
}

fn initialise(attribute: &Helper, span: Span) -> Expr {
    let (name, value) = (attribute.ast.name.name, call(attribute.function, [], span));
    Expr::statement(Statement::DeclareGlobal { name, ty: None, value }, span)
}

/// Greater for a type than for any of its supertypes.
fn specificity(schema: &Schema, test: &TypeTest) -> usize {
    match test {
        TypeTest::KindOf(class) => Kinds::ANY.iter().count() + schema[*class].all_supertypes.len(),
        TypeTest::Kinds(kinds) => kinds.complement().iter().count(),
        TypeTest::Either(tests) => tests.first().map_or(0, |test| specificity(schema, test)),
        _ => 0,
    }
}

/// For each class that has one, the context that a search meets first: depth first, the last supertype first.
fn first_found(schema: &Schema, contexts: &[ClassId]) -> Vec<(ClassId, ClassId)> {
    let search = |class: ClassId| {
        let (mut pending, mut seen) = (vec![ecore::OBJECT, class], ClassSet::default());
        while let Some(next) = pending.pop() {
            if contexts.contains(&next) {
                return Some((class, next));
            }
            if seen.insert(next) {
                pending.extend(&schema[next].supertypes);
            }
        }
        None
    };
    schema.classes().filter_map(search).collect()
}
