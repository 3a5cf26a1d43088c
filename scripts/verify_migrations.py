"""Runs each rewrite rule's example under real releases, before and after migration, and compares.

An example must run under the rule's first release, and fail or warn under the second; for a rule
with `to`, printing something else is enough. Once `versicode migrate` has changed it by that rule,
it must print the same under the second, with no deprecation warning. A reversible rule then makes
the way back. Advice and display-only rules must be offered for their example. Each `deprecated`,
`removed` and `added` is tried on both sides.

A safe rule needs a proof from the real releases that its two forms are one. It must also keep the
values, classes, dtypes, names and aliasing of its example with each variant in
data/hostile-values.toml. Every rule must keep those of its `hostile` examples.

This needs Python 3.11, uv, and the Pythons that data/libraries.toml names (on PATH or in pyenv).
The rules for Python itself need micromamba, which installs each release.
It exits with 1 if a rule fails, and with 2 if it could not do its job.
"""

import argparse
import io
import os
import shutil
import sys
import textwrap
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

from verification.checks import Failure
from verification.environments import Environments
from verification.migration import Migrator
from verification.rules import DATA, CannotVerify, Rule, read_rules
from verification.selection import choose
from verification.verifier import Verifier


def parse_arguments() -> argparse.Namespace:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("paths", nargs="*", type=Path, help="rule files or folders (default: data/migrations)")
    add("--binary", default="versicode", help="the versicode to run (default: the one on PATH)")
    add("--library", action="append", help="only this library's rules (repeatable)")
    add("--id", action="append", help="only rules with this id, where * is any text (repeatable)")
    add("--since", metavar="COMMIT", help="only the files that changed since then, and the sample")
    add("--sample", type=int, metavar="N", help="only N files, or with --since N more")
    add("--seed", default="0", help="any text; it decides the sample and the order of the files")
    add("--minutes", type=float, default=float("inf"), help="start no file after so long")
    add("--jobs", type=int, default=1, help="files to verify at once (default: %(default)s)")
    add("--no-migrate", action="store_true", help="only run the examples as they are written")
    add("--show", action="store_true", help="print how each example was rewritten")
    add(
        "--cache",
        type=Path,
        default=caches / "versicode-verification",
        help="where environments and the results of programs are kept (default: %(default)s)",
    )
    arguments = parser.parse_args()
    if arguments.jobs < 1 or arguments.minutes <= 0 or (arguments.sample or 0) < 0:
        parser.error("--jobs and --minutes must be positive, and --sample not negative")
    return arguments


def is_selected(rule: Rule, arguments: argparse.Namespace) -> bool:
    is_in_library = not arguments.library or rule.library in arguments.library
    return is_in_library and any(fnmatch(rule.id, pattern) for pattern in arguments.id or ["*"])


def find_binary(name: str) -> Path:
    found = shutil.which(name)
    if found is None:
        raise CannotVerify(f"there is no program `{name}`; build versicode and pass --binary")
    return Path(found).absolute()


def verify_files(rules: list[Rule], verifier: Verifier, arguments: argparse.Namespace) -> bool:
    """Prints each file's failures and then the counts. False if any rule failed."""
    files = list(dict.fromkeys(rule.file for rule in rules))
    files = choose(files, arguments.since, arguments.sample, arguments.seed)
    deadline = time.monotonic() + 60 * arguments.minutes

    def verify_file(file: Path) -> tuple[list[Rule], dict[Rule, str], list[Failure]]:
        if time.monotonic() > deadline:
            print(f"NOT RUN {file}: out of time")
            return [], {}, []
        own = [rule for rule in rules if rule.file == file]
        proofs, failures = verifier.verify(own)
        return own, proofs, failures

    verified, failed = 0, set()
    proofs: Counter[str] = Counter()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for own, kinds, failures in pool.map(verify_file, files):
            proofs.update(kinds.values())
            verified += len(own)
            for failure in failures:
                failed.add(failure.rule.name)
                print(f"FAILED {failure.rule.name}: {failure.reason}", flush=True)
                if failure.detail:
                    print(textwrap.indent(failure.detail.rstrip(), "    "), flush=True)
    if proofs:
        counts = ", ".join(f"{kind} {count}" for kind, count in proofs.most_common())
        print(f"{proofs.total()} safe rules are proved: {counts}")
    scope = "" if verifier.migrator else " (examples only; nothing was migrated)"
    rest = f"; {len(rules) - verified} more were not run" if verified < len(rules) else ""
    print(f"{verified - len(failed)} of {verified} rules passed{scope}{rest}")
    return not failed


def main() -> int:
    # Examples print any text, and the locale may have only ASCII.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = parse_arguments()
    try:
        every_rule = read_rules(arguments.paths or [DATA / "migrations"])
        rules = [rule for rule in every_rule if is_selected(rule, arguments)]
        if not rules:
            raise CannotVerify("no rule is selected; check the paths, --library and --id")
        migrator = None
        if not arguments.no_migrate:
            migrator = Migrator(find_binary(arguments.binary), every_rule)
        verifier = Verifier(Environments(arguments.cache.absolute()), migrator, arguments.show)
        return 0 if verify_files(rules, verifier, arguments) else 1
    except CannotVerify as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
