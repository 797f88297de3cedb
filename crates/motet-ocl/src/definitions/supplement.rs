//! OCL that comes with motet, for a metamodel that leaves its bodies to Java.

use std::sync::Arc;

use motet_base::{Result, Source, Span};
use motet_ir::build::call;
use motet_ir::library::ocl::collections::CONVERSIONS;
use motet_ir::{Callee, CollectionKind, Expr, Fault, FaultKind, Function, FunctionId, Local, Purpose, Unit};
use motet_model::{ClassId, PackageId};

use super::Builder;
use super::annotations::Detail;
use crate::Dialect;
use crate::parser::parse_document;

pub struct Supplement {
    /// Code that needs no lowering. All else is added to it.
    pub unit: Unit,
    /// The package that the documents are about.
    pub home: Option<PackageId>,
    /// That of the documents.
    pub dialect: &'static Dialect,
    /// Complete OCL. The metamodel may lack parts, so a context that does not fit it is left out. The user's own OCL may
    /// replace anything here. It has no spans, so a fault in it is the caller's.
    pub documents: Vec<String>,
    pub invariants: Vec<Rule>,
}

/// An invariant whose text is kept in a model.
pub struct Rule {
    pub class: ClassId,
    pub name: String,
    pub text: String,
    pub place: Span,
}

impl<'a> Builder<'a> {
    /// It gives the operations whose results are collections.
    pub(super) fn supplement(&mut self, supplement: &'a Supplement) -> Result<Vec<FunctionId>> {
        let parse = |text: &String| parse_document(&Source::built_in(text), Default::default());
        let documents = supplement.documents.iter().map(parse).collect::<Result<Vec<_>>>()?;
        (self.unit, self.dialect) = (supplement.unit.clone(), supplement.dialect);
        let written = documents.iter().flat_map(|document| &document.contexts);
        let mut contexts: Vec<_> =
            written.filter_map(|it| self.declare_context(it, Vec::new(), supplement.home).ok()).collect();
        contexts.retain_mut(|context| self.declare_body(context).is_ok());
        for context in &contexts {
            let Err(error) = self.lower_context(context) else { continue };
            for member in context.members.iter().flatten() {
                let body = Expr::fail(Fault::new(FaultKind::BadInput, error.clone()), Span::NONE);
                let locals = vec!["".into(); 1 + member.parameter_types().len()];
                let function = Function::new(Purpose::Operation, &member.name, locals.len(), locals, body);
                member.function.into_iter().for_each(|id| self.unit.define(id, function.clone()));
            }
        }
        (self.supplied, self.dialect) = (self.unit.functions.len(), &Dialect::PIVOT);
        let members = contexts.iter().flat_map(|context| context.members.iter().flatten());
        Ok(members.filter(|member| member.result.is_collection()).filter_map(|member| member.function).collect())
    }

    pub(super) fn lower_rules(&mut self, rules: &'a [Rule]) {
        for Rule { class, name, text, place } in rules {
            self.invariant(*class, self.schema()[*class].object, name, Detail { text, place: *place });
        }
    }
}

/// Makes other languages get sequences from some operations. Java gives them lists, whatever the metamodel declares.
pub(super) fn export_as_lists(unit: &mut Unit, functions: &[FunctionId]) {
    let mut operations = std::mem::take(&mut unit.operations);
    for candidate in operations.iter_mut().flat_map(|overloads| &mut Arc::make_mut(overloads).candidates) {
        if let Callee::Function(function) = candidate.callee
            && functions.contains(&function)
        {
            let Function { name, arity, .. } = &unit[function];
            let args: Vec<_> = (0..*arity as u32).map(|local| Expr::local(Local(local), Span::NONE)).collect();
            let result = call(function, args, Span::NONE);
            let body = Expr::op(&CONVERSIONS[CollectionKind::Sequence as usize], [result], Span::NONE);
            let listing = Function::new(Purpose::Glue, name, *arity, vec!["".into(); *arity], body);
            candidate.callee = Callee::Function(unit.add(listing));
        }
    }
    unit.operations = operations;
}
