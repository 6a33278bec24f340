// SPDX-License-Identifier: LGPL-2.1-or-later

// Where the reference sends links to other namespaces. Its pages read this variable.
globalThis.baseURLs = [
    ['GLib', 'https://docs.gtk.org/glib/'],
    ['GObject', 'https://docs.gtk.org/gobject/'],
    ['Gio', 'https://docs.gtk.org/gio/'],
    ['Gdk', 'https://docs.gtk.org/gdk4/'],
    ['Gtk', 'https://docs.gtk.org/gtk4/'],
    ['Weft', '../weft-1/'],
];
