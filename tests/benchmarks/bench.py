# SPDX-License-Identifier: LGPL-2.1-or-later
"""The harness for benchmarks in Python, and the description of a row. See README.md."""

from __future__ import annotations

import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

LONG_CALL_SECONDS = 0.25


class Bench:
    """What an implementation is called with; the counterpart of `Bench` in bench.h."""

    def __init__(self, size: int, seed: int, clock: Callable[[], int]) -> None:
        self.size = size
        self.random = random.Random(seed)
        self.quick = "BENCH_QUICK" in os.environ
        self.directory = os.environ.get("BENCH_DIRECTORY", tempfile.gettempdir())
        self.values: dict[str, float | list[float]] = {}
        self._clock = clock
        self._started = 0
        self._spans: list[tuple[int, int]] = []

    def start(self) -> None:
        self._started = self._clock()

    def stop(self, operations: int) -> None:
        self._spans.append((self._clock() - self._started, operations))

    def report(self, metric: str, value: float | list[float]) -> None:
        self.values[metric] = value

    def measure(self, func: Callable[[Bench], object], seconds: float) -> float:
        """Calls `func` at least once and for `seconds`; gives nanoseconds per operation."""
        self._spans = []
        end = time.monotonic() + seconds
        while not self._spans or time.monotonic() < end:
            before = len(self._spans)
            self.start()
            func(self)
            if len(self._spans) == before:
                self.stop(self.size)
        return sum(span for span, _ in self._spans) / sum(count for _, count in self._spans)


@dataclass
class Impl:
    name: str
    func: Callable[[Bench], object] | None
    target: float = 0
    versus: str | None = None


@dataclass
class Metric:
    name: str
    unit: str = ""
    higher: bool = False
    limit: float = 0


@dataclass
class Row:
    name: str
    about: str
    sizes: list[int]
    impls: list[Impl]
    metrics: list[Metric] = field(default_factory=list)
    target_size: int = 0
    repeats: int = 0
    cpu_time: bool = False
    once: bool = False
    display: bool = False

    def describe(self) -> dict[str, Any]:
        return {
            **vars(self),
            "row": self.name,
            "metrics": [vars(metric) for metric in self.metrics],
            "impls": [{**vars(i), "func": None, "absent": i.func is None} for i in self.impls],
        }


def main(rows: Sequence[Row], versions: dict[str, str] | None = None) -> None:
    """Lists `rows` and the peers' `versions`, or takes the sample that the arguments name."""
    if len(sys.argv) == 1:
        print(json.dumps({"versions": {"Python": sys.version.split()[0], **(versions or {})}}))
        for row in rows:
            print(json.dumps(row.describe()))
        return

    known = {(row.name, impl.name): (row, impl.func) for row in rows for impl in row.impls}
    if len(sys.argv) != 6 or (sys.argv[1], sys.argv[2]) not in known:
        sys.exit(f"Usage: {sys.argv[0]} [ROW IMPLEMENTATION SIZE SEED SECONDS]")
    row, func = known[sys.argv[1], sys.argv[2]]
    if func is None:
        sys.exit(f"{sys.argv[2]} is absent")

    clock = time.process_time_ns if row.cpu_time else time.perf_counter_ns
    bench = Bench(int(sys.argv[3]), int(sys.argv[4]), clock)
    began = time.monotonic()
    cost = bench.measure(func, 0)
    if not row.metrics:
        if not row.once and time.monotonic() - began < LONG_CALL_SECONDS:
            cost = bench.measure(func, float(sys.argv[5]))
        bench.report("time", cost)
    print(json.dumps(bench.values))
