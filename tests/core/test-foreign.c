/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-support.h"

static void
note_result (const GValue *result, gpointer data)
{
  test_note (result != NULL ? (gpointer) g_value_get_string (result) : "nothing");
}

static void
note_error (const GError *error, gpointer data)
{
  test_note (g_error_matches (error, WEFT_ERROR, WEFT_ERROR_TYPE_MISMATCH) ? "unreadable"
                                                                           : error->message);
}

static void
then_and_drain (WeftFuture *future)
{
  int released = 0;

  weft_future_then (future, note_result, &released, test_count, note_error, &released, test_count);
  test_assert_trail ("");
  test_drain ();
  g_assert_cmpint (released, ==, 2);
}

static void
test_then_calls_one_function (void)
{
  g_autoptr (WeftFuture) text = weft_future_new ();
  g_autoptr (WeftFuture) empty = weft_future_new ();
  g_autoptr (WeftCoroutine) failing = weft_coroutine_new (test_fail, "broken", NULL);
  g_autoptr (WeftTask) unstarted = weft_task_new (failing, NULL);

  weft_future_set_string (text, "text");
  then_and_drain (text);
  test_assert_trail ("text");

  weft_future_set_result (empty, NULL);
  then_and_drain (empty);
  test_assert_trail ("nothing");

  then_and_drain (WEFT_FUTURE (unstarted));
  test_assert_trail ("broken");
}

static void
test_then_refuses_what_only_c_reads (void)
{
  g_autoptr (WeftFuture) pointer = weft_future_new ();
  g_autoptr (WeftFuture) latin1 = weft_future_new ();

  weft_future_set_pointer (pointer, pointer);
  then_and_drain (pointer);
  test_assert_trail ("unreadable");

  weft_future_set_string (latin1, "caf\xe9");
  then_and_drain (latin1);
  test_assert_trail ("unreadable");
}

static void
test_then_reports_an_unhandled_failure (void)
{
  GPtrArray *reports = test_capture_reports ();
  g_autoptr (WeftTask) task = weft_spawn (test_fail, "broken", NULL);

  weft_future_then (WEFT_FUTURE (task), note_result, NULL, NULL, NULL, NULL, NULL);
  test_drain ();
  g_assert_cmpuint (reports->len, ==, 1);
}

static void
test_task_ends_when_its_body_does (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (WeftTask) task = weft_task_new_foreign ("body", cancellable);
  WeftTask *caller = weft_task_get_current ();
  GValue result = G_VALUE_INIT;

  weft_future_cancel (WEFT_FUTURE (task));
  g_assert_true (g_cancellable_is_cancelled (cancellable));
  g_assert_true (weft_yield (NULL));
  g_assert_true (weft_future_is_cancelling (WEFT_FUTURE (task)));

  g_value_set_int (g_value_init (&result, G_TYPE_INT), 7);
  weft_task_finish_foreign (task, &result, NULL);
  weft_task_finish_foreign (task, NULL, NULL);
  g_assert_cmpint (weft_future_get_int (WEFT_FUTURE (task), NULL), ==, 7);
  g_assert_true (weft_task_get_current () == caller);
}

static void
finish_task (WeftFuture *clean_up, gpointer task)
{
  weft_task_finish_foreign (task, NULL, weft_future_get_error (clean_up));
}

static void
test_clean_up_under_way_is_spared (void)
{
  g_autoptr (WeftTask) task = weft_task_new_foreign (NULL, NULL);
  g_autoptr (WeftFuture) clean_up = weft_sleep_future (G_TIME_SPAN_SECOND);
  g_autoptr (WeftFuture) stray = weft_sleep_future (WEFT_FOREVER);

  weft_future_cancel (WEFT_FUTURE (task));
  weft_future_add_done_callback (clean_up, finish_task, task, NULL);
  g_assert_true (
      weft_await_take (weft_loop_cancel_all (weft_loop_get_current (), WEFT_FOREVER), NULL, NULL));
  g_assert_null (weft_future_get_error (WEFT_FUTURE (task)));
  g_assert_true (weft_future_is_cancelled (stray));
}

static WeftStep
await_until_failure (const GError *error, gpointer data)
{
  g_autoptr (WeftTask) child = NULL;

  if (error != NULL)
    return weft_step_fail (error);

  child = weft_spawn (test_fail, "broken", NULL);

  return weft_step_await (WEFT_FUTURE (child));
}

static void
test_coroutine_gets_failures (void)
{
  int released = 0;
  g_autoptr (WeftCoroutine) steps =
      weft_coroutine_new_foreign (await_until_failure, &released, test_count);
  g_autoptr (GError) error = NULL;

  g_assert_false (weft_await_take (weft_ensure_future (G_OBJECT (steps)), NULL, &error));
  g_assert_cmpstr (error->message, ==, "broken");
  g_assert_cmpint (released, ==, 1);
}

static void
test_ready_work_shows (void)
{
  WeftLoop *loop = weft_loop_get_current ();

  g_assert_false (weft_loop_has_ready_work (loop));
  weft_loop_post (loop, test_note, "posted", NULL);
  g_assert_true (weft_loop_has_ready_work (loop));
  test_drain ();
  test_assert_trail ("posted");
  g_assert_false (weft_loop_has_ready_work (loop));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add ("/then/calls-one-function", WEFT_CLOCK_AUTO, test_then_calls_one_function);
  test_add ("/then/refuses-what-only-c-reads", WEFT_CLOCK_AUTO,
            test_then_refuses_what_only_c_reads);
  test_add ("/then/reports-an-unhandled-failure", WEFT_CLOCK_AUTO,
            test_then_reports_an_unhandled_failure);
  test_add_task ("/foreign/task-ends-when-its-body-does", WEFT_CLOCK_AUTO,
                 test_task_ends_when_its_body_does);
  test_add_task ("/foreign/clean-up-under-way-is-spared", WEFT_CLOCK_AUTO,
                 test_clean_up_under_way_is_spared);
  test_add_task ("/foreign/coroutine-gets-failures", WEFT_CLOCK_AUTO, test_coroutine_gets_failures);
  test_add ("/foreign/ready-work-shows", WEFT_CLOCK_AUTO, test_ready_work_shows);

  return g_test_run ();
}
