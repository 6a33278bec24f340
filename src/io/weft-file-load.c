/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-file-private.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "weft-await.h"
#include "weft-body.h"
#include "weft-file.h"

#define FIRST_CAPACITY 8192
#define MAX_READ (4 << 20) /* between two looks at the cancellation */
#define POLL_INTERVAL_MS 50

typedef struct
{
  GFile *file;
  gsize limit;
} Load;

/* The capacity is always past the length, which leaves room for the NUL and lets a read that stops
 * short show the end of a file whose size is known. */
typedef struct
{
  const Load *load;
  char *data;
  gsize length;
  gsize capacity;
} Contents;

static void
contents_clear (Contents *contents)
{
  g_free (contents->data);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Contents, contents_clear)

static gboolean
check_limit (Contents *contents, guint64 length, GError **error)
{
  g_autofree char *name = NULL;
  g_autofree char *limit = NULL;

  if (G_LIKELY (length <= contents->load->limit))
    return TRUE;

  name = g_file_get_parse_name (contents->load->file);
  limit = g_format_size (contents->load->limit);

  return weft_fail (error, WEFT_ERROR_TOO_LARGE, _ ("“%s” is larger than the limit of %s"), name,
                    limit);
}

static gboolean
reserve (Contents *contents, gsize length, GError **error)
{
  char *data = g_try_realloc (contents->data, length + 1);
  g_autofree char *name = NULL;

  if (G_UNLIKELY (data == NULL))
    {
      name = g_file_get_parse_name (contents->load->file);
      return weft_fail (error, WEFT_ERROR_TOO_LARGE, _ ("“%s” does not fit in memory"), name);
    }

  contents->data = data;
  contents->capacity = length + 1;

  return TRUE;
}

/* Gives how much to read next, or 0 with an error. */
static gsize
prepare_read (Contents *contents, GError **error)
{
  gsize wanted = MIN (MAX (contents->length * 2, FIRST_CAPACITY), contents->load->limit);

  if (!check_limit (contents, contents->length, error) || !weft_check_cancelled (error) ||
      (contents->length == contents->capacity && !reserve (contents, wanted, error)))
    return 0;

  return MIN (contents->capacity - contents->length, MAX_READ);
}

static gboolean
return_contents (Contents *contents)
{
  GValue result = G_VALUE_INIT;
  char *data = g_steal_pointer (&contents->data);

  if (contents->capacity > contents->length + 1)
    data = g_realloc (data, contents->length + 1);

  data[contents->length] = '\0';
  g_value_take_boxed (g_value_init (&result, G_TYPE_BYTES),
                      g_bytes_new_take (data, contents->length));

  return weft_body_take_result (&result);
}

static gboolean
load_local (Contents *contents, const char *path, GError **error)
{
  /* Opening a FIFO must not wait for its writer, where nothing could cancel it. */
  g_auto (WeftFd) fd = open (path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
  struct stat info;
  gsize size;

  if (fd < 0 && errno == EWOULDBLOCK) /* another process has a lease on it */
    fd = open (path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

  if (fd < 0 || fstat (fd, &info) < 0)
    return weft_fail_path (error, _ ("Cannot read"), path);

  if (S_ISREG (info.st_mode) && info.st_size > 0 &&
      !(check_limit (contents, info.st_size, error) && reserve (contents, info.st_size, error)))
    return FALSE;

  while ((size = prepare_read (contents, error)) > 0)
    {
      gssize count;

      if (!S_ISREG (info.st_mode) &&
          poll (&(struct pollfd){ fd, POLLIN }, 1, POLL_INTERVAL_MS) <= 0)
        continue;

      count = read (fd, contents->data + contents->length, size);
      if (count < 0 && errno != EINTR && errno != EAGAIN)
        return weft_fail_path (error, _ ("Cannot read"), path);

      contents->length += MAX (count, 0);
      if (count == 0 ||
          (count > 0 && (gsize) count < size && contents->length == (gsize) info.st_size))
        return return_contents (contents);
    }

  return FALSE;
}

static gboolean
load_other (Contents *contents, GFile *file, GError **error)
{
  GCancellable *cancellable = weft_get_cancellable ();
  g_autoptr (GFileInputStream) stream = g_file_read (file, cancellable, error);
  gsize size;

  while (stream != NULL && (size = prepare_read (contents, error)) > 0)
    {
      gssize count = g_input_stream_read (
          G_INPUT_STREAM (stream), contents->data + contents->length, size, cancellable, error);

      if (count <= 0)
        return count == 0 && return_contents (contents);

      contents->length += count;
    }

  return FALSE;
}

static gboolean
load_file (gpointer data, GError **error)
{
  const Load *load = data;
  g_autofree char *path = weft_file_dup_local_path (load->file);
  g_auto (Contents) contents = { load };

  return path != NULL ? load_local (&contents, path, error)
                      : load_other (&contents, load->file, error);
}

static void
load_free (gpointer data)
{
  Load *load = data;

  g_object_unref (load->file);
  g_free (load);
}

gboolean
weft_fail_file (
    GError **error, GIOErrorEnum code, const char *action, const char *path, const char *reason)
{
  g_autofree char *name = g_filename_display_name (path);

  /* Translators: an action such as “Cannot read”, the name of a file, and the reason. */
  g_set_error (error, G_IO_ERROR, code, _ ("%s “%s”: %s"), action, name, reason);

  return FALSE;
}

gboolean
weft_fail_path (GError **error, const char *action, const char *path)
{
  int code = errno;

  return weft_fail_file (error, g_io_error_from_errno (code), action, path, g_strerror (code));
}

/**
 * weft_file_load_limited_future:
 * @file: a file
 * @limit: the most bytes to accept
 *
 * Like [func@Weft.file_load_future], but fails with `WEFT_ERROR_TOO_LARGE` as soon
 * as the file is seen to be larger than @limit.
 *
 * Returns: (transfer full): a future for the contents, as `GBytes`
 */
WeftFuture *
weft_file_load_limited_future (GFile *file, gsize limit)
{
  Load *load;

  g_return_val_if_fail (G_IS_FILE (file), NULL);

  load = g_new (Load, 1);
  load->file = g_object_ref (file);
  load->limit = MIN (limit, G_MAXSSIZE);

  return weft_run_in_executor_at (weft_file_get_reader (file), load_file, load, load_free,
                                  "weft_file_load", NULL);
}

/**
 * weft_file_load_future:
 * @file: a file
 *
 * Reads a whole file on another thread. A NUL follows the contents, and is not
 * counted in their size. The errors are those of `g_file_load_bytes()`, and
 * `WEFT_ERROR_TOO_LARGE` if there is not enough memory.
 *
 * Any thread may call it. Cancelling stops the reading and closes the file.
 *
 * Returns: (transfer full): a future for the contents, as `GBytes`
 */
WeftFuture *
weft_file_load_future (GFile *file)
{
  return weft_file_load_limited_future (file, G_MAXSIZE);
}

/**
 * weft_file_load_limited: (skip)
 * @file: a file
 * @limit: the most bytes to accept
 * @error: return location for an error
 *
 * Awaits [func@Weft.file_load_limited_future]. Only a task may call it.
 *
 * Returns: (transfer full): the contents, or `NULL` on failure
 */
GBytes *
weft_file_load_limited (GFile *file, gsize limit, GError **error)
{
  GValue contents = G_VALUE_INIT;

  g_return_val_if_fail (G_IS_FILE (file), NULL);

  if (!weft_checkpoint (error) ||
      !weft_await_take (weft_file_load_limited_future (file, limit), &contents, error))
    return NULL;

  /* The value's reference becomes the caller's. */
  return g_value_get_boxed (&contents);
}

/**
 * weft_file_load: (skip)
 * @file: a file
 * @error: return location for an error
 *
 * Awaits [func@Weft.file_load_future]. Only a task may call it.
 *
 * Returns: (transfer full): the contents, or `NULL` on failure
 */
GBytes *
weft_file_load (GFile *file, GError **error)
{
  return weft_file_load_limited (file, G_MAXSIZE, error);
}
