/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <dirent.h>

#include "weft-file-entry-private.h"
#include "weft-walk.h"

/* A folder that is being listed, by the system or by GIO. All zeros is a closed one. Only a thread
 * job opens or reads it. */
typedef struct
{
  WeftFileEntry *entry;
  WeftWalkFlags flags;
  char *id; /* the same for each path to the folder; NULL if the backend has no such thing */
  char *path;
  DIR *dir;
  GFileEnumerator *enumerator;
} WeftFolder;

/* Cancelling the job interrupts this, which can then be tried again. */
gboolean
weft_folder_open (WeftFolder *self, WeftFileEntry *entry, WeftWalkFlags flags, GError **error);

/* Gives NULL at the end, or on failure. */
WeftFileEntry *weft_folder_read (WeftFolder *self, GError **error);
void weft_folder_close (WeftFolder *self);
