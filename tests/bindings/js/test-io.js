// SPDX-License-Identifier: LGPL-2.1-or-later

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Weft from 'gi://Weft?version=1';

import {
    collect, equal, failsWith, failure, fileNextToTests, isCancelled, main, match, same,
    testOnRealClock,
} from './support.js';

const decode = bytes => new TextDecoder().decode(bytes.toArray?.() ?? bytes);

function testInFolder(name, func) {
    testOnRealClock(name, async () => {
        const folder = Gio.File.new_for_path(GLib.dir_make_tmp('weft-XXXXXX'));

        try {
            await func(folder);
        } finally {
            await Weft.run_command(['rm', '-r', folder.get_path()]);
        }
    });
}

testInFolder('any-gio-call-is-awaited', async folder => {
    const [file, copy] = ['a b.txt', 'é.txt'].map(name => folder.get_child(name));
    let copied = 0;

    await failsWith(Weft.call(file, 'load_contents'), Gio.IOErrorEnum, Gio.IOErrorEnum.NOT_FOUND);
    await Weft.call(file, ['replace_contents_bytes_async', 'replace_contents_finish'],
        new GLib.Bytes([104, 105]), null, false, 0);
    await Weft.call(file, 'copy_async', copy, 0, 0, null, bytes => copied = bytes);
    same(copied, 2);

    Gio._promisify(Gio.File.prototype, 'load_contents_async');
    same(decode((await Weft.call(copy, 'load_contents'))[0]), 'hi');
    same(await Weft.call(Gio, 'bus_get', Gio.BusType.SESSION), Gio.DBus.session);
    match(await failure(() => Weft.call(file, 'explode')), /no function explode/);
    match(await failure(() => Weft.call(file, 'read', 0, null, () => {})), /leave out/);
});

testOnRealClock('cancelled-read-frees-the-stream', async () => {
    const cat = Gio.Subprocess.new(['cat'],
        Gio.SubprocessFlags.STDIN_PIPE | Gio.SubprocessFlags.STDOUT_PIPE);
    const read = cancellable => Weft.call(cat.get_stdout_pipe(), 'read_bytes', 9, 0, cancellable);
    const cancellable = new Gio.Cancellable();
    const first = read(cancellable);

    cancellable.cancel();
    await isCancelled(first);
    await failsWith(Weft.timeout(read(), 1), Gio.IOErrorEnum, Gio.IOErrorEnum.TIMED_OUT);
    cat.get_stdin_pipe().write('late', null);
    same(decode(await read()), 'late');
    cat.get_stdin_pipe().close(null);
    await Weft.call(cat, 'wait');
});

testInFolder('files-are-saved-loaded-and-walked', async folder => {
    const path = name => folder.get_child(name).get_path();

    await Weft.file_save(path('a'), 'é\0text');
    await Weft.file_copy(path('a'), folder.get_child('b'));
    same(decode(await Weft.file_load(path('b'))), 'é\0text');
    await failsWith(Weft.file_load_limited(path('b'), 2), Weft.Error, Weft.Error.TOO_LARGE);

    const entries = await collect(Weft.Walk.new(folder, Weft.WalkFlags.SORTED));

    equal(entries.map(entry => entry.dup_display_name()), ['a', 'b']);
});

testOnRealClock('commands-run-and-are-stopped', async () => {
    same((await Weft.run_command(['echo', '$HOME'])).dup_text().trim(), '$HOME');
    await failsWith(Weft.run_command(['sleep', '600'], 10), Gio.IOErrorEnum,
        Gio.IOErrorEnum.TIMED_OUT);

    const child = Weft.Command.new(['printf', 'a\\n\\nb'], Weft.CommandFlags.STREAM_STDOUT).start();

    equal(await collect(child.get_stream().lines()), ['a', '', 'b']);
    same((await child).get_exit_status(), 0);
});

testOnRealClock('server-answers-until-it-is-cancelled', async () => {
    const listener = Weft.listen(Gio.InetSocketAddress.new_from_string('127.0.0.1', 0));
    const server = Weft.serve(listener, async (stream, cancellable) => {
        for await (const line of stream.lines(cancellable))
            await stream.write_all(`${line.toUpperCase()}\n`, cancellable);
    });
    const client = await Weft.connect(listener.get_local_address());

    await client.write_all('weft\n');
    same(decode(await client.read_until('\n')), 'WEFT\n');
    server.cancel();
    await isCancelled(server);
    same(await client.read_line() ?? null, null);
    await client.close();
    listener.close();
});

testOnRealClock('process-pool-runs-javascript', async () => {
    const pool = Weft.ProcessPool.for_module(fileNextToTests('worker.js').get_uri(), 1);

    equal(await pool.invoke('echo', {rows: ['a\0b', null]}), {rows: ['a\0b', null]});
    same(await pool.invoke('echo'), undefined);
    match(await failure(pool.invoke('fail', 'too far')), /RangeError: too far/);
    await failsWith(pool.invoke('unknown'), Weft.Error, Weft.Error.UNKNOWN_JOB);
    await failsWith(pool.invoke('die'), Weft.Error, Weft.Error.WORKER_DIED);

    const spinning = pool.invoke('spin');

    await Weft.wait_property(spinning, 'progress', 0.5);
    spinning.cancel();
    await isCancelled(spinning);
    await pool.shutdown();
});

await main('io');
