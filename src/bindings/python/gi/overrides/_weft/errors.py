# SPDX-License-Identifier: LGPL-2.1-or-later
"""Between exceptions and GErrors, and where an exception goes that has no caller."""

import asyncio
import concurrent.futures
import logging
from typing import Any

from gi.repository import Gio, GLib

from .base import C

# A GError as the native module takes and gives it: domain, code and message.
Description = tuple[str, int, str]

IO_ERROR = GLib.quark_to_string(Gio.io_error_quark())
WEFT_ERROR = GLib.quark_to_string(C.error_quark())
CANCELLED = (IO_ERROR, int(Gio.IOErrorEnum.CANCELLED))
TIMED_OUT = (IO_ERROR, int(Gio.IOErrorEnum.TIMED_OUT))
CLOSED = (WEFT_ERROR, int(C.Error.CLOSED))


class TimedOutError(GLib.Error, TimeoutError):
    """G_IO_ERROR_TIMED_OUT, which `except TimeoutError` catches as well as `except GLib.Error`."""


def matches(exception: BaseException | None, kind: tuple[str, int]) -> bool:
    return isinstance(exception, GLib.Error) and (exception.domain, exception.code) == kind


def stands_for(error: BaseException, exception: BaseException) -> bool:
    """Tells whether `error` is of the kind that C has for `exception`."""
    return matches(error, describe(exception)[:2])


def describe(exception: BaseException) -> Description:
    """Gives the GError that C sees for an exception."""
    if isinstance(exception, GLib.Error):
        return exception.domain, int(exception.code), to_c_text(str(exception.message))
    if isinstance(exception, asyncio.CancelledError | concurrent.futures.CancelledError):
        return *CANCELLED, "Operation was cancelled"

    message = to_c_text(_summarize(exception))
    if isinstance(exception, TimeoutError):
        return *TIMED_OUT, message
    if isinstance(exception, OSError) and isinstance(exception.errno, int):
        code = Gio.io_error_from_errno(exception.errno & GLib.MAXINT)
        if code not in (Gio.IOErrorEnum.FAILED, Gio.IOErrorEnum.CANCELLED):
            return IO_ERROR, int(code), message
    return WEFT_ERROR, int(C.Error.EXCEPTION), message


def _summarize(exception: BaseException) -> str:
    try:
        text = str(exception)
    except Exception:
        text = ""
    return f"{type(exception).__name__}: {text}" if text else type(exception).__name__


def to_c_text(text: str) -> str:
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\0")


def to_exception(description: Description) -> BaseException:
    domain, code, message = description
    if (domain, code) == CANCELLED:
        return asyncio.CancelledError()
    return (TimedOutError if (domain, code) == TIMED_OUT else GLib.Error)(message, domain, code)


def to_gerror(exception: BaseException) -> Any:
    domain, code, message = describe(exception)
    return GLib.Error(message, domain, code)


def report(message: str, exception: BaseException, **details: object) -> None:
    """Tells the running loop's exception handler, or else asyncio's logger."""
    loop = asyncio._get_running_loop()
    if loop is None:
        logging.getLogger("asyncio").error("%s", message, exc_info=exception)
    else:
        loop.call_exception_handler({"message": message, "exception": exception, **details})


def report_from_callback(callback: object, exception: BaseException) -> None:
    """Deals with what a callback raised when C called it, as asyncio would have."""
    if not isinstance(exception, SystemExit | KeyboardInterrupt):
        report(f"Exception in callback {callback!r}", exception)
    elif interrupt := getattr(asyncio._get_running_loop(), "_interrupt", None):
        interrupt(exception)
    else:
        raise exception
