/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdatomic.h>

#include "weft-file-entry-private.h"

/**
 * WeftFileEntry:
 *
 * A file or a folder that a [class@Weft.Walk] has found. It does not change, and
 * any thread may use it.
 */
G_DEFINE_FINAL_TYPE (WeftFileEntry, weft_file_entry, G_TYPE_OBJECT)

static WeftFileEntry *
entry_new (GFile *root, char *path, gsize name_offset, guint depth)
{
  WeftFileEntry *self = g_object_new (WEFT_TYPE_FILE_ENTRY, NULL);

  self->root = g_object_ref (root);
  self->path = path;
  self->name = path + name_offset;
  self->depth = depth;

  return self;
}

static void
weft_file_entry_finalize (GObject *object)
{
  WeftFileEntry *self = WEFT_FILE_ENTRY (object);

  if (self->file != NULL)
    g_object_unref (self->file);

  g_object_unref (self->root);
  g_free (self->path);
  g_clear_error (&self->error);

  G_OBJECT_CLASS (weft_file_entry_parent_class)->finalize (object);
}

static void
weft_file_entry_class_init (WeftFileEntryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_file_entry_finalize;
}

static void
weft_file_entry_init (WeftFileEntry *self)
{
}

WeftFileEntry *
weft_file_entry_new_root (GFile *root)
{
  WeftFileEntry *self = entry_new (root, g_strdup (""), 0, 0);

  self->file = g_object_ref (root);

  return self;
}

WeftFileEntry *
weft_file_entry_new_child (WeftFileEntry *folder, const char *name)
{
  if (folder->depth == 0)
    return entry_new (folder->root, g_strdup (name), 0, 1);

  return entry_new (folder->root, g_strconcat (folder->path, "/", name, NULL),
                    strlen (folder->path) + 1, folder->depth + 1);
}

WeftFileEntry *
weft_file_entry_new_failure (WeftFileEntry *folder, GError *error)
{
  WeftFileEntry *self =
      entry_new (folder->root, g_strdup (folder->path), folder->name - folder->path, folder->depth);

  self->file = g_object_ref (weft_file_entry_get_file (folder));
  self->type = G_FILE_TYPE_DIRECTORY;
  self->error = error;

  return self;
}

/**
 * weft_file_entry_get_file:
 * @self: an entry
 *
 * Gets the file. Bindings use this to open a file whose name is not UTF-8.
 *
 * Returns: (transfer none): the file
 */
GFile *
weft_file_entry_get_file (WeftFileEntry *self)
{
  GFile *none = NULL;
  GFile *file;

  g_return_val_if_fail (WEFT_IS_FILE_ENTRY (self), NULL);

  if (self->file != NULL)
    return self->file;

  file = g_file_resolve_relative_path (self->root, self->path);
  if (!atomic_compare_exchange_strong (&self->file, &none, file))
    g_object_unref (file);

  return self->file;
}

/**
 * weft_file_entry_get_name:
 * @self: an entry
 *
 * Gets the name as it is on disk, which need not be UTF-8.
 *
 * Returns: (type filename): the name
 */
const char *
weft_file_entry_get_name (WeftFileEntry *self)
{
  g_return_val_if_fail (WEFT_IS_FILE_ENTRY (self), NULL);

  return self->name;
}

/**
 * weft_file_entry_get_relative_path:
 * @self: an entry
 *
 * Gets the path from the walk's root, which need not be UTF-8.
 *
 * Returns: (type filename): the path
 */
const char *
weft_file_entry_get_relative_path (WeftFileEntry *self)
{
  g_return_val_if_fail (WEFT_IS_FILE_ENTRY (self), NULL);

  return self->path;
}

/**
 * weft_file_entry_dup_display_name:
 * @self: an entry
 *
 * Gets the name as text to show, with bytes that are not valid replaced.
 *
 * Returns: (transfer full): the name, in UTF-8
 */
char *
weft_file_entry_dup_display_name (WeftFileEntry *self)
{
  g_return_val_if_fail (WEFT_IS_FILE_ENTRY (self), NULL);

  return g_filename_display_name (self->name);
}

/**
 * weft_file_entry_dup_display_path:
 * @self: an entry
 *
 * Gets the path from the walk's root as text to show, with bytes that are not
 * valid replaced.
 *
 * Returns: (transfer full): the path, in UTF-8
 */
char *
weft_file_entry_dup_display_path (WeftFileEntry *self)
{
  g_return_val_if_fail (WEFT_IS_FILE_ENTRY (self), NULL);

  return g_filename_display_name (self->path);
}

/**
 * weft_file_entry_get_file_type:
 * @self: an entry
 *
 * Gets what the entry is. In a walk that follows links, that is the type of a
 * link's target, and `G_FILE_TYPE_SYMBOLIC_LINK` only for a link that is broken.
 *
 * Returns: the type
 */
GFileType
weft_file_entry_get_file_type (WeftFileEntry *self)
{
  g_return_val_if_fail (WEFT_IS_FILE_ENTRY (self), G_FILE_TYPE_UNKNOWN);

  return self->type;
}

/**
 * weft_file_entry_is_symlink:
 * @self: an entry
 *
 * Checks whether the entry is a symbolic link, followed or not.
 *
 * Returns: whether it is one
 */
gboolean
weft_file_entry_is_symlink (WeftFileEntry *self)
{
  g_return_val_if_fail (WEFT_IS_FILE_ENTRY (self), FALSE);

  return self->is_symlink;
}

/**
 * weft_file_entry_get_depth:
 * @self: an entry
 *
 * Gets how far below the root the entry is.
 *
 * Returns: 1 for what is in the root itself
 */
guint
weft_file_entry_get_depth (WeftFileEntry *self)
{
  g_return_val_if_fail (WEFT_IS_FILE_ENTRY (self), 0);

  return self->depth;
}

/**
 * weft_file_entry_get_size:
 * @self: an entry
 *
 * Gets the size, in a walk with `WEFT_WALK_DETAILS`.
 *
 * Returns: the size in bytes, or 0 without that flag
 */
guint64
weft_file_entry_get_size (WeftFileEntry *self)
{
  g_return_val_if_fail (WEFT_IS_FILE_ENTRY (self), 0);

  return self->size;
}

/**
 * weft_file_entry_get_modified:
 * @self: an entry
 *
 * Gets the modification time, in a walk with `WEFT_WALK_DETAILS`.
 *
 * Returns: microseconds since 1970, or 0 without that flag
 */
gint64
weft_file_entry_get_modified (WeftFileEntry *self)
{
  g_return_val_if_fail (WEFT_IS_FILE_ENTRY (self), 0);

  return self->modified;
}

/**
 * weft_file_entry_get_error:
 * @self: an entry
 *
 * Gets why a folder could not be read, or a file not be examined.
 *
 * Returns: (transfer none) (nullable): the error, or `NULL` if there was none
 */
const GError *
weft_file_entry_get_error (WeftFileEntry *self)
{
  g_return_val_if_fail (WEFT_IS_FILE_ENTRY (self), NULL);

  return self->error;
}
