/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-batch.h"

G_BEGIN_DECLS

/**
 * WEFT_CHANNEL_UNBOUNDED:
 *
 * The capacity of a channel whose senders never wait.
 */
#define WEFT_CHANNEL_UNBOUNDED ((guint) 0xffffffff)

#define WEFT_TYPE_CHANNEL (weft_channel_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftChannel, weft_channel, WEFT, CHANNEL, GObject)

WEFT_EXPORT WeftChannel *weft_channel_new (GType item_type, guint capacity);
WEFT_EXPORT GType weft_channel_get_item_type (WeftChannel *self);
WEFT_EXPORT guint weft_channel_get_capacity (WeftChannel *self);
WEFT_EXPORT guint weft_channel_get_length (WeftChannel *self);
WEFT_EXPORT gboolean weft_channel_is_readable (WeftChannel *self);
WEFT_EXPORT gboolean weft_channel_is_writable (WeftChannel *self);
WEFT_EXPORT gboolean weft_channel_is_closed (WeftChannel *self);

WEFT_EXPORT void weft_channel_close (WeftChannel *self);
WEFT_EXPORT void weft_channel_close_with_error (WeftChannel *self, const GError *error);
WEFT_EXPORT gboolean weft_clear_closed_error (GError **error);

WEFT_EXPORT gboolean weft_channel_send (WeftChannel *self, const GValue *item, GError **error);
WEFT_EXPORT gboolean weft_channel_send_take (WeftChannel *self, GValue *item, GError **error);
WEFT_EXPORT WeftFuture *weft_channel_send_future (WeftChannel *self, const GValue *item);
WEFT_EXPORT gboolean weft_channel_try_send (WeftChannel *self, const GValue *item, GError **error);
WEFT_EXPORT gboolean weft_channel_send_many (
    WeftChannel *self, const GValue *items, guint n_items, guint *n_sent, GError **error);
WEFT_EXPORT WeftFuture *
weft_channel_send_many_future (WeftChannel *self, const GValue *items, guint n_items);

WEFT_EXPORT gboolean weft_channel_receive (WeftChannel *self, GValue *item, GError **error);
WEFT_EXPORT WeftFuture *weft_channel_receive_future (WeftChannel *self);
WEFT_EXPORT gboolean weft_channel_try_receive (WeftChannel *self, GValue *item, GError **error);
WEFT_EXPORT WeftBatch *weft_channel_receive_many (WeftChannel *self, guint limit, GError **error);
WEFT_EXPORT WeftFuture *weft_channel_receive_many_future (WeftChannel *self, guint limit);
WEFT_EXPORT WeftBatch *
weft_channel_try_receive_many (WeftChannel *self, guint limit, GError **error);
WEFT_EXPORT gboolean weft_channel_put_back (WeftChannel *self, const GValue *item, GError **error);

WEFT_EXPORT gboolean weft_channel_wait_readable (WeftChannel *self, GError **error);
WEFT_EXPORT WeftFuture *weft_channel_wait_readable_future (WeftChannel *self);

WEFT_EXPORT gboolean weft_channel_send_int (WeftChannel *self, int item, GError **error);
WEFT_EXPORT gboolean weft_channel_send_string (WeftChannel *self, const char *item, GError **error);
WEFT_EXPORT gboolean weft_channel_send_object (WeftChannel *self, gpointer item, GError **error);
WEFT_EXPORT gboolean weft_channel_receive_int (WeftChannel *self, int *item, GError **error);
WEFT_EXPORT gboolean weft_channel_receive_string (WeftChannel *self, char **item, GError **error);
WEFT_EXPORT gboolean weft_channel_receive_object (WeftChannel *self, gpointer item, GError **error);

G_END_DECLS
