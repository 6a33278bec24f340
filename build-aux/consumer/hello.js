// SPDX-License-Identifier: LGPL-2.1-or-later

import Weft from 'gi://Weft?version=1';

// resolve() exists only if the override was found.
const answer = new Weft.Future();

await Weft.sleep(1);
answer.resolve(42);
print(await answer);
