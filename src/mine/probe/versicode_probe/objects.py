"""Describes classes, functions and values, once for each object."""

from __future__ import annotations

import inspect
import os
import re
import sys
from functools import reduce
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from .watch import peek, printable, watch

NONSENSE = "versicode_no_such_name"
LATE_SECTIONS = re.compile(r"^\s*(Examples|See Also|References)\n\s*---", re.MULTILINE)
PLAIN = (type(None), bool, int, float, complex, str, bytes, tuple, list, dict, set, frozenset)


def is_a(value: Any, kinds: type | tuple[type, ...]) -> bool:
    """isinstance() that a proxy's `__class__` can neither fool nor break."""
    return issubclass(type(value), kinds)


class Catalogue:
    """Numbers objects, so that the report shows which names share one."""

    def __init__(self, import_names: list[str], site_packages: str, is_audit: bool) -> None:
        # An audit is of any library at all, so it calls none of its functions.
        self.is_audit = is_audit
        self.prefixes = tuple(name + "." for name in import_names)
        self.site_packages = site_packages
        self.numbers: dict[int, int] = {}
        # Holding every object keeps its id from being reused.
        self.objects: list[tuple[Any, type | None, str]] = []

    def owns(self, module: str) -> bool:
        return (module + ".").startswith(self.prefixes)

    def add(self, value: Any, owner: type | None = None, name: str = "") -> int:
        key = id(None if type(value) in PLAIN else value)
        if key not in self.numbers:
            self.numbers[key] = len(self.objects)
            self.objects.append((value if type(value) not in PLAIN else None, owner, name))
        return self.numbers[key]

    def finish(self) -> list[dict[str, Any]]:
        described: list[dict[str, Any]] = []
        # Describing an object adds those that it refers to.
        while len(described) < len(self.objects):
            outcome = watch(self.describe, *self.objects[len(described)])
            described.append(outcome.value or {"kind": "plain"})
        return described

    def describe(self, value: Any, owner: type | None, name: str) -> dict[str, Any]:
        if value is None:
            return {"kind": "plain"}
        if is_a(value, ModuleType):
            return {"kind": "module", "path": printable(value.__name__)}
        foreign = self.foreign_path(value)
        if foreign:
            return {"kind": "foreign", "path": foreign}
        if is_a(value, type):
            return self.describe_class(value)
        if is_a(value, (staticmethod, classmethod)):
            binding = "static" if is_a(value, staticmethod) else "class"
            if callable(value.__func__):
                return self.describe_function(value.__func__, binding)
        if is_a(value, MethodType):
            return self.describe_function(value.__func__, "bound")
        is_descriptor = hasattr(type(value), "__get__")
        if is_a(value, BuiltinFunctionType) or (callable(value) and is_descriptor):
            return self.describe_function(value, "instance")
        if owner is not None and is_descriptor:
            return self.describe_descriptor(value, owner, name)
        is_called = callable(value) and peek(value, "__doc__") != type(value).__doc__
        return {
            "kind": "value",
            "class": self.add(type(value)),
            "doc": summary(value) if is_called else None,
        }

    def foreign_path(self, value: Any) -> str | None:
        if not is_a(value, (type, FunctionType, BuiltinFunctionType)):
            return None
        module, name = peek(value, "__module__"), peek(value, "__qualname__")
        if not is_a(module, str) or not is_a(name, str) or self.owns(module):
            return None
        holder = sys.modules.get(module)
        # Compiled modules sometimes register themselves under a bare name as well.
        if self.owns(self.module_of(peek(holder, "__file__")) or ""):
            return None
        return f"{module}:{name}" if reduce(peek, name.split("."), holder) is value else None

    def module_of(self, file: Any) -> str | None:
        if not is_a(file, str) or not file.startswith(self.site_packages):
            return None
        parts = os.path.relpath(file, self.site_packages).split(".")[0].split(os.sep)
        return ".".join(part for part in parts if part != "__init__")

    def defined_at(self, value: Any) -> str | None:
        """Libraries rewrite `__module__` to look tidy; a function's file is more truthful."""
        inner = watch(inspect.unwrap, value).value or value
        file = peek(peek(inner, "__code__"), "co_filename")
        module = self.module_of(file) or peek(inner, "__module__")
        name = peek(inner, "__qualname__")
        return f"{module}:{name}" if is_a(module, str) and is_a(name, str) else None

    def describe_class(self, cls: type) -> dict[str, Any]:
        members = {name: value for name, value in vars(cls).items() if is_a(name, str)}
        metaclass = type(cls)
        is_inherited = any(type(base) is metaclass for base in cls.__bases__)
        return {
            "kind": "class",
            "path": f"{cls.__module__}:{cls.__qualname__}",
            "bases": [self.add(base) for base in cls.__bases__ if base is not object],
            "metaclass": None if is_inherited else self.add(metaclass),
            "members": {name: self.add(members[name], cls, name) for name in sorted(members)},
            "doc": summary(cls) if members.get("__doc__") else None,
        }

    def describe_function(self, function: Any, binding: str) -> dict[str, Any]:
        # Asking for the defaults of a fused function from an old Cython crashes the interpreter.
        is_fused = "fused" in type(function).__name__
        signature = None if is_fused else watch(inspect.signature, function).value
        is_compiled_python = "cython" in type(function).__name__
        is_exact = (is_a(function, FunctionType) or is_compiled_python) and not (
            hasattr(function, "__wrapped__") or hasattr(function, "__signature__")
        )
        if self.is_audit and not is_fused:
            signature = watch(binding_signature, function).value
        parameters = signature and [
            [parameter.name, parameter.kind.name, default_of(parameter)]
            for parameter in signature.parameters.values()
        ]
        return {
            "kind": "function",
            "path": self.defined_at(function),
            "binding": binding,
            "parameters": parameters,
            "is_exact": is_exact,
            "doc": summary(function),
            "deprecation": None if self.is_audit else wrapper_deprecation(function, signature),
        }

    def describe_descriptor(self, value: Any, owner: type, name: str) -> dict[str, Any]:
        outcome = watch(getattr, owner, name)
        if is_a(outcome.value, (FunctionType, MethodType)):
            # Such as partialmethod, or a method for both the class and its instances.
            return {"kind": "function", "path": None, "binding": "instance"}
        gives_instance = not is_a(outcome.value, (type(value), type, *PLAIN))
        return {
            "kind": "property",
            "class": self.add(type(outcome.value)) if gives_instance else None,
            "doc": summary(value) if peek(value, "__doc__") != type(value).__doc__ else None,
            "deprecation": outcome.deprecation_naming(name),
        }


def binding_signature(function: Any) -> inspect.Signature | None:
    """What decides whether a call binds: the outermost function that doesn't take just anything.

    None if that is a wrapper which doesn't say what it wraps.
    """
    takes_anything = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS

    def is_particular(layer: Any) -> bool:
        is_function = is_a(layer, FunctionType)
        return is_function and layer.__code__.co_flags & takes_anything != takes_anything

    inner = inspect.unwrap(function, stop=is_particular)
    if not is_a(inner, FunctionType):
        return inspect.signature(inner)
    if inner.__closure__ and not is_particular(inner):
        return None
    # A copy has no `__signature__`, which may claim anything.
    bare = FunctionType(inner.__code__, {}, None, inner.__defaults__, inner.__closure__)
    bare.__kwdefaults__ = inner.__kwdefaults__
    return inspect.signature(bare)


def wrapper_deprecation(function: Any, signature: inspect.Signature | None) -> str | None:
    """A wrapper that warns does so even for a call that can't bind, which runs nothing else."""
    if not is_a(function, FunctionType) or not function.__closure__ or signature is None:
        return None
    code = function.__code__
    if not code.co_flags & inspect.CO_VARKEYWORDS:
        return None
    cannot_bind = watch(signature.bind, **{NONSENSE: None}).error is not None
    if not cannot_bind and "deprecat" not in str(function.__doc__)[:200].lower():
        return None
    messages = watch(function, **{NONSENSE: None}).deprecations
    return next((message for message in messages if NONSENSE not in message), None)


def default_of(parameter: inspect.Parameter) -> str | None:
    if parameter.default is parameter.empty:
        return None
    is_literal = type(parameter.default) in (type(None), bool, int, float, str)
    return ascii(parameter.default) if is_literal else "..."


def summary(value: Any) -> str | None:
    doc = peek(value, "__doc__")
    return printable(LATE_SECTIONS.split(doc)[0]) if type(doc) is str else None
