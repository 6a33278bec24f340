// SPDX-License-Identifier: LGPL-2.1-or-later

// Sending and receiving. An operation that need not wait, or that JavaScript completes itself,
// makes no GObject: it is a promise that can still become a future.

/* exported install */

const {GLib, GObject, Weft} = imports.gi;
const {load} = imports.overrides._weft.loader;
const {decoded, failed, listen, resolved, tie} = load('futures');
const {Items, defineIteration} = load('iteration');
const {operation} = load('operations');
const {beforeIdle, hasTime, soon} = load('scheduler');
const {AS_FUTURE, isStepping} = load('tasks');
const {cancellation, fromValue, toBytes, toItem} = load('values');

const ENDS = Symbol('ends');
const SENT = Object.assign(Promise.resolve(), {[AS_FUTURE]: () => resolved()});

// GJS would guess the type of a GValue from the JavaScript value, and the channel would refuse it.
/** @type {Record<string, string>} */
const SETTERS = {
    gdouble: 'set_double', gfloat: 'set_float', gint64: 'set_int64', guint: 'set_uint',
    guint64: 'set_uint64', glong: 'set_long', gulong: 'set_ulong', guchar: 'set_uchar',
    GEnum: 'set_enum', GFlags: 'set_flags',
};

function ignore() {}

/** One send or receive. */
class Wait {
    /** @type {any} the future, once there is one */
    future = null;
    done = false;
    /** @type {unknown} */
    item;
    /** @type {(value: unknown) => void} */
    resolve = ignore;
    /** @type {(reason: unknown) => void} */
    reject = ignore;

    /**
     * @param {Ends} ends
     * @param {any} cancellable
     */
    constructor(ends, cancellable) {
        this.ends = ends;
        this.cancellable = cancellable;
        /** @type {any} */
        this.promise = new Promise((resolve, reject) => {
            this.resolve = resolve;
            this.reject = reject;
        });
        this.promise[AS_FUTURE] = () => this.asFuture();
    }

    /**
     * @param {unknown} item
     * @param {boolean} inTime - what hasTime() says
     */
    complete(item, inTime) {
        this.done = true;
        this.item = item;
        if (inTime)
            this.resolve(item);
        else
            soon(this.resolve, item);
        return this.promise;
    }

    asFuture() {
        if (this.done)
            return this.future ??= resolved(this.item);

        this.ends.handOverToC();
        // The outcome is now the future's to report.
        this.promise.catch(ignore);
        return this.future;
    }
}

/** What JavaScript knows of a channel. */
class Ends {
    /** @type {Wait[]} the receivers of which C has not been told, oldest first from `first` */
    receivers = [];
    first = 0;
    /** How many receivers wait in C, and so come before those. */
    inC = 0;
    lingering = false;

    /** @param {any} channel */
    constructor(channel) {
        this.channel = channel;
        this.type = channel.get_item_type();
        this.untyped = this.type === GObject.Value.$gtype;
        this.setter = SETTERS[GObject.type_name(GObject.type_fundamental(this.type))];
    }

    /** @param {unknown} item */
    encode(item) {
        if (this.untyped)
            return toItem(item);
        if (this.type === GLib.Bytes.$gtype)
            return toBytes(item);
        if (item !== null && !(this.setter && ['number', 'bigint'].includes(typeof item)))
            return item;

        const value = new GObject.Value();

        value.init(this.type);
        if (item !== null)
            value[this.setter](item);
        return value;
    }

    handOverToC() {
        const leave = () => this.inC--;

        for (const wait of this.receivers.splice(0).slice(this.first)) {
            wait.future = tie(wait.cancellable?.is_cancelled()
                ? failed(cancellation()) : this.channel.receive_future(), wait.cancellable);
            this.inC++;
            listen(wait.future, leave, leave);
            listen(wait.future, wait.resolve, wait.reject);
        }
        this.first = 0;
    }

    /**
     * @returns {Wait | null} the receiver that is next in line, if it is in JavaScript; the caller
     *   completes it
     */
    takeReceiver() {
        const wait = this.receivers[this.first];

        if (wait === undefined)
            return null;

        if (this.inC > 0 || !this.untyped || wait.cancellable?.is_cancelled() ||
            this.channel.is_readable() || this.channel.is_closed()) {
            this.handOverToC();
            return null;
        }

        if (++this.first === this.receivers.length)
            this.receivers.length = this.first = 0;
        return wait;
    }

    /**
     * @param {unknown} item - one that has been received
     * @param {boolean} inTime
     */
    deliver(item, inTime) {
        // Promise.resolve() would give back an item that is itself a promise.
        if (!inTime || Object(item) === item)
            return new Wait(this, null).complete(item, inTime);

        /** @type {any} */
        const promise = Promise.resolve(item);
        /** @type {unknown} */
        let future;

        promise[AS_FUTURE] = () => future ??= resolved(item);
        return promise;
    }

    /** @param {unknown} cancellable */
    receive(cancellable) {
        if (this.receivers.length === 0 && this.channel.is_readable()) {
            try {
                // When try_receive() fails, GJS trips over its unset value and loses the error.
                const item = this.channel.try_receive_many(1).get_item(0);

                return this.deliver(fromValue(item), hasTime());
            } catch (error) {
                // Anything but another thread getting there first.
                if (!(error instanceof GLib.Error))
                    return failed(error);
            }
        }

        const wait = new Wait(this, cancellable);

        this.receivers.push(wait);
        if (!this.lingering) {
            this.lingering = true;
            beforeIdle(stopLingering, this);
        }
        return wait.promise;
    }

    /** @param {boolean} inTime */
    sent(inTime) {
        return inTime ? SENT : this.deliver(undefined, false);
    }

    /**
     * @param {unknown} item
     * @param {unknown} cancellable
     */
    send(item, cancellable) {
        const receiver = this.takeReceiver();

        if (receiver !== null) {
            const inTime = hasTime();

            receiver.complete(item, inTime);
            return this.sent(inTime);
        }

        const value = this.encode(item);

        try {
            if (this.channel.is_writable() && this.channel.try_send(value))
                return this.sent(hasTime());
        } catch {
            // The future waits, or says why it cannot.
        }
        return tie(this.channel.send_future(value), cancellable);
    }
}

/** @param {Ends} ends */
function stopLingering(ends) {
    ends.lingering = false;
    ends.handOverToC();
}

/**
 * @param {any} channel
 * @returns {Ends}
 */
function endsOf(channel) {
    return channel[ENDS] ??= new Ends(channel);
}

/** @param {any} batch */
function itemsOf(batch) {
    return Array.from({length: batch.get_length()}, (_, index) => fromValue(batch.get_item(index)));
}

/** @type {ThisType<any> & Record<string, Function>} */
const methods = {
    /**
     * @param {unknown} item
     * @param {any} [cancellable]
     */
    send(item, cancellable) {
        const ends = endsOf(this);

        if (cancellable?.is_cancelled())
            return failed(cancellation());
        if (!isStepping())
            return ends.send(item, cancellable);

        ends.handOverToC();
        return tie(this.send_future(ends.encode(item)), cancellable);
    },

    /** @param {any} [cancellable] */
    receive(cancellable) {
        const ends = endsOf(this);

        if (cancellable?.is_cancelled())
            return failed(cancellation());
        if (!isStepping())
            return ends.receive(cancellable);

        ends.handOverToC();
        return tie(this.receive_future(), cancellable);
    },

    receive_many: operation(/** @this {any} */ function (/** @type {number} */ limit) {
        endsOf(this).handOverToC();
        return decoded(this.receive_many_future(limit), itemsOf);
    }),

    /** @param {unknown} item */
    offer(item) {
        const ends = endsOf(this);
        const receiver = ends.takeReceiver();

        receiver?.complete(item, hasTime());
        return receiver !== null ||
            ((this.is_writable() || this.is_closed()) && this.try_send(ends.encode(item)));
    },
};

/**
 * @param {number} [capacity]
 * @param {any} [type]
 */
function channel(capacity = 0, type = GObject.Value) {
    if (capacity !== Infinity && !(Number.isInteger(capacity) && capacity >= 0))
        throw new RangeError(`A capacity is a whole number or Infinity, not ${capacity}`);

    return Weft.Channel.new(type.$gtype ?? type, Math.min(capacity, Weft.CHANNEL_UNBOUNDED));
}

/**
 * @param {any[]} channels
 * @returns {any} a future for the index of the first to have an item, and that item
 */
function select(channels) {
    const cases = Weft.Select.new();

    for (const source of channels) {
        endsOf(source).handOverToC();
        cases.add_receive(source);
    }
    return decoded(cases.wait_future(), (/** @type {number} */ index) =>
        [index, fromValue(cases.get_received())]);
}

function install() {
    Object.assign(Weft.Channel.prototype, methods);
    defineIteration(Weft.Channel, (/** @type {any} */ source, /** @type {unknown} */ cancellable) =>
        new Items((/** @type {unknown} */ inner) => source.receive(inner), cancellable));
    Weft.channel = channel;
    Weft.select = operation(select);
}
