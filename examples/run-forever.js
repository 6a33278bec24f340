// SPDX-License-Identifier: LGPL-2.1-or-later

// A task sleeps for a second, and its callback stops the loop.

import Weft from 'gi://Weft?version=1';

function* slowOperation() {
    yield Weft.sleep(1000);
    return 'Future is done!';
}

const loop = Weft.Loop.get_current();

Weft.spawn(slowOperation).then(print).finally(() => loop.stop());
loop.run_forever();
