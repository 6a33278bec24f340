// SPDX-License-Identifier: LGPL-2.1-or-later

// Work in other processes, since JavaScript cannot run on another thread.

/* exported install */

const {Gio, GLib, Weft} = imports.gi;
const {load} = imports.overrides._weft.loader;
const {decoded} = load('futures');
const {operation} = load('operations');
const {toError, toTimeSpan} = load('values');

/** @param {unknown} value - in an array, so that `undefined` has a form too */
function encode(value) {
    return GLib.Variant.new_string(JSON.stringify(value === undefined ? [] : [value]));
}

/** @param {any} variant */
function decode(variant) {
    return JSON.parse(variant.get_string()[0])[0];
}

/** @param {Record<string, (argument: any) => unknown>} jobs */
function serveJobs(jobs) {
    if (!Weft.is_worker())
        return;

    for (const [name, job] of Object.entries(jobs)) {
        Weft.register_job(name, 's', (/** @type {unknown} */ argument) => {
            try {
                const result = job(decode(argument));

                if (result instanceof Promise)
                    throw new TypeError(`The job ${name} must return its result, not a promise`);
                return encode(result);
            } catch (error) {
                throw toError(error);
            }
        });
    }
    imports.system.exit(Weft.run_worker());
}

/**
 * @param {string} url - of an ES module that calls Weft.serve_jobs()
 * @param {number} [maxWorkers]
 */
function forModule(url, maxWorkers = 0) {
    const path = Gio.File.new_for_commandline_arg(url).get_path();

    if (path === null)
        throw new TypeError(`A worker's module must be a local file, which ${url} is not`);

    return Weft.ProcessPool.new(['gjs', '-m', path], maxWorkers);
}

function refuseThread() {
    throw new TypeError('JavaScript cannot run on another thread; use a Weft.ProcessPool');
}

function install() {
    const {prototype} = Weft.ProcessPool;

    /**
     * @this {any}
     * @param {string} name
     * @param {unknown} [argument]
     */
    function invoke(name, argument) {
        return decoded(this.call(name, encode(argument)), decode);
    }

    prototype.invoke = operation(invoke);
    prototype.shutdown = function (mode = Weft.Shutdown.DRAIN, timeout = Infinity) {
        return this.shutdown_future(mode, toTimeSpan(timeout));
    };
    Weft.ThreadPool.prototype.run = refuseThread;
    Weft.ProcessPool.for_module = forModule;
    Weft.serve_jobs = serveJobs;
}
