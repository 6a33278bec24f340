# SPDX-License-Identifier: LGPL-2.1-or-later
"""Awaiting any method in GIO's style: one that takes a callback and has a _finish function."""

from __future__ import annotations

import functools
import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gi
from gi.repository import Gio, GLib

from .futures import Future
from .work import Work

Cancellable = Gio.Cancellable
FunctionInfo = gi._gi.FunctionInfo

_signatures: dict[tuple[str, ...], _Signature] = {}


@dataclass(frozen=True)
class _Signature:
    """What an asynchronous function takes, by the names that PyGObject knows them by."""

    owner: Any
    name: str
    parameters: tuple[str, ...]
    defaults: dict[str, object]
    cancellable: str | None
    callback: str

    @functools.cached_property
    def finish(self) -> tuple[Callable[..., object], bool]:
        """The _finish function, and whether it is a method."""
        # Variants share a function: replace_contents_bytes_async ends with replace_contents_finish.
        words = self.name.removesuffix("_async").split("_")
        for count in range(len(words), 0, -1):
            stem = "_".join(words[:count])
            for name in stem, stem.removesuffix("v"):
                if function := getattr(self.owner, f"{name}_finish", None):
                    info = _get_info(function)
                    return function, info is not None and info.is_method()
        raise TypeError(f"{self.name}() has no _finish function by its name; pass it as finish=")


def call(
    method: Callable[..., object],
    /,
    *args: object,
    finish: Callable[..., object] | None = None,
    cancellable: Gio.Cancellable | None = None,
    **kwargs: object,
) -> Future:
    """Starts `method` and gives the future of what its _finish function returns.

    Leave out the cancellable and the callback. The I/O priority, flags and optional arguments may
    be left out too. Cancelling the future, or `cancellable`, cancels the call.
    """
    signature = _get_signature(method)
    if len(args) > len(signature.parameters):
        expected = ", ".join(signature.parameters) or "no arguments"
        raise TypeError(f"{signature.name}() takes {expected}; leave out the callback")
    end, takes_source = signature.finish if finish is None else (finish, False)

    work, stopper = Work(), Cancellable.new()
    work.name, work.stop = signature.name, stopper.cancel

    def ready(source: object, result: Gio.AsyncResult, *data: object) -> None:
        try:
            value = end(source, result) if takes_source else end(result)
        except Exception as exception:
            work.finish(exception=exception)
        else:
            work.finish(value)

    given = dict(zip(signature.parameters, args, strict=False))
    if kwargs and (twice := given.keys() & kwargs.keys()):
        raise TypeError(f"{signature.name}() got {', '.join(twice)} twice")
    arguments: dict[str, object] = {
        **signature.defaults,
        **given,
        **kwargs,
        signature.callback: ready,
    }
    if signature.cancellable is not None:
        arguments[signature.cancellable] = stopper
    if cancellable is not None:
        work.bind_to_cancellable(cancellable)
    method(**arguments)
    return work


def _get_info(function: Any) -> Any:
    if inspect.ismethod(function):
        function = function.__func__
    return function if isinstance(function, FunctionInfo) else None


def _get_signature(method: Any) -> _Signature:
    info = _get_info(method)
    if info is None and inspect.ismethod(method):
        # One that is written in Python is taken to pass its arguments on to what it overrides.
        inherited = (vars(base).get(method.__name__) for base in type(method.__self__).__mro__)
        info = next(filter(None, map(_get_info, inherited)), None)
    if info is None:
        raise TypeError(f"expected an introspected function, not {method!r}")

    key = (info.get_namespace(), info.get_symbol())
    if key not in _signatures:
        _signatures[key] = _read_signature(info)
    return _signatures[key]


def _read_signature(info: Any) -> _Signature:
    owner: Any = importlib.import_module(f"gi.repository.{info.get_namespace()}")
    if container := info.get_container():
        owner = getattr(owner, container.get_name())

    arguments = info.get_arguments()
    hidden = {_get_length_index(argument) for argument in arguments}
    for argument in arguments:
        if isinstance(_get_interface(argument), gi._gi.CallbackInfo):
            hidden |= {_index(argument, "closure"), _index(argument, "destroy")}

    parameters, defaults, cancellable, callback = [], {}, None, None
    for index, argument in enumerate(arguments):
        name, interface = argument.get_name(), _get_interface(argument)
        if _is_ready_callback(argument):
            callback = name
        elif interface and interface.get_name() == "Cancellable":
            cancellable = name
        elif index not in hidden and argument.get_direction() != gi._gi.Direction.OUT:
            parameters.append(name)
            if name in ("io_priority", "priority"):
                defaults[name] = GLib.PRIORITY_DEFAULT
            elif isinstance(interface, gi._gi.EnumInfo) and interface.is_flags():
                defaults[name] = 0
            elif argument.may_be_null():
                defaults[name] = None

    if callback is None:
        raise TypeError(f"{info.get_name()}() takes no Gio.AsyncReadyCallback")
    return _Signature(owner, info.get_name(), tuple(parameters), defaults, cancellable, callback)


def _is_ready_callback(argument: Any) -> bool:
    # From GLib 2.82, Gio.File.copy_async() and move_async() take closures.
    if argument.get_name() == "ready_callback_closure":
        return True
    interface = _get_interface(argument)
    return interface is not None and interface.get_name() == "AsyncReadyCallback"


def _get_type(argument: Any) -> Any:
    return _either(argument, "get_type_info", "get_type")


def _get_interface(argument: Any) -> Any:
    return _get_type(argument).get_interface()


def _get_length_index(argument: Any) -> int:
    return _either(_get_type(argument), "get_array_length_index", "get_array_length")


def _index(argument: Any, what: str) -> int:
    return _either(argument, f"get_{what}_index", f"get_{what}")


def _either(info: Any, name: str, older_name: str) -> Any:
    """PyGObject 3.52 renamed some methods."""
    return (getattr(info, name, None) or getattr(info, older_name))()
