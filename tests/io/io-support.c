/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "io-support.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

/* One for attaching the timeout, one for the audit that this causes, and the timeout's own. */
#define RESTING_TURNS 3

static struct rlimit usual_limit;
static GArray *hoard;

void
io_test_init (int *argc, char ***argv)
{
  g_setenv ("GIO_USE_PROXY_RESOLVER", "dummy", TRUE);
  g_setenv ("GIO_USE_NETWORK_MONITOR", "base", TRUE);
  g_test_init (argc, argv, NULL);
}

void
io_open_sockets (GSocket **one, GSocket **other)
{
  int fds[2];

  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds));
  *one = g_socket_new_from_fd (fds[0], NULL);
  *other = g_socket_new_from_fd (fds[1], NULL);
}

WeftStream *
io_wrap_socket (GSocket *socket)
{
  g_autoptr (GSocketConnection) connection = g_socket_connection_factory_create_connection (socket);

  return weft_stream_new (G_IO_STREAM (connection));
}

GSocket *
io_listen (void)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GError) error = NULL;
  GSocket *listener = weft_listen (address, &error);

  g_assert_no_error (error);
  return listener;
}

WeftStream *
io_connect (GSocket *listener)
{
  g_autoptr (GSocketAddress) address = g_socket_get_local_address (listener, NULL);
  g_autoptr (GError) error = NULL;
  WeftStream *stream = weft_connect (G_SOCKET_CONNECTABLE (address), NULL, &error);

  g_assert_no_error (error);
  return stream;
}

static gboolean
has_tls (void)
{
  if (g_tls_backend_supports_tls (g_tls_backend_get_default ()) &&
      g_file_test (CERTIFICATE, G_FILE_TEST_EXISTS))
    return TRUE;

  g_test_skip ("TLS needs glib-networking, and openssl to make a certificate");
  return FALSE;
}

GTlsCertificate *
io_load_certificate (void)
{
  g_autoptr (GError) error = NULL;
  GTlsCertificate *certificate =
      has_tls () ? g_tls_certificate_new_from_files (CERTIFICATE, KEY, &error) : NULL;

  g_assert_no_error (error);
  return certificate;
}

GTlsDatabase *
io_load_database (void)
{
  g_autoptr (GError) error = NULL;
  GTlsDatabase *database = has_tls () ? g_tls_file_database_new (CERTIFICATE, &error) : NULL;

  g_assert_no_error (error);
  return database;
}

void
io_await (gpointer future)
{
  g_autoptr (GError) error = NULL;

  weft_await (future, &error);
  g_assert_no_error (error);
}

void
io_assert_fails (WeftFuture *future, GQuark domain, int code)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (weft_await (future, &error));
  g_assert_error (error, domain, code);
}

void
io_write (WeftStream *stream, const char *text)
{
  g_autoptr (GError) error = NULL;

  weft_stream_write_string (stream, text, &error);
  g_assert_no_error (error);
}

void
io_assert_line (WeftStream *stream, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *line = weft_stream_read_line (stream, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (line, ==, expected);
}

void
io_settle (void)
{
  for (int i = 0; i < 3; i++)
    g_assert_true (weft_sleep (2 * G_TIME_SPAN_MILLISECOND, NULL));
}

void
io_assert_bytes (GBytes *bytes, const char *expected)
{
  g_assert_nonnull (bytes);
  g_assert_cmpmem (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), expected,
                   strlen (expected));
  g_bytes_unref (bytes);
}

GBytes *
io_random_bytes (gsize size)
{
  guint8 *data = g_malloc (size);
  guint32 state = g_test_rand_int ();

  for (gsize i = 0; i < size; i++)
    {
      state = state * 1664525 + 1013904223;
      data[i] = state >> 24;
    }

  return g_bytes_new_take (data, size);
}

void
io_exhaust_descriptors (void)
{
  struct rlimit limit;
  int fd;

  g_assert_no_errno (getrlimit (RLIMIT_NOFILE, &usual_limit));
  limit = (struct rlimit){ 128, usual_limit.rlim_max };
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &limit));

  hoard = g_array_new (FALSE, FALSE, sizeof (int));
  while ((fd = open ("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0)
    g_array_append_val (hoard, fd);
}

void
io_restore_descriptors (void)
{
  for (guint i = 0; i < hoard->len; i++)
    close (g_array_index (hoard, int, i));

  g_clear_pointer (&hoard, g_array_unref);
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &usual_limit));
}

void
io_assert_goes_idle (void)
{
  GMainContext *context = g_main_context_get_thread_default ();
  int turns = G_MAXINT;

  for (int attempt = 0; attempt < 5 && turns > RESTING_TURNS; attempt++)
    {
      g_autoptr (GSource) timeout = g_timeout_source_new (400);

      g_source_set_callback (timeout, (GSourceFunc) g_source_is_destroyed, timeout, NULL);
      g_source_attach (timeout, context);
      for (turns = 0; !g_source_is_destroyed (timeout); turns++)
        g_main_context_iteration (context, TRUE);
    }

  g_assert_cmpint (turns, <=, RESTING_TURNS);
}
