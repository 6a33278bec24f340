/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench.h"

#define SLEEP_TIME 1000

typedef struct
{
  guint pending;
  guint to_start; /* one after another, each from the callback of the last */
  gboolean sleeps;
  void (*start) (gpointer run);
} Run;

typedef void (*Start) (gpointer run);

static int
work (Run *run)
{
  if (run->sleeps)
    g_usleep (SLEEP_TIME);

  return 1;
}

static void
count_result (Run *run, gssize result)
{
  g_assert_true (result == 1);
  run->pending--;
  if (run->to_start > 0)
    {
      run->to_start--;
      run->start (run);
    }
}

static gboolean
weft_body (gpointer run, GError **error)
{
  return weft_return_int (work (run));
}

static void
on_weft_done (WeftFuture *job, gpointer run)
{
  count_result (run, weft_future_get_int (job, NULL));
}

static void
start_weft (gpointer run)
{
  g_autoptr (WeftFuture) job = weft_run_in_thread (weft_body, run, NULL);

  weft_future_add_done_callback (job, on_weft_done, run, NULL);
}

static void
gtask_body (GTask *task, gpointer source, gpointer run, GCancellable *cancellable)
{
  g_task_return_int (task, work (run));
}

static void
on_gtask_done (GObject *source, GAsyncResult *result, gpointer run)
{
  count_result (run, g_task_propagate_int (G_TASK (result), NULL));
}

static void
start_gtask (gpointer run)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_gtask_done, run);

  g_task_set_task_data (task, run, NULL);
  g_task_run_in_thread (task, gtask_body);
}

static Run
start_run (Bench *bench, guint at_once, gboolean sleeps)
{
  return (Run){ bench->size, bench->size - at_once, sleeps, (Start) bench->data };
}

static void
start_all (gpointer data)
{
  Run *run = data;

  for (guint i = run->pending - run->to_start; i > 0; i--)
    run->start (run);
}

/* Work starts from a callback, as it does in a program. */
static void
run_on_glib (Run run)
{
  g_idle_add_once (start_all, &run);
  bench_iterate (&run.pending);
}

static void
many_glib (Bench *bench)
{
  run_on_glib (start_run (bench, bench->size, FALSE));
}

static void
serial_glib (Bench *bench)
{
  run_on_glib (start_run (bench, 1, FALSE));
}

static void
blocking_glib (Bench *bench)
{
  run_on_glib (start_run (bench, bench->size, TRUE));
}

static void
await_weft (Bench *bench, guint at_once)
{
  g_autofree WeftFuture **jobs = g_new (WeftFuture *, at_once);
  Run run = { 0 };

  for (guint done = 0; done < bench->size; done += at_once)
    {
      for (guint i = 0; i < at_once; i++)
        jobs[i] = weft_run_in_thread (weft_body, &run, NULL);

      for (guint i = 0; i < at_once; i++)
        {
          GValue result = G_VALUE_INIT;

          g_assert_true (weft_await_take (jobs[i], &result, NULL) &&
                         g_value_get_int (&result) == 1);
        }
    }
}

static void
many_weft (Bench *bench)
{
  await_weft (bench, bench->size);
}

static void
serial_weft (Bench *bench)
{
  await_weft (bench, 1);
}

#ifdef HAVE_LIBDEX
/* Which of its ways to a thread is the fastest depends on the version. */
typedef DexFuture *(*DexStart) (void);

static void
resolve_dex (gpointer promise)
{
  dex_promise_resolve_int (promise, 1);
  dex_unref (promise);
}

static DexFuture *
start_dex_callback (void)
{
  DexPromise *promise = dex_promise_new ();

  dex_scheduler_push (dex_thread_pool_scheduler_get_default (), resolve_dex, dex_ref (promise));

  return DEX_FUTURE (promise);
}

static DexFuture *
dex_body (gpointer data)
{
  return dex_future_new_for_int (1);
}

static DexFuture *
start_dex_fiber (void)
{
  return dex_scheduler_spawn (dex_thread_pool_scheduler_get_default (), 0, dex_body, NULL, NULL);
}

static DexFuture *
many_dex_fiber (gpointer data)
{
  Bench *bench = data;
  g_autofree DexFuture **jobs = g_new (DexFuture *, bench->size);

  for (guint i = 0; i < bench->size; i++)
    jobs[i] = ((DexStart) bench->data) ();

  /* From the newest, so that the fiber is woken once. */
  for (guint i = bench->size; i-- > 0;)
    g_assert_true (dex_await_int (jobs[i], NULL) == 1);

  return dex_future_new_true ();
}

static DexFuture *
serial_dex_fiber (gpointer data)
{
  Bench *bench = data;

  for (guint i = 0; i < bench->size; i++)
    g_assert_true (dex_await_int (((DexStart) bench->data) (), NULL) == 1);

  return dex_future_new_true ();
}

static void
many_dex (Bench *bench)
{
  bench_run_dex_fiber (many_dex_fiber, bench);
}

static void
serial_dex (Bench *bench)
{
  bench_run_dex_fiber (serial_dex_fiber, bench);
}
#endif

#ifdef HAVE_LIBUV
typedef struct
{
  uv_work_t request;
  int result;
} UvJob;

static void
uv_body (uv_work_t *request)
{
  ((UvJob *) request)->result = work (request->data);
}

static void
on_uv_done (uv_work_t *request, int status)
{
  count_result (request->data, ((UvJob *) request)->result);
  g_free (request);
}

static void
start_uv (gpointer run)
{
  UvJob *job = g_new (UvJob, 1);

  job->request.data = run;
  uv_queue_work (uv_default_loop (), &job->request, uv_body, on_uv_done);
}

static void
run_on_uv (Run run)
{
  start_all (&run);
  uv_run (uv_default_loop (), UV_RUN_DEFAULT);
  g_assert_true (run.pending == 0);
}

static void
many_uv (Bench *bench)
{
  run_on_uv (start_run (bench, bench->size, FALSE));
}

static void
serial_uv (Bench *bench)
{
  run_on_uv (start_run (bench, 1, FALSE));
}

static void
blocking_uv (Bench *bench)
{
  run_on_uv (start_run (bench, bench->size, TRUE));
}
#endif

static gboolean
occupy (gpointer lock, GError **error)
{
  g_mutex_lock (lock);
  g_mutex_unlock (lock);

  return TRUE;
}

static void
cancel_weft (Bench *bench)
{
  g_autoptr (WeftExecutor) pool = weft_thread_pool_new (1);
  g_autofree WeftFuture **jobs = g_new (WeftFuture *, bench->size);
  static GMutex lock;
  WeftFuture *occupant;

  g_mutex_lock (&lock);
  occupant = weft_run_in_executor (pool, occupy, &lock, NULL);
  for (guint i = 0; i < bench->size; i++)
    jobs[i] = weft_run_in_executor (pool, occupy, &lock, NULL);

  for (guint i = 0; i < bench->size; i++)
    {
      weft_future_cancel (jobs[i]);
      g_assert_false (weft_await_take (jobs[i], NULL, NULL));
    }

  g_mutex_unlock (&lock);
  g_assert_true (weft_await_take (occupant, NULL, NULL));
}

static const char *const echo_argv[] = { "echo", "hello", NULL };

static void
command_weft (Bench *bench)
{
  for (guint i = 0; i < bench->size; i++)
    {
      g_autoptr (WeftProcessOutput) output = weft_run_command (echo_argv, WEFT_FOREVER, NULL);

      g_assert_true (g_bytes_get_size (weft_process_output_get_stdout (output)) == 6);
    }
}

static void
command_gio (Bench *bench)
{
  for (guint i = 0; i < bench->size; i++)
    {
      g_autoptr (GSubprocess) child = g_subprocess_newv (
          echo_argv, G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE, NULL);
      g_auto (WeftCall) call = WEFT_CALL_INIT;
      g_autoptr (GBytes) output = NULL;

      g_subprocess_communicate_async (child, NULL, WEFT_ASYNC (&call));
      g_subprocess_communicate_finish (child, weft_call_wait (&call), &output, NULL, NULL);
      g_assert_true (g_bytes_get_size (output) == 6);
    }
}

static const BenchRow rows[] = {
  { "threads/many",
    "An empty thread job; the size counts those submitted at once",
    { 100, 10000 },
    { { "weft", many_weft, .in_task = TRUE },
      { "weft callback", many_glib, .data = start_weft },
      { "GTask", many_glib, .target = 2, .data = start_gtask },
      { "libdex", BENCH_DEX (many_dex), .target = 2, .data = BENCH_DEX (start_dex_callback) },
      { "libdex fiber", BENCH_DEX (many_dex), .target = 2, .data = BENCH_DEX (start_dex_fiber) },
      { "libuv", BENCH_UV (many_uv), .data = BENCH_UV (start_uv) } },
    .target_size = 10000 },
  { "threads/very-many",
    "An empty thread job, with more at once than a loop keeps spare futures for",
    { 100000 },
    { { "weft", many_weft, .in_task = TRUE },
      { "libuv", BENCH_UV (many_uv), .data = BENCH_UV (start_uv) } } },
  { "threads/one-at-a-time",
    "An empty thread job, awaited before the next",
    { 500 },
    { { "weft", serial_weft, .in_task = TRUE },
      { "GTask", serial_glib, .target = 0.9, .data = start_gtask },
      { "libdex", BENCH_DEX (serial_dex), .target = 0.9, .data = BENCH_DEX (start_dex_callback) },
      { "libuv", BENCH_UV (serial_uv), .data = BENCH_UV (start_uv) } } },
  { "threads/blocking",
    "A job that sleeps for 1 ms, on the default pool; the size counts jobs",
    { 200 },
    { { "weft", blocking_glib, .data = start_weft },
      { "GTask", blocking_glib, .data = start_gtask },
      { "libuv", BENCH_UV (blocking_uv), .data = BENCH_UV (start_uv) } } },
  { "threads/cancel",
    "Submit a job and cancel it in the queue; the size counts jobs",
    { 1000, 10000, 100000 },
    { { "weft", cancel_weft, .in_task = TRUE } } },
  { "processes/command",
    "Run echo and collect its output",
    { 20 },
    { { "weft", command_weft, .in_task = TRUE },
      { "GSubprocess", command_gio, .in_task = TRUE } } },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, rows, G_N_ELEMENTS (rows));
}
