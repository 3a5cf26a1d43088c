//! `versicode migrate` to another Python.

use std::fs;

use crate::project::Project;
use crate::sync::{publish, with_index};

fn read(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path(name)).unwrap()
}

fn migrate(project: &Project, version: &str) -> (i32, String) {
    project.run(&format!("migrate --offline --to python=={version}"))
}

#[test]
fn each_line_that_names_the_python_keeps_its_style() {
    let pep621 = "[project]\nname = 'a'\nrequires-python = '{}'  # why\n";
    let poetry = "[tool.poetry.dependencies]\npython = \"{}\"\nsix = \"*\"\n";
    let conda = "dependencies:\n  - python-dateutil\n  - python{}  # why\n";
    let script = "# /// script\n# requires-python = \"{}\"\n# dependencies = []\n# ///\n";
    for (name, layout, before, after) in [
        (".python-version", "# why\r\n{}\r\n3.8\r\n", "3.9.18", "3.13"),
        (".python-version", "{}\n", "cpython-3.9", "cpython-3.13"),
        (".python-version", "{}\n", "3.13.2", "3.13.2"),
        ("pyproject.toml", pep621, ">=3.9", ">=3.13"),
        ("pyproject.toml", pep621, ">= 3.9, < 3.12", ">= 3.13, < 3.14"),
        ("pyproject.toml", pep621, ">=3.9,<4,!=3.13.*", ">=3.13,<4"),
        ("pyproject.toml", pep621, "==3.9.*", "==3.13.*"),
        ("pyproject.toml", pep621, "==3.9.18", "==3.13.*"),
        ("pyproject.toml", pep621, "~=3.9.2", "~=3.13.0"),
        ("pyproject.toml", pep621, ">=3.14", ">=3.13"),
        ("pyproject.toml", poetry, "^3.9", "^3.13"),
        ("pyproject.toml", poetry, "~3.8 || ~3.9", ">=3.13"),
        (
            "setup.cfg",
            "[options]\npython_requires = {}\ninstall_requires = six\n",
            ">=3.8",
            ">=3.13",
        ),
        (
            "setup.py",
            "import setuptools\nsetuptools.setup(python_requires='{}')\n",
            ">3.7",
            ">=3.13",
        ),
        ("Pipfile", "[packages]\nsix = '*'\n[requires]\npython_version = '{}'\n", "3.9", "3.13"),
        ("environment.yml", conda, "=3.9.7=h12debd9_1", "=3.13"),
        ("script.py", script, ">=3.9", ">=3.13"),
    ] {
        let project = Project::new(&[(name, &layout.replace("{}", before)), ("a.py", "x = 1\n")]);
        let (status, output) = migrate(&project, "3.13");
        assert_eq!((status, read(&project, name)), (0, layout.replace("{}", after)), "{output}");
    }
}

#[test]
fn a_move_to_an_older_python_never_narrows_the_range() {
    let manifest = "[project]\nname = 'a'\nrequires-python = '>=3.9'\n";
    let project = Project::new(&[
        ("pyproject.toml", manifest),
        (".python-version", "3.12\n"),
        ("a.py", "import datetime\nprint(datetime.UTC)\n"),
    ]);
    assert_eq!(migrate(&project, "3.10").0, 0);
    assert_eq!(read(&project, "pyproject.toml"), manifest);
    assert_eq!(read(&project, ".python-version"), "3.10\n");
    assert_eq!(read(&project, "a.py"), "import datetime\nprint(datetime.timezone.utc)\n");
}

#[test]
fn only_a_move_of_python_fixes_the_standard_library() {
    let old = "from collections import Mapping\nprint(Mapping)\n";
    let project = Project::new(&[
        ("requirements.txt", "numpy==1.26.4\n"),
        (".python-version", "3.12\n"),
        ("a.py", old),
    ]);
    project.run("migrate --offline --to numpy==2.2.6");
    assert_eq!(read(&project, "a.py"), old);
    assert_eq!(project.run("migrate --offline --from python==3.9").0, 0);
    assert_eq!(read(&project, "a.py"), "from collections.abc import Mapping\nprint(Mapping)\n");
}

#[test]
fn a_version_file_above_the_project_is_left_alone() {
    let project = Project::new(&[
        (".python-version", "3.9\n"),
        ("app/requirements.txt", "six\n"),
        ("app/a.py", "x = 1\n"),
    ]);
    let (_, output) = project.run("migrate app --offline --to python==3.13");
    assert!(output.contains("may serve other projects"), "{output}");
    assert_eq!(read(&project, ".python-version"), "3.9\n");
}

#[test]
fn a_pin_without_a_release_for_the_python_is_named() {
    for (pin, from, to, said) in [
        ("scipy==1.10.1", "3.9", "3.13", "`scipy==1.10.1` has no release for Python 3.13"),
        ("numpy>=2.1", "3.12", "3.9", "; 2.0.2 is the nearest known release that allows it"),
        ("numpy>=1.26", "3.12", "3.9", "for 1 pin, no index has confirmed a wheel"),
    ] {
        let project =
            Project::new(&[("requirements.txt", pin), (".python-version", from), ("a.py", "")]);
        let (_, output) = migrate(&project, to);
        assert!(output.contains(said), "{output}");
    }
}

#[test]
fn a_python_that_does_not_exist_is_refused() {
    let project = Project::new(&[(".python-version", "3.9\n"), ("a.py", "")]);
    for (version, said) in [("3.99", "no Python 3.99 is known"), ("3", "names no series")] {
        let (status, output) = migrate(&project, version);
        assert!(status == 2 && output.contains(said), "{output}");
    }
    assert_eq!(read(&project, ".python-version"), "3.9\n");
}

#[test]
fn the_history_has_no_error_for_another_platform_or_build() {
    let code = "\
import asyncio, hashlib, msvcrt, os, select, signal, socket, sqlite3, subprocess, sys, time, winreg
print(os.startfile, os.O_BINARY, os.pidfd_open, os.stat('.').st_birthtime, os.path.splitdrive)
print(signal.SIGBREAK, signal.Signals.SIGINFO, select.kqueue, socket.AF_LINK, socket.socket.ioctl)
print(subprocess.CREATE_NO_WINDOW, subprocess.STARTUPINFO, asyncio.WindowsSelectorEventLoopPolicy)
print(sys.getwindowsversion, sys._MEIPASS, msvcrt.getch, winreg.OpenKey, hashlib.scrypt)
print(sqlite3.Connection.enable_load_extension, time.CLOCK_UPTIME_RAW, sys.stdout.getvalue)
print(time.clock)
";
    let project = Project::new(&[(".python-version", "3.9\n"), ("a.py", code)]);
    let (_, output) = project.run("check --output-format concise");
    let errors = Vec::from_iter(output.lines().filter(|line| line.contains("error[")));
    assert!(matches!(errors[..], [only] if only.contains("time.clock")), "{output}");
}

#[test]
fn a_move_to_an_older_python_keeps_a_lower_caret() {
    let manifest = "[tool.poetry.dependencies]\npython = \"^3.8\"\n";
    let project = Project::new(&[("pyproject.toml", manifest), (".python-version", "3.12\n")]);
    project.write("a.py", "x = 1\n");
    assert_eq!(migrate(&project, "3.10").0, 0);
    assert_eq!(read(&project, "pyproject.toml"), manifest);
}

#[test]
fn a_script_is_judged_at_the_python_that_it_moves_to() {
    let script = "# /// script\n# requires-python = \">=3.12\"\n# ///\nimport tomllib\n";
    let (status, output) = migrate(&Project::new(&[("script.py", script)]), "3.9");
    assert!(status == 1 && output.contains("tomllib"), "{output}");
}

#[test]
#[ignore = "needs pip on PATH"]
fn the_nearest_release_with_a_wheel_is_named_with_real_pip() {
    // pip must be able to list these under its own Python.
    let older = "cp39.cp310.cp311.cp312";
    let mut project = with_index("scipy==1.10.1\nacme==2.0\n", "pip", &format!("{older}-none-any"));
    project.variables.push(("VERSICODE_OFFLINE", "0".into()));
    project.write(".python-version", "3.9\n");
    project.write("a.py", "");
    for (name, version, python) in
        [("scipy", "1.10.1", older), ("scipy", "1.14.1", "cp313"), ("acme", "4.0", "cp313")]
    {
        publish(&project, name, version, &format!("{python}-none-any"), ("module.py", ""));
    }
    let (_, output) = project.run("migrate --to python==3.13");
    assert!(output.contains("; 1.14.1 is the nearest release with a wheel for it"), "{output}");
    assert!(output.contains("`acme==2.0` has no wheel for Python 3.13; 4.0 is the"), "{output}");
}
