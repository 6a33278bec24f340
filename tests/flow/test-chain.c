/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "flow-support.h"

static WeftFuture *
add_one (WeftFuture *source, gpointer data)
{
  return new_int_future (weft_future_get_int (source, NULL) + 1);
}

static WeftFuture *
run_work (WeftFuture *source, gpointer work)
{
  g_assert_true (weft_future_is_done (source));

  return work_start (work);
}

static WeftFuture *
only_count (WeftFuture *source, gpointer count)
{
  test_count (count);

  return NULL;
}

static void
test_success_skips_or_else (void)
{
  int calls = 0;
  g_autoptr (WeftFuture) source = new_int_future (1);
  g_autoptr (WeftFuture) skipped = weft_future_or_else (source, only_count, &calls, NULL);
  g_autoptr (WeftFuture) seen = weft_future_and_then (skipped, only_count, &calls, NULL);
  g_autoptr (WeftFuture) sum = weft_future_and_then (seen, add_one, NULL, NULL);

  g_assert_cmpint (calls, ==, 0);
  g_assert_cmpint (await_int (sum), ==, 2);
  g_assert_cmpint (calls, ==, 1);
  g_assert_true (weft_future_get_origin (seen) == source);
}

static void
test_failure_skips_and_then (void)
{
  Work bad = { MS, .failure = "bad" }, skipped = { 0 }, recovery = { 100 * MS, 7 };
  g_autoptr (WeftFuture) source = work_start (&bad);
  g_autoptr (WeftFuture) then = weft_future_and_then (source, run_work, &skipped, work_release);
  g_autoptr (WeftFuture) recovered = weft_future_or_else (then, run_work, &recovery, work_release);

  g_assert_cmpint (await_int (recovered), ==, 7);
  g_assert_cmpint (skipped.starts, ==, 0);
  g_assert_cmpint (skipped.releases, ==, 1);
  g_assert_cmpint (recovery.releases, ==, 1);
}

static void
test_cancellation_is_not_recovered_from (void)
{
  Work recovery = { 0 };
  g_autoptr (WeftFuture) source = weft_future_new ();
  g_autoptr (WeftFuture) link = weft_future_or_else (source, run_work, &recovery, NULL);

  weft_future_cancel (source);
  await_cancelled (link);
  g_assert_cmpint (recovery.starts, ==, 0);
}

static void
test_cancelled_link_does_not_pass_off_its_input (void)
{
  g_autoptr (WeftFuture) source = new_int_future (1);
  g_autoptr (WeftFuture) link = weft_future_and_then (source, add_one, NULL, NULL);

  weft_future_cancel (link);
  await_cancelled (link);
}

static void
test_cancelling_reaches_the_second_future (void)
{
  Work second = { WEFT_FOREVER, .cleanup = MS };
  g_autoptr (WeftFuture) source = new_int_future (1);
  g_autoptr (WeftFuture) link = weft_future_and_then (source, run_work, &second, NULL);

  pause_for (MS);
  weft_future_cancel (link);
  await_cancelled (link);
  g_assert_cmpint (second.ends, ==, 1);
}

static void
test_long_chain_is_cancelled_without_recursion (void)
{
  Work first = { WEFT_FOREVER };
  g_autoptr (WeftFuture) last = work_start (&first);

  for (int i = 0; i < 100000; i++)
    {
      g_autoptr (WeftFuture) before = last;

      last = weft_future_and_then (before, add_one, NULL, NULL);
    }

  pause_for (MS);
  weft_future_cancel (last);
  await_cancelled (last);
  g_assert_true (first.cancelled);
}

static void
test_finally_runs_to_its_end_when_cancelled (void)
{
  Work cleanup = { 10 * MS };
  g_autoptr (WeftFuture) source = weft_future_new ();
  g_autoptr (WeftFuture) link = weft_future_and_finally (source, run_work, &cleanup, work_release);

  weft_future_cancel (link);
  await_cancelled (link);
  g_assert_cmpint (cleanup.ends, ==, 1);
  g_assert_false (cleanup.cancelled);
  g_assert_cmpint (cleanup.releases, ==, 1);
}

static void
test_finally_keeps_the_first_failure (void)
{
  GPtrArray *reports = test_capture_reports ();
  Work good = { MS, 9 }, bad = { MS, .failure = "source" }, broken = { MS, .failure = "clean-up" };
  g_autoptr (WeftFuture) value = new_int_future (1);
  g_autoptr (WeftFuture) failure = work_start (&bad);
  g_autoptr (WeftFuture) kept = weft_future_and_finally (value, run_work, &good, NULL);
  g_autoptr (WeftFuture) spoilt = weft_future_and_finally (value, run_work, &broken, NULL);
  g_autoptr (WeftFuture) twice = weft_future_and_finally (failure, run_work, &broken, NULL);

  g_assert_cmpint (await_int (kept), ==, 1);
  await_failure (spoilt, "clean-up");
  await_failure (twice, "source");
  assert_one_report (reports, "clean-up");
}

static void
test_timeout_is_reported_after_the_clean_up (void)
{
  Work work = { WEFT_FOREVER, .cleanup = 5 * MS };
  g_autoptr (WeftFuture) task = work_start (&work);
  g_autoptr (GError) error = NULL;
  gint64 start = now ();

  g_assert_false (weft_timeout (task, 10 * MS, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  g_assert_cmpint (now () - start, ==, 15 * MS);
}

static void
test_timeout_loses_no_result (void)
{
  Work work = { WEFT_FOREVER, 7, .cleanup = MS, .stubborn = TRUE };
  g_autoptr (WeftFuture) task = work_start (&work);
  g_autoptr (WeftFuture) late = weft_timeout_future (task, MS);

  g_assert_cmpint (await_int (late), ==, 7);
  g_assert_true (weft_timeout (task, 0, NULL));
  g_assert_true (weft_timeout (task, -1, NULL));
  g_assert_true (weft_timeout (task, WEFT_FOREVER - 1, NULL));
}

static void
test_timeout_leaves_a_plain_future_to_its_other_waiter (void)
{
  g_autoptr (WeftFuture) shared = weft_future_new ();
  g_autoptr (WeftFuture) hasty = weft_timeout_future (shared, MS);
  g_autoptr (WeftFuture) patient = weft_timeout_future (shared, WEFT_FOREVER);

  await_error (hasty, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  weft_future_set_progress (shared, 0.5);
  pause_for (20 * MS);
  g_assert_cmpfloat (weft_future_get_progress (patient), ==, 0.5);
  weft_future_set_progress (shared, 0.75);
  pause_for (MS);
  g_assert_cmpfloat (weft_future_get_progress (patient), ==, 0.75);
  weft_future_set_int (shared, 7);
  g_assert_cmpint (await_int (patient), ==, 7);
}

static void
test_reused_future_holds_nothing_of_its_last_use (void)
{
  g_autoptr (WeftFuture) source = weft_future_new ();
  g_autoptr (WeftFuture) next = NULL;
  GObject *result = g_object_new (G_TYPE_OBJECT, NULL);

  weft_future_set_object (source, result);
  g_object_add_weak_pointer (result, (gpointer *) &result);
  g_object_unref (result);
  g_assert_true (weft_timeout (source, WEFT_FOREVER, NULL));
  g_clear_object (&source);
  g_assert_null (result);

  next = weft_all_future (NULL, 0);
  g_assert_true (weft_await (next, NULL));
  g_assert_true (weft_future_get_origin (next) == next);
}

static void
test_shield_keeps_shared_work_running (void)
{
  Work work = { 10 * MS, 7 };
  g_autoptr (WeftFuture) task = work_start (&work);
  g_autoptr (WeftFuture) shield = weft_shield_future (task);

  pause_for (MS);
  weft_future_cancel (shield);
  await_cancelled (shield);
  g_assert_cmpint (work.ends, ==, 0);
  g_assert_true (weft_shield (task, NULL));
  g_assert_false (work.cancelled);
}

static void
test_failure_behind_a_cancelled_shield_is_reported (void)
{
  GPtrArray *reports = test_capture_reports ();
  Work work = { 10 * MS, .failure = "bad" };
  g_autoptr (WeftFuture) task = work_start (&work);
  g_autoptr (WeftFuture) shield = weft_shield_future (task);

  weft_future_cancel (shield);
  assert_one_report (reports, "bad");
}

static WeftFuture *
iterate_and_add (WeftFuture *source, gpointer link)
{
  weft_future_cancel (*(WeftFuture **) link);
  while (g_main_context_iteration (g_main_context_get_thread_default (), FALSE))
    ;
  g_assert_false (weft_future_is_done (*(WeftFuture **) link));

  return add_one (source, NULL);
}

static void
test_link_outlives_a_nested_loop_in_its_function (void)
{
  g_autoptr (WeftFuture) source = new_int_future (1);
  g_autoptr (WeftFuture) link = weft_future_and_then (source, iterate_and_add, &link, NULL);

  g_assert_cmpint (await_int (link), ==, 2);
}

static void
test_cancel_between_runs_reaches_the_source (void)
{
  g_autoptr (WeftTask) task = weft_spawn (test_fail, "it ran", NULL);
  g_autoptr (WeftFuture) limited = weft_timeout_future (WEFT_FUTURE (task), G_TIME_SPAN_HOUR);
  g_autoptr (GError) error = NULL;

  weft_future_cancel (limited);
  weft_loop_run_until_complete (weft_loop_get_current (), limited, &error);
  test_assert_cancelled (error);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/chain/success-skips-or-else", WEFT_CLOCK_AUTO, test_success_skips_or_else);
  test_add_task ("/chain/failure-skips-and-then", WEFT_CLOCK_AUTO, test_failure_skips_and_then);
  test_add_task ("/chain/cancellation-is-not-recovered-from", WEFT_CLOCK_AUTO,
                 test_cancellation_is_not_recovered_from);
  test_add_task ("/chain/cancelled-link-does-not-pass-off-its-input", WEFT_CLOCK_AUTO,
                 test_cancelled_link_does_not_pass_off_its_input);
  test_add_task ("/chain/cancelling-reaches-the-second-future", WEFT_CLOCK_AUTO,
                 test_cancelling_reaches_the_second_future);
  test_add_task ("/chain/long-chain-is-cancelled-without-recursion", WEFT_CLOCK_AUTO,
                 test_long_chain_is_cancelled_without_recursion);
  test_add_task ("/chain/finally-runs-to-its-end-when-cancelled", WEFT_CLOCK_AUTO,
                 test_finally_runs_to_its_end_when_cancelled);
  test_add_task ("/chain/finally-keeps-the-first-failure", WEFT_CLOCK_AUTO,
                 test_finally_keeps_the_first_failure);
  test_add_task ("/chain/timeout-is-reported-after-the-clean-up", WEFT_CLOCK_AUTO,
                 test_timeout_is_reported_after_the_clean_up);
  test_add_task ("/chain/timeout-loses-no-result", WEFT_CLOCK_AUTO, test_timeout_loses_no_result);
  test_add_task ("/chain/timeout-leaves-a-plain-future-to-its-other-waiter", WEFT_CLOCK_AUTO,
                 test_timeout_leaves_a_plain_future_to_its_other_waiter);
  test_add_task ("/chain/shield-keeps-shared-work-running", WEFT_CLOCK_AUTO,
                 test_shield_keeps_shared_work_running);
  test_add_task ("/chain/failure-behind-a-cancelled-shield-is-reported", WEFT_CLOCK_AUTO,
                 test_failure_behind_a_cancelled_shield_is_reported);
  test_add_task ("/chain/link-outlives-a-nested-loop-in-its-function", WEFT_CLOCK_AUTO,
                 test_link_outlives_a_nested_loop_in_its_function);
  test_add_task ("/chain/reused-future-holds-nothing-of-its-last-use", WEFT_CLOCK_AUTO,
                 test_reused_future_holds_nothing_of_its_last_use);
  g_test_add_func ("/chain/cancel-between-runs-reaches-the-source",
                   test_cancel_between_runs_reaches_the_source);

  return g_test_run ();
}
