/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"

G_BEGIN_DECLS

WEFT_EXPORT gboolean weft_sleep (GTimeSpan duration, GError **error);
WEFT_EXPORT gboolean weft_sleep_until (gint64 time, GError **error);
WEFT_EXPORT WeftFuture *weft_sleep_future (GTimeSpan duration);
WEFT_EXPORT WeftFuture *weft_sleep_until_future (gint64 time);

G_END_DECLS
