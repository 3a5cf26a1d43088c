//! `db build`, with tiny wheels in a local folder for an index.

use std::fs;
use std::process::Command;

use crate::project::Project;
use crate::sync::{calls, publish, with_index, with_stand_in};

const HISTORY: &str = "team/histories/acme.history";

pub(crate) fn list_releases(project: &mut Project, python: &str, versions: &[&str]) {
    let line =
        |version| format!("{{ version = '{version}', python = '{python}', date = '2024-01-01' }},");
    let lines: String = versions.iter().map(line).collect();
    project.write("team/libraries.toml", format!("[acme]\nreleases = [{lines}]"));
    project.variables.push(("VERSICODE_HISTORIES", project.path("team/histories").into()));
}

#[test]
fn a_build_adds_releases_without_redoing_old_ones_and_gives_the_same_bytes() {
    let mut project = with_stand_in("acme==2.0");
    list_releases(&mut project, "3.9", &["1.0", "2.0"]);
    assert_eq!(project.json("db build --data team")[0]["mined"], 2);
    list_releases(&mut project, "3.9", &["1.0", "2.0", "3.0"]);
    assert_eq!(project.json("db build --data team")[0]["mined"], 1);
    assert_eq!(project.findings("check"), ["a.py:2 removed", "a.py:4 not-yet-added"]);

    let extended = fs::read(project.path(HISTORY)).unwrap();
    assert_eq!(project.json("db build --data team --redo")[0]["mined"], 3);
    assert_eq!(fs::read(project.path(HISTORY)).unwrap(), extended);
    assert_eq!(calls(&project).matches("download ").count(), 3);
}

#[test]
fn a_release_that_cannot_be_had_leaves_the_history_as_it_was() {
    let mut project = with_stand_in("");
    list_releases(&mut project, "3.9", &["1.0"]);
    project.run("db build --data team");
    let before = fs::read(project.path(HISTORY)).unwrap();
    list_releases(&mut project, "3.9", &["1.0", "9.9"]);
    let (status, output) = project.run("db build --data team");
    assert!(status == 2 && output.contains("acme 9.9"), "{output}");
    assert_eq!(fs::read(project.path(HISTORY)).unwrap(), before);
}

pub(crate) fn real_python() -> String {
    let ask = "import sys; print('%d.%d' % sys.version_info[:2], end='')";
    let python = Command::new("python3").args(["-c", ask]).output().unwrap().stdout;
    String::from_utf8(python).unwrap()
}

/// Its names are made at run time, so the reader alone can prove nothing about it.
const DYNAMIC: &str = r#"
import warnings
class Cart:
    def split(self): return [Cart()][0]
for name in map(str, NAMES):
    globals()[name] = 1
    setattr(Cart, name, lambda self: 0)
def __getattr__(name):
    if name[::-1] == "dlo":
        warnings.warn("old is deprecated, use `Cart`", DeprecationWarning)
        return Cart
    raise AttributeError(name)
KNOWN = ["old"]
"#;

#[test]
#[ignore = "needs Python and uv"]
fn names_made_at_run_time_are_probed_with_real_python() {
    let mut project = with_index("acme==5.0", "pip", "py3-none-any");
    for (version, names) in [("4.0", "['early']"), ("5.0", "['late']")] {
        let source = DYNAMIC.replace("NAMES", names);
        publish(&project, "acme", version, "py3-none-any", ("gadget/__init__.py", &source));
    }
    list_releases(&mut project, &real_python(), &["4.0", "5.0"]);
    project.write(
        "team/examples/acme.toml",
        "setup = 'import gadget'\nalways = ['gadget.Cart().split()']",
    );
    project.write(
        "a.py",
        "import gadget\ngadget.early\ngadget.late\ngadget.old\ngadget.Cart().split().early()",
    );

    assert_eq!(project.run("db build --data team").0, 0);
    assert_eq!(project.findings("check"), ["requirements.txt:1 no-data"]);
    let (status, output) = project.run("db build --data team --probe");
    assert_eq!(status, 0, "{output}");
    assert_eq!(
        project.findings("check"),
        ["a.py:2 removed", "a.py:4 deprecated", "a.py:5 removed"]
    );
}

#[test]
#[ignore = "needs Python and uv"]
fn an_inherited_member_is_deprecated_only_where_it_warns_with_real_python() {
    let source = r#"
import warnings
class Base:
    @property
    def size(self):
        """The size.

        .. deprecated:: 5.0
        """
        if isinstance(self, New): warnings.warn("size is deprecated", DeprecationWarning)
class Old(Base): pass
class New(Base): pass
"#;
    let mut project = with_index("acme==5.0", "pip", "py3-none-any");
    publish(&project, "acme", "5.0", "py3-none-any", ("gadget/__init__.py", source));
    list_releases(&mut project, &real_python(), &["5.0"]);
    let examples = "setup = 'import gadget'\nsamples = ['gadget.New()', 'gadget.Old()']";
    project.write("team/examples/acme.toml", examples);
    project.write("a.py", "import gadget\ngadget.New().size\ngadget.Old().size");
    let (status, output) = project.run("db build --data team --probe");
    assert_eq!(status, 0, "{output}");
    assert_eq!(project.findings("check"), ["a.py:2 deprecated"]);
}
