// SPDX-License-Identifier: LGPL-2.1-or-later

// Loads the other files of this folder.
//
// An override cannot be an ES module, and a script that comes through `imports` looks up each of
// its top-level names at run time, on an object. As the body of a function it runs much faster.

/* exported load */

const {Gio} = imports.gi;

/** @type {Map<string, unknown>} */
const loaded = new Map();

/**
 * @param {string} name - of a file, without its suffix
 * @returns {any} what the file lists in its `exported` comment
 */
function load(name) {
    if (!loaded.has(name)) {
        const here = Gio.File.new_for_commandline_arg(imports.overrides._weft.loader.__file__);
        const file = here.get_parent().get_child(`${name}.js`);
        const source = new TextDecoder().decode(file.load_contents(null)[1]);
        const names = /^\/\* exported ([^*]+)\*\//m.exec(source)?.[1] ?? '';

        // Stacks keep the file's name and its line numbers.
        loaded.set(name, globalThis.eval(
            `(function () {${source}\nreturn {${names}};})\n//# sourceURL=${file.get_uri()}`)());
    }
    return loaded.get(name);
}
