/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What holds for every kind of stream, tried on each. */

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>

#include "io-support.h"

#define LARGE ((gsize) 3 * 1024 * 1024)

static WeftStream *reader;
static WeftStream *writer;

static void
open_socket (guint timeout)
{
  g_autoptr (GSocket) one = NULL;
  g_autoptr (GSocket) other = NULL;

  io_open_sockets (&one, &other);
  g_socket_set_timeout (one, timeout);
  g_socket_set_timeout (other, timeout);
  reader = io_wrap_socket (one);
  writer = io_wrap_socket (other);
}

static void
open_pipe (int flags, gboolean filtered)
{
  g_autoptr (GInputStream) input = NULL;
  g_autoptr (GOutputStream) output = NULL;
  g_autoptr (GDataInputStream) input_filter = NULL;
  g_autoptr (GDataOutputStream) output_filter = NULL;
  int fds[2];

  g_assert_no_errno (pipe2 (fds, flags));
  input = g_unix_input_stream_new (fds[0], TRUE);
  output = g_unix_output_stream_new (fds[1], TRUE);

  /* GIO runs the calls of these filters on threads. */
  if (filtered)
    {
      input_filter = g_data_input_stream_new (input);
      output_filter = g_data_output_stream_new (output);
    }

  reader = weft_stream_new_for_streams (filtered ? G_INPUT_STREAM (input_filter) : input, NULL);
  writer = weft_stream_new_for_streams (NULL, filtered ? G_OUTPUT_STREAM (output_filter) : output);
}

static void
open_tls (void)
{
  g_autoptr (GTlsCertificate) certificate = io_load_certificate ();
  g_autoptr (GTlsDatabase) database = NULL;
  g_autoptr (GSocketConnectable) name = g_network_address_new ("localhost", 0);
  g_autoptr (GIOStream) server = NULL;
  g_autoptr (GIOStream) client = NULL;
  g_auto (WeftCall) serving = WEFT_CALL_INIT;
  g_auto (WeftCall) calling = WEFT_CALL_INIT;
  g_autoptr (GError) error = NULL;

  if (certificate == NULL)
    return;

  open_socket (0);
  database = io_load_database ();
  server = g_tls_server_connection_new (weft_stream_get_connection (reader), certificate, NULL);
  client = g_tls_client_connection_new (weft_stream_get_connection (writer), name, NULL);
  g_tls_connection_set_database (G_TLS_CONNECTION (server), database);
  g_tls_connection_set_database (G_TLS_CONNECTION (client), database);

  g_tls_connection_handshake_async (G_TLS_CONNECTION (server), 0, WEFT_ASYNC (&serving));
  g_tls_connection_handshake_async (G_TLS_CONNECTION (client), 0, WEFT_ASYNC (&calling));
  g_tls_connection_handshake_finish (G_TLS_CONNECTION (client), weft_call_wait (&calling), &error);
  g_assert_no_error (error);
  g_tls_connection_handshake_finish (G_TLS_CONNECTION (server), weft_call_wait (&serving), &error);
  g_assert_no_error (error);

  g_object_unref (reader);
  g_object_unref (writer);
  reader = weft_stream_new (server);
  writer = weft_stream_new (client);
}

static gboolean
is_kind (const char *kind)
{
  return g_str_has_prefix (g_test_get_path () + strlen ("/stream/"), kind);
}

static void
end_writing (void)
{
  g_autoptr (WeftFuture) future = weft_stream_close_output_future (writer);

  io_await (future);
}

static gboolean
is_closed (WeftStream *stream)
{
  if (weft_stream_get_connection (stream) != NULL)
    return g_io_stream_is_closed (weft_stream_get_connection (stream));
  if (weft_stream_get_input (stream) != NULL)
    return g_input_stream_is_closed (weft_stream_get_input (stream));

  return g_output_stream_is_closed (weft_stream_get_output (stream));
}

static GBytes *
await_bytes (WeftFuture *future)
{
  g_autoptr (WeftFuture) taken = future;

  io_await (taken);
  return g_bytes_ref (weft_future_get_bytes (taken, NULL));
}

static void
test_reads_what_is_there (void)
{
  char buffer[16];

  io_write (writer, "hello");
  io_write (writer, "");
  g_assert_cmpint (weft_stream_read (reader, buffer, 0, NULL), ==, 0);
  g_assert_cmpint (weft_stream_read (reader, buffer, 2, NULL), ==, 2);
  g_assert_cmpmem (buffer, 2, "he", 2);
  io_assert_bytes (await_bytes (weft_stream_read_future (reader, G_MAXSIZE)), "llo");

  end_writing ();
  g_assert_cmpint (weft_stream_read (reader, buffer, sizeof buffer, NULL), ==, 0);
  io_assert_bytes (await_bytes (weft_stream_read_future (reader, 1)), "");
}

static void
test_large_transfer (void)
{
  g_autoptr (GBytes) sent = io_random_bytes (LARGE);
  g_autoptr (WeftFuture) writing = weft_stream_write_all_future (writer, sent);
  g_autoptr (WeftFuture) closing = weft_stream_close_output_future (writer);
  g_autoptr (GByteArray) received = g_byte_array_set_size (g_byte_array_new (), LARGE / 3);
  g_autoptr (GBytes) middle = NULL;
  g_autoptr (GBytes) rest = NULL;

  g_assert_true (weft_stream_read_exactly (reader, received->data, 5, NULL));
  g_assert_true (weft_stream_read_exactly (reader, received->data + 5, received->len - 5, NULL));
  middle = await_bytes (weft_stream_read_exactly_future (reader, LARGE / 3));
  rest = await_bytes (weft_stream_read_all_future (reader, LARGE / 3));
  io_await (writing);
  io_await (closing);

  g_byte_array_append (received, g_bytes_get_data (middle, NULL), g_bytes_get_size (middle));
  g_byte_array_append (received, g_bytes_get_data (rest, NULL), g_bytes_get_size (rest));
  g_assert_cmpmem (received->data, received->len, g_bytes_get_data (sent, NULL), LARGE);
}

static void
test_operations_keep_their_order (void)
{
  g_autoptr (WeftFuture) first = weft_stream_read_line_future (reader);
  g_autoptr (WeftFuture) dropped = weft_stream_read_line_future (reader);
  WeftFuture *second = weft_stream_read_exactly_future (reader, 3);
  WeftFuture *third = weft_stream_read_until_future (reader, ';');
  g_autoptr (WeftFuture) writing = weft_stream_write_string_future (writer, "one\ntw");

  weft_future_cancel (dropped);
  io_write (writer, "othree;");

  io_assert_bytes (await_bytes (third), "three;");
  io_assert_bytes (await_bytes (second), "two");
  g_assert_cmpstr (weft_future_get_string (first, NULL), ==, "one");
  g_assert_true (weft_future_is_cancelled (dropped));
  g_assert_true (weft_future_is_done (writing));
}

static void
test_cancelled_read_loses_nothing (void)
{
  g_autoptr (GBytes) sent = io_random_bytes (40000);
  g_autofree guint8 *buffer = g_malloc (LARGE);
  g_autoptr (WeftFuture) writing = weft_stream_write_all_future (writer, sent);
  g_autoptr (GBytes) received = NULL;

  for (int form = 0; form < 3; form++)
    {
      g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
      g_autoptr (WeftFuture) future = NULL;
      g_autoptr (GError) error = NULL;

      weft_scope_enter_timeout (&scope, 10 * G_TIME_SPAN_MILLISECOND);
      if (form == 0)
        weft_stream_read_exactly (reader, buffer, LARGE, &error);
      else if (form == 1)
        weft_await ((future = weft_stream_read_exactly_future (reader, G_MAXSIZE)), &error);
      else
        g_assert_null (weft_stream_read_all (reader, LARGE, &error));

      weft_scope_leave (&scope, &error);
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
    }

  io_await (writing);
  end_writing ();
  received = weft_stream_read_all (reader, LARGE, NULL);
  g_assert_true (g_bytes_equal (received, sent));
}

static void
test_cancellation_races_with_data (void)
{
  for (int i = 0; i < 100; i++)
    {
      g_autofree char *line = g_strdup_printf ("%d", i);
      g_autoptr (WeftFuture) future = weft_stream_read_line_future (reader);

      io_write (writer, line);
      io_write (writer, "\n");
      if (g_test_rand_bit ())
        weft_sleep (g_test_rand_int_range (0, 300), NULL);
      weft_future_cancel (future);

      if (weft_await (future, NULL))
        g_assert_cmpstr (weft_future_get_string (future, NULL), ==, line);
      else
        io_assert_line (reader, line);
    }
}

/* After the first read has had to wait, data comes while nobody reads, and then with the end. */
static void
test_nothing_is_missed_between_reads (void)
{
  g_autoptr (WeftFuture) first = weft_stream_read_line_future (reader);
  g_autoptr (WeftFuture) last = NULL;
  gboolean prompt = g_str_has_prefix (g_test_get_path (), "/stream/socket/");
  WeftFuture *next;

  io_write (writer, "one\n");
  io_await (first);

  io_write (writer, "two\n");
  io_settle ();
  next = weft_stream_read_until_future (reader, '\n');
  g_assert_true (!prompt || weft_future_is_done (next));
  io_assert_bytes (await_bytes (next), "two\n");

  io_write (writer, "three\n");
  end_writing ();
  io_settle ();
  io_assert_line (reader, "three");
  last = weft_stream_read_line_future (reader);
  g_assert_true (!prompt || weft_future_is_done (last));
  io_await (last);
  g_assert_null (weft_future_get_string (last, NULL));
}

static void
test_early_end_keeps_the_bytes (void)
{
  g_autoptr (GError) error = NULL;
  char buffer[8];

  io_write (writer, "abc");
  end_writing ();

  g_assert_false (weft_stream_read_exactly (reader, buffer, sizeof buffer, &error));
  g_assert_nonnull (strstr (error->message, "3 of 8"));
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT);
  g_assert_null (weft_stream_read_all (reader, 2, &error));
  test_assert_error (error, WEFT_ERROR, WEFT_ERROR_TOO_LARGE);
  io_assert_bytes (weft_stream_take_buffered (reader), "abc");
}

static void
test_cancelled_write (void)
{
  g_autoptr (GBytes) sent = io_random_bytes (LARGE);
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (WeftFuture) reading = NULL;
  g_autoptr (GError) error = NULL;
  GBytes *received;
  gsize written;

  weft_scope_enter_timeout (&scope, 30 * G_TIME_SPAN_MILLISECOND);
  weft_stream_write_all (writer, g_bytes_get_data (sent, NULL), LARGE, &written, &error);
  weft_scope_leave (&scope, &error);
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  g_assert_cmpuint (written, <, LARGE);

  reading = weft_stream_read_all_future (reader, LARGE);
  if (!weft_stream_write_string (writer, "!", &error))
    {
      g_assert_true (is_kind ("tls") || is_kind ("threaded"));
      g_assert_error (error, WEFT_ERROR, WEFT_ERROR_INVALID_STATE);
      weft_future_cancel (reading);
      weft_await (reading, NULL);
      return;
    }

  end_writing ();
  io_await (reading);
  received = weft_future_get_bytes (reading, NULL);
  g_assert_cmpmem (g_bytes_get_data (received, NULL), g_bytes_get_size (received) - 1,
                   g_bytes_get_data (sent, NULL), written);
}

static void
test_close_ends_pending_reads (void)
{
  g_autoptr (WeftFuture) first = weft_stream_read_line_future (reader);
  g_autoptr (WeftFuture) second = weft_stream_read_future (reader, 1);
  g_autoptr (WeftFuture) closing = weft_stream_close_future (reader);

  weft_future_mark_observed (first);
  weft_future_mark_observed (second);
  io_await (closing);
  io_assert_fails (first, G_IO_ERROR, G_IO_ERROR_CLOSED);
  io_assert_fails (second, G_IO_ERROR, G_IO_ERROR_CLOSED);
  g_assert_true (is_closed (reader));
  g_assert_true (weft_stream_close (reader, NULL));
}

static void
test_dropping_frees_the_input (void)
{
  g_autoptr (GInputStream) input = g_object_ref (weft_stream_get_input (reader));
  g_autoptr (GIOStream) connection = NULL;
  WeftFuture *reading = weft_stream_read_line_future (reader);

  weft_future_cancel (reading);
  io_assert_fails (reading, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_object_unref (reading);
  g_set_object (&connection, weft_stream_get_connection (reader));
  g_assert_finalize_object (reader);

  while (g_input_stream_has_pending (input))
    io_settle ();

  reader =
      connection != NULL ? weft_stream_new (connection) : weft_stream_new_for_streams (input, NULL);
  io_write (writer, "anew\n");
  io_assert_line (reader, "anew");
}

static void
test_cancelled_close_still_closes (void)
{
  g_autoptr (GBytes) sent = io_random_bytes (LARGE);
  g_autoptr (WeftFuture) writing = weft_stream_write_all_future (writer, sent);
  g_autoptr (WeftFuture) closing = weft_stream_close_future (writer);

  weft_future_mark_observed (writing);
  io_settle ();
  g_assert_false (weft_future_is_done (closing));

  weft_future_cancel (closing);
  io_assert_fails (closing, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  io_assert_fails (writing, G_IO_ERROR, G_IO_ERROR_CLOSED);
  g_assert_true (is_closed (writer));
}

static void
test_reader_has_left (void)
{
  g_autoptr (GBytes) sent = io_random_bytes (LARGE);
  g_autoptr (WeftFuture) writing = NULL;
  g_autoptr (GError) error = NULL;

  /* GSocket has the process ignore the signal, which only GIO's own writes may rely on. */
  signal (SIGPIPE, is_kind ("threaded") ? SIG_IGN : SIG_DFL);
  writing = weft_stream_write_all_future (writer, sent);
  weft_future_mark_observed (writing);
  weft_stream_close (reader, NULL);

  g_assert_false (weft_await (writing, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
  signal (SIGPIPE, SIG_IGN);
}

static const struct
{
  const char *name;
  GTestFunc func;
} cases[] = {
  { "reads-what-is-there", test_reads_what_is_there },
  { "large-transfer-arrives-whole", test_large_transfer },
  { "operations-keep-their-order", test_operations_keep_their_order },
  { "cancelled-read-loses-nothing", test_cancelled_read_loses_nothing },
  { "cancellation-races-with-data", test_cancellation_races_with_data },
  { "nothing-is-missed-between-reads", test_nothing_is_missed_between_reads },
  { "early-end-keeps-the-bytes", test_early_end_keeps_the_bytes },
  { "cancelled-write-never-garbles-the-next", test_cancelled_write },
  { "close-ends-pending-reads", test_close_ends_pending_reads },
  { "dropping-frees-the-input", test_dropping_frees_the_input },
  { "cancelled-close-still-closes", test_cancelled_close_still_closes },
  { "reader-has-left", test_reader_has_left },
};

static void
run_case (void)
{
  if (is_kind ("tls"))
    open_tls ();
  else if (is_kind ("socket"))
    open_socket (is_kind ("socket-with-timeout") ? 100 : 0);
  else
    open_pipe (is_kind ("blocking-pipe") ? 0 : O_NONBLOCK, is_kind ("threaded"));

  if (reader == NULL)
    return;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      if (g_str_has_suffix (g_test_get_path (), cases[i].name))
        cases[i].func ();
    }

  weft_stream_close (reader, NULL);
  weft_stream_close (writer, NULL);
  g_clear_object (&reader);
  g_clear_object (&writer);
}

int
main (int argc, char **argv)
{
  const char *kinds[] = { "socket", "socket-with-timeout", "pipe", "blocking-pipe", "threaded",
                          "tls" };

  io_test_init (&argc, &argv);
  signal (SIGPIPE, SIG_IGN);

  for (guint kind = 0; kind < G_N_ELEMENTS (kinds); kind++)
    {
      for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
        {
          g_autofree char *path = g_strdup_printf ("/stream/%s/%s", kinds[kind], cases[i].name);

          test_add_task (path, WEFT_CLOCK_REAL, run_case);
        }
    }

  return g_test_run ();
}
