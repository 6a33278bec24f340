// SPDX-License-Identifier: LGPL-2.1-or-later

// Any _async and _finish pair as a task.

/* exported install */

const {Gio, Weft} = imports.gi;
const {load} = imports.overrides._weft.loader;
const {failed, tie} = load('futures');
const {spawnNamed} = load('tasks');
const {cancellation} = load('values');

/** @type {WeakMap<Function, number>} */
const cancellablePositions = new WeakMap();

/**
 * The cancellable is not always next to the callback: g_file_copy_async() has a progress function
 * between them. GJS shows the names of a native function's parameters only in its source text.
 *
 * @param {Function} begin
 * @returns {number} the position, or -1 if the function takes none
 */
function findCancellable(begin) {
    let position = cancellablePositions.get(begin);

    if (position === undefined) {
        const names = /\(([^)]*)\)/.exec(begin.toString())?.[1].split(',') ?? [];

        position = names.findIndex(name => name.trim() === 'cancellable');
        cancellablePositions.set(begin, position);
    }
    return position;
}

/**
 * @param {any} target
 * @param {string | string[]} name
 * @returns {string[]} the names of the two functions
 */
function findPair(target, name) {
    const stem = String(name).replace(/_(async|begin)$/, '');
    const first = typeof target?.[`${stem}_async`] === 'function' ? `${stem}_async` : String(name);
    const pair = Array.isArray(name) ? name : [first, `${stem}_finish`];

    for (const method of pair) {
        if (typeof target?.[method] !== 'function')
            throw new TypeError(`${target} has no function ${method}()`);
    }
    return pair;
}

/** @param {any} returned - as Gio._promisify() does, this drops a leading `true` of several */
function simplify(returned) {
    return Array.isArray(returned) && returned.length > 1 && returned[0] === true
        ? returned.slice(1) : returned;
}

/**
 * @param {any} target - an object, a class or a namespace
 * @param {string | string[]} name
 * @param {unknown[]} args
 */
function call(target, name, ...args) {
    const [beginName, finishName] = findPair(target, name);
    // Looked up only after Gio._promisify(), which breaks if GJS has found the name missing before.
    const begin = target[beginName].length > 0
        ? target[beginName] : target[`_original_${beginName}`] ?? target[beginName];
    const position = findCancellable(begin);
    const count = Math.max(begin.length - 1, 0);
    /** @type {any} */
    const cancellable = args[position < 0 ? count : position];

    if (args.length > count + Number(position < 0))
        throw new TypeError(`Too many arguments for ${beginName}(); leave out its callback`);
    if (cancellable instanceof Gio.Cancellable && cancellable.is_cancelled())
        return failed(cancellation());

    /** @param {unknown} inner */
    const run = inner => new Promise((resolve, reject) => {
        const passed = Array.from({length: count},
            (_, index) => index === position ? inner : args[index] ?? null);

        begin.call(target, ...passed, (/** @type {unknown[]} */ ...[, result]) => {
            try {
                resolve(simplify(target[finishName](result)));
            } catch (error) {
                reject(error);
            }
        });
    });

    return tie(spawnNamed(beginName, run, []), cancellable);
}

function install() {
    Weft.call = call;
}
