// SPDX-License-Identifier: LGPL-2.1-or-later

// How JavaScript's values and exceptions look from C.

/* exported cancellation, fromValue, isCancelled, isClosed, isThenable, toBytes, toError, toItem,
   toTimeSpan, toValue */

const {Gio, GLib, GObject, Weft} = imports.gi;

const HELD = Symbol('held');
const FOREVER = 2n ** 63n - 1n;
// GJS passes null as a GValue that holds a NULL pointer.
const NOTHING = new GObject.Value();
const NOT_A_C_STRING = /[\0\p{Surrogate}]/u;

/**
 * GJS frees an object that only a GValue holds, but keeps the wrapper of a GObject, and what is
 * stored on it, for as long as C has a reference.
 *
 * @param {unknown} value
 */
function hold(value) {
    const holder = new GObject.Object();

    holder[HELD] = value;
    return holder;
}

/**
 * @param {any} value
 * @returns {boolean} whether the value comes back from a GValue as it went in
 */
function survivesC(value) {
    switch (typeof value) {
    case 'boolean':
    case 'number':
        return true;
    case 'string':
        return !NOT_A_C_STRING.test(value);
    case 'object':
        return value instanceof GObject.Object || isBoxed(value);
    default:
        return false;
    }
}

/** @param {any} value */
function isBoxed(value) {
    const type = value?.constructor?.$gtype;

    return type !== undefined && type !== GObject.TYPE_JSOBJECT &&
        (type === GObject.TYPE_VARIANT || GObject.type_is_a(type, GObject.TYPE_BOXED));
}

/**
 * @param {any} value - an item of a channel or a generator, of which nothing else keeps a copy
 * @returns {unknown} a GValue argument from which fromValue() gets the very same value
 */
function toItem(value) {
    return survivesC(value) ? value : hold(value);
}

/**
 * @param {any} value - a result, which its future keeps too
 * @returns {unknown} the GValue argument that is of most use to C
 */
function toValue(value) {
    if (value === undefined)
        return NOTHING;
    if (value === null)
        return null;
    if (value instanceof Uint8Array)
        return new GLib.Bytes(value);
    if (typeof value === 'bigint' && value >= -FOREVER && value <= FOREVER)
        return value;
    return toItem(value);
}

/** @param {any} value - what GJS made of a GValue */
function fromValue(value) {
    return value instanceof GObject.Object && Object.hasOwn(value, HELD) ? value[HELD] : value;
}

/** @param {unknown} thrown */
function describe(thrown) {
    try {
        return String(thrown);
    } catch {
        return Object.prototype.toString.call(thrown);
    }
}

/** @param {unknown} thrown */
function toError(thrown) {
    if (thrown instanceof GLib.Error)
        return thrown;
    return GLib.Error.new_literal(Weft.error_quark(), Weft.Error.EXCEPTION, describe(thrown));
}

function cancellation() {
    return GLib.Error.new_literal(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED,
        GLib.dgettext('glib20', 'Operation was cancelled'));
}

/** @param {any} thrown */
function isCancelled(thrown) {
    return thrown instanceof GLib.Error &&
        thrown.matches(Gio.IOErrorEnum, Gio.IOErrorEnum.CANCELLED);
}

/** @param {any} thrown */
function isClosed(thrown) {
    return thrown instanceof GLib.Error && thrown.matches(Weft.Error, Weft.Error.CLOSED);
}

/** @param {any} value */
function isThenable(value) {
    return Object(value) === value && typeof value.then === 'function';
}

/** @param {any} data - text, a Uint8Array or a GLib.Bytes */
function toBytes(data) {
    if (data instanceof GLib.Bytes)
        return data;
    if (typeof data === 'string')
        return new GLib.Bytes(new TextEncoder().encode(data));
    if (data instanceof Uint8Array)
        return new GLib.Bytes(data);
    throw new TypeError(`Expected a string, a Uint8Array or a GLib.Bytes, got ${describe(data)}`);
}

/** @param {unknown} milliseconds */
function toTimeSpan(milliseconds) {
    if (typeof milliseconds !== 'number' || Number.isNaN(milliseconds))
        throw new TypeError(`Expected a number of milliseconds, got ${describe(milliseconds)}`);

    const span = Math.max(0, Math.ceil(milliseconds * 1000));

    return span > Number.MAX_SAFE_INTEGER ? FOREVER : span;
}
