/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gtk/gtk.h>
#include <weft.h>

G_BEGIN_DECLS

#define WEFT_GTK_TYPE_PAINTABLE (weft_gtk_paintable_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftGtkPaintable, weft_gtk_paintable, WEFT_GTK, PAINTABLE, GObject)

WEFT_EXPORT WeftGtkPaintable *weft_gtk_paintable_new (GFile *file, int size);
WEFT_EXPORT GFile *weft_gtk_paintable_get_file (WeftGtkPaintable *self);
WEFT_EXPORT void weft_gtk_paintable_set_file (WeftGtkPaintable *self, GFile *file);
WEFT_EXPORT int weft_gtk_paintable_get_size (WeftGtkPaintable *self);
WEFT_EXPORT void weft_gtk_paintable_set_size (WeftGtkPaintable *self, int size);
WEFT_EXPORT GdkTexture *weft_gtk_paintable_get_texture (WeftGtkPaintable *self);
WEFT_EXPORT const GError *weft_gtk_paintable_get_error (WeftGtkPaintable *self);
WEFT_EXPORT WeftFuture *weft_gtk_paintable_get_future (WeftGtkPaintable *self);
WEFT_EXPORT WeftFuture *weft_gtk_paintable_load (WeftGtkPaintable *self);
WEFT_EXPORT void weft_gtk_paintable_postpone (WeftGtkPaintable *self);

G_END_DECLS
