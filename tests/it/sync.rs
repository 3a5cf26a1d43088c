//! `db sync` and the store, with tiny wheels in a local folder for an index.

use std::io::{Cursor, Write};
use std::os::unix::fs::PermissionsExt;
use std::{env, fs};

use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::editor::{Editor, uri};
use crate::project::Project;

const CODE: &str = "import gadget\ngadget.old\ngadget.middle\ngadget.new\n";
const FINDINGS: [&str; 2] = ["a.py:2 removed", "a.py:4 not-yet-added"];

/// Lists and copies the wheels in the folder that pip would be given, and logs each call.
const STAND_IN_PIP: &str = r#"#!/bin/sh
echo "$*" >> "$PIP_FIND_LINKS/log"
for last; do [ "$before" = --dest ] && destination=$last; before=$last; done
case $1 in
  index) echo "Available versions: $(ls "$PIP_FIND_LINKS" | grep "^$last-" | cut -d- -f2 | tr '\n' ,)" ;;
  download) cp "$PIP_FIND_LINKS/${last%==*}-${last#*==}"-*.whl "$destination" ;;
esac
"#;

pub(crate) fn publish(project: &Project, name: &str, version: &str, tag: &str, file: (&str, &str)) {
    publish_with(project, [name, version, tag], "", &[file]);
}

/// `headers` are more lines of the wheel's metadata.
pub(crate) fn publish_with(
    project: &Project,
    [name, version, tag]: [&str; 3],
    headers: &str,
    files: &[(&str, &str)],
) {
    let info = format!("{name}-{version}.dist-info");
    let metadata = format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{headers}");
    let wheel = format!("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n");
    let mut files = Vec::from_iter(files.iter().map(|&(name, text)| (name.into(), text.into())));
    files.extend([(format!("{info}/METADATA"), metadata), (format!("{info}/WHEEL"), wheel)]);
    let record: String = files.iter().map(|(name, _)| format!("{name},,\n")).collect();
    files.push((format!("{info}/RECORD"), format!("{record}{info}/RECORD,,\n")));
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    let bytes = archive.finish().unwrap().into_inner();
    project.write(&format!("index/{name}-{version}-{tag}.whl"), bytes);
}

/// A project whose index has three releases of `acme`, which gives `gadget`.
pub(crate) fn with_index(pins: &str, installer: &str, tag: &str) -> Project {
    let mut project = Project::new(&[("requirements.txt", pins), ("a.py", CODE)]);
    for (version, name) in [("1.0", "old"), ("2.0", "middle"), ("3.0", "new")] {
        publish(
            &project,
            "acme",
            version,
            tag,
            ("gadget/__init__.py", &format!("def {name}(): 0")),
        );
    }
    project.write("uv.toml", "no-index = true");
    project.variables = vec![
        ("VERSICODE_INSTALLER", installer.into()),
        ("PIP_NO_INDEX", "1".into()),
        ("PIP_FIND_LINKS", project.path("index").into()),
        ("UV_CONFIG_FILE", project.path("uv.toml").into()),
        ("UV_OFFLINE", "1".into()),
        ("UV_FIND_LINKS", project.path("index").into()),
        ("UV_CACHE_DIR", project.path(".cache/uv").into()),
    ];
    project
}

pub(crate) fn with_stand_in(pins: &str) -> Project {
    let mut project = with_index(pins, "pip", "py3-none-any");
    project.write("bin/pip", STAND_IN_PIP);
    fs::set_permissions(project.path("bin/pip"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", project.path("bin").display(), env::var("PATH").unwrap());
    project.variables.push(("PATH", path.into()));
    project
}

pub(crate) fn calls(project: &Project) -> String {
    fs::read_to_string(project.path("index/log")).unwrap_or_default()
}

fn stored(project: &Project, name: &str) -> std::path::PathBuf {
    let generation = fs::read_dir(project.path(".cache/read")).unwrap().next().unwrap();
    generation.unwrap().path().join("synced/acme").join(name)
}

#[test]
fn a_sync_dates_the_changes_and_is_not_repeated() {
    let project = with_stand_in("--index-url https://example.org/simple\nacme==2.0\nnumpy==1.26.2");
    assert_eq!(project.json("db sync")[0]["read"], json!(["2.0", "1.0", "3.0"]));
    assert_eq!(project.findings("check"), FINDINGS);
    assert_eq!(project.json("db list acme")[0]["releases"][2]["source"], "synced");
    assert_eq!(project.json("db list Gadget")[0]["name"], "acme");
    let first = calls(&project);
    assert!(!first.contains("example.org") && !first.contains("numpy"), "{first}");
    assert_eq!(project.run("db sync").0, 0);
    assert_eq!(calls(&project), first);
}

#[test]
fn a_range_is_trusted_only_once_it_was_synced() {
    let project = with_stand_in("acme==2.0");
    project.run("db sync");
    publish(&project, "acme", "3.1", "py3-none-any", ("gadget.py", "def newer(): 0"));
    project.write("requirements.txt", "acme>=3");
    project.write("a.py", "import gadget\ngadget.newer");
    assert_eq!(project.findings("check"), ["requirements.txt:1 no-data"]);
    project.run("db sync");
    assert_eq!(project.findings("check"), ["a.py:2 outside-range"]);
}

#[test]
fn one_library_that_cannot_be_had_does_not_stop_the_others() {
    let project = with_stand_in("absent==1\nacme==2.0\nescaping==1");
    publish(&project, "escaping", "1", "py3-none-any", ("../out.py", ""));
    let (status, output) = project.run("db sync");
    assert_eq!(status, 2);
    assert!(output.contains("cannot sync absent==1") && output.contains("leads out"), "{output}");
    assert_eq!(project.findings("check"), FINDINGS);
}

#[test]
fn a_damaged_or_newer_file_is_skipped_and_then_made_again() {
    let project = with_stand_in("acme==2.0");
    project.run("db sync");
    let path = stored(&project, "2.0.history");
    let mut flipped = fs::read(&path).unwrap();
    let in_last_block = flipped.len() - 36;
    flipped[in_last_block] ^= 1;
    let newer = [&b"versicode-history 99.0.0\n"[..], &[0; 64]].concat();
    for (bytes, cause) in [(flipped, "damaged"), (Vec::new(), "damaged"), (newer, "format 99")] {
        fs::write(&path, bytes).unwrap();
        let (status, output) = project.run("check");
        assert!(
            status == 0 && output.contains("2.0.history") && output.contains(cause),
            "{output}"
        );
        assert_eq!(project.run("db sync").0, 0);
        assert_eq!(project.findings("check"), FINDINGS);
    }
}

#[test]
fn two_syncs_may_run_at_once() {
    let project = with_stand_in("acme==2.0");
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!(project.run("db sync").0, 0));
        }
    });
    assert_eq!(project.findings("check"), FINDINGS);
}

#[test]
fn a_shared_folder_supplies_histories() {
    let mut project = Project::new(&[("requirements.txt", "acme==1.26.4")]);
    // Any built history serves, under the name that the folder gives it.
    project.write("team/acme.history", include_bytes!("../../data/histories/numpy.history"));
    project.variables.push(("VERSICODE_HISTORIES", project.path("team").into()));
    assert_eq!(project.json("db list acme")[0]["releases"][0]["source"], "shared");
    assert_eq!(project.json("pins")["pins"][0]["data"], "exact");
}

#[test]
fn the_editor_offers_a_sync_or_does_it_unasked() {
    for is_automatic in [false, true] {
        let project = with_stand_in("acme==2.0");
        publish(&project, "acme", "2.0", "py3-none-any", ("acme.py", "def middle(): 0"));
        let options = json!({"initializationOptions": {"autoSync": is_automatic}});
        let (mut editor, pins) =
            (Editor::start(&project, options), uri(&project, "requirements.txt"));
        editor.open(&uri(&project, "b.py"), "python", "import acme\nacme.invented");
        editor.expect(&pins, &["0:0 no-data"]);
        if !is_automatic {
            let range = editor.pushed[&pins][0]["range"].clone();
            let asked = json!({"textDocument": {"uri": pins}, "range": range,
                "context": {"diagnostics": []}});
            let actions = editor.request("textDocument/codeAction", asked);
            assert_eq!(calls(&project), "");
            editor.request("workspace/executeCommand", actions[0]["command"].clone());
        }
        editor.expect(&uri(&project, "b.py"), &["1:5 unknown-api"]);
        editor.expect(&pins, &[]);
    }
}

#[test]
#[ignore = "needs pip and uv on PATH"]
fn wheels_for_another_python_are_synced_with_real_installers() {
    for installer in ["pip", "uv"] {
        let project = with_index("acme>=1,<3", installer, "cp38-cp38-manylinux2014_x86_64");
        let (status, output) = project.run("db sync");
        assert_eq!(status, 0, "{installer}: {output}");
        assert_eq!(project.findings("check --pin acme==2.0"), FINDINGS, "{installer}");
    }
}

#[test]
fn what_a_killed_sync_left_is_removed_unless_another_is_running() {
    let project = with_stand_in("acme==2.0");
    let left = ".cache/downloads/.partial-killed/half.whl";
    project.write(left, "");
    let running = fs::File::create(project.path(".cache/downloads/.lock")).unwrap();
    running.lock_shared().unwrap();
    assert_eq!(project.run("db sync").0, 0);
    assert!(project.path(left).exists());

    running.unlock().unwrap();
    publish(&project, "acme", "4.0", "py3-none-any", ("gadget.py", ""));
    project.write("requirements.txt", "acme==4.0");
    assert_eq!(project.run("db sync").0, 0);
    assert!(!project.path(left).exists());
}

#[test]
fn an_installer_that_cannot_work_is_not_taken_for_an_empty_index() {
    for pin in ["acme>=1", "acme==2.0"] {
        let project = with_stand_in(pin);
        project.write("bin/pip", "#!/bin/sh\n[ $1 = --version ] || { echo bad.conf >&2; exit 2; }");
        let (status, output) = project.run("db sync");
        assert!(status == 2 && output.contains("bad.conf"), "{output}");
        assert!(!output.contains("no wheel") && !output.contains("no release"), "{output}");
    }
}

#[test]
fn a_pip_that_cannot_list_releases_still_fetches_an_exact_pin() {
    let project = with_stand_in("acme==2.0");
    project.write("bin/pip", STAND_IN_PIP.replace("index) echo", "index) exit 1; echo"));
    let (status, output) = project.run("db sync");
    assert!(status == 0 && output.contains("cannot list the other releases"), "{output}");
    project.write("bin/pip", STAND_IN_PIP);
    assert_eq!(project.json("db sync")[0]["read"], json!(["1.0", "3.0"]));
}

#[test]
#[ignore = "needs pip and uv on PATH"]
fn settings_for_the_users_own_environment_do_not_count_with_real_installers() {
    for installer in ["pip", "uv"] {
        let mut project = with_index("acme>=2,<3", installer, "cp312-cp312-linux_x86_64");
        project.write("other.list", "acme==1.0");
        project.write("pip.conf", "[global]\nquiet = 1\nrequire-virtualenv = true");
        let lists = ["PIP_CONSTRAINT", "UV_CONSTRAINT", "UV_OVERRIDE", "UV_EXCLUDE"];
        project.variables.extend(lists.map(|name| (name, project.path("other.list").into())));
        project.variables.push(("PIP_CONFIG_FILE", project.path("pip.conf").into()));
        project.variables.push(("UV_PYTHON", "3.99".into()));
        let (status, output) = project.run("db sync");
        assert_eq!(status, 0, "{installer}: {output}");
        assert_eq!(project.findings("check"), FINDINGS, "{installer}");
        let (_, output) = project.run("db sync --pin acme>=9");
        assert!(output.contains("the index has no release that fits"), "{installer}: {output}");
        let (_, output) = project.run("db sync --pin acme==9");
        assert!(output.contains("found no wheel"), "{installer}: {output}");
    }
}
