/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"

G_BEGIN_DECLS

WEFT_EXPORT gboolean weft_await (WeftFuture *future, GError **error);
WEFT_EXPORT gboolean weft_await_take (WeftFuture *future, GValue *result, GError **error);
WEFT_EXPORT gboolean weft_yield (GError **error);

G_END_DECLS
