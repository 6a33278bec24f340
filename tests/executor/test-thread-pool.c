/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/resource.h>

#include "test-jobs.h"

static gboolean
succeed (gpointer data, GError **error)
{
  return TRUE;
}

static guint
count_workers (WeftExecutor *pool)
{
  return weft_pool_get_n_workers (WEFT_POOL (pool));
}

static void
test_starts_on_use_and_retires (void)
{
  g_autoptr (WeftExecutor) pool = weft_thread_pool_new (3);
  g_autoptr (GPtrArray) jobs = NULL;
  GTimeSpan timeout;
  Gate gate = { 0 };

  weft_pool_set_idle_timeout (WEFT_POOL (pool), WEFT_FOREVER);
  g_assert_cmpuint (count_workers (pool), ==, 0);

  jobs = gate_fill (&gate, pool, 5);
  gate_await_arrivals (&gate, 3);
  gate_release (&gate, jobs);
  g_assert_cmpuint (count_workers (pool), ==, 3);

  g_object_set (pool, "idle-timeout", (gint64) 1000, NULL);
  g_object_get (pool, "idle-timeout", &timeout, NULL);
  g_assert_cmpint (timeout, ==, 1000);
  test_wait_until (count_workers (pool) == 0);
  assert_succeeds (weft_run_in_executor (pool, succeed, NULL, NULL));
}

static void
test_one_at_a_time_takes_one_thread (void)
{
  g_autoptr (WeftExecutor) pool = weft_thread_pool_new (16);

  for (int i = 0; i < 200; i++)
    assert_succeeds (weft_run_in_executor (pool, succeed, NULL, NULL));

  g_assert_cmpuint (count_workers (pool), ==, 1);
}

static void
test_resizes_while_busy (void)
{
  g_autoptr (WeftExecutor) pool = weft_thread_pool_new (2);
  Gate first = { 0 }, second = { 0 };
  g_autoptr (GPtrArray) early = gate_fill (&first, pool, 4);
  g_autoptr (GPtrArray) late = gate_fill (&second, pool, 4);
  guint max_workers;

  gate_await_arrivals (&first, 2);
  weft_sleep (10 * G_TIME_SPAN_MILLISECOND, NULL);
  g_assert_cmpint (g_atomic_int_get (&first.arrived), ==, 2);

  weft_pool_set_max_workers (WEFT_POOL (pool), 4);
  gate_await_arrivals (&first, 4);

  weft_pool_set_max_workers (WEFT_POOL (pool), 1);
  gate_release (&first, early);
  gate_await_arrivals (&second, 1);
  test_wait_until (count_workers (pool) == 1);
  g_assert_cmpint (g_atomic_int_get (&second.arrived), ==, 1);
  gate_release (&second, late);

  g_object_set (pool, "max-workers", 0, NULL);
  g_object_get (pool, "max-workers", &max_workers, NULL);
  g_assert_cmpuint (max_workers, ==, g_get_num_processors ());
}

static gboolean
take_turn (gpointer data, GError **error)
{
  static int next;

  g_assert_cmpint (GPOINTER_TO_INT (data), ==, next++);

  return TRUE;
}

static void
test_one_worker_keeps_order (void)
{
  g_autoptr (WeftExecutor) pool = weft_thread_pool_new (1);

  for (int i = 0; i < 5000; i++)
    g_object_unref (weft_run_in_executor (pool, take_turn, GINT_TO_POINTER (i), NULL));

  assert_succeeds (weft_run_in_executor (pool, take_turn, GINT_TO_POINTER (5000), NULL));
}

/* The pool holds threads and results back while jobs are short, and must notice when they no
 * longer are. */
static void
test_blocked_jobs_get_threads_after_short_ones (void)
{
  g_autoptr (WeftExecutor) pool = weft_thread_pool_new (32);
  g_autoptr (GPtrArray) jobs = NULL;
  Gate gate = { 0 };
  int released = 0;

  for (int i = 0; i < 20011; i++)
    g_object_unref (weft_run_in_executor (pool, succeed, &released, test_count));

  jobs = gate_fill (&gate, pool, 40);
  gate_await_arrivals (&gate, 32);
  test_wait_until (released == 20011);
  gate_release (&gate, jobs);
}

static void
test_full_pool_holds_up_no_other (void)
{
  WeftExecutor *blocking = weft_thread_pool_get_blocking ();
  guint size = weft_pool_get_max_workers (WEFT_POOL (blocking));
  g_autoptr (GFile) file = g_file_new_for_path ("/dev/null");
  Gate gate = { 0 };
  g_autoptr (GPtrArray) jobs = gate_fill (&gate, NULL, size + 10);

  gate_await_arrivals (&gate, size);
  assert_succeeds (weft_run_in_executor (weft_thread_pool_get_cpu (), succeed, NULL, NULL));
  assert_succeeds (weft_file_load_future (file));
  g_assert_cmpuint (g_atomic_int_get (&gate.arrived), ==, size);
  gate_release (&gate, jobs);
}

static void
test_default_is_replaced_per_loop (void)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  WeftExecutor *pool = weft_thread_pool_new (1);
  WeftLoop *loop = weft_loop_get_current ();

  g_object_add_weak_pointer (G_OBJECT (pool), (gpointer *) &pool);
  weft_loop_set_default_executor (loop, pool);
  g_object_unref (pool);
  g_assert_true (weft_loop_get_default_executor (loop) == pool);
  g_assert_true (weft_loop_get_default_executor (weft_loop_get_for_context (context)) ==
                 weft_thread_pool_get_blocking ());

  assert_succeeds (weft_run_in_thread (succeed, NULL, NULL));
  g_assert_cmpuint (count_workers (pool), ==, 1);

  weft_loop_set_default_executor (loop, NULL);
  g_assert_null (pool);
  assert_succeeds (weft_run_in_thread (succeed, NULL, NULL));
}

static gboolean
count_thread_exit (gpointer data, GError **error)
{
  static GPrivate counter = G_PRIVATE_INIT (test_count);

  g_private_set (&counter, data);

  return TRUE;
}

static void
test_jobs_outlive_last_reference (void)
{
  WeftExecutor *pool = weft_thread_pool_new (1);
  Gate gate = { 0 };
  g_autoptr (GPtrArray) jobs = gate_fill (&gate, pool, 2);
  int exits = 0;

  g_ptr_array_add (jobs, weft_executor_run (pool, count_thread_exit, &exits, NULL));
  weft_pool_set_idle_timeout (WEFT_POOL (pool), WEFT_FOREVER);
  g_object_unref (pool);
  gate_release (&gate, jobs);
  test_wait_until (g_atomic_int_get (&exits) == 1);
}

static void
test_shutdown_drains (void)
{
  g_autoptr (WeftExecutor) pool = weft_thread_pool_new (1);
  Gate gate = { 0 };
  g_autoptr (GPtrArray) jobs = gate_fill (&gate, pool, 3);
  WeftFuture *shutdown =
      weft_executor_shutdown_future (pool, WEFT_SHUTDOWN_DRAIN, G_TIME_SPAN_HOUR);

  assert_fails (weft_run_in_executor (pool, succeed, NULL, NULL), WEFT_ERROR, WEFT_ERROR_CLOSED);
  g_assert_false (weft_future_is_done (shutdown));

  gate_open (&gate);
  assert_succeeds (shutdown);
  g_assert_true (weft_future_is_done (jobs->pdata[2]));
  g_assert_cmpint (gate.arrived, ==, 3);
  g_assert_cmpuint (count_workers (pool), ==, 0);
  g_assert_true (weft_executor_shutdown (pool, WEFT_SHUTDOWN_DRAIN, 0, NULL));
}

static void
test_shutdown_cancels (void)
{
  g_autoptr (WeftExecutor) pool = weft_thread_pool_new (1);
  Gate gate = { 0 };
  g_autoptr (GPtrArray) jobs = gate_fill (&gate, pool, 3);
  WeftFuture *shutdown;

  gate_await_arrivals (&gate, 1);
  shutdown = weft_executor_shutdown_future (pool, WEFT_SHUTDOWN_CANCEL, WEFT_FOREVER);
  g_assert_true (weft_future_is_cancelling (jobs->pdata[0]));
  g_assert_true (weft_future_is_cancelled (jobs->pdata[2]));

  gate_open (&gate);
  assert_succeeds (shutdown);
  g_assert_cmpint (gate.arrived, ==, 1);
}

static void
test_shutdown_meets_deadline (void)
{
  g_autoptr (WeftExecutor) pool = weft_thread_pool_new (1);
  Gate gate = { 0 };
  g_autoptr (GPtrArray) jobs = gate_fill (&gate, pool, 20);

  gate_await_arrivals (&gate, 1);
  assert_fails_saying (weft_executor_shutdown_future (pool, WEFT_SHUTDOWN_DRAIN, 1000), G_IO_ERROR,
                       G_IO_ERROR_TIMED_OUT, "*gate_pass*test-jobs.h*…*");
  g_assert_true (weft_future_is_cancelled (jobs->pdata[19]));

  g_ptr_array_set_size (jobs, 1);
  gate_release (&gate, jobs);
}

static void
test_cancelled_shutdown_drops_deadline (void)
{
  g_autoptr (WeftExecutor) pool = weft_thread_pool_new (1);
  Gate gate = { 0 };
  g_autoptr (GPtrArray) jobs = gate_fill (&gate, pool, 2);
  WeftFuture *shutdown = weft_executor_shutdown_future (pool, WEFT_SHUTDOWN_DRAIN, 1000);

  weft_future_cancel (shutdown);
  assert_fails (shutdown, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  weft_sleep (10 * G_TIME_SPAN_MILLISECOND, NULL);
  gate_release (&gate, jobs);
}

static void
stuck_job_does_not_block_exit (void)
{
  static Gate gate;
  g_autoptr (GError) error = NULL;

  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
      g_test_trap_assert_passed ();
      return;
    }

  g_object_unref (weft_run_in_thread (gate_pass, &gate, NULL));
  while (g_atomic_int_get (&gate.arrived) == 0)
    g_usleep (1000);

  g_assert_false (weft_loop_close (weft_loop_get_current (), 1000, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
}

static gboolean
submit_many (gpointer data, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter (&scope);
  for (int i = 0; i < 2000; i++)
    {
      g_autoptr (WeftFuture) job =
          weft_run_in_executor (weft_thread_pool_get_cpu (), succeed, data, test_count);

      weft_scope_add (&scope, job);
      if (i % 3 == 0)
        weft_future_cancel (job);
    }

  return weft_scope_leave (&scope, error);
}

static gboolean
run_own_loop (gpointer data, GError **error)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GMainContextPusher) pusher = g_main_context_pusher_new (context);
  g_autoptr (WeftTask) task = weft_spawn (submit_many, data, NULL);

  return weft_loop_run_until_complete (weft_loop_get_current (), WEFT_FUTURE (task), error) &&
         weft_loop_close (weft_loop_get_current (), WEFT_FOREVER, error);
}

static void
test_serves_several_loops (void)
{
  WeftFuture *loops[3];
  int released = 0;

  for (int i = 0; i < 3; i++)
    loops[i] = weft_run_in_thread (run_own_loop, &released, NULL);

  for (int i = 0; i < 3; i++)
    assert_succeeds (loops[i]);

  g_assert_cmpint (released, ==, 6000);
}

static gboolean
ignore_cancellation (gpointer handshake, GError **error)
{
  WeftFuture **steps = handshake;

  weft_future_set_result (steps[0], NULL);
  while (!weft_future_is_done (steps[1]))
    g_usleep (G_TIME_SPAN_MILLISECOND);

  return TRUE;
}

static void
test_unwatched_shutdown_reports_stragglers (void)
{
  g_autoptr (WeftExecutor) pool = weft_thread_pool_new (1);
  g_autoptr (WeftFuture) started = weft_future_new ();
  g_autoptr (WeftFuture) released = weft_future_new ();
  WeftFuture *steps[] = { started, released };
  g_autoptr (WeftFuture) job = weft_executor_run (pool, ignore_cancellation, steps, NULL);
  GPtrArray *reports = test_capture_reports ();

  g_assert_true (weft_await (started, NULL));
  g_object_unref (weft_executor_shutdown_future (pool, WEFT_SHUTDOWN_CANCEL, 0));
  g_assert_true (weft_sleep (G_TIME_SPAN_MILLISECOND, NULL));
  weft_future_set_result (released, NULL);
  g_assert_true (weft_await (job, NULL));
  g_assert_true (weft_sleep (100 * G_TIME_SPAN_MILLISECOND, NULL));

  g_assert_cmpuint (reports->len, ==, 1);
  g_assert_nonnull (strstr (reports->pdata[0], "jobs left"));
}

#ifdef __linux__
static gboolean
read_niceness (gpointer niceness, GError **error)
{
  *(int *) niceness = getpriority (PRIO_PROCESS, 0);
  return TRUE;
}

static void
test_only_computing_gives_way (void)
{
  int own = getpriority (PRIO_PROCESS, 0);
  int niceness = G_MININT;

  assert_succeeds (
      weft_run_in_executor (weft_thread_pool_get_cpu (), read_niceness, &niceness, NULL));
  g_assert_cmpint (niceness, ==, MIN (own + 10, 19));
  assert_succeeds (weft_run_in_thread (read_niceness, &niceness, NULL));
  g_assert_cmpint (niceness, ==, own);
  g_assert_cmpint (getpriority (PRIO_PROCESS, 0), ==, own);
}
#endif

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/thread-pool/starts-on-use-and-retires", WEFT_CLOCK_REAL,
                 test_starts_on_use_and_retires);
  test_add_task ("/thread-pool/one-at-a-time-takes-one-thread", WEFT_CLOCK_REAL,
                 test_one_at_a_time_takes_one_thread);
  test_add_task ("/thread-pool/resizes-while-busy", WEFT_CLOCK_REAL, test_resizes_while_busy);
  test_add_task ("/thread-pool/one-worker-keeps-order", WEFT_CLOCK_REAL,
                 test_one_worker_keeps_order);
  test_add_task ("/thread-pool/blocked-jobs-get-threads-after-short-ones", WEFT_CLOCK_REAL,
                 test_blocked_jobs_get_threads_after_short_ones);
  test_add_task ("/thread-pool/full-pool-holds-up-no-other", WEFT_CLOCK_REAL,
                 test_full_pool_holds_up_no_other);
  test_add_task ("/thread-pool/default-is-replaced-per-loop", WEFT_CLOCK_REAL,
                 test_default_is_replaced_per_loop);
  test_add_task ("/thread-pool/jobs-outlive-last-reference", WEFT_CLOCK_REAL,
                 test_jobs_outlive_last_reference);
  test_add_task ("/thread-pool/shutdown-drains", WEFT_CLOCK_REAL, test_shutdown_drains);
  test_add_task ("/thread-pool/shutdown-cancels", WEFT_CLOCK_REAL, test_shutdown_cancels);
  test_add_task ("/thread-pool/shutdown-meets-deadline", WEFT_CLOCK_REAL,
                 test_shutdown_meets_deadline);
  test_add_task ("/thread-pool/cancelled-shutdown-drops-deadline", WEFT_CLOCK_REAL,
                 test_cancelled_shutdown_drops_deadline);
  test_add_task ("/thread-pool/serves-several-loops", WEFT_CLOCK_REAL, test_serves_several_loops);
  g_test_add_func ("/thread-pool/stuck-job-does-not-block-exit", stuck_job_does_not_block_exit);
  test_add_task ("/thread-pool/unwatched-shutdown-reports-stragglers", WEFT_CLOCK_AUTO,
                 test_unwatched_shutdown_reports_stragglers);
#ifdef __linux__
  test_add_task ("/thread-pool/only-computing-gives-way", WEFT_CLOCK_REAL,
                 test_only_computing_gives_way);
#endif

  return g_test_run ();
}
