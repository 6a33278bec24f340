# SPDX-License-Identifier: LGPL-2.1-or-later
"""`async def` signal handlers, and signals as things to await."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any

from gi.repository import GObject

from .base import C, native, override
from .bridge import Starter
from .channels import Channel
from .futures import Future
from .groups import TaskGroup, TaskSlot

Handler = Callable[..., object]
Runner = TaskSlot | TaskGroup | None


def _make_slot(policy: C.SlotPolicy | None, debounce: float) -> TaskSlot | None:
    if policy is None and not debounce:
        return None
    return TaskSlot(C.SlotPolicy.REPLACE if policy is None else policy, debounce)


def _launch(function: Handler, args: tuple[Any, ...], runner: Runner, owner: object) -> None:
    future = Starter(function, args)() if runner is None else runner.spawn(function, *args)
    if isinstance(owner, GObject.Object) and future.has_work():
        future.bind_to_object(owner)


def connect(
    emitter: GObject.Object,
    signal: str,
    function: Handler,
    *data: object,
    policy: C.SlotPolicy | None = None,
    debounce: float = 0,
    runner: Runner = None,
    after: bool = False,
    returns: object = None,
) -> int:
    """Connects an `async def` function, and returns the handler's id.

    Each emission starts a task, which is cancelled if the emitter is disposed. The tasks overlap,
    unless `policy` or `debounce` gives them a slot, or `runner` is a slot or group to run them in.
    The signal cannot wait for a task, so the handler returns `returns` at once.
    """
    if not callable(function):
        raise TypeError(f"expected an async function, not {function!r}")
    slot = _make_slot(policy, debounce)
    if slot is not None and runner is not None:
        raise TypeError("give either a runner or a policy and debounce")

    def emitted(*args: Any) -> object:
        _launch(function, args, slot or runner, args[0])
        return returns

    # Some classes, such as Gio.Cancellable and Gio.Socket, have a connect() of their own.
    method = GObject.Object.connect_after if after else GObject.Object.connect
    return method(emitter, signal, emitted, *data)


def handler(
    function: Handler | None = None,
    /,
    *,
    policy: C.SlotPolicy | None = None,
    debounce: float = 0,
    returns: object = None,
) -> Any:
    """Makes an `async def` function a plain callback, for connect(), templates and actions.

    Its first argument, which is `self` for a method, owns the slot and the tasks. The options are
    those of Weft.connect().
    """
    if function is None:
        return functools.partial(handler, policy=policy, debounce=debounce, returns=returns)

    body = function

    def callback(*args: object) -> object:
        owner = args[0] if args and hasattr(args[0], "__dict__") else callback
        slots = vars(owner).setdefault("_weft_slots", {})
        if callback not in slots:
            slots[callback] = _make_slot(policy, debounce)
        _launch(body, args, slots[callback], owner)
        return returns

    return functools.update_wrapper(callback, function)


@override
class Emission(C.Emission):
    """The signal's arguments, without the emitter, as a sequence."""

    def get_argument(self, index: int) -> Any:
        return native.get_item(self, index)

    def __len__(self) -> int:
        return self.get_n_arguments()

    def __getitem__(self, index: int) -> Any:
        return self.get_argument(range(len(self))[index])

    def __iter__(self) -> Iterator[Any]:
        return map(self.get_argument, range(len(self)))

    def __bool__(self) -> bool:
        return True


def wait_signal(emitter: GObject.Object, signal: str) -> Future:
    """Gives the future of the next Weft.Emission. It is connected when this returns."""
    return C.wait_signal_future(emitter, signal)


def signals(emitter: GObject.Object, signal: str, capacity: int | None = None) -> Channel:
    """Gives a channel of each Weft.Emission from now until the channel is closed or dropped."""
    return C.signal_channel_new(
        emitter, signal, C.CHANNEL_UNBOUNDED if capacity is None else capacity
    )


def wait_property(owner: GObject.Object, name: str, *value: Any) -> Future:
    """Waits until the property changes, equals `value`, or passes it if it is a function."""
    if not value:
        return C.wait_property_future(owner, name, None)
    (wanted,) = value
    test = wanted if callable(wanted) else lambda current: current == wanted
    return C.wait_property_until_future(owner, name, lambda current: bool(test(current)))
