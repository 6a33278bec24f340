/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-draft-private.h"

#include <fcntl.h>
#ifdef __linux__
#include <linux/limits.h>
#include <sys/xattr.h>
#endif

#include "weft-await.h"
#include "weft-body.h"
#include "weft-file.h"

#define MAX_LINKS 40
#define OLD_ATTRIBUTES "standard::type,standard::symlink-target,access::can-write,unix::*"

typedef struct
{
  GFile *file;
  GBytes *contents;
  GFileCreateFlags flags;
} Save;

/* Unlike realpath(), this follows a link whose target does not exist yet. */
static char *
follow_links (const char *start, GError **error)
{
  g_autofree char *path = g_strdup (start);

  for (guint i = 0; i < MAX_LINKS; i++)
    {
      g_autofree char *link = g_file_read_link (path, NULL);
      g_autofree char *folder = NULL;

      if (link == NULL)
        return g_steal_pointer (&path);

      folder = g_path_get_dirname (path);
      g_free (path);
      path = g_path_is_absolute (link) ? g_strdup (link) : g_build_filename (folder, link, NULL);
    }

  errno = ELOOP;
  weft_fail_path (error, _ ("Cannot write"), start);

  return NULL;
}

static gboolean
check_replaceable (const char *path, const struct stat *old, GError **error)
{
  if (S_ISDIR (old->st_mode))
    return weft_fail_file (error, G_IO_ERROR_IS_DIRECTORY, _ ("Cannot write"), path,
                           g_strerror (EISDIR));

  if (S_ISLNK (old->st_mode))
    return TRUE;

  if (!S_ISREG (old->st_mode))
    return weft_fail_file (error, G_IO_ERROR_NOT_REGULAR_FILE, _ ("Cannot write"), path,
                           _ ("Not a regular file"));

  /* A rename would succeed even where the user has made the file read-only. */
  return faccessat (AT_FDCWD, path, W_OK, AT_EACCESS) == 0 ||
         weft_fail_path (error, _ ("Cannot write"), path);
}

/* Access control lists are among these. Those that the caller may not set are left out. */
static void
keep_extended_attributes (WeftDraft *draft)
{
#ifdef __linux__
  g_autofree char *names = g_malloc (XATTR_LIST_MAX);
  g_autofree char *value = g_malloc (XATTR_SIZE_MAX);
  gssize length = listxattr (draft->target, names, XATTR_LIST_MAX);

  /* The draft may have inherited from its folder a list that the old file does not have. */
  fremovexattr (draft->fd, "system.posix_acl_access");

  for (gssize i = 0; i < length; i += strlen (names + i) + 1)
    {
      gssize size = getxattr (draft->target, names + i, value, XATTR_SIZE_MAX);

      /* These vouch for the old contents. */
      if (size >= 0 && !g_strv_contains ((const char *[]){ "security.capability", "security.evm",
                                                           "security.ima", NULL },
                                         names + i))
        fsetxattr (draft->fd, names + i, value, size, 0);
    }
#endif
}

/* What was granted to an owner or a group that cannot be kept must not pass to another. */
static mode_t
restrict_mode (mode_t mode, gboolean same_owner, gboolean same_group)
{
  if (!same_owner || !same_group)
    mode &= ~(S_ISUID | S_ISGID);

  if (!same_group)
    mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;

  return mode & 07777;
}

static void
keep_permissions (WeftDraft *draft, const struct stat *old)
{
  gboolean same_owner = fchown (draft->fd, old->st_uid, (gid_t) -1) == 0;
  gboolean same_group = fchown (draft->fd, (uid_t) -1, old->st_gid) == 0;

  keep_extended_attributes (draft);

  /* This fails only on a file system that has no modes. */
  fchmod (draft->fd, restrict_mode (old->st_mode, same_owner, same_group));
}

static gboolean
starts_afresh (const Save *save)
{
  return (save->flags & G_FILE_CREATE_REPLACE_DESTINATION) != 0;
}

static gboolean
save_local (const Save *save, const char *path, GError **error)
{
  gboolean afresh = starts_afresh (save);
  g_autofree char *target = afresh ? g_strdup (path) : follow_links (path, error);
  g_auto (WeftDraft) draft = WEFT_DRAFT_INIT;
  gboolean exists, private;
  struct stat old;

  if (target == NULL)
    return FALSE;

  exists = lstat (target, &old) == 0;
  if (!exists && errno != ENOENT)
    return weft_fail_path (error, _ ("Cannot write"), path);

  private = (exists && !afresh) || (save->flags & G_FILE_CREATE_PRIVATE) != 0;
  if ((exists && !check_replaceable (target, &old, error)) ||
      !weft_draft_open (&draft, target, private ? 0600 : 0666, error) ||
      !weft_draft_write (&draft, g_bytes_get_data (save->contents, NULL),
                         g_bytes_get_size (save->contents), error))
    return FALSE;

  if (exists && !afresh)
    keep_permissions (&draft, &old);

  return weft_draft_commit (&draft, exists && old.st_size > 0, TRUE, error);
}

/* Takes @stream, which may be NULL. */
static gboolean
write_and_close (GFileOutputStream *stream,
                 GBytes *contents,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (GOutputStream) output = G_OUTPUT_STREAM (stream);
  gsize size;
  const char *data = g_bytes_get_data (contents, &size);

  for (gsize done = 0; output != NULL && done < size; done += WEFT_DRAFT_CHUNK)
    if (!g_output_stream_write_all (output, data + done, MIN (size - done, WEFT_DRAFT_CHUNK), NULL,
                                    cancellable, error))
      return FALSE;

  return output != NULL && g_output_stream_close (output, NULL, error);
}

/* Moves @target along links. Sets @old if something is there. GIO resolves paths as text, and a
 * server may have another root, so it stops at a link that is absolute or goes up. */
static gboolean
find_other_target (const Save *save, GFile **target, GFileInfo **old, GError **error)
{
  for (guint i = 0; i < MAX_LINKS; i++)
    {
      g_autoptr (GFile) folder = g_file_get_parent (*target);
      g_autoptr (GError) failure = NULL;
      const char *link;

      g_clear_object (old);
      *old = g_file_query_info (*target, OLD_ATTRIBUTES, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS,
                                weft_get_cancellable (), &failure);
      if (*old == NULL)
        return g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NOT_FOUND) ||
               weft_fail_with_copy (error, failure);

      link = g_file_info_get_attribute_byte_string (*old, G_FILE_ATTRIBUTE_STANDARD_SYMLINK_TARGET);
      if (link == NULL || folder == NULL || starts_afresh (save) || g_path_is_absolute (link) ||
          strstr (link, "..") != NULL)
        break;

      g_object_unref (*target);
      *target = g_file_resolve_relative_path (folder, link);
    }

  return TRUE;
}

/* Anything else is for the backend to write in place, or to refuse with its own error. */
static gboolean
can_be_moved_over (const Save *save, GFileInfo *old)
{
  GFileType type = g_file_info_get_attribute_uint32 (old, G_FILE_ATTRIBUTE_STANDARD_TYPE);

  if (type == G_FILE_TYPE_SYMBOLIC_LINK)
    return starts_afresh (save);

  return type == G_FILE_TYPE_REGULAR &&
         (!g_file_info_has_attribute (old, G_FILE_ATTRIBUTE_ACCESS_CAN_WRITE) ||
          g_file_info_get_attribute_boolean (old, G_FILE_ATTRIBUTE_ACCESS_CAN_WRITE));
}

static gboolean
copy_number (GFileInfo *old, const char *attribute, GFile *draft)
{
  return !g_file_info_has_attribute (old, attribute) ||
         g_file_set_attribute_uint32 (draft, attribute,
                                      g_file_info_get_attribute_uint32 (old, attribute),
                                      G_FILE_QUERY_INFO_NONE, NULL, NULL);
}

static gboolean
save_through_draft (const Save *save, GFile *target, GFileInfo *old, GError **error)
{
  gboolean keeps = old != NULL && !starts_afresh (save) &&
                   g_file_info_has_attribute (old, G_FILE_ATTRIBUTE_UNIX_MODE);
  GFileCreateFlags flags = keeps ? G_FILE_CREATE_PRIVATE : save->flags & G_FILE_CREATE_PRIVATE;
  GCancellable *cancellable = weft_get_cancellable ();
  g_autoptr (GFile) draft = weft_draft_place_beside (target, error);
  gboolean whole = draft != NULL && write_and_close (g_file_create (draft, flags, NULL, error),
                                                     save->contents, cancellable, error);

  if (whole && keeps)
    {
      gboolean same_owner = copy_number (old, G_FILE_ATTRIBUTE_UNIX_UID, draft);
      gboolean same_group = copy_number (old, G_FILE_ATTRIBUTE_UNIX_GID, draft);
      guint32 mode = g_file_info_get_attribute_uint32 (old, G_FILE_ATTRIBUTE_UNIX_MODE);

      g_file_set_attribute_uint32 (draft, G_FILE_ATTRIBUTE_UNIX_MODE,
                                   restrict_mode (mode, same_owner, same_group),
                                   G_FILE_QUERY_INFO_NONE, NULL, NULL);
    }

  return draft != NULL && weft_draft_settle (draft, whole, target, TRUE, error);
}

/* g_file_replace() is only the last resort: GVfs commits whatever has been written when such a
 * stream is closed, however that is done. Once begun, it is therefore not interrupted. */
static gboolean
save_other (const Save *save, GError **error)
{
  g_autoptr (GFile) target = g_object_ref (save->file);
  g_autoptr (GFileInfo) old = NULL;
  g_autoptr (GError) failure = NULL;

  if (find_other_target (save, &target, &old, &failure) &&
      (old == NULL || can_be_moved_over (save, old)) &&
      save_through_draft (save, target, old, &failure))
    return TRUE;

  if (failure != NULL && !g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED))
    return weft_fail_with_copy (error, failure);

  return weft_check_cancelled (error) &&
         write_and_close (g_file_replace (save->file, NULL, FALSE, save->flags, NULL, error),
                          save->contents, NULL, error);
}

static gboolean
save_file (gpointer data, GError **error)
{
  const Save *save = data;
  g_autofree char *path = weft_file_dup_local_path (save->file);

  return path != NULL ? save_local (save, path, error) : save_other (save, error);
}

static void
save_free (gpointer data)
{
  Save *save = data;

  g_object_unref (save->file);
  g_bytes_unref (save->contents);
  g_free (save);
}

/**
 * weft_file_save_future:
 * @file: the file to create or replace
 * @contents: what it is to hold
 * @flags: `G_FILE_CREATE_PRIVATE` keeps a new file from other users;
 *   `G_FILE_CREATE_REPLACE_DESTINATION` keeps nothing of the old file, and
 *   replaces a symbolic link instead of its target
 *
 * Replaces a file in one step, on another thread. Any thread may call it. A save
 * that fails or is cancelled leaves the old file whole, and no other file behind.
 *
 * The file keeps its mode and, as far as the caller may set them, its owner, its
 * group and, if it is local, its extended attributes. Its other hard links keep
 * the old contents, and its folder must be writable.
 *
 * A file that is not local is written with `g_file_replace()` if its backend
 * cannot move files, or if it is a link whose target is absolute or has `..`. That
 * is not interrupted once it has begun, and is as atomic as the backend makes it.
 *
 * Returns: (transfer full): a future with no result
 */
WeftFuture *
weft_file_save_future (GFile *file, GBytes *contents, GFileCreateFlags flags)
{
  Save *save;

  g_return_val_if_fail (G_IS_FILE (file), NULL);
  g_return_val_if_fail (contents != NULL, NULL);

  save = g_new (Save, 1);
  *save = (Save){ g_object_ref (file), g_bytes_ref (contents), flags };

  return weft_run_in_executor_at (weft_shared_pool_get (WEFT_SHARED_POOL_SLOW_FILES), save_file,
                                  save, save_free, "weft_file_save", NULL);
}

/**
 * weft_file_save: (skip)
 * @file: the file to create or replace
 * @contents: what it is to hold
 * @flags: how to create it
 * @error: return location for an error
 *
 * Awaits [func@Weft.file_save_future]. Only a task may call it.
 *
 * Returns: whether the file has the new contents
 */
gboolean
weft_file_save (GFile *file, GBytes *contents, GFileCreateFlags flags, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file), FALSE);
  g_return_val_if_fail (contents != NULL, FALSE);

  return weft_checkpoint (error) &&
         weft_await_take (weft_file_save_future (file, contents, flags), NULL, error);
}
