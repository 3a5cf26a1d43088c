"""Reports which imports, lazy names and examples warn. It keeps to Python 3.7.

usage: python observe.py REQUEST.json ANSWER.json
"""

from __future__ import annotations

import ast
import builtins
import importlib
import json
import os
import sys
import warnings
from types import ModuleType
from typing import Any, Callable, Iterator, NamedTuple


class Outcome(NamedTuple):
    error: BaseException | None
    deprecations: list[str]


def watch(action: Callable[..., Any], *arguments: Any) -> Outcome:
    error = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            action(*arguments)
        except BaseException as raised:
            error = raised
    kinds = (DeprecationWarning, PendingDeprecationWarning)
    return Outcome(error, [str(one.message) for one in caught if issubclass(one.category, kinds)])


def import_warnings(modules: list[str]) -> Iterator[tuple[str, str | None]]:
    """A source is run again once its own imports are loaded, so that only its warnings come."""
    for name in modules:
        outcome = watch(importlib.import_module, name)
        spec = getattr(sys.modules.get(name), "__spec__", None)
        if outcome.error or spec is None:
            continue
        if str(spec.origin).endswith(".py"):
            code = spec.loader.get_code(spec.name)
            if not {"warn", "_deprecated"} & set(code.co_names):
                yield name, None
                continue
            outcome = watch(exec, code, dict(vars(sys.modules[name])))
        yield name, next(iter(outcome.deprecations), None)


def lazy_warnings(names: dict[str, list[str]]) -> Iterator[tuple[str, str | None]]:
    """A module may warn only once of a name that it then stores, which the probe can't see."""
    for module_name, attributes in names.items():
        module = sys.modules.get(module_name)
        if isinstance(module, ModuleType) and "__getattr__" in vars(module):
            for name in sorted(set(attributes) - set(vars(module))):
                for message in watch(getattr, module, name).deprecations[:1]:
                    yield f"{module_name}:{name}", message


def evaluate(node: ast.expr) -> Any:
    code = compile(ast.fix_missing_locations(ast.Expression(node)), "<example>", "eval")
    return eval(code, {**sys.modules, **vars(builtins)})


def dotted_name(node: ast.expr) -> str:
    if isinstance(node, ast.Name):
        return f"builtins.{node.id}"
    assert isinstance(node, ast.Attribute), f"not a name: {ast.dump(node)}"
    owner = evaluate(node.value)
    if isinstance(owner, ModuleType):
        return f"{owner.__name__}.{node.attr}"
    owner = owner if isinstance(owner, type) else type(owner)
    return f"{owner.__module__}.{owner.__qualname__}.{node.attr}"


def run_example(example: str) -> Iterator[dict[str, Any]]:
    """Nothing if it fails for another reason than its keyword: this release lacks something."""
    node = ast.parse(example, mode="eval").body
    subject, keyword = node, None
    # The warnings of this part of the example are not about its subject.
    rest: ast.expr | None = getattr(node, "value", None)
    if isinstance(node, ast.Call):
        subject = node.func
        rest = ast.Tuple([node.func, *node.args], ast.Load())
        if node.keywords:
            keyword = node.keywords[-1].arg
            rest = ast.Call(node.func, node.args, node.keywords[:-1])
    assert rest, f"neither a call nor an attribute: {example}"
    outcome, baseline = watch(evaluate, node), watch(evaluate, rest)
    is_refused = keyword is not None and isinstance(outcome.error, TypeError)
    if baseline.error or (outcome.error and not is_refused):
        return
    messages = [one for one in outcome.deprecations if one not in baseline.deprecations]
    yield {
        "name": dotted_name(subject),
        "is_call": isinstance(node, ast.Call),
        "keyword": keyword,
        "warning": next(iter(messages), None),
        "is_refused": is_refused,
    }


def main(request_path: str, answer_path: str) -> None:
    with open(request_path, encoding="utf-8") as file:
        request = json.load(file)
    warnings.simplefilter("ignore")
    accesses = dict(import_warnings(request["modules"]))
    accesses.update(lazy_warnings(request["names"]))
    examples = [run for example in request["examples"] for run in run_example(example)]
    with open(answer_path, "w", encoding="utf-8") as file:
        json.dump({"accesses": accesses, "examples": examples}, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
    # Modules that were run twice have registered their clean-ups twice.
    os._exit(0)
