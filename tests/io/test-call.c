/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gio/gunixinputstream.h>
#include <glib-unix.h>
#include <glib/gstdio.h>

#include "test-support.h"

#define MS G_TIME_SPAN_MILLISECOND

static GInputStream *
open_pipe (int *write_end)
{
  int fds[2];

  g_assert_true (g_unix_open_pipe (fds, FD_CLOEXEC, NULL));
  *write_end = fds[1];

  return g_unix_input_stream_new (fds[0], TRUE);
}

static gssize
read_within (GInputStream *stream, GTimeSpan timeout, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_auto (WeftCall) call = WEFT_CALL_INIT;
  char buffer[16];
  gssize length;

  weft_scope_enter_timeout (&scope, timeout);
  g_input_stream_read_async (stream, buffer, sizeof buffer, G_PRIORITY_DEFAULT, WEFT_ASYNC (&call));
  length = g_input_stream_read_finish (stream, weft_call_wait (&call), error);

  return weft_scope_leave (&scope, error) ? length : -1;
}

static void
test_serves_calls_in_turn (void)
{
  g_autofree char *folder = g_dir_make_tmp ("weft-call-XXXXXX", NULL);
  g_autofree char *path = g_build_filename (folder, "note", NULL);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_auto (WeftCall) call = WEFT_CALL_INIT;
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (GError) error = NULL;

  g_file_load_bytes_async (file, WEFT_ASYNC (&call));
  g_assert_null (g_file_load_bytes_finish (file, weft_call_wait (&call), NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);

  g_assert_true (g_file_set_contents (path, "text", -1, NULL));
  g_file_load_bytes_async (file, WEFT_ASYNC (&call));
  bytes = g_file_load_bytes_finish (file, weft_call_wait (&call), NULL, NULL);
  g_assert_cmpmem (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), "text", 4);

  g_assert_no_errno (unlink (path));
  g_assert_no_errno (rmdir (folder));
}

static void
test_cancelled_read_frees_stream (void)
{
  int write_end;
  g_autoptr (GInputStream) stream = open_pipe (&write_end);
  g_autoptr (GError) error = NULL;

  for (GTimeSpan timeout = 0; timeout <= MS; timeout += MS)
    {
      g_assert_cmpint (read_within (stream, timeout, &error), ==, -1);
      test_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
      g_assert_false (g_input_stream_has_pending (stream));
    }

  g_assert_cmpint (write (write_end, "abc", 3), ==, 3);
  g_assert_cmpint (read_within (stream, WEFT_FOREVER, NULL), ==, 3);
  close (write_end);
}

static void
test_early_return_outlives_call (void)
{
  int write_end;
  g_autoptr (GInputStream) stream = open_pipe (&write_end);

  {
    char buffer[16];
    g_auto (WeftCall) call = WEFT_CALL_INIT;

    g_input_stream_read_async (stream, buffer, sizeof buffer, G_PRIORITY_DEFAULT,
                               WEFT_ASYNC (&call));
    g_assert_true (g_input_stream_has_pending (stream));
  }

  g_assert_false (g_input_stream_has_pending (stream));
  close (write_end);
}

static void
test_outside_task_still_finishes (void)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data ("abc", 3, NULL);
  g_auto (WeftCall) call = WEFT_CALL_INIT;

  g_test_expect_message ("Weft", G_LOG_LEVEL_CRITICAL, "*outside a task*");
  g_input_stream_skip_async (stream, 2, G_PRIORITY_DEFAULT, WEFT_ASYNC (&call));
  g_assert_cmpint (g_input_stream_skip_finish (stream, weft_call_wait (&call), NULL), ==, 2);
  g_test_assert_expected_messages ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/call/serves-calls-in-turn", WEFT_CLOCK_REAL, test_serves_calls_in_turn);
  test_add_task ("/call/cancelled-read-frees-stream", WEFT_CLOCK_AUTO,
                 test_cancelled_read_frees_stream);
  test_add_task ("/call/early-return-outlives-call", WEFT_CLOCK_REAL,
                 test_early_return_outlives_call);
  test_add ("/call/outside-task-still-finishes", WEFT_CLOCK_REAL, test_outside_task_still_finishes);

  return g_test_run ();
}
