# SPDX-License-Identifier: LGPL-2.1-or-later
"""Channels, locks, generators, streams and executors."""

import asyncio
import concurrent.futures
import contextvars
import multiprocessing
import random
import tempfile
import threading
import traceback
from pathlib import Path

import support
from gi.repository import Gio, GLib, GObject, Weft
from support import in_thread, settle


class Custom(Exception):
    pass


class Channels(support.Case):
    async def test_any_value_arrives(self):
        values = [None, True, 2**40, 2**100, "a\0b", b"raw", [], Custom(), GObject.Object(), 1.5]
        for capacity in 0, 100:
            channel = Weft.Channel(capacity)

            async def send(channel=channel):
                with channel:
                    await channel.send_many(values)

            sender = asyncio.create_task(send())
            received = [item async for item in channel]
            await sender
            self.assertEqual(received, values)
            self.assertEqual(list(map(type, received)), list(map(type, values)))

    async def test_typed_channel_refuses_other_values(self):
        for item_type, good, bad in (int, 1, 2**40), (str, "a", "a\0"), (Gio.Menu, Gio.Menu(), 1):
            channel = Weft.Channel(2, item_type)
            with self.assertRaises((TypeError, ValueError, OverflowError)):
                await channel.send(bad)
            channel.try_send(good)
            self.assertEqual(await channel.receive_many(5), [good])
            self.assertRaises(GLib.Error, channel.try_receive)

    async def test_failure_comes_after_the_items(self):
        error = Custom()
        with self.assertRaises(Custom), Weft.Channel(1) as channel:
            await channel.send(1)
            raise error
        self.assertEqual(await channel.receive(), 1)
        with self.assertRaises(Custom) as caught:
            await anext(channel)
        self.assertIs(caught.exception, error)

    async def test_cancelled_receiver_loses_no_item(self):
        for send_first in True, False:
            channel = Weft.Channel(1)
            receiver = asyncio.create_task(channel.receive())
            await settle()
            if send_first:
                channel.try_send("item")
            receiver.cancel()
            await asyncio.wait([receiver])
            if not send_first:
                channel.try_send("item")
            self.assertEqual(
                channel.try_receive() if receiver.cancelled() else receiver.result(), "item"
            )

    async def test_consumer_of_a_full_channel_lets_others_through(self):
        channel, trail = Weft.Channel(1), []
        GLib.idle_add(trail.append, "idle")
        while not trail:
            await channel.send(1)
            await channel.receive()

    async def test_between_threads(self):
        channel = Weft.Channel(4)

        async def produce():
            with channel:
                await channel.send_many([number] for number in range(500))

        producer = asyncio.create_task(in_thread(lambda: Weft.run(produce())))
        self.assertEqual([item[0] async for item in channel], list(range(500)))
        await producer

    async def test_threads_share_a_channel_and_cancel_at_random(self):
        channel, lock, seen = Weft.Channel(2), Weft.Lock(), []

        async def consume(seed):
            chance = random.Random(seed)
            while True:
                try:
                    async with asyncio.timeout(chance.choice([0, 0.0001, 60])):
                        item = await channel.receive()
                except TimeoutError:
                    continue
                except GLib.Error:
                    return
                async with lock:
                    seen.append(await Weft.run_in_thread(item.pop))

        consumers = asyncio.gather(*(in_thread(lambda s=s: Weft.run(consume(s))) for s in range(3)))
        with channel:
            await channel.send_many([number] for number in range(1000))
        await consumers
        self.assertEqual(sorted(seen), list(range(1000)))

    async def test_select(self):
        channels, select = (Weft.Channel(), Weft.Channel(1)), Weft.Select()
        select.add_receive(channels[0])
        select.add_send(channels[1], 2**70)
        self.assertEqual(await select.wait(), (1, None))
        channels[0].send_future(["item"])
        self.assertEqual(await select.wait(), (0, ["item"]))
        self.assertEqual(await channels[1].receive(), 2**70)
        select.set_item(1, 2**40)
        await select.wait()
        self.assertEqual(await channels[1].receive(), 2**40)


class BoxedValues(support.Case):
    async def test_they_outlive_what_carried_them(self):
        class Emitter(GObject.Object):
            sent = GObject.Signal(arg_types=(GLib.Bytes,))

        emitter, channel, select = Emitter(), Weft.Channel(3, GLib.Bytes), Weft.Select()
        select.add_receive(channel)
        await channel.send_many([b"data"] * 3)
        emission, future = Weft.wait_signal(emitter, "sent"), Weft.Future()
        emitter.emit("sent", GLib.Bytes.new(b"data"))
        future.set_result(b"data")
        values = [
            *await emission,
            future.get_result(),
            (await Weft.all_future([future])).get_value(0),
            (await select.wait())[1],
            channel.try_receive(),
            *await channel.receive_many(1),
        ]
        del emission, future, select
        await support.idle()
        others = [GLib.Bytes.new(b"junk") for _ in range(100)]
        self.assertEqual([value.get_data() for value in values], [b"data"] * 6, others[0])


class Locks(support.Case):
    async def test_arrival_order_holds_and_permit_passes_on(self):
        for lock in Weft.Lock(), Weft.Semaphore(1):
            trail = []

            async def take(name, lock=lock, trail=trail):
                async with lock:
                    await asyncio.sleep(0)
                    trail.append(name)

            async with lock:
                tasks = [asyncio.create_task(take(name)) for name in "abc"]
                await settle()
            tasks[0].cancel()
            await take("again")
            self.assertEqual(trail, ["b", "c", "again"])

    async def test_task_that_ends_holding_the_lock_is_named(self):
        lock = Weft.Lock()
        self.assertRaises(RuntimeError, lock.release)
        await lock.acquire()
        lock.release()
        await asyncio.create_task(lock.acquire(), name="forgetful")
        with self.assertRaisesRegex(GLib.Error, "forgetful") as caught:
            await lock.acquire()
        self.assert_error(caught.exception, Weft.Error.ABANDONED)

    async def test_event(self):
        event = Weft.Event()
        waiting = event.wait()
        self.assertFalse(waiting.done())
        await in_thread(event.set)
        await waiting


class Generators(support.Case):
    async def test_stackless_generator(self):
        left = [2, 1]

        def step(value, error):
            return Weft.step_yield(left.pop()) if left else Weft.Step.RETURN

        generator = Weft.Generator.new_for_coroutine(Weft.Coroutine.new_stackless(step))
        self.assertEqual([item async for item in generator], [1, 2])

    async def test_python_iterables(self):
        value, error = object(), Custom()

        def plain():
            yield value
            raise error

        async def asynchronous():
            yield value
            raise error

        for items in plain(), asynchronous():
            async with Weft.Generator.new_for_iterable(items) as generator:
                self.assertIs(await anext(generator), value)
                with self.assertRaises(Custom):
                    await anext(generator)

    async def test_ticker(self):
        self.use_virtual_clock()
        ticker = Weft.every(60)
        start = asyncio.get_running_loop().time()
        self.assertEqual([await anext(ticker), await ticker.wait()], [1, 2])
        self.assertAlmostEqual(asyncio.get_running_loop().time() - start, 120)
        self.assertRaises(ValueError, Weft.every, 0)


class Streams(support.Case):
    async def test_server_and_client(self):
        async def shout(stream):
            async for line in stream:
                await stream.write_string(f"{line.upper()}\n")

        listener = Weft.listen(Gio.InetSocketAddress.new_from_string("127.0.0.1", 0))
        server = Weft.serve(listener, shout)
        async with await Weft.connect_future(listener.get_local_address(), None) as stream:
            await stream.write_all(bytearray(b"one\ntwo\nthree\nfour\n"))
            await stream.close_output()
            self.assertEqual(await stream.read_line(), "ONE")
            self.assertEqual(await stream.read_exactly(4), b"TWO\n")
            self.assertEqual(await stream.read_until(b"\n"), b"THREE\n")
            self.assertEqual(await stream.read_all(100), b"FOUR\n")
            self.assertEqual(await stream.read(), b"")
        listener.close()
        await server

    async def test_files(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, data in ("b \udce9", b"\0data"), ("a", b""):
            await Weft.file_save(folder / name, data)
            self.assertEqual((folder / name).read_bytes(), data)
            self.assertEqual(await Weft.file_load(folder / name), data)
        walk = Weft.Walk.new(Gio.File.new_for_path(str(folder)), Weft.WalkFlags.SORTED)
        self.assertEqual([entry.get_name() async for entry in walk], ["a", "b \udce9"])


variable = contextvars.ContextVar("variable", default="unset")


def raise_it(exception):
    raise exception


class Executors(support.Case):
    async def test_standard_pools(self):
        loop = asyncio.get_running_loop()
        spawning = multiprocessing.get_context("spawn")
        for pool in (
            concurrent.futures.ThreadPoolExecutor(1),
            concurrent.futures.ProcessPoolExecutor(1, spawning),
        ):
            with pool:
                self.assertEqual(await loop.run_in_executor(pool, pow, 2, 70), 2**70)
                with self.assertRaises(ValueError):
                    await Weft.ensure_future(pool.submit(int, "x"))

    async def test_weft_pool(self):
        loop, pool, value, error = asyncio.get_running_loop(), Weft.ThreadPool.new(1), [], Custom()
        self.assertIs(await loop.run_in_executor(pool, lambda: value), value)
        self.assertNotEqual(
            await loop.run_in_executor(pool, threading.get_ident), threading.get_ident()
        )
        try:
            await Weft.run_in_executor(pool, raise_it, error)
        except Custom as caught:
            self.assertEqual(traceback.extract_tb(caught.__traceback__)[-1].name, "raise_it")
        with self.assertRaises(RuntimeError):
            await Weft.run_in_thread(next, iter(()))
        self.assertEqual(await support.c_task_awaiting(Weft.run_in_thread(int, "7", base=8)), 7)
        self.assertRaises(TypeError, Weft.run_in_thread, settle)
        self.assertRaises(TypeError, Weft.run_in_executor, "pool", print)

    async def test_context_carries_over_as_in_asyncio(self):
        loop = asyncio.get_running_loop()
        variable.set("set")
        for _ in "asyncio's pool", "Weft's":
            self.assertEqual(await asyncio.to_thread(variable.get), "set")
            self.assertEqual(await loop.run_in_executor(None, variable.get), "unset")
            loop.set_default_executor(Weft.ThreadPool.get_blocking())
        self.assertEqual(await Weft.run_in_thread(variable.get), "set")

    async def test_cancelling_waits_for_the_running_job_and_drops_the_queued(self):
        pool, started, trail = Weft.ThreadPool.new(1), Weft.Future(), []

        def body():
            Weft.report_progress(0.5)
            started.set_result()
            try:
                while Weft.check_cancelled():
                    threading.Event().wait(0.001)
            finally:
                trail.append("stopped")

        job = Weft.run_in_executor(pool, body)
        queued = asyncio.get_running_loop().run_in_executor(pool, trail.append, "ran")
        waiter = asyncio.ensure_future(job)
        await started
        self.assertEqual(job.get_progress(), 0.5)
        queued.cancel()
        await settle()
        waiter.cancel()
        await asyncio.wait([waiter])
        await pool.close()
        self.assertEqual((waiter.cancelled(), trail), (True, ["stopped"]))


if __name__ == "__main__":
    support.main()
