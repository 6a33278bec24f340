// SPDX-License-Identifier: LGPL-2.1-or-later

// A future's side in JavaScript: its exact outcome, and the promise that its then() goes through.
//
// GJS records the stack when a promise is made and again when it is settled. That is most of the
// cost of an await, so these paths make few promises, and from few calls deep.

/* exported decoded, failed, install, listen, outcomeOf, promiseOf, publishInBudget, report,
   resolved, stateOf, tie */

const {Gio, GLib, GObject, Weft} = imports.gi;
const {load} = imports.overrides._weft.loader;
const {beforeIdle, hasTime, resumeFrom, soon, withdraw} = load('scheduler');
const {fromValue, isCancelled, isThenable, toError, toValue} = load('values');

const STATE = Symbol('state');

/** @typedef {(outcome: unknown) => void} Resolver */

function ignore() {}

/** Stored on the wrapper, which GJS then keeps for as long as C holds the future. */
class State {
    known = false;
    ok = false;
    /** @type {any} the result, or what was thrown */
    value;
    /** Whether resolve() or reject() has been called. */
    claimed = false;
    /** Whether it is the task of an async function, which only JavaScript ends. */
    foreign = false;
    /** @type {((result: any) => unknown) | null} makes C's result into JavaScript's */
    decode = null;
    /** @type {((error: unknown) => unknown) | null} finds the exception behind C's error */
    explain = null;
    /** @type {unknown} what must not be collected before the future is */
    keeps = null;
    /** @type {Promise<unknown> | null} */
    promise = null;
    /** @type {Promise<unknown> | null} an async function's own, once that has its result */
    fulfilled = null;
    /** @type {Resolver[] | null} the resolve and the reject function of each promise that waits */
    listeners = null;

    /**
     * @param {boolean} ok
     * @param {unknown} value
     */
    set(ok, value) {
        this.known = true;
        this.ok = ok;
        this.value = value;
    }

    /**
     * The same for an outcome that JavaScript made, whose stack the default report lacks.
     *
     * @param {boolean} ok
     * @param {unknown} value
     */
    setOwn(ok, value) {
        this.set(ok, value);
        if (ok || isCancelled(value))
            return;

        const loop = Weft.Loop.get_current();

        if (!loop.has_error_handler())
            loop.set_error_handler(logFailure);
    }
}

/**
 * @param {any} future
 * @returns {State}
 */
function stateOf(future) {
    return future[STATE] ??= new State();
}

/**
 * @param {any} future
 * @param {any} error
 * @param {any} thrown
 */
function warn(future, error, thrown) {
    const origin = future.get_origin();
    const isTask = origin instanceof Weft.Task;
    const name = isTask ? origin.get_name() : GObject.type_name_from_instance(origin);
    const site = isTask && origin.get_spawn_site() ? ` (${origin.get_spawn_site()})` : '';
    const stack = typeof thrown?.stack === 'string' ? `\n${thrown.stack}` : '';

    GLib.log_structured('Weft', GLib.LogLevelFlags.LEVEL_WARNING,
        {MESSAGE: `Unobserved failure in ${name}${site}: ${error.message}${stack}`});
}

/** @type {unknown} what report() is passing through C */
let reporting;

/**
 * @param {unknown} _loop
 * @param {any} future
 * @param {any} error
 */
function logFailure(_loop, future, error) {
    const state = future.get_origin()[STATE];

    warn(future, error, reporting ?? (state?.ok ? undefined : state?.value));
}

/**
 * Gives the loop's error handler an exception that has nowhere else to go.
 *
 * @param {any} future
 * @param {unknown} thrown
 */
function report(future, thrown) {
    const loop = future.get_loop();

    if (isCancelled(thrown))
        return;
    if (!loop.has_error_handler())
        return warn(future, toError(thrown), thrown);

    reporting = thrown;
    loop.report_error(future, toError(thrown));
    reporting = undefined;
}

/**
 * @param {any} future
 * @param {State} state
 */
function readFromC(future, state) {
    const origin = future.get_origin();

    if (origin !== future) {
        const {ok, value} = outcomeOf(origin);

        state.set(ok, value);
        return;
    }

    try {
        const result = future.get_result();

        if (result === null && future.get_result_type() === GObject.TYPE_NONE)
            state.set(true, undefined);
        else
            state.set(true, state.decode ? state.decode(result) : fromValue(result));
    } catch (error) {
        state.set(false, error);
    }
}

/**
 * @param {any} future - one that has settled; a failure is observed
 * @returns {State}
 */
function outcomeOf(future) {
    const state = stateOf(future);

    if (!state.known) {
        readFromC(future, state);
        if (!state.ok && state.explain)
            state.value = state.explain(state.value);
    }
    if (!state.ok)
        future.mark_observed();
    return state;
}

/** @param {any} future - one that has settled */
function publish(future) {
    const state = outcomeOf(future);
    const listeners = state.listeners ?? [];

    state.listeners = null;
    for (let i = state.ok ? 0 : 1; i < listeners.length; i += 2)
        listeners[i](state.value);
}

/** @param {any} future - one that has settled */
function publishSoon(future) {
    if (!stateOf(future).ok)
        future.mark_observed();
    soon(publish, future);
}

/**
 * Even an await that is ready spends the budget, or a loop of them would stop all drawing.
 *
 * @param {any} future - one that has settled
 */
function publishInBudget(future) {
    if (hasTime())
        publish(future);
    else
        publishSoon(future);
}

const onDone = resumeFrom(publish);

/** @param {any} future */
function watch(future) {
    if (stateOf(future).listeners !== null)
        future.add_done_callback(onDone);
}

/**
 * @param {any} future
 * @param {State} state
 * @returns {Resolver[] | null} the listeners to join, or null if the outcome can be had at once
 */
function listenersOf(future, state) {
    if (state.listeners !== null || (state.claimed && state.known))
        return state.listeners;

    if (state.known || (!state.foreign && future.is_done())) {
        if (hasTime())
            return null;
        publishSoon(future);
    } else if (future.constructor === Weft.Future) {
        beforeIdle(watch, future);
    } else if (!state.foreign) {
        future.add_done_callback(onDone);
        if (future instanceof Weft.Task)
            future.start(Weft.Start.LAZY);
    }
    return state.listeners = [];
}

/**
 * @param {any} future
 * @param {Resolver} resolve
 * @param {Resolver} reject
 */
function listen(future, resolve, reject) {
    const listeners = listenersOf(future, stateOf(future));

    if (listeners !== null) {
        listeners.push(resolve, reject);
        return;
    }

    const {ok, value} = outcomeOf(future);

    (ok ? resolve : reject)(value);
}

/**
 * Awaiting this takes two promises fewer than awaiting the future.
 *
 * @param {any} future
 * @returns {Promise<any>}
 */
function promiseOf(future) {
    const state = stateOf(future);

    if (state.promise !== null)
        return state.promise;

    const listeners = listenersOf(future, state);

    if (listeners !== null)
        return state.promise = new Promise((resolve, reject) => listeners.push(resolve, reject));

    const {ok, value, fulfilled} = outcomeOf(future);

    return state.promise = ok ? fulfilled ?? Promise.resolve(value) : Promise.reject(value);
}

/**
 * @param {any} future
 * @param {boolean} ok
 * @param {unknown} value
 */
function settle(future, ok, value) {
    const state = stateOf(future);

    if (!(ok ? future.set_result(toValue(value)) : future.set_error(toError(value))))
        return false;

    state.setOwn(ok, value);
    if (state.listeners !== null) {
        withdraw(future);
        publish(future);
    }
    return true;
}

/**
 * @param {any} future
 * @returns {boolean} whether this is the first call of resolve() or reject()
 */
function claim(future) {
    const state = stateOf(future);

    if (future instanceof Weft.Task)
        throw new TypeError('A task is settled by its own function; cancel it instead');
    if (state.claimed)
        return false;

    state.claimed = true;
    return true;
}

/**
 * @param {unknown} [value]
 * @returns {any} a future that is resolved with it
 */
function resolved(value) {
    const future = Weft.Future.new();

    future.resolve(value);
    return future;
}

/**
 * @param {unknown} thrown
 * @returns {any} a future that has failed with it
 */
function failed(thrown) {
    const future = Weft.Future.new();

    future.set_error(toError(thrown));
    stateOf(future).setOwn(false, thrown);
    return future;
}

/**
 * @param {any} future
 * @param {(result: any) => unknown} decode - gives what JavaScript sees in place of the result
 */
function decoded(future, decode) {
    stateOf(future).decode = decode;
    return future;
}

/**
 * @param {any} future
 * @param {unknown} [cancellable]
 */
function tie(future, cancellable) {
    if (cancellable instanceof Gio.Cancellable)
        future.bind_to_cancellable(cancellable);
    else if (cancellable !== undefined && cancellable !== null)
        throw new TypeError(`Expected a Gio.Cancellable, got ${typeof cancellable}`);
    return future;
}

/**
 * Passes a rejection on to a derived promise, without GJS warning of a cancellation.
 *
 * @param {Promise<unknown>} derived
 * @param {unknown} reason
 */
function passOn(derived, reason) {
    if (isCancelled(reason))
        derived.catch(ignore);
    throw reason;
}

/** @type {ThisType<any> & Record<string, Function>} */
const methods = {
    /**
     * @param {any} [onResult]
     * @param {any} [onError]
     */
    then(onResult, onError) {
        /** @type {Promise<unknown>} */
        const derived = promiseOf(this).then(onResult,
            typeof onError === 'function' ? onError : reason => passOn(derived, reason));

        return derived;
    },

    /** @param {any} [onError] */
    catch(onError) {
        return this.then(undefined, onError);
    },

    /** @param {any} [onSettled] */
    finally(onSettled) {
        if (typeof onSettled !== 'function')
            return this.then();

        /** @type {Promise<unknown>} */
        const derived = promiseOf(this).then(
            value => Promise.resolve(onSettled()).then(() => value),
            reason => Promise.resolve(onSettled()).then(() => passOn(derived, reason)));

        return derived;
    },

    /** @param {unknown} [value] */
    resolve(value) {
        if (!claim(this))
            return false;
        if (value === this)
            return settle(this, false, new TypeError('A future cannot be resolved with itself'));

        try {
            if (!isThenable(value))
                return settle(this, true, value);
        } catch (error) {
            return settle(this, false, error);
        }

        Promise.resolve(value).then(
            result => settle(this, true, result),
            reason => settle(this, false, reason) || report(this, reason));
        return !this.is_done();
    },

    /** @param {unknown} [reason] */
    reject(reason) {
        return claim(this) && settle(this, false, reason);
    },

    result() {
        const {ok, value} = this.is_done() ? outcomeOf(this) : {ok: true, value: this.get_result()};

        if (!ok)
            throw value;
        return value;
    },

    /** @param {unknown} [cancellable] */
    wait(cancellable) {
        // Others may be waiting for a plain future, so this waiter only leaves it.
        return tie(!cancellable || this.has_work() ? this : Weft.shield_future(this), cancellable);
    },
};

function install() {
    Object.assign(Weft.Future.prototype, methods);
    Weft.is_cancellation = isCancelled;
}
