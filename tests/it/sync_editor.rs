//! Syncing in the language server: the marks, the offer and the messages.

use std::fs;

use serde_json::{Value, json};

use crate::editor::{Editor, uri};
use crate::project::Project;
use crate::sync::{calls, publish, with_stand_in};

const QUESTION: &str = "window/showMessageRequest";
const MESSAGE: &str = "window/showMessage";
const SETTINGS: &str = ".cache/config/versicode/versicode.toml";
const CHECKED: [&str; 2] = ["1:7 removed", "3:7 not-yet-added"];

/// Opens a.py in an editor that gives this answer to a question.
fn opened(project: &Project, settings: Value, answer: &'static str) -> (Editor, String) {
    let capabilities = json!({"window": {"showMessage": {}}});
    let params = json!({"capabilities": capabilities, "initializationOptions": settings});
    let (mut editor, code) = (Editor::start(project, params), uri(project, "a.py"));
    editor.answer = Box::new(move |_, _| Some(json!({"title": answer})));
    editor.open(&code, "python", &fs::read_to_string(project.path("a.py")).unwrap());
    (editor, code)
}

fn said(editor: &Editor) -> Vec<Value> {
    editor.heard(MESSAGE).into_iter().map(|mut one| one["message"].take()).collect()
}

fn take_quick_fix(editor: &mut Editor, uri: &str) {
    let range = editor.pushed[uri][0]["range"].clone();
    let asked =
        json!({"textDocument": {"uri": uri}, "range": range, "context": {"diagnostics": []}});
    let actions = editor.request("textDocument/codeAction", asked);
    assert!(!actions.to_string().contains("db sync"), "{actions}");
    editor.request("workspace/executeCommand", actions[0]["command"].clone());
}

#[test]
fn the_import_and_its_pin_are_marked_and_each_has_the_quick_fix() {
    for is_on_pin in [false, true] {
        let project = with_stand_in("solo==1");
        publish(&project, "solo", "1", "py3-none-any", ("solo.py", ""));
        project.write("a.py", "import os, solo\nsolo.invented\nimport solo");
        let (mut editor, code) = opened(&project, json!({"autoSync": false}), "Always");
        let pins = uri(&project, "requirements.txt");
        editor.expect(&pins, &["0:0 no-data"]);
        editor.expect(&code, &["0:11 no-data"]);
        assert_eq!(editor.pushed[&code][0]["relatedInformation"][0]["location"]["uri"], pins);
        assert_eq!((calls(&project), editor.heard(QUESTION)), (String::new(), Vec::new()));

        take_quick_fix(&mut editor, if is_on_pin { &pins } else { &code });
        editor.expect(&code, &["1:5 unknown-api"]);
        editor.expect(&pins, &[]);
        editor.hear(MESSAGE, 1);
        assert_eq!(said(&editor), ["Read solo 1."]);
    }
}

#[test]
fn an_import_whose_pin_has_another_name_is_marked_too() {
    let project = with_stand_in("acme==2.0");
    let (mut editor, code) = opened(&project, json!({"autoSync": false}), "No");
    editor.expect(&code, &["0:7 no-data"]);
    take_quick_fix(&mut editor, &code);
    editor.expect(&code, &CHECKED);
    assert_eq!(editor.hear(MESSAGE, 1)["message"], "Read acme 1.0, 2.0, 3.0.");
}

#[test]
fn the_offer_is_made_once_and_only_always_is_saved() {
    for answer in ["Always", "In this session", "No"] {
        let project = with_stand_in("acme==2.0");
        project.write(SETTINGS, "# Mine\n");
        let (mut editor, code) = opened(&project, json!({}), answer);
        assert!(editor.hear(QUESTION, 1)["message"].as_str().unwrap().contains("acme==2.0"));
        if answer != "No" {
            editor.expect(&code, &CHECKED);
        }
        let saved = fs::read_to_string(project.path(SETTINGS)).unwrap();
        assert!(saved.contains("# Mine"));
        assert_eq!(saved.contains("sync = true"), answer == "Always");

        publish(&project, "later", "1", "py3-none-any", ("later.py", ""));
        project.write("requirements.txt", "later==1");
        project.write("a.py", "import later\nlater.invented");
        drop(editor);
        let (mut editor, code) = opened(&project, json!({}), "Always");
        editor.expect(&code, &[if answer == "Always" { "1:6 unknown-api" } else { "0:7 no-data" }]);
        editor.command("status", json!({"uri": code})).unwrap();
        assert!(editor.heard(QUESTION).is_empty());
    }
}

#[test]
fn the_editors_setting_outranks_the_users_file() {
    let project = with_stand_in("acme==2.0");
    project.write(SETTINGS, "sync = true");
    let (mut editor, code) = opened(&project, json!({"autoSync": false}), "No");
    editor.expect(&code, &["0:7 no-data"]);
    editor.command("status", json!({"uri": code})).unwrap();
    assert_eq!(calls(&project), "");
    editor.configure(json!({"autoSync": null}));
    editor.expect(&code, &CHECKED);
}

#[test]
fn an_automatic_sync_says_a_failure_once() {
    let project = with_stand_in("acme==9\nsolo==1");
    publish(&project, "solo", "1", "py3-none-any", ("solo.py", ""));
    project.write("a.py", "import acme");
    let (mut editor, _) = opened(&project, json!({"autoSync": true}), "No");
    editor.hear(MESSAGE, 1);
    editor.open(&uri(&project, "b.py"), "python", "import acme, solo");
    editor.hear(MESSAGE, 2);
    let failure = "Cannot sync acme==9: the index has no such release.";
    assert_eq!(said(&editor), [failure, "Read solo 1."]);

    // The command tries again, and leaves it to its caller to speak.
    let answer = editor.command("sync", json!({"uri": uri(&project, "a.py")})).unwrap();
    assert_eq!((&answer["message"], said(&editor).len()), (&json!(failure), 2));
}

#[test]
fn no_answer_sends_the_user_to_a_terminal() {
    let project = with_stand_in("acme==2.0\nnumpy==1.26.4");
    project.write("a.py", "import acme\nacme.name");
    let (mut editor, code) = opened(&project, json!({"autoSync": false}), "No");
    editor.expect(&code, &["0:7 no-data"]);
    for (command, argument) in [
        ("explain", json!({"uri": code, "position": {"line": 1, "character": 6}})),
        ("history", json!({"uri": code, "name": "acme.name"})),
        ("migrate", json!({"uri": code, "to": ["acme==3.0"]})),
        ("migrate", json!({"uri": code, "to": ["acme>3"]})),
    ] {
        let answer = format!("{:?}", editor.command(command, argument));
        assert!(!answer.contains("`versicode "), "{answer}");
    }
}
