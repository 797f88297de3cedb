//! The emulated classes that a program may name with `Native`. None of them touches files, processes, the network or
//! the clock. Any other class is left to the JVM.

mod boxes;
mod builder;
mod collections;
mod ecore_util;
mod math;
mod pattern;
mod random;

use std::rc::Rc;

use ecow::EcoString;

use super::lookup::{self, Receiver};
use super::services::Call;
use super::{cursor, resource};
use crate::library::shared::described;
use crate::{Callee, Candidate, Fault, Kinds, Native, Op, Outcome, Runtime, TypeTest, Value};

/// An emulated class.
#[derive(Debug)]
struct Class {
    /// As the class prints: `class java.lang.Math`. To dispatch, this is the class of the class itself.
    title: &'static str,
    /// What its instances are: [`Kinds::NATIVE`] for natives that bear its name.
    instances: Kinds,
    /// These take no receiver.
    constructors: &'static [Op],
    /// These take the class as their receiver.
    statics: &'static [Op],
    methods: &'static [Op],
    field: fn(&str) -> Option<Value>,
}

const CLASSES: &[&[Class]] = &[
    boxes::CLASSES,
    builder::CLASSES,
    collections::CLASSES,
    ecore_util::CLASSES,
    math::CLASSES,
    pattern::CLASSES,
    random::CLASSES,
];

impl Class {
    const fn new(title: &'static str, instances: Kinds) -> Self {
        Class { title, instances, constructors: &[], statics: &[], methods: &[], field: |_| None }
    }

    fn all() -> impl Iterator<Item = &'static Class> {
        CLASSES.iter().copied().flatten()
    }

    fn named(name: &str) -> Option<&'static Class> {
        Self::all().find(|class| class.name() == name)
    }

    fn name(&self) -> &'static str {
        self.title.trim_start_matches("class ")
    }
}

impl Native for &'static Class {
    fn class_name(&self) -> &'static str {
        self.title
    }

    fn text(&self) -> EcoString {
        self.title.into()
    }
}

/// A class as the receiver of its static methods.
pub fn class(runtime: &mut dyn Runtime, name: &str) -> Outcome {
    Class::named(name).map_or_else(|| runtime.java(Call::Class(name), &[]).map(Value::from), new)
}

pub fn construct(runtime: &mut dyn Runtime, name: &str, args: &[Value]) -> Outcome {
    let Some(class) = Class::named(name) else { return runtime.java(Call::New(name), args).map(Value::from) };
    let constructor = class.constructors.iter().find(|op| op.fits(runtime.schema(), args));
    let constructor =
        constructor.ok_or_else(|| Fault::java(&format!("new {name}({})", described(runtime.store(), args))))?;
    (constructor.run)(runtime, args)
}

/// The values that are instances of a class.
pub fn instances(name: &str) -> Option<TypeTest> {
    let class = Class::named(name)?;
    Some(if class.instances == Kinds::NATIVE {
        TypeTest::Native(class.name())
    } else {
        TypeTest::Kinds(class.instances)
    })
}

/// The methods of natives and of classes that have this name and take `count` arguments, the receiver among them.
pub fn candidates(name: &str, count: usize) -> Vec<Candidate> {
    let candidate = |(receiver, op): (Receiver, &'static Op)| {
        let Receiver::Native(class) = receiver else { return None };
        let arguments = op.parameters(count).skip(1).map(TypeTest::Kinds);
        Some(Candidate {
            tests: [TypeTest::Native(class)].into_iter().chain(arguments).collect(),
            callee: Callee::Op(op),
        })
    };
    lookup::named(name).filter(|(_, op)| op.takes(count)).filter_map(candidate).collect()
}

pub(super) fn tables() -> impl Iterator<Item = (Receiver, &'static [Op])> {
    let of_emf = [
        (cursor::CLASS, cursor::METHODS),
        (resource::CLASS, resource::METHODS),
        (resource::URI_CLASS, resource::URI_METHODS),
    ];
    let tables =
        Class::all().flat_map(|class| [(class.title, class.statics), (class.name(), class.methods)]).chain(of_emf);
    tables.map(|(class, table)| (Receiver::Native(class), table)).chain([(Receiver::Any, collections::METHODS)])
}

pub(super) fn field(receiver: &Value, name: &str) -> Option<Value> {
    (receiver.as_native::<&'static Class>()?.field)(name)
}

/// Whether a value is one of this library's natives, which have only some of their Java methods.
pub(super) fn is_partial(value: &Value) -> bool {
    let Value::Native(native) = value else { return false };
    tables().any(|(receiver, _)| matches!(receiver, Receiver::Native(class) if class == native.class_name()))
}

/// A method's receiver.
pub(super) fn this<'a, T: Native>(runtime: &dyn Runtime, args: &'a [Value]) -> Outcome<&'a T> {
    args[0].as_native().ok_or_else(|| runtime.mismatch("an object of another Java class", &args[0]))
}

fn new(native: impl Native) -> Outcome {
    Ok(Value::Native(Rc::new(native)))
}
