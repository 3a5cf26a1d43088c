//! `check`, `compat` and `pins`, on the bundled histories.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::layouts::with_open_library;
use crate::project::Project;

const PIN: (&str, &str) = ("requirements.txt", "numpy==1.26.4\n");
/// Deprecated in 1.20 and removed in 1.24.
const OLD: &str = "import numpy as np\nnp.float\n";
/// Added in 2.0.
const NEW: &str = "import numpy as np\nnp.trapezoid\n";
const NOTHING: [&str; 0] = [];

#[test]
fn json_counts_columns_in_characters() {
    let project = Project::new(&[PIN, ("a.py", "import numpy as np\r'😀', np.float\r")]);
    let mut found = project.json("check")[0].take();
    assert!(found["message"].take().as_str().unwrap().contains("1.24"));
    let edit = found["fixes"].take()[0]["edits"][1].take();
    assert_eq!([&edit["line"], &edit["column"], &edit["end_column"]], [2, 6, 9]);
    let wanted = json!({
        "path": "a.py", "line": 2, "column": 9, "end_line": 2, "end_column": 14, "cell": null,
        "rule": "removed", "severity": "error", "library": "numpy", "symbol": "numpy.float",
        "message": null, "fixes": null,
    });
    assert_eq!(found, wanted);
}

#[test]
fn the_full_format_shows_the_code_and_the_pin() {
    let (status, output) = Project::new(&[PIN, ("a.py", OLD)]).run("check");
    assert_eq!(status, 1);
    for part in ["error[removed]", "a.py:2:4", "^^^^^", "numpy==1.26.4", "1 file: 1 error"] {
        assert!(output.contains(part), "{part} is not in {output}");
    }
}

#[test]
fn the_exit_status_tells_errors_from_warnings_and_from_failure() {
    let project = Project::new(&[PIN, ("a.py", OLD)]);
    let status = |arguments| project.run(arguments).0;
    assert_eq!(status("check --pin numpy==1.23.5"), 0);
    assert_eq!(status("check --pin numpy==1.23.5 --error-on-warning"), 1);
    assert_eq!([status("check missing.py"), status("check --pin numpy=1")], [2, 2]);
}

#[test]
fn standard_input_takes_the_pins_of_its_named_file() {
    let project = Project::new(&[("sub/requirements.txt", PIN.1), ("sub/a.py", "")]);
    let mut command = project.command("check - --stdin-filename sub/a.py --output-format concise");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(OLD.as_bytes()).unwrap();
    let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(output.starts_with("sub/a.py:2:4: error[removed] "), "{output}");
}

#[test]
fn a_closed_pipe_keeps_the_exit_status() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let project = Project::new(&[PIN, ("a.py", OLD)]);
    assert_eq!(
        project
            .command("check")
            .stdout(writer)
            .stderr(Stdio::null())
            .output()
            .unwrap()
            .status
            .code(),
        Some(1)
    );
}

#[test]
fn other_peoples_code_is_skipped_unless_it_is_named() {
    let project = Project::new(&[
        PIN,
        ("versicode.toml", "exclude = ['old/']"),
        (".gitignore", "built.py"),
        ("tools/pyvenv.cfg", ""),
    ]);
    for name in ["a.py", "built.py", "old/b.py", "tools/c.py", ".tox/d.py"] {
        project.write(name, OLD);
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(project.path(""), project.path("loop")).unwrap();
    assert_eq!(project.findings("check"), ["a.py:2 removed"]);
    assert_eq!(project.findings("check old/b.py"), ["old/b.py:2 removed"]);
}

#[test]
fn a_file_that_cannot_be_read_does_not_stop_the_rest() {
    let project = Project::new(&[PIN, ("a.py", OLD), ("broken.ipynb", "{")]);
    project.write("binary.py", b"\0\x01");
    project.write("huge.py", "#".repeat(17 << 20));
    let (status, output) = project.run("check");
    assert_eq!(status, 1);
    for part in ["binary.py: it has null", "huge.py: it is larger", "broken.ipynb", "1 error"] {
        assert!(output.contains(part), "{part} is not in {output}");
    }
}

#[test]
fn an_own_module_shadows_a_library_only_where_python_finds_it_first() {
    let project = Project::new(&[PIN, ("numpy/data.csv", ""), ("package/__init__.py", "")]);
    for folder in ["scripts", "package"] {
        project.write(&format!("{folder}/numpy.py"), "");
        project.write(&format!("{folder}/use.py"), OLD);
    }
    assert_eq!(project.findings("check"), ["package/use.py:2 removed"]);
    project.write("src/numpy/__init__.py", "");
    assert_eq!(project.findings("check"), NOTHING);
}

#[test]
fn a_range_is_judged_at_the_release_that_would_run() {
    let project = Project::new(&[("requirements.txt", "numpy"), ("a.py", NEW)]);
    let too_new = ["a.py:2 not-yet-added"];
    assert_eq!(project.findings("check"), NOTHING);
    assert_eq!(project.findings("check --pin numpy>=1.24"), ["a.py:2 outside-range"]);
    // numpy 2 needs Python 3.9, and pandas 2.1.4 needs a numpy below 2.
    assert_eq!(project.findings("check --python-version 3.8"), too_new);
    assert_eq!(project.findings("check --pin pandas==2.1.4"), too_new);
    project.write(".venv/lib/python3.11/site-packages/numpy-1.26.4.dist-info/RECORD", "");
    assert_eq!(project.findings("check"), too_new);
    assert_eq!(project.findings("check --pin numpy>=2"), NOTHING);
    project.write("requirements.txt", "");
    assert_eq!(project.findings("check"), too_new);
}

#[test]
fn a_range_gives_way_to_the_pins_of_what_it_needs() {
    let code = ("a.py", "import pandas\npandas.DataFrame().append([])");
    let project = Project::new(&[("requirements.txt", "pandas"), code]);
    assert_eq!(project.findings("check"), ["a.py:2 removed"]);
    assert_eq!(project.findings("check --pin numpy==1.19.5"), ["a.py:2 deprecated"]);
}

#[test]
fn what_is_not_checked_is_said_on_the_pin_and_in_the_summary() {
    let project = Project::new(&[
        ("requirements-a.txt", "numpy==1.19.5\nprivate-tool==1\nunused==1"),
        ("requirements-b.txt", "numpy==2.0.2"),
        ("a.py", &format!("{OLD}{NEW}import private_tool, stranger, os")),
    ]);
    let wanted = ["requirements-a.txt:1 no-data", "requirements-a.txt:2 no-data"];
    assert_eq!(project.findings("check"), wanted);
    let (status, output) = project.run("check");
    assert_eq!(status, 0);
    assert!(output.contains("(no data): private_tool\n"), "{output}");
    assert!(output.contains("(no data, or no pin): stranger\n"), "{output}");
    assert_eq!(project.findings("check --pin numpy==99"), ["a.py:2 removed", wanted[1]]);
}

#[test]
fn a_bad_pin_is_reported_once_and_can_be_ignored() {
    let pins = "a=1\nb=1  # versicode: ignore[invalid-pin]";
    let project = Project::new(&[("requirements.txt", pins), ("a.py", ""), ("tests/b.py", "")]);
    assert_eq!(project.findings("check"), ["requirements.txt:1 invalid-pin"]);
}

#[test]
fn configuration_overrides_pins_and_severities() {
    let settings = "[tool.versicode]\npins = ['numpy==1.23.5']\nrules = { deprecated = 'error' }";
    let project = Project::new(&[PIN, ("a.py", OLD), ("pyproject.toml", settings)]);
    let found = &project.json("check")[0];
    assert_eq!([&found["rule"], &found["severity"]], ["deprecated", "error"]);
    project.write("versicode.toml", "requirements = ['pins.list']");
    project.write("pins.list", "numpy==1.19.5");
    assert_eq!(project.findings("check"), NOTHING);
    let pin = &project.json("pins a.py")["pins"][0];
    assert_eq!([&pin["specifier"], &pin["file"], &pin["data"]], ["==1.19.5", "pins.list", "exact"]);
}

#[test]
fn a_mistake_in_the_configuration_gets_a_suggestion() {
    let project = Project::new(&[("versicode.toml", "exlude = []\nrules.deprecatd = 'ignore'")]);
    let (status, output) = project.run("check");
    assert_eq!(status, 2);
    for part in ["versicode.toml:1", "did you mean `exclude`", "did you mean `deprecated`"] {
        assert!(output.contains(part), "{part} is not in {output}");
    }
}

#[test]
fn a_notebook_is_one_scope_with_its_own_pins() {
    let code = |source| json!({"cell_type": "code", "source": source});
    let cells = [
        json!({"cell_type": "markdown", "source": "np.float"}),
        code(json!(["%pip install numpy==1.26.4\n", "import numpy as np"])),
        code(json!("%%bash\nnp.float")),
        code(json!("!ls\nnp.float")),
    ];
    let found = Project::new(&[("a.ipynb", &json!({"cells": cells}).to_string())]).json("check");
    assert_eq!(found.as_array().unwrap().len(), 1);
    assert_eq!([&found[0]["cell"], &found[0]["line"], &found[0]["column"]], [4, 2, 4]);
}

#[test]
fn compat_names_the_lines_that_set_each_bound() {
    let project = Project::new(&[("a.py", OLD), ("b.py", "import numpy\nnumpy.broadcast_shapes")]);
    let fit = &project.json("compat")[0];
    assert_eq!([&fit["library"], &fit["specifier"]], ["numpy", ">=1.20.0,<1.24.0"]);
    let bound = |at: usize| [&fit["bounds"][at]["kind"], &fit["bounds"][at]["findings"][0]["path"]];
    assert_eq!([bound(0), bound(1)], [["lower", "b.py"], ["upper", "a.py"]]);
    project.write("c.py", NEW);
    let (status, output) = project.run("compat");
    assert_eq!(status, 1);
    assert!(
        ["no release fits", "a.py:2", "c.py:2"].iter().all(|part| output.contains(part)),
        "{output}"
    );
}

#[test]
fn compat_claims_no_fit_for_what_it_cannot_judge() {
    for (code, name) in [
        ("import pandas\npandas.DataFrame().sort('a')", "sort"),
        ("import pandas\npandas.DataFrame().ix[0]", "ix"),
        ("import pandas\ndef f(x: pandas.Series): x.sort_values(ascendin=1)", "ascendin"),
        ("import flow\nflow.Session()", "Session"),
    ] {
        let project = with_open_library(&[("a.py", code)]);
        let output = project.run("compat").1;
        let line = format!("a.py:2: `{name}` is not known to work in");
        assert!(output.contains(": may fit ") && output.contains(&line), "{output}");
        assert_eq!(project.json("compat")[0]["unjudged"][0]["code"], name);
    }
    let sound = "import pandas\npandas.DataFrame().price\ntry: pandas.DataFrame().sort()\nexcept AttributeError: pass";
    assert!(Project::new(&[("a.py", sound)]).run("compat").1.contains("pandas: fits every"));
}

#[test]
fn compat_finds_no_release_for_what_none_has() {
    for code in [
        "from sklearn.hmm import GaussianHMM",
        "import numpy\nnumpy.invented_name(1)",
        "import requests\nrequests.Session(invented=1)",
        "import networkx\nnetworkx.Graph().nodes_iter()",
    ] {
        let project = Project::new(&[("a.py", code)]);
        let fit = &project.json("compat")[0];
        assert!(fit["specifier"].is_null() && fit["bounds"][0]["kind"] == "conflict", "{fit}");
        assert_eq!(project.run("compat").0, 1, "{code}");
    }
    let guarded = "try:\n    import sklearn.hmm\nexcept ImportError:\n    pass";
    assert_eq!(Project::new(&[("a.py", guarded)]).json("compat")[0]["specifier"], "");
}

#[test]
fn a_pin_for_an_unknown_library_gets_a_note() {
    let project = Project::new(&[("a.py", "")]);
    let output = project.command("check --pin nunpy==1.20 --pin pandas==2.2.3").output().unwrap();
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && !notes.contains("names pandas"), "{notes}");
    assert!(
        notes.contains("nunpy, which is not in the database (did you mean `numpy`?)"),
        "{notes}"
    );
}

#[test]
fn a_pin_file_stands_for_the_code_that_it_governs() {
    let project = Project::new(&[
        ("requirements.txt", "-r deps/shared.list"),
        ("deps/shared.list", PIN.1),
        ("tests/requirements.txt", "pytest"),
        ("own/requirements/base.txt", PIN.1),
        ("joined/requirements.txt", "-r ../requirements.txt"),
        ("versicode.toml", "exclude = ['old/']"),
    ]);
    for name in ["a.py", "joined/a.py", "old/a.py", "own/a.py", "tests/a.py"] {
        project.write(name, OLD);
    }
    let governed = ["a.py:2 removed", "joined/a.py:2 removed", "tests/a.py:2 removed"];
    assert_eq!(project.findings("check requirements.txt"), governed);
    assert_eq!(project.findings("check deps/shared.list a.py"), governed);
    assert_eq!(project.findings("check tests/requirements.txt"), ["tests/a.py:2 removed"]);
    assert_eq!(project.findings("check own/requirements/base.txt"), ["own/a.py:2 removed"]);
    assert_eq!(project.findings("check versicode.toml"), project.findings("check"));
}

#[test]
fn a_named_file_that_is_neither_code_nor_pins_gets_a_warning() {
    let project = Project::new(&[PIN, ("a.py", OLD), ("notes.txt", PIN.1), ("script", OLD)]);
    let (status, output) = project.run("check notes.txt");
    assert_eq!(status, 0);
    assert!(output.contains("notes.txt: it is not Python code"), "{output}");
    assert_eq!(project.findings("check script"), ["script:2 removed"]);
}
