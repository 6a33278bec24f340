# SPDX-License-Identifier: LGPL-2.1-or-later
"""A web server on the loopback interface that sends exactly the bytes it is given."""

import socketserver
import threading

BODY = bytes(range(256)) * 400


def reply(body=BODY, *headers, status="200 OK", length=True):
    """Each character of a header stands for one byte."""
    lines = [f"HTTP/1.1 {status}", "Connection: close", *headers]
    if length:
        lines.append(f"Content-Length: {len(body)}")
    return "\r\n".join([*lines, "", ""]).encode("latin-1") + body


class Held:
    """A reply that stops halfway through its body until it is released."""

    def __init__(self):
        self.asked = threading.Event()
        self.released = threading.Event()
        self.dropped = threading.Event()

    def __call__(self, connection):
        whole, rest = reply(), len(BODY) // 2
        self.asked.set()
        connection.sendall(whole[:-rest])
        connection.settimeout(0.02)
        while not self.released.is_set():
            try:
                if not connection.recv(1):
                    raise ConnectionResetError
            except TimeoutError:
                pass
            except ConnectionError:
                self.dropped.set()
                return
        connection.settimeout(None)
        connection.sendall(whole[-rest:])


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        try:
            request = self.rfile.readline().split()
            while self.rfile.readline().strip():
                pass
            if request:
                missing = reply(b"", status="404 Not Found")
                answer = self.server.replies.get(request[1].decode(), missing)
                if callable(answer):
                    answer(self.request)
                else:
                    self.request.sendall(answer)
        except OSError:
            pass


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.scheme = "https" if tls else "http"
        self.replies = {}
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def add(self, path, answer):
        """Serves bytes, or calls a function with the socket, and gives the URL."""
        self.replies[path] = answer
        return f"{self.scheme}://127.0.0.1:{self.server_address[1]}{path}"

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()
