"""Runs versicode and its peers in turns on the same inputs, and prints the medians and ratios.

It needs Linux or macOS, Python 3.10 to 3.12 with pip, and a machine with nothing else to do.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import median

from editor import STATEMENT, Editor
from inputs import CHECKOUT, OPEN_FILE, UNBUNDLED, Inputs

CONCISE = ["--output-format", "concise"]
Row = tuple[str, str, str, str]


@dataclass
class Cost:
    seconds: float
    megabytes: float


def run(folder: Path, *command: str | Path, statuses: Container[int] = (0, 1)) -> Cost:
    start = time.perf_counter()
    silent = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdout=silent, stderr=silent)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        sys.exit(f"{' '.join(map(str, command))} failed in {folder}; run it there to see why")
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def times(work: str, ours: float, peer: str, theirs: float) -> Row:
    return work, f"{ours * 1000:.1f} ms", f"{peer} {theirs * 1000:.1f} ms", f"{ours / theirs:.2f}"


def memory(work: str, ours: float, peer: str, theirs: float) -> Row:
    return work, f"{ours:.0f} MB", f"{peer} {theirs:.0f} MB", f"{ours / theirs:.2f}"


@dataclass
class Bench:
    binary: Path
    inputs: Inputs
    rounds: int

    def in_turns(self, *contenders: Callable[[], Cost]) -> list[Cost]:
        """The first round only warms the disk's cache."""
        rounds = [[one() for one in contenders] for _ in range(self.rounds + 1)][1:]
        return [
            Cost(median(one.seconds for one in costs), median(one.megabytes for one in costs))
            for costs in zip(*rounds, strict=True)
        ]

    def check(self, folder: Path, *arguments: str) -> Cost:
        """Each input has an error, so a run that finds none has not done the work."""
        return run(folder, self.binary, "check", *CONCISE, *arguments, statuses=[1])

    def cold(self) -> Iterator[Row]:
        project, ty = self.inputs.project(), self.inputs.peer("ty")
        ours, theirs = self.in_turns(
            lambda: self.check(project, "--no-cache", "statsmodels"),
            lambda: run(project, ty, "check", *CONCISE, "statsmodels"),
        )
        yield times("Cold check", ours.seconds, "ty", theirs.seconds)
        yield memory("Cold check, peak memory", ours.megabytes, "ty", theirs.megabytes)

    def again(self) -> Iterator[Row]:
        project, ruff, numbers = self.inputs.project(), self.inputs.peer("ruff"), count()

        def change_and_check(file: Path) -> Cost:
            original = file.read_bytes()
            try:
                file.write_bytes(original + b"\nchange = %d\n" % next(numbers))
                return self.check(project, "statsmodels")
            finally:
                file.write_bytes(original)

        for name in ["statsmodels/tsa/x13.py", OPEN_FILE, "statsmodels/base/model.py"]:
            ours, theirs = self.in_turns(
                partial(change_and_check, project / name),
                lambda: run(project, ruff, "check", "--no-cache", *CONCISE, "statsmodels"),
            )
            yield times(f"Check again, {name} changed", ours.seconds, "Ruff", theirs.seconds)

    def editor(self, server: Path) -> Editor:
        return Editor(server, self.inputs.project(), self.inputs.project() / OPEN_FILE)

    def server(self) -> Iterator[Row]:
        def start(server: Path) -> Cost:
            editor = self.editor(server)
            cost = Cost(editor.seconds_to_start, editor.megabytes())
            editor.close()
            return cost

        ty, ruff = self.inputs.peer("ty"), self.inputs.peer("ruff")
        ours, theirs = self.in_turns(lambda: start(self.binary), lambda: start(ty))
        yield times("Start to first diagnostics", ours.seconds, "ty", theirs.seconds)
        yield memory("Server memory", ours.megabytes, "ty", theirs.megabytes)

        editors = [self.editor(server) for server in (self.binary, ty, ruff)]
        typing = zip(*(editor.keystrokes() for editor in editors), strict=True)
        edits = list(islice(typing, self.rounds * len(STATEMENT)))
        for editor in editors:
            editor.close()
        own, of_ty, of_ruff = (median(seconds) for seconds in zip(*edits, strict=True))
        yield times("Edit to diagnostics", own, "ty", of_ty)
        yield times("Edit to diagnostics", own, "Ruff", of_ruff)

    def dependencies(self) -> Iterator[Row]:
        """What following imports and calls into the libraries costs, with the store warm."""
        project = self.inputs.project()
        settings, small = project / "versicode.toml", project / "small.py"

        def without(work: Callable[[], Cost]) -> Cost:
            try:
                settings.write_text('[rules]\nbroken-dependency = "ignore"\n')
                return work()
            finally:
                settings.unlink()

        def edit() -> Cost:
            editor = self.editor(self.binary)
            seconds = median(islice(editor.keystrokes(), len(STATEMENT)))
            editor.close()
            return Cost(seconds, 0)

        small.write_text("import numpy\nimport pandas\nimport scipy.stats\nnumpy.float\n")
        works: dict[str, Callable[[], Cost]] = {
            "Cold check": partial(self.check, project, "--no-cache", "statsmodels"),
            "Cold check of four lines": partial(self.check, project, "--no-cache", small.name),
            "Edit to diagnostics": edit,
        }
        for name, work in works.items():
            ours, plain = self.in_turns(work, partial(without, work))
            yield times(name, ours.seconds, "without broken-dependency", plain.seconds)
        small.unlink()

    def endurance(self) -> Iterator[Row]:
        editor = self.editor(self.binary)
        typing = editor.keystrokes()
        sum(islice(typing, 1_000))
        early = editor.megabytes()
        sum(islice(typing, 9_000))
        yield memory("Server memory after 10,000 edits", editor.megabytes(), "after 1,000", early)
        editor.close()

    def scaling(self) -> Iterator[Row]:
        copies = self.inputs.ten_projects()
        ten, one = self.in_turns(
            lambda: self.check(copies, "--no-cache"),
            lambda: self.check(copies, "--no-cache", "copy0"),
        )
        yield times("Ten times the files", ten.seconds, "once", one.seconds)
        yield memory("Ten times the files, peak memory", ten.megabytes, "once", one.megabytes)

        # Even the shorter file is long, so that the time to start does not flatter the ratio.
        project = self.inputs.project()
        for repeats in (5, 50):
            code = (project / OPEN_FILE).read_bytes() * repeats + b"\nnp.float\n"
            (project / f"long{repeats}.py").write_bytes(code)
        ten, one = self.in_turns(
            lambda: self.check(project, "--no-cache", "long50.py"),
            lambda: self.check(project, "--no-cache", "long5.py"),
        )
        yield times("A file ten times as long", ten.seconds, "once", one.seconds)

    def reader(self) -> Iterator[Row]:
        def read(project: Path) -> Cost:
            cache = Path(os.environ["VERSICODE_CACHE_DIR"])
            shutil.rmtree(cache, ignore_errors=True)
            cost = self.check(project, "--no-cache", "main.py")
            if not any(cache.rglob("*.history")):
                sys.exit(f"versicode did not read the pandas that is installed in {project}")
            return cost

        def load(project: Path) -> Cost:
            code = (
                "import griffe; griffe.load('pandas', search_paths=['.'], allow_inspection=False)"
            )
            folder = next(project.glob(".venv/lib/*/site-packages"))
            return run(folder, self.inputs.peer("python"), "-I", "-c", code, statuses=[0])

        def compare(work: str, project: Path) -> Row:
            ours, theirs = self.in_turns(lambda: read(project), lambda: load(project))
            return times(work, ours.seconds, "griffe", theirs.seconds)

        yield compare("Reading pandas", self.inputs.pandas(has_tests=True))
        yield compare("Reading pandas without its tests", self.inputs.pandas(has_tests=False))

    def sync(self) -> Iterator[Row]:
        """Both sides use the pip on PATH, and its own cache is warm for both."""
        project, cache = self.inputs.unbundled(), Path(os.environ["VERSICODE_CACHE_DIR"])

        def check(path: str, status: int) -> Cost:
            shutil.rmtree(cache, ignore_errors=True)
            cost = run(project, self.binary, "check", "--sync", *CONCISE, path, statuses=[status])
            if len({file.parent for file in cache.rglob("*.history")}) < len(UNBUNDLED):
                sys.exit(f"versicode did not read every library that is pinned in {project}")
            return cost

        def download() -> Cost:
            with tempfile.TemporaryDirectory() as folder:
                return run(Path(folder), "pip", "download", "--no-deps", *UNBUNDLED, statuses=[0])

        clean, dated, theirs = self.in_turns(
            lambda: check("main.py", 0), lambda: check(".", 1), download
        )
        yield times("check --sync, eight pins", clean.seconds, "pip download", theirs.seconds)
        yield times("The same, and dating a finding", dated.seconds, "pip download", theirs.seconds)

    def scoring(self) -> Iterator[Row]:
        file = self.inputs.task_file()
        cost = run(file.parent, self.binary, "eval", "score", file, statuses=[0])
        yield memory("eval score, peak memory", cost.megabytes, "file", file.stat().st_size / 1e6)


def main() -> None:
    parts = ["cold", "again", "server", "endurance", "scaling", "reader", "sync", "scoring"]
    parts.append("dependencies")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=CHECKOUT / "target/release/versicode")
    # Inside the checkout, its ignore rules and settings would apply to the inputs.
    parser.add_argument(
        "--folder", type=Path, default=Path(tempfile.gettempdir()) / "versicode-peers"
    )
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    if not options.binary.is_file():
        sys.exit(f"{options.binary} does not exist; run `cargo build --release` first")

    folder = options.folder.resolve()
    os.environ["VERSICODE_CACHE_DIR"] = str(folder / "cache")
    os.environ.pop("VIRTUAL_ENV", None)
    bench = Bench(options.binary.resolve(), Inputs(folder), options.rounds)
    print("| Work | versicode | Beside | Ratio |\n|---|---|---|---|")
    for part in options.only:
        for row in getattr(bench, part)():
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
