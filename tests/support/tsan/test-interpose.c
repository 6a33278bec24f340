/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The stand-ins have to silence what GLib orders, and nothing else. */

#include <gio/gio.h>

#define N_ROUNDS 200

static GMutex mutex;
static int counter;

static void
run_twice_at_once (GThreadFunc func, gpointer data)
{
  GThread *thread = g_thread_new (NULL, func, data);

  func (data);
  g_thread_join (thread);
}

static gpointer
count (gpointer lock)
{
  for (int i = 0; i < N_ROUNDS; i++)
    {
      g_autoptr (GMutexLocker) locker = lock != NULL ? g_mutex_locker_new (lock) : NULL;

      counter++;
    }

  return NULL;
}

static void
test_mutex_orders (void)
{
  counter = 0;
  run_twice_at_once (count, &mutex);
  g_assert_cmpint (counter, ==, 2 * N_ROUNDS);
}

static void
test_race_is_reported (void)
{
  if (g_test_subprocess ())
    {
      run_twice_at_once (count, NULL);
      return;
    }

  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  g_test_trap_assert_failed ();
  g_test_trap_assert_stderr ("*data race*");
}

static void
count_in_job (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  counter++;
  g_task_return_boolean (task, TRUE);
}

static void
count_when_done (GObject *object, GAsyncResult *result, gpointer done)
{
  counter++;
  *(gboolean *) done = TRUE;
}

static void
test_task_orders (void)
{
  counter = 0;
  for (int i = 0; i < N_ROUNDS; i++)
    {
      gboolean done = FALSE;
      g_autoptr (GTask) task = g_task_new (NULL, NULL, count_when_done, &done);

      g_task_run_in_thread (task, count_in_job);
      while (!done)
        g_main_context_iteration (NULL, TRUE);
    }

  g_assert_cmpint (counter, ==, 2 * N_ROUNDS);
}

static void
count_finalized (gpointer data, GObject *object)
{
  counter++;
}

static gpointer
read_and_unref (gpointer object)
{
  g_assert_cmpint (counter, ==, 0);
  g_object_unref (object);

  return NULL;
}

static void
test_last_unref_orders (void)
{
  for (int i = 0; i < N_ROUNDS; i++)
    {
      GObject *object = g_object_new (G_TYPE_OBJECT, NULL);

      counter = 0;
      g_object_weak_ref (object, count_finalized, NULL);
      run_twice_at_once (read_and_unref, g_object_ref (object));
      g_assert_cmpint (counter, ==, 1);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/interpose/mutex-orders", test_mutex_orders);
  g_test_add_func ("/interpose/task-orders", test_task_orders);
  g_test_add_func ("/interpose/last-unref-orders", test_last_unref_orders);
  g_test_add_func ("/interpose/race-is-reported", test_race_is_reported);

  return g_test_run ();
}
