/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <weft-gtk.h>

/* Yields a WeftFileEntry for each picture under @folder, and for each folder that is unreadable. */
WeftGenerator *gallery_list_pictures (GFile *folder);

/* Awaits the first of the usual places that has a picture, or else gives the home folder. */
GFile *gallery_find_default_folder (void);
