//! What a program defines for the objects of a class, and running one such member on an object.

use motet_base::{Name, Result};
use motet_engine::Observer;
use motet_ir::{Callee, Function, FunctionId, Kinds, Outcome, Purpose, TypeTest, Unit, Value};
use motet_model::{ClassId, Schema, ecore};
use motet_ocl::StaticType;
use motet_project::{Action, Subject};

use super::entry::is_member;
use super::member::result_in_ocl;
use super::oracle::Oracle;
use crate::library::Home;
use crate::result::Findings;
use crate::stage::{Scene, Stage};
use crate::syntax::Test;
use crate::{Record, Recording};

/// A helper, operation, template or rule whose first parameter takes objects.
#[derive(Clone)]
pub(crate) struct Callable {
    pub name: Name,
    /// `EObject` where the program does not tell objects apart.
    pub context: ClassId,
    pub parameters: Vec<Name>,
}

/// A test of one member, whose inputs come from elsewhere.
pub(crate) struct Call<'a>(Oracle<'a>);

/// The code of a subject that is one program.
pub(crate) fn only_unit(subject: &Subject) -> Option<&Unit> {
    match subject.steps.as_slice() {
        [step] => {
            if let Action::Unit(unit) = &step.action {
                Some(unit)
            } else {
                None
            }
        }
        _ => None,
    }
}

/// A member is listed for each class that defines or redefines it.
pub(crate) fn callables(subject: &Subject) -> Vec<Callable> {
    let Some(unit) = &only_unit(subject).map(motet_explore::merged) else { return Vec::new() };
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

impl<'a> Call<'a> {
    /// `names` are the objects that every scene will have named.
    pub fn new(
        stage: Stage<'a>,
        subject: &'a Subject,
        home: Home<'a>,
        test: &'a Test,
        names: &[(Name, ClassId)],
    ) -> Result<Self> {
        Oracle::new(stage, subject, home, test, names).map(Call)
    }

    /// Makes the call, and checks the test's clauses.
    pub fn judge(&self, scene: &mut Scene, recording: Recording) -> Result<Findings> {
        self.0.judge_recording(scene, None, recording)
    }

    /// Makes the call, and gives its result as OCL has such values.
    pub fn value(
        &self,
        scene: &mut Scene,
        printed: &mut String,
        mut record: Option<&mut Record>,
    ) -> Outcome<(Value, StaticType)> {
        let mut run = self.0.surroundings();
        let observer = record.as_mut().map(|record| &mut record.reach as &mut dyn Observer);
        let result = self.0.execute(&mut scene.store, &mut scene.models, &scene.named, &mut run, observer);
        record.into_iter().for_each(|record| record.steps = run.steps);
        printed.push_str(&run.printed);
        Ok(result_in_ocl(&result?, &scene.store))
    }
}
