# SPDX-License-Identifier: LGPL-2.1-or-later
"""Builds Weft and runs its tests and linters, installing missing packages first."""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import lint
import suites
from tally import ROOT, Tally, run


class Stage(NamedTuple):
    run: Callable[[Tally], None]
    packages: str
    summary: str


STAGES = {
    "lint": Stage(lint.everything, "test lint", "formatters, linters and type checkers"),
    "gcc": Stage(suites.gcc, "test", "the suite and the docs' samples, warnings as errors"),
    "docs": Stage(suites.docs, "test docs", "the reference has no warning and no gap"),
    "asan": Stage(suites.asan, "test", "AddressSanitizer with leak detection, and UBSan"),
    "tsan": Stage(suites.tsan, "test", "ThreadSanitizer"),
    "valgrind": Stage(suites.valgrind, "test", "the core under Valgrind"),
    "fallbacks": Stage(suites.fallbacks, "test", "Clang, with ucontext, GLib polling and mprotect"),
    "newest": Stage(suites.newest, "test", "conda-forge's newest GLib, GTK, Python and PyGObject"),
    "coverage": Stage(suites.coverage, "test", f"{suites.MIN_COVERAGE}% of the lines in src/"),
    "install": Stage(suites.install, "test dist", "each way to install, used from outside"),
}


def parse_arguments() -> tuple[list[str], list[Path]]:
    parser = argparse.ArgumentParser(
        prog="build-aux/test",
        usage="%(prog)s [STAGE...]\n       %(prog)s lint FILE...",
        description=__doc__,
        epilog="stages (all by default):\n"
        + "\n".join(f"  {name:10} {stage.summary}" for name, stage in STAGES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    words = parser.parse_args().words

    unknown = [word for word in words if word not in STAGES]
    if not unknown:
        return words or list(STAGES), []
    if words[0] != "lint":
        parser.error(f"no stage is called {unknown[0]}; choose from {', '.join(STAGES)}")

    paths = [Path(word).resolve() for word in words[1:]]
    for path in paths:
        if not path.exists() or not path.is_relative_to(ROOT):
            parser.error(f"{path} is not in the source tree")
    return ["lint"], paths


def main() -> int:
    stages, paths = parse_arguments()
    groups = {group for name in stages for group in STAGES[name].packages.split()}
    if run([ROOT / "build-aux/install-packages", *groups], capture=False).returncode != 0:
        return 1

    tally = Tally()
    for name in stages:
        print(f"== {name}: {STAGES[name].summary}", flush=True)
        start, before = time.monotonic(), tally.passed
        if paths:
            lint.check(tally, paths)
        else:
            STAGES[name].run(tally)
        print(f"   {tally.passed - before} ok in {time.monotonic() - start:.0f} s", flush=True)

    tally.print_summary()
    return 1 if tally.failures else 0


if __name__ == "__main__":
    sys.exit(main())
