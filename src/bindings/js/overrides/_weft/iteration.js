// SPDX-License-Identifier: LGPL-2.1-or-later

// `for await` over Weft's sources, and Weft generators over JavaScript's.

/* exported Items, defineIteration, fedBy, install */

const {Weft} = imports.gi;
const {load} = imports.overrides._weft.loader;
const {listen, outcomeOf, stateOf} = load('futures');
const {Item, cleanUp, coroutine} = load('tasks');
const {isClosed, isThenable, toItem, toError, toTimeSpan} = load('values');
const {operation} = load('operations');

const END = Symbol('end');
const DONE = Object.freeze({done: true, value: undefined});

/** @type {(result: unknown) => void} */
const ignore = () => {};

/** An async iterator whose next() takes a cancellable. */
class Items {
    #pull;
    #close;
    #cancellable;
    #last;
    #ended = false;

    /**
     * @param {(cancellable: unknown) => any} pull - gives `last` or Weft.Error.CLOSED at the end
     * @param {unknown} [cancellable]
     * @param {() => unknown} [close] - is awaited when the consumer leaves
     * @param {unknown} [last] - the value that stands for the end
     */
    constructor(pull, cancellable, close, last = END) {
        this.#last = last;
        this.#pull = pull;
        this.#cancellable = cancellable;
        this.#close = close;
    }

    /** @param {unknown} [cancellable] - serves if the iterator has none of its own */
    next(cancellable) {
        if (this.#ended)
            return Promise.resolve(DONE);

        // Not an async function, which would make four promises for each item of a future.
        let resolve = ignore;
        const promise = new Promise(settle => resolve = settle);
        /** @param {unknown} error */
        const onError = error => resolve(this.#fail(error));
        /** @param {unknown} value */
        const onItem = value => {
            try {
                if (isThenable(value))
                    Promise.resolve(value).then(onItem, onError);
                else
                    resolve(value === this.#last ? this.return() : {done: false, value});
            } catch (error) {
                onError(error);
            }
        };

        try {
            const pulled = this.#pull(this.#cancellable ?? cancellable);

            if (pulled instanceof Weft.Future)
                listen(pulled, onItem, onError);
            else
                onItem(pulled);
        } catch (error) {
            onError(error);
        }
        return promise;
    }

    /** @param {unknown} error */
    async #fail(error) {
        // `for await` does not call return() after a failure.
        await this.return();
        if (isClosed(error))
            return DONE;
        throw error;
    }

    async return() {
        if (!this.#ended) {
            this.#ended = true;
            await this.#close?.();
        }
        return DONE;
    }

    [Symbol.asyncIterator]() {
        return this;
    }
}

/**
 * @param {any} type
 * @param {(source: any, cancellable: unknown) => unknown} iterate
 */
function defineIteration(type, iterate) {
    /** @param {unknown} [cancellable] */
    type.prototype.iterate = function (cancellable) {
        return iterate(this, cancellable);
    };
    type.prototype[Symbol.asyncIterator] = type.prototype.iterate;
}

/**
 * @param {any} source
 * @param {unknown} cancellable
 * @returns {Generator<unknown, unknown, any>}
 */
function* relay(source, cancellable) {
    const iterable = typeof source === 'function' ? source(cancellable) : source;
    const iterator = iterable[Symbol.asyncIterator]?.() ?? iterable[Symbol.iterator]();
    let next;

    try {
        for (;;) {
            next = iterator.next(cancellable);
            if (isThenable(next))
                next = yield next;
            if (next.done)
                return next.value;
            yield new Item(next.value);
        }
    } finally {
        if (!next?.done && iterator.return)
            yield cleanUp(() => iterator.return());
    }
}

/** @param {any} source - an iterable, an async one, or a function that gives either */
function generatorFrom(source) {
    if (source instanceof Weft.Generator)
        return source;
    if (typeof source !== 'function' &&
        !(source?.[Symbol.asyncIterator] ?? source?.[Symbol.iterator]))
        throw new TypeError(`Expected something to iterate over, got ${typeof source}`);

    return Weft.Generator.new_for_coroutine(coroutine(relay, source));
}

/**
 * Has a future fail with what a generator's body threw, in place of the GError made of that.
 *
 * @param {any} future
 * @param {any} generator
 */
function fedBy(future, generator) {
    stateOf(future).explain = (/** @type {any} */ error) => {
        const body = generator.get_task();
        const isTheBodys = body.is_done() && error?.matches?.(Weft.Error, Weft.Error.EXCEPTION) &&
            body.get_error()?.message === error.message;

        return isTheBodys ? outcomeOf(body).value : error;
    };
    return future;
}

/** @param {(generator: any, input: unknown) => unknown} start */
function request(start) {
    return operation(/** @this {any} */ function (/** @type {unknown} */ input) {
        return fedBy(start(this, input), this);
    });
}

/**
 * @param {any} walk
 * @param {unknown} cancellable
 */
function iterateWalk(walk, cancellable) {
    /** @type {any} */
    let batch;
    let position = 0;
    let length = 0;

    // A future for each entry would cost more than reading it.
    return new Items(async inner => {
        if (position < length) {
            await Weft.yield(inner);
        } else {
            batch = await walk.next_batch(inner);
            [position, length] = [0, batch.get_n_items()];
        }
        return batch.get_item(position++);
    }, cancellable);
}

/**
 * @this {any} a stream
 * @param {unknown} [cancellable]
 */
function lines(cancellable) {
    return new Items(inner => this.read_line(inner), cancellable, undefined, null);
}

/**
 * @param {number} interval
 * @param {unknown} [cancellable]
 */
function every(interval, cancellable) {
    return Weft.Ticker.new(toTimeSpan(interval)).iterate(cancellable);
}

function install() {
    const {prototype} = Weft.Generator;

    defineIteration(Weft.Generator, (generator, cancellable) =>
        new Items(inner => generator.next(inner), cancellable, () => generator.close()));
    defineIteration(Weft.Walk, iterateWalk);
    defineIteration(Weft.Ticker,
        (ticker, cancellable) => new Items(inner => ticker.wait(inner), cancellable));

    prototype.close = function () {
        return this.close_future();
    };
    prototype.next = request(generator => generator.next_future());
    prototype.send = request((generator, value) => generator.send_future(toItem(value)));
    prototype.throw = request((generator, thrown) => generator.throw_future(toError(thrown)));
    Weft.Generator.from = generatorFrom;
    Weft.Stream.prototype.lines = lines;
    Weft.every = every;
}
