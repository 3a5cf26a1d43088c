//! Releases that have only an sdist. Whether code runs is up to the real pip and uv, so these tests
//! need both.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::{fs, thread};

use flate2::Compression;
use flate2::write::GzEncoder;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::project::Project;
use crate::sync::with_index;

const METADATA: (&str, &str) =
    ("PKG-INFO", "Metadata-Version: 1.1\nName: old-school\nVersion: 1\n");
const ARCHIVE: &str = "index/old-school-1.tar.gz";
const KEPT: &str = "def kept(): 0";

fn tar_header(name: &str, size: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    // The usual setter refuses a path that leads out.
    let name = format!("old-school-1/{name}");
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_size(size);
    header.set_mode(0o644);
    header.set_cksum();
    header
}

fn tar(files: &[(&str, &str)], more: &[tar::Header]) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (name, text) in files.iter().chain([&METADATA]) {
        archive.append(&tar_header(name, text.len() as u64), text.as_bytes()).unwrap();
    }
    for header in more {
        archive.append(header, &[][..]).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

fn with_sdist(installer: &str, files: &[(&str, &str)], code: &str) -> Project {
    let project = with_index("old-school==1", installer, "py3-none-any");
    project.write(ARCHIVE, tar(files, &[]));
    project.write("a.py", code);
    project
}

/// Makes the index a server on this machine, which has only that one archive.
fn serve(project: &mut Project) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let index = format!("http://{}/simple", listener.local_addr().unwrap());
    let archive = fs::read(project.path(ARCHIVE)).unwrap();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: String = lines.take_while(|line| !line.is_empty()).collect();
            let (kind, body) = match request.contains(".tar.gz") {
                true => ("application/octet-stream", &archive[..]),
                false => ("text/html", &br#"<a href="/old-school-1.tar.gz">it</a>"#[..]),
            };
            let head = format!(
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: {kind}\r\n\
                 Content-Length: {}\r\n\r\n",
                body.len()
            );
            let _ = stream.write_all(&[head.as_bytes(), body].concat());
        }
    });
    project.write("uv.toml", format!("index-url = '{index}'"));
    fs::remove_file(project.path(ARCHIVE)).unwrap();
    project.variables.retain(|(name, _)| !matches!(*name, "PIP_NO_INDEX" | "UV_OFFLINE"));
    project.variables.push(("PIP_INDEX_URL", index.into()));
}

#[test]
#[ignore = "needs pip and uv on PATH"]
fn an_sdist_is_read_and_never_run_with_real_installers() {
    for (installer, is_served) in [("pip", false), ("pip", true), ("uv", false), ("uv", true)] {
        let marks = tempfile::tempdir().unwrap();
        let trap = format!("open({:?}, 'w').write('ran')\n", marks.path().join("ran"));
        // With no build requirements, nothing but our care keeps the backend from running.
        let backend = "[build-system]\nrequires = []\nbuild-backend = 'own'\nbackend-path = ['.']";
        let files = [
            ("setup.py", &*trap),
            ("own.py", &trap),
            ("pyproject.toml", backend),
            ("lib/old_school.egg-info/top_level.txt", "relic\n"),
            ("lib/relic/__init__.py", &trap),
            ("lib/relic/tools.py", KEPT),
        ];
        let code = "from relic.tools import kept\nfrom relic.tools import invented";
        let mut project = with_sdist(installer, &files, code);
        if is_served {
            project.write("requirements.txt", "old-school>=1");
            serve(&mut project);
        }
        let (status, output) = project.run("db sync");
        assert_eq!(status, 0, "{installer}: {output}");
        assert_eq!(project.findings("check"), ["a.py:2 unknown-api"], "{installer}");
        assert!(!marks.path().join("ran").exists(), "{installer}");
        assert_eq!(fs::read_dir(project.path(".cache/downloads")).unwrap().count(), 1);
    }
}

#[test]
#[ignore = "needs uv on PATH"]
fn no_name_is_absent_that_a_build_may_add_with_real_installers() {
    let code = "\
import old_school.made
from old_school import also_made
from old_school.tools import invented
";
    let plain = "from setuptools import setup\nsetup(long_description=open('README').read())";
    for (build, is_plain) in [
        (("setup.py", plain), true),
        (("setup.py", "open('/dev/null', 'w').write('built')"), true),
        (("pyproject.toml", "[build-system]\nrequires = ['flit_core>=3']"), true),
        (("setup.py", "open('old_school/made.py', 'w').write('')"), false),
        (("setup.py", "import helper"), false),
        (("setup.py", "import os\nos.system('make')"), false),
        (("setup.py", "setup(cmdclass={})"), false),
        (("pyproject.toml", "[build-system]\nrequires = ['maturin']"), false),
        (("pyproject.toml", "[tool.hatch.build.hooks.custom]"), false),
        (("speedups.c", ""), false),
    ] {
        let files = [build, ("src/old_school/__init__.py", ""), ("src/old_school/tools.py", KEPT)];
        let mut found = with_sdist("uv", &files, code).findings("check --sync");
        found.retain(|one| !one.ends_with("no-data"));
        let lines = if is_plain { 1..=3 } else { 3..=3 };
        assert_eq!(
            found,
            Vec::from_iter(lines.map(|at| format!("a.py:{at} unknown-api"))),
            "{build:?}"
        );
    }
}

#[test]
#[ignore = "needs uv on PATH"]
fn a_zip_file_and_a_lone_module_are_read_with_real_installers() {
    let project = with_index("old-school==1", "uv", "py3-none-any");
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [METADATA, ("setup.py", ""), ("relic.py", KEPT), ("tests/test_it.py", "")] {
        archive.start_file(format!("old-school-1/{name}"), SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    project.write("index/old_school-1.zip", archive.finish().unwrap().into_inner());
    project.write("a.py", "import relic\nrelic.kept()\nrelic.invented()");
    assert_eq!(project.findings("check --sync"), ["a.py:3 unknown-api"]);
    assert_eq!(project.json("db list relic")[0]["releases"][0]["import_names"][0], "relic");
}

#[test]
#[ignore = "needs uv on PATH"]
fn a_bad_sdist_is_refused_with_real_installers() {
    let files = [("old_school.py", KEPT)];
    let mut long_name = tar_header("name", 1 << 30);
    long_name.set_entry_type(tar::EntryType::GNULongName);
    long_name.set_cksum();
    for (archive, cause) in [
        (tar(&files, &[tar_header("../../out.py", 0)]), "leads out"),
        (tar(&files, &[tar_header("huge.py", 2 << 30)]), "limit of 1 GB"),
        (tar(&files, &[tar_header("huge.bin", 5 << 30)]), "limit of 4 GB"),
        (tar(&files, &[long_name]), "cannot read its sdist"),
        (b"no archive".to_vec(), "cannot read its sdist"),
        (tar(&[("README", "")], &[]), "does not show which modules"),
    ] {
        let project = with_sdist("uv", &files, "import old_school");
        project.write(ARCHIVE, archive);
        let (status, output) = project.run("db sync");
        assert!(status == 2 && output.contains(cause), "{cause}: {output}");
    }
}

#[test]
#[ignore = "needs uv on PATH"]
fn a_link_in_an_sdist_is_not_followed_with_real_installers() {
    let project = with_sdist("uv", &[], "from old_school.linked import anything");
    let mut link = tar_header("old_school/linked.py", 0);
    link.set_entry_type(tar::EntryType::Symlink);
    link.set_link_name(project.path("a.py")).unwrap();
    link.set_cksum();
    project.write(ARCHIVE, tar(&[("old_school/__init__.py", "")], &[link]));
    let (status, output) = project.run("check --sync");
    assert!(status == 0 && output.contains("linked.py is unknown, since it is a link"), "{output}");
}
