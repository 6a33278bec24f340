/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "config.h"

#include <glib/gi18n-lib.h>

#include "weft-gtk.h"

#define WEFT_GTK_RESOURCES "/org/weft/gtk/"

#define WEFT_GTK_READABLE (G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)
#define WEFT_GTK_READWRITE (G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS)

/* Keeps `future` until it settles, then calls `func` from the loop. Unlike a done callback, this
 * does not observe a failure. Quitting cancels every future that is tracked, and waits for it. */
void weft_gtk_track (WeftFuture *future, WeftDoneFunc func, gpointer data);
void weft_gtk_cancel_tracked (void);
guint weft_gtk_count_tracked (void);

/* Awaits a future that the caller has just made, and drops it. `result` may be NULL. */
gboolean weft_gtk_await_new (WeftFuture *future, GValue *result, GError **error);

/* A pending future whose cancellation calls `stop`, which must see to it that the future settles. */
WeftFuture *weft_gtk_future_new (void (*stop) (gpointer data), gpointer data);
void weft_gtk_future_set_cancelled (WeftFuture *future);
