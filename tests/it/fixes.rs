//! Code actions and the migrate command, against the real server.

use serde_json::{Value, json};

use crate::editor::{Editor, edit, marks, uri};
use crate::project::Project;

const PINS: &str = "requirements.txt";
const OLD: &str = "import numpy as np\nx = '😀', np.NaN\ny = np.Inf\n";
const NEW: &str = "import numpy as np\nx = '😀', np.nan\ny = np.inf\n";

/// A server with `a.py` open, and its URI.
fn started(pins: &str, code: &str, files: &[(&str, &str)]) -> (Project, Editor, String) {
    let project = Project::new(files);
    project.write(PINS, pins);
    let can = json!({
        "workspace": {"workspaceEdit": {"documentChanges": true}},
        "textDocument": {"codeAction": {"disabledSupport": true}},
    });
    let mut editor =
        Editor::start(&project, json!({"rootUri": uri(&project, ""), "capabilities": can}));
    let file = uri(&project, "a.py");
    editor.open(&file, "python", code);
    (project, editor, file)
}

fn actions(editor: &mut Editor, uri: &str, line: u32, mut context: Value) -> Vec<Value> {
    context["diagnostics"] = json!([]);
    let range = edit((line, 0), (line, 0), "")["range"].take();
    let params = json!({"textDocument": {"uri": uri}, "range": range, "context": context});
    editor.request("textDocument/codeAction", params).as_array().unwrap().clone()
}

/// The one quick fix on a line whose title starts so.
fn action(editor: &mut Editor, uri: &str, line: u32, title: &str) -> Value {
    let all = actions(editor, uri, line, json!({"only": ["quickfix"]}));
    let mut named = all.iter().filter(|one| one["title"].as_str().unwrap().starts_with(title));
    named.next().filter(|_| named.next().is_none()).unwrap_or_else(|| panic!("{all:#?}")).clone()
}

/// What a workspace edit makes of the text at a URI.
fn applied(edit: &Value, uri: &str, text: &str) -> String {
    let mut units: Vec<u16> = text.encode_utf16().collect();
    let offset = |at: &Value| {
        let lines = text.split_inclusive('\n').take(at["line"].as_u64().unwrap() as usize);
        lines.flat_map(str::encode_utf16).count() + at["character"].as_u64().unwrap() as usize
    };
    let changes = edit["documentChanges"].as_array().unwrap_or_else(|| panic!("{edit}"));
    let own = changes.iter().filter(|change| change["textDocument"]["uri"] == uri);
    for one in own.flat_map(|change| change["edits"].as_array().unwrap()).rev() {
        let range = offset(&one["range"]["start"])..offset(&one["range"]["end"]);
        units.splice(range, one["newText"].as_str().unwrap().encode_utf16());
    }
    String::from_utf16(&units).unwrap()
}

#[test]
fn the_clear_fix_is_preferred_and_a_guess_is_not() {
    let code = format!("{OLD}np.arrayy([])\n");
    let (_project, mut editor, file) = started("numpy==2.0.2", &code, &[]);
    let all = actions(&mut editor, &file, 1, json!({}));
    let preferred = Vec::from_iter(all.iter().filter(|one| one["isPreferred"] == true));
    let [fix] = preferred[..] else { panic!("{all:#?}") };
    assert_eq!(applied(&fix["edit"], &file, &code), code.replace("NaN", "nan"));
    assert_eq!(marks(&fix["diagnostics"]), ["1:13 removed"]);
    assert_eq!(fix["edit"]["documentChanges"][0]["textDocument"]["version"], 0);
    let guesses = actions(&mut editor, &file, 3, json!({}));
    assert!(!guesses.is_empty() && guesses.iter().all(|one| one["isPreferred"] != true));
    assert_eq!(actions(&mut editor, &file, 0, json!({"only": ["quickfix"]})), [Value::Null; 0]);
}

#[test]
fn the_best_safe_fix_is_preferred_and_no_other_repeats_it() {
    for (pin, old, new) in [
        ("numpy==2.0.2", "float_", "float64"),
        ("numpy==2.0.2", "product", "prod"),
        ("numpy==2.0.2", "bool8", "bool_"),
        ("numpy==1.26.4", "trapezoid", "trapz"),
    ] {
        let code = format!("import numpy as np\nnp.{old}([1])\n");
        let (_project, mut editor, file) = started(pin, &code, &[]);
        let mut all = actions(&mut editor, &file, 1, json!({"only": ["quickfix"]}));
        all.retain(|one| one["title"].as_str().unwrap().starts_with("Replace"));
        let result = |one: &Value| applied(&one["edit"], &file, &code);
        let wanted = code.replace(old, new);
        assert_eq!(all[0]["title"], format!("Replace with `np.{new}`"));
        assert!(all[0]["isPreferred"] == true && result(&all[0]) == wanted, "{all:#?}");
        for other in &all[1..] {
            assert!(other["isPreferred"] != true && !result(other).contains(new), "{all:#?}");
        }
    }
}

#[test]
fn messages_and_titles_show_the_users_code_and_name_the_replacement() {
    let long = "the_heights_of_all_who_answered[1:], bins=number_of_bins, color=shade";
    for (pin, code, message, title) in [
        (
            "numpy==1.26.4",
            "import numpy as np\nnp.trapezoid(y)",
            "; use `numpy.trapz`",
            "`np.trapz`",
        ),
        (
            "numpy==2.2.6",
            "import numpy as np\nnp.ComplexWarning",
            "; use `numpy.exceptions.ComplexWarning`",
            "`ComplexWarning`",
        ),
        (
            "pandas==1.2.5\nnumpy<2",
            "import pandas as pd\npd.DataFrame().to_csv(lineterminator=';')",
            "`line_terminator`",
            "`line_terminator`",
        ),
        (
            "matplotlib==3.8.4",
            "import matplotlib.pyplot as plt\nplt.hist(ages, normed=True)",
            "; write `plt.hist(ages, density=True)`",
            "`plt.hist(ages, density=True)`",
        ),
        (
            "matplotlib==3.8.4",
            &format!("import matplotlib.pyplot as plt\nplt.hist({long}, normed=True)"),
            "; write `plt.hist(..., density=True, ...)`",
            "`plt.hist(..., density=True, ...)`",
        ),
    ] {
        let (_project, mut editor, file) = started(pin, code, &[]);
        let found = editor.pull(&file);
        assert!(found[0]["message"].as_str().unwrap().contains(message), "{found:#?}");
        let fixes = actions(&mut editor, &file, 1, json!({"only": ["quickfix"]}));
        assert!(fixes[0]["title"].as_str().unwrap().contains(title), "{fixes:#?}");
    }
}

#[test]
fn fix_all_applies_only_the_safe_fixes() {
    let code = format!("{OLD}np.arrayy([])\n");
    let (_project, mut editor, file) = started("numpy==2.0.2", &code, &[]);
    for kind in ["source", "source.fixAll", "source.fixAll.versicode"] {
        let [all] = &actions(&mut editor, &file, 0, json!({"only": [kind]}))[..] else {
            panic!("{kind}")
        };
        assert_eq!(applied(&all["edit"], &file, &code), format!("{NEW}np.arrayy([])\n"));
    }
    assert!(actions(&mut editor, &file, 1, json!({"only": ["source.fixAll.ruff"]})).is_empty());
}

#[test]
fn a_notebook_is_fixed_cell_by_cell_and_once() {
    let (project, mut editor, _) = started("numpy==2.0.2", "", &[]);
    let sources = ["import numpy as np\nnp.Inf", "!ls\nnp.NaN"];
    let cells = editor.open_notebook(&uri(&project, "n.ipynb"), &sources);
    let on_save = |kind| json!({"only": [kind], "triggerKind": 2});
    let all = &actions(&mut editor, &cells[0], 0, on_save("notebook.source.fixAll"))[0]["edit"];
    assert_eq!(applied(all, &cells[0], sources[0]), "import numpy as np\nnp.inf");
    assert_eq!(applied(all, &cells[1], sources[1]), "!ls\nnp.nan");
    let counts =
        cells.iter().map(|cell| actions(&mut editor, cell, 0, on_save("source.fixAll")).len());
    assert_eq!(Vec::from_iter(counts), [1, 0]);
    let ignore = action(&mut editor, &cells[1], 1, "Ignore");
    assert_eq!(
        applied(&ignore["edit"], &cells[1], sources[1]),
        "!ls\nnp.NaN  # versicode: ignore[removed]"
    );
}

#[test]
fn ignoring_a_line_clears_its_finding() {
    let (project, mut editor, file) =
        started("numpy==2.0.2\nacme==1\n", &format!("{OLD}import acme"), &[]);
    let ignore = action(&mut editor, &file, 1, "Ignore `removed`");
    editor.change(
        &file,
        json!({"text": applied(&ignore["edit"], &file, &format!("{OLD}import acme"))}),
    );
    assert_eq!(marks(&editor.pull(&file)), ["2:7 removed", "3:7 no-data"]);

    let pins = uri(&project, PINS);
    editor.open(&pins, "pip-requirements", "acme==1\n");
    let ignore = action(&mut editor, &pins, 0, "Ignore `no-data`");
    editor.change(&pins, json!({"text": applied(&ignore["edit"], &pins, "acme==1\n")}));
    assert_eq!(editor.pull(&pins), json!([]));
    assert_eq!(marks(&editor.pull(&file)), ["1:18 unused-ignore"]);
}

#[test]
fn changing_the_pin_says_how_many_findings_the_project_would_gain() {
    let (pins, other) =
        ("numpy == 2.0.2  # why\n", "import numpy\nnumpy.concat\nnumpy.permute_dims");
    let (project, mut editor, file) = started(pins, OLD, &[("b.py", other)]);
    // On a slow machine, the first answers count only this file.
    let change = std::iter::repeat_with(|| action(&mut editor, &file, 1, "Change the pin"))
        .take(30)
        .find(|change| !change["title"].as_str().unwrap().contains("this file"))
        .unwrap();
    assert_eq!(change["title"], "Change the pin to numpy==1.26.4 (2 new errors)");
    assert_eq!(applied(&change["edit"], &uri(&project, PINS), pins), "numpy == 1.26.4  # why\n");

    project.write("uv.lock", "[[package]]\nname = 'numpy'\nversion = '2.0.2'");
    let locked = action(&mut editor, &file, 1, "Change the pin");
    assert!(
        locked["edit"].is_null()
            && locked["disabled"]["reason"].as_str().unwrap().contains("uv add")
    );
}

#[test]
fn a_range_is_narrowed_at_the_end_that_fails() {
    let pins = "numpy>=1.22,<2.1\n";
    let (project, mut editor, file) =
        started(pins, "import numpy\nnumpy.exceptions\nnumpy.NaN\n", &[]);
    project.write("envs/lib/python3.11/site-packages/numpy-1.26.4.dist-info/METADATA", "");
    editor.configure(json!({"environment": project.path("envs")}));
    for (line, title, wanted) in [
        (1, "Raise the floor", "numpy>=1.25.0,<2.1\n"),
        (2, "Lower the ceiling", "numpy>=1.22,<2.0.0\n"),
    ] {
        let narrowed = action(&mut editor, &file, line, title);
        assert_eq!(applied(&narrowed["edit"], &uri(&project, PINS), pins), wanted);
    }
}

#[test]
fn a_migration_is_one_edit_of_the_project_and_its_pin() {
    let notebook =
        json!({"nbformat": 4, "cells": [{"cell_type": "code", "source": OLD}]}).to_string();
    let closed = "import numpy\r\nnumpy.Inf\r\nnumpy.who()\r\n";
    let files = [
        ("b.py", closed),
        ("n.ipynb", &notebook),
        ("other/c.py", OLD),
        ("other/requirements.txt", "numpy==1.26.4"),
    ];
    let (project, mut editor, file) = started("numpy==1.26.4\n", OLD, &files);
    let preview = editor.command("migrate", json!({"to": ["numpy==2.0.2"]})).unwrap();
    let edit = &preview["edit"];
    assert_eq!(edit["documentChanges"].as_array().unwrap().len(), 4, "{edit}");
    assert_eq!(applied(edit, &file, OLD), NEW);
    assert_eq!(applied(edit, &uri(&project, "b.py"), closed), closed.replace("Inf", "inf"));
    assert_eq!(applied(edit, &uri(&project, PINS), "numpy==1.26.4\n"), "numpy==2.0.2\n");
    assert_eq!(marks(&preview["left"]), ["2:6 removed"]);
    assert!(preview["diff"].as_str().unwrap().contains("+y = np.inf"));
    let migrated = notebook.replace("NaN", "nan").replace("Inf", "inf");
    assert_eq!(applied(edit, &uri(&project, "n.ipynb"), &notebook), migrated);
    assert!(editor.heard("workspace/applyEdit").is_empty());

    let apply = json!({"to": ["numpy==2.0.2"], "apply": true});
    editor.answer = Box::new(|_, _| Some(json!({"applied": true})));
    assert_eq!(editor.command("migrate", apply.clone()).unwrap()["applied"], true);
    assert_eq!(editor.hear("workspace/applyEdit", 1)["edit"], *edit);
    editor.answer = Box::new(|_, _| Some(json!({"applied": false, "failureReason": "read-only"})));
    assert!(editor.command("migrate", apply).unwrap_err().contains("read-only"));
    for (to, wanted) in [
        (json!(["numpy"]), "names no release"),
        (json!(["numpy=2"]), "needs `==`"),
        (json!([]), "Name a"),
    ] {
        assert!(editor.command("migrate", json!({"to": to})).unwrap_err().contains(wanted));
    }
}

#[test]
fn the_action_on_a_pin_asks_first_and_never_edits_a_file_that_changed_meanwhile() {
    let (project, mut editor, _) = started("numpy==1.26.4\n", "", &[("b.py", OLD)]);
    let pins = uri(&project, PINS);
    editor.open(&pins, "pip-requirements", "numpy==1.26.4\n");
    let command = action(&mut editor, &pins, 0, "Migrate the project")["command"].take();
    assert_eq!(editor.request("workspace/executeCommand", command.clone())["applied"], false);
    assert!(editor.heard("workspace/applyEdit").is_empty());

    let agree = |method: &str, params: &Value| match method {
        "window/showMessageRequest" => Some(params["actions"][0].clone()),
        _ => Some(json!({"applied": true})),
    };
    editor.answer = Box::new(agree);
    assert_eq!(editor.request("workspace/executeCommand", command.clone())["applied"], true);
    let path = project.path("b.py");
    editor.answer = Box::new(move |method, params| {
        std::fs::write(&path, format!("# more\n{OLD}")).unwrap();
        agree(method, params)
    });
    let refusal = editor.command("migrate", command["arguments"][0].clone()).unwrap_err();
    assert_eq!(refusal, "b.py changed meanwhile; migrate again.");
    assert_eq!(editor.heard("workspace/applyEdit").len(), 1);
}

/// Graded safe, so that only the engine's own doubts hold them back.
const ESTIMATOR_RULES: &str = r#"format = "1.0.0"
library = "scikit-learn"
[[rule]]
id = "test-loss"
match = "sklearn.linear_model.SGDClassifier(loss='log')"
replace = "sklearn.linear_model.SGDClassifier(loss='log_loss')"
applicability = "safe"
[[rule]]
id = "test-estimator"
callees = ["sklearn.ensemble.BaggingClassifier"]
arguments = { "base_estimator=$model" = "estimator=$model" }
applicability = "safe"
[[rule]]
id = "test-penalty"
match = "sklearn.linear_model.LogisticRegression(penalty=None)"
replace = "sklearn.linear_model.LogisticRegression(penalty='none')"
applicability = "safe"
"#;

fn with_estimator_rules(pin: &str, code: &str) -> Project {
    Project::new(&[
        ("requirements.txt", pin),
        ("versicode.toml", "migrations = ['rules.toml']"),
        ("rules.toml", ESTIMATOR_RULES),
        ("a.py", code),
    ])
}

#[test]
fn an_old_keyword_or_value_that_may_live_on_is_not_changed_unasked() {
    let programs = [
        "from sklearn.linear_model import SGDClassifier\nSGDClassifier(loss='log').loss == 'log'\n",
        "import json\nfrom sklearn.ensemble import BaggingClassifier\n\
         BaggingClassifier(base_estimator=3).set_params(**json.loads(input()))\n",
    ];
    for code in programs {
        let project = with_estimator_rules("scikit-learn==1.0.2", code);
        let diff =
            |flags: &str| project.run(&format!("migrate --to scikit-learn==1.5.2 --diff{flags}")).1;
        assert!(!diff("").contains("+++ b/a.py"), "{code}");
        assert!(diff(" --unsafe-fixes").contains("+++ b/a.py"), "{code}");
    }
}

#[test]
fn a_new_name_neither_hides_a_global_nor_meets_a_submodule() {
    let local = "import scipy.special\ndef f():\n    scipy.special.comb(3, 2)\n    \
                 from scipy import signal\n    hann = signal.hann(3)\n";
    let package = "import numpy as np\nfrom .object import Thing\nnp.empty(2, dtype=np.object)\n";
    let project = Project::new(&[
        ("requirements.txt", "scipy==1.10.1\nnumpy==1.23.5"),
        ("a.py", local),
        ("scene/__init__.py", package),
        ("scene/object.py", "class Thing: ..."),
    ]);
    let diff = project.run("migrate --to scipy==1.15.3 --to numpy==1.26.4 --diff").1;
    assert!(diff.contains("+++ b/a.py") && !diff.contains("+    import scipy"), "{diff}");
    assert!(!diff.contains("dtype=object"), "{diff}");
}

#[test]
fn a_value_that_is_read_back_is_not_respelled_unasked() {
    let code = "from sklearn.linear_model import LogisticRegression\n\
                model = LogisticRegression(penalty=None)\n";
    for (rest, is_fixed) in [("", true), ("print(not model.penalty)\n", false)] {
        let code = [code, rest].concat();
        let project = with_estimator_rules("scikit-learn==1.5.2", &code);
        let diff = project.run("migrate --to scikit-learn==1.0.2 --diff").1;
        assert_eq!(diff.contains("+++ b/a.py"), is_fixed, "{diff}");
    }
}

#[test]
fn a_keyword_is_not_taken_for_the_position_that_it_has_in_the_target() {
    let code = "from starlette.templating import Jinja2Templates\n\
                Jinja2Templates('.').TemplateResponse(request, 'a.html', status_code=404)\n";
    let project = Project::new(&[("requirements.txt", "starlette==1.4.1"), ("a.py", code)]);
    let diff = project.run("migrate --to starlette==0.27.0 --diff --unsafe-fixes").1;
    assert!(diff.contains("('a.html', {'request': request}, status_code=404)"), "{diff}");
}

#[test]
fn a_value_that_the_callee_refuses_is_not_advised() {
    let advises = |call: &str| {
        let code = format!("import pandas as pd\npd.{call}");
        let project = Project::new(&[(PINS, "pandas==3.0.6"), ("a.py", &code)]);
        let (status, output) = project.run("check");
        assert_eq!(status, 1, "{output}");
        output.contains("YE-JUN")
    };
    assert!(advises("date_range('2020', periods=2, freq='A-JUN')"));
    assert!(!advises("Period('2020', freq='A-JUN')"));
}
