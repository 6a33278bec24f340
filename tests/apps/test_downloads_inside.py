# SPDX-License-Identifier: LGPL-2.1-or-later
"""The download manager's parts, in this process. Usage: test_downloads_inside.py SOURCE-ROOT"""

import asyncio
import errno
import gc
import logging
import os
import ssl
import subprocess
import sys
import unittest.mock

import gi
from gui import run_tests
from web import BODY, Held, Server, reply

os.environ["WEFT_UI_DIR"] = os.path.join(sys.argv[1], "data/ui")
sys.path.insert(0, os.path.join(sys.argv[1], "examples/downloads"))
gi.require_versions({"Gtk": "4.0", "Weft": "1", "WeftGtk": "1"})

import client
import names
from gi.repository import Gio, GLib, Gtk, Weft
from transfer import download
from window import Window

GLib.log_set_always_fatal(GLib.LogLevelFlags.LEVEL_CRITICAL | GLib.LogLevelFlags.LEVEL_WARNING)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.002)


async def close_mid_load(application, server, folder, turns):
    """Gives weak references to what the window was made of."""
    window = Window(application, folder)
    window.present()
    for path in "/held", "/quick", "/held", "/held", "/held":
        window.add_download(server.add(path, Held() if path == "/held" else reply()), folder)
    window.activate_action("win.demo")

    # The first rounds catch the downloads at each step of starting, and the rest in full flow.
    if turns < 50:
        for _ in range(turns):
            await asyncio.sleep(0)
    else:
        await until(lambda: window.rows.get_first_child().progress.get_fraction() > 0)

    parts = [window, window.queue, *window.rows]
    window.close()
    return [part.weak_ref() for part in parts]


def test_closing_mid_load_100_times_leaves_nothing(folder):
    application = Gtk.Application(flags=Gio.ApplicationFlags.NON_UNIQUE)
    application.register()

    def count_descriptors():
        return len(os.listdir("/proc/self/fd"))

    references = []

    def is_freed():
        gc.collect()
        return not any(reference() for reference in references)

    async def main(server):
        for turns in range(100):
            references.extend(await close_mid_load(application, server, folder, turns))
            await until(lambda: len(asyncio.all_tasks()) == 1)
            assert not list(folder.glob(".*"))
            if turns == 60:
                await until(is_freed)
                descriptors = count_descriptors()

        await until(is_freed)
        await until(lambda: count_descriptors() <= descriptors)

    with Server() as server, unittest.TestCase().assertNoLogs(level=logging.WARNING):
        Weft.run(main(server))
    assert all(path.read_bytes() == BODY for path in folder.iterdir())


def test_nothing_is_replaced_where_there_are_no_links(folder):
    (folder / "a.txt").write_text("old")
    (folder / ".part").write_text("new")
    with unittest.mock.patch("os.link", side_effect=OSError(errno.EPERM, "no links")):
        assert names.publish(folder / ".part", "a.txt") == folder / "a (2).txt"
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        "a.txt": "old",
        "a (2).txt": "new",
    }


def fetch(url, folder):
    try:
        return Weft.run(download(url, folder, lambda *progress: None))
    except GLib.Error as error:
        return error


def test_silent_server_times_out(folder):
    with Server() as server, unittest.mock.patch.object(client, "TIMEOUT", 0.2):
        assert isinstance(fetch(server.add("/a", Held()), folder), TimeoutError)
    assert list(folder.iterdir()) == []


def test_https_needs_a_trusted_certificate(folder):
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True, env={"PATH": os.environ["PATH"]})
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    with Server(context) as server:
        url = server.add("/a", reply())
        assert fetch(url, folder).matches(Gio.tls_error_quark(), Gio.TlsError.BAD_CERTIFICATE)
        Gio.TlsBackend.get_default().set_default_database(Gio.TlsFileDatabase.new(str(certificate)))
        assert fetch(url, folder) == folder / "a"
    assert (folder / "a").read_bytes() == BODY


if not Gio.TlsBackend.get_default().supports_tls():
    del test_https_needs_a_trusted_certificate

run_tests(globals())
