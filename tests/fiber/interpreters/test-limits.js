// SPDX-License-Identifier: LGPL-2.1-or-later

import Gio from 'gi://Gio';
import Probe from 'gi://Probe';
import System from 'system';

/**
 * @param {number} depth
 * @returns {number} how deep the recursion got before the engine stopped it
 */
function runAway(depth = 0) {
    try {
        return [depth + 1].map(runAway)[0];
    } catch (error) {
        if (!String(error).includes('too much recursion'))
            throw error;
        return depth;
    }
}

/**
 * @param {number} stackSize
 * @param {boolean} nested
 * @returns {number[]} the depth that each call of a handler reached on a fiber
 */
function depthsOnFiber(stackSize, nested) {
    const action = new Gio.SimpleAction({name: 'probe'});
    /** @type {number[]} */
    const depths = [];

    action.connect('activate', () => depths.push(runAway()));
    Probe.activate(action, stackSize, nested);
    return depths;
}

/**
 * @param {number[]} depths
 * @param {number} count
 * @returns {boolean} whether there were `count` calls, each with room to work in
 */
function allRan(depths, count) {
    return depths.length === count && depths.every(depth => depth > 10);
}

/** @returns {boolean} whether the thread's own stack is both usable and checked */
function nativeIsIntact() {
    const depth = runAway();

    return depth > 100 && depth < Math.max(...depthsOnFiber(0, false));
}

/** @type {Record<string, () => boolean>} */
const tests = {
    'recursion-is-caught-on-a-fiber': () => allRan(depthsOnFiber(0, false), 2),
    'recursion-is-caught-on-a-small-fiber': () => allRan(depthsOnFiber(256 << 10, false), 2),
    'limit-returns-to-the-outer-fiber': () => allRan(depthsOnFiber(256 << 10, true), 3),
    'limit-returns-to-the-native-stack': nativeIsIntact,
    'fibers-of-other-threads-leave-the-limit': () => {
        const action = new Gio.SimpleAction({name: 'unwatched'});

        Probe.activate_in_thread(action);
        return nativeIsIntact();
    },
};

let failed = false;

print(`1..${Object.keys(tests).length}`);
for (const [index, [name, test]] of Object.entries(tests).entries()) {
    const passed = test();

    print(`${passed ? 'ok' : 'not ok'} ${index + 1} /interpreter/js/${name}`);
    failed ||= !passed;
}
System.exit(Number(failed));
