/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-items.h"

/* A select that receives from two channels. */
typedef struct
{
  WeftSelect *select;
  WeftChannel *channels[2];
} Pair;

static Pair
pair_new (guint capacity)
{
  Pair pair = { weft_select_new () };

  for (int i = 0; i < 2; i++)
    {
      pair.channels[i] = weft_channel_new (G_TYPE_INT, capacity);
      g_assert_cmpint (weft_select_add_receive (pair.select, pair.channels[i]), ==, i);
    }

  return pair;
}

static void
pair_clear (Pair *pair)
{
  g_object_unref (pair->select);
  g_object_unref (pair->channels[0]);
  g_object_unref (pair->channels[1]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pair, pair_clear)

static int
choose (WeftSelect *select)
{
  test_assert_ok (weft_select_wait (select, &error));
  return weft_select_get_chosen (select);
}

static void
test_single_commit (void)
{
  g_auto (Pair) pair = pair_new (1);
  WeftFuture *wait = weft_select_wait_future (pair.select);

  test_assert_ok (weft_channel_try_send (pair.channels[1], TEST_INT (10), &error));
  test_assert_ok (weft_channel_try_send (pair.channels[0], TEST_INT (20), &error));
  weft_future_cancel (wait);
  g_assert_cmpint (test_finish_int (wait), ==, 1);
  g_assert_cmpint (g_value_get_int (weft_select_get_received (pair.select)), ==, 10);
  g_assert_cmpint (test_receive (pair.channels[0]), ==, 20);
}

static void
test_turns (void)
{
  g_auto (Pair) pair = pair_new (9);

  for (int i = 0; i < 18; i++)
    test_assert_ok (weft_channel_send_int (pair.channels[i % 2], i, &error));

  for (int i = 0; i < 6; i++)
    g_assert_cmpint (choose (pair.select), ==, i % 2);

  weft_select_set_biased (pair.select, TRUE);
  for (int i = 0; i < 3; i++)
    g_assert_cmpint (choose (pair.select), ==, 0);

  weft_select_set_enabled (pair.select, 0, FALSE);
  g_assert_cmpint (choose (pair.select), ==, 1);
  weft_select_set_enabled (pair.select, 0, TRUE);
  g_assert_cmpint (choose (pair.select), ==, 0);
}

static void
test_closed (void)
{
  g_auto (Pair) pair = pair_new (1);
  WeftFuture *wait = weft_select_wait_future (pair.select);

  weft_channel_close (pair.channels[1]);
  test_assert_fails (test_finish (wait, &error), WEFT_ERROR, WEFT_ERROR_CLOSED);
  g_assert_cmpint (weft_select_get_chosen (pair.select), ==, 1);
  g_assert_cmpuint (weft_select_get_n_enabled (pair.select), ==, 1);

  test_assert_ok (weft_channel_send_int (pair.channels[0], 1, &error));
  weft_channel_close (pair.channels[0]);
  g_assert_cmpint (choose (pair.select), ==, 0);
  test_assert_fails (weft_select_wait (pair.select, &error), WEFT_ERROR, WEFT_ERROR_CLOSED);
  test_assert_fails (weft_select_wait (pair.select, &error), WEFT_ERROR, WEFT_ERROR_EMPTY);
  g_assert_cmpint (weft_select_get_chosen (pair.select), ==, -1);
}

static void
test_cancel (void)
{
  g_auto (Pair) pair = pair_new (0);
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  WeftFuture *wait = weft_select_wait_future (pair.select);

  test_assert_fails (test_finish (weft_select_wait_future (pair.select), &error), WEFT_ERROR,
                     WEFT_ERROR_INVALID_STATE);
  test_finish_cancelled (wait);
  test_assert_fails (weft_select_try (pair.select, &error), G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);

  weft_scope_enter_timeout (&scope, 10);
  test_assert_fails (weft_select_wait (pair.select, &error), G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_false (weft_channel_is_writable (pair.channels[0]));
  g_assert_false (weft_channel_is_writable (pair.channels[1]));
}

static void
test_send (void)
{
  g_auto (Pair) pair = pair_new (0);
  g_autoptr (WeftSelect) sender = weft_select_new ();
  WeftFuture *wait;

  for (int i = 0; i < 2; i++)
    weft_select_add_send (sender, pair.channels[i], TEST_INT (i));
  weft_select_set_item (sender, 0, TEST_INT (7));

  wait = weft_select_wait_future (sender);
  g_assert_cmpint (choose (pair.select), ==, 0);
  g_assert_cmpint (g_value_get_int (weft_select_get_received (pair.select)), ==, 7);
  g_assert_false (weft_channel_is_readable (pair.channels[1]));
  g_assert_false (weft_select_try (pair.select, NULL));
  g_assert_cmpint (test_finish_int (wait), ==, 0);
  g_assert_null (weft_select_get_received (sender));
}

static void
test_both_ends (void)
{
  g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_STRING, 0);
  g_autoptr (WeftSelect) select = weft_select_new ();
  g_auto (GValue) item = G_VALUE_INIT;

  g_value_set_string (g_value_init (&item, G_TYPE_STRING), "again");
  weft_select_add_receive (select, channel);
  weft_select_add_send (select, channel, &item);

  for (int i = 0; i < 2; i++)
    {
      WeftFuture *wait = weft_select_wait_future (select);
      g_autofree char *text = NULL;

      test_settle ();
      g_assert_false (weft_future_is_done (wait));
      test_assert_ok (weft_channel_receive_string (channel, &text, &error));
      g_assert_cmpstr (text, ==, "again");
      g_assert_cmpint (test_finish_int (wait), ==, 1);
    }

  weft_select_set_item (select, 1, TEST_INT (1));
  test_assert_fails (weft_select_wait (select, &error), WEFT_ERROR, WEFT_ERROR_TYPE_MISMATCH);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/select/commits-once", WEFT_CLOCK_AUTO, test_single_commit);
  test_add_task ("/select/ready-cases-take-turns", WEFT_CLOCK_AUTO, test_turns);
  test_add_task ("/select/closed-channel-is-reported-once", WEFT_CLOCK_AUTO, test_closed);
  test_add_task ("/select/cancel-leaves-every-channel", WEFT_CLOCK_AUTO, test_cancel);
  test_add_task ("/select/meets-another-select", WEFT_CLOCK_AUTO, test_send);
  test_add_task ("/select/never-meets-itself", WEFT_CLOCK_AUTO, test_both_ends);

  return g_test_run ();
}
