"""What the commands conclude from findings, as lines of text."""

import random
import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from ecosystem.checker import Finding, Report
from ecosystem.packages import Package


def with_source(finding: Finding, root: Path) -> str:
    # Python ends lines where `bytes` does, and not at a form feed as `str` would.
    lines = (root / finding.path).read_bytes().splitlines()
    source = b"".join(lines[finding.line - 1 : finding.line]).decode(errors="replace")
    return f"{finding}\n    | {source.strip()[:200]}"


def departures(package: Package, report: Report, mode: str, root: Path) -> Iterator[str]:
    """Where the errors differ from the record."""
    errors = report.with_severity("error")
    proved = {(place, error.symbol) for error in package.errors for place in error.places}
    for finding in errors:
        if (finding.place, finding.symbol) not in proved:
            yield f"NOT PROVED {with_source(finding, root)}"
    found = {(finding.place, finding.symbol) for finding in errors}
    for error in package.errors:
        for place in error.places:
            if mode in error.found_in and (place, error.symbol) not in found:
                yield f"MISSING {place}: {error.symbol}"


def changes(old: Report, new: Report) -> list[tuple[Finding, str]]:
    """Each finding that came, with `+`, or went, with `-`, in the order of their rules."""
    before, after = Counter(old.findings), Counter(new.findings)
    came = [(finding, "+") for finding in (after - before).elements()]
    went = [(finding, "-") for finding in (before - after).elements()]
    return sorted(came + went)


def by_rule(changed: list[tuple[Finding, str]], root: Path) -> Iterator[str]:
    for rule, group in groupby(changed, key=lambda change: change[0].rule):
        yield f"  {rule}"
        for finding, sign in group:
            yield textwrap.indent(f"{sign} {with_source(finding, root)}", "    ")


def totals(changed: list[tuple[Finding, str]]) -> Iterator[str]:
    counts = Counter((finding.rule, sign) for finding, sign in changed)
    for rule in sorted({rule for rule, _ in counts}):
        yield f"{rule}: {counts[rule, '+']} came, {counts[rule, '-']} went"


def sample(warnings: list[tuple[Finding, Path]], size: int, seed: int) -> Iterator[str]:
    """Each warning comes with its project's folder."""
    drawn = random.Random(seed).sample(range(len(warnings)), min(size, len(warnings)))
    for finding, root in (warnings[index] for index in sorted(drawn)):
        yield f"{root.parent.name}: {with_source(finding, root)}"
