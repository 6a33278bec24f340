/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-file-entry.h"

struct _WeftFileEntry
{
  GObject parent_instance;

  GFile *root;
  GFile *_Atomic file; /* made on demand, for a local entry */
  char *path;          /* from @root */
  const char *name;    /* the end of @path */
  GError *error;
  guint64 size;
  gint64 modified;
  guint depth;
  guint8 type; /* a GFileType */
  guint8 is_symlink;
};

/* The entry that stands for the root itself: depth 0, and an empty path. */
WeftFileEntry *weft_file_entry_new_root (GFile *root);
WeftFileEntry *weft_file_entry_new_child (WeftFileEntry *folder, const char *name);

/* A second entry for @folder, which takes @error. */
WeftFileEntry *weft_file_entry_new_failure (WeftFileEntry *folder, GError *error);
