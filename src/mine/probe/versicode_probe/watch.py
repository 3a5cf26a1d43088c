"""Runs library code and notes what it returned, raised and deprecated."""

from __future__ import annotations

import os
import re
import warnings
from typing import Any, Callable, NamedTuple

DEPRECATIONS = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
# What a warning of any other class says if it is a deprecation all the same.
DEPRECATING = re.compile(r"deprecat|(has been|was) (moved|renamed)|will be removed", re.IGNORECASE)


class Outcome(NamedTuple):
    value: Any
    error: BaseException | None
    deprecations: list[str]

    def deprecation_naming(self, *names: str) -> str | None:
        """The first deprecation that has one of the names in it; others are about other things."""
        for message in self.deprecations:
            if any(re.search(rf"\b{re.escape(name)}\b", message) for name in names):
                return message
        return None


def watch(action: Callable[..., Any], *args: Any, **kwargs: Any) -> Outcome:
    value = error = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            value = action(*args, **kwargs)
        except BaseException as raised:  # Imports may even call sys.exit.
            error = raised
    deprecations = [
        printable(warning.message)
        for warning in caught
        if issubclass(warning.category, DEPRECATIONS)
        or DEPRECATING.search(f"{warning.category.__name__} {warning.message}")
    ]
    return Outcome(value, error, deprecations)


def deprecation_from_blind_call(function: Callable[[], Any], name: str) -> str | None:
    """Calls it in a child process, since compiled code may crash on a call that nobody planned."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        os.write(writer, (watch(function).deprecation_naming(name) or "").encode())
        os._exit(0)
    os.close(writer)
    with open(reader, encoding="utf-8") as pipe:
        message = pipe.read()
    os.waitpid(child, 0)
    return message or None


def peek(value: Any, name: str) -> Any:
    """An attribute, or None. Proxies and lazy objects can raise anything."""
    try:
        return getattr(value, name)
    except BaseException:
        return None


def printable(value: object) -> str:
    return str(value).encode("utf-8", "replace").decode()
