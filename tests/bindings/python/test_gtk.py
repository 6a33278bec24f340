# SPDX-License-Identifier: LGPL-2.1-or-later
"""An asyncio library that knows nothing of GLib, inside a running GTK application."""

import asyncio
import http.server
import importlib.util
import threading
import unittest

import gi
import support

gi.require_version("Gtk", "4.0")
from gi.repository import Gio, Gtk, Weft


class Application(unittest.TestCase):
    @unittest.skipUnless(importlib.util.find_spec("httpx"), "httpx is not installed")
    def test_httpx_fetches_while_the_window_draws(self):
        import httpx

        drawn, seen = threading.Event(), []

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                # It answers only after frames that the window drew during the request.
                for _ in range(3):
                    drawn.clear()
                    drawn.wait(support.PATIENCE)
                self.send_response(200)
                self.end_headers()
                self.wfile.write(self.path.encode())

            def log_message(self, *args):
                pass

        server = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)

        async def fetch(button):
            try:
                base = f"http://127.0.0.1:{server.server_port}"
                async with httpx.AsyncClient(
                    base_url=base, trust_env=False, timeout=support.PATIENCE / 2
                ) as client:
                    responses = await asyncio.gather(client.get("/one"), client.get("/two"))
                button.set_label(" ".join(response.text for response in responses))
                seen.append(button.get_label())
            finally:
                button.get_root().close()

        def activate(application):
            button = Gtk.Button(label="Fetch")
            button.add_tick_callback(lambda *args: drawn.set() or True)
            Weft.connect(button, "clicked", fetch, policy=Weft.SlotPolicy.DROP)
            Gtk.ApplicationWindow(application=application, child=button).present()
            button.emit("clicked")

        application = Gtk.Application(flags=Gio.ApplicationFlags.NON_UNIQUE)
        application.connect("activate", activate)
        Weft.install(application)
        self.assertEqual((application.run([]), seen), (0, ["/one /two"]))


support.main()
