// SPDX-License-Identifier: LGPL-2.1-or-later

// Weft from GJS, beside hand-written promises.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Weft from 'gi://Weft?version=1';

import {main} from './bench.js';

const SIZES = [100, 1000, 10000];
const HOUR = 3600000;
const LIMIT = 8;

Weft.serve_jobs({echo: value => value});
Gio._promisify(Gio.File.prototype, 'load_bytes_async');
Gio._promisify(Gio.File.prototype, 'query_info_async');
Gio._promisify(Gio.DataInputStream.prototype, 'read_line_async', 'read_line_finish_utf8');
Gio._promisify(Gio.Subprocess.prototype, 'communicate_utf8_async');

function check(condition) {
    if (!condition)
        throw new Error('The work was not done');
}

/** One after another. */
function repeat(step) {
    return async bench => {
        for (let i = 0; i < bench.size; i++)
            await step(i, bench);
    };
}

function many(count, make) {
    return Array.from({length: count}, (_, index) => make(index));
}

function deferred() {
    let resolve, reject;
    const promise = new Promise((...settlers) => [resolve, reject] = settlers);

    return {promise, resolve, reject};
}

function idle() {
    return new Promise(resolve => GLib.idle_add(GLib.PRIORITY_DEFAULT_IDLE, () => {
        resolve();
        return GLib.SOURCE_REMOVE;
    }));
}

function sleep(milliseconds, cancellable) {
    return new Promise((resolve, reject) => {
        const handler = cancellable?.connect(() => {
            GLib.source_remove(source);
            reject(new Error('Cancelled'));
        });
        const source = GLib.timeout_add(GLib.PRIORITY_DEFAULT, milliseconds, () => {
            cancellable?.disconnect(handler);
            resolve();
            return GLib.SOURCE_REMOVE;
        });
    });
}

class Queue {
    #items = [];
    #waiting = [];

    async send(item) {
        if (this.#waiting.length > 0)
            this.#waiting.shift()(item);
        else
            this.#items.push(item);
    }

    async receive() {
        return this.#items.length > 0
            ? this.#items.shift() : await new Promise(resolve => this.#waiting.push(resolve));
    }
}

function roundTrips(makeQueue) {
    return async bench => {
        const [there, back] = [makeQueue(), makeQueue()];
        const echo = repeat(async () => back.send(await there.receive()))(bench);

        for (let i = 0; i < bench.size; i++) {
            await there.send(i);
            check(await back.receive() === i);
        }
        await echo;
    };
}

async function identity(value) {
    return value;
}

async function fail() {
    throw new Error('Broken');
}

function ignore() {}

function withCallbacks(start) {
    return async bench => {
        let called = 0;

        await many(bench.size, () => start(() => called++)).at(-1);
        check(called === bench.size);
    };
}

function makeFile(bench, name, text) {
    const path = `${bench.directory}/js-${name}`;

    if (!GLib.file_test(path, GLib.FileTest.EXISTS))
        GLib.file_set_contents_full(path, text, GLib.FileSetContentsFlags.NONE, 0o600);
    return Gio.File.new_for_path(path);
}

function onFile(step) {
    return bench => {
        const file = makeFile(bench, 'page', 'x'.repeat(4096));

        return Promise.all(many(LIMIT, () => repeat(() => step(file))({size: bench.size / LIMIT})));
    };
}

function readingLines(count) {
    return async bench => {
        const text = many(bench.size, () => 'x'.repeat(GLib.random_int_range(1, 160))).join('\n');
        const file = makeFile(bench, `lines-${bench.size}`, text);

        bench.start();
        check(await count(file.read(null)) === bench.size);
        bench.stop(bench.size);
    };
}

async function countItems(iterable, last = Infinity) {
    let count = 0;

    for await (const _ of iterable) {
        if (++count === last)
            break;
    }
    return count;
}

async function walk(bench) {
    const folder = `walk-${bench.size}`;

    if (GLib.mkdir_with_parents(`${bench.directory}/js-${folder}`, 0o700) === 0)
        many(bench.size, index => makeFile(bench, `${folder}/${index}`, ''));

    bench.start();
    check(await countItems(
        Weft.Walk.new(Gio.File.new_for_path(`${bench.directory}/js-${folder}`), 0)) === bench.size);
    bench.stop(bench.size);
}

async function echo(bench) {
    const listener = Weft.listen(Gio.InetSocketAddress.new_from_string('127.0.0.1', 0));
    const server = Weft.serve(listener, async (stream, cancellable) => {
        for await (const line of stream.lines(cancellable))
            await stream.write_all(`${line}\n`, cancellable);
    });
    const client = await Weft.connect(listener.get_local_address());

    await repeat(async () => {
        await client.write_all('ping\n');
        check(await client.read_line() === 'ping');
    })(bench);
    await client.close();
    server.cancel();
    listener.close();
}

function emissions(wait) {
    return bench => {
        const action = new Gio.SimpleAction({name: 'a'});

        return repeat(() => {
            const emitted = wait(action);

            action.activate(null);
            return emitted;
        })(bench);
    };
}

let pool;

/** A row whose first peer, if `target` is given, is held to that. */
function row(name, about, weft, peers = {}, {target, sizes = SIZES} = {}) {
    const forms = typeof weft === 'function' ? {weft} : weft;
    const impls = Object.entries({...forms, ...peers}).map(([key, func]) => ({name: key, func}));

    if (target)
        impls[Object.keys(forms).length].target = target;
    return {row: `js/${name}`, about, sizes, impls, repeats: target ? 2 : 1};
}

const SMALL = {sizes: [16, 160, 1600]};

await main([
    row('future', 'Make a future, add a callback, settle it and run that',
        withCallbacks(callback => {
            const future = Weft.Future.new();
            const called = future.then(callback);

            future.resolve(1);
            return called;
        }), {
            promise: withCallbacks(callback => {
                const {promise, resolve} = deferred();
                const called = promise.then(callback);

                resolve(1);
                return called;
            }),
            GTask: withCallbacks(callback => new Promise(resolve =>
                Gio.Task.new(null, null, () => resolve(callback())).return_int(1))),
        }, {target: 1}),
    row('spawn', 'Start an async function that can be cancelled, and await it', {
        'weft': repeat(i => Weft.spawn(identity, i)),
        'weft-generator': repeat(i => Weft.spawn(function* () {
            return (yield) ?? i;
        })),
    }, {promise: repeat(i => identity(i, Gio.Cancellable.new()))}, {target: 1}),
    row('queue', 'An item goes to another function and back', roundTrips(() => Weft.channel(1)),
        {promise: roundTrips(() => new Queue())}, {target: 1}),
    row('yield', 'One function yields, so that frames can be drawn', {
        'weft': repeat(() => Weft.yield()),
        'weft-generator': bench => Weft.spawn(function* () {
            for (let i = 0; i < bench.size; i++)
                yield;
        }),
    }, {idle: repeat(idle)}, {target: 2}),

    row('sleep', 'So many sleeps of 1 ms at once',
        bench => Promise.all(many(bench.size, () => Weft.sleep(1))),
        {promise: bench => Promise.all(many(bench.size, () => sleep(1)))}),
    row('cancel', 'So many sleeping functions are started and cancelled', async bench => {
        const tasks = many(bench.size, () => Weft.spawn(async c => await Weft.sleep(HOUR, c)));

        tasks.forEach(task => task.cancel());
        await Promise.allSettled(tasks);
    }, {promise: async bench => {
        const cancellables = many(bench.size, () => Gio.Cancellable.new());
        const ended = Promise.allSettled(cancellables.map(async c => await sleep(HOUR, c)));

        cancellables.forEach(cancellable => cancellable.cancel());
        await ended;
    }}, SMALL),
    row('failure', 'A task throws, and its awaiter catches',
        repeat(() => Weft.spawn(fail).catch(ignore)), {}, SMALL),
    row('timeout', 'A task under a timeout that never fires',
        repeat(() => Weft.timeout(identity, HOUR)), {}, SMALL),
    row('combinators', 'A task in a combinator of so many', {
        'weft-all': bench => Weft.all(many(bench.size, () => identity)),
        'weft-race': bench => Weft.race(many(bench.size, () => identity)),
        'weft-retry': repeat(() => Weft.retry(identity)),
    }, {}, SMALL),
    row('structure', 'A task among so many of a group, a map or a slot', {
        'weft-group': bench => Weft.group(group => many(bench.size, () => group.spawn(identity))),
        'weft-map': bench => Weft.map(many(bench.size, Number), identity, {limit: LIMIT}),
        'weft-slot': bench => {
            const slot = Weft.slot(Weft.SlotPolicy.QUEUE);

            return many(bench.size, () => slot.spawn(identity)).at(-1);
        },
    }, {}, SMALL),
    row('sync', 'A turn with a lock among so many, or an item through a select', {
        'weft-lock': bench => {
            const lock = Weft.Lock.new();

            return Promise.all(many(bench.size, () => lock.hold(identity)));
        },
        'weft-select': bench => {
            const channels = many(2, () => Weft.channel(1));

            return repeat(i => channels[i % 2].offer(i) && Weft.select(channels))(bench);
        },
    }, {}, SMALL),
    row('generator', 'An item goes through a Weft generator', async bench =>
        check(await countItems(Weft.Generator.from(many(bench.size, Number))) === bench.size),
    {}, SMALL),
    row('signal', 'Wait for one emission',
        emissions(action => Weft.wait_signal(action, 'activate')),
        {promise: emissions(action => new Promise(resolve => {
            const handler = action.connect('activate', () => resolve(action.disconnect(handler)));
        }))}, SMALL),
    row('call', 'Await a GIO call, eight at a time',
        onFile(file => Weft.call(file, 'query_info', 'standard::size', 0, 0)),
        {promisify: onFile(file => file.query_info_async('standard::size', 0, 0, null))}, SMALL),
    row('file', 'Load a cached file of 4 KiB, eight at a time',
        onFile(file => Weft.file_load(file)),
        {promisify: onFile(file => file.load_bytes_async(null))}, SMALL),
    row('lines', 'Read a line of a file',
        readingLines(input => countItems(Weft.Stream.new_for_streams(input, null).lines())),
        {promisify: readingLines(async input => {
            const stream = Gio.DataInputStream.new(input);
            let count = 0;

            while ((await stream.read_line_async(0, null))[0] !== null)
                count++;
            return count;
        })}),
    row('walk', 'An entry of a folder', walk, {}, SMALL),
    row('echo', 'A line goes over loopback and back', echo, {}, SMALL),
    row('command', 'Run a program and collect its output', repeat(() => Weft.run_command(['true'])),
        {promisify: repeat(() => Gio.Subprocess.new(['true'], Gio.SubprocessFlags.STDOUT_PIPE)
            .communicate_utf8_async(null, null))}, {sizes: [10]}),
    row('process-pool', 'A job in a worker process, so many at once', async bench => {
        if (!pool)
            await (pool = Weft.ProcessPool.for_module(import.meta.url, 1)).invoke('echo');
        bench.start();
        await Promise.all(many(bench.size, index => pool.invoke('echo', index)));
        bench.stop(bench.size);
    }, {}, {sizes: [16, 1600]}),
]);
