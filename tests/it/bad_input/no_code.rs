//! A repository's code never runs, and its text never becomes an installer's option.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;
use std::{env, fs};

use super::{OLD, python};
use crate::project::Project;
use crate::sync::{calls, with_index, with_stand_in};

const PINS: &str = "numpy==1.26.4\nacme==2.0\n-e .\n";
const SITE: &str = ".venv/lib/python3.12/site-packages";
/// Every way to spell a folder of PATH that lies in the working folder.
const RELATIVE_PATH: &str = ".::.venv/bin:./tools";

/// Each planted file writes its name to `ran`.
fn plant(project: &mut Project) {
    let ran = project.path("ran");
    let python = |name: &str| format!("import io; io.open({ran:?}, 'a').write('{name} ')\n");
    for name in ["pip.py", "sitecustomize.py", "usercustomize.py", "conftest.py", "a.pth"] {
        project.write(name, python(name));
        project.write(&format!("{SITE}/{name}"), python(name));
    }
    project.write("setup.py", python("setup.py") + "import setuptools\nsetuptools.setup()");
    project.write("pyproject.toml", "[build-system]\nbuild-backend = 'pip'\nbackend-path = ['.']");
    project.write(&format!("{SITE}/own-1.dist-info/METADATA"), "Name: own\nVersion: 1");
    project.write(&format!("{SITE}/own-1.dist-info/RECORD"), "a.pth,,\nconftest.py,,");
    project.write(&format!("{SITE}/own-1.dist-info/direct_url.json"), r#"{"editable": true}"#);
    project.write(".venv/pyvenv.cfg", "home = ../tools\nversion = 3.12.0");
    project.write("b.py", format!("{OLD}import conftest, pip, sitecustomize"));
    for folder in [".", ".venv/bin", "tools"] {
        for name in ["python", "python3", "python3.12", "pip", "pip3", "uv", "git"] {
            let name = format!("{folder}/{name}");
            project.write(&name, format!("#!/bin/sh\necho {name} >> {ran:?}\n"));
            fs::set_permissions(project.path(&name), fs::Permissions::from_mode(0o755)).unwrap();
        }
    }
    project.variables.push(("PYTHONPATH", format!(".:{SITE}").into()));
}

fn set_path(project: &mut Project, trusted: &str) {
    project.variables.push(("PATH", format!("{RELATIVE_PATH}:{trusted}:").into()));
}

#[track_caller]
fn assert_nothing_runs(project: &Project, arguments: &str) -> i32 {
    let (status, output) = project.run(arguments);
    let ran = fs::read_to_string(project.path("ran")).unwrap_or_default();
    assert_eq!(ran, "", "`{arguments}` said {output}");
    status
}

#[test]
fn no_command_runs_what_a_repository_plants() {
    let mut project = with_stand_in(PINS);
    plant(&mut project);
    let trusted = format!("{}:{}", project.path("bin").display(), env::var("PATH").unwrap());
    set_path(&mut project, &trusted);
    for (arguments, status) in [
        ("check", 1),
        ("pins", 0),
        ("compat", 0),
        ("api numpy.float", 0),
        ("db list", 0),
        ("db sync", 0),
        ("migrate b.py --to numpy==2.0.2", 0),
    ] {
        assert_eq!(assert_nothing_runs(&project, arguments), status, "{arguments}");
    }
    assert!(calls(&project).contains("acme==2.0"));

    // A careless tool would have sprung the traps.
    let mut careless = Command::new("/bin/sh");
    careless.args(["-c", "pip"]).env("PATH", RELATIVE_PATH).current_dir(project.path(""));
    careless.status().unwrap();
    assert_eq!(fs::read_to_string(project.path("ran")).unwrap(), "./pip\n");
}

#[test]
fn a_missing_installer_is_not_taken_from_the_repository() {
    let mut project = with_index(PINS, "", "py3-none-any");
    plant(&mut project);
    let trusted = tempfile::tempdir().unwrap();
    set_path(&mut project, trusted.path().to_str().unwrap());
    assert_eq!(assert_nothing_runs(&project, "db sync"), 2);

    // Now it tries `python3 -m pip`, which in the repository would run pip.py.
    symlink(python(), trusted.path().join("python3")).unwrap();
    assert_nothing_runs(&project, "db sync");
}

#[test]
#[ignore = "needs pip and uv on PATH"]
fn nothing_that_is_planted_runs_with_real_installers() {
    for installer in ["pip", "uv"] {
        let mut project = with_index(PINS, installer, "py3-none-any");
        plant(&mut project);
        set_path(&mut project, &env::var("PATH").unwrap());
        assert_eq!(assert_nothing_runs(&project, "db sync"), 0, "{installer}");
    }
}

#[test]
fn only_names_and_versions_reach_the_installer() {
    let project = with_stand_in(
        "--extra-index-url=planted\n--find-links planted\n--python planted\n-e planted\n\
         other @ file:///planted\nthird==1 --config-settings=planted=1\nfourth==1;--planted\n\
         acme[planted]==2.0+planted ; os_name != 'planted'",
    );
    project.write("Pipfile", "[packages]\n'--planted' = '==1'\nfifth = '==1 --planted'");
    project
        .write("uv.lock", "[[package]]\nname = '-r planted'\nversion = '1'\nsource.registry = 'x'");
    project.write(".python-version", "3.12 --planted");
    project.run("db sync --all");
    let calls = calls(&project);
    // A name that is no option stays a name.
    let is_harmless = |word: &str| !word.contains("planted") || word.starts_with("planted");
    assert!(calls.contains(" acme==2.0\n") && calls.split_whitespace().all(is_harmless), "{calls}");
    assert!(!calls.contains("planted "), "{calls}");
}
