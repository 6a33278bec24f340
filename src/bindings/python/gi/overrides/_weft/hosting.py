# SPDX-License-Identifier: LGPL-2.1-or-later
"""Starting an event loop, alone or under a GLib main loop, and ending its work at the end."""

from __future__ import annotations

import asyncio
import atexit
import threading
import time
from collections.abc import Awaitable
from contextlib import ExitStack
from typing import Any, TypeVar

from gi.repository import Gio, GLib

from . import wakeup
from .base import to_span
from .loop import EventLoop, get_thread_context

T = TypeVar("T")

SHUTDOWN_TIMEOUT = 10.0


class _Guest:
    """The loop that runs whenever its thread iterates the main context.

    It is the running loop only during its own turns, until install() makes it that for good.
    """

    def __init__(self) -> None:
        self.loop = EventLoop()
        self.weft_loop = self.loop.weft_loop
        self.timeout: float | None = SHUTDOWN_TIMEOUT
        self.interruption: BaseException | None = None
        self.undo = ExitStack()
        self.undo.enter_context(self.loop._serving(guest=True))
        if wakeup.on_main_thread():
            atexit.register(self.end)

    def end(self) -> None:
        if _thread.guest is not self:
            return
        _thread.guest = None
        atexit.unregister(self.end)
        self.undo.close()
        try:
            _wind_down(self.loop, self.timeout, everything=True)
        finally:
            self.loop.close()

    def follow(self, application: Gio.Application) -> None:
        def quit_with(exception: BaseException | None) -> None:
            self.interruption = self.interruption or exception
            application.quit()

        def shut_down(application: Gio.Application) -> None:
            self.end()
            if self.interruption is not None:
                raise self.interruption

        self.loop._quit = quit_with
        handler = application.connect_after("shutdown", shut_down)
        self.undo.callback(application.disconnect, handler)


class _Thread(threading.local):
    guest: _Guest | None = None


_thread = _Thread()


def _get_guest() -> _Guest:
    if get_thread_context() is None:
        raise RuntimeError("This thread has neither a running event loop nor a main context")
    guest = _thread.guest
    if guest is not None and guest.weft_loop.is_closed():
        guest.end()
    if _thread.guest is None:
        _thread.guest = _Guest()
    return _thread.guest


def get_loop() -> asyncio.AbstractEventLoop:
    """Gives the loop for a new task: the running one, the one that is set, or the guest."""
    return asyncio._get_running_loop() or _get_set_loop() or _get_guest().loop


def _get_set_loop() -> EventLoop | None:
    # asyncio.get_event_loop() would make a loop if none is set, or warn.
    policy = getattr(asyncio.events, "_event_loop_policy", None)
    loop = getattr(getattr(policy, "_local", None), "_loop", None)
    return loop if isinstance(loop, EventLoop) and not loop.is_closed() else None


def install(
    application: Gio.Application | None = None, *, shutdown_timeout: float | None = SHUTDOWN_TIMEOUT
) -> EventLoop:
    """Gives this thread a running asyncio loop, driven by whatever runs its main context.

    When `application` shuts down, or else when the interpreter exits, every task is cancelled and
    has `shutdown_timeout` seconds to clean up. Calling it again gives the same loop.
    """
    if application is not None and not isinstance(application, Gio.Application):
        raise TypeError(f"expected a Gio.Application, not {application!r}")
    running = asyncio._get_running_loop()
    if running is not None and (_thread.guest is None or running is not _thread.guest.loop):
        raise RuntimeError("Another event loop is running on this thread")

    guest = _get_guest()
    guest.timeout = shutdown_timeout
    if running is None:
        guest.undo.enter_context(guest.loop._current())
    if application is not None:
        guest.follow(application)
    return guest.loop


def run(
    main: Awaitable[T],
    *,
    debug: bool | None = None,
    shutdown_timeout: float | None = SHUTDOWN_TIMEOUT,
) -> T:
    """Does what asyncio.run() does, on a new Weft.EventLoop.

    The tasks that are left, those in C too, are cancelled and have `shutdown_timeout` seconds to
    clean up.
    """
    if asyncio._get_running_loop() is not None:
        raise RuntimeError("Weft.run() cannot be called from a running event loop")

    # The runner is here for Ctrl-C. Closing it would wait for tasks without a deadline.
    runner = asyncio.Runner(debug=debug, loop_factory=EventLoop)
    loop: Any = runner.get_loop()
    try:
        return runner.run(main if asyncio.iscoroutine(main) else _await(main))
    finally:
        try:
            # Under another main loop, the tasks in C are that loop's.
            if _wind_down(loop, shutdown_timeout, everything=GLib.main_depth() == 0):
                loop.run_until_complete(loop.shutdown_default_executor())
        finally:
            loop.close()


async def _await(awaitable: Awaitable[T]) -> T:
    return await awaitable


def _wind_down(loop: EventLoop, timeout: float | None, everything: bool) -> bool:
    """Cancels tasks and closes generators. Reports stragglers, and returns whether all ended."""
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)

    def finish(tasks: list[asyncio.Task[Any]]) -> None:
        if tasks:
            left = max(0, deadline - time.monotonic())
            loop.run_until_complete(asyncio.wait(tasks, timeout=left))
        if late := [task.get_name() for task in tasks if not task.done()]:
            raise TimeoutError(f"Still running at the deadline: {', '.join(sorted(late))}")

    try:
        if everything:
            _cancel_everything(loop, timeout)
        else:
            finish([task for task in asyncio.all_tasks(loop) if task.cancel()])
        finish([loop.create_task(loop.shutdown_asyncgens(), name="closing generators")])
    except TimeoutError as error:
        loop.call_exception_handler({"message": getattr(error, "message", str(error))})
        return False
    return True


def _cancel_everything(loop: EventLoop, timeout: float | None) -> None:
    # No task waits for this, since it would be cancelled with the rest.
    ended = loop.create_future()
    loop.call_soon(
        lambda: loop.weft_loop.cancel_all(to_span(timeout)).add_done_callback(ended.set_result)
    )
    ended.add_done_callback(lambda _: loop.stop())

    # A task's clean-up may stop the loop too.
    while not ended.done():
        loop.run_forever()
    ended.result().result()
