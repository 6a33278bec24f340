# SPDX-License-Identifier: LGPL-2.1-or-later
"""A slow web server on the loopback interface, so that the app can be tried with no network."""

import atexit
import shutil
import tempfile
from pathlib import Path
from typing import Self

from gi.repository import Gio, GLib, Weft

PIECE = bytes(50_000)
PIECES_A_SECOND = 40

# Each file's size, in pieces.
FILES = {
    "notes.txt": 10,
    "flaky-mirror.tar.gz": 80,
    "holiday.webm": 640,
    "symphony.flac": 360,
    "atlas.pdf": 220,
    "installer.iso": 900,
}


class Server:
    """Its files are filler, so they go in a temporary folder that ends with the program."""

    def __enter__(self) -> Self:
        self.listener = Weft.listen(Gio.InetSocketAddress.new_from_string("127.0.0.1", 0))
        port = self.listener.get_local_address().get_port()
        self.urls = [f"http://127.0.0.1:{port}/{name}" for name in FILES]
        self.folder = Path(tempfile.mkdtemp(prefix="weft-demo-"))
        atexit.register(shutil.rmtree, self.folder, ignore_errors=True)
        self.will_fail = {"flaky-mirror.tar.gz"}
        return self

    def __exit__(self, *details: object) -> None:
        self.listener.close()

    async def serve(self) -> None:
        await Weft.serve(self.listener, self.answer)

    async def answer(self, stream: Weft.Stream) -> None:
        try:
            request = await stream.read_line() or ""
            while await stream.read_line():
                pass
            await self.send(stream, request.removeprefix("GET /").partition(" ")[0])
        except GLib.Error:
            pass  # The download was cancelled.

    async def send(self, stream: Weft.Stream, name: str) -> None:
        pieces = FILES.get(name, 0)
        await stream.write_string(
            f"HTTP/1.1 {'200 OK' if pieces else '404 Not Found'}\r\n"
            f"Content-Length: {pieces * len(PIECE)}\r\nConnection: close\r\n\r\n"
        )
        if name in self.will_fail:
            self.will_fail.remove(name)
            pieces //= 2
        for _ in range(pieces):
            await stream.write_all(PIECE)
            await Weft.sleep(1 / PIECES_A_SECOND)
