/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-items.h"

static WeftChannel *
new_filled (guint capacity, int n_items)
{
  WeftChannel *channel = weft_channel_new (G_TYPE_INT, capacity);

  for (int i = 0; i < n_items; i++)
    test_assert_ok (weft_channel_try_send (channel, TEST_INT (i), &error));
  return channel;
}

static void
assert_batch (WeftBatch *batch, int first, guint length)
{
  g_assert_cmpuint (weft_batch_get_length (batch), ==, length);
  for (guint i = 0; i < length; i++)
    g_assert_cmpint (g_value_get_int (weft_batch_get_item (batch, i)), ==, first + (int) i);
  weft_batch_unref (batch);
}

static gboolean
send_five (gpointer channel, GError **error)
{
  return weft_channel_send_int (channel, 5, error);
}

static void
test_rendezvous (void)
{
  g_autoptr (WeftChannel) channel = new_filled (0, 0);
  WeftTask *sender = weft_spawn (send_five, channel, NULL);

  g_assert_false (weft_channel_is_readable (channel));
  test_settle ();
  g_assert_false (weft_future_is_done (WEFT_FUTURE (sender)));
  g_assert_true (weft_channel_is_readable (channel));
  g_assert_false (weft_channel_is_writable (channel));
  g_assert_cmpuint (weft_channel_get_length (channel), ==, 0);
  g_assert_cmpint (test_receive (channel), ==, 5);
  test_assert_ok (test_finish (sender, &error));
}

static void
test_receivers_in_order (void)
{
  g_autoptr (WeftChannel) channel = new_filled (0, 0);
  WeftTask *first = weft_spawn_eager (test_receive_one, channel, NULL);
  WeftFuture *second = weft_channel_receive_future (channel);

  g_assert_true (weft_channel_is_writable (channel));
  test_assert_ok (weft_channel_try_send (channel, TEST_INT (1), &error));
  test_assert_ok (test_finish (weft_channel_send_future (channel, TEST_INT (2)), &error));
  g_assert_cmpint (test_finish_int (second), ==, 2);
  g_assert_cmpint (test_finish_int (first), ==, 1);
}

static void
test_unbounded (void)
{
  g_autoptr (WeftChannel) channel = new_filled (WEFT_CHANNEL_UNBOUNDED, 0);
  int received = 0;

  /* Receiving a little meanwhile makes the ring wrap around as it grows. */
  for (int i = 0; i < 50000; i++)
    {
      test_assert_ok (weft_channel_send_int (channel, i, &error));
      if (i % 3 == 0)
        g_assert_cmpint (test_receive (channel), ==, received++);
    }

  g_assert_cmpuint (weft_channel_get_length (channel), ==, 50000 - received);
  while (received < 50000)
    g_assert_cmpint (test_receive (channel), ==, received++);
}

static void
test_try (void)
{
  g_autoptr (WeftChannel) channel = new_filled (1, 1);
  GValue item = G_VALUE_INIT;

  test_assert_fails (weft_channel_try_send (channel, TEST_INT (1), &error), G_IO_ERROR,
                     G_IO_ERROR_WOULD_BLOCK);
  test_assert_ok (weft_channel_try_receive (channel, &item, &error));
  g_assert_cmpint (g_value_get_int (&item), ==, 0);
  test_assert_fails (weft_channel_try_receive (channel, &item, &error), G_IO_ERROR,
                     G_IO_ERROR_WOULD_BLOCK);
  test_assert_fails (weft_channel_try_receive_many (channel, 9, &error), G_IO_ERROR,
                     G_IO_ERROR_WOULD_BLOCK);
}

static void
test_close_drains (void)
{
  g_autoptr (WeftChannel) channel = new_filled (2, 2);
  g_autoptr (GError) end = NULL;
  WeftFuture *blocked = weft_channel_send_future (channel, TEST_INT (2));

  weft_channel_close (channel);
  g_assert_true (weft_channel_is_closed (channel));
  test_assert_fails (test_finish (blocked, &error), WEFT_ERROR, WEFT_ERROR_CLOSED);
  test_assert_fails (weft_channel_send_int (channel, 3, &error), WEFT_ERROR, WEFT_ERROR_CLOSED);
  g_assert_cmpint (test_receive (channel), ==, 0);
  g_assert_cmpint (test_receive (channel), ==, 1);
  g_assert_false (weft_channel_receive (channel, NULL, &end));
  g_assert_true (weft_clear_closed_error (&end));
  g_assert_no_error (end);
}

static void
test_close_with_error (void)
{
  g_autoptr (WeftChannel) channel = new_filled (2, 0);
  g_autoptr (GError) reason = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_NO_SPACE, "Full");
  WeftTask *receiver = weft_spawn_eager (test_receive_one, channel, NULL);
  WeftFuture *watcher = weft_channel_wait_readable_future (channel);
  WeftFuture *batch = weft_channel_receive_many_future (channel, 4);

  weft_channel_close_with_error (channel, reason);
  weft_channel_close (channel);
  test_assert_fails (test_finish (batch, &error), G_IO_ERROR, G_IO_ERROR_NO_SPACE);
  test_assert_fails (test_finish (receiver, &error), G_IO_ERROR, G_IO_ERROR_NO_SPACE);
  test_assert_fails (test_finish (watcher, &error), G_IO_ERROR, G_IO_ERROR_NO_SPACE);
  test_assert_fails (weft_channel_send_int (channel, 1, &error), G_IO_ERROR, G_IO_ERROR_NO_SPACE);
  g_assert_false (weft_clear_closed_error (&reason));
}

/* As the dispose function of a widget does to the tasks that borrow its channel. */
static void
test_dropped_under_waiters (void)
{
  WeftChannel *closed = new_filled (0, 0);
  WeftChannel *dropped = new_filled (0, 0);
  WeftTask *receiver = weft_spawn_eager (test_receive_one, closed, NULL);
  WeftTask *sender = weft_spawn_eager (send_five, dropped, NULL);

  weft_channel_close (closed);
  g_object_unref (closed);
  weft_future_cancel (WEFT_FUTURE (receiver));
  g_object_unref (dropped);

  test_assert_fails (test_finish (receiver, &error), WEFT_ERROR, WEFT_ERROR_CLOSED);
  test_assert_fails (test_finish (sender, &error), WEFT_ERROR, WEFT_ERROR_CLOSED);
}

static void
test_wrong_type (void)
{
  g_autoptr (WeftChannel) channel = new_filled (4, 1);
  g_autoptr (GError) mismatch = NULL;
  GValue items[2] = { *TEST_INT (1), G_VALUE_INIT };
  char *text = NULL;

  g_assert_false (weft_channel_send_string (channel, "one", &mismatch));
  g_assert_error (mismatch, WEFT_ERROR, WEFT_ERROR_TYPE_MISMATCH);
  g_assert_nonnull (strstr (mismatch->message, "gint"));
  g_assert_nonnull (strstr (mismatch->message, "gchararray"));

  test_assert_fails (weft_channel_receive_string (channel, &text, &error), WEFT_ERROR,
                     WEFT_ERROR_TYPE_MISMATCH);
  test_assert_fails (test_finish (weft_channel_send_future (channel, &items[1]), &error),
                     WEFT_ERROR, WEFT_ERROR_TYPE_MISMATCH);
  test_assert_fails (test_finish (weft_channel_send_many_future (channel, items, 2), &error),
                     WEFT_ERROR, WEFT_ERROR_TYPE_MISMATCH);
  g_assert_cmpuint (weft_channel_get_length (channel), ==, 1);
}

static void
test_objects_by_instance (void)
{
  g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_FILE, 4);
  g_autoptr (GFile) file = g_file_new_for_path ("/");
  g_autoptr (GFile) received = NULL;
  g_auto (GValue) item = G_VALUE_INIT;

  g_value_set_object (g_value_init (&item, G_TYPE_OBJECT), file);
  test_assert_ok (weft_channel_send (channel, &item, &error));
  test_assert_ok (weft_channel_send_object (channel, file, &error));
  test_assert_ok (weft_channel_send_object (channel, NULL, &error));
  test_assert_fails (weft_channel_send_object (channel, channel, &error), WEFT_ERROR,
                     WEFT_ERROR_TYPE_MISMATCH);
  test_assert_ok (weft_channel_receive_object (channel, &received, &error));
  g_assert_true (received == file);

  g_clear_object (&channel);
  g_assert_cmpuint (G_OBJECT (file)->ref_count, ==, 3);
}

static void
test_any_type (void)
{
  g_autoptr (WeftChannel) channel = g_object_new (WEFT_TYPE_CHANNEL, "capacity", 2, NULL);
  g_auto (GValue) item = G_VALUE_INIT;
  GType type;
  guint capacity;

  g_object_get (channel, "item-type", &type, "capacity", &capacity, NULL);
  g_assert_true (type == G_TYPE_VALUE && weft_channel_get_item_type (channel) == type);
  g_assert_true (capacity == 2 && weft_channel_get_capacity (channel) == 2);

  test_assert_ok (weft_channel_send_string (channel, "one", &error));
  test_assert_ok (weft_channel_send_int (channel, 2, &error));
  test_assert_ok (weft_channel_receive (channel, &item, &error));
  g_assert_cmpstr (g_value_get_string (&item), ==, "one");
  test_assert_ok (weft_channel_receive (channel, &item, &error));
  g_assert_cmpint (g_value_get_int (&item), ==, 2);
}

static void
test_send_take (void)
{
  g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_STRING, 1);
  g_auto (GValue) item = G_VALUE_INIT;
  g_autofree char *text = NULL;

  g_value_set_string (g_value_init (&item, G_TYPE_STRING), "moved");
  test_assert_ok (weft_channel_send_take (channel, &item, &error));
  g_assert_false (G_IS_VALUE (&item));

  weft_channel_close (channel);
  g_value_set_string (g_value_init (&item, G_TYPE_STRING), "kept");
  test_assert_fails (weft_channel_send_take (channel, &item, &error), WEFT_ERROR,
                     WEFT_ERROR_CLOSED);
  g_assert_cmpstr (g_value_get_string (&item), ==, "kept");
  test_assert_ok (weft_channel_receive_string (channel, &text, &error));
  g_assert_cmpstr (text, ==, "moved");
}

static void
test_cancelled_parties_move_nothing (void)
{
  g_autoptr (WeftChannel) channel = new_filled (0, 0);

  test_finish_cancelled (weft_spawn_eager (test_receive_one, channel, NULL));
  test_finish_cancelled (weft_channel_receive_future (channel));
  g_assert_false (weft_channel_is_writable (channel));
  test_finish_cancelled (weft_spawn_eager (send_five, channel, NULL));
  test_finish_cancelled (weft_channel_send_future (channel, TEST_INT (1)));
  test_finish_cancelled (weft_channel_send_many_future (channel, TEST_INT (1), 1));
  g_assert_false (weft_channel_is_readable (channel));
}

static void
test_cancelled_receiver_keeps_item (void)
{
  g_autoptr (WeftChannel) channel = new_filled (0, 0);
  WeftFuture *receivers[] = { WEFT_FUTURE (weft_spawn_eager (test_receive_one, channel, NULL)),
                              weft_channel_receive_future (channel) };

  for (int i = 0; i < 2; i++)
    {
      test_assert_ok (weft_channel_try_send (channel, TEST_INT (i), &error));
      weft_future_cancel (receivers[i]);
      g_assert_cmpint (test_finish_int (receivers[i]), ==, i);
    }
}

static void
test_cancelled_scope_takes_nothing (void)
{
  g_autoptr (WeftChannel) channel = new_filled (2, 1);
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter (&scope);
  weft_scope_cancel (&scope);
  test_assert_fails (weft_channel_receive (channel, NULL, &error), G_IO_ERROR,
                     G_IO_ERROR_CANCELLED);
  test_assert_fails (test_finish (weft_channel_receive_future (channel), &error), G_IO_ERROR,
                     G_IO_ERROR_CANCELLED);
  test_assert_fails (send_five (channel, &error), G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpuint (weft_channel_get_length (channel), ==, 1);
}

static void
send_two (gpointer channel)
{
  test_assert_ok (weft_channel_send_int (channel, 0, &error));
  test_assert_ok (weft_channel_send_int (channel, 1, &error));
}

/* Timers with one deadline fire in the order of their start, so both orders are tried. */
static void
test_item_arrives_at_timeout (void)
{
  for (int send_first = 0; send_first < 2; send_first++)
    {
      g_autoptr (WeftChannel) channel = new_filled (2, 0);
      g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
      g_autoptr (GError) error = NULL;
      int item = -1;

      weft_scope_enter (&scope);
      if (!send_first)
        weft_scope_set_timeout (&scope, 10);
      weft_handle_unref (
          weft_loop_call_later (weft_loop_get_current (), 10, send_two, channel, NULL));
      if (send_first)
        weft_scope_set_timeout (&scope, 10);

      weft_channel_receive_int (channel, &item, &error);
      if (!weft_scope_leave (&scope, &error))
        {
          g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
          item = test_receive (channel);
        }

      g_assert_cmpint (item, ==, 0);
      g_assert_cmpint (test_receive (channel), ==, 1);
    }
}

static void
test_bulk_receive_frees_senders (void)
{
  g_autoptr (WeftChannel) channel = new_filled (3, 3);
  g_auto (GValue) rest = G_VALUE_INIT;
  WeftFuture *senders[5];

  for (int i = 0; i < 5; i++)
    senders[i] = weft_channel_send_future (channel, TEST_INT (3 + i));

  assert_batch (weft_channel_receive_many (channel, 3, NULL), 0, 3);
  test_settle ();
  for (int i = 0; i < 5; i++)
    g_assert_cmpint (weft_future_is_done (senders[i]), ==, i < 3);

  test_assert_ok (
      weft_await_take (weft_channel_receive_many_future (channel, G_MAXUINT), &rest, &error));
  assert_batch (g_value_dup_boxed (&rest), 3, 5);
  for (int i = 0; i < 5; i++)
    test_assert_ok (test_finish (senders[i], &error));
}

static void
test_bulk_send_stays_together (void)
{
  g_autoptr (WeftChannel) channel = new_filled (2, 0);
  GValue items[] = { *TEST_INT (0), *TEST_INT (1), *TEST_INT (2), *TEST_INT (3), *TEST_INT (4) };
  WeftFuture *bulk = weft_channel_send_many_future (channel, items, 5);
  WeftTask *single = weft_spawn_eager (send_five, channel, NULL);
  GValue count = G_VALUE_INIT;

  assert_batch (weft_channel_try_receive_many (channel, 100, NULL), 0, 6);
  test_assert_ok (weft_await_take (bulk, &count, &error));
  g_assert_cmpuint (g_value_get_uint (&count), ==, 5);
  test_assert_ok (test_finish (single, &error));
  test_assert_ok (weft_channel_send_many (channel, NULL, 0, NULL, &error));
}

static void
test_bulk_send_cut_short (void)
{
  g_autoptr (WeftChannel) channel = new_filled (2, 0);
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  GValue items[] = { *TEST_INT (0), *TEST_INT (1), *TEST_INT (2) };
  WeftFuture *bulk = weft_channel_send_many_future (channel, items, 3);
  GValue count = G_VALUE_INIT;
  guint n_sent;

  weft_future_cancel (bulk);
  test_assert_ok (weft_await_take (bulk, &count, &error));
  g_assert_cmpuint (g_value_get_uint (&count), ==, 2);
  assert_batch (weft_channel_receive_many (channel, 9, NULL), 0, 2);

  weft_scope_enter_timeout (&scope, 10);
  test_assert_fails (weft_channel_send_many (channel, items, 3, &n_sent, &error), G_IO_ERROR,
                     G_IO_ERROR_CANCELLED);
  g_assert_cmpuint (n_sent, ==, 2);
  assert_batch (weft_channel_try_receive_many (channel, 9, NULL), 0, 2);
}

static void
test_put_back (void)
{
  g_autoptr (WeftChannel) channel = new_filled (1, 0);
  WeftFuture *waiting = weft_channel_receive_future (channel);

  test_assert_ok (weft_channel_put_back (channel, TEST_INT (7), &error));
  g_assert_cmpint (test_finish_int (waiting), ==, 7);

  test_assert_ok (weft_channel_send_int (channel, 1, &error));
  waiting = weft_channel_send_future (channel, TEST_INT (2));
  test_assert_ok (weft_channel_put_back (channel, TEST_INT (0), &error));
  g_assert_cmpint (test_receive (channel), ==, 0);
  g_assert_cmpuint (weft_channel_get_length (channel), ==, 1);
  g_assert_cmpint (test_receive (channel), ==, 1);
  test_assert_ok (test_finish (waiting, &error));

  weft_channel_close (channel);
  test_assert_ok (weft_channel_put_back (channel, TEST_INT (1), &error));
  assert_batch (weft_channel_receive_many (channel, 9, NULL), 1, 2);
}

static void
test_wait_readable (void)
{
  for (guint capacity = 0; capacity < 2; capacity++)
    {
      g_autoptr (WeftChannel) channel = new_filled (capacity, 0);
      WeftTask *sender = weft_spawn (send_five, channel, NULL);

      test_finish_cancelled (weft_channel_wait_readable_future (channel));
      test_assert_ok (weft_channel_wait_readable (channel, &error));
      g_assert_cmpint (test_receive (channel), ==, 5);
      test_assert_ok (test_finish (sender, &error));

      sender = weft_spawn (send_five, channel, NULL);
      test_assert_ok (weft_channel_wait_readable (channel, &error));
      g_assert_cmpint (test_receive (channel), ==, 5);
      test_assert_ok (test_finish (sender, &error));
    }
}

static void
use_outside_task (WeftError code)
{
  g_autoptr (WeftChannel) channel = new_filled (1, 0);

  test_assert_fails (weft_channel_receive (channel, NULL, &error), WEFT_ERROR, (int) code);
  test_assert_ok (send_five (channel, &error));
  test_assert_fails (send_five (channel, &error), WEFT_ERROR, (int) code);
  g_assert_cmpint (test_receive (channel), ==, 5);
  g_assert_false (weft_channel_is_readable (channel));
}

static void
use_in_callback (gpointer calls)
{
  use_outside_task (WEFT_ERROR_NOT_IN_TASK);
  test_count (calls);
}

static gboolean
use_in_nested_source (gpointer calls)
{
  use_outside_task (WEFT_ERROR_NESTED_DISPATCH);
  test_count (calls);
  return G_SOURCE_REMOVE;
}

static void
test_outside_task (void)
{
  g_autoptr (GSource) idle = g_idle_source_new ();
  int calls = 0;

  weft_loop_post (weft_loop_get_current (), use_in_callback, &calls, NULL);
  test_settle ();
  g_assert_cmpint (calls, ==, 1);

  g_source_set_callback (idle, use_in_nested_source, &calls, NULL);
  g_source_attach (idle, g_main_context_get_thread_default ());
  while (calls < 2)
    g_main_context_iteration (g_main_context_get_thread_default (), TRUE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/channel/rendezvous-waits-for-receiver", WEFT_CLOCK_AUTO, test_rendezvous);
  test_add_task ("/channel/receivers-are-served-in-order", WEFT_CLOCK_AUTO,
                 test_receivers_in_order);
  test_add_task ("/channel/unbounded-keeps-order", WEFT_CLOCK_AUTO, test_unbounded);
  test_add_task ("/channel/try-never-waits", WEFT_CLOCK_AUTO, test_try);
  test_add_task ("/channel/close-drains-first", WEFT_CLOCK_AUTO, test_close_drains);
  test_add_task ("/channel/close-error-reaches-everybody", WEFT_CLOCK_AUTO, test_close_with_error);
  test_add_task ("/channel/dropped-under-its-waiters", WEFT_CLOCK_AUTO, test_dropped_under_waiters);
  test_add_task ("/channel/wrong-type-names-both", WEFT_CLOCK_AUTO, test_wrong_type);
  test_add_task ("/channel/objects-are-checked-by-instance", WEFT_CLOCK_AUTO,
                 test_objects_by_instance);
  test_add_task ("/channel/any-type-passes", WEFT_CLOCK_AUTO, test_any_type);
  test_add_task ("/channel/send-take-moves-only-on-success", WEFT_CLOCK_AUTO, test_send_take);
  test_add_task ("/channel/cancelled-parties-move-nothing", WEFT_CLOCK_AUTO,
                 test_cancelled_parties_move_nothing);
  test_add_task ("/channel/cancelled-receiver-keeps-item", WEFT_CLOCK_AUTO,
                 test_cancelled_receiver_keeps_item);
  test_add_task ("/channel/cancelled-scope-takes-nothing", WEFT_CLOCK_AUTO,
                 test_cancelled_scope_takes_nothing);
  test_add_task ("/channel/item-arrives-at-timeout", WEFT_CLOCK_AUTO, test_item_arrives_at_timeout);
  test_add_task ("/channel/bulk-receive-frees-senders-in-order", WEFT_CLOCK_AUTO,
                 test_bulk_receive_frees_senders);
  test_add_task ("/channel/bulk-send-stays-together", WEFT_CLOCK_AUTO,
                 test_bulk_send_stays_together);
  test_add_task ("/channel/bulk-send-cut-short-counts", WEFT_CLOCK_AUTO, test_bulk_send_cut_short);
  test_add_task ("/channel/put-back-comes-first", WEFT_CLOCK_AUTO, test_put_back);
  test_add_task ("/channel/wait-readable-takes-nothing", WEFT_CLOCK_AUTO, test_wait_readable);
  test_add_task ("/channel/outside-task-never-waits", WEFT_CLOCK_AUTO, test_outside_task);

  return g_test_run ();
}
