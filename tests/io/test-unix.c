/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "io-support.h"

static void
open_pipe (int fds[2])
{
  g_assert_no_errno (pipe2 (fds, O_CLOEXEC | O_NONBLOCK));
}

static void
put_byte (int fd)
{
  g_assert_cmpint (write (fd, "x", 1), ==, 1);
}

static void
close_both (const int fds[2])
{
  close (fds[0]);
  close (fds[1]);
}

static GIOCondition
await_condition (WeftFuture *future)
{
  io_await (future);
  return g_value_get_flags (weft_future_get_result (future, NULL));
}

static int
count_descriptors (void)
{
  int count = 0;

  for (int fd = 0; fd < 256; fd++)
    count += fcntl (fd, F_GETFD) >= 0;

  return count;
}

static void
test_ready_again_without_new_data (void)
{
  GIOCondition ready;
  int fds[2];

  open_pipe (fds);
  put_byte (fds[1]);

  for (int i = 0; i < 3; i++)
    {
      g_assert_true (weft_wait_fd (fds[0], G_IO_IN, &ready, NULL));
      g_assert_cmpint (ready, ==, G_IO_IN);
    }

  close_both (fds);
}

static void
test_hang_up_only (void)
{
  g_autoptr (WeftFuture) future = NULL;
  int fds[2];

  open_pipe (fds);
  future = weft_wait_fd_future (fds[0], G_IO_IN);
  test_drain ();
  close (fds[1]);

  g_assert_true (weft_loop_run_until_complete (weft_loop_get_current (), future, NULL));
  g_assert_cmpint (g_value_get_flags (weft_future_get_result (future, NULL)), ==, G_IO_HUP);
  io_assert_goes_idle ();
  close (fds[0]);
}

static void
test_idle_wait_does_not_wake (void)
{
  g_autoptr (WeftFuture) future = NULL;
  int fds[2];

  /* The socket is writable all along, which is waited for only once. */
  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, fds));
  future = weft_wait_fd_future (fds[0], G_IO_IN);
  g_object_unref (weft_wait_fd_future (fds[0], G_IO_OUT));
  io_assert_goes_idle ();
  g_assert_false (weft_future_is_done (future));

  weft_future_cancel (future);
  test_drain ();
  put_byte (fds[1]);
  io_assert_goes_idle ();

  g_assert_true (weft_future_is_cancelled (future));
  close_both (fds);
}

static void
test_several_waiters (void)
{
  g_autoptr (WeftFuture) first = NULL;
  g_autoptr (WeftFuture) cancelled = NULL;
  g_autoptr (WeftFuture) last = NULL;
  int fds[2];

  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, fds));
  first = weft_wait_fd_future (fds[0], G_IO_IN);
  cancelled = weft_wait_fd_future (fds[0], G_IO_IN);
  last = weft_wait_fd_future (fds[0], G_IO_IN);
  weft_future_cancel (cancelled);

  g_assert_true (weft_wait_fd (fds[0], G_IO_OUT, NULL, NULL));
  g_assert_false (weft_future_is_done (first));

  put_byte (fds[1]);
  g_assert_cmpint (await_condition (first), ==, G_IO_IN);
  g_assert_cmpint (await_condition (last), ==, G_IO_IN);
  io_assert_fails (cancelled, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  close_both (fds);
}

static void
test_many_ready_at_once (void)
{
  WeftFuture *futures[300];
  int copies[G_N_ELEMENTS (futures)];
  int fds[2];

  open_pipe (fds);
  for (guint i = 0; i < G_N_ELEMENTS (futures); i++)
    {
      copies[i] = dup (fds[0]);
      futures[i] = weft_wait_fd_future (copies[i], G_IO_IN);
    }

  put_byte (fds[1]);
  for (guint i = 0; i < G_N_ELEMENTS (futures); i++)
    {
      g_assert_cmpint (await_condition (futures[i]), ==, G_IO_IN);
      g_object_unref (futures[i]);
      close (copies[i]);
    }

  close_both (fds);
}

static void
test_regular_file (void)
{
  g_autofree char *path = NULL;
  int fd = g_file_open_tmp (NULL, &path, NULL);
  GIOCondition ready;

  g_unlink (path);
  g_assert_true (weft_wait_fd (fd, G_IO_IN | G_IO_OUT, &ready, NULL));
  g_assert_cmpint (ready, ==, G_IO_IN | G_IO_OUT);
  close (fd);
}

static void
test_bad_descriptor (void)
{
  g_autoptr (GError) error = NULL;
  int fds[2];

  open_pipe (fds);
  g_assert_true (weft_wait_fd (fds[1], G_IO_OUT, NULL, NULL));
  weft_wait_fd (fds[1], 0, NULL, &error);
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  close_both (fds);

  for (const int *fd = (const int[]){ fds[1], -1, G_MAXINT, 0 }; *fd != 0; fd++)
    {
      g_assert_false (weft_wait_fd (*fd, G_IO_IN, NULL, &error));
      g_assert_nonnull (strstr (error->message, g_strerror (EBADF)));
      g_clear_error (&error);
    }
}

static void
test_closed_during_wait (void)
{
  g_autoptr (WeftFuture) future = NULL;
  int fds[2];

  open_pipe (fds);
  future = weft_wait_fd_future (fds[0], G_IO_IN);
  close (fds[0]);

  io_assert_fails (future, G_IO_ERROR, G_IO_ERROR_CLOSED);
  close (fds[1]);
}

static void
test_number_reused (void)
{
  for (int awaited_again = 0; awaited_again < 2; awaited_again++)
    {
      g_autoptr (WeftFuture) stale = NULL;
      g_autoptr (WeftFuture) fresh = NULL;
      int old[2], new[2], kept;

      open_pipe (old);
      open_pipe (new);
      kept = dup (old[0]);
      stale = weft_wait_fd_future (old[0], G_IO_IN);
      g_assert_no_errno (dup2 (new[0], old[0]));
      fresh = weft_wait_fd_future (awaited_again ? old[0] : new[0], G_IO_IN);
      io_assert_fails (stale, G_IO_ERROR, G_IO_ERROR_CLOSED);

      /* The old file is still open elsewhere, and its news is not the new one's. */
      put_byte (old[1]);
      io_settle ();
      g_assert_false (weft_future_is_done (fresh));

      put_byte (new[1]);
      g_assert_cmpint (await_condition (fresh), ==, G_IO_IN);
      close_both (old);
      close_both (new);
      close (kept);
    }
}

static void
test_no_descriptor_for_poller (void)
{
  g_autoptr (GError) error = NULL;
  int fds[2];

  open_pipe (fds);
  io_exhaust_descriptors ();

  /* GLib's own polling needs none. */
  if (!weft_wait_fd (fds[1], G_IO_OUT, NULL, &error))
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TOO_MANY_OPEN_FILES);

  io_restore_descriptors ();
  g_assert_true (weft_wait_fd (fds[1], G_IO_OUT, NULL, NULL));
  close_both (fds);
}

static void
raise_usr1 (gpointer data)
{
  kill (getpid (), SIGUSR1);
}

static gboolean
is_caught (int signum)
{
  struct sigaction action;

  sigaction (signum, NULL, &action);
  return action.sa_handler != SIG_DFL;
}

static void
test_signal_wakes_every_waiter (void)
{
  g_autoptr (WeftFuture) future = weft_wait_unix_signal_future (SIGUSR1);
  g_autoptr (WeftFuture) other = weft_wait_unix_signal_future (SIGUSR2);

  weft_loop_post (weft_loop_get_current (), raise_usr1, NULL, NULL);
  g_assert_true (weft_wait_unix_signal (SIGUSR1, NULL));
  io_await (future);

  g_assert_true (is_caught (SIGUSR2));
  weft_future_cancel (other);
  io_assert_fails (other, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_false (is_caught (SIGUSR2));
}

static void
test_signal_channel (void)
{
  g_autoptr (WeftChannel) channel = weft_unix_signal_channel_new (SIGUSR1);

  for (int i = 0; i < 3; i++)
    {
      int signum = 0;

      raise_usr1 (NULL);
      g_assert_true (weft_channel_receive_int (channel, &signum, NULL));
      g_assert_cmpint (signum, ==, SIGUSR1);
    }

  g_clear_object (&channel);
  io_settle ();
  g_assert_false (is_caught (SIGUSR1));
}

static void
test_unsupported_signal (void)
{
  g_autoptr (WeftChannel) channel = weft_unix_signal_channel_new (SIGKILL);
  g_autoptr (GError) error = NULL;
  int signum;

  weft_wait_unix_signal (SIGSEGV, &error);
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED);
  weft_channel_receive_int (channel, &signum, &error);
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED);
}

/* The child exits with 3 when @input is closed. */
static GPid
spawn_child (int *input)
{
  char *argv[] = { "sh", "-c", "read line; exit 3", NULL };
  GPid pid;

  g_assert_true (g_spawn_async_with_pipes (NULL, argv, NULL,
                                           G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                           NULL, &pid, input, NULL, NULL, NULL));
  return pid;
}

static void
test_child_is_reaped (void)
{
  int input, status;
  GPid pid = spawn_child (&input);
  g_autoptr (WeftFuture) future = weft_wait_child_future (pid);
  g_autoptr (GError) error = NULL;

  close (input);
  io_await (future);
  g_assert_cmpint (WEXITSTATUS (weft_future_get_int (future, NULL)), ==, 3);

  g_assert_false (weft_wait_child (pid, &status, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
}

static void
test_cancelled_wait_keeps_status (void)
{
  int input, status, descriptors;
  GPid pid = spawn_child (&input);
  g_autoptr (WeftFuture) future = NULL;

  g_assert_true (weft_wait_fd (input, G_IO_OUT, NULL, NULL));
  descriptors = count_descriptors ();
  future = weft_wait_child_future (pid);
  kill (pid, SIGKILL);
  weft_future_cancel (future);
  io_assert_fails (future, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  g_assert_true (weft_wait_child (pid, &status, NULL));
  g_assert_cmpint (WTERMSIG (status), ==, SIGKILL);
  g_assert_cmpint (count_descriptors (), ==, descriptors);
  close (input);
}

static void
test_child_without_descriptors (void)
{
  int input;
  GPid pid = spawn_child (&input);
  g_autoptr (WeftFuture) future = NULL;

  io_exhaust_descriptors ();
  future = weft_wait_child_future (pid);
  io_restore_descriptors ();
  close (input);

  io_await (future);
  g_assert_cmpint (WEXITSTATUS (weft_future_get_int (future, NULL)), ==, 3);
}

int
main (int argc, char **argv)
{
  io_test_init (&argc, &argv);

  test_add_task ("/fd/ready-again-without-new-data", WEFT_CLOCK_REAL,
                 test_ready_again_without_new_data);
  test_add ("/fd/hang-up-ends-the-wait-and-the-loop-rests", WEFT_CLOCK_REAL, test_hang_up_only);
  test_add ("/fd/idle-wait-does-not-wake-the-loop", WEFT_CLOCK_REAL, test_idle_wait_does_not_wake);
  test_add_task ("/fd/several-waiters-on-one", WEFT_CLOCK_REAL, test_several_waiters);
  test_add_task ("/fd/many-ready-at-once", WEFT_CLOCK_REAL, test_many_ready_at_once);
  test_add_task ("/fd/regular-file-is-ready", WEFT_CLOCK_REAL, test_regular_file);
  test_add_task ("/fd/bad-descriptor-fails", WEFT_CLOCK_REAL, test_bad_descriptor);
  test_add_task ("/fd/closed-during-the-wait", WEFT_CLOCK_REAL, test_closed_during_wait);
  test_add_task ("/fd/number-reused-after-close", WEFT_CLOCK_REAL, test_number_reused);
  test_add_task ("/fd/no-descriptor-for-the-poller", WEFT_CLOCK_REAL,
                 test_no_descriptor_for_poller);
  test_add_task ("/unix-signal/wakes-every-waiter", WEFT_CLOCK_REAL,
                 test_signal_wakes_every_waiter);
  test_add_task ("/unix-signal/channel-catches-between-receives", WEFT_CLOCK_REAL,
                 test_signal_channel);
  test_add_task ("/unix-signal/unsupported-fails", WEFT_CLOCK_REAL, test_unsupported_signal);
  test_add_task ("/child/is-reaped", WEFT_CLOCK_REAL, test_child_is_reaped);
  test_add_task ("/child/cancelled-wait-keeps-the-status", WEFT_CLOCK_REAL,
                 test_cancelled_wait_keeps_status);
  test_add_task ("/child/with-no-descriptor-to-spare", WEFT_CLOCK_REAL,
                 test_child_without_descriptors);

  return g_test_run ();
}
