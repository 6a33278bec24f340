/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-types.h"

G_BEGIN_DECLS

#define WEFT_TYPE_EVENT (weft_event_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftEvent, weft_event, WEFT, EVENT, GObject)

WEFT_EXPORT WeftEvent *weft_event_new (void);
WEFT_EXPORT void weft_event_set (WeftEvent *self);
WEFT_EXPORT void weft_event_clear (WeftEvent *self);
WEFT_EXPORT gboolean weft_event_is_set (WeftEvent *self);
WEFT_EXPORT gboolean weft_event_wait (WeftEvent *self, GError **error);
WEFT_EXPORT WeftFuture *weft_event_wait_future (WeftEvent *self);

G_END_DECLS
