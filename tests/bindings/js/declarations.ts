// SPDX-License-Identifier: LGPL-2.1-or-later

// Only type-checked. Each @ts-expect-error fails the check if the declarations let its line pass.

import Weft from 'gi://Weft?version=1';

const sum: Weft.Task<number> = Weft.spawn(async (a: number, b: number, cancellable) => {
    await Weft.sleep(1, cancellable);
    await Weft.yield(cancellable);
    return a + b;
}, 1, 2);
const text: string = await Weft.spawn(function* () {
    yield sum;
    return 'text';
});
const fewer: number = await Weft.spawn(async (a: number) => a, 1);
const pair: [number, string] = await Weft.all([sum, async () => text]);
const lengths: number[] = await Weft.map(['a'], async word => word.length, {limit: 2});
const channel = Weft.channel<number>(1);

for await (const item of channel)
    item.toFixed();
await Weft.group(async (group, cancellable) => {
    group.spawn(inner => channel.send(pair[0] + lengths[0] + fewer, inner));
    (await Weft.timeout(channel.receive(), 5, cancellable)).toFixed();
});

// @ts-expect-error: the channel holds numbers
channel.send('one');
// @ts-expect-error: the result is a number
const wrong: string = await sum;
// @ts-expect-error: a duration is a number
Weft.sleep('1');
