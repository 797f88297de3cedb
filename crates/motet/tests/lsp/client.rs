//! An editor's side of the protocol, on a copy of an example.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Client {
    folder: TempDir,
    server: Child,
    replies: BufReader<ChildStdout>,
    /// The diagnostics that were last published, by URI.
    published: BTreeMap<String, Value>,
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (path, target) = (entry.path(), to.join(entry.file_name()));
        if path.is_dir() {
            copy(&path, &target);
        } else {
            fs::copy(path, target).unwrap();
        }
    }
}

impl Client {
    pub fn new(example: &str) -> Self {
        // An editor escapes such a name in its URIs.
        let folder = tempfile::Builder::new().prefix("my models").tempdir().unwrap();
        copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(example), folder.path());
        let mut command = Command::new(env!("CARGO_BIN_EXE_motet"));
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut client = Client { folder, server, replies, published: BTreeMap::default() };
        assert_eq!(client.ask("initialize", json!({"capabilities": {}}))["result"]["serverInfo"]["name"], "motet");
        client
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn uri(&self, file: &str) -> String {
        let path = self.path(file).to_string_lossy().replace('\\', "/").replace(' ', "%20");
        format!("file:///{}", path.trim_start_matches('/'))
    }

    pub fn send(&mut self, body: &str) {
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// The whole response.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string());
        loop {
            let header = (&mut self.replies).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).last();
            let mut body = vec![0; header.unwrap().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
            self.replies.read_exact(&mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            if message["id"] == 1 {
                return message;
            } else if let Some(uri) = message["params"]["uri"].as_str() {
                self.published.insert(uri.into(), message["params"]["diagnostics"].clone());
            }
        }
    }

    /// Opens or changes a document, and does not save it.
    pub fn edit(&mut self, file: &str, text: &str) {
        let uri = self.uri(file);
        if self.published.insert(uri.clone(), Value::Null).is_some() {
            let params = json!({"textDocument": {"uri": uri, "version": 2}, "contentChanges": [{"text": text}]});
            self.notify("textDocument/didChange", params);
        } else {
            self.notify("textDocument/didOpen", json!({"textDocument": {"uri": uri, "version": 1, "text": text}}));
        }
    }

    pub fn lenses(&mut self, file: &str) -> Vec<Value> {
        let answer = self.ask("textDocument/codeLens", json!({"textDocument": {"uri": self.uri(file)}}));
        answer["result"].as_array().cloned().unwrap_or_default()
    }

    /// Each as "line:column message", counted from 0. Lenses are given only once a document is analysed.
    pub fn diagnostics(&mut self, file: &str) -> Vec<String> {
        self.lenses(file);
        let line = |it: &Value| {
            let start = &it["range"]["start"];
            format!("{}:{} {}", start["line"], start["character"], it["message"].as_str().unwrap())
        };
        self.published[&self.uri(file)].as_array().unwrap().iter().map(line).collect()
    }

    /// The items of the answer to a request at the `‸` of a text.
    pub fn at_caret(&mut self, method: &str, file: &str, text: &str) -> Vec<Value> {
        let before = text.split_once('‸').unwrap().0;
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": character});
        self.edit(file, &text.replace('‸', ""));
        let answer = self.ask(method, json!({"textDocument": {"uri": self.uri(file)}, "position": position}));
        answer["result"].as_array().unwrap().clone()
    }

    pub fn exit(&mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // That closes its input, which ends it.
        let _ = self.server.wait();
    }
}
