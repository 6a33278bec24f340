// SPDX-License-Identifier: LGPL-2.1-or-later

// The start and the end of a program.

/* exported install */

const {GLib, Weft} = imports.gi;
const {load} = imports.overrides._weft.loader;
const {report, stateOf} = load('futures');
const {jobsAreStalled} = load('scheduler');
const {ensureFuture} = load('tasks');
const {toTimeSpan} = load('values');

const CLEAN_UP_TIMEOUT = 5000;

/**
 * A main loop that is run from a promise job, as everything after an `await` is, stalls all others.
 *
 * @template T
 * @param {() => T} func
 * @returns {Promise<T>}
 */
function outsideJobs(func) {
    return new Promise((resolve, reject) => {
        GLib.idle_add(GLib.PRIORITY_DEFAULT, () => {
            try {
                resolve(func());
            } catch (error) {
                reject(error);
            }
            return GLib.SOURCE_REMOVE;
        });
    });
}

/** @param {number} [timeout] */
async function shutDown(timeout = CLEAN_UP_TIMEOUT) {
    const loop = Weft.Loop.get_current();
    const ended = loop.cancel_all(toTimeSpan(timeout));

    await ended.catch((/** @type {unknown} */ stragglers) => report(ended, stragglers));

    // The end of a run reports the failures that were still waiting for an observer.
    await outsideJobs(() => loop.run_until_complete(ensureFuture()));
}

/**
 * @param {unknown} work
 * @param {number} [timeout]
 */
async function run(work, timeout) {
    try {
        return await ensureFuture(work);
    } finally {
        await shutDown(timeout);
    }
}

/**
 * @param {any} application
 * @param {string[]} [argv]
 * @param {number} [timeout]
 */
function runApplication(application, argv, timeout) {
    const {programArgs, programInvocationName} = imports.system;

    return run(outsideJobs(() => application.run(argv ?? [programInvocationName, ...programArgs])),
        timeout);
}

function install() {
    const {prototype} = Weft.Loop;
    const runUntilComplete = prototype.run_until_complete;

    /** @param {unknown} work */
    prototype.run_until_complete = function (work) {
        const future = ensureFuture(work);

        if ((stateOf(future).foreign || work instanceof Promise) && jobsAreStalled() &&
            !future.is_done())
            throw new Error('Promises cannot run here, inside a promise job; await the future');

        try {
            runUntilComplete.call(this, future);
        } catch (error) {
            if (!future.is_done())
                throw error;
        }
        return future.result();
    };
    Object.assign(Weft, {run, run_application: runApplication, shut_down: shutDown});
}
