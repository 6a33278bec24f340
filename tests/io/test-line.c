/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "io-support.h"

#define BOM "\xef\xbb\xbf"

static WeftStream *
open_data (const char *data, gsize size)
{
  g_autoptr (GInputStream) input = g_memory_input_stream_new_from_data (data, size, NULL);

  return weft_stream_new_for_streams (input, NULL);
}

static WeftStream *
open_text (const char *text)
{
  return open_data (text, strlen (text));
}

static void
assert_line_fails (WeftStream *stream, GQuark domain, int code)
{
  g_autoptr (WeftFuture) future = weft_stream_read_line_future (stream);

  io_assert_fails (future, domain, code);
}

static void
test_files_as_saved (void)
{
  const char *texts[] = { "é\n\nb\n", "é\n\nb", "é\r\n\r\nb\r\n", BOM "é\r\n\nb" };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autoptr (GFileIOStream) io = NULL;
      g_autoptr (GFile) file = g_file_new_tmp (NULL, &io, NULL);
      g_autoptr (GFileInputStream) input = g_file_read (file, NULL, NULL);
      g_autoptr (WeftStream) saved = weft_stream_new (G_IO_STREAM (io));
      g_autoptr (WeftStream) stream = weft_stream_new_for_streams (G_INPUT_STREAM (input), NULL);

      io_write (saved, texts[i]);
      g_assert_true (weft_stream_close (saved, NULL));
      g_file_delete (file, NULL, NULL);

      io_assert_line (stream, "é");
      io_assert_line (stream, "");
      io_assert_line (stream, "b");
      io_assert_line (stream, NULL);
    }
}

static void
test_mark_only_at_start (void)
{
  g_autoptr (WeftStream) empty = open_text (BOM);
  g_autoptr (WeftStream) stream = open_text ("a\rb\n" BOM "c");
  g_autoptr (WeftFuture) end = NULL;

  io_assert_line (empty, NULL);
  io_assert_line (stream, "a\rb");
  io_assert_line (stream, BOM "c");

  end = weft_stream_read_line_future (stream);
  io_await (end);
  g_assert_cmpuint (weft_future_get_result_type (end), ==, G_TYPE_STRING);
  g_assert_null (weft_future_get_string (end, NULL));
}

static void
test_limit_is_exact (void)
{
  g_autoptr (WeftStream) stream = open_text (BOM "abcd\r\nabcde\nabcde;abcdef;");
  g_autoptr (GError) error = NULL;

  g_object_set (stream, "line-limit", 4, NULL);
  io_assert_line (stream, "abcd");
  assert_line_fails (stream, WEFT_ERROR, WEFT_ERROR_TOO_LARGE);

  weft_stream_set_line_limit (stream, 5);
  io_assert_line (stream, "abcde");
  io_assert_bytes (weft_stream_read_until (stream, ';', NULL), "abcde;");
  g_assert_null (weft_stream_read_until (stream, ';', &error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_TOO_LARGE);
}

static void
test_endless_line (void)
{
  g_autoptr (GFile) zeros = g_file_new_for_path ("/dev/zero");
  g_autoptr (GFileInputStream) input = g_file_read (zeros, NULL, NULL);
  g_autoptr (WeftStream) stream = weft_stream_new_for_streams (G_INPUT_STREAM (input), NULL);
  g_autoptr (GBytes) buffered = NULL;

  g_assert_cmpuint (weft_stream_get_line_limit (stream), ==, WEFT_DEFAULT_LINE_LIMIT);
  assert_line_fails (stream, WEFT_ERROR, WEFT_ERROR_TOO_LARGE);

  buffered = weft_stream_take_buffered (stream);
  g_assert_cmpuint (g_bytes_get_size (buffered), <=, WEFT_DEFAULT_LINE_LIMIT + 64 * 1024);
}

static void
test_bytes_that_are_not_text (void)
{
  static const char data[] = "caf\xe9 au lait\nlong enough\0with a NUL\n";
  g_autoptr (WeftStream) stream = open_data (data, sizeof data - 1);

  assert_line_fails (stream, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
  io_assert_bytes (weft_stream_read_until (stream, '\n', NULL), "caf\xe9 au lait\n");
  assert_line_fails (stream, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);

  g_object_set (stream, "replace-invalid", TRUE, NULL);
  g_assert_true (weft_stream_get_replace_invalid (stream));
  io_assert_line (stream, "long enough\uFFFDwith a NUL");
  io_assert_bytes (weft_stream_read_until (stream, '\n', NULL), "");
}

static void
test_ready_stream_lets_others_run (void)
{
  g_autofree char *text = g_strnfill ((gsize) 4 * 1024 * 1024, 'x');
  g_autoptr (WeftStream) stream = open_text (text);
  g_autoptr (WeftFuture) future = weft_stream_read_all_future (stream, G_MAXSIZE);
  int turns = 0;

  for (; !weft_future_is_done (future); turns++)
    weft_yield (NULL);

  g_assert_cmpint (turns, >, 1);
  io_assert_bytes (g_bytes_ref (weft_future_get_bytes (future, NULL)), text);
}

static void
test_missing_direction (void)
{
  g_autoptr (WeftStream) stream = open_text ("");
  g_autoptr (GInputStream) input = NULL;
  g_autoptr (GOutputStream) output = NULL;
  g_autoptr (GIOStream) connection = NULL;
  g_autoptr (GError) error = NULL;
  gboolean replace;
  guint limit;

  g_object_get (stream, "input", &input, "output", &output, "connection", &connection, "line-limit",
                &limit, "replace-invalid", &replace, NULL);
  g_assert_true (G_IS_MEMORY_INPUT_STREAM (input) && output == NULL && connection == NULL);

  weft_stream_write_string (stream, "x", &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED);
}

static void
test_full_disk (void)
{
  g_autoptr (GFile) full = g_file_new_for_path ("/dev/full");
  g_autoptr (GFileOutputStream) output = NULL;
  g_autoptr (WeftStream) stream = NULL;
  g_autoptr (GError) error = NULL;

  if (!g_file_query_exists (full, NULL))
    {
      g_test_skip ("There is no /dev/full");
      return;
    }

  output = g_file_append_to (full, G_FILE_CREATE_NONE, NULL, NULL);
  stream = weft_stream_new_for_streams (NULL, G_OUTPUT_STREAM (output));
  weft_stream_write_string (stream, "line\n", &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
}

static WeftFuture *interrupted;

static gpointer
cancel_and_grow (gpointer memory, gsize size)
{
  if (interrupted != NULL)
    weft_future_cancel (interrupted);

  return g_realloc (memory, size);
}

static void
test_cancelled_from_inside (void)
{
  g_autoptr (GOutputStream) output = g_memory_output_stream_new (NULL, 0, cancel_and_grow, g_free);
  g_autoptr (WeftStream) stream = weft_stream_new_for_streams (NULL, output);
  g_autoptr (GBytes) bytes = io_random_bytes ((gsize) 8 * 1024 * 1024);
  g_autoptr (WeftFuture) writing = weft_stream_write_all_future (stream, bytes);

  interrupted = writing;
  io_assert_fails (writing, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  interrupted = NULL;

  g_assert_cmpuint (g_memory_output_stream_get_data_size (G_MEMORY_OUTPUT_STREAM (output)), <,
                    g_bytes_get_size (bytes));
  io_write (stream, "more");
}

static void
test_outside_a_task (void)
{
  g_autoptr (WeftStream) stream = open_text ("line");
  g_autoptr (GError) error = NULL;

  g_assert_null (weft_stream_read_line (stream, &error));
  test_assert_error (error, WEFT_ERROR, WEFT_ERROR_NOT_IN_TASK);
  g_assert_false (weft_stream_close_output (stream, &error));
  test_assert_error (error, WEFT_ERROR, WEFT_ERROR_NOT_IN_TASK);
  g_assert_false (weft_stream_close (stream, &error));
  test_assert_error (error, WEFT_ERROR, WEFT_ERROR_NOT_IN_TASK);
  g_assert_false (g_input_stream_is_closed (weft_stream_get_input (stream)));
}

int
main (int argc, char **argv)
{
  io_test_init (&argc, &argv);

  test_add_task ("/line/files-as-users-save-them", WEFT_CLOCK_REAL, test_files_as_saved);
  test_add_task ("/line/byte-order-mark-counts-only-at-the-start", WEFT_CLOCK_REAL,
                 test_mark_only_at_start);
  test_add_task ("/line/limit-is-exact", WEFT_CLOCK_REAL, test_limit_is_exact);
  test_add_task ("/line/endless-line-is-refused", WEFT_CLOCK_REAL, test_endless_line);
  test_add_task ("/line/bytes-that-are-not-text", WEFT_CLOCK_REAL, test_bytes_that_are_not_text);
  test_add_task ("/line/ready-stream-lets-others-run", WEFT_CLOCK_MANUAL,
                 test_ready_stream_lets_others_run);
  test_add_task ("/line/missing-direction-fails", WEFT_CLOCK_REAL, test_missing_direction);
  test_add_task ("/line/full-disk-fails", WEFT_CLOCK_REAL, test_full_disk);
  test_add_task ("/line/cancelled-from-inside-the-stream", WEFT_CLOCK_REAL,
                 test_cancelled_from_inside);
  test_add ("/line/outside-a-task-fails", WEFT_CLOCK_REAL, test_outside_a_task);

  return g_test_run ();
}
