//! Past a limit, the message names the file and the limit, and little memory is used.

use std::fs::{self, File};
use std::io::{Cursor, Write};
use std::process::Command;

use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{OLD, PIN, assert_says, python, task};
use crate::project::Project;
use crate::sync::with_stand_in;

const MEMORY_MB: u64 = 200;

/// Runs a command under a cap, and prints its peak memory in MB. A child starts with its parent's
/// peak, so the tests' own process cannot be the parent.
const MEASURE: &str = "
import resource, subprocess, sys
if sys.platform == 'linux': resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak >> (20 if sys.platform == 'darwin' else 10))
sys.exit(status)";

/// What it printed, and its peak memory in MB.
fn measure(project: &Project, arguments: &str) -> (String, u64) {
    let inner = project.command(arguments);
    let mut command = Command::new(python());
    command.args(["-I", "-c", MEASURE]).arg(inner.get_program()).args(inner.get_args());
    for (name, value) in inner.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let output = command.current_dir(project.path("")).env("RAYON_NUM_THREADS", "2").output();
    let output = output.unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(matches!(output.status.code(), Some(0..=2)), "{said}");
    (said, String::from_utf8(output.stdout).unwrap().trim().parse().unwrap())
}

#[track_caller]
fn assert_refuses(project: &Project, arguments: &str, parts: &[&str]) {
    let (output, peak) = measure(project, arguments);
    assert_says(&output, parts);
    assert!(peak < MEMORY_MB, "`{arguments}` took {peak} MB");
}

/// Each file declares the given size, whatever it holds.
fn archive(files: &[(&str, &str, Option<u32>)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text, _) in files {
        let method =
            if text.is_empty() { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        archive.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    let mut bytes = archive.finish().unwrap().into_inner();
    let list = u32::from_le_bytes(bytes[bytes.len() - 6..][..4].try_into().unwrap()) as usize;
    let mut header = list;
    for (name, _, size) in files {
        if let Some(size) = size {
            bytes[header + 24..][..4].copy_from_slice(&size.to_le_bytes());
        }
        header += 46 + name.len();
    }
    bytes
}

/// A history with no release and one block.
fn history(block: &[u8]) -> Vec<u8> {
    let block = zstd::bulk::compress(block, 1).unwrap();
    let index = ("acme", 0u8, 1u8, "a", 0..block.len(), 0u8, 0u8);
    let index = zstd::bulk::compress(&postcard::to_stdvec(&index).unwrap(), 1).unwrap();
    let length = (index.len() as u32).to_le_bytes();
    [&b"versicode-history 1.0.0\n"[..], &length, &index, &block].concat()
}

#[test]
fn a_huge_file_is_refused_unread() {
    let project = Project::new(&[PIN, ("a.py", OLD)]);
    for name in ["huge.py", "huge.ipynb", "uv.lock", "known.json"] {
        // It has no content, so it takes no room.
        File::create(project.path(name)).unwrap().set_len(8 << 30).unwrap();
    }
    let limit = |name, size| format!("{name}: it is larger than the limit of {size} MB");
    let (code, notebook) = (limit("huge.py", 16), limit("huge.ipynb", 256));
    assert_refuses(&project, "check", &[&code, &notebook, "uv.lock", "of 64 MB", "1 error"]);
    assert_refuses(&project, "check --baseline known.json", &[&limit("known.json", 64)]);
}

#[test]
fn includes_end_at_a_depth() {
    let project = Project::new(&[("requirements.txt", "-r 0.list\nnumpy==1.26.4"), ("a.py", OLD)]);
    (0..60).for_each(|at| project.write(&format!("{at}.list"), format!("-r {}.list", at + 1)));
    assert_refuses(&project, "check", &["49.list:1", "limit of 50 levels", "1 error"]);
}

#[test]
fn a_requirement_that_would_take_for_ever_is_refused() {
    let marker = |pairs| {
        let pair = |at| format!("('{at}' in os_name or '{at}' in sys_platform)");
        Vec::from_iter((0..pairs).map(pair)).join(" and ")
    };
    let gaps: String = (0..50_000).map(|at| format!(",!=1.{at}")).collect();
    let pins = format!("a; {}\nb>0{gaps}\nc; {}\n{}", marker(36), marker(12), PIN.1);
    let project = Project::new(&[("requirements.txt", &pins), ("a.py", OLD)]);
    let said = ["limit of 24 tests", "limit of 200 clauses", "1 error, 2 warnings"];
    assert_refuses(&project, "check --output-format concise", &said);
}

#[test]
fn code_that_is_too_deep_to_check_does_not_pass_for_clean() {
    let project = Project::new(&[PIN]);
    let kinds = [("(", ")"), ("[", "]"), ("", "+1"), ("", ".a()"), ("-", ""), ("lambda: ", "")];
    let mut deep = Vec::new();
    for (kind, (before, after)) in kinds.into_iter().enumerate() {
        for depth in [40, 100, 197, 198, 199, 200, 201, 1000, 30_000] {
            let (before, after) = (before.repeat(depth), after.repeat(depth));
            let name = format!("{kind}_{depth}.py");
            project.write(&name, format!("import numpy\n{before}numpy.float{after}\nnumpy.int"));
            deep.push((name, depth));
        }
    }
    let (output, _) = measure(&project, "check --output-format concise");
    for (name, depth) in deep {
        let says = |line, words| {
            let mut lines = output.lines();
            lines.any(|one| one.starts_with(&format!("{name}:{line}:")) && one.contains(words))
        };
        let is_flagged = says(2, "[no-data] this code is nested past the limit of 200");
        let is_right = if depth == 40 { !is_flagged } else { is_flagged || says(2, "[removed]") };
        assert!(is_right && says(3, "[removed]"), "{name}: {output}");
    }
}

#[test]
fn deeply_nested_data_is_refused() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    let project = Project::new(&[
        PIN,
        ("a.py", OLD),
        ("pyproject.toml", &format!("a = {deep}")),
        ("environment.yml", &format!("dependencies: {deep}")),
        ("b.ipynb", &format!(r#"{{"cells": [], "metadata": {deep}}}"#)),
        ("tasks.json", &format!("[{deep}, {}]", task("a"))),
    ]);
    let said = ["pyproject.toml:1", "environment.yml:1", "b.ipynb", "recursion", "1 error"];
    assert_refuses(&project, "check --output-format concise", &said);
    assert_refuses(&project, "eval score tasks.json", &["record 1: recursion limit", "EM@1"]);
}

#[test]
fn a_wheel_that_is_a_bomb_is_refused() {
    let project = with_stand_in("bomb==1");
    let publish = |files: &[_]| project.write("index/bomb-1-py3-none-any.whl", archive(files));
    let metadata = ("bomb-1.dist-info/METADATA", "Name: bomb\nVersion: 1\n", None);
    publish(&[metadata, ("a.py", "a", Some(600 << 20)), ("b.py", "b", Some(600 << 20))]);
    assert_refuses(&project, "db sync", &["bomb-1-py3-none-any.whl", "limit of 1 GB"]);

    let names = Vec::from_iter((0..=200_000).map(|number| number.to_string()));
    publish(&Vec::from_iter(names.iter().map(|name| (&**name, "", None))));
    assert_refuses(&project, "db sync", &["bomb-1-py3-none-any.whl", "limit of 200000 files"]);

    let names = Vec::from_iter((0..900).map(|number| format!("{number:060000}")));
    publish(&Vec::from_iter(names.iter().map(|name| (&**name, "", None))));
    assert_refuses(&project, "db sync", &["bomb-1-py3-none-any.whl", "limit of 48 MB"]);

    let long = "#".repeat(17 << 20);
    publish(&[metadata, ("long.py", &long, None), ("lying.py", &long, Some(10))]);
    assert_refuses(&project, "db sync", &["long.py is unknown", "16 MB", "lying.py is unknown"]);
}

#[test]
fn a_task_archive_that_is_a_bomb_is_refused() {
    let project = Project::new(&[("set/a.json", &task("a").to_string())]);
    let files = ["a.json", "b.json", "c.json", "d.json", "e.json"];
    project.write("set/b.zip", archive(&files.map(|name| (name, "[]", Some(4_000_000_000)))));
    assert_refuses(&project, "eval score set", &["b.zip", "limit of 16 GB", "EM@1"]);

    let endless = format!("[{}, \"{}", task("a"), "x".repeat(40 << 20));
    project.write("c.zip", archive(&[("long.json", &endless, None)]));
    assert_refuses(&project, "eval score c.zip", &["long.json", "limit of 32 MB", "EM@1"]);
}

#[test]
fn a_history_that_is_a_bomb_is_skipped() {
    let mut project = Project::new(&[]);
    project.variables.push(("VERSICODE_HISTORIES", project.path("team").into()));
    // One attribute, whose type is `type[type[...]]`.
    let nested = |depth| [&b"\x01\x01a\x01\x00\x01\x04"[..], &vec![4; depth], &[0; 3]].concat();
    project.write("team/sound.history", history(&nested(50)));
    project.write("team/deep.history", history(&nested(1 << 20)));
    project.write("team/wide.history", history(&vec![0; 20 << 20]));
    let said = ["deep.history: it is not", "wide.history: it unpacks to more than the limit"];
    assert_refuses(&project, "db list", &said);
    fs::remove_file(project.path("team/deep.history")).unwrap();
    assert!(!project.run("db list").1.contains("sound.history"));
}

#[test]
fn scoring_takes_no_more_memory_for_more_tasks() {
    let mut long = task("a");
    long["source"] = json!("x".repeat(200 << 10));
    let project = Project::new(&[]);
    let peak = |name: &str, text: String| {
        project.write(name, text);
        let (output, peak) = measure(&project, &format!("eval score {name}"));
        assert!(output.contains("EM@1") && !output.contains("bad record"), "{output}");
        peak
    };
    let few = peak("few.json", long.to_string());
    let records = vec![long.to_string(); 200];
    let document = format!(r#"{{"data": [{}]}}"#, records.join(","));
    // Each has 40 MB.
    for many in [peak("many.jsonl", records.join("\n")), peak("many.json", document)] {
        assert!(many < few + 20, "{few} MB became {many} MB");
    }
}
