"""Resolves and installs a package, and lays its sources out as a project."""

import csv
import fcntl
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ecosystem.packages import MODES, CannotRun, Package, normalize

REQUEST = re.compile(r"(?P<name>\w[\w.-]*)[^@]*(@(?P<date>\d{4}-\d\d-\d\d))?")
# Each Python, from the day by which most libraries had wheels for it.
PYTHONS = {"2000-01-01": "3.8", "2021-04-01": "3.9", "2022-04-01": "3.10", "2023-04-01": "3.11"}
# These are pinned but not installed, since each takes gigabytes.
HUGE = re.compile(r"(torch|triton|tensorflow(-cpu)?|nvidia-.*|cuda-.*)==")


def digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def uv(*arguments: str | Path, stdin: str = "") -> str:
    try:
        # The folder is neutral, so that no project's settings bear on what uv does.
        done = subprocess.run(
            ["uv", "--quiet", *arguments],
            input=stdin,
            cwd=tempfile.gettempdir(),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except FileNotFoundError as error:
        raise CannotRun("uv is not on PATH; install it with `pip install uv`") from error
    if done.returncode:
        raise CannotRun(f"uv failed:\n{done.stderr.rstrip()}")
    return done.stdout


def interpreter(python: str) -> Path | str:
    in_pyenv = sorted(Path.home().glob(f".pyenv/versions/{python}.*/bin/python"))
    return in_pyenv[-1] if in_pyenv else python


def compile_pins(requirements: list[str], *options: str | Path) -> dict[str, str]:
    command = ("pip", "compile", "--no-header", "--no-annotate", *options, "-")
    return dict(line.split("==") for line in uv(*command, stdin="\n".join(requirements)).split())


def resolve(request: str, python: str | None) -> Package:
    """A request is `REQUIREMENT[+REQUIREMENT]...[@DATE]`, and the first one is the package."""
    match = REQUEST.fullmatch(request)
    if match is None:
        raise CannotRun(f"`{request}` is not like `name[extra]==1.2+other@2023-06-01`")
    day = match["date"] or date.today().isoformat()
    python = python or next((PYTHONS[since] for since in reversed(PYTHONS) if since <= day), "3.8")
    options = ["--python", interpreter(python), "--only-binary=:all:"]
    name, requirements = normalize(match["name"]), request.partition("@")[0].split("+")
    if match["date"]:
        options.append(f"--exclude-newer={day}T23:59:59Z")
    # Where a dependency has no wheel, uv would fall back on a much older release of the package.
    version = compile_pins(requirements, "--no-deps", *options)[name]
    versions = compile_pins([*requirements, f"{name}=={version}"], *options)
    del versions[name]
    pins = tuple(f"{library}=={release}" for library, release in versions.items())
    return Package(name, version, python, request, pins)


@dataclass(frozen=True)
class Project:
    package: Package
    home: Path

    def root(self, mode: str) -> Path:
        return self.home / mode

    @property
    def environment(self) -> Path:
        return self.root("venv") / ".venv"

    @property
    def python(self) -> Path:
        return self.environment / "bin" / "python"


def prepare(package: Package, cache: Path) -> Project:
    key = digest(package.python, *package.pins)
    project = Project(package, cache / "projects" / f"{package.name}-{package.version}-{key}")
    project.home.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{project.home}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # This file is made last, so an interrupted installation starts again.
        ready = project.home / "ready"
        if not (ready.exists() and project.python.exists()):
            print(f"Installing {package}", file=sys.stderr)
            shutil.rmtree(project.home, ignore_errors=True)
            install(project)
            for mode in MODES:
                lay_out(project, project.root(mode))
            ready.touch()
    return project


def install(project: Project) -> None:
    package = project.package
    uv("venv", "--no-project", "--python", interpreter(package.python), project.environment)
    pins = [str(package), *(pin for pin in package.pins if not HUGE.match(pin))]
    uv("pip", "install", "--python", project.python, "--only-binary=:all:", "--no-deps", *pins)


def lay_out(project: Project, root: Path) -> None:
    package = project.package
    # As a repository of its own, it takes no settings and no ignore file from the folders above.
    (root / ".git").mkdir(parents=True)
    (root / "requirements.txt").write_text("".join(f"{pin}\n" for pin in package.pins))
    (root / ".python-version").write_text(f"{package.python}\n")
    site = next(project.environment.glob("lib/*/site-packages"))
    sources = [path for path in installed_files(site, package) if path.endswith((".py", ".pyi"))]
    if not sources:
        raise CannotRun(f"{package} has no Python sources; choose the distribution that has them")
    for path in sources:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(site / path, root / path)


def installed_files(site: Path, package: Package) -> list[str]:
    for folder in site.glob("*.dist-info"):
        if normalize(folder.stem.rpartition("-")[0]) == package.name:
            rows = csv.reader((folder / "RECORD").read_text(encoding="utf-8").splitlines())
            return [row[0] for row in rows if row and not row[0].startswith("..")]
    raise CannotRun(f"{site} has no record of {package}")
