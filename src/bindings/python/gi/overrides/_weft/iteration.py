# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the types that give a series of items share."""

from __future__ import annotations

import types
from collections.abc import Awaitable, Generator
from typing import Self, TypeVar

from gi.repository import GLib

from . import errors

T = TypeVar("T")


@types.coroutine
def pause() -> Generator[None, None, None]:
    """Gives up the task's turn."""
    yield


async def or_stop(item: Awaitable[T]) -> T:
    """Awaits an item for __anext__(), where Weft.Error.CLOSED is the end."""
    try:
        return await item
    except GLib.Error as error:
        if errors.matches(error, errors.CLOSED):
            raise StopAsyncIteration from None
        raise


class Closing:
    """`async with` for a class that has close_future()."""

    async def aclose(self) -> None:
        await self.close_future()  # type: ignore[attr-defined]

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.aclose()
