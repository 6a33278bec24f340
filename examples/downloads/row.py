# SPDX-License-Identifier: LGPL-2.1-or-later
"""One download in the list. Its task belongs to the row, and ends when the row goes."""

import asyncio
import os
from gettext import gettext as _
from pathlib import Path

from client import DownloadError
from gi.repository import GLib, Gtk, Weft, WeftGtk
from transfer import download


@Gtk.Template(filename=os.path.join(os.environ["WEFT_UI_DIR"], "downloads-row.ui"))
class Row(Gtk.ListBoxRow):
    __gtype_name__ = "DownloadsRow"

    icon = Gtk.Template.Child()
    title = Gtk.Template.Child()
    progress = Gtk.Template.Child()
    status = Gtk.Template.Child()
    button = Gtk.Template.Child()

    def __init__(self, queue: Weft.TaskGroup, url: str, folder: Path) -> None:
        super().__init__()
        self.queue, self.url, self.folder = queue, url, folder
        self.title.set_text(display(url))

        # The handlers do not mention self: that would be a cycle that Python cannot see.
        self.action = action = WeftGtk.Action.new("download", None, self)
        action.connect("start", lambda it, _: Weft.ensure_future(it.props.owner.run()))
        self.button.connect(
            "clicked", lambda _: action.cancel() if action.props.running else action.activate()
        )

    async def run(self) -> None:
        self.progress.set_fraction(0)
        self.set_running(True)
        self.show_status("content-loading-symbolic", _("Waiting"))
        try:
            # The group starts it when its turn comes. Cancelling this await takes it out of the
            # queue, or stops it and waits for its clean-up.
            path = await self.queue.spawn(
                download, self.url, self.folder, self.report, name=display(self.url)
            )
        except asyncio.CancelledError:
            self.show_status("action-unavailable-symbolic", _("Cancelled"))
            raise
        except (DownloadError, GLib.Error, OSError) as error:
            self.show_status("dialog-warning-symbolic", explain(error), "error")
        else:
            self.title.set_text(path.name)
            self.show_status("emblem-ok-symbolic", _("Saved in %s") % display(self.folder))
            self.icon.set_css_classes(["success"])
            self.button.set_visible(False)
        finally:
            self.set_running(False)

    def report(self, name: str, received: int, total: int | None) -> None:
        text = GLib.format_size(received)
        if total:
            self.progress.set_fraction(received / total)
            # Translators: how much has been downloaded, as in "1.2 MB of 5.0 MB".
            text = _("{received} of {total}").format(received=text, total=GLib.format_size(total))
        else:
            self.progress.pulse()
        self.title.set_text(name)
        self.show_status("folder-download-symbolic", text)

    def show_status(self, icon: str, text: str, style: str = "dim-label") -> None:
        self.icon.set_from_icon_name(icon)
        self.status.set_text(text)
        for widget in self.icon, self.status:
            widget.set_css_classes([style])

    def set_running(self, running: bool) -> None:
        label = _("Cancel") if running else _("Retry")
        self.button.set_icon_name("process-stop-symbolic" if running else "view-refresh-symbolic")
        self.button.set_tooltip_text(label)
        self.button.update_property([Gtk.AccessibleProperty.LABEL], [label])
        self.progress.set_visible(running)


def explain(error: Exception) -> str:
    if isinstance(error, GLib.Error):
        return error.message
    if isinstance(error, OSError):
        return _("Cannot save the file: %s") % GLib.strerror(error.errno)
    return str(error)


def display(name: str | Path) -> str:
    """Paths and arguments may have bytes that are not UTF-8, which GTK does not take."""
    return os.fsencode(name).decode(errors="replace")
