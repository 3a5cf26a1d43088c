//! `db sync` and the store, with tiny wheels in a local folder for an index.

use std::io::{Cursor, Write};
use std::os::unix::fs::PermissionsExt;
use std::{env, fs};

use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::project::Project;

const CODE: &str = "import gadget\ngadget.old\ngadget.middle\ngadget.new\n";
const FINDINGS: [&str; 2] = ["a.py:2 removed", "a.py:4 not-yet-added"];

/// Lists and copies the wheels in the folder that pip would be given, and logs each call.
const STAND_IN_PIP: &str = r#"#!/bin/sh
echo "$*" >> "$PIP_FIND_LINKS/log"
for last; do
  case $before in --dest) destination=$last ;; --log) log=$last ;; esac
  before=$last
done
missing() { echo "ERROR: No matching distribution found for $1" >&2; exit 1; }
case $1 in
  index)
    [ -z "$log" ] || ls "$PIP_FIND_LINKS/$last"-* > "$log" || missing "$last"
    echo "Available versions: $(ls "$PIP_FIND_LINKS" | grep "^$last-" | cut -d- -f2 | tr '\n' ,)" ;;
  download)
    for pin; do
      case $pin in *==*)
        cp "$PIP_FIND_LINKS/${pin%==*}-${pin#*==}"-*.whl "$destination" || missing "$pin" ;;
      esac
    done ;;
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
    project.write("b.py", "import absent, escaping");
    publish(&project, "escaping", "1", "py3-none-any", ("../out.py", ""));
    let (status, output) = project.run("db sync");
    assert_eq!(status, 2);
    assert!(output.contains("absent==1: the index has no such library"), "{output}");
    assert!(output.contains("leads out"), "{output}");
    project.write("b.py", "");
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
    project.write("bin/pip", STAND_IN_PIP.replace("index)", "index) exit 1"));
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
        assert!(output.contains("the index has no such release"), "{installer}: {output}");
        let (_, output) = project.run("db sync --pin absent==9");
        assert!(output.contains("the index has no such library"), "{installer}: {output}");
    }
}

fn publish_plain(project: &Project, name: &str, version: &str, module: &str) {
    publish(project, name, version, "py3-none-any", (&format!("{module}.py"), "def kept(): 0"));
}

/// Each pin as `name: releases`.
fn read_by(project: &Project, arguments: &str) -> Vec<String> {
    let describe = |pin: &serde_json::Value| format!("{}: {}", pin["name"], pin["read"]);
    let all = project.json(arguments);
    all.as_array().unwrap().iter().map(|pin| describe(pin).replace('"', "")).collect()
}

#[test]
fn other_releases_are_fetched_only_for_a_finding() {
    let project = with_stand_in("acme==2.0");
    project.write("a.py", "import gadget\ngadget.middle()\nif hasattr(gadget, 'new'): gadget.new");
    assert_eq!(read_by(&project, "db sync"), ["acme: [2.0]"]);
    assert_eq!(calls(&project).lines().count(), 1);
    project.write("a.py", CODE);
    assert_eq!(read_by(&project, "db sync"), ["acme: [1.0,3.0]"]);

    let project = with_stand_in("acme==2.0");
    project.write("a.py", "import gadget");
    assert_eq!(read_by(&project, "db sync --history"), ["acme: [2.0,1.0,3.0]"]);
}

#[test]
fn other_releases_confirm_what_one_cannot_prove() {
    let project = with_stand_in("shop==2");
    for (version, method) in [("1", "old"), ("2", "new")] {
        let code = format!("class Cart:\n    def {method}(self): 0");
        publish(&project, "shop", version, "py3-none-any", ("shop.py", &code));
    }
    // A subclass might have the method, so the pinned release alone gives no finding.
    project.write("a.py", "import shop\ndef pay(cart: shop.Cart):\n    cart.old()");
    assert_eq!(project.findings("check --sync"), ["a.py:3 removed"]);
}

#[test]
fn only_what_the_code_imports_is_fetched_whatever_its_name() {
    let project = with_stand_in("beautifulstew4==1\nidle==1\nnamed==1\nzebra==1");
    for (name, module) in
        [("beautifulstew4", "bs4"), ("idle", "idle"), ("named", "named"), ("zebra", "horse")]
    {
        publish_plain(&project, name, "1", module);
    }
    project.write("own.py", "");
    project.write("a.py", "import os, own, named\nfrom bs4 import kept");
    assert_eq!(read_by(&project, "db sync"), ["beautifulstew4: [1]", "named: [1]"]);
    assert_eq!(calls(&project).lines().count(), 1, "one start of pip gets both");
    assert!(project.run("db sync").1.contains("Skipped 2 pins"));

    project.write("a.py", "import horse\nhorse.invented");
    assert_eq!(project.findings("check --sync"), ["a.py:2 unknown-api"]);
    assert_eq!(read_by(&project, "db sync --all").len(), 4);
}

#[test]
fn a_pin_that_adds_a_module_to_another_package_is_found() {
    let project = with_stand_in("host==1\nvisitor==1");
    publish_plain(&project, "host", "1", "host/__init__");
    publish_plain(&project, "visitor", "1", "host/guest");
    project.write("a.py", "from host.guest import kept\nfrom host.guest import invented");
    assert_eq!(project.findings("check --sync"), ["a.py:2 unknown-api"]);
}

#[test]
fn without_any_code_the_pins_are_synced() {
    let project = with_stand_in("acme==2.0");
    fs::remove_file(project.path("a.py")).unwrap();
    assert_eq!(read_by(&project, "db sync"), ["acme: [2.0]"]);
}

#[test]
fn check_syncs_when_the_user_says_so_and_never_for_a_repository() {
    let mut project = with_stand_in("acme==2.0");
    project.variables.push(("VERSICODE_OFFLINE", "0".into()));
    for (name, heading) in [("versicode.toml", ""), ("pyproject.toml", "[tool.versicode]\n")] {
        project.write(name, format!("{heading}sync = true"));
        let (status, output) = project.run("check");
        assert!(status == 2 && output.contains("only your own settings"), "{output}");
        fs::remove_file(project.path(name)).unwrap();
    }
    project.write("here/versicode/versicode.toml", "sync = true");
    let mut relative = project.command("check a.py");
    relative.env("XDG_CONFIG_HOME", "here").env("HOME", project.path(".cache")).output().unwrap();
    fs::remove_dir_all(project.path("here")).unwrap();

    project.write(".cache/config/versicode/versicode.toml", "sync = true");
    assert_eq!(project.findings("check --no-sync"), [""; 0]);
    project.command("check").env("VERSICODE_OFFLINE", "1").output().unwrap();
    assert_eq!(calls(&project), "");
    assert_eq!(project.findings("check"), FINDINGS);

    project.write(".cache/config/versicode/versicode.toml", "sync = 'yes'");
    let (status, output) = project.run("check");
    assert!(status == 2 && output.contains("cannot read your settings"), "{output}");
}

#[test]
fn a_failed_sync_does_not_stop_a_check() {
    let project = with_stand_in("acme==9\nnumpy==1.26.4");
    project.write("a.py", "import acme, numpy\nnumpy.float");
    let (status, output) = project.run("check --sync");
    assert!(status == 1 && output.contains("1 error"), "{output}");
    assert_eq!(output.matches("cannot sync acme==9: the index has no such release").count(), 1);
}

#[test]
fn code_on_standard_input_is_synced_for_and_checked() {
    let project = with_stand_in("acme==2.0");
    let code = fs::File::open(project.path("a.py")).unwrap();
    let output =
        project.command("check --sync --stdin-filename b.py").stdin(code).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("2 errors"), "{output:?}");
}

#[test]
fn another_release_than_the_one_asked_for_is_refused() {
    let project = with_stand_in("acme==2.0");
    let wheel = |version| project.path(&format!("index/acme-{version}-py3-none-any.whl"));
    fs::copy(wheel("1.0"), wheel("2.0")).unwrap();
    let (status, output) = project.run("db sync");
    assert!(status == 2 && output.contains("gave acme 1.0 instead"), "{output}");
    assert_eq!(project.run("db list acme").0, 2);
}

#[test]
fn an_unpacked_download_in_the_cache_is_still_used() {
    let mut project = with_stand_in("old==1");
    let folder = ".cache/downloads/old-1-3.9-x86_64-manylinux_2_36";
    project.write(&format!("{folder}/old.py"), "def kept(): 0");
    project.write(&format!("{folder}/old-1.dist-info/METADATA"), "Name: old\nVersion: 1");
    project.write(&format!("{folder}/old-1.dist-info/RECORD"), "old.py,,");
    project.write("a.py", "import old\nold.kept");
    assert_eq!(read_by(&project, "db sync"), ["old: [1]"]);
    let release = "{ version = '1', python = '3.9', date = '2024-01-01' }";
    project.write("team/libraries.toml", format!("[old]\nreleases = [{release}]"));
    project.variables.push(("VERSICODE_HISTORIES", project.path("team/histories").into()));
    assert_eq!(project.json("db build --data team")[0]["mined"], 1);
    assert!(!calls(&project).contains("download"));
}

fn assert_prereleases_are_synced(project: &Project) {
    for (version, name) in [("0.1b0", "old"), ("0.2b0", "middle"), ("0.3b0", "new")] {
        publish(project, "beta", version, "py3-none-any", ("beta.py", &format!("def {name}(): 0")));
    }
    project.write("a.py", CODE.replace("gadget", "beta"));
    project.write("requirements.txt", "beta==0.2b0");
    assert_eq!(project.findings("check --sync"), FINDINGS);
    project.write("requirements.txt", "beta");
    assert_eq!(project.findings("check --sync"), ["a.py:2 removed", "a.py:3 removed"]);
}

#[test]
fn a_library_may_have_only_prereleases() {
    assert_prereleases_are_synced(&with_stand_in(""));
}

#[test]
#[ignore = "needs pip and uv on PATH"]
fn a_library_may_have_only_prereleases_with_real_installers() {
    for installer in ["pip", "uv"] {
        assert_prereleases_are_synced(&with_index("", installer, "py3-none-any"));
    }
}

#[test]
#[ignore = "needs uv on PATH"]
fn the_users_uv_settings_give_the_index_and_not_the_release_with_real_installers() {
    let mut project = with_index("acme>=2,<3", "uv", "py3-none-any");
    project.variables.retain(|(name, _)| !name.starts_with("UV_") || *name == "UV_CACHE_DIR");
    let settings = "\
no-index = true
override-dependencies = ['acme==1.0']
constraint-dependencies = ['acme<2']
no-binary = true
[pip]
find-links = ['../../../index']
generate-hashes = true
require-hashes = true
output-file = 'elsewhere.txt'
";
    project.write(".cache/config/uv/uv.toml", settings);
    assert_eq!(read_by(&project, "db sync"), ["acme: [2.0,1.0,3.0]"]);
    assert_eq!(project.findings("check"), FINDINGS);
    let kept = fs::read_dir(project.path(".cache/downloads")).unwrap().flatten();
    assert_eq!(Vec::from_iter(kept.map(|entry| entry.file_name())), [".lock"]);
    assert!(!project.path(".cache/uv/archive-v0").exists());
}
