use super::Shop;

#[test]
fn star_imports_follow_all() {
    let shop = Shop::with(&[
        ("shop/__init__.py", "from .listed import *\nfrom .plain import *"),
        ("shop/listed.py", "from . import plain\n__all__ = ['a'] + ['_b']\na = _b = c = 1"),
        ("shop/plain.py", "import os\nd = _e = 1"),
    ]);
    shop.has_states(&[("a", "present"), ("_b", "present"), ("c", "absent")]);
    shop.has_states(&[("d", "present"), ("os", "present"), ("_e", "absent")]);
}

#[test]
fn names_that_are_gone_at_run_time_are_absent() {
    Shop::of(
        "from typing import TYPE_CHECKING
import sys
if TYPE_CHECKING:
    from os import PathLike
if sys.platform == 'win32':
    def on_windows(): ...
class Base:
    def method(self): ...
class Cart(Base): ...
del Base, sys",
    )
    .has_states(&[
        ("PathLike", "absent"),
        ("sys", "absent"),
        ("Base", "absent"),
        ("Cart.method", "present"),
        ("on_windows", "present"),
    ]);
}

#[test]
fn a_module_that_makes_names_at_run_time_is_open() {
    for source in [
        "for name in 'ab': globals()[name] = 1",
        "from elsewhere import *",
        "from .compiled import *",
        "import sys\nsetattr(sys.modules[__name__], 'a'.upper(), 1)",
        "def __getattr__(name): return make(name)",
        "def broken(:",
        "space = globals()\nfor name in 'ab': space[name] = 1",
        "from tools import export\nexport(globals())",
        "def fill(c): setattr(sys.modules[c.__module__], c.key, c)\n@fill\nclass A: ...",
    ] {
        let shop = Shop::with(&[("shop/__init__.py", source), ("shop/compiled.abi3.so", "")]);
        assert_eq!(shop.state("anything"), "unknown", "{source}");
    }
}

#[test]
fn a_module_that_only_reads_its_namespace_is_closed() {
    Shop::of(
        "space = locals()\nfor name in list(globals()): space[name].__module__ = 'shop'\nf(n := 1)",
    )
    .has_states(&[("anything", "absent"), ("n", "present")]);
}

#[test]
fn a_getattr_that_tests_constants_is_seen_through() {
    Shop::of(
        "import warnings
_LAZY = {'Cart': 'carts'}
def __getattr__(name):
    if name == 'Basket':
        warnings.warn('Use `Cart`', DeprecationWarning)
        return Cart
    elif name in _LAZY:
        return load(name)
    raise AttributeError(name)",
    )
    .has_states(&[
        ("Basket", "deprecated for Cart"),
        ("Cart", "present"),
        ("Trolley", "absent"),
    ]);
}

#[test]
fn a_lazy_package_has_what_it_shows_to_type_checkers() {
    let package = "import sys
from typing import TYPE_CHECKING
_table = {'carts': ['Cart']}
_table['extras'] = ['Forgotten']
if TYPE_CHECKING:
    from .carts import Cart
else:
    sys.modules[__name__] = Lazy(__name__, globals()['__file__'], _table)";
    Shop::with(&[("shop/__init__.py", package), ("shop/carts.py", "class Cart: ...")])
        .has_states(&[("Cart", "present"), ("Forgotten", "uncertain"), ("Trolley", "absent")]);
}

#[test]
fn members_come_from_bodies_methods_bases_and_patches() {
    Shop::of(
        "from elsewhere import Foreign
class Cart(dict):
    __slots__ = ('slot',)
    def __init__(self): self.total, self.count = 0, 0
    def add(self, key): self[key] = 1
class Loose:
    def __init__(self, key): setattr(self, key, 1)
class Hooked:
    def __getattr__(self, name): ...
class Filled: ...
class Derived(Foreign): ...
Cart.patched = 1
for name in 'ab': setattr(Filled, name, 1)",
    )
    .has_states(&[
        ("Cart.count", "present"),
        ("Cart.slot", "uncertain"),
        ("Cart.patched", "present"),
        ("Cart.keys", "unknown"),
        ("Cart.other", "absent"),
        ("Hooked.other", "unknown"),
        ("Loose.other", "unknown"),
        ("Filled.other", "unknown"),
        ("Derived.other", "unknown"),
    ]);
}

#[test]
fn import_names_stop_at_shared_namespaces() {
    let files = [("shop/__init__.py", ""), ("cloud/till/__init__.py", ""), ("solo.py", "")];
    assert_eq!(Shop::with(&files).0.release.import_names, ["cloud.till", "shop", "solo"]);
}

#[test]
fn a_class_outlives_its_deleted_constructor() {
    Shop::of("class Cart:\n    def __init__(self): ...\n    del __init__")
        .has_states(&[("Cart", "present")]);
}
