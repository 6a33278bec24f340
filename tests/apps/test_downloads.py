# SPDX-License-Identifier: LGPL-2.1-or-later
"""The download manager, used with clicks and keys. Usage: test_downloads.py PROGRAM"""

import gzip
import os
import resource
import signal
import sys

from gui import App, run_tests
from web import BODY, Held, Server, reply

PROGRAM = os.path.abspath(sys.argv[1])


def start(folder, *arguments, **options):
    return App([PROGRAM, "--folder", folder, *arguments], **options)


def rows(app):
    """Each row's title and status."""
    return [
        (row.all(id="title")[0].text, row.all(id="status")[0].text)
        for row in app.all(type="DownloadsRow")
    ]


def wait_until_idle(app, count):
    app.wait(lambda: len(rows(app)) == count and not app.all(tooltip_text="Cancel"), "the end")
    return rows(app)


def wait_until_halfway(app, count=1):
    app.wait(lambda: len(app.all(id="progress", fraction=0.5)) == count, f"{count} at one half")


def click_row(app, title):
    row = app.find(id="title", text=lambda text: text.endswith(title)).ancestor(type="DownloadsRow")
    app.click(row.all(id="button")[0])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_typed_address_is_saved_only_when_whole(folder):
    held = Held()
    with Server() as server, start(folder) as app:
        app.click(id="address")
        app.type(f" {server.add('/a.bin', held)} ")
        app.key("Return")
        wait_until_halfway(app)
        assert rows(app)[0][1].replace("\xa0", " ") == "51.2 kB of 102.4 kB"
        app.find(text="1 download left")
        assert not (folder / "a.bin").exists()

        held.released.set()
        assert wait_until_idle(app, 1) == [("a.bin", f"Saved in {folder}")]
        assert contents(folder) == {"a.bin": BODY}

        app.click(id="clear")
        app.find(text="No Downloads")
        assert contents(folder) == {"a.bin": BODY}


def test_limit_holds_downloads_back_and_can_be_raised(folder):
    held = [Held() for _ in range(6)]
    with Server() as server:
        urls = [server.add(f"/{index}.bin", each) for index, each in enumerate(held)]
        with start(folder, *urls) as app:
            wait_until_halfway(app, 3)
            app.find(text="6 downloads left")
            assert [status for _, status in rows(app)[3:]] == ["Waiting"] * 3
            assert [each.asked.is_set() for each in held] == [True] * 3 + [False] * 3

            click_row(app, "3.bin")
            app.find(text="Cancelled")
            app.click(app.find(id="limit").all(type="GtkText")[0])
            app.key("Up")
            wait_until_halfway(app, 4)
            assert [each.asked.is_set() for each in held[3:]] == [False, True, False]

            held[0].released.set()
            app.wait(held[5].asked.is_set)
            app.click(id="clear")
            app.wait(lambda: len(rows(app)) == 4)
    assert contents(folder) == {"0.bin": BODY}


def test_cancel_hangs_up_and_retry_starts_again(folder):
    held = Held()
    with Server() as server, start(folder, server.add("/a.bin", held)) as app:
        wait_until_halfway(app)
        app.click(tooltip_text="Cancel")
        assert wait_until_idle(app, 1) == [("a.bin", "Cancelled")]
        app.wait(held.dropped.is_set)
        assert contents(folder) == {}

        held.released.set()
        app.key("space")
        app.find(text=f"Saved in {folder}")
        assert contents(folder) == {"a.bin": BODY}


def test_failed_download_leaves_the_old_file_and_can_be_retried(folder):
    (folder / "a.bin").write_bytes(b"mine")
    with Server() as server, start(folder, server.add("/a.bin", reply()[:-1])) as app:
        app.find(id="status", classes="error")
        assert contents(folder) == {"a.bin": b"mine"}

        server.add("/a.bin", reply())
        app.click(tooltip_text="Retry")
        app.find(text="a (2).bin")
        assert contents(folder) == {"a.bin": b"mine", "a (2).bin": BODY}


def test_reply_that_is_cut_anywhere_fails(folder):
    chunks = b"3\r\nabc\r\n10\r\n0\r\n\r\n" + b"x" * 11 + b"\r\n0\r\n\r\n"
    chunked = reply(b"", "Transfer-Encoding: chunked", length=False)
    cuts = [chunked + chunks[:size] for size in range(len(chunks) - len(b"\r\n"))]
    cuts += [b"", reply()[:20], reply()[: -len(BODY)], reply()[:-1]]
    with Server() as server:
        urls = [server.add(f"/cut-{index}", cut) for index, cut in enumerate(cuts)]
        urls += [server.add("/whole", chunked + chunks), server.add("/no", chunked + b"0\r\n\r\n")]
        with start(folder, *urls) as app:
            wait_until_idle(app, len(urls))
            saved = contents(folder)
            assert saved == {"whole": b"abc0\r\n\r\n" + b"x" * 11, "no": b""}, list(saved)
            assert len(app.all(id="status", classes="error")) == len(cuts)


def test_file_is_saved_as_it_was_sent(folder):
    packed = gzip.compress(BODY)
    with Server() as server:
        urls = [
            server.add("/a.tar.gz", reply(packed, "Content-Encoding: gzip")),
            server.add("/empty", b"HTTP/1.1 103 Early Hints\r\nLink: <a>\r\n\r\n" + reply(b"")),
            server.add("/a%20%C3%A9?q=%26", reply()).replace("%20%C3%A9", " é"),
            server.add("/unsized", reply(BODY * 30, length=False)),
        ]
        with start(folder, *urls) as app:
            wait_until_idle(app, 4)
    assert contents(folder) == {"a.tar.gz": packed, "empty": b"", "a é": BODY, "unsized": BODY * 30}


def test_names_from_the_server_stay_in_the_folder_and_stay_text(scratch):
    folder = scratch / "target"
    folder.mkdir()
    suggestions = {
        'filename="../up.txt"': "up.txt",
        f'filename="{scratch}/absolute.txt"': "absolute.txt",
        'filename="..\\\\back.txt"': "back.txt",
        'filename=".profile"': "profile",
        'filename=".."': "download",
        'filename="<b>bold &amp; %s {0}_x.txt"': "<b>bold &amp; %s {0}_x.txt",
        "filename*=UTF-8''..%2F%D0%B0%20%D0%B1.txt": "\u0430 \u0431.txt",
        "filename*=UTF-8''two%0Alines%E2%80%AEgpj.exe": "twolinesgpj.exe",
        "filename*=UTF-8''%FF.txt": "\ufffd.txt",
        "filename=plain; filename*=UTF-8''better": "better",
        'filename=""': "from-url",
        f"filename*=UTF-8''{'%D1%8F' * 300}.txt": "я" * 118 + ".txt",
    }
    with Server() as server:
        urls = [
            server.add(f"/{index}/from-url", reply(b"x", f"Content-Disposition: attachment; {it}"))
            for index, it in enumerate(suggestions)
        ]
        moved = f"Location: {server.add('/..%2Fmoved.txt', reply(b'x'))}"
        urls += [
            server.add("/..%2F..%2Fencoded%00.txt?a=b/c", reply(b"x")),
            server.add("/latin-%E9.txt", reply(b"x")),
            server.add("/redirect", reply(b"", moved, status="302 Found")),
        ]
        names = [*suggestions.values(), "encoded.txt", "latin-\ufffd.txt", "moved.txt"]
        with start(folder, *urls) as app:
            assert [title for title, _ in wait_until_idle(app, len(urls))] == names, rows(app)
    assert contents(folder) == dict.fromkeys(names, b"x")
    assert list(scratch.iterdir()) == [folder]


def test_taken_names_are_left_alone(scratch):
    folder = scratch / "target"
    (folder / "a (2).tar.gz").mkdir(parents=True)
    (folder / "a.tar.gz").symlink_to(scratch / "outside")
    held = Held()
    with Server() as server, start(folder, *[server.add("/a.tar.gz", held)] * 2) as app:
        wait_until_halfway(app, 2)
        (folder / "a (3).tar.gz").write_bytes(b"made meanwhile")
        held.released.set()
        titles = sorted(title for title, _ in wait_until_idle(app, 2))
    assert titles == ["a (4).tar.gz", "a (5).tar.gz"]
    assert [(folder / title).read_bytes() for title in titles] == [BODY, BODY]
    assert (folder / "a (3).tar.gz").read_bytes() == b"made meanwhile"
    assert list(scratch.iterdir()) == [folder]


def test_bad_addresses_and_replies_are_explained(scratch):
    folder, local = scratch / "target", scratch / "local.txt"
    folder.mkdir()
    local.write_text("local")
    with Server() as server:
        urls = [
            "<b>words</b>",
            os.fsdecode(b"\xff"),
            "http://",
            local.as_uri(),
            server.add("/busy", reply(b"later", status="429 <b>\xff")),
            server.add("/part", reply(b"part", status="206 Partial Content")),
            server.add("/noise", b"SSH-2.0\r\n\r\n"),
            server.add("/lengths", reply(b"abc", "Content-Length: 2")),
            server.add("/negative", reply(b"abc", "Content-Length: -1", length=False)),
            server.add("/chunk", reply(b"1\r\nab\r\n0\r\n\r\n", "Transfer-Encoding: chunked")),
            server.add("/coding", reply(b"abc", "Transfer-Encoding: gzip")),
            server.add("/head", reply(b"abc", *["Filler: " + "x" * 1000] * 300)),
            server.add("/nowhere", reply(b"", "Location: http://[", status="302 Found")),
            server.add("/loop", reply(b"", "Location: /loop", status="302 Found")),
            server.add("/file", reply(b"", f"Location: {local.as_uri()}", status="302 Found")),
        ]
        with start(folder, *urls) as app:
            shown = wait_until_idle(app, len(urls))
            assert len(app.all(id="status", classes="error")) == len(urls), shown
    assert shown[0][0] == "<b>words</b>"
    assert all("must start with http://" in status for _, status in shown[:4])
    assert shown[4][1] == "The server answered with status 429"
    assert contents(folder) == {}


def test_missing_folder_is_explained(scratch):
    folder = scratch / os.fsdecode(b"not \xff yet")
    with Server() as server, start(folder, server.add("/a.bin", reply())) as app:
        app.find(text="Cannot save the file: No such file or directory")
        folder.mkdir()
        app.click(tooltip_text="Retry")
        app.find(text=f"Saved in {scratch}/not \ufffd yet")
    assert contents(folder) == {"a.bin": BODY}


def test_failed_write_leaves_nothing(folder):
    size = 20 * len(BODY)
    with Server() as server, start(folder) as app:
        app.click(id="address")
        resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (size - 1, size - 1))
        app.type(server.add("/a.bin", reply(BODY * 20)))
        app.key("Return")
        app.find(text="Cannot save the file: File too large")
    assert contents(folder) == {}


def test_chosen_folder_gets_the_next_download(scratch):
    first, chosen = scratch / "first", scratch / "chosen"
    first.mkdir()
    chosen.mkdir()
    with Server() as server, start(first, env={"HOME": str(chosen)}) as app:
        app.click(id="choose")
        app.focus(type="GtkFileChooserDialog")
        app.find(id="choose", sensitive=False)
        app.choose_home(leaving="first")
        app.find(id="subtitle", text=str(chosen))

        app.click(id="address")
        app.type(server.add("/a.bin", reply()))
        app.click(id="download")
        app.find(text=f"Saved in {chosen}")
    assert contents(chosen) == {"a.bin": BODY}


def test_demo_fails_once_and_cleans_up(folder):
    with start(folder, env={"TMPDIR": str(folder)}) as app:
        app.click(id="demo")
        app.click(tooltip_text="Retry")
        app.wait(lambda: list(folder.glob("weft-demo-*/flaky-mirror.tar.gz")))
        app.click(id="inspect")
        app.find(text=lambda text: "run_demo" in text)
    assert list(folder.iterdir()) == []


def test_every_way_of_quitting_cleans_up(folder):
    for way in (
        lambda app: app.quit(),
        lambda app: app.key("ctrl+q"),
        lambda app: app.process.send_signal(signal.SIGTERM),
        lambda app: app.process.send_signal(signal.SIGINT),
    ):
        with Server() as server, start(folder, *[server.add("/a.bin", Held())] * 5) as app:
            wait_until_halfway(app, 3)
            app.focus(id="address")
            way(app)
            app.wait_exit()
        assert contents(folder) == {}


run_tests(globals())
