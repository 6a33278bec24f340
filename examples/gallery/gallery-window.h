/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <weft-gtk.h>

#define GALLERY_TYPE_WINDOW (gallery_window_get_type ())
G_DECLARE_FINAL_TYPE (GalleryWindow, gallery_window, GALLERY, WINDOW, GtkApplicationWindow)

/* With no @folder, the window looks for one that has pictures. */
GtkWindow *gallery_window_new (GtkApplication *app, GFile *folder);
