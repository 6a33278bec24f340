// SPDX-License-Identifier: LGPL-2.1-or-later

// Async functions and generator functions as tasks.

/* exported AS_FUTURE, Item, cleanUp, coroutine, ensureFuture, install, isStepping, spawn,
   spawnNamed */

const {Gio, GLib, Weft} = imports.gi;
const {load} = imports.overrides._weft.loader;
const {outcomeOf, promiseOf, publishInBudget, resolved, stateOf} = load('futures');
const {isAlone, later, soon} = load('scheduler');
const {cancellation, isThenable, toError, toItem, toValue} = load('values');

const GeneratorFunction = Object.getPrototypeOf(function* () {}).constructor;
const GeneratorPrototype = GeneratorFunction.prototype.prototype;
const AsyncGeneratorFunction = Object.getPrototypeOf(async function* () {}).constructor;
const RESOLVED = Promise.resolve();
const CLEANS_UP = Symbol('cleans up');

// Taking a stack costs more than the rest of a spawn.
const RECORD_SITES = GLib.getenv('WEFT_DEBUG') !== null;

/** The method of a promise that stands for an operation, which gives that as a future. */
const AS_FUTURE = Symbol('as future');

/** What a coroutine yields to hand a value to the consumer of a Weft.Generator. */
class Item {
    /** @param {unknown} value */
    constructor(value) {
        this.value = value;
    }
}

let stepping = false;

/** @returns {boolean} whether the caller is a generator, which needs futures to be cancellable */
function isStepping() {
    return stepping;
}

/** @param {any} value */
function isGenerator(value) {
    return Object.prototype.isPrototypeOf.call(GeneratorPrototype, value);
}

/** @param {unknown} work */
function checkWork(work) {
    if (work instanceof AsyncGeneratorFunction)
        throw new TypeError('An async generator is no task; see Weft.Generator.from()');
    if (typeof work !== 'function' && !isGenerator(work))
        throw new TypeError(`Expected an async or a generator function, got ${typeof work}`);
}

/**
 * @param {any} work
 * @param {unknown[]} args
 * @returns {Generator<unknown, unknown, any>}
 */
function* bodyOf(work, args) {
    const result = yield* isGenerator(work) ? work : work(...args, Weft.get_cancellable());

    return isThenable(result) ? yield result : result;
}

/**
 * @param {Generator<unknown, unknown, any>} body
 * @param {any} awaited - the future that its last step yielded, if any
 * @param {unknown} error - why the await failed, as C sees it
 */
function resume(body, awaited, error) {
    if (awaited === null || (error !== null && !awaited.is_done()))
        return error === null ? body.next() : body.throw(error);

    const {ok, value} = outcomeOf(awaited);

    // A task that was cancelled before the await gets no result, unless it is cleaning up.
    if (ok && error !== null && !awaited[CLEANS_UP])
        return body.throw(error);
    return ok ? body.next(value) : body.throw(value);
}

/**
 * @param {any} work - a generator function, or a generator that has not been started
 * @param {unknown[]} args
 */
function coroutine(work, ...args) {
    if (!(work instanceof GeneratorFunction) && !isGenerator(work))
        throw new TypeError('Only a generator function makes a coroutine');

    const body = bodyOf(work, args);
    /** @type {any} */
    let awaited = null;

    /** @param {unknown} error */
    function step(error) {
        const {done, value} = resume(body, awaited, error);

        awaited = null;
        if (done) {
            stateOf(Weft.Task.get_current()).setOwn(true, value);
            return Weft.step_return(toValue(value));
        }
        if (value === undefined)
            return Weft.step_pause();
        if (value instanceof Item)
            return Weft.step_yield(toItem(value.value));

        awaited = ensureFuture(value);
        return Weft.step_await(awaited);
    }

    return Weft.Coroutine.new_foreign((/** @type {unknown} */ error) => {
        const outer = stepping;

        stepping = true;
        try {
            return step(error);
        } catch (thrown) {
            stateOf(Weft.Task.get_current()).setOwn(false, thrown);
            return Weft.step_fail(toError(thrown));
        } finally {
            stepping = outer;
        }
    });
}

/**
 * @param {any} task
 * @param {boolean} ok
 * @param {unknown} value
 */
function finish(task, ok, value) {
    const state = stateOf(task);

    state.setOwn(ok, value);
    task.finish_foreign(ok ? toValue(value) : null, ok ? null : toError(value));
    if (state.listeners !== null)
        publishInBudget(task);
}

/**
 * @param {any} task
 * @param {Function} work
 * @param {unknown[]} args - the last is the cancellable
 */
function runForeign(task, work, args) {
    try {
        let result = work(...args);

        // What an arrow function starts and returns is the task's work, and is cancelled with it.
        if (result instanceof Promise ? AS_FUTURE in result : hasWork(result))
            result = ensureFuture(result).wait(args.at(-1));

        /** @type {Promise<unknown>} */
        const promise = result instanceof Weft.Future ? promiseOf(result) : Promise.resolve(result);

        promise.then(value => {
            stateOf(task).fulfilled = promise;
            finish(task, true, value);
        }, reason => finish(task, false, reason));
    } catch (error) {
        finish(task, false, error);
    }
}

/** @param {unknown} value */
function hasWork(value) {
    return value instanceof Weft.Future || value instanceof Weft.Coroutine || isGenerator(value);
}

/**
 * @param {string} name
 * @param {unknown} cancellable
 */
function newForeign(name, cancellable) {
    const task = Weft.Task.new_foreign(name || null, cancellable);

    stateOf(task).foreign = true;
    return task;
}

/** @param {any} task */
function recordSite(task) {
    const frames = new Error().stack?.split('\n') ?? [];
    const caller = frames.find(frame => !frame.includes('/overrides/'));

    task.set_spawn_site(caller?.slice(caller.indexOf('@') + 1) ?? null);
}

/**
 * @param {string} name
 * @param {any} work
 * @param {unknown[]} args
 */
function spawnNamed(name, work, args) {
    let task;

    if (work instanceof GeneratorFunction || isGenerator(work)) {
        task = Weft.Task.new(coroutine(work, ...args), null);
        task.set_name(name || null);
        task.start(Weft.Start.LAZY);
    } else {
        const cancellable = Gio.Cancellable.new();

        task = newForeign(name, cancellable);
        runForeign(task, work, [...args, cancellable]);
    }

    if (RECORD_SITES)
        recordSite(task);
    return task;
}

/**
 * @param {any} work
 * @param {unknown[]} args
 */
function spawn(work, ...args) {
    checkWork(work);
    return spawnNamed(work.name, work, args);
}

/**
 * @param {any} value
 * @returns {any} a Weft.Future
 */
function ensureFuture(value) {
    if (value instanceof Weft.Future)
        return value;
    if (value instanceof Promise && AS_FUTURE in value)
        return /** @type {any} */ (value)[AS_FUTURE]();
    if (typeof value === 'function' || isGenerator(value))
        return spawn(value);

    if (value instanceof Weft.Coroutine) {
        const task = Weft.Task.new(value, null);

        task.start(Weft.Start.LAZY);
        return task;
    }
    return resolved(value);
}

/**
 * Runs work in the caller's own task, where a generator would get a task that quitting cancels.
 *
 * @param {any} work
 * @param {unknown} cancellable
 */
async function runInPlace(work, cancellable) {
    const body = isGenerator(work) ? work : work(cancellable);

    if (!isGenerator(body))
        return body;

    let next = body.next();

    while (!next.done) {
        next = await (next.value === undefined ? pause() : ensureFuture(next.value)).then(
            (/** @type {unknown} */ value) => body.next(value),
            (/** @type {unknown} */ reason) => body.throw(reason));
    }
    return next.value;
}

/** @param {any} work */
function cleanUp(work) {
    checkWork(work);

    const task = newForeign(work.name, null);

    // Not from here: an operation that is made in a cancelled generator's step is cancelled.
    soon(() => runForeign(task, runInPlace, [work, Gio.Cancellable.new()]));
    task[CLEANS_UP] = true;
    return task;
}

/**
 * @param {any} [cancellable]
 * @returns {Promise<void>}
 */
function pause(cancellable) {
    if (isAlone() && !cancellable?.is_cancelled())
        return RESOLVED;
    if (!cancellable)
        return new Promise(resolve => later(resolve));

    return new Promise((resolve, reject) => {
        later(() => cancellable.is_cancelled() ? reject(cancellation()) : resolve());
    });
}

function install() {
    Object.assign(Weft, {
        spawn,
        coroutine,
        clean_up: cleanUp,
        ensure_future: ensureFuture,
        yield: pause,
    });
}
