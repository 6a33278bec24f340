// SPDX-License-Identifier: LGPL-2.1-or-later

// The calls that suspend in C, under the same names. Each returns a future, takes its durations
// in milliseconds, and may be given a Gio.Cancellable as its last argument.

/* exported install, operation, takeCancellable */

const {Gio, Weft} = imports.gi;
const {load} = imports.overrides._weft.loader;
const {failed, promiseOf, tie} = load('futures');
const {spawn} = load('tasks');
const {cancellation, toBytes, toTimeSpan} = load('values');

/** @typedef {(value: any) => unknown} Converter */

/** @type {Converter} */
const asIs = value => value;

/** @type {Converter} */
const toFile = file => typeof file === 'string' ? Gio.File.new_for_path(file) : file;

/** @type {Converter} */
const toLimit = milliseconds => toTimeSpan(milliseconds ?? Infinity);

/** @type {Converter} */
const toByte = byte => typeof byte === 'string' ? byte.charCodeAt(0) : byte;

/** @param {unknown} fallback */
function optional(fallback) {
    return (/** @type {unknown} */ value) => value ?? fallback;
}

/**
 * @param {unknown[]} args
 * @returns {any} the last of them, which is removed, if it is a cancellable
 */
function takeCancellable(args) {
    return args.at(-1) instanceof Gio.Cancellable ? args.pop() : null;
}

/**
 * @param {(this: any, ...args: any[]) => unknown} start - gives a future with work behind it
 * @returns {(...args: any[]) => any} the same with a cancellable
 */
function operation(start) {
    /** @this {unknown} */
    return function (...args) {
        const cancellable = takeCancellable(args);

        // Work that is ready would succeed, and a loop over it would never see the cancellation.
        if (cancellable?.is_cancelled())
            return failed(cancellation());
        return tie(start.apply(this, args), cancellable);
    };
}

/**
 * @param {any} target - the namespace, or a prototype
 * @param {Record<string, Converter[]>} calls - a converter for each argument of each `_future` call
 */
function define(target, calls) {
    for (const [name, converters] of Object.entries(calls)) {
        const twin = `${name}_future`;

        target[name] = operation(function (...args) {
            if (args.slice(converters.length).some(extra => extra !== null && extra !== undefined))
                throw new TypeError(`${name}() takes only a Gio.Cancellable after its arguments`);

            return (target === Weft ? Weft : this)[twin](
                ...converters.map((convert, index) => convert(args[index])));
        });
    }
}

const spawnTied = operation(spawn);

/**
 * @this {any} a lock or a semaphore
 * @param {Function} work
 * @param {unknown} [cancellable]
 */
function hold(work, cancellable) {
    return tie(spawn(async (/** @type {unknown} */ inner) => {
        await promiseOf(this.acquire(inner));
        try {
            return await promiseOf(spawnTied(work, inner));
        } finally {
            this.release();
        }
    }), cancellable);
}

/**
 * @param {unknown} listener
 * @param {Function} handler
 * @param {number} [maxConnections]
 */
function serve(listener, handler, maxConnections) {
    return Weft.serve_future(listener, maxConnections ?? 0,
        (/** @type {unknown} */ stream) => spawn(handler, stream));
}

function install() {
    define(Weft, {
        accept: [asIs],
        connect: [asIs, optional(null)],
        file_copy: [toFile, toFile, optional(0)],
        file_load: [toFile],
        file_load_limited: [toFile, asIs],
        file_save: [toFile, toBytes, optional(0)],
        run_command: [asIs, toLimit],
        sleep: [toTimeSpan],
        wait_child: [asIs],
        wait_fd: [asIs, asIs],
        wait_unix_signal: [asIs],
    });
    define(Weft.Stream.prototype, {
        close: [],
        close_output: [],
        read: [asIs],
        read_all: [asIs],
        read_exactly: [asIs],
        read_line: [],
        read_until: [toByte],
        write_all: [toBytes],
    });
    define(Weft.Command.prototype, {run: []});
    define(Weft.Walk.prototype, {next: [], next_batch: []});
    for (const type of [Weft.Lock, Weft.Semaphore]) {
        define(type.prototype, {acquire: []});
        type.prototype.hold = hold;
    }
    for (const type of [Weft.Event, Weft.Select, Weft.TaskSlot, Weft.Ticker])
        define(type.prototype, {wait: []});

    Weft.serve = operation(serve);
}
