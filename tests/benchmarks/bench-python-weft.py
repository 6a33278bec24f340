# SPDX-License-Identifier: LGPL-2.1-or-later
"""Weft's own features from Python, each beside the usual way to do the job with asyncio."""

import asyncio
import os
import socket
import threading
from pathlib import Path

from bench import Row
from event_loops import main, on
from gi.repository import Gio, GObject, Weft

SIZES = [30, 300, 3000]


async def nothing(*args):
    pass


async def fail():
    raise ValueError


def settle_and_await(make):
    async def body(bench):
        loop = asyncio.get_running_loop()
        for number in range(bench.size):
            future = make()
            loop.call_soon(future.set_result, number)
            assert await future == number

    return body


def spawn_and_await(spawn, work):
    async def body(bench):
        for _ in range(bench.size):
            try:
                await spawn(work())
            except ValueError:
                assert work is fail

    return body


def stream_items(make, send, receive):
    async def body(bench):
        queue = make(64)

        async def produce():
            for number in range(bench.size):
                await send(queue, number)

        task = asyncio.create_task(produce())
        for number in range(bench.size):
            assert await receive(queue) == number
        await task

    return body


def contend(make):
    async def body(bench):
        lock = make()

        async def take():
            for _ in range(bench.size // 10):
                async with lock:
                    await asyncio.sleep(0)

        await asyncio.gather(*(take() for _ in range(10)))

    return body


def fill_group(make):
    async def body(bench):
        async with make() as group:
            for _ in range(bench.size):
                group.create_task(nothing())

    return body


async def map_weft(bench):
    assert len(await Weft.map(nothing, range(bench.size), limit=16).collect()) == bench.size


async def map_asyncio(bench):
    semaphore = asyncio.Semaphore(16)

    async def limited(number):
        async with semaphore:
            await nothing(number)

    assert len(await asyncio.gather(*map(limited, range(bench.size)))) == bench.size


def gather(combine):
    return lambda bench: combine([nothing() for _ in range(bench.size)])


async def gather_asyncio(coroutines):
    await asyncio.gather(*coroutines)


async def supersede_weft(bench):
    emitter, slot = Gio.SimpleAction(name="go"), Weft.TaskSlot()
    Weft.connect(emitter, "activate", nothing, runner=slot)
    for _ in range(bench.size):
        emitter.activate()
    await slot.wait()


async def supersede_asyncio(bench):
    emitter, tasks = Gio.SimpleAction(name="go"), [asyncio.create_task(nothing())]

    def activated(*args):
        tasks[0].cancel()
        tasks[0] = asyncio.create_task(nothing(*args))

    emitter.connect("activate", activated)
    for _ in range(bench.size):
        emitter.activate()
    await tasks[0]


def wait_signal_asyncio(emitter, name):
    future = asyncio.get_running_loop().create_future()

    def emitted(emitter, *args):
        GObject.signal_handler_disconnect(emitter, handler)
        future.set_result(args)

    handler = emitter.connect(name, emitted)
    return future


def wait_for_signals(wait):
    async def body(bench):
        emitter = Gio.SimpleAction(name="go")
        for _ in range(bench.size):
            emission = wait(emitter, "activate")
            emitter.activate()
            await emission

    return body


def read_with_gio(read):
    async def body(bench):
        stream = Gio.MemoryInputStream.new_from_data(bytes(bench.size))
        for _ in range(bench.size):
            assert (await read(stream)).get_size() == 1

    return body


def run_jobs(run):
    async def body(bench):
        jobs = [run(abs, -number) for number in range(bench.size)]
        for number, job in enumerate(jobs):
            assert await job == number

    return body


def in_default_executor(function, *args):
    return asyncio.get_running_loop().run_in_executor(None, function, *args)


def make_files(bench):
    folder = Path(bench.directory, f"python-{bench.size}")
    paths = [folder / str(number % 10) / str(number) for number in range(bench.size)]
    if not folder.exists():
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(bench.random.randbytes(4096))
    bench.start()
    return folder, paths


def load_files(load):
    async def body(bench):
        contents = await asyncio.gather(*map(load, make_files(bench)[1]))
        bench.stop(bench.size)
        assert len(contents[-1]) == 4096

    return body


def walk(list_entries):
    async def body(bench):
        entries = await list_entries(make_files(bench)[0])
        bench.stop(bench.size)
        assert len(entries) == bench.size + 10

    return body


async def walk_weft(folder):
    return [entry async for entry in Weft.Walk.new(Gio.File.new_for_path(str(folder)), 0)]


def walk_asyncio(folder):
    return asyncio.to_thread(lambda: [name for _, a, b in os.walk(folder) for name in a + b])


def read_lines(open_lines):
    async def body(bench):
        near, far = socket.socketpair()
        text = b"".join(b"x" * bench.random.randrange(120) + b"\n" for _ in range(bench.size))
        threading.Thread(target=lambda: far.sendall(text) or far.close()).start()
        bench.start()
        count = await open_lines(near)
        bench.stop(bench.size)
        assert count == bench.size

    return body


async def lines_weft(end):
    connection = Gio.Socket.new_from_fd(end.detach()).connection_factory_create_connection()
    async with Weft.Stream.new(connection) as stream:
        return len([line async for line in stream])


async def lines_asyncio(end):
    reader, writer = await asyncio.open_connection(sock=end)
    lines = [line.decode() async for line in reader]
    writer.close()
    return len(lines)


async def select_weft(bench):
    channels, select = [Weft.Channel(1) for _ in range(4)], Weft.Select()
    for channel in channels:
        select.add_receive(channel)
    for number in range(bench.size):
        channels[number % 4].try_send(number)
        assert await select.wait() == (number % 4, number)


async def select_asyncio(bench):
    queues = [asyncio.Queue() for _ in range(4)]
    getters = [asyncio.create_task(queue.get()) for queue in queues]
    for number in range(bench.size):
        queues[number % 4].put_nowait(number)
        done, _ = await asyncio.wait(getters, return_when=asyncio.FIRST_COMPLETED)
        assert done.pop().result() == number
        getters[number % 4] = asyncio.create_task(queues[number % 4].get())
    for getter in getters:
        getter.cancel()


async def generate(bench):
    assert len([n async for n in Weft.Generator.new_for_iterable(range(bench.size))]) == bench.size


def row(name, about, ours, theirs=None, peer="asyncio"):
    impls = [on("weft", ours), *([on(peer, theirs)] if theirs else [])]
    return Row(f"python-weft/{name}", about, SIZES, impls, repeats=1)


main(
    [
        row(
            "future",
            "A Weft.Future is awaited and settled; the peer is an asyncio.Future",
            settle_and_await(Weft.Future.new),
            settle_and_await(asyncio.Future),
        ),
        row(
            "task",
            "Weft.ensure_future() and await; the peer is create_task()",
            spawn_and_await(Weft.ensure_future, nothing),
            spawn_and_await(asyncio.create_task, nothing),
        ),
        row(
            "failure",
            "The same with a task that raises",
            spawn_and_await(Weft.ensure_future, fail),
            spawn_and_await(asyncio.create_task, fail),
        ),
        row(
            "channel",
            "Items pass through a channel of 64; the peer is asyncio.Queue",
            stream_items(Weft.Channel, Weft.Channel.send, Weft.Channel.receive),
            stream_items(asyncio.Queue, asyncio.Queue.put, asyncio.Queue.get),
        ),
        row(
            "select",
            "One of four channels is ready; the peer is asyncio.wait()",
            select_weft,
            select_asyncio,
        ),
        row("lock", "Ten tasks take turns with a lock", contend(Weft.Lock), contend(asyncio.Lock)),
        row(
            "group",
            "A task group with so many children",
            fill_group(Weft.TaskGroup),
            fill_group(asyncio.TaskGroup),
        ),
        row(
            "all",
            "Weft.all() of so many coroutines; the peer is gather()",
            gather(Weft.all),
            gather(gather_asyncio),
        ),
        row(
            "map",
            "A map, 16 at a time; the peer is gather() with a semaphore",
            map_weft,
            map_asyncio,
        ),
        row(
            "slot",
            "Each emission replaces the handler's last task",
            supersede_weft,
            supersede_asyncio,
        ),
        row(
            "signal",
            "A signal is awaited and emitted",
            wait_for_signals(Weft.wait_signal),
            wait_for_signals(wait_signal_asyncio),
        ),
        row("generator", "Items pass through a Weft.Generator", generate),
        row(
            "call",
            "A GIO read that is ready; the peer is PyGObject's own awaitable",
            read_with_gio(lambda stream: Weft.call(stream.read_bytes_async, 1)),
            read_with_gio(lambda stream: stream.read_bytes_async(1, 0)),
            "gi.events",
        ),
        row(
            "thread",
            "So many thread jobs at once",
            run_jobs(Weft.run_in_thread),
            run_jobs(in_default_executor),
        ),
        row(
            "files",
            "So many cached files of 4 KiB are loaded at once",
            load_files(Weft.file_load),
            load_files(lambda path: asyncio.to_thread(path.read_bytes)),
        ),
        row(
            "walk",
            "A tree of so many files is listed; the peer is os.walk() on a thread",
            walk(walk_weft),
            walk(walk_asyncio),
        ),
        row(
            "lines",
            "Lines are read from a socket",
            read_lines(lines_weft),
            read_lines(lines_asyncio),
        ),
    ]
)
