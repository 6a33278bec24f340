# SPDX-License-Identifier: LGPL-2.1-or-later
"""HTTP's GET, on a Weft.Stream.

libsoup would do this through Weft.call(), but some of its releases take a reply that stops between
two chunks for a whole one, and give no way to tell.
"""

import email
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.utils import collapse_rfc2231_value
from gettext import gettext as _
from string import punctuation
from urllib.parse import quote, unquote, urljoin, urlsplit

from gi.repository import Gio, GLib, Weft

PORTS = {"http": 80, "https": 443}
REDIRECTS = {301, 302, 303, 307, 308}
MAX_REDIRECTS = 10
MAX_HEAD = 256 * 1024
READ_SIZE = 256 * 1024
TIMEOUT = 30  # seconds of silence


class DownloadError(Exception):
    pass


def understand(pattern: str, text: str) -> str:
    if match := re.fullmatch(pattern, text.strip(), re.ASCII | re.IGNORECASE):
        return match[1]
    raise DownloadError(_("The server's reply is not valid"))


class Reply:
    def __init__(self, url: str, stream: Weft.Stream) -> None:
        self.url, self.stream = url, stream

    async def read_head(self) -> None:
        head, self.status = "", 100
        while self.status < 200:
            start = len(head)
            while line := await self.read_line():
                head += line + "\n"
                if len(head) > MAX_HEAD:
                    raise DownloadError(_("The server's reply is not valid"))
            first, _newline, fields = head[start:].partition("\n")
            self.status = int(understand(r"HTTP/1\.\d (\d{3})\b.*", first))

        self.headers = email.message_from_string(fields)
        self.chunked = understand("(chunked|)", self.headers.get("Transfer-Encoding", "")) != ""
        lengths = ",".join(self.headers.get_all("Content-Length", []))
        known = lengths and not self.chunked
        self.length = int(understand(r"(\d{1,18})(?:\s*,\s*\1)*", lengths)) if known else None

    def suggest_name(self) -> str:
        """The server chooses it, so it is not fit to use as it is."""
        with suppress(ValueError, TypeError):
            parameters = dict(self.headers.get_params([], "Content-Disposition"))
            if name := collapse_rfc2231_value(parameters.get("filename", "")):
                return name
        return unquote(urlsplit(self.url).path.rpartition("/")[2])

    async def read_body(self) -> AsyncIterator[bytes]:
        if self.chunked:
            while size := int(understand(r"([\da-f]+)\s*(?:;.*)?", await self.read_line()), 16):
                while size > 0:
                    yield (data := await self.read_some(size))
                    size -= len(data)
                understand("()", await self.read_line())
        elif self.length is not None:
            size = self.length
            while size > 0:
                yield (data := await self.read_some(size))
                size -= len(data)
        else:
            while data := await Weft.timeout(self.stream.read(READ_SIZE), TIMEOUT):
                yield data

    async def read_some(self, size: int) -> bytes:
        if data := await Weft.timeout(self.stream.read(min(size, READ_SIZE)), TIMEOUT):
            return data
        raise DownloadError(_("The connection ended before the file did"))

    async def read_line(self) -> str:
        line = await Weft.timeout(self.stream.read_until(b"\n"), TIMEOUT)
        if not line.endswith(b"\n"):
            raise DownloadError(_("The connection ended before the file did"))
        return line.rstrip(b"\r\n").decode(errors="replace")


def prepare(base: str, link: str) -> tuple[str, Gio.NetworkAddress, str]:
    """Gives the URL that a link leads to, its server, and the request for it."""
    with suppress(ValueError):
        parts = urlsplit(urljoin(base, link))
        if parts.scheme in PORTS and parts.hostname and parts.netloc.isprintable():
            port = parts.port or PORTS[parts.scheme]
            server = Gio.NetworkAddress(hostname=parts.hostname, port=port, scheme=parts.scheme)
            host = parts.netloc.rpartition("@")[2].encode("idna").decode()
            target = (parts.path or "/") + (parts.query and f"?{parts.query}")
            request = (
                f"GET {quote(target, punctuation)} HTTP/1.1\r\nHost: {host}\r\n"
                "User-Agent: weft-downloads\r\nAccept-Encoding: identity\r\n"
                "Connection: close\r\n\r\n"
            )
            return parts.geturl(), server, request
    raise DownloadError(_("The address must start with http:// or https:// and name a server"))


@asynccontextmanager
async def get(link: str) -> AsyncIterator[Reply]:
    url = ""
    for _attempt in range(MAX_REDIRECTS + 1):
        url, server, request = prepare(url, link)
        client = Gio.SocketClient(tls=server.get_scheme() == "https")
        stream = await Weft.timeout(Weft.connect_future(server, client), TIMEOUT)
        try:
            await Weft.timeout(stream.write_string(request), TIMEOUT)
            reply = Reply(url, stream)
            await reply.read_head()
            if reply.status == 200:
                yield reply
                return
        finally:
            # By now the server may be gone, and have said all that it had to.
            with suppress(GLib.Error):
                await stream.close()

        if reply.status not in REDIRECTS or not (link := reply.headers.get("Location", "")):
            raise DownloadError(_("The server answered with status %d") % reply.status)
    raise DownloadError(_("The server redirected too many times"))
