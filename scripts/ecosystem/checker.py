"""Runs one binary of versicode on projects, and keeps what it found."""

import hashlib
import json
import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from ecosystem.packages import CannotRun
from ecosystem.projects import Project

# With these, the result would depend on the shell that the tool runs in.
UNSET = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "VERSICODE_HISTORIES")


@dataclass(frozen=True, order=True)
class Finding:
    """A finding whose message is reworded is still the same one."""

    rule: str
    path: str
    line: int
    column: int
    severity: str
    symbol: str
    message: str = field(compare=False)

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    def __str__(self) -> str:
        heading = f"{self.place}:{self.column}: {self.severity}[{self.rule}]"
        return f"{heading} {self.message}" + (f" ({self.symbol})" if self.symbol else "")


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    # What `check` wrote to stderr.
    summary: str

    def with_severity(self, severity: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == severity]


class Checker:
    def __init__(self, binary: str, cache: Path, store: Path | None = None) -> None:
        found = shutil.which(binary)
        if found is None:
            raise CannotRun(f"there is no program `{binary}`; build versicode and give its path")
        self.binary = Path(found).absolute()
        self.built = self.binary.stat().st_mtime_ns
        key = hashlib.sha256(self.binary.read_bytes() + bytes(store or Path())).hexdigest()[:12]
        self.results = cache / "results" / key
        # Two builds may read a library differently, so each has its own store.
        self.store = store or self.results / "store"

    def check(self, project: Project, mode: str) -> Report:
        kept = self.results / f"{project.home.name}-{mode}.json"
        if not kept.exists():
            output = self.run(project.root(mode))
            kept.parent.mkdir(parents=True, exist_ok=True)
            unfinished = kept.with_suffix(f".{os.getpid()}")
            unfinished.write_text(json.dumps(output))
            unfinished.replace(kept)
        stdout, stderr = json.loads(kept.read_text())
        findings = [
            Finding(
                one["rule"],
                one["path"],
                one["line"],
                one["column"],
                one["severity"],
                one["symbol"] or "",
                one["message"],
            )
            for one in json.loads(stdout)
        ]
        return Report(findings, stderr)

    def run(self, root: Path) -> tuple[str, str]:
        variables = {name: value for name, value in os.environ.items() if name not in UNSET}
        done = subprocess.run(
            [self.binary, "check", "--no-cache", "--output-format", "json"],
            cwd=root,
            env=variables | {"VERSICODE_CACHE_DIR": str(self.store)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if self.binary.stat().st_mtime_ns != self.built:
            raise CannotRun(f"{self.binary} was rebuilt during the run; run a copy of it")
        # A panic costs `check` only one file, and leaves its exit status as it is.
        if done.returncode not in (0, 1) or "panicked at" in done.stderr or not done.stdout:
            raise CannotRun(f"{self.binary} failed in {root}:\n{done.stderr.rstrip()}")
        return done.stdout, done.stderr
