/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test-jobs.h"

#define ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })

static WeftCommand *
shell (const char *script, WeftCommandFlags flags)
{
  return weft_command_new (ARGV ("sh", "-c", script), flags);
}

static const char *
as_text (GBytes *bytes)
{
  return g_bytes_get_data (bytes, NULL);
}

static void
assert_prints (WeftCommand *command, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WeftProcessOutput) output = weft_command_run (command, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (as_text (weft_process_output_get_stdout (output)), ==, expected);
}

static int
read_number (WeftProcess *process)
{
  g_autofree char *line = weft_stream_read_line (weft_process_get_stream (process), NULL);

  g_assert_nonnull (line);

  return (int) g_ascii_strtoll (line, NULL, 10);
}

static void
assert_no_children (void)
{
  g_assert_true (waitpid (-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static void
test_arguments_stay_text (void)
{
  g_autoptr (WeftProcessOutput) output =
      weft_run_command (ARGV ("printf", "%s|", "a b", "$HOME; *", "\xff", ""), WEFT_FOREVER, NULL);
  g_autofree char *text = weft_process_output_dup_text (output);

  g_assert_cmpstr (as_text (weft_process_output_get_stdout (output)), ==, "a b|$HOME; *|\xff||");
  g_assert_cmpstr (text, ==, "a b|$HOME; *|\uFFFD||");
  g_assert_cmpint (weft_process_output_get_exit_status (output), ==, 0);
  assert_no_children ();
}

static void
test_failure_has_status_and_stderr (void)
{
  g_autoptr (WeftCommand) lenient = shell ("echo oops >&2; exit 3", WEFT_COMMAND_ANY_STATUS);
  g_autoptr (WeftProcessOutput) output = weft_command_run (lenient, NULL);

  g_assert_cmpint (weft_process_output_get_exit_status (output), ==, 3);
  g_assert_cmpstr (as_text (weft_process_output_get_stderr (output)), ==, "oops\n");

  assert_fails_saying (
      weft_run_command_future (ARGV ("sh", "-c", "echo oops >&2; exit 3"), WEFT_FOREVER),
      G_SPAWN_EXIT_ERROR, 3, "“sh” exited with status 3: oops");
  assert_fails_saying (weft_run_command_future (ARGV ("sh", "-c", "kill -9 $$"), WEFT_FOREVER),
                       G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "*signal 9*");
}

static void
test_unstartable_program_fails_clearly (void)
{
  g_autoptr (WeftCommand) lost = shell ("true", WEFT_COMMAND_NONE);
  g_autoptr (WeftCommand) streamed =
      weft_command_new (ARGV ("/dev/null"), WEFT_COMMAND_STREAM_STDOUT);
  WeftProcess *process = weft_command_start (streamed, NULL);

  weft_future_mark_observed (WEFT_FUTURE (process));
  g_assert_null (weft_stream_read_line (weft_process_get_stream (process), NULL));
  assert_fails (WEFT_FUTURE (process), G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED);

  weft_command_set_cwd (lost, "/no/such/folder");
  assert_fails_saying (weft_command_run_future (lost), G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                       "*/no/such/folder*");
  assert_fails_saying (weft_run_command_future (ARGV ("weft-absent"), WEFT_FOREVER), G_IO_ERROR,
                       G_IO_ERROR_NOT_FOUND, "*weft-absent*");
  assert_no_children ();
}

static void
test_surroundings_are_as_set (void)
{
  g_autoptr (WeftCommand) command =
      shell ("cat; pwd; echo \"$ONE ${LC_ALL-unset}\" >&2", WEFT_COMMAND_MERGE_STDERR);
  g_autoptr (WeftCommand) quiet_pipe = shell ("yes | head -n 1", WEFT_COMMAND_MERGE_STDERR);

  weft_command_set_cwd (command, "/");
  weft_command_setenv (command, "ONE", "1");
  weft_command_setenv (command, "LC_ALL", NULL);
  assert_prints (command, "/\n1 unset\n");
  assert_prints (command, "/\n1 unset\n");

  signal (SIGPIPE, SIG_IGN);
  assert_prints (quiet_pipe, "y\n");
  signal (SIGPIPE, SIG_DFL);
}

static void
test_child_gets_no_other_descriptor (void)
{
  g_autoptr (WeftCommand) command =
      shell ("test -e /proc/self/fd/77 || echo closed", WEFT_COMMAND_NONE);

  g_assert_no_errno (dup2 (STDERR_FILENO, 77));
  assert_prints (command, "closed\n");
  close (77);
}

static void
test_works_with_stdin_closed (void)
{
  g_autoptr (WeftCommand) command = weft_command_new (ARGV ("cat"), WEFT_COMMAND_NONE);
  g_autoptr (GBytes) input = g_bytes_new ("text", 4);
  int saved;

  weft_command_set_input (command, input);
  assert_prints (command, "text");

  saved = dup (STDIN_FILENO);
  close (STDIN_FILENO);
  assert_prints (command, "text");
  dup2 (saved, STDIN_FILENO);
  close (saved);
}

static void
test_large_input_and_outputs_do_not_deadlock (void)
{
  g_autoptr (GBytes) input = g_bytes_new_take (g_strnfill (3 << 20, 'x'), 3 << 20);
  g_autoptr (WeftCommand) tee = weft_command_new (ARGV ("tee", "/dev/stderr"), WEFT_COMMAND_NONE);
  g_autoptr (WeftCommand) deaf = shell ("echo done", WEFT_COMMAND_NONE);
  g_autoptr (WeftProcessOutput) output = NULL;
  guint descriptors;

  weft_command_set_input (tee, input);
  output = weft_command_run (tee, NULL);
  g_assert_true (g_bytes_equal (weft_process_output_get_stdout (output), input));
  g_assert_true (g_bytes_equal (weft_process_output_get_stderr (output), input));

  descriptors = count_descriptors ();
  weft_command_set_input (deaf, input);
  assert_prints (deaf, "done\n");
  test_wait_until (count_descriptors () <= descriptors);
}

static void
test_output_limit_kills (void)
{
  g_autoptr (WeftCommand) endless = weft_command_new (ARGV ("yes"), WEFT_COMMAND_NONE);
  g_autoptr (WeftCommand) exact = shell ("printf 12345", WEFT_COMMAND_NONE);

  weft_command_set_output_limit (endless, 100000);
  assert_fails (weft_command_run_future (endless), WEFT_ERROR, WEFT_ERROR_TOO_LARGE);
  assert_no_children ();

  weft_command_set_output_limit (exact, 5);
  assert_prints (exact, "12345");
  weft_command_set_output_limit (exact, 4);
  assert_fails (weft_command_run_future (exact), WEFT_ERROR, WEFT_ERROR_TOO_LARGE);
}

static void
test_streams_both_ways (void)
{
  g_autoptr (WeftCommand) command =
      shell ("while read n; do echo $((n * 2)); done; echo bye >&2",
             WEFT_COMMAND_STREAM_STDIN | WEFT_COMMAND_STREAM_STDOUT | WEFT_COMMAND_STREAM_STDERR);
  g_autoptr (WeftProcess) process = weft_command_start (command, NULL);
  WeftStream *stream = weft_process_get_stream (process);
  g_autofree char *farewell = NULL;

  g_assert_true (weft_stream_write_string (stream, "21\n", NULL));
  g_assert_cmpint (read_number (process), ==, 42);
  g_assert_true (weft_stream_close_output (stream, NULL));
  g_assert_true (weft_await (WEFT_FUTURE (process), NULL));

  farewell = weft_stream_read_line (weft_process_get_stderr_stream (process), NULL);
  g_assert_cmpstr (farewell, ==, "bye");
  g_assert_cmpint (weft_process_get_pid (process), ==, 0);
}

static void
test_timeout_kills_and_keeps_output (void)
{
  g_autoptr (WeftCommand) command =
      shell ("echo so far >&2; echo $$; exec sleep 1000", WEFT_COMMAND_STREAM_STDOUT);
  g_autoptr (WeftProcess) process = NULL;
  WeftLoop *loop = weft_loop_get_current ();
  int pid;

  weft_loop_set_clock (loop, WEFT_CLOCK_MANUAL);
  weft_command_set_timeout (command, G_TIME_SPAN_HOUR);
  process = weft_command_start (command, NULL);
  pid = read_number (process);

  weft_loop_advance (loop, G_TIME_SPAN_HOUR);
  assert_fails (g_object_ref (WEFT_FUTURE (process)), G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  assert_reaped (pid);
  g_assert_cmpstr (as_text (weft_process_output_get_stderr (weft_process_get_output (process))), ==,
                   "so far\n");
}

static void
test_cancelling_kills_whole_group (void)
{
  g_autoptr (WeftCommand) command =
      shell ("sleep 1000 & echo $!; wait", WEFT_COMMAND_STREAM_STDOUT);
  WeftProcess *process = weft_command_start (command, NULL);
  int grandchild = read_number (process);

  weft_future_cancel (WEFT_FUTURE (process));
  assert_fails (WEFT_FUTURE (process), G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_no_children ();
  test_wait_until (!is_running (grandchild));
}

static void
test_cancelling_while_spawning_leaves_nothing (void)
{
  guint descriptors;

  assert_succeeds (weft_run_command_future (ARGV ("true"), WEFT_FOREVER));
  descriptors = count_descriptors ();

  for (int i = 0; i < 40; i++)
    {
      g_autoptr (WeftCommand) command = weft_command_new (
          ARGV ("sleep", "1000"), i & 1 ? WEFT_COMMAND_SHARE_TERMINAL : WEFT_COMMAND_NONE);
      WeftFuture *process = weft_command_run_future (command);

      g_usleep (i * i);
      weft_future_cancel (process);
      assert_fails (process, G_IO_ERROR, G_IO_ERROR_CANCELLED);
      assert_no_children ();
    }

  g_assert_cmpuint (count_descriptors (), ==, descriptors);
}

static void
test_exit_is_seen_though_grandchild_keeps_pipe (void)
{
  g_autoptr (WeftProcessOutput) output =
      weft_run_command (ARGV ("sh", "-c", "sleep 1000 & echo $!"), WEFT_FOREVER, NULL);
  int grandchild =
      (int) g_ascii_strtoll (as_text (weft_process_output_get_stdout (output)), NULL, 10);

  g_assert_cmpint (grandchild, >, 1);
  g_assert_true (is_running (grandchild));
  kill (grandchild, SIGKILL);
}

static WeftProcessOutput *
cancel_with_grace (const char *script, GTimeSpan grace)
{
  g_autoptr (WeftCommand) command = shell (script, WEFT_COMMAND_STREAM_STDOUT);
  g_autoptr (WeftProcess) process = NULL;

  weft_command_set_grace (command, grace);
  process = weft_command_start (command, NULL);
  read_number (process);
  weft_future_cancel (WEFT_FUTURE (process));
  assert_fails (g_object_ref (WEFT_FUTURE (process)), G_IO_ERROR, G_IO_ERROR_CANCELLED);

  return g_object_ref (weft_process_get_output (process));
}

static void
test_grace_comes_before_kill (void)
{
  g_autoptr (WeftProcessOutput) tidy = cancel_with_grace (
      "trap 'exit 5' TERM; echo 0; while :; do sleep 0.01; done", G_TIME_SPAN_HOUR);
  g_autoptr (WeftProcessOutput) stubborn =
      cancel_with_grace ("trap '' TERM; echo 0; sleep 1000", 1000);

  g_assert_cmpint (weft_process_output_get_exit_status (tidy), ==, 5);
  g_assert_cmpint (weft_process_output_get_signal (stubborn), ==, SIGKILL);
}

static void
test_signal_reaches_child_early_or_late (void)
{
  g_autoptr (WeftCommand) command =
      weft_command_new (ARGV ("sleep", "1000"), WEFT_COMMAND_ANY_STATUS);

  for (int late = 0; late < 2; late++)
    {
      g_autoptr (WeftProcess) process = weft_command_start (command, NULL);

      test_wait_until (!late || weft_process_get_pid (process) != 0);
      weft_process_send_signal (process, SIGTERM);
      g_assert_true (weft_await (WEFT_FUTURE (process), NULL));
      g_assert_cmpint (weft_process_output_get_signal (weft_process_get_output (process)), ==,
                       SIGTERM);
    }
}

static void
test_lost_exit_status_is_a_failure (void)
{
  /* The system then reaps children itself. */
  signal (SIGCHLD, SIG_IGN);
  g_assert_false (
      weft_await_take (weft_run_command_future (ARGV ("true"), WEFT_FOREVER), NULL, NULL));
  signal (SIGCHLD, SIG_DFL);
}

static void
closing_loop_kills_child (void)
{
  g_autoptr (WeftFuture) process = weft_run_command_future (ARGV ("sleep", "1000"), WEFT_FOREVER);

  while (weft_process_get_pid (WEFT_PROCESS (process)) == 0)
    g_main_context_iteration (g_main_context_get_thread_default (), TRUE);

  g_assert_true (weft_loop_close (weft_loop_get_current (), WEFT_FOREVER, NULL));
  g_assert_true (weft_future_is_cancelled (process));
  assert_no_children ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/command/arguments-stay-text", WEFT_CLOCK_REAL, test_arguments_stay_text);
  test_add_task ("/command/failure-has-status-and-stderr", WEFT_CLOCK_REAL,
                 test_failure_has_status_and_stderr);
  test_add_task ("/command/unstartable-program-fails-clearly", WEFT_CLOCK_REAL,
                 test_unstartable_program_fails_clearly);
  test_add_task ("/command/surroundings-are-as-set", WEFT_CLOCK_REAL, test_surroundings_are_as_set);
  test_add_task ("/command/child-gets-no-other-descriptor", WEFT_CLOCK_REAL,
                 test_child_gets_no_other_descriptor);
  test_add_task ("/command/works-with-stdin-closed", WEFT_CLOCK_REAL, test_works_with_stdin_closed);
  test_add_task ("/command/large-input-and-outputs-do-not-deadlock", WEFT_CLOCK_REAL,
                 test_large_input_and_outputs_do_not_deadlock);
  test_add_task ("/command/output-limit-kills", WEFT_CLOCK_REAL, test_output_limit_kills);
  test_add_task ("/command/streams-both-ways", WEFT_CLOCK_REAL, test_streams_both_ways);
  test_add_task ("/command/timeout-kills-and-keeps-output", WEFT_CLOCK_REAL,
                 test_timeout_kills_and_keeps_output);
  test_add_task ("/command/cancelling-kills-whole-group", WEFT_CLOCK_REAL,
                 test_cancelling_kills_whole_group);
  test_add_task ("/command/cancelling-while-spawning-leaves-nothing", WEFT_CLOCK_REAL,
                 test_cancelling_while_spawning_leaves_nothing);
  test_add_task ("/command/exit-is-seen-though-grandchild-keeps-pipe", WEFT_CLOCK_REAL,
                 test_exit_is_seen_though_grandchild_keeps_pipe);
  test_add_task ("/command/grace-comes-before-kill", WEFT_CLOCK_REAL, test_grace_comes_before_kill);
  test_add_task ("/command/signal-reaches-child-early-or-late", WEFT_CLOCK_REAL,
                 test_signal_reaches_child_early_or_late);
  test_add_task ("/command/lost-exit-status-is-a-failure", WEFT_CLOCK_REAL,
                 test_lost_exit_status_is_a_failure);
  test_add ("/command/closing-loop-kills-child", WEFT_CLOCK_REAL, closing_loop_kills_child);

  return g_test_run ();
}
