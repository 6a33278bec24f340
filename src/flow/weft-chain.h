/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"

G_BEGIN_DECLS

/**
 * WeftChainFunc:
 * @source: the future before this link of the chain, which has settled
 * @data: (closure): the data given with the function
 *
 * A link of a chain. It runs on the loop's thread, outside any task, and does
 * not suspend.
 *
 * Returns: (transfer full) (nullable): the future to go on with, or `NULL` to
 *   pass on the outcome of @source
 */
typedef WeftFuture *(*WeftChainFunc) (WeftFuture *source, gpointer data);

WEFT_EXPORT WeftFuture *
weft_future_and_then (WeftFuture *self, WeftChainFunc func, gpointer data, GDestroyNotify notify);
WEFT_EXPORT WeftFuture *
weft_future_or_else (WeftFuture *self, WeftChainFunc func, gpointer data, GDestroyNotify notify);
WEFT_EXPORT WeftFuture *weft_future_and_finally (WeftFuture *self,
                                                 WeftChainFunc func,
                                                 gpointer data,
                                                 GDestroyNotify notify);

WEFT_EXPORT WeftFuture *weft_timeout_future (WeftFuture *future, GTimeSpan timeout);
WEFT_EXPORT WeftFuture *weft_shield_future (WeftFuture *future);

WEFT_EXPORT gboolean weft_timeout (WeftFuture *future, GTimeSpan timeout, GError **error);
WEFT_EXPORT gboolean weft_shield (WeftFuture *future, GError **error);

G_END_DECLS
