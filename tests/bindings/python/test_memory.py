# SPDX-License-Identifier: LGPL-2.1-or-later
"""Nothing grows: neither Python's objects nor what C allocates."""

import asyncio
import contextlib
import ctypes
import gc
import itertools
import sys
import weakref

import gi
import support
from gi.repository import Gio, GLib, Weft

COUNT = 100_000
BATCH = 500


class MallocInfo(ctypes.Structure):
    _fields_ = [
        ("before", ctypes.c_size_t * 7),
        ("in_use", ctypes.c_size_t),
        ("after", ctypes.c_size_t * 2),
    ]


def measure():
    """Gives the blocks that Python holds, and the bytes that glibc's malloc() does."""
    for _ in range(3):
        gc.collect()
    mallinfo = getattr(ctypes.CDLL(None), "mallinfo2", None)
    if mallinfo is None:
        return sys.getallocatedblocks(), 0
    mallinfo.restype = MallocInfo
    return sys.getallocatedblocks(), mallinfo().in_use


class Holder:
    def method(self, *args):
        pass


class Growth(support.Case):
    async def check(self, work, count=COUNT, excused_bytes=0):
        async def repeat(times):
            for _ in range(times // BATCH):
                await asyncio.gather(*(work() for _ in range(BATCH)))
            await support.idle()
            return measure()

        # Tables grow now and then, but a leak takes a block, or 16 bytes, in every round.
        rounds = [count // 2] * (2 if count == COUNT else 6)
        readings = [await repeat(times) for times in (count // 10, *rounds)]
        for column, limit in (0, 0.1), (1, 8 + excused_bytes):
            growth = min(b[column] - a[column] for a, b in itertools.pairwise(readings))
            self.assertLess(growth / (count // 2), limit)

    async def test_futures_in_cycles(self):
        async def work():
            holder = Holder()
            holder.settled, holder.pending = Weft.Future(), Weft.Future()
            holder.pending.add_done_callback(holder.method)
            asyncio.get_running_loop().call_soon(holder.settled.set_result, holder)
            await holder.settled

        await self.check(work)

    async def test_tasks_in_cycles(self):
        async def body(holder):
            return holder

        async def work():
            holder = Holder()
            holder.task = Weft.ensure_future(body(holder))
            await holder.task

        await self.check(work)

    async def test_failures_and_cancellations(self):
        async def work():
            failing, cancelled = (
                Weft.ensure_future(support.fail(ValueError())),
                Weft.ensure_future(Weft.Future()),
            )
            try:
                await asyncio.wait_for(failing, 1000)
            except ValueError:
                cancelled.cancel()

        await self.check(work, COUNT // 10)

    async def test_groups_jobs_calls_and_channels(self):
        async def work():
            holder, channel = Holder(), Weft.Channel(1)
            async with Weft.TaskGroup() as holder.group:
                holder.child = holder.group.spawn(channel.send, holder)
                await channel.receive()
            holder.job = Weft.run_in_thread(lambda: holder)
            await holder.job
            stream = Gio.MemoryInputStream.new_from_bytes(GLib.Bytes.new(b"x"))
            await Weft.call(stream.read_bytes_async, 1)

        # PyGObject 3.42 loses a few words for each callback that it gives to C.
        await self.check(work, COUNT // 10, 96 if gi.version_info < (3, 44) else 0)


class Failures(support.Case):
    """A raised exception refers to frames, which refer to objects that hold it through C."""

    async def test_frames_are_freed(self):
        async def in_group(holder):
            async with Weft.TaskGroup() as group:
                holder.child = group.spawn(fail, holder)

        async def in_group_with_awaited_child(holder):
            async with Weft.TaskGroup() as group:
                with contextlib.suppress(ValueError):
                    await group.spawn(fail, holder)

        async def in_slot(holder):
            holder.slot = Weft.TaskSlot()
            holder.child = holder.slot.spawn(fail, holder)
            await holder.child

        async def under_timeout(holder):
            holder.future = Weft.timeout(fail(holder), 60)
            await holder.future

        async def own_future_under_timeout(holder):
            holder.future = Weft.ensure_future(fail(holder))
            await Weft.timeout(holder.future, 60)

        async def in_all(holder):
            await Weft.all([fail(holder)])

        async def retried(holder):
            holder.future = Weft.retry(fail, holder, backoff=Weft.Backoff.new(2, 1, 1))
            await holder.future

        async def in_map(holder):
            holder.map = Weft.map(fail, [holder], limit=1)
            await holder.map.collect()

        async def in_input_of_map(holder):
            holder.map = Weft.map(fail, (int("x") for _ in [holder]), limit=1)
            await anext(holder.map)

        async def in_generator(holder):
            holder.generator = Weft.Generator.new_for_iterable(int("x") for _ in [holder])
            await anext(holder.generator)

        async def in_job(holder):
            holder.job = Weft.run_in_thread(lambda: int(str(holder)))
            await holder.job

        for name, work in list(locals().items()):
            if name == "self":
                continue
            with self.subTest(name):
                watch = weakref.ref(holder := Holder())
                try:
                    await work(holder)
                except ValueError:
                    del holder
                await support.idle()
                measure()
                self.assertIsNone(watch())


async def fail(holder):
    raise ValueError


support.main()
