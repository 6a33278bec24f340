# SPDX-License-Identifier: LGPL-2.1-or-later
"""The library as introspection gives it, and the means to override its classes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from gi.module import get_introspection_module

# Loaded first, since it knows where the library is and the typelib does not.
from gi.overrides import _weft_native as native
from gi.repository import GLib

__all__ = ["C", "native", "override", "owning", "to_span"]

C = get_introspection_module("Weft")

ClassT = TypeVar("ClassT", bound=type)


def override(cls: ClassT) -> ClassT:
    """Does what gi.overrides.override() does, for a class outside the namespace's own module."""
    cls.__module__ = "gi.overrides.Weft"
    cls.__gtype__.pytype = cls  # type: ignore[attr-defined]
    setattr(sys.modules["gi.repository.Weft"], cls.__name__, cls)
    return cls


def to_span(seconds: float | None) -> int:
    """Converts seconds, or None for no limit, to a GTimeSpan."""
    if seconds is None or seconds * 1e6 >= C.FOREVER:
        return C.FOREVER
    return round(max(seconds, 0) * 1e6)


@contextmanager
def owning(context: GLib.MainContext) -> Iterator[None]:
    """Makes `context` the thread-default one."""
    if not context.acquire():
        raise RuntimeError("Another thread is running the main context")
    context.push_thread_default()
    try:
        yield
    finally:
        context.pop_thread_default()
        context.release()
