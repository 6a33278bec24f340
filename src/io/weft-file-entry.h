/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-macros.h"

G_BEGIN_DECLS

#define WEFT_TYPE_FILE_ENTRY (weft_file_entry_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftFileEntry, weft_file_entry, WEFT, FILE_ENTRY, GObject)

WEFT_EXPORT GFile *weft_file_entry_get_file (WeftFileEntry *self);
WEFT_EXPORT const char *weft_file_entry_get_name (WeftFileEntry *self);
WEFT_EXPORT const char *weft_file_entry_get_relative_path (WeftFileEntry *self);
WEFT_EXPORT char *weft_file_entry_dup_display_name (WeftFileEntry *self);
WEFT_EXPORT char *weft_file_entry_dup_display_path (WeftFileEntry *self);
WEFT_EXPORT GFileType weft_file_entry_get_file_type (WeftFileEntry *self);
WEFT_EXPORT gboolean weft_file_entry_is_symlink (WeftFileEntry *self);
WEFT_EXPORT guint weft_file_entry_get_depth (WeftFileEntry *self);
WEFT_EXPORT guint64 weft_file_entry_get_size (WeftFileEntry *self);
WEFT_EXPORT gint64 weft_file_entry_get_modified (WeftFileEntry *self);
WEFT_EXPORT const GError *weft_file_entry_get_error (WeftFileEntry *self);

G_END_DECLS
