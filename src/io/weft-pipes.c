/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-pipes-private.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib-unix.h>
#include <sys/ioctl.h>

#define READ_SIZE 65536

static void
collector_close (WeftCollector *collector)
{
  weft_clear_handle (&collector->watch);
  weft_fd_clear (&collector->fd);
}

static gssize
collector_read (WeftCollector *collector)
{
  WeftPipes *self = collector->pipes;
  gsize length = collector->data->len;
  g_autofree char *limit = NULL;
  char buffer[READ_SIZE];
  gssize count = read (collector->fd, buffer, sizeof buffer);

  if (count > 0)
    g_string_append_len (collector->data, buffer,
                         MIN ((gsize) count, self->recipe->output_limit - length));

  if (count > 0 && collector->data->len < length + count)
    {
      limit = g_format_size (self->recipe->output_limit);
      self->fail (self->data,
                  g_error_new (WEFT_ERROR, WEFT_ERROR_TOO_LARGE,
                               _ ("The output of the process is past the limit of %s"), limit));
    }

  if (limit != NULL || count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
    collector_close (collector);

  return count;
}

static void
on_readable (int fd, GIOCondition ready, gpointer collector)
{
  collector_read (collector);
}

/* All that the child wrote is in the pipe by now. What comes later is some other process's, and
 * may never end. */
static GBytes *
collector_finish (WeftCollector *collector)
{
  gssize count = 1;
  int left = 0;

  if (collector->fd >= 0)
    ioctl (collector->fd, FIONREAD, &left);

  for (; left > 0 && count > 0 && collector->fd >= 0; left -= (int) count)
    count = collector_read (collector);

  collector_close (collector);

  return g_string_free_to_bytes (g_steal_pointer (&collector->data));
}

static void
close_child_fds (WeftPipes *self)
{
  for (int i = 0; i < WEFT_N_STANDARD_FDS; i++)
    weft_fd_clear (&self->child_fds[i]);
}

/* Makes the pipe for one of the child's standard descriptors, and gives the other end. */
static gboolean
open_pipe (WeftPipes *self, int target, int *ours)
{
  int theirs = target == STDIN_FILENO ? 0 : 1;
  int ends[2];

  if (pipe2 (ends, O_CLOEXEC) < 0)
    return FALSE;

  *ours = ends[1 - theirs];
  self->child_fds[target] = ends[theirs];
  g_unix_set_fd_nonblocking (*ours, TRUE, NULL);

  /* With a low number it would be overwritten while the child's are put in place. */
  if (ends[theirs] < WEFT_N_STANDARD_FDS)
    {
      self->child_fds[target] = fcntl (ends[theirs], F_DUPFD_CLOEXEC, WEFT_N_STANDARD_FDS);
      close (ends[theirs]);
    }

  return self->child_fds[target] >= 0;
}

/* Takes the descriptors that are not NULL. */
static WeftStream *
wrap (WeftFd *from, WeftFd *to)
{
  g_autoptr (GInputStream) input = NULL;
  g_autoptr (GOutputStream) output = NULL;

  if (from != NULL && *from >= 0)
    input = g_unix_input_stream_new (g_steal_fd (from), TRUE);

  if (to != NULL && *to >= 0)
    output = g_unix_output_stream_new (g_steal_fd (to), TRUE);

  return input != NULL || output != NULL ? weft_stream_new_for_streams (input, output) : NULL;
}

gboolean
weft_pipes_open (WeftPipes *self,
                 const WeftRecipe *recipe,
                 WeftPipesFailFunc fail,
                 gpointer data,
                 GError **error)
{
  gboolean streams_input = (recipe->flags & WEFT_COMMAND_STREAM_STDIN) != 0;
  WeftFd *out = &self->collectors[0].fd;
  WeftFd *err = &self->collectors[1].fd;

  *self = (WeftPipes){ recipe, fail, data, { -1, -1, -1 }, -1 };
  for (int i = 0; i < 2; i++)
    self->collectors[i] = (WeftCollector){ self, -1, NULL, g_string_new (NULL) };

  if (((streams_input || recipe->input != NULL) &&
       !open_pipe (self, STDIN_FILENO, &self->input_fd)) ||
      !open_pipe (self, STDOUT_FILENO, out) ||
      ((recipe->flags & WEFT_COMMAND_MERGE_STDERR) == 0 && !open_pipe (self, STDERR_FILENO, err)))
    return weft_fail_path (error, _ ("Cannot run"), recipe->argv[0]);

  self->stream = wrap ((recipe->flags & WEFT_COMMAND_STREAM_STDOUT) != 0 ? out : NULL,
                       streams_input ? &self->input_fd : NULL);
  self->stderr_stream = wrap ((recipe->flags & WEFT_COMMAND_STREAM_STDERR) != 0 ? err : NULL, NULL);

  return TRUE;
}

void
weft_pipes_start (WeftPipes *self, WeftLoop *loop)
{
  /* The write holds the last reference, so the input ends with it. */
  g_autoptr (WeftStream) feed = wrap (NULL, &self->input_fd);
  GError *error = NULL;

  close_child_fds (self);

  /* A child need not read all of its input, so how the write ends does not matter. */
  if (feed != NULL)
    {
      self->feeding = weft_stream_write_all_future (feed, self->recipe->input);
      weft_future_mark_observed (self->feeding);

      /* Were a closing loop to cancel it, a child that is spared would take a part for the whole. */
      weft_future_get_private (self->feeding)->scoped = TRUE;
    }

  for (WeftCollector *each = self->collectors; each < self->collectors + 2 && error == NULL; each++)
    if (each->fd >= 0)
      each->watch = weft_loop_watch_fd (loop, each->fd, G_IO_IN, on_readable, each, NULL, &error);

  if (error != NULL)
    self->fail (self->data, error);
}

WeftProcessOutput *
weft_pipes_finish (WeftPipes *self, int wait_status)
{
  GBytes *out = collector_finish (&self->collectors[0]);
  GBytes *err = collector_finish (&self->collectors[1]);

  if (self->feeding != NULL)
    weft_future_cancel (self->feeding);

  g_clear_object (&self->feeding);
  weft_fd_clear (&self->input_fd);
  close_child_fds (self);

  return weft_process_output_new (out, err, wait_status);
}
