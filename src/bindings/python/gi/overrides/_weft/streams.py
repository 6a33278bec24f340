# SPDX-License-Identifier: LGPL-2.1-or-later
"""Weft's streams, sockets and files with Python's bytes."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Self, TypeAlias

from gi.repository import Gio, GLib

from .base import C, override
from .bridge import Starter
from .futures import Future
from .iteration import Closing

FileName: TypeAlias = Gio.File | str | bytes | os.PathLike[str]


def _to_file(file: FileName) -> Gio.File:
    return file if isinstance(file, Gio.File) else Gio.File.new_for_path(os.fspath(file))


def _to_gbytes(data: bytes | bytearray | memoryview | GLib.Bytes) -> GLib.Bytes:
    return data if isinstance(data, GLib.Bytes) else GLib.Bytes.new(bytes(memoryview(data)))


async def _read(future: Future) -> bytes:
    return (await future).get_data() or b""


@override
class Stream(C.Stream, Closing):
    """`async for` gives its lines, and `async with` closes it."""

    async def read(self, size: int = 65536) -> bytes:
        return await _read(self.read_future(size))

    async def read_exactly(self, size: int) -> bytes:
        return await _read(self.read_exactly_future(size))

    async def read_until(self, delimiter: bytes) -> bytes:
        return await _read(self.read_until_future(ord(delimiter)))

    async def read_all(self, limit: int) -> bytes:
        return await _read(self.read_all_future(limit))

    async def read_line(self) -> str | None:
        return await self.read_line_future()

    async def write_all(self, data: bytes | bytearray | memoryview | GLib.Bytes) -> None:
        await self.write_all_future(_to_gbytes(data))

    async def write_string(self, text: str) -> None:
        await self.write_all(text.encode())

    async def close_output(self) -> None:
        await self.close_output_future()

    close = Closing.aclose

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> str:
        line = await self.read_line_future()
        if line is None:
            raise StopAsyncIteration
        return line


def serve(
    listener: Gio.Socket, function: Callable[[Stream], object], max_connections: int = 0
) -> Future:
    """Awaits `function(stream)` for each connection, until cancelled or `listener` is closed."""
    return C.serve_future(listener, max_connections, Starter(function))


async def file_load(file: FileName) -> bytes:
    return await _read(C.file_load_future(_to_file(file)))


async def file_save(
    file: FileName,
    data: bytes | bytearray | memoryview | GLib.Bytes,
    flags: Gio.FileCreateFlags = Gio.FileCreateFlags.NONE,
) -> None:
    await C.file_save_future(_to_file(file), _to_gbytes(data), flags)
