// SPDX-License-Identifier: LGPL-2.1-or-later

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Peer from 'gi://Peer';
import System from 'system';
import Weft from 'gi://Weft?version=1';

import {
    equal, failsWith, failure, idle, isCancelled, loop, main, match, reports, same, test,
} from './support.js';

const VALUES = [
    undefined, null, true, 0, -0, NaN, 2 ** 40, 0.5, 2n ** 70n, 5n, '', 'a\0b', '\ud800', 'é🙂',
    Symbol('s'), [], [1, [2]], {}, Object.create(null), new Map(), new Uint8Array(2), () => {},
    new Error('a value'), new Gio.Menu(), new GLib.Variant('i', 1), new GLib.Bytes([1]), Gio.Menu,
];

/** Runs a script against a promise and against a future, and compares what happens. */
async function likePromise(script) {
    const trails = [];

    for (const make of [deferredPromise, () => new Weft.Future()]) {
        const trail = [];

        script(make, (...notes) => void trail.push(notes.map(String).join()));
        await idle();
        trails.push(trail);
    }
    same(trails[0].length > 0, true);
    equal(trails[1], trails[0]);
}

function deferredPromise() {
    const settlers = {};

    return Object.assign(
        new Promise((resolve, reject) => Object.assign(settlers, {resolve, reject})), settlers);
}

test('callbacks-run-later-and-in-order', () => likePromise((make, note) => {
    const future = make();

    future.then(value => note('first', value));
    future.resolve(1);
    Promise.resolve().then(() => note('between'));
    future.then(value => note('second', value));
    future.resolve(2);
    future.reject(new Error('late'));
    note('now');
}));

test('chains-pass-values-and-errors', () => likePromise((make, note) => {
    const future = make();

    future.then(null, 5).then(value => value + 1).then(note);
    future.then(() => Promise.reject(new Error('thrown'))).catch(note);
    future.catch(note).then(note);
    future.resolve(1);
}));

test('finally-keeps-the-outcome-unless-it-throws', () => likePromise((make, note) => {
    const [good, bad] = [make(), make()];

    good.finally((...args) => note(args.length) ?? 9).then(note);
    good.finally(() => Promise.reject(new Error('clean-up'))).catch(note);
    good.finally().then(note);
    bad.finally(() => 9).catch(note);
    bad.then(note).catch(note);
    good.resolve(1);
    bad.reject('reason');
}));

test('resolving-with-a-thenable-follows-it', async () => {
    const [outer, inner, itself] = [new Weft.Future(), new Weft.Future(), new Weft.Future()];

    same(outer.resolve(inner), true);
    same(outer.resolve(1), false);
    same(outer.done, false);
    inner.resolve({then: resolve => resolve(2)});
    same(await outer, 2);

    itself.resolve(itself);
    same(await failure(itself) instanceof TypeError, true);
});

test('works-in-the-combinators-of-promises', async () => {
    const after = (delay, value) => Weft.sleep(delay).then(() => value);
    const bad = new Weft.Future();

    bad.reject('no');
    equal(await Promise.all([Peer.result('strv'), Weft.spawn(() => 1), 2]), [['a', 'b'], 1, 2]);
    equal((await Promise.allSettled([bad])), [{status: 'rejected', reason: 'no'}]);
    same(await Promise.any([bad, Weft.ensure_future(3)]), 3);
    same(await Promise.race([after(9, 'slow'), Weft.ensure_future(after(1, 'fast'))]), 'fast');
});

test('any-value-keeps-its-identity', async () => {
    for (const value of VALUES) {
        const [good, bad] = [new Weft.Future(), new Weft.Future()];

        good.resolve(value);
        bad.reject(value);
        same(await good, value);
        same(await failure(bad), value);
        same(await Weft.timeout(good, 1), value);
        same(await Weft.spawn(async () => value), value);
        same(await Weft.spawn(function* () {
            return yield good;
        }), value);
    }
});

test('result-that-only-c-holds-survives-a-collection', async () => {
    const store = new Gio.ListStore({item_type: Weft.Future});
    const seen = new WeakSet();

    function fill() {
        const [direct, result] = [new Weft.Future(), {rows: [1, 2]}];

        seen.add(result);
        direct.resolve(result);
        store.append(direct);
        store.append(Peer.relay(direct));
    }

    fill();
    await idle();
    System.gc();
    same(seen.has(await store.get_item(0)), true);
    store.remove(0);
    await idle();
    System.gc();
    same(seen.has(await store.get_item(0)), true);
});

test('forgotten-future-is-collected', async () => {
    async function forget() {
        const task = Weft.spawn(async cancellable => await Weft.sleep(1, cancellable) ?? {});

        await task.then(() => task.done);
        return Weft.get_lifetime(task);
    }

    const lifetime = await forget();

    for (let round = 0; round < 4; round++) {
        await idle();
        System.gc();
    }
    same(lifetime.is_cancelled(), true);
});

test('c-sees-a-plain-value', () => {
    const typeOf = value => Peer.describe(Weft.ensure_future(value));

    equal([1, 0.5, 'a', true, 5n, undefined, new Uint8Array(1), new Gio.Menu()].map(typeOf),
        ['gint', 'gdouble', 'gchararray', 'gboolean', 'gint64', 'void', 'GBytes', 'GMenu']);
});

test('results-of-c-arrive-or-reject', async () => {
    const inGenerator = kind => Weft.spawn(function* () {
        return yield Peer.result(kind);
    });

    for (const read of [Peer.result, inGenerator]) {
        same(await read('none'), undefined);
        same(await read('null'), null);
        equal(await read('strv'), ['a', 'b']);
        for (const kind of ['pointer', 'array', 'latin1'])
            same(await failure(read(kind)) instanceof Error, true);
    }
});

test('exception-reaches-c-as-an-error', async () => {
    const thrown = new RangeError('too far');
    const task = Weft.spawn(() => {
        throw thrown;
    });

    same(await failure(task), thrown);
    same(Peer.describe(task), `weft-error-quark ${Weft.Error.EXCEPTION} RangeError: too far`);
    await failsWith(Peer.relay(task), Weft.Error, Weft.Error.EXCEPTION);
});

test('gerror-keeps-its-domain-both-ways', async () => {
    const future = new Weft.Future();

    future.reject(new Gio.IOErrorEnum({code: Gio.IOErrorEnum.BUSY, message: 'busy'}));
    await failsWith(Peer.relay(future), Gio.IOErrorEnum, Gio.IOErrorEnum.BUSY);
});

test('c-awaits-a-promise', async () => {
    same(await Peer.relay(Weft.ensure_future(idle().then(() => 'kept'))), 'kept');
});

test('c-settles-a-future-of-javascript', async () => {
    const future = new Weft.Future();
    const doubled = future.then(value => value * 2);

    await idle();
    future.set_int(21);
    same(await doubled, 42);
    same(future.resolve(1), false);
    same(future.result(), 21);
});

test('cancelled-waiter-leaves-a-plain-future', async () => {
    const [future, cancellable] = [new Weft.Future(), new Gio.Cancellable()];
    const [leaving, staying] = [future.wait(cancellable), future.wait(new Gio.Cancellable())];

    cancellable.cancel();
    await isCancelled(leaving);
    future.resolve(VALUES);
    same(await staying, VALUES);
});

test('only-the-unobserved-failure-is-reported', async () => {
    const fail = message => Weft.spawn(() => {
        throw new Error(message);
    });
    const handled = fail('handled just afterwards');

    fail('never handled');
    Weft.sleep(5).cancel();
    await Weft.yield();
    await failure(handled);
    await Weft.sleep(1000);
    equal(reports.splice(0), ['Error: never handled']);
});

test('stack-names-the-file-of-the-override', async () => {
    match((await failure(() => Weft.sleep('1'))).stack, /^toTimeSpan@.*\/_weft\/values\.js:\d+/);
});

test('misuse-is-an-error', async () => {
    await failsWith(() => new Weft.Future().result(), Weft.Error, Weft.Error.PENDING);
    match(await failure(() => Weft.spawn(() => 1).resolve(2)), /settled by its own function/);
    match(await failure(() => Weft.sleep('1')), /number of milliseconds/);
    match(await failure(() => Weft.sleep(1, {})), /Gio.Cancellable/);
    match(await failure(() => Weft.spawn(Promise.resolve())), /Expected an async/);
    match(await failure(() => Weft.spawn(async function* () {})), /async generator/);
    match(await failure(() => loop.run_until_complete(async () => {})), /await the future/);
    match(await failure(() => Weft.ThreadPool.get_cpu().run(() => {})), /another thread/);
    await idle();
});

await main('futures');
