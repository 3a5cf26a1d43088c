import gadget

gadget.add_up([1])
gadget.grand_total([1])
gadget.fetch("a")
gadget.gone()
gadget.made, gadget.only_on_windows, gadget.Loose().anything
gadget.invented
gadget.paint(colour="blue")
gadget.paint(mode="slow")
gadget.paint("red", "fast", 2)
gadget.passes_on(colour="blue")
gadget.strict(1, c=2)
gadget.Cart(buyer=1)
gadget.Cart().again(extra=1)
gadget.Cart().patched
gadget.Cart.empty(1, 2)
gadget.Cart().rate()
gadget.Cart().copy().first().old()
gadget.same(gadget.Item()).old()
gadget.make(gadget.Item).old()
gadget.kind()().old()
gadget.pair()[0].old()
gadget.items()[0].old()
next(gadget.each()).old()
gadget.by_name()["a"].old()
gadget.maybe().old()
gadget.factory()().old()
gadget.pick("item").old()
with gadget.opened() as item:
    item.old()


async def main():
    (await gadget.later()).old()
