# SPDX-License-Identifier: LGPL-2.1-or-later
"""Awaiting GIO's, GTK's and libsoup's asynchronous methods."""

import asyncio
import importlib
import os
import tempfile
import warnings
from pathlib import Path

import gi
import support
from gi.overrides._weft import calls
from gi.repository import Gio, GLib, Weft


class Calls(support.Case):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def file(self, name):
        return Gio.File.new_for_path(str(self.folder / name))

    def open_pipe(self):
        reading, writing = os.pipe()
        self.addCleanup(os.close, writing)
        with warnings.catch_warnings(action="ignore"):  # GLib 2.80 moved it to GioUnix.
            return Gio.UnixInputStream.new(reading, True), writing

    async def test_methods_with_their_defaults(self):
        first, second = self.file("first"), self.file("second")
        await Weft.call(
            first.replace_contents_bytes_async, GLib.Bytes.new(b"data"), make_backup=False
        )
        await Weft.call(first.copy_async, second)
        info = await Weft.call(second.query_info_async, "standard::size")
        self.assertEqual(info.get_size(), 4)
        self.assertEqual((await Weft.call(second.load_contents_async)).contents, b"data")

    async def test_functions_and_constructors(self):
        bus = await Weft.call(Gio.bus_get, Gio.BusType.SESSION)
        name, path = "org.freedesktop.DBus", "/org/freedesktop/DBus"
        proxy = await Weft.call(
            Gio.DBusProxy.new, bus, name=name, object_path=path, interface_name=name
        )
        reply = await Weft.call(proxy.call, "ListNames", timeout_msec=-1)
        self.assertIn(name, reply.unpack()[0])

    async def test_failure(self):
        with self.assertRaises(GLib.Error) as caught:
            await Weft.call(self.file("missing").load_contents_async)
        self.assertTrue(caught.exception.matches(Gio.io_error_quark(), Gio.IOErrorEnum.NOT_FOUND))

    async def test_cancelled_read_frees_the_stream(self):
        stream, writing = self.open_pipe()
        with self.assertRaises(TimeoutError):
            async with asyncio.timeout(0.001):
                await Weft.call(stream.read_bytes_async, 10)
        os.write(writing, b"next")
        self.assertEqual((await Weft.call(stream.read_bytes_async, 10)).get_data(), b"next")

    async def test_own_cancellable_and_finish(self):
        stream, writing = self.open_pipe()
        cancellable = Gio.Cancellable()
        future = Weft.call(stream.read_bytes_async, 10, cancellable=cancellable)
        cancellable.cancel()
        await support.until(future.cancelled)

        os.write(writing, b"abc")
        read = Weft.call(
            stream.read_bytes_async, 10, finish=lambda r: stream.read_bytes_finish(r).get_size()
        )
        self.assertEqual(await read, 3)

    async def test_method_that_python_overrides(self):
        class Stream(Gio.MemoryInputStream):
            def skip_async(self, count, **arguments):
                super().skip_async(count + 1, **arguments)

        stream = Stream()
        stream.add_bytes(GLib.Bytes.new(b"abcdef"))
        self.assertEqual(await Weft.call(stream.skip_async, 2), 3)

    async def test_misuse(self):
        file = self.file("any")
        for arguments in (print,), (file.get_path,), (file.load_contents_async, None, print):
            self.assertRaises(TypeError, Weft.call, *arguments)
        self.assertRaises(TypeError, Weft.call, file.read_async, 0, io_priority=0)

    async def test_pygobject_awaitables(self):
        if gi.version_info < (3, 50):
            self.skipTest("they came with PyGObject 3.50")
        (self.folder / "file").write_bytes(b"data")
        self.assertEqual((await self.file("file").load_contents_async())[1], b"data")
        self.assertEqual(
            (await Weft.ensure_future(self.file("file").load_contents_async()))[1], b"data"
        )

    async def test_libsoup(self):
        try:
            gi.require_version("Soup", "3.0")
        except ValueError:
            self.skipTest("libsoup is not installed")
        from gi.repository import Soup

        async def answer(reader, writer):
            if b"/hello" in await reader.readuntil(b"\r\n\r\n"):
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi")
            else:
                await reader.read()
            writer.close()

        async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
            base = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            session = Soup.Session(proxy_resolver=Gio.SimpleProxyResolver())
            with self.assertRaises(TimeoutError):
                stalled = Soup.Message.new("GET", f"{base}/stall")
                await Weft.timeout(Weft.call(session.send_and_read_async, stalled), 0.05)
            body = await Weft.call(
                session.send_and_read_async, Soup.Message.new("GET", f"{base}/hello")
            )
            self.assertEqual(body.get_data(), b"hi")
            session.abort()

    def test_every_known_method_has_its_finish(self):
        found, lacking = 0, []
        for namespace, version in (
            ("Gio", "2.0"),
            ("GdkPixbuf", "2.0"),
            ("Gdk", "4.0"),
            ("Gtk", "4.0"),
            ("Soup", "3.0"),
        ):
            try:
                gi.require_version(namespace, version)
            except ValueError:
                continue
            importlib.import_module(f"gi.repository.{namespace}")
            for info in gi.Repository.get_default().get_infos(namespace):
                for function in info.get_methods() if hasattr(info, "get_methods") else [info]:
                    if not isinstance(function, calls.FunctionInfo) or not takes_callback(function):
                        continue
                    found += 1
                    try:
                        self.assertTrue(calls._get_signature(function).finish)
                    except TypeError:
                        lacking.append(function.get_symbol())

        # These take a callback in order to make a result for it.
        makers = ("g_task_", "g_simple_async_")
        self.assertEqual([name for name in lacking if not name.startswith(makers)], [])
        self.assertGreater(found, 100)


def takes_callback(function):
    return any(map(calls._is_ready_callback, function.get_arguments()))


support.main()
