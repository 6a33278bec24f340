/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-types.h"

G_BEGIN_DECLS

#define WEFT_TYPE_TICKER (weft_ticker_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftTicker, weft_ticker, WEFT, TICKER, GObject)

WEFT_EXPORT WeftTicker *weft_ticker_new (GTimeSpan interval);
WEFT_EXPORT GTimeSpan weft_ticker_get_interval (WeftTicker *self);
WEFT_EXPORT void weft_ticker_reset (WeftTicker *self);
WEFT_EXPORT gboolean weft_ticker_wait (WeftTicker *self, gint64 *tick, GError **error);
WEFT_EXPORT WeftFuture *weft_ticker_wait_future (WeftTicker *self);

G_END_DECLS
