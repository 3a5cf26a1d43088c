//! `versicode explain`.

use serde_json::{Value, json};

use crate::project::Project;

const PINS: &str = "numpy==1.26.4\npandas==2.1.4\n";
const HEAD: &str = "import numpy as np\nimport pandas as pd\n";

/// The code starts on line 3.
fn project(code: &str) -> Project {
    Project::new(&[("requirements.txt", PINS), ("main.py", &format!("{HEAD}{code}"))])
}

/// The account of the last `name` in the code.
fn account(project: &Project, file: &str, name: &str) -> Value {
    let code = std::fs::read_to_string(project.path(file)).unwrap();
    let before = &code[..code.rfind(name).unwrap()];
    let (line, column) =
        (before.split('\n').count(), before.rsplit('\n').next().unwrap().len() + 1);
    let accounts = project.json(&format!("explain {file}:{line}:{column}"));
    assert_eq!(accounts.as_array().unwrap().len(), 1, "{accounts:#}");
    accounts[0].clone()
}

#[test]
fn a_finding_comes_with_the_receiver_and_the_release() {
    let (status, output) = project("pd.DataFrame().append({})\n").run("explain main.py:3:16");
    assert_eq!(status, 0);
    for line in [
        "main.py:3:16: append\n",
        "Looked up on  an instance of exactly `pandas.DataFrame`\n",
        "Judged by     pandas 2.1.4 (pinned: 2.1.4, requirements.txt:2)\n",
        "Finding       error[removed]: `DataFrame.append` was removed in pandas 2.0",
    ] {
        assert!(output.contains(line), "{line} is not in {output}");
    }
}

#[test]
fn a_line_lists_each_name_and_says_which_work() {
    let accounts = project("np.linalg.norm(np.float(1))\n").json("explain main.py:3");
    let brief = |one: &Value| {
        let count = |list: &str| one[list].as_array().unwrap().len();
        json!([one["symbol"], count("findings"), count("unjudged")])
    };
    assert_eq!(
        Value::from_iter(accounts.as_array().unwrap().iter().map(brief)),
        json!([["numpy.linalg", 0, 0], ["numpy.linalg.norm", 0, 0], ["numpy.float", 1, 0]])
    );
}

#[test]
fn silence_has_its_reason() {
    for (code, name, reason) in [
        ("try: np.float\nexcept AttributeError: pass", "float", "handled"),
        ("if np.__version__ < '1.20': np.float", "float", "unreachable"),
        ("if newer(np.__version__): np.float", "float", "undecided-guard"),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING: np.float", "float", "type-checking"),
        ("if hasattr(np, 'int'): f()\ndef f(): np.float", "float", "guarded-callers"),
        ("np.float = 1\nnp.float", "float", "patched"),
        ("np.float  # versicode: ignore", "float", "suppressed"),
        ("def f(x: pd.Series): x.sort_values(ascendin=1)", "ascendin", "inexact-class"),
        ("def f(x: pd.Series): x.mad()\nclass A(pd.Series): mad = 1", "mad()", "own-subclass"),
        ("def f(x: pd.Series): x.append(1)\nf([])", "append", "contradicted-annotation"),
        ("pd.DataFrame().assign(anything=1)", "anything", "open-keywords"),
        ("pd.DataFrame().price", "price", "open-class"),
        ("np.float96", "float96", "platform"),
        ("def f(x): x.append(1)", "append", "unknown-object"),
        ("import acme\nacme.run()", "run", "no-data"),
        ("import os\nos.getcwd()", "getcwd", "unknown-python"),
        ("np.float.real", "real", "follows-failure"),
        ("def f(x: 'np.float'): pass", "float", "no-lookup"),
    ] {
        let account = account(&project(code), "main.py", name);
        assert_eq!(account["unjudged"][0]["reason"], reason, "{code}: {account:#}");
    }
}

#[test]
fn the_value_of_a_wrong_keyword_has_no_reason_of_its_own() {
    for (code, name) in [
        ("pd.read_csv('x', nope='y')", "nope"),
        ("pd.read_csv('x').to_csv('x', line_terminator='y')", "line_terminator"),
    ] {
        let account = account(&project(code), "main.py", name);
        assert_eq!(account["findings"].as_array().unwrap().len(), 1, "{account:#}");
        assert_eq!(account["unjudged"], json!([]), "{account:#}");
    }
}

#[test]
fn a_receiver_a_dot_and_a_bracket_belong_to_their_name() {
    let project = project("pd.DataFrame()");
    for part in ["pd", ".", "("] {
        let account = account(&project, "main.py", part);
        assert_eq!([&account["code"], &account["unjudged"]], [&json!("DataFrame"), &json!([])]);
    }
}

#[test]
fn a_guard_or_a_patch_is_pointed_to() {
    let project = project("OLD = np.__version__ < '1.20'\nif OLD:\n    np.float\nnp.int\n");
    project.write("shim.py", "import main, numpy\nnumpy.int = int\n");
    let guarded = &account(&project, "main.py", "float")["unjudged"][0];
    assert_eq!(guarded["related"]["line"], 4);
    assert_eq!(guarded["claim"], "`numpy.float` was removed in numpy 1.24");
    assert_eq!(account(&project, "main.py", "int")["unjudged"][0]["related"]["path"], "shim.py");
}

#[test]
fn a_rule_that_is_off_and_a_broken_block_are_named() {
    let project = project("np.float\nclass A(Base:\n    x = np.int\n");
    project.write("versicode.toml", "[rules]\nremoved = 'ignore'\n");
    assert_eq!(account(&project, "main.py", "float")["unjudged"][0]["reason"], "rule-off");
    assert_eq!(account(&project, "main.py", "int")["findings"][0]["rule"], "no-data");
}

#[test]
fn a_notebook_s_lines_count_within_their_cell() {
    let cell = |source: &str| json!({"cell_type": "code", "source": source, "metadata": {}});
    let notebook =
        json!({"nbformat": 4, "metadata": {}, "cells": [cell(HEAD), cell("é = np.float")]});
    let project = project("");
    project.write("a.ipynb", notebook.to_string());
    let found = &project.json("explain a.ipynb:cell2:1:8")[0];
    assert_eq!((&found["cell"], &found["findings"][0]["rule"]), (&json!(2), &json!("removed")));
    assert!(project.run("explain a.ipynb:1").1.contains("name a cell too"));
}

#[test]
fn a_place_that_does_not_exist_is_an_error() {
    let project = project("");
    for (place, cause) in [
        ("main.py:3", "cannot explain main.py: it has only 2 lines"),
        ("main.py:1:40", "line 1 has only 18 columns"),
        ("gone.py:1", "cannot read gone.py"),
        ("main.py", "write a path and a line"),
    ] {
        let (status, output) = project.run(&format!("explain {place}"));
        assert!(status == 2 && output.contains(cause), "{place}: {output}");
    }
}

#[test]
fn a_name_s_own_module_is_not_its_replacement() {
    let code = ("main.py", "import scipy.special\nscipy.special.lpn(1, 1)");
    let project = Project::new(&[("requirements.txt", "scipy==1.15.3"), code]);
    let finding = &account(&project, "main.py", "lpn")["findings"][0];
    assert_eq!(finding["rule"], "deprecated");
    assert!(!finding["message"].as_str().unwrap().contains("use `scipy.special`"), "{finding}");
}
