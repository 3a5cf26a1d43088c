//! The `layout` keys of libraries.toml, on made-up libraries.

use crate::project::Project;
use crate::sync::{publish_with, with_stand_in};

type Files<'a> = &'a [(&'a str, &'a str)];

/// Builds the histories of these releases, each given as its library, version, metadata and files.
fn built(layouts: &str, releases: &[(&str, &str, &str, Files)]) -> Project {
    let mut project = with_stand_in("");
    let mut recipes = String::new();
    for library in releases.chunk_by(|a, b| a.0 == b.0) {
        recipes += &format!("[{}]\nreleases = [\n", library[0].0);
        for (name, version, headers, files) in library {
            publish_with(&project, [name, version, "py3-none-any"], headers, files);
            recipes +=
                &format!("{{ version = '{version}', python = '3.9', date = '2024-01-01' }},");
        }
        recipes += "]\n";
    }
    project.write("team/libraries.toml", recipes + layouts);
    project.variables.push(("VERSICODE_HISTORIES", project.path("team/histories").into()));
    let (status, output) = project.run("db build --data team");
    assert_eq!(status, 0, "{output}");
    project
}

/// A project with these files, and a history of `flow` 2.0, whose top level is open.
pub(crate) fn with_open_library(files: Files) -> Project {
    let open = [("flow/__init__.py", "globals()[input()] = 1")];
    let project = built("", &[("flow", "2.0", "", &open)]);
    for (name, text) in files {
        project.write(name, text);
    }
    project
}

/// Each line's comment is the rule that it breaks under these pins.
#[track_caller]
fn assert_findings(project: &Project, pins: &str, code: &str) {
    project.write("requirements.txt", pins);
    project.write("a.py", code);
    let marked = (1..).zip(code.lines()).filter_map(|(number, line)| {
        line.split_once("# ").map(|(_, rule)| format!("a.py:{number} {rule}"))
    });
    let mut found = project.findings("check");
    found.retain(|finding| finding.starts_with("a.py"));
    assert_eq!(found, marked.collect::<Vec<_>>());
}

const FILLED_BY_C: &str = "
from typing import TYPE_CHECKING
from flint import _core
if TYPE_CHECKING:
    from flint._functions import *
for name in dir(_core.functions):
    globals()[name] = getattr(_core.functions, name)
class Array(_core.Base):
    def show(self): print(self)
";

const COMPILED_LAYOUT: &str = "
[[flint.layout.closed]]
modules = ['flint']
classes = ['flint._core:Base']
binaries = ['flint/lib/libflint.{so,dylib}']
may-have = ['gpu']
";

fn flint<'a>(functions: &'a str, binary: (&'a str, &'a str)) -> [(&'a str, &'a str); 5] {
    [
        ("flint/__init__.py", FILLED_BY_C),
        ("flint/_core.so", ""),
        ("flint/_core.pyi", "class Base:\n    def add(self): ..."),
        ("flint/_functions.pyi", functions),
        binary,
    ]
}

#[test]
fn a_name_that_neither_sources_nor_binaries_spell_is_absent() {
    let old = flint("def solve(): ...", ("flint/lib/libflint.so", "\0solve\0"));
    let binary = "\0ones\0undeclared\0flint._core.Size\0re_solve\0cannot solve\0";
    let new = flint("def ones(): ...", ("flint/lib/libflint.dylib", binary));
    let project = built(COMPILED_LAYOUT, &[("flint", "1.0", "", &old), ("flint", "2.0", "", &new)]);
    let code = "import flint, flint.gpu
flint.ones(), flint.undeclared, flint.Size, flint.gpu.count()
flint.Array().add(), flint.Array().undeclared(), flint.Array().show()
def a(): flint.solve()  # removed
def b(): flint.nothing  # unknown-api
def c(): flint.Array().nothing()  # unknown-api
";
    assert_findings(&project, "flint==2.0", code);
    assert_findings(&project, "flint==1.0", "import flint\nflint.ones()  # not-yet-added\n");
    // A mere string is not worth suggesting.
    assert!(project.run("api flint.solvee").1.contains("`solve`"));
    assert!(!project.run("api flint.undeclaredd").1.contains("`undeclared`"));
}

#[test]
fn without_its_binary_a_scope_stays_open() {
    let files = flint("", ("flint/lib/other.so", "\0ones\0"));
    let project = built(COMPILED_LAYOUT, &[("flint", "1.0", "", &files)]);
    assert_findings(&project, "flint==1.0", "import flint\nflint.nothing, flint.Array().nothing()");
}

const GENERATED: &str = "
import sys
from flow._api import compat, maths
from flow.python.loader import Lazy
here = sys.modules[__name__]
__path__.append(compat.__path__[0] + '/..')
setattr(here, 'nets', Lazy('nets', globals()))
setattr(here, 'guesser', Lazy('guesser', globals()))
here.maths.flags = 1
";

const GENERATED_LAYOUT: &str = "
[flow.layout]
served-as = { flow_core = 'flow' }
search-path = { flow = ['flow._api'] }
closed = [{ modules = ['flow', 'flow._api.*'] }]
aliases = [
  { releases = '<2', modules = { 'flow.nets' = 'flow.python.nets' } },
  { releases = '>=2', modules = { 'flow.nets' = 'nets.api' } },
]
";

fn with_flow() -> Project {
    let with_session = format!("{GENERATED}from flow.python.run import Session");
    let loader = "class Lazy:\n    def __init__(self, name, scope): scope[name] = self";
    let old = [
        ("flow/__init__.py", "from flow_core import *"),
        ("flow_core/__init__.py", &with_session),
        ("flow_core/_api/__init__.py", ""),
        ("flow_core/_api/compat/__init__.py", ""),
        ("flow_core/_api/maths.py", "def add(): 0"),
        ("flow_core/python/loader.py", loader),
        ("flow_core/python/nets/__init__.py", "class Builtin: pass"),
        ("flow_core/python/run.py", "class Session: pass"),
    ];
    let new = [
        ("flow/__init__.py", GENERATED),
        ("flow/_api/__init__.py", ""),
        ("flow/_api/compat/__init__.py", "from flow.python.run import Session"),
        ("flow/_api/maths.py", "def add(): 0"),
        ("flow/_api/lite/__init__.py", "class Converter: pass"),
        ("flow/_api/lite/tools.py", "def load(): 0"),
        ("flow/lite/tools/inner.py", ""),
        ("flow/python/loader.py", loader),
        ("flow/python/run.py", "class Session: pass"),
    ];
    let nets = |layers| {
        [("nets/__init__.py", ""), ("nets/api/__init__.py", ""), ("nets/api/layers.py", layers)]
    };
    let releases: [(_, _, _, Files); 4] = [
        ("flow", "1.0", "", &old),
        ("flow", "2.0", "Requires-Dist: nets>=2\n", &new),
        ("nets", "1.0", "", &nets("class Dense: pass\nclass Merge: pass")),
        ("nets", "2.0", "", &nets("class Dense: pass")),
    ];
    built(GENERATED_LAYOUT, &releases)
}

#[test]
fn a_generated_package_is_closed_and_keeps_what_its_code_sets() {
    let project = with_flow();
    let code = "import flow, flow.guesser.tools
from flow.compat import Session
from flow.maths import add, flags
from flow.lite import Converter
from flow.lite.tools import load
flow.compat.Session(), flow.guesser.anything
def a(): flow.Session()  # removed
def b(): from flow.maths import nothing  # unknown-api
def c(): import flow.nothing  # unknown-api
";
    assert_findings(&project, "flow==2.0", code);
    assert_findings(&project, "flow==1.0", "import flow, flow_core\nflow.Session()");
}

#[test]
fn a_module_that_stands_for_another_is_judged_at_that_ones_release() {
    let project = with_flow();
    let code = "import flow, flow.nets as n
from flow import nets
from flow.nets.layers import Dense
def a(): flow.nets.layers.Merge  # removed
def b(): n.layers.Merge  # removed
def c(): nets.layers.Merge  # removed
def d(): from flow.nets.layers import Merge  # removed
";
    assert_findings(&project, "flow==2.0", code);
    assert_findings(&project, "flow==2.0\nnets==1.0", &code.replace("# removed", ""));
    let code = "from flow.nets import Builtin\nfrom flow.nets import Nothing  # unknown-api";
    assert_findings(&project, "flow==1.0", code);
}

#[test]
fn a_lazy_module_keeps_the_names_in_its_tables_and_their_other_endings() {
    let lazy = "
class BertReader: pass
def __getattr__(name):
    if name.endswith(('Reader', 'ReaderFast')):
        return BertReader
    raise AttributeError(name)
";
    let files = [("zoo/__init__.py", lazy), ("zoo/convert.py", "KNOWN = {'OldReader': 1}")];
    let layout = "[[zoo.layout.closed]]
releases = '>=2'
modules = ['zoo']
tables = ['zoo.convert']
endings = { Reader = 'ReaderFast' }
";
    let project = built(layout, &[("zoo", "1.0", "", &files), ("zoo", "2.0", "", &files)]);
    let code = "import zoo\nzoo.BertReaderFast, zoo.OldReader\nzoo.Nothing  # unknown-api";
    assert_findings(&project, "zoo==2.0", code);
    assert_findings(&project, "zoo==1.0", "import zoo\nzoo.Nothing");
}

#[test]
fn an_invalid_pattern_is_an_error() {
    let project = built("", &[("zoo", "1.0", "", &[("zoo/__init__.py", "")])]);
    let recipe = std::fs::read_to_string(project.path("team/libraries.toml")).unwrap();
    project.write("team/libraries.toml", recipe + "layout.closed = [{ modules = ['zoo.{'] }]");
    let (status, output) = project.run("db build --data team --redo");
    assert!(status == 2 && output.contains("its layout has an invalid pattern"), "{output}");
}
