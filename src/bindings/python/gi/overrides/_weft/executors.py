# SPDX-License-Identifier: LGPL-2.1-or-later
"""Python functions on Weft's thread pools."""

from __future__ import annotations

import asyncio
import contextvars
import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from . import errors, futures
from .base import C, native, owning
from .futures import Future, Outcome


def run_in_executor(
    executor: C.Executor | None, function: Callable[..., object], /, *args: object, **kwargs: object
) -> Future:
    """Runs `function` as a job, in a copy of the caller's context, as asyncio.to_thread() does.

    Cancelling drops a job that is queued. One that is running sees the request through
    Weft.check_cancelled() and Weft.get_cancellable(), and its future settles when it returns.
    """
    context = contextvars.copy_context()
    return _submit(executor, function, partial(context.run, function, *args, **kwargs))


def run_in_thread(function: Callable[..., object], /, *args: object, **kwargs: object) -> Future:
    """Calls run_in_executor() with the current Weft.Loop's default executor."""
    return run_in_executor(None, function, *args, **kwargs)


def _submit(executor: C.Executor | None, function: object, call: Callable[[], object]) -> Future:
    if not callable(function) or inspect.iscoroutinefunction(function):
        raise TypeError(f"a job must be a plain function, not {function!r}")

    outcome = Outcome()
    name = getattr(function, "__qualname__", type(function).__name__)
    job = native.run_job(executor, partial(_run, call, outcome), name)
    job._outcome = outcome
    return job


def _run(call: Callable[[], object], outcome: Outcome) -> tuple[errors.Description | None, object]:
    try:
        outcome.value = call()
    except BaseException as exception:
        outcome.exception = futures.without_stop_iteration(exception)
        outcome.traceback = exception.__traceback__
        return errors.describe(outcome.exception), None
    return None, outcome.value


class Adaptor:
    """As much of a concurrent.futures.Executor as an event loop asks of one."""

    def __init__(self, executor: C.Executor, loop: Any) -> None:
        self._executor = executor
        self._loop = loop

    def submit(self, function: Callable[..., object], *args: object) -> asyncio.Future[Any]:
        if not self._loop.is_running():
            # A job belongs to the context that is current when it is submitted.
            with owning(self._loop._context):
                return self._start(function, args)
        return self._start(function, args)

    def shutdown(self, wait: bool) -> None:
        """Does nothing, since other loops may be using the executor."""

    def _start(self, function: Callable[..., object], args: tuple[Any, ...]) -> asyncio.Future[Any]:
        job = _submit(self._executor, function, partial(function, *args))
        return futures.wrap_future(job, loop=self._loop)
