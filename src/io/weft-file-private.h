/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-error-private.h"

#include <errno.h>
#include <unistd.h>

#include "weft-io-private.h"
#include "weft-pool-private.h"

typedef int WeftFd;

static inline void
weft_fd_clear (WeftFd *fd)
{
  if (*fd >= 0)
    close (*fd);
  *fd = -1;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftFd, weft_fd_clear)

/* The path of a file that the fast path serves, or NULL. A remote file may have a path too, through
 * FUSE, but its own backend knows better. */
static inline char *
weft_file_dup_local_path (GFile *file)
{
  return g_file_is_native (file) ? g_file_get_path (file) : NULL;
}

/* The threads for reading @file, where a server that hangs cannot hold up local files. */
static inline WeftExecutor *
weft_file_get_reader (GFile *file)
{
  return weft_shared_pool_get (g_file_is_native (file) ? WEFT_SHARED_POOL_QUICK_FILES
                                                       : WEFT_SHARED_POOL_SLOW_FILES);
}

/* Both set an error of G_IO_ERROR about the file at @path, and return FALSE. @action is a text
 * such as "Cannot read". The first takes the code and the reason from errno. */
gboolean weft_fail_path (GError **error, const char *action, const char *path);
gboolean weft_fail_file (
    GError **error, GIOErrorEnum code, const char *action, const char *path, const char *reason);
