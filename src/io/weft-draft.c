/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-draft-private.h"

#include <fcntl.h>
#include <stdio.h>

#include "weft-body.h"

static int
rename_unless_taken (const char *from, const char *to)
{
  struct stat info;

#ifdef RENAME_NOREPLACE
  int result = renameat2 (AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);

  /* Some file systems do not know the flag. */
  if (result == 0 || (errno != EINVAL && errno != ENOSYS))
    return result;
#endif

  if (lstat (to, &info) < 0)
    return rename (from, to);

  errno = EEXIST;
  return -1;
}

static char *
make_name (void)
{
  return g_strdup_printf (".weft-%08x%08x", g_random_int (), g_random_int ());
}

gboolean
weft_draft_fail (WeftDraft *self, GError **error)
{
  return weft_fail_path (error, _ ("Cannot write"), self->target);
}

gboolean
weft_draft_open (WeftDraft *self, const char *target, mode_t mode, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (target);
  g_autofree char *name = make_name ();
  g_autofree char *path = g_build_filename (folder, name, NULL);

  self->target = target;
  self->fd = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (self->fd < 0)
    return weft_draft_fail (self, error);

  self->path = g_steal_pointer (&path);

  return TRUE;
}

gboolean
weft_draft_write (WeftDraft *self, const char *data, gsize size, GError **error)
{
  for (gsize done = 0; done < size;)
    {
      gssize count;

      if (!weft_check_cancelled (error))
        return FALSE;

      count = write (self->fd, data + done, MIN (size - done, WEFT_DRAFT_CHUNK));
      if (count < 0 && errno != EINTR)
        return weft_draft_fail (self, error);

      done += MAX (count, 0);
    }

  return TRUE;
}

gboolean
weft_draft_commit (WeftDraft *self, gboolean sync, gboolean replace, GError **error)
{
  int fd = self->fd;

  if (sync && fsync (fd) < 0 && errno != EINVAL && errno != ENOTSUP)
    return weft_draft_fail (self, error);

  /* A network file system may report a full disk only now. */
  self->fd = -1;
  if (close (fd) < 0 && errno != EINTR)
    return weft_draft_fail (self, error);

  if (!weft_check_cancelled (error))
    return FALSE;

  if ((replace ? rename : rename_unless_taken) (self->path, self->target) < 0)
    return weft_draft_fail (self, error);

  g_clear_pointer (&self->path, g_free);

  return TRUE;
}

void
weft_draft_clear (WeftDraft *self)
{
  weft_fd_clear (&self->fd);
  if (self->path != NULL)
    unlink (self->path);

  g_clear_pointer (&self->path, g_free);
}

GFile *
weft_draft_place_beside (GFile *target, GError **error)
{
  g_autoptr (GFile) folder = g_file_get_parent (target);
  g_autofree char *name = folder != NULL ? make_name () : g_file_get_parse_name (target);

  if (folder != NULL)
    return g_file_get_child (folder, name);

  weft_fail_file (error, G_IO_ERROR_NOT_SUPPORTED, _ ("Cannot write"), name,
                  _ ("It is in no folder"));

  return NULL;
}

gboolean
weft_draft_settle (GFile *draft, gboolean whole, GFile *target, gboolean replace, GError **error)
{
  GFileCopyFlags flags = G_FILE_COPY_NO_FALLBACK_FOR_MOVE | (replace ? G_FILE_COPY_OVERWRITE : 0);

  if (whole && weft_check_cancelled (error) &&
      g_file_move (draft, target, flags, NULL, NULL, NULL, error))
    return TRUE;

  g_file_delete (draft, NULL, NULL);

  return FALSE;
}
