"""What must also hold for a safe rule: the same behaviour with hostile examples and variants."""

from collections.abc import Iterator
from dataclasses import dataclass

from verification.checks import Failure, difference, run_of
from verification.environments import Environments, Outcome, Run
from verification.instrument import observed, varied
from verification.migration import Migrated, Move

MAX_SHOWN = 400


@dataclass(frozen=True)
class Comparison:
    """A program that reports to the probe, before and after a safe fix."""

    move: Move
    before: str
    after: str
    edits: str
    is_hostile_example: bool

    @property
    def runs(self) -> tuple[Run, Run]:
        rule = self.move.rule
        return run_of(rule, self.move.source, self.before), run_of(
            rule, self.move.target, self.after
        )

    @property
    def crossed_runs(self) -> tuple[Run, Run]:
        """Each program under the other's release."""
        rule = self.move.rule
        return run_of(rule, self.move.target, self.before), run_of(
            rule, self.move.source, self.after
        )


@dataclass(frozen=True)
class Results:
    """What one variant gave, where `before` and `after` differ."""

    before: str
    after: str
    old_code_on_new_release: str
    new_code_on_old_release: str

    def blames_fix(self, is_plain_rename: bool) -> bool:
        """False where the library changed by itself, as a release that runs both forms shows."""
        if self.old_code_on_new_release == self.after:
            return False
        agree_on_old_release = self.new_code_on_old_release == self.before
        if not is_failure(self.old_code_on_new_release):
            return not (is_plain_rename and agree_on_old_release)
        # With no release to compare in, the new name's ways are the library's own.
        if is_plain_rename and is_failure(self.new_code_on_old_release):
            return False
        return not agree_on_old_release


def comparisons(examples: dict[Move, Migrated], hostile: dict[Move, Migrated]) -> list[Comparison]:
    found = []
    for move, result in examples.items():
        rule = move.rule
        if not move.is_safe or rule.name not in result.applied_rules:
            continue
        patterns = [(new, old) if move.is_reverse else (old, new) for old, new in rule.patterns]
        programs = varied(move.program, result.program, patterns, rule.is_safe_for_literals)
        if programs:
            edits = difference(move.program, result.program)
            found.append(Comparison(move, *programs, edits, is_hostile_example=False))
    for move, result in hostile.items():
        # An example that shows the rule's limits is rightly left alone.
        if move.rule.name in result.applied_rules:
            programs = observed(move.program), observed(result.program)
            edits = difference(move.program, result.program)
            found.append(Comparison(move, *programs, edits, is_hostile_example=True))
    return found


def check_hostile_examples_apply(hostile: dict[Move, Migrated]) -> Iterator[Failure]:
    rewritten = {move.rule for move, one in hostile.items() if move.rule.name in one.applied_rules}
    for rule in dict.fromkeys(move.rule for move in hostile):
        if rule not in rewritten:
            yield Failure(rule, "it rewrites none of its hostile examples, so they show nothing")


def check_comparisons(found: list[Comparison], environments: Environments) -> Iterator[Failure]:
    outcomes = environments.run(run for one in found for run in one.runs)
    suspects = {}
    for comparison in found:
        old, new = (outcomes[run] for run in comparison.runs)
        if comparison.is_hostile_example and old.error:
            reason = f"a hostile example fails under {comparison.move.source}"
            yield Failure(comparison.move.rule, reason, f"{comparison.edits}\n{old.error}")
        elif labels := differing(results_of(comparison, old), results_of(comparison, new)):
            suspects[comparison] = labels
    outcomes |= environments.run(run for one in suspects for run in one.crossed_runs)
    for comparison, labels in suspects.items():
        runs = (*comparison.runs, *comparison.crossed_runs)
        results = [results_of(comparison, outcomes[run]) for run in runs]
        seen = {label: Results(*(one.get(label, "raises") for one in results)) for label in labels}
        rule = comparison.move.rule
        faults = {label: one for label, one in seen.items() if one.blames_fix(rule.is_plain_rename)}
        if faults:
            names = "; ".join(dict.fromkeys(label.split(": ", 1)[-1] for label in faults))
            first = next(iter(faults.values()))
            shown = f"before: {first.before[:MAX_SHOWN]}\nafter:  {first.after[:MAX_SHOWN]}"
            reason = f"from {comparison.move}, it differs with {names}"
            yield Failure(rule, reason, f"{comparison.edits}\n{shown}")


def results_of(comparison: Comparison, outcome: Outcome) -> dict[str, str]:
    if not comparison.is_hostile_example:
        return outcome.observations
    result = outcome.output + "".join(outcome.observations.values())
    return {"a hostile example": f"raises {outcome.error}" if outcome.error else result}


def is_failure(result: str) -> bool:
    return result.startswith("raises")


def differing(old: dict[str, str], new: dict[str, str]) -> list[str]:
    """A variant counts only if both releases can make it, and it worked under the old one."""
    return [
        label
        for label, result in old.items()
        if not is_failure(result) and "unavailable" not in (result, new.get(label))
        if result != new.get(label)
    ]
