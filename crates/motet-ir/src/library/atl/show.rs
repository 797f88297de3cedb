//! Values as the machines print them.

use ecow::{EcoString, eco_format};
use motet_base::deeper;
use motet_model::{Classifier, Datum, Element, ObjectId};

use super::arguments::{ANY, elements, kind_of};
use super::run::catalog;
use crate::library::java;
use crate::{Op, Outcome, Runtime, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// `Sequence {IN!Emma}`
    Emfvm,
    /// `Sequence{Emma:Shop!Book}`
    Emftvm,
}

pub static PRINT_RESULT: Op =
    Op::changes("atl::printResult", &[ANY], |runtime, a| print_result(runtime, &a[0], Style::Emfvm));

pub fn print_result(runtime: &mut dyn Runtime, value: &Value, style: Style) -> Outcome {
    let text = to_string(runtime, value, style)?;
    runtime.print(&text);
    if !text.ends_with('\n') {
        runtime.print("\n");
    }
    Ok(value.clone())
}

/// Prints a line, and gives the value back.
pub fn debug(runtime: &mut dyn Runtime, value: &Value, label: Option<&str>, style: Style) -> Outcome {
    let line = label.map(|label| eco_format!("{label}: ")).unwrap_or_default();
    let mut printer = Printer { runtime, style, text: line, allowed: 0 };
    printer.value(value)?;
    printer.text.push('\n');
    printer.runtime.print(&printer.text);
    Ok(value.clone())
}

/// A string or an enumeration's literal is bare here, and marked only inside another value.
pub fn to_string(runtime: &mut dyn Runtime, value: &Value, style: Style) -> Outcome<EcoString> {
    match value {
        Value::Str(text) => Ok(text.clone()),
        Value::Symbol(name) => Ok(name.as_str().into()),
        _ => {
            let mut printer = Printer { runtime, style, text: EcoString::new(), allowed: 1 << 10 };
            printer.value(value).map(|()| printer.text)
        }
    }
}

struct Printer<'r> {
    runtime: &'r mut dyn Runtime,
    style: Style,
    text: EcoString,
    /// The length up to which the limits need not be asked again.
    allowed: usize,
}

impl Printer<'_> {
    fn value(&mut self, value: &Value) -> Outcome<()> {
        if self.text.len() > self.allowed {
            self.runtime.reserve_text(self.text.len())?;
            self.allowed = 2 * self.text.len();
        }
        let text = match (value, kind_of(value)) {
            (_, Some(kind)) => return self.list(kind.name(), &elements(self.runtime.store(), value), Self::value),
            (Value::Map(map), _) => {
                return self.list("Map", &map.entries(), |this, (key, value)| {
                    this.text.push('(');
                    this.value(key)?;
                    this.text.push_str(", ");
                    this.value(value).map(|()| this.text.push(')'))
                });
            }
            (Value::Tuple(parts), _) => {
                return self.list("Tuple", &parts.entries(), |this, (name, value)| {
                    this.text.push_str(&eco_format!("{} = ", name.as_str().unwrap_or_default()));
                    this.value(value)
                });
            }
            (Value::Null, _) => "OclUndefined".into(),
            (Value::Str(text), _) => eco_format!("'{text}'"),
            (Value::Symbol(name), _) => eco_format!("#{name}"),
            (Value::Type(ty), _) => ty.name.clone(),
            (Value::Object(object), _) => self.object(*object),
            _ => java::to_string(self.runtime.store(), value),
        };
        self.text.push_str(&text);
        Ok(())
    }

    fn list<T>(&mut self, name: &str, items: &[T], item: impl Fn(&mut Self, &T) -> Outcome<()>) -> Outcome<()> {
        self.text.push_str(name);
        self.text.push_str(if self.style == Style::Emfvm { " {" } else { "{" });
        for (index, each) in items.iter().enumerate() {
            self.text.push_str(if index > 0 { ", " } else { "" });
            deeper(|| item(self, each))?;
        }
        self.text.push('}');
        Ok(())
    }

    fn object(&mut self, object: ObjectId) -> EcoString {
        let catalog = catalog(self.runtime);
        let (store, schema) = (self.runtime.store(), self.runtime.schema());
        let metamodel_of = |package| Some(catalog.as_ref()?.metamodel_with(package)?.name.as_str());
        let home = store.home(object);
        let model = self.runtime.models().iter().find(|model| model.resource == home).map(|model| model.name.as_str());
        let model = model.or_else(|| schema.packages_in(home).find_map(metamodel_of)).unwrap_or("<unknown>");
        let class = store.class(object);
        let name = match class.feature_named("name").map(|feature| store.get(object, feature)) {
            Some(Datum::Str(name)) => name,
            _ => "<unnamed>".into(),
        };
        let is_class = matches!(schema.element(object), Some(Element::Classifier(Classifier::Class(_))));
        match self.style {
            Style::Emftvm if !is_class => {
                eco_format!("{name}:{}!{}", metamodel_of(class.package).unwrap_or("<unknown>"), class.name)
            }
            _ => eco_format!("{model}!{name}"),
        }
    }
}
