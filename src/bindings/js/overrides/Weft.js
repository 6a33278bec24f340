// SPDX-License-Identifier: LGPL-2.1-or-later

// What GJS runs when a program imports Weft. See docs/javascript.md.

/* exported _init */

function _init() {
    const parts = [
        'futures', 'tasks', 'operations', 'calls', 'iteration', 'channels', 'flow', 'maps',
        'signals', 'pools', 'program',
    ];

    imports.gi.Weft.prepare_gjs();
    for (const part of parts)
        imports.overrides._weft.loader.load(part).install();
}
