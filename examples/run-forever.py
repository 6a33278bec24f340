# SPDX-License-Identifier: LGPL-2.1-or-later
"""A task sleeps for a second, and its done callback stops the loop."""

import asyncio

import gi

gi.require_version("Weft", "1")
from gi.repository import Weft


async def slow_operation() -> str:
    await asyncio.sleep(1)
    return "Future is done!"


def got_result(future: asyncio.Future[str]) -> None:
    print(future.result())
    loop.stop()


loop = Weft.EventLoop()  # With plain asyncio: asyncio.new_event_loop()
task = loop.create_task(slow_operation())
task.add_done_callback(got_result)
loop.run_forever()
loop.close()
