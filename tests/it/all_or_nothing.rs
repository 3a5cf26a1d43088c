//! `migrate` writes all or nothing, and passes only if it checked all that the pin governs.

use std::fs;

use crate::layouts::with_open_library;
use crate::origins::git;
use crate::project::Project;
use crate::sync::{calls, with_index, with_stand_in};

const PIN: (&str, &str) = ("requirements.txt", "numpy==1.26.4\n");
const OLD: &str = "import numpy as np\nprint(np.float_(1))\n";
const NEW: &str = "import numpy as np\nprint(np.float64(1))\n";
const UPGRADE: &str = "migrate --to numpy==2.2.6";

fn read(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path(name)).unwrap()
}

#[track_caller]
fn assert_ends(project: &Project, arguments: &str, status: i32, said: &str) {
    let (actual, output) = project.run(arguments);
    assert!(actual == status && output.contains(said), "{actual}: {output}");
}

#[test]
fn one_read_only_file_keeps_every_file_as_it_was() {
    for locked in ["src/b.py", PIN.0] {
        let files = [PIN, ("src/a.py", OLD), ("src/b.py", OLD), ("src/c.py", OLD)];
        let project = Project::new(&files);
        let mut permissions = fs::metadata(project.path(locked)).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(project.path(locked), permissions).unwrap();
        let said = format!(
            "cannot write {locked}: it is read-only; make it writable and run the command again\n\
             No file was changed."
        );
        assert_ends(&project, UPGRADE, 2, &said);
        files.iter().for_each(|(name, text)| assert_eq!(read(&project, name), *text));
        assert_eq!(fs::read_dir(project.path("src")).unwrap().count(), 3);
    }
}

#[test]
fn two_hard_links_are_one_file() {
    let project = Project::new(&[PIN, ("a.py", OLD)]);
    fs::hard_link(project.path("a.py"), project.path("b.py")).unwrap();
    assert_eq!(project.run(UPGRADE).0, 0);
    assert_eq!([read(&project, "a.py"), read(&project, "b.py")], [NEW; 2]);
    project.write("a.py", "");
    assert_eq!(read(&project, "b.py"), "");
}

#[test]
fn a_file_that_is_not_fully_checked_fails_the_migration() {
    for (text, said) in [("\0", "skipped bad.py"), ("def (:\n", "bad.py has a syntax error")] {
        for paths in [".", "src"] {
            let project = Project::new(&[PIN, ("src/a.py", OLD), ("bad.py", text)]);
            let result = project.json(&format!("{UPGRADE} {paths} --diff"));
            assert_eq!(result["unchecked"].as_array().unwrap().len(), 1, "{result}");
            assert_ends(&project, &format!("{UPGRADE} {paths}"), 1, said);
        }
        let project = Project::new(&[PIN, ("a.py", OLD), ("bad.py", text)]);
        project.write("versicode.toml", "[rules]\nno-data = 'ignore'");
        assert_ends(&project, &format!("{UPGRADE} --diff"), 1, said);
        project.write("versicode.toml", "exclude = ['bad.py']");
        assert_eq!(project.run(UPGRADE).0, 0);
    }
}

#[test]
fn a_name_that_the_data_cannot_vouch_for_fails_the_migration() {
    let code = "import flow\nflow.Session()\n";
    let pins = "flow==2.0\nnumpy==1.26.4\n";
    let project = with_open_library(&[(PIN.0, pins), ("a.py", code), ("b.py", code)]);
    assert_ends(&project, UPGRADE, 0, "pinned numpy");
    let result = project.json("migrate --to flow==2.0");
    let [only] = &result["unchecked"].as_array().unwrap()[..] else { panic!("{result}") };
    assert!(only.as_str().unwrap().starts_with("not all names of `flow`"), "{only}");
}

#[test]
fn a_present_pin_without_data_fails_a_migration_from_another() {
    let project = Project::new(&[(PIN.0, "acme==2\n"), ("a.py", "import acme\n")]);
    assert_ends(&project, "migrate --from acme==1", 1, "no data for acme==2");
}

#[test]
fn a_new_failure_under_an_undecided_guard_is_noted() {
    let code = "import numpy as np\nfrom other import NUMPY_GE_20\n\
        if NUMPY_GE_20:\n    np.float_\n    np.float\n";
    let project = Project::new(&[PIN, ("a.py", code)]);
    assert_ends(&project, UPGRADE, 0, "(may fail under the pins): a.py:4;");
}

#[test]
fn a_migration_of_one_folder_lists_what_the_pin_breaks_elsewhere() {
    let apart = [("apart/requirements.txt", PIN.1), ("apart/c.py", OLD)];
    let project = Project::new(&[PIN, ("src/a.py", OLD), ("lib/b.py", OLD), apart[0], apart[1]]);
    let (status, output) = project.run(&format!("{UPGRADE} src"));
    assert!(status == 1 && output.contains("lib/b.py:2:10: error[removed]"), "{output}");
    assert!(output.contains("governs 1 file outside the given paths"), "{output}");
    assert_eq!([read(&project, "src/a.py"), read(&project, "lib/b.py")], [NEW, OLD]);
    assert_eq!((project.run(&format!("{UPGRADE} lib")).0, &*read(&project, "lib/b.py")), (0, NEW));

    let project = Project::new(&[PIN, ("src/a.py", OLD), ("lib/b.py", NEW)]);
    assert_ends(&project, &format!("{UPGRADE} src"), 0, "nothing is left there");
}

#[test]
fn a_pin_file_that_two_projects_include_governs_both() {
    let project = Project::new(&[("common/pins.txt", PIN.1), ("a/a.py", OLD), ("b/b.py", OLD)]);
    for name in ["a/requirements.txt", "b/requirements.txt"] {
        project.write(name, "-r ../common/pins.txt\n");
    }
    assert_ends(&project, &format!("{UPGRADE} a"), 1, "b/b.py:2:10: error[removed]");
}

#[test]
fn offline_an_unlikely_version_is_refused_and_a_likely_one_is_unverified() {
    let project = Project::new(&[PIN, ("a.py", OLD)]);
    for pin in
        ["numpy==2.26", "numpy==1.27", "numpy==22.6", "numpy==1.26.40", "numpy>=9", "numpy>3,<2"]
    {
        assert_ends(&project, &format!("migrate --to {pin}"), 2, "no release");
    }
    assert_eq!([read(&project, PIN.0), read(&project, "a.py")], [PIN.1, OLD]);
    assert_ends(&project, "migrate --diff --to numpy==2.2.3", 0, "+numpy==2.2.3");
    let known = project.json("db list numpy")[0]["releases"].take();
    let newest = known.as_array().unwrap().last().unwrap()["version"].as_str().unwrap();
    let major: u64 = newest.split('.').next().unwrap().parse().unwrap();
    for pin in [format!("numpy=={}.0.0", major + 1), "langchain==0.0.205".to_owned()] {
        for said in ["known only from other", "it is unverified that"] {
            assert_ends(&project, &format!("migrate --diff --to {pin}"), 1, said);
        }
    }
}

fn assert_the_index_decides(mut project: Project) -> Project {
    crate::sync::publish(&project, "numpy", "2.77.0", "py3-none-any", ("numpy/__init__.py", ""));
    project.variables.push(("VERSICODE_OFFLINE", "0".into()));
    for pin in ["numpy==2.26", "numpy==2.2.7", "acme==4.0", "acme>3"] {
        assert_ends(&project, &format!("migrate --to {pin}"), 2, "the index has no release");
    }
    assert_eq!(read(&project, PIN.0), PIN.1);
    assert_ends(&project, "migrate --to numpy==2.77.0", 1, "pinned numpy==2.77.0");
    // The library may be on an index that only the project names.
    assert_ends(&project, "migrate --to private==1", 1, "no data for private");
    project
}

#[test]
fn the_index_is_asked_only_about_a_release_that_is_not_known() {
    let project = assert_the_index_decides(with_stand_in(PIN.1));
    let before = calls(&project);
    project.run(UPGRADE);
    project.run("migrate --offline --to numpy==2.2.7");
    assert_eq!(calls(&project), before);
}

#[test]
#[ignore = "needs pip and uv on PATH"]
fn real_installers_tell_whether_a_release_exists() {
    for installer in ["pip", "uv"] {
        assert_the_index_decides(with_index(PIN.1, installer, "py3-none-any"));
    }
}

#[cfg(unix)]
#[test]
fn a_diff_gives_a_workflow_no_command_and_still_applies() {
    let name = "##[error]\n::notice::\x1b\"é\\.py";
    let project = Project::new(&[PIN, (name, &format!("{OLD}# ##[error]\n"))]);
    let (_, output) = project.run(&format!("{UPGRADE} --diff"));
    assert!(
        !output.contains("##[") && !output.contains("\n::") && !output.contains('\x1b'),
        "{output}"
    );

    let patch = fs::File::create(project.path("changes.patch")).unwrap();
    project.command(&format!("{UPGRADE} --diff")).stdout(patch).output().unwrap();
    git(&project, &["init"]);
    git(&project, &["apply", "changes.patch"]);
    assert_eq!(read(&project, name), format!("{NEW}# ##[error]\n"));
}
