/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs examples/echo-server. */

#include <signal.h>

#include "io-support.h"

static GSubprocess *
start (const char *argument, GSubprocessFlags flags)
{
  g_autoptr (GError) error = NULL;
  GSubprocess *process = g_subprocess_new (flags, &error, g_getenv ("ECHO_SERVER"), argument, NULL);

  g_assert_no_error (error);
  return process;
}

static void
assert_exits_with (GSubprocess *process, int status)
{
  g_assert_true (g_subprocess_wait (process, NULL, NULL));
  g_assert_true (g_subprocess_get_if_exited (process));
  g_assert_cmpint (g_subprocess_get_exit_status (process), ==, status);
}

static void
test_echoes_until_interrupted (void)
{
  g_autoptr (GSubprocess) server = start (NULL, G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  g_autoptr (WeftStream) output =
      weft_stream_new_for_streams (g_subprocess_get_stdout_pipe (server), NULL);
  g_autofree char *greeting = weft_stream_read_line (output, NULL);
  const char *port = strrchr (greeting, ' ') + 1;
  g_autoptr (GSocketAddress) address =
      g_inet_socket_address_new_from_string ("127.0.0.1", g_ascii_strtoull (port, NULL, 10));
  g_autoptr (WeftStream) first = weft_connect (G_SOCKET_CONNECTABLE (address), NULL, NULL);
  g_autoptr (WeftStream) second = weft_connect (G_SOCKET_CONNECTABLE (address), NULL, NULL);
  g_autoptr (GSubprocess) rival = start (port, G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GSubprocess) misused = start ("65536", G_SUBPROCESS_FLAGS_STDERR_SILENCE);

  io_write (first, "one\n");
  io_write (second, "two\n");
  io_assert_line (second, "two");
  io_assert_line (first, "one");
  assert_exits_with (rival, 1);
  assert_exits_with (misused, 2);

  g_subprocess_send_signal (server, SIGINT);
  io_assert_line (first, NULL);
  assert_exits_with (server, 0);
}

int
main (int argc, char **argv)
{
  io_test_init (&argc, &argv);
  test_add_task ("/echo-server/echoes-until-interrupted", WEFT_CLOCK_REAL,
                 test_echoes_until_interrupted);

  return g_test_run ();
}
