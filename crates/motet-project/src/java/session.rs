//! The calls of one run.
//!
//! A request is a list of a kind, a target, a name and the arguments. The JVM sends an empty frame once it has found
//! what to call, and then a list of a status, what was printed, and the result or else a message with a note.

use std::rc::Rc;
use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Duration;

use motet_base::Diagnostic;
use motet_engine::Inputs;
use motet_ir::library::java::services::{Call, Remote};
use motet_ir::{Fault, FaultKind, Outcome, Value};
use motet_model::Store;
use rustc_hash::FxHashMap;

use super::copy::{Metamodels, Models};
use super::process::Process;
use super::wire::{Wire, list, needs_models};
use super::{Java, Running, refused};

/// How long the JVM may take to start, to compile or to load models.
const PREPARATION: Duration = Duration::from_secs(300);
/// What a request, and one that times out, count as among the engine's steps. Searches are budgeted in those.
const STEPS: u64 = 2_000;
const STEPS_OF_TIMEOUT: u64 = 40_000_000;

/// It has the JVM to itself until it is dropped.
pub(crate) struct Session<'a> {
    java: &'a Java,
    running: MutexGuard<'a, Option<Running>>,
    models: Option<Models>,
    remotes: FxHashMap<i32, Rc<Remote>>,
    /// What Java has printed and the steps that it has cost, for the run to take.
    pub printed: String,
    pub steps: u64,
}

impl<'a> Session<'a> {
    pub fn begin(java: &'a Java, store: &Store) -> Outcome<Self> {
        let mut running = java.running.lock().unwrap_or_else(PoisonError::into_inner);
        if running.is_none() {
            let process = Process::start(&java.classpath, &java.folder).map_err(refused)?;
            *running = Some(Running { process, metamodels: None });
        }
        let (models, remotes, printed, steps) = Default::default();
        let mut session = Session { java, running, models, remotes, printed, steps };
        session.ask(store, ("begin", Value::Null, ""), Vec::new())?;
        Ok(session)
    }

    pub fn call(&mut self, call: Call, args: &[Value], inputs: Inputs) -> Outcome<Option<Value>> {
        // Java may have kept an element from an earlier call, so a copy that exists is kept up to date.
        let is_stale = match &self.models {
            Some(models) => !models.is_current(inputs),
            None => args.iter().any(|arg| needs_models(inputs.store, arg, 0)),
        };
        if is_stale {
            self.copy(inputs)?;
        }
        let request = match call {
            Call::Class(name) => ("class", Value::Null, name),
            Call::New(name) => ("new", Value::Null, name),
            Call::Method(name) => ("method", Value::Null, name),
            Call::Invoke { class, signature } => ("invoke", class.into(), signature),
            Call::Imported { classes, name } => ("imported", list(classes.iter().map(|&class| class.into())), name),
        };
        self.ask(inputs.store, request, args.to_vec())
    }

    fn copy(&mut self, inputs: Inputs) -> Outcome<()> {
        let store = inputs.store;
        let mut loaded = self.running.as_mut().and_then(|running| running.metamodels.take());
        if loaded.as_ref().is_none_or(|loaded| !Arc::ptr_eq(&loaded.schema, store.schema())) {
            let (metamodels, files) = Metamodels::of(store)?;
            self.ask(store, ("metamodels", Value::Null, ""), files)?;
            loaded = Some(metamodels);
        }
        if let Some(running) = self.running.as_mut() {
            running.metamodels = loaded;
        }
        let (models, files) = Models::of(inputs)?;
        self.ask(store, ("models", Value::Null, ""), files)?;
        self.models = Some(models);
        Ok(())
    }

    fn ask(&mut self, store: &Store, request: (&str, Value, &str), args: Vec<Value>) -> Outcome<Option<Value>> {
        let Some(Running { process, metamodels }) = self.running.as_mut() else {
            return Err(refused(Diagnostic::plain("the JVM has ended")));
        };
        let mut wire = Wire {
            store,
            of_metamodels: metamodels.as_ref().map(|metamodels| &metamodels.elements),
            of_models: self.models.as_ref().map(|models| &models.elements),
            remotes: &mut self.remotes,
        };
        let ((kind, target, name), mut frame) = (request, Vec::new());
        wire.write(&list([kind.into(), target, name.into(), list(args)]), &mut frame, 0)?;
        self.steps += STEPS;
        process.send(&frame);
        let mut timeout = PREPARATION;
        let mut reply = process.receive(timeout);
        if reply.as_ref().is_ok_and(Vec::is_empty) {
            timeout = self.java.timeout;
            reply = process.receive(timeout);
        }
        let name = name.split('(').next().unwrap_or_default();
        let fault = match reply {
            Ok(frame) => {
                let reply = wire.read(&frame)?;
                return self.result(store, &reply, name);
            }
            Err(RecvTimeoutError::Disconnected) => refused(process.last_words()),
            Err(RecvTimeoutError::Timeout) => {
                self.steps += STEPS_OF_TIMEOUT;
                let late = format!("the Java call `{name}` does not end within {} s", timeout.as_secs_f64());
                let help = "if it needs longer, raise `java-timeout` in motet.toml";
                Fault::new(FaultKind::Limit, Diagnostic::plain(late).with_help(help))
            }
        };
        *self.running = None;
        Err(fault)
    }

    fn result(&mut self, store: &Store, reply: &Value, name: &str) -> Outcome<Option<Value>> {
        let part = |list: &Value, index: usize| {
            list.items(store).and_then(|parts| parts.get(index).cloned()).unwrap_or_default()
        };
        let text = |list: &Value, index| part(list, index).as_str().unwrap_or_default().to_owned();
        self.printed += &text(reply, 1);
        let result = part(reply, 2);
        let (kind, message) = match &*text(reply, 0) {
            "value" => return Ok(Some(result)),
            "none" => return Ok(None),
            "threw" => (FaultKind::Error, format!("the Java call `{name}` throws {}", text(&result, 0))),
            "unsupported" => (FaultKind::Unsupported, text(&result, 0)),
            _ => (FaultKind::BadInput, text(&result, 0)),
        };
        let mut diagnostic = Diagnostic::plain(message);
        diagnostic
            .notes
            .extend(Some(text(&result, 1).trim_end().replace('\n', "\n  ")).filter(|note| !note.is_empty()));
        Err(Fault::new(kind, diagnostic))
    }
}
