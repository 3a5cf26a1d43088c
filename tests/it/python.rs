//! Python as a library, in the commands. tests/md/python.md has the findings.

use serde_json::json;

use crate::project::Project;

const NONE: [&str; 0] = [];

#[test]
fn an_assumed_python_is_named_and_gives_no_error() {
    let project = Project::new(&[("main.py", "import imp\n")]);
    let (status, output) = project.run("check");
    assert!(status == 0 && output.contains("Python 3.12 is only assumed"), "{output}");
    assert!(project.run("pins").1.contains("Standard library: not checked"));
    assert!(project.run("explain main.py:1").1.contains("only assumed"));
}

#[test]
fn a_python_without_data_is_named() {
    let project = Project::new(&[("main.py", "import tomllib\n")]);
    for version in ["3.6", "3.40"] {
        let (status, output) = project.run(&format!("check --python-version {version}"));
        let wanted = format!("no data for Python {version}");
        assert!(status == 0 && output.contains(&wanted), "{output}");
    }
}

#[test]
fn a_flag_replaces_the_projects_python() {
    let project = Project::new(&[("main.py", "import cgi\n"), (".python-version", "3.9\n")]);
    assert_eq!(project.findings("check"), NONE);
    for flag in ["--pin python==3.13", "--pin python==3.13.*", "--python-version 3.13"] {
        assert_eq!(project.findings(&format!("check {flag}")), ["main.py:1 removed"], "{flag}");
    }
    assert_eq!(project.findings("check --pin python>=3.9"), ["main.py:1 outside-range"]);
    let pins = project.json("pins --pin python==3.13");
    assert_eq!([&pins["python"], &pins["pins"]], [&json!("3.13"), &json!([])]);
}

#[test]
fn an_installed_package_may_supply_a_module() {
    let site = ".venv/lib/python3.13/site-packages";
    let project = Project::new(&[
        ("main.py", "import cgi\nimport imghdr\n"),
        ("requirements.txt", ""),
        (".venv/pyvenv.cfg", "version = 3.13.1\n"),
        (&format!("{site}/cgi.py"), ""),
        (&format!("{site}/forms-1.0.dist-info/METADATA"), "Name: forms\nVersion: 1.0\n"),
        (&format!("{site}/forms-1.0.dist-info/RECORD"), "cgi.py,,\n"),
    ]);
    assert_eq!(project.findings("check"), ["main.py:2 removed"]);
    assert!(project.run("check").1.contains("(installed: 3.13.1)"));
}

#[test]
fn python_is_never_synced() {
    let project = Project::new(&[("main.py", "import os\n"), ("requirements.txt", "python==3.11")]);
    let (status, output) = project.run("db sync --pin python==3.12");
    assert!(status == 0 && !output.contains("python=="), "{output}");
}

#[test]
fn a_name_has_a_timeline_with_or_without_a_python() {
    let project = Project::new(&[]);
    for name in ["collections.Mapping", "builtins.str.removeprefix", "str.removeprefix"] {
        assert_eq!(project.json(&format!("api {name}"))["library"], "python", "{name}");
    }
    let (_, output) = project.run("api tomllib --python-version 3.12");
    assert!(output.contains("present  <- pinned: 3.12"), "{output}");
}

#[test]
fn compat_gives_the_pythons_that_fit() {
    let project = Project::new(&[("main.py", "import tomllib\nimport cgi\n")]);
    let (status, output) = project.run("compat");
    assert!(status == 0 && output.starts_with("python>=3.11.0,<3.13.0: fits"), "{output}");
}

#[test]
fn every_public_module_of_the_history_is_known_as_standard() {
    let mut lists = include_str!("../../data/stdlib.txt").lines();
    let known: Vec<_> =
        lists.find(|line| line.starts_with("modules ")).unwrap().split(' ').collect();
    let listed = Project::new(&[]).json("db list python");
    for release in listed[0]["releases"].as_array().unwrap() {
        for name in release["import_names"].as_array().unwrap() {
            let name = name.as_str().unwrap();
            assert!(name.starts_with('_') || known.contains(&name), "data/stdlib.txt lacks {name}");
        }
    }
}
