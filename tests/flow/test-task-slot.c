/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "flow-support.h"

static void
test_typing_supersedes_a_search_five_times (void)
{
  g_autoptr (WeftTaskSlot) slot = weft_task_slot_new (WEFT_SLOT_REPLACE, 0);
  g_autoptr (GPtrArray) searches = g_ptr_array_new_with_free_func (g_object_unref);
  Work works[6];

  for (int i = 0; i < 6; i++)
    {
      works[i] = (Work){ 50 * MS, i, .cleanup = 3 * MS, .stubborn = i % 2 };
      g_ptr_array_add (searches, weft_task_slot_start (slot, work_start, &works[i], work_release));
      pause_for (10 * MS);
    }

  g_assert_cmpint (await_int (searches->pdata[5]), ==, 5);
  for (int i = 0; i < 5; i++)
    {
      g_assert_true (weft_future_is_cancelled (searches->pdata[i]));
      g_assert_cmpint (works[i].releases, ==, 1);
      g_assert_cmpint (works[i + 1].started_at - works[0].started_at, ==, (i * 10 + 13) * MS);
    }
}

static void
test_debounce_starts_only_the_last (void)
{
  for (WeftSlotPolicy policy = WEFT_SLOT_REPLACE; policy <= WEFT_SLOT_QUEUE; policy++)
    {
      g_autoptr (WeftTaskSlot) slot = weft_task_slot_new (policy, 20 * MS);
      Work work = { MS };
      gint64 start = now ();

      for (int i = 0; i < 5; i++)
        {
          weft_task_slot_spawn (slot, work_body, &work, work_release);
          pause_for (10 * MS);
        }

      g_assert_true (weft_task_slot_wait (slot, NULL));
      g_assert_cmpint (work.starts, ==, 1);
      g_assert_cmpint (work.started_at - start, ==, 60 * MS);
      g_assert_cmpint (work.releases, ==, 5);
    }
}

static void
test_drop_ignores_work_while_busy (void)
{
  g_autoptr (WeftTaskSlot) slot = weft_task_slot_new (WEFT_SLOT_DROP, 0);
  Work work = { 10 * MS, 7 };
  g_autoptr (WeftFuture) first = weft_task_slot_start (slot, work_start, &work, NULL);
  g_autoptr (WeftFuture) second = weft_task_slot_start (slot, work_start, &work, NULL);
  g_autoptr (WeftFuture) third = NULL;

  await_cancelled (second);
  g_assert_cmpint (await_int (first), ==, 7);
  third = weft_task_slot_start (slot, work_start, &work, NULL);
  g_assert_cmpint (await_int (third), ==, 7);
  g_assert_cmpint (work.starts, ==, 2);
}

static void
test_queue_goes_on_past_a_failure_and_a_cancellation (void)
{
  GPtrArray *reports = test_capture_reports ();
  g_autoptr (WeftTaskSlot) slot = weft_task_slot_new (WEFT_SLOT_QUEUE, 0);
  Work bad = { 10 * MS, .failure = "bad" }, dropped = { MS }, good = { MS };
  g_autoptr (WeftFuture) unwanted = NULL;

  weft_task_slot_spawn (slot, work_body, &bad, NULL);
  unwanted = weft_task_slot_start (slot, work_start, &dropped, NULL);
  weft_task_slot_spawn (slot, work_body, &good, NULL);
  call_in_thread (weft_future_cancel, unwanted);
  assert_one_report (reports, "bad");
  g_assert_cmpint (dropped.starts, ==, 0);
  g_assert_cmpint (good.started_at - bad.started_at, ==, 10 * MS);
}

static void
test_busy_spans_all_the_work (void)
{
  g_autoptr (WeftTaskSlot) slot = weft_task_slot_new (WEFT_SLOT_REPLACE, 0);
  Work work = { 10 * MS };
  int changes = 0;
  gboolean busy;

  g_signal_connect_swapped (slot, "notify::busy", G_CALLBACK (test_count), &changes);
  g_assert_true (weft_task_slot_wait (slot, NULL));
  weft_task_slot_spawn (slot, work_body, &work, NULL);
  pause_for (MS);
  weft_task_slot_spawn (slot, work_body, &work, NULL);
  g_object_get (slot, "busy", &busy, NULL);
  g_assert_true (busy);
  g_assert_true (weft_task_slot_wait (slot, NULL));
  g_assert_false (weft_task_slot_get_busy (slot));
  g_assert_cmpint (changes, ==, 2);
}

static void
test_cancelling_leaves_it_usable (void)
{
  g_autoptr (WeftTaskSlot) slot = weft_task_slot_new (WEFT_SLOT_QUEUE, 0);
  Work running = { WEFT_FOREVER }, waiting = { 0 }, later = { 0, 7 };
  g_autoptr (WeftFuture) pending = NULL;
  g_autoptr (WeftFuture) last = NULL;

  weft_task_slot_spawn (slot, work_body, &running, NULL);
  weft_task_slot_spawn (slot, work_body, &waiting, NULL);
  g_object_set (slot, "debounce", (gint64) 5 * MS, NULL);
  g_assert_cmpint (weft_task_slot_get_debounce (slot), ==, 5 * MS);
  g_assert_cmpint (weft_task_slot_get_policy (slot), ==, WEFT_SLOT_QUEUE);
  pending = weft_task_slot_start (slot, work_start, &waiting, NULL);
  weft_future_cancel (pending);
  pause_for (10 * MS);

  weft_task_slot_cancel (slot);
  last = weft_task_slot_start (slot, work_start, &later, NULL);
  g_assert_cmpint (await_int (last), ==, 7);
  g_assert_true (running.cancelled);
  g_assert_cmpint (waiting.starts, ==, 0);
}

static void
test_owner_ends_it_for_good (void)
{
  g_autoptr (WeftTaskSlot) slot = weft_task_slot_new (WEFT_SLOT_QUEUE, MS);
  g_autoptr (GCancellable) unused = g_cancellable_new ();
  GObject *owner = g_object_new (G_TYPE_OBJECT, NULL);
  Work work = { WEFT_FOREVER };

  weft_task_slot_bind_to_object (slot, owner);
  weft_task_slot_bind_to_cancellable (slot, unused);
  weft_task_slot_spawn (slot, work_body, &work, work_release);
  pause_for (2 * MS);
  weft_task_slot_spawn (slot, work_body, &work, work_release);
  g_object_unref (owner);
  weft_task_slot_spawn (slot, work_body, &work, work_release);
  g_assert_true (weft_task_slot_wait (slot, NULL));
  g_assert_cmpint (work.starts, ==, 1);
  g_assert_cmpint (work.releases, ==, 3);
}

static void
test_dropped_slot_finishes_its_work (void)
{
  WeftTaskSlot *slot = weft_task_slot_new (WEFT_SLOT_QUEUE, MS);
  Work work = { MS, 7 };
  g_autoptr (WeftFuture) job = weft_task_slot_start (slot, work_start, &work, NULL);

  g_object_add_weak_pointer (G_OBJECT (slot), (gpointer *) &slot);
  g_object_unref (slot);
  g_assert_cmpint (await_int (job), ==, 7);
  pause_for (MS);
  g_assert_null (slot);
}

static gboolean
report_and_wait_for_slot (gpointer slot, GError **error)
{
  weft_report_progress (0.25);

  return weft_sleep (50 * MS, error) && weft_task_slot_wait (slot, error);
}

static void
test_job_shows_progress_and_cannot_wait_for_its_slot (void)
{
  g_autoptr (WeftTaskSlot) slot = weft_task_slot_new (WEFT_SLOT_QUEUE, 0);
  g_autoptr (WeftFuture) job =
      weft_task_slot_spawn_at (slot, report_and_wait_for_slot, slot, NULL, NULL, NULL);

  pause_for (20 * MS);
  g_assert_cmpfloat (weft_future_get_progress (job), ==, 0.25);
  await_error (job, WEFT_ERROR, WEFT_ERROR_DEADLOCK);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/task-slot/typing-supersedes-a-search-five-times", WEFT_CLOCK_AUTO,
                 test_typing_supersedes_a_search_five_times);
  test_add_task ("/task-slot/debounce-starts-only-the-last", WEFT_CLOCK_AUTO,
                 test_debounce_starts_only_the_last);
  test_add_task ("/task-slot/drop-ignores-work-while-busy", WEFT_CLOCK_AUTO,
                 test_drop_ignores_work_while_busy);
  test_add_task ("/task-slot/queue-goes-on-past-a-failure-and-a-cancellation", WEFT_CLOCK_AUTO,
                 test_queue_goes_on_past_a_failure_and_a_cancellation);
  test_add_task ("/task-slot/busy-spans-all-the-work", WEFT_CLOCK_AUTO,
                 test_busy_spans_all_the_work);
  test_add_task ("/task-slot/cancelling-leaves-it-usable", WEFT_CLOCK_AUTO,
                 test_cancelling_leaves_it_usable);
  test_add_task ("/task-slot/owner-ends-it-for-good", WEFT_CLOCK_AUTO, test_owner_ends_it_for_good);
  test_add_task ("/task-slot/dropped-slot-finishes-its-work", WEFT_CLOCK_AUTO,
                 test_dropped_slot_finishes_its_work);
  test_add_task ("/task-slot/job-shows-progress-and-cannot-wait-for-its-slot", WEFT_CLOCK_AUTO,
                 test_job_shows_progress_and_cannot_wait_for_its_slot);

  return g_test_run ();
}
