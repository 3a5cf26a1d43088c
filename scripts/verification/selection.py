"""Which rule files to verify, and in which order, where there is no time for all."""

import random
import subprocess
from pathlib import Path

from verification.rules import CannotVerify


def changed_since(base: str, files: list[Path]) -> set[Path]:
    """Those that differ from the commit's, or that it lacks."""
    git(files[0], "rev-parse", "--verify", "--end-of-options", f"{base}^{{commit}}")
    return {
        file
        for file in files
        if git(file, "diff", "--name-only", base, "--", file.name)
        or not git(file, "ls-files", "--", file.name)
    }


def git(beside: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=beside.parent, capture_output=True, encoding="utf-8"
        )
    except FileNotFoundError as error:
        raise CannotVerify("git is not on PATH; install it, or leave out --since") from error
    if done.returncode:
        raise CannotVerify(
            f"--since needs a commit of the rules' repository: {done.stderr.strip()}"
        )
    return done.stdout


def choose(files: list[Path], base: str | None, sample: int | None, seed: str) -> list[Path]:
    """The changed files and then a sample of the rest, each in the seed's order."""
    shuffled = random.Random(seed).sample(files, len(files))
    if base is None:
        return shuffled[:sample]
    changed = changed_since(base, files)
    rest = [file for file in shuffled if file not in changed]
    return [file for file in shuffled if file in changed] + rest[: sample or 0]
