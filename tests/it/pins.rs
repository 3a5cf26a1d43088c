//! The release and the environment that a project's own tool would use.

use crate::project::Project;
use crate::sync::{publish, with_stand_in};

/// The first is gone from 2.0 on, and the second is new there.
const CODE: (&str, &str) = ("a.py", "import numpy\nnumpy.float_\nnumpy.trapezoid\n");

fn manifest(dependencies: &str, rest: &str) -> String {
    format!("[project]\nrequires-python = '>=3.9'\ndependencies = [{dependencies}]\n{rest}")
}

fn locked(name: &str, version: &str, python: &str) -> String {
    let markers = format!("resolution-markers = [\"python_full_version {python}\"]");
    format!("[[package]]\nname = '{name}'\nversion = '{version}'\n{markers}\n")
}

#[test]
fn exclude_newer_limits_a_range() {
    let manifest = manifest("'numpy>=1.26'", "[tool.uv]\nexclude-newer = '2024-03-01'");
    let mut project = Project::new(&[("pyproject.toml", &manifest), CODE]);
    assert_eq!(project.json("pins")["pins"][0]["release"], "1.26.4");
    assert_eq!(project.findings("check"), ["a.py:3 not-yet-added"]);
    project.variables.push(("UV_EXCLUDE_NEWER", "2024-12-01".into()));
    assert_eq!(project.json("pins")["pins"][0]["release"], "2.1.3");
    // The release of that day, 1.26.2, lies between two that were read.
    project.variables.push(("UV_EXCLUDE_NEWER", "2023-12-01".into()));
    assert_eq!(project.json("pins")["pins"][0]["data"], "series");
}

#[test]
fn exclude_newer_between_two_series_judges_what_is_wrong_in_both() {
    let mut project = with_stand_in("");
    std::fs::remove_file(project.path("requirements.txt")).unwrap();
    let mut releases = String::new();
    for (version, date, code) in [
        ("0.17.5", "2023-05-01", "old = 1"),
        ("0.19.5", "2023-08-01", "middle = 1"),
        ("0.20.0", "2023-12-01", "middle = new = 1"),
    ] {
        publish(&project, "shop", version, "py3-none-any", ("shop/__init__.py", code));
        releases += &format!("{{ version = '{version}', python = '3.9', date = '{date}' }},");
    }
    project.write("team/libraries.toml", format!("[shop]\nreleases = [{releases}]"));
    project.variables.push(("VERSICODE_HISTORIES", project.path("team/histories").into()));
    assert_eq!(project.run("db build --data team").0, 0);
    // It would hide `[tool.uv]`.
    std::fs::remove_file(project.path("uv.toml")).unwrap();
    project.write("a.py", "import shop\nshop.old\nshop.middle\nshop.new\n");

    let cutoff = "[tool.uv]\nexclude-newer = '2023-06-20'";
    project.write("pyproject.toml", manifest("'shop'", cutoff));
    assert_eq!(project.findings("check"), ["a.py:4 not-yet-added", "pyproject.toml:3 no-data"]);
    assert!(project.run("check").1.contains("some release between shop 0.17.5 and 0.19.5"));
    assert!(project.run("pins").1.contains("0.17.5 to 0.19.5 (by date)"));
    project.write("pyproject.toml", manifest("'shop<0.18'", cutoff));
    assert_eq!(project.json("pins")["pins"][0]["release"], "0.17.5");
}

#[test]
fn exclude_newer_without_dates_decides_nothing_and_says_so() {
    let manifest = manifest("'numpy'", "[tool.uv]\nexclude-newer = '2015-01-01'");
    let project = Project::new(&[("pyproject.toml", &manifest), CODE]);
    assert_eq!(project.findings("check"), ["pyproject.toml:3 no-data"]);
    assert!(project.run("check").1.contains("`exclude-newer`"));
}

#[test]
fn exclude_newer_decides_no_range_of_a_library_that_is_not_bundled() {
    let manifest = manifest("'shop>=1'", "[tool.uv]\nexclude-newer = '2024-03-01'");
    let project = Project::new(&[("pyproject.toml", &manifest), ("a.py", "import shop")]);
    assert_eq!(project.json("pins")["pins"][0]["data"], "undecided");
    assert_eq!(project.findings("check"), ["pyproject.toml:3 no-data"]);
}

#[test]
fn the_lowest_resolution_takes_the_lower_bound() {
    let lowest = |dependencies| {
        let manifest = manifest(dependencies, "[tool.uv]\nresolution = 'lowest-direct'");
        Project::new(&[("pyproject.toml", &manifest), CODE])
    };
    let release =
        |project: &Project, at: usize| project.json("pins")["pins"][at]["release"].clone();
    let mut project = lowest("'numpy>=1.26.2'");
    assert_eq!(release(&project, 0), "1.26.2");
    assert!(project.findings("check").iter().any(|finding| finding == "a.py:3 not-yet-added"));
    project.variables.push(("UV_RESOLUTION", "highest".into()));
    assert!(project.findings("check").iter().any(|finding| finding == "a.py:2 removed"));

    assert_eq!(release(&lowest("'numpy>1.26.2'"), 0), "1.26.3");
    // The lowest flask raises the bound of what it depends on.
    assert_eq!(release(&lowest("'flask>=3.0.0', 'werkzeug>=2'"), 1), "3.0.0");
    let unbounded = lowest("'numpy<2'");
    assert_eq!(unbounded.findings("check"), ["pyproject.toml:3 no-data"]);
    assert!(unbounded.run("check").1.contains("lower bound"));
}

#[test]
fn a_forked_lock_is_judged_at_its_own_releases() {
    let lock = locked("numpy", "1.26.4", "< '3.12'") + &locked("numpy", "2.2.6", ">= '3.12'");
    let project =
        Project::new(&[("pyproject.toml", &manifest("'numpy'", "")), ("uv.lock", &lock), CODE]);
    assert_eq!(project.findings("check"), ["a.py:2 removed", "a.py:3 outside-range"]);
    assert_eq!(project.findings("check --python-version 3.11"), ["a.py:3 not-yet-added"]);

    // This name is absent only from the series between the two.
    let lock = locked("numpy", "1.19.5", "< '3.12'") + &locked("numpy", "2.2.6", ">= '3.12'");
    project.write("uv.lock", lock);
    project.write("a.py", "import numpy\nnumpy.bool");
    assert_eq!(project.findings("check"), [""; 0]);
}

#[test]
fn a_stale_lock_keeps_only_what_the_new_release_allows() {
    let lock = [("flask", "2.0.3"), ("jinja2", "3.1.2"), ("werkzeug", "2.0.3")]
        .map(|(name, version)| locked(name, version, ">= '3'"));
    let manifest = manifest("'flask==3.1.0'", "");
    let project = Project::new(&[("pyproject.toml", &manifest), ("uv.lock", &lock.concat())]);
    let pins = project.json("pins");
    let release = |at: usize| pins["pins"][at]["release"].as_str().unwrap();
    assert_eq!([release(0), release(1), &release(2)[..2]], ["3.1.0", "3.1.2", "3."]);
    assert_eq!(project.findings("check"), ["pyproject.toml:3 invalid-pin"]);
    assert!(project.run("check").1.contains("flask 2.0.3 in uv.lock"));
}

#[test]
fn the_extras_setting_asks_for_an_extra() {
    let extra = "optional-dependencies.New = ['numpy==2.1.3']\n[tool.versicode]\n";
    let manifest = manifest("\"numpy==1.26.4; extra != 'new'\"", extra);
    let project = Project::new(&[("pyproject.toml", &manifest), CODE]);
    assert_eq!(project.findings("check"), ["a.py:3 not-yet-added"]);
    project.write("pyproject.toml", manifest + "extras = ['NEW']");
    assert_eq!(project.findings("check"), ["a.py:2 removed"]);
}

#[test]
fn variables_name_the_environment_as_their_tools_do() {
    let installed = "lib/python3.11/site-packages/a-1.dist-info/RECORD";
    let mut project = Project::new(&[("pyproject.toml", &manifest("'a'", ""))]);
    let environment = |project: &Project| project.json("pins")["environment"].clone();
    for name in ["active", "named"] {
        project.write(&format!("{name}/{installed}"), "");
    }
    project.variables.push(("VIRTUAL_ENV", project.path("active").into()));
    assert_eq!(environment(&project), "active");
    project.variables.push(("PRE_COMMIT", "1".into()));
    assert!(environment(&project).is_null());
    project.write(&format!(".venv/{installed}"), "");
    assert_eq!(environment(&project), ".venv");
    project.variables.push(("UV_PROJECT_ENVIRONMENT", "named".into()));
    assert_eq!(environment(&project), "named");
    project.write("poetry.lock", "");
    assert_eq!(environment(&project), ".venv");
}
