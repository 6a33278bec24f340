/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-draft-private.h"

#include <fcntl.h>

#include "weft-await.h"
#include "weft-body.h"
#include "weft-file.h"

#define BUFFER_SIZE (256 << 10)

typedef struct
{
  GFile *source;
  GFile *destination;
  gboolean overwrite;
  gboolean replaces; /* the destination was seen to exist */
} Copy;

static gboolean
refuse (GFile *file, GIOErrorEnum code, const char *action, const char *reason, GError **error)
{
  g_autofree char *name = g_file_get_parse_name (file);

  return weft_fail_file (error, code, action, name, reason);
}

/* g_file_query_file_type() logs a critical where a local file may not be examined. */
static gboolean
query_type (GFile *file, GFileQueryInfoFlags flags, GFileType *type, GError **error)
{
  g_autoptr (GFileInfo) info = g_file_query_info (file, G_FILE_ATTRIBUTE_STANDARD_TYPE, flags,
                                                  weft_get_cancellable (), error);

  if (info != NULL)
    *type = g_file_info_get_attribute_uint32 (info, G_FILE_ATTRIBUTE_STANDARD_TYPE);

  return info != NULL;
}

/* The data goes to a draft, so the refusals of g_file_copy() must be made here, and early. */
static gboolean
check_ends (Copy *copy, GError **error)
{
  GFileType from, to = G_FILE_TYPE_UNKNOWN;

  if (!query_type (copy->source, G_FILE_QUERY_INFO_NONE, &from, error))
    return FALSE;

  query_type (copy->destination, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, &to, NULL);
  copy->replaces = to != G_FILE_TYPE_UNKNOWN;

  if (from == G_FILE_TYPE_SPECIAL)
    return refuse (copy->source, G_IO_ERROR_NOT_SUPPORTED, _ ("Cannot copy"),
                   _ ("Not a regular file"), error);

  if (copy->replaces && !copy->overwrite)
    return refuse (copy->destination, G_IO_ERROR_EXISTS, _ ("Cannot write"), g_strerror (EEXIST),
                   error);

  if (from == G_FILE_TYPE_DIRECTORY)
    return refuse (copy->source, to == from ? G_IO_ERROR_WOULD_MERGE : G_IO_ERROR_WOULD_RECURSE,
                   _ ("Cannot copy"), g_strerror (EISDIR), error);

  if (to == G_FILE_TYPE_DIRECTORY)
    return refuse (copy->destination, G_IO_ERROR_IS_DIRECTORY, _ ("Cannot write"),
                   g_strerror (EISDIR), error);

  if (to == G_FILE_TYPE_SPECIAL)
    return refuse (copy->destination, G_IO_ERROR_NOT_REGULAR_FILE, _ ("Cannot write"),
                   _ ("Not a regular file"), error);

  return TRUE;
}

static void
report_progress (goffset done, goffset total, gpointer data)
{
  if (total > 0)
    weft_report_progress (MIN ((double) done / (double) total, 1.0));
}

static gboolean
transfer (int fd, const char *path, goffset total, WeftDraft *draft, GError **error)
{
  g_autofree char *buffer = NULL;
  goffset done = 0;
  gssize count;

#ifdef __linux__
  /* Whatever stops the kernel, the plain way takes over from there, and knows which end failed. */
  while (weft_check_cancelled (NULL) &&
         (count = copy_file_range (fd, NULL, draft->fd, NULL, WEFT_DRAFT_CHUNK, 0)) > 0)
    report_progress (done += count, total, NULL);
#endif

  buffer = g_malloc (BUFFER_SIZE);
  while ((count = read (fd, buffer, BUFFER_SIZE)) != 0)
    {
      if (count < 0 && errno == EINTR)
        continue;

      if (count < 0)
        return weft_fail_path (error, _ ("Cannot read"), path);

      if (!weft_draft_write (draft, buffer, count, error))
        return FALSE;

      report_progress (done += count, total, NULL);
    }

  return TRUE;
}

static gboolean
copy_local (const Copy *copy, const char *from, const char *to, GError **error)
{
  g_auto (WeftFd) fd = open (from, O_RDONLY | O_CLOEXEC | O_NOCTTY);
  g_auto (WeftDraft) draft = WEFT_DRAFT_INIT;
  struct stat info;

  if (fd < 0 || fstat (fd, &info) < 0)
    return weft_fail_path (error, _ ("Cannot read"), from);

  if (!weft_draft_open (&draft, to, 0600, error) ||
      !transfer (fd, from, info.st_size, &draft, error))
    return FALSE;

  /* A file system that has no modes or times still gets the contents. */
  fchmod (draft.fd, info.st_mode & 0777);
  futimens (draft.fd, (struct timespec[]){ { .tv_nsec = UTIME_OMIT }, info.st_mtim });

  return weft_draft_commit (&draft, copy->replaces, copy->overwrite, error);
}

static gboolean
copy_other (const Copy *copy, GError **error)
{
  g_autoptr (GFile) draft = weft_draft_place_beside (copy->destination, error);
  gboolean whole =
      draft != NULL && g_file_copy (copy->source, draft, G_FILE_COPY_NONE, weft_get_cancellable (),
                                    report_progress, NULL, error);

  return draft != NULL &&
         weft_draft_settle (draft, whole, copy->destination, copy->overwrite, error);
}

static gboolean
copy_file (gpointer data, GError **error)
{
  Copy *copy = data;
  g_autofree char *from = weft_file_dup_local_path (copy->source);
  g_autofree char *to = weft_file_dup_local_path (copy->destination);

  if (!check_ends (copy, error) ||
      !(from != NULL && to != NULL ? copy_local (copy, from, to, error) : copy_other (copy, error)))
    return FALSE;

  weft_report_progress (1.0);

  return TRUE;
}

static void
copy_free (gpointer data)
{
  Copy *copy = data;

  g_object_unref (copy->source);
  g_object_unref (copy->destination);
  g_free (copy);
}

/**
 * weft_file_copy_future:
 * @source: a regular file, or a link to one
 * @destination: where the copy goes
 * @flags: whether to replace @destination
 *
 * Copies a file with its permissions and modification time, on another thread.
 * Any thread may call it. [property@Weft.Future:progress] follows the copy, and
 * the error codes are those of `g_file_copy()`.
 *
 * The copy gets its name only when it is whole: one that fails or is cancelled
 * leaves @destination as it was, and no other file behind.
 *
 * Returns: (transfer full): a future with no result
 */
WeftFuture *
weft_file_copy_future (GFile *source, GFile *destination, WeftCopyFlags flags)
{
  Copy *copy;

  g_return_val_if_fail (G_IS_FILE (source), NULL);
  g_return_val_if_fail (G_IS_FILE (destination), NULL);

  copy = g_new (Copy, 1);
  *copy = (Copy){ g_object_ref (source), g_object_ref (destination),
                  (flags & WEFT_COPY_OVERWRITE) != 0 };

  return weft_run_in_executor_at (weft_shared_pool_get (WEFT_SHARED_POOL_SLOW_FILES), copy_file,
                                  copy, copy_free, "weft_file_copy", NULL);
}

/**
 * weft_file_copy: (skip)
 * @source: a regular file, or a link to one
 * @destination: where the copy goes
 * @flags: whether to replace @destination
 * @error: return location for an error
 *
 * Awaits [func@Weft.file_copy_future]. Only a task may call it.
 *
 * Returns: whether the copy is in place
 */
gboolean
weft_file_copy (GFile *source, GFile *destination, WeftCopyFlags flags, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (source), FALSE);
  g_return_val_if_fail (G_IS_FILE (destination), FALSE);

  return weft_checkpoint (error) &&
         weft_await_take (weft_file_copy_future (source, destination, flags), NULL, error);
}
