"""Writes data/stdlib.txt: the standard library's names, as the given interpreters report them.

usage: python scripts/stdlib_names.py python3.7 python3.8 ... > data/stdlib.txt
"""

import builtins
import contextlib
import importlib
import json
import os
import pkgutil
import subprocess
import sys
import sysconfig
from typing import Dict, List, Set

# Classes that libraries inherit from, under each module that code imports them from.
BASES = {
    "abc": "ABC ABCMeta",
    "collections": "Counter OrderedDict defaultdict deque",
    "collections.abc": "Callable Collection Container Hashable Iterable Iterator Mapping"
    " MutableMapping MutableSequence MutableSet Sequence Set Sized",
    "contextlib": "AbstractAsyncContextManager AbstractContextManager ContextDecorator",
    "datetime": "date datetime time timedelta tzinfo",
    "decimal": "Decimal",
    "enum": "Enum Flag IntEnum IntFlag StrEnum",
    "io": "BufferedIOBase BytesIO IOBase RawIOBase StringIO TextIOBase",
    "json": "JSONDecoder JSONEncoder",
    "logging": "Filter Formatter Handler",
    "threading": "Thread",
    "types": "ModuleType",
    "typing": "Generic Protocol",
    "unittest": "TestCase",
}
# The interpreter sets these on modules and classes, but dir() of their types omits them.
IMPLICIT = {
    "types:ModuleType": "__all__ __builtins__ __cached__ __file__ __loader__ __name__"
    " __package__ __path__ __spec__",
    "builtins:object": "__annotations__ __dict__ __module__ __slots__ __weakref__",
}
NOT_MODULES = ("ctypes_test", "sysconfigdata", "test", "xx")


def members(cls: type) -> List[str]:
    """Also those of its metaclass and of an instance. Some classes hide names from dir()."""
    owners = [*cls.__mro__, *type(cls).__mro__[:-2]]
    names = [name for owner in owners for name in vars(owner)]
    with contextlib.suppress(TypeError, RuntimeError):
        names += dir(cls())
    return names


def listed_modules() -> List[str]:
    """For a Python before 3.10, which has no list of its own. Tests are left out, as in that."""
    home = sysconfig.get_path("stdlib")
    on_disk = pkgutil.iter_modules([home, os.path.join(home, "lib-dynload")])
    names = [*sys.builtin_module_names, *(module.name for module in on_disk)]
    return [name for name in names if not name.lstrip("_").startswith(NOT_MODULES)]


def own_names() -> Dict[str, List[str]]:
    names = {
        "modules": list(getattr(sys, "stdlib_module_names", None) or listed_modules()),
        "builtins": dir(builtins),
    }
    classes = {"builtins": " ".join(dir(builtins)), **BASES}
    for module, listed in classes.items():
        for name in listed.split():
            value = getattr(importlib.import_module(module), name, None)
            if isinstance(value, type) and not name.startswith("_"):
                for home in (module, value.__module__):
                    names[home + ":" + name] = members(value)
    return names


def main(interpreters: List[str]) -> None:
    merged: Dict[str, Set[str]] = {key: set(names.split()) for key, names in IMPLICIT.items()}
    for interpreter in interpreters:
        for key, names in json.loads(subprocess.check_output([interpreter, __file__])).items():
            merged.setdefault(key, set()).update(names)
    common = merged["builtins:object"]
    for key, found in sorted(merged.items()):
        own = found - common if ":" in key and found is not common else found
        print(key, " ".join(sorted(own)) or "-")


if __name__ == "__main__":
    if sys.argv[1:]:
        main(sys.argv[1:])
    else:
        print(json.dumps(own_names()))
