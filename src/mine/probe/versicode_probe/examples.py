"""Runs the examples in data/examples, which show what no signature or docstring says."""

from __future__ import annotations

import ast
import inspect
from typing import Any, Iterator, NamedTuple

from .objects import Catalogue, is_a
from .watch import deprecation_from_blind_call, peek, printable, watch

OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.Invert: "invert",
    ast.USub: "neg",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}


class Use(NamedTuple):
    """The outermost operation of an example: a name looked up on a receiver."""

    receiver: ast.expr
    name: str
    first_argument: Any
    is_call: bool


class Echo:
    def __getitem__(self, key: Any) -> Any:
        # A tuple that holds a slice keeps a dimension, just as a slice does.
        holds_slice = type(key) is tuple and any(type(part) is slice for part in key)
        return slice(None) if holds_slice else key


def outermost_use(node: ast.expr) -> Use:
    if isinstance(node, ast.Call):
        if isinstance(node.func, ast.Attribute):
            return Use(node.func.value, node.func.attr, next(iter(node.args), None), True)
        return Use(node.func, "__call__", next(iter(node.args), None), True)
    if isinstance(node, ast.Attribute):
        return Use(node.value, node.attr, None, False)
    if isinstance(node, ast.Subscript):
        key = ast.Subscript(ast.Name("_echo", ast.Load()), node.slice, ast.Load())
        return Use(node.value, "__getitem__", key, True)
    if isinstance(node, ast.UnaryOp):
        return Use(node.operand, f"__{OPERATORS[type(node.op)]}__", None, True)
    if isinstance(node, ast.Compare):
        return Use(node.left, f"__{OPERATORS[type(node.ops[0])]}__", None, True)
    if isinstance(node, ast.BinOp):
        name = OPERATORS[type(node.op)]
        if isinstance(node.left, ast.Constant) or type(node.left).__name__ == "Num":
            return Use(node.right, f"__r{name}__", None, True)
        return Use(node.left, f"__{name}__", node.right, True)
    raise ValueError(f"an example must be a call, an attribute or an operator: {ast.dump(node)}")


class Runner:
    def __init__(self, namespace: dict[str, Any], catalogue: Catalogue) -> None:
        self.namespace = {**namespace, "_echo": Echo()}
        self.catalogue = catalogue

    def evaluate(self, node: ast.expr) -> Any:
        expression = ast.fix_missing_locations(ast.Expression(node))
        return eval(compile(expression, "<example>", "eval"), self.namespace)

    def target(self, receiver: Any, name: str) -> dict[str, Any]:
        is_scope = inspect.ismodule(receiver) or is_a(receiver, type)
        return {"scope": self.catalogue.add(receiver if is_scope else type(receiver)), "name": name}

    def type_of(self, value: Any) -> Any:
        if type(value) is tuple:
            return {"tuple": [self.type_of(item) for item in value]}
        # In a plain container of the library's objects, what matters is inside.
        holds_objects = type(value) is list or str(peek(value, "dtype")) == "object"
        if holds_objects and not self.catalogue.owns(type(value).__module__):
            first = watch(lambda: next(iter(value))).value
            if first is not None:
                return {"sequence": self.type_of(first)}
        return {"instance": self.catalogue.add(type(value))}

    def result(self, example: str, mode: str) -> Iterator[dict[str, Any]]:
        """Nothing if the example fails: this release lacks something that it needs."""
        node = ast.parse(example, mode="eval").body
        use = outermost_use(node)
        outcome = watch(self.evaluate, node)
        if outcome.error:
            return
        target = self.target(self.evaluate(use.receiver), use.name)
        argument = None
        if mode != "always" and use.first_argument:
            argument = self.catalogue.add(type(self.evaluate(use.first_argument)))
        yield {
            **target,
            "fact": "result",
            "is_call": use.is_call,
            "is_general": mode == "always",
            "argument": argument,
            "result": None if mode == "varies" else self.type_of(outcome.value),
        }
        message = outcome.deprecation_naming(use.name)
        if message:
            yield {**target, "fact": "warning", "is_call": use.is_call, "message": message}

    def sample(self, example: str) -> Iterator[dict[str, Any]]:
        """An object's own attributes, and the members that warn or raise on it."""
        node = ast.parse(example, mode="eval").body
        sample = watch(self.evaluate, node).value
        if sample is None:
            return
        for name in sorted(peek(sample, "__dict__") or {}):
            yield {**self.target(sample, name), "fact": "attribute"}
        for name in dir(type(sample)):
            if name.startswith("_"):
                continue
            target = self.target(sample, name)
            outcome = watch(getattr, sample, name)
            if outcome.error:
                yield {**target, "fact": "error", "message": printable(outcome.error)}
            # The reader sees inside Python methods; only compiled ones need to be called.
            is_call = inspect.isbuiltin(outcome.value)
            if is_call:
                message = deprecation_from_blind_call(outcome.value, name)
            else:
                message = outcome.deprecation_naming(name)
            if message:
                yield {**target, "fact": "warning", "is_call": is_call, "message": message}
            elif not is_call and not outcome.error and not outcome.deprecations:
                yield {**target, "fact": "quiet"}

    def values(self, example: str, group: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """What each candidate does where the example passes the keyword argument `value`."""
        node = ast.parse(example, mode="eval").body
        assert isinstance(node, ast.Call), f"not a call: {example}"
        keyword = next(k for k in node.keywords if getattr(k.value, "id", None) == "value")
        accepted, deprecated, rejected = [], [], []
        for candidate in group["candidates"]:
            self.namespace["value"] = candidate
            outcome = watch(self.evaluate, node)
            message = outcome.deprecation_naming(candidate)
            if outcome.error:
                rejected.append(candidate)
            elif message:
                deprecated.append([candidate, message])
            else:
                accepted.append(candidate)
        if accepted:
            use = outermost_use(node)
            yield {
                **self.target(self.evaluate(use.receiver), use.name),
                "fact": "values",
                "parameter": keyword.arg,
                "is_first": not node.args and keyword is node.keywords[0],
                "allows_count": group["allows_count"],
                "accepted": accepted,
                "deprecated": deprecated,
                "rejected": rejected,
            }


def run_all(examples: dict[str, Any], namespace: dict[str, Any], catalogue: Catalogue) -> list[Any]:
    runner = Runner(namespace, catalogue)
    observations: list[Any] = []
    for example in examples["samples"]:
        observations += runner.sample(example)
    for mode in ("always", "by_argument", "varies"):
        for example in examples[mode]:
            observations += runner.result(example, mode)
    for group in examples["values"]:
        for example in group["examples"]:
            observations += runner.values(example, group)
    return observations
