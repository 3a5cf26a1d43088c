//! Findings that rest on modules which the checked file doesn't import, or on what a library lacks.

use serde_json::json;

use crate::cache::assert_findings;
use crate::editor::uri;
use crate::installed::install;
use crate::layouts::with_open_library;
use crate::project::Project;
use crate::server::{CODE, PIN, REMOVED, started};

const PATCH: &str = "import numpy\nnumpy.float = float\n";

#[test]
fn a_cached_finding_follows_a_patch_in_any_module() {
    let project = Project::new(&[PIN, ("a.py", CODE), ("startup/__init__.py", "")]);
    // So many files have their index cached too.
    (0..60).for_each(|at| project.write(&format!("startup/m{at}.py"), format!("x = {at}")));
    project.write("startup/shims.py", "");
    assert_findings(&project, "check a.py", &["a.py:2 removed"]);
    project.write("startup/shims.py", PATCH);
    assert_findings(&project, "check a.py", &[]);
    project.write("startup/shims.py", PATCH.replace("numpy", "other"));
    assert_findings(&project, "check a.py", &["a.py:2 removed"]);
}

#[test]
fn a_patch_under_other_pins_or_in_an_excluded_file_does_not_count() {
    let project = Project::new(&[
        PIN,
        ("a.py", CODE),
        ("versicode.toml", "exclude = ['vendored']"),
        ("vendored/__init__.py", PATCH),
        ("other/requirements.txt", PIN.1),
        ("other/__init__.py", PATCH),
    ]);
    assert_eq!(project.findings("check"), ["a.py:2 removed"]);
}

#[test]
fn marks_follow_a_patch_in_the_editor_and_on_disk() {
    let (project, mut editor, code) = started();
    let shims = uri(&project, "sitecustomize.py");
    editor.open(&shims, "python", PATCH);
    editor.expect(&code, &[]);
    editor.change(&shims, json!({"text": "import numpy\n"}));
    editor.expect(&code, REMOVED);
    project.write("startup/__init__.py", PATCH);
    editor.expect(&code, &[]);
}

#[test]
fn the_server_explains_the_name_at_the_cursor_or_its_line() {
    let (_project, mut editor, code) = started();
    for character in [3, 8] {
        let place = json!({"uri": code, "position": {"line": 1, "character": character}});
        let answer = editor.command("explain", place).unwrap();
        let page = answer["markdown"].as_str().unwrap();
        assert!(page.starts_with("# Line 2 `float`") && page.contains("was removed"), "{page}");
    }
}

#[test]
fn a_name_that_may_be_missing_marks_the_pin() {
    let project = Project::new(&[("requirements.txt", "acme==1.0\n")]);
    let source = "import sys\nlisted = 1\nglobals().update(sys.modules['other'].__dict__)\n";
    install(&project, "acme", "1.0", &[("acme/__init__.py", source)]);
    project.write("a.py", "import acme\nacme.listed\nif hasattr(acme, 'new'): acme.new\n");
    assert_eq!(project.findings("check"), [""; 0]);
    project.write("a.py", "import acme\nacme.unlisted\n");
    assert_eq!(project.findings("check"), ["requirements.txt:1 no-data"]);
    assert!(project.run("check").1.contains("Partly checked (not all names known): acme"));
}

#[test]
fn an_alias_of_a_submodule_is_the_attribute_of_its_package() {
    let code =
        "import acme.units as units\nimport acme.tools as tools\nunits.convert\ntools.convert\n";
    let project = Project::new(&[("a.py", code)]);
    let files = [
        ("acme/__init__.py", "from .units import units\n"),
        ("acme/units.py", "class Units:\n    def convert(self): return 1\nunits = Units()\n"),
        ("acme/tools.py", "other = 1\n"),
    ];
    install(&project, "acme", "1.0", &files);
    assert_eq!(project.findings("check"), ["a.py:4 unknown-api"]);
}

#[test]
fn the_summary_says_that_a_syntax_error_hid_code() {
    let project = Project::new(&[PIN, ("a.py", "import numpy\nclass A(Base:\n    numpy.float\n")]);
    let (status, output) = project.run("check");
    assert_eq!(status, 0);
    assert!(output.contains("Partly checked (syntax error or deep nesting): a.py"), "{output}");
}

#[test]
fn a_release_whose_top_level_is_open_does_not_pass_for_known() {
    let code = "import flow\nflow.Session()\n";
    let project = with_open_library(&[("requirements.txt", "flow==2.0\n"), ("a.py", code)]);
    assert_eq!(project.findings("check"), ["requirements.txt:1 no-data"]);
    let (_, output) = project.run("pins");
    assert!(output.contains("this release, but not all names of flow"), "{output}");
}

#[test]
fn a_failure_that_may_still_happen_is_named_in_the_summary() {
    let optional = "try:\n    import shop.signals\nexcept ImportError:\n    pass\n";
    let project = Project::new(&[
        PIN,
        ("shop/__init__.py", optional),
        ("shop/signals.py", "from numpy import float\n"),
        ("flag.py", "import numpy\nfrom other import LIB_GE_2\nif LIB_GE_2:\n    numpy.float\n"),
        ("star.py", "from numpy import *\nfrom other import *\nhistogram([], normed=1)\n"),
        ("stops.py", "try:\n    from numpy import float\nexcept ImportError:\n    exit(1)\n"),
        ("settled.py", "import numpy\nif numpy.__version__ < '1.20':\n    numpy.float\n"),
    ]);
    let places = "flag.py:4, shop/signals.py:1, star.py:3, stops.py:2;";
    for command in ["check", "check", "compat"] {
        let summary = project.run(command).1;
        assert!(summary.contains(&format!("(may fail under the pins): {places}")), "{summary}");
    }
    assert_findings(&project, "check", &[]);
}

#[test]
fn an_uncertain_name_and_an_unchecked_value_are_listed_as_not_judged() {
    let code = "import numpy\nfrom sklearn.cluster import KMeans\nnumpy.float96\nKMeans(init='typo')\n\
        if hasattr(numpy, 'float96'): numpy.float96\n";
    let project =
        Project::new(&[("requirements.txt", "numpy==1.26.4\nscikit-learn==1.4.2"), ("a.py", code)]);
    let summary = project.run("check").1;
    assert!(summary.contains("(may fail under the pins): a.py:3, a.py:4;"), "{summary}");
}

#[test]
fn compat_says_what_it_could_not_check() {
    let project = with_open_library(&[
        ("requirements.txt", "flow==2.0"),
        ("a.py", "import flow\nflow.Session()\nclass A(Base:\n    pass\n"),
    ]);
    let notes = project.run("compat").1;
    assert!(notes.contains("(not all names known): flow"), "{notes}");
    assert!(notes.contains("(syntax error or deep nesting): a.py"), "{notes}");
}

#[test]
fn a_use_that_a_computed_patch_may_hide_is_listed_as_not_judged() {
    let project = Project::new(&[
        ("requirements.txt", "numpy==2.2.6"),
        ("compat.py", "import numpy\nfor old, new in NAMES:\n    setattr(numpy, old, new)\n"),
        ("main.py", "import numpy as np\nimport compat\nnp.NaN\n"),
    ]);
    let (status, output) = project.run("check");
    assert!(
        status == 0 && output.contains("Not judged") && output.contains("main.py:3"),
        "{output}"
    );
}
