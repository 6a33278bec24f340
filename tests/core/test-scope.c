/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-support.h"

#define MS G_TIME_SPAN_MILLISECOND

static gint64
now (void)
{
  return weft_loop_get_time (weft_loop_get_current ());
}

static gboolean
sleep_and_note (gpointer text, GError **error)
{
  if (!weft_sleep (10 * MS, error))
    return FALSE;

  test_note (text);

  return TRUE;
}

static gboolean
clean_up_slowly (gpointer text, GError **error)
{
  g_auto (WeftScope) shield = WEFT_SCOPE_INIT;

  g_assert_false (test_sleep_forever (NULL, error));
  weft_scope_enter_shielded (&shield, G_TIME_SPAN_SECOND);
  g_assert_true (sleep_and_note (text, NULL));

  return weft_scope_leave (&shield, error);
}

static gboolean
fail_when_cancelled (gpointer message, GError **error)
{
  g_assert_false (test_sleep_forever (NULL, NULL));

  return test_fail (message, error);
}

static void
test_leave_joins_children (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  gint64 start = now ();

  for (int i = 0; i < 2; i++)
    {
      weft_scope_enter (&scope);
      weft_scope_spawn (&scope, sleep_and_note, "a", NULL);
      weft_scope_spawn (&scope, sleep_and_note, "b", NULL);
      g_assert_true (weft_scope_leave (&scope, NULL));
      test_assert_trail ("a b");
    }

  g_assert_cmpint (now () - start, ==, 20 * MS);
}

static void
test_deadline_becomes_timed_out (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;
  gint64 start = now ();

  weft_scope_enter_timeout (&scope, G_TIME_SPAN_HOUR);
  weft_scope_set_timeout (&scope, 5 * MS);
  g_assert_false (test_sleep_forever (NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_false (weft_scope_leave (&scope, &error));
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  g_assert_cmpint (now () - start, ==, 5 * MS);

  weft_scope_enter_timeout (&scope, 0);
  g_assert_false (weft_sleep (MS, NULL));
  g_assert_false (weft_scope_leave (&scope, &error));
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);

  weft_scope_enter_timeout (&scope, MS);
  weft_scope_spawn (&scope, test_sleep_forever, NULL, NULL);
  g_assert_false (weft_scope_leave (&scope, &error));
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);

  g_assert_true (weft_sleep (MS, NULL));
}

static void
test_result_beats_deadline (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;
  g_autoptr (WeftFuture) sleep = weft_sleep_future (MS);

  weft_scope_enter_timeout (&scope, MS);
  g_assert_true (weft_await (sleep, &error));
  g_assert_true (weft_scope_is_cancelled (&scope));
  g_assert_true (weft_scope_leave (&scope, &error));
}

static void
test_timeout_waits_for_clean_up (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;

  weft_scope_enter_timeout (&scope, MS);
  weft_await_take (WEFT_FUTURE (weft_spawn (clean_up_slowly, "cleaned", NULL)), NULL, &error);
  test_assert_trail ("cleaned");
  g_assert_false (weft_scope_leave (&scope, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
}

static void
test_absorbs_only_its_own (void)
{
  g_auto (WeftScope) outer = WEFT_SCOPE_INIT;
  g_auto (WeftScope) inner = WEFT_SCOPE_INIT;
  g_autoptr (WeftFuture) foreign = weft_future_new ();
  g_autoptr (GError) error = NULL;

  weft_scope_enter_timeout (&outer, MS);
  weft_scope_enter (&inner);
  weft_scope_cancel (&inner);
  g_assert_false (weft_yield (&error));
  g_assert_true (weft_scope_leave (&inner, &error));

  weft_scope_enter (&inner);
  weft_future_cancel (foreign);
  weft_await (foreign, &error);
  g_assert_false (weft_scope_leave (&inner, &error));
  test_assert_cancelled (error);

  weft_scope_enter_timeout (&inner, G_TIME_SPAN_HOUR);
  test_sleep_forever (NULL, &error);
  g_assert_false (weft_scope_leave (&inner, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_false (weft_scope_leave (&outer, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
}

static void
test_shield_holds_cancellation_off (void)
{
  g_auto (WeftScope) outer = WEFT_SCOPE_INIT;
  g_auto (WeftScope) shield = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;
  GCancellable *cancellable;

  weft_scope_enter_timeout (&outer, MS);
  cancellable = weft_get_cancellable ();
  weft_scope_enter_shielded (&shield, 15 * MS);
  weft_scope_spawn (&shield, sleep_and_note, "child", NULL);
  g_assert_true (weft_sleep (12 * MS, NULL));
  g_assert_true (g_cancellable_is_cancelled (cancellable));
  g_assert_false (g_cancellable_is_cancelled (weft_get_cancellable ()));

  test_sleep_forever (NULL, &error);
  g_assert_false (weft_scope_leave (&shield, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  g_assert_false (weft_yield (NULL));
  g_assert_false (weft_scope_leave (&outer, NULL));
  test_assert_trail ("child");
}

static void
test_first_failure_cancels_the_rest (void)
{
  GPtrArray *reports = test_capture_reports ();
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;

  weft_scope_enter (&scope);
  weft_scope_spawn (&scope, clean_up_slowly, "cleaned", NULL);
  weft_scope_spawn (&scope, fail_when_cancelled, "later", NULL);
  weft_scope_spawn (&scope, test_fail, "first", NULL);
  g_assert_false (test_sleep_forever (NULL, &error));
  g_assert_false (weft_scope_leave (&scope, &error));

  g_assert_cmpstr (error->message, ==, "first");
  test_assert_trail ("cleaned");
  g_assert_cmpuint (reports->len, ==, 1);
  g_assert_cmpstr (reports->pdata[0], ==, "fail_when_cancelled: later");
}

static void
test_body_failure_cancels_children (void)
{
  GPtrArray *reports = test_capture_reports ();
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;

  weft_scope_enter (&scope);
  weft_scope_spawn (&scope, fail_when_cancelled, "child", NULL);
  g_assert_true (weft_yield (NULL));
  test_fail ("body", &error);
  g_assert_false (weft_scope_leave (&scope, &error));
  g_assert_cmpstr (error->message, ==, "body");
  g_assert_cmpuint (reports->len, ==, 1);
  g_clear_error (&error);

  weft_scope_enter (&scope);
  weft_scope_spawn (&scope, test_fail, "child", NULL);
  fail_when_cancelled ("body", &error);
  g_assert_false (weft_scope_leave (&scope, &error));
  g_assert_cmpstr (error->message, ==, "child");
  g_assert_cmpuint (reports->len, ==, 2);
  g_assert_true (g_str_has_suffix (reports->pdata[1], ": body"));
}

static gboolean
cancel_scope (gpointer scope, GError **error)
{
  weft_scope_cancel (scope);

  return TRUE;
}

static void
test_late_joiner_is_cancelled (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (WeftTask) eager = NULL;
  g_autoptr (GError) error = NULL;

  weft_scope_enter (&scope);
  eager = weft_spawn_eager (cancel_scope, &scope, NULL);
  weft_scope_add (&scope, WEFT_FUTURE (eager));
  weft_scope_spawn (&scope, test_fail, "released", test_note);
  g_assert_true (g_cancellable_is_cancelled (weft_scope_get_cancellable (&scope)));
  g_assert_true (weft_scope_leave (&scope, &error));
  test_assert_trail ("released");
}

static void
return_early (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter (&scope);
  weft_scope_spawn (&scope, clean_up_slowly, "cleaned", NULL);
  weft_scope_spawn (&scope, fail_when_cancelled, "lost otherwise", NULL);
  g_assert_true (weft_yield (NULL));
}

static void
test_early_return_ends_children (void)
{
  GPtrArray *reports = test_capture_reports ();

  return_early ();
  test_assert_trail ("cleaned");
  g_assert_cmpuint (reports->len, ==, 1);
  g_assert_true (weft_yield (NULL));
}

static gboolean
forget_to_leave (gpointer data, GError **error)
{
  WeftScope scope = WEFT_SCOPE_INIT;

  weft_scope_enter_timeout (&scope, G_TIME_SPAN_HOUR);
  weft_scope_spawn (&scope, clean_up_slowly, "cleaned", NULL);

  return weft_yield (error);
}

static void
test_forgotten_scope_is_ended (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  g_test_expect_message ("Weft", G_LOG_LEVEL_CRITICAL, "*forget_to_leave*did not leave*");
  g_assert_true (
      weft_await_take (WEFT_FUTURE (weft_spawn (forget_to_leave, NULL, NULL)), NULL, NULL));

  g_test_expect_message ("Weft", G_LOG_LEVEL_CRITICAL, "*did not leave*");
  weft_scope_enter (&scope);
  forget_to_leave (NULL, NULL);
  g_assert_true (weft_scope_leave (&scope, NULL));

  g_test_assert_expected_messages ();
  test_assert_trail ("cleaned cleaned");
}

static void
test_outside_task_is_refused (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;

  g_test_expect_message ("Weft", G_LOG_LEVEL_CRITICAL, "*outside a task*");
  weft_scope_enter (&scope);
  g_test_assert_expected_messages ();
  g_assert_false (weft_scope_leave (&scope, &error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_NOT_IN_TASK);
}

static gboolean
nest (gpointer depth, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  if (depth == NULL)
    return clean_up_slowly ("innermost", error);

  weft_scope_enter (&scope);
  if (GPOINTER_TO_INT (depth) % 10 == 0)
    weft_scope_spawn (&scope, nest, GINT_TO_POINTER (GPOINTER_TO_INT (depth) - 1), NULL);
  else
    nest (GINT_TO_POINTER (GPOINTER_TO_INT (depth) - 1), error);

  return weft_scope_leave (&scope, error);
}

static void
test_task_cancel_reaches_innermost (void)
{
  g_autoptr (WeftTask) task = weft_spawn (nest, GINT_TO_POINTER (1000), NULL);
  g_autoptr (GError) error = NULL;

  g_assert_true (weft_sleep (MS, NULL));
  weft_future_cancel (WEFT_FUTURE (task));
  g_assert_false (weft_await (WEFT_FUTURE (task), &error));
  test_assert_cancelled (error);
  test_assert_trail ("innermost");
}

static gboolean
use_weft_from_idle (gpointer sent)
{
  g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_VALUE, 1);
  GValue item = G_VALUE_INIT;

  g_assert_true (weft_check_cancelled (NULL));
  g_assert_null (weft_get_cancellable ());
  *(WeftFuture **) sent = weft_channel_send_future (channel, g_value_init (&item, G_TYPE_INT));

  return G_SOURCE_REMOVE;
}

static void
test_nested_callbacks_are_not_cancelled (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GSource) idle = g_idle_source_new ();
  g_autoptr (WeftFuture) sent = NULL;

  weft_scope_enter (&scope);
  weft_scope_cancel (&scope);
  g_source_set_callback (idle, use_weft_from_idle, &sent, NULL);
  g_source_attach (idle, g_main_context_get_thread_default ());
  test_drain ();

  g_assert_nonnull (weft_future_get_result (sent, NULL));
  g_assert_false (weft_check_cancelled (NULL));
  g_assert_true (weft_scope_leave (&scope, NULL));
}

static void
await_in_handler (GCancellable *cancellable, GError **error)
{
  weft_sleep (G_TIME_SPAN_SECOND, error);
}

static void
test_cancel_handler_cannot_suspend (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;

  weft_scope_enter (&scope);
  g_cancellable_connect (weft_scope_get_cancellable (&scope), G_CALLBACK (await_in_handler), &error,
                         NULL);
  weft_scope_cancel (&scope);

  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_NESTED_DISPATCH);
  g_assert_true (weft_scope_leave (&scope, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/scope/leave-joins-children", WEFT_CLOCK_AUTO, test_leave_joins_children);
  test_add_task ("/scope/deadline-becomes-timed-out", WEFT_CLOCK_AUTO,
                 test_deadline_becomes_timed_out);
  test_add_task ("/scope/result-beats-deadline", WEFT_CLOCK_AUTO, test_result_beats_deadline);
  test_add_task ("/scope/timeout-waits-for-clean-up", WEFT_CLOCK_AUTO,
                 test_timeout_waits_for_clean_up);
  test_add_task ("/scope/absorbs-only-its-own", WEFT_CLOCK_AUTO, test_absorbs_only_its_own);
  test_add_task ("/scope/shield-holds-cancellation-off", WEFT_CLOCK_AUTO,
                 test_shield_holds_cancellation_off);
  test_add_task ("/scope/first-failure-cancels-the-rest", WEFT_CLOCK_AUTO,
                 test_first_failure_cancels_the_rest);
  test_add_task ("/scope/body-failure-cancels-children", WEFT_CLOCK_AUTO,
                 test_body_failure_cancels_children);
  test_add_task ("/scope/late-joiner-is-cancelled", WEFT_CLOCK_AUTO, test_late_joiner_is_cancelled);
  test_add_task ("/scope/early-return-ends-children", WEFT_CLOCK_AUTO,
                 test_early_return_ends_children);
  test_add_task ("/scope/forgotten-scope-is-ended", WEFT_CLOCK_AUTO, test_forgotten_scope_is_ended);
  test_add ("/scope/outside-task-is-refused", WEFT_CLOCK_AUTO, test_outside_task_is_refused);
  test_add_task ("/scope/task-cancel-reaches-innermost", WEFT_CLOCK_AUTO,
                 test_task_cancel_reaches_innermost);
  test_add_task ("/scope/nested-callbacks-are-not-cancelled", WEFT_CLOCK_AUTO,
                 test_nested_callbacks_are_not_cancelled);
  test_add_task ("/scope/cancel-handler-cannot-suspend", WEFT_CLOCK_AUTO,
                 test_cancel_handler_cannot_suspend);

  return g_test_run ();
}
