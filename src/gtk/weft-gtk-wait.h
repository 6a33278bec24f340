/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gtk/gtk.h>
#include <weft.h>

G_BEGIN_DECLS

WEFT_EXPORT gboolean weft_gtk_wait_frame (GtkWidget *widget, gint64 *frame_time, GError **error);
WEFT_EXPORT WeftFuture *weft_gtk_wait_frame_future (GtkWidget *widget);

WEFT_EXPORT char *weft_gtk_clipboard_read_text (GdkClipboard *clipboard, GError **error);
WEFT_EXPORT WeftFuture *weft_gtk_clipboard_read_text_future (GdkClipboard *clipboard);
WEFT_EXPORT gboolean weft_gtk_clipboard_read_value (GdkClipboard *clipboard,
                                                    GType type,
                                                    GValue *value,
                                                    GError **error);
WEFT_EXPORT WeftFuture *weft_gtk_clipboard_read_value_future (GdkClipboard *clipboard, GType type);

G_END_DECLS
