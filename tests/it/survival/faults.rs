//! Panics and slow work, which a debug build makes on request.

use std::fs;

use serde_json::{Value, json};

use crate::editor::{Editor, edit, marks, uri, wait_until};
use crate::project::Project;
use crate::server::{CODE, PIN, REMOVED};

/// A server with `CODE` open and marked, which obeys the files in `faults`.
pub(super) fn started() -> (Project, Editor, String) {
    let mut project = Project::new(&[PIN, ("b.py", CODE)]);
    project.variables.push(("VERSICODE_FAULTS", project.path("faults").into()));
    let mut editor = Editor::start(&project, json!({"rootUri": uri(&project, "")}));
    let code = uri(&project, "a.py");
    editor.open(&code, "python", CODE);
    editor.expect(&code, REMOVED);
    (project, editor, code)
}

/// Starts work that stalls at a point, and lets it go on only after an edit has had its marks.
fn overtake<T>(
    project: &Project,
    editor: &mut Editor,
    point: &str,
    start: impl FnOnce(&mut Editor) -> T,
) -> T {
    let order = project.path(&format!("faults/{point}"));
    project.write(&format!("faults/{point}"), "wait");
    let work = start(editor);
    wait_until(point, || fs::remove_file(order.with_extension("reached")).is_ok());
    type_and_undo(editor, &uri(project, "a.py"));
    fs::remove_file(order).unwrap();
    work
}

fn type_and_undo(editor: &mut Editor, code: &str) {
    editor.change(code, edit((0, 0), (0, 0), "\n"));
    editor.expect(code, &["2:3 removed"]);
    editor.change(code, edit((0, 0), (1, 0), ""));
    assert_eq!(marks(&editor.pull(code)), REMOVED);
}

fn at_the_finding(code: &str) -> Value {
    let range = edit((1, 4), (1, 4), "")["range"].take();
    json!({
        "textDocument": {"uri": code}, "position": range["start"], "range": range,
        "context": {"diagnostics": [], "triggerKind": 1},
    })
}

#[test]
fn a_panic_costs_one_files_result_and_is_logged() {
    let (project, mut editor, code) = started();
    project.write("faults/b.py", "panic");
    let other = uri(&project, "b.py");
    editor.open(&other, "python", CODE);
    editor.expect(&other, &["0:0 no-data"]);
    assert!(editor.hear("window/logMessage", 1)["message"].as_str().unwrap().contains("b.py"));
    assert!(editor.log().contains("a test asked for this panic"));
    type_and_undo(&mut editor, &code);
    project.write("faults/b.py", "");
    editor.change(&other, edit((2, 0), (2, 0), "\n"));
    editor.expect(&other, REMOVED);
}

#[test]
fn a_panic_in_a_request_costs_only_its_answer() {
    let (project, mut editor, code) = started();
    for (point, method) in [("query", "textDocument/hover"), ("task", "textDocument/codeAction")] {
        project.write(&format!("faults/{point}"), "panic");
        let id = editor.ask(method, at_the_finding(&code));
        assert!(editor.response(id).unwrap_err()["message"].as_str().unwrap().contains("bug"));
        project.write(&format!("faults/{point}"), "");
        assert_ne!(editor.request(method, at_the_finding(&code)), Value::Null);
    }
}

#[test]
fn edits_overtake_slow_requests() {
    let (project, mut editor, code) = started();
    let pins = uri(&project, PIN.0);
    editor.open(&pins, "pip-requirements", PIN.1);
    let command = |name| {
        let argument = json!({"uri": code, "library": "numpy", "to": ["numpy==2.0.0"]});
        json!({"command": format!("versicode.{name}"), "arguments": [argument]})
    };
    for (point, method, params) in [
        ("query", "textDocument/hover", at_the_finding(&code)),
        ("query", "textDocument/completion", at_the_finding(&code)),
        ("query", "workspace/executeCommand", command("status")),
        ("task", "textDocument/codeLens", json!({"textDocument": {"uri": pins}})),
        ("task", "workspace/executeCommand", command("impact")),
        ("task", "workspace/executeCommand", command("sync")),
        ("task", "textDocument/codeAction", at_the_finding(&code)),
    ] {
        let id = overtake(&project, &mut editor, point, |editor| editor.ask(method, params));
        assert!(!editor.has_response(id), "{method}");
        editor.response(id).unwrap();
    }
}

#[test]
fn edits_overtake_any_number_of_waiting_requests() {
    let (project, mut editor, code) = started();
    let params = json!({"textDocument": {"uri": code}});
    let ids = overtake(&project, &mut editor, "query", |editor| {
        Vec::from_iter((0..500).map(|_| editor.ask("textDocument/codeLens", params.clone())))
    });
    for id in ids {
        assert_eq!(editor.response(id), Ok(json!([])));
    }
}

#[test]
fn edits_overtake_the_check_of_the_workspace_and_the_one_after_a_save() {
    let (project, mut editor, code) = started();
    let other = uri(&project, "b.py");
    overtake(&project, &mut editor, "task", |editor| {
        editor.configure(json!({"diagnosticMode": "workspace"}))
    });
    assert!(!editor.pushed.contains_key(&other));
    editor.expect(&other, REMOVED);
    overtake(&project, &mut editor, "task", |editor| {
        project.write("b.py", "");
        editor.notify("textDocument/didSave", json!({"textDocument": {"uri": code}}))
    });
    editor.expect(&other, &[]);
}

#[test]
fn edits_overtake_an_evaluation() {
    let (_project, mut editor, code) = started();
    editor.answer = Box::new(|_, _| None);
    let provider = json!({"name": "silent", "style": "chat"});
    let id = editor.start_command("evaluate", json!({"provider": provider, "sample": 1}));
    editor.hear("versicode/completion", 1);
    type_and_undo(&mut editor, &code);
    assert!(!editor.has_response(id));
}

#[test]
fn a_waiting_request_is_cancelled_at_once() {
    let (project, mut editor, code) = started();
    overtake(&project, &mut editor, "query", |editor| {
        editor.ask("textDocument/hover", at_the_finding(&code));
        let id = editor.ask("textDocument/hover", at_the_finding(&code));
        editor.notify("$/cancelRequest", json!({"id": id}));
        assert_eq!(editor.response(id).unwrap_err()["code"], -32800);
    });
}
