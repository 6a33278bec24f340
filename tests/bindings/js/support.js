// SPDX-License-Identifier: LGPL-2.1-or-later

// Runs tests in turn and prints TAP. A task that is left behind, or a failure that nobody
// observed, fails its test.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';
import Weft from 'gi://Weft?version=1';

const TIMEOUT = 60000;
const tests = [];

export const loop = Weft.Loop.get_current();
export const HOUR = 3600000;

/** The messages of the unobserved failures; a test takes out those that it expects. */
export const reports = [];

export function test(name, func) {
    tests.push([name, func, Weft.Clock.AUTO]);
}

export function testOnRealClock(name, func) {
    tests.push([name, func, Weft.Clock.REAL]);
}

export function same(actual, expected) {
    if (!Object.is(actual, expected))
        throw new Error(`Expected ${String(expected)}, got ${String(actual)}`);
}

export function equal(actual, expected) {
    same(JSON.stringify(actual), JSON.stringify(expected));
}

export function match(text, pattern) {
    if (!pattern.test(text))
        throw new Error(`Expected ${pattern} in: ${text}`);
}

/** Gives what `work`, a thenable or a function, fails with. */
export async function failure(work) {
    try {
        await (typeof work === 'function' ? work() : work);
    } catch (error) {
        return error;
    }
    throw new Error('Expected a failure');
}

export async function failsWith(work, domain, code) {
    const error = await failure(work);

    if (!error.matches?.(domain, code))
        throw new Error(`Expected the code ${code}, got ${error}\n${error.stack}`);
}

export function isCancelled(work) {
    return failsWith(work, Gio.IOErrorEnum, Gio.IOErrorEnum.CANCELLED);
}

/** Resolves when a source of lower priority than drawing has had its turn. */
export function idle() {
    return new Promise(resolve => GLib.idle_add(GLib.PRIORITY_DEFAULT_IDLE, () => {
        resolve();
        return GLib.SOURCE_REMOVE;
    }));
}

export async function collect(iterable) {
    const items = [];

    for await (const item of iterable)
        items.push(item);
    return items;
}

export function fileNextToTests(name) {
    return Gio.File.new_for_uri(import.meta.url).get_parent().resolve_relative_path(name);
}

async function runOne(func, clock) {
    let watchdog;

    loop.set_clock(clock);
    try {
        await Promise.race([func(), new Promise((_, reject) => {
            watchdog = setTimeout(() => reject(new Error('Timed out')), TIMEOUT);
        })]);
        equal(loop.list_tasks().map(task => task.get_name()), []);
    } finally {
        clearTimeout(watchdog);
        await Weft.shut_down();
    }
    equal(reports, []);
}

export async function main(area) {
    let failed = false;

    loop.set_error_handler((_loop, _future, error) => reports.push(error.message));
    print(`1..${tests.length}`);
    for (const [index, [name, func, clock]] of tests.entries()) {
        try {
            await runOne(func, clock);
            print(`ok ${index + 1} /js/${area}/${name}`);
        } catch (error) {
            failed = true;
            print(`not ok ${index + 1} /js/${area}/${name}`);
            print(`${error}\n${error?.stack}`.trim().replace(/^/gm, '# '));
            reports.length = 0;
        }
    }
    System.exit(Number(failed));
}
