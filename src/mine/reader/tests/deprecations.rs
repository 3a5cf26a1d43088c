use super::Shop;

#[test]
fn a_warning_that_always_comes_deprecates_the_function() {
    Shop::of(
        "import warnings
class GoneSoon(DeprecationWarning): ...
def _complain(text): warnings.warn(text, GoneSoon)
def direct(): warnings.warn('Use `fresh` instead', GoneSoon)
def through_helper(): _complain('old')
def sometimes(x):
    if x.size > 3: warnings.warn('old', GoneSoon)
def after_return(x):
    if x.size: return
    warnings.warn('old', GoneSoon)
def once():
    if already_warned(): return
    warnings.warn('old', GoneSoon)
def other_warning(): warnings.warn('slow', RuntimeWarning)
def behaviour(): warnings.warn('The order will change soon', FutureWarning)
class Basket:
    def __init__(self): warnings.warn('old', GoneSoon)",
    )
    .has_states(&[
        ("direct", "deprecated for fresh"),
        ("through_helper", "deprecated"),
        ("Basket", "deprecated"),
        ("once", "deprecated"),
        ("sometimes", "present"),
        ("after_return", "present"),
        ("other_warning", "present"),
        ("behaviour", "present"),
    ]);
}

#[test]
fn decorators_deprecate_by_name_by_wrapper_or_by_call() {
    Shop::of(
        "import warnings
from typing_extensions import deprecated
def retiring(function):
    def wrapper(*args, **kwargs):
        warnings.warn('going', DeprecationWarning)
        return function(*args, **kwargs)
    return wrapper
@deprecated('Use `fresh`')
def by_name(): ...
@retiring
def by_wrapper(): ...
def fresh(): ...
by_call = deprecated('old')(fresh)",
    )
    .has_states(&[
        ("by_name", "deprecated for fresh"),
        ("by_wrapper", "deprecated"),
        ("by_call", "deprecated for fresh"),
        ("fresh", "present"),
    ]);
}

#[test]
fn only_an_exception_about_removal_makes_a_tombstone() {
    Shop::of(
        "MESSAGE = '`Old` has been removed. Use `New`.'
class Old:
    def __init__(self): raise NotImplementedError(MESSAGE)
def abstract(): raise NotImplementedError('Subclasses clear expired or removed items')",
    )
    .has_states(&[("Old", "tombstone for New"), ("abstract", "present")]);
}

#[test]
fn a_warning_under_a_test_marks_that_parameter_or_value() {
    let shop = Shop::of(
        "from warnings import warn
def _check(copy):
    if copy is not flags.unset: warn('copy is deprecated', FutureWarning)
def pay(card=None, fast=False, unit='g', loader=None, copy=unset, tip=None, **options):
    if card is not None: warn('Use `token` instead', DeprecationWarning)
    if fast: raise TypeError('fast has been removed')
    if unit in ('oz', 'lb'): warn('old unit', DeprecationWarning)
    if loader is None: warn('give a loader', DeprecationWarning)
    _check(copy)
    tip = tip or usual_tip()
    if tip is not None: warn('old', DeprecationWarning)
    coupon = options.pop('coupon', None)
    if coupon is not None: warn('old', DeprecationWarning)",
    );
    assert_eq!(shop.state("pay"), "present");
    let states = ["card", "fast", "unit", "loader", "copy", "tip", "coupon"];
    assert_eq!(
        states.map(|name| shop.parameter_state("pay", name)),
        [
            "deprecated for token",
            "tombstone",
            "present",
            "present",
            "deprecated",
            "present",
            "deprecated"
        ]
    );
    let parameter = |name| shop.signature("pay").parameter(name).unwrap();
    assert!(parameter("loader").deprecated_to_omit);
    let values = &parameter("unit").choices.as_ref().unwrap().deprecated;
    assert_eq!(values.iter().map(|(value, _)| value).collect::<Vec<_>>(), ["oz", "lb"]);
}

#[test]
fn a_keyword_that_is_passed_on_is_deprecated_where_it_came_from() {
    let shop = Shop::of(
        "from warnings import warn
class Base:
    def __init__(self, regex=None, size=None):
        if regex is not None: warn('old', DeprecationWarning)
class Field(Base):
    def __init__(self, regex=None, size=None): super().__init__(regex=regex, size=size)
def field(regex=None, size=None): return Field(regex=regex, size=size)",
    );
    assert_eq!(
        ["regex", "size"].map(|p| shop.parameter_state("field", p)),
        ["deprecated", "present"]
    );
}

#[test]
fn decorators_that_name_parameters_mark_only_those() {
    let shop = Shop::of(
        "from tools import *
@deprecate_kwarg('colour', 'color')
def paint(color): ...
@rename_parameter('seed', 'rng')
def silent(rng=None): ...
@deprecate_positional_args(version='2')
def future_form(a, *, b=1): ...
@deprecate_nonkeyword_arguments(version=None, allowed_args=['a', 'b'])
def old_form(a, b=1, c=2): ...",
    );
    assert_eq!(shop.state("paint"), "present");
    assert_eq!(shop.parameter_state("paint", "colour"), "deprecated for color");
    assert_eq!(shop.parameter_state("silent", "seed"), "present");
    let by_position = |name| {
        let parameters = shop.signature(name).parameters.iter();
        parameters.map(|parameter| parameter.deprecated_by_position).collect::<Vec<_>>()
    };
    assert_eq!(by_position("future_form"), [false, true]);
    assert_eq!(by_position("old_form"), [false, false, true]);
}

#[test]
fn a_compiled_speed_up_is_deprecated_with_its_fallback() {
    let native = "import warnings
def old(): warnings.warn('Use `fresh`', DeprecationWarning)
def fresh(): ...";
    let main = "try:
    from ._fast import old, fresh
except ImportError:
    from ._native import old, fresh";
    Shop::with(&[("shop/__init__.py", main), ("shop/_fast.so", ""), ("shop/_native.py", native)])
        .has_states(&[("old", "deprecated for fresh"), ("fresh", "present")]);
}

#[test]
fn turning_warnings_on_deprecates_nothing() {
    let part = "from elsewhere import show_deprecation_warnings\nshow_deprecation_warnings()";
    Shop::with(&[("shop/__init__.py", ""), ("shop/part.py", part)])
        .has_states(&[("part", "present")]);
}

#[test]
fn a_stored_argument_is_deprecated_by_a_warning_in_another_method() {
    let shop = Shop::of(
        "import warnings
class Base:
    def __init__(self, mode, fast, size):
        self.mode = mode
        self.fast = fast
        self.size = size * 2
    def run(self):
        if isinstance(self, Cart):
            if self.mode == 'old': warnings.warn('This mode is deprecated', FutureWarning)
        if self.fast is not None: warnings.warn('`fast` is deprecated', FutureWarning)
        if self.size is not None: warnings.warn('This size is deprecated', FutureWarning)
class Cart(Base):
    def __init__(self, mode='new', fast=None, size=None): super().__init__(mode, fast, size)",
    );
    let mode = shop.signature("Cart.__init__").parameter("mode").unwrap();
    assert_eq!(mode.choices.as_ref().unwrap().deprecated[0].0, "old");
    for (name, state) in [("mode", "present"), ("fast", "deprecated"), ("size", "present")] {
        assert_eq!(shop.parameter_state("Cart.__init__", name), state, "{name}");
    }
}

#[test]
fn words_about_deprecation_alone_deprecate_nothing() {
    let shop = Shop::of(
        "import warnings
from tools import *
def _warn_deprecated_keys(table):
    for key in table: warnings.warn('old key', DeprecationWarning)
def checks(table): _warn_deprecated_keys(table)
def announce(category=DeprecationWarning, text='This is deprecated', mode='deprecated'): ...
@legacy_api('scale')
def zoom(*, scale=1): ...
@deprecated('colour')
def paint(colour=None): ...",
    );
    shop.has_states(&[("checks", "present"), ("zoom", "present"), ("paint", "present")]);
    let states = ["category", "text", "mode"].map(|name| shop.parameter_state("announce", name));
    assert_eq!(states, ["present", "present", "deprecated"]);
}

#[test]
fn a_limit_on_positional_arguments_does_not_count_the_receiver() {
    let shop = Shop::of(
        "class Graph:
    @deprecate_positional_args(supported_number=1, ignore_arg='self')
    def node(self, name, label=None): ...",
    );
    let parameters = shop.signature("Graph.node").parameters.iter();
    assert_eq!(
        parameters.map(|p| p.deprecated_by_position).collect::<Vec<_>>(),
        [false, false, true]
    );
}

#[test]
fn a_tool_that_warns_for_its_callers_is_not_deprecated() {
    Shop::of(
        "import warnings
def announce(message): warnings.warn(message, DeprecationWarning)
def deprecate(name): warnings.warn(f'{name} is deprecated', DeprecationWarning)
def warn(text): warnings.warn('warn is deprecated', DeprecationWarning)
def old(): deprecate('old')",
    )
    .has_states(&[
        ("announce", "present"),
        ("deprecate", "present"),
        ("warn", "deprecated"),
        ("old", "deprecated"),
    ]);
}

#[test]
fn a_test_of_truth_deprecates_only_true_values() {
    let shop = Shop::of(
        "from warnings import warn
def pay(fast=False, note=None, card=None, tip=None):
    if fast: warn('old', DeprecationWarning)
    if note: warn('old', DeprecationWarning)
    if card is not None: warn('old', DeprecationWarning)
    if tip is not None: warn('old', DeprecationWarning)
    if tip: warn('older', DeprecationWarning)",
    );
    let parameters = shop.signature("pay").parameters.iter();
    let narrow: Vec<_> = parameters.map(|parameter| parameter.needs_true_value()).collect();
    assert_eq!(narrow, [true, true, false, false]);
}

#[test]
fn a_quiet_decorator_about_another_subject_deprecates_nothing() {
    Shop::of(
        "from tools import deprecated
@deprecated(subject='loggers.old', emit_warning=False)
def configure(): ...
@deprecated(subject='the --old option', emit_warning=False)
class Command: ...
@deprecated(subject='shop.quiet', emit_warning=False)
def quiet(): ...
@deprecated(subject='the old way')
def loud(): ...",
    )
    .has_states(&[
        ("configure", "present"),
        ("Command", "present"),
        ("quiet", "deprecated"),
        ("loud", "deprecated"),
    ]);
}
