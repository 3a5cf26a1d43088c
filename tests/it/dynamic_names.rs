//! Names and members that a library makes at run time, from its wheel to the findings.

use crate::build::{list_releases, real_python};
use crate::project::Project;
use crate::sync::{publish_with, with_index, with_stand_in};

const TAG: &str = "py3-none-any";

/// A project that pins the last of these releases of `acme`, which are numbered from 4.0.
fn mined(releases: &[&[(&str, &str)]], code: &str) -> Project {
    let versions = &["4.0", "5.0"][..releases.len()];
    let mut project = with_stand_in(&format!("acme=={}", versions[releases.len() - 1]));
    for (version, files) in versions.iter().zip(releases) {
        publish_with(&project, ["acme", version, TAG], "", files);
    }
    list_releases(&mut project, "3.9", versions);
    project.write("a.py", code);
    let (status, output) = project.run("db build --data team");
    assert_eq!(status, 0, "{output}");
    project
}

/// The findings in the code, without those on the pins.
fn findings(files: &[(&str, &str)], code: &str) -> Vec<String> {
    let mut findings = mined(&[files], code).findings("check");
    findings.retain(|finding| finding.starts_with("a.py"));
    findings
}

const TOOLS: (&str, &str) = ("gadget/tools.py", "def saw(blade): return blade");

const IMPORTER: (&str, &str) = (
    "gadget/_lazy.py",
    r#"
import importlib, warnings
def importer(package, *, lookup=None, deprecated_lookup=None, fallback=None):
    both = {**(deprecated_lookup or {}), **(lookup or {})}
    def find(name):
        if both and name in both:
            module = importlib.import_module(both[name])
            if name in (deprecated_lookup or {}):
                warnings.warn(f"{name} is deprecated", DeprecationWarning)
            return getattr(module, name)
        if fallback:
            return getattr(importlib.import_module(fallback), name)
        raise AttributeError(name)
    return find
def relative(parent, paths=()):
    names = {path.split(".")[-1]: path for path in paths}
    def __getattr__(name):
        if name in names:
            return getattr(importlib.import_module(names[name].rsplit(".", 1)[0], parent), name)
        raise AttributeError(name)
    __all__ = list(names)
    return __all__, __getattr__
def prefixed(paths):
    names = {"get_" + path for path in paths}
    def find(name):
        if name in names:
            return 1
        raise AttributeError(name)
    return find
"#,
);

fn asking(arguments: &str) -> String {
    format!(
        "from ._lazy import importer\n_find = importer(__package__, {arguments})\n\
        def __getattr__(name): return _find(name)"
    )
}

#[test]
fn a_lazy_name_is_an_alias_and_leaves_its_module_closed() {
    let code = "import gadget\ngadget.saw(1)\ngadget.saw(teeth=1, blade=1)\ngadget.drill";
    for source in [
        &asking("lookup={'saw': 'gadget.tools'}"),
        "from ._lazy import relative\n__all__, __getattr__ = relative(__name__, ['.tools.saw'])",
        "def __getattr__(name):\n if name == 'saw':\n  from .tools import saw\n  return saw\n raise AttributeError",
        "def _saw():\n from .tools import saw\n return saw\n\
        def __getattr__(name):\n if name == 'saw': return _saw()\n raise AttributeError",
        "import importlib\nT = {'saw': 'gadget.tools'}\ndef __getattr__(name):\n \
        if name in T:\n  module = importlib.import_module(T[name])\n  return getattr(module, name)\n \
        raise AttributeError",
    ] {
        let found = findings(&[("gadget/__init__.py", source), TOOLS, IMPORTER], code);
        assert_eq!(found, ["a.py:3 unknown-api", "a.py:4 unknown-api"], "{source}");
    }
}

#[test]
fn a_hook_that_is_not_understood_leaves_its_module_open() {
    for source in [
        &asking("lookup=compute()"),
        &asking("fallback='elsewhere.tools'"),
        "from ._lazy import prefixed\n__getattr__ = prefixed(['saw'])",
        "from ._lazy import relative\n__all__, __getattr__ = relative(__name__, ['.tools.saw'])\n\
        if __all__:\n def __getattr__(name): return name",
    ] {
        let files = [("gadget/__init__.py", source), TOOLS, IMPORTER];
        assert_eq!(findings(&files, "import gadget\ngadget.get_saw"), [""; 0], "{source}");
    }
}

#[test]
fn a_name_that_moved_to_another_distribution_needs_that_one() {
    let shim =
        asking("deprecated_lookup={'saw': 'acme_extras.tools'}").replace("._lazy", "acme._lazy");
    let old = [("acme/__init__.py", "def saw(): 0")];
    let new = [("acme/__init__.py", &*shim), ("acme/_lazy.py", IMPORTER.1)];
    let project = mined(&[&old, &new], "from acme import saw\nsaw()\n");
    let in_code = || {
        let mut findings = project.findings("check");
        findings.retain(|finding| finding.starts_with("a.py"));
        findings
    };
    assert_eq!(in_code(), ["a.py:1 removed"]);
    let (_, output) = project.run("check");
    assert!(output.contains("use `acme_extras.tools.saw`, from acme-extras"), "{output}");
    for other in ["acme==5.0\nunheard-of==1.0", "acme[all]==5.0", "acme==5.0\nacme-extras==1.0"] {
        project.write("requirements.txt", other);
        assert_eq!(in_code(), ["a.py:1 deprecated"], "{other}");
    }
    project.run("check --fix --unsafe-fixes");
    let fixed = std::fs::read_to_string(project.path("a.py")).unwrap();
    assert_eq!(fixed, "from acme_extras.tools import saw\nsaw()\n");
}

#[test]
fn a_loop_over_constant_names_makes_just_those() {
    let source = "
NAMES = ['old']
class Gone:
    def __call__(self): raise RuntimeError('It was removed')
space = locals()
for name in NAMES:
    space[name] = Gone()
def inject(cls):
    rows = [(name, 1) for name in NAMES] + [('count', 2)]
    for name, value in rows:
        setattr(cls, name, value)
class Base:
    def __init_subclass__(cls): inject(cls)
class Cart(Base): ...
";
    let code = "import gadget\ngadget.old()\ngadget.new\ngadget.Cart.count\ngadget.Cart.new";
    let found = findings(&[("gadget/__init__.py", source)], code);
    assert_eq!(found, ["a.py:2 removed", "a.py:3 unknown-api", "a.py:5 unknown-api"]);
    let growing = source.replace("class Gone", "NAMES.append(more())\nclass Gone");
    assert_eq!(findings(&[("gadget/__init__.py", &growing)], code), ["a.py:2 removed"]);
}

#[test]
fn a_proxy_that_cannot_load_its_object_is_a_tombstone() {
    let source = "
class Proxy:
    def __getattr__(self, name): return getattr(self.__load__(), name)
class Gone(Proxy):
    def __load__(self): raise RuntimeError('It was removed')
class Late(Proxy):
    def __load__(self): return find()
for name in ['Old']:
    globals()[name] = Gone()
New = Late()
";
    let code = "import gadget\ngadget.Old.create()\ngadget.New.create()\ngadget.Other";
    let found = findings(&[("gadget/__init__.py", source)], code);
    assert_eq!(found, ["a.py:2 removed", "a.py:4 unknown-api"]);
}

const WIDGETS: &str = "
from functools import wraps
class Event(str):
    def __init__(self, name): self.listener = self._make()
    @staticmethod
    def _make():
        def listen(block, fn=None): return fn
        return listen
class Events:
    click = Event('click')
def recorded(fn):
    @wraps(fn)
    def wrapper(*args, **kwargs):
        args[0].given.append(kwargs)
        return fn(args[0], **kwargs)
    return wrapper
class Meta(type):
    def __new__(cls, name, bases, attrs):
        if '__init__' in attrs:
            attrs['__init__'] = recorded(attrs['__init__'])
        events = attrs.get('EVENTS', [])
        for event in events:
            attrs[event] = event.listener
        return super().__new__(cls, name, bases, attrs)
class Widget(metaclass=Meta):
    given = []
class Button(Widget):
    EVENTS = [Events.click]
    def __init__(self, label=None): self.label = label
class Other(Widget):
    EVENTS = compute()
";

#[test]
fn a_metaclass_adds_a_member_for_each_item_of_a_list() {
    let old = "class Button:\n def style(self): 0\nclass Other:\n def style(self): 0";
    let code = "from gadget import Button, Other
Button(label=1).click(fn=1)
Button(1, 2, 3)
Button(colour=1)
Button().click(js=1)
Button().style()
Other().style()";
    let project =
        mined(&[&[("gadget/__init__.py", old)], &[("gadget/__init__.py", WIDGETS)]], code);
    assert_eq!(
        project.findings("check"),
        ["a.py:4 unknown-api", "a.py:5 unknown-api", "a.py:6 removed"]
    );
}

#[test]
fn stubs_attached_docstrings_and_class_attributes_announce_changes() {
    let source = r#"
def init(*args, **kwargs): raise AttributeError(explain("init"))
def guarded(*args, **kwargs):
    if args: raise AttributeError("no")
def svd(): return 0
def qr(): return 0
def add_doc(function, text): function.__doc__ = text
add_doc(svd, """
Decomposes.

.. warning::

    :func:`gadget.svd` is deprecated in favor of :func:`gadget.qr`.
""")
add_doc(qr, """
.. warning:: :func:`gadget.qr` is deprecated for sparse input.
""")
class Flag:
    check_deprecated_details = {"msg": "Flag is deprecated.", "hint": "Use Field() instead."}
class Field:
    deprecated_options = {"wide": "wide is deprecated."}
def grow(**options):
    size = options["size"] + 1
    options["own"] = 1
    return qr(**options)
"#;
    let code = "import gadget as g\ng.init()\ng.guarded()\ng.svd()\ng.qr()\ng.Flag()\ng.Field()\n\
        g.grow(size=1)\ng.grow(size=1, own=1)";
    assert_eq!(
        findings(&[("gadget/__init__.py", source)], code),
        ["a.py:2 removed", "a.py:4 deprecated", "a.py:6 deprecated", "a.py:9 unknown-api"]
    );
}

#[test]
fn loading_a_users_code_adds_no_submodule() {
    let code = "import gadget.other";
    let loading = "import sys, importlib.util\ndef load(name, spec):\n \
        sys.modules[name] = importlib.util.module_from_spec(spec)\n\
        def isolated():\n saved = sys.modules.copy()\n sys.modules.update(saved)";
    assert_eq!(findings(&[("gadget/__init__.py", loading)], code), ["a.py:1 unknown-api"]);
    let adding = "import sys\ndef add(name, module):\n sys.modules[name] = module";
    assert_eq!(findings(&[("gadget/__init__.py", adding)], code), [""; 0]);
}

#[test]
#[ignore = "needs Python and uv"]
fn the_probe_sees_what_an_import_loads_and_keeps_a_moved_name_with_real_python() {
    let mut project = with_index("acme==5.0", "pip", TAG);
    let shim = asking("deprecated_lookup={'saw': 'acme_extras.tools'}");
    for (version, source) in [("4.0", "from . import tools\ndef saw(): 0"), ("5.0", &shim)] {
        let files = [("gadget/__init__.py", source), TOOLS, IMPORTER, ("gadget/never.py", "")];
        publish_with(&project, ["acme", version, TAG], "", &files);
    }
    list_releases(&mut project, &real_python(), &["4.0", "5.0"]);
    project.write("a.py", "import gadget\ngadget.tools.saw(1)\ngadget.never\ngadget.saw");
    let (status, output) = project.run("db build --data team --probe");
    assert_eq!(status, 0, "{output}");
    assert_eq!(project.findings("check"), ["a.py:2 changed-behaviour", "a.py:4 removed"]);
    project.write("b.py", "import gadget.tools");
    assert_eq!(project.findings("check"), ["a.py:4 removed"]);
}
