# SPDX-License-Identifier: LGPL-2.1-or-later
"""Channels of Python values, and select over them."""

from __future__ import annotations

from collections.abc import Awaitable, Iterable, Iterator
from functools import partial
from types import GenericAlias
from typing import Any, Self

from gi.repository import GLib, GObject

from . import errors
from .base import C, native, override
from .futures import Future
from .iteration import or_stop, pause

_NOTHING = object()


@override
class Channel(C.Channel):
    """Takes any Python value, unless it is made for one `item_type`. No cancellation loses one."""

    _exception: BaseException | None = None

    __class_getitem__ = classmethod(GenericAlias)  # type: ignore[var-annotated]

    def __init__(self, capacity: int = 0, item_type: Any = None) -> None:
        item_type = GObject.TYPE_VALUE if item_type is None else GObject.GType(item_type)
        super().__init__(capacity=capacity, item_type=item_type)

    async def send(self, item: object) -> None:
        if native.should_yield():
            await pause()
        if not native.offer(self, item):
            await self._outcome_of(self.send_future(item))

    async def send_many(self, items: Iterable[object]) -> None:
        for item in items:
            await self.send(item)

    async def receive(self) -> Any:
        if native.should_yield():
            await pause()
        item = native.take(self, _NOTHING)
        return await self._outcome_of(self.receive_future()) if item is _NOTHING else item

    async def receive_many(self, limit: int) -> list[Any]:
        """Waits for one item, and takes as many as there are, up to `limit`."""
        return list(await self._outcome_of(self.receive_many_future(limit)))

    def send_future(self, item: object) -> Future:
        return super().send_future(self._to_item(item))

    def try_send(self, item: object) -> bool:
        return native.offer(self, item) or super().try_send(self._to_item(item))

    def try_receive(self) -> Any:
        item = native.take(self, _NOTHING)
        return super().try_receive()[1] if item is _NOTHING else item

    def put_back(self, item: object) -> bool:
        return super().put_back(self._to_item(item))

    def close_with_error(self, error: BaseException) -> None:
        if not self.is_closed():
            self._exception = error
        super().close_with_error(errors.to_gerror(error))

    def __aiter__(self) -> Self:
        return self

    def __anext__(self) -> Awaitable[Any]:
        return or_stop(self.receive())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, exception: BaseException | None, traceback: object) -> None:
        """Closes the channel, with the exception that ends the block if that is a failure."""
        if isinstance(exception, Exception):
            self.close_with_error(exception)
        else:
            self.close()

    def _to_item(self, item: object) -> GObject.Value:
        return native.to_value(item, self.get_item_type())

    async def _outcome_of(self, future: Future) -> Any:
        try:
            return await future
        except GLib.Error as error:
            own = self._exception
            if own is None or not errors.stands_for(error, own):
                raise
        raise own


@override
class Batch(C.Batch):
    def get_item(self, position: int) -> Any:
        return native.get_item(self, position)

    def __iter__(self) -> Iterator[Any]:
        return map(partial(native.get_item, self), range(self.get_length()))


@override
class Select(C.Select):
    def add_send(self, channel: Channel, item: object) -> int:
        return super().add_send(channel, channel._to_item(item))

    def set_item(self, index: int, item: object) -> None:
        super().set_item(index, native.to_value(item))

    def get_received(self) -> Any:
        return native.get_received(self)

    async def wait(self) -> tuple[int, Any]:
        """Gives the index of the case that went ahead, and the item if it was a receive."""
        return await self.wait_future(), self.get_received()
