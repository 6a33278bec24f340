# SPDX-License-Identifier: LGPL-2.1-or-later
"""What PyGObject adds to `from gi.repository import Weft`. The code is in the package _weft."""

# Future has to be overridden before PyGObject makes any of its subclasses.
from gi.overrides._weft.futures import Future, wrap_future

# isort: split

from gi.overrides._weft.bridge import ensure_future, report_progress
from gi.overrides._weft.calls import call
from gi.overrides._weft.channels import Batch, Channel, Select
from gi.overrides._weft.errors import TimedOutError
from gi.overrides._weft.executors import run_in_executor, run_in_thread
from gi.overrides._weft.flow import (
    Map,
    Results,
    all,
    all_settled,
    any,
    as_completed,
    map,
    race,
    retry,
    shield,
    sleep,
    timeout,
)
from gi.overrides._weft.generators import Generator, Ticker, Walk, every
from gi.overrides._weft.groups import TaskGroup, TaskSlot
from gi.overrides._weft.hosting import install, run
from gi.overrides._weft.listing import Loop
from gi.overrides._weft.locks import Event, Lock, Semaphore
from gi.overrides._weft.loop import EventLoop
from gi.overrides._weft.signals import (
    Emission,
    connect,
    handler,
    signals,
    wait_property,
    wait_signal,
)
from gi.overrides._weft.streams import Stream, file_load, file_save, serve

__all__ = [
    "Batch",
    "Channel",
    "Emission",
    "Event",
    "EventLoop",
    "Future",
    "Generator",
    "Lock",
    "Loop",
    "Map",
    "Results",
    "Select",
    "Semaphore",
    "Stream",
    "TaskGroup",
    "TaskSlot",
    "Ticker",
    "TimedOutError",
    "Walk",
    "all",
    "all_settled",
    "any",
    "as_completed",
    "call",
    "connect",
    "ensure_future",
    "every",
    "file_load",
    "file_save",
    "handler",
    "install",
    "map",
    "race",
    "report_progress",
    "retry",
    "run",
    "run_in_executor",
    "run_in_thread",
    "serve",
    "shield",
    "signals",
    "sleep",
    "timeout",
    "wait_property",
    "wait_signal",
    "wrap_future",
]
