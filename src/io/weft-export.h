/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"

G_BEGIN_DECLS

WEFT_EXPORT void weft_export (WeftFuture *future,
                              gpointer source_object,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer data);
WEFT_EXPORT void weft_export_take (gpointer future,
                                   gpointer source_object,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer data);
WEFT_EXPORT WeftFuture *weft_export_get_future (GAsyncResult *result);
WEFT_EXPORT gboolean weft_export_finish (GAsyncResult *result, GError **error);

G_END_DECLS
