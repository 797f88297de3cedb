//! What a run needs from outside.

use std::collections::BTreeMap;
use std::sync::Arc;

use motet_base::Diagnostic;
use motet_ir::library::java::services::Call;
use motet_ir::rules::text::{Template, TemplateSource};
use motet_ir::{Fault, FaultKind, Model, Outcome, Value};
use motet_model::Store;

#[allow(unused_variables)]
pub trait Host {
    /// Takes what the program prints.
    fn print(&mut self, text: &str);

    /// Takes what the program prints to standard error.
    fn print_error(&mut self, text: &str) {}

    /// Is told of harm that the run does as Eclipse would, such as dropping hand-written text.
    fn warn(&mut self, warning: Diagnostic) {}

    /// Takes a generated file, by the path that the program gave.
    fn write_file(&mut self, path: &str, text: &str) -> Outcome<()> {
        self.write_bytes(path, text, text.as_bytes(), false)
    }

    /// A file of the output folder as the run has left it so far, if there is one.
    fn read_file(&mut self, path: &str) -> Outcome<Option<String>> {
        Ok(None)
    }

    /// As `read_file`, in whatever charset the file has.
    fn read_bytes(&mut self, path: &str) -> Outcome<Option<Vec<u8>>> {
        Ok(self.read_file(path)?.map(String::into_bytes))
    }

    /// Takes a generated file in any charset, or more for its end. `text` is what the bytes read as.
    fn write_bytes(&mut self, path: &str, text: &str, bytes: &[u8], appends: bool) -> Outcome<()>;

    /// A template, lowered against the run's setting.
    fn template(&mut self, source: &TemplateSource) -> Outcome<Arc<Template>> {
        Err(Fault::new(FaultKind::Unsupported, Diagnostic::plain("no template can be loaded from here")))
    }

    /// Calls the user's Java. It gives nothing where no method fits.
    fn java(&mut self, call: Call, args: &[Value], inputs: Inputs) -> Outcome<Option<Value>> {
        Err(call.unavailable())
    }
}

/// The models of a run, as they are now.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub store: &'a Store,
    pub models: &'a [Model],
    /// It grows whenever the program changes an object.
    pub edits: u64,
}

/// A host that keeps everything in memory.
#[derive(Clone, Debug, Default)]
pub struct Capture {
    pub printed: String,
    pub files: BTreeMap<String, String>,
}

impl Host for Capture {
    fn print(&mut self, text: &str) {
        self.printed.push_str(text);
    }

    fn write_bytes(&mut self, path: &str, text: &str, _: &[u8], appends: bool) -> Outcome<()> {
        let file = self.files.entry(path.into()).or_default();
        if !appends {
            file.clear();
        }
        file.push_str(text);
        Ok(())
    }

    fn read_file(&mut self, path: &str) -> Outcome<Option<String>> {
        Ok(self.files.get(path).cloned())
    }
}
