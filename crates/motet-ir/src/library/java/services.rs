//! Calls into the user's own Java: Acceleo's services and Epsilon's `Native` tools. The run's host makes them.

use std::cell::RefCell;

use ecow::EcoString;
use motet_base::Diagnostic;

use crate::{Fault, FaultKind, Kinds, Native, Op, Outcome, Runtime, Value};

/// To dispatch, the class of every [`Remote`].
pub const REMOTE: &str = "an object in the JVM";

/// What to do with some arguments. Classes have their qualified names.
#[derive(Clone, Copy, Debug)]
pub enum Call<'a> {
    /// Gives a class, as the receiver of its static methods.
    Class(&'a str),
    New(&'a str),
    /// A method or a public field of the first argument, a [`Remote`], if it has one that fits.
    Method(&'a str),
    /// The method with a signature such as `name(java.lang.String, int)`.
    Invoke {
        class: &'a str,
        signature: &'a str,
    },
    /// The method of some classes that fits best, if any does.
    Imported {
        classes: &'a [&'a str],
        name: &'a str,
    },
}

/// An object that stays in the JVM, since it is no model element, collection or primitive.
#[derive(Debug)]
pub struct Remote {
    pub number: i32,
    pub class: String,
    /// What its `toString` gave when it was last handed over.
    pub text: RefCell<EcoString>,
}

impl Native for Remote {
    fn class_name(&self) -> &'static str {
        REMOTE
    }

    fn text(&self) -> EcoString {
        self.text.borrow().clone()
    }
}

/// Acceleo 3's `invoke`. It takes a class, a signature and a collection of arguments.
pub static INVOKE: Op = Op::changes("java::invoke", &[Kinds::STR, Kinds::STR, Kinds::COLLECTION], |runtime, a| {
    let [class, signature] = [&a[0], &a[1]].map(|arg| arg.as_str().ok_or_else(|| runtime.mismatch("a String", arg)));
    let (call, args) = (Call::Invoke { class: class?, signature: signature? }, runtime.items(&a[2])?);
    runtime.java(call, &args).map(Value::from).map_err(made_final)
});

/// Calls a service of the classes that an Acceleo 4 module imports, if one fits.
pub fn imported(runtime: &mut dyn Runtime, classes: &[&str], name: &str, args: &[Value]) -> Option<Outcome> {
    runtime.java(Call::Imported { classes, name }, args).map_err(made_final).transpose()
}

/// Calls a method of the first argument, if that is in the JVM and has one that fits.
pub fn method(runtime: &mut dyn Runtime, name: &str, args: &[Value]) -> Option<Outcome> {
    args.first()?.as_native::<Remote>()?;
    runtime.java(Call::Method(name), args).transpose()
}

/// Acceleo would log the exception and leave a hole in the text, which nobody wants to keep.
fn made_final(fault: Fault) -> Fault {
    Fault { is_final: true, ..fault }
}

impl Call<'_> {
    /// The fault of a run that has no JVM.
    pub fn unavailable(self) -> Fault {
        let (message, has_stand_ins) = match self {
            Call::Class(name) | Call::New(name) | Call::Method(name) => {
                (format!("`{name}` is Java code that motet does not emulate"), true)
            }
            Call::Invoke { class, signature } => (format!("`{class}.{signature}` is a Java service"), false),
            Call::Imported { classes, name } => {
                (format!("`{name}` may be a Java service of `{}`", classes.join("` or `")), false)
            }
        };
        let stand_in =
            if has_stand_ins { ", or name a stand-in, written in EOL or OCL, under `[stand-ins]`" } else { "" };
        let help = format!("to run it in a JVM, give its `classpath` in motet.toml{stand_in}");
        Fault::new(FaultKind::Unsupported, Diagnostic::plain(message).with_help(help))
    }
}
