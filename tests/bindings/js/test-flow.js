// SPDX-License-Identifier: LGPL-2.1-or-later

import Gio from 'gi://Gio';
import System from 'system';
import Weft from 'gi://Weft?version=1';

import {
    HOUR, collect, equal, failsWith, failure, isCancelled, loop, main, reports, same, test,
} from './support.js';

const BROKEN = new Error('broken');

async function after(delay, value, cancellable) {
    await Weft.sleep(delay, cancellable);
    if (value instanceof Error)
        throw value;
    return value;
}

function later(delay, value) {
    return Weft.spawn(after, delay, value);
}

test('all-keeps-order-and-stops-the-rest', async () => {
    const [object, slow] = [{}, later(HOUR)];
    const results = await Weft.timeout(Weft.all([later(5, object), async () => 2, 3]), 10);

    same(results[0], object);
    equal(results.slice(1), [2, 3]);
    equal(await Weft.all([]), []);
    same(await failure(Weft.all([slow, later(1, BROKEN)])), BROKEN);
    same(slow.is_cancelled(), true);
});

test('any-race-and-all-settled', async () => {
    same(await Weft.any([later(1, BROKEN), later(2, 'second'), later(HOUR)]), 'second');
    same(await failure(Weft.race([later(1, BROKEN), later(HOUR)])), BROKEN);
    equal(await Weft.all_settled([later(1, 1), Promise.reject('no')]),
        [{status: 'fulfilled', value: 1}, {status: 'rejected', reason: 'no'}]);
});

test('shield-lets-the-work-go-on', async () => {
    const work = later(10, 'done');

    await failure(Weft.timeout(Weft.shield(work), 1));
    same(await work, 'done');
});

test('retry-asks-the-filter', async () => {
    let attempts = 0;

    same(await Weft.retry(() => ++attempts < 3 ? Promise.reject(BROKEN) : 'up'), 'up');
    same(await failure(Weft.retry(() => later(++attempts, BROKEN),
        {attempts: 9, filter: (error, attempt) => error === BROKEN && attempt < 2})), BROKEN);
    same(attempts, 5);
});

test('group-waits-and-keeps-its-limit', async () => {
    const start = loop.get_time();

    same(await Weft.group(group => {
        for (let i = 0; i < 4; i++)
            group.spawn(after, 10, i);
        return 'result';
    }, {limit: 2}), 'result');
    same(loop.get_time() - start, 20000);
});

test('failing-child-cancels-its-siblings-and-the-body', async () => {
    let sibling;

    same(await failure(Weft.group(async (group, cancellable) => {
        sibling = group.spawn(after, HOUR, 0);
        group.spawn(after, 1, BROKEN);
        await Weft.sleep(HOUR, cancellable);
    })), BROKEN);
    same(sibling.is_cancelled(), true);
});

test('failing-body-cancels-the-children', async () => {
    same(await failure(Weft.group(function* (group) {
        group.spawn(after, HOUR, 0);
        yield later(1, BROKEN);
    })), BROKEN);
});

test('group-absorbs-only-its-own-cancellation', async () => {
    const body = async (group, cancellable) => {
        group.spawn(after, HOUR, 0);
        await Weft.sleep(HOUR, cancellable);
    };
    const task = Weft.group(body);
    let late;

    task.cancel();
    await isCancelled(task);
    await Weft.group((group, cancellable) => {
        group.spawn(() => group.cancel());
        late = group.spawn(() => 'started');
        return body(group, cancellable);
    });
    same(late.is_cancelled(), true);
});

test('collecting-group-gives-every-outcome', async () => {
    const group = Weft.TaskGroup.new_full(Weft.GroupPolicy.COLLECT, 0);

    group.spawn(after, 2, 'good');
    group.spawn(after, 1, BROKEN);

    const [good, bad] = await group.wait();

    same(good.value, 'good');
    same(bad.reason, BROKEN);
});

test('map-keeps-its-limit-and-the-order', async () => {
    let [running, most] = [0, 0];
    const doubled = await Weft.map([5, 1, 3, 2], async (n, cancellable) => {
        most = Math.max(most, ++running);
        await Weft.sleep(n, cancellable);
        running--;
        return [n * 2];
    }, {limit: 2});

    equal(doubled, [[10], [2], [6], [4]]);
    same(most, 2);
    equal(await Weft.map([], after), []);
    equal(await Weft.map(new Set([null, {a: 1}]), item => item), [null, {a: 1}]);
});

test('map-fails-with-the-exception', async () => {
    const work = (value, cancellable) => after(value === BROKEN ? 1 : HOUR, value, cancellable);

    same(await failure(Weft.map([1, BROKEN], work)), BROKEN);
    same(await failure(Weft.for_each([1, BROKEN], work)), BROKEN);
    same(await failure(collect(Weft.map_iter([1, BROKEN], work))), BROKEN);
    same((await Weft.map([BROKEN], work, {settled: true}))[0].reason, BROKEN);
});

test('map-fails-with-what-its-input-throws', async () => {
    function* input() {
        yield 1;
        throw BROKEN;
    }

    same(await failure(Weft.map(input(), n => n)), BROKEN);
    same(await failure(collect(Weft.map_iter(input(), n => n))), BROKEN);
});

test('leaving-a-map-closes-its-endless-input', async () => {
    let [read, closed] = [0, false];

    async function* naturals() {
        try {
            for (;;)
                yield ++read;
        } finally {
            closed = await Weft.sleep(1) ?? true;
        }
    }

    for await (const n of Weft.map_iter(naturals(), n => later(n, n), {limit: 2})) {
        if (n === 3)
            break;
    }
    same(closed, true);
    same(read <= 6, true);
});

test('cancelled-map-leaves-its-channel', async () => {
    const channel = Weft.channel(1);

    await failure(Weft.timeout(Weft.for_each(channel, () => {}), 5));
    await channel.send('kept');
    same(await channel.receive(), 'kept');
});

test('outcomes-come-as-they-complete', async () => {
    equal(await collect(Weft.map_iter([3, 1, 2], n => later(n, n), {ordered: false})), [1, 2, 3]);
    equal((await collect(Weft.as_completed([later(2, 'b'), later(1, BROKEN)])))
        .map(outcome => outcome.status), ['rejected', 'fulfilled']);
});

test('slot-shows-only-the-last-search', async () => {
    const [slot, shown] = [Weft.slot(Weft.SlotPolicy.REPLACE, 5), []];

    for (const text of ['w', 'we', 'wef', 'weft']) {
        slot.spawn(async cancellable => shown.push(await after(20, text, cancellable)));
        await Weft.sleep(10);
    }
    await slot.wait();
    equal(shown, ['weft']);
});

test('job-outlives-a-dropped-slot', async () => {
    const job = Weft.slot(Weft.SlotPolicy.QUEUE, 5).spawn(after, 1, BROKEN);

    await Weft.yield();
    System.gc();
    same(await failure(job), BROKEN);
});

test('handlers-follow-their-policy', async () => {
    const {DROP, QUEUE, REPLACE} = Weft.SlotPolicy;

    for (const [policy, expected] of [[undefined, [1, 2]], [DROP, [1]], [QUEUE, [1, 2]],
        [REPLACE, [2]]]) {
        const [store, trail] = [new Gio.Menu(), []];

        Weft.on(store, 'items-changed', async (_store, position, _removed, _added, cancellable) =>
            trail.push(await after(10, position + 1, cancellable)), {policy});
        store.append('a', null);
        await Weft.sleep(1);
        store.append('b', null);
        await Weft.sleep(100);
        equal(trail, expected);
    }
});

test('handler-ends-with-its-owner-and-reports-failures', async () => {
    const [action, owner] = [new Gio.SimpleAction({name: 'a'}), new Gio.Menu()];

    Weft.on(action, 'activate', function* () {
        yield Weft.sleep(HOUR);
    }, {owner});
    Weft.on(action, 'activate', () => later(1, BROKEN));
    action.activate(null);
    await Weft.sleep(5);
    owner.run_dispose();
    await Weft.sleep(100);
    equal(reports.splice(0), ['Error: broken']);
});

test('lock-is-held-in-turn-and-released', async () => {
    const [lock, trail] = [Weft.Lock.new(), []];
    const use = name => lock.hold(async cancellable => {
        trail.push(`${name} in`);
        trail.push(await after(5, `${name} out`, cancellable));
    });
    const users = ['a', 'b', 'c'].map(use);

    users[1].cancel();
    await Weft.all_settled(users);
    equal(trail, ['a in', 'a out', 'c in', 'c out']);
    same(await failure(lock.hold(() => later(1, BROKEN))), BROKEN);
    same(lock.is_locked(), false);
});

test('permit-is-not-lost-to-a-timeout', async () => {
    const [semaphore, event] = [Weft.Semaphore.new(1), Weft.Event.new()];
    const holder = semaphore.hold(cancellable => event.wait(cancellable));

    await failsWith(Weft.timeout(semaphore.acquire(), 1), Gio.IOErrorEnum,
        Gio.IOErrorEnum.TIMED_OUT);
    event.set();
    await holder;
    same(semaphore.get_permits(), 1);
});

await main('flow');
