# SPDX-License-Identifier: LGPL-2.1-or-later
"""A thread that hears of settled futures for asyncio loops that iterate no GLib context."""

import os
import threading
from collections.abc import Callable
from typing import Any

from gi.repository import GLib

from .base import C

_lock = threading.Lock()
_loop: Any = None


def post(callback: Callable[[], object]) -> None:
    """Has the thread, which starts at first use, call `callback`."""
    global _loop  # noqa: PLW0603
    with _lock:
        if _loop is None:
            context = GLib.MainContext()
            threading.Thread(target=_serve, args=(context,), name="weft-relay", daemon=True).start()
            _loop = C.Loop.get_for_context(context)
    _loop.post(callback)


def _serve(context: Any) -> None:
    context.push_thread_default()
    C.Loop.get_current().run_forever()


def _forget_thread() -> None:
    global _lock, _loop
    _lock, _loop = threading.Lock(), None


os.register_at_fork(after_in_child=_forget_thread)
