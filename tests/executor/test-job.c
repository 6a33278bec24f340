/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-jobs.h"

static GThread *loop_thread;

static gboolean
return_number (gpointer data, GError **error)
{
  g_assert_true (g_thread_self () != loop_thread);

  return weft_return_int (GPOINTER_TO_INT (data));
}

static gboolean
count_run (gpointer data, GError **error)
{
  test_count (data);

  return TRUE;
}

static void
test_result_arrives (void)
{
  g_autoptr (WeftFuture) job = weft_run_in_thread (return_number, GINT_TO_POINTER (42), NULL);

  g_assert_cmpstr (weft_job_get_name (WEFT_JOB (job)), ==, "return_number");
  g_assert_true (weft_await (job, NULL));
  g_assert_cmpint (weft_future_get_int (job, NULL), ==, 42);
  assert_fails_saying (weft_run_in_thread (test_fail, "no luck", NULL), G_IO_ERROR,
                       G_IO_ERROR_FAILED, "no luck");
}

static void
test_unobserved_failure_is_reported (void)
{
  GPtrArray *reports = test_capture_reports ();

  g_object_unref (weft_run_in_thread (test_fail, "unheard", NULL));
  test_wait_until (reports->len > 0);
  g_assert_true (g_str_has_suffix (reports->pdata[0], "unheard"));
}

static void
note_finalized (gpointer data, GObject *object)
{
  g_assert_true (g_thread_self () == loop_thread);
  test_count (data);
}

static gboolean
return_object (gpointer data, GError **error)
{
  return weft_return_object (data);
}

static void
test_last_reference_goes_on_loop (void)
{
  int finalized = 0;

  for (int i = 0; i < 200; i++)
    {
      GObject *widget = g_object_new (G_TYPE_OBJECT, NULL);

      g_object_weak_ref (widget, note_finalized, &finalized);
      g_object_unref (weft_run_in_thread (return_object, widget, g_object_unref));
    }

  /* The workers are idle now, and would be until they retire. */
  test_wait_until (finalized == 200);
}

static void
test_queued_job_cancels_at_once (void)
{
  g_autoptr (WeftExecutor) pool = weft_thread_pool_new (1);
  Gate gate = { 0 };
  g_autoptr (GPtrArray) blockers = gate_fill (&gate, pool, 1);
  int calls = 0;
  g_autoptr (WeftFuture) job = weft_run_in_executor (pool, count_run, &calls, test_count);

  g_assert_true (weft_future_cancel (job));
  g_assert_true (weft_future_is_cancelled (job));
  g_assert_cmpint (calls, ==, 1);

  gate_release (&gate, blockers);
  assert_succeeds (weft_run_in_executor (pool, return_number, NULL, NULL));
  g_assert_cmpint (calls, ==, 1);
}

static gboolean
wait_for_cancellable (gpointer data, GError **error)
{
  GCancellable *cancellable = weft_get_cancellable ();

  test_count (data);
  while (!g_cancellable_set_error_if_cancelled (cancellable, error))
    g_usleep (200);

  return FALSE;
}

static void
test_running_job_sees_cancellable (void)
{
  int started = 0;
  WeftFuture *job = weft_run_in_thread (wait_for_cancellable, &started, NULL);

  test_wait_until (g_atomic_int_get (&started));
  weft_future_cancel (job);
  assert_fails (job, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static gboolean
ask_for_cancellable_late (gpointer data, GError **error)
{
  gate_pass (data, NULL);

  return weft_return_boolean (g_cancellable_is_cancelled (weft_get_cancellable ()));
}

static void
test_result_beats_cancellation (void)
{
  Gate gate = { 0 };
  g_autoptr (WeftFuture) job = weft_run_in_thread (ask_for_cancellable_late, &gate, NULL);

  gate_await_arrivals (&gate, 1);
  weft_future_cancel (job);
  gate_open (&gate);
  g_assert_true (weft_await (job, NULL));
  g_assert_true (weft_future_get_boolean (job, NULL));
}

static void
note_release (gpointer data)
{
  test_note ("released");
}

static gboolean
await_gate_job (gpointer data, GError **error)
{
  weft_await_take (weft_run_in_thread (gate_pass, data, note_release), NULL, NULL);
  test_note ("resumed");

  return weft_yield (error);
}

static void
test_cancelled_task_outlasts_job (void)
{
  Gate gate = { 0 };
  WeftFuture *task = WEFT_FUTURE (weft_spawn (await_gate_job, &gate, NULL));

  gate_await_arrivals (&gate, 1);
  weft_future_cancel (task);
  weft_sleep (20 * G_TIME_SPAN_MILLISECOND, NULL);
  test_assert_trail ("");

  gate_open (&gate);
  assert_fails (task, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  test_assert_trail ("released resumed");
}

static gboolean
report_often (gpointer data, GError **error)
{
  Gate *gates = data;

  gate_pass (&gates[0], NULL);
  for (int i = 1; i <= 100000; i++)
    weft_report_progress (i / 200000.0);

  return gate_pass (&gates[1], NULL);
}

static void
count_on_loop (gpointer count)
{
  g_assert_true (g_thread_self () == loop_thread);
  test_count (count);
}

static void
test_progress_is_coalesced (void)
{
  Gate gates[2] = { 0 };
  g_autoptr (WeftFuture) job = weft_run_in_thread (report_often, gates, NULL);
  int notifications = 0;

  g_signal_connect_swapped (job, "notify::progress", G_CALLBACK (count_on_loop), &notifications);
  gate_open (&gates[0]);
  while (g_atomic_int_get (&gates[1].arrived) == 0)
    g_usleep (1000);

  test_wait_until (notifications > 0);
  weft_sleep (5 * G_TIME_SPAN_MILLISECOND, NULL);
  g_assert_cmpint (notifications, ==, 1);
  g_assert_cmpfloat (weft_future_get_progress (job), ==, 0.5);

  g_signal_handlers_disconnect_by_data (job, &notifications);
  gate_open (&gates[1]);
  g_assert_true (weft_await (job, NULL));
}

static gboolean
ask_user (gpointer data, GError **error)
{
  g_assert_true (g_thread_self () == loop_thread);

  return weft_sleep (1000, error) && weft_return_string (data);
}

static gboolean
call_back (gpointer data, GError **error)
{
  g_auto (GValue) answer = G_VALUE_INIT;
  g_autoptr (GError) failure = NULL;

  g_assert_false (weft_job_call_in_loop (test_fail, "refused", NULL, &failure));
  g_assert_cmpstr (failure->message, ==, "refused");

  return weft_job_call_in_loop (ask_user, "yes", &answer, error) && weft_return_value (&answer);
}

static void
test_calls_back_into_loop (void)
{
  g_autoptr (WeftFuture) job = weft_run_in_thread (call_back, NULL, NULL);
  GError *error = NULL;

  g_assert_true (weft_await (job, NULL));
  g_assert_cmpstr (weft_future_get_string (job, NULL), ==, "yes");

  g_assert_false (weft_job_call_in_loop (ask_user, "no", NULL, &error));
  test_assert_error (error, WEFT_ERROR, WEFT_ERROR_INVALID_STATE);
}

static gboolean
clean_up_slowly (gpointer data, GError **error)
{
  g_auto (WeftScope) shield = WEFT_SCOPE_INIT;

  test_count (data);
  weft_sleep (WEFT_FOREVER, error);
  weft_scope_enter_shielded (&shield, WEFT_FOREVER);
  weft_sleep (10 * G_TIME_SPAN_MILLISECOND, NULL);
  weft_scope_leave (&shield, NULL);
  test_count (data);

  return FALSE;
}

static gboolean
call_and_be_cancelled (gpointer data, GError **error)
{
  g_assert_false (weft_job_call_in_loop (clean_up_slowly, data, NULL, error));
  g_assert_cmpint (g_atomic_int_get ((int *) data), ==, 2);
  g_assert_false (weft_job_call_in_loop (clean_up_slowly, data, NULL, NULL));

  return FALSE;
}

static void
test_cancelling_reaches_call_in_loop (void)
{
  int steps = 0;
  WeftFuture *job = weft_run_in_thread (call_and_be_cancelled, &steps, NULL);

  test_wait_until (steps == 1);
  weft_future_cancel (job);
  assert_fails (job, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (steps, ==, 2);
}

typedef struct
{
  Gate gate;
  WeftFuture *plain;
  WeftFuture *task;
} Waits;

static gboolean
wait_when_cancelled (gpointer data, GError **error)
{
  Waits *waits = data;

  gate_pass (&waits->gate, NULL);
  g_assert_false (weft_job_wait_for (waits->plain, NULL));
  g_assert_false (weft_job_wait_for (waits->task, error));
  g_assert_true (weft_future_is_done (waits->task));

  return FALSE;
}

static void
test_cancelled_job_joins_work (void)
{
  g_autoptr (WeftFuture) plain = weft_future_new ();
  g_autoptr (WeftTask) task = weft_spawn (test_sleep_forever, NULL, NULL);
  Waits waits = { .plain = plain, .task = WEFT_FUTURE (task) };
  WeftFuture *job = weft_run_in_thread (wait_when_cancelled, &waits, NULL);

  gate_await_arrivals (&waits.gate, 1);
  weft_future_cancel (job);
  gate_open (&waits.gate);
  assert_fails (job, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_false (weft_future_is_done (plain));
}

static void
test_closing_loop_joins_jobs (void)
{
  int count = 0;
  g_autoptr (WeftFuture) job = weft_run_in_thread (wait_for_cancellable, &count, test_count);

  while (g_atomic_int_get (&count) == 0)
    g_usleep (1000);

  g_assert_true (weft_loop_close (weft_future_get_loop (job), WEFT_FOREVER, NULL));
  g_assert_true (weft_future_is_cancelled (job));
  g_assert_cmpint (count, ==, 2);
}

static void
submit_too_late (gpointer calls)
{
  g_autoptr (WeftFuture) job = weft_run_in_thread (count_run, calls, test_count);
  const GError *error = weft_future_get_error (job);

  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_CLOSED);
}

static void
test_closed_loop_refuses_job (void)
{
  WeftLoop *loop = weft_loop_get_current ();
  int calls = 0;

  weft_handle_unref (
      weft_loop_call_later (loop, WEFT_FOREVER, test_count, &calls, submit_too_late));
  g_assert_true (weft_loop_close (loop, WEFT_FOREVER, NULL));
  g_assert_cmpint (calls, ==, 1);
}

static void
test_straggler_ends_after_loop (void)
{
  static Gate gate;
  g_autoptr (WeftFuture) job = weft_run_in_thread (gate_pass, &gate, NULL);
  g_autoptr (GError) error = NULL;

  while (g_atomic_int_get (&gate.arrived) == 0)
    g_usleep (1000);

  g_assert_false (weft_loop_close (weft_future_get_loop (job), 1000, &error));
  g_assert_nonnull (strstr (error->message, "gate_pass"));

  gate_open (&gate);
  while (!weft_future_is_done (job))
    g_usleep (1000);
}

static GVariant *
twice (GVariant *argument, gpointer data, GError **error)
{
  return g_variant_new_int32 (2 * g_variant_get_int32 (argument));
}

static void
test_named_job_runs_on_thread (void)
{
  WeftExecutor *pool = weft_thread_pool_get_cpu ();
  g_autoptr (WeftFuture) job = NULL;
  int released = 0;

  weft_register_job ("twice", "i", twice, NULL, NULL);
  g_test_expect_message ("Weft", G_LOG_LEVEL_CRITICAL, "*already registered*twice*");
  weft_register_job ("twice", NULL, twice, &released, test_count);
  g_test_assert_expected_messages ();
  g_assert_cmpint (released, ==, 1);

  job = weft_executor_call (pool, "twice", g_variant_new_int32 (21));
  g_assert_true (weft_await (job, NULL));
  g_assert_cmpint (g_variant_get_int32 (weft_future_get_variant (job, NULL)), ==, 42);

  assert_fails_saying (weft_executor_call (pool, "twice", NULL), WEFT_ERROR,
                       WEFT_ERROR_TYPE_MISMATCH, "*“i”, not “()”");
  assert_fails (weft_executor_call (pool, "thrice", NULL), WEFT_ERROR, WEFT_ERROR_UNKNOWN_JOB);
}

static gboolean
wait_in_job (gpointer future, GError **error)
{
  return weft_job_wait_for (future, error);
}

static void
test_waiting_starts_a_task (void)
{
  g_autoptr (WeftCoroutine) coroutine = weft_coroutine_new (test_fail, "it ran", NULL);
  g_autoptr (WeftTask) task = weft_task_new (coroutine, NULL);
  g_autoptr (GError) error = NULL;

  weft_future_mark_observed (WEFT_FUTURE (task));
  g_assert_false (weft_await_take (weft_run_in_thread (wait_in_job, task, NULL), NULL, &error));
  g_assert_cmpstr (error->message, ==, "it ran");
}

static gboolean
wait_for_go (gpointer steps, GError **error)
{
  weft_future_set_result (((WeftFuture **) steps)[0], NULL);

  return weft_await (((WeftFuture **) steps)[1], error);
}

static gboolean
call_wait_for_go (gpointer steps, GError **error)
{
  return weft_job_call_in_loop (wait_for_go, steps, NULL, error);
}

static gboolean
run_shielded_job (gpointer steps, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter_shielded (&scope, WEFT_FOREVER);
  weft_await_take (weft_run_in_thread (call_wait_for_go, steps, NULL), NULL, error);

  return weft_scope_leave (&scope, error);
}

static void
test_shield_covers_call_in_loop (void)
{
  g_autoptr (WeftFuture) started = weft_future_new ();
  g_autoptr (WeftFuture) go = weft_future_new ();
  WeftFuture *steps[] = { started, go };
  g_autoptr (WeftTask) task = weft_spawn (run_shielded_job, steps, NULL);
  g_autoptr (WeftFuture) ended = NULL;

  g_assert_true (weft_await (started, NULL));
  ended = weft_loop_cancel_all (weft_loop_get_current (), WEFT_FOREVER);
  g_assert_true (weft_yield (NULL));
  weft_future_set_result (go, NULL);

  g_assert_true (weft_await (ended, NULL));
  g_assert_no_error (weft_future_get_error (WEFT_FUTURE (task)));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  loop_thread = g_thread_self ();

  test_add_task ("/job/result-arrives", WEFT_CLOCK_REAL, test_result_arrives);
  test_add_task ("/job/unobserved-failure-is-reported", WEFT_CLOCK_REAL,
                 test_unobserved_failure_is_reported);
  test_add_task ("/job/last-reference-goes-on-loop", WEFT_CLOCK_REAL,
                 test_last_reference_goes_on_loop);
  test_add_task ("/job/queued-job-cancels-at-once", WEFT_CLOCK_REAL,
                 test_queued_job_cancels_at_once);
  test_add_task ("/job/running-job-sees-cancellable", WEFT_CLOCK_REAL,
                 test_running_job_sees_cancellable);
  test_add_task ("/job/result-beats-cancellation", WEFT_CLOCK_REAL, test_result_beats_cancellation);
  test_add_task ("/job/cancelled-task-outlasts-job", WEFT_CLOCK_REAL,
                 test_cancelled_task_outlasts_job);
  test_add_task ("/job/progress-is-coalesced", WEFT_CLOCK_REAL, test_progress_is_coalesced);
  test_add_task ("/job/calls-back-into-loop", WEFT_CLOCK_REAL, test_calls_back_into_loop);
  test_add_task ("/job/cancelling-reaches-call-in-loop", WEFT_CLOCK_REAL,
                 test_cancelling_reaches_call_in_loop);
  test_add_task ("/job/cancelled-job-joins-work", WEFT_CLOCK_REAL, test_cancelled_job_joins_work);
  test_add ("/job/closing-loop-joins-jobs", WEFT_CLOCK_REAL, test_closing_loop_joins_jobs);
  test_add ("/job/closed-loop-refuses-job", WEFT_CLOCK_REAL, test_closed_loop_refuses_job);
  test_add ("/job/straggler-ends-after-loop", WEFT_CLOCK_REAL, test_straggler_ends_after_loop);
  test_add_task ("/job/named-job-runs-on-thread", WEFT_CLOCK_REAL, test_named_job_runs_on_thread);
  test_add_task ("/job/waiting-starts-a-task", WEFT_CLOCK_REAL, test_waiting_starts_a_task);
  test_add_task ("/job/shield-covers-call-in-loop", WEFT_CLOCK_REAL,
                 test_shield_covers_call_in_loop);

  return g_test_run ();
}
