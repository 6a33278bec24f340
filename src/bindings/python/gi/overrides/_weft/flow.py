# SPDX-License-Identifier: LGPL-2.1-or-later
"""Weft's combinators and bounded map, over any awaitables."""

from __future__ import annotations

from collections import deque
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Sequence
from typing import Any, Self

from gi.repository import GLib

from . import errors
from .base import C, override, to_span
from .bridge import Starter, ensure_future, ensure_inner_future
from .futures import Future
from .generators import Generator, Source
from .iteration import Closing, or_stop

Awaitables = Iterable[Awaitable[Any]]


def _to_futures(awaitables: Awaitables) -> list[Future]:
    return [ensure_future(awaitable) for awaitable in awaitables]


def _to_inner_futures(awaitables: Awaitables) -> list[Future]:
    return [ensure_inner_future(awaitable) for awaitable in awaitables]


def _get_outcome(future: Future) -> Any:
    exception = future._get_exception()
    return future.result() if exception is None else exception


def sleep(seconds: float) -> Future:
    return C.sleep_future(to_span(seconds))


def timeout(awaitable: Awaitable[Any], seconds: float | None) -> Future:
    """Cancels the work at the deadline, and fails with TimedOutError once it has stopped."""
    return C.timeout_future(ensure_inner_future(awaitable), to_span(seconds))


def shield(awaitable: Awaitable[Any]) -> Future:
    return C.shield_future(ensure_inner_future(awaitable))


def retry(work: Callable[..., object], *args: object, backoff: C.Backoff | None = None) -> Future:
    """Calls `work(*args)` until what it gives succeeds, or `backoff` gives up."""
    if not callable(work):
        raise TypeError(f"each attempt needs a new awaitable, so pass a function, not {work!r}")
    return C.retry_future(backoff, Starter(work, args))


async def all(awaitables: Awaitables) -> list[Any]:
    """Gives every result, in order. The first failure cancels the rest and is raised after them."""
    futures = _to_futures(awaitables)
    await C.all_future(futures)
    return [future.result() for future in futures]


async def all_settled(awaitables: Awaitables) -> list[Future]:
    futures = _to_futures(awaitables)
    await C.all_settled_future(futures)
    return futures


def any(awaitables: Awaitables) -> Future:
    """Gives the first result, once the others have been cancelled and have stopped."""
    return C.any_future(_to_inner_futures(awaitables))


def race(awaitables: Awaitables) -> Future:
    """Gives the first outcome, once the others have been cancelled and have stopped."""
    return C.race_future(_to_inner_futures(awaitables))


@override
class Results(C.Results):
    def get_value(self, index: int) -> Any:
        return self[index].get_result()


@override
class Map(C.Map, Closing):
    """Read it with `async for`, inside `async with` if the loop may be left early; or collect()."""

    _source: Source | None = None
    _unwrap: Callable[[Future], Any] = staticmethod(lambda future: future)

    async def collect(self) -> list[Any]:
        return [self._unwrap(future) for future in await self._outcome_of(self.collect_future())]

    async def run(self) -> None:
        await self._outcome_of(self.run_future())

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Any:
        return self._unwrap(await or_stop(self._outcome_of(self.next_future())))

    async def _outcome_of(self, future: Future) -> Any:
        try:
            return await future
        except GLib.Error as error:
            own = self._get_own_failure()
            if own is None or not errors.stands_for(error, own):
                raise
        finally:
            # The map holds that future in C, so the failure has to be on this side.
            if failure := future.__dict__.pop("_failure", None):
                self._failure = failure
        raise own

    def _get_own_failure(self) -> BaseException | None:
        if self._source is not None and self._source.failure is not None:
            return self._source.failure
        failed = self.get_failed()
        if failed is None:
            return None
        if failed._heirs is not None and (outcome := failed._get_outcome()):
            failed._hand_over(outcome, self)
        return failed._get_exception()


class _MapSource(Source):
    """Keeps the items on this side, so that each reaches the function as the object it was."""

    def __init__(self, items: Iterable[Any] | AsyncIterable[Any]) -> None:
        super().__init__(items)
        self.items: deque[object] = deque()

    def wrap(self, item: object) -> None:
        self.items.append(item)


def map(
    function: Callable[[Any], object],
    items: Iterable[Any] | AsyncIterable[Any],
    *,
    limit: int,
    ordered: bool = True,
    return_exceptions: bool = False,
) -> Map:
    """Awaits `function(item)` for each item, at most `limit` at a time; 0 is no limit.

    The first failure ends the map, unless `return_exceptions` makes it its item's outcome.
    """
    if not callable(function):
        raise TypeError(f"expected a function, not {function!r}")
    flags = C.MapFlags.DEFAULT if ordered else C.MapFlags.UNORDERED
    if return_exceptions:
        flags |= C.MapFlags.KEEP_GOING
    starter = Starter(function)
    source = None if isinstance(items, Sequence) else _MapSource(items)
    fixed: Any = tuple(items) if isinstance(items, list) else items

    def start(item: object, index: int) -> Future:
        return starter(fixed[index] if source is None else source.items.popleft())

    self = Map.new(limit, flags, start)
    self._source = source
    if source is None:
        self.set_count(len(fixed))
    else:
        self.set_generator(Generator.new_for_source(source.pull))

    self._unwrap = _get_outcome
    return self


def as_completed(awaitables: Awaitables) -> Map:
    """Gives each one's Weft.Future as it settles."""
    return C.as_completed(_to_futures(awaitables))
