/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads up to a delimiter. */

#include <string.h>

#include "weft-stream-private.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BYTE_ORDER_MARK_SIZE 3

typedef struct
{
  WeftPortOperation operation;
  guint8 delimiter;
  gboolean as_text;
  gsize searched;  /* so that a line which comes in many pieces is still searched once */
  gpointer result; /* a string or a GBytes */
} LineRead;

/* Most lines are ASCII, which can be told eight bytes at a time. */
static gboolean
is_text (const char *data, gsize size)
{
  const guint64 ones = G_GUINT64_CONSTANT (0x0101010101010101);
  gsize i = 0;

  for (guint64 word; i + sizeof word <= size; i += sizeof word)
    {
      memcpy (&word, data + i, sizeof word);

      /* A NUL, less one, has its top bit set too. */
      if (((word | (word - ones)) & (ones << 7)) != 0)
        break;
    }

  return g_utf8_validate_len (data + i, size - i, NULL);
}

/* Leaves out of the buffer's first @size bytes what is not part of a line's text. Until the line is
 * @whole, what may yet turn out to be a byte order mark is left out too. */
static const char *
trim_line (WeftBuffer *buffer, gsize *size, gboolean whole)
{
  const char *text = (const char *) weft_buffer_peek (buffer);
  gsize mark = whole ? BYTE_ORDER_MARK_SIZE : MIN (*size, BYTE_ORDER_MARK_SIZE);

  if (buffer->position == 0 && *size >= mark && memcmp (text, BYTE_ORDER_MARK, mark) == 0)
    {
      text += mark;
      *size -= mark;
    }

  if (*size > 0 && text[*size - 1] == '\r')
    (*size)--;

  return text;
}

static char *
copy_text (WeftStream *stream, const char *text, gsize size, GError **error)
{
  char *copy;

  if (G_LIKELY (is_text (text, size)))
    {
      copy = memcpy (g_malloc (size + 1), text, size);
      copy[size] = '\0';
      return copy;
    }

  if (stream->replace_invalid)
    return g_utf8_make_valid (text, size);

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                       _ ("The line is not UTF-8 text"));
  return NULL;
}

static gboolean
check_limit (LineRead *read, gsize size)
{
  guint limit = WEFT_STREAM (read->operation.port->owner)->line_limit;

  return G_LIKELY (size <= limit) ||
         weft_fail (&read->operation.error, WEFT_ERROR_TOO_LARGE,
                    _ ("The line is longer than the limit of %u bytes"), limit);
}

/* Hands out the buffer's first @size bytes, and the delimiter that follows unless the stream ends. */
static void
take_line (LineRead *read, gsize size, gboolean delimited)
{
  WeftPort *port = read->operation.port;
  gsize consumed = size + (delimited ? 1 : 0);
  const char *text;

  if (!read->as_text)
    {
      if (check_limit (read, size))
        read->result = weft_buffer_take_bytes (&port->buffer, consumed);
      return;
    }

  text = trim_line (&port->buffer, &size, TRUE);
  if (!check_limit (read, size))
    return;

  /* Nothing after the last line's end, or nothing but a byte order mark, is not a line. */
  if (delimited || size > 0)
    read->result = copy_text (WEFT_STREAM (port->owner), text, size, &read->operation.error);
  if (read->operation.error == NULL)
    weft_buffer_skip (&port->buffer, consumed);
}

static gboolean
step_line (WeftPortOperation *operation)
{
  LineRead *read = (LineRead *) operation;
  WeftBuffer *buffer = &operation->port->buffer;
  const guint8 *data = weft_buffer_peek (buffer);
  const guint8 *end =
      memchr (data + read->searched, read->delimiter, buffer->length - read->searched);
  gsize size = buffer->length;
  gssize count;

  if (end != NULL)
    {
      take_line (read, end - data, TRUE);
      return TRUE;
    }

  read->searched = size;
  if (read->as_text)
    trim_line (buffer, &size, FALSE);
  if (!check_limit (read, size))
    return TRUE;

  count = weft_port_fill (operation->port, &operation->error);
  if (count == 0)
    take_line (read, buffer->length, FALSE);

  return count == 0 || count == WEFT_TRANSFER_FAILED;
}

static gboolean
line_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  LineRead *read = (LineRead *) waiter;

  if (!weft_port_finish (waiter, result, error))
    return FALSE;

  if (read->as_text)
    g_value_take_string (g_value_init (result, G_TYPE_STRING), read->result);
  else
    g_value_take_boxed (g_value_init (result, G_TYPE_BYTES), read->result);

  return TRUE;
}

static const WeftWaiterFuncs line_funcs = {
  .name = N_ ("a line"),
  .begin = weft_port_begin,
  .abort = weft_port_abort,
  .finish = line_finish,
  .clear = weft_port_release,
};

static gpointer
run_read (WeftStream *self, guint8 delimiter, gboolean as_text, GError **error)
{
  LineRead read = { { .port = &self->input, .step = step_line }, delimiter, as_text };

  weft_port_run (&read.operation, &line_funcs, error);
  return read.result;
}

static WeftFuture *
start_read (WeftStream *self, guint8 delimiter, gboolean as_text)
{
  LineRead read = { { .port = &self->input, .step = step_line }, delimiter, as_text };

  return weft_port_start (&read.operation, sizeof read, &line_funcs);
}

/**
 * weft_stream_read_line: (skip)
 * @self: a stream
 * @error: return location for an error
 *
 * The form of [method@Weft.Stream.read_line_future] that suspends the task. Call
 * it from a fiber. Cancellation loses no bytes.
 *
 * Returns: (transfer full) (nullable): the line; `NULL` on error, and with no
 *   error at the end of the stream
 */
char *
weft_stream_read_line (WeftStream *self, GError **error)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);

  return run_read (self, '\n', TRUE, error);
}

/**
 * weft_stream_read_line_future:
 * @self: a stream
 *
 * Reads a line of UTF-8 text, without the LF or CRLF that ends it. The last line
 * needs no end, and a byte order mark at the start of the stream is left out.
 *
 * The future fails with `WEFT_ERROR_TOO_LARGE` as soon as the line is longer than
 * [property@Weft.Stream:line-limit], and with `G_IO_ERROR_INVALID_DATA` if it is
 * not UTF-8 or has a NUL, unless [property@Weft.Stream:replace-invalid] is set.
 *
 * Call it on the stream's thread. A future that fails or ends as cancelled has
 * consumed nothing.
 *
 * Returns: (transfer full): a future for a string, which is `NULL` at the end of
 *   the stream
 */
WeftFuture *
weft_stream_read_line_future (WeftStream *self)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);

  return start_read (self, '\n', TRUE);
}

/**
 * weft_stream_read_until: (skip)
 * @self: a stream
 * @delimiter: the byte that ends a record
 * @error: return location for an error
 *
 * The form of [method@Weft.Stream.read_until_future] that suspends the task. Call
 * it from a fiber. Cancellation loses no bytes.
 *
 * Returns: (transfer full) (nullable): the record, or `NULL` on error
 */
GBytes *
weft_stream_read_until (WeftStream *self, guint8 delimiter, GError **error)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);

  return run_read (self, delimiter, FALSE, error);
}

/**
 * weft_stream_read_until_future:
 * @self: a stream
 * @delimiter: the byte that ends a record
 *
 * Reads bytes as they are, up to and with @delimiter. The last record may lack it.
 * The future fails with `WEFT_ERROR_TOO_LARGE` as soon as more than
 * [property@Weft.Stream:line-limit] bytes have come without the delimiter.
 *
 * Call it on the stream's thread. A future that fails or ends as cancelled has
 * consumed nothing.
 *
 * Returns: (transfer full): a future for a `GBytes`, which is empty at the end
 *   of the stream
 */
WeftFuture *
weft_stream_read_until_future (WeftStream *self, guint8 delimiter)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);

  return start_read (self, delimiter, FALSE);
}
