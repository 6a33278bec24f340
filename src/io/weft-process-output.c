/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-error-private.h"

#include <sys/wait.h>

#include "weft-process-private.h"

#define QUOTED_TAIL 1024 /* bytes of standard error in the message of a failure */

/**
 * WeftProcessOutput:
 *
 * How a [class@Weft.Process] ended, and what was collected from it. It does not
 * change, and any thread may use it.
 */
G_DEFINE_FINAL_TYPE (WeftProcessOutput, weft_process_output, G_TYPE_OBJECT)

static char *
dup_tail_as_text (GBytes *bytes, gsize limit)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  return size > 0 ? g_utf8_make_valid (data + size - MIN (size, limit), MIN (size, limit))
                  : g_strdup ("");
}

static void
weft_process_output_finalize (GObject *object)
{
  WeftProcessOutput *self = WEFT_PROCESS_OUTPUT (object);

  g_clear_pointer (&self->out, g_bytes_unref);
  g_clear_pointer (&self->err, g_bytes_unref);

  G_OBJECT_CLASS (weft_process_output_parent_class)->finalize (object);
}

static void
weft_process_output_class_init (WeftProcessOutputClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_process_output_finalize;
}

static void
weft_process_output_init (WeftProcessOutput *self)
{
}

WeftProcessOutput *
weft_process_output_new (GBytes *out, GBytes *err, int wait_status)
{
  WeftProcessOutput *self = g_object_new (WEFT_TYPE_PROCESS_OUTPUT, NULL);

  self->out = out;
  self->err = err;
  self->wait_status = wait_status;

  return self;
}

GError *
weft_process_output_check (WeftProcessOutput *self, const char *program)
{
  g_autofree char *name = g_filename_display_name (program);
  g_autofree char *tail = g_strstrip (dup_tail_as_text (self->err, QUOTED_TAIL));
  const char *separator = *tail != '\0' ? ": " : "";
  int status = weft_process_output_get_exit_status (self);
  int signum = weft_process_output_get_signal (self);

  if (status == 0)
    return NULL;

  if (signum == 0)
    return g_error_new (G_SPAWN_EXIT_ERROR, status, _ ("“%s” exited with status %d%s%s"), name,
                        status, separator, tail);

  return g_error_new (G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED,
                      _ ("“%s” was killed by signal %d (%s)%s%s"), name, signum,
                      g_strsignal (signum), separator, tail);
}

/**
 * weft_process_output_get_stdout:
 * @self: an output
 *
 * Gets what the child wrote to standard output, unless that was streamed. A NUL
 * follows it, and is not counted in its size.
 *
 * Returns: (transfer none): the bytes
 */
GBytes *
weft_process_output_get_stdout (WeftProcessOutput *self)
{
  g_return_val_if_fail (WEFT_IS_PROCESS_OUTPUT (self), NULL);

  return self->out;
}

/**
 * weft_process_output_get_stderr:
 * @self: an output
 *
 * Gets what the child wrote to standard error, unless that was streamed or merged.
 * A NUL follows it, and is not counted in its size.
 *
 * Returns: (transfer none): the bytes
 */
GBytes *
weft_process_output_get_stderr (WeftProcessOutput *self)
{
  g_return_val_if_fail (WEFT_IS_PROCESS_OUTPUT (self), NULL);

  return self->err;
}

/**
 * weft_process_output_dup_text:
 * @self: an output
 *
 * Gets standard output as text, with NULs and bytes that are not valid replaced.
 *
 * Returns: (transfer full): the text, in UTF-8
 */
char *
weft_process_output_dup_text (WeftProcessOutput *self)
{
  g_return_val_if_fail (WEFT_IS_PROCESS_OUTPUT (self), NULL);

  return dup_tail_as_text (self->out, G_MAXSSIZE);
}

/**
 * weft_process_output_get_exit_status:
 * @self: an output
 *
 * Gets the status that the child exited with.
 *
 * Returns: the status, or -1 if the child was killed or never ran
 */
int
weft_process_output_get_exit_status (WeftProcessOutput *self)
{
  g_return_val_if_fail (WEFT_IS_PROCESS_OUTPUT (self), -1);

  return self->wait_status >= 0 && WIFEXITED (self->wait_status) ? WEXITSTATUS (self->wait_status)
                                                                 : -1;
}

/**
 * weft_process_output_get_signal:
 * @self: an output
 *
 * Gets the signal that killed the child.
 *
 * Returns: the signal's number, or 0 if there was none
 */
int
weft_process_output_get_signal (WeftProcessOutput *self)
{
  g_return_val_if_fail (WEFT_IS_PROCESS_OUTPUT (self), 0);

  return self->wait_status >= 0 && WIFSIGNALED (self->wait_status) ? WTERMSIG (self->wait_status)
                                                                   : 0;
}
