/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-results.h"

G_BEGIN_DECLS

WEFT_EXPORT WeftFuture *weft_all_future (WeftFuture **futures, guint n_futures);
WEFT_EXPORT WeftFuture *weft_all_settled_future (WeftFuture **futures, guint n_futures);
WEFT_EXPORT WeftFuture *weft_any_future (WeftFuture **futures, guint n_futures);
WEFT_EXPORT WeftFuture *weft_race_future (WeftFuture **futures, guint n_futures);
WEFT_EXPORT WeftFuture *weft_race_settled_future (WeftFuture **futures, guint n_futures);

WEFT_EXPORT gboolean weft_all (WeftFuture **futures, guint n_futures, GError **error);
WEFT_EXPORT gboolean weft_all_settled (WeftFuture **futures, guint n_futures, GError **error);
WEFT_EXPORT gboolean weft_any (WeftFuture **futures,
                               guint n_futures,
                               guint *winner,
                               GError **error);
WEFT_EXPORT gboolean weft_race (WeftFuture **futures,
                                guint n_futures,
                                guint *winner,
                                GError **error);

G_END_DECLS
