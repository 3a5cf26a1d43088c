//! What a team's CI uses: annotations, SARIF, statistics and baselines. Also shell completions.

use std::fs;

use serde_json::{Value, json};

use crate::project::Project;

const PIN: (&str, &str) = ("requirements.txt", "numpy==1.26.4\n");
const OLD: &str = "import numpy as np\nx = np.float\n";
const NOTEBOOK: &str = r#"{"cells": [
    {"cell_type": "code", "source": "import numpy as np"},
    {"cell_type": "code", "source": "\n\nnp.float"}
]}"#;
const WRITE: &str = "check --write-baseline known.json";
const CHECK: &str = "check --baseline known.json";
const NOTHING: [&str; 0] = [];

fn stdout(project: &Project, folder: &str, arguments: &str) -> String {
    let output = project.command(arguments).current_dir(project.path(folder)).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

fn sarif_results(project: &Project, folder: &str) -> Value {
    let log = stdout(project, folder, "check --output-format sarif");
    serde_json::from_str::<Value>(&log).unwrap()["runs"][0]["results"].take()
}

#[test]
fn annotations_name_files_from_the_top_of_the_repository() {
    let project = Project::new(&[PIN, ("app/a.py", OLD), ("app/b.ipynb", NOTEBOOK)]);
    let output = stdout(&project, "app", "check --output-format github");
    let starts: Vec<_> = output.lines().map(|line| line.split_once(" `").unwrap().0).collect();
    let wanted = [
        "::error title=versicode (removed),file=app/a.py,line=2,endLine=2,col=8,endColumn=13\
         ::a.py:2:8:",
        "::error title=versicode (removed),file=app/b.ipynb,line=1::b.ipynb:cell 2:3:4:",
    ];
    assert_eq!(starts, wanted);
}

#[cfg(unix)]
#[test]
fn a_file_name_cannot_start_a_workflow_command() {
    let project = Project::new(&[PIN, ("a,%0A\n::notice::.py", OLD)]);
    let output = stdout(&project, "", "check --output-format github");
    assert_eq!(output.lines().count(), 1, "{output}");
    assert!(output.contains("file=a%2C%250A%0A%3A%3Anotice%3A%3A.py,line=2"), "{output}");
}

#[test]
fn sarif_places_a_finding_and_its_pin() {
    let project = Project::new(&[PIN, ("app/a é#.py", OLD), ("app/b.ipynb", NOTEBOOK)]);
    let results = sarif_results(&project, "app");
    assert_eq!([&results[0]["ruleId"], &results[0]["level"]], ["removed", "error"]);
    let wanted = json!({
        "artifactLocation": {"uri": "app/a%20%C3%A9%23.py", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 2, "startColumn": 8, "endLine": 2, "endColumn": 13},
    });
    assert_eq!(results[0]["locations"][0]["physicalLocation"], wanted);
    let pin = &results[0]["relatedLocations"][0]["physicalLocation"];
    assert_eq!(pin["artifactLocation"]["uri"], "requirements.txt");
    assert!(results[1]["message"]["text"].as_str().unwrap().starts_with("cell 2, line 3: "));
    assert_eq!(sarif_results(&Project::new(&[PIN]), ""), json!([]));
}

#[test]
fn text_from_a_file_is_no_link_or_placeholder_in_sarif() {
    let project = Project::new(&[PIN, ("a.py", "# versicode: ignore[{0}[a]\n")]);
    let results = sarif_results(&project, "");
    let text = results[0]["message"]["text"].as_str().unwrap();
    assert!(text.contains(r"{{0}}\[a"), "{text}");
}

#[test]
fn statistics_count_by_rule_and_by_api() {
    let code = "import numpy as np\nnp.trapezoid, np.float, np.int, np.int";
    let project = Project::new(&[PIN, ("a.py", code)]);
    let wanted = "3  error[removed]\n   2  numpy.int\n   1  numpy.float\n\
                  1  error[not-yet-added]\n   1  numpy.trapezoid\n";
    assert_eq!(stdout(&project, "", "check --statistics"), wanted);
    let wanted = json!({
        "rule": "not-yet-added", "severity": "error", "count": 1,
        "symbols": [{"library": "numpy", "symbol": "numpy.trapezoid", "count": 1}],
    });
    assert_eq!(project.json("check --statistics")[1], wanted);
    assert_eq!(project.run("check --statistics").0, 1);
    assert_eq!(project.run("check --statistics --output-format sarif").0, 2);
}

#[test]
fn a_baseline_survives_edits_and_shows_the_use_that_is_new() {
    let project = Project::new(&[PIN, ("app/a.py", OLD)]);
    assert_eq!([project.run(WRITE).0, project.run(CHECK).0], [0, 0]);
    project.write("requirements.txt", "numpy==1.25.2");
    project.write(
        "app/a.py",
        "import numpy as np\n\nif y:\n    x = (  # why\n        np.float\n    )\n",
    );
    assert_eq!(project.findings(CHECK), NOTHING);
    assert_eq!(stdout(&project, "app", "check --baseline ../known.json"), "");

    project.write("app/a.py", "import numpy as np\ny = np.float\nx=np.float\nnp.int\n");
    project.write("app/b.py", OLD);
    let new = ["app/a.py:2 removed", "app/a.py:4 removed", "app/b.py:2 removed"];
    assert_eq!(project.findings(CHECK), new);
    assert_eq!(project.run(CHECK).0, 1);
}

#[test]
fn a_baseline_entry_hides_no_different_or_later_use() {
    let call = |freq: &str| format!("pd.date_range(0, periods=2, freq={freq})");
    let (hours, minutes, named) = (call("'H'"), call("'T'"), call("unit"));
    for (before, after, is_new) in [
        (hours.clone(), call("\n  \"H\",\n"), false),
        (hours.clone(), minutes.clone(), true),
        (format!("unit = 'H'\n{named}"), format!("unit = 'T'\n{named}"), true),
        (format!("a = {hours}"), format!("a = 1\nb = {hours}"), true),
        (format!("def f(): {hours}"), format!("def f(): 1\ndef g(): {hours}"), true),
        (format!("for a in {hours}: 1"), format!("for a in {hours}: 2"), false),
        (format!("if a: 1\nelif {hours}: 1"), format!("if a: 1\nelif 2 * {hours}: 1"), true),
        ("from pandas import Panel".to_owned(), "from pandas import NA, Panel".to_owned(), false),
    ] {
        let project = Project::new(&[("requirements.txt", "pandas==2.2.3")]);
        project.write("a.py", format!("import pandas as pd\n{before}\n"));
        assert!(project.run(WRITE).1.contains("Wrote 1 finding"), "{before}");
        project.write("a.py", format!("import pandas as pd\n{after}\n"));
        assert_eq!(project.findings(CHECK).len(), usize::from(is_new), "{after}");
    }
}

#[test]
fn a_baseline_of_format_1_keeps_all_its_entries() {
    let entry = |path| json!({"path": path, "rule": "removed", "subject": "numpy.float", "code": "bdcc17cd"});
    let saved = json!({"version": 1, "findings": [entry("a.py"), entry("b.py")]}).to_string();
    let project = Project::new(&[PIN, ("a.py", OLD), ("b.py", OLD), ("known.json", &saved)]);
    assert_eq!(project.findings(CHECK), NOTHING);
    assert!(project.run(&format!("{WRITE} a.py")).1.contains("Wrote 2 findings"));
    assert_eq!(project.findings(CHECK), NOTHING);
    project.write("b.py", "import numpy as np\nlater = np.float\n");
    assert_eq!(project.findings(CHECK), ["b.py:2 removed"]);
}

#[test]
fn a_baseline_shows_what_a_bump_breaks() {
    let code = format!("{OLD}np.trapezoid\nimport private");
    let project =
        Project::new(&[("requirements.txt", "numpy==1.23.5\nprivate==1"), ("a.py", &code)]);
    project.run(WRITE);
    let bumped = project.findings(&format!("{CHECK} --pin numpy==1.26.4"));
    assert_eq!(bumped, ["a.py:2 removed", "requirements.txt:2 no-data"]);
}

#[test]
fn writing_a_baseline_for_some_files_keeps_the_entries_of_the_others() {
    let project = Project::new(&[PIN, ("a.py", OLD), ("b.py", OLD), ("c.py", OLD)]);
    project.run(WRITE);
    assert!(!project.run(&format!("{CHECK} a.py")).1.contains("did not occur"));
    project.write("a.py", "");
    fs::remove_file(project.path("c.py")).unwrap();
    assert!(project.run(CHECK).1.contains("2 findings that did not occur"));
    project.run(&format!("{WRITE} a.py"));
    let stored = fs::read_to_string(project.path("known.json")).unwrap();
    let wanted = json!({"version": 2, "findings": [
        {"path": "b.py", "rule": "removed", "subject": "numpy.float", "statement": "bdcc17cd"},
    ]});
    assert_eq!(serde_json::from_str::<Value>(&stored).unwrap(), wanted);
}

#[test]
fn a_baseline_that_cannot_be_used_is_an_error_and_is_not_overwritten() {
    let project = Project::new(&[PIN, ("a.py", OLD), ("later.json", r#"{"version": 3}"#)]);
    for (arguments, advice) in [
        (CHECK, "--write-baseline known.json"),
        ("check --baseline later.json", "update versicode"),
        ("check --write-baseline a.py", "name another file"),
    ] {
        let (status, output) = project.run(arguments);
        assert!(status == 2 && output.contains(advice), "{output}");
    }
    assert_eq!(fs::read_to_string(project.path("a.py")).unwrap(), OLD);
}

#[test]
fn each_shell_gets_completions() {
    let project = Project::new(&[]);
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let (status, script) = project.run(&format!("completions {shell}"));
        assert!(status == 0 && script.contains("write-baseline"), "{shell}: {script}");
    }
}
