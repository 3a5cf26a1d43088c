//! One dependency that breaks another. `shop` is the dependent, and `base` the provider.

use serde_json::{Value, json};

use crate::editor::{Editor, marks, uri};
use crate::installed::install;
use crate::project::Project;
use crate::sync::{calls, publish_with, with_stand_in};

const NOTHING: [&str; 0] = [];
const BASE: &str = "def kept(a, b=0): pass
class Client:
    def __init__(self, url=None): self.prepare(url)
    def prepare(self, url): pass
    def get(self, path): pass
";
const BROKEN: &str = "from base import gone";

/// An environment with `base`, and with these files in `shop`.
fn installed(code: &str, shop: &[(&str, &str)]) -> Project {
    let project = Project::new(&[("a.py", code)]);
    install(&project, "base", "2.0", &[("base/__init__.py", BASE)]);
    install(&project, "shop", "1.0", shop);
    project
}

/// Whether the code has one finding under each of these `shop/__init__.py`, or none.
#[track_caller]
fn assert_each(code: &str, sources: &[&str], is_broken: bool) {
    let project = Project::new(&[]);
    install(&project, "base", "2.0", &[("base/__init__.py", BASE)]);
    for (at, source) in sources.iter().enumerate() {
        let name = format!("shop{at}");
        install(&project, &name, "1.0", &[(&format!("{name}/__init__.py"), source)]);
        project.write(&format!("a{at}.py"), code.replace("shop", &name));
    }
    let findings = project.findings("check");
    for (at, source) in sources.iter().enumerate() {
        let own =
            Vec::from_iter(findings.iter().filter(|one| one.starts_with(&format!("a{at}.py"))));
        let expected = format!("a{at}.py:{} broken-dependency", code.lines().count());
        assert_eq!(own, Vec::from_iter(is_broken.then_some(&expected)), "{source}");
    }
}

#[test]
fn what_surely_runs_at_import_counts() {
    let sources = [
        BROKEN,
        "import base.gone",
        "import base as b\nb.gone",
        "import base\nclass A(base.Gone): pass",
        "import base\nclass A:\n    x = [one for one in base.gone]",
        "import base\n@base.gone\ndef f(): pass",
        "import base\ndef f(a=base.gone): pass",
        "import base\ndef f(a: base.Gone): pass",
        "import base\nbase.kept(1, c=2)",
        "import base\nbase.kept(1, 2, 3)",
        "import base\nbase.kept()",
        "import base\ndef setup(): base.gone\nsetup()",
        "try:\n    from base import gone\nexcept ImportError as e:\n    raise ImportError('x') from e",
        "from typing import TYPE_CHECKING\nif not TYPE_CHECKING:\n    from base import gone",
        "import base, warnings\nwith warnings.catch_warnings():\n    base.gone",
        "from collections import Mapping",
        "import imp",
    ];
    assert_each("import shop", &sources, true);
}

#[test]
fn what_may_not_run_or_is_made_up_for_does_not_count() {
    let sources = [
        "try:\n    from base import gone\nexcept ImportError:\n    gone = None",
        "import base\nif hasattr(base, 'gone'):\n    base.gone",
        "import base\nx = len(__name__) > 99 and base.gone",
        "import base\nx = base.gone if len(__name__) > 99 else 0",
        "import base\nx = [base.gone for _ in ()]\ny = lambda: base.gone",
        "import base\nfor _ in ():\n    base.gone",
        "import base, contextlib\nwith contextlib.suppress(AttributeError):\n    base.gone",
        "import typing\nif typing.TYPE_CHECKING:\n    from base import gone",
        "import base\nif __name__ == '__main__':\n    base.gone",
        "from __future__ import annotations\nimport base\ndef f(a: base.Gone): pass",
        "import base\ndef unused(): base.gone",
        "import base, os\nbase = os\nbase.sep",
        "import base\nclass A:\n    base = ''\n    x = base.upper",
        "try:\n    import other as base\nexcept ImportError:\n    import base\nbase.gone",
        "import base\nbase.gone = 1\nbase.gone",
        "import base\nfor name in ['gone']:\n    setattr(base, name, 1)\nfrom base import gone",
        "import sys, os\nsys.modules['base.gone'] = os\nimport base.gone",
        "import base\nbase.kept(*[1])\nbase.kept(**{'a': 1})",
        "import unknown\nunknown.anything",
        "import sys\nif sys.version_info < (3, 10):\n    from collections import Mapping",
        "x: list[int] | None = None",
    ];
    assert_each("import shop", &sources, false);
}

#[test]
fn a_call_counts_if_it_always_fails() {
    let code = "import shop\nshop.run()";
    let broken = [
        "import base\ndef run(): base.gone",
        "def run():\n    from base import gone",
        "import base\ndef _inner(): base.kept(1, c=2)\ndef run(): return _inner()",
        "import base\nclass run(base.Client):\n    def __init__(self): super().__init__(app=1)",
        "import base\nclass run(base.Client):\n    def __init__(self): self.get('/', 1)",
        // The base calls the override with an argument that it doesn't take.
        "import base\nclass run(base.Client):\n    def prepare(self): self.ready = True",
    ];
    assert_each(code, &broken, true);
    let working = [
        "import base\ndef run(old=False):\n    if not old: return\n    base.gone",
        "import base\ndef run(base=''): base.upper",
        "import base\ndef run():\n    yield base.gone",
        "import base\nasync def run(): base.gone",
        "import base\ndef skip(f): return lambda: 0\n@skip\ndef run(): base.gone",
        "import base\ndef run(): base.gone\ndef run(): pass",
        "import base\nclass run(base.Client):\n    def prepare(self, url): pass",
        "import base\nclass run(base.Client):\n    def __init__(self):\n        self.get = print\n        self.get(1, 2)",
    ];
    assert_each(code, &working, false);
}

#[test]
fn only_the_modules_that_are_loaded_count_and_each_cause_once() {
    let shop = [
        ("shop/__init__.py", "from . import fine"),
        ("shop/fine.py", "from base import kept"),
        ("shop/compat.py", "import base as engine"),
        ("shop/extra.py", "from .compat import engine\n\nengine.gone\nengine.lost"),
    ];
    let project = installed("import shop\nfrom shop import extra\nimport shop.extra", &shop);
    assert_eq!(project.findings("check"), ["a.py:2 broken-dependency"]);
    let found = &project.json("check")[0];
    assert_eq!(
        found["message"],
        "shop 1.0 uses `base.gone`, which is missing in base (installed: 2.0)"
    );
    let line = json!({"name": "shop", "version": "1.0", "file": "shop/extra.py", "line": 3});
    assert_eq!(found["dependency"], line);
    assert!(project.run("check").1.contains("site-packages/shop/extra.py:3"));
}

#[test]
fn a_failure_is_followed_through_other_packages_unless_one_makes_up_for_it() {
    let project = installed("import front", &[("shop/__init__.py", BROKEN)]);
    install(&project, "front", "1.0", &[("front.py", "import shop")]);
    assert_eq!(project.findings("check"), ["a.py:1 broken-dependency"]);
    install(&project, "front", "1.0", &[("front.py", "import base\nbase.gone = 1\nimport shop")]);
    assert_eq!(project.findings("check"), NOTHING);
}

#[test]
fn the_project_may_guard_the_import_or_put_the_name_back() {
    let project = installed("", &[("shop/__init__.py", BROKEN)]);
    for code in [
        "try:\n    import shop\nexcept ImportError:\n    shop = None",
        "import typing\nif typing.TYPE_CHECKING:\n    import shop",
        "import base\nbase.gone = 1\nimport shop",
        "import base\nsetattr(base, 'gone', 1)\nimport shop",
        "import shop  # versicode: ignore[broken-dependency]",
    ] {
        project.write("a.py", code);
        assert_eq!(project.findings("check"), NOTHING, "{code}");
    }
    project.write("a.py", "import shop");
    assert_eq!(project.findings("check"), ["a.py:1 broken-dependency"]);
    project.write("shims.py", "import base\nbase.gone = 1");
    assert_eq!(project.findings("check"), NOTHING);
}

#[test]
fn an_import_hook_without_find_spec_fails_since_python_3_12() {
    let hook = |method: &str| {
        format!(
            "import sys\nclass Hook:\n    def {method}(self, *_): pass\n__path__ = []\nsys.meta_path.append(Hook())"
        )
    };
    let project = installed("import shop\nimport shop.moves", &[("shop.py", &hook("find_module"))]);
    assert_eq!(project.findings("check"), ["a.py:2 broken-dependency"]);
    assert_eq!(project.findings("check --python-version 3.11"), NOTHING);
    install(&project, "shop", "1.0", &[("shop.py", &hook("find_spec"))]);
    assert_eq!(project.findings("check --no-cache"), NOTHING);
}

#[test]
fn syntax_that_an_older_python_cannot_run_counts() {
    let project = installed("import shop", &[("shop.py", "def f(a: int | None): pass")]);
    assert_eq!(project.findings("check --python-version 3.9"), ["a.py:1 broken-dependency"]);
    assert_eq!(project.findings("check --python-version 3.10"), NOTHING);
}

#[test]
fn a_cached_result_ends_when_a_package_behind_the_import_changes() {
    let project = installed("import front", &[]);
    install(&project, "front", "1.0", &[("front.py", "import deep")]);
    assert_eq!(project.findings("check"), NOTHING);
    install(&project, "deep", "1.0", &[("deep.py", BROKEN)]);
    assert_eq!(project.findings("check"), ["a.py:1 broken-dependency"]);
}

/// base lost `gone` in 2.0, and shop stopped importing it in 1.2.
fn with_releases(pins: &str) -> Project {
    let project = with_stand_in(pins);
    let old = format!("{BASE}gone = 1");
    for (name, version, headers, code) in [
        ("base", "1.0", "", &*old),
        ("base", "1.1", "", &*old),
        ("base", "2.0", "", BASE),
        ("shop", "1.0", "Requires-Dist: base>=1\n", BROKEN),
        ("shop", "1.1", "Requires-Dist: base>=1\n", BROKEN),
        ("shop", "1.2", "Requires-Dist: base>=2\n", "from base import kept"),
        ("capper", "1.0", "Requires-Dist: base<2\n", ""),
    ] {
        let file = format!("{name}/__init__.py");
        publish_with(&project, [name, version, "py3-none-any"], headers, &[(&file, code)]);
    }
    project.write("a.py", "import shop");
    project
}

fn with_histories(pins: &str) -> Project {
    let mut project = with_releases(pins);
    let table = |name: &str, versions: &[&str]| {
        let line =
            |version| format!("{{ version = '{version}', python = '3.11', date = '2020-01-01' }},");
        format!("[{name}]\nreleases = [{}]\n", String::from_iter(versions.iter().map(line)))
    };
    let tables = table("base", &["1.0", "1.1", "2.0"]) + &table("shop", &["1.0", "1.1", "1.2"]);
    project.write("team/libraries.toml", tables);
    project.json("db build --data team");
    project.variables.push(("VERSICODE_HISTORIES", project.path("team/histories").into()));
    project
}

fn fixes(finding: &Value) -> Vec<String> {
    let brief = |fix: &Value| {
        let edit = &fix["edits"][0];
        let text =
            format!("{}: {}:{} {}", fix["title"], edit["path"], edit["line"], edit["content"]);
        text.replace("\\\"", "'").replace('"', "")
    };
    finding["fixes"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn each_way_out_is_named_and_is_a_fix() {
    let project = with_histories("shop==1.0\nbase==2.0\n");
    let found = &project.json("check")[0];
    assert_eq!(
        found["message"],
        "shop 1.0 imports `base.gone`, which was removed in base 2.0 (pinned: 2.0); \
         use base<2, or shop 1.2 or later"
    );
    assert_eq!(
        fixes(found),
        [
            "Change the pin to base==1.1: requirements.txt:2 1.1",
            "Change the pin to shop==1.2: requirements.txt:1 1.2"
        ]
    );
    assert!(project.run("check").1.contains("it fails at shop/__init__.py:1 in shop 1.0"));
    for pin in ["base==1.1", "shop==1.2"] {
        assert_eq!(project.findings(&format!("check --pin {pin}")), NOTHING);
    }

    // A release that another package forbids is no way out.
    let info = install(&project, "modern", "1", &[("modern.py", "")]);
    project
        .write(&format!("{info}/METADATA"), "Name: modern\nVersion: 1\nRequires-Dist: base>=2\n");
    let message = project.json("check")[0]["message"].take();
    assert!(message.as_str().unwrap().ends_with("); use shop 1.2 or later"), "{message}");
}

#[test]
fn what_is_not_pinned_is_what_an_installer_takes() {
    let project = with_histories("shop==1.0\n");
    let found = &project.json("check")[0];
    assert!(found["message"].as_str().unwrap().contains("(not pinned, so an installer takes 2.0)"));
    assert_eq!(fixes(found)[0], "Add the pin base<2: requirements.txt:1 base<2\\n");
    project.write("requirements.txt", "shop==1.0\nbase>=1\n");
    assert_eq!(
        fixes(&project.json("check")[0])[0],
        "Change the pin to base>=1,<2: requirements.txt:2 >=1,<2"
    );

    // A pin that wasn't read may hold the release back, and this one does.
    project.write("requirements.txt", "shop==1.0\ncapper==1.0\n");
    assert_eq!(project.findings("check"), ["a.py:1 no-data"]);
    assert_eq!(project.findings("check --sync"), NOTHING);

    std::fs::remove_file(project.path("requirements.txt")).unwrap();
    project
        .write("pyproject.toml", "[project]\nname = 'x'\ndependencies = [\n  \"shop==1.0\",\n]\n");
    assert_eq!(
        fixes(&project.json("check")[0])[0],
        "Add the pin base<2: pyproject.toml:4 'base<2',\\n  "
    );
}

#[test]
fn a_lock_file_gets_a_command_and_gives_way_to_a_new_pin() {
    let project = with_histories("");
    std::fs::remove_file(project.path("requirements.txt")).unwrap();
    project.write("pyproject.toml", "[tool.poetry.dependencies]\nshop = '^1.0'\n");
    let lock = |base: &str| {
        format!(
            "[[package]]\nname = 'shop'\nversion = '1.0'\n[[package]]\nname = 'base'\nversion = '{base}'\n"
        )
    };
    project.write("poetry.lock", lock("2.0"));
    let fix = project.json("check")[0]["fixes"][0].take();
    assert_eq!(fix["edits"], json!([]));
    assert!(fix["note"].as_str().unwrap().ends_with("run `poetry add \"base<2\"`"), "{fix}");
    project.write("poetry.lock", lock("1.1"));
    assert_eq!(project.findings("check"), NOTHING);
    assert_eq!(project.findings("check --pin shop==1.2"), NOTHING);
}

#[test]
fn a_sync_reads_what_the_imports_load_in_turn() {
    for (pins, command) in [("shop==1.0\nbase==2.0", "check --sync"), ("shop==1.0", "db sync")] {
        let project = with_releases(pins);
        project.run(command);
        let found = &project.json("check")[0];
        let message = found["message"].as_str().unwrap();
        assert!(
            message.contains("was removed in base 2.0")
                && message.contains("use base<1.2, or shop 1.2"),
            "{message}"
        );
        let first = calls(&project);
        project.run("db sync");
        assert_eq!(calls(&project), first);
    }
}

#[test]
fn pins_that_the_metadata_forbids_are_invalid() {
    let project = with_histories("shop==1.2\nbase==1.1\n");
    assert_eq!(project.findings("check"), ["requirements.txt:2 invalid-pin"]);
    assert_eq!(
        project.json("check")[0]["message"],
        "`base==1.1` cannot be installed with shop 1.2, which requires `base>=2`; move one of the two pins"
    );
    project.write("requirements.txt", "shop==1.2\nbase>=1\n");
    assert_eq!(project.findings("check"), NOTHING);
}

#[test]
fn a_move_is_told_what_it_would_break() {
    let project = with_histories("shop==1.0\nbase==1.1\n");
    assert_eq!(project.findings("check"), NOTHING);
    assert_eq!(project.findings("check --pin base==2.0"), ["a.py:1 broken-dependency"]);
    assert_eq!(project.findings("check --pin shop==1.2"), ["requirements.txt:2 invalid-pin"]);
    let (status, output) = project.run("migrate --to base==2.0 --diff");
    assert!(status == 1 && output.contains("a.py:1:8: error[broken-dependency]"), "{output}");
    let (_, output) = project.run("migrate --to shop==1.2 --diff");
    assert!(output.contains("note: `base==1.1` cannot be installed with shop 1.2"), "{output}");
    assert_eq!(project.run("migrate --to shop==1.2 --to base==2.0").0, 0);
}

#[test]
fn every_pinned_package_can_be_checked_without_any_code() {
    let project = with_histories("base==2.0\nshop==1.0\n");
    project.write("a.py", "");
    assert_eq!(project.findings("check"), NOTHING);
    assert_eq!(project.findings("check --dependencies"), ["requirements.txt:2 broken-dependency"]);
    project.write(
        "requirements.txt",
        "base==2.0\nshop==1.0  # versicode: ignore[broken-dependency]\n",
    );
    assert_eq!(project.findings("check --dependencies"), NOTHING);
}

#[test]
fn an_editor_gets_the_links_the_fixes_and_the_forecast() {
    let project = with_histories("shop==1.0\nbase==2.0\n");
    let can = json!({"textDocument": {"diagnostic": {}}});
    let params = json!({"rootUri": uri(&project, ""), "capabilities": can});
    let (mut editor, file) = (Editor::start(&project, params.clone()), uri(&project, "a.py"));
    editor.open(&file, "python", "import shop");
    let found = editor.pull(&file);
    assert_eq!(marks(&found), ["0:7 broken-dependency"]);
    let links = found[0]["relatedInformation"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(links.iter().map(|one| &one["location"]["range"]["start"]["line"])),
        [1, 0]
    );
    let at = json!({"textDocument": {"uri": file}, "range": found[0]["range"], "context": {"diagnostics": []}});
    let actions = editor.request("textDocument/codeAction", at);
    let pins = uri(&project, "requirements.txt");
    assert_eq!(actions[0]["title"], "Change the pin to base==1.1");
    assert_eq!(actions[0]["edit"]["changes"][&pins][0]["newText"], "1.1");

    // Each upgrade alone has a finding, though both together have none.
    let text = "shop==1.0\nbase==1.1\n";
    project.write("requirements.txt", text);
    let mut editor = Editor::start(&project, params);
    editor.open(&pins, "requirements", text);
    let lenses = editor.request("textDocument/codeLens", json!({"textDocument": {"uri": pins}}));
    let titles = [0, 2].map(|at| lenses[at]["command"]["title"].as_str().unwrap());
    assert_eq!(titles, ["base 2.0: 1 new error", "shop 1.2: 1 new warning"]);
}

#[test]
fn bundled_libraries_need_nothing_installed() {
    let client = "from fastapi import FastAPI\nfrom fastapi.testclient import TestClient\nTestClient(FastAPI())";
    let project = Project::new(&[
        ("a.py", "from flask import Flask"),
        ("b.py", client),
        (".python-version", "3.11"),
    ]);
    project.write("requirements.txt", "flask==2.0.3\nfastapi==0.104.1\nhttpx==0.28.1\n");
    assert_eq!(project.findings("check"), ["a.py:1 broken-dependency", "b.py:3 broken-dependency"]);
    let message = project.json("check")[1]["message"].take();
    assert!(
        message.as_str().unwrap().contains("`httpx.Client` with the parameter `app`"),
        "{message}"
    );
    project
        .write("requirements.txt", "flask==2.0.3\nwerkzeug<3\nfastapi==0.104.1\nhttpx==0.27.2\n");
    assert_eq!(project.findings("check"), NOTHING);
}

#[test]
fn a_star_import_that_passes_a_submodule_on_does_not_hide_it() {
    let star =
        "try:\n    import other\nexcept ImportError:\n    pass\nelse:\n    from .front import *";
    for (front, expected) in [("from . import core", 1), ("core = 1", 0)] {
        let shop = [
            ("shop/__init__.py", star),
            ("shop/front.py", front),
            ("shop/core.py", BROKEN),
            ("shop/api.py", "from . import core"),
        ];
        assert_eq!(
            installed("import shop.api", &shop).findings("check").len(),
            expected,
            "{front}"
        );
    }
}

#[test]
fn a_way_out_moves_what_is_not_pinned_and_avoids_compiled_code_that_cannot_load() {
    let project = Project::new(&[("a.py", "import sklearn.ensemble"), (".python-version", "3.11")]);
    project.write("requirements.txt", "scikit-learn==1.1.3");
    let message = || project.json("check")[0]["message"].as_str().unwrap().to_owned();
    // The newest SciPy needs NumPy 2, but the installer would take an older one.
    assert!(message().contains("; use numpy<2, or scikit-learn "), "{}", message());
    project.write("a.py", "import pandas");
    project.write("requirements.txt", "pandas==1.5.3\nnumpy==2.0.2");
    assert!(message().ends_with("; use numpy<2, or pandas 2.2.3 or later"), "{}", message());
}

#[test]
fn what_steers_the_installer_counts() {
    let manifest = "[project]\nname = 'x'\ndependencies = ['flask==2.0.3']\n[tool.uv]\n";
    let uv = |setting: &str| ("pyproject.toml", format!("{manifest}{setting}"));
    let pip = |line: &str| ("requirements.txt", format!("flask==2.0.3\n{line}\n"));
    let poetry = "[tool.poetry.dependencies]\npython = '^3.7'\nflask = '2.0.3'";
    for ((name, text), expected) in [
        (pip("-e ."), Some("broken-dependency")),
        (pip("-e ./library"), Some("no-data")),
        (uv("constraint-dependencies = ['werkzeug<3']"), None),
        (uv("fork-strategy = 'fewest'"), Some("no-data")),
        (("pyproject.toml", poetry.to_owned()), Some("no-data")),
        (("environment.yml", "dependencies:\n  - flask=2.0.3\n".to_owned()), Some("no-data")),
        // Its series gained caps, and this patch release was not read.
        (("requirements.txt", "flask==1.1.3".to_owned()), Some("no-data")),
    ] {
        let mut found = Project::new(&[(name, &text), ("a.py", "import flask")]).findings("check");
        found.dedup();
        assert_eq!(found, Vec::from_iter(expected.map(|rule| format!("a.py:1 {rule}"))), "{text}");
    }
}

#[test]
fn a_failure_that_needs_a_recent_python_is_no_error_under_an_assumed_one() {
    let project = Project::new(&[("requirements.txt", "pandas==1.3.5"), ("a.py", "import pandas")]);
    assert_eq!(project.findings("check"), ["a.py:1 no-data"]);
    project.write(".python-version", "3.10");
    assert_eq!(project.findings("check"), ["a.py:1 broken-dependency"]);
}

#[test]
fn pins_conflict_only_where_they_are_installed_together() {
    let start = "[project]\nname = 'x'\ndependencies = ['requests==2.28.2'";
    for (rest, is_conflict) in [
        (", 'urllib3>=2']", true),
        ("]\n[tool.uv]\noverride-dependencies = ['urllib3>=2']", false),
        ("]\n[project.optional-dependencies]\nnew = ['urllib3>=2']", false),
    ] {
        let project = Project::new(&[("pyproject.toml", &format!("{start}{rest}")), ("a.py", "")]);
        assert_eq!(project.findings("check").len(), usize::from(is_conflict), "{rest}");
    }
}

#[test]
fn a_check_fetches_nothing_that_has_no_pin() {
    let project = with_releases("shop==1.0");
    assert_eq!(project.findings("check --sync"), NOTHING);
    assert!(calls(&project).contains("shop") && !calls(&project).contains("base"));
}
