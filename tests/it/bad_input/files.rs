//! Odd files, closed pipes and writes that fail.

use std::fs;
use std::io::pipe;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use super::{OLD, PIN, assert_says, task};
use crate::project::Project;

fn make_pipe(project: &Project, name: &str) {
    assert!(Command::new("mkfifo").arg(project.path(name)).status().unwrap().success());
}

/// Runs it as if the disk were full once a file has this many bytes.
fn run_with_room(project: &Project, arguments: &str, bytes: usize) -> (Option<i32>, String) {
    let mut command = project.command(arguments);
    let limit = libc::rlimit { rlim_cur: bytes as _, rlim_max: bytes as _ };
    // SAFETY: neither call allocates or takes a lock.
    unsafe {
        command.pre_exec(move || {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(libc::RLIMIT_FSIZE, &limit);
            Ok(())
        });
    }
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn odd_files_are_named_and_do_not_stop_the_rest() {
    let project = Project::new(&[PIN, ("a.py", &format!("{OLD}import pipe, device, nowhere"))]);
    make_pipe(&project, "pipe.py");
    for (target, name) in [("/dev/zero", "device.py"), ("gone", "nowhere.py"), ("me", ".#a.py")] {
        symlink(target, project.path(name)).unwrap();
    }
    project.write("latin.py", b"'\xe9'");
    let said = [
        "pipe.py: it is not a regular file",
        "device.py: it is not a regular file",
        "nowhere.py: it is a link to a file that does not exist",
        "latin.py: it is not valid UTF-8",
    ];
    let named = "check pipe.py device.py nowhere.py latin.py a.py";
    for arguments in ["check", named, "compat", "migrate --to numpy==1.26.4 --diff"] {
        let (status, output) = project.run(arguments);
        assert_says(&output, &said);
        assert!(status < 2 && output.contains("a.py") && !output.contains(".#"), "{output}");
    }
}

#[test]
fn a_pin_file_that_is_no_file_is_reported() {
    let project = Project::new(&[("a.py", OLD), ("requirements-dev.txt", PIN.1)]);
    symlink("gone", project.path("requirements.txt")).unwrap();
    symlink("/dev/zero", project.path("uv.lock")).unwrap();
    make_pipe(&project, "pyproject.toml");
    let problem = |name| format!("{name}:1 invalid-pin");
    let problems = ["pyproject.toml", "requirements.txt", "uv.lock"].map(problem);
    assert_eq!(project.findings("check"), [&["a.py:2 removed".to_owned()], &problems[..]].concat());
}

#[test]
fn an_ignore_file_that_never_ends_is_not_read() {
    let project = Project::new(&[PIN, ("a.py", OLD), ("sub/b.py", OLD)]);
    for name in ["sub/.gitignore", ".ignore"] {
        make_pipe(&project, name);
        assert_says(
            &project.run("check").1,
            &[&format!("{name}: it is not a regular"), "2 errors"],
        );
    }
}

#[test]
fn an_installed_library_whose_files_never_end_is_not_read() {
    let site = ".venv/lib/python3.12/site-packages";
    let project = Project::new(&[PIN, ("a.py", &format!("{OLD}import gadget"))]);
    project.write(&format!("{site}/gadget.py"), "");
    project.write(&format!("{site}/acme-1.0.dist-info/RECORD"), "gadget.py,,");
    make_pipe(&project, &format!("{site}/acme-1.0.dist-info/METADATA"));
    assert_says(&project.run("check").1, &["1 error", "Not checked", "gadget"]);
}

/// Other systems refuse such names.
#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_checked_and_fixed() {
    use std::os::unix::ffi::OsStrExt;
    let project = Project::new(&[PIN]);
    let file = project.path("").join(std::ffi::OsStr::from_bytes(b"caf\xe9/\xff.py"));
    fs::create_dir(file.parent().unwrap()).unwrap();
    fs::write(&file, OLD).unwrap();
    // The second run may come from the cache.
    for _ in 0..2 {
        assert_eq!(project.findings("check"), ["caf\u{fffd}/\u{fffd}.py:2 removed"]);
    }
    for format in ["full", "concise", "github", "sarif"] {
        assert_eq!(project.run(&format!("check --output-format {format}")).0, 1);
    }
    assert_eq!(project.run("check --fix").0, 0);
    assert!(!fs::read_to_string(file).unwrap().contains("np.float"));
}

#[test]
fn a_closed_pipe_changes_the_status_of_no_command() {
    let tasks = format!("{}\n{}", task("a"), task("b"));
    let project = Project::new(&[PIN, ("a.py", OLD), ("bad.py", "\0"), ("tasks.jsonl", &tasks)]);
    for (arguments, status) in [
        ("--help", 0),
        ("--version", 0),
        ("unheard-of", 2),
        ("check missing.py", 2),
        ("check", 1),
        ("check --diff", 1),
        ("check --output-format sarif", 1),
        ("migrate --to numpy==2.0.2 --diff", 1),
        ("compat", 0),
        ("pins", 0),
        ("api numpy.float", 0),
        ("db list", 0),
        ("db sync", 0),
        ("db build --help", 0),
        ("completions bash", 0),
        ("eval run tasks.jsonl --command cat --dry-run", 0),
        ("eval run tasks.jsonl --command cat -o run", 0),
        ("eval score tasks.jsonl -o scored --output-format json", 0),
        ("eval report scored --output-format html", 0),
        ("eval compare scored run --metric EM@1", 0),
    ] {
        let (reader, writer) = pipe().unwrap();
        drop(reader);
        let mut command = project.command(arguments);
        command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments}");
    }
}

#[test]
fn a_fix_that_cannot_be_written_leaves_the_file_as_it_was() {
    let code = "import numpy as np\nnp.NaN, np.float_\n";
    for has_twin in [false, true] {
        let project = Project::new(&[("requirements.txt", "numpy==2.0.2"), ("src/a.py", code)]);
        if has_twin {
            fs::hard_link(project.path("src/a.py"), project.path("twin.txt")).unwrap();
        }
        // There is room for the old content, but the fixed one is longer.
        let (status, output) = run_with_room(&project, "check --fix", code.len());
        assert!(status == Some(2) && output.contains("cannot write src/a.py"), "{output}");
        assert_eq!(fs::read_to_string(project.path("src/a.py")).unwrap(), code);
        assert_eq!(fs::read_dir(project.path("src")).unwrap().count(), 1);
    }
}

#[test]
fn a_baseline_that_cannot_be_written_keeps_its_entries() {
    let project = Project::new(&[PIN, ("a.py", OLD)]);
    project.run("check --write-baseline known.json");
    let before = fs::read(project.path("known.json")).unwrap();
    project.write("b.py", OLD);
    assert_eq!(run_with_room(&project, "check --write-baseline known.json", 20).0, Some(2));
    assert_eq!(fs::read(project.path("known.json")).unwrap(), before);
}
