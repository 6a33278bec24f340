/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads by size. */

#include "weft-stream-private.h"

/* Smaller reads go through the buffer, so that one system call serves many. */
#define DIRECT_SIZE ((gsize) 16 * 1024)

typedef struct
{
  WeftPortOperation operation;
  guint8 *data; /* the caller's memory; NULL to get @bytes */
  gsize size;
  gsize done;
  GBytes *bytes;
} Read;

static gboolean
take_bytes (Read *read, gsize size)
{
  read->bytes = weft_buffer_take_bytes (&read->operation.port->buffer, size);
  return TRUE;
}

static gboolean
step_some (WeftPortOperation *operation)
{
  Read *read = (Read *) operation;
  WeftPort *port = operation->port;
  gssize count;

  if (read->data != NULL)
    {
      count = read->size > 0 ? weft_port_read (port, read->data, read->size, &operation->error) : 0;
      read->done = MAX (count, 0);
      return count != WEFT_TRANSFER_BLOCKED;
    }

  if (port->buffer.length == 0 && read->size > 0 &&
      (count = weft_port_fill (port, &operation->error)) < 0)
    return count == WEFT_TRANSFER_FAILED;

  return take_bytes (read, MIN (read->size, port->buffer.length));
}

static gboolean
step_exactly (WeftPortOperation *operation)
{
  Read *read = (Read *) operation;
  WeftPort *port = operation->port;
  gsize missing = read->size - read->done;
  gssize count;

  if (read->data == NULL && port->buffer.length >= read->size)
    return take_bytes (read, read->size);
  if (missing == 0)
    return TRUE;

  if (read->data == NULL || (port->buffer.length == 0 && missing < DIRECT_SIZE))
    count = weft_port_fill (port, &operation->error);
  else if ((count = weft_port_read (port, read->data + read->done, missing, &operation->error)) > 0)
    read->done += count;

  if (count == 0)
    g_set_error (&operation->error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                 _ ("The stream ended after %llu of %llu bytes"),
                 (unsigned long long) read->done + port->buffer.length,
                 (unsigned long long) read->size);

  return operation->error != NULL || read->done == read->size;
}

static void
undo_exactly (WeftPortOperation *operation)
{
  Read *read = (Read *) operation;

  weft_buffer_put_back (&operation->port->buffer, read->data, read->done);
}

static gboolean
step_all (WeftPortOperation *operation)
{
  Read *read = (Read *) operation;
  WeftPort *port = operation->port;
  gssize count;

  if (port->buffer.length > read->size)
    {
      g_autofree char *limit = g_format_size (read->size);

      weft_fail (&operation->error, WEFT_ERROR_TOO_LARGE,
                 _ ("The stream holds more than the limit of %s"), limit);
      return TRUE;
    }

  count = weft_port_fill (port, &operation->error);

  return count == 0 ? take_bytes (read, port->buffer.length) : count == WEFT_TRANSFER_FAILED;
}

static gboolean
read_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  Read *read = (Read *) waiter;

  if (read->bytes != NULL)
    g_value_take_boxed (g_value_init (result, G_TYPE_BYTES), g_steal_pointer (&read->bytes));

  return weft_port_finish (waiter, result, error);
}

static const WeftWaiterFuncs read_funcs = {
  .name = N_ ("a read"),
  .begin = weft_port_begin,
  .abort = weft_port_abort,
  .finish = read_finish,
  .clear = weft_port_release,
};

static WeftFuture *
start_read (WeftStream *self, gboolean (*step) (WeftPortOperation *), gsize size)
{
  Read read = { { .port = &self->input, .step = step }, .size = size };

  return weft_port_start (&read.operation, sizeof read, &read_funcs);
}

/**
 * weft_stream_read: (skip)
 * @self: a stream
 * @buffer: (array length=size) (element-type guint8): memory to read into
 * @size: the size of @buffer
 * @error: return location for an error
 *
 * Suspends the task until there are bytes to read, and reads up to @size of them.
 * Call it from a fiber. Cancellation loses no bytes.
 *
 * Returns: the number of bytes, 0 at the end of the stream, or -1 on error
 */
gssize
weft_stream_read (WeftStream *self, void *buffer, gsize size, GError **error)
{
  Read read = { { .step = step_some }, .data = buffer, .size = size };

  g_return_val_if_fail (WEFT_IS_STREAM (self), -1);
  g_return_val_if_fail (buffer != NULL, -1);

  read.operation.port = &self->input;
  return weft_port_run (&read.operation, &read_funcs, error) ? (gssize) read.done : -1;
}

/**
 * weft_stream_read_future:
 * @self: a stream
 * @size: the most bytes to give
 *
 * Waits until there are bytes to read, and reads up to @size of them. Call it on
 * the stream's thread. A future that ends as cancelled has consumed nothing.
 *
 * Returns: (transfer full): a future for a `GBytes`, which is empty at the end
 *   of the stream
 */
WeftFuture *
weft_stream_read_future (WeftStream *self, gsize size)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);

  return start_read (self, step_some, size);
}

/**
 * weft_stream_read_exactly: (skip)
 * @self: a stream
 * @buffer: (array length=size) (element-type guint8): memory to read into
 * @size: how many bytes to read
 * @error: return location for an error
 *
 * Suspends the task until @size bytes have been read. Fails with
 * `G_IO_ERROR_PARTIAL_INPUT` if the stream ends first. Call it from a fiber.
 * After a failure or cancellation, the next read gets the bytes that had come.
 *
 * Returns: `TRUE` if @buffer is filled
 */
gboolean
weft_stream_read_exactly (WeftStream *self, void *buffer, gsize size, GError **error)
{
  Read read = { { .step = step_exactly, .undo = undo_exactly }, .data = buffer, .size = size };

  g_return_val_if_fail (WEFT_IS_STREAM (self), FALSE);
  g_return_val_if_fail (buffer != NULL || size == 0, FALSE);

  read.operation.port = &self->input;
  return size == 0 || weft_port_run (&read.operation, &read_funcs, error);
}

/**
 * weft_stream_read_exactly_future:
 * @self: a stream
 * @size: how many bytes to read
 *
 * Reads @size bytes, taking memory only as they arrive. The future fails with
 * `G_IO_ERROR_PARTIAL_INPUT` if the stream ends first. Call it on the stream's
 * thread. A future that fails or ends as cancelled has consumed nothing.
 *
 * Returns: (transfer full): a future for a `GBytes`
 */
WeftFuture *
weft_stream_read_exactly_future (WeftStream *self, gsize size)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);

  return start_read (self, step_exactly, size);
}

/**
 * weft_stream_read_all: (skip)
 * @self: a stream
 * @limit: the most bytes to accept
 * @error: return location for an error
 *
 * The form of [method@Weft.Stream.read_all_future] that suspends the task. Call
 * it from a fiber. Cancellation loses no bytes.
 *
 * Returns: (transfer full) (nullable): the bytes, or `NULL` on error
 */
GBytes *
weft_stream_read_all (WeftStream *self, gsize limit, GError **error)
{
  Read read = { { .step = step_all }, .size = limit };

  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);

  read.operation.port = &self->input;
  weft_port_run (&read.operation, &read_funcs, error);

  return read.bytes;
}

/**
 * weft_stream_read_all_future:
 * @self: a stream
 * @limit: the most bytes to accept
 *
 * Reads to the end of the stream. The future fails with `WEFT_ERROR_TOO_LARGE`
 * as soon as more than @limit bytes have come. Call it on the stream's thread. A
 * future that fails or ends as cancelled has consumed nothing.
 *
 * Returns: (transfer full): a future for a `GBytes`
 */
WeftFuture *
weft_stream_read_all_future (WeftStream *self, gsize limit)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);

  return start_read (self, step_all, limit);
}

/**
 * weft_stream_take_buffered:
 * @self: a stream with no read pending
 *
 * Takes the bytes that have been read from the GIO stream but not handed out,
 * such as those of a read that failed. Call it on the stream's thread.
 *
 * Returns: (transfer full): the bytes, which may be empty
 */
GBytes *
weft_stream_take_buffered (WeftStream *self)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);
  g_return_val_if_fail (weft_list_is_empty (&self->input.operations), NULL);

  return weft_buffer_take_bytes (&self->input.buffer, self->input.buffer.length);
}
