//! Changes of behaviour, and how `migrate` knows which release the code was written for.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::editor::{Editor, marks, uri};
use crate::project::Project;

const DUMMIES: &str = "import pandas as pd\nprint(pd.get_dummies(['a']))\n";
const KEPT: &str = "import pandas as pd\nprint(pd.get_dummies(['a'], dtype='uint8'))\n";
const SAFE: &str = "migrate --to pandas==2.2.3";
const UNSAFE: &str = "migrate --to pandas==2.2.3 --unsafe-fixes";
const NOTHING: [&str; 0] = [];

fn at(pin: &str, code: &str) -> Project {
    Project::new(&[("requirements.txt", pin), ("a.py", code)])
}

fn code(project: &Project) -> String {
    fs::read_to_string(project.path("a.py")).unwrap()
}

fn left(project: &Project, arguments: &str) -> Vec<String> {
    let describe = |one: &Value| format!("{} {}", one["line"], one["rule"].as_str().unwrap());
    project.json(arguments)["left"].as_array().unwrap().iter().map(describe).collect()
}

fn forget(project: &Project) {
    fs::remove_dir_all(project.path(".cache/migrations")).unwrap();
}

pub(crate) fn git(project: &Project, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]).args(arguments);
    git.env("GIT_CONFIG_GLOBAL", project.path("none")).env_remove("GIT_DIR");
    let output = git.env_remove("GIT_INDEX_FILE").current_dir(project.path("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn commit(project: &Project) {
    project.write(".gitignore", ".cache\n");
    for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "Change"]] {
        git(project, arguments);
    }
}

#[test]
fn the_advice_works_when_it_is_followed_to_the_letter() {
    let project = at("pandas==1.5.3\n", DUMMIES);
    let (status, output) = project.run(SAFE);
    assert!(output.contains("a.py:2:10: warning[changed-behaviour]"), "{output}");
    assert!(status == 0 && output.contains("`--unsafe-fixes` would fix 1 more"), "{output}");
    assert_eq!(left(&project, SAFE), ["2 changed-behaviour"]);
    assert_eq!((left(&project, UNSAFE), &*code(&project)), (Vec::new(), KEPT));
}

#[test]
fn code_that_was_written_after_the_move_is_left_alone() {
    let project = at("pandas==1.5.3\n", DUMMIES);
    project.run(SAFE);
    let edited =
        "import pandas as pd\nnew = pd.get_dummies([1])\n\nprint(pd.get_dummies([\"a\"]))\n";
    project.write("a.py", edited);
    project.write("b.py", DUMMIES);
    project.run(UNSAFE);
    assert_eq!(code(&project), edited.replace("\"])", "\"], dtype=\"uint8\")"));
    assert_eq!(fs::read_to_string(project.path("b.py")).unwrap(), DUMMIES);
}

#[test]
fn a_notebook_is_remembered_too() {
    let notebook = json!({"cells": [{"cell_type": "code", "source": DUMMIES}]}).to_string();
    let project = Project::new(&[("requirements.txt", "pandas==1.5.3"), ("a.ipynb", &notebook)]);
    project.run(SAFE);
    project.run(UNSAFE);
    assert!(fs::read_to_string(project.path("a.ipynb")).unwrap().contains("dtype='uint8'"));
}

#[test]
fn from_names_the_old_release_and_needs_no_target() {
    for arguments in [UNSAFE, "migrate --unsafe-fixes"] {
        let project = at("pandas==2.2.3\n", DUMMIES);
        assert!(project.run(UNSAFE).1.contains("`--from pandas==VERSION`"));
        assert_eq!(code(&project), DUMMIES);
        assert_eq!(project.run(&format!("{arguments} --from pandas<2")).0, 0);
        assert_eq!(code(&project), KEPT);
    }
    let project = at("pandas==2.2.3\n", DUMMIES);
    for (from, said) in [("pandas", "names no release"), ("numpy==1.26.4", "numpy is not pinned")] {
        let (status, output) = project.run(&format!("migrate --from {from}"));
        assert!(status == 2 && output.contains(said), "{output}");
    }
}

#[test]
fn without_a_cache_the_advice_has_the_flag() {
    let project = at("pandas==1.5.3\n", DUMMIES);
    project.write(".cache", "");
    assert!(project.run(SAFE).1.contains("add `--from pandas==1.5.3`"));
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_a_record() {
    use std::os::unix::fs::PermissionsExt;
    let project = at("pandas==1.5.3\n", DUMMIES);
    project.run(SAFE);
    let folder = fs::metadata(project.path(".cache/migrations")).unwrap();
    assert_eq!(folder.permissions().mode() & 0o077, 0);
}

#[test]
fn a_record_that_is_damaged_or_of_a_later_format_counts_as_none() {
    for (old, new) in [("\"version\":1", "\"version\":2"), ("{", ""), ("print", "other")] {
        let project = at("pandas==1.5.3\n", DUMMIES);
        project.run(SAFE);
        let record = fs::read_dir(project.path(".cache/migrations")).unwrap().next();
        let record = record.unwrap().unwrap().path();
        fs::write(&record, fs::read_to_string(&record).unwrap().replace(old, new)).unwrap();
        let (_, output) = project.run(UNSAFE);
        assert!(output.contains("is damaged") && output.contains("no earlier release is known"));
    }
}

#[test]
fn each_library_whose_start_is_not_known_gets_a_note() {
    let both = "migrate --to pandas==2.2.3 --to numpy==2.2.6";
    let (_, output) = at("pandas==2.2.3\nnumpy==1.26.4\n", DUMMIES).run(both);
    assert!(output.contains("is known for pandas") && !output.contains("for numpy"), "{output}");
    let (_, output) = at("pandas==0.19.2\n", DUMMIES).run(SAFE);
    assert!(output.contains("pandas 0.19.2 is older than every known release"), "{output}");
}

#[test]
fn git_tells_the_old_release_and_which_code_is_as_old() {
    for later_commits in 0..3 {
        let project = at("pandas==1.5.3\n", DUMMIES);
        commit(&project);
        project.write("requirements.txt", "pandas==2.2.3\n");
        let newer = "pd.get_dummies(['b'])\n";
        project.write("a.py", format!("{DUMMIES}{newer}"));
        for at in 0..later_commits {
            project.write("requirements.txt", format!("pandas==2.2.3\nother=={at}\n"));
            commit(&project);
        }
        let (_, output) = project.run(UNSAFE);
        assert!(output.contains("git has pandas 1.5.3"), "{output}");
        assert_eq!(code(&project), format!("{KEPT}{newer}"));
    }
}

#[test]
fn git_has_a_lock_or_a_script_as_well_but_a_wide_range_tells_nothing() {
    let lock = |release| format!("[[package]]\nname = 'pandas'\nversion = '{release}'\n");
    let script =
        |release| format!("# /// script\n# dependencies = ['pandas=={release}']\n# ///\n{DUMMIES}");
    for (file, before, after, count) in [
        ("poetry.lock", lock("1.5.3"), lock("2.2.3"), 1),
        ("a.py", script("1.5.3"), script("2.2.3"), 1),
        ("requirements.txt", "pandas<2".to_owned(), "pandas==2.2.3".to_owned(), 1),
        ("requirements.txt", "pandas>=1".to_owned(), "pandas==2.2.3".to_owned(), 0),
    ] {
        let project = Project::new(&[("a.py", DUMMIES), (file, &before)]);
        commit(&project);
        project.write(file, after);
        commit(&project);
        assert_eq!(left(&project, SAFE).len(), count, "{before}");
    }
}

#[cfg(unix)]
#[test]
fn git_runs_nothing_that_the_repository_configures() {
    let project = at("pandas==1.5.3\n", DUMMIES);
    project.write(".gitattributes", "* filter=own diff=own\n");
    commit(&project);
    project.write("requirements.txt", "pandas==2.2.3\n");
    let trap = format!("touch {}; false", project.path("ran").display());
    let keys = "core.fsmonitor core.pager core.alternateRefsCommand filter.own.clean \
        filter.own.smudge diff.own.textconv diff.external remote.origin.uploadpack";
    for key in keys.split(' ') {
        git(&project, &["config", key, &trap]);
    }
    assert_eq!(left(&project, &format!("{SAFE} --diff")), ["2 changed-behaviour"]);

    // A partial clone fetches what it lacks, here from itself.
    let blob = git(&project, &["rev-parse", "HEAD:a.py"]);
    fs::remove_file(project.path(&format!(".git/objects/{}/{}", &blob[..2], blob[2..].trim())))
        .unwrap();
    git(&project, &["config", "remote.origin.url", "."]);
    git(&project, &["config", "remote.origin.promisor", "true"]);
    git(&project, &["config", "protocol.file.allow", "always"]);
    assert_eq!(project.run(SAFE).0, 0);
    assert!(!project.path("ran").exists());
}

/// Rules by which the one's result is the other's pattern.
fn with_swap(name: &str, pins: &str) -> Project {
    let rule = |old, new| {
        format!(
            "[[rule]]\nid = '{old}'\nmatch = 'numpy.{old}($x)'\nreplace = 'numpy.{new}($x)'\n\
             from = '<2'\nto = '>=2'\napplicability = 'safe'\n"
        )
    };
    let rules = format!(
        "format = '1.0.0'\nlibrary = 'numpy'\n{}{}",
        rule("sin", "cos"),
        rule("cos", "tan")
    );
    Project::new(&[
        (name, pins),
        ("versicode.toml", "migrations = ['rules.toml']"),
        ("rules.toml", &rules),
        ("a.py", "import numpy as np\nnp.sin(1)\nnp.cos(1)\n"),
    ])
}

#[test]
fn no_rule_is_applied_to_what_a_migration_wrote() {
    let once = "import numpy as np\nnp.cos(1)\nnp.tan(1)\n";
    let upgrade = "migrate --unsafe-fixes --to numpy==2.2.6";
    let stated = &format!("{upgrade} --from numpy==1.26.4");
    let lock = "[[package]]\nname = 'numpy'\nversion = '1.26.4'\n";
    for (name, pins) in [("requirements.txt", "numpy==1.26.4\n"), ("poetry.lock", lock)] {
        let project = with_swap(name, pins);
        commit(&project);
        for arguments in [upgrade, upgrade, stated, stated] {
            assert_eq!((left(&project, arguments), &*code(&project)), (Vec::new(), once), "{name}");
        }
        project.write("a.py", format!("{once}# edited\n"));
        project.run(upgrade);
        assert_eq!(code(&project), format!("{once}# edited\n"), "{name}");
    }
    // On another machine, only git or the user tells of the old release.
    for arguments in [upgrade, stated] {
        let project = with_swap("requirements.txt", "numpy==1.26.4\n");
        commit(&project);
        project.run(upgrade);
        commit(&project);
        forget(&project);
        project.run(arguments);
        assert_eq!(code(&project), once);
    }
}

#[test]
fn a_migration_that_was_undone_can_be_done_again() {
    let project = with_swap("requirements.txt", "numpy==1.26.4\n");
    let before = code(&project);
    project.run("migrate --to numpy==2.2.6");
    let after = code(&project);
    for pin in ["numpy==2.2.6", "numpy==1.26.4"] {
        project.write("a.py", &before);
        project.write("requirements.txt", pin);
        project.run("migrate --to numpy==2.2.6");
        assert_eq!(code(&project), after, "{pin}");
    }
}

#[test]
fn what_one_migration_left_outlasts_the_next() {
    let project =
        at("pandas==1.5.3\nnumpy==1.23.5\n", &format!("{DUMMIES}import numpy\nnumpy.float(1)\n"));
    project.run("migrate --to pandas==2.0.3");
    project.run("migrate --to numpy==1.26.4");
    assert_eq!(left(&project, SAFE), ["2 changed-behaviour"]);
}

#[test]
fn a_name_that_came_back_for_another_object_is_a_change() {
    let uses = "import numpy as np\nisinstance(True, np.bool)\nnp.long(1)\nnp.zeros(1)\n";
    let project = at("numpy==1.23.5\n", uses);
    let both = ["a.py:2 changed-behaviour", "a.py:3 changed-behaviour"];
    assert_eq!(project.findings("check --pin numpy==2.2.6"), both);
    project.run("migrate --to numpy==2.2.6");
    assert!(code(&project).contains("isinstance(True, bool)\nint(1)"), "{}", code(&project));
    assert_eq!(at("numpy==2.2.6", uses).findings("check --pin numpy==1.19.5"), both);
    // No rule matches an import, so the history alone tells.
    let imported = at("numpy==1.23.5", "from numpy import long, zeros\n");
    assert_eq!(imported.findings("check --pin numpy==2.2.6"), ["a.py:1 changed-behaviour"]);
    assert_eq!(at("numpy==2.0.2", uses).findings("check --pin numpy==2.2.6"), NOTHING);
}

#[test]
fn a_default_that_has_another_value_is_a_change() {
    let calls = "import pandas as pd\nframe = pd.DataFrame()\nframe.groupby('a')\n\
        frame.groupby('a', observed=True)\nframe.groupby('a', **settings)\n";
    // In the second release, a sentinel stands for the old default.
    for start in ["pandas==2.0.3", "pandas==2.2.3"] {
        let project = at(start, calls);
        let result = project.json("migrate --to pandas==3.0.0 --unsafe-fixes");
        let [left] = &result["left"].as_array().unwrap()[..] else { panic!("{result}") };
        assert_eq!(left["fixes"][0]["edits"][0]["content"], ", observed=False");
        assert_eq!((&left["line"], &*code(&project)), (&json!(3), calls));
    }
    assert_eq!(at("pandas==2.0.3", calls).findings("check --pin pandas==2.2.3"), NOTHING);
}

#[test]
fn an_old_default_that_the_new_release_refuses_is_not_offered() {
    let project = at("sqlalchemy==1.4.54", "from sqlalchemy.orm import Session\nSession()\n");
    let result = project.json("migrate --to sqlalchemy==2.0.59");
    let [left] = &result["left"].as_array().unwrap()[..] else { panic!("{result}") };
    assert_eq!([&left["rule"], &left["severity"]], ["changed-behaviour", "warning"]);
    assert!(left["message"].as_str().unwrap().contains("the old value is refused"), "{left}");
    assert_eq!(left["fixes"], json!([]));
    assert!(!result.to_string().contains("future=False"), "{result}");
}

#[test]
fn a_default_for_rare_data_is_marked_once_unless_that_data_is_near() {
    let calls = "import pandas as pd\nframe = pd.DataFrame()\nframe.groupby('a')\n\
        frame.groupby('b')\nframe['a'].groupby(keys)\n";
    let (_, output) = at("pandas==2.2.3", calls).run("migrate --to pandas==3.0.0");
    let said = "if a key is categorical. The same goes for 2 more calls in this file";
    assert!(output.contains(said) && output.contains("0 errors, 1 warning"), "{output}");
    for sign in ["frame.astype('category')", "pd.cut(frame['a'], 2)"] {
        let project = at("pandas==2.2.3", &format!("{calls}{sign}\n"));
        assert_eq!(project.findings("check --pin pandas==3.0.0").len(), 3);
        let functions = format!(
            "import pandas as pd\nframe = pd.DataFrame()\ndef one(): frame.groupby('a')\n\
             def two(cat): frame.groupby('b')\ndef near(): {sign}; frame.groupby('c')\n"
        );
        let found = at("pandas==2.2.3", &functions).findings("check --pin pandas==3.0.0");
        assert_eq!(found, ["a.py:3 changed-behaviour", "a.py:5 changed-behaviour"]);
    }
}

#[test]
fn an_argument_that_goes_to_another_parameter_has_one_finding_by_the_old_positions() {
    let call = "import pandas as pd\npd.DataFrame().groupby('k', 0, None, False, observed=True)\n";
    let result = at("pandas==2.0.3", call).json("migrate --to pandas==3.0.0");
    let [one] = &result["left"].as_array().unwrap()[..] else { panic!("{result}") };
    let message = one["message"].as_str().unwrap();
    assert!(message.contains("went to `axis`, `level`, `as_index`"), "{message}");

    // What fails under the new release stays an error.
    let call = "import pandas as pd\npd.DataFrame().sum(0, True, 'k', False, 1)\n";
    assert_eq!(
        left(&at("pandas==1.3.5\nnumpy<2", call), "migrate --to pandas==2.0.3"),
        ["2 invalid-call"]
    );
}

#[test]
fn a_lost_position_that_only_kwargs_would_take_is_dropped_at_its_default() {
    let calls = |first, second| {
        format!("import pandas as pd\npd.DataFrame().sum({first})\npd.DataFrame().sum({second})\n")
    };
    let project = at("pandas==1.5.3", &calls("0, True, None, True", "0, True, level, True"));
    assert_eq!(left(&project, UNSAFE), ["3 changed-behaviour"]);
    assert_eq!(code(&project), calls("0, True, numeric_only=True", "0, True, level, True"));
}

#[test]
fn a_signature_that_is_known_only_in_part_shows_no_change() {
    let calls = "import numpy as np\nnp.array([1], float)\nnp.zeros(3).astype(int)\n";
    assert_eq!(at("numpy==2.5.5", calls).findings("check --pin numpy==1.19.5"), NOTHING);
    let call = "import numpy as np\nnp.arange(start=0, stop=2)\n";
    assert_eq!(at("numpy==1.26.4", call).findings("check --pin numpy==2.5.5"), NOTHING);
}

#[test]
fn positions_that_a_person_has_corrected_are_left_alone() {
    let call = |arguments| format!("from scipy import linalg\nlinalg.solve(a, b, {arguments})\n");
    let project = at("scipy==1.10.1", &call("is_definite, True"));
    assert_eq!(left(&project, "migrate --to scipy==1.15.3"), ["2 changed-behaviour"]);
    project.write("a.py", call("True"));
    assert_eq!(left(&project, "migrate --to scipy==1.15.3 --unsafe-fixes"), NOTHING);
    assert_eq!(code(&project), call("True"));
}

#[test]
fn without_an_origin_a_fix_keeps_what_the_positions_mean_now() {
    let call =
        |arguments| format!("import pandas as pd\npd.DataFrame().groupby('k', {arguments})\n");
    let project = at("pandas==3.0.0", &call("0, False"));
    project.run("check --fix");
    assert_eq!(code(&project), call("0, False"));
    project.run("check --fix --unsafe-fixes");
    assert_eq!(code(&project), call("0, as_index=False"));
}

#[test]
fn a_rules_error_is_not_hidden_by_a_warning() {
    let project = at("numpy==1.26.4", "import numpy as np\nnp.product(a, b)\nnp.product(a)\n");
    project.write("versicode.toml", "migrations = ['rules.toml']");
    project.write(
        "rules.toml",
        "format = '1.0.0'\nlibrary = 'numpy'\n[[rule]]\nid = 'two'\n\
         match = 'numpy.product($a, $b)'\nnote = 'Pass one.'\nremoved = '1.26'\n",
    );
    assert_eq!(project.findings("check"), ["a.py:2 removed", "a.py:3 deprecated"]);
}

#[test]
fn a_default_string_counts_only_if_the_change_was_announced() {
    let calls = "from sklearn.manifold import TSNE\nfrom sklearn.tree import DecisionTreeRegressor\n\
        TSNE(learning_rate=1)\nDecisionTreeRegressor()\nTSNE(learning_rate=1, init='pca')\n";
    let found = at("scikit-learn==0.24.2\nnumpy==1.23.5", calls)
        .findings("check --pin scikit-learn==1.2.2");
    assert_eq!(found, ["a.py:3 changed-behaviour"]);
}

#[test]
fn a_rule_narrows_a_changed_default_to_the_calls_that_notice() {
    let calls = |more: &str| {
        format!(
            "import pandas as pd\ntext = pd.Series(['a'])\ntext.str.replace(r'\\d+', ''{more})\n\
             text.str.replace('$', '')\ntext.str.replace('ab', '')\ntext.str.replace(unknown, '')\n"
        )
    };
    for start in ["pandas==1.1.5", "pandas==1.5.3"] {
        let project = at(start, &calls(""));
        assert_eq!(left(&project, UNSAFE), ["6 changed-behaviour"]);
        assert_eq!(code(&project), calls(", regex=True"));
    }
}

#[test]
fn the_editors_forecast_has_the_changes() {
    let project = at("pandas==1.5.3\n", DUMMIES);
    let mut editor = Editor::start(&project, json!({"rootUri": uri(&project, "")}));
    let impact = editor.command("impact", json!({"library": "pandas", "release": "2.2.3"}));
    assert_eq!(marks(&impact.unwrap()["findings"]), ["1:9 changed-behaviour"]);
}

#[test]
fn check_reports_a_change_under_another_pin_like_any_finding() {
    let project = at("pandas==1.5.3\nnumpy<2\n", DUMMIES);
    let check = "check --pin pandas==2.2.3";
    assert_eq!(project.findings("check"), NOTHING);
    let found = &project.json(check)[0];
    assert_eq!([&found["rule"], &found["severity"]], ["changed-behaviour", "warning"]);
    assert_eq!(found["fixes"][0]["applicability"], "unsafe");
    assert!(
        project
            .run(&format!("{check} --output-format sarif"))
            .1
            .contains("\"ruleId\": \"changed-behaviour\"")
    );
    project.run(&format!("{check} --write-baseline known.json"));
    assert_eq!(project.findings(&format!("{check} --baseline known.json")), NOTHING);

    for (setting, status) in [("error", 1), ("ignore", 0)] {
        project.write("versicode.toml", format!("rules = {{ changed-behaviour = '{setting}' }}"));
        assert_eq!(project.run(&format!("{check} --error-on-warning")).0, status);
    }
    project.write("versicode.toml", "");
    project
        .write("a.py", format!("{}  # versicode: ignore[changed-behaviour]\n", DUMMIES.trim_end()));
    assert_eq!([project.findings("check"), project.findings(check)], [NOTHING; 2]);
    assert_eq!(left(&project, SAFE), NOTHING);
}

#[test]
fn unsafe_fixes_are_not_advised_where_they_would_do_nothing() {
    for arguments in [SAFE, UNSAFE] {
        let (_, output) = at("pandas==1.5.3\n", &format!("{DUMMIES}def (:\n")).run(arguments);
        assert!(output.contains("changed-behaviour") && !output.contains("would fix"), "{output}");
    }
}
