# SPDX-License-Identifier: LGPL-2.1-or-later
"""A download manager: weft-downloads [--folder FOLDER] [--demo] [URL…]"""

import gettext
import locale
import os
import sys
from gettext import gettext as _
from pathlib import Path

import gi

gi.require_versions({"Gtk": "4.0", "Weft": "1", "WeftGtk": "1"})

from gi.repository import Gio, GLib, Gtk, Weft, WeftGtk
from window import Window


class Application(Gtk.Application):
    def __init__(self) -> None:
        super().__init__(
            application_id="org.weft.Downloads",
            flags=Gio.ApplicationFlags.HANDLES_COMMAND_LINE | Gio.ApplicationFlags.NON_UNIQUE,
        )
        self.set_option_context_parameter_string(_("[URL…]"))
        for name, kind, description, placeholder in (
            ("folder", GLib.OptionArg.FILENAME, _("Where to save the files"), _("FOLDER")),
            ("demo", GLib.OptionArg.NONE, _("Download from a built-in server"), None),
        ):
            self.add_main_option(name, 0, GLib.OptionFlags.NONE, kind, description, placeholder)

        # From here on asyncio works in any handler. However the program quits, its tasks are
        # cancelled and get to clean up.
        Weft.install(self)
        WeftGtk.application_quit_on_signals(self)

    def do_command_line(self, command_line: Gio.ApplicationCommandLine) -> int:
        options = command_line.get_options_dict()
        folder = GLib.get_user_special_dir(GLib.UserDirectory.DIRECTORY_DOWNLOAD) or Path.home()
        if given := options.lookup_value("folder"):
            folder = os.fsdecode(given.get_bytestring())

        window = Window(self, Path(folder).absolute())
        window.present()
        for url in command_line.get_arguments()[1:]:
            window.add_download(url, window.folder)
        if options.contains("demo"):
            window.activate_action("win.demo")
        return 0


if __name__ == "__main__":
    # Python has a gettext of its own, while UI files and libraries use the C library's.
    for module in gettext, locale:
        module.bindtextdomain("weft-1", os.environ["WEFT_LOCALE_DIR"])
        module.textdomain("weft-1")

    GLib.set_prgname("weft-downloads")
    sys.exit(Application().run(sys.argv))
