//! `versicode migrate` and `check --fix`.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::project::Project;

const OLD: &str = "import numpy as np\nprint(np.float_(1))\n";
const NEW: &str = "import numpy as np\nprint(np.float64(1))\n";
const UPGRADE: &str = "migrate --to numpy==2.2.6";

fn read(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path(name)).unwrap()
}

fn old_project() -> Project {
    Project::new(&[("requirements.txt", "numpy==1.26.4\n"), ("a.py", OLD)])
}

#[test]
fn a_pin_keeps_its_layout_in_every_format() {
    let poetry = "[tool.poetry.dependencies]\npython = \"^3.9\"\n";
    for (name, before, after) in [
        (
            "requirements.txt",
            "# pins\r\nNumPy[x] == 1.26.4  # why\r\n",
            "# pins\r\nNumPy[x] == 2.2.6  # why\r\n",
        ),
        (
            "requirements.txt",
            "numpy>=1.20, <2 ; python_version > '3'\n",
            "numpy==2.2.6 ; python_version > '3'\n",
        ),
        ("requirements.txt", "numpy\nnumpy-stl==1.0\n", "numpy==2.2.6\nnumpy-stl==1.0\n"),
        (
            "pyproject.toml",
            "[project]\ndependencies = ['six', 'numpy~=1.26']",
            "[project]\ndependencies = ['six', 'numpy==2.2.6']",
        ),
        (
            "pyproject.toml",
            &format!("{poetry}numpy = \"^1.26\""),
            &format!("{poetry}numpy = \"2.2.6\""),
        ),
        (
            "pyproject.toml",
            &format!("{poetry}numpy = {{ version = '~1.26', optional = true }}"),
            &format!("{poetry}numpy = {{ version = '2.2.6', optional = true }}"),
        ),
        ("Pipfile", "[packages]\nnumpy = \"*\"\n", "[packages]\nnumpy = \"==2.2.6\"\n"),
        (
            "environment.yml",
            "dependencies:\n  - conda-forge::numpy=1.26.4=py311_0\n",
            "dependencies:\n  - conda-forge::numpy=2.2.6\n",
        ),
        (
            "setup.cfg",
            "[options]\ninstall_requires =\n    numpy<2\n",
            "[options]\ninstall_requires =\n    numpy>=2.2.6,<2.3\n",
        ),
        (
            "setup.py",
            "from setuptools import setup\nsetup(install_requires=['numpy>=1.20,<2'])\n",
            "from setuptools import setup\nsetup(install_requires=['numpy>=2.2.6,<2.3'])\n",
        ),
        (
            "setup.py",
            "from setuptools import setup\nsetup(install_requires=[\"numpy==1.26.4\"])\n",
            "from setuptools import setup\nsetup(install_requires=[\"numpy==2.2.6\"])\n",
        ),
        ("pixi.toml", "[dependencies]\nnumpy = '1.26.*'", "[dependencies]\nnumpy = '==2.2.6'"),
        (
            "pyproject.toml",
            "[tool.pixi.pypi-dependencies]\nnumpy = { version = '<2' }",
            "[tool.pixi.pypi-dependencies]\nnumpy = { version = '==2.2.6' }",
        ),
        ("versicode.toml", "pins = { numpy = \"1.26.4\" }\n", "pins = { numpy = \"2.2.6\" }\n"),
        (
            "script.py",
            "# /// script\n# dependencies = [\"numpy<2\"]\n# ///\n",
            "# /// script\n# dependencies = [\"numpy==2.2.6\"]\n# ///\n",
        ),
    ] {
        let project = Project::new(&[(name, before), ("a.py", OLD)]);
        let (status, output) = project.run(UPGRADE);
        assert_eq!(
            (status, &*read(&project, name), &*read(&project, "a.py")),
            (0, after, NEW),
            "{output}"
        );
    }
}

#[test]
fn other_lines_change_only_if_they_would_contradict_the_new_pin() {
    let project = old_project();
    project.write("requirements-dev.txt", "numpy==1.26.4\n");
    project.write("pyproject.toml", "[project]\ndependencies = ['numpy>=1.20']\n");
    project.run(UPGRADE);
    assert_eq!(read(&project, "requirements-dev.txt"), "numpy==2.2.6\n");
    assert!(read(&project, "pyproject.toml").contains("numpy>=1.20"));

    project.write("pyproject.toml", "[project]\ndependencies = ['numpy>=2']\n");
    let (_, output) = project.run("migrate --to numpy==1.26.4");
    assert!(output.contains("pyproject.toml:2: pinned numpy>=1.26.4,<1.27"), "{output}");
    assert!(read(&project, "pyproject.toml").contains("'numpy>=1.26.4,<1.27'"));
}

#[test]
fn a_file_that_a_tool_writes_gets_the_command_and_no_edit() {
    let lock = "[[package]]\nname = \"numpy\"\nversion = \"1.26.4\"\n";
    let pixi = |line: &str| {
        let list = format!("{{linux-64: [\n  {line}\n  ]}}");
        format!("version: 6\nenvironments: {{default: {{packages: {list}}}}}")
    };
    let from_conda = "https://example.org/numpy-base-1.26.4-0.conda";
    for (name, text, command) in [
        ("pixi.lock", &*pixi(&format!("conda: {from_conda}")), "pixi add \"numpy-base==2.2.6\""),
        ("pixi.lock", &pixi("pypi: ./numpy-1.26.4.tar.gz"), "pixi add --pypi \"numpy==2.2.6\""),
        ("conda-osx-64.lock", &format!("@EXPLICIT\n{from_conda}"), "--platform osx-64"),
        ("poetry.lock", lock, "poetry add \"numpy==2.2.6\""),
        (
            "requirements.txt",
            "numpy==1.26.4 \\\n    --hash=sha256:00\n",
            "pip-compile --generate-hashes",
        ),
    ] {
        let project = Project::new(&[(name, text), ("a.py", OLD)]);
        let (_, output) = project.run(UPGRADE);
        assert!(output.contains(command), "{output}");
        assert_eq!((&*read(&project, name), &*read(&project, "a.py")), (text, NEW));
    }
}

#[test]
fn the_sources_of_a_conda_lock_are_edited_before_it_is_made_again() {
    let lock = "version: 1\nmetadata: {sources: [environment.yml]}\n\
        package:\n- {name: numpy, version: 1.26.4, manager: conda, platform: linux-64}";
    let source = ("environment.yml", "dependencies:\n- numpy\n");
    let project = Project::new(&[("conda-lock.yml", lock), source, ("a.py", OLD)]);
    let (_, output) = project.run(UPGRADE);
    assert!(output.contains("conda-lock lock --lockfile conda-lock.yml"), "{output}");
    assert_eq!(read(&project, "environment.yml"), "dependencies:\n- numpy>=2.2.6,<2.3\n");
    assert_eq!((&*read(&project, "conda-lock.yml"), &*read(&project, "a.py")), (lock, NEW));
}

#[test]
fn a_library_without_data_or_without_a_pin_gets_a_note() {
    let project = Project::new(&[("requirements.txt", "acme==1\n"), ("a.py", OLD)]);
    let (status, output) = project.run("migrate --to acme==2 --to numpy==2.2.6");
    assert!(
        output.contains("no data for acme") && output.contains("numpy is not pinned"),
        "{output}"
    );
    assert_eq!(
        (status, &*read(&project, "requirements.txt"), &*read(&project, "a.py")),
        (1, "acme==2\n", NEW)
    );
}

#[test]
fn what_is_left_is_listed_at_its_new_line_and_fails_the_command() {
    let code = "from numpy import pi, AxisError\nprint(pi, AxisError)\nfrom numpy import linspce\n";
    let project = Project::new(&[("requirements.txt", "numpy==1.23.5\n"), ("a.py", code)]);
    let (status, output) = project.run(UPGRADE);
    assert!(output.contains("a.py:4:19: error[unknown-api]"), "{output}");
    assert_eq!(status, 1);
}

#[test]
fn a_diff_writes_nothing() {
    let project = old_project();
    let (_, output) = project.run(&format!("{UPGRADE} --diff"));
    assert!(
        output.contains("+print(np.float64(1))") && output.contains("+numpy==2.2.6"),
        "{output}"
    );
    assert_eq!(
        (&*read(&project, "a.py"), &*read(&project, "requirements.txt")),
        (OLD, "numpy==1.26.4\n")
    );
}

#[test]
fn encodings_and_line_ends_stay() {
    let project = old_project();
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let latin = |name: &str| {
        [b"# coding: latin-1\r\nfrom numpy import pi, ", name.as_bytes(), b"  # \xe9\r\n"].concat()
    };
    project.write("requirements.txt", utf16("\u{feff}numpy==1.26.4\r\n"));
    project.write("a.py", format!("\u{feff}# é\r{}", OLD.replace('\n', "\r")));
    project.write("b.py", latin("AxisError, zeros"));
    project.run(UPGRADE);
    let bytes = |name| fs::read(project.path(name)).unwrap();
    assert_eq!(bytes("requirements.txt"), utf16("\u{feff}numpy==2.2.6\r\n"));
    assert_eq!(read(&project, "a.py"), format!("\u{feff}# é\r{}", NEW.replace('\n', "\r")));
    assert_eq!(
        bytes("b.py"),
        [latin("zeros"), b"from numpy.exceptions import AxisError\r\n".to_vec()].concat()
    );
}

#[test]
fn source_with_a_coding_line_keeps_its_bytes() {
    let cases: [(&str, &[u8]); 3] =
        [("cp1251", b"\xff"), ("cp932", b"\x95\x5c"), ("cp437", b"\x82")];
    let file = |(coding, letter): (&str, &[u8]), code: &str| {
        [b"# coding: ", coding.as_bytes(), b"\nx = '", letter, b"'\n", code.as_bytes()].concat()
    };
    let project = old_project();
    for case in cases {
        project.write(&format!("{}.py", case.0), file(case, OLD));
    }
    project.run(UPGRADE);
    for case in cases {
        assert_eq!(fs::read(project.path(&format!("{}.py", case.0))).unwrap(), file(case, NEW));
    }
}

#[test]
fn a_notebook_keeps_everything_but_the_changed_lines() {
    let notebook = |pin: &str, import: &str, used: &str| {
        format!(
            r#"{{"cells": [
  {{"cell_type": "markdown", "source": ["np.float"]}},
  {{"cell_type": "code", "outputs": [{{"text": 1.0e0}}], "source": [
    "%pip install numpy=={pin}\n",
    "\u00e9 = 1\n",
    "import os{import}"
  ]}},
  {{"cell_type": "code", "metadata": {{"b": 1, "a": 2}}, "source": "{used}(os.sep)"}}
]}}"#
        )
    };
    // The import that lost its last use stays, since any cell may come to need it.
    let old = "\\n\",\n    \"import numpy as np";
    let new = format!("{old}\\n\",\n    \"from numpy.exceptions import AxisError");
    let project = Project::new(&[("a.ipynb", &notebook("1.19.5", old, "np.AxisError"))]);
    project.run(UPGRADE);
    assert_eq!(read(&project, "a.ipynb"), notebook("2.2.6", &new, "AxisError"));
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_mode_and_its_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = old_project();
    project.write("real.txt", OLD);
    symlink("real.txt", project.path("link.py")).unwrap();
    fs::set_permissions(project.path("real.txt"), fs::Permissions::from_mode(0o751)).unwrap();
    fs::hard_link(project.path("a.py"), project.path("twin.txt")).unwrap();
    project.run(UPGRADE);
    assert!(project.path("link.py").is_symlink());
    assert_eq!((&*read(&project, "real.txt"), &*read(&project, "twin.txt")), (NEW, NEW));
    assert_eq!(fs::metadata(project.path("real.txt")).unwrap().permissions().mode() & 0o777, 0o751);
}

#[test]
fn a_name_that_another_file_imports_stays() {
    let project = old_project();
    project
        .write("a.py", "from numpy import float_\nimport numpy as np\nprint(float_, np.float)\n");
    project.write("b.py", "from a import (\n    float_,\n    np,\n)\n");
    project.run(UPGRADE);
    assert_eq!(
        read(&project, "a.py"),
        "from numpy import float64 as float_\nimport numpy as np\nprint(float_, float)\n"
    );
}

#[test]
fn check_fixes_at_the_present_pins() {
    let project = Project::new(&[("requirements.txt", "numpy==2.2.6\n"), ("a.py", OLD)]);
    let fix = &project.json("check")[0]["fixes"][0];
    let edit = json!({"line": 2, "column": 10, "end_line": 2, "end_column": 16, "cell": null, "content": "float64"});
    assert_eq!((&fix["applicability"], &fix["edits"]), (&json!("safe"), &json!([edit])));
    assert_eq!((project.run("check --diff").0, &*read(&project, "a.py")), (1, OLD));

    let mut command = project.command("check --fix --stdin-filename a.py");
    let mut piped =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    piped.stdin.take().unwrap().write_all(OLD.as_bytes()).unwrap();
    assert_eq!(
        (&*piped.wait_with_output().unwrap().stdout, &*read(&project, "a.py")),
        (NEW.as_bytes(), OLD)
    );

    assert_eq!((project.run("check --fix").0, &*read(&project, "a.py")), (0, NEW));
}

#[test]
fn unsafe_fixes_and_those_that_need_a_package_wait() {
    let project = Project::new(&[("requirements.txt", "numpy==2.2.6\n"), ("a.py", OLD)]);
    project.write("versicode.toml", "migrations = ['rules']");
    project.write(
        "rules/own.toml",
        "format = '1.0.0'\nlibrary = 'numpy'\n[[rule]]\nid = 'own'\nmatch = 'numpy.float_'\n\
         replace = 'acme.real'\nrequires = 'acme'\napplicability = 'unsafe'\nnote = 'It rounds.'",
    );
    let fix = &project.json("check")[0]["fixes"][0];
    assert_eq!(fix["applicability"], "display");
    assert!(fix["note"].as_str().unwrap().contains("needs acme"));

    project.write("requirements.txt", "numpy==2.2.6\nacme\n");
    assert!(project.run("check --fix").1.contains("`--unsafe-fixes` would fix 1 more"));
    assert_eq!(read(&project, "a.py"), OLD);
    project.run("check --fix --unsafe-fixes");
    assert_eq!(read(&project, "a.py"), "import acme\nprint(acme.real(1))\n");
}

#[test]
fn a_bad_rule_file_is_named_with_its_line_and_nothing_is_written() {
    let head = "format = '1.0.0'\nlibrary = 'numpy'\n[[rule]]\nid = 'a'\napplicability = 'safe'\n";
    for (rules, expected) in [
        ("library = 'numpy'".to_owned(), "rules.toml:1: start the file with `format"),
        ("format = '2.0.0'".to_owned(), "upgrade it"),
        (format!("{head}mach = 'x'"), "rules.toml:6: unknown field `mach`"),
        (
            format!("{head}match = 'f('\nreplace = 'x'"),
            "rules.toml:4: rule `a`: `f(` is not one Python",
        ),
        (format!("{head}match = 'numpy.f($a)'\nreplace = '$b'"), "does not capture `$b`"),
    ] {
        let project = old_project();
        project.write("versicode.toml", "migrations = ['rules.toml']");
        project.write("rules.toml", rules);
        let (status, output) = project.run(UPGRADE);
        assert!(status == 2 && output.contains(expected), "{output}");
        assert_eq!(read(&project, "a.py"), OLD);
    }
}

/// A project at pandas 2.2.3 whose own rules have these ids, patterns and replacements.
fn project_with_rules(code: &str, rules: &[[&str; 3]]) -> Project {
    let rules = rules.iter().map(|[id, pattern, new]| {
        format!("[[rule]]\nid = '{id}'\nmatch = '{pattern}'\nreplace = '{new}'\napplicability = 'safe'\n")
    });
    Project::new(&[
        ("requirements.txt", "pandas==2.2.3\n"),
        ("versicode.toml", "migrations = ['rules.toml']"),
        (
            "rules.toml",
            &format!("format = '1.0.0'\nlibrary = 'pandas'\n{}", String::from_iter(rules)),
        ),
        ("a.py", &format!("import pandas as pd\nframe = pd.DataFrame()\n{code}")),
    ])
}

#[test]
fn a_fix_names_the_rule_whose_result_needs_nothing_more() {
    let detour = ["detour", "$a.get_dtype_counts()", "$a.mad()"];
    let onward = ["onward", "$a.mad()", "$a.std()"];
    let direct = ["direct", "$a.get_dtype_counts()", "$a.std()"];
    let best = |rules: &[[&str; 3]]| {
        let project = project_with_rules("frame.get_dtype_counts()\n", rules);
        let fixed = project.json("migrate --to pandas==2.2.3")["fixed"][0].take();
        assert!(read(&project, "a.py").ends_with("frame.std()\n"));
        json!([fixed["rule_id"], fixed["title"]])
    };
    assert_eq!(
        best(&[detour, onward, direct]),
        json!(["pandas/direct", "Replace with `frame.std()`"])
    );
    let both = "Replace with `frame.std()`";
    assert_eq!(best(&[detour, onward]), json!(["pandas/detour", both]));
}

#[test]
fn in_a_long_file_each_finding_gets_the_fix_that_it_would_get_alone() {
    let rules = [["typed", "$a.as_blocks()", "pandas.Series($a)"]];
    // Each fix shows the checker a type, and so what a later line does with it.
    let later = ["sum", "iteritems", "slice_shift"];
    let lines = (0..150).map(|at| format!("x{at} = frame.as_blocks()\n"));
    let uses = (0..150).map(|at| format!("x{at}.{}()  # {}\n", later[at % 3], "-".repeat(60)));
    let project = project_with_rules(&String::from_iter(lines.chain(uses)), &rules);
    let findings = project.json("check");
    assert_eq!(findings.as_array().unwrap().len(), 150);
    for at in 0..150 {
        let fixes = findings[at]["fixes"].as_array().unwrap();
        let own = fixes.iter().find(|fix| fix["rule_id"] == "pandas/typed");
        let edits = own.iter().flat_map(|fix| fix["edits"].as_array().unwrap());
        let far: Vec<_> =
            edits.filter(|edit| edit["line"] != at + 3).map(|edit| &edit["line"]).collect();
        let is_safe = own.is_some_and(|fix| fix["applicability"] == "safe");
        match later[at % 3] {
            "sum" => assert!(is_safe && far.is_empty(), "{fixes:#?}"),
            "iteritems" => assert!(is_safe && far == [&json!(at + 153)], "{fixes:#?}"),
            _ => assert!(!is_safe && !fixes.is_empty(), "{fixes:#?}"),
        }
    }
}

#[test]
fn a_value_that_old_releases_may_take_is_not_called_unheard_of() {
    let code =
        "from sklearn.tree import DecisionTreeRegressor\nDecisionTreeRegressor(criterion='mse')\n";
    let project = Project::new(&[("requirements.txt", "scikit-learn==1.5.2\n"), ("a.py", code)]);
    let finding = &project.json("check")[0];
    assert!(!finding["message"].as_str().unwrap().contains("no known release"), "{finding}");
    assert_eq!(finding["fixes"][0]["applicability"], "unsafe");
}

#[test]
#[ignore = "needs Python 3.11"]
fn the_verifier_reports_any_text_in_an_ascii_locale_with_real_python() {
    let fails_once = "import sys, verify_migrations as script\n\
        script.Verifier.verify = lambda _, rules: ({}, [script.Failure(rules[0], 'it prints \\xe9')])\n\
        sys.exit(script.main())";
    let output = Command::new("python3")
        .args(["-B", "-c", fails_once, "--no-migrate", "--library", "flask"])
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts"))
        .env("PYTHONIOENCODING", "ascii")
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("it prints \\xe9"), "{output:?}");
}

/// Each works in some of the releases below and not in others. `{}` stands for any expression.
const EXPRESSIONS: [&str; 16] = [
    "np.float({})",
    "np.row_stack([{}, np.NaN])",
    "np.concat([{}])",
    "np.exceptions.AxisError({})",
    "float_({})",
    "alltrue({})",
    "np.reshape({}, newshape=1)",
    "frame.append(frame, ignore_index={})",
    "frame.to_csv(\n  {},  # where\n  line_terminator=';',\n)",
    "frame.pivot('a', {})",
    "frame.map({})",
    "(frame\n  .fillna(method='ffill')\n  .applymap({}))",
    "pd.date_range({}, freq='2H')",
    "(-{} if 'é' else 1)",
    "(lambda float, pd: {})",
    "[{} for np in ()]",
];

const STATEMENTS: [&str; 5] = [
    "x = {}",
    "print({}, 1); y = 2",
    "def f(concat):\n\treturn {}",
    "class A:\n  z = {}  # note",
    "if {}: pass",
];

fn program() -> impl Strategy<Value = String> {
    let nest = |forms: Vec<&str>| {
        forms.iter().fold("1".to_owned(), |inner, form| form.replace("{}", &inner))
    };
    let expression =
        prop::collection::vec(prop::sample::select(&EXPRESSIONS[..]), 1..4).prop_map(nest);
    let statement = (prop::sample::select(&STATEMENTS[..]), expression);
    let statements = prop::collection::vec(
        statement.prop_map(|(form, inner)| form.replace("{}", &inner) + "\n"),
        1..5,
    );
    (statements, prop::sample::select(vec!["\n", "\r\n"])).prop_map(|(statements, newline)| {
        let head = "import numpy as np, pandas as pd\nfrom numpy import alltrue, float_\nframe = pd.DataFrame()\n";
        (head.to_owned() + &statements.concat()).replace('\n', newline)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 30,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_fixed_file_compiles_has_no_new_finding_and_is_a_fixed_point(
        code in program(),
        pins in prop::sample::select(vec!["numpy==1.19.5\npandas==1.2.5", "numpy==1.26.4\npandas==2.2.3", "numpy==2.5.5\npandas==3.1.2"]),
    ) {
        let project = Project::new(&[("requirements.txt", pins), ("a.py", &code)]);
        let messages = || -> Vec<String> {
            let (_, output) = project.run("check --output-format concise");
            output.lines().filter_map(|line| Some(line.strip_prefix("a.py")?.split_once(' ')?.1.to_owned())).collect()
        };
        let mut before = messages();
        project.run("check --fix --unsafe-fixes");
        let fixed = read(&project, "a.py");
        let compiled = Command::new("python3").args(["-m", "py_compile"]).arg(project.path("a.py")).output().unwrap();
        prop_assert!(compiled.status.success(), "{fixed}");
        prop_assert_eq!(fixed.matches('#').count(), code.matches('#').count());
        prop_assert!(!code.contains('\r') || !fixed.replace("\r\n", "").contains('\n'), "{fixed:?}");
        for message in messages() {
            let known = before.iter().position(|old| *old == message);
            prop_assert!(known.is_some(), "{message} is new in\n{fixed}");
            before.remove(known.unwrap());
        }
        project.run("check --fix --unsafe-fixes");
        prop_assert_eq!(read(&project, "a.py"), fixed);
    }
}
