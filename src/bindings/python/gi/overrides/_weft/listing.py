# SPDX-License-Identifier: LGPL-2.1-or-later
"""asyncio's tasks among Weft's: a Weft.Task stands for each, from when someone first looks."""

from __future__ import annotations

import asyncio
from functools import partial
from typing import Any

from . import errors
from .base import C, override
from .futures import Future
from .work import Work, cancel_once

# Tasks that called cancel_all(), with how many such calls are under way.
_spared: dict[asyncio.Task[Any], int] = {}


class StandIns:
    """The stand-ins of one asyncio loop. Cancelling one cancels its task."""

    def __init__(self) -> None:
        self._known: dict[asyncio.Task[Any], tuple[Any, Work]] = {}

    def collect(self, loop: asyncio.AbstractEventLoop, weft_loop: Any) -> None:
        tasks = asyncio.all_tasks(loop)
        for task in sorted(tasks.difference(self._known, _spared), key=_by_name):
            self._add(task, weft_loop)
        for task, (stand_in, _) in list(self._known.items()):
            if task in _spared or task.done():
                self._remove(task)
            else:
                stand_in.set_name(errors.to_c_text(task.get_name()))

    def clear(self) -> None:
        for task in list(self._known):
            self._remove(task)

    def _add(self, task: asyncio.Task[Any], weft_loop: Any) -> None:
        # It does not take the task's outcome, which would hide a failure from asyncio.
        ended = Work()
        ended.stop = partial(cancel_once, task)
        stand_in = C.Task.new(C.Coroutine.new_stackless(partial(_step, [ended])), weft_loop)
        if code := getattr(task.get_coro(), "cr_code", None):
            stand_in.set_spawn_site(errors.to_c_text(f"{code.co_filename}:{code.co_firstlineno}"))
        stand_in.start(C.Start.EAGER)

        self._known[task] = stand_in, ended
        task.add_done_callback(self._remove)

    def _remove(self, task: asyncio.Task[Any]) -> None:
        if known := self._known.pop(task, None):
            task.remove_done_callback(self._remove)
            known[1].finish()


def _by_name(task: asyncio.Task[Any]) -> tuple[int, str]:
    """Puts Task-9 before Task-10. asyncio does not record which task is older."""
    return len(task.get_name()), task.get_name()


def _step(awaits: list[Work], value: object, error: object) -> Any:
    return C.step_await(awaits.pop()) if awaits else C.Step.RETURN


def _end_sparing(task: asyncio.Task[Any], outcome: Future) -> None:
    _spared[task] -= 1
    if _spared[task] == 0:
        del _spared[task]


@override
class Loop(C.Loop):
    def cancel_all(self, timeout: int) -> Future:
        """As in C, with the calling asyncio task as the one that is left running."""
        outcome = super().cancel_all(timeout)
        if asyncio._get_running_loop() is not None and (task := asyncio.current_task()):
            _spared[task] = _spared.get(task, 0) + 1
            outcome._listen(partial(_end_sparing, task))
        return outcome


def report_unobserved(weft_loop: Any, future: Future, error: Any) -> None:
    """The error handler that gives asyncio's the failures that nobody observed."""
    origin = future.get_origin()
    if isinstance(origin, C.Task):
        name = f"{origin.get_name()} ({origin.get_spawn_site() or 'unknown site'})"
    else:
        name = getattr(origin, "name", None) or origin.__gtype__.name

    # A group reports a child's failure with the child, but others report with any future.
    own = future._get_exception() if future.done() else None
    exception = own if own is not None and errors.stands_for(error, own) else error
    errors.report(f"Unobserved failure in {name}", exception, future=future)
