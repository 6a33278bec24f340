/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-items.h"

#define N_ITEMS 3000
#define N_THREADS 3

typedef struct
{
  WeftChannel *channels[2];
  WeftLock *lock;
  WeftEvent *go;
  int next_item;
  int seen[N_THREADS * N_ITEMS];
  int guarded;
} Shared;

static Shared *
shared_new (guint capacity)
{
  Shared *shared = g_new0 (Shared, 1);

  shared->channels[0] = weft_channel_new (G_TYPE_INT, capacity);
  shared->channels[1] = weft_channel_new (G_TYPE_INT, 0);
  shared->lock = weft_lock_new ();
  shared->go = weft_event_new ();
  return shared;
}

static void
shared_free (Shared *shared)
{
  g_object_unref (shared->channels[0]);
  g_object_unref (shared->channels[1]);
  g_object_unref (shared->lock);
  g_object_unref (shared->go);
  g_free (shared);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Shared, shared_free)

static gboolean
send_in_order (gpointer channel, GError **error)
{
  for (int i = 0; i < N_ITEMS; i++)
    if (!weft_channel_send_int (channel, i, error))
      return FALSE;

  weft_channel_close (channel);
  return TRUE;
}

static void
test_back_pressure (void)
{
  for (guint capacity = 0; capacity <= 16; capacity += 16)
    {
      g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_INT, capacity);
      TestRunner *sender = test_run_elsewhere (send_in_order, channel, FALSE);

      for (int i = 0; i < N_ITEMS; i++)
        {
          g_assert_cmpuint (weft_channel_get_length (channel), <=, capacity);
          g_assert_cmpint (test_receive (channel), ==, i);
        }

      test_assert_fails (weft_channel_receive (channel, NULL, &error), WEFT_ERROR,
                         WEFT_ERROR_CLOSED);
      test_join (sender);
    }
}

static void
test_cancelled_job (void)
{
  g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_INT, 0);
  WeftFuture *job = weft_run_in_thread (send_in_order, channel, NULL);

  test_assert_ok (weft_channel_wait_readable (channel, &error));
  test_finish_cancelled (job);
  g_assert_false (weft_channel_is_readable (channel));
}

static gboolean
flood (gpointer channel, GError **error)
{
  while (weft_channel_send_int (channel, 0, error))
    continue;

  return weft_clear_closed_error (error);
}

static gboolean
close_from_idle (gpointer channel)
{
  weft_channel_close (channel);
  return G_SOURCE_REMOVE;
}

/* The consumer puts each item back, so no receive ever waits, however slow the thread is. Only a
 * source at the priority of drawing can end the test. */
static void
test_ready_consumer_lets_frames_through (void)
{
  g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_INT, 64);
  g_autoptr (GSource) frame = g_idle_source_new ();
  TestRunner *sender = test_run_elsewhere (flood, channel, FALSE);

  test_assert_ok (weft_channel_wait_readable (channel, &error));
  g_source_set_priority (frame, G_PRIORITY_HIGH_IDLE + 20);
  g_source_set_callback (frame, close_from_idle, channel, NULL);
  g_source_attach (frame, g_main_context_get_thread_default ());

  while (!weft_channel_is_closed (channel))
    test_assert_ok (weft_channel_put_back (channel, TEST_INT (test_receive (channel)), &error));

  test_join (sender);
}

static gboolean
send_by_select (gpointer data, GError **error)
{
  Shared *shared = data;
  g_autoptr (WeftSelect) select = weft_select_new ();

  weft_select_add_send (select, shared->channels[0], TEST_INT (0));
  weft_select_add_send (select, shared->channels[1], TEST_INT (0));

  for (int i = 0; i < N_ITEMS; i++)
    {
      int item = g_atomic_int_add (&shared->next_item, 1);

      weft_select_set_item (select, 0, TEST_INT (item));
      weft_select_set_item (select, 1, TEST_INT (item));
      if (!weft_select_wait (select, error))
        return FALSE;
    }

  return TRUE;
}

/* In a task, every wait races against its own cancellation. */
static gboolean
wait_impatiently (WeftSelect *select, guint round, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  WeftFuture *wait;

  if (weft_task_get_current () == NULL)
    return round % 2 ? weft_select_try (select, error) : weft_select_wait (select, error);

  if (round % 2)
    {
      weft_scope_enter_timeout (&scope, round % 50);
      return weft_select_wait (select, error);
    }

  wait = weft_select_wait_future (select);
  weft_future_cancel (wait);
  return test_finish (wait, error);
}

static gboolean
receive_by_select (gpointer data, GError **error)
{
  Shared *shared = data;
  g_autoptr (WeftSelect) select = weft_select_new ();

  weft_select_add_receive (select, shared->channels[1]);
  weft_select_add_receive (select, shared->channels[0]);

  for (guint round = 0; weft_select_get_n_enabled (select) > 0; round++)
    if (wait_impatiently (select, round, NULL))
      test_count (&shared->seen[g_value_get_int (weft_select_get_received (select))]);

  return TRUE;
}

static gboolean
receive_impatiently (gpointer data, GError **error)
{
  Shared *shared = data;

  for (guint round = 0; !weft_channel_is_closed (shared->channels[1]); round++)
    {
      g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
      g_autoptr (WeftBatch) batch = NULL;

      weft_scope_enter_timeout (&scope, round % 50);
      batch = weft_channel_receive_many (shared->channels[1], 3, NULL);
      for (guint i = 0; batch != NULL && i < weft_batch_get_length (batch); i++)
        test_count (&shared->seen[g_value_get_int (weft_batch_get_item (batch, i))]);
    }

  return TRUE;
}

static void
test_each_item_once (void)
{
  g_autoptr (Shared) shared = shared_new (2);
  TestRunner *receivers[] = { test_run_elsewhere (receive_by_select, shared, TRUE),
                              test_run_elsewhere (receive_by_select, shared, FALSE),
                              test_run_elsewhere (receive_impatiently, shared, TRUE) };
  TestRunner *senders[] = { test_run_elsewhere (send_by_select, shared, TRUE),
                            test_run_elsewhere (send_by_select, shared, FALSE) };

  test_assert_ok (send_by_select (shared, &error));
  test_join (senders[0]);
  test_join (senders[1]);
  weft_channel_close (shared->channels[0]);
  weft_channel_close (shared->channels[1]);
  for (gsize i = 0; i < G_N_ELEMENTS (receivers); i++)
    test_join (receivers[i]);

  for (gsize i = 0; i < G_N_ELEMENTS (shared->seen); i++)
    g_assert_cmpint (shared->seen[i], ==, 1);
}

static gboolean
count_under_lock (gpointer data, GError **error)
{
  Shared *shared = data;

  if (!weft_event_wait (shared->go, error))
    return FALSE;

  for (int i = 0; i < N_ITEMS; i++)
    {
      g_auto (WeftLockGuard) guard = weft_lock_hold (shared->lock, error);
      int before;

      if (guard == NULL)
        return FALSE;

      before = shared->guarded;
      if (i % 100 == 0)
        g_thread_yield ();
      shared->guarded = before + 1;
    }

  return TRUE;
}

static void
test_lock_excludes (void)
{
  g_autoptr (Shared) shared = shared_new (0);
  TestRunner *blocking = test_run_elsewhere (count_under_lock, shared, FALSE);
  TestRunner *looping = test_run_elsewhere (count_under_lock, shared, TRUE);

  weft_event_set (shared->go);
  test_assert_ok (count_under_lock (shared, &error));
  test_join (blocking);
  test_join (looping);
  g_assert_cmpint (shared->guarded, ==, N_THREADS * N_ITEMS);
}

static void
note_thread (gpointer thread)
{
  *(GThread **) thread = g_thread_self ();
}

static void
test_leftovers_go_home (void)
{
  WeftChannel *channel = weft_channel_new (G_TYPE_OBJECT, 1);
  GObject *item = g_object_new (G_TYPE_OBJECT, NULL);
  GThread *released_on = NULL;

  g_object_set_data_full (item, "thread", &released_on, note_thread);
  test_assert_ok (weft_channel_send_object (channel, item, &error));
  g_object_unref (item);

  test_join (test_run_elsewhere (test_unref, channel, FALSE));
  test_settle ();
  g_assert_true (released_on == g_thread_self ());
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/channel/holds-a-thread-back", WEFT_CLOCK_REAL, test_back_pressure);
  test_add_task ("/channel/ready-consumer-lets-frames-through", WEFT_CLOCK_REAL,
                 test_ready_consumer_lets_frames_through);
  test_add_task ("/channel/cancelled-job-stops-blocking", WEFT_CLOCK_REAL, test_cancelled_job);
  test_add_task ("/channel/leftovers-are-released-on-the-loop", WEFT_CLOCK_REAL,
                 test_leftovers_go_home);
  test_add_task ("/select/delivers-each-item-once-between-threads", WEFT_CLOCK_REAL,
                 test_each_item_once);
  test_add_task ("/lock/excludes-threads-and-loops", WEFT_CLOCK_REAL, test_lock_excludes);

  return g_test_run ();
}
