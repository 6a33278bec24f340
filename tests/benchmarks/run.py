#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times Weft beside its peers, prints the ratios, and saves every sample as JSON."""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import platform
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import publish
import results
from results import Json

SAMPLE_SECONDS = 0.04
QUICK_SAMPLE_SECONDS = 0.005
SAMPLE_TIMEOUT_SECONDS = 120
# An implementation whose samples have taken this long gets no more of them.
PATIENCE_SECONDS = 2.5
IN_SESSION = Path(__file__).resolve().parents[1] / "support" / "in-session"
LIBRARIES = {"glib-2.0": "GLib", "gtk4": "GTK", "libdex-1": "libdex", "libuv": "libuv"}


class ProgramError(Exception):
    """Its arguments are a word for the table, and what the program said."""


@dataclass
class Program:
    command: list[str]
    env: dict[str, str]

    def call(self, *args: object) -> list[Json]:
        """Runs the program in a process group of its own, and parses the lines it prints."""
        with subprocess.Popen(
            [*self.command, *map(str, args)],
            env={**os.environ, **self.env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                output, complaints = process.communicate(timeout=SAMPLE_TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                raise ProgramError("timed out", "") from None
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)

        records = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
        if process.returncode != 0 or not records:
            raise ProgramError("crashed" if process.returncode < 0 else "failed", complaints)
        return records


def introspect(build: Path, what: str) -> Any:
    return json.loads((build / "meson-info" / f"intro-{what}.json").read_text())


def find_programs(build: Path) -> Iterator[Program]:
    """Each program is also a test, which is where Meson keeps its command and environment."""
    for test in introspect(build, "tests"):
        if any(suite.endswith(":benchmarks") for suite in test["suite"]):
            if shutil.which(test["cmd"][0]):
                yield Program(test["cmd"], test["env"])
            else:
                print(f"{test['name']} is not built", file=sys.stderr)


def describe_system(build: Path) -> Json:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    found = {dep["name"]: dep["version"] for dep in introspect(build, "dependencies")}
    return {
        "hardware": f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores",
        "versions": {
            platform.system(): platform.release().split("-")[0],
            **{title: found.get(name, "absent") for name, title in LIBRARIES.items()},
        },
    }


def choose_sizes(row: Json, options: argparse.Namespace) -> Iterator[tuple[int, bool]]:
    """Gives each size, and whether the row's targets are about it."""
    draw = random.Random(f"{options.seed} {row['row']}")
    usual = row.get("target_size") or row["sizes"][(len(row["sizes"]) - 1) // 2]
    for size in [usual] if options.quick else row["sizes"]:
        scale = draw.uniform(0.75, 1.25) if options.seed else 1
        yield max(1, round(size * scale)), (row.get("target_size") or size) == size


def measure(program: Program, row: Json, size: int, options: argparse.Namespace) -> list[Json]:
    """The implementations take turns, so that a drift in the machine's speed hits them alike."""
    impls = [{**impl, "samples": [], "seconds": 0} for impl in row["impls"]]
    repeats = 1 if options.quick else min(options.repeats, row.get("repeats") or options.repeats)
    seconds = QUICK_SAMPLE_SECONDS if options.quick else SAMPLE_SECONDS

    for seed in range(options.seed, options.seed + repeats):
        for impl in impls:
            if impl.get("absent") or "failure" in impl or impl["seconds"] > PATIENCE_SECONDS:
                continue
            began = time.monotonic()
            try:
                impl["samples"] += program.call(row["row"], impl["name"], size, seed, seconds)[-1:]
            except ProgramError as error:
                impl["failure"], impl["stderr"] = error.args
            impl["seconds"] += time.monotonic() - began

    return impls


def run_row(program: Program, row: Json, options: argparse.Namespace) -> Iterator[Json]:
    if row.get("display") and shutil.which("Xvfb"):
        program = Program([str(IN_SESSION), "--display", *program.command], program.env)
    elif row.get("display"):
        row = {**row, "impls": [{**impl, "absent": True} for impl in row["impls"]]}

    for size, targeted in choose_sizes(row, options):
        impls = measure(program, row, size, options)
        yield {**row, "size": size, "targeted": targeted, "impls": impls}


def print_cells(cells: list[str]) -> None:
    title, size, *figures, targets = cells
    print(f"{title:34} {size:>9}  {figures[0]:22}  {figures[1]:58}  {targets}".rstrip(), flush=True)


def run_all(options: argparse.Namespace) -> Json:
    run: Json = {**describe_system(options.build), "seed": options.seed, "cases": [], "broken": []}
    run["rough"] = options.quick or options.cpu_time
    print_cells(results.HEADINGS)

    for program in find_programs(options.build):
        try:
            records = program.call()
        except ProgramError as error:
            run["broken"].append(f"{program.command[-1]} does not start\n{error.args[1]}")
            continue
        for record in records:
            run["versions"].update(record.get("versions", {}))
            if "row" in record and re.search(options.rows, record["row"]):
                for case in run_row(program, record, options):
                    run["cases"].append(case)
                    for line in results.make_lines([case]):
                        print_cells(line.cells())

    return run


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a Meson build directory")
    parser.add_argument("rows", nargs="?", default="", help="a regular expression for row names")
    parser.add_argument("--compile", action="store_true", help="build everything first")
    parser.add_argument("--quick", action="store_true", help="one short sample at one size")
    parser.add_argument("--repeats", type=int, default=3, help="samples for each median")
    parser.add_argument("--seed", type=int, default=0, help="other than 0, it varies the sizes too")
    parser.add_argument("--json", type=Path, help="instead of BUILD/benchmarks.json")
    parser.add_argument("--cpu-time", action="store_true", help="time C so, on a busy machine")
    parser.add_argument("--strict", action="store_true", help="fail if a target is missed")
    parser.add_argument(
        "--publish",
        nargs="*",
        type=publish.load,
        metavar="JSON",
        help="rewrite docs/performance.md from this run and from the results of other builds",
    )
    options = parser.parse_args()

    if not (options.build / "meson-info").is_dir():
        parser.error(f"{options.build} is not a Meson build directory")
    return options


def main() -> int:
    options = parse_options()
    if options.compile and subprocess.call(["meson", "compile", "-C", options.build]) != 0:
        return 1
    began = time.monotonic()

    # meson test sets this, and it makes malloc() slower.
    os.environ.pop("MALLOC_PERTURB_", None)
    if options.quick:
        os.environ["BENCH_QUICK"] = "1"
    if options.cpu_time:
        os.environ["BENCH_CPU_TIME"] = "1"
    with tempfile.TemporaryDirectory(prefix="weft-bench-") as directory:
        os.environ["BENCH_DIRECTORY"] = directory
        run = run_all(options)

    path = options.json or options.build / "benchmarks.json"
    path.write_text(json.dumps(run) + "\n")
    lines = list(results.make_lines(run["cases"]))
    print(f"\n{results.summarize(lines)} Took {time.monotonic() - began:.0f} s. Samples: {path}")

    if options.publish is not None:
        publish.publish([run, *options.publish])

    problems = run["broken"] + [
        f"{case['row']}: {impl['name']} {impl['failure']}\n{impl['stderr']}"
        for case in run["cases"]
        for impl in case["impls"]
        if "failure" in impl and results.is_ours(impl)
    ]
    if not lines:
        problems.append("No row matches")
    if options.strict and any(met is False for line in lines for _, met in line.verdicts):
        problems.append("A target is missed")
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
