/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "gallery-thumbnails.h"

/* A cell of the grid: a thumbnail or an error, over a name. */
#define GALLERY_TYPE_TILE (gallery_tile_get_type ())
G_DECLARE_FINAL_TYPE (GalleryTile, gallery_tile, GALLERY, TILE, GtkBox)

/* With no @thumbnails the picture is decoded here and now, and the window waits. */
void gallery_tile_show (GalleryTile *self, WeftFileEntry *entry, GalleryThumbnails *thumbnails);
void gallery_tile_clear (GalleryTile *self);
