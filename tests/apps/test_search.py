# SPDX-License-Identifier: LGPL-2.1-or-later
"""The live search, used with clicks and keys. Usage: test_search.py PROGRAM"""

import codecs
import os
import signal
import subprocess
import sys
from pathlib import Path

from gui import App, run_tests

PROGRAM = os.path.abspath(sys.argv[1])
PIECE = 64 * 1024  # how much the program reads at once


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())


def write_endless(folder):
    """A text file that takes minutes to search, and next to no room on the disk."""
    with open(folder / "z-endless.txt", "w") as file:
        file.write("text\n" * PIECE)
        file.truncate(2**40)


def open_files(app, folder):
    paths = map(os.path.realpath, Path(f"/proc/{app.process.pid}/fd").iterdir())
    return [path for path in paths if path.startswith(f"{folder}/")]


def search(app, query):
    app.click(id="query")
    app.key("ctrl+a")
    app.type(query)


def hits(app):
    """The place and the line of each row."""
    texts = [label.text for view in app.all(id="list") for label in view.all(type="GtkLabel")]
    return list(zip(texts[::2], texts[1::2], strict=True))


def expect(app, wanted, summary=""):
    app.wait(
        lambda: (
            hits(app) == wanted
            and not app.all(id="stop")
            and app.all(id="summary", text=lambda text: text.endswith(summary))
        ),
        wanted,
    )


def test_hits_follow_the_query(folder):
    write(folder, {"a.txt": "one\n\t a Cat sat\ncat and cat", "sub/b.txt": "dog\ncatalogue\n"})
    with App([PROGRAM], cwd=folder) as app:
        app.find(text="Type to Search")
        search(app, "cat")
        lower = [("a.txt:3", "cat and cat"), ("sub/b.txt:2", "catalogue")]
        expect(app, [("a.txt:2", "a Cat sat"), *lower], "3 lines found · 2 files searched")
        app.click(id="match_case")
        expect(app, lower)
        app.key("ctrl+f", "End", "a")
        expect(app, lower[1:], "1 line found · 2 files searched")
        app.key("x")
        app.find(text="No Results")

        write(folder, {"c.txt": "catax"})
        app.key("F5")
        expect(app, [("c.txt:1", "catax")])
        app.key("ctrl+a", "BackSpace")
        app.find(text="Type to Search")
        assert hits(app) == []


def test_typing_supersedes_a_search_five_times(folder):
    words = ["a", "ab", "abc", "abcd", "abcde", "abcdef"]
    write(folder, {"words.txt": "\n".join(words)})
    write_endless(folder)
    with App([PROGRAM, folder]) as app:
        app.click(id="query")
        for index, word in enumerate(words):
            app.type(word[-1])
            wanted = words[index:]
            app.wait(lambda wanted=wanted: [line for _, line in hits(app)] == wanted, word)
            app.find(id="stop")
            assert len(open_files(app, folder)) <= 1

        app.click(id="stop")
        expect(app, [("words.txt:6", "abcdef")], "stopped")
        assert open_files(app, folder) == []


def test_query_and_hits_are_plain_text(folder):
    line = r"<b>x</b> &amp; a.*[(\d)]+$ %d $& -/"
    write(folder, {"<i>&.txt": f"{line}\nabc 1\nend\x1b[0m\x01 &"})
    with App([PROGRAM, folder]) as app:
        for query in "<b>", "&amp;", r"a.*[(\d)]+$ %d $& -/":
            search(app, "nothing")
            app.find(text="No Results")
            search(app, query)
            expect(app, [("<i>&.txt:1", line)])
        search(app, "end")
        expect(app, [("<i>&.txt:3", "end [0m  &")])


def test_text_is_found_however_it_was_saved(folder):
    text = "first\nCafé au lait\nlast\n"
    files = {
        "bom": codecs.BOM_UTF8 + "Café au lait".encode(),
        "cr": text.replace("\n", "\r"),
        "crlf": text.replace("\n", "\r\n"),
        "damaged": b"\xff\n" + "Café au lait".encode(),
        "latin-1": text.encode("latin-1"),
        "utf-16be": codecs.BOM_UTF16_BE + text.encode("utf-16be"),
        "utf-16le": codecs.BOM_UTF16_LE + text.encode("utf-16le") + b"?",
    }
    write(folder, files)
    with App([PROGRAM, folder]) as app:
        search(app, "CAFé")
        expect(app, [(f"{name}:{1 if name == 'bom' else 2}", "Café au lait") for name in files])


def test_piece_may_end_anywhere(folder):
    line = "a\N{GRINNING FACE}é needle, and on"
    wanted = []
    for encoding, unit in ("utf-8-sig", 1), ("utf-16", 2):
        for shift in range(30):
            name = f"{encoding}-{shift:02}"
            write(folder, {name: f"{'.' * (PIECE // unit - shift)}\r\n{line}\r\n".encode(encoding)})
            wanted.append((f"{name}:2", line))
    with App([PROGRAM, folder]) as app:
        search(app, "needle")
        app.find(id="summary", text="60 lines found · 60 files searched")
        seen = set()

        def scroll():
            seen.update(hits(app))
            app.click(id="list", button=5, repeat=3)
            return len(seen) >= len(wanted)

        app.wait(scroll)
    assert seen == set(wanted), seen ^ set(wanted)


def test_awkward_files_do_not_stop_it(folder):
    write(
        folder,
        {
            ".hidden": "needle",
            "binary": b"\x7fELF\0needle",
            "empty": "",
            "long": "x" * 20_000_000 + "needle" + "y" * 200_000 + "needle\nneedle",
            "locked": "needle",
            "shut/in": "needle",
            "two\nlines": "needle",
            os.fsdecode(b"\xff/\xfe"): "needle",
        },
    )
    os.truncate(folder / "binary", 2**40)
    os.mkfifo(folder / "pipe")
    (folder / "loop").symlink_to(".")
    (folder / "broken").symlink_to("nowhere")
    (folder / "locked").chmod(0)
    (folder / "shut").chmod(0)

    # Root reads anything, unless it gives that up.
    plain_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    with App([*(plain_user if os.getuid() == 0 else []), PROGRAM, folder]) as app:
        search(app, "needle")
        wanted = [
            ("long:1", "…" + "x" * 30 + "needle" + "y" * 200),
            ("long:2", "needle"),
            ("two\nlines:1", "needle"),
            ("\ufffd/\ufffd:1", "needle"),
        ]
        expect(app, wanted, "5 files searched · 2 unreadable")


def test_long_list_waits_for_scrolling(folder):
    write(folder, {"many": "hit\n" * 1_000_000})
    with App([PROGRAM, folder]) as app:
        search(app, "hit")
        app.find(id="summary", text="1,000 lines found · 0 files searched · scroll for more")
        app.click(text="many:1")
        app.key("End")
        app.find(id="summary", text="2,000 lines found · 0 files searched · scroll for more")
        app.key("Escape")
        app.find(id="summary", text="2,000 lines found · 0 files searched · stopped")


def test_missing_folder_is_explained_and_can_be_retried(scratch):
    folder = scratch / "<b>later"
    with App([PROGRAM, folder]) as app:
        search(app, "cat")
        app.find(text="Cannot Open the Folder")
        app.find(text=lambda text: "<b>later" in text and "No such file" in text)
        write(folder, {"a": "cat"})
        app.click(text="Retry")
        expect(app, [("a:1", "cat")])


def test_chosen_folder_is_searched(scratch):
    write(scratch, {"one/a": "cat", "two/b": "cat"})
    with App([PROGRAM, scratch / "one"], env={"HOME": str(scratch / "two")}) as app:
        search(app, "cat")
        expect(app, [("a:1", "cat")])
        app.key("ctrl+o")
        app.focus(type="GtkFileChooserDialog")
        app.choose_home(leaving="one")
        expect(app, [("b:1", "cat")])


def test_hit_opens_its_file(scratch):
    write(
        scratch,
        {
            "files/a $(b).txt": "cat",
            "applications/copy.desktop": (
                f"[Desktop Entry]\nType=Application\nName=Copy\nExec=cp %f {scratch}/opened\n"
            ),
            "mimeapps.list": "[Default Applications]\ntext/plain=copy.desktop\n",
        },
    )
    homes = {"XDG_DATA_HOME": str(scratch), "XDG_CONFIG_HOME": str(scratch)}
    with App([PROGRAM, scratch / "files"], env=homes) as app:
        search(app, "cat")
        app.click(text="a $(b).txt:1")
        app.key("Return")
        app.wait(
            lambda: (scratch / "opened").exists() and (scratch / "opened").read_text() == "cat"
        )


def test_every_way_of_quitting_is_clean(folder):
    write_endless(folder)
    for way in (
        lambda app: app.quit(),
        lambda app: app.key("ctrl+q"),
        lambda app: app.process.send_signal(signal.SIGTERM),
        lambda app: app.process.send_signal(signal.SIGINT),
    ):
        with App([PROGRAM, folder]) as app:
            search(app, "cat")
            app.wait(lambda: open_files(app, folder))
            way(app)
            app.wait_exit()


def test_closing_mid_search_100_times_leaves_nothing(folder):
    write_endless(folder)
    here = Path(__file__).resolve().parent
    outcome = subprocess.run(
        ["gjs", "-m", here / "close-search.js", folder],
        env=os.environ | {"WEFT_UI_DIR": str(here.parents[1] / "data/ui")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (outcome.returncode, outcome.stdout, outcome.stderr) == (0, "freed\n", ""), outcome


run_tests(globals())
