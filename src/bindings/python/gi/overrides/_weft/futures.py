# SPDX-License-Identifier: LGPL-2.1-or-later
"""Weft.Future as Python sees it: awaitable, with native results and exceptions."""

from __future__ import annotations

import asyncio
import contextvars
import threading
import weakref
from collections.abc import Callable, Generator
from functools import partial
from types import GenericAlias
from typing import Any

from gi.repository import GLib

from . import errors, relay
from .base import C, native, override

# Each look-up in an overridden namespace costs a failed one first.
MainContext = GLib.MainContext

Listener = Callable[["Future"], object]

# Makes one step of storing a native outcome and settling the future with C's version of it.
_settling = threading.RLock()


class Outcome:
    """The very object that a future was settled with. It is kept on the future's wrapper."""

    __slots__ = ("__weakref__", "exception", "traceback", "value")

    def __init__(self, value: object = None, exception: BaseException | None = None) -> None:
        self.value = value
        self.exception = exception
        self.traceback = None if exception is None else exception.__traceback__


class Vault(list[Outcome]):
    """Holds failures for an object that may yet raise them; see Future._hand_over()."""

    __slots__ = ("__weakref__",)


class _DoneCallback:
    __slots__ = ("args", "context", "function")

    def __init__(
        self, function: Callable[..., object], args: tuple[Any, ...], context: contextvars.Context
    ) -> None:
        self.function = function
        self.args = args
        self.context = context

    def __call__(self, future: Future) -> None:
        self.context.run(self.function, future, *self.args)

    def __repr__(self) -> str:
        return repr(self.function)


@override
class Future(C.Future):
    """An outcome that C, Python and JavaScript can all settle, await and cancel, on any thread."""

    _outcome: Outcome | weakref.ref[Outcome] | None = None
    _heirs: list[weakref.ref[Vault]] | None = None  # set if only C has a reference to the future
    _task: asyncio.Future[Any] | None = None  # what the future stands for, while that runs

    __class_getitem__ = classmethod(GenericAlias)  # type: ignore[var-annotated]

    def done(self) -> bool:
        return native.is_done(self)

    def cancelled(self) -> bool:
        return self.is_cancelled()

    def set_result(self, value: object = None) -> bool:
        """Settles the future with any object. Returns False if it had settled already."""
        if value is None:
            return native.set_result(self, None)
        return self._settle(Outcome(value), native.set_result, value)

    def set_exception(self, exception: BaseException | type[BaseException]) -> bool:
        """Fails the future, with a GError for C. Returns False if it had settled already."""
        if isinstance(exception, type):
            exception = exception()
        if not isinstance(exception, BaseException) or isinstance(exception, StopIteration):
            raise TypeError(f"a future cannot fail with {exception!r}")
        return self._settle(Outcome(None, exception), native.set_error, errors.describe(exception))

    def set_from(self, source: Future) -> bool:
        """Settles the future as `source` has settled."""
        exception = source._get_exception()
        if exception is None and (outcome := source._get_outcome()) is not None:
            return self.set_result(outcome.value)
        return super().set_from(source) if exception is None else self.set_exception(exception)

    def get_result(self) -> Any:
        """Gives C's version of the result, or raises its GError."""
        # PyGObject 3.42 would let a boxed value point into the future.
        super().get_result()
        return native.get_result(self)

    def result(self) -> Any:
        """Gives the result or raises the failure, and so observes it."""
        if native.has_succeeded(self):
            outcome = self._get_outcome()
            return native.get_result(self) if outcome is None else outcome.value

        exception = self._get_exception()
        if exception is None:
            return self.result()  # Another thread has just settled it.
        try:
            raise exception
        finally:
            # The traceback holds this frame.
            del self, exception

    def exception(self) -> BaseException | None:
        """Gives the failure, if any. As in asyncio, a cancelled future raises CancelledError."""
        exception = self._get_exception()
        if isinstance(exception, asyncio.CancelledError):
            raise exception
        return exception

    def add_done_callback(
        self,
        callback: Callable[..., object],
        *args: object,
        context: contextvars.Context | None = None,
    ) -> None:
        """Has the current Weft.Loop call `callback(future, *args)` once the future has settled."""
        if not callable(callback):
            raise TypeError(f"expected a callable, not {callback!r}")
        if context is None:
            context = contextvars.copy_context()
        self._listen(_DoneCallback(callback, args, context))

    def remove_done_callback(self, callback: Callable[..., object]) -> int:
        """Removes what this thread added as `callback`, and returns how many there were."""
        key = native.get_loop_key()
        listeners = self.__dict__.get("_listeners", {}).get(key, ())
        found = [each for each in listeners if getattr(each, "function", None) == callback]
        for listener in found:
            self._unlisten(listener, key)
        return len(found)

    def __await__(self) -> Generator[Any, None, Any]:
        try:
            if not native.is_done(self):
                yield from self._wait()
            elif native.should_yield():
                yield
        except asyncio.CancelledError as cancellation:
            yield from self._join()
            if not native.is_done(self) or self.is_cancelled():
                raise
            postpone(cancellation)
        try:
            return self.result()
        finally:
            del self

    def _settle(self, outcome: Outcome, settle: Callable[..., bool], argument: object) -> bool:
        with _settling:
            if native.is_done(self):
                return False
            self._outcome = outcome
            first = False
            try:
                first = settle(self, argument)
            finally:
                if not first:
                    self._outcome = None
            return first

    def _get_outcome(self) -> Outcome | None:
        origin = native.get_origin(self)
        if origin._outcome is None:
            return None
        with _settling:
            outcome = origin._outcome
            if isinstance(outcome, weakref.ref):
                outcome = outcome()
            if origin._heirs is not None and origin is not self and outcome is not None:
                origin._hand_over(outcome, self)
            return outcome

    def _hand_over(self, outcome: Outcome, reader: object) -> None:
        """Leaves a failure to the objects through which Python can get at it.

        Once raised, it refers to frames that may hold the group or combinator that holds this
        future. The collector could not see that cycle, which passes through C.
        """
        if outcome.exception is None:
            return
        reader._failure = outcome  # type: ignore[attr-defined]
        while self._heirs:
            if (vault := self._heirs.pop()()) is not None:
                vault.append(outcome)
        self._outcome = weakref.ref(outcome)

    def _get_exception(self) -> BaseException | None:
        if not native.is_done(self):
            raise asyncio.InvalidStateError("The future has not settled yet")
        description = native.get_error(self)
        if description is None:
            return None

        outcome = self._get_outcome()
        exception = None if outcome is None else outcome.exception
        if outcome is None or exception is None:
            return errors.to_exception(description)
        if description[:2] == errors.CANCELLED and not isinstance(
            exception, asyncio.CancelledError
        ):
            return asyncio.CancelledError()
        return exception.with_traceback(outcome.traceback)

    def _listen(self, listener: Listener) -> int:
        """Has the current Weft.Loop call `listener`. Returns the key for _unlisten()."""
        key = native.get_loop_key()
        by_loop = self.__dict__.setdefault("_listeners", {})
        if key in by_loop:
            by_loop[key][listener] = None
        else:
            by_loop[key] = {listener: None}
            native.listen(self)
        return key

    def _unlisten(self, listener: Listener, key: int) -> None:
        by_loop = self.__dict__.get("_listeners", {})
        listeners = by_loop.get(key)
        if listeners is None:
            return
        listeners.pop(listener, None)

        # A done callback that stayed would count as observing a failure.
        if not listeners:
            del by_loop[key]
            native.unlisten(self, key)

    def _call_listeners(self, key: int) -> None:
        for listener in self._listeners.pop(key, ()):
            try:
                listener(self)
            except BaseException as exception:
                errors.report_from_callback(listener, exception)

    def _notify(self, loop: asyncio.AbstractEventLoop, listener: Listener) -> Callable[[], object]:
        """Has `loop`'s thread call `listener`. Returns the function that takes this back."""
        context = getattr(loop, "_context", None)
        if isinstance(context, MainContext) and (
            loop is asyncio._get_running_loop() or context == MainContext.ref_thread_default()
        ):
            return partial(self._unlisten, listener, self._listen(listener))

        def forward(future: Future) -> None:
            try:
                loop.call_soon_threadsafe(listener, future)
            except RuntimeError:
                pass  # The loop has been closed, so nobody waits any more.

        relay.post(partial(self._listen, forward))
        return partial(relay.post, lambda: self._unlisten(forward, native.get_loop_key()))

    def _wait(self) -> Generator[Any, None, None]:
        loop = asyncio.get_running_loop()
        if self._task is not None and self._task is asyncio.current_task(loop):
            raise RuntimeError("A task cannot await its own future")
        waiter = loop.create_future()
        take_back = self._notify(loop, partial(_wake, waiter))
        try:
            yield from waiter
        except BaseException:
            take_back()
            raise

    def _join(self) -> Generator[Any, None, None]:
        """Stops the work behind the future, if there is any, and outlasts it."""
        if not self.has_work():
            return
        self.cancel()
        while not native.is_done(self):
            try:
                yield from self._wait()
            except asyncio.CancelledError:
                pass


def _wake(waiter: asyncio.Future[None], future: Future) -> None:
    if not waiter.done() and not waiter.get_loop().is_closed():
        waiter.set_result(None)


def postpone(cancellation: asyncio.CancelledError) -> None:
    """Moves a cancellation that came too late for an outcome to the task's next await."""
    task = asyncio.current_task()
    if task is not None:
        task.get_loop().call_soon(_cancel_again, task, task.cancelling(), cancellation.args[:1])


def _cancel_again(task: asyncio.Task[Any], requests: int, message: tuple[Any, ...]) -> None:
    # A timeout or a group that asked for it withdraws its request when its block is left.
    if not task.done() and task.cancelling() >= requests:
        task.uncancel()
        task.cancel(*message)


def wrap_future(
    future: Future, *, loop: asyncio.AbstractEventLoop | None = None
) -> asyncio.Future[Any]:
    """Gives an asyncio future for a Weft.Future, for asyncio.wait() and the like.

    Cancelling it cancels the work behind `future`, without waiting for that to stop.
    """
    loop = loop or asyncio.get_running_loop()
    target = loop.create_future()

    def copy_outcome(source: Future) -> None:
        if target.done():
            return
        if source.is_cancelled():
            target.cancel()
        elif (exception := source.exception()) is not None:
            target.set_exception(exception)
        else:
            target.set_result(source.result())

    def pass_on_cancellation(target: asyncio.Future[Any]) -> None:
        take_back()
        if future.has_work():
            future.cancel()

    take_back = future._notify(loop, copy_outcome)
    target.add_done_callback(pass_on_cancellation)
    return target


def resolved(value: object = None) -> Future:
    future = Future.new()
    future.set_result(value)
    return future


def failed(exception: BaseException) -> Future:
    future = Future.new()
    future.set_exception(without_stop_iteration(exception))
    return future


def without_stop_iteration(exception: BaseException) -> BaseException:
    """Raised from an await, StopIteration would read as its result."""
    if not isinstance(exception, StopIteration):
        return exception
    replacement = RuntimeError("the function raised StopIteration")
    replacement.__cause__ = exception
    return replacement
