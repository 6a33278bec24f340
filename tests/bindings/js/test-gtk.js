// SPDX-License-Identifier: LGPL-2.1-or-later

import GLib from 'gi://GLib';
import Gtk from 'gi://Gtk?version=4.0';
import Weft from 'gi://Weft?version=1';
import WeftGtk from 'gi://WeftGtk?version=1';

import {HOUR, equal, isCancelled, main, same, test, testOnRealClock} from './support.js';

Gtk.init();

test('closing-a-window-cancels-its-tasks-and-handlers', async () => {
    const button = new Gtk.Button();
    const window = new Gtk.Window({child: button});
    const handled = new Weft.Future();
    const task = WeftGtk.widget_spawn(button, cancellable => Weft.sleep(HOUR, cancellable));

    Weft.on(button, 'clicked', (_button, cancellable) => {
        handled.resolve(Weft.sleep(HOUR, cancellable));
        return handled;
    });
    window.present();
    button.emit('clicked');
    window.destroy();
    await isCancelled(task);
    await isCancelled(handled);
    await Weft.sleep(1);
});

test('typing-shows-only-the-last-result', async () => {
    const [entry, shown] = [new Gtk.Entry(), []];
    let last;

    for (const text of ['s', 'se', 'sea', 'sear', 'searc', 'search']) {
        last = WeftGtk.widget_spawn_latest(entry, 'search', 5, async cancellable => {
            await Weft.sleep(20, cancellable);
            return shown.push(text) && shown;
        });
        await Weft.sleep(10);
    }
    same(await last, shown);
    equal(shown, ['search']);
});

testOnRealClock('window-draws-while-a-thousand-tasks-work', async () => {
    const window = new Gtk.Window();
    let frames = 0;

    window.add_tick_callback(() => ++frames < 10 ? GLib.SOURCE_CONTINUE : GLib.SOURCE_REMOVE);
    window.present();
    await Weft.all(Array.from({length: 1000}, () => async () => {
        while (frames < 10)
            await Weft.yield();
    }));
    window.destroy();
});

await main('gtk');
