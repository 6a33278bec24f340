// SPDX-License-Identifier: LGPL-2.1-or-later

// The headline in GJS: a window animates while many functions work and yield.

import GLib from 'gi://GLib';
import Gtk from 'gi://Gtk?version=4.0';
import Weft from 'gi://Weft?version=1';

import {main} from './bench.js';

const DURATION = 3e6;
const WORK = 50;
const WARM_UP_FRAMES = 20;
const WINDOW_SIZE = 200;

const now = GLib.get_monotonic_time;

function atPriority(priority) {
    return () => new Promise(resolve => GLib.idle_add(priority, () => {
        resolve();
        return GLib.SOURCE_REMOVE;
    }));
}

/** Resolves when the window has warmed up. */
function openWindow(onFrame) {
    Gtk.init();

    const area = new Gtk.DrawingArea();
    const window = new Gtk.Window(
        {child: area, default_width: WINDOW_SIZE, default_height: WINDOW_SIZE});
    let frames = 0;

    area.add_tick_callback(() => area.queue_draw() ?? GLib.SOURCE_CONTINUE);
    window.present();
    return new Promise(resolve => area.set_draw_func((_area, cr, width, height) => {
        onFrame();
        cr.rectangle(now() / 1e4 % width, height / 2, 20, 20);
        cr.fill();
        cr.$dispose();
        if (++frames === WARM_UP_FRAMES)
            resolve(window);
    }));
}

/** `load` starts one worker, which calls `work` until that gives false. */
function countFrames(load) {
    return async bench => {
        const gaps = [];
        const duration = bench.quick ? DURATION / 6 : DURATION;
        let [lastFrame, deadline, done] = [0, 0, 0];

        function addGap(time) {
            gaps.push((time - lastFrame) / 1000);
            lastFrame = time;
        }

        function work() {
            const end = now() + WORK;

            if (end > deadline)
                return false;
            while (now() < end);
            return ++done;
        }

        const window = await openWindow(() => now() < deadline && addGap(now()));

        lastFrame = now();
        deadline = lastFrame + duration;
        await load(bench.size, work);
        bench.report('frames', gaps.length * DURATION / duration);
        addGap(deadline);
        bench.report('gaps', gaps);
        bench.report('p99 gap', [...gaps].sort((a, b) => a - b)[Math.ceil(gaps.length * 0.99) - 1]);
        bench.report('work', 100 * done * WORK / duration);
        window.destroy();
    };
}

function workers(pause) {
    return (count, work) => Promise.all(Array.from({length: count}, async () => {
        do
            await pause();
        while (work());
    }));
}

/** A map starts the tasks within the budget; starting 10,000 in one go would hold up a frame. */
function tasks(count, work) {
    return Weft.for_each(new Array(count), async () => {
        while (work())
            await Weft.yield();
    }, {limit: Infinity});
}

await main([{
    row: 'frames/js',
    about: 'A window animates for 3 s (180 frames) while so many tasks each work 50 µs and yield',
    sizes: [1000, 10000],
    impls: [
        {name: 'weft', func: countFrames(tasks)},
        {name: 'promises', func: countFrames(workers(atPriority(GLib.PRIORITY_DEFAULT)))},
        {name: 'promises-idle', func: countFrames(workers(atPriority(GLib.PRIORITY_DEFAULT_IDLE)))},
    ],
    metrics: [
        {name: 'frames', higher: true, limit: 178},
        {name: 'p99 gap', unit: 'ms', limit: 19},
        {name: 'work', unit: '%', higher: true},
    ],
    repeats: 1,
    display: true,
}]);
