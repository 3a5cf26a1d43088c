"""Runs a program and then its tests, and writes what became of them to outcome.json.

usage: harness.py, in a folder with job.json

A program that ends the process early leaves no outcome, so it cannot pass by doing that.
"""

import doctest
import json
import os
import site
import sys
import types
from typing import Any

FILE_BYTES = 256 << 20


def limit_resources(memory_bytes: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    limits = {
        resource.RLIMIT_DATA: memory_bytes,
        resource.RLIMIT_FSIZE: FILE_BYTES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in limits.items():
        try:
            resource.setrlimit(kind, (limit, limit))
        except (OSError, ValueError):
            # The limit is lower already, or this system has none of the kind.
            continue


def run_doctest(text: str, namespace: "dict[str, Any]") -> None:
    test = doctest.DocTestParser().get_doctest(text, namespace, "doctest", None, 0)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    try:
        doctest.DebugRunner(verbose=False, optionflags=flags).run(test)
    except doctest.DocTestFailure as failure:
        raise AssertionError(f"expected {failure.example.want!r}, got {failure.got!r}") from None
    except doctest.UnexpectedException as failure:
        raise failure.exc_info[1] from None


def first_failure(job: "dict[str, Any]") -> "str | None":
    # As a module of its own, its classes can be found by name, and its `__main__` block stays idle.
    module = sys.modules["answer"] = types.ModuleType("answer")
    module.__file__ = "answer.py"
    with open(module.__file__, "w", encoding="utf-8") as source:
        source.write(job["program"])
    step = "raises"
    try:
        exec(compile(job["program"], module.__file__, "exec"), vars(module))
        for kind, tests in job["tests"].items():
            step = f"fails the {kind.replace('_', ' ')} test:"
            for test in tests:
                if kind == "doctest":
                    run_doctest(test, vars(module))
                else:
                    exec(compile(test, "<test>", "exec"), vars(module))
    except BaseException as error:
        return f"{step} {type(error).__name__}: {error}".rstrip(": ")
    return None


def main() -> None:
    with open("job.json", encoding="utf-8") as file:
        job = json.load(file)
    site.addsitedir(job["site_packages"])
    with open("outcome.json", "w", encoding="utf-8", errors="replace") as outcome:
        limit_resources(job["memory_bytes"])
        json.dump({"failure": first_failure(job)}, outcome, ensure_ascii=False)
    # A thread that the program has left running would otherwise use up the time limit.
    os._exit(0)


main()
