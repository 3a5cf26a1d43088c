//! Histories that a team built: those of format 1, and long ones.

use serde_json::{Map, Value, json};

use crate::project::Project;
use crate::sync::{calls, publish_with, with_stand_in};

/// This and the other files in tests/format1 come from the make.py there.
const FORMAT_1: &[u8] = include_bytes!("../format1/acme.history");
const HISTORY: &str = "team/histories/acme.history";

fn with_team_folder() -> Project {
    let mut project = with_stand_in("acme==2.0.0");
    project.variables.push(("VERSICODE_HISTORIES", project.path("team/histories").into()));
    project
}

fn with_format_1() -> Project {
    let project = with_team_folder();
    project.write("a.py", include_str!("../format1/project/a.py"));
    project.write(HISTORY, FORMAT_1);
    project
}

/// Builds a history from versions, each with its `gadget/__init__.py`. They are dated a year apart,
/// from 1970.
fn build(project: &Project, releases: &[(&str, &str)]) -> Value {
    let mut lines = String::new();
    for ((version, code), year) in releases.iter().zip(1970..) {
        publish_with(
            project,
            ["acme", version, "py3-none-any"],
            "",
            &[("gadget/__init__.py", code)],
        );
        lines += &format!("{{ version = '{version}', python = '3.11', date = '{year}-01-01' }},");
    }
    project.write("team/libraries.toml", format!("[acme]\nreleases = [{lines}]"));
    project.json("db build --data team")
}

fn with_releases(releases: &[(&str, &str)], code: &str) -> Project {
    let project = with_team_folder();
    build(&project, releases);
    project.write("a.py", code);
    project
}

fn findings_under(project: &Project, pin: &str) -> Vec<String> {
    project.write("requirements.txt", pin);
    project.findings("check")
}

#[track_caller]
fn assert_says_what_format_1_said(project: &Project) {
    let said: Map<_, _> = serde_json::from_str(include_str!("../format1/said.json")).unwrap();
    for (command, expected) in said {
        let output = project.json(&command);
        match output.as_array() {
            Some(findings) => {
                let brief = |one: &Value| json!([one["line"], one["rule"], one["symbol"]]);
                assert_eq!(Value::from_iter(findings.iter().map(brief)), expected, "{command}");
            }
            None => {
                for (key, value) in expected.as_object().unwrap() {
                    assert_eq!(&output[key], value, "{command}");
                }
            }
        }
    }
    // Only the stored renames tell these two.
    let (_, diff) = project.run("check --diff --unsafe-fixes");
    for line in ["+gadget.grand_total([1])", "+gadget.download(\"a\")"] {
        assert!(include_str!("../format1/fixes.diff").contains(line));
        assert!(diff.contains(line), "{diff}");
    }
    let listed = &project.json("db list acme")[0]["releases"];
    assert_eq!(listed[2]["evidence"], "probed");
}

#[test]
fn a_history_of_format_1_says_what_it_said() {
    assert_says_what_format_1_said(&with_format_1());
}

#[test]
fn a_build_keeps_the_releases_of_a_history_of_format_1() {
    let project = with_format_1();
    let built = build(&project, &[("1.0.0", ""), ("1.1.0", ""), ("2.0.0", "")]);
    assert_eq!((&built[0]["mined"], calls(&project)), (&json!(0), String::new()));
    let bytes = std::fs::read(project.path(HISTORY)).unwrap();
    assert!(bytes.starts_with(b"versicode-history 2."));
    assert_says_what_format_1_said(&project);
}

#[test]
fn a_history_of_format_1_that_is_cut_short_is_skipped() {
    let project = with_format_1();
    for length in [30, FORMAT_1.len() / 2, FORMAT_1.len() - 1] {
        project.write(HISTORY, &FORMAT_1[..length]);
        let (status, output) = project.run("check");
        assert!(status == 0 && output.contains("acme.history: it is not"), "{output}");
    }
}

#[test]
fn a_long_history_dates_each_change_and_each_version_test() {
    let versions = Vec::from_iter((0..48).map(|minor| format!("1.{minor}.0")));
    let code = |minor| match minor {
        0..10 => "__version__ = ''\ndef old(): 0",
        10..30 => "__version__ = ''\ndef old(): 0\ndef new(): 0",
        _ => "__version__ = ''\ndef new(): 0",
    };
    let releases = Vec::from_iter(versions.iter().zip(0..).map(|(one, at)| (&**one, code(at))));
    let project = with_releases(&releases, "import gadget\ngadget.old\ngadget.new\n");
    let says = |command: &str, words: &str| {
        let (_, output) = project.run(command);
        assert!(output.contains(words), "{output}");
    };
    says("check --pin acme==1.47.0", "was removed in acme 1.30");
    says("check --pin acme==1.0.0", "was added in acme 1.10");
    says("compat", "acme>=1.10.0,<1.30.0: fits 1.10.0 to 1.29.0");
    let spans = project.json("api gadget.old")["timeline"].take();
    assert_eq!(
        [&spans[0]["last"], &spans[1]["first"], &spans[1]["last"]],
        ["1.29.0", "1.30.0", "1.47.0"]
    );
    assert!(project.run("db list acme").1.lines().count() < 10);

    // No symbol changes at 1.5, where this guard starts to let the use through.
    let guarded = "import gadget\nfrom packaging.version import Version\n\
        if Version(gadget.__version__) >= Version('1.5'):\n    gadget.new\n";
    project.write("a.py", guarded);
    project.write("requirements.txt", "acme>=1.0");
    says("check", "but the pin allows 1.5.0");
    says("compat", "!=1.5.*");
    says("compat", "!=1.9.*: fits");
}

#[test]
fn a_release_in_between_does_not_change_which_type_is_borrowed() {
    let classes = "class Old:\n    def size(self): 0\nclass New: pass\n";
    let untyped = format!("{classes}def make(): return eval('')");
    let typed = "class Old: pass\nclass New: pass\ndef make() -> Old: return eval('')";
    let lacking = untyped.replace("def size(self): 0", "pass");
    let project = with_team_folder();
    project.write("a.py", "import gadget\ngadget.make().size()");
    let between = ["1.2.0", "1.3.0", "1.4.0", "1.5.0", "1.6.0"];
    for count in 0..=between.len() {
        let mut releases = vec![("1.0.0", &*untyped), ("1.1.0", &*lacking)];
        releases.extend(between[..count].iter().map(|version| (*version, &*lacking)));
        releases.extend([("1.7.0", typed), ("2.0.0", &*lacking)]);
        build(&project, &releases);
        assert_eq!(findings_under(&project, "acme==1.1.0"), ["a.py:2 removed"], "{count}");
    }
}

#[test]
fn a_type_that_was_dropped_long_ago_is_not_borrowed() {
    let typed = "class Box:\n    def size(self): 0\ndef make() -> Box: return eval('')";
    let untyped = "class Box: pass\ndef make(): return eval('')";
    let releases = [("1.0.0", typed), ("1.1.0", untyped), ("1.20.0", untyped)];
    let project = with_releases(&releases, "import gadget\ngadget.make().size()");
    assert_eq!(findings_under(&project, "acme==1.1.0"), ["a.py:2 removed"]);
    assert_eq!(findings_under(&project, "acme==1.20.0"), [""; 0]);
}

#[test]
fn each_release_before_0_1_is_a_series_of_its_own() {
    let releases =
        [("0.0.190", "a = 1"), ("0.0.210", "b = 1"), ("0.1.0", "b = 1"), ("0.1.9", "b = 1")];
    let project = with_releases(&releases, "import gadget\ngadget.brief\ngadget.b");
    assert_eq!(
        findings_under(&project, "acme==0.0.190"),
        ["a.py:2 unknown-api", "a.py:3 not-yet-added"]
    );
    for pin in ["acme==0.0.200", "acme<0.0.205"] {
        assert_eq!(findings_under(&project, pin), ["requirements.txt:1 no-data"], "{pin}");
    }
    for pin in ["acme==0.1.5", "acme>=0.0.210,<0.1"] {
        assert_eq!(findings_under(&project, pin), ["a.py:2 unknown-api"], "{pin}");
    }
    let (_, output) = project.run("check");
    assert!(output.contains("is in no known release of acme since 0.0.190"), "{output}");
}

#[test]
fn a_calendar_may_skip_months() {
    let releases = [("2022.3.0", "a = 1"), ("2022.12.0", "a = 1"), ("2023.1.0", "b = 1")];
    let project = with_releases(&releases, "import gadget\ngadget.a");
    assert_eq!(findings_under(&project, "acme<2022.12"), [""; 0]);
    assert_eq!(findings_under(&project, "acme==2022.6.0"), ["requirements.txt:1 no-data"]);
    let (_, output) = project.run("check --pin acme==2023.1.0");
    assert!(output.contains("was removed in acme 2023.1"), "{output}");
}

#[test]
fn a_module_that_only_the_oldest_release_has_was_removed() {
    let project = with_releases(&[("0.18", ""), ("1.5.2", "")], "from gadget.folds import split");
    let files = [("gadget/__init__.py", ""), ("gadget/folds.py", "def split(): 0")];
    assert_eq!(findings_under(&project, "acme==1.5.2"), ["a.py:1 unknown-api"]);
    publish_with(&project, ["acme", "0.17", "py3-none-any"], "", &files);
    let listed = std::fs::read_to_string(project.path("team/libraries.toml")).unwrap();
    let older = "= [{ version = '0.17', python = '3.11', date = '1969-01-01' },";
    project.write("team/libraries.toml", listed.replace("= [", older));
    project.run("db build --data team");
    assert_eq!(project.findings("check"), ["a.py:1 removed"]);
}

#[test]
fn a_cutoff_goes_by_the_dates_in_a_shared_history() {
    let releases = [("1.0.0", "a = 1"), ("1.1.0", "a = 1"), ("1.2.0", "b = 1")];
    let project = with_releases(&releases, "import gadget\ngadget.a\ngadget.b");
    std::fs::remove_file(project.path("requirements.txt")).unwrap();
    let manifest = "[project]\nname = 'shop'\ndependencies = ['acme>=1']\n\
        [tool.uv]\nexclude-newer = '1971-06-01'";
    project.write("pyproject.toml", manifest);
    std::fs::remove_file(project.path("uv.toml")).unwrap();
    assert_eq!(project.findings("check"), ["a.py:3 not-yet-added"]);
}
