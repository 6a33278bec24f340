/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lines, signals, connections and exported calls, beside the same job written with GIO alone. */

#include <gio/gunixsocketaddress.h>
#include <glib/gstdio.h>
#include <sys/socket.h>

#include "bench.h"

static guint pending;

/* Lines of up to 120 bytes, some of them not ASCII. */
static GInputStream *
open_lines (Bench *bench)
{
  static GString *text;

  if (text == NULL)
    {
      text = g_string_new (NULL);
      for (guint i = 0; i < bench->size; i++)
        {
          for (int words = g_rand_int_range (bench->rand, 0, 20); words > 0; words--)
            g_string_append (text, g_rand_int_range (bench->rand, 0, 50) == 0 ? "naïf " : "plain ");
          g_string_append_c (text, '\n');
        }
    }

  pending = bench->size;
  return g_memory_input_stream_new_from_data (text->str, text->len, NULL);
}

static void
lines_weft (Bench *bench)
{
  g_autoptr (GInputStream) input = open_lines (bench);
  g_autoptr (WeftStream) stream = weft_stream_new_for_streams (input, NULL);

  for (char *line; (line = weft_stream_read_line (stream, NULL)) != NULL; pending--)
    g_free (line);

  g_assert_cmpuint (pending, ==, 0);
}

static void
on_future_line (WeftFuture *future, gpointer stream)
{
  g_autoptr (WeftFuture) next = NULL;

  g_assert_true (future == NULL || weft_future_get_string (future, NULL) != NULL);
  if (future != NULL && --pending == 0)
    return;

  next = weft_stream_read_line_future (stream);
  weft_future_add_done_callback (next, on_future_line, stream, NULL);
}

static void
lines_future (Bench *bench)
{
  g_autoptr (GInputStream) input = open_lines (bench);
  g_autoptr (WeftStream) stream = weft_stream_new_for_streams (input, NULL);

  on_future_line (NULL, stream);
  bench_iterate (&pending);
}

static void
on_gio_line (GObject *source, GAsyncResult *result, gpointer stream)
{
  g_autofree char *line =
      result != NULL ? g_data_input_stream_read_line_finish_utf8 (stream, result, NULL, NULL)
                     : NULL;

  g_assert_true (result == NULL || line != NULL);
  if (result == NULL || --pending > 0)
    g_data_input_stream_read_line_async (stream, G_PRIORITY_DEFAULT, NULL, on_gio_line, stream);
}

static void
lines_gio (Bench *bench)
{
  g_autoptr (GInputStream) input = open_lines (bench);
  g_autoptr (GDataInputStream) stream = g_data_input_stream_new (input);

  g_buffered_input_stream_set_buffer_size (G_BUFFERED_INPUT_STREAM (stream), 65536);
  on_gio_line (NULL, NULL, stream);
  bench_iterate (&pending);
}

static void
count_future (WeftFuture *future, gpointer cancelled)
{
  g_assert_true (weft_future_is_cancelled (future) == GPOINTER_TO_INT (cancelled));
  pending--;
}

static void
count_task (GObject *source, GAsyncResult *result, gpointer cancelled)
{
  g_assert_true (g_task_had_error (G_TASK (result)) == GPOINTER_TO_INT (cancelled));
  pending--;
}

static GAction *
new_action (void)
{
  return G_ACTION (g_simple_action_new ("go", G_VARIANT_TYPE_INT32));
}

static void
activate (gpointer action)
{
  g_action_activate (action, g_variant_new_int32 (1));
}

static void
signal_weft (Bench *bench)
{
  g_autoptr (GAction) action = new_action ();

  for (guint i = 0; i < bench->size; i++)
    {
      g_autoptr (WeftEmission) emission = NULL;

      weft_loop_post (weft_loop_get_current (), activate, action, NULL);
      g_assert_true (weft_wait_signal (action, "activate", &emission, NULL));
    }
}

static void
signal_channel (Bench *bench)
{
  g_autoptr (GAction) action = new_action ();
  g_autoptr (WeftChannel) channel = weft_signal_channel_new (action, "activate", 1);
  g_auto (GValue) item = G_VALUE_INIT;

  for (guint i = 0; i < bench->size; i++)
    {
      weft_loop_post (weft_loop_get_current (), activate, action, NULL);
      g_assert_true (weft_channel_receive (channel, &item, NULL));
    }
}

static void
on_activate (GAction *action, GVariant *parameter, GTask *task)
{
  g_signal_handler_disconnect (action, GPOINTER_TO_SIZE (g_task_get_task_data (task)));
  g_task_return_pointer (task, g_variant_ref (parameter), (GDestroyNotify) g_variant_unref);
  g_object_unref (task);
}

static GTask *
wait_gio (GAction *action, GAsyncReadyCallback callback, gpointer data)
{
  GTask *task = g_task_new (action, NULL, callback, data);

  g_task_set_task_data (
      task,
      GSIZE_TO_POINTER (g_signal_connect (action, "activate", G_CALLBACK (on_activate), task)),
      NULL);
  return task;
}

static void
on_gio_signal (GObject *source, GAsyncResult *result, gpointer action)
{
  if (result != NULL && --pending == 0)
    return;

  wait_gio (action, on_gio_signal, action);
  activate (action);
}

static void
signal_gio (Bench *bench)
{
  g_autoptr (GAction) action = new_action ();

  pending = bench->size;
  on_gio_signal (NULL, NULL, action);
  bench_iterate (&pending);
}

/* With data, the waits are cancelled instead. */
static void
crowd_weft (Bench *bench)
{
  g_autoptr (GAction) action = new_action ();
  g_autoptr (GPtrArray) futures = g_ptr_array_new_full (bench->size, g_object_unref);

  for (pending = 0; pending < bench->size; pending++)
    {
      g_ptr_array_add (futures, weft_wait_signal_future (action, "activate"));
      weft_future_add_done_callback (futures->pdata[pending], count_future, (gpointer) bench->data,
                                     NULL);
    }

  if (bench->data == NULL)
    activate (action);
  for (guint i = 0; bench->data != NULL && i < futures->len; i++)
    weft_future_cancel (futures->pdata[i]);

  bench_iterate (&pending);
}

static void
crowd_gio (Bench *bench)
{
  g_autoptr (GAction) action = new_action ();

  for (pending = 0; pending < bench->size; pending++)
    wait_gio (action, count_task, NULL);

  activate (action);
  bench_iterate (&pending);
}

static GIOStream *
open_silent_connection (void)
{
  static GSocketConnection *connection;
  g_autoptr (GSocket) socket = NULL;
  int fds[2];

  if (connection == NULL)
    {
      g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, fds));
      socket = g_socket_new_from_fd (fds[0], NULL);
      connection = g_socket_connection_factory_create_connection (socket);
    }

  return G_IO_STREAM (connection);
}

static void
cancel_read_weft (Bench *bench)
{
  g_autoptr (WeftStream) stream = weft_stream_new (open_silent_connection ());

  for (guint i = 0; i < bench->size; i++)
    {
      g_autoptr (WeftFuture) future = weft_stream_read_future (stream, 1);

      weft_future_cancel (future);
      g_assert_false (weft_await (future, NULL));
    }
}

static void
cancel_read_gio (Bench *bench)
{
  GInputStream *input = g_io_stream_get_input_stream (open_silent_connection ());
  char byte;

  for (guint i = 0; i < bench->size; i++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();

      pending = 1;
      g_input_stream_read_async (input, &byte, 1, G_PRIORITY_DEFAULT, cancellable, count_task,
                                 GINT_TO_POINTER (TRUE));
      g_cancellable_cancel (cancellable);
      bench_iterate (&pending);
    }
}

static GSocketAddress *
make_address (Bench *bench)
{
  g_autofree char *path = g_build_filename (bench->directory, "socket", NULL);

  g_unlink (path);
  return g_unix_socket_address_new (path);
}

static void
connect_weft (Bench *bench)
{
  g_autoptr (GSocketAddress) address = make_address (bench);
  g_autoptr (GSocket) listener = weft_listen (address, NULL);

  for (guint i = 0; i < bench->size; i++)
    {
      g_autoptr (WeftStream) client = weft_connect (G_SOCKET_CONNECTABLE (address), NULL, NULL);
      g_autoptr (WeftStream) served = weft_accept (listener, NULL);

      g_assert_true (weft_stream_close (client, NULL) && weft_stream_close (served, NULL));
    }
}

static void
connect_gio (Bench *bench)
{
  g_autoptr (GSocketAddress) address = make_address (bench);
  g_autoptr (GSocketListener) listener = g_socket_listener_new ();
  g_autoptr (GSocketClient) client = g_socket_client_new ();

  g_assert_true (g_socket_listener_add_address (listener, address, G_SOCKET_TYPE_STREAM,
                                                G_SOCKET_PROTOCOL_DEFAULT, NULL, NULL, NULL));

  /* Each connection is closed as its unclaimed result is freed. */
  for (guint i = 0; i < bench->size; i++)
    {
      pending = 2;
      g_socket_client_connect_async (client, G_SOCKET_CONNECTABLE (address), NULL, count_task,
                                     NULL);
      g_socket_listener_accept_async (listener, NULL, count_task, NULL);
      bench_iterate (&pending);
    }
}

static gboolean
return_one (gpointer data, GError **error)
{
  return weft_return_int (1);
}

static void
export_weft (Bench *bench)
{
  for (pending = 0; pending < bench->size; pending++)
    weft_export_take (weft_spawn (return_one, NULL, NULL), NULL, NULL, count_task, NULL);

  bench_iterate (&pending);
}

static void
export_gio (Bench *bench)
{
  for (pending = 0; pending < bench->size; pending++)
    {
      g_autoptr (GTask) task = g_task_new (NULL, NULL, count_task, NULL);

      g_task_return_int (task, 1);
    }

  bench_iterate (&pending);
}

static const BenchRow rows[] = {
  { "io/lines",
    "One line of text from a stream that is always ready; the size counts lines",
    { 300, 3000, 30000 },
    { { "weft", lines_weft, .in_task = TRUE },
      { "weft-future", lines_future },
      { "gio", lines_gio, .target = 2 } } },
  { "io/signal",
    "Await an emission and its argument, one after another; the size counts emissions",
    { 100, 1000, 10000 },
    { { "weft", signal_weft, .in_task = TRUE },
      { "weft-channel", signal_channel, .in_task = TRUE },
      { "gio", signal_gio } } },
  { "io/signal-crowd",
    "One of many waits for the same emission; the size counts waits",
    { 100, 1000, 10000 },
    { { "weft-future", crowd_weft },
      { "weft-cancelled", crowd_weft, .data = GINT_TO_POINTER (TRUE) },
      { "gio", crowd_gio } } },
  { "io/cancel-read",
    "Begin a read of a silent socket and cancel it; the size counts reads",
    { 100, 1000 },
    { { "weft-future", cancel_read_weft, .in_task = TRUE },
      { "gio", cancel_read_gio, .target = 2 } } },
  { "io/connect",
    "Connect to a Unix socket, accept and close; the size counts connections",
    { 20, 200 },
    { { "weft", connect_weft, .in_task = TRUE }, { "gio", connect_gio } } },
  { "io/export",
    "An _async call whose body is a task, or that returns at once; the size counts calls at a time",
    { 100, 1000, 10000 },
    { { "weft", export_weft }, { "gio", export_gio } } },
};

int
main (int argc, char **argv)
{
  g_setenv ("GIO_USE_PROXY_RESOLVER", "dummy", TRUE);

  return bench_main (argc, argv, rows, G_N_ELEMENTS (rows));
}
