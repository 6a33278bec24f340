/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-channel.h"

G_BEGIN_DECLS

#define WEFT_TYPE_SELECT (weft_select_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftSelect, weft_select, WEFT, SELECT, GObject)

WEFT_EXPORT WeftSelect *weft_select_new (void);
WEFT_EXPORT int weft_select_add_receive (WeftSelect *self, WeftChannel *channel);
WEFT_EXPORT int weft_select_add_send (WeftSelect *self, WeftChannel *channel, const GValue *item);
WEFT_EXPORT void weft_select_set_item (WeftSelect *self, int index, const GValue *item);
WEFT_EXPORT void weft_select_set_enabled (WeftSelect *self, int index, gboolean enabled);
WEFT_EXPORT guint weft_select_get_n_enabled (WeftSelect *self);
WEFT_EXPORT void weft_select_set_biased (WeftSelect *self, gboolean biased);

WEFT_EXPORT gboolean weft_select_wait (WeftSelect *self, GError **error);
WEFT_EXPORT WeftFuture *weft_select_wait_future (WeftSelect *self);
WEFT_EXPORT gboolean weft_select_try (WeftSelect *self, GError **error);
WEFT_EXPORT int weft_select_get_chosen (WeftSelect *self);
WEFT_EXPORT const GValue *weft_select_get_received (WeftSelect *self);

G_END_DECLS
