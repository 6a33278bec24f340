/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-types.h"

G_BEGIN_DECLS

WEFT_EXPORT gboolean weft_return_value (const GValue *value);
WEFT_EXPORT void weft_report_progress (double progress);
WEFT_EXPORT GCancellable *weft_get_cancellable (void);
WEFT_EXPORT gboolean weft_check_cancelled (GError **error);

G_END_DECLS
