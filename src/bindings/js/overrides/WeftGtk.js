// SPDX-License-Identifier: LGPL-2.1-or-later

// What GJS runs when a program imports WeftGtk. See docs/javascript.md.

/* exported _init */

function _init() {
    const {Gtk, WeftGtk} = imports.gi;
    const {Weft} = imports.gi;
    const {load} = imports.overrides._weft.loader;
    const [signals, values] = [load('signals'), load('values')];

    // JavaScript's reference keeps a widget from being disposed when its window closes.
    signals.addOwnerType(Gtk.Widget, WeftGtk.widget_add_future);

    /**
     * @param {any} widget
     * @param {Function} work
     * @param {unknown[]} args
     */
    WeftGtk.widget_spawn = (widget, work, ...args) => {
        const task = Weft.spawn(work, ...args);

        WeftGtk.widget_add_future(widget, task);
        return task;
    };

    /**
     * @param {any} widget
     * @param {string} key
     * @param {number} debounce
     * @param {Function} work
     * @param {unknown[]} args
     */
    WeftGtk.widget_spawn_latest = (widget, key, debounce, work, ...args) =>
        WeftGtk.widget_start_latest(widget, key, values.toTimeSpan(debounce),
            () => Weft.spawn(work, ...args));
}
