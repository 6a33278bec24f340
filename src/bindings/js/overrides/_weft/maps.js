// SPDX-License-Identifier: LGPL-2.1-or-later

// The bounded map.

/* exported install */

const {GLib, Weft} = imports.gi;
const {load} = imports.overrides._weft.loader;
const {resultsOf, settledOf} = load('flow');
const {decoded, outcomeOf, promiseOf} = load('futures');
const {Items, fedBy} = load('iteration');
const {operation, takeCancellable} = load('operations');
const {ensureFuture, spawn} = load('tasks');
const {fromValue, isClosed} = load('values');

const DEFAULT_LIMIT = 8;
const INPUT = Symbol('input');

/** @typedef {{limit?: number, ordered?: boolean, settled?: boolean}} Options */

/**
 * @param {any} items
 * @param {Function} work
 * @param {Options} [options]
 */
function newMap(items, work, options) {
    const {limit = DEFAULT_LIMIT, ordered = true, settled = false} = options ?? {};
    const {UNORDERED, KEEP_GOING} = Weft.MapFlags;
    const flags = (ordered ? 0 : UNORDERED) | (settled ? KEEP_GOING : 0);
    const array = Array.isArray(items) ? [...items] : null;

    if (typeof work !== 'function')
        throw new TypeError(`Expected an async or a generator function, got ${typeof work}`);
    if (limit !== Infinity && !(Number.isInteger(limit) && limit > 0))
        throw new RangeError(`A limit is a positive whole number or Infinity, not ${limit}`);

    const map = Weft.Map.new(limit === Infinity ? 0 : limit, flags,
        (/** @type {unknown} */ item, /** @type {number} */ index) =>
            spawn(work, array ? array[index] : fromValue(item)));

    if (array)
        map.set_count(array.length);
    else
        map.set_generator(map[INPUT] = Weft.Generator.from(items));
    return map;
}

/**
 * @param {any} map
 * @param {string} method - gives a future that consumes the map
 */
function consume(map, method) {
    return map[INPUT] ? fedBy(map[method](), map[INPUT]) : map[method]();
}

/** @param {unknown} future */
function resultOf(future) {
    return outcomeOf(future).value;
}

/** @param {unknown} item */
function inArray(item) {
    return [item];
}

/** @param {Options} [options] */
function readerFor(options) {
    return options?.settled ? settledOf : resultOf;
}

/**
 * @param {any} map
 * @param {(future: any) => unknown} read
 * @param {unknown} cancellable
 */
function iterate(map, read, cancellable) {
    // In an array, since an await would go on to await the item's future.
    const next = operation(() => decoded(consume(map, 'next_future'), inArray));

    /** @param {unknown} inner */
    async function pull(inner) {
        try {
            return read((await promiseOf(next(inner)))[0]);
        } catch (error) {
            const failed = map.get_failed();
            const isItems = failed !== null && error instanceof GLib.Error &&
                !isClosed(resultOf(failed));

            throw isItems ? resultOf(failed) : error;
        }
    }

    return new Items(pull, cancellable, () => map.close_future());
}

/**
 * @param {any} items
 * @param {Function} work
 * @param {Options} [options]
 */
function collect(items, work, options) {
    return decoded(consume(newMap(items, work, options), 'collect_future'),
        resultsOf(readerFor(options)));
}

/**
 * @param {any} items
 * @param {Function} work
 * @param {Options} [options]
 */
function run(items, work, options) {
    return consume(newMap(items, work, options), 'run_future');
}

/** @param {any[]} args */
function mapIter(...args) {
    const cancellable = takeCancellable(args);
    const [items, work, options] = args;

    return iterate(newMap(items, work, options), readerFor(options), cancellable);
}

function install() {
    const asCompleted = Weft.as_completed;

    /**
     * @param {Iterable<unknown>} inputs
     * @param {unknown} [cancellable]
     */
    Weft.as_completed = (inputs, cancellable) =>
        iterate(asCompleted(Array.from(inputs, ensureFuture)), settledOf, cancellable);
    Object.assign(Weft, {map: operation(collect), for_each: operation(run), map_iter: mapIter});
}
