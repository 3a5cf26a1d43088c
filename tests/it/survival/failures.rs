//! The ways in which released language servers have failed.

use serde_json::{Value, json};

use crate::editor::{Editor, edit, marks, uri};
use crate::project::Project;
use crate::server::{CODE, DEPRECATED, PIN, REMOVED, started};

#[cfg(all(unix, debug_assertions))]
#[test]
fn a_stray_print_goes_to_the_log() {
    let (project, mut editor, code) = super::faults::started();
    project.write("faults/a.py", "print");
    editor.change(&code, edit((0, 0), (0, 0), "\n"));
    editor.expect(&code, &["2:3 removed"]);
    assert!(editor.log().contains("a test asked for this line"));
}

#[test]
fn columns_count_in_utf16() {
    let (_project, mut editor, code) = started();
    editor.change(&code, json!({"text": "import numpy as np\n'😀é', np.abs\n"}));
    editor.change(&code, edit((1, 10), (1, 13), "float"));
    editor.expect(&code, &["1:10 removed"]);
    assert_eq!(editor.pushed[&code][0]["range"], edit((1, 10), (1, 15), "")["range"]);
    // A position between the halves of a character counts as its start.
    editor.change(&code, edit((1, 2), (1, 2), "a"));
    editor.expect(&code, &["1:11 removed"]);
}

#[test]
fn a_burst_of_edits_keeps_its_order() {
    let (_project, mut editor, code) = started();
    let typed = format!("{}np.float", "x = 1; ".repeat(100));
    for (column, character) in (0..).zip(typed.chars()) {
        editor.change(&code, edit((2, column), (2, column), &character.to_string()));
    }
    assert_eq!(marks(&editor.pull(&code)), ["1:3 removed", "2:703 removed"]);
}

#[test]
fn every_line_end_counts_and_an_edit_may_join_two() {
    let (_project, mut editor, code) = started();
    editor.change(&code, json!({"text": "import numpy as np\r\r\nx\rx\nnp.float"}));
    editor.expect(&code, &["4:3 removed"]);
    editor.change(&code, edit((3, 0), (3, 1), ""));
    editor.expect(&code, &["3:3 removed"]);
    editor.change(&code, edit((3, 0), (3, 0), "x; "));
    editor.expect(&code, &["3:6 removed"]);
}

#[test]
fn a_half_typed_manifest_is_marked_and_the_other_pins_stay() {
    let (project, mut editor, code) = started();
    let manifest = uri(&project, "pyproject.toml");
    editor.open(&manifest, "toml", "");
    for (end, _) in "[project]\ndependencies = ['a=".char_indices() {
        let text = &"[project]\ndependencies = ['a="[..=end];
        editor.change(&manifest, json!({"text": text}));
        assert_eq!(marks(&editor.pull(&code)), REMOVED);
    }
    assert_eq!(editor.pull(&manifest)[0]["code"], "invalid-pin");
}

#[test]
fn a_uri_keeps_the_editors_spelling() {
    let (project, mut editor, _) = started();
    let folder = uri(&project, "sub");
    let names = ["c%3A/[id]/a%20b.py", "C:/%5Bid%5D/%c3%a9.py", "é ü.py"];
    let short = format!("{}/java.py", folder.replace("file:///", "file:/"));
    for spelled in names.map(|name| format!("{folder}/{name}")).into_iter().chain([short]) {
        editor.open(&spelled, "python", CODE);
        editor.expect(&spelled, REMOVED);
        let range = edit((1, 4), (1, 4), "")["range"].take();
        let params = json!({"textDocument": {"uri": spelled}, "range": range, "context": {"diagnostics": []}});
        let actions = editor.request("textDocument/codeAction", params);
        assert!(actions[0]["edit"]["changes"][&spelled].is_array(), "{actions}");
        editor.close(&spelled);
        editor.expect(&spelled, &[]);
    }
}

#[test]
fn marks_move_between_two_spellings_of_a_uri() {
    let project = Project::new(&[PIN, ("a+b.py", CODE)]);
    let settings = json!({"diagnosticMode": "workspace"});
    let params = json!({"rootUri": uri(&project, ""), "initializationOptions": settings});
    let mut editor = Editor::start(&project, params);
    let ours = uri(&project, "a+b.py");
    let theirs = ours.replace('+', "%2B");
    editor.expect(&ours, REMOVED);
    // An editor that takes both for one file must hear of the clearing first.
    editor.open(&theirs, "python", CODE);
    editor.expect(&theirs, REMOVED);
    assert_eq!(editor.pushed[&ours], json!([]));
    editor.close(&theirs);
    editor.expect(&ours, REMOVED);
    assert_eq!(editor.pushed[&theirs], json!([]));
}

#[test]
fn nothing_is_crawled_without_a_workspace_folder_or_from_the_root() {
    let (project, other) =
        (Project::new(&[PIN, ("b.py", CODE)]), Project::new(&[PIN, ("c.py", CODE)]));
    for root in [Value::Null, json!("file:///")] {
        let settings = json!({"diagnosticMode": "workspace"});
        let params = json!({"rootUri": root, "initializationOptions": settings});
        let mut editor = Editor::start(&project, params);
        // One survey covers every folder, so its end shows that the others gave nothing.
        let event = json!({"added": [{"uri": uri(&other, ""), "name": ""}], "removed": []});
        editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
        editor.expect(&uri(&other, "c.py"), REMOVED);
        assert_eq!(editor.pull(&uri(&project, "b.py")), json!([]));
        assert_eq!(editor.pushed.len(), 1);
    }
}

#[test]
fn an_untitled_buffer_uses_the_workspace_folder_if_there_is_one() {
    let project = Project::new(&[PIN]);
    for (root, wanted) in [(json!(uri(&project, "")), REMOVED), (Value::Null, &[])] {
        let mut editor = Editor::start(&project, json!({"rootUri": root}));
        editor.open("untitled:Untitled-1", "python", CODE);
        editor.expect("untitled:Untitled-1", wanted);
    }
}

#[test]
fn closing_a_file_clears_its_marks_and_those_on_its_pins() {
    let (project, mut editor, code) = started();
    project.write(PIN.0, "numpy==99");
    editor.expect(&uri(&project, PIN.0), &["0:0 no-data"]);
    editor.close(&code);
    editor.expect(&code, &[]);
    editor.expect(&uri(&project, PIN.0), &[]);
}

#[test]
fn marks_go_when_their_pin_changes_or_is_deleted() {
    let (project, mut editor, code) = started();
    project.write(PIN.0, "numpy==1.19.5");
    editor.expect(&code, &[]);
    project.write(PIN.0, PIN.1);
    editor.expect(&code, REMOVED);
    std::fs::remove_file(project.path(PIN.0)).unwrap();
    editor.expect(&code, &[]);
}

#[test]
fn the_server_exits_when_told_to_or_when_its_input_ends() {
    let (_project, mut editor, _) = started();
    editor.request("shutdown", Value::Null);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.exit_status(), Some(0));
    let (_project, mut editor, _) = started();
    drop(editor.server.stdin.take());
    assert_eq!(editor.exit_status(), Some(1));
}

#[cfg(unix)]
#[test]
fn the_server_does_not_outlive_its_editor() {
    let project = Project::new(&[]);
    let mut parent = Editor::start(&project, json!({}));
    let mut editor = Editor::start(&project, json!({"processId": parent.server.id()}));
    parent.notify("exit", Value::Null);
    parent.exit_status();
    assert_eq!(editor.exit_status(), Some(1));
}

#[test]
fn the_server_does_not_wait_for_an_answer_from_an_editor_that_is_gone() {
    let (_project, mut editor, code) = started();
    editor.answer = Box::new(|_, _| None);
    editor.start_command(
        "migrate",
        json!({"uri": code, "to": ["numpy==2.0.0"], "interactive": true}),
    );
    editor.hear("window/showMessageRequest", 1);
    drop(editor.server.stdin.take());
    assert_eq!(editor.exit_status(), Some(1));
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let (_project, mut editor, code) = started();
    let nested =
        |open: &str, close: &str| format!("{}np{}", open.repeat(20_000), close.repeat(20_000));
    for deep in
        [nested("[", "]"), nested("f(", ")"), nested("-", ""), nested("", ".a"), nested("", "+1")]
    {
        editor.change(&code, json!({"text": format!("{CODE}{deep}")}));
        assert_eq!(marks(&editor.pull(&code))[0], REMOVED[0]);
        for method in ["textDocument/hover", "textDocument/completion"] {
            editor.request_at(method, &code, (2, deep.find("np").unwrap() as u32 + 3));
        }
    }
}

#[test]
fn a_branch_switch_may_change_thousands_of_files() {
    let (project, mut editor, code) = started();
    project.write(PIN.0, "numpy==1.23.5\n");
    for number in 0..3000 {
        let name = format!("m{number}.py");
        project.write(&name, CODE);
        let changes = json!([{"uri": uri(&project, &name), "type": 1}]);
        editor.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    }
    assert_eq!(marks(&editor.pull(&code)), DEPRECATED);
    assert_eq!(editor.pushed.len(), 1);
}

#[test]
fn a_position_past_the_end_counts_as_the_end() {
    let (_project, mut editor, code) = started();
    editor.change(&code, edit((0, 999), (0, u32::MAX), "; x"));
    editor.change(&code, edit((99, 0), (99, 5), "np.float"));
    editor.expect(&code, &["1:3 removed", "2:3 removed"]);
    let [start, end] = [-1, 1_i64 << 53].map(|at| json!({"line": 2, "character": at}));
    editor.change(&code, json!({"range": {"start": start, "end": end}, "text": "x, np.float"}));
    editor.expect(&code, &["1:3 removed", "2:6 removed"]);
    let hover = editor.request_at("textDocument/hover", &code, (u32::MAX, u32::MAX));
    assert_eq!(hover["range"]["start"], json!({"line": 2, "character": 6}));
}

#[test]
fn a_huge_file_says_that_it_is_not_checked() {
    let (_project, mut editor, code) = started();
    editor.change(&code, edit((2, 0), (2, 0), &"#".repeat(17 << 20)));
    editor.expect(&code, &["0:0 no-data"]);
    assert!(editor.pushed[&code][0]["message"].as_str().unwrap().contains("the limit of"));
    assert_eq!(editor.request_at("textDocument/hover", &code, (1, 4)), Value::Null);
    editor.change(&code, edit((2, 0), (3, 0), ""));
    editor.expect(&code, REMOVED);
}

#[cfg(unix)]
#[test]
fn a_loop_of_links_is_not_followed() {
    let project = Project::new(&[PIN, ("a.py", &format!("{CODE}import up.up.a, selfish"))]);
    for (target, link) in [(".", "up"), ("selfish.py", "selfish.py"), ("uv.lock", "uv.lock")] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    let settings = json!({"diagnosticMode": "workspace"});
    let params = json!({"rootUri": uri(&project, ""), "initializationOptions": settings});
    let mut editor = Editor::start(&project, params);
    editor.expect(&uri(&project, "a.py"), REMOVED);
    assert_eq!(editor.pull(&uri(&project, "up/a.py")), json!([]));
    editor.open(&uri(&project, "up/up/a.py"), "python", CODE);
    editor.expect(&uri(&project, "up/up/a.py"), REMOVED);
}

#[test]
fn notebook_cells_can_be_edited_moved_and_deleted() {
    let project = Project::new(&[]);
    let mut editor = Editor::start(&project, json!({}));
    let notebook = uri(&project, "a.ipynb");
    let sources = ["%pip install numpy==1.26.4\nimport numpy as np", "!ls\nnp.float"];
    let [first, second] = &editor.open_notebook(&notebook, &sources)[..] else { panic!() };
    let cell = |uri| json!({"kind": 2, "document": uri});
    editor.expect(second, REMOVED);
    let change = |editor: &mut Editor, cells| {
        let params = json!({
            "notebookDocument": {"uri": notebook, "version": 1}, "change": {"cells": cells},
        });
        editor.notify("notebookDocument/didChange", params);
    };
    let splice = |start, count, cells| {
        let array = json!({"start": start, "deleteCount": count, "cells": cells});
        json!({"structure": {"array": array}})
    };

    let changes = [edit((0, 20), (0, 26), "1.23.5")];
    change(
        &mut editor,
        json!({"textContent": [{"document": {"uri": first, "version": 1}, "changes": changes}]}),
    );
    editor.expect(second, DEPRECATED);
    change(&mut editor, splice(0, 2, vec![cell(second), cell(first)]));
    editor.expect(second, &[]);
    change(&mut editor, splice(0, 2, vec![cell(first), cell(second)]));
    editor.expect(second, DEPRECATED);
    change(&mut editor, splice(1, 9, Vec::new()));
    editor.expect(second, &[]);
}
