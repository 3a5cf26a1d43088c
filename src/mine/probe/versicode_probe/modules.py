"""Finds every name that each module answers to."""

from __future__ import annotations

import importlib
import re
import signal
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from .objects import NONSENSE, Catalogue, is_a
from .watch import peek, printable, watch

IMPORT_SECONDS = 180
WORD = re.compile(r"[A-Za-z_]\w*")


def give_up(*_: object) -> None:
    raise SystemExit(f"the import took more than {IMPORT_SECONDS} seconds")


def try_import(name: str) -> BaseException | None:
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(IMPORT_SECONDS)
    error = watch(importlib.import_module, name).error
    signal.alarm(0)
    return error


def loaded_by(import_names: list[str]) -> dict[str, list[str]]:
    """The submodules that are loaded once each package has been imported, and none of them."""
    loaded = {}
    for name in import_names:
        if try_import(name) is None:
            loaded[name] = sorted(one for one in list(sys.modules) if one.startswith(name + "."))
    return loaded


def import_all(names: list[str], progress_path: str) -> set[str]:
    """Those that could be imported. If one ends the process, the progress file names it."""
    imported = set()
    for name in names:
        Path(progress_path).write_text(name, encoding="utf-8")
        if try_import(name) is None:
            imported.add(name)
    Path(progress_path).write_text("", encoding="utf-8")
    return imported


def describe_all(
    request: dict[str, Any], imported: set[str], catalogue: Catalogue
) -> dict[str, Any]:
    """Modules that can't be imported here are left out, and so left to the reader."""
    names = request["modules"]
    # Libraries also register modules that have no file.
    registered = {name for name in list(sys.modules) if catalogue.owns(name)} - set(names)
    loaded = {name: sys.modules.get(name) for name in sorted(imported | registered)}
    found = {name: module for name, module in loaded.items() if module is not None}
    every_name = {name for module in found.values() for name in own_names(module)}
    earlier = request["earlier_names"]
    return {
        name: describe(name, module, every_name, set(earlier.get(name, ())), catalogue)
        for name, module in found.items()
    }


def describe(
    name: str, module: Any, every_name: set[str], earlier: set[str], catalogue: Catalogue
) -> dict[str, Any]:
    """`earlier` has its names in earlier releases. Compiled code has no source to suggest them."""
    real_name = peek(module, "__name__")
    is_alias = is_a(real_name, str) and real_name != name and sys.modules.get(real_name) is module
    # An audit describes only the release's own modules, and needs this one's names.
    if is_alias and (catalogue.owns(real_name) or not catalogue.is_audit):
        return {"same_as": real_name}

    listed = own_names(module) | set(strings(watch(dir, module).value))
    exports = peek(module, "__all__")
    listed |= set(strings(exports))
    refusal = watch(getattr, module, NONSENSE).error
    is_dynamic = type(module) is not ModuleType or "__getattr__" in own_names(module)
    guesses = (every_name | earlier | words_near(module)) if is_dynamic and refusal else set()

    names, deprecations, errors = {}, {}, {}
    for attribute in sorted(listed | guesses):
        if attribute not in listed and is_refused(module, attribute, refusal):
            continue
        outcome = watch(getattr, module, attribute)
        if outcome.error is None:
            names[attribute] = catalogue.add(outcome.value)
            message = outcome.deprecation_naming(attribute, name)
            if message:
                deprecations[attribute] = message
        else:
            errors[attribute] = {
                "is_attribute_error": isinstance(outcome.error, AttributeError),
                "message": printable(outcome.error),
            }
    return {
        "names": names,
        "deprecations": deprecations,
        "errors": errors,
        "exports": None if exports is None else sorted(set(strings(exports))),
        "is_open": refusal is None,
    }


def is_refused(module: Any, name: str, refusal: BaseException | None) -> bool:
    """Whether the module answers a guess just as it answers nonsense."""
    try:
        getattr(module, name)
    except BaseException as error:
        return str(error) == str(refusal).replace(NONSENSE, name)
    return False


def words_near(module: Any) -> set[str]:
    """Words in the source and tables that a `__getattr__` may consult."""
    hook = (peek(module, "__dict__") or {}).get("__getattr__") or peek(type(module), "__getattr__")
    texts = []
    for namespace in (peek(module, "__dict__") or {}, peek(hook, "__globals__") or {}):
        path = namespace.get("__file__")
        if type(path) is str and path.endswith(".py"):
            with open(path, encoding="utf-8", errors="replace") as file:
                texts.append(file.read())
        for value in list(namespace.values()):
            texts += strings(value)
            if is_a(value, ModuleType):
                texts += own_names(value)
    return set(WORD.findall(" ".join(texts)))


def own_names(module: Any) -> set[str]:
    return set(strings(dict(peek(module, "__dict__") or {})))


def strings(container: Any) -> list[str]:
    if type(container) not in (list, tuple, set, frozenset, dict):
        return []
    return [printable(item) for item in container if type(item) is str]
