"""What must hold for a rule. Each step takes all rules at once, so that they share imports."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from verification.environments import Environments, Outcome, Run
from verification.migration import Migrated, Move, migrate
from verification.rules import Release, Rule, neighbours

# What an example may do just before a boundary, and from it on.
AROUND_BOUNDARY = {
    "added": (["fails"], ["runs"]),
    "deprecated": (["runs"], ["warns"]),
    "removed": (["runs", "warns"], ["fails"]),
}


@dataclass(frozen=True)
class Failure:
    rule: Rule
    reason: str
    detail: str = ""


def verify(
    rules: list[Rule], environments: Environments, binary: Path | None, show: bool
) -> list[Failure]:
    """Without a binary, only the examples as they are written are checked."""
    failures = [*check_entries(rules), *check_boundaries(rules, environments)]
    moves = [Move(rule, rule.program, rule.first, rule.second) for rule in rules]
    while moves:
        unfit = list(check_examples(moves, environments))
        failures += unfit
        if binary is None:
            break
        results = migrate(binary, without_failed(moves, unfit))
        if show:
            for move, result in results.items():
                print(f"{move.rule.name}, {move}\n{difference(move.program, result.program)}\n")
        failures += check_results(results, environments)
        moves = [
            Move(move.rule, results[move].program, move.target, move.source)
            for move in without_failed(list(results), failures)
            if move.rule.is_reversible and move.rule.is_applied and move.source == move.rule.first
        ]
    return failures


def without_failed(moves: list[Move], failures: list[Failure]) -> list[Move]:
    failed = {failure.rule for failure in failures}
    return [move for move in moves if move.rule not in failed]


def run_of(rule: Rule, release: Release, program: str) -> Run:
    required = rule.requires if release == rule.second else ()
    return Run(release, rule.companions + required, rule.setup, program)


def behaviour(outcome: Outcome) -> str:
    return "fails" if outcome.error else "warns" if outcome.deprecations else "runs"


def difference(before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm="")
    return "\n".join(line for line in list(lines)[2:] if not line.startswith("@@"))


def check_entries(rules: list[Rule]) -> Iterator[Failure]:
    for rule in rules:
        unused = [entry for entry in rule.entries if entry not in rule.example]
        if unused:
            yield Failure(rule, f"the example doesn't use {', '.join(unused)}")


def check_boundaries(rules: list[Rule], environments: Environments) -> Iterator[Failure]:
    sides = [
        (rule, f'{key} = "{version}"', run_of(rule, release, rule.program), allowed)
        for rule in rules
        for key, version in rule.boundaries
        for release, allowed in zip(
            neighbours(rule.library, version), AROUND_BOUNDARY[key], strict=True
        )
    ]
    outcomes = environments.run(run for _, _, run, _ in sides)
    for rule, claim, run, allowed in sides:
        seen = behaviour(outcomes[run])
        if seen not in allowed:
            reason = f"it says {claim}, but the example {seen} under {run.release}"
            yield Failure(rule, reason, outcomes[run].complaint)


def check_examples(moves: list[Move], environments: Environments) -> Iterator[Failure]:
    runs = {
        move: [run_of(move.rule, release, move.program) for release in (move.source, move.target)]
        for move in moves
    }
    outcomes = environments.run(run for pair in runs.values() for run in pair)
    for move, pair in runs.items():
        source, target = (outcomes[run] for run in pair)
        if source.error:
            yield Failure(move.rule, f"the example fails under {move.source}", source.error)
        elif move.rule.is_applied and not source.output.strip():
            yield Failure(move.rule, "the example prints nothing to compare")
        elif move.rule.is_for_silent_change and target.output != source.output:
            continue
        elif not target.complaint:
            yield Failure(move.rule, f"unmigrated, the example runs cleanly under {move.target}")


def check_results(results: dict[Move, Migrated], environments: Environments) -> Iterator[Failure]:
    runs = {}
    for move, result in results.items():
        rule = move.rule
        if rule.name not in (result.applied_rules if rule.is_applied else result.offered_rules):
            verb = "applied" if rule.is_applied else "offered"
            others = [f"applied: {name or 'a mined fix'}" for name in result.applied_rules]
            detail = "\n".join(others + result.messages_left) or "There is no finding."
            yield Failure(rule, f"it is not {verb} from {move}", detail)
        elif rule.is_applied:
            before = run_of(rule, move.source, move.program)
            runs[move] = before, run_of(rule, move.target, result.program)
    outcomes = environments.run(run for pair in runs.values() for run in pair)
    for move, (before, after) in runs.items():
        edits = difference(before.program, after.program)
        old, new = outcomes[before], outcomes[after]
        if new.complaint:
            reason = f"migrated from {move}, the example {behaviour(new)}"
            yield Failure(move.rule, reason, f"{edits}\n{new.complaint}")
        elif new.output != old.output:
            reason = f"migrated from {move}, the example prints something else"
            yield Failure(move.rule, reason, f"{edits}\n{difference(old.output, new.output)}")
