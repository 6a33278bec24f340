# SPDX-License-Identifier: LGPL-2.1-or-later

import asyncio

import gi

gi.require_version("Weft", "1")
from gi.repository import Weft


async def main() -> None:
    print(await Weft.ensure_future(asyncio.sleep(0.001, 42)))


Weft.run(main())
