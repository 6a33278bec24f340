# SPDX-License-Identifier: LGPL-2.1-or-later
"""The list of downloads, and the group that limits how many run at once."""

import os
from collections.abc import Callable
from gettext import gettext as _
from gettext import ngettext
from pathlib import Path

import demo
from gi.repository import Gio, GObject, Gtk, Weft, WeftGtk
from row import Row, display


@Gtk.Template(filename=os.path.join(os.environ["WEFT_UI_DIR"], "downloads-window.ui"))
class Window(Gtk.ApplicationWindow):
    __gtype_name__ = "DownloadsWindow"

    subtitle = Gtk.Template.Child()
    address = Gtk.Template.Child()
    pages = Gtk.Template.Child()
    rows = Gtk.Template.Child()
    summary = Gtk.Template.Child()
    limit = Gtk.Template.Child()

    def __init__(self, application: Gtk.Application, folder: Path) -> None:
        super().__init__(application=application)
        self.set_folder(folder)
        self.n_running = 0

        # One download's failure leaves the others alone. The limit can change while they run.
        self.queue = Weft.TaskGroup(Weft.GroupPolicy.INDEPENDENT)
        self.limit.bind_property("value", self.queue, "limit", GObject.BindingFlags.SYNC_CREATE)

        self.add_method("download", Window.download_typed)
        self.add_method("clear", Window.clear)
        self.add_method("choose-folder", Window.choose_folder)
        self.add_method("demo", Window.run_demo)
        self.add_method("inspect", Window.inspect)

    def add_method(self, name: str, method: Callable[["Window"], object]) -> None:
        """An async method disables its action while it runs, and is cancelled with the window."""

        def start(action: WeftGtk.Action, parameter: None) -> Weft.Future | None:
            work = method(action.props.owner)
            return None if work is None else Weft.ensure_future(work)

        action = WeftGtk.Action.new(name, None, self)
        action.connect("start", start)
        self.add_action(action)

    def set_folder(self, folder: Path) -> None:
        self.folder = folder
        self.subtitle.set_text(display(folder))

    def add_download(self, url: str, folder: Path) -> None:
        row = Row(self.queue, url, folder)
        self.rows.append(row)
        self.pages.set_visible_child_name("list")
        row.action.connect("notify::running", count_running)
        row.action.activate()

    def download_typed(self) -> None:
        # Several addresses may be pasted at once, one a line.
        for line in self.address.get_text().splitlines():
            if url := line.strip():
                self.add_download(url, self.folder)
        self.address.set_text("")

    def clear(self) -> None:
        for row in list(self.rows):
            if not row.action.props.running:
                self.rows.remove(row)
        if self.rows.get_first_child() is None:
            self.pages.set_visible_child_name("empty")

    def inspect(self) -> None:
        WeftGtk.show_inspector(self)

    async def choose_folder(self) -> None:
        current = Gio.File.new_for_path(os.fspath(self.folder))
        chosen = await WeftGtk.choose_file_future(
            self, WeftGtk.Choice.FOLDER, _("Choose Where to Save"), current, None
        )
        if chosen is not None and (path := chosen.get_path()):
            self.set_folder(Path(path))

    async def run_demo(self) -> None:
        """Runs until the window closes."""
        with demo.Server() as server:
            for url in server.urls:
                self.add_download(url, server.folder)
            await server.serve()


def count_running(action: WeftGtk.Action, _pspec: GObject.ParamSpec) -> None:
    if (row := action.props.owner) and (window := row.get_root()):
        count = window.n_running = window.n_running + (1 if action.props.running else -1)
        text = ngettext("%d download left", "%d downloads left", count) % count
        window.summary.set_text(text if count else "")
