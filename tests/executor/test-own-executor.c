/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-jobs.h"

/* Keeps its jobs for the test to run. */
#define TEST_TYPE_TRAY (test_tray_get_type ())
G_DECLARE_FINAL_TYPE (TestTray, test_tray, TEST, TRAY, GObject)

struct _TestTray
{
  GObject parent_instance;

  GQueue jobs;
  int cancellations;
};

static void
tray_submit (WeftExecutor *executor, WeftJob *job)
{
  g_queue_push_tail (&TEST_TRAY (executor)->jobs, g_object_ref (job));
}

static void
tray_cancel (WeftExecutor *executor, WeftJob *job)
{
  TEST_TRAY (executor)->cancellations++;
}

static void
tray_executor_init (WeftExecutorInterface *iface)
{
  iface->submit = tray_submit;
  iface->cancel = tray_cancel;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (TestTray,
                               test_tray,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (WEFT_TYPE_EXECUTOR, tray_executor_init))

static void
test_tray_class_init (TestTrayClass *klass)
{
}

static void
test_tray_init (TestTray *self)
{
}

static gboolean
note_run (gpointer data, GError **error)
{
  test_note (data);

  return TRUE;
}

static void
test_runs_what_is_not_cancelled (void)
{
  g_autoptr (TestTray) tray = g_object_new (TEST_TYPE_TRAY, NULL);
  WeftFuture *kept = weft_run_in_executor (WEFT_EXECUTOR (tray), note_run, "kept", NULL);
  WeftFuture *dropped = weft_run_in_executor (WEFT_EXECUTOR (tray), note_run, "dropped", NULL);

  weft_future_cancel (dropped);
  g_assert_cmpint (tray->cancellations, ==, 1);
  assert_fails (dropped, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  g_queue_foreach (&tray->jobs, (GFunc) (GCallback) weft_job_run, NULL);
  g_queue_clear_full (&tray->jobs, g_object_unref);
  g_assert_false (weft_future_is_done (kept));
  assert_succeeds (kept);
  test_assert_trail ("kept");
}

static void
test_answers_named_jobs_itself (void)
{
  g_autoptr (TestTray) tray = g_object_new (TEST_TYPE_TRAY, NULL);
  g_autoptr (WeftFuture) good =
      weft_executor_call (WEFT_EXECUTOR (tray), "echo", g_variant_new_string ("hello"));
  WeftFuture *bad = weft_executor_call (WEFT_EXECUTOR (tray), "echo", NULL);
  g_autoptr (GError) error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_BUSY, "busy");
  g_auto (GValue) value = G_VALUE_INIT;

  g_assert_true (weft_job_begin (WEFT_JOB (good)));
  g_assert_false (weft_job_begin (WEFT_JOB (good)));
  g_value_set_variant (g_value_init (&value, G_TYPE_VARIANT),
                       weft_job_get_argument (WEFT_JOB (good)));
  weft_job_finish (WEFT_JOB (good), &value, NULL);
  g_assert_true (weft_job_begin (WEFT_JOB (bad)));
  weft_job_finish (WEFT_JOB (bad), NULL, error);
  g_queue_clear_full (&tray->jobs, g_object_unref);

  assert_fails (bad, G_IO_ERROR, G_IO_ERROR_BUSY);
  g_assert_cmpstr (g_variant_get_string (weft_future_get_variant (good, NULL), NULL), ==, "hello");
}

static gboolean
call_in_loop (gpointer data, GError **error)
{
  return weft_job_call_in_loop (note_run, "called", NULL, error);
}

static void
test_job_on_loop_cannot_wait_for_it (void)
{
  g_autoptr (TestTray) tray = g_object_new (TEST_TYPE_TRAY, NULL);
  WeftFuture *job = weft_run_in_executor (WEFT_EXECUTOR (tray), call_in_loop, NULL, NULL);

  weft_job_run (WEFT_JOB (job));
  g_queue_clear_full (&tray->jobs, g_object_unref);
  assert_fails (job, WEFT_ERROR, WEFT_ERROR_DEADLOCK);
}

static void
test_shutdown_needs_close (void)
{
  g_autoptr (WeftExecutor) tray = g_object_new (TEST_TYPE_TRAY, NULL);

  assert_fails (weft_executor_shutdown_future (tray, WEFT_SHUTDOWN_CANCEL, 0), G_IO_ERROR,
                G_IO_ERROR_NOT_SUPPORTED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/own-executor/runs-what-is-not-cancelled", WEFT_CLOCK_REAL,
                 test_runs_what_is_not_cancelled);
  test_add_task ("/own-executor/answers-named-jobs-itself", WEFT_CLOCK_REAL,
                 test_answers_named_jobs_itself);
  test_add_task ("/own-executor/job-on-loop-cannot-wait-for-it", WEFT_CLOCK_REAL,
                 test_job_on_loop_cannot_wait_for_it);
  test_add_task ("/own-executor/shutdown-needs-close", WEFT_CLOCK_REAL, test_shutdown_needs_close);

  return g_test_run ();
}
