# SPDX-License-Identifier: LGPL-2.1-or-later
"""Turns the samples of a run into medians, ratios and verdicts."""

from __future__ import annotations

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

TIMES = "\N{MULTIPLICATION SIGN}"
TIME: Json = {"name": "time", "unit": "ns"}
HEADINGS = ["Row", "Size", "Weft", "Peers, and how many times better Weft is", "Targets"]


@dataclass
class Line:
    """One metric of one row at one size, ready to print."""

    row: str
    title: str
    size: int
    ours: list[str]
    peers: list[str]
    verdicts: list[tuple[str, bool | None]]  # None where the peer gave no figure
    losses: list[str]

    def cells(self) -> list[str]:
        words = {True: "met", False: "MISSED", None: "not measured"}
        targets = [f"{target} {words[met]}" for target, met in self.verdicts]
        return [self.title, f"{self.size:,}", *map("; ".join, (self.ours, self.peers, targets))]


def is_ours(impl: Json) -> bool:
    return bool(impl["name"].startswith("weft"))


def format_number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 99.5 else f"{round(value, 4):.3g}"


def format_value(value: float, unit: str) -> str:
    if unit == "ns" and value >= 1e4:
        value, unit = (value / 1e6, "ms") if value >= 1e7 else (value / 1e3, "µs")
    return f"{format_number(value)}{'' if unit == '%' else ' '}{unit}".strip()


def median(impl: Json, metric: Json) -> float | None:
    values = [sample[metric["name"]] for sample in impl["samples"] if metric["name"] in sample]
    return statistics.median(values) if values and "failure" not in impl else None


def describe(impl: Json, metric: Json) -> str:
    value = median(impl, metric)
    if value is not None:
        return f"{impl['name']} {format_value(value, metric.get('unit', ''))}"
    return (
        f"{impl['name']} {'absent' if impl.get('absent') else impl.get('failure', 'not reported')}"
    )


def advantage(ours: Json, peer: Json, metric: Json) -> float | None:
    """How many times better `ours` is, or None where that has no value."""
    mine, theirs = median(ours, metric), median(peer, metric)
    if mine is None or theirs is None:
        return None
    above, below = (mine, theirs) if metric.get("higher") else (theirs, mine)
    return above / below if below > 0 and above >= 0 else None


def judge_limit(impl: Json, metric: Json) -> tuple[str, bool]:
    value, limit, higher = median(impl, metric), metric["limit"], metric.get("higher")
    met = value is not None and (value >= limit if higher else value <= limit)
    return f"{'≥' if higher else '≤'} {format_value(limit, metric.get('unit', ''))}", met


def make_line(case: Json, metric: Json, is_first: bool) -> Line:
    ours = [impl for impl in case["impls"] if is_ours(impl)]
    title = case["row"] if metric is TIME else f"{case['row']}: {metric['name']}"
    line = Line(case["row"], title, case["size"], [describe(i, metric) for i in ours], [], [], [])

    if metric.get("limit") and case["targeted"]:
        for impl in (impl for impl in ours if not impl.get("absent")):
            target, reached = judge_limit(impl, metric)
            line.verdicts.append((f"{impl['name']} {target}" if len(ours) > 1 else target, reached))

    for peer in (impl for impl in case["impls"] if not is_ours(impl)):
        form = next((impl for impl in ours if impl["name"] == peer.get("versus")), ours[0])
        ratio = advantage(form, peer, metric)
        text = describe(peer, metric)
        if ratio is not None:
            text += f" ({format_number(ratio)}{TIMES})"
        line.peers.append(text)
        if ratio is not None and ratio < 1:
            line.losses.append(text)
        if peer.get("target") and is_first and case["targeted"]:
            met = None if ratio is None else ratio >= peer["target"]
            line.verdicts.append((f"{peer['target']:g}{TIMES} {peer['name']}", met))

    return line


def make_lines(cases: list[Json]) -> Iterator[Line]:
    for case in cases:
        for index, metric in enumerate(case.get("metrics") or [TIME]):
            yield make_line(case, metric, index == 0)


def summarize(lines: list[Line]) -> str:
    verdicts = [met for line in lines for _, met in line.verdicts]
    return (
        f"Targets: {verdicts.count(True)} met, {verdicts.count(False)} missed, "
        f"{verdicts.count(None)} not measured."
    )
