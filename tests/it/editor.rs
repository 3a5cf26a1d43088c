//! A small LSP client for the real server process.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use wait_timeout::ChildExt;

use crate::project::Project;

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Editor {
    pub(crate) server: Child,
    pub(crate) capabilities: Value,
    /// The diagnostics last pushed for each URI.
    pub(crate) pushed: HashMap<String, Value>,
    pub(crate) refreshes: usize,
    inbox: Receiver<Value>,
    counter: i64,
}

pub(crate) fn uri(project: &Project, name: &str) -> String {
    url::Url::from_file_path(project.path(name)).unwrap().into()
}

/// Each diagnostic as `line:column rule`, counted from 0.
pub(crate) fn marks(diagnostics: &Value) -> Vec<String> {
    let mark = |one: &Value| {
        let start = &one["range"]["start"];
        format!("{}:{} {}", start["line"], start["character"], one["code"].as_str().unwrap())
    };
    diagnostics.as_array().unwrap().iter().map(mark).collect()
}

pub(crate) fn edit(start: (u32, u32), end: (u32, u32), text: &str) -> Value {
    let position = |(line, character)| json!({"line": line, "character": character});
    json!({"range": {"start": position(start), "end": position(end)}, "text": text})
}

impl Editor {
    /// `overrides` replace the parameters of an editor with no capabilities and no folder.
    pub(crate) fn start(project: &Project, overrides: Value) -> Self {
        let mut command = project.command("server --stdio");
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() > 0 {
                // Anything but a message on stdout ends this thread, and so fails the test.
                let length = header.strip_prefix("Content-Length: ").unwrap().trim();
                let mut body = vec![0; "\r\n".len() + length.parse::<usize>().unwrap()];
                output.read_exact(&mut body).unwrap();
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        let (capabilities, pushed) = Default::default();
        let mut editor = Self { server, capabilities, pushed, refreshes: 0, inbox, counter: 0 };
        let mut parameters = json!({"processId": null, "rootUri": null, "capabilities": {}});
        parameters.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
        editor.capabilities = editor.request("initialize", parameters)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.counter += 1;
        self.send(json!({"id": self.counter, "method": method, "params": params}));
        loop {
            let mut message = self.receive(method);
            if message["id"] == self.counter && message["method"].is_null() {
                assert!(message["error"].is_null(), "{message}");
                return message["result"].take();
            }
        }
    }

    pub(crate) fn open(&mut self, uri: &str, language: &str, text: &str) {
        let item = json!({"uri": uri, "languageId": language, "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    pub(crate) fn change(&mut self, uri: &str, change: Value) {
        self.counter += 1;
        let document = json!({"uri": uri, "version": self.counter});
        let params = json!({"textDocument": document, "contentChanges": [change]});
        self.notify("textDocument/didChange", params);
    }

    pub(crate) fn close(&mut self, uri: &str) {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    }

    pub(crate) fn pull(&mut self, uri: &str) -> Value {
        self.request("textDocument/diagnostic", json!({"textDocument": {"uri": uri}}))["items"]
            .take()
    }

    /// Waits until these are the marks last pushed.
    pub(crate) fn expect(&mut self, uri: &str, wanted: &[&str]) {
        while self.pushed.get(uri).is_none_or(|pushed| marks(pushed) != wanted) {
            self.receive(&format!("{wanted:?} in {uri}"));
        }
    }

    pub(crate) fn receive(&mut self, awaited: &str) -> Value {
        let message = self.inbox.recv_timeout(PATIENCE);
        let message = message.unwrap_or_else(|_| panic!("no {awaited}; pushed: {:?}", self.pushed));
        let params = &message["params"];
        if message["method"] == "textDocument/publishDiagnostics" {
            self.pushed
                .insert(params["uri"].as_str().unwrap().into(), params["diagnostics"].clone());
        } else if message["method"] == "workspace/diagnostic/refresh" {
            self.refreshes += 1;
            self.send(json!({"id": message["id"], "result": null}));
        }
        message
    }

    pub(crate) fn exit_status(&mut self) -> Option<i32> {
        self.server.wait_timeout(PATIENCE).unwrap().expect("the server is still running").code()
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        message.as_object_mut().unwrap().retain(|key, value| key != "params" || !value.is_null());
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(framed.as_bytes()).unwrap();
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
