/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A client and an echo server in one loop, over a Unix socket pair. Connections are opened by the
 * first call and kept for the later ones. */

#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench.h"

#define ROUNDS 100
#define SMALL 64
#define LARGEST 65536

/* As an implementation's data: the size counts idle connections, not bytes. */
#define BESIDE_IDLE GINT_TO_POINTER (TRUE)

static char message[LARGEST];
static char reply[LARGEST];
static char relayed[LARGEST]; /* the servers share it, since only one is active */
static gsize message_size;
static gsize received;
static guint rounds_left;

/* Calls @serve for the server's end of each connection. Returns the active client's descriptor. */
static int
open_connections (Bench *bench, void (*serve) (int fd))
{
  guint n_idle = bench->data == BESIDE_IDLE ? bench->size : 0;
  struct rlimit limit;
  int fds[2];

  getrlimit (RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit (RLIMIT_NOFILE, &limit);

  message_size = bench->data == BESIDE_IDLE ? SMALL : bench->size;
  for (gsize i = 0; i < message_size; i++)
    message[i] = (char) g_rand_int (bench->rand);

  for (guint i = 0; i <= n_idle; i++)
    {
      g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, fds));
      serve (fds[0]);
    }

  return fds[1];
}

static GIOStream *
wrap (int fd)
{
  g_autoptr (GSocket) socket = g_socket_new_from_fd (fd, NULL);

  return G_IO_STREAM (g_socket_connection_factory_create_connection (socket));
}

static void
begin_rounds (Bench *bench)
{
  memset (reply, 0, sizeof reply);
  rounds_left = ROUNDS;
  bench_start (bench);
}

static void
end_rounds (Bench *bench)
{
  bench_stop (bench, ROUNDS);
  g_assert_cmpmem (reply, message_size, message, message_size);
}

static gboolean
relay_weft (gpointer stream, GError **error)
{
  gssize size;

  while ((size = weft_stream_read (stream, relayed, sizeof relayed, error)) > 0)
    g_assert_true (weft_stream_write_all (stream, relayed, size, NULL, error));

  return size == 0;
}

static void
serve_weft (int fd)
{
  weft_spawn_detached (relay_weft, weft_stream_new (wrap (fd)), NULL);
}

static void
echo_weft (Bench *bench)
{
  static WeftStream *client;

  if (client == NULL)
    client = weft_stream_new (wrap (open_connections (bench, serve_weft)));

  for (begin_rounds (bench); rounds_left > 0; rounds_left--)
    {
      g_assert_true (weft_stream_write_all (client, message, message_size, NULL, NULL));
      g_assert_true (weft_stream_read_exactly (client, reply, message_size, NULL));
    }

  end_rounds (bench);
}

static void
on_future_relay (WeftFuture *future, gpointer stream)
{
  g_autoptr (WeftFuture) next = NULL;

  if (future != NULL)
    g_object_unref (weft_stream_write_all_future (stream, weft_future_get_bytes (future, NULL)));

  next = weft_stream_read_future (stream, LARGEST);
  weft_future_add_done_callback (next, on_future_relay, stream, NULL);
}

static void
serve_future (int fd)
{
  on_future_relay (NULL, weft_stream_new (wrap (fd)));
}

static void
on_future_reply (WeftFuture *future, gpointer client)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (message, message_size);
  g_autoptr (WeftFuture) next = NULL;

  if (future != NULL && --rounds_left == 0)
    {
      memcpy (reply, g_bytes_get_data (weft_future_get_bytes (future, NULL), NULL), message_size);
      return;
    }

  g_object_unref (weft_stream_write_all_future (client, bytes));
  next = weft_stream_read_exactly_future (client, message_size);
  weft_future_add_done_callback (next, on_future_reply, client, NULL);
}

static void
echo_future (Bench *bench)
{
  static WeftStream *client;

  if (client == NULL)
    client = weft_stream_new (wrap (open_connections (bench, serve_future)));

  begin_rounds (bench);
  on_future_reply (NULL, client);
  bench_iterate (&rounds_left);
  end_rounds (bench);
}

/* GIO's writes are made in place, which is the fastest way while the socket has room. */
static void
write_gio (GIOStream *connection, const char *data, gsize size)
{
  g_assert_true (g_output_stream_write_all (g_io_stream_get_output_stream (connection), data, size,
                                            NULL, NULL, NULL));
}

static void
on_gio_relay (GObject *input, GAsyncResult *result, gpointer connection)
{
  if (result != NULL)
    write_gio (connection, relayed,
               g_input_stream_read_finish (G_INPUT_STREAM (input), result, NULL));

  g_input_stream_read_async (g_io_stream_get_input_stream (connection), relayed, sizeof relayed,
                             G_PRIORITY_DEFAULT, NULL, on_gio_relay, connection);
}

static void
serve_gio (int fd)
{
  on_gio_relay (NULL, NULL, wrap (fd));
}

/* Counts @size bytes of the reply. Returns whether another round is to begin. */
static gboolean
count_reply (gssize size)
{
  g_assert_cmpint (size, >, 0);
  received = (received + size) % message_size;

  return received == 0 && --rounds_left > 0;
}

static void
on_gio_reply (GObject *input, GAsyncResult *result, gpointer client)
{
  if (result == NULL ||
      count_reply (g_input_stream_read_finish (G_INPUT_STREAM (input), result, NULL)))
    write_gio (client, message, message_size);

  if (rounds_left > 0)
    g_input_stream_read_async (g_io_stream_get_input_stream (client), reply + received,
                               message_size - received, G_PRIORITY_DEFAULT, NULL, on_gio_reply,
                               client);
}

static void
echo_gio (Bench *bench)
{
  static GIOStream *client;

  if (client == NULL)
    client = wrap (open_connections (bench, serve_gio));

  begin_rounds (bench);
  on_gio_reply (NULL, NULL, client);
  bench_iterate (&rounds_left);
  end_rounds (bench);
}

#ifdef HAVE_LIBDEX
static void
write_dex (int fd, const char *data, gint64 size)
{
  g_assert_cmpint (dex_await_int64 (dex_aio_write (NULL, fd, data, size, -1), NULL), ==, size);
}

static DexFuture *
relay_dex (gpointer data)
{
  int fd = GPOINTER_TO_INT (data);
  gint64 size;

  while ((size = dex_await_int64 (dex_aio_read (NULL, fd, relayed, sizeof relayed, -1), NULL)) > 0)
    write_dex (fd, relayed, size);

  return dex_future_new_true ();
}

static void
serve_dex (int fd)
{
  dex_future_disown (dex_scheduler_spawn (NULL, 0, relay_dex, GINT_TO_POINTER (fd), NULL));
}

static DexFuture *
run_dex_client (gpointer bench)
{
  static int fd = -1;

  if (fd < 0)
    fd = open_connections (bench, serve_dex);

  begin_rounds (bench);
  write_dex (fd, message, message_size);
  while (rounds_left > 0)
    {
      if (count_reply (dex_await_int64 (
              dex_aio_read (NULL, fd, reply + received, message_size - received, -1), NULL)))
        write_dex (fd, message, message_size);
    }

  end_rounds (bench);
  return dex_future_new_true ();
}

static void
echo_dex (Bench *bench)
{
  bench_run_dex_fiber (run_dex_client, bench);
}
#endif

#ifdef HAVE_LIBUV
static void
write_uv (uv_stream_t *stream, char *data, gssize size)
{
  uv_buf_t buffer = uv_buf_init (data, size);

  g_assert_cmpint (uv_try_write (stream, &buffer, 1), ==, size);
}

static void
lend_uv_buffer (uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
  *buffer = handle->data != NULL ? uv_buf_init (reply + received, sizeof reply - received)
                                 : uv_buf_init (relayed, sizeof relayed);
}

static void
on_uv_read (uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
  if (size <= 0)
    return;

  if (stream->data == NULL)
    write_uv (stream, relayed, size);
  else if (count_reply (size))
    write_uv (stream, message, message_size);
}

static uv_stream_t *
open_uv (int fd)
{
  uv_pipe_t *pipe = g_new0 (uv_pipe_t, 1);

  uv_pipe_init (uv_default_loop (), pipe, FALSE);
  uv_pipe_open (pipe, fd);
  uv_read_start ((uv_stream_t *) pipe, lend_uv_buffer, on_uv_read);

  return (uv_stream_t *) pipe;
}

static void
serve_uv (int fd)
{
  open_uv (fd);
}

static void
echo_uv (Bench *bench)
{
  static uv_stream_t *client;

  if (client == NULL)
    {
      client = open_uv (open_connections (bench, serve_uv));
      client->data = client;
    }

  begin_rounds (bench);
  write_uv (client, message, message_size);
  while (rounds_left > 0)
    uv_run (uv_default_loop (), UV_RUN_ONCE);
  end_rounds (bench);
}
#endif

static const BenchRow rows[] = {
  { "io/echo",
    "One round trip on a socket pair; the size counts bytes",
    { SMALL, 4096, LARGEST },
    { { "weft", echo_weft, .in_task = TRUE },
      { "weft-future", echo_future },
      { "gio", echo_gio },
      { "libdex", BENCH_DEX (echo_dex), .target = 2 },
      { "libuv", BENCH_UV (echo_uv) } },
    .target_size = SMALL },
  { "io/echo-beside-idle",
    "One 64-byte round trip; the size counts idle connections",
    { 10, 100, 1000 },
    { { "weft", echo_weft, .in_task = TRUE, .data = BESIDE_IDLE },
      { "gio", echo_gio, .target = 40, .data = BESIDE_IDLE },
      { "libdex", BENCH_DEX (echo_dex), .target = 2, .data = BESIDE_IDLE },
      { "libuv", BENCH_UV (echo_uv), .data = BESIDE_IDLE } },
    .target_size = 1000 },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, rows, G_N_ELEMENTS (rows));
}
