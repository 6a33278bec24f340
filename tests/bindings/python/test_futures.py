# SPDX-License-Identifier: LGPL-2.1-or-later
"""Awaiting Weft.Future, and Python's futures as Weft's."""

import asyncio
import concurrent.futures
import contextvars
import errno
import gc
import threading
import traceback
import weakref

import support
from gi.repository import Gio, GLib, GObject, Weft
from support import c_task_awaiting, fail, forever, in_thread, settle


class Custom(Exception):
    pass


class Values(support.Case):
    async def test_any_value_keeps_its_identity(self):
        values = [
            None,
            True,
            7,
            2**40,
            2**100,
            1.5,
            "text" * 9,
            "a\0b",
            "\udc80",
            b"raw",
            (1, 2),
            [],
            {},
        ]
        values += [object(), Custom(), StopIteration(), int, GObject.Object(), GLib.Variant("i", 1)]
        values += [GLib.Bytes.new(b"x"), GObject.Value(int, 3), Gio.FileType.REGULAR]
        for value in values:
            with self.subTest(value=value):
                future = Weft.Future()
                asyncio.get_running_loop().call_soon(future.set_result, value)
                self.assertIs(await future, value)
                self.assertIs(await Weft.ensure_future(asyncio.sleep(0, value)), value)
                self.assertIs(await Weft.timeout_future(future, Weft.FOREVER), value)

    async def test_c_reads_plain_values(self):
        for value, getter in [
            (True, "boolean"),
            (-7, "int"),
            (2**40, "int64"),
            (1.5, "double"),
            ("é", "string"),
            (GLib.Variant("s", "x"), "variant"),
            (b"raw", "bytes"),
            (bytes(range(256)) * 100, "bytes"),
        ]:
            future = Weft.Future()
            future.set_result(value)
            seen = getattr(future, f"get_{getter}")()
            self.assertEqual(seen.get_data() if getter == "bytes" else seen, value)

    async def test_python_reads_c_values(self):
        future = Weft.Future()
        future.set_string("from C")
        self.assertEqual(await future, "from C")
        self.assertIsNone(await Weft.sleep_future(1))

    async def test_value_outlives_its_wrapper(self):
        store = Gio.ListStore()
        future = Weft.Future()
        store.append(future)
        value = [Custom()]
        value.append(future)
        future.set_result(value)
        watch = weakref.ref(value[0])
        del future, value
        gc.collect()
        self.assertIs(store[0].result()[0], watch())

    async def test_settles_once(self):
        future = Weft.Future()
        self.assertRaises(asyncio.InvalidStateError, future.result)
        self.assertTrue(future.set_result([1]))
        self.assertFalse(future.set_result([2]))
        self.assertFalse(future.set_exception(Custom()))
        self.assertEqual((future.result(), future.exception(), future.done()), ([1], None, True))

    async def test_set_from_keeps_native_outcomes(self):
        source, copy, error = Weft.Future(), Weft.Future(), Custom()
        source.set_exception(error)
        copy.set_from(source)
        self.assertIs(copy.exception(), error)


class Failures(support.Case):
    async def test_exception_keeps_type_and_traceback(self):
        error = Custom("oops")
        future = Weft.ensure_future(fail(error))
        depths = []
        for _ in range(3):
            try:
                await Weft.timeout_future(future, Weft.FOREVER)
            except Custom as caught:
                self.assertIs(caught, error)
                depths.append([frame.name for frame in traceback.extract_tb(caught.__traceback__)])
        self.assertEqual(depths[0][-1], "fail")
        self.assertEqual(depths, [depths[0]] * 3)

    async def test_exception_reaches_c_as_gerror(self):
        io, codes = Gio.io_error_quark(), Gio.IOErrorEnum
        for exception, domain, code, text in [
            (Custom("a\0\udc80"), Weft.error_quark(), Weft.Error.EXCEPTION, "Custom: a\\0\\udc80"),
            (TimeoutError("late"), io, codes.TIMED_OUT, "TimeoutError: late"),
            (OSError(errno.ENOENT, "gone"), io, codes.NOT_FOUND, "gone"),
            (GLib.Error.new_literal(io, "busy", codes.BUSY), io, codes.BUSY, "busy"),
        ]:
            with self.assertRaises(GLib.Error) as caught:
                await c_task_awaiting(Weft.ensure_future(fail(exception)))
            self.assertTrue(caught.exception.matches(domain, code), caught.exception)
            self.assertIn(text, caught.exception.message)

    async def test_deadline_is_both_kinds_of_error(self):
        with self.assertRaises(TimeoutError) as caught:
            await Weft.timeout(Weft.Future(), 0)
        self.assertTrue(caught.exception.matches(Gio.io_error_quark(), Gio.IOErrorEnum.TIMED_OUT))

    async def test_bad_exceptions_are_refused(self):
        for bad in StopIteration(), "text", None:
            self.assertRaises(TypeError, Weft.Future().set_exception, bad)
        self.assertRaises(TypeError, Weft.ensure_future, 3)
        self.assertRaises(TypeError, Weft.Future().add_done_callback, 3)

    async def test_awaiting_oneself_is_an_error(self):
        async def body():
            await own

        own = Weft.ensure_future(body())
        with self.assertRaisesRegex(RuntimeError, "its own future"):
            await own

    async def test_only_the_unobserved_failure_is_reported(self):
        self.use_virtual_clock()
        ignored = Custom("ignored")
        kept = [
            Weft.ensure_future(fail(ignored), name="careless"),
            Weft.ensure_future(fail(Custom())),
        ]
        await asyncio.sleep(0.01)
        kept[1].exception()
        await asyncio.sleep(1)
        report = self.take_report()
        self.assertIs(report["exception"], ignored)
        self.assertIn("careless", report["message"])

    async def test_waiter_that_left_observes_nothing(self):
        self.use_virtual_clock()
        future = Weft.Future()
        with self.assertRaises(TimeoutError):
            await asyncio.wait_for(future, 1)
        future.set_exception(Custom())
        await asyncio.sleep(1)
        self.assertIsInstance(self.take_report()["exception"], Custom)


class Callbacks(support.Case):
    async def test_run_later_in_order_and_in_context(self):
        variable, trail, future = contextvars.ContextVar("variable"), [], Weft.Future()
        for number in range(3):
            variable.set(number)
            future.add_done_callback(lambda f, label: trail.append((label, variable.get())), "x")
        future.add_done_callback(trail.append)
        self.assertEqual(future.remove_done_callback(trail.append), 1)
        future.set_result()
        self.assertEqual(trail, [])
        await settle()
        self.assertEqual(trail, [("x", 0), ("x", 1), ("x", 2)])

    async def test_failure_in_one_spares_the_rest(self):
        future, trail = Weft.Future(), []
        future.add_done_callback(lambda future: 1 / 0)
        future.add_done_callback(trail.append)
        future.set_result()
        await settle()
        self.assertEqual(trail, [future])
        self.assertIsInstance(self.take_report()["exception"], ZeroDivisionError)


class Cancellation(support.Case):
    async def test_c_cancels_python_and_waits_for_clean_up(self):
        trail = []
        task = c_task_awaiting(Weft.ensure_future(forever(trail)))
        await settle()
        task.cancel()
        with self.assertRaises(asyncio.CancelledError):
            await task
        self.assertEqual(trail, ["cleaned up"])

    async def test_python_cancels_c_and_waits_for_clean_up(self):
        trail = []
        inner = c_task_awaiting(Weft.ensure_future(forever(trail)))
        outer = asyncio.ensure_future(inner)
        await settle()
        for _ in range(3):
            outer.cancel()
            await asyncio.sleep(0)
        await asyncio.wait([outer])
        self.assertEqual(
            (outer.cancelled(), inner.cancelled(), trail), (True, True, ["cleaned up"])
        )

    async def test_timeout_is_reported_after_clean_up(self):
        trail = []
        work = Weft.ensure_future(forever(trail))
        await settle()
        with self.assertRaises(TimeoutError):
            async with asyncio.timeout(0):
                await work
        self.assertEqual(trail, ["cleaned up"])

    async def test_other_waiter_of_plain_future_gets_the_value(self):
        future = Weft.Future()
        first, second = asyncio.ensure_future(future), asyncio.ensure_future(future)
        await settle()
        first.cancel()
        await asyncio.wait([first])
        future.set_result(5)
        self.assertEqual((first.cancelled(), await second), (True, 5))

    async def test_settled_result_wins_and_next_await_fails(self):
        future, trail = Weft.Future(), []

        async def waiter():
            trail.append(await future)
            try:
                await asyncio.sleep(0)
            except asyncio.CancelledError as error:
                trail.append((error.args, asyncio.current_task().cancelling()))

        task = asyncio.create_task(waiter())
        await settle()
        future.set_result("value")
        task.cancel("why")
        await task
        self.assertEqual(trail, ["value", (("why",), 1)])

    async def test_timeout_that_came_too_late_leaves_no_cancellation(self):
        future = Weft.Future()
        async with asyncio.timeout(0):
            asyncio.get_running_loop().call_soon(future.set_result, 1)
            self.assertEqual(await future, 1)
        await settle()
        self.assertEqual(asyncio.current_task().cancelling(), 0)

    async def test_asyncio_future_both_ways(self):
        loop = asyncio.get_running_loop()
        first, second = loop.create_future(), loop.create_future()
        wrappers = Weft.ensure_future(first), Weft.ensure_future(second)
        self.assertIs(Weft.ensure_future(first), wrappers[0])
        first.cancel()
        wrappers[1].cancel()
        await settle()
        self.assertTrue(all(each.cancelled() for each in (first, second, *wrappers)))

    async def test_concurrent_future(self):
        queued, running = concurrent.futures.Future(), concurrent.futures.Future()
        running.set_running_or_notify_cancel()
        wrappers = Weft.ensure_future(queued), Weft.ensure_future(running)
        for wrapper in wrappers:
            wrapper.cancel()
        await settle()
        self.assertEqual((queued.cancelled(), wrappers[0].cancelled()), (True, True))
        self.assertFalse(wrappers[1].done())
        await in_thread(lambda: running.set_result("late"))
        self.assertEqual(await wrappers[1], "late")

    async def test_wrap_future(self):
        trail = []
        works = [
            Weft.sleep(0),
            Weft.ensure_future(fail(Custom())),
            Weft.ensure_future(forever(trail)),
        ]
        quick, failing, slow = map(Weft.wrap_future, works)
        await asyncio.wait([quick, failing])
        self.assertIsInstance(failing.exception(), Custom)
        slow.cancel()
        await support.until(works[2].done)
        self.assertEqual(trail, ["cleaned up"])

    async def test_dropped_task_runs_to_its_end(self):
        watch = weakref.ref(event := asyncio.Event())
        trail = []

        async def body(event):
            await event.wait()
            trail.append("ended")

        Weft.ensure_future(body(event))
        del event
        await settle()
        gc.collect()
        watch().set()
        await settle()
        self.assertEqual(trail, ["ended"])

    async def test_progress(self):
        async def body():
            Weft.report_progress(0.25)
            await forever()

        future = Weft.ensure_future(body())
        await settle()
        self.assertEqual(future.props.progress, 0.25)


class OtherLoops(support.Case):
    async def test_stock_asyncio_on_another_thread(self):
        async def foreign(work, stuck):
            with self.assertRaises(TimeoutError):
                await asyncio.wait_for(stuck, 0.01)
            return await work, list(trail)

        trail, value = [], object()
        works = Weft.ensure_future(asyncio.sleep(0.02, value)), Weft.ensure_future(forever(trail))
        result = await in_thread(lambda: asyncio.run(foreign(*works)))
        self.assertEqual(result, (value, ["cleaned up"]))

    def test_stock_asyncio_with_no_glib_loop(self):
        async def main():
            future, trail = Weft.Future(), []
            threading.Timer(0.01, future.set_result, ["ok"]).start()
            with self.assertRaises(TimeoutError):
                await asyncio.wait_for(Weft.ensure_future(forever(trail)), 0.01)
            return await future, trail

        self.assertEqual(asyncio.run(main()), ("ok", ["cleaned up"]))

    def test_gi_events(self):
        try:
            from gi.events import GLibEventLoop
        except ImportError:
            self.skipTest("gi.events came with PyGObject 3.50")

        async def main():
            await Weft.sleep(0.001)
            with self.assertRaises(TimeoutError):
                await Weft.timeout(forever(), 0.001)
            return await Weft.ensure_future(asyncio.sleep(0, "ok"))

        loop = GLibEventLoop(GLib.MainContext.default())
        self.addCleanup(loop.close)
        self.assertEqual(loop.run_until_complete(main()), "ok")

    async def test_settling_races_with_parking(self):
        futures = [Weft.Future() for _ in range(2000)]

        def settle_all():
            for index, future in enumerate(futures):
                future.set_result([index])

        thread = threading.Thread(target=settle_all)
        thread.start()
        self.assertEqual([(await future)[0] for future in futures], list(range(2000)))
        thread.join()


support.main()
