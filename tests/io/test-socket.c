/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gio/gunixsocketaddress.h>
#include <glib/gstdio.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "io-support.h"

typedef struct
{
  GSocket *listener;
  guint max_connections;
  int active;
} Server;

static GSocket *
get_socket (WeftStream *stream)
{
  return g_socket_connection_get_socket (G_SOCKET_CONNECTION (weft_stream_get_connection (stream)));
}

static gboolean
shout (WeftStream *stream, gpointer data, GError **error)
{
  Server *server = data;
  char *text;

  server->active++;
  while ((text = weft_stream_read_line (stream, error)) != NULL)
    {
      g_autofree char *line = text;
      g_autofree char *loud = g_strconcat (line, "!\n", NULL);

      if (g_str_equal (line, "fail") ? !test_fail ("asked to", error)
                                     : !weft_stream_write_string (stream, loud, error))
        break;
    }

  server->active--;
  return *error == NULL;
}

static gboolean
run_server (gpointer data, GError **error)
{
  Server *server = data;

  return weft_serve (server->listener, server->max_connections, shout, server, error);
}

static WeftFuture *
start_server (Server *server)
{
  return WEFT_FUTURE (weft_spawn (run_server, server, NULL));
}

static void
stop_server (WeftFuture *serving)
{
  weft_future_cancel (serving);
  io_assert_fails (serving, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
assert_served (WeftStream *client)
{
  io_write (client, "hey\n");
  io_assert_line (client, "hey!");
}

static void
test_connect_and_accept (void)
{
  g_autoptr (GSocket) listener = io_listen ();
  g_autoptr (GSocketAddress) address = g_socket_get_local_address (listener, NULL);
  g_autoptr (GSocketClient) client = g_socket_client_new ();
  g_autoptr (WeftFuture) accepted = weft_accept_future (listener);
  g_autoptr (WeftFuture) connected = weft_connect_future (G_SOCKET_CONNECTABLE (address), client);
  WeftStream *ends[2];

  io_await (accepted);
  io_await (connected);
  ends[0] = weft_future_get_object (accepted, NULL);
  ends[1] = weft_future_get_object (connected, NULL);

  /* The second half goes on after the first is closed. */
  for (int i = 0; i < 2; i++)
    {
      int no_delay = 0;

      g_socket_get_option (get_socket (ends[i]), IPPROTO_TCP, TCP_NODELAY, &no_delay, NULL);
      g_assert_cmpint (no_delay, !=, 0);

      io_write (ends[i], "word");
      g_assert_true (weft_stream_close_output (ends[i], NULL));
      io_assert_bytes (weft_stream_read_all (ends[1 - i], 4, NULL), "word");
    }
}

static void
test_unix_address (void)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "my söcket", NULL);
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  g_autoptr (GSocket) listener = weft_listen (address, NULL);
  g_autoptr (WeftStream) client = io_connect (listener);
  g_autoptr (WeftStream) served = weft_accept (listener, NULL);
  g_autoptr (WeftFuture) waiting = NULL;
  g_autoptr (GError) error = NULL;

  io_write (client, "local\n");
  io_assert_line (served, "local");

  /* With the backlog full, a connection waits for room. */
  g_assert_no_errno (listen (g_socket_get_fd (listener), 0));
  g_object_unref (io_connect (listener));
  waiting = weft_connect_future (G_SOCKET_CONNECTABLE (address), NULL);
  io_settle ();
  g_assert_false (weft_future_is_done (waiting));
  g_object_unref (weft_accept (listener, NULL));
  io_await (waiting);

  g_unlink (path);
  g_assert_null (weft_connect (G_SOCKET_CONNECTABLE (address), NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
  g_assert_nonnull (strstr (error->message, "cket: "));
  g_rmdir (folder);
}

static void
test_address_errors (void)
{
  g_autoptr (GSocket) listener = io_listen ();
  g_autoptr (GSocketAddress) address = g_socket_get_local_address (listener, NULL);
  g_autoptr (GSocketAddress) any_port = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocket) deaf = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GSocketAddress) deaf_address = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_null (weft_listen (address, &error));
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE);

  g_assert_true (g_socket_bind (deaf, any_port, FALSE, NULL));
  deaf_address = g_socket_get_local_address (deaf, NULL);
  g_assert_null (weft_connect (G_SOCKET_CONNECTABLE (deaf_address), NULL, &error));
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED);

  g_assert_false (weft_serve (deaf, 0, shout, NULL, &error));
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  g_socket_close (deaf, NULL);
  g_assert_false (weft_serve (deaf, 0, shout, NULL, &error));
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
}

static void
test_cancelled_accept (void)
{
  g_autoptr (GSocket) listener = io_listen ();
  g_autoptr (WeftFuture) waiting = weft_accept_future (listener);
  g_autoptr (WeftStream) client = NULL;
  g_autoptr (WeftStream) served = NULL;
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;

  io_settle ();
  stop_server (waiting);
  client = io_connect (listener);

  weft_scope_enter (&scope);
  weft_scope_cancel (&scope);
  g_assert_null (weft_accept (listener, &error));
  test_assert_cancelled (error);
  weft_scope_leave (&scope, NULL);

  served = weft_accept (listener, NULL);
  io_write (client, "kept\n");
  io_assert_line (served, "kept");
}

static void
test_closed_through_gio (void)
{
  g_autoptr (GSocket) listener = io_listen ();
  g_autoptr (WeftStream) client = io_connect (listener);
  g_autoptr (WeftFuture) reading = weft_stream_read_line_future (client);
  g_autoptr (WeftStream) successor = NULL;
  g_autoptr (GError) error = NULL;
  int fd = g_socket_get_fd (get_socket (client));

  g_io_stream_close (weft_stream_get_connection (client), NULL, NULL);
  successor = weft_accept (listener, NULL);
  g_assert_cmpint (g_socket_get_fd (get_socket (successor)), ==, fd);

  weft_stream_write_string (client, "astray", &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
  io_assert_fails (reading, G_IO_ERROR, G_IO_ERROR_CLOSED);
}

static void
test_read_stopped_short (void)
{
  g_autoptr (GSocket) listener = io_listen ();
  g_autoptr (WeftStream) client = io_connect (listener);
  g_autoptr (WeftStream) served = weft_accept (listener, NULL);
  g_autoptr (WeftFuture) line = weft_stream_read_line_future (served);

  /* A read stops at the urgent byte, which is not part of the stream. */
  g_assert_cmpint (send (g_socket_get_fd (get_socket (client)), "before!", 7, MSG_OOB), ==, 7);
  io_write (client, " after\n");

  io_await (line);
  g_assert_cmpstr (weft_future_get_string (line, NULL), ==, "before after");
}

static void
test_socket_timeout_holds (void)
{
  g_autoptr (GSocket) one = NULL;
  g_autoptr (GSocket) other = NULL;
  g_autoptr (WeftStream) stream = NULL;
  g_autoptr (GError) error = NULL;

  io_open_sockets (&one, &other);
  g_socket_set_timeout (one, 1);
  stream = io_wrap_socket (one);

  g_assert_null (weft_stream_read_line (stream, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
}

static gpointer
read_line_on_own_loop (gpointer stream)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (WeftFuture) future = NULL;
  g_autoptr (GError) error = NULL;
  char *line;

  g_main_context_push_thread_default (context);
  future = weft_stream_read_line_future (stream);
  weft_loop_run_until_complete (weft_loop_get_current (), future, &error);
  line = g_strdup (error != NULL ? error->message : weft_future_get_string (future, NULL));
  weft_loop_close (weft_loop_get_current (), G_TIME_SPAN_MINUTE, NULL);
  g_main_context_pop_thread_default (context);

  return line;
}

static void
test_moves_between_loops (void)
{
  g_autoptr (GSocket) listener = io_listen ();
  g_autoptr (WeftStream) client = io_connect (listener);
  g_autoptr (WeftStream) served = weft_accept (listener, NULL);
  g_autoptr (WeftFuture) first = weft_stream_read_line_future (served);
  g_autofree char *refusal = g_thread_join (g_thread_new ("reader", read_line_on_own_loop, served));
  g_autofree char *second = NULL;
  GThread *thread;

  g_assert_cmpstr (refusal, ==, "The stream is in use on another loop");
  io_write (client, "one\n");
  io_await (first);

  thread = g_thread_new ("reader", read_line_on_own_loop, served);
  io_settle ();
  io_write (client, "two\n");
  second = g_thread_join (thread);
  g_assert_cmpstr (second, ==, "two");

  io_write (client, "three\n");
  io_assert_line (served, "three");
}

static void
test_failure_spares_others (void)
{
  GPtrArray *reports = test_capture_reports ();
  g_autoptr (GSocket) listener = io_listen ();
  Server server = { listener };
  g_autoptr (WeftFuture) serving = start_server (&server);
  g_autoptr (WeftStream) good = io_connect (listener);
  g_autoptr (WeftStream) bad = io_connect (listener);

  io_write (bad, "fail\n");
  io_assert_line (bad, NULL);
  assert_served (good);

  stop_server (serving);
  g_assert_cmpint (server.active, ==, 0);
  io_assert_line (good, NULL);
  g_assert_cmpuint (reports->len, ==, 1);
  g_assert_cmpstr (reports->pdata[0], ==, "serve_connection: asked to");
}

static void
test_connection_limit (void)
{
  g_autoptr (GSocket) listener = io_listen ();
  Server server = { listener, 1 };
  g_autoptr (WeftFuture) serving = start_server (&server);
  g_autoptr (WeftStream) first = io_connect (listener);
  g_autoptr (WeftStream) second = io_connect (listener);

  assert_served (first);
  io_settle ();
  g_assert_cmpint (server.active, ==, 1);

  g_assert_true (weft_stream_close (first, NULL));
  assert_served (second);
  stop_server (serving);
}

static void
test_closing_listener_is_gentle (void)
{
  g_autoptr (GSocket) listener = io_listen ();
  Server server = { listener };
  g_autoptr (WeftFuture) serving = start_server (&server);
  g_autoptr (WeftStream) client = io_connect (listener);

  assert_served (client);
  g_socket_close (listener, NULL);
  weft_sleep (250 * G_TIME_SPAN_MILLISECOND, NULL);
  assert_served (client);
  g_assert_false (weft_future_is_done (serving));

  g_assert_true (weft_stream_close (client, NULL));
  io_await (serving);
}

static void
test_out_of_descriptors (void)
{
  GPtrArray *reports = test_capture_reports ();
  g_autoptr (GSocket) listener = io_listen ();
  g_autoptr (GSocketAddress) address = g_socket_get_local_address (listener, NULL);
  g_autoptr (WeftStream) client = io_connect (listener);
  g_autoptr (WeftStream) spare = io_connect (listener);
  g_autoptr (WeftFuture) serving = NULL;
  g_autoptr (GError) error = NULL;
  Server server = { listener };

  io_exhaust_descriptors ();
  g_assert_null (weft_accept (listener, &error));
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_TOO_MANY_OPEN_FILES);
  g_assert_null (weft_connect (G_SOCKET_CONNECTABLE (address), NULL, &error));
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_TOO_MANY_OPEN_FILES);

  serving = start_server (&server);
  while (reports->len == 0)
    io_settle ();
  weft_sleep (250 * G_TIME_SPAN_MILLISECOND, NULL);
  io_restore_descriptors ();

  /* Valgrind enforces the limit by closing what it accepts, so these two may be gone. */
  g_clear_object (&spare);
  g_object_unref (client);
  client = io_connect (listener);
  assert_served (client);
  g_assert_cmpuint (reports->len, ==, 1);
  stop_server (serving);
}

static WeftFuture *
greet_first (WeftStream *stream, gpointer calls)
{
  return (*(int *) calls)++ == 0 ? weft_stream_write_string_future (stream, "welcome") : NULL;
}

static void
test_serve_future (void)
{
  g_autoptr (GSocket) listener = io_listen ();
  int calls = 0;
  g_autoptr (WeftFuture) serving = weft_serve_future (listener, 0, greet_first, &calls, test_count);
  g_autoptr (WeftStream) first = io_connect (listener);
  g_autoptr (WeftStream) second = io_connect (listener);

  io_assert_bytes (weft_stream_read_all (first, 100, NULL), "welcome");
  io_assert_bytes (weft_stream_read_all (second, 100, NULL), "");
  stop_server (serving);
  g_assert_cmpint (calls, ==, 3);
}

int
main (int argc, char **argv)
{
  io_test_init (&argc, &argv);

  test_add_task ("/socket/connect-accept-and-half-close", WEFT_CLOCK_REAL, test_connect_and_accept);
  test_add_task ("/socket/unix-address", WEFT_CLOCK_REAL, test_unix_address);
  test_add_task ("/socket/address-errors", WEFT_CLOCK_REAL, test_address_errors);
  test_add_task ("/socket/cancelled-accept-keeps-the-connection", WEFT_CLOCK_REAL,
                 test_cancelled_accept);
  test_add_task ("/socket/closed-through-gio", WEFT_CLOCK_REAL, test_closed_through_gio);
  test_add_task ("/socket/read-that-stops-short-goes-on", WEFT_CLOCK_REAL, test_read_stopped_short);
  test_add_task ("/socket/own-timeout-holds", WEFT_CLOCK_REAL, test_socket_timeout_holds);
  test_add_task ("/socket/moves-between-loops-when-idle", WEFT_CLOCK_REAL,
                 test_moves_between_loops);
  test_add_task ("/server/failure-spares-the-others", WEFT_CLOCK_REAL, test_failure_spares_others);
  test_add_task ("/server/connection-limit-holds", WEFT_CLOCK_REAL, test_connection_limit);
  test_add_task ("/server/closing-the-listener-is-gentle", WEFT_CLOCK_REAL,
                 test_closing_listener_is_gentle);
  test_add_task ("/server/outlasts-a-shortage-of-descriptors", WEFT_CLOCK_REAL,
                 test_out_of_descriptors);
  test_add_task ("/server/future-form", WEFT_CLOCK_REAL, test_serve_future);

  return g_test_run ();
}
