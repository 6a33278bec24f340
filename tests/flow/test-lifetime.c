/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "flow-support.h"

static void
test_disposing_the_owner_cancels (void)
{
  g_autoptr (GObject) owner = g_object_new (G_TYPE_OBJECT, NULL);
  Work before = { WEFT_FOREVER }, after = { WEFT_FOREVER };
  g_autoptr (WeftFuture) first = work_start (&before);
  g_autoptr (WeftFuture) second = work_start (&after);

  weft_future_bind_to_object (first, owner);
  pause_for (MS);
  g_assert_false (weft_future_is_cancelling (first));
  g_object_run_dispose (owner);
  await_cancelled (first);

  weft_future_bind_to_object (second, owner);
  await_cancelled (second);
}

static void
test_owner_may_die_on_another_thread (void)
{
  GObject *owner = g_object_new (G_TYPE_OBJECT, NULL);
  Work work = { WEFT_FOREVER };
  g_autoptr (WeftFuture) task = work_start (&work);

  weft_future_bind_to_object (task, owner);
  call_in_thread (g_object_unref, owner);
  await_cancelled (task);
}

static void
test_tie_ends_with_the_future_and_hides_no_failure (void)
{
  GPtrArray *reports = test_capture_reports ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Work work = { MS, .failure = "bad" };
  WeftFuture *task = work_start (&work);
  int freed = 0;

  g_object_set_data_full (G_OBJECT (task), "freed", &freed, test_count);
  weft_future_bind_to_cancellable (task, cancellable);
  weft_future_bind_to_cancellable (task, NULL);
  g_object_unref (task);
  assert_one_report (reports, "bad");
  g_assert_cmpint (freed, ==, 1);
}

static void
settle_and_cancel (GCancellable *cancellable, WeftFuture *future)
{
  weft_future_set_int (future, 7);
  weft_future_cancel (future);
}

static void
test_settling_inside_a_cancel_handler_completes_once (void)
{
  g_autoptr (GCancellable) outer = g_cancellable_new ();
  g_autoptr (GCancellable) inner = g_cancellable_new ();
  g_autoptr (WeftFuture) work = weft_future_new_with_cancellable (inner);
  g_autoptr (WeftFuture) timeout = weft_timeout_future (work, WEFT_FOREVER);

  g_signal_connect (inner, "cancelled", G_CALLBACK (settle_and_cancel), work);
  weft_future_bind_to_cancellable (timeout, outer);
  weft_future_bind_to_cancellable (work, inner);
  g_cancellable_cancel (outer);
  g_assert_cmpint (await_int (timeout), ==, 7);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/lifetime/disposing-the-owner-cancels", WEFT_CLOCK_AUTO,
                 test_disposing_the_owner_cancels);
  test_add_task ("/lifetime/owner-may-die-on-another-thread", WEFT_CLOCK_AUTO,
                 test_owner_may_die_on_another_thread);
  test_add_task ("/lifetime/tie-ends-with-the-future-and-hides-no-failure", WEFT_CLOCK_AUTO,
                 test_tie_ends_with_the_future_and_hides_no_failure);
  test_add_task ("/lifetime/settling-inside-a-cancel-handler-completes-once", WEFT_CLOCK_AUTO,
                 test_settling_inside_a_cancel_handler_completes_once);

  return g_test_run ();
}
