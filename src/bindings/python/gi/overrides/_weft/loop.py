# SPDX-License-Identifier: LGPL-2.1-or-later
"""The asyncio event loop. Its queue, timers and watches are in the native module."""

from __future__ import annotations

import asyncio
import contextvars
import logging
import signal
import socket
import sys
import threading
import time
from asyncio import base_events, format_helpers  # type: ignore[attr-defined]
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any

from gi.repository import GLib

from . import executors, listing, wakeup
from .base import C, native, owning
from .selector import Selector

# Each read allocates this much. asyncio's 256 KiB has malloc() map and unmap memory every time.
READ_SIZE = 64 * 1024


class _ReadyQueue:
    """What the base class takes for its deque of handles."""

    def __init__(self, loop: EventLoop) -> None:
        self.append = loop._push
        self.clear = loop._drop_work


class EventLoop(native.LoopCore, asyncio.SelectorEventLoop):  # type: ignore[misc]
    """An asyncio loop whose callbacks run in the time that a Weft.Loop gives them.

    Without a `context` it uses, each time that it starts, the thread-default main context; or the
    global one on the main thread; or else one of its own.
    """

    _thread_id: int | None
    _current_handle: asyncio.Handle | None

    def __init__(self, context: GLib.MainContext | None = None) -> None:
        if context is not None and not isinstance(context, GLib.MainContext):
            self._closed = True
            raise TypeError(f"expected a GLib.MainContext, not {context!r}")

        super().__init__(Selector(self._watch))
        self._ready = _ReadyQueue(self)
        self._given_context = context
        self._own_context = None
        self._stand_ins = listing.StandIns()
        self._quit: Callable[[BaseException | None], object] | None = None
        self._choose_context()

    @property
    def weft_loop(self) -> listing.Loop:
        """The Weft.Loop that drives this one."""
        return C.Loop.get_for_context(self._context)

    def run_forever(self) -> None:
        self._check_closed()
        self._check_running()
        self._choose_context()
        with owning(self._context), self._serving(guest=False), self._current():
            self._run()

            # A last turn, after which Weft reports the failures that nobody has observed.
            self.weft_loop.stop()
            self.weft_loop.run_forever()

    @contextmanager
    def running(self, _quit: object = None, /) -> Iterator[EventLoop]:
        """Makes this the running loop while the block runs a GLib main loop of any kind."""
        # PyGObject 3.50 takes any running GLib loop for its own, and calls this from its run()s.
        if _quit is not None and self.is_running():
            yield self
            return

        self._check_closed()
        self._check_running()
        self._choose_context()
        with self._serving(guest=True), self._current():
            yield self

    def paused(self) -> AbstractContextManager[None]:
        """Does nothing. PyGObject 3.50 calls it around GLib.MainContext.iteration()."""
        return nullcontext()

    def stop(self) -> None:
        if not self._guest:
            self._stop()
        elif self._quit is not None:
            self._quit(None)
        else:
            raise RuntimeError("A GLib main loop is running this event loop; quit that instead")

    def close(self) -> None:
        super().close()
        self._ready = self._own_context = None  # type: ignore[assignment]

    def set_debug(self, enabled: bool) -> None:
        super().set_debug(bool(enabled))

    def run_in_executor(
        self, executor: Any, func: Callable[..., Any], *args: Any
    ) -> asyncio.Future[Any]:
        """Takes a Weft.Executor as well as those of concurrent.futures."""
        if isinstance(executor, C.Executor):
            executor = executors.Adaptor(executor, self)
        return super().run_in_executor(executor, func, *args)

    def set_default_executor(self, executor: Any) -> None:
        if isinstance(executor, C.Executor):
            self._default_executor = executors.Adaptor(executor, self)
        else:
            super().set_default_executor(executor)

    def add_signal_handler(self, sig: int, callback: Callable[..., Any], *args: Any) -> None:
        with wakeup.preserved():
            super().add_signal_handler(sig, callback, *args)

        # asyncio would learn of the signal from the wake-up descriptor, which may not be ours.
        signal.signal(sig, lambda number, frame: self._handle_signal(number))
        signal.siginterrupt(sig, False)

    def remove_signal_handler(self, sig: int) -> bool:
        with wakeup.preserved():
            return super().remove_signal_handler(sig)

    def _choose_context(self) -> None:
        # PyGObject's awaitable calls, and Weft's futures, know a GLib loop by this attribute.
        self._context = self._given_context or get_thread_context()
        if self._context is None:
            self._context = self._own_context = self._own_context or GLib.MainContext()
        self._bind(self.weft_loop)

    @contextmanager
    def _serving(self, guest: bool) -> Iterator[None]:
        """While this lasts, iterating the context runs the loop."""
        weft_loop = self.weft_loop
        if not weft_loop.has_error_handler():
            weft_loop.set_error_handler(listing.report_unobserved)

        with ExitStack() as undo:
            handler = weft_loop.connect("collect-tasks", self._collect_tasks)
            undo.callback(weft_loop.disconnect, handler)
            undo.callback(self._stand_ins.clear)
            undo.enter_context(wakeup.waking(self))
            self._guest, self._thread_id = guest, threading.get_ident()
            try:
                self._start()
                yield
            finally:
                self._finish()
                self._guest, self._thread_id = False, None

    @contextmanager
    def _current(self) -> Iterator[None]:
        """Makes this the thread's running loop, and sets aside the loop and task that were."""
        outer = asyncio._get_running_loop()
        task = outer and asyncio.current_task(outer)
        hooks = sys.get_asyncgen_hooks()
        if outer and task:
            asyncio._leave_task(outer, task)

        asyncio._set_running_loop(self)
        sys.set_asyncgen_hooks(self._asyncgen_firstiter_hook, self._asyncgen_finalizer_hook)
        self._set_coroutine_origin_tracking(self._debug)
        try:
            yield
        finally:
            if outer is not self:
                self._set_coroutine_origin_tracking(False)
            sys.set_asyncgen_hooks(*hooks)
            asyncio._set_running_loop(outer)
            if outer and task:
                asyncio._enter_task(outer, task)

    def _collect_tasks(self, weft_loop: listing.Loop) -> None:
        self._stand_ins.collect(self, weft_loop)

    def _interrupt(self, exception: BaseException) -> None:
        """Takes a SystemExit or KeyboardInterrupt to whoever runs the main loop."""
        if not self._guest:
            self._abort(exception)
        elif self._quit is not None:
            self._quit(exception)
        else:
            raise exception

    # The native module calls these.

    def _take_turn_as_guest(self) -> None:
        try:
            if asyncio._get_running_loop() is self and asyncio.current_task(self) is None:
                self._take_turn()
            else:
                with self._current():
                    self._take_turn()
        except BaseException as exception:
            self._interrupt(exception)

    def _run_checked(self, handle: asyncio.Handle) -> None:
        self._current_handle = handle
        start = time.monotonic()
        try:
            handle._run()
        finally:
            self._current_handle = None

        duration = time.monotonic() - start
        if self._debug and duration >= self.slow_callback_duration:
            what = base_events._format_handle(handle)  # type: ignore[attr-defined]
            logging.getLogger("asyncio").warning("Executing %s took %.3f seconds", what, duration)

    def _callback_failed(self, handle: Any, exception: BaseException) -> None:
        if isinstance(exception, SystemExit | KeyboardInterrupt):
            raise exception
        source = format_helpers._format_callback_source(handle._callback, handle._args)
        message = f"Exception in callback {source}"
        self.call_exception_handler({"message": message, "exception": exception, "handle": handle})

    def _call_at_checked(
        self,
        when: float,
        callback: Callable[..., object],
        *args: object,
        context: contextvars.Context | None = None,
    ) -> asyncio.TimerHandle:
        self._check_closed()
        if self._debug:
            self._check_thread()
            self._check_callback(callback, "call_at")
        timer: Any = asyncio.TimerHandle(when, callback, args, self, context)
        if timer._source_traceback:
            timer._source_traceback.pop()
        self._add_timer(timer)
        return timer

    # These replace parts of the base class.

    def _make_socket_transport(self, *args: Any, **kwargs: Any) -> asyncio.Transport:
        transport = super()._make_socket_transport(*args, **kwargs)
        transport.max_size = READ_SIZE
        return transport

    @property
    def _csock(self) -> socket.socket:
        return wakeup.get_sockets()[1]

    def _do_without_self_pipe(self) -> None:
        """Queueing a handle wakes Weft's loop, from any thread."""

    _make_self_pipe = _close_self_pipe = _write_to_self = _do_without_self_pipe


def get_thread_context() -> GLib.MainContext | None:
    """Gives the context that this thread is expected to iterate, if there is one."""
    context = GLib.MainContext.get_thread_default()
    if context is None and (wakeup.on_main_thread() or GLib.MainContext.default().is_owner()):
        return GLib.MainContext.default()
    return context
