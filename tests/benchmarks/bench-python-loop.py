# SPDX-License-Identifier: LGPL-2.1-or-later
"""The same asyncio code on Weft's loop and on its peers."""

import asyncio
import resource
import socket
import threading

from bench import Row
from event_loops import main, on

SIZES = [100, 1000, 10000]


async def future_and_callback(bench):
    loop, called = asyncio.get_running_loop(), []
    bench.start()
    for _ in range(bench.size):
        future = loop.create_future()
        future.add_done_callback(called.append)
        future.set_result(None)
    await asyncio.sleep(0)
    bench.stop(bench.size)
    assert len(called) == bench.size


async def nothing():
    pass


async def spawn_and_await(bench):
    loop = asyncio.get_running_loop()
    for _ in range(bench.size):
        await loop.create_task(nothing())


async def queue_round_trip(bench):
    there, back = asyncio.Queue(), asyncio.Queue()

    async def answer():
        for _ in range(bench.size):
            await back.put(await there.get())

    task = asyncio.create_task(answer())
    for number in range(bench.size):
        await there.put(number)
        assert await back.get() == number
    await task


async def yield_to_loop(bench):
    for _ in range(bench.size):
        await asyncio.sleep(0)


class Echo(asyncio.Protocol):
    """Sends back what it gets, until that has happened `count` times."""

    def __init__(self):
        self.count, self.done = -1, None

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.count -= 1
        if self.count == 0:
            self.done.set_result(None)
        else:
            self.transport.write(data)


# Made once, by the call that warms up.
connections = []


async def echo(bench, trips, idle):
    loop = asyncio.get_running_loop()
    if not connections:
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        for _ in range(1 + idle // 2):
            for end in socket.socketpair():
                connections.append((await loop.create_connection(Echo, sock=end))[1])

    client = connections[0]
    client.count, client.done = trips, loop.create_future()
    bench.start()
    client.transport.write(bench.random.randbytes(64))
    await client.done
    bench.stop(trips)


async def timers(bench):
    loop, fired = asyncio.get_running_loop(), []
    for _ in range(bench.size):
        loop.call_later(bench.random.uniform(0.001, 0.004), fired.append, None)
    await asyncio.sleep(0.006)
    assert len(fired) == bench.size


async def unused_timeouts(bench):
    for _ in range(bench.size):
        async with asyncio.timeout(60):
            await asyncio.sleep(0)


async def cancel_tasks(bench):
    tasks = [asyncio.create_task(asyncio.sleep(60)) for _ in range(bench.size)]
    await asyncio.sleep(0)
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)


async def from_thread(bench):
    loop, seen = asyncio.get_running_loop(), []
    done = loop.create_future()

    def produce():
        for number in range(bench.size):
            loop.call_soon_threadsafe(seen.append, number)
        loop.call_soon_threadsafe(done.set_result, None)

    threading.Thread(target=produce).start()
    await done
    assert len(seen) == bench.size


def headline(name, about, body, sizes, uvloop=1):
    targets = {"weft": 0, "asyncio": 1, "gi.events": 4, "uvloop": uvloop}
    impls = [on(loop, body, target) for loop, target in targets.items()]
    return Row(f"python/{name}", about, sizes, impls, repeats=2)


def corner(name, about, body, sizes, **options):
    impls = [on("weft", body), on("asyncio", body, 1), on("uvloop", body)]
    return Row(f"python/{name}", about, sizes, impls, repeats=1, **options)


main(
    [
        headline(
            "future",
            "So many asyncio futures get a callback and settle",
            future_and_callback,
            SIZES,
        ),
        headline("spawn", "A task is made and awaited, one at a time", spawn_and_await, SIZES),
        headline(
            "queue", "A round trip between two tasks, over asyncio.Queue", queue_round_trip, SIZES
        ),
        headline("yield", "One task awaits asyncio.sleep(0)", yield_to_loop, SIZES),
        headline(
            "echo",
            "A 64-byte round trip between two protocols on a socket pair",
            lambda bench: echo(bench, bench.size, 0),
            [500],
            uvloop=0,
        ),
        headline(
            "echo-idle",
            "The same beside so many idle connections",
            lambda bench: echo(bench, 50, bench.size),
            [100, 1000],
            uvloop=0,
        ),
        corner(
            "timers", "CPU time for each of so many timers", timers, [1000, 10000], cpu_time=True
        ),
        corner(
            "timeouts", "A timeout that never fires, around a yield", unused_timeouts, [1000, 10000]
        ),
        corner(
            "cancel",
            "So many sleeping tasks are started and cancelled",
            cancel_tasks,
            [1000, 10000],
        ),
        corner("from-thread", "A thread calls call_soon_threadsafe()", from_thread, [1000, 10000]),
    ]
)
