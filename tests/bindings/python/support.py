# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the tests of the overrides share: a base class, child programs, and reporting in TAP."""

import asyncio
import functools
import gc
import inspect
import subprocess
import sys
import textwrap
import threading
import traceback
import unittest
import warnings

import gi

gi.require_version("Weft", "1")
from gi.repository import GLib, GObject, Weft

# Long enough for a loaded machine; only a test that fails waits so long.
PATIENCE = 60

PRELUDE = """
import asyncio, os, signal, sys, threading, gi
gi.require_version("Weft", "1")
from gi.repository import Gio, GLib, Weft
"""


class Case(unittest.TestCase):
    """Runs `async def` tests with Weft.run(), and fails on any report that a test leaves."""

    def __init_subclass__(cls):
        for name, method in list(vars(cls).items()):
            if name.startswith("test") and inspect.iscoroutinefunction(method):
                setattr(cls, name, _synchronous(method))

    def take_report(self):
        self.assertEqual(len(self.reports), 1, self.reports)
        return self.reports.pop()

    def assert_error(self, error, code):
        self.assertTrue(error.matches(Weft.error_quark(), code), error)

    def use_virtual_clock(self):
        weft_loop = Weft.Loop.get_current()
        weft_loop.set_clock(Weft.Clock.AUTO)
        self.addCleanup(weft_loop.set_clock, Weft.Clock.REAL)


def _synchronous(method):
    async def guarded(self):
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(lambda loop, context: self.reports.append(context))
        await method(self)

    def test(self):
        self.reports = []
        Weft.run(guarded(self))
        gc.collect()
        self.assertEqual(self.reports, [])

    return functools.update_wrapper(test, method)


class Emitter(GObject.Object):
    level = GObject.Property(type=int)

    @GObject.Signal(arg_types=(int, str))
    def rang(self, count, text):
        pass

    @GObject.Signal(return_type=bool, flags=GObject.SignalFlags.RUN_LAST)
    def asked(self):
        return True


async def until(condition):
    while not condition():
        await asyncio.sleep(0.001)


async def settle():
    """Lets everything that is ready run, in asyncio's queue and in Weft's."""
    for _ in range(10):
        future = Weft.Future()
        Weft.Loop.get_current().post(future.set_result)
        await future


async def idle():
    """Waits until the main context has nothing else to do."""
    future = Weft.Future()
    GLib.idle_add(lambda: future.set_result() and False, priority=GLib.PRIORITY_LOW)
    await future


async def forever(trail=None, label="cleaned up"):
    """Waits to be cancelled, and then cleans up over several turns."""
    try:
        await asyncio.Event().wait()
    finally:
        await asyncio.sleep(0.001)
        if trail is not None:
            trail.append(label)


async def fail(exception, delay=0):
    await asyncio.sleep(delay)
    raise exception


async def in_thread(function):
    """Runs `function` on a thread of its own, which no pool and no loop has touched."""
    future = Weft.Future()

    def body():
        try:
            future.set_result(function())
        except BaseException as exception:
            future.set_exception(exception)

    thread = threading.Thread(target=body)
    thread.start()
    try:
        return await future
    finally:
        thread.join()


def c_task_awaiting(future):
    """Starts a Weft.Task that awaits `future` as C does, and passes on what C sees of it."""
    awaits = [future]

    def step(value, error):
        if awaits:
            return Weft.step_await(awaits.pop())
        return Weft.step_fail(error) if error else Weft.step_return(value)

    return Weft.ensure_future(Weft.Coroutine.new_stackless(step))


def run_program(*sources):
    program = "\n".join([PRELUDE, *map(textwrap.dedent, sources)])
    command = [sys.executable, "-W", "error::ResourceWarning", "-c", program]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)


class _TapResult(unittest.TestResult):
    count = 0

    def _print(self, test, passed, directive="", error=None):
        self.count += 1
        name = test.id().removeprefix("__main__.").replace("#", "")
        print(f"{'ok' if passed else 'not ok'} {self.count} {name}{directive}")
        if error:
            print(textwrap.indent("".join(traceback.format_exception(*error)), "# ", bool), end="")
        sys.stdout.flush()

    def addSuccess(self, test):
        self._print(test, True)

    def addSkip(self, test, reason):
        self._print(test, True, f" # SKIP {reason}")

    def addError(self, test, error):
        super().addError(test, error)
        self._print(test, False, error=error)

    addFailure = addError

    def addSubTest(self, test, subtest, error):
        if error:
            self.addError(subtest, error)


def run_suite(suite):
    result = _TapResult()
    suite.run(result)
    print(f"1..{result.count}")
    sys.exit(0 if result.wasSuccessful() else 1)


def main():
    """Runs the cases of the main module, or those whose names hold one of the arguments."""
    warnings.simplefilter("error", RuntimeWarning)
    GLib.log_set_always_fatal(GLib.LogLevelFlags.LEVEL_CRITICAL | GLib.LogLevelFlags.LEVEL_WARNING)

    # What a finalizer raises, an unawaited coroutine's warning for one, would only be printed.
    unraisable = []
    sys.unraisablehook = lambda info: unraisable.append(f"{info.object!r}: {info.exc_value!r}")

    def nothing_was_unraisable():
        gc.collect()
        assert not unraisable, unraisable

    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{word}*" for word in sys.argv[1:]] or None
    suite = loader.loadTestsFromModule(sys.modules["__main__"])
    suite.addTest(unittest.FunctionTestCase(nothing_was_unraisable))
    run_suite(suite)
