//! A small LSP client for the real server process.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};
use tempfile::NamedTempFile;
use wait_timeout::ChildExt;

use crate::project::Project;

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

type Answer = Box<dyn FnMut(&str, &Value) -> Option<Value>>;

pub(crate) struct Editor {
    pub(crate) server: Child,
    pub(crate) capabilities: Value,
    /// The diagnostics last pushed for each URI.
    pub(crate) pushed: HashMap<String, Value>,
    /// Every request and notification from the server so far.
    pub(crate) heard: Vec<Value>,
    /// The responses that nobody has asked for yet.
    responses: Vec<Value>,
    /// Gives the result for a request from the server, or `None` to leave it unanswered.
    pub(crate) answer: Answer,
    inbox: Receiver<Value>,
    counter: i64,
    stderr: NamedTempFile,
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

/// Waits for something that the server does not announce.
pub(crate) fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "no {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

impl Editor {
    /// `overrides` replace the parameters of an editor with no capabilities and no folder.
    pub(crate) fn start(project: &Project, overrides: Value) -> Self {
        Self::spawn(project.command("server --stdio")).initialized(overrides)
    }

    /// A server that has had no message yet.
    pub(crate) fn spawn(mut command: Command) -> Self {
        let stderr = NamedTempFile::new().unwrap();
        command.stderr(stderr.reopen().unwrap());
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
        let (capabilities, pushed, heard, responses, counter) = Default::default();
        let answer: Answer = Box::new(|_, _| Some(Value::Null));
        Self { server, capabilities, pushed, heard, responses, answer, inbox, counter, stderr }
    }

    pub(crate) fn initialized(mut self, overrides: Value) -> Self {
        let mut parameters = json!({"processId": null, "rootUri": null, "capabilities": {}});
        parameters.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
        self.capabilities = self.request("initialize", parameters)["capabilities"].take();
        self.notify("initialized", json!({}));
        self
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.stderr.path()).unwrap()
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// Sends a request without waiting, and gives its id.
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> i64 {
        self.counter += 1;
        self.send(json!({"id": self.counter, "method": method, "params": params}));
        self.counter
    }

    /// The result or the error.
    pub(crate) fn response(&mut self, id: impl Into<Value>) -> Result<Value, Value> {
        let id = id.into();
        loop {
            if let Some(at) = self.responses.iter().position(|message| message["id"] == id) {
                let mut message = self.responses.remove(at);
                let error = message["error"].take();
                return if error.is_null() { Ok(message["result"].take()) } else { Err(error) };
            }
            self.receive(&format!("response to request {id}"));
        }
    }

    /// Whether the response is among the messages that were received so far.
    pub(crate) fn has_response(&self, id: i64) -> bool {
        self.responses.iter().any(|message| message["id"] == id)
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        self.response(id).unwrap()
    }

    pub(crate) fn request_at(&mut self, method: &str, uri: &str, at: (u32, u32)) -> Value {
        let position = json!({"line": at.0, "character": at.1});
        self.request(method, json!({"textDocument": {"uri": uri}, "position": position}))
    }

    /// Starts `versicode.NAME`, with its name as the token for its progress.
    pub(crate) fn start_command(&mut self, name: &str, argument: Value) -> i64 {
        let command = format!("versicode.{name}");
        let params = json!({"command": command, "arguments": [argument], "workDoneToken": name});
        self.ask("workspace/executeCommand", params)
    }

    /// The result, or the error's message.
    pub(crate) fn command(&mut self, name: &str, argument: Value) -> Result<Value, String> {
        let id = self.start_command(name, argument);
        self.response(id).map_err(|error| error["message"].as_str().unwrap().to_owned())
    }

    pub(crate) fn configure(&mut self, settings: Value) {
        let params = json!({"settings": {"versicode": settings}});
        self.notify("workspace/didChangeConfiguration", params);
    }

    /// The parameters of each message with this method so far.
    pub(crate) fn heard(&self, method: &str) -> Vec<Value> {
        let messages = self.heard.iter().filter(|message| message["method"] == method);
        messages.map(|message| message["params"].clone()).collect()
    }

    /// Waits until the server has sent this method so many times, and gives the last parameters.
    pub(crate) fn hear(&mut self, method: &str, times: usize) -> Value {
        while self.heard(method).len() < times {
            self.receive(method);
        }
        self.heard(method).pop().unwrap()
    }

    pub(crate) fn open(&mut self, uri: &str, language: &str, text: &str) {
        let item = json!({"uri": uri, "languageId": language, "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    /// Gives the URIs of the cells.
    pub(crate) fn open_notebook(&mut self, uri: &str, sources: &[&str]) -> Vec<String> {
        let uris: Vec<_> = (0..sources.len()).map(|at| format!("cell:/a#{at}")).collect();
        let cells: Value = uris.iter().map(|uri| json!({"kind": 2, "document": uri})).collect();
        let text =
            |(uri, text)| json!({"uri": uri, "languageId": "python", "version": 0, "text": text});
        let texts: Value = uris.iter().zip(sources).map(text).collect();
        let notebook =
            json!({"uri": uri, "notebookType": "jupyter-notebook", "version": 0, "cells": cells});
        let params = json!({"notebookDocument": notebook, "cellTextDocuments": texts});
        self.notify("notebookDocument/didOpen", params);
        uris
    }

    pub(crate) fn change(&mut self, uri: &str, change: Value) {
        self.change_all(uri, &[change]);
    }

    pub(crate) fn change_all(&mut self, uri: &str, changes: &[Value]) {
        self.counter += 1;
        let document = json!({"uri": uri, "version": self.counter});
        let params = json!({"textDocument": document, "contentChanges": changes});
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
        } else if let Some(method) = message["method"].as_str() {
            self.heard.push(message.clone());
            if let Some(result) = message.get("id").and_then(|_| (self.answer)(method, params)) {
                self.send(json!({"id": message["id"], "result": result}));
            }
        } else {
            self.responses.push(message.clone());
        }
        message
    }

    pub(crate) fn exit_status(&mut self) -> Option<i32> {
        self.server.wait_timeout(PATIENCE).unwrap().expect("the server is still running").code()
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        message.as_object_mut().unwrap().retain(|key, value| key != "params" || !value.is_null());
        self.send_body(message.to_string().as_bytes());
    }

    pub(crate) fn send_body(&mut self, body: &[u8]) {
        self.send_bytes(
            &[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat(),
        );
    }

    pub(crate) fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
        // It shows only if the test fails.
        eprint!("{}", self.log());
    }
}
