// SPDX-License-Identifier: LGPL-2.1-or-later

// A live search through the files of a folder: weft-search [FOLDER…]

import Gettext, {gettext as _} from 'gettext';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Gtk from 'gi://Gtk?version=4.0';
import Weft from 'gi://Weft?version=1';
import WeftGtk from 'gi://WeftGtk?version=1';
import System from 'system';

import {SearchWindow} from './window.js';

Gettext.bindtextdomain('weft-1', GLib.getenv('WEFT_LOCALE_DIR'));
Gettext.textdomain('weft-1');
GLib.set_prgname('weft-search');

const app = new Gtk.Application({
    application_id: 'org.weft.Search',
    flags: Gio.ApplicationFlags.HANDLES_OPEN | Gio.ApplicationFlags.NON_UNIQUE,
});

/** @param {any[]} folders */
function open(folders) {
    for (const folder of folders)
        new SearchWindow(app, folder).present();
}

app.set_option_context_parameter_string(_('[FOLDER…]'));
app.connect('activate', () => open([Gio.File.new_for_path('.')]));
app.connect('open', (/** @type {any[]} */ ...[, folders]) => open(folders));
WeftGtk.application_quit_on_signals(app);

// However the program quits, its tasks are cancelled and get to clean up.
System.exit(await Weft.run_application(app));
