/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gtk/gtk.h>
#include <weft.h>

G_BEGIN_DECLS

#define WEFT_GTK_TYPE_LIST_MODEL (weft_gtk_list_model_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftGtkListModel, weft_gtk_list_model, WEFT_GTK, LIST_MODEL, GObject)

WEFT_EXPORT WeftGtkListModel *weft_gtk_list_model_new (GType item_type);
WEFT_EXPORT WeftFuture *
weft_gtk_list_model_feed_channel (WeftGtkListModel *self, WeftChannel *channel, GtkWidget *owner);
WEFT_EXPORT WeftFuture *weft_gtk_list_model_feed_generator (WeftGtkListModel *self,
                                                            WeftGenerator *generator,
                                                            GtkWidget *owner);
WEFT_EXPORT void weft_gtk_list_model_cancel (WeftGtkListModel *self);
WEFT_EXPORT void weft_gtk_list_model_clear (WeftGtkListModel *self);
WEFT_EXPORT gboolean weft_gtk_list_model_get_loading (WeftGtkListModel *self);
WEFT_EXPORT guint weft_gtk_list_model_get_limit (WeftGtkListModel *self);
WEFT_EXPORT void weft_gtk_list_model_set_limit (WeftGtkListModel *self, guint limit);

G_END_DECLS
