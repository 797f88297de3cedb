//! The session: open documents, and the answers to the client's messages.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use motet_base::{Limits, THREAD_STACK};
use rayon::{ThreadPool, ThreadPoolBuilder};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use crate::analysis::{analyse, extension};
use crate::buffers::Buffers;
use crate::navigation::Cursor;
use crate::places::{diagnostic, offset_of, path_of};
use crate::running::{self, Report};
use crate::transport;
use crate::vocabulary::Vocabulary;

const OWN_FAULT: &str = "motet has failed by a fault of its own";
/// The protocol's kinds of message to the user.
const ERROR: u8 = 1;
const INFO: u8 = 3;

enum Event {
    Received(io::Result<Option<serde_json::Result<Message>>>),
    Ran { id: RequestId, path: PathBuf, revision: u64, report: Result<Report, String> },
}

#[derive(PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

#[derive(Default)]
struct Document {
    /// As the client spells it.
    uri: String,
    version: Value,
    diagnostics: Vec<Value>,
    /// Of the test that was run last, until anything changes.
    failures: Vec<Value>,
    lenses: Vec<Value>,
    vocabulary: Option<Vocabulary>,
}

struct Server<W> {
    output: W,
    limits: Limits,
    phase: Phase,
    buffers: Buffers,
    documents: BTreeMap<PathBuf, Document>,
    /// The documents to analyse again, the most urgent last.
    stale: Vec<PathBuf>,
    /// Counts the changes.
    revision: u64,
    /// What stops each test that is running.
    running: BTreeMap<RequestId, Arc<AtomicBool>>,
    events: Sender<Event>,
    /// Each has its own threads, so that a long test holds up no diagnostics.
    analysts: ThreadPool,
    runners: ThreadPool,
}

type Answer = Result<Value, (ErrorCode, String)>;

/// Serves one client until it says `exit` or goes away. Gives whether it had asked for `shutdown` by then.
pub fn serve(mut input: impl BufRead + Send + 'static, output: impl Write, limits: Limits) -> io::Result<bool> {
    let (events, inbox) = mpsc::channel();
    let sender = events.clone();
    std::thread::Builder::new().spawn(move || {
        let mut goes_on = true;
        while goes_on {
            let received = transport::read(&mut input);
            goes_on = matches!(received, Ok(Some(_))) & sender.send(Event::Received(received)).is_ok();
        }
    })?;
    let threads = || ThreadPoolBuilder::new().stack_size(THREAD_STACK).build().map_err(io::Error::other);
    let (buffers, documents, stale, running) = Default::default();
    let (analysts, runners, phase) = (threads()?, threads()?, Phase::Starting);
    let mut server =
        Server { output, limits, phase, buffers, documents, stale, revision: 0, running, events, analysts, runners };
    loop {
        // Analysis waits for a pause, so that a burst of keystrokes costs one.
        let event = match (inbox.try_recv(), server.stale.last().cloned()) {
            (Ok(event), _) => event,
            (_, Some(path)) => {
                server.refresh(&path)?;
                continue;
            }
            (_, None) => inbox.recv().map_err(io::Error::other)?,
        };
        match event {
            Event::Ran { id, path, revision, report } => server.report(id, &path, revision, report)?,
            Event::Received(received) => match received? {
                None => break,
                Some(Ok(Message::Notification(notification))) if notification.method == "exit" => break,
                Some(Ok(Message::Notification(notification))) => server.notice(notification)?,
                Some(Ok(Message::Request(request))) => server.answer(request)?,
                Some(Ok(Message::Response(_))) => {}
                Some(Err(error)) => {
                    server.tell("window/logMessage", ERROR, &format!("a message was dropped: {error}"))?
                }
            },
        }
    }
    server.running.values().for_each(|interrupted| interrupted.store(true, Ordering::Relaxed));
    Ok(server.phase == Phase::ShutDown)
}

fn capabilities() -> Value {
    json!({
        "capabilities": {
            "textDocumentSync": {"openClose": true, "change": 1, "save": true},
            "completionProvider": {"triggerCharacters": [".", "!"]},
            "definitionProvider": true,
            "codeLensProvider": {"resolveProvider": false},
            "executeCommandProvider": {"commands": [running::COMMAND]},
        },
        "serverInfo": {"name": "motet", "version": env!("CARGO_PKG_VERSION")},
    })
}

/// A fault of motet's own ends one job, and not the editor's session.
fn surviving<T>(job: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(job)).ok()
}

fn document_of(params: &Value) -> Option<PathBuf> {
    path_of(params["textDocument"]["uri"].as_str()?)
}

impl<W: Write> Server<W> {
    fn notify(&mut self, method: &str, params: Value) -> io::Result<()> {
        Message::from(Notification { method: method.into(), params }).write(&mut self.output)
    }

    fn tell(&mut self, method: &str, kind: u8, message: &str) -> io::Result<()> {
        self.notify(method, json!({"type": kind, "message": message}))
    }

    fn respond(&mut self, id: RequestId, answer: Answer) -> io::Result<()> {
        let response = match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        };
        Message::from(response).write(&mut self.output)
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let answer = match (method.as_str(), &self.phase) {
            ("initialize", Phase::Starting) => {
                self.phase = Phase::Serving;
                Ok(capabilities())
            }
            (_, Phase::Starting) => Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".into())),
            ("initialize", _) | (_, Phase::ShutDown) => {
                Err((ErrorCode::InvalidRequest, "it is too late for that".into()))
            }
            ("shutdown", _) => {
                (self.phase, self.stale) = (Phase::ShutDown, Vec::new());
                Ok(Value::Null)
            }
            ("textDocument/completion", _) => self.at_cursor(&params, false, |cursor| cursor.completions())?,
            ("textDocument/definition", _) => self.at_cursor(&params, true, |cursor| cursor.definitions())?,
            ("textDocument/codeLens", _) => {
                let path = document_of(&params).unwrap_or_default();
                self.refresh(&path)?;
                Ok(self.documents.get(&path).map(|document| document.lenses.clone()).into())
            }
            ("workspace/executeCommand", _) => match self.start_test(&id, &params) {
                Some(()) => return Ok(()),
                None => Err((
                    ErrorCode::InvalidParams,
                    format!("the command is `{}`, with a file's URI and a line", running::COMMAND),
                )),
            },
            _ => Err((ErrorCode::MethodNotFound, format!("motet does not answer `{method}`"))),
        };
        self.respond(id, answer)
    }

    /// Names can be offered from an earlier analysis, but the places that they lead to must be today's.
    fn at_cursor(&mut self, params: &Value, needs_places: bool, ask: fn(Cursor) -> Value) -> io::Result<Answer> {
        let (path, position) = (document_of(params).unwrap_or_default(), &params["position"]);
        let Some((line, character)) = position["line"].as_u64().zip(position["character"].as_u64()) else {
            return Ok(Err((ErrorCode::InvalidParams, "the request has no position".into())));
        };
        if needs_places || self.documents.get(&path).is_some_and(|document| document.vocabulary.is_none()) {
            self.refresh(&path)?;
        }
        let vocabulary = self.documents.get(&path).and_then(|document| document.vocabulary.as_ref());
        let Some((vocabulary, text)) = vocabulary.zip(self.buffers.0.get(&path)) else { return Ok(Ok(json!([]))) };
        let cursor =
            Cursor { text, offset: offset_of(text, line, character), extension: &extension(&path), vocabulary };
        Ok(surviving(|| ask(cursor)).ok_or((ErrorCode::InternalError, OWN_FAULT.into())))
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let (path, item) = (document_of(&params), &params["textDocument"]);
        let text = match (method.as_str(), &path) {
            _ if self.phase != Phase::Serving => return Ok(()),
            ("$/cancelRequest", _) => {
                let id = serde_json::from_value::<RequestId>(params["id"].clone()).ok();
                id.and_then(|id| self.running.get(&id))
                    .inspect(|interrupted| interrupted.store(true, Ordering::Relaxed));
                return Ok(());
            }
            ("textDocument/didOpen", _) => item["text"].as_str(),
            ("textDocument/didChange", _) => {
                params["contentChanges"].as_array().and_then(|all| all.last()?["text"].as_str())
            }
            ("textDocument/didClose", Some(path)) => {
                self.buffers.0.remove(path);
                if let Some(Document { uri, .. }) = self.documents.remove(path) {
                    self.notify("textDocument/publishDiagnostics", json!({"uri": uri, "diagnostics": []}))?;
                }
                None
            }
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => None,
            _ => return Ok(()),
        };
        if let Some((path, text)) = path.as_ref().zip(text) {
            self.buffers.0.insert(path.clone(), text.trim_start_matches('\u{FEFF}').into());
            let document = self.documents.entry(path.clone()).or_default();
            (document.uri, document.version) =
                (item["uri"].as_str().unwrap_or_default().into(), item["version"].clone());
        }
        // Any document may depend on any file.
        self.revision += 1;
        self.documents.values_mut().for_each(|document| document.failures.clear());
        self.stale = self.documents.keys().cloned().collect();
        self.stale.sort_by_key(|other| Some(other) == path.as_ref());
        Ok(())
    }

    /// Analyses a document and publishes its diagnostics, if it is stale.
    fn refresh(&mut self, path: &PathBuf) -> io::Result<()> {
        let Some(position) = self.stale.iter().position(|stale| stale == path) else { return Ok(()) };
        self.stale.remove(position);
        let Some((document, text)) = self.documents.get_mut(path).zip(self.buffers.0.get(path)) else { return Ok(()) };
        let world = self.buffers.world(self.limits);
        let Some(found) = self.analysts.install(|| surviving(|| analyse(&self.buffers, &world, path, text))) else {
            return self.tell("window/logMessage", ERROR, &format!("{OWN_FAULT}, on `{}`", path.display()));
        };
        document.diagnostics =
            found.diagnostics.iter().map(|(it, cause)| diagnostic(&world, path, it, *cause)).collect();
        document.lenses = running::lenses(&world, &document.uri, &found.cases);
        let is_known = document.vocabulary.as_ref().is_some_and(|known| !known.is_guessed);
        document.vocabulary =
            found.vocabulary.filter(|new| !(new.is_guessed && is_known)).or(document.vocabulary.take());
        self.publish(path)
    }

    fn publish(&mut self, path: &PathBuf) -> io::Result<()> {
        let Some(Document { uri, version, diagnostics, failures, .. }) = self.documents.get(path) else {
            return Ok(());
        };
        // Tests of one subject all meet what is wrong with it.
        let mut seen = FxHashSet::default();
        let all: Vec<_> = diagnostics.iter().chain(failures).filter(|it| seen.insert(it.to_string())).collect();
        self.notify("textDocument/publishDiagnostics", json!({"uri": uri, "version": version, "diagnostics": all}))
    }

    /// None if the request is ill-formed. Otherwise an [`Event::Ran`] will answer it.
    fn start_test(&mut self, id: &RequestId, params: &Value) -> Option<()> {
        let arguments = &params["arguments"];
        let path = path_of(arguments[0].as_str().filter(|_| params["command"] == running::COMMAND)?)?;
        let place = (arguments[1].as_u64()?, arguments[2].as_u64().unwrap_or(u64::MAX));
        let interrupted = self.running.entry(id.clone()).or_default().clone();
        let (id, revision, events, world) =
            (id.clone(), self.revision, self.events.clone(), self.buffers.world(self.limits));
        self.runners.spawn(move || {
            let report = surviving(|| running::run(&world, &path, place, interrupted)).unwrap_or(Err(OWN_FAULT.into()));
            // The session may be over.
            let _ = events.send(Event::Ran { id, path, revision, report });
        });
        Some(())
    }

    fn report(
        &mut self,
        id: RequestId,
        path: &PathBuf,
        revision: u64,
        report: Result<Report, String>,
    ) -> io::Result<()> {
        if self.running.remove(&id).is_some_and(|interrupted| interrupted.load(Ordering::Relaxed)) {
            return self.respond(id, Err((ErrorCode::RequestCanceled, "the test was cancelled".into())));
        }
        let Report { document, summary, failures } = match report {
            Ok(report) => report,
            Err(message) => return self.respond(id, Err((ErrorCode::RequestFailed, message))),
        };
        self.tell("window/showMessage", if failures.is_empty() { INFO } else { ERROR }, &summary)?;
        // After a change, the failures' places may be wrong.
        if let Some(open) = self.documents.get_mut(path).filter(|_| revision == self.revision) {
            open.failures = failures;
            self.publish(path)?;
        }
        self.respond(id, Ok(document))
    }
}
