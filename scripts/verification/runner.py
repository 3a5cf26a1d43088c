"""Runs many programs in one environment: imports once, and forks for each program.

usage: python runner.py JOB, a JSON file with `setup`, `folders` and the probe's `data`. Each
folder has an example.py, and gets the files stdout, stderr and, unless the program is killed,
outcome.json. A copy of probe.py must be beside this file, as versicode_probe.py.

This runs under the Pythons of old releases, from 3.7 on.
"""

from __future__ import annotations

import ast
import contextlib
import gc
import importlib
import json
import os
import runpy
import signal
import sys
import traceback
import warnings
from pathlib import Path
from typing import Any

SECONDS_FOR_A_PROGRAM = 120


def preload(setup: str) -> None:
    """Only the setup's imports: any other module could hide a missing import or its warning."""
    with contextlib.suppress(SyntaxError):
        for statement in ast.parse(setup).body:
            if isinstance(statement, (ast.Import, ast.ImportFrom)):
                module = ast.parse("")
                module.body = [statement]
                # The program repeats the import, and reports the error then.
                with contextlib.suppress(Exception):
                    exec(compile(module, "setup", "exec"), {})


def is_deprecation(warning: warnings.WarningMessage) -> bool:
    kinds = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
    text = f"{warning.category.__name__} {warning.message}"
    return issubclass(warning.category, kinds) or "deprecat" in text.lower()


def run_program(folder: str, probe: Any) -> None:
    os.chdir(folder)
    sys.path.insert(0, folder)
    sys.argv = ["example.py"]
    for name, descriptor in (("stdout", 1), ("stderr", 2)):
        os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT), descriptor)
    signal.alarm(SECONDS_FOR_A_PROGRAM)
    error = ""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            runpy.run_path(
                os.path.join(folder, "example.py"), {"_probe": probe}, run_name="__main__"
            )
        except BaseException as raised:
            error = "".join(traceback.format_exception_only(type(raised), raised))
    sys.stdout.flush()
    sys.stderr.flush()
    deprecations = [str(warning.message) for warning in caught if is_deprecation(warning)]
    outcome = {"error": error, "deprecations": deprecations, "observations": probe.observations}
    Path(folder, "outcome.json").write_text(json.dumps(outcome))


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    probe = importlib.import_module("versicode_probe").Probe(job["data"])
    preload(job["setup"])
    sys.stdout.flush()
    # A collection in a child would copy every page of the imported libraries.
    gc.freeze()
    for folder in job["folders"]:
        child = os.fork()
        if child == 0:
            try:
                run_program(folder, probe)
            finally:
                os._exit(0)
        os.waitpid(child, 0)


if __name__ == "__main__":
    main()
