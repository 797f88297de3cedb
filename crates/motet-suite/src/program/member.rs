//! Tests of one rule, helper or operation: its arguments, and its result.

use motet_base::{Diagnostic, Name, Result, Span};
use motet_engine::Capture;
use motet_ir::{Collection, Equality, Expr, Function, Model, Outcome, Purpose, Unit, Value};
use motet_model::{Classifier, DataKind, Datum, ObjectId, Schema, Store};
use motet_notation::Scope;
use motet_notation::syntax::{self, Item, Word};
use motet_ocl::StaticType;
use motet_project::{Step, Subject};
use motet_search::solve::{Evaluator, Sym, TooLarge};

use super::entry::Entry;
use crate::search::bind;
use crate::stage::Stage;
use crate::syntax::{Clause, ClauseKind};

pub(crate) struct Member<'a> {
    pub step: &'a Step,
    pub unit: Unit,
    /// For each parameter, a function of the test's named objects.
    arguments: Vec<Function>,
}

impl<'a> Member<'a> {
    /// None for a test of the whole subject.
    pub fn new(subject: &'a Subject, member: Option<Word>, clauses: &[Clause], scope: Scope) -> Result<Option<Self>> {
        let lists = clauses
            .iter()
            .filter_map(|clause| if let ClauseKind::With(list) = &clause.kind { Some(list) } else { None });
        let given: Vec<_> = lists.flatten().collect();
        let Some(member) = member else {
            let Some((word, _)) = given.first() else { return Ok(None) };
            return Err(Diagnostic::error(word.span, "`with` gives the arguments of one rule, helper or operation")
                .with_help(format!("name it after a dot, as in `of {}.name`", subject.name.text)));
        };
        let Some((step, program)) = subject.only_program() else {
            let error = Diagnostic::error(member.span, "a chain or a black box can only be tested as a whole");
            return Err(match subject.steps.len() {
                1 => error,
                _ => error.with_help(format!("name the program that has it, as in `of PROGRAM.{}`", member.name)),
            });
        };
        let names: Vec<_> = given.iter().map(|(word, _)| word.name).collect();
        let Entry { unit, parameters } = Entry::new(program, member, &names)?;
        let mut arguments = vec![None; parameters.len()];
        for (word, item) in given {
            let first = (word.name == "self" && !parameters.is_empty()).then_some(0);
            let Some(index) = parameters.iter().position(|&parameter| parameter == word.name).or(first) else {
                let error = Diagnostic::error(word.span, format!("`{}` has no parameter `{}`", member.name, word.name));
                return Err(error.suggesting(&word.name, &parameters));
            };
            if arguments[index].replace(argument(item, scope)?).is_some() {
                return Err(Diagnostic::error(word.span, format!("`{}` is already given", parameters[index])));
            }
        }
        let missing = |name: &Name| {
            Diagnostic::error(member.span, format!("`{}` needs a value for `{name}`", member.name))
                .with_help(format!("add `with {name} = …`"))
        };
        let arguments =
            arguments.into_iter().zip(&parameters).map(|(argument, name)| argument.ok_or_else(|| missing(name)));
        Ok(Some(Member { step, unit, arguments: arguments.collect::<Result<_>>()? }))
    }

    /// The arguments, as the program's language has such values.
    pub fn arguments(
        &self,
        stage: Stage,
        store: &mut Store,
        models: &[Model],
        named: &[ObjectId],
    ) -> Outcome<Vec<Value>> {
        let mut values = Vec::new();
        for function in &self.arguments {
            let args = std::iter::once(Value::Null).chain(named.iter().copied().map(Value::from));
            let mut host = Capture::default();
            let value =
                stage.domain.machine(store, models, &mut host).call(stage.domain.definitions.unit(), function, args)?;
            values.push(converted(value.valid()?, store, Equality::Java, &|value| self.in_program(stage, value)));
        }
        Ok(values)
    }

    /// The same on all inputs at once.
    pub fn open_arguments(
        &self,
        stage: Stage,
        evaluator: &mut Evaluator,
        models: &[Model],
        named: &[ObjectId],
    ) -> Result<Vec<Sym>, TooLarge> {
        let argument = |function| {
            let value = evaluator.value_of(stage.domain.definitions.unit(), &bind(function, named), models)?;
            evaluator.converted(&value, Equality::Java, &|value| self.in_program(stage, value))
        };
        self.arguments.iter().map(argument).collect()
    }

    fn in_program(&self, stage: Stage, value: &Value) -> Value {
        match value {
            Value::BigDecimal(_) => value.as_f64().into(),
            Value::Enum(literal) if self.unit.rules.atl.catalog.is_some() => {
                Value::Symbol(stage.domain.schema[*literal].name)
            }
            _ => value.clone(),
        }
    }
}

fn argument(item: &Item, scope: Scope) -> Result<Function> {
    let constant =
        |datum: Datum| Ok(Function::new(Purpose::Main, "", 0, Vec::new(), Expr::constant(datum, Span::NONE)));
    match &item.value {
        syntax::Value::Null => constant(Datum::Null),
        syntax::Value::Bool(truth) => constant((*truth).into()),
        syntax::Value::String(text) => constant(text.clone().into()),
        syntax::Value::Ocl(expr) => scope.compile(expr, &[]),
        syntax::Value::Name(_) | syntax::Value::Number(_) => {
            let source = scope.world.embed(item.span, scope.world.text(item.span));
            scope.compile(&motet_ocl::parse_embedded(&source, 0, scope.world.limits)?.0, &[])
        }
        _ => Err(Diagnostic::error(item.span, "an object cannot be written here").with_help("name it in `given`")),
    }
}

/// A value with its collections rebuilt under an equality, and each other part as `leaf` gives it.
fn converted(value: &Value, store: &Store, equality: Equality, leaf: &dyn Fn(&Value) -> Value) -> Value {
    fn within(levels: u32, value: &Value, store: &Store, equality: Equality, leaf: &dyn Fn(&Value) -> Value) -> Value {
        match value.collection_kind(store.schema()).zip(value.items(store)) {
            Some((kind, items)) if levels > 0 => Collection::new(
                kind,
                equality,
                items.iter().map(|item| within(levels - 1, item, store, equality, leaf)),
            )
            .into(),
            _ => leaf(value),
        }
    }
    // A program's collection may contain itself.
    within(4, value, store, equality, leaf)
}

/// A program's result as OCL has such values, and its type. The program's language declares none that OCL could use.
pub(super) fn result_in_ocl(value: &Value, store: &Store) -> (Value, StaticType) {
    let value = converted(value, store, Equality::Ocl, &|value| in_ocl(store.schema(), value));
    let ty = type_of(&value, store, 4);
    (value, ty)
}

pub(super) fn in_ocl(schema: &Schema, value: &Value) -> Value {
    value.as_symbol().and_then(|name| literal_named(schema, name)).unwrap_or_else(|| value.clone())
}

/// ATL's `#name`, if just one enumeration has it.
fn literal_named(schema: &Schema, name: Name) -> Option<Value> {
    let classifiers = schema.packages().flat_map(|package| &schema[package].classifiers);
    let data_types = classifiers
        .filter_map(|classifier| if let Classifier::Data(id) = classifier { Some(&schema[*id]) } else { None });
    let literals =
        data_types.filter(|data_type| data_type.kind == DataKind::Enum).flat_map(|data_type| &data_type.literals);
    let mut named = literals.filter(|&&literal| schema[literal].name == name);
    named.next().filter(|_| named.next().is_none()).map(|&literal| literal.into())
}

fn type_of(value: &Value, store: &Store, levels: u32) -> StaticType {
    let schema = store.schema();
    match value {
        Value::Null => StaticType::Void,
        Value::Bool(_) => StaticType::Boolean,
        Value::Int(_) | Value::Long(_) | Value::BigInt(_) => StaticType::Integer,
        Value::Float(_) | Value::Double(_) | Value::BigDecimal(_) => StaticType::Real,
        Value::Str(_) => StaticType::String,
        Value::Enum(literal) => StaticType::Data(schema[*literal].enumeration),
        Value::Object(object) => StaticType::Object(store.class_of(*object)),
        Value::Collection(collection) if levels > 0 => {
            let types = collection.items().into_iter().map(|item| type_of(&item, store, levels - 1));
            StaticType::collection(collection.kind, types.fold(StaticType::Void, |all, ty| all.common(schema, &ty)))
        }
        Value::Tuple(parts) if levels > 0 => {
            let part =
                |(name, value): &(Value, Value)| Some((Name::new(name.as_str()?), type_of(value, store, levels - 1)));
            StaticType::tuple(parts.entries().iter().filter_map(part))
        }
        _ => StaticType::Any,
    }
}
