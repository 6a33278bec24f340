# SPDX-License-Identifier: LGPL-2.1-or-later
"""One download, from the request to the finished file. Any await here can be cancelled."""

import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import client
import names
from gi.repository import Weft

# Takes the file's name, the bytes so far, and the total if that is known.
Report = Callable[[str, int, int | None], None]


async def download(url: str, folder: Path, report: Report) -> Path:
    """Gives the new file. After a failure or a cancellation the folder is as it was."""
    part = folder / f".{uuid.uuid4()}.part"
    try:
        async with client.get(url) as reply:
            name, received = names.clean(reply.suggest_name()), 0
            report(name, received, reply.length)

            # A cancelled await waits for its thread, so the file is never closed under a write.
            with await Weft.run_in_thread(part.open, "xb") as file:
                async for data in reply.read_body():
                    received += await Weft.run_in_thread(file.write, data)
                    report(name, received, reply.length)
                await Weft.run_in_thread(file.flush)
                await Weft.run_in_thread(os.fsync, file)
        return await Weft.run_in_thread(names.publish, part, name)
    finally:
        # Not awaited, so that no cancellation can skip it.
        with suppress(OSError):
            part.unlink()
