# SPDX-License-Identifier: LGPL-2.1-or-later
"""Weft's asyncio loop and its peers, for the benchmarks in Python."""

import asyncio
import atexit
import functools
import importlib
import importlib.util
import sys

import bench
import gi

gi.require_version("Weft", "1")
from gi.repository import GLib, Weft

LOOPS = {
    "weft": Weft.EventLoop,
    "asyncio": asyncio.SelectorEventLoop,
    "gi.events": lambda: importlib.import_module("gi.events").GLibEventLoop(
        GLib.MainContext.default()
    ),
    "uvloop": lambda: importlib.import_module("uvloop").new_event_loop(),
}


def is_present(loop):
    return loop == "weft" or importlib.util.find_spec(loop) is not None


@functools.cache
def get_loop(name):
    loop = LOOPS[name]()
    atexit.register(loop.close)
    return loop


def on(loop, body, target=0, name=None):
    """An implementation that awaits `body(bench)` on a loop, which lasts as long as the process."""

    def run(sample):
        get_loop(loop).run_until_complete(body(sample))

    return bench.Impl(name or loop, run if is_present(loop) else None, target)


def main(rows):
    versions = {"PyGObject": gi.__version__}
    if len(sys.argv) == 1 and is_present("uvloop"):
        versions["uvloop"] = importlib.import_module("uvloop").__version__
    bench.main(rows, versions)
