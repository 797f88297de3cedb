//! `TemplateFactory`, and the templates that it has loaded. Running one is the engine's work.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use motet_base::{Name, deeper, normalize};

use super::{Formatter, Writing};
use crate::library::eol::Record;
use crate::library::shared::text;
use crate::rules::text::Template;
use crate::{Kinds, Native, Op, Outcome, Runtime, Value};

pub const FACTORY: &str = "org.eclipse.epsilon.egl.EglTemplateFactory";
pub const HANDLE: &str = "org.eclipse.epsilon.egl.EglTemplate";
const NATIVE: Kinds = Kinds::NATIVE;
const WITH_STR: &[Kinds] = &[NATIVE, Kinds::STR];
const WITH_ANY: &[Kinds] = &[NATIVE, Kinds::ANY];
const WITH_VARIABLE: &[Kinds] = &[NATIVE, Kinds::STR, Kinds::ANY];

/// A loaded template, with what it is to run on.
#[derive(Debug)]
pub struct Handle {
    pub template: Arc<Template>,
    pub name: String,
    pub populated: RefCell<Vec<(Name, Value)>>,
    /// The local variables of the code that is about to run it. It sees that code's global variables too.
    pub caller: RefCell<Option<Vec<(Name, Value)>>>,
    pub formatters: RefCell<Vec<Formatter>>,
}

impl Drop for Handle {
    /// A template's variable may hold another, and so on without bound.
    fn drop(&mut self) {
        let held = (self.populated.take(), self.caller.take());
        deeper(|| drop(held));
    }
}

impl Native for Handle {
    fn class_name(&self) -> &'static str {
        HANDLE
    }
}

/// Takes the folder of the run's first file.
pub static START: Op = Op::changes("text::start", &[Kinds::STR], |runtime, a| {
    *runtime.state() = Writing { root: text(&a[0]).into(), template_root: text(&a[0]).into(), ..Writing::default() };
    Ok(Value::Null)
});

pub static GET_FACTORY: Op = Op::pure("text::factory", &[], |_, _| Ok(Record::value(FACTORY, [])));

/// Takes any value, and then names, as symbols, and values in turn. Gives the first, which sees those as its caller's
/// variables if it is a template.
pub static SHARE: Op = Op::changes("text::share", &[Kinds::ANY, Kinds::ANY], |_, a| {
    if let Some(handle) = a[0].as_native::<Handle>() {
        let variables = a[1..].chunks_exact(2).filter_map(|pair| Some((pair[0].as_symbol()?, pair[1].clone())));
        handle.caller.replace(Some(variables.collect()));
    }
    Ok(a[0].clone())
})
.variadic();

pub static POPULATE: Op = Op::changes("text::populate", WITH_VARIABLE, populate);
pub static SET_FORMATTER: Op = Op::changes("text::setFormatter", WITH_ANY, set_formatters);

/// Takes a template and a map from names to values.
pub static POPULATE_ALL: Op = Op::changes("text::populateAll", WITH_ANY, |runtime, a| {
    let (Value::Map(parameters) | Value::Tuple(parameters)) = &a[1] else {
        return Err(runtime.mismatch("a Map as the parameters", &a[1]));
    };
    parameters
        .entries()
        .into_iter()
        .try_fold(Value::Null, |_, (name, value)| populate(runtime, &[a[0].clone(), name, value]))
});

pub const HANDLE_METHODS: &[Op] = &[
    Op::changes("text::populate", WITH_VARIABLE, populate),
    Op::changes("text::setFormatter", WITH_ANY, set_formatters),
    Op::changes("text::setFormatters", WITH_ANY, set_formatters).variadic(),
    Op::pure("text::getName", &[NATIVE], |runtime, a| Ok(Handle::of(runtime, &a[0])?.name.as_str().into())),
];

pub const FACTORY_METHODS: &[Op] = &[
    Op::changes("text::setTemplateRoot", WITH_STR, |runtime, a| {
        let writing = runtime.state::<Writing>();
        writing.template_root = normalize(&writing.root.join(text(&a[1])));
        Ok(Value::Null)
    }),
    Op::reads("text::getTemplateRoot", &[NATIVE], |runtime, _| {
        Ok(runtime.state::<Writing>().template_root.display().to_string().into())
    }),
    Op::changes("text::setOutputRoot", WITH_STR, |runtime, a| {
        runtime.state::<Writing>().output_root = text(&a[1]).into();
        Ok(Value::Null)
    }),
    Op::reads("text::getOutputRoot", &[NATIVE], |runtime, _| {
        Ok(runtime.state::<Writing>().output_root.display().to_string().into())
    }),
    Op::changes("text::setDefaultFormatter", WITH_ANY, set_default_formatters),
    Op::changes("text::setDefaultFormatters", WITH_ANY, set_default_formatters).variadic(),
];

impl Handle {
    pub fn value(template: Arc<Template>, name: String, formatters: Vec<Formatter>) -> Value {
        let (populated, caller) = Default::default();
        Value::Native(Rc::new(Handle { template, name, populated, caller, formatters: formatters.into() }))
    }

    pub fn of<'a>(runtime: &dyn Runtime, value: &'a Value) -> Outcome<&'a Handle> {
        value.as_native().ok_or_else(|| runtime.mismatch("a template", value))
    }
}

fn populate(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let name = Name::new(a[1].as_str().ok_or_else(|| runtime.mismatch("a String as a parameter's name", &a[1]))?);
    let mut populated = Handle::of(runtime, &a[0])?.populated.borrow_mut();
    populated.retain(|(earlier, _)| *earlier != name);
    populated.push((name, a[2].clone()));
    Ok(Value::Null)
}

/// Each argument is a formatter or a collection of them.
fn formatters(runtime: &dyn Runtime, args: &[Value]) -> Outcome<Vec<Formatter>> {
    let given = args.iter().flat_map(|arg| arg.items(runtime.store()).unwrap_or_else(|| [arg.clone()].into()));
    given.map(|one| one.as_native().copied().ok_or_else(|| runtime.mismatch("a formatter", &one))).collect()
}

fn set_formatters(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    Handle::of(runtime, &a[0])?.formatters.replace(formatters(runtime, &a[1..])?);
    Ok(Value::Null)
}

fn set_default_formatters(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    runtime.state::<Writing>().formatters = formatters(runtime, &a[1..])?;
    Ok(Value::Null)
}
