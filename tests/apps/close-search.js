// SPDX-License-Identifier: LGPL-2.1-or-later

// Closes the live search in mid-search 100 times. Usage: close-search.js FOLDER
// It is run by test_search.py.

import Gio from 'gi://Gio';
import Gtk from 'gi://Gtk?version=4.0';
import Weft from 'gi://Weft?version=1';
import System from 'system';

import {SearchWindow} from '../../examples/search/window.js';

const [folder] = System.programArgs;
const app = new Gtk.Application({flags: Gio.ApplicationFlags.NON_UNIQUE});

async function until(condition, what) {
    const deadline = Date.now() + 60000;

    while (!condition()) {
        if (Date.now() > deadline)
            throw new Error(`Gave up on ${what}`);
        await Weft.sleep(2);
    }
}

async function closeMidSearch(round) {
    const window = new SearchWindow(app, Gio.File.new_for_path(folder));
    const hits = window._hits;

    window.present();

    // A search that streams hits and then pauses, or one that reads on and finds nothing.
    window._query.text = round % 2 ? 'text' : 'absent';
    if (round % 10 > 0)
        await until(() => round % 4 === 1 ? hits.n_items > 0 : hits.loading, 'the search');
    for (let turn = 0; turn < round; turn++)
        await Weft.yield();

    window.close();
    await until(() => !hits.loading, 'its end');
    if (countOpenFiles() > 0)
        throw new Error('A file is still open');
    return [window, hits].map(object => Weft.get_lifetime(object));
}

function countOpenFiles() {
    const entries = Gio.File.new_for_path('/proc/self/fd')
        .enumerate_children('standard::*', Gio.FileQueryInfoFlags.NOFOLLOW_SYMLINKS, null);

    return [...entries].filter(entry => entry.get_symlink_target()?.startsWith(folder)).length;
}

app.register(null);
await Weft.run(async () => {
    const lifetimes = [];

    for (let round = 0; round < 100; round++)
        lifetimes.push(...await closeMidSearch(round));

    await until(() => {
        System.gc();
        return lifetimes.every(lifetime => lifetime.is_cancelled());
    }, 'the windows to be freed');
    print('freed');
});
