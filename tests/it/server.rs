//! The diagnostics of the language server.

use serde_json::json;

use crate::cache::count_written;
use crate::editor::{Editor, edit, marks, uri};
use crate::project::Project;

pub(crate) const PIN: (&str, &str) = ("requirements.txt", "numpy==1.26.4\n");
pub(crate) const CODE: &str = "import numpy as np\nnp.float\n";
pub(crate) const REMOVED: &[&str] = &["1:3 removed"];
pub(crate) const DEPRECATED: &[&str] = &["1:3 deprecated"];

/// A server with `CODE` open and marked.
pub(crate) fn started() -> (Project, Editor, String) {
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
fn a_byte_order_mark_in_a_buffer_counts_only_as_a_column() {
    let project = Project::new(&[]);
    let mut editor = Editor::start(&project, json!({}));
    let (pins, code) = (uri(&project, "setup.cfg"), uri(&project, "A.PYW"));
    editor.open(&pins, "ini", "\u{feff}[options]\ninstall_requires = numpy==1.26.4");
    editor.open(&code, "plaintext", "\u{feff}import numpy; numpy.float");
    editor.expect(&code, &["0:21 removed"]);
    let hover = editor.request_at("textDocument/hover", &code, (0, 20));
    assert_eq!(hover["range"], edit((0, 15), (0, 20), "")["range"]);
}

#[test]
fn a_change_on_disk_rechecks_only_what_it_affects_in_the_workspace() {
    let user = ("user.py", "from made import np\nnp.float");
    let project = Project::new(&[PIN, user, ("made.py", "import numpy as np"), ("apart.py", CODE)]);
    let settings = json!({"diagnosticMode": "workspace"});
    let params = json!({"rootUri": uri(&project, ""), "initializationOptions": settings});
    let mut editor = Editor::start(&project, params);
    editor.expect(&uri(&project, user.0), REMOVED);
    let checked = count_written(&project, || {
        project.write("made.py", "np = None");
        editor.expect(&uri(&project, user.0), &[]);
    });
    assert_eq!(checked, 2);
    editor.expect(&uri(&project, "apart.py"), REMOVED);
}
