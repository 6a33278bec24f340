# SPDX-License-Identifier: LGPL-2.1-or-later
"""The headline in Python: frames in a real GTK window, while busy tasks compete with it."""

import asyncio
import itertools
import math
import time

import gi
from bench import Metric, Row
from event_loops import main, on

WORK = 50e-6
DURATION = 3
WARM_UP_FRAMES = 10


def open_window(frames):
    gi.require_version("Gtk", "4.0")
    from gi.repository import Gtk

    class Scene(Gtk.Widget):
        def do_snapshot(self, snapshot):
            frames.append(time.monotonic())
            self.snapshot_child(label, snapshot)

    def animate(scene, clock):
        label.set_label(str(len(frames)))
        scene.queue_draw()
        return True

    label, scene = Gtk.Label(), Scene(layout_manager=Gtk.BinLayout())
    label.set_parent(scene)
    scene.add_tick_callback(animate)
    window = Gtk.Window(default_width=200, default_height=200, child=scene)
    window.present()
    return window


async def count_frames(bench):
    frames, work_done = [], 0
    windows.append(open_window(frames))
    while len(frames) < WARM_UP_FRAMES:
        await asyncio.sleep(0.01)

    async def work():
        nonlocal work_done
        while (now := time.monotonic()) < deadline:
            while time.monotonic() < now + WORK:
                pass
            work_done += 1
            await asyncio.sleep(0)

    # Making the tasks is one step of this one, which no loop can interrupt, so it is not observed.
    tasks = [asyncio.create_task(work()) for _ in range(bench.size)]
    duration = DURATION / 6 if bench.quick else DURATION
    began = time.monotonic()
    deadline = began + duration
    for task in tasks:
        await task

    drawn = [moment for moment in frames if began < moment < deadline]
    gaps = [1000 * (b - a) for a, b in itertools.pairwise([began, *drawn, deadline])]
    bench.report("frames", len(drawn) * DURATION / duration)
    bench.report("gaps", gaps)
    bench.report("p99 gap", sorted(gaps)[math.ceil(len(gaps) * 0.99) - 1])
    bench.report("work", 100 * work_done * WORK / duration)


windows = []

main(
    [
        Row(
            "frames/python",
            "A window animates for 3 s (180 frames) while so many tasks each work 50 µs and yield",
            [1000, 10000],
            [on("weft", count_frames), on("gi.events", count_frames)],
            [
                Metric("frames", "", True, 178),
                Metric("p99 gap", "ms", False, 19),
                Metric("work", "%", True),
            ],
            repeats=1,
            display=True,
        )
    ]
)
