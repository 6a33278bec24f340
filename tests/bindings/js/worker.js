// SPDX-License-Identifier: LGPL-2.1-or-later

import System from 'system';
import Weft from 'gi://Weft?version=1';

Weft.serve_jobs({
    echo: value => value,
    fail: message => {
        throw new RangeError(message);
    },
    die: () => System.exit(3),
    spin: () => {
        for (;;) {
            Weft.report_progress(0.5);
            Weft.check_cancelled();
        }
    },
});
