# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the checks on the project share: the source tree, and reporting in TAP."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Skip(str):
    """The reason why a check could not run."""


def report(results):
    """Takes (name, problems) pairs, where problems is a list or a Skip, and exits."""
    count = failed = 0
    for count, (name, problems) in enumerate(results, 1):
        if isinstance(problems, Skip):
            print(f"ok {count} {name} # SKIP {problems}")
            continue
        print(f"{'not ok' if problems else 'ok'} {count} {name}")
        for line in "\n".join(problems).splitlines():
            print(f"# {line}")
        failed += bool(problems)
    print(f"1..{count}")
    sys.exit(1 if failed else 0)
