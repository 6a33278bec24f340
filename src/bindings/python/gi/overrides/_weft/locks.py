# SPDX-License-Identifier: LGPL-2.1-or-later
"""`async with` for locks and semaphores, which tasks in C and on other threads can share."""

from __future__ import annotations

import asyncio
from typing import Any

from . import errors
from .base import C, native, override
from .futures import Future
from .iteration import pause


async def _acquire(self: Lock | Semaphore) -> None:
    if native.should_yield():
        await pause()
    if not self.try_acquire():
        await self.acquire_future()


async def _release(self: Lock | Semaphore, *exc_info: object) -> None:
    self.release()


@override
class Semaphore(C.Semaphore):
    def __new__(cls, permits: int = 1) -> Semaphore:
        return cls.new(permits)

    def __init__(self, permits: int = 1) -> None:
        """The number of permits is no property, so __new__() has done everything."""

    acquire = __aenter__ = _acquire
    __aexit__ = _release


@override
class Lock(C.Lock):
    _holder: asyncio.Task[Any] | None = None

    async def acquire(self) -> None:
        """Takes the lock. Should the task end with it, waiters fail with Weft.Error.ABANDONED."""
        await _acquire(self)
        self._holder = asyncio.current_task()
        if self._holder is not None:
            self._holder.add_done_callback(self._holder_ended)

    def release(self) -> None:
        if not self.is_locked():
            raise RuntimeError("The lock is not held")
        if self._holder is not None:
            self._holder.remove_done_callback(self._holder_ended)
            self._holder = None
        super().release()

    __aenter__ = _acquire
    __aexit__ = _release

    def _holder_ended(self, task: asyncio.Task[Any]) -> None:
        if self._holder is task:
            self._holder = None
            self.abandon(errors.to_c_text(task.get_name()))


@override
class Event(C.Event):
    def wait(self) -> Future:
        return self.wait_future()
