"""Runs each rewrite rule's example under real releases, before and after migration, and compares.

An example must run under the rule's first release, and fail or warn under the second; for a rule
with `to`, printing something else is enough. Once `versicode migrate` has changed it by that rule,
it must print the same under the second, with no deprecation warning. A reversible rule then makes
the way back. Advice and display-only rules must be offered for their example. Each `deprecated`,
`removed` and `added` is tried on both sides.

This needs Python 3.11, uv, and the Pythons that data/libraries.toml names (on PATH or in pyenv).
It exits with 1 if a rule fails, and with 2 if it could not do its job.
"""

import argparse
import io
import os
import shutil
import sys
import textwrap
from fnmatch import fnmatch
from pathlib import Path

from verification.checks import Failure, verify
from verification.environments import Environments
from verification.rules import DATA, CannotVerify, Rule, read_rules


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
    add("--no-migrate", action="store_true", help="only run the examples as they are written")
    add("--show", action="store_true", help="print how each example was rewritten")
    add(
        "--cache",
        type=Path,
        default=caches / "versicode-verification",
        help="where environments and the results of programs are kept (default: %(default)s)",
    )
    return parser.parse_args()


def is_selected(rule: Rule, arguments: argparse.Namespace) -> bool:
    is_in_library = not arguments.library or rule.library in arguments.library
    return is_in_library and any(fnmatch(rule.id, pattern) for pattern in arguments.id or ["*"])


def find_binary(name: str) -> Path:
    found = shutil.which(name)
    if found is None:
        raise CannotVerify(f"there is no program `{name}`; build versicode and pass --binary")
    return Path(found).absolute()


def report(rules: list[Rule], failures: list[Failure], is_migrated: bool) -> None:
    for failure in failures:
        print(f"FAILED {failure.rule.name}: {failure.reason}")
        if failure.detail:
            print(textwrap.indent(failure.detail.rstrip(), "    "))
    failed = {failure.rule.name for failure in failures}
    scope = "" if is_migrated else " (examples only; nothing was migrated)"
    print(f"{len(rules) - len(failed)} of {len(rules)} rules passed{scope}")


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
        binary = None if arguments.no_migrate else find_binary(arguments.binary)
        failures = verify(rules, Environments(arguments.cache.absolute()), binary, arguments.show)
    except CannotVerify as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    report(rules, failures, binary is not None)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
