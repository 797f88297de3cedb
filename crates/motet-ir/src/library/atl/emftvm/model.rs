//! How EMFTVM reads and writes models, and its reflection.

use std::rc::Rc;

use motet_base::{Diagnostic, Name};
use motet_model::{FeatureId, FeatureKind, ObjectId};

use crate::library::atl::arguments::{ANY, STR, SYMBOL, TYPE, elements, kind_of, name, needs, shown, text, wrap};
use crate::library::atl::binding::{fitting, overwrite, place, skip};
use crate::library::atl::missing::no_operation;
use crate::library::atl::model::{all_instances, instances_from, model_named, read};
use crate::library::atl::run::MODULE;
use crate::library::atl::show::{Style, debug, print_result, to_string};
use crate::library::atl::types::is_kind_of;
use crate::{CollectionKind, Fault, Kinds, ModelRole, Native, Op, Outcome, Runtime, Value};

const WRITTEN: &[Kinds] = &[ANY, SYMBOL, ANY];

/// The values that print otherwise than in EMFVM.
const COMPOUND: Kinds = Kinds::COLLECTION.union(Kinds::OBJECT).union(Kinds::MAP).union(Kinds::TUPLE);

/// Adds to a many-valued feature, and overwrites any other. Nothing is converted.
pub static SET: Op = Op::changes("emftvm::set", WRITTEN, |runtime, a| write(runtime, a, false));

/// As [`SET`], but a many-valued feature of a model that is refined loses its old values.
pub static REPLACE: Op = Op::changes("emftvm::replace", WRITTEN, |runtime, a| write(runtime, a, true));

/// Gives its first argument, if the property that the second names may be read from it.
pub static READABLE: Op = Op::reads("emftvm::readable", &[ANY, SYMBOL], |runtime, a| {
    check_readable(runtime, &a[0], name(&a[1])).map(|()| a[0].clone())
});

/// Takes a property's name and its source.
pub static READ: Op = Op::reads("emftvm::read", &[SYMBOL, ANY], |runtime, a| checked_read(runtime, &a[1], name(&a[0])));

/// Takes the name and the arguments of a call that fits none of the module's helpers.
pub static NO_MODULE_HELPER: Op = Op::reads("emftvm::noModuleHelper", &[SYMBOL, ANY], |runtime, a| {
    let args = [&[(MODULE.run)(runtime, &[])?], &a[1..]].concat();
    let mut fault = no_operation(runtime, &name(&a[0]), &args);
    fault.diagnostic.help = Some("EMFTVM chooses a helper by the declared types of its parameters".into());
    Err(fault)
})
.variadic();

pub static PRINT_RESULT: Op =
    Op::changes("emftvm::printResult", &[ANY], |runtime, a| print_result(runtime, &a[0], Style::Emftvm));

pub const OPERATIONS: &[Op] = &[
    Op::reads("emftvm::toString", &[COMPOUND], |runtime, a| Ok(to_string(runtime, &a[0], Style::Emftvm)?.into())),
    Op::changes("emftvm::debug", &[ANY], |runtime, a| debug(runtime, &a[0], None, Style::Emftvm)),
    Op::changes("emftvm::debug", &[ANY, STR], |runtime, a| debug(runtime, &a[0], Some(text(&a[1])), Style::Emftvm)),
    Op::pure("emftvm::oclAsType", &[ANY, ANY], |runtime, a| match a[0].is_null() || is_kind_of(runtime, a)? {
        true => Ok(a[0].clone()),
        false => {
            Err(needs(runtime.store(), "oclAsType", &format!("a value of {}", shown(runtime.store(), &a[1])), &a[0]))
        }
    }),
    Op::reads("emftvm::isInModel", &[ANY, STR], |runtime, a| {
        let resource = model_named(runtime, text(&a[1]))?.resource;
        Ok(a[0].as_object().is_some_and(|object| runtime.store().home(object) == resource).into())
    }),
    Op::reads("emftvm::refGetValue", &[ANY, STR], |runtime, a| checked_read(runtime, &a[0], name(&a[1]))),
    Op::changes("emftvm::refSetValue", &[ANY, STR, ANY], |runtime, a| write(runtime, a, true)),
    Op::reads("emftvm::allInstances", &[TYPE], |runtime, a| {
        all_instances(runtime, &a[0], |model| model.role.is_read()).map(|items| wrap(CollectionKind::Sequence, items))
    }),
    Op::reads("emftvm::allInstancesFrom", &[TYPE, STR], |runtime, a| {
        instances_from(runtime, a).map(|items| wrap(CollectionKind::Sequence, items))
    }),
    Op::pure("emftvm::findStaticField", &[Kinds::NATIVE, ANY, STR], |_, a| {
        Ok(Value::Native(Rc::new(Field(name(&a[2])))))
    }),
    Op::pure("emftvm::getName", &[Kinds::NATIVE], |runtime, a| match a[0].as_native::<Field>() {
        Some(Field(name)) => Ok(name.as_str().into()),
        None => Err(no_operation(runtime, "getName", a)),
    }),
];

/// An attribute of the module, as the machine's reflection gives it.
#[derive(Debug)]
struct Field(Name);

pub const FIELD_CLASS: &str = "org.eclipse.m2m.atl.emftvm.Field";

impl Native for Field {
    fn class_name(&self) -> &'static str {
        FIELD_CLASS
    }
}

/// A model that is refined is also the run's target.
fn role_of(runtime: &dyn Runtime, object: ObjectId) -> Option<ModelRole> {
    let home = runtime.store().home(object);
    runtime.models().iter().find(|model| model.resource == home).map(|model| model.role)
}

fn check_readable(runtime: &dyn Runtime, source: &Value, name: Name) -> Outcome<()> {
    if source.as_object().is_some_and(|object| role_of(runtime, object) == Some(ModelRole::Target)) {
        let message = format!("`{name}` is read from {}, which is a target element", shown(runtime.store(), source));
        return Err(Diagnostic::plain(message).with_note("EMFTVM lets no program read what it writes").into());
    }
    Ok(())
}

fn checked_read(runtime: &mut dyn Runtime, source: &Value, name: Name) -> Outcome {
    check_readable(runtime, source, name)?;
    read(runtime, source, name)
}

fn write(runtime: &mut dyn Runtime, a: &[Value], replaces: bool) -> Outcome {
    let (name, value) = (name(&a[1]), &a[2]);
    let Some((object, feature)) = place(runtime, &a[0], name, value)? else { return Ok(a[0].clone()) };
    let role = role_of(runtime, object);
    if role == Some(ModelRole::Source) {
        return Err(Fault::error(format!(
            "`{name}` is set on {}, which is a source element",
            shown(runtime.store(), &a[0])
        )));
    }
    let items = elements(runtime.store(), value);
    match runtime.schema()[feature].many {
        true if kind_of(value).is_none() && !value.is_null() => {
            let message = format!("`{name}` is many-valued, but is given {}", shown(runtime.store(), value));
            return Err(Diagnostic::plain(message).with_help("EMFTVM needs a collection here: `Sequence{…}`").into());
        }
        true => {
            if replaces && role == Some(ModelRole::InPlace) {
                runtime.store_mut().unset(object, feature)?;
            }
            for item in items.iter().filter(|item| !item.is_null()) {
                let datum = fitting(runtime.store(), feature, item)?;
                if may_refer(runtime, object, feature, item) {
                    runtime.store_mut().add(object, feature, datum)?;
                }
            }
        }
        false if value.is_null() => runtime.store_mut().unset(object, feature)?,
        false => {
            fitting(runtime.store(), feature, value)?;
            if may_refer(runtime, object, feature, value) {
                overwrite(runtime, object, feature, value)?;
            }
        }
    }
    Ok(a[0].clone())
}

/// A reference may lead into another model, unless that would move its element or change a source.
fn may_refer(runtime: &mut dyn Runtime, object: ObjectId, feature: FeatureId, value: &Value) -> bool {
    let store = runtime.store();
    let Some(other) = value.as_object().filter(|&other| store.home(other) != store.home(object)) else { return true };
    let definition = &store.schema()[feature];
    let is_written = role_of(runtime, other).is_some_and(ModelRole::is_written);
    let is_allowed = definition.kind == FeatureKind::Link && (definition.opposite.is_none() || is_written);
    if !is_allowed {
        skip(runtime, feature, other);
    }
    is_allowed
}
