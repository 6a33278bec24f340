# SPDX-License-Identifier: LGPL-2.1-or-later
"""Task groups and slots whose work is written in Python."""

from __future__ import annotations

import asyncio
import functools
import weakref
from collections.abc import Awaitable, Callable
from typing import Any, Self

from . import errors, futures
from .base import C, override, to_span
from .bridge import Starter
from .futures import Future, Vault


def _spawn(runner: TaskGroup | TaskSlot, starter: Starter, *vaults: Vault) -> Future:
    own = Vault()
    starter.heirs = [weakref.ref(vault) for vault in (own, *vaults)]
    future = runner.start(starter)
    future._vault = own
    return future


@override
class TaskGroup(C.TaskGroup):
    """With `async with`, the block is cancelled with the group and ends after its children."""

    _host: asyncio.Task[Any] | None = None
    _host_cancelled = False

    @functools.cached_property
    def _vaults(self) -> list[Vault]:
        # Under the other policies a child's failure is not the group's.
        return [Vault()] if self.get_policy() == C.GroupPolicy.CANCEL_ON_ERROR else []

    def __init__(
        self,
        policy: C.GroupPolicy = C.GroupPolicy.CANCEL_ON_ERROR,
        limit: int = 0,
        timeout: float | None = None,
    ) -> None:
        super().__init__(policy=policy, limit=limit)
        if timeout is not None:
            self.set_timeout(to_span(timeout))

    def spawn(
        self, work: Awaitable[Any] | Callable[..., object], *args: object, name: str | None = None
    ) -> Future:
        """Adds a child, which starts when the limit allows: a coroutine, or `work(*args)`."""
        return _spawn(self, Starter(work, args, name), *self._vaults)

    create_task = spawn

    async def wait(self) -> Any:
        try:
            return await self.wait_future()
        finally:
            # The group holds that future in C; its vault has the failure too.
            self.wait_future().__dict__.pop("_failure", None)

    async def __aenter__(self) -> Self:
        if self._host is not None:
            raise RuntimeError("The group has been entered already")
        self._host = asyncio.current_task()
        self._host_cancelled = False

        # It ends as cancelled when the group is, and tells so from the loop.
        self._sentinel = Future.new()
        self._sentinel.bind_to_cancellable(self.get_cancellable())
        self._sentinel._listen(self._cancel_host)
        return self

    async def __aexit__(
        self, kind: object, exception: BaseException | None, traceback: object
    ) -> bool:
        host, self._host = self._host, None
        assert host is not None
        self._sentinel.set_result()
        only_by_group = self._host_cancelled and host.uncancel() == 0
        cancellation = exception if isinstance(exception, asyncio.CancelledError) else None

        if cancellation is not None and only_by_group:
            # A child that is cancelled at once tells the group that it has cut something short.
            self.add(Future.new())
            await self.wait()
            return True

        if exception is not None:
            self.cancel()
        try:
            await self.wait()
        except Exception as failure:
            if cancellation is not None:
                futures.postpone(cancellation)
            elif exception is not None:
                errors.report("Failure in a task group whose block failed too", failure)
                return False
            raise
        return False

    def _cancel_host(self, sentinel: Future) -> None:
        if self._host is not None and sentinel.is_cancelled():
            self._host_cancelled = self._host.cancel()


@override
class TaskSlot(C.TaskSlot):
    def __init__(self, policy: C.SlotPolicy = C.SlotPolicy.REPLACE, debounce: float = 0) -> None:
        super().__init__(policy=policy, debounce=to_span(debounce))

    def spawn(
        self, work: Awaitable[Any] | Callable[..., object], *args: object, name: str | None = None
    ) -> Future:
        """Offers work, which starts when its turn comes: a coroutine, or `work(*args)`."""
        return _spawn(self, Starter(work, args, name))

    def wait(self) -> Future:
        return self.wait_future()
