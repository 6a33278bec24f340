# SPDX-License-Identifier: LGPL-2.1-or-later
"""`async for` over generators, tickers and directory walks; Python's iterables as generators."""

from __future__ import annotations

from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Iterable, Iterator
from typing import Any, Self

from gi.repository import GLib

from . import errors
from .base import C, native, override, to_span
from .bridge import Starter
from .futures import Future
from .iteration import Closing, or_stop, pause


def _end() -> GLib.Error:
    return GLib.Error("There are no more items", *errors.CLOSED)


class Source:
    """Reads an iterable of either kind. Its `pull` is a Weft.PullFunc."""

    def __init__(self, items: Iterable[Any] | AsyncIterable[Any]) -> None:
        self.failure: BaseException | None = None
        if isinstance(items, AsyncIterable):
            self.pull = Starter(self._read_async, (aiter(items),))
        else:
            self.pull = Starter(self._read, (iter(items),))

    def wrap(self, item: object) -> object:
        """Gives what C gets for an item."""
        return item

    def _read(self, iterator: Iterator[Any]) -> Future:
        future = Future.new()
        try:
            future.set_result(self.wrap(next(iterator)))
        except StopIteration:
            future.set_exception(_end())
        except Exception as exception:
            self.failure = exception
            raise
        return future

    async def _read_async(self, iterator: AsyncIterator[Any]) -> object:
        try:
            return self.wrap(await anext(iterator))
        except StopAsyncIteration:
            raise _end() from None
        except Exception as exception:
            self.failure = exception
            raise


@override
class Generator(C.Generator, Closing):
    _source: Source | None = None

    @classmethod
    def new_for_iterable(cls, items: Iterable[Any] | AsyncIterable[Any]) -> Generator:
        """Makes a generator, which C can consume, of an iterable or an asynchronous one."""
        source = Source(items)
        self = cls.new_for_source(source.pull)
        self._source = source
        return self

    async def next(self) -> Any:
        try:
            return await self.next_future()
        except GLib.Error as error:
            own = None if self._source is None else self._source.failure
            if own is None or errors.matches(error, errors.CLOSED):
                raise
        raise own

    def send(self, value: object) -> Future:
        return self.send_future(native.to_value(value))

    def throw(self, exception: BaseException) -> Future:
        return self.throw_future(errors.to_gerror(exception))

    def close(self) -> Future:
        return self.close_future()

    def __aiter__(self) -> Self:
        return self

    def __anext__(self) -> Awaitable[Any]:
        return or_stop(self.next())


@override
class Ticker(C.Ticker):
    def wait(self) -> Future:
        return self.wait_future()

    def __aiter__(self) -> Self:
        return self

    __anext__ = wait


def every(seconds: float) -> Ticker:
    """Makes a ticker, which does not drift and skips the ticks that were missed."""
    if not seconds > 0:
        raise ValueError(f"the interval must be positive, not {seconds!r}")
    return Ticker.new(max(to_span(seconds), 1))


@override
class Walk(C.Walk):
    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> C.FileEntry:
        # A future for each entry would cost more than reading it.
        entries = self.__dict__.setdefault("_entries", deque())
        if native.should_yield():
            await pause()
        if not entries:
            entries.extend(await or_stop(self.next_batch_future()))
        return entries.popleft()
