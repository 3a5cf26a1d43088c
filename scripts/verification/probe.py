"""Describes values, and tries an expression with hostile ones, inside an example's process.

What it knows of libraries comes from data/hostile-values.toml. This runs under the Pythons of old
releases, from 3.7 on.
"""

from __future__ import annotations

import contextlib
import copy
import itertools
import sys
from collections.abc import Callable, Iterator
from typing import Any

MAX_DEPTH = 8
MAX_ITEMS = 100
# Releases differ in the last digits of their arithmetic.
DIGITS = 9


class Probe:
    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        # The description of each result, by what was tried.
        self.observations: dict[str, str] = {}

    def observe(self, value: Any) -> None:
        self.observations["its last value"] = self.describe(value)

    def vary(self, function: Callable[..., Any], *operands: tuple[str, Any]) -> Any:
        """Calls the function with each variant of each operand in turn, and then as written."""
        site = len(self.observations)
        values = [value for _, value in operands]
        self.attempt(f"{site}: the example's own values", function, values, -1, "x")
        for at, (text, value) in enumerate(operands):
            for name, recipe in self.knowledge(value, "variants", {}).items():
                self.attempt(f"{site}: {name} for `{text}`", function, values, at, recipe)
        return function(*values)

    def attempt(
        self, label: str, function: Callable[..., Any], values: list[Any], at: int, recipe: str
    ) -> None:
        try:
            values = [self.fresh(value) for value in values]
            if at >= 0:
                values[at] = evaluate(recipe, x=values[at])
            before = [self.describe(value) for value in values]
        except Exception:
            # This release can't make such a value.
            self.observations[label] = "unavailable"
            return
        try:
            for seed in self.data["seeds"]:
                with contextlib.suppress(NameError):
                    evaluate(seed, x=None)
            result = function(*values)
            facts = [self.describe(result)]
            for number, value in enumerate(values):
                if self.shares(result, value):
                    facts.append(f"shares its data with operand {number}")
                if self.describe(value) != before[number]:
                    facts.append(f"changes operand {number} to {self.describe(value)}")
            self.observations[label] = "; ".join(facts)
        except BaseException as error:
            self.observations[label] = f"raises {type(error).__name__}: {error}"

    def knowledge(self, value: Any, key: str, default: Any = None) -> Any:
        """What the data says under this key of the nearest class that has it."""
        for base in type(value).__mro__:
            known = self.data.get(f"{base.__module__.partition('.')[0]}.{base.__name__}", {})
            if key in known:
                return known[key]
        return default

    def fresh(self, value: Any) -> Any:
        """A copy of data, so that a call that changes it spoils no later one."""
        return copy.deepcopy(value) if self.knowledge(value, "variants") else value

    def shares(self, result: Any, operand: Any) -> bool:
        recipe = self.knowledge(result, "memory")
        other = self.knowledge(operand, "memory")
        if recipe is None or other is None:
            return result is operand and isinstance(result, (list, dict, set))
        arrays = evaluate(recipe, x=result), evaluate(other, x=operand)
        return result is operand or bool(sys.modules["numpy"].shares_memory(*arrays))

    def describe(self, value: Any, depth: int = 0) -> str:
        """Its class and contents, without what only a release's way of printing would change."""
        kind = type(value).__name__
        if depth > MAX_DEPTH:
            return kind
        recipe = self.knowledge(value, "facts")
        if recipe is not None:
            return self.describe(evaluate(recipe, x=value), depth + 1)
        if value is None or isinstance(value, (bool, int, str, bytes)):
            return repr(value)
        if isinstance(value, float):
            return repr(float(f"{value:.{DIGITS}g}"))
        if isinstance(value, complex):
            return f"complex{self.describe([value.real, value.imag])}"
        if isinstance(value, type):
            return f"class {value.__name__}"
        if isinstance(value, (set, frozenset)):
            return f"{kind}{sorted(self.describe(item, depth + 1) for item in value)}"
        if isinstance(value, dict):
            value = list(value.items())
        elif isinstance(value, Iterator):
            # An operand is described before the call too, which must not use it up.
            return "an iterator"
        elif not isinstance(value, (list, tuple)):
            return "a function" if callable(value) and hasattr(value, "__name__") else f"a {kind}"
        items = (self.describe(item, depth + 1) for item in itertools.islice(value, MAX_ITEMS))
        return f"{'' if kind == 'list' else kind}[{', '.join(items)}]"


def evaluate(recipe: str, x: Any) -> Any:
    """A recipe may name any package that the example has loaded."""
    code = compile(recipe, "data/hostile-values.toml", "eval")
    packages = {name: sys.modules[name] for name in sys.modules.keys() & names_in(code)}
    return eval(code, {**packages, "x": x})


def names_in(code: Any) -> set[str]:
    nested = (names_in(inner) for inner in code.co_consts if hasattr(inner, "co_names"))
    return set(code.co_names).union(*nested)
