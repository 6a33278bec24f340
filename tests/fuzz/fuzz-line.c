/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sends the input down a pipe in pieces, reads it with cancellations in between, and compares each
 * outcome with what a plain search of the whole input gives. The first bytes are the settings. */

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <unistd.h>
#include <weft.h>

#include "fuzz.h"

#define HEADER_SIZE 4

typedef struct
{
  WeftStream *stream;
  int fd; /* the pipe's other end; -1 once everything is sent */
  const char *data;
  gsize size;
  gsize sent;
  gsize consumed;
  guint32 dice;
  guint largest_piece;
  guint8 delimiter;
} Run;

static guint
roll (Run *run, guint sides)
{
  run->dice = run->dice * 1664525 + 1013904223;
  return (run->dice >> 16) % sides;
}

static void
send_piece (Run *run)
{
  gsize size = 1 + roll (run, run->largest_piece);

  /* A read that is still pending after the end of the input would hang. */
  g_assert_cmpint (run->fd, >=, 0);

  size = MIN (size, run->size - run->sent);
  if (size == 0)
    {
      close (g_steal_fd (&run->fd));
      return;
    }

  g_assert_cmpint (write (run->fd, run->data + run->sent, size), ==, size);
  run->sent += size;
}

static WeftFuture *
start_line (Run *run)
{
  return weft_stream_read_line_future (run->stream);
}

static WeftFuture *
start_record (Run *run)
{
  return weft_stream_read_until_future (run->stream, run->delimiter);
}

static WeftFuture *
start_byte (Run *run)
{
  return weft_stream_read_exactly_future (run->stream, 1);
}

static WeftFuture *
complete (Run *run, WeftFuture *(*start) (Run *run))
{
  while (TRUE)
    {
      g_autoptr (WeftFuture) future = start (run);

      weft_future_mark_observed (future);
      weft_loop_run_until_idle (weft_loop_get_current ());

      while (!weft_future_is_done (future))
        {
          send_piece (run);
          if (roll (run, 4) == 0)
            weft_future_cancel (future);
          weft_loop_run_until_idle (weft_loop_get_current ());
        }

      if (!weft_future_is_cancelled (future))
        return g_steal_pointer (&future);
    }
}

static void
expect_bytes (Run *run, WeftFuture *future, gsize size)
{
  GBytes *bytes = weft_future_get_bytes (future, NULL);

  g_assert_nonnull (bytes);
  g_assert_cmpmem (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
                   run->data + run->consumed, size);
  run->consumed += size;
}

/* A failure consumes nothing, so the next byte is still the first of what failed. */
static void
expect_failure (Run *run, WeftFuture *future, GQuark domain, int code)
{
  g_autoptr (WeftFuture) next = complete (run, start_byte);

  g_assert_error (weft_future_get_error (future), domain, code);
  expect_bytes (run, next, 1);
}

/* The size of what comes before the delimiter, and in @whole the size with it. */
static gsize
measure (Run *run, guint8 delimiter, gsize *whole)
{
  gsize size = 0;

  while (run->consumed + size < run->size && (guint8) run->data[run->consumed + size] != delimiter)
    size++;

  *whole = MIN (size + 1, run->size - run->consumed);
  return size;
}

static void
check_record (Run *run)
{
  g_autoptr (WeftFuture) future = complete (run, start_record);
  gsize whole;

  if (measure (run, run->delimiter, &whole) > weft_stream_get_line_limit (run->stream))
    expect_failure (run, future, WEFT_ERROR, WEFT_ERROR_TOO_LARGE);
  else
    expect_bytes (run, future, whole);
}

static void
check_line (Run *run)
{
  g_autoptr (WeftFuture) future = complete (run, start_line);
  gsize whole;
  gsize size = measure (run, '\n', &whole);
  g_autoptr (GString) line = g_string_new_len (run->data + run->consumed, size);
  g_autofree char *expected = NULL;

  if (run->consumed == 0 && g_str_has_prefix (line->str, "\xef\xbb\xbf"))
    g_string_erase (line, 0, 3);
  if (line->len > 0 && line->str[line->len - 1] == '\r')
    g_string_truncate (line, line->len - 1);

  if (line->len > weft_stream_get_line_limit (run->stream))
    {
      expect_failure (run, future, WEFT_ERROR, WEFT_ERROR_TOO_LARGE);
      return;
    }

  if (!weft_stream_get_replace_invalid (run->stream) &&
      !g_utf8_validate_len (line->str, line->len, NULL))
    {
      expect_failure (run, future, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
      return;
    }

  if (line->len > 0 || whole > size)
    expected = g_utf8_make_valid (line->str, line->len);

  g_assert_no_error (weft_future_get_error (future));
  g_assert_cmpstr (weft_future_get_string (future, NULL), ==, expected);
  run->consumed += whole;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autoptr (GInputStream) input = NULL;
  g_autoptr (WeftStream) stream = NULL;
  int fds[2];
  Run run;

  if (size < HEADER_SIZE)
    return 0;

  g_assert_no_errno (pipe2 (fds, O_NONBLOCK));
  input = g_unix_input_stream_new (fds[0], TRUE);
  stream = weft_stream_new_for_streams (input, NULL);
  weft_stream_set_line_limit (stream, data[0] < 64 ? data[0] : data[0] * data[0]);
  weft_stream_set_replace_invalid (stream, data[1] & 1);

  run = (Run){
    .stream = stream,
    .fd = fds[1],
    .data = (const char *) data + HEADER_SIZE,
    .size = size - HEADER_SIZE,
    .dice = data[2],
    .largest_piece = 1U << (data[1] >> 1) % 13,
    .delimiter = data[3],
  };

  while (run.consumed < run.size)
    (roll (&run, 4) == 0 ? check_record : check_line) (&run);

  check_line (&run);
  g_assert_cmpint (run.fd, ==, -1);

  return 0;
}
