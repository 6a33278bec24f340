#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Rewrites the figures and the plot of docs/performance.md from the results of run.py."""

from __future__ import annotations

import argparse
import html
import itertools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import results
from results import Json

PAGE = Path(__file__).resolve().parents[2] / "docs" / "performance.md"
PLOT = "frame-gaps.svg"
MARK = "<!-- tests/benchmarks/publish.py writes everything below. -->\n"

LABEL_WIDTH, STRIP_WIDTH, NOTE_WIDTH, STRIP_PITCH = 230, 540, 200, 24
OUR_COLOUR, PEER_COLOUR = "#1c71d8", "#5e5c64"


def table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    escaped = ([html.escape(c, quote=False).replace("|", "\\|") for c in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in escaped)


def title(run: Json) -> str:
    return f"GLib {run['versions']['GLib']}"


def find_strips(runs: list[Json]) -> Iterator[tuple[str, Json, list[float]]]:
    """Each implementation's frame gaps, from the first size and the first run that has them."""
    seen = set()
    for case in sorted((case for run in runs for case in run["cases"]), key=lambda c: c["row"]):
        is_scene = case["row"].startswith("frames/")
        for impl in case["impls"]:
            gaps = impl["samples"][0].get("gaps") if impl["samples"] else None
            if gaps and is_scene and (case["row"], impl["name"]) not in seen:
                seen.add((case["row"], impl["name"]))
                yield f"{case['row']}: {impl['name']}", impl, gaps


def draw_plot(strips: list[tuple[str, Json, list[float]]]) -> str:
    seconds = max(1, round(min(sum(gaps) for _, _, gaps in strips) / 1000))
    scale = STRIP_WIDTH / (seconds * 1000)
    width, height = LABEL_WIDTH + STRIP_WIDTH + NOTE_WIDTH, (len(strips) + 3) * STRIP_PITCH
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width}" font-family="sans-serif" font-size="12" fill="#241f31">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        '<text x="10" y="20" font-weight="bold">Frames under load: each mark is a frame</text>',
    ]

    for index, (label, impl, gaps) in enumerate(strips):
        top = (index + 1.5) * STRIP_PITCH
        times = (time for time in itertools.accumulate(gaps) if time < seconds * 1000 - 0.5)
        marks = "".join(f"M{LABEL_WIDTH + time * scale:.1f} {top:g}v16" for time in times)
        colour = OUR_COLOUR if results.is_ours(impl) else PEER_COLOUR
        parts += [
            f'<text x="10" y="{top + 12:g}">{html.escape(label)}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{top:g}" width="{STRIP_WIDTH}" height="16" fill="#eee"/>',
            f'<path d="{marks}" stroke="{colour}" stroke-width="1.5"/>',
            f'<text x="{LABEL_WIDTH + STRIP_WIDTH + 10}" y="{top + 12:g}">'
            f"longest gap {results.format_value(max(gaps), 'ms')}</text>",
        ]

    parts += [
        f'<text x="{LABEL_WIDTH + second * 1000 * scale:g}" y="{height - 20}" '
        f'text-anchor="middle">{second} s</text>'
        for second in range(seconds + 1)
    ]
    return "\n".join([*parts, "</svg>\n"])


def describe_run(run: Json) -> Iterator[str]:
    lines = list(results.make_lines(run["cases"]))
    versions = ", ".join(f"{name} {version}" for name, version in run["versions"].items())
    missed = [line.cells() for line in lines if any(met is False for _, met in line.verdicts)]
    lost = [[*line.cells()[:3], "; ".join(line.losses)] for line in lines if line.losses]

    yield f"## With {title(run)}\n"
    yield f"{run['hardware']}. {versions}. Seed {run['seed']}.\n"
    yield results.summarize(lines) + "\n"
    if missed:
        yield "### Missed targets\n"
        yield table(results.HEADINGS, missed)
    if lost:
        yield "### Where a peer wins\n"
        yield table(results.HEADINGS[:4], lost)

    areas = dict.fromkeys(line.row.split("/")[0] for line in lines)
    for area in sorted(areas, key=lambda name: name != "frames"):
        yield f"### {area}\n"
        yield table(results.HEADINGS, (x.cells() for x in lines if x.row.split("/")[0] == area))


def publish(runs: list[Json], page: Path = PAGE) -> None:
    prose, mark, _ = page.read_text(encoding="utf-8").partition(MARK)
    if not mark:
        raise SystemExit(f"{page} lacks the line {MARK}")
    if any(run["rough"] for run in runs):
        raise SystemExit("Results of --quick or --cpu-time are too rough to publish")

    sections = []
    if strips := list(find_strips(runs)):
        (page.parent / PLOT).write_text(draw_plot(strips), encoding="utf-8")
        sections += ["## Frames under load\n", f"![When each frame was drawn]({PLOT})\n"]
    for run in runs:
        sections += describe_run(run)

    abouts = {case["row"]: case["about"] for run in runs for case in run["cases"]}
    sections += ["## The rows\n", table(["Row", "What it measures"], map(list, abouts.items()))]
    page.write_text("\n".join([prose + MARK, *sections]), encoding="utf-8")


def load(path: str) -> Json:
    try:
        return dict(json.loads(Path(path).read_text(encoding="utf-8")))
    except (OSError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"{path}: {error}") from None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=load, help="the benchmarks.json of each build")
    parser.add_argument("--page", type=Path, default=PAGE, help="another page to rewrite")
    arguments = parser.parse_args()
    publish(arguments.runs, arguments.page)
