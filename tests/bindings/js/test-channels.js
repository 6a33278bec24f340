// SPDX-License-Identifier: LGPL-2.1-or-later

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Peer from 'gi://Peer';
import System from 'system';
import Weft from 'gi://Weft?version=1';

import {
    HOUR, collect, equal, failsWith, failure, idle, isCancelled, main, same, test, testOnRealClock,
} from './support.js';

test('any-item-keeps-its-identity', async () => {
    const items = [undefined, null, -0, 5n, 'a\0b', '\ud800', 'é', Symbol('s'), [], {}, () => {},
        new Uint8Array(1), new Gio.Menu(), new Error('an item')];

    for (const capacity of [0, 2, Infinity]) {
        const channel = Weft.channel(capacity);
        const sender = Weft.spawn(async () => {
            for (const item of items)
                await channel.send(item);
            channel.close();
        });

        await idle();
        System.gc();

        const received = await collect(channel);

        same(received.length, items.length);
        received.forEach((item, index) => same(item, items[index]));
        await sender;
    }
});

test('typed-channel-converts-or-refuses', async () => {
    const [doubles, bytes] = [Weft.channel(2, GObject.TYPE_DOUBLE), Weft.channel(1, GLib.Bytes)];
    const menus = Weft.channel(1, Gio.Menu);

    await doubles.send(1);
    same(await doubles.receive(), 1);
    await failsWith(doubles.send('one'), Weft.Error, Weft.Error.TYPE_MISMATCH);
    await bytes.send('abc');
    same((await bytes.receive()).get_size(), 3);
    await menus.send(null);
    same(await menus.receive(), null);
});

test('receive-waits-when-a-thread-takes-the-item-first', async () => {
    const channel = Weft.channel(1);

    // What the receiver sees if the item goes between its look and its take.
    channel.is_readable = () => true;
    const receiving = channel.receive();

    delete channel.is_readable;
    await channel.send('next');
    same(await receiving, 'next');
});

test('receivers-are-served-in-order', async () => {
    const channel = Weft.channel();
    const first = channel.receive();

    await idle();

    const rest = [channel.receive(), channel.receive()];

    equal([1, 2, 3, 4].map(item => channel.offer(item)), [true, true, true, false]);
    equal(await Promise.all([first, ...rest]), [1, 2, 3]);
});

test('closing-ends-the-waits', async () => {
    const channel = Weft.channel();
    const waiting = failsWith(channel.receive(), Weft.Error, Weft.Error.CLOSED);

    channel.close();
    await failsWith(channel.send(1), Weft.Error, Weft.Error.CLOSED);
    await waiting;
    await failsWith(() => channel.offer(1), Weft.Error, Weft.Error.CLOSED);
});

test('cancelled-receiver-loses-nothing', async () => {
    const [channel, cancellable] = [Weft.channel(1), new Gio.Cancellable()];
    const leaving = isCancelled(channel.receive(cancellable));

    cancellable.cancel();
    await channel.send('kept');
    await leaving;
    await isCancelled(channel.receive(cancellable));
    same(await Weft.timeout(channel.receive(), 1), 'kept');

    await failure(Weft.timeout(channel.receive(), 1));
    await channel.send('kept too');
    same(await channel.receive(), 'kept too');
});

test('item-that-was-taken-beats-the-cancellation', async () => {
    const [channel, cancellable] = [Weft.channel(1), new Gio.Cancellable()];

    channel.offer('taken');

    const winner = Weft.timeout(channel.receive(), 0, cancellable);

    cancellable.cancel();
    same(await winner, 'taken');
});

testOnRealClock('random-traffic-loses-and-reorders-nothing', async () => {
    GLib.random_set_seed(7);
    for (const capacity of [0, 1, 8]) {
        const [channel, received] = [Weft.channel(capacity), []];
        const pick = choices => choices[GLib.random_int_range(0, choices.length)]();
        const dawdle = () => pick([() => {}, () => {}, Weft.yield, idle]);
        const consumer = async () => {
            while (!channel.is_closed() || channel.is_readable()) {
                const cancellable = new Gio.Cancellable();
                const got = pick([
                    () => channel.receive(cancellable),
                    () => Weft.timeout(channel.receive(), 0),
                    () => Weft.spawn(function* () {
                        return yield channel.receive();
                    }).wait(cancellable),
                ]).then(item => received.push(item), () => {});

                await dawdle();
                pick([() => {}, () => cancellable.cancel()]);
                await got;
            }
        };
        const consuming = Weft.spawn(consumer);

        for (let item = 0; item < 500; item++) {
            await channel.send(item);
            await dawdle();
        }
        channel.close();
        await consuming;
        equal(received, Array.from({length: 500}, (_, index) => index));
    }
});

test('batches-and-select', async () => {
    const [quiet, busy, item] = [Weft.channel(), Weft.channel(4), {}];

    [1, 2, item].forEach(each => busy.offer(each));
    equal(await busy.receive_many(2), [1, 2]);

    const [index, received] = await Weft.select([quiet, busy]);

    same(index, 1);
    same(received, item);
});

testOnRealClock('thread-that-keeps-a-channel-full-starves-nothing', async () => {
    const channel = Weft.channel(1000, GObject.TYPE_INT);
    const flood = Peer.flood(channel);
    let [frames, expected] = [0, 0];

    GLib.idle_add(GLib.PRIORITY_HIGH_IDLE + 20, () => expected === 0 || ++frames < 5);
    for await (const item of channel) {
        same(item, expected++);
        if (frames === 5)
            channel.close();
    }
    await flood;
});

test('generator-of-c-is-closed-by-break', async () => {
    const endless = Peer.count(1e9);

    equal(await collect(Peer.count(3)), [1, 2, 3]);
    for await (const n of endless) {
        if (n === 2)
            break;
    }
    same(endless.get_task().is_cancelled(), true);
});

test('async-generator-becomes-a-generator', async () => {
    const [item, thrown] = [{}, new Error('broken')];
    const items = Weft.Generator.from(async function* () {
        yield item;
        throw thrown;
    }).iterate();

    same((await items.next()).value, item);
    same(await failure(items.next()), thrown);
    same((await items.next()).done, true);
});

test('iteration-awaits-an-item-that-is-a-promise', async () => {
    const thrown = new Error('broken');
    const broken = {then: (_, reject) => reject(thrown)};
    const items = Weft.Generator.from([Promise.resolve(1), null, broken, 2]).iterate();

    equal([await items.next(), await items.next()],
        [{done: false, value: 1}, {done: false, value: null}]);
    same(await failure(items.next()), thrown);
    same((await items.next()).done, true);
});

test('cancelled-consumer-stops-the-generator', async () => {
    let cleaned = false;
    const generator = Weft.Generator.from(async function* (cancellable) {
        try {
            yield await Weft.sleep(HOUR, cancellable);
        } finally {
            cleaned = await Weft.sleep(1) ?? true;
        }
    });

    await failure(Weft.timeout(cancellable => collect(generator.iterate(cancellable)), 5));
    same(cleaned, true);
});

test('ticks-are-numbered', async () => {
    const ticks = [];

    for await (const tick of Weft.every(10)) {
        if (ticks.push(tick) === 3)
            break;
    }
    equal(ticks, [1, 2, 3]);
});

test('signals-are-kept-until-read', async () => {
    const menu = new Gio.Menu();
    const changes = Weft.signals(menu, 'items-changed');
    const first = Weft.wait_signal(menu, 'items-changed');

    menu.append('a', null);
    menu.remove(0);
    equal(await first, [0, 0, 1]);
    equal([(await changes.next()).value, (await changes.next()).value], [[0, 0, 1], [0, 1, 0]]);
    menu.run_dispose();
    await failsWith(changes.next(), Weft.Error, Weft.Error.EMITTER_GONE);
});

test('property-is-awaited', async () => {
    const action = new Gio.SimpleAction({name: 'a'});
    const waits = [undefined, false, enabled => !enabled].map(
        wanted => Weft.wait_property(action, 'enabled', wanted));

    same(await Weft.wait_property(action, 'enabled', true), true);
    action.enabled = false;
    equal(await Weft.all(waits), [false, false, false]);
});

await main('channels');
