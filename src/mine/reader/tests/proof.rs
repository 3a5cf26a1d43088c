//! Whatever the reader does not understand withdraws its claims.

use super::Shop;

/// Whether `f` has an exact signature under `@d`, or under `@d(1)` if the source ends so.
fn keeps_signature(decorator: &str, applied: &str) -> bool {
    let source = format!(
        "import functools, typing, elsewhere\n{decorator}\n@{applied}\ndef f(a, b): return a"
    );
    Shop::of(&source).signature("f").is_exact
}

#[test]
fn a_decorator_keeps_a_signature_if_it_gives_back_the_function_or_hands_calls_on() {
    for (decorator, applied) in [
        ("def d(g):\n  g.marked = True\n  return g", "d"),
        ("def d(n): return lambda g: g", "d(1)"),
        ("def d(g):\n  def w(*a, **k): return g(*a, **k)\n  return typing.cast(T, w)", "d"),
        ("def d(g):\n  def w(*a, **k): return g(*a, **k)\n  return functools.wraps(g)(w)", "d"),
        ("def d(g=None, n=0):\n  def i(h): return h\n  return i if g is None else i(g)", "d"),
        (
            "def d(g=None, n=0):\n  if g is None: return functools.partial(d, n=n)\n  return g",
            "d()",
        ),
        (
            "def d(g=None, n=0):\n  if g is None: return functools.partial(d, n=n)\n  \
             @functools.wraps(g)\n  def w(*a, **k): return g(*a, **k)\n  return w",
            "d()",
        ),
        ("class D:\n  def __call__(self, g): return g\ndef d(n): return D(n)", "d(1)"),
        ("class D:\n  def __call__(self, g): return g\nd = D()", "d"),
        ("def d(g): return functools.lru_cache(8)(g)", "d"),
        ("def d(g):\n  def w(*a, **k):\n    log(g.k)\n    return g(*a, **k)\n  return w", "d"),
    ] {
        assert!(keeps_signature(decorator, applied), "{decorator}");
    }
}

#[test]
fn any_other_decorator_makes_a_signature_inexact() {
    for (decorator, applied) in [
        ("def d(new): return lambda old: synonym(old.__name__, new)", "d(len)"),
        ("def d(new): return lambda old: new", "d(len)"),
        ("def d(g): return TABLE[g.__name__]", "d"),
        ("def d(g): register(g)", "d"),
        ("def d(g):\n  g = elsewhere.compile(g)\n  return g", "d"),
        ("def d(g):\n  g.__defaults__ = (1,)\n  return g", "d"),
        ("def d(g):\n  def w(*a, **k): return other(*a, **k)\n  return w", "d"),
        ("def d(g):\n  def w(*a, **k): return g(*a[1:], **k)\n  return w", "d"),
        ("def d(g):\n  def w(x, *a, **k): return g(x, *a, **k)\n  return w", "d"),
        ("def d(g):\n  def w(*a, **k):\n    fix(k)\n    return g(*a, **k)\n  return w", "d"),
        ("def d(g):\n  @elsewhere.x\n  def w(*a, **k): return g(*a, **k)\n  return w", "d"),
        ("if X:\n  def d(g): return g\nelse:\n  d = elsewhere.d", "d"),
        ("class D:\n  def __call__(self, g): return g", "D"),
        ("from unittest import mock", "mock.patch('a.b')"),
    ] {
        assert!(!keeps_signature(decorator, applied), "{decorator}");
    }
}

#[test]
fn a_method_that_only_describes_another_is_inexact() {
    let shop = Shop::of(
        "import abc, typing, elsewhere
class Described(elsewhere.Interface):
    def write(data): 'Writes.'
    def real(self, data): return data
class Shape(typing.Protocol):
    def area(self): ...
class Base(abc.ABC):
    @abc.abstractmethod
    def run(self): pass
    def hook(self): pass",
    );
    let names = ["Described.write", "Described.real", "Shape.area", "Base.run", "Base.hook"];
    assert_eq!(names.map(|name| shop.signature(name).is_exact), [false, true, false, false, true]);
}

#[test]
fn a_class_is_closed_only_if_all_that_handles_it_is_understood() {
    let shop = Shop::of(
        "import elsewhere
def mark(c): c.marked = 1
def marking(c):
    mark(c)
    REGISTRY[c.__name__] = c
    return c
def fill(c, names):
    for name in names: setattr(c, name, 1)
def filling(c):
    fill(c, NAMES)
    return c
def lending(c):
    elsewhere.take(c)
    return c
class Meta(type):
    def __new__(mcs, name, bases, space): return super().__new__(mcs, name, bases, more(space))
class Hooked:
    def __init_subclass__(cls): fill(cls, NAMES)
class Field:
    def __set_name__(self, owner, name): setattr(owner, name + '_id', 1)
@marking
class Marked: ...
@filling
class Filled: ...
@lending
class Lent: ...
class Made(metaclass=Meta): ...
class Child(Hooked): ...
class Row: key = Field()
class Framed: elsewhere.implements(Shape)
class Later: ...
class Looped: ...
result = fill(Later, NAMES)
for one in (Looped,): setattr(one, NAME, 1)
if X: from a import Base
else: Base = Marked
class Either(Base): ...",
    );
    shop.has_states(&[("Marked.marked", "uncertain"), ("Marked.other", "absent")]);
    for class in
        ["Filled", "Lent", "Made", "Meta", "Child", "Row", "Framed", "Later", "Looped", "Either"]
    {
        assert_eq!(shop.state(&format!("{class}.other")), "unknown", "{class}");
    }
}

#[test]
fn another_module_may_patch_names_in() {
    let patcher = "from . import carts
def install():
    from .carts import Cart
    Cart.total = Cart.add = carts.extra = make()";
    let shop = Shop::with(&[
        ("shop/__init__.py", ""),
        ("shop/carts.py", "class Cart:\n    def add(self): return 1"),
        ("shop/patcher.py", patcher),
    ]);
    shop.has_states(&[("carts.Cart.total", "present"), ("carts.extra", "present")]);
    shop.has_states(&[("carts.Cart.other", "absent"), ("carts.other", "absent")]);
    assert!(!shop.signature("carts.Cart.add").is_exact);
}

#[test]
fn a_module_that_other_code_reaches_is_open_and_so_are_those_that_take_its_names() {
    for (source, helper) in [
        ("from . import helper", "import sys\nLoader().exec_module(sys.modules['shop.part'])"),
        ("import sys\ndel sys.modules['shop.part']", ""),
        ("from .helper import add\nx = add()", "def add(): sys._getframe(1).f_globals[key()] = 1"),
        ("import elsewhere\nelsewhere.install()", ""),
        ("def space(): return globals()", ""),
        ("", "def add(to): setattr(sys.modules[to], key(), 1)\nadd('shop.part')"),
        ("import sys\nif TYPE_CHECKING: import os\nsys.modules[__name__].__class__ = Lazy", ""),
        ("import importlib\nme = importlib.import_module(__name__)", ""),
        ("import enum\n@enum.global_enum\nclass Size(enum.Enum): BIG = 1", ""),
    ] {
        let shop = Shop::with(&[
            ("shop/__init__.py", ""),
            ("shop/part.py", source),
            ("shop/helper.py", helper),
            ("shop/taker.py", "from .part import *"),
        ]);
        for name in ["part.anything", "taker.anything"] {
            assert_eq!(shop.state(name), "unknown", "{name} after {source}");
        }
    }
}

#[test]
fn a_table_that_can_grow_closes_no_choices() {
    let shop = Shop::of(
        "import os
PUBLIC = ['a']
FROZEN = ('a',)
_PRIVATE = ['a']
_GROWING = {'a': 1}
def register(name): _GROWING[name] = 1
def pay(public, frozen, private, growing):
    if public not in PUBLIC: raise ValueError
    if frozen not in FROZEN: raise ValueError
    if private not in _PRIVATE: raise ValueError
    if growing not in _GROWING: raise ValueError",
    );
    let parameters = shop.signature("pay").parameters.iter();
    let closed = parameters.filter(|p| p.choices.as_ref().is_some_and(|c| c.is_closed));
    assert_eq!(closed.map(|p| p.name.as_str()).collect::<Vec<_>>(), ["frozen", "private"]);
}

#[test]
fn a_name_that_may_be_bound_in_another_way_has_no_exact_signature() {
    let own = "def f(a): return a\n";
    for (source, other) in [
        (format!("try:\n  {own}except ImportError:\n  f = make()"), ""),
        (format!("{own}from .compiled import *"), ""),
        (format!("{own}if X: from .other import *"), "def f(b): return b"),
        (format!("{own}globals().update(more())"), ""),
        ("if X: from .other import f\nelse: from .compiled import f".to_owned(), own),
        ("from .twin import f".to_owned(), ""),
        (format!("if X:\n  {own}else:\n  f = f"), ""),
        (format!("{own}retire(__name__, 'f')"), ""),
        ("try: from .other import f\nexcept ImportError: from .compiled import f".to_owned(), own),
    ] {
        let shop = Shop::with(&[
            ("shop/__init__.py", &source),
            ("shop/other.py", other),
            ("shop/user.py", "from . import f"),
            ("shop/compiled.so", ""),
            ("shop/twin.py", own),
            ("shop/twin.so", ""),
        ]);
        assert!(!shop.is_exact("f") && !shop.is_exact("user.f"), "{source}");
    }
}

#[test]
fn a_method_that_may_be_replaced_has_no_exact_signature() {
    let shop = Shop::of(
        "import enum, elsewhere
if X:
    class Either:
        def m(self): return 1
else:
    class Either: ...
@elsewhere.remake
class Remade:
    def m(self): return 1
class Partly:
    if X:
        def m(self): return 1
class Filling:
    @classmethod
    def add(cls, name): setattr(cls, name, 1)
class Filled(Filling):
    def m(self): return 1
class Extended:
    def __init_subclass__(cls): setattr(cls, f'set_{KIND}', 1)
    def m(self): return 1
class Size(enum.Enum):
    def __init__(self, width, height): self.area = width * height",
    );
    for name in ["Either.m", "Remade.m", "Partly.m", "Filled.m", "Size.__init__"] {
        assert!(!shop.is_exact(name), "{name}");
    }
    assert!(shop.is_exact("Extended.m"));
}

#[test]
fn an_alias_means_what_was_bound_when_it_was_made() {
    let shop = Shop::of(
        "def make(a): return a
old_open = open
def open(path): return path
class Till:
    maker = make
    def make(self, b): return b",
    );
    assert_eq!(shop.signature("Till.maker").parameters[0].name, "a");
    assert!(!shop.is_exact("old_open"));
}

#[test]
fn a_hook_serves_what_the_module_lists() {
    Shop::of("__all__ = ['Cart']\ndef __getattr__(name): return load(name)")
        .has_states(&[("Cart", "present"), ("Other", "unknown")]);
}

#[test]
fn a_decorator_may_install_a_function_in_the_classes_that_it_is_given() {
    let shop = Shop::of(
        "def method_of(*classes):
    def install(function):
        for one in classes: setattr(one, function.__name__, function)
    return install
class Cart: ...
class Till: ...
class Shelf: ...
@method_of(Cart, Till, find('Door'))
def total(self): return 0",
    );
    shop.has_states(&[("Till.total", "unknown"), ("Shelf.other", "absent")]);
    assert!(shop.0.assigned_names.contains("total"));
}

#[test]
fn a_submodule_may_take_the_place_of_a_function() {
    let shop = Shop::with(&[
        ("shop/__init__.py", "from .pay import pay, refund"),
        ("shop/pay.py", "def pay(a): return a\ndef refund(a): return a"),
        ("shop/refund.py", ""),
    ]);
    assert!(shop.is_exact("pay") && !shop.is_exact("refund"));
}

#[test]
fn a_module_that_hands_itself_to_a_helper_is_open() {
    let helpers = "import inspect, sys\n\
        def caller(): return inspect.getmodule(sys._getframe(1))\n\
        def fill(scope):\n  for name in NAMES: setattr(scope, name, 1)\n\
        def show(scope): return repr(scope)";
    let state = |code: &str, name| {
        let module = format!("from shop.helpers import *\n{code}");
        let files = [("shop/__init__.py", ""), ("shop/helpers.py", helpers)];
        Shop::with(&[files[0], files[1], ("shop/units/__init__.py", &module)]).state(name)
    };
    assert_eq!(state("fill(caller())", "units.metre"), "unknown");
    assert_eq!(state("here = caller()\nfill(here)", "units.metre"), "unknown");
    assert_eq!(state("show(caller())", "units.metre"), "absent");
}

#[test]
fn a_package_that_passes_its_name_on_may_have_any_submodule() {
    let has_open_path = |code: &str| {
        let shop = Shop::with(&[("shop/__init__.py", ""), ("shop/units/__init__.py", code)]);
        matches!(shop.kind("units"), crate::lifecycle::Kind::Module(one) if one.has_open_path)
    };
    assert!(has_open_path("import elsewhere\nelsewhere.redirect(TABLE, __name__)"));
    assert!(!has_open_path("import logging\nlogging.getLogger(__name__).setLevel(0)"));
}

#[test]
fn a_setter_s_warning_does_not_deprecate_the_constructor_s_parameter() {
    let shop = Shop::of(
        "import warnings\nclass Base: pass\nclass Map(Base):\n  \
         def __init__(self, crs=None): self.crs = crs\n  \
         @Base.crs.setter\n  def crs(self, value):\n    \
         if self.crs is not None: warnings.warn('replacing the crs is deprecated', FutureWarning)",
    );
    assert_eq!(shop.parameter_state("Map.__init__", "crs"), "present");
}

#[test]
fn a_name_that_is_built_around_some_text_may_replace_the_methods_that_fit_it() {
    let shop = Shop::of(
        "class Base:
    def show_sum(self, e): return e
    def total(self): return 0
class Direct(Base): ...
for kind in KINDS: setattr(Direct, 'show_%s' % kind, show)
def fill(one):
    for kind in KINDS: setattr(one, f'{kind}_sum', show)
    return one
@fill
class Decorated(Base): ...",
    );
    for class in ["Direct", "Decorated"] {
        assert!(!shop.is_exact(&format!("{class}.show_sum")), "{class}");
        assert!(shop.is_exact(&format!("{class}.total")), "{class}");
    }
    assert!(shop.is_exact("Base.show_sum"));
}

#[test]
fn compiled_code_may_add_the_names_that_it_spells_out() {
    let binary = "\0shop._capsule\0init shop.parts.fast\0see shop.prose for more\0shop.Cart\0";
    let shop = Shop::with(&[
        ("shop/__init__.py", "class Cart: ..."),
        ("shop/parts/__init__.py", ""),
        ("shop/parts/inner/fast.so", binary),
    ]);
    shop.has_states(&[("_capsule", "uncertain"), ("parts.fast", "uncertain")]);
    shop.has_states(&[("prose", "absent"), ("fast", "absent"), ("Cart", "present")]);
}

#[test]
fn a_stand_in_withdraws_only_what_it_may_contradict() {
    let package = "def __getattr__(name): return load(name)
if TYPE_CHECKING:
    try: require()
    except Missing: from .dummies import *
    else:
        from .heavy import Model, Lenient, train
        from .light import Rule, check
        from .convert import convert";
    let dummies = "def need(who, packages):
    if missing(packages): raise ImportError(who)
class Model:
    _needs = ['gpu']
    def __init__(self, *args, **kwargs): need(self, ['gpu'])
class Rule:
    def __init__(self, *args, **kwargs): need(self, ['gpu'])
class Lenient:
    def __init__(self, *args, **kwargs): pass
def train(*args, **kwargs): need(train, 'gpu')
def check(*args, **kwargs): need(check, 'gpu')";
    let class = |name| {
        format!("class {name}:\n  def __init__(self, a): self.a = a\n  def run(self): return 1\n")
    };
    let heavy = format!("import gpu\n{}{}def train(a): return a", class("Model"), class("Lenient"));
    let shop = Shop::with(&[
        ("shop/__init__.py", package),
        ("shop/dummies.py", dummies),
        ("shop/heavy.py", &heavy),
        ("shop/light.py", &format!("{}def check(a): return a", class("Rule"))),
        ("shop/convert.py", "def convert(a): return a"),
    ]);
    shop.has_states(&[("Model._needs", "uncertain"), ("Model.other", "absent")]);
    for name in ["Model.__init__", "train", "Rule.run"] {
        assert!(shop.is_exact(name), "{name}");
    }
    // `convert` is the submodule once something has imported that.
    for name in ["Rule.__init__", "Lenient.__init__", "check", "convert"] {
        assert!(!shop.is_exact(name), "{name}");
    }
}

#[test]
fn stand_ins_count_where_a_lazy_package_lists_them_or_makes_them() {
    let package = "try: require()
except Missing:
    from . import dummies
def __getattr__(name):
    class Placeholder:
        needs = []
        def call(self): pass
    return load(name, Placeholder)
def other():
    class Local:
        kept = 1
if TYPE_CHECKING:
    from .light import check, count";
    let shop = Shop::with(&[
        ("shop/__init__.py", package),
        ("shop/dummies.py", "def check(*args, **kwargs): pass"),
        ("shop/light.py", "def check(a): return a\ndef count(a): return a"),
    ]);
    assert!(!shop.is_exact("check") && shop.is_exact("count"));
    assert_eq!(Vec::from_iter(&shop.0.assigned_names), ["call", "needs"]);
}

#[test]
fn starting_an_optional_package_leaves_a_module_closed() {
    let state = |import: &str, call: &str| {
        let code = format!("try: {import}\nexcept ImportError: pass\nelse: {call}");
        Shop::with(&[("shop/__init__.py", &code), ("shop/fast.so", "")]).state("other")
    };
    assert_eq!(state("from patcher import Patch", "Patch.apply()"), "absent");
    assert_eq!(state("import patcher", "patcher.apply(TABLE)"), "unknown");
    assert_eq!(state("from .fast import start", "start()"), "unknown");
}

#[test]
fn a_lazy_package_that_serves_names_by_their_spelling_is_open() {
    let state = |test: &str| {
        let lazy = format!("class Lazy:\n  def __getattr__(self, name):\n    if {test}: return 1");
        let package = "import sys
from .lazy import Lazy
if TYPE_CHECKING: from .carts import Cart
else: sys.modules[__name__] = Lazy(__name__, {'carts': ['Cart']})";
        let carts = ("shop/carts.py", "class Cart: ...");
        Shop::with(&[("shop/__init__.py", package), ("shop/lazy.py", &lazy), carts])
            .state("CartFast")
    };
    assert_eq!(state("name.endswith('Fast')"), "unknown");
    assert_eq!(state("name in self.table and not name.startswith('_')"), "absent");
}

#[test]
fn a_hook_that_wraps_the_methods_of_a_local_table_leaves_the_others_exact() {
    let shop = |change: &str| {
        Shop::of(&format!(
            "class Base:
    def __init_subclass__(cls):
        kinds = {{'sell': 1}}
        {change}
        for name, kind in kinds.items():
            setattr(cls, name, wrap(getattr(cls, name)))
class Till(Base):
    def sell(self, item): return item
    def count(self, item): return item"
        ))
    };
    assert!(shop("pass").is_exact("Till.count") && !shop("pass").is_exact("Till.sell"));
    for change in ["kinds[pick()] = 2", "kinds.update(more())"] {
        assert!(!shop(change).is_exact("Till.count"), "{change}");
    }
}

#[test]
fn an_import_only_reads_the_namespace_that_it_is_given() {
    let shop = Shop::of("def load(name): return __import__(name, globals())");
    shop.has_states(&[("other", "absent")]);
}

#[test]
fn a_source_counts_if_the_binary_beside_it_was_compiled_from_it() {
    let is_exact = |binary| {
        let source = ("shop/cart.py", "def total(prices): return 0");
        Shop::with(&[("shop/__init__.py", ""), source, ("shop/cart.so", binary)])
            .is_exact("cart.total")
    };
    assert!(is_exact("\0shop/cart.py\0"));
    assert!(!is_exact("\0shop/cart.c\0"));
}
