# SPDX-License-Identifier: LGPL-2.1-or-later
"""The gallery, driven by mouse and keyboard. Usage: test_gallery.py WEFT-GALLERY"""

import os
import signal
import struct
import sys
import time
import zlib

from gui import App, run_tests

GALLERY = sys.argv[1]
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
WARNING = "dialog-warning-symbolic"


def png(color, size=200):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", size, size, 8, 2, 0, 0, 0)
    pixels = zlib.compress((b"\0" + bytes(color) * size) * size, 1)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )


def write(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)
    return folder


def write_colors(folder):
    return write(
        folder, {"1-red.png": png(RED), "2-green.png": png(GREEN), "3-blue.png": png(BLUE)}
    )


def write_slow(folder, count=40):
    """Pictures that take long enough for a test to act while they load."""
    write(folder, {"00.png": png(RED, 6000)})
    for number in range(1, count):
        os.link(folder / "00.png", folder / f"{number:02}.png")
    return folder


def tile(app, name):
    return app.find(id="name", text=name).ancestor(type="GalleryTile")


def wait_for_thumbnail(app, name, color):
    app.wait(lambda: app.pixel(tile(app, name), down=0.4) == color, f"the thumbnail of {name}")


def wait_for_picture(app, color):
    app.wait(lambda: app.pixel(app.find(id="viewer")) == color, f"a picture in {color}")


def test_shows_files_as_users_keep_them(folder):
    latin1 = os.fsdecode(b"caf\xe9.png")
    names = ["UPPER.PNG", "<b>a&b_c.png", latin1, "deep/er/nested.png", "misnamed.jpg"]
    ignored = ["notes.txt", ".hidden/a.png", "._resource.png", "png"]
    write(folder, dict.fromkeys(names + ignored, png(GREEN)))
    (folder / "deep/er/loop").symlink_to(folder)
    (folder / "self").symlink_to("self")
    (folder / "folder.png").mkdir()

    with App([GALLERY, folder]) as app:
        app.find(text="5 pictures")
        for name in ["UPPER.PNG", "<b>a&b_c.png", "caf\ufffd.png", "nested.png", "misnamed.jpg"]:
            wait_for_thumbnail(app, name, GREEN)
        app.wait_gone(id="activity")
        assert len(app.all(type="GalleryTile")) == 5


def test_bad_files_get_error_tiles_and_the_rest_go_on(folder):
    write(folder, {"cut.png": png(RED)[:200], "empty.png": b"", "junk.jpg": b"\1\2junk"})
    write(folder, {"z-good.png": png(BLUE)})
    (folder / "dangling.png").symlink_to("nowhere")
    (folder / "unreadable.png").symlink_to("unreadable.png")
    os.mkfifo(folder / "pipe.png")

    with App([GALLERY, folder]) as app:
        wait_for_thumbnail(app, "z-good.png", BLUE)
        app.wait(lambda: len(app.all(icon_name=WARNING, tooltip_text=bool)) == 6, "six errors")
        assert tile(app, "empty.png").all(tooltip_text="The file is empty")

        app.click(tile(app, "empty.png"))
        app.find(text="Cannot Show the Picture")
        app.find(id="message", text="The file is empty")
        write(folder, {"empty.png": png(GREEN)})
        app.key("alt+r")
        wait_for_picture(app, GREEN)


def test_typing_searches(folder):
    write(write_colors(folder), {"Holiday/sea.png": png(BLUE)})
    with App([GALLERY, folder]) as app:
        app.focus(text="4 pictures")
        app.type("GREEN")
        app.find(text="1 of 4 pictures")
        app.wait(lambda: app.texts(id="name") == ["2-green.png"])
        wait_for_thumbnail(app, "2-green.png", GREEN)

        app.type("x")
        app.find(text="No Results")
        app.key("Escape")
        app.find(text="4 pictures")

        app.key("ctrl+f")
        app.type("holi")
        app.wait(lambda: app.texts(id="name") == ["sea.png"])


def test_full_size_view_steps_by_key_and_button(folder):
    with App([GALLERY, write_colors(folder)]) as app:
        app.click(tile(app, "1-red.png"))
        wait_for_picture(app, RED)
        app.key("Left", "Right", "Right", "Right")
        app.find(id="subtitle", text="3-blue.png")
        wait_for_picture(app, BLUE)
        app.click(id="previous")
        wait_for_picture(app, GREEN)

        app.key("Escape")
        app.find(id="subtitle", text=str(folder))
        app.key("Return")
        wait_for_picture(app, GREEN)
        app.click(id="back")
        app.wait_gone(id="viewer")


def test_keyboard_alone_opens_a_picture(folder):
    with App([GALLERY, write_colors(folder)]) as app:
        app.focus(text="3 pictures")
        wait_for_thumbnail(app, "3-blue.png", BLUE)
        app.key("End", "Return")
        wait_for_picture(app, BLUE)


def test_recycled_tiles_show_their_own_pictures(folder):
    write(folder, {f"{n:04}.png": png(RED if n < 1200 else BLUE, 32) for n in range(1230)})
    with App([GALLERY, folder]) as app:
        app.find(text="1230 pictures")
        wait_for_thumbnail(app, "0000.png", RED)
        app.click(id="grid", button=5, repeat=20)
        app.wait_gone(id="name", text="0000.png")
        app.key("End")
        for name in ("1220.png", "1224.png", "1229.png"):
            wait_for_thumbnail(app, name, BLUE)


def test_stop_button_cancels_and_reload_resumes(folder):
    with App([GALLERY, write_slow(folder)]) as app:
        app.find(text="40 pictures")
        app.find(id="progress")
        app.click(id="stop")
        app.wait_gone(id="activity")
        assert app.all(id="icon", icon_name="process-stop-symbolic")

        app.key("F5")
        app.find(id="activity")
        wait_for_thumbnail(app, "00.png", RED)


def test_blocking_switch_shows_the_same_pictures(folder):
    with App([GALLERY, write(write_colors(folder), {"empty.png": b""})]) as app:
        wait_for_thumbnail(app, "1-red.png", RED)
        write(folder, {"1-red.png": png(BLUE)})
        app.click(id="blocking")
        app.find(id="blocking", active=True)
        wait_for_thumbnail(app, "1-red.png", BLUE)
        app.find(icon_name=WARNING)


def test_chooser_opens_another_folder(folder):
    first = write(folder / "first", {"one.png": png(RED)})
    second = write_colors(folder / "second")
    with App([GALLERY, first], env={"HOME": str(second)}) as app:
        app.click(id="open")
        chooser = app.focus(title="Open Folder")
        assert not app.find(id="open").sensitive
        app.key("Escape")
        app.find(id="open", sensitive=True)
        app.find(text="1 picture")

        app.focus(id="open")
        app.key("ctrl+o")
        app.focus(title="Open Folder")
        app.choose_home(leaving="first")
        app.find(text="3 pictures")
        app.wait_gone(type=chooser.type)


def test_missing_folder_can_be_retried(folder):
    with App([GALLERY, folder / "<later>"]) as app:
        app.find(text="Cannot Open the Folder")
        app.find(id="message", text=lambda text: "<later>" in text)
        (folder / "<later>").mkdir()
        app.click(label="_Retry")
        app.find(text="No Pictures")


def test_default_folder_is_one_with_pictures(folder):
    write(folder, {"share/backgrounds/readme.txt": b"", "share/wallpapers/sky.png": png(BLUE)})
    (folder / "share/mime").symlink_to("/usr/share/mime")
    (folder / "share/icons").symlink_to("/usr/share/icons")
    with App([GALLERY], env={"XDG_DATA_DIRS": str(folder / "share")}) as app:
        wait_for_thumbnail(app, "sky.png", BLUE)


def test_every_way_to_quit_is_clean_mid_load(folder):
    write_slow(folder)
    ways = [
        lambda app: app.click(type="GtkButton", classes=lambda names: "close" in names),
        lambda app: app.key("ctrl+q"),
        lambda app: app.process.send_signal(signal.SIGTERM),
        lambda app: app.process.send_signal(signal.SIGINT),
    ]
    for number, way in enumerate(ways * 2):
        with App([GALLERY, folder]) as app:
            app.focus(id="progress")
            time.sleep(0.02 * number)
            way(app)
            app.wait_exit()


def test_inspector_closes_with_the_window(folder):
    with App([GALLERY, write_colors(folder)]) as app:
        app.click(id="inspect")
        app.find(title="Task Inspector")
        app.close(app.find(type="GalleryWindow"))
        app.wait_exit()


run_tests(globals())
