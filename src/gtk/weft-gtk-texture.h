/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gtk/gtk.h>
#include <weft.h>

G_BEGIN_DECLS

/**
 * WEFT_GTK_MAX_PIXELS:
 *
 * The most pixels that a picture may have for [func@WeftGtk.load_texture] to decode it.
 */
#define WEFT_GTK_MAX_PIXELS 134217728

WEFT_EXPORT GdkTexture *weft_gtk_load_texture (GFile *file, int size, GError **error);
WEFT_EXPORT WeftFuture *weft_gtk_load_texture_future (GFile *file, int size);
WEFT_EXPORT GdkTexture *
weft_gtk_load_texture_sync (GFile *file, int size, GCancellable *cancellable, GError **error);

G_END_DECLS
