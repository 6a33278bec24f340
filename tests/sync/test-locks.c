/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-items.h"

typedef struct
{
  WeftLock *lock;
  GString *log;
} Contest;

static gboolean
wait_for_event (gpointer event, GError **error)
{
  return weft_event_wait (event, error);
}

static gboolean
take_turns (gpointer data, GError **error)
{
  Contest *contest = data;

  for (int i = 0; i < 3; i++)
    {
      g_auto (WeftLockGuard) guard = weft_lock_hold (contest->lock, error);

      if (guard == NULL)
        return FALSE;

      g_string_append (contest->log, weft_task_get_name (weft_task_get_current ()));
      if (!weft_yield (error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
use_permit (gpointer semaphore, GError **error)
{
  g_auto (WeftSemaphoreGuard) guard = weft_semaphore_hold (semaphore, error);

  return guard != NULL && weft_sleep (100, error);
}

static gboolean
forget_to_release (gpointer lock, GError **error)
{
  return weft_lock_acquire (lock, error) && weft_sleep (100, error);
}

static void
test_event_wakes_all (void)
{
  g_autoptr (WeftEvent) event = weft_event_new ();
  WeftTask *task = weft_spawn_eager (wait_for_event, event, NULL);
  WeftFuture *leaver = weft_event_wait_future (event);
  WeftFuture *future = weft_event_wait_future (event);

  test_finish_cancelled (leaver);
  g_assert_false (weft_future_is_done (future));
  weft_event_set (event);
  weft_event_clear (event);
  g_assert_false (weft_event_is_set (event));
  test_assert_ok (test_finish (task, &error));
  test_assert_ok (test_finish (future, &error));

  test_finish_cancelled (weft_spawn_eager (wait_for_event, event, NULL));
  weft_event_set (event);
  test_assert_ok (weft_event_wait (event, &error));
  g_assert_true (weft_event_is_set (event));
}

static void
test_wait_keeps_event (void)
{
  WeftEvent *event = weft_event_new ();
  WeftTask *task = weft_spawn_eager (wait_for_event, event, NULL);

  g_object_add_weak_pointer (G_OBJECT (event), (gpointer *) &event);
  g_object_unref (event);
  g_assert_nonnull (event);
  test_finish_cancelled (task);
  g_assert_null (event);
}

static void
test_arrival_order (void)
{
  g_autoptr (WeftLock) lock = weft_lock_new ();
  g_autoptr (GString) log = g_string_new (NULL);
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  Contest contest = { lock, log };

  weft_scope_enter (&scope);
  weft_scope_spawn_at (&scope, take_turns, &contest, NULL, "a", NULL);
  weft_scope_spawn_at (&scope, take_turns, &contest, NULL, "b", NULL);
  weft_scope_spawn_at (&scope, take_turns, &contest, NULL, "c", NULL);
  test_assert_ok (weft_scope_leave (&scope, &error));
  g_assert_cmpstr (log->str, ==, "abcabcabc");
  g_assert_false (weft_lock_is_locked (lock));
}

static void
test_permit_passes_on (void)
{
  g_autoptr (WeftSemaphore) semaphore = weft_semaphore_new (0);
  WeftTask *leaver = weft_spawn_eager (use_permit, semaphore, NULL);
  WeftTask *woken = weft_spawn_eager (use_permit, semaphore, NULL);
  WeftFuture *next = weft_semaphore_acquire_future (semaphore);

  test_finish_cancelled (leaver);
  weft_semaphore_release (semaphore);
  g_assert_false (weft_semaphore_try_acquire (semaphore));
  test_finish_cancelled (woken);
  test_assert_ok (test_finish (next, &error));
  g_assert_cmpuint (weft_semaphore_get_permits (semaphore), ==, 0);
}

static void
test_semaphore_limits (void)
{
  g_autoptr (WeftSemaphore) semaphore = weft_semaphore_new (3);
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  gint64 start = weft_loop_get_time (weft_loop_get_current ());

  weft_scope_enter (&scope);
  for (int i = 0; i < 10; i++)
    weft_scope_spawn (&scope, use_permit, semaphore, NULL);
  test_assert_ok (weft_scope_leave (&scope, &error));

  g_assert_cmpint (weft_loop_get_time (weft_loop_get_current ()) - start, ==, 400);
  g_assert_cmpuint (weft_semaphore_get_permits (semaphore), ==, 3);
}

static void
assert_abandoned (WeftLock *lock, const char *holder)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (weft_lock_acquire (lock, &error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_ABANDONED);
  g_assert_nonnull (strstr (error->message, holder));
}

static void
test_abandoned (void)
{
  g_autoptr (WeftLock) lock = weft_lock_new ();
  g_autoptr (WeftTask) holder = weft_spawn_eager (forget_to_release, lock, NULL);

  g_assert_false (weft_lock_recover (lock));
  assert_abandoned (lock, "forget_to_release");
  assert_abandoned (lock, "forget_to_release");
  test_assert_fails (test_finish (weft_lock_acquire_future (lock), &error), WEFT_ERROR,
                     WEFT_ERROR_ABANDONED);
  g_assert_false (weft_lock_try_acquire (lock));

  g_assert_true (weft_lock_recover (lock));
  g_assert_false (weft_lock_try_acquire (lock));
  weft_lock_release (lock);
  g_assert_true (weft_lock_try_acquire (lock));
  weft_lock_abandon (lock, "a script");
  assert_abandoned (lock, "a script");
}

static WeftStep
adopt_and_end (const GValue *value, const GError *error, gpointer lock)
{
  weft_lock_adopt (lock);
  return weft_step_return (NULL);
}

static void
test_adopt (void)
{
  g_autoptr (WeftLock) lock = weft_lock_new ();
  g_autoptr (WeftTask) task = NULL;

  test_assert_ok (test_finish (weft_lock_acquire_future (lock), &error));
  task = weft_spawn_stackless (adopt_and_end, lock, NULL);
  assert_abandoned (lock, "adopt_and_end");
}

static void
test_misuse (void)
{
  g_autoptr (WeftLock) lock = weft_lock_new ();
  WeftTask *holder;

  g_test_expect_message ("Weft", G_LOG_LEVEL_CRITICAL, "*not held*");
  weft_lock_release (lock);

  test_assert_ok (weft_lock_acquire (lock, &error));
  test_assert_fails (weft_lock_acquire (lock, &error), WEFT_ERROR, WEFT_ERROR_DEADLOCK);
  weft_lock_release (lock);

  holder = weft_spawn (forget_to_release, lock, NULL);
  test_settle ();
  g_test_expect_message ("Weft", G_LOG_LEVEL_CRITICAL, "*another task*");
  weft_lock_release (lock);
  g_test_assert_expected_messages ();
  g_assert_true (weft_lock_is_locked (lock));

  /* The holder keeps the lock alive. */
  g_clear_object (&lock);
  test_assert_ok (test_finish (holder, &error));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/event/set-wakes-all-who-wait", WEFT_CLOCK_AUTO, test_event_wakes_all);
  test_add_task ("/event/outlives-its-waiters", WEFT_CLOCK_AUTO, test_wait_keeps_event);
  test_add_task ("/lock/keeps-arrival-order", WEFT_CLOCK_AUTO, test_arrival_order);
  test_add_task ("/lock/abandoned-names-the-task", WEFT_CLOCK_AUTO, test_abandoned);
  test_add_task ("/lock/adopted-follows-the-task", WEFT_CLOCK_AUTO, test_adopt);
  test_add_task ("/lock/misuse-is-refused", WEFT_CLOCK_AUTO, test_misuse);
  test_add_task ("/semaphore/permit-of-cancelled-waiter-passes-on", WEFT_CLOCK_AUTO,
                 test_permit_passes_on);
  test_add_task ("/semaphore/limits-holders", WEFT_CLOCK_AUTO, test_semaphore_limits);

  return g_test_run ();
}
