"""Writes docs/reference/libraries.md from the database that the binary embeds.

usage: versicode db list --output-format json | python scripts/library_table.py > PAGE
"""

import json
import sys
from typing import Any

HEAD = """# Bundled libraries

scripts/library_table.py writes this page. Releases in italics were only
[read](../glossary.md#read); the others were also [probed](../glossary.md#probed).
[Pins](pins.md#releases-that-were-not-read) says what holds for a release that is not listed.

| Library | Count | Releases |
|---|---|---|"""


def shown(release: dict[str, Any]) -> str:
    return f"*{release['version']}*" if release["evidence"] == "read" else str(release["version"])


def main() -> None:
    print(HEAD)
    for library in json.load(sys.stdin):
        bundled = [release for release in library["releases"] if release["source"] == "bundled"]
        if bundled:
            print(f"| {library['name']} | {len(bundled)} | {', '.join(map(shown, bundled))} |")


if __name__ == "__main__":
    main()
