//! Text from a user's files stays text wherever it is shown.

use serde_json::json;

use super::{OLD, PIN, assert_says, task};
use crate::project::Project;

/// It clears a terminal, sets its title, reverses text, and gives GitHub Actions two commands.
const HOSTILE: &str = "\x1b[2J\x1b]0;x\x07\u{9b}\u{202e}\u{2066}##[error]\r\n ::stop-commands::x";

/// With colours on, so that no escape is removed on the way.
fn shown(project: &Project, arguments: &str) -> String {
    let mut command = project.command(arguments);
    let output = command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    regex::Regex::new("\x1b\\[[0-9;]*m").unwrap().replace_all(&text, "").into_owned()
}

#[track_caller]
fn assert_inert(output: &str) {
    assert_says(output, &["2J"]);
    assert!(!output.contains(['\x1b', '\x07', '\r', '\u{9b}', '\u{202e}', '\u{2066}']), "{output}");
    assert!(!output.contains("##["), "{output}");
    for line in output.lines().filter(|line| !line.contains(" title=versicode (")) {
        let line = line.trim_start().trim_start_matches("::: requirements.txt");
        assert!(!line.starts_with("::"), "{line}");
    }
}

#[test]
fn names_and_contents_drive_neither_the_terminal_nor_a_workflow() {
    let project = Project::new(&[
        ("requirements.txt", &format!("{}a=={HOSTILE}", PIN.1)),
        ("pyproject.toml", &format!("project.dependencies = [{}]", json!(format!("b=={HOSTILE}")))),
        (&format!("{HOSTILE}.py"), &format!("{OLD}np.int # {HOSTILE}")),
        (&format!("{HOSTILE} binary.py"), "\0"),
        ("::notice::.py", OLD),
    ]);
    for format in ["full", "concise", "json", "github", "sarif"] {
        assert_inert(&shown(&project, &format!("check --output-format {format}")));
    }
    for arguments in ["compat", "pins", "check --statistics", "migrate --to numpy==2.0.2"] {
        assert_inert(&shown(&project, arguments));
    }
    project.write("versicode.toml", format!("{} = 1", json!(HOSTILE)));
    assert_inert(&shown(&project, "check"));
}

#[test]
fn json_keeps_the_exact_name() {
    let name = format!("{HOSTILE}.py");
    assert_eq!(Project::new(&[PIN, (&name, OLD)]).json("check")[0]["path"], name);
}

#[test]
fn a_file_name_cannot_pass_for_a_line_of_the_summary() {
    let project = Project::new(&[("a.py", ""), ("b\nChecked 9 files.py", "\0")]);
    assert_says(&project.run("check").1, &["skipped b\\nChecked 9 files.py: "]);
}

#[test]
fn a_report_shows_a_tasks_markup_as_text() {
    let text = format!("</pre>\"'><script>`<script>`{HOSTILE}");
    let mut hostile = task(&text);
    for field in ["dependency", "version", "description", "type", "answer"] {
        hostile[field] = json!(text);
    }
    hostile["masked_code"] = json!(format!("{text}<token_mask>"));
    hostile["model_output"] = json!([format!("<start>{}<end>", text.replace("pre", "b"))]);
    let tasks = json!([hostile, task("a"), {"id": text}]);
    let project = Project::new(&[("tasks.json", &tasks.to_string())]);
    for format in ["text", "json"] {
        assert_inert(&shown(&project, &format!("eval score tasks.json --output-format {format}")));
    }
    let page = shown(&project, "eval score tasks.json --output-format html");
    assert_says(&page, &["&lt;script&gt;"]);
    assert!(!page.contains("<script") && !page.contains("\"'>"), "{page}");
    assert!(!page.contains(['\x1b', '\u{9b}', '\u{202e}']), "{page}");
}
