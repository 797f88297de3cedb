//! What a program defines for the objects of a class.

use motet_base::Name;
use motet_ir::{Callee, Function, FunctionId, Kinds, Purpose, TypeTest};
use motet_model::{ClassId, Schema, ecore};
use motet_project::Subject;

use super::entry::is_member;

/// A helper, operation, template or rule whose first parameter takes objects.
#[derive(Clone)]
pub(crate) struct Callable {
    pub name: Name,
    /// `EObject` where the program does not tell objects apart.
    pub context: ClassId,
    pub parameters: Vec<Name>,
}

/// A member is listed for each class that defines or redefines it.
pub(crate) fn callables(subject: &Subject) -> Vec<Callable> {
    let Some(unit) = &subject.only_program().map(|(_, unit)| motet_explore::merged(unit)) else { return Vec::new() };
    let schema = &subject.domain.schema;
    let parameters = |function: &Function| function.locals[..function.arity].to_vec();
    let mut all = Vec::new();
    for overloads in &unit.operations {
        for candidate in &overloads.candidates {
            let Callee::Function(id) = candidate.callee else { continue };
            // A template's guard stands in front of the function that has its name.
            let is_it = |function: &&Function| {
                is_member(function) && overloads.name == function.name.as_str() && function.arity == unit[id].arity
            };
            let declared = unit.functions.iter().map(|function| &**function).find(is_it);
            all.extend(declared.map(|function| (overloads.name, candidate.tests.first(), parameters(function))));
        }
    }
    for rule in &unit.rules.atl.rules {
        let sources = rule.sources.iter().map(|source| source.name).collect();
        all.push((rule.name, rule.sources.first().map(|source| &source.test), sources));
    }
    for rule in &unit.rules.etl.all {
        all.push((rule.name, Some(&rule.source.kind_of), unit[rule.body].locals.iter().copied().take(1).collect()));
    }
    let callable = |(name, test, parameters): (Name, Option<&TypeTest>, Vec<Name>)| {
        let context = test.map_or(Some(ecore::OBJECT), |test| widest_class(schema, test))?;
        (!parameters.is_empty()).then_some(Callable { name, context, parameters })
    };
    // A rule of EGX has its class only in the loop that runs it.
    let classes = motet_explore::parameter_classes(unit);
    let of_egx = unit.functions.iter().zip((0..).map(FunctionId)).filter_map(|(function, id)| {
        let context = *classes.get(&(id, 0)).filter(|_| function.purpose == Purpose::RuleBody)?;
        Some(Callable { name: function.name.as_str().into(), context, parameters: parameters(function) })
    });
    all.into_iter().filter_map(callable).chain(of_egx).collect()
}

fn widest_class(schema: &Schema, test: &TypeTest) -> Option<ClassId> {
    match test {
        TypeTest::KindOf(class) => Some(*class),
        TypeTest::Classes(classes) => classes.iter().min_by_key(|&class| schema[class].all_supertypes.len()),
        TypeTest::Kinds(kinds) => kinds.contains(Kinds::OBJECT).then_some(ecore::OBJECT),
        TypeTest::Either(tests) => tests.iter().find_map(|test| widest_class(schema, test)),
        _ => None,
    }
}
