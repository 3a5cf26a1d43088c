"""Runs `versicode migrate` on examples, with one project for all that make the same move."""

import json
import os
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from verification.rules import CannotVerify, Release, Rule


@dataclass(frozen=True)
class Move:
    rule: Rule
    program: str
    source: Release
    target: Release
    is_hostile: bool = False

    @property
    def is_reverse(self) -> bool:
        return self.source != self.rule.first

    @property
    def pin(self) -> Release:
        """The project's, before the migration. One that has moved already tells no origin."""
        return self.target if self.rule.has_unknown_origin else self.source

    def __str__(self) -> str:
        return f"{self.source.version} to {self.target.version}"


@dataclass(frozen=True)
class Migrated:
    program: str
    applied_rules: list[str | None]
    has_unsafe_fix: bool
    offered_rules: list[str | None]
    messages_left: list[str]


@dataclass(frozen=True)
class Migrator:
    binary: Path
    # Also those that are not selected, since the order of a library's rules matters.
    every_rule: list[Rule]

    def migrate(self, moves: list[Move]) -> dict[Move, Migrated]:
        projects = defaultdict(list)
        for move in moves:
            projects[move.pin, move.target, move.rule.requires].append(move)
        results: dict[Move, Migrated] = {}
        for (source, _, _), members in projects.items():
            files = {str(rule.file) for rule in self.every_rule if rule.library == source.library}
            with tempfile.TemporaryDirectory() as project:
                results |= migrate_project(self.binary, Path(project), members, sorted(files))
        return results


def migrate_project(
    binary: Path, project: Path, moves: list[Move], rule_files: list[str]
) -> dict[Move, Migrated]:
    first = moves[0]
    requirements = [*first.rule.requires]
    if first.pin.is_python:
        (project / ".python-version").write_text(f"{first.pin.version}\n")
    else:
        requirements.insert(0, str(first.pin))
    (project / "requirements.txt").write_text("\n".join(requirements) + "\n")
    # These replace the rules that the binary embeds, which may be older.
    (project / "versicode.toml").write_text(f"migrations = {json.dumps(rule_files)}\n")
    names = {move: f"example_{number}.py" for number, move in enumerate(moves)}
    for move, name in names.items():
        (project / name).write_text(move.program, encoding="utf-8")

    options = ["--unsafe-fixes", "--to", str(first.target), "--output-format", "json"]
    options.append("--offline")
    done = subprocess.run(
        [binary, "migrate", ".", *options],
        cwd=project,
        # Neither the caller's virtual environment nor their synced histories may count.
        env={"PATH": os.environ["PATH"], "VERSICODE_CACHE_DIR": str(project / ".cache")},
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode not in (0, 1):
        raise CannotVerify(f"`versicode migrate --to {first.target}` failed:\n{done.stderr}")
    report = json.loads(done.stdout)

    def result_for(name: str) -> Migrated:
        fixed, left = (
            [entry for entry in report[key] if Path(entry["path"]).name == name]
            for key in ("fixed", "left")
        )
        return Migrated(
            program=(project / name).read_text(encoding="utf-8"),
            applied_rules=[fix.get("rule_id") for fix in fixed],
            has_unsafe_fix=any(fix["applicability"] != "safe" for fix in fixed),
            offered_rules=[fix.get("rule_id") for finding in left for fix in finding["fixes"]],
            messages_left=[finding["message"] for finding in left],
        )

    return {move: result_for(name) for move, name in names.items()}
