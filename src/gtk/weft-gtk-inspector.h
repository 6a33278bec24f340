/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gtk/gtk.h>
#include <weft.h>

G_BEGIN_DECLS

#define WEFT_GTK_TYPE_INSPECTOR (weft_gtk_inspector_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftGtkInspector, weft_gtk_inspector, WEFT_GTK, INSPECTOR, GtkWindow)

WEFT_EXPORT WeftGtkInspector *weft_gtk_show_inspector (GtkWindow *window);

G_END_DECLS
