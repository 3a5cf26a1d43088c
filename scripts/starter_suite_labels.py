"""Runs each reference of the starter suite under both real releases, to prove its label.

usage: python scripts/starter_suite_labels.py [LIBRARY]...

It needs uv and a package index.
"""

import json
import subprocess
import sys
import tempfile

from starter_suite import AGES, PYTHON, Library, read_libraries

# What a reference must do under the other release. Under its own, it passes without a warning.
ELSEWHERE = {"general": "passes", "deprecated": "warns", "add": "fails", "delete": "fails"}

RUNNER = """
import json, sys, warnings

DEPRECATIONS = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)

def outcome(number, parts):
    namespace = {"__name__": f"program{number}"}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            for part in parts:
                exec(part, namespace)
        except Exception as error:
            return "fails", repr(error)
    for warning in caught:
        if issubclass(warning.category, DEPRECATIONS):
            return "warns", str(warning.message)
    return "passes", ""

print(json.dumps([outcome(*each) for each in enumerate(json.load(sys.stdin))]))
"""


def run(library: Library, age: str, programs: list[list[str]]) -> list[list[str]]:
    release = library.releases[age]
    command = ["uv", "run", "--quiet", "--isolated", "--no-project", "--no-build"]
    command += [f"--with={pin}" for pin in release.requirements]
    command += [f"--with={library.name}=={release.version}", f"--python={PYTHON}"]
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output(
            [*command, "python", "-c", RUNNER], input=json.dumps(programs), text=True, cwd=folder
        )
    outcomes: list[list[str]] = json.loads(output)
    return outcomes


def wrong_labels(library: Library) -> list[str]:
    references = [(case, age) for case in library.cases for age in case.solutions]
    programs = [
        [case.solutions[age].code, *(test for tests in case.tests.values() for test in tests)]
        for case, age in references
    ]
    wrong = []
    for installed in AGES:
        outcomes = run(library, installed, programs)
        for (case, age), (outcome, detail) in zip(references, outcomes, strict=True):
            expected = "passes" if age == installed else ELSEWHERE[case.solutions[age].type]
            if outcome != expected:
                wrong.append(
                    f"{case.name}: under the {installed} release, the {age} reference {outcome}"
                    f" (expected: {expected}) {detail}"
                )
    return wrong


def main() -> None:
    libraries = {library.name: library for library in read_libraries()}
    failed = False
    for name in sys.argv[1:] or libraries:
        if name not in libraries:
            sys.exit(f"the suite has no cases for {name}; it has {', '.join(libraries)}")
        wrong = wrong_labels(libraries[name])
        print(f"{name}: {len(wrong)} wrong", *wrong, sep="\n  ", flush=True)
        failed = failed or bool(wrong)
    sys.exit(failed)


if __name__ == "__main__":
    main()
