//! The base protocol, the lifecycle and the editor's capabilities.

use serde_json::{Value, json};

use crate::editor::{Editor, edit, marks, uri, wait_until};
use crate::project::Project;
use crate::server::{CODE, PIN, REMOVED, started};

const TOO_MANY_MB: usize = 65;

fn error_code(editor: &mut Editor, method: &str, params: Value) -> Value {
    let id = editor.ask(method, params);
    editor.response(id).unwrap_err()["code"].take()
}

/// Sends a message in which `PADDING` stands for more than the limit.
fn send_padded(editor: &mut Editor, message: Value) {
    let message = message.to_string();
    let (head, tail) = message.split_once("PADDING").unwrap();
    let length = head.len() + (TOO_MANY_MB << 20) + tail.len();
    let warnings = |editor: &Editor| editor.log().matches("the limit of 64 MB").count();
    let before = warnings(editor);
    editor.send_bytes(format!("Content-Length: {length}\r\n\r\n{head}").as_bytes());
    wait_until("refusal before the rest is sent", || warnings(editor) > before);
    (0..TOO_MANY_MB).for_each(|_| editor.send_bytes(&vec![b'#'; 1 << 20]));
    editor.send_bytes(tail.as_bytes());
}

#[test]
fn a_message_past_the_limit_is_refused_and_not_kept() {
    let (_project, mut editor, code) = started();
    #[cfg(target_os = "linux")]
    let peak = super::kilobytes(&editor, "VmHWM");
    send_padded(&mut editor, json!({"a": "PADDING", "jsonrpc": "2.0", "id": "big", "method": "x"}));
    assert!(editor.response("big").unwrap_err()["message"].as_str().unwrap().contains("64 MB"));

    let changes = [edit((0, 0), (0, 0), "PADDING")];
    let params = json!({"textDocument": {"uri": code, "version": 1}, "contentChanges": changes});
    let method = "textDocument/didChange";
    send_padded(&mut editor, json!({"jsonrpc": "2.0", "method": method, "params": params}));
    let warning = editor.hear("window/showMessage", 1)["message"].to_string();
    assert!(warning.contains("a.py") && warning.contains("64 MB"), "{warning}");
    // The server's text is no longer the editor's, so any mark would be wrong.
    editor.change(&code, edit((0, 0), (0, 0), "\n"));
    assert_eq!(editor.pull(&code), json!([]));
    editor.expect(&code, &[]);
    editor.open(&code, "python", CODE);
    editor.expect(&code, REMOVED);
    #[cfg(target_os = "linux")]
    assert!(super::kilobytes(&editor, "VmHWM") < peak + (16 << 10));
}

#[test]
fn a_malformed_message_costs_only_itself() {
    let (_project, mut editor, code) = started();
    let framed = |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    for (bytes, error, cause) in [
        (framed("{\"id\": "), -32700, "not JSON"),
        (framed(""), -32700, "not JSON"),
        (framed(&"[".repeat(100_000)), -32700, "not JSON"),
        (framed("[]"), -32600, "not JSON-RPC"),
        (framed("{\"method\": 1}"), -32600, "not JSON-RPC"),
        ("Content-Length: 3\r\n\r\n{\"too\": \"long\"}".to_owned(), -32700, "not JSON"),
        ("Content-Length: -1\r\n\r\n{}".to_owned(), -32700, "Content-Length"),
        ("Content-Length: 99999999999999999999\r\n\r\n{}".to_owned(), -32700, "Content-Length"),
        (format!("Hello\r\n\r\n{}", "x".repeat(100_000)), -32700, "Content-Length"),
        (format!("Content-Type: a/b; charset=utf-16\r\n{}", framed("{}")), -32700, "utf-16"),
    ] {
        editor.send_bytes(bytes.as_bytes());
        let refusal = editor.response(Value::Null).unwrap_err();
        let message = refusal["message"].as_str().unwrap();
        assert!(refusal["code"] == error && message.contains(cause), "{refusal}");
        assert!(editor.log().contains(message));
        assert_eq!(marks(&editor.pull(&code)), REMOVED);
    }
}

#[test]
fn a_header_may_have_other_fields_and_any_case() {
    let (_project, mut editor, _) = started();
    let body = r#"{"jsonrpc": "2.0", "id": "last", "method": "shutdown", "params": {}}"#;
    let fields = "Content-Type: application/vscode-jsonrpc\r\nX-Other: 1";
    editor
        .send_bytes(format!("content-length:{}\r\n{fields}\r\n\r\n{body}", body.len()).as_bytes());
    assert_eq!(editor.response("last"), Ok(Value::Null));
}

#[test]
fn text_that_is_not_unicode_keeps_its_columns() {
    let (_project, mut editor, code) = started();
    let changes = [json!({"text": "import numpy as np\n'HERE', np.float"})];
    let params = json!({"textDocument": {"uri": code, "version": 1}, "contentChanges": changes});
    let message = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params});
    let message = message.to_string();
    let (head, tail) = message.split_once("HERE").unwrap();
    for (text, mark) in [(&b"\xe9\xff"[..], "1:9"), (br"\ud83d\ud83d\ude00\\ud83d", "1:16")] {
        editor.send_body(&[head.as_bytes(), text, tail.as_bytes()].concat());
        editor.expect(&code, &[&format!("{mark} removed")]);
    }
}

#[test]
fn requests_outside_the_lifecycle_get_their_errors() {
    let project = Project::new(&[PIN]);
    let code = uri(&project, "a.py");
    let pull = || json!({"textDocument": {"uri": code}});
    let mut editor = Editor::spawn(project.command("server"));
    editor.open(&code, "python", CODE);
    assert_eq!(error_code(&mut editor, "textDocument/diagnostic", pull()), -32002);
    assert_eq!(error_code(&mut editor, "shutdown", Value::Null), -32002);
    let mut editor = editor.initialized(json!({}));
    assert_eq!(editor.pull(&code), json!([]));
    assert_eq!(error_code(&mut editor, "initialize", json!({"capabilities": {}})), -32600);
    for method in ["$/unknown", "unknown", "textDocument/rename2"] {
        editor.notify(method, json!({}));
        assert_eq!(error_code(&mut editor, method, json!({})), -32601);
    }
    assert_eq!(error_code(&mut editor, "textDocument/hover", json!({})), -32602);
    editor.request("shutdown", Value::Null);
    assert_eq!(error_code(&mut editor, "textDocument/diagnostic", pull()), -32600);

    let mut editor = Editor::spawn(project.command("server"));
    editor.notify("exit", Value::Null);
    assert_eq!(editor.exit_status(), Some(1));
}

#[test]
fn an_editor_gets_only_what_it_can_show() {
    let project = Project::new(&[("requirements.txt", "numpy==1.23.5")]);
    let item = json!({"documentationFormat": ["plaintext"], "deprecatedSupport": true});
    let can = json!({
        "workspace": {"applyEdit": false, "codeLens": {"refreshSupport": true}},
        "textDocument": {
            "hover": {"contentFormat": ["plaintext"]}, "completion": {"completionItem": item},
        },
    });
    let params = json!({"capabilities": can, "rootPath": project.path("")});
    let mut editor = Editor::start(&project, params);
    editor.open("untitled:1", "python", CODE);
    let hover = editor.request_at("textDocument/hover", "untitled:1", (1, 4))["contents"].take();
    assert_eq!(hover["kind"], "plaintext");
    assert!(hover["value"].as_str().unwrap().contains("(pinned): deprecated\n"), "{hover}");
    let items = editor.request_at("textDocument/completion", "untitled:1", (1, 4));
    let item = items.as_array().unwrap().iter().find(|item| item["label"] == "float").unwrap();
    assert!(item["deprecated"] == true && item["documentation"]["kind"] == "plaintext", "{item}");
    let refusal = editor.command("migrate", json!({"to": ["numpy==2.0.0"], "apply": true}));
    assert!(refusal.unwrap_err().contains("takes no edits"));

    editor.configure(json!({"codeLens": false}));
    editor.hear("workspace/codeLens/refresh", 1);
    assert!(editor.heard.iter().all(|message| message.get("params") != Some(&Value::Null)));
}
