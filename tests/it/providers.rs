//! Which distribution judges a module, and what is said where none does.

use crate::installed::install;
use crate::project::Project;
use crate::sync::{publish_with, with_stand_in};

const FIRST: &str = "def first(): pass\n";
const EXTENDED: &str = "__path__ = __import__('pkgutil').extend_path(__path__, __name__)\n";

fn publish(project: &Project, name: &str, version: &str, requires: &str, files: &[&str]) {
    let headers: String =
        requires.split_whitespace().map(|name| format!("Requires-Dist: {name}\n")).collect();
    let files: Vec<_> = files.iter().map(|&file| (file, FIRST)).collect();
    publish_with(project, [name, version, "py3-none-any"], &headers, &files);
}

/// Each finding as `line library`.
fn judges(project: &Project, arguments: &str) -> Vec<String> {
    let found = project.json(arguments);
    let each = found.as_array().unwrap().iter();
    each.map(|one| format!("{} {}", one["line"], one["library"].as_str().unwrap())).collect()
}

/// The lines of the summary that say what was not checked.
fn gaps(project: &Project) -> Vec<String> {
    let (_, output) = project.run("check");
    output.lines().filter(|line| line.contains(" checked (")).map(str::to_owned).collect()
}

#[test]
fn a_guest_and_its_host_each_judge_their_own_modules() {
    let code = "\
from host import first, guest
from host.plugins.deep.extra import first
import host.plugins.deep
from host import second
from host.guest import second
from host.plugins.deep.extra import second
import host.absent
guest.first(1)
";
    let project = Project::new(&[("a.py", code)]);
    let own = [("host/__init__.py", FIRST), ("host/plugins/__init__.py", "")];
    install(&project, "host", "1", &own);
    install(&project, "guest", "1", &[("host/guest/__init__.py", FIRST)]);
    install(&project, "extra", "1", &[("extra.py", ""), ("host/plugins/deep/extra.py", FIRST)]);
    assert_eq!(judges(&project, "check"), ["4 host", "5 guest", "6 extra", "7 host", "8 guest"]);
    assert_eq!(gaps(&project), [""; 0]);
}

#[test]
fn a_bundled_library_may_have_guests() {
    let code = "import flask.guest\nflask.guest.second\nimport flask.absent";
    let project = Project::new(&[("a.py", code), ("requirements.txt", "flask==3.0.3")]);
    install(&project, "guest", "1", &[("flask/guest.py", FIRST)]);
    assert_eq!(judges(&project, "check"), ["2 guest", "3 flask"]);
}

#[test]
fn a_guest_with_no_data_is_no_error_and_is_named_on_its_pin() {
    let project = Project::new(&[
        ("a.py", "from host.guest import anything\nimport host.absent"),
        ("requirements.txt", "host==1\nhost-guest==1"),
    ]);
    install(&project, "host", "1", &[("host/__init__.py", FIRST)]);
    assert_eq!(project.findings("check"), ["a.py:2 unknown-api", "requirements.txt:2 no-data"]);
    assert_eq!(gaps(&project), ["Not checked (no data): host.guest"]);
}

#[test]
fn a_namespace_may_be_deep_and_only_partly_known() {
    let project = Project::new(&[
        ("a.py", "from space.a.b.c.d import second\nfrom space.a import pinned, stranger"),
        ("requirements.txt", "space-a-pinned==1"),
    ]);
    install(&project, "deep", "1", &[("space/a/b/c/d/__init__.py", FIRST)]);
    assert_eq!(project.findings("check"), ["a.py:1 unknown-api", "requirements.txt:1 no-data"]);
    assert_eq!(
        gaps(&project),
        [
            "Not checked (no data): space.a.pinned",
            "Not checked (no data, or no pin): space.a.stranger"
        ]
    );
}

#[test]
fn the_project_may_be_one_portion_of_a_namespace() {
    let code = "from space.own import anything\nfrom space.other import second\n\
                from space import other\nother.second";
    for initializer in [None, Some(EXTENDED)] {
        let project = Project::new(&[("a.py", code), ("space/own/__init__.py", "")]);
        initializer.iter().for_each(|text| project.write("space/__init__.py", text));
        install(&project, "other", "1", &[("space/other/__init__.py", FIRST)]);
        assert_eq!(judges(&project, "check"), ["2 other", "4 other"], "{initializer:?}");
    }
}

#[test]
fn of_a_package_in_two_distributions_only_what_one_alone_has_is_judged() {
    let project = Project::new(&[
        ("a.py", "from both.left import second\nfrom both.right import first, second"),
        ("b.py", "from both.shared import second\nfrom both import second"),
        ("requirements.txt", "left==1"),
    ]);
    for name in ["left", "right"] {
        let own = format!("both/{name}.py");
        let files = [("both/__init__.py", ""), ("both/shared.py", FIRST), (&own, FIRST)];
        install(&project, name, "1", &files);
    }
    assert_eq!(judges(&project, "check a.py"), ["1 left", "2 right"]);
    assert_eq!(project.findings("check b.py"), ["requirements.txt:1 no-data"]);
    assert_eq!(gaps(&project), ["Not checked (in several distributions): both"]);
}

#[test]
fn two_builds_of_one_release_are_as_good_as_one() {
    let project = Project::new(&[("a.py", "from vision import second")]);
    for name in ["vision", "vision_headless"] {
        install(&project, name, "1", &[("vision/__init__.py", FIRST)]);
    }
    assert_eq!(project.findings("check"), ["a.py:1 unknown-api"]);
}

#[test]
fn a_package_that_moved_to_a_dependency_is_judged_there() {
    // The second release has no code at all, or some under another name.
    for left in [&[][..], &["flow_cli.py"]] {
        let project = with_stand_in("flow==2");
        project.write("a.py", "from flow import first, second");
        publish(&project, "flow", "1", "", &["flow/__init__.py"]);
        publish(&project, "flow", "2", "core", left);
        publish(&project, "core", "2", "", &["flow/__init__.py"]);
        project.run("db sync");
        assert_eq!(project.findings("check"), ["requirements.txt:1 no-data"]);
        assert_eq!(gaps(&project), ["Not checked (no data): flow"]);
        project.write("requirements.txt", "flow==2\ncore==2");
        project.run("db sync");
        assert_eq!(judges(&project, "check"), ["1 core"]);
        project.write("requirements.txt", "flow==2");
        assert_eq!(project.findings("check"), ["requirements.txt:1 no-data"]);
    }
}

#[test]
fn a_synced_release_that_a_pin_requires_exactly_is_judged() {
    let project = with_stand_in("flow==2\ncore==2");
    project.write("a.py", "import flow.old");
    publish(&project, "flow", "2", "core==2", &[]);
    publish(&project, "core", "1", "", &["flow/__init__.py", "flow/old.py"]);
    publish(&project, "core", "2", "", &["flow/__init__.py"]);
    project.run("db sync");
    project.write("requirements.txt", "flow==2");
    assert_eq!(project.findings("check"), ["a.py:1 removed"]);
    assert_eq!(gaps(&project), ["Partly checked (a dependency with no pin): flow"]);
}

fn with_dropped_names(pins: &str, code: &str) -> Project {
    let project = with_stand_in(pins);
    project.write("a.py", code);
    let kept = ["tools.py", "space/kept.py"];
    let dropped = ["resources/__init__.py", "space/gone.py", "tests/__init__.py"];
    publish(&project, "tools", "1.0", "", &[&kept[..], &dropped].concat());
    publish(&project, "tools", "2.0", "", &kept);
    project.run("db sync");
    project
}

#[test]
fn an_import_name_that_a_release_dropped_is_removed() {
    let code = "\
import resources
from resources.inner import first
from space import gone, kept
import space.gone
print(resources, resources.first(), gone.first)
import tests.helpers
try:
    import resources
except ImportError:
    pass
";
    let project = with_dropped_names("tools==2.0", code);
    project.write("tests/helpers.py", "");
    assert_eq!(project.findings("check"), [1, 2, 3, 4].map(|at| format!("a.py:{at} removed")));
    let found = &project.json("check")[0];
    assert_eq!(found["symbol"], "resources");
    assert_eq!(found["message"], "`resources` was removed in tools 2.0 (pinned: 2.0)");
    assert_eq!(gaps(&project), [""; 0]);

    project.write("a.py", "import resources");
    assert_eq!(project.findings("check --pin tools==1.0"), [""; 0]);
    assert_eq!(project.json("compat")[0]["specifier"], "<2.0");
    project.write("requirements.txt", "tools==1.0");
    assert_eq!(project.json("migrate --to tools==2.0")["left"][0]["symbol"], "resources");
}

#[test]
fn a_dropped_import_name_may_come_from_another_distribution() {
    let project = with_dropped_names("tools==2.0", "import resources");
    project.write("requirements.txt", "tools==2.0\nstandard-resources==1");
    assert_eq!(project.findings("check"), ["requirements.txt:2 no-data"]);
    project.write("requirements.txt", "tools==2.0");
    install(&project, "heir", "1", &[("resources.py", FIRST)]);
    assert_eq!(project.findings("check"), [""; 0]);
}

#[test]
fn no_pin_found_is_said_only_where_it_is_certain() {
    for (pins, module, wanted) in [
        ("djangoacmeframework==3.15.2", "acme_framework", "Not checked (no data)"),
        ("beautifulsoup4==4.12.3", "bs4", "Not checked (no data, or no pin)"),
        ("beautifulsoup4==4.12.3", "numpy", "Not checked (no pin found)"),
        ("numpy==1.26.4", "bs4", "Not checked (no pin found)"),
        ("flask==3.0.3", "werkzeug", "Partly checked (a dependency with no pin)"),
    ] {
        let code = format!("import {module}");
        let project = Project::new(&[("requirements.txt", pins), ("a.py", &code)]);
        assert_eq!(gaps(&project), [format!("{wanted}: {module}")]);
        let is_on_pin = project.findings("check") == ["requirements.txt:1 no-data"];
        assert_eq!(is_on_pin, module == "acme_framework", "{module}");
    }
}
