//! A metaclass's `__new__` leaves a class closed only if all of it is understood.

use super::Shop;

const MAKE: &str = "super().__new__(mcs, name, bases, space)";

/// `body` is that of `__new__`, with `;;` between its lines.
fn made_by(body: &str) -> Shop {
    let body = body.replace("MAKE", MAKE).replace(";; ", "\n        ");
    Shop::of(&format!(
        "import elsewhere
def fields(space): return [key for key, value in space.items() if value]
def fill(space): space[key()] = 1
class Keeper:
    def __init__(self, space): self.space = space
class Meta(type):
    def __new__(mcs, name, bases, space):
        {body}
    @classmethod
    def mark(mcs, made): made.marked = 1
class Base(metaclass=Meta): ...
class Cart(Base): ...
class Grower(Meta):
    def grow(cls, name): setattr(cls, name, 1)
class Grown(metaclass=Grower): ..."
    ))
}

#[test]
fn constant_names_leave_the_class_closed() {
    let shop = made_by(
        "for key in fields(space): del space[key];; space['table'] = space.get('Meta');; \
         made = MAKE;; made.options = 1;; mcs.mark(made=made);; return made",
    );
    for name in ["Cart.table", "Cart.options", "Cart.marked"] {
        assert_eq!(shop.state(name), "uncertain", "{name}");
    }
    shop.has_states(&[("Cart.other", "absent"), ("Grown.other", "unknown")]);
    made_by("return MAKE").has_states(&[("Cart.other", "absent")]);
}

#[test]
fn anything_else_opens_it() {
    for body in [
        "space[name] = 1;; return MAKE",
        "space.update(more());; return MAKE",
        "space |= more();; return MAKE",
        "space['__slots__'] = more();; return MAKE",
        "space['__getattr__'] = more();; return MAKE",
        "other = space;; other[name] = 1;; return MAKE",
        "fill(space);; return MAKE",
        "Keeper(space).run();; return MAKE",
        "elsewhere.take(space);; return MAKE",
        "bases += (Extra,);; return MAKE",
        "return super().__new__(mcs, name, more(bases), space)",
        "return elsewhere.wrap(MAKE)",
        "if name: return CACHE[name];; return MAKE",
        "made = MAKE;; setattr(made, name, 1);; return made",
        "other = made = MAKE;; setattr(other, name, 1);; return made",
        "made = MAKE;; elsewhere.take(made);; return made",
    ] {
        assert_eq!(made_by(body).state("Cart.other"), "unknown", "{body}");
    }
}
