// SPDX-License-Identifier: LGPL-2.1-or-later

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Peer from 'gi://Peer';
import System from 'system';
import Weft from 'gi://Weft?version=1';

import {
    HOUR, equal, failsWith, failure, idle, isCancelled, loop, main, match, reports, same, test,
    testOnRealClock,
} from './support.js';

test('async-function-starts-at-once', async () => {
    const trail = [];
    const task = Weft.spawn(async function add(a, b, cancellable) {
        trail.push(cancellable instanceof Gio.Cancellable);
        await Weft.sleep(1500);
        return a + b;
    }, 1, 2);
    const start = loop.get_time();

    equal(trail, [true]);
    same(task instanceof Weft.Task, true);
    match(loop.dump_tasks(), /add: waiting/);
    same(await task, 3);
    same(loop.get_time() - start, 1500000);
});

test('generator-is-lazy', async () => {
    const trail = [];

    function* body(name) {
        trail.push(name);
        yield;
        return yield Promise.resolve(name);
    }

    const coroutine = Weft.coroutine(body, 'made');
    const [spawned, cancelled] = [Weft.spawn(body, 'spawned'), Weft.spawn(body, 'cancelled')];

    cancelled.cancel();
    equal(trail, []);
    same(coroutine instanceof Weft.Coroutine && spawned instanceof Weft.Task, true);
    same(await spawned, 'spawned');
    await isCancelled(cancelled);
    equal(trail, ['spawned']);
    same(await Weft.Task.new(coroutine, null), 'made');
});

test('generator-is-cancelled-at-any-yield', async () => {
    const waits = [
        () => Weft.sleep(HOUR), () => new Promise(() => {}), () => new Weft.Future(), () => {},
        () => Weft.channel().receive(), () => Weft.yield(), Peer.sleep_forever,
    ];

    for (const wait of waits) {
        let cleaned = false;
        const task = Weft.spawn(function* () {
            try {
                for (;;)
                    yield wait();
            } finally {
                cleaned = true;
            }
        });

        await Weft.yield();
        task.cancel();
        await isCancelled(task);
        same(cleaned, true);
    }
});

test('generator-catches-the-very-exception', async () => {
    const thrown = new Error('inner');

    same(await Weft.spawn(function* () {
        try {
            yield function* () {
                yield Promise.reject(thrown);
            };
        } catch (error) {
            return error;
        }
    }), thrown);
});

test('cancellation-sticks-but-for-clean-up', async () => {
    const trail = [];
    const task = Weft.spawn(function* () {
        try {
            yield Weft.sleep(HOUR);
        } catch {
            yield Weft.sleep(1);
            trail.push('carried on');
        } finally {
            trail.push(yield Weft.clean_up(async () => await Weft.sleep(5) ?? 'async'));
            trail.push(yield Weft.clean_up(function* () {
                yield;
                return (yield Weft.sleep(5)) ?? 'generator';
            }));
        }
    });

    await Weft.sleep(1);
    task.cancel();
    await isCancelled(task);
    equal(trail, ['async', 'generator']);
});

test('cancelled-task-ends-after-its-finally', async () => {
    const trail = [];
    const task = Weft.spawn(async cancellable => {
        try {
            await Weft.sleep(HOUR, cancellable);
        } finally {
            await Weft.sleep(50);
            trail.push('saved');
        }
    });

    await failsWith(Weft.timeout(task, 10), Gio.IOErrorEnum, Gio.IOErrorEnum.TIMED_OUT);
    equal(trail, ['saved']);
});

test('cancellation-goes-from-c-through-javascript-to-c', async () => {
    let inner;
    const bodies = [
        async cancellable => await (inner = Peer.sleep_forever()).wait(cancellable),
        () => inner = Peer.sleep_forever(),
        function* () {
            yield inner = Peer.sleep_forever();
        },
    ];

    for (const body of bodies) {
        const middle = Weft.spawn(body);
        const outer = Peer.relay(middle);

        await Weft.sleep(1);
        outer.cancel();
        await isCancelled(outer);
        equal([middle.is_cancelled(), inner.is_cancelled()], [true, true]);
    }
});

test('awaiting-oneself-is-an-error', async () => {
    const task = Weft.spawn(function* () {
        yield task;
    });

    await failsWith(task, Weft.Error, Weft.Error.DEADLOCK);
});

test('late-rejection-of-an-abandoned-promise-is-reported', async () => {
    const task = Weft.spawn(function* () {
        yield Weft.sleep(10).then(() => Promise.reject(new Error('late')));
    });

    await Weft.sleep(1);
    task.cancel();
    await Weft.sleep(100);
    equal(reports.splice(0), ['Error: late']);
});

test('dropped-task-runs-to-its-end', async () => {
    const ended = [];

    Weft.spawn(async () => ended.push(await Weft.sleep(10) ?? 'async'));
    Weft.spawn(function* () {
        ended.push((yield Weft.sleep(10)) ?? 'generator');
    });
    await Weft.sleep(1);
    System.gc();
    same(loop.list_tasks().length, 2);
    await Weft.sleep(20);
    equal(ended, ['async', 'generator']);
});

test('yield-takes-turns-with-everything', async () => {
    const trail = [];
    const worker = name => Weft.spawn(async () => {
        for (let i = 0; i < 2; i++)
            trail.push(await Weft.yield() ?? name);
    });

    await Weft.all([worker('a'), worker('b')]);
    equal(trail.splice(0), ['a', 'b', 'a', 'b']);

    await Weft.yield();
    loop.post(() => trail.push('posted'));
    await Weft.yield();
    equal(trail, ['posted']);
});

testOnRealClock('busy-loops-let-drawing-through', async () => {
    const channel = Weft.channel(1);
    const steps = [
        cancellable => Weft.yield(cancellable),
        () => Weft.sleep(0),
        () => Weft.spawn(() => 1),
        () => Peer.result('none'),
        () => channel.send(1).then(() => channel.receive()),
    ];

    for (const step of steps) {
        let frames = 0;

        GLib.idle_add(GLib.PRIORITY_HIGH_IDLE + 20, () => ++frames < 5);
        await Weft.all(Array.from({length: 20}, () => async cancellable => {
            while (frames < 5)
                await step(cancellable);
        }));
    }
});

testOnRealClock('ready-awaits-after-a-callback-of-c-let-drawing-through', async () => {
    let frames = 0;

    await Weft.sleep(1);
    GLib.idle_add(GLib.PRIORITY_HIGH_IDLE + 20, () => ++frames < 5);
    while (frames < 5)
        same(await Peer.result('none'), undefined);
});

test('loop-that-swallows-cancellation-starves-nothing', async () => {
    let stop = false;
    const task = Weft.spawn(async cancellable => {
        while (!stop)
            await Weft.sleep(HOUR, cancellable).catch(() => {});
    });

    task.cancel();
    await idle();
    stop = true;
    await task;
});

test('handler-on-a-fiber-runs-and-may-run-away', async () => {
    const action = new Gio.SimpleAction({name: 'probe'});
    const outcome = new Weft.Future();
    const runAway = () => [0].map(runAway);

    Weft.on(action, 'activate', async () => {
        const error = await failure(runAway);

        outcome.resolve(await Weft.sleep(1) ?? error);
    });
    await Peer.activate(action);
    match(await outcome, /too much recursion/);
    await idle();
});

test('shutting-down-spares-clean-up-under-way', async () => {
    const trail = [];
    const saver = name => Weft.spawn(async cancellable => {
        try {
            await Weft.sleep(HOUR, cancellable);
        } finally {
            trail.push(await Weft.sleep(50) ?? name);
        }
    });

    saver('cancelled before').cancel();
    saver('cancelled by it');
    await Weft.sleep(1);
    await Weft.shut_down();
    equal(trail, ['cancelled before', 'cancelled by it']);
});

await main('tasks');
