"""Rule files and data/libraries.toml, as far as verification needs them."""

import ast
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import tomllib

from verification.claims import Claim, claims_of
from verification.shapes import is_plain_rename, patterns_of

DATA = Path(__file__).resolve().parents[2] / "data"


class CannotVerify(Exception):
    """A fault in the input or the tools, as opposed to a rule that fails."""


@dataclass(frozen=True)
class Release:
    library: str
    version: str
    python: str
    date: str

    @property
    def is_python(self) -> bool:
        return self.library == "python"

    def __str__(self) -> str:
        return f"{self.library}=={self.version}"


@dataclass(frozen=True)
class Rule:
    file: Path
    library: str
    id: str
    setup: str
    example: str
    first: Release
    second: Release
    companions: tuple[str, ...]
    requires: tuple[str, ...]
    is_applied: bool
    is_reversible: bool
    # Whether it is safe for some code, if only for literals.
    is_safe: bool
    is_safe_in_reverse: bool
    is_safe_for_literals: bool
    hostile: tuple[str, ...]
    # Each old form with its new one.
    patterns: list[tuple[ast.AST, ast.AST]] = field(compare=False)
    claims: tuple[Claim, ...]
    has_upper_limit: bool
    # The example is migrated as code of unknown age, since another rule is for the rest.
    has_unknown_origin: bool
    # Further releases for the proof, which have both forms.
    proved_in: tuple[Release, ...]
    # A rule with `to` is for code that may still run, but does something else.
    is_for_silent_change: bool
    # The `deprecated`, `removed` and `added` that the rule has, each with its version.
    boundaries: tuple[tuple[str, str], ...]
    # The keywords and values that the rule rewrites, which its example must use.
    entries: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.library}/{self.id}"

    @property
    def program(self) -> str:
        return self.after_setup(self.example)

    @property
    def hostile_programs(self) -> list[str]:
        return [self.after_setup(example) for example in self.hostile]

    @property
    def is_plain_rename(self) -> bool:
        return all(is_plain_rename(*pair) for pair in self.patterns)

    @property
    def needs_hostile_examples(self) -> bool:
        return self.is_safe and not self.is_plain_rename

    def after_setup(self, example: str) -> str:
        return f"{self.setup.strip()}\n{example.strip()}\n".lstrip()


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise CannotVerify(f"{path}: {error}") from error


@cache
def libraries() -> dict[str, Any]:
    return read_toml(DATA / "libraries.toml")


def releases_of(library: str) -> list[Release]:
    listed = libraries().get(library, {}).get("releases", [])
    return [Release(library, each["version"], each["python"], each["date"]) for each in listed]


def find_release(library: str, version: str) -> Release:
    for release in releases_of(library):
        if release.version == version:
            return release
    raise ValueError(f"data/libraries.toml lacks {library} {version}; use a release that it lists")


def version_order(version: str) -> list[int]:
    """Enough for the final releases that data/libraries.toml lists; 2.0 equals 2.0.0."""
    numbers = [int(number) for number in re.findall(r"\d+", version)]
    return numbers + [0] * (4 - len(numbers))


def neighbours(library: str, boundary: str) -> tuple[Release, Release]:
    """The last listed release before the boundary, and the first from it on."""
    releases = sorted(releases_of(library), key=lambda release: version_order(release.version))
    before = [each for each in releases if version_order(each.version) < version_order(boundary)]
    if not 0 < len(before) < len(releases):
        raise CannotVerify(f"data/libraries.toml has {library} on only one side of {boundary}")
    return before[-1], releases[len(before)]


def parse_rule(file: Path, table: dict[str, Any]) -> Rule:
    library = table["library"]
    if len(table["releases"]) != 2:
        raise ValueError("`releases` must list two versions")
    first, second = (find_release(library, version) for version in table["releases"])
    rewrites = any(key in table for key in ("replace", "arguments", "values"))
    keywords = [argument.partition("=")[0].strip() for argument in table.get("arguments", {})]
    is_safe_for_literals = "safe-for-literals" in table
    is_safe = rewrites and (table.get("applicability") == "safe" or is_safe_for_literals)
    if not isinstance(table.get("hostile", []), list):
        raise ValueError("`hostile` must be a list of programs")
    return Rule(
        file=file,
        library=library,
        id=table["id"],
        setup=table.get("setup", ""),
        example=table["example"],
        first=first,
        second=second,
        companions=(*libraries()[library].get("companions", []), *table.get("companions", [])),
        requires=(table["requires"],) if "requires" in table else (),
        is_applied=rewrites and table.get("applicability") != "display",
        is_reversible=table.get("reversible", False),
        is_safe=is_safe,
        is_safe_in_reverse=is_safe and not table.get("unsafe-reverse"),
        is_safe_for_literals=is_safe_for_literals,
        hostile=tuple(table.get("hostile", [])),
        patterns=patterns_of(table),
        claims=claims_of(table) if is_safe else (),
        has_upper_limit=any("<" in table.get(key, "") for key in ("needs", "to")),
        has_unknown_origin=table.get("unknown-origin", False),
        proved_in=tuple(find_release(library, version) for version in table.get("proved-in", [])),
        is_for_silent_change="to" in table,
        boundaries=tuple(
            (key, table[key]) for key in ("added", "deprecated", "removed") if key in table
        ),
        entries=(*keywords, *table.get("values", {})),
    )


def read_rules(paths: list[Path]) -> list[Rule]:
    rules: dict[str, Rule] = {}
    found = [sorted(path.rglob("*.toml")) if path.is_dir() else [path] for path in paths]
    for file in dict.fromkeys(file.resolve() for files in found for file in files):
        shared = read_toml(file)
        for number, table in enumerate(shared.get("rule", []), start=1):
            place = f"{file}: rule {table.get('id', number)}"
            try:
                rule = parse_rule(file, shared | table)
            except KeyError as error:
                raise CannotVerify(f"{place} needs the key {error}") from error
            except (ValueError, TypeError) as error:
                raise CannotVerify(f"{place}: {error}") from error
            if rule.name in rules:
                raise CannotVerify(f"{place}: {rules[rule.name].file} has this id too; change one")
            rules[rule.name] = rule
    return list(rules.values())
