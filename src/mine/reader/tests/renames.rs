use std::sync::Arc;

use super::mine;
use crate::lifecycle::{History, HistoryFile, HistoryWriter};

/// The renames over some releases of `shop/__init__.py` and `shop/other.py`. They must be the same
/// whether the releases are built together or synced one by one.
fn renames(releases: &[(&str, &str)]) -> Vec<String> {
    let surfaces = || {
        releases.iter().enumerate().map(|(number, (main, other))| {
            let files = [("shop/__init__.py", *main), ("shop/other.py", *other)];
            mine(&format!("{number}.0"), &files).surface
        })
    };
    let file = |surfaces: Vec<_>| {
        let mut writer = HistoryWriter::default();
        surfaces.into_iter().for_each(|surface| writer.add(surface));
        Arc::new(HistoryFile::open(writer.finish("shop")).unwrap())
    };
    let listed = |files| -> Vec<_> {
        let history = History::merge(files).unwrap();
        let renames = history.renames();
        renames.map(|one| format!("{:?} {:?} {:?}", one.old, one.evidence, one.new)).collect()
    };
    let built = listed(vec![file(surfaces().collect())]);
    assert_eq!(listed(surfaces().map(|surface| file(vec![surface])).collect()), built);
    built
}

#[test]
fn a_deprecated_wrapper_forwards_if_every_call_keeps_its_meaning() {
    let source = "from warnings import warn
from typing_extensions import deprecated
def new(a, b=1.5, *, c=None): return a
def plain(a, b=1.5):
    'Doc.'
    message = 'going'
    warn(message, DeprecationWarning)
    return new(a, b=b)
@deprecated('going')
def splats(*args, **kwargs): return new(*args, **kwargs)
@deprecated('going')
def imports(x):
    from .other import far
    return far(x)
by_call = deprecated('going')(new)
@deprecated('going')
def swaps(b, a): return new(a, b)
@deprecated('going')
def other_default(a, b=2.5): return new(a, b)
@deprecated('going')
def adds(a): return new(a, c=1)
@deprecated('going')
def drops(a, unused=0): return new(a)
@deprecated('going')
def shifts(a, c=None): return new(a, c=c)
@deprecated('going')
def reshapes(a): return new(a).ravel()
@deprecated('going')
def discards(a): new(a)
@deprecated('going')
@unknown
def decorated(a): return new(a)
def stays(a): return new(a)";
    assert_eq!(
        renames(&[(source, "def far(x): return x")]),
        [
            "shop:by_call Forwards shop:new",
            "shop:imports Forwards shop.other:far",
            "shop:plain Forwards shop:new",
            "shop:splats Forwards shop:new",
        ]
    );
}

#[test]
fn methods_properties_and_classes_forward() {
    let source = "from typing_extensions import deprecated
import warnings
class Cart:
    def __init__(self, size=1): ...
    def add(self, item): self.item = item
    @property
    def total(self): return 1
    @deprecated('going')
    def put(self, item): self.add(item)
    @property
    @deprecated('going')
    def sum(self): return self.total
    @deprecated('going')
    def get_total(self): return self.total
class Basket(Cart):
    def __init__(self, *args, **kwargs):
        warnings.warn('going', DeprecationWarning)
        super().__init__(*args, **kwargs)
@deprecated('going')
class Bag(Cart):
    limit = 3";
    assert_eq!(
        renames(&[(source, "")]),
        [
            "shop:Basket Forwards shop:Cart",
            "shop:Cart.put Forwards shop:Cart.add",
            "shop:Cart.sum Forwards shop:Cart.total",
        ]
    );
}

#[test]
fn a_silent_wrapper_counts_only_as_it_goes_or_comes() {
    let new = "def new(a): return a\n";
    let both = &format!("{new}def old(a): return new(a)");
    let changed = &format!("{new}def old(a): return new(a) + 1");
    assert_eq!(renames(&[(both, ""), (new, "")]), ["shop:old Forwards shop:new"]);
    assert_eq!(renames(&[(new, ""), (both, "")]), ["shop:old Forwards shop:new"]);
    assert_eq!(renames(&[(both, ""), (changed, ""), (new, "")]), [""; 0]);
}

fn function(name: &str) -> String {
    format!("def {name}(a, b='x'):\n    total = a[1:] + len(b)\n    return total * 2\n")
}

#[test]
fn a_body_is_followed_to_another_name_or_module() {
    let restyled = "def new(a: list, b: str = \"x\") -> int:
    'Doc.'
    total = (
        a[1:] + len(b)  # Why.
    )
    return total * 2";
    let old = &function("old");
    assert_eq!(renames(&[(old, ""), (restyled, "")]), ["shop:old SameBody shop:new"]);
    assert_eq!(renames(&[(old, ""), ("", old)]), ["shop:old SameBody shop.other:old"]);
    let class =
        |name, method| format!("class {name}:\n    {}", function(method).replace('\n', "\n    "));
    assert_eq!(
        renames(&[(&class("A", "old"), ""), (&class("A", "new"), "")]),
        ["shop:A.old SameBody shop:A.new"]
    );
    assert_eq!(
        renames(&[(&class("A", "same"), ""), (&class("B", "same"), "")]),
        ["shop:A SameBody shop:B"]
    );
}

#[test]
fn a_body_that_differs_or_is_common_proves_nothing() {
    let (old, new) = (function("old"), function("new"));
    for (before, after) in [
        (old.clone(), new.replace("[1:]", "[:1]")),
        (old.clone(), new.replace('+', "-")),
        (old.clone(), new.replace("'x'", "'y'")),
        (old.clone(), format!("@contextmanager\n{new}")),
        (old.clone(), format!("{new}{}", function("newer"))),
        (old.clone(), format!("{old}{new}")),
        (format!("{old}{new}"), new.clone()),
        ("def old(a): return a".into(), "def new(a): return a".into()),
    ] {
        assert_eq!(renames(&[(&before, ""), (&after, "")]), [""; 0], "{after}");
    }
}
