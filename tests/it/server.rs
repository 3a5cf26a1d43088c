//! The language server, and the ways in which such servers are known to fail.

use serde_json::{Value, json};

use crate::editor::{Editor, edit, marks, uri};
use crate::project::Project;

const PIN: (&str, &str) = ("requirements.txt", "numpy==1.26.4\n");
const CODE: &str = "import numpy as np\nnp.float\n";
const REMOVED: &[&str] = &["1:3 removed"];
const DEPRECATED: &[&str] = &["1:3 deprecated"];

/// A server with `CODE` open and marked.
fn started() -> (Project, Editor, String) {
    let project = Project::new(&[PIN]);
    let (mut editor, code) = (Editor::start(&project, json!({})), uri(&project, "a.py"));
    editor.open(&code, "python", CODE);
    editor.expect(&code, REMOVED);
    (project, editor, code)
}

#[test]
fn marks_follow_an_unsaved_pin_and_link_to_it() {
    let (project, mut editor, code) = started();
    let pins = uri(&project, PIN.0);
    editor.open(&pins, "pip-requirements", PIN.1);
    editor.change(&pins, json!({"text": "a=1\nnumpy==1.23.5"}));
    editor.expect(&code, DEPRECATED);
    editor.expect(&pins, &["0:0 invalid-pin"]);
    let mark = &editor.pushed[&code][0];
    let link = &mark["relatedInformation"][0]["location"];
    assert_eq!(
        json!([mark["tags"], link["uri"], link["range"]["start"]["line"]]),
        json!([[2], pins, 1])
    );
    editor.close(&pins);
    editor.expect(&code, REMOVED);
    editor.expect(&pins, &[]);
}

#[test]
fn the_disk_is_watched_without_the_editor() {
    let (project, mut editor, code) = started();
    project.write("uv.lock", "[[package]]\nname = 'numpy'\nversion = '1.23.5'");
    editor.expect(&code, DEPRECATED);
    project.write("numpy.py", "");
    editor.expect(&code, &[]);
}

#[test]
fn marks_follow_an_imported_file() {
    let (project, mut editor, code) = started();
    project.write("compat.py", "import numpy as np\n");
    editor.change(&code, json!({"text": "from compat import np\n\nnp.float"}));
    editor.expect(&code, &["2:3 removed"]);
    let compat = uri(&project, "compat.py");
    editor.open(&compat, "python", "np = None");
    editor.expect(&code, &[]);
    editor.close(&compat);
    editor.expect(&code, &["2:3 removed"]);
    project.write("compat.py", "np = None");
    editor.expect(&code, &[]);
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
fn an_editor_that_pulls_is_told_to_pull_again() {
    let project = Project::new(&[PIN]);
    let can = json!({
        "general": {"positionEncodings": ["utf-8", "utf-16"]},
        "textDocument": {"diagnostic": {}},
        "workspace": {"diagnostics": {"refreshSupport": true}},
    });
    let mut editor = Editor::start(&project, json!({"capabilities": can}));
    assert_eq!(editor.capabilities["positionEncoding"], "utf-8");
    let code = uri(&project, "a.py");
    editor.open(&code, "python", "import numpy as np\n'😀', np.");
    editor.change(&code, edit((1, 11), (1, 11), "float"));
    assert_eq!(marks(&editor.pull(&code)), ["1:11 removed"]);
    project.write(PIN.0, "numpy==1.23.5");
    editor.hear("workspace/diagnostic/refresh", 1);
    assert_eq!(marks(&editor.pull(&code)), ["1:11 deprecated"]);
    assert!(editor.pushed.is_empty());
}

#[test]
fn edits_count_in_utf16_across_mixed_line_ends() {
    let (_project, mut editor, code) = started();
    editor.change(&code, json!({"text": "import numpy as np\r\r\n'😀', np.int\n"}));
    editor.change(&code, edit((2, 9), (2, 12), "float"));
    editor.expect(&code, &["2:9 removed"]);
    editor.change(&code, edit((0, 999), (1, 0), ""));
    editor.change(&code, edit((99, 0), (99, 5), "np.float"));
    editor.expect(&code, &["1:9 removed", "2:3 removed"]);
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
    for name in ["c%3A/[id]/a%20b.py", "%5Bid%5D/%c3%a9.py"] {
        let spelled = format!("{}/{name}", uri(&project, "sub"));
        editor.open(&spelled, "python", CODE);
        editor.expect(&spelled, REMOVED);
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
fn deep_and_huge_files_do_not_stop_the_server() {
    let (_project, mut editor, code) = started();
    let deep = format!("{CODE}{}1{}", "[".repeat(50_000), "]".repeat(50_000));
    editor.change(&code, json!({"text": deep}));
    assert_eq!(marks(&editor.pull(&code)), REMOVED);
    editor.change(&code, json!({"text": "#".repeat(17 << 20)}));
    editor.expect(&code, &["0:0 no-data"]);
}

#[test]
fn a_branch_switch_is_one_recheck() {
    let (project, mut editor, code) = started();
    project.write(PIN.0, "numpy==1.23.5\n");
    let change = |n| json!({"uri": uri(&project, &format!("{n}/b.py")), "type": 2});
    let changes: Vec<_> = (0..5000).map(change).collect();
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    assert_eq!(marks(&editor.pull(&code)), DEPRECATED);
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

#[cfg(target_os = "linux")]
#[test]
fn the_server_does_not_outlive_its_editor() {
    let project = Project::new(&[]);
    let mut parent = Editor::start(&project, json!({}));
    let mut editor = Editor::start(&project, json!({"processId": parent.server.id()}));
    parent.notify("exit", Value::Null);
    parent.exit_status();
    assert_eq!(editor.exit_status(), Some(1));
}
