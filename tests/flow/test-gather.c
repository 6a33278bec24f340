/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "flow-support.h"

static void
test_all_keeps_input_order (void)
{
  Work works[] = { { 30 * MS, 0 }, { 10 * MS, 1 }, { 20 * MS, 2 } };
  g_autoptr (GPtrArray) inputs = work_start_all (works, 3);
  g_autoptr (WeftFuture) all = weft_all_future (FUTURES (inputs));
  g_autoptr (WeftFuture) second = NULL;
  WeftResults *results;

  pause_for (15 * MS);
  g_assert_cmpfloat_with_epsilon (weft_future_get_progress (all), 1.0 / 3, 0.001);
  g_assert_true (weft_await (all, NULL));

  results = weft_future_get_object (all, NULL);
  g_assert_cmpuint (g_list_model_get_n_items (G_LIST_MODEL (results)), ==, 3);
  g_assert_true (g_list_model_get_item_type (G_LIST_MODEL (results)) == WEFT_TYPE_FUTURE);
  g_assert_null (g_list_model_get_item (G_LIST_MODEL (results), 3));
  second = g_list_model_get_item (G_LIST_MODEL (results), 1);
  g_assert_true (second == inputs->pdata[1]);
  for (int i = 0; i < 3; i++)
    g_assert_cmpint (g_value_get_int (weft_results_get_value (results, i, NULL)), ==, i);
}

static void
test_all_fails_after_the_rest_have_stopped (void)
{
  GPtrArray *reports = test_capture_reports ();
  Work works[] = { { WEFT_FOREVER, .cleanup = 5 * MS, .stubborn = TRUE, .failure = "second" },
                   { MS, .failure = "first" } };
  g_autoptr (GPtrArray) inputs = work_start_all (works, 2);
  g_autoptr (WeftFuture) all = weft_all_future (FUTURES (inputs));

  await_failure (all, "first");
  g_assert_cmpint (works[0].ends, ==, 1);
  g_assert_true (weft_future_get_origin (all) == inputs->pdata[1]);
  assert_one_report (reports, "second");
}

static void
test_all_ends_with_a_cancelled_input (void)
{
  Work works[] = { { WEFT_FOREVER }, { WEFT_FOREVER } };
  g_autoptr (GPtrArray) inputs = work_start_all (works, 2);
  g_autoptr (GError) error = NULL;

  pause_for (MS);
  weft_future_cancel (inputs->pdata[0]);
  g_assert_false (weft_all (FUTURES (inputs), &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_true (works[1].cancelled);
}

static void
test_all_settled_keeps_failures_unreported (void)
{
  Work works[] = { { MS, .failure = "bad" }, { G_TIME_SPAN_SECOND, 7 } };
  g_autoptr (GPtrArray) inputs = work_start_all (works, 2);

  g_assert_true (weft_all_settled (FUTURES (inputs), NULL));
  await_failure (inputs->pdata[0], "bad");
  g_assert_cmpint (await_int (inputs->pdata[1]), ==, 7);
}

static void
test_cancelled_all_settled_reports_what_it_held (void)
{
  GPtrArray *reports = test_capture_reports ();
  Work works[] = { { MS, .failure = "bad" }, { WEFT_FOREVER } };
  g_autoptr (GPtrArray) inputs = work_start_all (works, 2);
  g_autoptr (WeftFuture) all = weft_all_settled_future (FUTURES (inputs));

  pause_for (2 * MS);
  call_in_thread (weft_future_cancel, all);
  await_cancelled (all);
  g_assert_cmpint (works[1].ends, ==, 1);
  assert_one_report (reports, "bad");
}

static void
test_any_passes_over_failures (void)
{
  Work works[] = { { MS, .failure = "bad" }, { 200 * MS, 7 }, { WEFT_FOREVER, .cleanup = MS } };
  g_autoptr (GPtrArray) inputs = work_start_all (works, 3);
  guint winner;

  g_assert_true (weft_any (FUTURES (inputs), &winner, NULL));
  g_assert_cmpuint (winner, ==, 1);
  g_assert_cmpint (works[2].ends, ==, 1);
}

static void
test_any_gives_the_earliest_failure (void)
{
  Work works[] = { { 2 * MS, .failure = "late" }, { MS, .failure = "early" } };
  g_autoptr (GPtrArray) inputs = work_start_all (works, 2);
  g_autoptr (WeftFuture) any = weft_any_future (FUTURES (inputs));

  await_failure (any, "early");
  g_assert_cmpint (works[0].ends, ==, 1);
}

static void
test_race_joins_the_losers (void)
{
  Work works[] = { { WEFT_FOREVER, .cleanup = 9 * MS }, { MS, 7 } };
  g_autoptr (GPtrArray) inputs = work_start_all (works, 2);
  g_autoptr (WeftFuture) race = weft_race_future (FUTURES (inputs));
  gint64 start = now ();

  g_assert_cmpint (await_int (race), ==, 7);
  g_assert_cmpint (now () - start, ==, 10 * MS);
  g_assert_true (weft_future_is_cancelled (inputs->pdata[0]));
}

static void
test_race_leaves_a_plain_loser_to_its_other_waiters (void)
{
  g_autoptr (WeftFuture) shared = weft_future_new ();
  g_autoptr (WeftFuture) first = new_int_future (1);
  g_autoptr (WeftFuture) second = new_int_future (2);
  guint winner;

  g_assert_true (weft_race ((WeftFuture *[]){ shared, first, second, shared }, 4, &winner, NULL));
  g_assert_cmpuint (winner, ==, 1);
  g_assert_false (weft_future_is_done (shared));
}

static void
test_race_settled_gives_the_future (void)
{
  Work works[] = { { WEFT_FOREVER, .cleanup = 100 * MS }, { MS, .failure = "bad" } };
  g_autoptr (GPtrArray) inputs = work_start_all (works, 2);
  g_autoptr (WeftFuture) race = weft_race_settled_future (FUTURES (inputs));

  g_assert_true (weft_await (race, NULL));
  g_assert_true (weft_future_get_object (race, NULL) == inputs->pdata[1]);
}

static void
test_committed_result_beats_cancellation (void)
{
  g_autoptr (WeftFuture) input = weft_future_new ();
  g_autoptr (WeftFuture) race = weft_race_future (&input, 1);

  weft_future_set_int (input, 7);
  weft_future_cancel (race);
  g_assert_cmpint (await_int (race), ==, 7);
}

static void
test_cancelled_waiter_outlives_the_inputs (void)
{
  Work works[] = { { WEFT_FOREVER, .cleanup = 5 * MS }, { WEFT_FOREVER } };
  g_autoptr (GPtrArray) inputs = work_start_all (works, 2);
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;
  guint winner = 0;

  weft_scope_enter_timeout (&scope, MS);
  g_assert_false (weft_race (FUTURES (inputs), &winner, &error));
  g_assert_cmpuint (winner, ==, G_MAXUINT);
  g_assert_cmpint (works[0].ends, ==, 1);
  g_assert_false (weft_scope_leave (&scope, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
}

static void
test_empty_inputs (void)
{
  g_autoptr (WeftFuture) all = weft_all_future (NULL, 0);
  g_autoptr (WeftFuture) any = weft_any_future (NULL, 0);
  g_autoptr (WeftFuture) race = weft_race_future (NULL, 0);
  g_autoptr (WeftFuture) race_settled = weft_race_settled_future (NULL, 0);

  g_assert_true (weft_await (all, NULL));
  g_assert_cmpuint (weft_results_get_length (weft_future_get_object (all, NULL)), ==, 0);
  g_assert_true (weft_all_settled (NULL, 0, NULL));
  await_error (any, WEFT_ERROR, WEFT_ERROR_EMPTY);
  await_error (race, WEFT_ERROR, WEFT_ERROR_EMPTY);
  await_error (race_settled, WEFT_ERROR, WEFT_ERROR_EMPTY);
}

static gpointer
settle_all (gpointer data)
{
  GPtrArray *inputs = data;

  for (guint i = 0; i < inputs->len; i++)
    weft_future_set_int (inputs->pdata[i], i);

  return NULL;
}

static void
test_cancelling_races_with_a_settling_thread (void)
{
  for (int round = 0; round < 200; round++)
    {
      g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func (g_object_unref);
      g_autoptr (WeftFuture) all = NULL;
      GThread *thread;

      for (int i = 0; i < 50; i++)
        g_ptr_array_add (inputs, weft_future_new ());
      all = weft_all_future (FUTURES (inputs));
      thread = g_thread_new ("settler", settle_all, inputs);
      weft_future_cancel (all);
      g_assert_true (weft_await (all, NULL) || weft_future_is_cancelled (all));
      g_thread_join (thread);

      for (int i = 0; i < 50; i++)
        g_assert_cmpint (weft_future_get_int (inputs->pdata[i], NULL), ==, i);
    }
}

static void
test_outside_a_task_nothing_is_cancelled (void)
{
  g_autoptr (WeftFuture) input = weft_future_new ();
  g_autoptr (GError) error = NULL;

  g_assert_false (weft_all (&input, 1, &error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_NOT_IN_TASK);
  g_assert_false (weft_future_is_done (input));
}

static void
test_closing_the_loop_cancels_it (void)
{
  g_autoptr (WeftFuture) input = weft_future_new ();
  g_autoptr (WeftFuture) before = weft_all_future (&input, 1);

  g_assert_true (weft_loop_close (weft_loop_get_current (), G_TIME_SPAN_MINUTE, NULL));
  g_assert_true (weft_future_is_cancelled (before));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/gather/all-keeps-input-order", WEFT_CLOCK_AUTO, test_all_keeps_input_order);
  test_add_task ("/gather/all-fails-after-the-rest-have-stopped", WEFT_CLOCK_AUTO,
                 test_all_fails_after_the_rest_have_stopped);
  test_add_task ("/gather/all-ends-with-a-cancelled-input", WEFT_CLOCK_AUTO,
                 test_all_ends_with_a_cancelled_input);
  test_add_task ("/gather/all-settled-keeps-failures-unreported", WEFT_CLOCK_AUTO,
                 test_all_settled_keeps_failures_unreported);
  test_add_task ("/gather/cancelled-all-settled-reports-what-it-held", WEFT_CLOCK_AUTO,
                 test_cancelled_all_settled_reports_what_it_held);
  test_add_task ("/gather/any-passes-over-failures", WEFT_CLOCK_AUTO,
                 test_any_passes_over_failures);
  test_add_task ("/gather/any-gives-the-earliest-failure", WEFT_CLOCK_AUTO,
                 test_any_gives_the_earliest_failure);
  test_add_task ("/gather/race-joins-the-losers", WEFT_CLOCK_AUTO, test_race_joins_the_losers);
  test_add_task ("/gather/race-leaves-a-plain-loser-to-its-other-waiters", WEFT_CLOCK_AUTO,
                 test_race_leaves_a_plain_loser_to_its_other_waiters);
  test_add_task ("/gather/race-settled-gives-the-future", WEFT_CLOCK_AUTO,
                 test_race_settled_gives_the_future);
  test_add_task ("/gather/committed-result-beats-cancellation", WEFT_CLOCK_AUTO,
                 test_committed_result_beats_cancellation);
  test_add_task ("/gather/cancelled-waiter-outlives-the-inputs", WEFT_CLOCK_AUTO,
                 test_cancelled_waiter_outlives_the_inputs);
  test_add_task ("/gather/empty-inputs", WEFT_CLOCK_AUTO, test_empty_inputs);
  test_add_task ("/gather/cancelling-races-with-a-settling-thread", WEFT_CLOCK_AUTO,
                 test_cancelling_races_with_a_settling_thread);
  test_add ("/gather/outside-a-task-nothing-is-cancelled", WEFT_CLOCK_AUTO,
            test_outside_a_task_nothing_is_cancelled);
  test_add ("/gather/closing-the-loop-cancels-it", WEFT_CLOCK_AUTO,
            test_closing_the_loop_cancels_it);

  return g_test_run ();
}
