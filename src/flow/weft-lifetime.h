/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"

G_BEGIN_DECLS

WEFT_EXPORT GCancellable *weft_get_lifetime (GObject *object);
WEFT_EXPORT void weft_future_bind_to_object (WeftFuture *self, gpointer owner);
WEFT_EXPORT void weft_future_bind_to_cancellable (WeftFuture *self, GCancellable *cancellable);

G_END_DECLS
