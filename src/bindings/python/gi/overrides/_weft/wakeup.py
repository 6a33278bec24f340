# SPDX-License-Identifier: LGPL-2.1-or-later
"""Waking a sleeping loop for a Unix signal, so that Python gets to run its handler.

The process has one wake-up descriptor, which PyGObject's run() methods take over and later put
back. So any that is set will do, what is written to it means nothing, and ours is never closed.
"""

import asyncio
import atexit
import functools
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


@functools.cache
def get_sockets() -> tuple[socket.socket, socket.socket]:
    """Gives the end to read and the end to write."""
    ends = socket.socketpair()
    for end in ends:
        end.setblocking(False)
        atexit.register(end.detach)
    return ends


@contextmanager
def waking(loop: asyncio.AbstractEventLoop) -> Iterator[None]:
    if not on_main_thread():
        yield
        return

    reading, writing = (end.fileno() for end in get_sockets())
    loop.add_reader(reading, _drain)
    previous = _set(writing)
    if previous != -1:
        _set(previous)
    try:
        yield
    finally:
        loop.remove_reader(reading)
        if previous == -1 and (current := _set(-1)) != writing:
            _set(current)


@contextmanager
def preserved() -> Iterator[None]:
    """Undoes what asyncio does to the descriptor when a signal handler comes or goes."""
    if not on_main_thread():
        yield
        return

    previous = _set(-1)
    try:
        yield
    finally:
        _set(previous)


def _set(fd: int) -> int:
    return signal.set_wakeup_fd(fd, warn_on_full_buffer=False)


def _drain() -> None:
    try:
        get_sockets()[0].recv(4096)
    except BlockingIOError:
        pass  # Another loop on this context came first.
