# SPDX-License-Identifier: LGPL-2.1-or-later
"""Python's coroutines and futures as Weft.Futures, and the other way round."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextvars
import inspect
import weakref
from collections.abc import Awaitable
from functools import partial
from typing import Any

from . import futures, hosting
from .base import C
from .futures import Future, Vault
from .work import Work, cancel_once

_OF_WEFT = C.Future, C.Coroutine

# Also what keeps a task alive, as Weft's loop keeps its own.
_wrappers: dict[asyncio.Future[Any], Work] = {}


def ensure_future(
    awaitable: Awaitable[Any] | concurrent.futures.Future[Any] | C.Coroutine,
    *,
    name: str | None = None,
    loop: asyncio.AbstractEventLoop | None = None,
) -> Future:
    """Gives a Weft.Future, which C can await and cancel, for any awaitable or future.

    A coroutine becomes a task called `name` on `loop`. That is by default the running loop, or a
    Weft.EventLoop given to asyncio.set_event_loop(). With neither, the task runs whenever this
    thread iterates its main context.
    """
    if isinstance(awaitable, _OF_WEFT):
        return C.ensure_future(awaitable)
    if isinstance(awaitable, concurrent.futures.Future):
        return _wrap_concurrent(awaitable)
    if isinstance(awaitable, asyncio.Future):
        return _wrappers.get(awaitable) or _wrap_asyncio(awaitable)
    if not inspect.isawaitable(awaitable):
        raise TypeError(f"expected a coroutine, a future or an awaitable, not {awaitable!r}")

    coroutine: Any = awaitable if asyncio.iscoroutine(awaitable) else hosting._await(awaitable)
    name = name or getattr(awaitable, "__qualname__", None)
    return _wrap_asyncio((loop or hosting.get_loop()).create_task(coroutine, name=name))


def ensure_inner_future(awaitable: Any, name: str | None = None) -> Future:
    """Does what ensure_future() does, for work that Python sees only through C's combinators."""
    future = ensure_future(awaitable, name=name)
    if inspect.iscoroutine(awaitable):
        future._heirs = []
    return future


def _wrap_asyncio(source: asyncio.Future[Any]) -> Work:
    work = Work()
    if isinstance(source, asyncio.Task):
        work.name = source.get_name()
    if source.done():
        _copy_outcome(work, source)
        return work

    work.stop, work._task = partial(cancel_once, source), source
    _wrappers[source] = work
    loop = source.get_loop()
    if loop.is_running() and loop is not asyncio._get_running_loop():
        loop.call_soon_threadsafe(source.add_done_callback, _asyncio_done)
    else:
        source.add_done_callback(_asyncio_done)
    return work


def _asyncio_done(source: asyncio.Future[Any]) -> None:
    _copy_outcome(_wrappers.pop(source), source)


def _wrap_concurrent(source: concurrent.futures.Future[Any]) -> Work:
    work = Work()
    work.stop = source.cancel
    source.add_done_callback(partial(_copy_outcome, work))
    return work


def _copy_outcome(work: Work, source: Any) -> None:
    if source.cancelled():
        work.finish(exception=asyncio.CancelledError())
    elif (exception := source.exception()) is not None:
        # The event loop raises these itself.
        if isinstance(exception, SystemExit | KeyboardInterrupt):
            work.mark_observed()
        work.finish(exception=futures.without_stop_iteration(exception))
    else:
        work.finish(source.result())


def report_progress(progress: float) -> None:
    """Sets the progress of the running thread job, or of the running task's Weft.Future."""
    task = None if asyncio._get_running_loop() is None else asyncio.current_task()
    if task is None:
        C.report_progress(progress)
    elif work := _wrappers.get(task):
        work.set_progress(progress)


class Starter:
    """Work that C starts later, as a Weft.FutureFunc.

    The work is an awaitable, or a function that gives one or a value. It runs with the context
    variables that it was offered with, and what it raises fails its future.
    """

    def __init__(self, work: Any, args: tuple[Any, ...] = (), name: str | None = None) -> None:
        self.heirs: list[weakref.ref[Vault]] = []
        self._work = work
        self._args = args
        self._name = name
        self._context = contextvars.copy_context()
        if not callable(work) and (args or not inspect.isawaitable(work)):
            raise TypeError(f"expected an awaitable, or a function and its arguments, not {work!r}")

    def __call__(self, *args: object) -> Future:
        try:
            future = self._context.copy().run(self._start, args)
        except BaseException as exception:
            future = futures.failed(exception)
            future._heirs = []
        if future._heirs is not None:
            future._heirs += self.heirs
        return future

    def _start(self, args: tuple[Any, ...]) -> Future:
        if callable(self._work):
            result = self._work(*args, *self._args)
        else:
            result, self._work = self._work, None
        if inspect.isawaitable(result) or isinstance(result, concurrent.futures.Future):
            return ensure_inner_future(result, self._name)
        return futures.resolved(result)

    def __del__(self) -> None:
        # Work that is dropped or cancelled before its turn is not a forgotten await.
        if inspect.iscoroutine(self._work):
            self._work.close()
