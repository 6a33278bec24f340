/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <weft-gtk.h>

/* Hands out thumbnails, keeps the recent ones, and emits "changed" as their loads start and end. */
#define GALLERY_TYPE_THUMBNAILS (gallery_thumbnails_get_type ())
G_DECLARE_FINAL_TYPE (GalleryThumbnails, gallery_thumbnails, GALLERY, THUMBNAILS, GObject)

WeftGtkPaintable *gallery_thumbnails_get (GalleryThumbnails *self, WeftFileEntry *entry, int size);

/* From 0 to 1, over the loads since the last time that there were none. */
double gallery_thumbnails_get_progress (GalleryThumbnails *self);
void gallery_thumbnails_cancel (GalleryThumbnails *self);
