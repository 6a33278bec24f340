/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gtk/gtk.h>
#include <weft.h>

G_BEGIN_DECLS

WEFT_EXPORT void weft_gtk_widget_add_future (GtkWidget *widget, WeftFuture *future);
WEFT_EXPORT GCancellable *weft_gtk_widget_get_cancellable (GtkWidget *widget);
WEFT_EXPORT void weft_gtk_widget_cancel_all (GtkWidget *widget);
WEFT_EXPORT WeftTask *weft_gtk_widget_spawn_at (GtkWidget *widget,
                                                WeftFunc func,
                                                gpointer data,
                                                GDestroyNotify notify,
                                                const char *name,
                                                const char *site);

WEFT_EXPORT WeftFuture *weft_gtk_widget_start_latest (GtkWidget *widget,
                                                      const char *key,
                                                      GTimeSpan debounce,
                                                      WeftFutureFunc func,
                                                      gpointer data,
                                                      GDestroyNotify notify);
WEFT_EXPORT WeftFuture *weft_gtk_widget_spawn_latest_at (GtkWidget *widget,
                                                         const char *key,
                                                         GTimeSpan debounce,
                                                         WeftFunc func,
                                                         gpointer data,
                                                         GDestroyNotify notify,
                                                         const char *name,
                                                         const char *site);
WEFT_EXPORT void weft_gtk_widget_cancel_latest (GtkWidget *widget, const char *key);
WEFT_EXPORT void
weft_gtk_widget_bind_result (GtkWidget *widget, const char *property, WeftFuture *future);

/**
 * weft_gtk_widget_spawn:
 * @widget: the widget that the task belongs to
 * @func: the task's body
 * @data: data for @func
 * @notify: releases @data when the task ends
 *
 * Calls [func@WeftGtk.widget_spawn_at] with the name of @func and the call
 * site, and keeps no reference.
 */
#define weft_gtk_widget_spawn(widget, func, data, notify)                                          \
  g_object_unref (                                                                                 \
      weft_gtk_widget_spawn_at (GTK_WIDGET (widget), func, data, notify, #func, G_STRLOC))

/**
 * weft_gtk_widget_spawn_latest:
 * @widget: the widget that the task belongs to
 * @key: names the kind of work
 * @debounce: how long to wait for a newer request, in microseconds
 * @func: the task's body
 * @data: data for @func
 * @notify: releases @data when the task ends or is dropped
 *
 * Calls [func@WeftGtk.widget_spawn_latest_at] with the name of @func and the
 * call site, and keeps no reference.
 */
#define weft_gtk_widget_spawn_latest(widget, key, debounce, func, data, notify)                    \
  g_object_unref (weft_gtk_widget_spawn_latest_at (GTK_WIDGET (widget), key, debounce, func, data, \
                                                   notify, #func, G_STRLOC))

G_END_DECLS
