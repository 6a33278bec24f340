// SPDX-License-Identifier: LGPL-2.1-or-later

// The harness for benchmarks in GJS. See README.md.

import GLib from 'gi://GLib';
import System from 'system';

const LONG_CALL_SECONDS = 0.25;

/**
 * @typedef {(bench: Bench) => unknown} BenchFunc
 * @typedef {{name: string, func: BenchFunc | null, target?: number, versus?: string}} Impl
 * @typedef {{name: string, unit?: string, higher?: boolean, limit?: number}} Metric
 * @typedef {{row: string, about: string, sizes: number[], impls: Impl[], metrics?: Metric[],
 *   target_size?: number, repeats?: number, once?: boolean, display?: boolean}} Row
 */

/** @returns {number} seconds */
function now() {
    return GLib.get_monotonic_time() / 1e6;
}

/** What an implementation is called with; the counterpart of `Bench` in bench.h. */
export class Bench {
    #started = 0;
    #elapsed = 0;
    #operations = 0;

    /**
     * @param {number} size
     * @param {number} seed
     */
    constructor(size, seed) {
        this.size = size;
        this.quick = GLib.getenv('BENCH_QUICK') !== null;
        this.directory = GLib.getenv('BENCH_DIRECTORY') ?? GLib.get_tmp_dir();
        /** @type {Record<string, number | number[]>} */
        this.values = {};
        GLib.random_set_seed(seed);
    }

    start() {
        this.#started = now();
    }

    /** @param {number} operations */
    stop(operations) {
        this.#elapsed += now() - this.#started;
        this.#operations += operations;
    }

    /**
     * @param {string} metric
     * @param {number | number[]} value
     */
    report(metric, value) {
        this.values[metric] = value;
    }

    /**
     * @param {BenchFunc} func - called and awaited at least once
     * @param {number} seconds - how long to go on calling it
     * @returns {Promise<number>} nanoseconds per operation
     */
    async measure(func, seconds) {
        const end = now() + seconds;

        this.#elapsed = this.#operations = 0;
        do {
            const before = this.#operations;

            this.start();
            await func(this);
            if (this.#operations === before)
                this.stop(this.size);
        } while (now() < end);

        return (this.#elapsed * 1e9) / this.#operations;
    }
}

/**
 * Lists the rows, or takes the sample that the arguments name.
 *
 * @param {Row[]} rows
 */
export async function main(rows) {
    const [rowName, implName, size, seed, seconds] = System.programArgs;

    if (rowName === undefined) {
        const parts = [System.version / 1e4, (System.version / 100) % 100, System.version % 100];

        print(JSON.stringify({versions: {GJS: parts.map(Math.floor).join('.')}}));
        for (const row of rows) {
            const impls = row.impls.map(impl => ({...impl, absent: !impl.func}));

            print(JSON.stringify({...row, impls}));
        }
        return;
    }

    const row = rows.find(candidate => candidate.row === rowName);
    const func = row?.impls.find(impl => impl.name === implName)?.func;

    if (!row || !func || seconds === undefined)
        throw new Error('Expected no arguments, or ROW IMPLEMENTATION SIZE SEED SECONDS');

    const bench = new Bench(Number(size), Number(seed));
    const began = now();
    let cost = await bench.measure(func, 0);

    if (!row.metrics?.length) {
        if (!row.once && now() - began < LONG_CALL_SECONDS)
            cost = await bench.measure(func, Number(seconds));
        bench.report('time', cost);
    }
    print(JSON.stringify(bench.values));
}
