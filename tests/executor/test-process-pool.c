/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The program is its own worker. */

#include <sys/socket.h>
#include <unistd.h>

#include "test-jobs.h"
#include "weft-message-private.h"

static const char *program;

static GVariant *
job_echo (GVariant *argument, gpointer data, GError **error)
{
  return g_variant_ref (argument);
}

static GVariant *
job_pid (GVariant *argument, gpointer data, GError **error)
{
  return g_variant_new_int32 (getpid ());
}

static GVariant *
job_fail (GVariant *argument, gpointer data, GError **error)
{
  if (g_variant_get_boolean (argument))
    g_set_error_literal (error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_PARSE, "bad \xff key");

  return NULL;
}

static void G_GNUC_NORETURN
hang (void)
{
  for (;;)
    pause ();
}

static GVariant *
job_hang (GVariant *argument, gpointer data, GError **error)
{
  weft_report_progress (0.25);
  hang ();
}

/* The child keeps the worker's socket open. */
static GVariant *
job_fork (GVariant *argument, gpointer data, GError **error)
{
  pid_t pid = fork ();

  if (pid == 0)
    hang ();

  return g_variant_new_int32 (pid);
}

static GVariant *
job_die (GVariant *argument, gpointer data, GError **error)
{
  int status = g_variant_get_int32 (argument);

  if (status < 0)
    raise (-status);

  _exit (status);
}

static GVariant *
job_send_raw (GVariant *argument, gpointer data, GError **error)
{
  send (WEFT_WORKER_FD, g_variant_get_data (argument), g_variant_get_size (argument), 0);
  hang ();
}

static GVariant *
make_zeros (gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new_take (g_malloc0 (size), size);

  return g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, bytes, TRUE);
}

static GVariant *
job_zeros (GVariant *argument, gpointer data, GError **error)
{
  return make_zeros (g_variant_get_int32 (argument));
}

static GVariant *
call (WeftExecutor *pool, const char *name, GVariant *argument)
{
  g_autoptr (WeftFuture) job = weft_executor_call (pool, name, argument);
  g_autoptr (GError) error = NULL;

  weft_await (job, &error);
  g_assert_no_error (error);

  return g_variant_ref (weft_future_get_variant (job, NULL));
}

static int
call_for_pid (WeftExecutor *pool, const char *name)
{
  g_autoptr (GVariant) pid = call (pool, name, NULL);

  return g_variant_get_int32 (pid);
}

static WeftFuture *
start_hanging (WeftExecutor *pool)
{
  WeftFuture *job = weft_executor_call (pool, "hang", NULL);

  test_wait_until (weft_future_get_progress (job) == 0.25);

  return job;
}

typedef WeftExecutor Pool;

static void
pool_free (Pool *pool)
{
  g_assert_true (weft_executor_shutdown (pool, WEFT_SHUTDOWN_CANCEL, WEFT_FOREVER, NULL));
  g_object_unref (pool);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Pool, pool_free)

static void
test_values_go_there_and_back (void)
{
  static const char *const texts[] = {
    "()",          "''",      "@ay []",
    "@mi nothing", "<<'é'>>", "{'a': <(1.5, [b'x', b''], true)>, 'b': <int64 -1>}"
  };
  g_autoptr (Pool) pool = weft_process_pool_new (NULL, 1);
  g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref);
  GVariantBuilder rows;

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    g_ptr_array_add (values, g_variant_parse (NULL, texts[i], NULL, NULL, NULL));

  g_variant_builder_init (&rows, G_VARIANT_TYPE ("a(ysvmd)"));
  for (int i = 0; i < 5000; i++)
    g_variant_builder_add (&rows, "(ysvmd)", i, "row", make_zeros (i % 1000 == 0 ? 10000 : 1), TRUE,
                           0.5);
  g_ptr_array_add (values, g_variant_ref_sink (g_variant_builder_end (&rows)));

  for (guint i = 0; i < values->len; i++)
    {
      g_autoptr (GVariant) echoed = call (pool, "echo", values->pdata[i]);

      g_assert_cmpvariant (echoed, values->pdata[i]);
    }

  g_assert_cmpint (call_for_pid (pool, "pid"), !=, getpid ());
  g_assert_false (weft_is_worker ());
}

static void
test_errors_keep_worker_domain_and_code (void)
{
  g_autoptr (Pool) pool = weft_process_pool_new (NULL, 1);
  int pid = call_for_pid (pool, "pid");

  assert_fails_saying (weft_executor_call (pool, "fail", g_variant_new_boolean (TRUE)),
                       G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_PARSE, "bad \uFFFD key");
  assert_fails (weft_executor_call (pool, "fail", g_variant_new_boolean (FALSE)), WEFT_ERROR,
                WEFT_ERROR_FAILED);
  assert_fails (weft_executor_call (pool, "fail", NULL), WEFT_ERROR, WEFT_ERROR_TYPE_MISMATCH);
  assert_fails (weft_executor_call (pool, "absent", NULL), WEFT_ERROR, WEFT_ERROR_UNKNOWN_JOB);
  g_assert_cmpint (call_for_pid (pool, "pid"), ==, pid);
}

static void
test_unsendable_job_fails_alone (void)
{
  g_autoptr (Pool) pool = weft_process_pool_new (NULL, 1);
  g_autofree char *name = g_strnfill (2000, 'n');
  int pid = call_for_pid (pool, "pid");
  WeftFuture *large = weft_executor_call (pool, "echo", make_zeros (WEFT_MAX_MESSAGE_SIZE + 1));
  WeftFuture *function = weft_run_in_executor (pool, test_fail, "ran", NULL);
  WeftFuture *sound = weft_executor_call (pool, "echo", NULL);

  assert_fails_saying (large, WEFT_ERROR, WEFT_ERROR_TOO_LARGE, "*512 MiB*");
  assert_fails (function, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED);
  assert_succeeds (sound);
  assert_fails (weft_executor_call (pool, name, NULL), WEFT_ERROR, WEFT_ERROR_TOO_LARGE);
  assert_fails (weft_executor_call (pool, "zeros", g_variant_new_int32 (WEFT_MAX_MESSAGE_SIZE + 1)),
                WEFT_ERROR, WEFT_ERROR_TOO_LARGE);
  g_assert_cmpint (call_for_pid (pool, "pid"), ==, pid);
}

static void
test_large_message_arrives_whole (void)
{
  gsize count = (g_test_slow () ? WEFT_MAX_MESSAGE_SIZE : 16 << 20) / sizeof (guint32);
  g_autoptr (Pool) pool = weft_process_pool_new (NULL, 1);
  g_autofree guint32 *numbers = g_new (guint32, count);
  g_autoptr (GVariant) echoed = NULL;

  for (gsize i = 0; i < count; i++)
    numbers[i] = i;

  echoed =
      call (pool, "echo",
            g_variant_new_from_data (G_VARIANT_TYPE ("au"), numbers, count * 4, TRUE, NULL, NULL));
  g_assert_cmpmem (g_variant_get_data (echoed), g_variant_get_size (echoed), numbers, count * 4);
}

static void
test_crash_fails_only_its_job (void)
{
  g_autoptr (Pool) pool = weft_process_pool_new (NULL, 2);
  WeftFuture *beside = start_hanging (pool);
  WeftFuture *exits = weft_executor_call (pool, "die", g_variant_new_int32 (7));
  WeftFuture *killed = weft_executor_call (pool, "die", g_variant_new_int32 (-SIGKILL));
  WeftFuture *after = weft_executor_call (pool, "echo", NULL);

  assert_fails_saying (exits, WEFT_ERROR, WEFT_ERROR_WORKER_DIED, "*“die”: exit status 7");
  assert_fails_saying (killed, WEFT_ERROR, WEFT_ERROR_WORKER_DIED, "*signal 9*");
  assert_succeeds (after);

  g_assert_true (weft_future_cancel (beside));
  assert_fails (beside, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_crash_is_seen_behind_open_socket (void)
{
  g_autoptr (Pool) pool = weft_process_pool_new (NULL, 1);
  int grandchild = call_for_pid (pool, "fork");

  assert_fails_saying (weft_executor_call (pool, "die", g_variant_new_int32 (3)), WEFT_ERROR,
                       WEFT_ERROR_WORKER_DIED, "*exit status 3");
  test_wait_until (!is_running (grandchild));
}

static void
test_idle_death_fails_no_job (void)
{
  g_autoptr (Pool) pool = weft_process_pool_new (NULL, 1);

  for (int i = 0; i < 4; i++)
    {
      int pid = call_for_pid (pool, "pid");

      kill (pid, SIGKILL);
      test_wait_until (!is_running (pid));
      g_assert_cmpint (call_for_pid (pool, "pid"), !=, pid);
    }
}

static void
test_cancelling_kills_and_replaces (void)
{
  g_autoptr (Pool) pool = weft_process_pool_new (NULL, 1);
  int pid = call_for_pid (pool, "pid");
  int grandchild = call_for_pid (pool, "fork");
  WeftFuture *running = start_hanging (pool);
  g_autoptr (WeftFuture) queued = weft_executor_call (pool, "die", g_variant_new_int32 (1));

  weft_future_cancel (queued);
  g_assert_true (weft_future_is_cancelled (queued));
  g_assert_true (is_running (pid));

  weft_future_cancel (running);
  assert_fails (running, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_reaped (pid);
  test_wait_until (!is_running (grandchild));
  g_assert_cmpint (call_for_pid (pool, "pid"), !=, pid);
}

static void
test_malformed_reply_fails_job (void)
{
  static const struct
  {
    WeftMessageHeader header;
    char rest[16];
  } replies[] = {
    { { 0x12345678, WEFT_MESSAGE_RESULT, 0, 1, 1 }, "y1" },
    { { WEFT_MESSAGE_MAGIC, 99, 0, 1, 1 }, "y1" },
    { { WEFT_MESSAGE_MAGIC, WEFT_MESSAGE_RESULT, G_MAXUINT32, 1, 1 }, "y1" },
    { { WEFT_MESSAGE_MAGIC, WEFT_MESSAGE_RESULT, 0, 1, G_MAXUINT64 }, "y1" },
    { { WEFT_MESSAGE_MAGIC, WEFT_MESSAGE_RESULT, 0, 1, 1 }, "(1" },
    { { WEFT_MESSAGE_MAGIC, WEFT_MESSAGE_RESULT, 0, 1, 1 }, "*1" },
    { { WEFT_MESSAGE_MAGIC, WEFT_MESSAGE_RESULT, 0, 1, 3 }, "i123" },
    { { WEFT_MESSAGE_MAGIC, WEFT_MESSAGE_RESULT, 0, 1, 2 }, "sab" },
    { { WEFT_MESSAGE_MAGIC, WEFT_MESSAGE_RESULT, 1, 1, 1 }, "\xffy1" },
    { { WEFT_MESSAGE_MAGIC, WEFT_MESSAGE_ERROR, 0, 1, 1 }, "y1" },
    { { WEFT_MESSAGE_MAGIC, WEFT_MESSAGE_JOB, 0, 1, 1 }, "y1" },
  };
  g_autoptr (Pool) pool = weft_process_pool_new (NULL, 1);

  for (gsize i = 0; i < G_N_ELEMENTS (replies); i++)
    {
      GVariant *raw =
          g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, &replies[i], sizeof *replies, 1);
      int pid = call_for_pid (pool, "pid");

      assert_fails (weft_executor_call (pool, "send-raw", raw), WEFT_ERROR, WEFT_ERROR_PROTOCOL);
      assert_reaped (pid);
    }
}

static void
test_bad_program_fails_clearly (void)
{
  g_autoptr (Pool) absent = weft_process_pool_new ((const char *[]){ "/no/such/worker", NULL }, 1);
  g_autoptr (Pool) other = weft_process_pool_new ((const char *[]){ "true", NULL }, 1);
  g_autoptr (Pool) careless =
      weft_process_pool_new ((const char *[]){ program, "careless", NULL }, 1);
  g_auto (GStrv) argv = NULL;

  g_object_get (other, "argv", &argv, NULL);
  g_assert_cmpstr (argv[0], ==, "true");

  assert_fails (weft_executor_call (absent, "echo", NULL), G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT);
  assert_fails_saying (weft_executor_call (other, "echo", NULL), WEFT_ERROR, WEFT_ERROR_WORKER_DIED,
                       "*before it called weft_run_worker()*");
  assert_fails_saying (weft_executor_call (careless, "echo", NULL), WEFT_ERROR,
                       WEFT_ERROR_WORKER_DIED, "*exit status 42");
}

/* A program that forgets to ask weft_is_worker() must not multiply. */
static gboolean
be_careless (gpointer data, GError **error)
{
  g_autoptr (Pool) pool = weft_process_pool_new (NULL, 1);

  assert_fails (weft_executor_call (pool, "echo", NULL), WEFT_ERROR, WEFT_ERROR_INVALID_STATE);
  _exit (42);
}

static void
test_workers_end_when_not_needed (void)
{
  WeftExecutor *dropped = weft_process_pool_new (NULL, 1);
  g_autoptr (Pool) idle = weft_process_pool_new (NULL, 1);
  g_autoptr (Pool) stuck = weft_process_pool_new (NULL, 1);
  int pids[] = { call_for_pid (dropped, "pid"), call_for_pid (idle, "pid"),
                 call_for_pid (stuck, "pid") };
  WeftFuture *job = start_hanging (stuck);

  weft_pool_set_idle_timeout (WEFT_POOL (dropped), WEFT_FOREVER);
  g_object_unref (dropped);
  test_wait_until (!is_running (pids[0]));

  weft_pool_set_idle_timeout (WEFT_POOL (idle), 0);
  test_wait_until (weft_pool_get_n_workers (WEFT_POOL (idle)) == 0);
  assert_reaped (pids[1]);

  assert_fails_saying (weft_executor_shutdown_future (stuck, WEFT_SHUTDOWN_DRAIN, 1000), G_IO_ERROR,
                       G_IO_ERROR_TIMED_OUT, "*hang*");
  assert_fails (job, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_reaped (pids[2]);
}

/* One worker is idle, one busy, and one busy behind a shell that does not pass on its own death. */
static gboolean
be_parent (gpointer data, GError **error)
{
  const char *wrapped[] = { "sh", "-c", "\"$0\"; exit", program, NULL };
  WeftExecutor *pools[] = { weft_process_pool_new (NULL, 1), weft_process_pool_new (NULL, 1),
                            weft_process_pool_new (wrapped, 1) };

  for (int i = 0; i < 3; i++)
    {
      g_print ("%d ", call_for_pid (pools[i], "pid"));
      if (i > 0)
        start_hanging (pools[i]);
    }

  return raise (SIGKILL) == 0;
}

static void
test_no_worker_outlives_killed_parent (void)
{
  g_autoptr (GSubprocess) parent =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, program, "parent", NULL);
  g_autofree char *output = NULL;
  g_auto (GStrv) pids = NULL;

  g_assert_true (g_subprocess_communicate_utf8 (parent, NULL, NULL, &output, NULL, NULL));
  g_assert_cmpint (g_subprocess_get_term_sig (parent), ==, SIGKILL);

  pids = g_strsplit (g_strstrip (output), " ", -1);
  g_assert_cmpuint (g_strv_length (pids), ==, 3);
  for (int i = 0; i < 3; i++)
    test_wait_until (!is_running (g_ascii_strtoll (pids[i], NULL, 10)));
}

int
main (int argc, char **argv)
{
  const char *role = argc > 1 ? argv[1] : "";

  program = argv[0];
  if (g_str_equal (role, "careless") || g_str_equal (role, "parent"))
    {
      weft_spawn_detached (*role == 'c' ? be_careless : be_parent, NULL, NULL);
      weft_loop_run_forever (weft_loop_get_current ());
    }

  if (weft_is_worker ())
    {
      weft_register_job ("echo", NULL, job_echo, NULL, NULL);
      weft_register_job ("pid", "()", job_pid, NULL, NULL);
      weft_register_job ("fail", "b", job_fail, NULL, NULL);
      weft_register_job ("hang", "()", job_hang, NULL, NULL);
      weft_register_job ("fork", "()", job_fork, NULL, NULL);
      weft_register_job ("die", "i", job_die, NULL, NULL);
      weft_register_job ("send-raw", "ay", job_send_raw, NULL, NULL);
      weft_register_job ("zeros", "i", job_zeros, NULL, NULL);
      return weft_run_worker ();
    }

  g_test_init (&argc, &argv, NULL);

  test_add_task ("/process-pool/values-go-there-and-back", WEFT_CLOCK_REAL,
                 test_values_go_there_and_back);
  test_add_task ("/process-pool/errors-keep-worker-domain-and-code", WEFT_CLOCK_REAL,
                 test_errors_keep_worker_domain_and_code);
  test_add_task ("/process-pool/unsendable-job-fails-alone", WEFT_CLOCK_REAL,
                 test_unsendable_job_fails_alone);
  test_add_task ("/process-pool/large-message-arrives-whole", WEFT_CLOCK_REAL,
                 test_large_message_arrives_whole);
  test_add_task ("/process-pool/crash-fails-only-its-job", WEFT_CLOCK_REAL,
                 test_crash_fails_only_its_job);
  test_add_task ("/process-pool/crash-is-seen-behind-open-socket", WEFT_CLOCK_REAL,
                 test_crash_is_seen_behind_open_socket);
  test_add_task ("/process-pool/idle-death-fails-no-job", WEFT_CLOCK_REAL,
                 test_idle_death_fails_no_job);
  test_add_task ("/process-pool/cancelling-kills-and-replaces", WEFT_CLOCK_REAL,
                 test_cancelling_kills_and_replaces);
  test_add_task ("/process-pool/malformed-reply-fails-job", WEFT_CLOCK_REAL,
                 test_malformed_reply_fails_job);
  test_add_task ("/process-pool/bad-program-fails-clearly", WEFT_CLOCK_REAL,
                 test_bad_program_fails_clearly);
  test_add_task ("/process-pool/workers-end-when-not-needed", WEFT_CLOCK_REAL,
                 test_workers_end_when_not_needed);
  test_add_task ("/process-pool/no-worker-outlives-killed-parent", WEFT_CLOCK_REAL,
                 test_no_worker_outlives_killed_parent);

  return g_test_run ();
}
