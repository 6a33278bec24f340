/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Writing and closing. */

#include <string.h>

#include "weft-call.h"
#include "weft-stream-private.h"

typedef struct
{
  WeftPortOperation operation;
  const guint8 *data;
  gsize size;
  gsize done;
  GBytes *bytes; /* holds @data for a future */
} Write;

static gboolean
step_write (WeftPortOperation *operation)
{
  Write *write = (Write *) operation;
  gssize count;

  if (write->size == 0)
    return TRUE;

  count = weft_port_write (operation->port, write->data + write->done, write->size - write->done,
                           &operation->error);
  write->done += MAX (count, 0);

  return count == WEFT_TRANSFER_FAILED || write->done == write->size;
}

static void
write_clear (WeftWaiter *waiter)
{
  g_bytes_unref (((Write *) waiter)->bytes);
  weft_port_release (waiter);
}

static const WeftWaiterFuncs write_funcs = {
  .name = N_ ("a write"),
  .begin = weft_port_begin,
  .abort = weft_port_abort,
  .finish = weft_port_finish,
  .clear = write_clear,
};

/* Each step of closing is taken whatever became of the earlier ones; the first error is kept. */
static GError **
unless_set (GError **error)
{
  return *error == NULL ? error : NULL;
}

static gboolean
has_descriptor (WeftPort *port)
{
  return port->transport == WEFT_TRANSPORT_PIPE || port->transport == WEFT_TRANSPORT_SOCKET;
}

/* Closing a pipe or a socket does not block, and GIO would do it on a thread. */
static void
close_input (WeftPort *port, GError **error)
{
  GInputStream *stream = G_INPUT_STREAM (port->stream);
  g_auto (WeftCall) call = WEFT_CALL_INIT;

  if (has_descriptor (port))
    {
      g_input_stream_close (stream, NULL, error);
    }
  else if (stream != NULL)
    {
      g_input_stream_close_async (stream, G_PRIORITY_DEFAULT, WEFT_ASYNC (&call));
      g_input_stream_close_finish (stream, weft_call_wait (&call), error);
    }
}

static void
close_output (WeftPort *port, GError **error)
{
  GOutputStream *stream = G_OUTPUT_STREAM (port->stream);
  g_auto (WeftCall) call = WEFT_CALL_INIT;

  if (has_descriptor (port))
    {
      g_output_stream_close (stream, NULL, error);
    }
  else if (stream != NULL)
    {
      g_output_stream_close_async (stream, G_PRIORITY_DEFAULT, WEFT_ASYNC (&call));
      g_output_stream_close_finish (stream, weft_call_wait (&call), error);
    }
}

static void
close_connection (WeftStream *self, GError **error)
{
  g_auto (WeftCall) call = WEFT_CALL_INIT;

  /* A graceful disconnect waits for the peer. */
  if (G_IS_SOCKET_CONNECTION (self->connection) && has_descriptor (&self->input) &&
      !(G_IS_TCP_CONNECTION (self->connection) &&
        g_tcp_connection_get_graceful_disconnect (G_TCP_CONNECTION (self->connection))))
    {
      g_io_stream_close (self->connection, NULL, error);
      return;
    }

  g_io_stream_close_async (self->connection, G_PRIORITY_DEFAULT, WEFT_ASYNC (&call));
  g_io_stream_close_finish (self->connection, weft_call_wait (&call), error);
}

static gboolean
run_close_output (gpointer self, GError **error)
{
  return weft_stream_close_output (self, error);
}

static gboolean
run_close (gpointer self, GError **error)
{
  return weft_stream_close (self, error);
}

/**
 * weft_stream_write_all: (skip)
 * @self: a stream
 * @buffer: (array length=size) (element-type guint8): the bytes
 * @size: how many there are
 * @written: (out) (optional): return location for how many were written, which
 *   is fewer only on error
 * @error: return location for an error
 *
 * The form of [method@Weft.Stream.write_all_future] that suspends the task. Call
 * it from a fiber. Cancellation may leave a part written.
 *
 * Returns: `TRUE` if everything was written
 */
gboolean
weft_stream_write_all (
    WeftStream *self, const void *buffer, gsize size, gsize *written, GError **error)
{
  Write write = { { .step = step_write }, .data = buffer, .size = size };
  gboolean ok;

  g_return_val_if_fail (WEFT_IS_STREAM (self), FALSE);
  g_return_val_if_fail (buffer != NULL || size == 0, FALSE);

  write.operation.port = &self->output;
  ok = weft_port_run (&write.operation, &write_funcs, error);
  if (written != NULL)
    *written = write.done;

  return ok;
}

/**
 * weft_stream_write_all_future:
 * @self: a stream
 * @bytes: the bytes
 *
 * Writes all of @bytes, after the writes that were asked for before. Writing to a
 * pipe or socket whose reader has left fails with `G_IO_ERROR_BROKEN_PIPE`, and
 * raises no `SIGPIPE`.
 *
 * Call it on the stream's thread. Cancellation may leave a part written. On a
 * stream that is neither a socket nor a pipe, how large a part can be unknown;
 * later writes then fail with `WEFT_ERROR_INVALID_STATE`.
 *
 * Returns: (transfer full): a future with no value
 */
WeftFuture *
weft_stream_write_all_future (WeftStream *self, GBytes *bytes)
{
  Write write = { { .step = step_write } };

  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);
  g_return_val_if_fail (bytes != NULL, NULL);

  write.operation.port = &self->output;
  write.bytes = g_bytes_ref (bytes);
  write.data = g_bytes_get_data (bytes, &write.size);

  return weft_port_start (&write.operation, sizeof write, &write_funcs);
}

/**
 * weft_stream_write_string: (skip)
 * @self: a stream
 * @text: the text, which is written without its NUL
 * @error: return location for an error
 *
 * [method@Weft.Stream.write_all] for a string. Call it from a fiber.
 * Cancellation may leave a part written.
 *
 * Returns: `TRUE` if everything was written
 */
gboolean
weft_stream_write_string (WeftStream *self, const char *text, GError **error)
{
  g_return_val_if_fail (text != NULL, FALSE);

  return weft_stream_write_all (self, text, strlen (text), NULL, error);
}

/**
 * weft_stream_write_string_future:
 * @self: a stream
 * @text: the text, which is written without its NUL
 *
 * [method@Weft.Stream.write_all_future] for a string. Call it on the stream's
 * thread. Cancellation may leave a part written.
 *
 * Returns: (transfer full): a future with no value
 */
WeftFuture *
weft_stream_write_string_future (WeftStream *self, const char *text)
{
  g_autoptr (GBytes) bytes = NULL;

  g_return_val_if_fail (text != NULL, NULL);

  bytes = g_bytes_new (text, strlen (text));
  return weft_stream_write_all_future (self, bytes);
}

/**
 * weft_stream_close_output: (skip)
 * @self: a stream
 * @error: return location for an error
 *
 * The form of [method@Weft.Stream.close_output_future] that suspends the task.
 * Call it from a fiber. A cancelled task still closes the output.
 *
 * Returns: `TRUE` on success
 */
gboolean
weft_stream_close_output (WeftStream *self, GError **error)
{
  g_autoptr (WeftStream) held = NULL;
  GError *failure = NULL;
  gboolean was_closed;

  g_return_val_if_fail (WEFT_IS_STREAM (self), FALSE);

  if (weft_fiber_get_task (error) == NULL)
    return FALSE;

  held = g_object_ref (self);
  weft_port_drain (&held->output, &failure);
  was_closed = self->output.closed;

  if (weft_port_shut (&self->output, unless_set (&failure)) && !was_closed)
    {
      close_output (&self->output, unless_set (&failure));

      /* Closing a socket's stream does nothing to the socket. */
      if (self->output.socket != NULL)
        g_socket_shutdown (self->output.socket, FALSE, TRUE, unless_set (&failure));
    }

  return weft_pass_error (&failure, error);
}

/**
 * weft_stream_close_output_future:
 * @self: a stream
 *
 * Waits for the pending writes and closes the output, so that the other side
 * reads the end of the stream. Reading goes on.
 *
 * Call it on the stream's thread. Cancellation fails the writes that are left,
 * and the output is closed all the same.
 *
 * Returns: (transfer full): a future with no value
 */
WeftFuture *
weft_stream_close_output_future (WeftStream *self)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);

  return WEFT_FUTURE (weft_spawn_eager (run_close_output, g_object_ref (self), g_object_unref));
}

/**
 * weft_stream_close: (skip)
 * @self: a stream
 * @error: return location for an error
 *
 * The form of [method@Weft.Stream.close_future] that suspends the task. Call it
 * from a fiber. A cancelled task still closes the stream.
 *
 * Returns: `TRUE` on success
 */
gboolean
weft_stream_close (WeftStream *self, GError **error)
{
  g_autoptr (WeftStream) held = NULL;
  GError *failure = NULL;

  g_return_val_if_fail (WEFT_IS_STREAM (self), FALSE);

  if (weft_fiber_get_task (error) == NULL)
    return FALSE;

  held = g_object_ref (self);
  weft_port_drain (&held->output, &failure);

  if (!weft_port_shut (&self->output, unless_set (&failure)) ||
      !weft_port_shut (&self->input, unless_set (&failure)) || self->closing)
    return weft_pass_error (&failure, error);

  self->closing = TRUE;
  if (self->connection != NULL)
    {
      close_connection (self, unless_set (&failure));
    }
  else
    {
      close_output (&self->output, unless_set (&failure));
      close_input (&self->input, unless_set (&failure));
    }

  return weft_pass_error (&failure, error);
}

/**
 * weft_stream_close_future:
 * @self: a stream
 *
 * Waits for the pending writes and closes the GIO streams. Reads that the buffer
 * cannot serve fail with `G_IO_ERROR_CLOSED`, pending ones too. Closing again
 * does nothing.
 *
 * Call it on the stream's thread. Cancellation fails the writes that are left,
 * and the stream is closed all the same.
 *
 * Returns: (transfer full): a future with no value
 */
WeftFuture *
weft_stream_close_future (WeftStream *self)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);

  return WEFT_FUTURE (weft_spawn_eager (run_close, g_object_ref (self), g_object_unref));
}
