/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"

G_BEGIN_DECLS

#define WEFT_TYPE_STREAM (weft_stream_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftStream, weft_stream, WEFT, STREAM, GObject)

/**
 * WEFT_DEFAULT_LINE_LIMIT:
 *
 * The default of [property@Weft.Stream:line-limit]: 1 MiB.
 */
#define WEFT_DEFAULT_LINE_LIMIT 1048576

WEFT_EXPORT WeftStream *weft_stream_new (GIOStream *connection);
WEFT_EXPORT WeftStream *weft_stream_new_for_streams (GInputStream *input, GOutputStream *output);
WEFT_EXPORT GIOStream *weft_stream_get_connection (WeftStream *self);
WEFT_EXPORT GInputStream *weft_stream_get_input (WeftStream *self);
WEFT_EXPORT GOutputStream *weft_stream_get_output (WeftStream *self);
WEFT_EXPORT guint weft_stream_get_line_limit (WeftStream *self);
WEFT_EXPORT void weft_stream_set_line_limit (WeftStream *self, guint limit);
WEFT_EXPORT gboolean weft_stream_get_replace_invalid (WeftStream *self);
WEFT_EXPORT void weft_stream_set_replace_invalid (WeftStream *self, gboolean replace);

WEFT_EXPORT gssize weft_stream_read (WeftStream *self, void *buffer, gsize size, GError **error);
WEFT_EXPORT WeftFuture *weft_stream_read_future (WeftStream *self, gsize size);
WEFT_EXPORT gboolean weft_stream_read_exactly (WeftStream *self,
                                               void *buffer,
                                               gsize size,
                                               GError **error);
WEFT_EXPORT WeftFuture *weft_stream_read_exactly_future (WeftStream *self, gsize size);
WEFT_EXPORT char *weft_stream_read_line (WeftStream *self, GError **error);
WEFT_EXPORT WeftFuture *weft_stream_read_line_future (WeftStream *self);
WEFT_EXPORT GBytes *weft_stream_read_until (WeftStream *self, guint8 delimiter, GError **error);
WEFT_EXPORT WeftFuture *weft_stream_read_until_future (WeftStream *self, guint8 delimiter);
WEFT_EXPORT GBytes *weft_stream_read_all (WeftStream *self, gsize limit, GError **error);
WEFT_EXPORT WeftFuture *weft_stream_read_all_future (WeftStream *self, gsize limit);
WEFT_EXPORT GBytes *weft_stream_take_buffered (WeftStream *self);

WEFT_EXPORT gboolean weft_stream_write_all (
    WeftStream *self, const void *buffer, gsize size, gsize *written, GError **error);
WEFT_EXPORT WeftFuture *weft_stream_write_all_future (WeftStream *self, GBytes *bytes);
WEFT_EXPORT gboolean weft_stream_write_string (WeftStream *self, const char *text, GError **error);
WEFT_EXPORT WeftFuture *weft_stream_write_string_future (WeftStream *self, const char *text);

WEFT_EXPORT gboolean weft_stream_close_output (WeftStream *self, GError **error);
WEFT_EXPORT WeftFuture *weft_stream_close_output_future (WeftStream *self);
WEFT_EXPORT gboolean weft_stream_close (WeftStream *self, GError **error);
WEFT_EXPORT WeftFuture *weft_stream_close_future (WeftStream *self);

G_END_DECLS
