use super::Shop;
use crate::lifecycle::{ApiPath, Forward};

#[test]
fn a_signature_is_exact_unless_a_decorator_may_change_the_call() {
    let shop = Shop::of(
        "import functools, elsewhere
def logged(function):
    @functools.wraps(function)
    def wrapper(*args, verbose=False, **kwargs): return function(*args, **kwargs)
    return wrapper
def injecting(function):
    def wrapper(*args, **kwargs): return function(context(), *args, **kwargs)
    return wrapper
def popping(function):
    def wrapper(*args, **kwargs):
        kwargs.pop(option(), None)
        return function(*args, **kwargs)
    return wrapper
@logged
@functools.lru_cache()
def kept(a): ...
@injecting
def injected(context, a): ...
@popping
def popped(a): ...
@elsewhere.magic
def foreign(a): ...",
    );
    let names = ["kept", "injected", "popped", "foreign"];
    assert_eq!(names.map(|name| shop.signature(name).is_exact), [true, false, false, false]);
    assert_eq!(shop.parameter_state("kept", "verbose"), "present");
}

#[test]
fn keywords_are_followed_only_where_all_go_to_one_place() {
    let shop = Shop::of(
        "def target(a=1): ...
def forwards(**kw):
    extra = kw.pop('extra', 0)
    return target(**kw)
def branches(x, **kw):
    if x: return target(**kw)
def keeps(**kw):
    remember(kw)
    target(**kw)
def rejects(**kw):
    if kw: raise TypeError(kw)
class Child(Base):
    def __init__(self, **kw): super().__init__(**kw)",
    );
    let forward = |name| shop.signature(name).forward.clone();
    assert_eq!(forward("forwards"), Some(Forward::Callable(ApiPath::new("shop:target"))));
    assert_eq!(shop.parameter_state("forwards", "extra"), "present");
    assert_eq!(forward("branches"), None);
    assert_eq!(forward("keeps"), None);
    assert_eq!(forward("rejects"), Some(Forward::Rejected));
    assert_eq!(forward("Child.__init__"), Some(Forward::Super));
}

#[test]
fn choices_are_closed_only_with_every_branch_counted() {
    let shop = Shop::of(
        "def chain(how):
    if how == 'auto': pass
    elif how not in ('a', 'b'): raise ValueError(how)
def normalised(how):
    how = how.lower()
    if how not in ('a', 'b'): raise ValueError(how)
def other_way_in(how, strict):
    if not strict: pass
    elif how not in ('a', 'b'): raise ValueError(how)",
    );
    let accepted = |name| shop.signature(name).parameters[0].choices.clone().map(|c| c.accepted);
    assert_eq!(accepted("chain").unwrap(), ["a", "auto", "b"]);
    assert_eq!(accepted("normalised"), None);
    assert_eq!(accepted("other_way_in"), None);
}

#[test]
fn a_table_of_options_gives_a_constructors_choices() {
    let shop = Shop::of(
        "class Base:
    losses = {'log': 1, 'hinge': 2}
    rules = {'loss': [Options(set(losses), deprecated={'log'})], 'name': [Options({'a'})]}
class Model(Base):
    rules = {**Base.rules, 'name': [Options({'a'}), str]}
    def __init__(self, loss, name): ...",
    );
    let choices = |name| shop.signature("Model.__init__").parameter(name).unwrap().choices.clone();
    let loss = choices("loss").unwrap();
    assert_eq!((loss.accepted.join(" "), loss.deprecated[0].0.as_str()), ("hinge".into(), "log"));
    assert_eq!(choices("name"), None);
}

#[test]
fn a_bound_method_has_no_receiver() {
    let shop =
        Shop::of("class Till:\n    def ring(self, price): ...\n_till = Till()\nring = _till.ring");
    assert_eq!(
        shop.signature("ring").parameters.iter().map(|p| &p.name).collect::<Vec<_>>(),
        ["price"]
    );
}

#[test]
fn a_dataclass_takes_its_own_and_its_bases_fields() {
    let shop = Shop::of(
        "from dataclasses import dataclass, field
from typing import ClassVar
@dataclass
class Item:
    name: str
    limit: ClassVar[int] = 3
@dataclass
class Book(Item):
    pages: int = 0
    cache: dict = field(init=False)",
    );
    let parameters = shop.signature("Book.__init__").parameters.iter();
    assert_eq!(parameters.map(|p| p.name.as_str()).collect::<Vec<_>>(), ["self", "name", "pages"]);
}
