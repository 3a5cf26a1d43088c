"""Scores `versicode check` on public reports of one dependency breaking another.

usage: dependency_reports.py BINARY [ID...]

Each case of dependency_reports.toml is installed twice with uv, as reported and as it worked.
Its code is then run, which gives the truth, and checked. This runs the packages' code.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import tomllib


def interpreter(series: str) -> str:
    found = sorted((Path.home() / ".pyenv/versions").glob(f"{series}.*/bin/python"))
    return str(found[-1]) if found else f"python{series}"


def run(folder: Path, *command: str | Path) -> subprocess.CompletedProcess[str]:
    variables = {**os.environ, "VERSICODE_CACHE_DIR": str(folder / ".cache")}
    return subprocess.run(
        command, cwd=folder, env=variables, capture_output=True, text=True, check=False
    )


def outcome(binary: Path, code: str, python: str, pins: list[str]) -> tuple[str, list[str]]:
    """The code's exception, which is empty if it has none, and the messages of its errors."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "main.py").write_text(code)
        (folder / "requirements.txt").write_text("\n".join(pins))
        own = folder / ".venv/bin/python"
        run(folder, interpreter(python), "-m", "venv", "--without-pip", ".venv")
        installed = run(folder, "uv", "pip", "install", "--python", own, *pins)
        if installed.returncode:
            raise RuntimeError(" ".join(installed.stderr.split())[-200:])
        ran = run(folder, own, "main.py")
        findings = json.loads(run(folder, binary, "check", "--output-format", "json").stdout)
    errors = [f"{one['rule']}: {one['message']}" for one in findings if one["severity"] == "error"]
    return ran.stderr.strip().splitlines()[-1] if ran.returncode else "", errors


def main() -> None:
    binary, only = Path(sys.argv[1]).resolve(), sys.argv[2:]
    cases = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    tally = Counter[str]()
    for name, case in cases.items():
        if only and name not in only:
            continue
        try:
            (raised, errors), (unexpected, false_errors) = (
                outcome(binary, case["code"], case[side][0], case[side][1:] + case.get("both", []))
                for side in ("fails", "works")
            )
        except RuntimeError as error:
            print(f"{name}: cannot be installed: {error}", flush=True)
            continue
        if unexpected or not raised:
            print(f"{name}: does not reproduce: {unexpected or 'nothing fails'}", flush=True)
            continue
        verdict = "caught" if errors else "missed"
        tally.update({verdict: 1, "false errors": len(false_errors)})
        print(f"{name}: {verdict}: {raised}", *errors, sep="\n    ", flush=True)
        for message in false_errors:
            print(f"    FALSE {message}")
    print(dict(tally))


if __name__ == "__main__":
    main()
