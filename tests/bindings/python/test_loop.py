# SPDX-License-Identifier: LGPL-2.1-or-later
"""Weft.EventLoop by itself: what CPython's tests do not reach."""

import asyncio
import contextvars
import gc
import os
import socket
import threading
import time
import warnings
import weakref

import support
from gi.repository import GLib, Weft
from support import forever, settle


class Running(support.Case):
    def setUp(self):
        self.loop = self.make_loop()

    def make_loop(self, *args):
        loop = Weft.EventLoop(*args)
        self.addCleanup(loop.close)
        return loop

    def run_once(self):
        self.loop.stop()
        self.loop.run_forever()

    def test_runner_needs_no_policy(self):
        async def main():
            process = await asyncio.create_subprocess_exec("sh", "-c", "exit 3")
            return type(asyncio.get_running_loop()), await process.wait()

        with asyncio.Runner(loop_factory=Weft.EventLoop) as runner:
            self.assertEqual(runner.run(main()), (Weft.EventLoop, 3))

    def test_stop_ends_the_iteration_and_keeps_the_rest(self):
        trail = []

        def first():
            self.loop.stop()
            self.loop.call_soon(trail.append, "next run")

        self.loop.call_soon(first)
        self.loop.call_soon(trail.append, "same iteration")
        self.loop.run_forever()
        self.assertEqual(trail, ["same iteration"])
        self.run_once()
        self.assertEqual(trail, ["same iteration", "next run"])

    def test_glib_sources_run_and_may_stop_it(self):
        GLib.timeout_add(1, self.loop.stop)
        self.loop.run_forever()
        self.assertEqual(
            self.loop.run_until_complete(Weft.ensure_future(asyncio.sleep(0, 1), loop=self.loop)), 1
        )

    def test_stopped_loop_stays_still_while_its_context_runs(self):
        near, far = map(self.enterContext, socket.socketpair())
        trail = []
        self.loop.add_reader(near, lambda: trail.append(near.recv(1)))
        self.loop.call_later(0.005, trail.append, "timer")
        self.run_once()
        trail.clear()
        self.loop.call_soon(trail.append, "soon")
        far.send(b"x")
        self.make_loop().run_until_complete(asyncio.sleep(0.02))
        self.assertEqual(trail, [])
        self.loop.run_until_complete(support.until(lambda: b"x" in trail))
        self.assertEqual(trail[0], "soon")

    def test_made_on_one_thread_and_run_on_another(self):
        async def where():
            await Weft.sleep(0.001)
            return GLib.MainContext.default().is_owner()

        fired = threading.Event()
        self.loop.call_later(0.05, fired.set)
        self.run_once()
        thread = threading.Thread(target=self.loop.run_forever)
        thread.start()
        try:
            self.assertFalse(asyncio.run_coroutine_threadsafe(where(), self.loop).result())
            self.assertTrue(fired.wait(support.PATIENCE))
        finally:
            self.loop.call_soon_threadsafe(self.loop.stop)
            thread.join()
        self.assertTrue(self.loop.run_until_complete(where()))

    def test_task_goes_to_the_loop_that_is_set(self):
        async def get_loop():
            return asyncio.get_running_loop()

        asyncio.set_event_loop(self.loop)
        self.addCleanup(asyncio.set_event_loop, None)
        self.assertIs(self.loop.run_until_complete(Weft.ensure_future(get_loop())), self.loop)

    def test_given_context(self):
        context = GLib.MainContext()
        loop = self.make_loop(context)
        self.assertEqual(loop.weft_loop, Weft.Loop.get_for_context(context))
        job = loop.run_in_executor(Weft.ThreadPool.get_cpu(), abs, -1)
        self.assertEqual(loop.run_until_complete(job), 1)
        self.assertRaises(TypeError, Weft.EventLoop, "context")

    def test_exit_leaves_the_run_and_the_queue_intact(self):
        trail = []
        self.loop.call_soon(exec, "raise SystemExit(3)")
        self.loop.call_soon(trail.append, "later")
        self.assertRaises(SystemExit, self.loop.run_forever)
        self.assertEqual(trail, [])
        self.run_once()
        self.assertEqual(trail, ["later"])

    def test_handles_are_asyncio_s(self):
        trail = []
        kept = self.loop.call_soon(trail.append, 1)
        watched = weakref.ref(self.loop.call_soon(trail.append, 2))
        self.loop.call_later(delay=0, callback=lambda: trail.append(3))
        self.run_once()
        self.assertIsInstance(kept, asyncio.Handle)
        self.assertIsNone(watched())

        # Were it in use again, this would cancel someone else's call.
        self.loop.call_soon(trail.append, 4)
        kept.cancel()
        self.run_once()
        self.assertEqual(trail, [1, 2, 3, 4])

    def test_bad_arguments(self):
        for method in self.loop.call_at, self.loop.call_later:
            self.assertRaises(TypeError, method, None, print)
            self.assertRaises(TypeError, method, 1)
        self.assertRaises(TypeError, self.loop.call_soon, print, other=1)
        self.assertRaises(OSError, self.loop.add_reader, 100_000, print)
        self.assertFalse(self.loop.remove_reader(100_000))
        self.assertRaises(RuntimeError, self.loop.run_until_complete, self.nested())
        self.loop.call_later(float("inf"), self.fail)
        self.loop.call_later(float("nan"), self.loop.stop)
        self.loop.run_forever()

    async def nested(self):
        self.loop.run_forever()

    def test_debug_mode(self):
        self.loop.set_debug(1)
        self.loop.slow_callback_duration = 0
        self.assertIn("test_loop.py", repr(self.loop.call_later(0, int)))
        with self.assertLogs("asyncio", "WARNING") as logs:
            self.run_once()
        self.assertIn("took", logs.output[0])

    def test_forgotten_loop_is_collected(self):
        loop = Weft.EventLoop()
        loop.call_later(100, print)
        loop.add_reader(self.enterContext(socket.socket(type=socket.SOCK_DGRAM)), print)
        loop.run_until_complete(asyncio.sleep(0))
        watch = weakref.ref(loop)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            del loop
            gc.collect()
        self.assertIn("unclosed event loop", str(caught.pop().message))
        gc.collect()
        self.assertIsNone(watch())


class Scheduling(support.Case):
    async def test_busy_tasks_let_idle_sources_through(self):
        trail = []

        async def spin():
            while len(trail) < 5:
                await asyncio.sleep(0)

        GLib.idle_add(lambda: trail.append("frame") or len(trail) < 5)
        await asyncio.gather(*(spin() for _ in range(100)))

    async def test_awaits_that_are_ready_spend_the_budget(self):
        done, trail = Weft.Future(), []
        done.set_result()
        GLib.idle_add(trail.append, "frame")
        while not trail:
            await done

    async def test_idle_loop_does_not_wake(self):
        class Counter(GLib.Source):
            turns = 0

            def prepare(self):
                self.turns += 1
                return False, -1

            def check(self):
                return False

        counter = Counter()
        counter.attach(None)
        await asyncio.sleep(0.5)
        counter.destroy()
        self.assertLess(counter.turns, 12)

    async def test_timer_is_never_early_after_blocking(self):
        time.sleep(0.05)
        start = time.monotonic()
        await asyncio.sleep(0.05)
        self.assertGreaterEqual(time.monotonic() - start, 0.05 - 1e-6)

    async def test_virtual_clock(self):
        loop, trail = asyncio.get_running_loop(), []
        loop.weft_loop.set_clock(Weft.Clock.MANUAL)
        self.addCleanup(loop.weft_loop.set_clock, Weft.Clock.REAL)
        for tenths in range(1, 50):
            loop.call_at(loop.time() + tenths / 10, trail.append, tenths)
        for tenths in range(1, 50):
            loop.weft_loop.advance(100_000)
            await support.idle()
            self.assertEqual(trail[-1], tenths)

    async def test_reader_removed_by_a_done_callback_is_called_once(self):
        loop = asyncio.get_running_loop()
        near, far = map(self.enterContext, socket.socketpair())
        far.send(b"x")
        for _ in range(20):
            ready = loop.create_future()
            loop.add_reader(near, ready.set_result, None)
            ready.add_done_callback(lambda _: loop.remove_reader(near))
            for _ in range(300):
                loop.call_soon(sum, range(1000))
            await ready

    async def test_descriptor_number_is_used_again(self):
        loop = asyncio.get_running_loop()
        for _ in range(3):
            reading, writing = os.pipe()
            event = asyncio.Event()
            loop.add_reader(reading, event.set)
            os.close(writing)
            await event.wait()
            os.close(reading)
        loop.remove_reader(reading)

    async def test_nested_main_loop_lets_other_tasks_run(self):
        inner, trail, host = GLib.MainLoop(), [], asyncio.current_task()
        variable = contextvars.ContextVar("variable")
        variable.set("seen")

        async def other():
            await Weft.sleep(0.001)
            trail.append(asyncio.current_task() is not host)
            inner.quit()

        loop = asyncio.get_running_loop()
        task = loop.create_task(other())
        shared = contextvars.copy_context()
        loop.call_soon(lambda: trail.append(variable.get()), context=shared)
        shared.run(inner.run)
        self.assertEqual((trail, task.done(), asyncio.current_task()), (["seen", True], True, host))

    async def test_task_may_iterate_the_context(self):
        other = asyncio.create_task(asyncio.sleep(0.001))
        while not other.done():
            GLib.MainContext.default().iteration(True)


class Listing(support.Case):
    def names(self):
        return [task.get_name() for task in Weft.Loop.get_current().list_tasks()]

    async def test_tasks_are_listed_by_name_until_they_end(self):
        asyncio.current_task().set_name("main")
        task = asyncio.create_task(forever(), name="first")
        await settle()
        self.assertCountEqual(self.names(), ["main", "first"])
        task.set_name("renamed")
        self.assertRegex(Weft.Loop.get_current().dump_tasks(), r"renamed \(.*support.py:\d+\)")

        Weft.Loop.get_current().list_tasks()[self.names().index("renamed")].cancel()
        await asyncio.wait([task])
        await settle()
        self.assertEqual((task.cancelled(), self.names()), (True, ["main"]))

    async def test_cancel_all_spares_the_caller_and_cancels_each_once(self):
        trail, group = [], Weft.TaskGroup()
        tasks = [asyncio.create_task(forever(trail, "task")), group.spawn(forever, trail, "child")]
        await settle()
        self.names()
        await Weft.Loop.get_current().cancel_all(Weft.FOREVER)
        self.assertCountEqual(trail, ["task", "child"])
        self.assertTrue(all(task.cancelled() for task in tasks))


support.main()
