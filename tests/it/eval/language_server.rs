//! An inline-completion server, played by a stand-in that follows the README of Copilot's.

use serde_json::json;

use super::{column, product_tasks, run_script, with_fields, with_tasks};

const STAND_IN: &str = r#"
import json, sys
documents, focused, signed_in = {}, None, False

def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.buffer.flush()

def receive():
    length = int(sys.stdin.buffer.readline().split()[1])
    sys.stdin.buffer.readline()
    return json.loads(sys.stdin.buffer.read(length))

def complete(id, textDocument, position, context, formattingOptions):
    assert list(documents) == [textDocument["uri"]] == [focused] and textDocument["version"]
    text = documents[focused]
    line = text.split("\n")[position["line"]].encode("utf-16-le")
    typed = line[: 2 * position["character"]].decode("utf-16-le")
    whole = {"start": {"line": position["line"], "character": 0}, "end": position}
    if not signed_in:
        send(id=id, error={"code": 1000, "message": "Not authenticated"})
    elif "t1" in text:
        send(id=id, result={"items": []})
    elif "t2" in text:
        send(id=id, error={"code": -32603, "message": "overloaded"})
    else:
        item = {"insertText": typed + "prod([1])", "range": whole, "command": {"command": "accepted"}}
        send(id=id, result={"items": [item]})

while True:
    message = receive()
    method, params, id = message["method"], message["params"], message.get("id")
    if method == "initialize":
        assert params["initializationOptions"]["editorPluginInfo"]["version"]
        send(id=id, result={"capabilities": {}})
    elif method == "initialized":
        send(method="didChangeStatus", params={"kind": "Error", "message": "Signed out"})
    elif method == "signIn":
        send(id=id, result={"userCode": "AB-12", "command": {"command": "finish", "arguments": []}})
    elif method == "workspace/executeCommand":
        assert params["command"] == "finish"
        send(id="q", method="window/showMessageRequest", params={"type": 3, "message": "Welcome"})
        assert receive()["id"] == "q"
        signed_in = True
        send(method="didChangeStatus", params={"kind": "Normal"})
        send(id=id, result={})
    elif method == "textDocument/didOpen":
        documents[params["textDocument"]["uri"]] = params["textDocument"]["text"]
    elif method == "textDocument/didClose":
        del documents[params["textDocument"]["uri"]]
    elif method == "textDocument/didFocus":
        focused = params["textDocument"]["uri"]
    elif method == "textDocument/inlineCompletion":
        complete(id, **params)
"#;

#[test]
fn being_signed_out_stops_the_run_and_signing_in_continues_it() {
    let token = json!({
        "granularity": "token", "masked_code": "import numpy as np\nx = '😀', np.<token_mask>([1])",
    });
    let project = with_tasks(&Vec::from_iter(
        product_tasks(3).into_iter().map(|task| with_fields(task, token.clone())),
    ));
    let (status, report, notes) = run_script(&project, "--language-server", STAND_IN, "tasks.json");
    assert!(status == 2 && notes.contains("try `--sign-in`"), "{notes}");
    assert_eq!((&report["metrics"], &report["unasked"]), (&json!({}), &json!(2)));

    let (status, report, notes) =
        run_script(&project, "--language-server", STAND_IN, "tasks.json --sign-in");
    assert!(status == 1 && notes.contains("enter AB-12") && notes.contains("Welcome"), "{notes}");
    assert_eq!(json!(column(&report["tasks"], "/answers/0/text")), json!(["prod", "", null]));
    assert_eq!(report["metrics"]["EM@1"], 0.5);
    assert_eq!(
        report["provider_failures"],
        json!({"`textDocument/inlineCompletion` failed: overloaded": 1})
    );
}

#[test]
fn a_server_that_ends_stops_the_run() {
    let project = with_tasks(&product_tasks(2));
    let (status, _, notes) =
        run_script(&project, "--language-server", "print('usage')", "tasks.json");
    assert!(status == 2 && notes.contains("the language server ended"), "{notes}");
}
