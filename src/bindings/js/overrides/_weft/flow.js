// SPDX-License-Identifier: LGPL-2.1-or-later

// Combinators, groups and slots.

/* exported install, resultsOf, settledOf */

const {Weft} = imports.gi;
const {load} = imports.overrides._weft.loader;
const {decoded, outcomeOf, promiseOf, report, stateOf, tie} = load('futures');
const {operation} = load('operations');
const {ensureFuture, spawn, spawnNamed} = load('tasks');
const {isCancelled, toTimeSpan} = load('values');

/** @param {unknown} future - one that has settled */
function settledOf(future) {
    const {ok, value} = outcomeOf(future);

    return ok ? {status: 'fulfilled', value} : {status: 'rejected', reason: value};
}

/**
 * @param {(future: any) => unknown} read
 * @returns {(results: any) => unknown[]} makes an array of a Weft.Results
 */
function resultsOf(read) {
    return results =>
        Array.from({length: results.get_length()}, (_, index) => read(results.get_future(index)));
}

/**
 * Unlike an operation, a combinator that is cancelled already must still stop its inputs.
 *
 * @param {string} name
 * @param {(future: any) => unknown} [read]
 */
function combinator(name, read) {
    return (/** @type {Iterable<unknown>} */ inputs, /** @type {unknown} */ cancellable) => {
        const future = Weft[name](Array.from(inputs, ensureFuture));

        return tie(read ? decoded(future, resultsOf(read)) : future, cancellable);
    };
}

/**
 * @param {unknown} work
 * @param {number} milliseconds
 * @param {unknown} [cancellable]
 */
function timeout(work, milliseconds, cancellable) {
    const span = toTimeSpan(milliseconds);

    return tie(Weft.timeout_future(ensureFuture(work), span), cancellable);
}

/**
 * @param {unknown} work
 * @param {unknown} [cancellable]
 */
function shield(work, cancellable) {
    return tie(Weft.shield_future(ensureFuture(work)), cancellable);
}

/**
 * @param {Function} work
 * @param {{attempts?: number, delay?: number, max_delay?: number,
 *   filter?: (error: unknown, attempt: number) => boolean}} [options]
 */
function retry(work, options) {
    const {attempts = 3, delay = 100, max_delay: maxDelay = 30000, filter} = options ?? {};
    const backoff = Weft.Backoff.new(attempts, toTimeSpan(delay), toTimeSpan(maxDelay));

    if (filter) {
        backoff.set_filter((/** @type {unknown} */ attempt, /** @type {number} */ number) =>
            Boolean(filter(outcomeOf(attempt).value, number)));
    }
    return Weft.retry_future(backoff, () => spawn(work));
}

/**
 * @param {any} owner - a group or a slot
 * @param {Function} work
 * @param {unknown[]} args
 */
function enqueue(owner, work, args) {
    if (typeof work !== 'function')
        throw new TypeError(`Expected an async or a generator function, got ${typeof work}`);

    const job = owner.start(() => spawn(work, ...args));

    // GJS drops a callback with the wrapper of the object that it was given to.
    stateOf(job).keeps = owner;
    return job;
}

/**
 * @this {any} a group
 * @param {Function} work
 * @param {unknown[]} args
 */
function spawnInGroup(work, ...args) {
    if (this.get_limit() > 0 || this.is_cancelled())
        return enqueue(this, work, args);

    const task = spawn(work, ...args);

    this.add(task);
    return task;
}

/**
 * @param {Function} work
 * @param {{limit?: number, policy?: number}} [options]
 */
function group(work, options) {
    const {limit = 0, policy = Weft.GroupPolicy.CANCEL_ON_ERROR} = options ?? {};
    const members = Weft.TaskGroup.new_full(policy, limit === Infinity ? 0 : limit);

    return spawnNamed('group', async (/** @type {any} */ cancellable) => {
        members.bind_to_cancellable(cancellable);

        // The body is no child, or it would take up one of the places that the limit allows.
        const body = tie(spawn(work, members), members.get_cancellable());

        await body.catch(() => {});

        const {ok, value} = outcomeOf(body);
        const cutShort = !ok && isCancelled(value) && members.is_cancelled();

        if (!ok)
            members.cancel();

        try {
            await promiseOf(members.wait_future());
        } catch (failure) {
            if (!ok && value !== failure)
                report(body, value);
            throw failure;
        }

        // A group absorbs its own cancellation, as a scope does.
        if (!ok && !cutShort)
            throw value;
        return ok ? value : undefined;
    }, []);
}

function install() {
    Object.assign(Weft, {
        all: combinator('all_future', future => outcomeOf(future).value),
        all_settled: combinator('all_settled_future', settledOf),
        any: combinator('any_future'),
        race: combinator('race_future'),
        group: operation(group),
        retry: operation(retry),
        shield,
        timeout,
    });

    Weft.TaskGroup.prototype.spawn = spawnInGroup;
    /** @param {unknown} [cancellable] */
    Weft.TaskGroup.prototype.wait = function (cancellable) {
        return tie(decoded(this.wait_future(), resultsOf(settledOf)), cancellable);
    };

    /**
     * @param {Function} work
     * @param {unknown[]} args
     */
    Weft.TaskSlot.prototype.spawn = function (work, ...args) {
        return enqueue(this, work, args);
    };
    Weft.slot = (policy = Weft.SlotPolicy.REPLACE, debounce = 0) =>
        Weft.TaskSlot.new(policy, toTimeSpan(debounce));
}
