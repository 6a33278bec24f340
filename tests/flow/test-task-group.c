/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "flow-support.h"

static void
test_first_failure_cancels_siblings (void)
{
  GPtrArray *reports = test_capture_reports ();
  g_autoptr (WeftTaskGroup) group = weft_task_group_new ();
  Work bad = { MS, .failure = "first" };
  Work slow = { WEFT_FOREVER, .cleanup = MS, .stubborn = TRUE, .failure = "second" };
  g_autoptr (WeftFuture) done = NULL;

  weft_task_group_spawn (group, work_body, &bad, work_release);
  weft_task_group_spawn (group, work_body, &slow, work_release);

  /* The failure keeps for a wait that comes long after. */
  assert_one_report (reports, "second");
  done = weft_task_group_wait_future (group);
  await_failure (done, "first");
  g_assert_cmpint (bad.releases + slow.releases, ==, 2);
  g_assert_null (weft_task_group_get_results (group));
}

static void
test_empty_group_ends_and_refuses_work (void)
{
  g_autoptr (WeftTaskGroup) group = weft_task_group_new ();
  g_autoptr (GCancellable) cancellable = NULL;
  g_autoptr (WeftFuture) plain = weft_future_new ();
  g_autoptr (WeftFuture) late = NULL;
  Work work = { 0 };

  g_assert_true (weft_task_group_wait (group, NULL));
  late = weft_task_group_start (group, work_start, &work, work_release);
  await_error (late, WEFT_ERROR, WEFT_ERROR_CLOSED);
  g_assert_cmpint (work.starts, ==, 0);
  g_assert_cmpint (work.releases, ==, 1);
  g_assert_false (weft_task_group_add (group, plain));
  g_assert_true (weft_future_is_cancelled (plain));
  cancellable = weft_task_group_get_cancellable (group);
  g_assert_true (g_cancellable_is_cancelled (cancellable));
}

static void
test_limit_starts_children_in_order (void)
{
  g_autoptr (WeftTaskGroup) group = weft_task_group_new_full (WEFT_GROUP_CANCEL_ON_ERROR, 2);
  Work works[6] = { 0 };
  gint64 start = now ();

  for (int i = 0; i < 6; i++)
    {
      works[i].delay = 10 * MS;
      weft_task_group_spawn (group, work_body, &works[i], NULL);
    }

  g_assert_cmpuint (weft_task_group_get_n_running (group), ==, 2);
  g_assert_cmpuint (weft_task_group_get_n_queued (group), ==, 4);
  g_assert_true (weft_task_group_wait (group, NULL));
  for (int i = 0; i < 6; i++)
    g_assert_cmpint (works[i].started_at - start, ==, i / 2 * 10 * MS);
}

static void
test_queued_child_can_be_cancelled_or_let_in (void)
{
  g_autoptr (WeftTaskGroup) group = weft_task_group_new_full (WEFT_GROUP_INDEPENDENT, 1);
  Work slow = { 100 * MS }, dropped = { 0 }, let_in = { 0, 7 };
  g_autoptr (WeftFuture) first = weft_task_group_start (group, work_start, &slow, NULL);
  g_autoptr (WeftFuture) second = weft_task_group_start (group, work_start, &dropped, work_release);
  g_autoptr (WeftFuture) third = weft_task_group_start (group, work_start, &let_in, NULL);
  WeftGroupPolicy policy;
  guint limit;

  weft_future_cancel (second);
  await_cancelled (second);
  g_assert_cmpint (dropped.starts, ==, 0);
  g_assert_cmpint (dropped.releases, ==, 1);

  g_object_set (group, "limit", 2, NULL);
  g_assert_cmpint (await_int (third), ==, 7);
  g_assert_false (weft_future_is_done (first));
  g_object_get (group, "limit", &limit, "policy", &policy, NULL);
  g_assert_true (limit == 2 && limit == weft_task_group_get_limit (group));
  g_assert_true (policy == WEFT_GROUP_INDEPENDENT && policy == weft_task_group_get_policy (group));
  g_assert_true (weft_task_group_wait (group, NULL));
}

static void
test_collects_every_outcome (void)
{
  g_autoptr (WeftTaskGroup) group = weft_task_group_new_full (WEFT_GROUP_COLLECT, 0);
  Work good = { G_TIME_SPAN_SECOND, 7 }, bad = { MS, .failure = "bad" };
  g_autoptr (WeftFuture) done = NULL;
  WeftResults *results;

  weft_task_group_spawn (group, work_body, &good, NULL);
  weft_task_group_spawn (group, work_body, &bad, NULL);
  done = weft_task_group_wait_future (group);
  g_assert_true (weft_await (done, NULL));
  results = weft_future_get_object (done, NULL);
  g_assert_cmpint (await_int (weft_results_get_future (results, 0)), ==, 7);
  await_failure (weft_results_get_future (results, 1), "bad");
}

static void
test_deadline_keeps_partial_results (void)
{
  g_autoptr (WeftTaskGroup) group = weft_task_group_new_full (WEFT_GROUP_COLLECT, 0);
  g_autoptr (WeftResults) results = NULL;
  g_autoptr (GError) error = NULL;
  Work quick = { MS, 7 }, slow = { WEFT_FOREVER, .cleanup = MS };

  weft_task_group_set_timeout (group, 10 * MS);
  weft_task_group_spawn (group, work_body, &quick, NULL);
  weft_task_group_spawn (group, work_body, &slow, NULL);
  g_assert_false (weft_task_group_wait (group, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  g_assert_cmpint (slow.ends, ==, 1);
  results = weft_task_group_get_results (group);
  g_assert_cmpint (await_int (weft_results_get_future (results, 0)), ==, 7);
}

static void
test_independent_failure_is_reported (void)
{
  GPtrArray *reports = test_capture_reports ();
  g_autoptr (WeftTaskGroup) group = weft_task_group_new_full (WEFT_GROUP_INDEPENDENT, 0);
  Work bad = { MS, .failure = "bad" }, good = { 10 * MS };

  weft_task_group_spawn (group, work_body, &bad, NULL);
  weft_task_group_spawn (group, work_body, &good, NULL);
  assert_one_report (reports, "work_body: bad");
  g_assert_false (good.cancelled);
  g_assert_true (weft_task_group_wait (group, NULL));
}

static void
test_dropped_group_finishes_and_reports (void)
{
  GPtrArray *reports = test_capture_reports ();
  WeftTaskGroup *group = weft_task_group_new ();
  Work bad = { 10 * MS, .failure = "bad" };

  weft_task_group_spawn (group, work_body, &bad, NULL);
  call_in_thread (g_object_unref, group);
  assert_one_report (reports, "bad");
  g_assert_false (bad.cancelled);
}

static gboolean
cancel_group (gpointer group, GError **error)
{
  weft_task_group_cancel (group);

  return test_sleep_forever (NULL, error);
}

static void
test_eager_child_cancels_its_group (void)
{
  g_autoptr (WeftTaskGroup) group = weft_task_group_new ();
  g_autoptr (WeftTask) eager = weft_spawn_eager (cancel_group, group, NULL);
  Work late = { WEFT_FOREVER };

  g_assert_true (weft_task_group_add (group, WEFT_FUTURE (eager)));
  weft_task_group_spawn (group, work_body, &late, work_release);
  g_assert_true (weft_task_group_wait (group, NULL));
  g_assert_true (weft_future_is_cancelled (WEFT_FUTURE (eager)));
  g_assert_cmpint (late.starts, ==, 0);
  g_assert_cmpint (late.releases, ==, 1);
}

static void
test_another_thread_cancels (void)
{
  g_autoptr (WeftTaskGroup) group = weft_task_group_new ();
  g_autoptr (GCancellable) cancellable = weft_task_group_get_cancellable (group);
  Work work = { WEFT_FOREVER };

  weft_task_group_spawn (group, work_body, &work, NULL);
  pause_for (MS);
  call_in_thread (weft_task_group_cancel, group);
  g_assert_true (weft_task_group_is_cancelled (group));
  g_assert_true (weft_task_group_wait (group, NULL));
  g_assert_true (work.cancelled);
  g_assert_true (g_cancellable_is_cancelled (cancellable));
}

static void
test_owner_ends_it (void)
{
  g_autoptr (WeftTaskGroup) group = weft_task_group_new ();
  g_autoptr (GCancellable) unused = g_cancellable_new ();
  GObject *owner = g_object_new (G_TYPE_OBJECT, NULL);
  Work work = { WEFT_FOREVER, .cleanup = MS };
  g_autoptr (WeftFuture) done = NULL;
  g_autoptr (WeftFuture) late = NULL;

  weft_task_group_bind_to_object (group, owner);
  weft_task_group_bind_to_cancellable (group, unused);
  weft_task_group_spawn (group, work_body, &work, NULL);
  pause_for (MS);
  g_object_unref (owner);
  done = weft_task_group_wait_future (group);
  await_cancelled (done);
  g_assert_cmpint (work.ends, ==, 1);
  late = weft_task_group_start (group, work_start, &work, NULL);
  await_cancelled (late);
}

static gboolean
wait_for_group (gpointer group, GError **error)
{
  return weft_task_group_wait (group, error);
}

static void
test_waiting_for_own_group_is_an_error (void)
{
  g_autoptr (WeftTaskGroup) group = weft_task_group_new_full (WEFT_GROUP_INDEPENDENT, 1);
  g_autoptr (WeftFuture) direct =
      weft_task_group_spawn_at (group, wait_for_group, group, NULL, NULL, NULL);
  g_autoptr (WeftFuture) queued =
      weft_task_group_spawn_at (group, wait_for_group, group, NULL, NULL, NULL);

  await_error (direct, WEFT_ERROR, WEFT_ERROR_DEADLOCK);
  await_error (queued, WEFT_ERROR, WEFT_ERROR_DEADLOCK);
}

static gboolean
spawn_until_zero (gpointer group, GError **error)
{
  int *left = g_object_get_data (group, "left");

  if (--*left > 0)
    weft_task_group_spawn (group, spawn_until_zero, group, NULL);

  return TRUE;
}

static void
test_children_add_children_during_the_wait (void)
{
  g_autoptr (WeftTaskGroup) group = weft_task_group_new_full (WEFT_GROUP_CANCEL_ON_ERROR, 1);
  int left = 100;

  g_object_set_data (G_OBJECT (group), "left", &left);
  weft_task_group_spawn (group, spawn_until_zero, group, NULL);
  g_assert_true (weft_task_group_wait (group, NULL));
  g_assert_cmpint (left, ==, 0);
}

static void
test_outside_a_running_loop_it_can_be_filled (void)
{
  g_autoptr (WeftTaskGroup) group = weft_task_group_new_full (WEFT_GROUP_CANCEL_ON_ERROR, 1);
  g_autoptr (WeftFuture) done = NULL;
  Work work = { MS };

  weft_task_group_spawn (group, work_body, &work, NULL);
  weft_task_group_spawn (group, work_body, &work, NULL);
  done = weft_task_group_wait_future (group);
  g_assert_true (weft_loop_run_until_complete (weft_loop_get_current (), done, NULL));
  g_assert_cmpint (work.ends, ==, 2);
}

static void
test_cancel_between_runs_is_immediate (void)
{
  g_autoptr (WeftTaskGroup) group = weft_task_group_new ();
  g_autoptr (GCancellable) cancellable = weft_task_group_get_cancellable (group);
  g_autoptr (WeftFuture) ended = NULL;

  weft_task_group_spawn (group, test_fail, "it ran", NULL);
  weft_task_group_cancel (group);
  g_assert_true (g_cancellable_is_cancelled (cancellable));

  ended = weft_task_group_wait_future (group);
  g_assert_true (weft_loop_run_until_complete (weft_loop_get_current (), ended, NULL));
}

static void
test_uncollected_failures_are_reported (void)
{
  WeftTaskGroup *group = weft_task_group_new_full (WEFT_GROUP_COLLECT, 0);
  GPtrArray *reports = test_capture_reports ();

  weft_task_group_spawn (group, test_fail, "before", NULL);
  test_drain ();
  g_assert_cmpuint (reports->len, ==, 0);

  weft_task_group_spawn (group, test_fail, "after", NULL);
  g_object_unref (group);
  test_drain ();
  g_assert_cmpuint (reports->len, ==, 2);
  g_assert_cmpstr (reports->pdata[0], ==, "test_fail: before");
  g_assert_cmpstr (reports->pdata[1], ==, "test_fail: after");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/task-group/first-failure-cancels-siblings", WEFT_CLOCK_AUTO,
                 test_first_failure_cancels_siblings);
  test_add_task ("/task-group/empty-group-ends-and-refuses-work", WEFT_CLOCK_AUTO,
                 test_empty_group_ends_and_refuses_work);
  test_add_task ("/task-group/limit-starts-children-in-order", WEFT_CLOCK_AUTO,
                 test_limit_starts_children_in_order);
  test_add_task ("/task-group/queued-child-can-be-cancelled-or-let-in", WEFT_CLOCK_AUTO,
                 test_queued_child_can_be_cancelled_or_let_in);
  test_add_task ("/task-group/collects-every-outcome", WEFT_CLOCK_AUTO,
                 test_collects_every_outcome);
  test_add_task ("/task-group/deadline-keeps-partial-results", WEFT_CLOCK_AUTO,
                 test_deadline_keeps_partial_results);
  test_add_task ("/task-group/independent-failure-is-reported", WEFT_CLOCK_AUTO,
                 test_independent_failure_is_reported);
  test_add_task ("/task-group/dropped-group-finishes-and-reports", WEFT_CLOCK_AUTO,
                 test_dropped_group_finishes_and_reports);
  test_add_task ("/task-group/eager-child-cancels-its-group", WEFT_CLOCK_AUTO,
                 test_eager_child_cancels_its_group);
  test_add_task ("/task-group/another-thread-cancels", WEFT_CLOCK_AUTO,
                 test_another_thread_cancels);
  test_add_task ("/task-group/owner-ends-it", WEFT_CLOCK_AUTO, test_owner_ends_it);
  test_add_task ("/task-group/waiting-for-own-group-is-an-error", WEFT_CLOCK_AUTO,
                 test_waiting_for_own_group_is_an_error);
  test_add_task ("/task-group/children-add-children-during-the-wait", WEFT_CLOCK_AUTO,
                 test_children_add_children_during_the_wait);
  test_add ("/task-group/outside-a-running-loop-it-can-be-filled", WEFT_CLOCK_AUTO,
            test_outside_a_running_loop_it_can_be_filled);
  g_test_add_func ("/task-group/cancel-between-runs-is-immediate",
                   test_cancel_between_runs_is_immediate);
  test_add ("/task-group/uncollected-failures-are-reported", WEFT_CLOCK_MANUAL,
            test_uncollected_failures_are_reported);

  return g_test_run ();
}
