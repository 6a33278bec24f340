// SPDX-License-Identifier: LGPL-2.1-or-later

// Brings promise jobs under the loop's time budget.
//
// GJS runs promise jobs ahead of every other source until none is left, so a thousand functions
// resumed together would hold up drawing until the last had finished. Here they are resumed one at
// a time, from a callback of the loop, which runs the jobs itself and stops when its slice is over.

/* exported beforeIdle, hasTime, isAlone, jobsAreStalled, later, resumeFrom, soon, withdraw */

const {GLib, Weft} = imports.gi;

// How many turns of the loop beforeIdle() lets pass while something else is ready.
const PATIENCE = 4;
const ENTRY_LENGTH = 3;
const COMPACT_AFTER = 3072;

let arrivals = 0;
let inTurn = false;
let inCallback = false;

const {drainMicrotaskQueue} = imports._promiseNative;
const {exit} = imports.system;

let draining = 0;
let exitIsGuarded = false;

/**
 * In a job, System.exit() only sets a flag that cannot be read here, and GJS 1.74 crashes at exit
 * if the slice goes on to queue another job. In a callback it ends the process at once.
 *
 * @param {number} status
 */
function guardedExit(status) {
    if (draining > 0)
        GLib.MainContext.default().invoke_full(GLib.PRIORITY_DEFAULT, () => exit(status));
    exit(status);
}

imports.system.exit = guardedExit;

/** For a callback of the loop: runs the promise jobs that are queued, unless it is inside one. */
function runJobs() {
    // The ES module has a copy of the function, if it was imported first.
    if (!exitIsGuarded) {
        exitIsGuarded = true;
        import('system').then(module => module.default.exit = guardedExit);
    }

    draining++;
    drainMicrotaskQueue();
    draining--;
}

class Queue {
    /** @type {any[]} the order of arrival, the function and the argument of each entry */
    #slots = [];
    #head = 0;

    /** When the oldest entry arrived, or Infinity. */
    get oldest() {
        return this.#head < this.#slots.length ? this.#slots[this.#head] : Infinity;
    }

    /**
     * @param {(argument: any) => void} func
     * @param {unknown} argument
     */
    push(func, argument) {
        this.#slots.push(arrivals++, func, argument);
    }

    /** @param {unknown} argument */
    dropIfNewest(argument) {
        const slots = this.#slots;

        if (this.#head < slots.length && slots[slots.length - 1] === argument)
            slots.length -= ENTRY_LENGTH;
    }

    runOldest() {
        const slots = this.#slots;
        const func = slots[this.#head + 1];
        const argument = slots[this.#head + 2];

        slots[this.#head + 1] = slots[this.#head + 2] = undefined;
        this.#head += ENTRY_LENGTH;
        if (this.#head >= COMPACT_AFTER && this.#head * 2 >= slots.length) {
            this.#slots = slots.slice(this.#head);
            this.#head = 0;
        }

        func(argument);
        runJobs();
    }
}

// Apart, so that a result does not wait behind thousands of functions that gave up their turn.
const fresh = new Queue();
const yielded = new Queue();
const lingering = new Queue();

/** @type {any} */
let loop = null;
let posted = false;
let yieldedLast = false;
let turnsLingered = 0;

function runReady() {
    // What yielded before this point has let the loop's own queue run.
    let served = arrivals;

    for (;;) {
        const takeYielded = yielded.oldest < fresh.oldest &&
            (!yieldedLast || fresh.oldest === Infinity);

        if (takeYielded && yielded.oldest >= served) {
            if (loop.has_ready_work())
                return;
            served = arrivals;
        }
        if (!takeYielded && fresh.oldest === Infinity)
            return;

        (takeYielded ? yielded : fresh).runOldest();
        yieldedLast = takeYielded;
        if (loop.should_yield())
            return;
    }
}

function runLingering() {
    const busy = fresh.oldest !== Infinity || loop.has_ready_work();

    if (busy && ++turnsLingered < PATIENCE)
        return;

    while (lingering.oldest !== Infinity) {
        lingering.runOldest();
        if (loop.should_yield())
            return;
    }
    turnsLingered = 0;
}

function takeTurn() {
    inTurn = true;
    try {
        // What has lingered too long comes first, or a busy queue would leave it no time.
        if (turnsLingered >= PATIENCE)
            runLingering();
        runReady();
        if (lingering.oldest !== Infinity)
            runLingering();
    } finally {
        posted = inTurn = false;
        if (Math.min(fresh.oldest, yielded.oldest, lingering.oldest) !== Infinity)
            post();
    }
}

function post() {
    posted = true;
    if (loop?.post(takeTurn))
        return;

    // A context whose loop was closed gets a new one.
    loop = Weft.Loop.get_for_context(null);
    loop.post(takeTurn);
}

/**
 * @param {Queue} queue
 * @returns {<T>(func: (argument: T) => void, argument?: T) => void}
 */
function schedulerFor(queue) {
    return (func, argument) => {
        queue.push(func, argument);
        if (!posted)
            post();
    };
}

/** Calls a function as soon as the budget allows. */
const soon = schedulerFor(fresh);

/** Calls a function after everything that is ready. */
const later = schedulerFor(yielded);

/**
 * Calls a function before the loop sleeps, or within a few turns. It puts off telling C about a
 * wait, which takes a GObject or a native closure, in case JavaScript ends the wait first.
 */
const beforeIdle = schedulerFor(lingering);

/**
 * Takes back the last call of beforeIdle(), if it had this argument.
 *
 * @param {unknown} argument
 */
function withdraw(argument) {
    lingering.dropIfNewest(argument);
}

/**
 * For a callback of the loop other than the scheduler's own. What it resumes shares its slice,
 * and so needs no second callback for each result that is ready.
 *
 * @template T
 * @param {(argument: T) => void} func
 * @returns {(argument: T) => void}
 */
function resumeFrom(func) {
    return argument => {
        const outer = inCallback;

        inCallback = true;
        try {
            func(argument);
            runJobs();
        } finally {
            inCallback = outer;
        }
    };
}

/** @returns {boolean} whether the slice has time for a result that is ready, without a queue */
function hasTime() {
    if (inTurn)
        return !loop.should_yield();
    return inCallback && fresh.oldest === Infinity && !Weft.Loop.get_current().should_yield();
}

/** @returns {boolean} whether giving up the turn would only bring it straight back */
function isAlone() {
    return inTurn && fresh.oldest === Infinity && yielded.oldest === Infinity && hasTime() &&
        !loop.has_ready_work();
}

/** @returns {boolean} whether the caller is a promise job, behind which all others wait */
function jobsAreStalled() {
    let stalled = true;

    Promise.resolve().then(() => {
        stalled = false;
    });
    runJobs();
    return stalled;
}
