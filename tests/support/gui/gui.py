# SPDX-License-Identifier: LGPL-2.1-or-later
"""Drives a GTK program with real clicks and keys. Run it under `in-session --display`.

    with App([program, folder]) as app:
        app.click(id="search")
        app.type("cat")
        app.find(text="1 picture")

Input goes through the X server. What is on screen is read by probe.c, which is preloaded into the
program. Leaving the block closes the windows, and fails unless the program then exits with status 0
and has written nothing to stderr.

A query names a widget's `type`, `id` (from its UI file), `text`, `label`, `title`, `tooltip_text`,
`icon_name`, `active`, `fraction`, `sensitive`, `focused` or `classes`, each with a value or a
predicate. Only mapped widgets are seen.
"""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

PATIENCE = int(os.environ.get("GUI_PATIENCE", "60"))  # seconds; only a failing test waits it out


class Widget:
    """A widget as it was when the program was asked."""

    def __init__(self, fields, parent=None):
        self.fields = {key.replace("-", "_"): value for key, value in fields.items()}
        self.parent = parent
        self.children = [Widget(child, self) for child in self.fields.pop("children")]

    def __getattr__(self, name):
        return self.fields.get(name)

    def matches(self, query):
        return all(
            key in self.fields
            and (want(self.fields[key]) if callable(want) else self.fields[key] == want)
            for key, want in query.items()
        )

    def all(self, **query):
        """This widget and those inside it that match, in the tree's order."""
        found = [self] if self.matches(query) else []
        return found + [match for child in self.children for match in child.all(**query)]

    def ancestor(self, **query):
        return self if self.matches(query) else self.parent.ancestor(**query)


def xdotool(*arguments):
    subprocess.run(["xdotool", *map(str, arguments)], check=True, env=tool_environment())


def tool_environment():
    return {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}


class App:
    def __init__(self, command, env=None, **options):
        self.home = tempfile.TemporaryDirectory()
        self.log = Path(self.home.name, "stderr")
        self.socket, theirs = socket.socketpair()
        self.socket.settimeout(PATIENCE)
        self.answers = self.socket.makefile("rb")
        preload = f"{os.environ.get('LD_PRELOAD', '')} {os.environ['WEFT_PROBE']}".strip()
        environment = {
            **os.environ,
            **{f"XDG_{kind}_HOME": self.home.name for kind in ("CONFIG", "CACHE", "DATA")},
            "LD_PRELOAD": preload,
            "WEFT_PROBE_FD": str(theirs.fileno()),
            **(env or {}),
        }
        # Out of the way, so that nothing starts out under the pointer.
        xdotool("mousemove", 5000, 5000)
        with theirs, self.log.open("wb") as log:
            self.process = subprocess.Popen(
                command, env=environment, stderr=log, pass_fds=[theirs.fileno()], **options
            )

    def __enter__(self):
        return self

    def __exit__(self, kind, *details):
        try:
            if kind is None:
                self.quit()
            else:
                sys.stderr.write(self.stderr())
        finally:
            self.process.kill()
            self.process.wait()
            self.answers.close()
            self.socket.close()
            self.home.cleanup()

    def ask(self, request):
        self.socket.sendall(f"{request}\n".encode())
        line = self.answers.readline()
        if not line:
            raise ConnectionError("the program has exited")
        return json.loads(line)

    def stderr(self):
        return self.log.read_text(errors="replace")

    def windows(self):
        return [Widget(fields) for fields in self.ask("tree")]

    def all(self, **query):
        """The widgets that match now."""
        return [match for window in self.windows() for match in window.all(**query)]

    def texts(self, **query):
        return [widget.text for widget in self.all(**query) if widget.text]

    def wait(self, condition, what="the condition"):
        """Calls `condition` until it gives something true, and returns that."""
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, f"gave up on {what}; on screen: {self.texts()}"
            time.sleep(0.03)
        return result

    def find(self, **query):
        """Waits for a widget that matches and has been laid out."""
        return self.wait(lambda: self.all(**{"width": bool, **query}), query)[0]

    def wait_gone(self, **query):
        self.wait(lambda: not self.all(**query), f"the end of {query}")

    def focus(self, widget=None, **query):
        """Raises the widget's window and gives it the keyboard, as a window manager would."""
        widget = widget or self.find(**query)
        top = widget
        while top.parent:
            top = top.parent
        xdotool("windowmap", "--sync", top.window, "windowraise", top.window)
        xdotool("windowfocus", "--sync", top.window)
        return widget

    def point(self, widget=None, **query):
        widget = widget or self.find(**query)
        x, y = widget.x + widget.width // 2, widget.y + widget.height // 2
        xdotool("mousemove", "--window", widget.window, x, y)

    def click(self, widget=None, button=1, repeat=1, **query):
        """Clicks a widget, or the first sensitive one that matches. Buttons 4 and 5 scroll."""
        self.point(self.focus(widget, **{"sensitive": True, **query}))
        xdotool("click", "--repeat", repeat, "--delay", 10, button)

    def key(self, *keys):
        """Presses keys such as "ctrl+o", in the window that was last clicked or focused."""
        xdotool("key", *keys)

    def type(self, text):
        xdotool("type", "--delay", 20, "--", text)

    def choose_home(self, leaving):
        """Has the file chooser go from the folder called `leaving` to $HOME, and accepts that.

        Typing a location would race with the chooser's completion.
        """
        self.find(text=leaving)
        self.click(text="Home")
        self.wait_gone(text=leaving)
        self.click(label="_Open", type="GtkButton")

    def pixel(self, widget, across=0.5, down=0.5):
        """The red, green and blue that the X server shows at a point of the widget."""
        x, y = widget.x + int(widget.width * across), widget.y + int(widget.height * down)
        image = self.capture(widget, "-crop", f"1x1+{x}+{y}", "-depth", "8", "rgb:-")
        return tuple(image[:3])

    def screenshot(self, path, widget=None):
        self.capture(widget or self.windows()[0], str(path))

    def capture(self, widget, *arguments):
        command = ["import", "-silent", "-window", str(widget.window), *arguments]
        return subprocess.check_output(command, env=tool_environment(), timeout=PATIENCE)

    def close(self, widget):
        """Closes the widget's window as its close button does."""
        self.ask(f"close {widget.window}")

    def quit(self):
        try:
            while self.process.poll() is None and (windows := self.windows()):
                self.close(windows[-1])
        except ConnectionError:
            pass
        self.wait_exit()

    def wait_exit(self):
        status = self.process.wait(PATIENCE)
        assert (status, self.stderr()) == (0, ""), f"exit status {status}\n{self.stderr()}"


def run_tests(namespace):
    """Runs each test_ function with a scratch folder, prints TAP, and exits.

    The variable GUI_TESTS, a regular expression, picks some of them.
    """
    wanted = re.compile(os.environ.get("GUI_TESTS", ""))
    tests = {name: test for name, test in namespace.items() if name.startswith("test_")}
    tests = {name: test for name, test in tests.items() if wanted.search(name)}
    failures = 0
    print(f"1..{len(tests)}")
    for number, (name, test) in enumerate(tests.items(), 1):
        title = name.removeprefix("test_").replace("_", "-")
        try:
            with tempfile.TemporaryDirectory() as folder:
                test(Path(folder))
            print(f"ok {number} {title}", flush=True)
        except Exception:
            failures += 1
            traceback.print_exc()
            print(f"not ok {number} {title}", flush=True)
    sys.exit(1 if failures else 0)
