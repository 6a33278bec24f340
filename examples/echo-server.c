/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sends back whatever its clients send, until Ctrl+C. Try it with `nc 127.0.0.1 PORT`. */

#include <locale.h>
#include <signal.h>
#include <weft.h>

static gboolean
echo (WeftStream *stream, gpointer data, GError **error)
{
  char buffer[4096];
  gssize size;

  while ((size = weft_stream_read (stream, buffer, sizeof buffer, error)) > 0)
    {
      if (!weft_stream_write_all (stream, buffer, size, NULL, error))
        return FALSE;
    }

  return size == 0;
}

static gboolean
serve (gpointer listener, GError **error)
{
  return weft_serve (listener, 1000, echo, NULL, error);
}

static gboolean
run (gpointer address, GError **error)
{
  g_autoptr (GSocket) listener = weft_listen (address, error);
  g_autoptr (GSocketAddress) bound = NULL;
  g_autoptr (WeftFuture) interrupted = NULL;
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  if (listener == NULL || (bound = g_socket_get_local_address (listener, error)) == NULL)
    return FALSE;

  interrupted = weft_wait_unix_signal_future (SIGINT);
  g_print ("Listening on 127.0.0.1 port %u\n",
           g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound)));

  /* Cancelling the scope ends the server, and with it every connection. */
  weft_scope_enter (&scope);
  weft_scope_spawn (&scope, serve, listener, NULL);
  if (weft_await (interrupted, error))
    weft_scope_cancel (&scope);

  return weft_scope_leave (&scope, error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GSocketAddress) address = NULL;
  g_autoptr (WeftTask) task = NULL;
  g_autoptr (GError) error = NULL;
  guint64 port = 0;

  setlocale (LC_ALL, "");

  if (argc > 2 ||
      (argc == 2 && !g_ascii_string_to_unsigned (argv[1], 10, 0, G_MAXUINT16, &port, NULL)))
    {
      g_printerr ("Usage: %s [PORT]\n", argv[0]);
      return 2;
    }

  address = g_inet_socket_address_new_from_string ("127.0.0.1", port);
  task = weft_spawn (run, address, NULL);
  if (weft_loop_run_until_complete (weft_loop_get_current (), WEFT_FUTURE (task), &error))
    return 0;

  g_printerr ("%s\n", error->message);
  return 1;
}
