"""Real releases, installed once, and what programs do under them."""

import fcntl
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from verification.instrument import PROBE_NAME
from verification.rules import DATA, CannotVerify, Release, read_toml

RUNNER = Path(__file__).with_name("runner.py")
PROBE = Path(__file__).with_name("probe.py")
PROVER_NAME = "verification.prover"
PROVER_FILES = [
    Path(__file__).with_name(f"{name}.py")
    for name in ("__init__", "calls", "opaque", "prover", "tracing")
]
# A bare environment keeps secrets from the libraries, and results the same everywhere.
VARIABLES = {
    "LC_ALL": "C.UTF-8",
    "MPLBACKEND": "Agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PATH": "/usr/bin:/bin",
    "PYTHONHASHSEED": "0",
    "TZ": "UTC",
}


@dataclass(frozen=True)
class Run:
    release: Release
    packages: tuple[str, ...]
    setup: str
    program: str


@dataclass(frozen=True)
class Outcome:
    output: str
    error: str
    deprecations: list[str]
    # What the program told the probe.
    observations: dict[str, str]

    @property
    def complaint(self) -> str:
        """Empty if the program ran without a deprecation warning."""
        return self.error or "\n".join(dict.fromkeys(self.deprecations))


def digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def uv(*arguments: str | Path) -> str:
    """The error, or nothing if it worked."""
    try:
        done = subprocess.run(
            ["uv", "--quiet", *arguments], capture_output=True, encoding="utf-8", errors="replace"
        )
    except FileNotFoundError as error:
        raise CannotVerify("uv is not on PATH; install it with `pip install uv`") from error
    return (done.stderr or "uv failed") if done.returncode else ""


def install_python(home: Path, release: Release, packages: tuple[str, ...]) -> None:
    """The library `python` is the interpreter itself, which comes from conda-forge."""
    if not shutil.which("micromamba"):
        raise CannotVerify("micromamba is not on PATH; it installs the releases of Python")
    options = ["--yes", "--no-pyc", "--override-channels", "--channel", "conda-forge"]
    command = ["micromamba", "create", *options, "--prefix", str(home), str(release)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    error = (done.stderr or "micromamba failed") if done.returncode else ""
    # conda adds pip and setuptools, which would supply distutils.
    for entry in home.glob(f"lib/python{release.python}/site-packages/*"):
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    if packages and not error:
        error = uv("pip", "install", "--python", home, "--only-binary=:all:", "--", *packages)
    if error:
        raise CannotVerify(f"{' '.join([str(release), *packages])} can't be installed:\n{error}")


def install(home: Path, release: Release, packages: tuple[str, ...]) -> None:
    if release.is_python:
        install_python(home, release, packages)
        return
    in_pyenv = sorted(Path.home().glob(f".pyenv/versions/{release.python}.*/bin/python"))
    python = in_pyenv[-1] if in_pyenv else release.python
    error = uv("venv", "--no-project", "--python", python, home)
    if not error:
        # Where a dependency had no wheel yet on the release's day, later years are tried.
        year = int(release.date[:4])
        for date in (release.date, *(f"{later}-12-31" for later in range(year, year + 4))):
            options = ["--only-binary=:all:", f"--exclude-newer={date}T23:59:59Z"]
            error = uv("pip", "install", "--python", home, *options, "--", str(release), *packages)
            if not error:
                return
    raise CannotVerify(f"{' '.join([str(release), *packages])} can't be installed:\n{error}")


def read_outcome(folder: Path) -> Outcome | None:
    """Nothing if the program was killed."""
    if not (folder / "outcome.json").exists():
        return None
    recorded = json.loads((folder / "outcome.json").read_text())
    output, log = ((folder / name).read_text("utf-8", "replace") for name in ("stdout", "stderr"))
    # Some libraries log their deprecations, and don't warn.
    logged = [line for line in log.splitlines() if "deprecat" in line.lower()]
    return Outcome(
        output, recorded["error"], recorded["deprecations"] + logged, recorded["observations"]
    )


class Environments:
    def __init__(self, cache: Path) -> None:
        self.cache = cache
        self.probe_data = read_toml(DATA / "hostile-values.toml")
        self.runner_digest = digest(RUNNER.read_text(), json.dumps(VARIABLES))
        self.probe_digest = digest(PROBE.read_text(), json.dumps(self.probe_data))
        self.prover_digest = digest(*(file.read_text() for file in PROVER_FILES))

    def run(self, runs: Iterable[Run]) -> dict[Run, Outcome]:
        outcomes = {}
        batches = defaultdict(list)
        for run in dict.fromkeys(runs):
            record = self.record_of(run)
            if record.exists():
                outcomes[run] = Outcome(**json.loads(record.read_text()))
            else:
                batches[self.home_of(run), run.setup].append(run)
        for batch in batches.values():
            print(f"Programs to run under {batch[0].release}: {len(batch)}", file=sys.stderr)
            outcomes.update(self.run_batch(batch))
        return outcomes

    def home_of(self, run: Run) -> Path:
        release = run.release
        key = digest(release.python, release.date, *sorted(set(run.packages)))
        return self.cache / f"{release.library}-{release.version}-{key}"

    def record_of(self, run: Run) -> Path:
        probe = self.probe_digest if f"{PROBE_NAME}." in run.program else ""
        prover = self.prover_digest if PROVER_NAME in run.program else ""
        key = digest(self.runner_digest, probe + prover, run.setup, run.program)
        return self.home_of(run) / "outcomes" / key

    def prepare(self, run: Run) -> Path:
        home = self.home_of(run)
        self.cache.mkdir(parents=True, exist_ok=True)
        with open(f"{home}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            # This folder is made last, so an interrupted installation starts again.
            if not (home / "outcomes").exists():
                shutil.rmtree(home, ignore_errors=True)
                install(home, run.release, run.packages)
                (home / "outcomes").mkdir()
        return home

    def run_batch(self, batch: list[Run]) -> dict[Run, Outcome]:
        """All of the batch share an environment and a setup."""
        home = self.prepare(batch[0])
        outcomes = {}
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            folders = [Path(scratch, str(number)) for number in range(len(batch))]
            for run, folder in zip(batch, folders, strict=True):
                folder.mkdir()
                (folder / "example.py").write_text(run.program, encoding="utf-8")
            job = Path(scratch, "job.json")
            work = {"setup": batch[0].setup, "folders": [*map(str, folders)]}
            job.write_text(json.dumps(work | {"data": self.probe_data}))
            shutil.copy(PROBE, Path(scratch, "versicode_probe.py"))
            Path(scratch, "verification").mkdir()
            for file in PROVER_FILES:
                shutil.copy(file, Path(scratch, "verification"))
            done = subprocess.run(
                [home / "bin/python", shutil.copy(RUNNER, scratch), job],
                env=VARIABLES | {"HOME": str(home)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
            if done.returncode:
                raise CannotVerify(f"the setup crashed under {batch[0].release}:\n{done.stderr}")
            for run, folder in zip(batch, folders, strict=True):
                outcome = read_outcome(folder)
                outcomes[run] = outcome or Outcome("", "It crashed or ran out of time.", [], {})
                if outcome:
                    (folder / "record").write_text(json.dumps(asdict(outcome)))
                    (folder / "record").replace(self.record_of(run))
        return outcomes
