use super::Shop;
use crate::lifecycle::{ApiPath, Type};

fn cart() -> Type {
    Type::Instance(ApiPath::new("shop.carts:Cart"))
}

#[test]
fn results_come_from_annotations_bodies_docstrings_and_stubs() {
    let package = r#"from typing import TYPE_CHECKING, Any, Optional, TypeVar
from . import carts
if TYPE_CHECKING:
    from .carts import Cart
T = TypeVar("T")
def quoted() -> "Optional[Cart]": ...
def anything() -> Cart | Any: ...
async def later() -> list[Cart]: ...
def same(value: T) -> T: ...
def built():
    cart = carts.Cart()
    return cart
def mixed(x):
    if x: return carts.Cart()
    return x
def documented():
    """Opens one.

    Returns
    -------
    cart : Cart
    """
def stubbed(): ...
class Till:
    def __init__(self): self.cart = carts.Cart()
    def clear(self): return self"#;
    let shop = Shop::with(&[
        ("shop/__init__.py", package),
        ("shop/__init__.pyi", "from .carts import Cart\ndef stubbed() -> Cart: ..."),
        ("shop/carts.py", "class Cart: ..."),
    ]);
    for name in ["built", "documented", "stubbed", "Till.cart"] {
        assert_eq!(*shop.result(name), cart(), "{name}");
    }
    assert_eq!(*shop.result("quoted"), Type::union([cart(), Type::None]));
    assert_eq!(*shop.result("later"), Type::Awaitable(Type::Sequence(cart().into()).into()));
    assert_eq!(*shop.result("same"), Type::Argument("value".into()));
    assert_eq!(*shop.result("Till.clear"), Type::Receiver);
    assert_eq!(*shop.result("anything"), Type::Unknown);
    assert_eq!(*shop.result("mixed"), Type::Unknown);
}
