# SPDX-License-Identifier: LGPL-2.1-or-later
"""The future that stands for work done in Python."""

import asyncio
import weakref
from collections.abc import Callable
from typing import Any

from .futures import Future

# Those that Weft has cancelled, which it may know through several futures.
_cancelled: weakref.WeakSet[asyncio.Future[Any]] = weakref.WeakSet()


class Work(Future):
    """Cancelling it calls `stop`, once; whoever made it settles it when the work has ended."""

    __gtype_name__ = "WeftPyWork"

    # PyGObject registers no type for a class in an override module.
    __module__ = "Weft"

    name: str | None = None
    stop: Callable[[], object] | None = None

    def do_request_stop(self) -> None:
        if stop := self.__dict__.pop("stop", None):
            stop()

    def cancel(self) -> bool:
        # Under stock asyncio nothing may be running the loop that would deliver the request.
        pending = super().cancel()
        if pending:
            self.do_request_stop()
        return pending

    def finish(self, value: object = None, exception: BaseException | None = None) -> None:
        self.stop = self._task = None
        if exception is None:
            self.set_result(value)
        else:
            self.set_exception(exception)


def cancel_once(future: asyncio.Future[Any]) -> None:
    """Cancels an asyncio future from any thread. A second request would cut its clean-up short."""
    loop = future.get_loop()
    if future in _cancelled or loop.is_closed():
        return
    _cancelled.add(future)
    if loop is asyncio._get_running_loop():
        future.cancel()
    else:
        loop.call_soon_threadsafe(future.cancel)
