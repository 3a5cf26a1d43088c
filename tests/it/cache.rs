//! The result cache: after any change, cached findings equal fresh ones.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::project::Project;

const PINS: (&str, &str) = ("requirements.txt", "numpy==1.26.4\npandas==2.1.4\n");
const RULE: &str = "format = '1.0.0'\nlibrary = 'numpy'\n[[rule]]\nid = 'own'\n\
    match = 'numpy.sum($x)'\nreplace = 'sum($x)'\napplicability = 'safe'\n";
const LONG_AGO: SystemTime = SystemTime::UNIX_EPOCH;

#[track_caller]
pub(crate) fn assert_findings(project: &Project, command: &str, expected: &[&str]) {
    // The first run meets the old entries, and the second the new ones.
    let runs = [project.run(command), project.run(command)];
    let fresh = project.run(&format!("{command} --no-cache"));
    assert_eq!(runs, [fresh.clone(), fresh]);
    assert_eq!(project.findings(command), expected);
}

fn entries(project: &Project) -> Vec<PathBuf> {
    let all = fs::read_dir(project.path(".cache/results")).into_iter().flatten();
    all.map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with("cleared")).collect()
}

fn set_time(path: &PathBuf, time: SystemTime) {
    File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

fn count_fresh(project: &Project, mut command: Command) -> usize {
    let run = || assert!(command.output().unwrap().status.code().is_some_and(|code| code < 2));
    count_written(project, run)
}

/// How many files are checked afresh during the work, as the entries that it writes show.
pub(crate) fn count_written(project: &Project, work: impl FnOnce()) -> usize {
    entries(project).iter().for_each(|path| set_time(path, LONG_AGO));
    work();
    let is_written = |path: &&PathBuf| path.metadata().unwrap().modified().unwrap() != LONG_AGO;
    entries(project).iter().filter(is_written).count()
}

#[test]
fn only_a_changed_file_and_its_users_are_checked_again() {
    let user = ("user.py", "from made import table\ntable.append\n");
    let project = Project::new(&[PINS, user, ("made.py", "table = 1"), ("apart.py", "")]);
    assert_eq!(count_fresh(&project, project.command("check --no-cache")), 0);
    assert_eq!(count_fresh(&project, project.command("check")), 3);
    assert_eq!(count_fresh(&project, project.command("check")), 0);
    project.write("made.py", "table = 2");
    assert_eq!(count_fresh(&project, project.command("check")), 2);
}

#[test]
fn a_change_in_the_file_is_noticed_whatever_its_size_and_time() {
    let project = Project::new(&[PINS]);
    for (code, expected) in [("numpy.float", &["a.py:2 removed"][..]), ("numpy.floor", &[])] {
        project.write("a.py", format!("import numpy\n{code}\n"));
        set_time(&project.path("a.py"), LONG_AGO);
        assert_findings(&project, "check", expected);
    }
}

#[test]
fn a_change_in_an_imported_file_is_noticed() {
    let user = ("a.py", "from near import table\ntable.append(table)\n");
    let project = Project::new(&[PINS, user, ("near.py", "from far import table")]);
    assert_findings(&project, "check a.py", &[]);
    project.write("far.py", "import pandas\ntable = pandas.DataFrame()");
    assert_findings(&project, "check a.py", &["a.py:2 removed"]);
    project.write("far.py", "table = []");
    assert_findings(&project, "check a.py", &[]);
}

#[test]
fn a_module_that_comes_to_hide_a_library_is_noticed() {
    let project = Project::new(&[PINS, ("a.py", "import numpy\nnumpy.float\n")]);
    assert_findings(&project, "check", &["a.py:2 removed"]);
    project.write("numpy.py", "");
    assert_findings(&project, "check", &[]);
    fs::remove_file(project.path("numpy.py")).unwrap();
    assert_findings(&project, "check", &["a.py:2 removed"]);
}

#[test]
fn a_change_in_the_pins_is_noticed() {
    let project = Project::new(&[PINS, ("a.py", "import numpy\nnumpy.float\n")]);
    assert_findings(&project, "check", &["a.py:2 removed"]);
    project.write("requirements.txt", "numpy==1.22.0");
    assert_findings(&project, "check", &["a.py:2 deprecated"]);
    assert_findings(&project, "check --pin numpy==1.19.5", &[]);
}

#[test]
fn a_change_of_python_is_noticed() {
    let code = "import sys, numpy\nif sys.version_info >= (3, 11):\n    numpy.float\n";
    let project = Project::new(&[PINS, ("a.py", code), (".python-version", "3.10")]);
    assert_findings(&project, "check", &[]);
    project.write(".python-version", "3.12");
    assert_findings(&project, "check", &["a.py:3 removed"]);
}

#[test]
fn a_change_in_the_configuration_or_its_rules_is_noticed() {
    let project = Project::new(&[PINS, ("a.py", "import numpy\nnumpy.float\nnumpy.sum(1)\n")]);
    assert_findings(&project, "check", &["a.py:2 removed"]);
    project.write("versicode.toml", "migrations = ['own.toml']\nrules = { removed = 'off' }");
    for (release, expected) in [("1.20", &["a.py:3 deprecated"][..]), ("2.0", &[])] {
        project.write("own.toml", format!("{RULE}deprecated = '{release}'"));
        assert_findings(&project, "check", expected);
    }
}

#[cfg(unix)]
#[test]
fn a_change_in_the_database_is_noticed() {
    let project = crate::sync::with_stand_in("acme==2.0");
    assert_findings(&project, "check", &[]);
    assert_eq!(project.run("db sync").0, 0);
    assert_findings(&project, "check", &["a.py:2 removed", "a.py:4 not-yet-added"]);
}

#[test]
fn a_change_in_an_installed_library_is_noticed() {
    let project = Project::new(&[("a.py", "import gadget\ngadget.second\n")]);
    let install = |code| {
        crate::installed::install(&project, "gadget", "1.0", &[("gadget/__init__.py", code)])
    };
    install("first = 1");
    assert_findings(&project, "check", &["a.py:2 unknown-api"]);
    install("first = second = 1");
    assert_findings(&project, "check", &[]);
}

#[test]
fn another_binary_trusts_no_entry() {
    let project = Project::new(&[PINS, ("a.py", "import numpy\nnumpy.float\n")]);
    // A link is another binary by its path. A copy could not be run while other tests fork.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let link = folder.path().join(format!("other{}", std::env::consts::EXE_SUFFIX));
    fs::hard_link(env!("CARGO_BIN_EXE_versicode"), &link).unwrap();
    let other = || {
        let mut command = Command::new(&link);
        command.arg("check").current_dir(project.path(""));
        command.env("VERSICODE_CACHE_DIR", project.path(".cache"));
        command
    };
    assert_eq!(count_fresh(&project, project.command("check")), 1);
    assert_eq!(count_fresh(&project, other()), 1);
    assert_eq!(count_fresh(&project, other()), 0);
    assert_findings(&project, "check", &["a.py:2 removed"]);
}

#[test]
fn a_damaged_or_unwritable_cache_changes_no_finding() {
    let project = Project::new(&[PINS, ("a.py", "import numpy\nnumpy.float\n")]);
    assert_findings(&project, "check", &["a.py:2 removed"]);
    let entry = &entries(&project)[0];
    let bytes = fs::read(entry).unwrap();
    let reworded = bytes.iter().map(|&byte| if byte == b'w' { b'W' } else { byte }).collect();
    for damaged in [bytes[..bytes.len() / 2].to_vec(), reworded, Vec::new()] {
        fs::write(entry, damaged).unwrap();
        assert_findings(&project, "check", &["a.py:2 removed"]);
    }
    fs::remove_dir_all(project.path(".cache/results")).unwrap();
    project.write(".cache/results", "");
    assert_findings(&project, "check", &["a.py:2 removed"]);
}

#[test]
fn old_entries_are_cleared_out() {
    let project = Project::new(&[("gone.py", ""), ("kept.py", "")]);
    project.run("check gone.py");
    let two_months_ago = SystemTime::now() - Duration::from_secs(60 * 24 * 60 * 60);
    let old = entries(&project).remove(0);
    set_time(&old, two_months_ago);
    set_time(&project.path(".cache/results/cleared"), two_months_ago);
    project.run("check kept.py");
    assert!(entries(&project).len() == 1 && !old.exists());
}
