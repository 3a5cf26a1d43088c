//! Libraries that are read from the project's environment.

use serde_json::json;

use crate::editor::{Editor, uri};
use crate::project::Project;

const SITE: &str = ".venv/lib/python3.12/site-packages";
const CODE: (&str, &str) = ("a.py", "import gadget\ngadget.first\ngadget.second\n");
const FIRST: &str = "def first(): pass\n";

pub(crate) fn install(
    project: &Project,
    name: &str,
    version: &str,
    files: &[(&str, &str)],
) -> String {
    let info = format!("{SITE}/{name}-{version}.dist-info");
    project.write(&format!("{info}/METADATA"), format!("Name: {name}\nVersion: {version}\n"));
    let record: String = files.iter().map(|(file, _)| format!("{file},,\n")).collect();
    project.write(&format!("{info}/RECORD"), record);
    files.iter().for_each(|(file, text)| project.write(&format!("{SITE}/{file}"), text));
    info
}

fn install_editable(project: &Project, name: &str, version: &str, redirection: (&str, &str)) {
    let info = install(project, name, version, &[redirection]);
    project.write(&format!("{info}/direct_url.json"), r#"{"dir_info": {"editable": true}}"#);
}

#[test]
fn an_installed_library_is_read_and_never_run() {
    let project = Project::new(&[CODE]);
    let source = format!("open({:?}, 'w')\n{FIRST}", project.path("ran"));
    install(&project, "acme_tools", "1.0", &[("gadget/__init__.py", &source)]);
    assert_eq!(project.findings("check"), ["a.py:3 unknown-api"]);
    assert!(!project.path("ran").exists());
    project.write("requirements.txt", "acme-tools==2.0");
    assert_eq!(project.findings("check"), ["requirements.txt:1 no-data"]);
}

#[test]
fn a_parameter_that_warns_only_if_true_needs_a_true_value() {
    let source = "from warnings import warn
def pay(fast=False, note=None, card=None):
    if fast: warn('old', DeprecationWarning)
    if note: warn('old', DeprecationWarning)
    if card is not None: warn('old', DeprecationWarning)";
    let code = "from gadget import pay
def run(options, on=True):
    pay(fast=True)
    pay(note='x')
    pay(card=False)
    pay(fast=on)
    pay(fast=None, note=False)
    pay(fast=options.fast, note=options.note)";
    let project = Project::new(&[("a.py", code)]);
    install(&project, "acme", "1.0", &[("gadget/__init__.py", source)]);
    assert_eq!(project.findings("check"), [3, 4, 5, 6].map(|n| format!("a.py:{n} deprecated")));
}

#[test]
fn an_editable_library_is_followed_to_its_sources() {
    for form in ["path", "finder", "link"] {
        let project = Project::new(&[CODE, ("lib/gadget/__init__.py", FIRST)]);
        let lib = project.path("lib").display().to_string();
        let mapping = format!("MAPPING = {{'gadget': '{lib}/gadget'}}");
        match form {
            "path" => install_editable(&project, "acme", "1", ("_acme.pth", &lib)),
            "finder" => install_editable(&project, "acme", "1", ("__editable___acme.py", &mapping)),
            _ => {
                project.write(&format!("{SITE}/acme.egg-link"), &lib);
                project.write("lib/acme.egg-info/PKG-INFO", "Name: acme\nVersion: 1");
                project.write("lib/acme.egg-info/top_level.txt", "gadget");
            }
        }
        assert_eq!(project.findings("check a.py"), ["a.py:3 unknown-api"], "{form}");
        project.write("lib/gadget/__init__.py", "def second(): pass\n");
        assert_eq!(project.findings("check a.py"), ["a.py:2 unknown-api"], "{form}");
    }
}

#[test]
fn a_fork_does_not_pose_as_the_release() {
    let fork = ("lib/numpy/__init__.py", "def float(): pass");
    let project = Project::new(&[fork, ("a.py", "import numpy\nnumpy.float")]);
    project.write("requirements.txt", "numpy==1.26.4");
    install_editable(
        &project,
        "numpy",
        "1.26.4",
        ("a.pth", &project.path("lib").to_string_lossy()),
    );
    project.write("other/requirements.txt", "numpy==1.26.4");
    project.write("other/b.py", "import numpy\nnumpy.float");
    assert_eq!(project.findings("check"), ["other/b.py:2 removed"]);
}

#[test]
fn distributions_may_share_a_namespace_or_extend_a_package() {
    let code = "from space.one import second\nfrom space.two import first\nimport host.guest";
    let project = Project::new(&[("a.py", code)]);
    install(&project, "one", "1", &[("space/one/__init__.py", FIRST)]);
    install(&project, "two", "1", &[("space/two/__init__.py", FIRST)]);
    install(&project, "host", "1", &[("host/__init__.py", FIRST)]);
    install(&project, "guest", "1", &[("host/guest/__init__.py", FIRST)]);
    assert_eq!(project.findings("check"), ["a.py:1 unknown-api"]);
}

#[test]
fn a_store_that_cannot_be_written_costs_only_a_note() {
    let project = Project::new(&[CODE, (".cache", "not a folder")]);
    install(&project, "gadget", "1.0", &[("gadget.py", FIRST)]);
    let (status, output) = project.run("check");
    assert!(status == 1 && output.contains("cannot write"), "{output}");
}

#[test]
fn the_server_reads_in_the_background_and_follows_an_editable_library() {
    let project = Project::new(&[("lib/gadget/__init__.py", FIRST)]);
    install_editable(&project, "acme", "1", ("a.pth", &project.path("lib").to_string_lossy()));
    let (mut editor, code) = (Editor::start(&project, json!({})), uri(&project, CODE.0));
    editor.open(&code, "python", CODE.1);
    editor.expect(&code, &[]);
    editor.expect(&code, &["2:7 unknown-api"]);
    project.write("lib/gadget/__init__.py", "def second(): pass\n");
    editor.expect(&code, &["1:7 unknown-api"]);
}

#[test]
fn of_all_direct_urls_only_a_wheel_is_the_release() {
    for (file, wanted) in
        [("main.zip", &[][..]), ("numpy-1.26.4-py3-none-any.whl", &["a.py:2 removed"])]
    {
        let project = Project::new(&[("a.py", "import numpy\nnumpy.float")]);
        let info = install(&project, "numpy", "1.26.4", &[("numpy/__init__.py", "float = 1")]);
        let origin = json!({"url": format!("https://example.org/{file}"), "archive_info": {}});
        project.write(&format!("{info}/direct_url.json"), origin.to_string());
        assert_eq!(project.findings("check"), wanted, "{file}");
    }
}

#[test]
fn an_environment_of_windows_is_read() {
    let at = |name: &str| format!(".conda/Lib/site-packages/{name}");
    let project = Project::new(&[
        CODE,
        (".conda/conda-meta/python-dateutil-2.9.0-0.json", ""),
        (".conda/conda-meta/python-3.9.18-0.json", ""),
        (&at("gadget/__init__.py"), FIRST),
        (&at("acme-2.0.dist-info/METADATA"), "Name: acme\r\nVersion: 2.0\r\n"),
        (&at("acme-2.0.dist-info/RECORD"), "gadget\\__init__.py,,\r\n..\\..\\Scripts\\a.exe,,\r\n"),
        (&at("~cme-1.0.dist-info/top_level.txt"), "gadget"),
    ]);
    assert_eq!(project.findings("check"), ["a.py:3 unknown-api"]);
    let (_, output) = project.run("pins");
    assert!(output.contains("Python: 3.9.18"), "{output}");
}
