/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gtk/gtk.h>
#include <weft.h>

G_BEGIN_DECLS

/**
 * WeftGtkViewState:
 * @WEFT_GTK_VIEW_STATE_CONTENT: the child is shown
 * @WEFT_GTK_VIEW_STATE_LOADING: the future has been pending for longer than the delay
 * @WEFT_GTK_VIEW_STATE_ERROR: the future has failed
 * @WEFT_GTK_VIEW_STATE_CANCELLED: the future has been cancelled
 *
 * What a [class@WeftGtk.FutureView] shows.
 */
typedef enum
{
  WEFT_GTK_VIEW_STATE_CONTENT,
  WEFT_GTK_VIEW_STATE_LOADING,
  WEFT_GTK_VIEW_STATE_ERROR,
  WEFT_GTK_VIEW_STATE_CANCELLED,
} WeftGtkViewState;

#define WEFT_GTK_TYPE_FUTURE_VIEW (weft_gtk_future_view_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftGtkFutureView, weft_gtk_future_view, WEFT_GTK, FUTURE_VIEW, GtkWidget)

WEFT_EXPORT GtkWidget *weft_gtk_future_view_new (void);
WEFT_EXPORT WeftFuture *weft_gtk_future_view_get_future (WeftGtkFutureView *self);
WEFT_EXPORT void weft_gtk_future_view_set_future (WeftGtkFutureView *self, WeftFuture *future);
WEFT_EXPORT GtkWidget *weft_gtk_future_view_get_child (WeftGtkFutureView *self);
WEFT_EXPORT void weft_gtk_future_view_set_child (WeftGtkFutureView *self, GtkWidget *child);
WEFT_EXPORT WeftGtkViewState weft_gtk_future_view_get_state (WeftGtkFutureView *self);

G_END_DECLS
