"""Runs the proof of a recorded error under the real releases."""

import subprocess
import tempfile

from verification.environments import VARIABLES

from ecosystem.packages import TrueError
from ecosystem.projects import Project

RUNNER = """
import sys
try:
    exec(sys.argv[1], {"__name__": "__main__"})
except Exception as error:
    print(f"\\0{type(error).__name__}: {error}")
"""
SECONDS = 300


def flaw_in_proof(error: TrueError, project: Project) -> str | None:
    """Nothing if the proof raises what the record says."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            done = subprocess.run(
                [project.python, "-I", "-c", RUNNER, error.proof],
                cwd=scratch,
                env=VARIABLES | {"HOME": scratch},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=SECONDS,
            )
        except subprocess.TimeoutExpired:
            return f"it did not end in {SECONDS} seconds"
    raised = done.stdout.partition("\0")[2].strip()
    if not raised:
        return "it raised nothing"
    if not raised.startswith(error.raises):
        return f"it raised `{raised}`, not `{error.raises}`"
    return None
