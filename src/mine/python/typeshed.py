"""Evaluates the tests of `sys.version_info` and `sys.platform` in typeshed's stubs.

usage: python typeshed.py REQUEST.json ANSWER.json
"""

import ast
import gc
import json
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

# The reader knows what the generic types of these modules mean, unless it is given their stubs.
SPECIAL = ("_collections_abc", "_typeshed", "builtins", "collections.abc", "contextlib", "typing")
PLATFORMS = ("linux", "darwin", "win32", "other")


class Target(NamedTuple):
    version: tuple[int, ...]
    platform: str


def version_of(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(".")))


@cache
def holds(test: str, target: Target) -> bool:
    # A name that a patch release added counts for its whole series.
    system = SimpleNamespace(version_info=(*target.version, 99), platform=target.platform)
    return bool(eval(test, {"sys": system, "__builtins__": {}}))


@cache
def text_of(test: ast.expr) -> str:
    return ast.unparse(test)


def live(body: list[ast.stmt], target: Target) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.If):
            yield from live(node.body if holds(text_of(node.test), target) else node.orelse, target)
        else:
            yield node


def module_of(file: str) -> str:
    return file.removesuffix(".pyi").removesuffix("/__init__").replace("/", ".")


class Edition:
    """The stubs of one release of mypy."""

    def __init__(self, oldest: str, files: dict[str, str]) -> None:
        self.oldest = version_of(oldest)
        self.files = {module_of(file): file for file in files}
        self.trees = {module_of(file): ast.parse(text) for file, text in files.items()}
        self.known: dict[tuple[str, Target], dict[str, bool]] = {}

    def declared(self, target: Target) -> dict[str, bool]:
        """Each name's path, with whether it is a field of a class."""
        return {
            f"{module}:{name}": is_field
            for module in self.trees
            for name, is_field in self.names(module, target).items()
        }

    def names(self, module: str, target: Target) -> dict[str, bool]:
        if (module, target) not in self.known and module in self.trees:
            # The entry comes first, since star imports may form a circle.
            found = self.known[module, target] = {}
            found.update(self.bound(self.trees[module].body, module, target))
        return self.known.get((module, target), {})

    def bound(
        self, body: list[ast.stmt], module: str, target: Target, prefix: str = ""
    ) -> Iterator[tuple[str, bool]]:
        for node in live(body, target):
            if isinstance(node, ast.ClassDef):
                yield from self.bound(node.body, module, target, f"{prefix}{node.name}.")
            if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
                yield prefix + node.name, False
            elif isinstance(node, ast.AnnAssign | ast.Assign):
                for name in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    if isinstance(name, ast.Name):
                        yield prefix + name.id, bool(prefix)
            elif isinstance(node, ast.ImportFrom):
                yield from ((name, False) for name in self.exported(node, module, target))

    def exported(self, node: ast.ImportFrom, module: str, target: Target) -> Iterator[str]:
        package = self.files[module].split("/")[: -node.level] if node.level else []
        source = ".".join([*package, *filter(None, [node.module])])
        for alias in node.names:
            if alias.name == "*":
                names = list(self.names(source, target))
                yield from (name for name in names if name[0] != "_" and "." not in name)
            elif alias.asname == alias.name:
                yield alias.name

    def specialised(self, target: Target) -> dict[str, str]:
        """Changes the trees, so it comes last."""
        return {
            self.files[module]: ast.unparse(ast.Module(pruned(tree.body, target), []))
            for module, tree in self.trees.items()
            if not module.startswith(SPECIAL)
        }


def pruned(body: list[ast.stmt], target: Target) -> list[ast.stmt]:
    kept = list(live(body, target))
    for node in kept:
        if isinstance(node, ast.ClassDef):
            node.body = pruned(node.body, target)
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            # Stubs also call a name deprecated in the releases where it doesn't warn.
            node.decorator_list = [
                one for one in node.decorator_list if not ast.unparse(one).startswith("deprecated")
            ]
    return kept or [ast.Pass()]


def declarations(edition: Edition, version: tuple[int, ...]) -> dict[str, str]:
    found: dict[str, str] = {}
    # A name has one span of releases, which nearly always reaches one of these.
    for other in (edition.oldest, (version[0], version[1] + 1), (version[0], 99)):
        found |= dict.fromkeys(edition.declared(Target(other, "linux")), "other_series")
    here = [edition.declared(Target(version, platform)) for platform in PLATFORMS]
    for path, is_field in (item for names in here for item in names.items()):
        is_everywhere = all(path in names for names in here)
        found[path] = ("field" if is_field else "everywhere") if is_everywhere else "some_platforms"
    return found


def answer(request: dict[str, Any]) -> dict[str, Any]:
    version = version_of(request["series"])
    editions = [Edition(**edition) for edition in request["editions"]]
    # Of the editions that know a name, the last here decides. That is the newest which describes
    # this series, or else the oldest.
    later = [edition for edition in editions if edition.oldest > version]
    editions = [*reversed(later), *(edition for edition in editions if edition not in later)]
    merged: dict[str, str] = {}
    for edition in editions:
        merged |= declarations(edition, version)
    return {"declarations": merged, "files": editions[-1].specialised(Target(version, "linux"))}


if __name__ == "__main__":
    gc.disable()
    Path(sys.argv[2]).write_text(json.dumps(answer(json.loads(Path(sys.argv[1]).read_text()))))
