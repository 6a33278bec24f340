/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gtk/gtk.h>
#include <weft.h>

G_BEGIN_DECLS

#define WEFT_GTK_TYPE_ACTION (weft_gtk_action_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftGtkAction, weft_gtk_action, WEFT_GTK, ACTION, GObject)

WEFT_EXPORT WeftGtkAction *
weft_gtk_action_new (const char *name, const GVariantType *parameter_type, GtkWidget *owner);
WEFT_EXPORT void weft_gtk_action_set_body_at (
    WeftGtkAction *self, WeftFunc func, gpointer data, const char *name, const char *site);
WEFT_EXPORT void weft_gtk_action_set_allowed (WeftGtkAction *self, gboolean allowed);
WEFT_EXPORT gboolean weft_gtk_action_get_allowed (WeftGtkAction *self);
WEFT_EXPORT gboolean weft_gtk_action_get_running (WeftGtkAction *self);
WEFT_EXPORT WeftFuture *weft_gtk_action_get_future (WeftGtkAction *self);
WEFT_EXPORT GVariant *weft_gtk_action_get_parameter (WeftGtkAction *self);
WEFT_EXPORT void weft_gtk_action_cancel (WeftGtkAction *self);

WEFT_EXPORT WeftGtkAction *weft_gtk_add_action_at (GActionMap *map,
                                                   const char *action_name,
                                                   WeftFunc func,
                                                   gpointer data,
                                                   const char *name,
                                                   const char *site);

/**
 * weft_gtk_action_set_body:
 * @self: an action
 * @func: the body of the task that each activation runs
 * @data: data for @func
 *
 * Calls [method@WeftGtk.Action.set_body_at] with the name of @func and the call site.
 */
#define weft_gtk_action_set_body(self, func, data)                                                 \
  weft_gtk_action_set_body_at (self, func, data, #func, G_STRLOC)

/**
 * weft_gtk_add_action:
 * @map: an application window, an application or another action map
 * @action_name: the action's name
 * @func: the body of the task that each activation runs
 * @data: data for @func
 *
 * Calls [func@WeftGtk.add_action_at] with the name of @func and the call site.
 */
#define weft_gtk_add_action(map, action_name, func, data)                                          \
  weft_gtk_add_action_at (G_ACTION_MAP (map), action_name, func, data, #func, G_STRLOC)

G_END_DECLS
