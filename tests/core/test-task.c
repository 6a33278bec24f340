/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-support.h"

#define MS G_TIME_SPAN_MILLISECOND
#define CHAIN_LENGTH 100000

static gboolean
note_twice (gpointer text, GError **error)
{
  test_note (text);
  g_assert_true (weft_yield (NULL));
  test_note (text);

  return weft_return_string (text);
}

static gboolean
await_data (gpointer future, GError **error)
{
  return weft_await (future, error) && weft_return_value (weft_future_get_result (future, NULL));
}

static void
test_lazy_and_eager_start (void)
{
  weft_spawn_detached (note_twice, "lazy", NULL);
  g_object_unref (weft_spawn_eager (note_twice, "eager", NULL));
  test_note ("caller");

  test_drain ();
  test_assert_trail ("eager caller lazy eager lazy");
}

static void
test_eager_start_inside_task (void)
{
  WeftTask *self = weft_task_get_current ();
  g_autoptr (WeftTask) child = weft_spawn_eager (note_twice, "child", NULL);

  g_assert_true (weft_task_get_current () == self);
  test_note ("parent");
  g_assert_true (weft_await (WEFT_FUTURE (child), NULL));
  test_assert_trail ("child parent child");
}

static void
test_coroutine_is_lazy_and_runs_once (void)
{
  g_autoptr (WeftCoroutine) coroutine = weft_coroutine_new (note_twice, "step", test_note);
  g_autoptr (WeftFuture) task = NULL;
  g_autoptr (WeftFuture) same = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_true (weft_sleep (MS, NULL));
  test_assert_trail ("");

  task = weft_ensure_future (G_OBJECT (coroutine));
  same = weft_ensure_future (G_OBJECT (task));
  g_assert_true (WEFT_IS_TASK (task) && same == task);
  g_assert_true (weft_await (task, NULL));
  test_assert_trail ("step step step");

  g_assert_false (weft_await_take (WEFT_FUTURE (weft_task_new (coroutine, NULL)), NULL, &error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_INVALID_STATE);
}

static void
test_unstarted_work_releases_data (void)
{
  g_autoptr (WeftCoroutine) coroutine = weft_coroutine_new (note_twice, "task", test_note);
  g_autoptr (WeftTask) cancelled = weft_spawn (note_twice, "cancelled", test_note);

  g_object_unref (weft_coroutine_new (note_twice, "coroutine", test_note));
  g_object_unref (weft_task_new (coroutine, NULL));
  weft_future_cancel (WEFT_FUTURE (cancelled));

  test_drain ();
  test_assert_trail ("coroutine task cancelled");
  g_assert_true (weft_future_is_cancelled (WEFT_FUTURE (cancelled)));
}

static void
test_dropped_task_runs_on (void)
{
  g_autoptr (WeftFuture) future = weft_future_new ();
  g_autoptr (GPtrArray) tasks = NULL;
  int released = 0;

  g_object_unref (weft_spawn (await_data, future, NULL));
  test_drain ();
  tasks = weft_loop_list_tasks (weft_loop_get_current ());
  g_assert_cmpuint (tasks->len, ==, 1);
  g_assert_cmpstr (weft_task_get_name (tasks->pdata[0]), ==, "await_data");
  g_assert_nonnull (strstr (weft_task_get_spawn_site (tasks->pdata[0]), "test-task.c:"));

  weft_task_set_local (tasks->pdata[0], "key", &released, test_count);
  g_assert_true (weft_task_get_local (tasks->pdata[0], "key") == &released);
  weft_future_set_int (future, 3);
  test_drain ();
  g_assert_cmpint (weft_future_get_int (tasks->pdata[0], NULL), ==, 3);
  g_assert_cmpint (released, ==, 1);
}

static void
test_failure_is_reported_with_site (void)
{
  g_autoptr (WeftTask) task = weft_spawn (test_fail, "no disk", NULL);

  weft_task_set_name (task, "saver");
  g_test_expect_message ("Weft", G_LOG_LEVEL_WARNING, "*saver (*test-task.c:*): no disk");
  test_drain ();
  g_test_assert_expected_messages ();
}

static gboolean
fail_silently (gpointer data, GError **error)
{
  weft_return_string ("dropped");

  return FALSE;
}

static void
test_failure_without_error_gets_one (void)
{
  g_autoptr (WeftTask) task = weft_spawn (fail_silently, NULL, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_false (weft_await (WEFT_FUTURE (task), &error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_FAILED);
  g_assert_cmpuint (weft_future_get_result_type (WEFT_FUTURE (task)), ==, G_TYPE_NONE);
}

static void
test_misuse_outside_task (void)
{
  g_autoptr (WeftTask) task = weft_spawn (test_sleep_forever, NULL, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_false (weft_await (WEFT_FUTURE (task), &error));
  test_assert_error (error, WEFT_ERROR, WEFT_ERROR_NOT_IN_TASK);
  g_assert_false (weft_sleep (MS, &error));
  test_assert_error (error, WEFT_ERROR, WEFT_ERROR_NOT_IN_TASK);
  g_assert_null (weft_get_cancellable ());

  g_test_expect_message ("Weft", G_LOG_LEVEL_CRITICAL, "*only from the body*");
  weft_return_string ("nowhere");
  g_test_expect_message ("Weft", G_LOG_LEVEL_CRITICAL, "*WeftTask is settled by its own work*");
  g_assert_false (weft_future_set_string (WEFT_FUTURE (task), "forced"));
  g_test_expect_message ("Weft", G_LOG_LEVEL_CRITICAL, "*stackless coroutine*");
  weft_step_pause ();
  g_test_assert_expected_messages ();

  weft_future_cancel (WEFT_FUTURE (task));
}

static void
test_awaiting_oneself_fails (void)
{
  WeftFuture *self = WEFT_FUTURE (weft_task_get_current ());
  g_autoptr (GError) error = NULL;

  g_assert_false (weft_await (self, &error));
  test_assert_error (error, WEFT_ERROR, WEFT_ERROR_DEADLOCK);
  g_assert_false (weft_loop_run_until_complete (weft_loop_get_current (), self, &error));
  test_assert_error (error, WEFT_ERROR, WEFT_ERROR_DEADLOCK);
  g_assert_false (
      weft_await_take (WEFT_FUTURE (weft_spawn (await_data, self, NULL)), NULL, &error));
  test_assert_error (error, WEFT_ERROR, WEFT_ERROR_DEADLOCK);
}

static gboolean
await_then_sleep (gpointer future, GError **error)
{
  g_assert_true (weft_await (future, NULL));
  test_note ("value");
  g_assert_false (weft_await (future, NULL));
  g_assert_false (weft_yield (NULL));
  g_assert_false (weft_check_cancelled (NULL));
  g_assert_true (g_cancellable_is_cancelled (weft_get_cancellable ()));

  return weft_sleep (MS, error);
}

static void
test_settled_future_beats_cancel (void)
{
  g_autoptr (WeftFuture) future = weft_future_new ();
  g_autoptr (WeftTask) task = weft_spawn_eager (await_then_sleep, future, NULL);

  weft_future_set_int (future, 1);
  weft_future_cancel (WEFT_FUTURE (task));
  test_drain ();
  test_assert_trail ("value");
  g_assert_true (weft_future_is_cancelled (WEFT_FUTURE (task)));
}

static void
test_cancelled_waiter_leaves_others (void)
{
  g_autoptr (WeftFuture) future = weft_future_new ();
  g_autoptr (WeftTask) leaving = weft_spawn_eager (await_data, future, NULL);
  g_autoptr (WeftTask) staying = weft_spawn_eager (await_data, future, NULL);

  weft_future_cancel (WEFT_FUTURE (leaving));
  weft_future_set_int (future, 5);
  test_drain ();
  g_assert_true (weft_future_is_cancelled (WEFT_FUTURE (leaving)));
  g_assert_cmpint (weft_future_get_int (WEFT_FUTURE (staying), NULL), ==, 5);
}

/* On the default context, which the main thread does not own between runs. */
static void
test_cancel_between_runs_is_immediate (void)
{
  test_cancelled_waiter_leaves_others ();
  g_assert_true (weft_loop_close (weft_loop_get_current (), WEFT_FOREVER, NULL));
}

static gboolean
sleep_with_cancellable (gpointer kept, GError **error)
{
  *(GCancellable **) kept = g_object_ref (weft_get_cancellable ());
  weft_report_progress (0.5);

  return test_sleep_forever (NULL, error);
}

static gpointer
cancel_future (gpointer future)
{
  return GINT_TO_POINTER (weft_future_cancel (future));
}

static void
test_cancel_from_thread (void)
{
  g_autoptr (GCancellable) cancellable = NULL;
  g_autoptr (WeftTask) task = weft_spawn_eager (sleep_with_cancellable, &cancellable, NULL);

  g_assert_cmpfloat (weft_future_get_progress (WEFT_FUTURE (task)), ==, 0.5);
  g_assert_nonnull (g_thread_join (g_thread_new ("cancel", cancel_future, task)));
  g_assert_false (g_cancellable_is_cancelled (cancellable));

  test_drain ();
  g_assert_true (g_cancellable_is_cancelled (cancellable));
  g_assert_true (weft_future_is_cancelled (WEFT_FUTURE (task)));
}

static WeftStep
step_through (const GValue *value, const GError *error, gpointer data)
{
  int *state = data;
  g_autoptr (WeftFuture) future = NULL;

  switch ((*state)++)
    {
    case 0:
      g_assert_false (weft_yield (NULL));
      return weft_step_pause ();
    case 1:
      future = weft_sleep_future (G_TIME_SPAN_HOUR);
      return weft_step_await (future);
    case 2:
      g_assert_true (value == NULL && error == NULL);
      return weft_step_yield (NULL);
    case 3:
      g_assert_error (error, WEFT_ERROR, WEFT_ERROR_INVALID_STATE);
      return weft_step_await (WEFT_FUTURE (weft_task_get_current ()));
    case 4:
      g_assert_error (error, WEFT_ERROR, WEFT_ERROR_DEADLOCK);
      future = WEFT_FUTURE (weft_spawn (note_twice, "fiber", NULL));
      return weft_step_await (future);
    default:
      return weft_step_return (value);
    }
}

static void
test_stackless_steps (void)
{
  g_auto (GValue) result = G_VALUE_INIT;
  gint64 start = weft_loop_get_time (weft_loop_get_current ());
  int state = 0;

  g_assert_true (weft_await_take (WEFT_FUTURE (weft_spawn_stackless (step_through, &state, NULL)),
                                  &result, NULL));
  g_assert_cmpstr (g_value_get_string (&result), ==, "fiber");
  g_assert_cmpint (weft_loop_get_time (weft_loop_get_current ()) - start, ==, G_TIME_SPAN_HOUR);
  test_assert_trail ("fiber fiber");
}

static WeftStep
step_nowhere (const GValue *value, const GError *error, gpointer data)
{
  return WEFT_STEP_AWAIT;
}

static void
test_stackless_must_await_something (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (weft_await_take (WEFT_FUTURE (weft_spawn_stackless (step_nowhere, NULL, NULL)),
                                   NULL, &error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_INVALID_STATE);
}

static WeftStep
step_await_data (const GValue *value, const GError *error, gpointer future)
{
  if (error != NULL)
    return weft_step_fail (error);

  return future != NULL ? weft_step_await (future) : weft_step_pause ();
}

static void
test_cancel_passes_down_long_chain (void)
{
  g_autoptr (WeftTask) first = weft_spawn_stackless (step_await_data, NULL, NULL);
  g_autoptr (WeftTask) last = g_object_ref (first);
  g_autoptr (GError) error = NULL;

  for (int i = 0; i < CHAIN_LENGTH; i++)
    last = weft_spawn_stackless (step_await_data, last, g_object_unref);

  g_assert_true (weft_yield (NULL));
  weft_future_cancel (WEFT_FUTURE (last));
  g_assert_true (weft_future_is_cancelling (WEFT_FUTURE (first)));
  g_assert_false (weft_await (WEFT_FUTURE (last), &error));
  test_assert_cancelled (error);
}

static void
note_stack (gpointer address)
{
  g_assert_false (weft_yield (NULL));
  *(gpointer *) address = __builtin_frame_address (0);
}

static gboolean
hop (gpointer address, GError **error)
{
  weft_call_on_native_stack (note_stack, address);

  return TRUE;
}

static gboolean
hop_from_eager_child (gpointer address, GError **error)
{
  g_object_unref (weft_spawn_eager (hop, address, NULL));

  return weft_yield (error);
}

static void
test_hop_reaches_native_stack (void)
{
  char *native = NULL;
  char *hopped = NULL;

  weft_call_on_native_stack (note_stack, &native);
  weft_spawn_detached (hop_from_eager_child, &hopped, NULL);
  test_drain ();
  g_assert_cmpint (ABS (native - hopped), <, 65536);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add ("/task/lazy-and-eager-start", WEFT_CLOCK_AUTO, test_lazy_and_eager_start);
  test_add_task ("/task/eager-start-inside-task", WEFT_CLOCK_AUTO, test_eager_start_inside_task);
  test_add_task ("/task/coroutine-is-lazy-and-runs-once", WEFT_CLOCK_AUTO,
                 test_coroutine_is_lazy_and_runs_once);
  test_add ("/task/unstarted-work-releases-data", WEFT_CLOCK_AUTO,
            test_unstarted_work_releases_data);
  test_add ("/task/dropped-task-runs-on", WEFT_CLOCK_AUTO, test_dropped_task_runs_on);
  test_add ("/task/failure-is-reported-with-site", WEFT_CLOCK_MANUAL,
            test_failure_is_reported_with_site);
  test_add_task ("/task/failure-without-error-gets-one", WEFT_CLOCK_AUTO,
                 test_failure_without_error_gets_one);
  test_add ("/task/misuse-outside-task", WEFT_CLOCK_AUTO, test_misuse_outside_task);
  test_add_task ("/task/awaiting-oneself-fails", WEFT_CLOCK_AUTO, test_awaiting_oneself_fails);
  test_add ("/task/settled-future-beats-cancel", WEFT_CLOCK_AUTO, test_settled_future_beats_cancel);
  test_add ("/task/cancelled-waiter-leaves-others", WEFT_CLOCK_AUTO,
            test_cancelled_waiter_leaves_others);
  test_add ("/task/cancel-from-thread", WEFT_CLOCK_AUTO, test_cancel_from_thread);
  test_add_task ("/task/stackless-steps", WEFT_CLOCK_AUTO, test_stackless_steps);
  test_add_task ("/task/stackless-must-await-something", WEFT_CLOCK_AUTO,
                 test_stackless_must_await_something);
  test_add_task ("/task/cancel-passes-down-long-chain", WEFT_CLOCK_AUTO,
                 test_cancel_passes_down_long_chain);
  test_add ("/task/hop-reaches-native-stack", WEFT_CLOCK_AUTO, test_hop_reaches_native_stack);

  g_test_add_func ("/task/cancel-between-runs-is-immediate", test_cancel_between_runs_is_immediate);

  return g_test_run ();
}
