/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-file-private.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>

#include "weft-body.h"
#include "weft-folder-private.h"

#define BASIC_ATTRIBUTES "standard::name,standard::type,standard::is-symlink"
#define DETAILED_ATTRIBUTES BASIC_ATTRIBUTES ",standard::size,time::modified,time::modified-usec"

static gboolean
follows_links (WeftFolder *self)
{
  return (self->flags & WEFT_WALK_FOLLOW_SYMLINKS) != 0;
}

static gboolean
wants_details (WeftFolder *self)
{
  return (self->flags & WEFT_WALK_DETAILS) != 0;
}

static GFileType
classify (mode_t mode)
{
  if (S_ISREG (mode))
    return G_FILE_TYPE_REGULAR;

  if (S_ISDIR (mode))
    return G_FILE_TYPE_DIRECTORY;

  return S_ISLNK (mode) ? G_FILE_TYPE_SYMBOLIC_LINK : G_FILE_TYPE_SPECIAL;
}

static gboolean
open_local (WeftFolder *self, GError **error)
{
  struct stat info;

  self->dir = opendir (self->path);
  if (self->dir == NULL || (follows_links (self) && fstat (dirfd (self->dir), &info) < 0))
    return weft_fail_path (error, _ ("Cannot list"), self->path);

  if (follows_links (self))
    self->id = g_strdup_printf ("%jx:%jx", (uintmax_t) info.st_dev, (uintmax_t) info.st_ino);

  return TRUE;
}

/* Returns FALSE if the file has been removed since the folder was read. */
static gboolean
examine (WeftFolder *self, WeftFileEntry *entry)
{
  struct stat info, target;

  if (fstatat (dirfd (self->dir), entry->name, &info, AT_SYMLINK_NOFOLLOW) < 0)
    {
      int code = errno;
      g_autofree char *path = g_build_filename (self->path, entry->name, NULL);

      weft_fail_file (&entry->error, g_io_error_from_errno (code), _ ("Cannot examine"), path,
                      g_strerror (code));
      return code != ENOENT;
    }

  entry->is_symlink = S_ISLNK (info.st_mode);
  if (entry->is_symlink && follows_links (self) &&
      fstatat (dirfd (self->dir), entry->name, &target, 0) == 0)
    info = target;

  entry->type = classify (info.st_mode);
  if (wants_details (self))
    {
      entry->size = info.st_size;
      entry->modified =
          (gint64) ((guint64) info.st_mtim.tv_sec * G_USEC_PER_SEC + info.st_mtim.tv_nsec / 1000);
    }

  return TRUE;
}

static WeftFileEntry *
read_local (WeftFolder *self, GError **error)
{
  for (;;)
    {
      g_autoptr (WeftFileEntry) entry = NULL;
      struct dirent *item;

      errno = 0;
      item = readdir (self->dir);
      if (item == NULL)
        {
          if (errno != 0)
            weft_fail_path (error, _ ("Cannot list"), self->path);
          return NULL;
        }

      if (g_str_equal (item->d_name, ".") || g_str_equal (item->d_name, ".."))
        continue;

      entry = weft_file_entry_new_child (self->entry, item->d_name);
      entry->is_symlink = item->d_type == DT_LNK;
      if (item->d_type != DT_UNKNOWN)
        entry->type = classify (DTTOIF (item->d_type));

      /* Most file systems name the type, which spares a system call for each file. */
      if (item->d_type != DT_UNKNOWN && !wants_details (self) &&
          !(entry->is_symlink && follows_links (self)))
        return g_steal_pointer (&entry);

      if (examine (self, entry))
        return g_steal_pointer (&entry);
    }
}

static gboolean
open_other (WeftFolder *self, GFile *file, GError **error)
{
  GCancellable *cancellable = weft_get_cancellable ();
  g_autoptr (GFileInfo) info = NULL;

  if (follows_links (self))
    info = g_file_query_info (file, G_FILE_ATTRIBUTE_ID_FILE, G_FILE_QUERY_INFO_NONE, cancellable,
                              NULL);

  if (info != NULL)
    self->id = g_strdup (g_file_info_get_attribute_string (info, G_FILE_ATTRIBUTE_ID_FILE));

  self->enumerator = g_file_enumerate_children (
      file, wants_details (self) ? DETAILED_ATTRIBUTES : BASIC_ATTRIBUTES,
      follows_links (self) ? G_FILE_QUERY_INFO_NONE : G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS,
      cancellable, error);

  return self->enumerator != NULL;
}

static WeftFileEntry *
read_other (WeftFolder *self, GError **error)
{
  /* Not cancellable: an enumerator that is interrupted may lose the entry that it was reading. */
  g_autoptr (GFileInfo) info = g_file_enumerator_next_file (self->enumerator, NULL, error);
  WeftFileEntry *entry;

  if (info == NULL)
    return NULL;

  entry = weft_file_entry_new_child (self->entry, g_file_info_get_name (info));
  entry->file = g_file_get_child (weft_file_entry_get_file (self->entry), entry->name);
  entry->type = g_file_info_get_attribute_uint32 (info, G_FILE_ATTRIBUTE_STANDARD_TYPE);
  entry->is_symlink =
      g_file_info_get_attribute_boolean (info, G_FILE_ATTRIBUTE_STANDARD_IS_SYMLINK);

  if (wants_details (self))
    {
      entry->size = g_file_info_get_attribute_uint64 (info, G_FILE_ATTRIBUTE_STANDARD_SIZE);
      entry->modified =
          (gint64) (g_file_info_get_attribute_uint64 (info, G_FILE_ATTRIBUTE_TIME_MODIFIED) *
                        G_USEC_PER_SEC +
                    g_file_info_get_attribute_uint32 (info, G_FILE_ATTRIBUTE_TIME_MODIFIED_USEC));
    }

  return entry;
}

gboolean
weft_folder_open (WeftFolder *self, WeftFileEntry *entry, WeftWalkFlags flags, GError **error)
{
  GFile *file = weft_file_entry_get_file (entry);

  self->entry = g_object_ref (entry);
  self->flags = flags;
  self->path = weft_file_dup_local_path (file);

  if (self->path != NULL ? open_local (self, error) : open_other (self, file, error))
    return TRUE;

  weft_folder_close (self);

  return FALSE;
}

WeftFileEntry *
weft_folder_read (WeftFolder *self, GError **error)
{
  return self->dir != NULL ? read_local (self, error) : read_other (self, error);
}

void
weft_folder_close (WeftFolder *self)
{
  g_clear_pointer (&self->dir, closedir);
  g_clear_object (&self->enumerator);
  g_clear_object (&self->entry);
  g_clear_pointer (&self->path, g_free);
  g_clear_pointer (&self->id, g_free);
}
