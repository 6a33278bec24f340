// SPDX-License-Identifier: LGPL-2.1-or-later

// Signals: handlers that may await, and waits for emissions.

/* exported addOwnerType, install */

const {GObject, Weft} = imports.gi;
const {load} = imports.overrides._weft.loader;
const {decoded, stateOf, tie} = load('futures');
const {Items} = load('iteration');
const {operation, takeCancellable} = load('operations');
const {spawn} = load('tasks');

const DEFAULT_BACKLOG = 65536;

/** @typedef {(owner: any, future: any) => void} Adopt */

/** @type {[any, Adopt][]} the most derived first */
const ownerTypes = [[GObject.Object, (owner, future) => future.bind_to_object(owner)]];

/**
 * @param {any} type
 * @param {Adopt} adopt - has the future cancelled when its owner, of that type, goes
 */
function addOwnerType(type, adopt) {
    ownerTypes.unshift([type, adopt]);
}

/**
 * @param {any} emitter
 * @param {string} signal
 * @param {Function} handler
 * @param {{policy?: number, debounce?: number, owner?: unknown, cancellable?: any,
 *   returns?: unknown}} [options]
 * @returns {number} the handler's id
 */
function on(emitter, signal, handler, options) {
    const {policy, debounce, owner = emitter, cancellable, returns} = options ?? {};
    const adopt = ownerTypes.find(([type]) => owner instanceof type)?.[1];
    const slot = (policy ?? debounce) === undefined ? null : Weft.slot(policy, debounce);

    if (typeof handler !== 'function')
        throw new TypeError(`Expected an async or a generator function, got ${typeof handler}`);

    // A socket's connect() is another function, and a plain object may have signals too.
    const {connect} = emitter instanceof GObject.Object ? GObject.Object.prototype : emitter;

    return connect.call(emitter, signal, (/** @type {unknown[]} */ ...args) => {
        if (cancellable?.is_cancelled())
            return returns;

        const run = tie(slot ? slot.spawn(handler, ...args) : spawn(handler, ...args), cancellable);

        // Collecting the owner would cancel the run, and no handler can be called in a collection.
        stateOf(run).keeps = [slot, owner];
        adopt?.(owner, run);
        return returns;
    });
}

/** @param {any} emission */
function argumentsOf(emission) {
    return Array.from({length: emission.get_n_arguments()},
        (_, index) => emission.get_argument(index));
}

/**
 * @param {unknown} emitter
 * @param {string} signal
 */
function waitSignal(emitter, signal) {
    return decoded(Weft.wait_signal_future(emitter, signal), argumentsOf);
}

/**
 * @param {any} object
 * @param {string} name
 * @param {unknown} [wanted] - a value or a test of one; without it, the next change
 */
function waitProperty(object, name, wanted) {
    let looks = 0;

    return Weft.wait_property_until_future(object, name, (/** @type {unknown} */ value) => {
        if (wanted === undefined)
            return ++looks > 1;
        return typeof wanted === 'function' ? Boolean(wanted(value)) : value === wanted;
    });
}

/** @param {any[]} args */
function signals(...args) {
    const cancellable = takeCancellable(args);
    const [emitter, signal, backlog] = args;
    const channel = Weft.signal_channel_new(emitter, signal,
        Math.min(backlog ?? DEFAULT_BACKLOG, Weft.CHANNEL_UNBOUNDED));

    return new Items((/** @type {unknown} */ inner) => channel.receive(inner).then(argumentsOf),
        cancellable, () => channel.close());
}

function install() {
    Object.assign(Weft, {
        on,
        signals,
        wait_signal: operation(waitSignal),
        wait_property: operation(waitProperty),
    });
}
