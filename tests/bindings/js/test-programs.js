// SPDX-License-Identifier: LGPL-2.1-or-later

// What shows only in a whole program: its log, its exit, and life without the override.

import GLib from 'gi://GLib';
import Weft from 'gi://Weft?version=1';

import {equal, main, match, same, testOnRealClock as test} from './support.js';

const PRELUDE = `
    import Gio from 'gi://Gio';
    import Peer from 'gi://Peer';
    import Weft from 'gi://Weft?version=1';
`;

async function runModule(source, variables = {}) {
    const [descriptor, path] = GLib.file_open_tmp('weft-XXXXXX.js');
    const command = Weft.Command.new(['gjs', '-m', path], Weft.CommandFlags.ANY_STATUS);

    GLib.close(descriptor);
    for (const [name, value] of Object.entries({G_DEBUG: '', ...variables}))
        command.setenv(name, value);

    try {
        await Weft.file_save(path, PRELUDE + source);

        const output = await command.run();

        return {
            status: output.get_exit_status(),
            printed: output.dup_text().trim().split('\n'),
            logged: new TextDecoder().decode(output.get_stderr().toArray()),
        };
    } finally {
        GLib.unlink(path);
    }
}

async function prints(source, printed, variables) {
    equal(await runModule(source, variables), {status: 0, printed, logged: ''});
}

test('future-is-a-thenable-without-the-override', () => prints(`
    const outcome = async future => {
        try {
            return JSON.stringify(await future);
        } catch (error) {
            return error.matches(Weft.Error, Weft.Error.TYPE_MISMATCH);
        }
    };
    const task = Peer.sleep_forever();

    print(typeof task.catch);
    for (const kind of ['none', 'null', 'strv', 'pointer', 'array', 'latin1'])
        print(await outcome(Peer.result(kind)));
    await Weft.sleep_future(1000);
    task.cancel();
    print(await Promise.resolve(task).catch(
        error => error.matches(Gio.IOErrorEnum, Gio.IOErrorEnum.CANCELLED)));
`, ['undefined', 'null', 'null', '["a","b"]', 'true', 'true', 'true', 'true'],
{GJS_PATH: '/nonexistent', XDG_DATA_DIRS: '/nonexistent'}));

test('unobserved-failure-is-logged-once-with-its-stack', async () => {
    for (const kind of ['async function', 'function*']) {
        const {logged} = await runModule(`
            function explode() { throw new RangeError('too far'); }
            await Weft.run(() => void Weft.spawn(${kind} loader() { explode(); }) ?? Weft.yield());
        `, {WEFT_DEBUG: 'timing'});

        match(logged, /Weft-WARNING.* in loader \(file:.*:7:\d+\): RangeError: too far\nexplode@/);
        same(logged.match(/WARNING/g).length, 1);
    }
});

test('cancellation-logs-nothing', () => prints(`
    const task = Weft.spawn(cancellable => Weft.sleep(1e6, cancellable));

    task.then(() => print('result'));
    task.finally(() => print('finally'));
    task.cancel();
    await Weft.sleep(100);
    await Weft.shut_down();
`, ['finally']));

const SAVERS = `
    function startSavers() {
        Weft.spawn(async cancellable => {
            try {
                await Weft.sleep(1e6, cancellable);
            } finally {
                await Weft.sleep(1);
                print('saved');
            }
        });
        Weft.spawn(function* () {
            try {
                yield Weft.sleep(1e6);
            } finally {
                yield Weft.clean_up(() => Weft.sleep(1));
                print('saved');
            }
        });
        return Weft.sleep(1);
    }
`;

test('finally-blocks-finish-at-the-end-of-a-run', () => prints(`${SAVERS}
    print(await Weft.run(async () => await startSavers() ?? 'result', 60000));
`, ['saved', 'saved', 'result']));

test('finally-blocks-finish-when-the-loop-closes', () => prints(`${SAVERS}
    const loop = Weft.Loop.get_current();

    loop.run_until_complete(startSavers);
    loop.close(60e6);
    print(await Weft.spawn(async () => await Weft.yield() ?? 'a new loop'));
`, ['saved', 'saved', 'a new loop']));

test('application-runs-after-a-top-level-await', () => prints(`${SAVERS}
    await Weft.sleep(1);

    const application = new Gio.Application();

    Weft.on(application, 'activate', async () => {
        application.hold();
        await startSavers();
        application.quit();
    });
    print(await Weft.run_application(application, [], 60000));
`, ['saved', 'saved', '0']));

test('exit-among-busy-tasks-gives-its-status', async () => {
    const {status, logged} = await runModule(`
        import System from 'system';

        for (let i = 0; i < 5; i++)
            Weft.spawn(async () => { for (;;) await Weft.yield(); });
        await Weft.yield();
        await Weft.yield();
        System.exit(3);
    `);

    equal([status, logged], [3, '']);
});

test('straggler-is-named-at-the-deadline', async () => {
    const {logged, printed} = await runModule(`
        Weft.spawn(function stuck() { return new Promise(() => {}); });
        print(await Weft.run(() => 'result', 10));
    `);

    match(logged, /Still running at the deadline: stuck/);
    equal(printed, ['result']);
});

test('no-callback-is-lost-to-a-garbage-collection', () => prints(`
    const bytes = new Uint8Array(1 << 18).fill(97);
    const kept = Array.from({length: 300000}, (_, index) => ({index}));

    // Large strings start collections, and a large heap makes each take several slices.
    await Weft.timeout(async () => {
        for (let round = 0; round < 1500; round++) {
            kept[round % 64] = new TextDecoder().decode(bytes);
            Array.from({length: 30}, () => new Gio.Cancellable());
            await Weft.sleep(0);
        }
    }, 50000);
    print('done');
`, ['done']));

await main('programs');
