/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"

G_BEGIN_DECLS

WEFT_EXPORT gboolean weft_future_set_boolean (WeftFuture *self, gboolean value);
WEFT_EXPORT gboolean weft_future_set_int (WeftFuture *self, int value);
WEFT_EXPORT gboolean weft_future_set_uint (WeftFuture *self, guint value);
WEFT_EXPORT gboolean weft_future_set_int64 (WeftFuture *self, gint64 value);
WEFT_EXPORT gboolean weft_future_set_uint64 (WeftFuture *self, guint64 value);
WEFT_EXPORT gboolean weft_future_set_double (WeftFuture *self, double value);
WEFT_EXPORT gboolean weft_future_set_string (WeftFuture *self, const char *value);
WEFT_EXPORT gboolean weft_future_set_object (WeftFuture *self, gpointer value);
WEFT_EXPORT gboolean weft_future_set_bytes (WeftFuture *self, GBytes *value);
WEFT_EXPORT gboolean weft_future_set_variant (WeftFuture *self, GVariant *value);
WEFT_EXPORT gboolean weft_future_set_pointer (WeftFuture *self, gpointer value);
WEFT_EXPORT gboolean weft_future_set_boxed (WeftFuture *self, GType type, gconstpointer value);

WEFT_EXPORT gboolean weft_future_get_boolean (WeftFuture *self, GError **error);
WEFT_EXPORT int weft_future_get_int (WeftFuture *self, GError **error);
WEFT_EXPORT guint weft_future_get_uint (WeftFuture *self, GError **error);
WEFT_EXPORT gint64 weft_future_get_int64 (WeftFuture *self, GError **error);
WEFT_EXPORT guint64 weft_future_get_uint64 (WeftFuture *self, GError **error);
WEFT_EXPORT double weft_future_get_double (WeftFuture *self, GError **error);
WEFT_EXPORT const char *weft_future_get_string (WeftFuture *self, GError **error);
WEFT_EXPORT gpointer weft_future_get_object (WeftFuture *self, GError **error);
WEFT_EXPORT GBytes *weft_future_get_bytes (WeftFuture *self, GError **error);
WEFT_EXPORT GVariant *weft_future_get_variant (WeftFuture *self, GError **error);
WEFT_EXPORT gpointer weft_future_get_pointer (WeftFuture *self, GError **error);
WEFT_EXPORT gpointer weft_future_get_boxed (WeftFuture *self, GType type, GError **error);

WEFT_EXPORT gboolean weft_return_boolean (gboolean value);
WEFT_EXPORT gboolean weft_return_int (int value);
WEFT_EXPORT gboolean weft_return_uint (guint value);
WEFT_EXPORT gboolean weft_return_int64 (gint64 value);
WEFT_EXPORT gboolean weft_return_uint64 (guint64 value);
WEFT_EXPORT gboolean weft_return_double (double value);
WEFT_EXPORT gboolean weft_return_string (const char *value);
WEFT_EXPORT gboolean weft_return_object (gpointer value);
WEFT_EXPORT gboolean weft_return_bytes (GBytes *value);
WEFT_EXPORT gboolean weft_return_variant (GVariant *value);
WEFT_EXPORT gboolean weft_return_pointer (gpointer value);
WEFT_EXPORT gboolean weft_return_boxed (GType type, gconstpointer value);

G_END_DECLS
