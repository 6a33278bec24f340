// SPDX-License-Identifier: LGPL-2.1-or-later

// A task sleeps for a second, and the loop runs until the task is done.

import Weft from 'gi://Weft?version=1';

/** @param {unknown} cancellable */
async function slowOperation(cancellable) {
    await Weft.sleep(1000, cancellable);
    return 'Future is done!';
}

const task = Weft.spawn(slowOperation);

print(Weft.Loop.get_current().run_until_complete(task));
