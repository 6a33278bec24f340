/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gtk-support.h"

typedef struct
{
  WeftChannel *channel;
  int count;
  int sent;
} Producer;

static guint
count (WeftGtkListModel *model)
{
  return g_list_model_get_n_items (G_LIST_MODEL (model));
}

static const char *
get_text (WeftGtkListModel *model, guint position)
{
  g_autoptr (GtkStringObject) item = g_list_model_get_item (G_LIST_MODEL (model), position);

  return gtk_string_object_get_string (item);
}

static gboolean
produce (gpointer data, GError **error)
{
  Producer *producer = data;

  for (int i = 0; i < producer->count; i++)
    {
      g_autofree char *text = g_strdup_printf ("%d", i);

      if (!weft_channel_send_string (producer->channel, text, error))
        return FALSE;
      g_atomic_int_inc (&producer->sent);
    }

  weft_channel_close (producer->channel);

  return TRUE;
}

static gboolean
repeat (gpointer text, GError **error)
{
  while (weft_generator_yield_string (text, error))
    ;
  test_note (text);

  return FALSE;
}

static WeftFuture *
feed_endlessly (WeftGtkListModel *model, const char *text, gpointer owner)
{
  g_autoptr (WeftGenerator) generator = weft_generator_new (repeat, (gpointer) text, NULL);

  return weft_gtk_list_model_feed_generator (model, generator, owner);
}

static void
test_thread_fills_it_in_order (void)
{
  g_autoptr (WeftGtkListModel) model = weft_gtk_list_model_new (GTK_TYPE_STRING_OBJECT);
  g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_STRING, 256);
  Producer producer = { channel, 20000 };
  g_autoptr (WeftFuture) job = weft_run_in_thread (produce, &producer, NULL);
  g_autoptr (WeftFuture) feed =
      weft_gtk_list_model_feed_channel (model, channel, GTK_WIDGET (test_gtk_show (NULL)));

  g_assert_true (weft_gtk_list_model_get_loading (model));
  g_assert_true (weft_await (feed, NULL) && weft_await (job, NULL));
  g_assert_false (weft_gtk_list_model_get_loading (model));
  g_assert_cmpuint (count (model), ==, 20000);
  for (guint i = 0; i < count (model); i++)
    g_assert_cmpuint (g_ascii_strtoull (get_text (model, i), NULL, 10), ==, i);

  weft_gtk_list_model_clear (model);
  g_assert_null (g_list_model_get_item (G_LIST_MODEL (model), 0));
}

static void
note_frame (GListModel *model, guint position, guint removed, guint added, GtkWidget *window)
{
  static gint64 last = -1;
  gint64 frame = gdk_frame_clock_get_frame_counter (gtk_widget_get_frame_clock (window));

  g_assert_cmpint (frame, >, last);
  last = frame;
}

/* The clock stands still, so that only frames can let items in. */
static void
test_changes_once_a_frame (void)
{
  g_autoptr (WeftGtkListModel) model = weft_gtk_list_model_new (GTK_TYPE_STRING_OBJECT);
  GtkWindow *window = test_gtk_show (NULL);
  g_autoptr (WeftFuture) feed = feed_endlessly (model, "row", window);

  g_signal_connect (model, "items-changed", G_CALLBACK (note_frame), window);
  test_gtk_until (count (model) > 500);
  g_signal_handlers_disconnect_by_data (model, window);

  gtk_window_destroy (window);
  g_assert_false (weft_await (feed, NULL));
  test_assert_trail ("row");
  g_assert_cmpuint (count (model), >, 500);
}

static void
take_long (GListModel *model, guint position, guint removed, guint added)
{
  g_assert_cmpuint (added, <=, 8);
  g_usleep (added * G_TIME_SPAN_MILLISECOND);
}

static void
test_slow_view_gets_small_batches_and_holds_the_producer_back (void)
{
  g_autoptr (WeftGtkListModel) model = weft_gtk_list_model_new (GTK_TYPE_STRING_OBJECT);
  g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_STRING, 4);
  Producer producer = { channel, G_MAXINT };
  g_autoptr (WeftFuture) job = weft_run_in_thread (produce, &producer, NULL);
  g_autoptr (WeftFuture) feed = weft_gtk_list_model_feed_channel (model, channel, NULL);

  g_signal_connect (model, "items-changed", G_CALLBACK (take_long), NULL);
  test_gtk_until (count (model) > 50);
  g_assert_cmpuint (g_atomic_int_get (&producer.sent), <=, count (model) + 8 + 4);

  weft_gtk_list_model_cancel (model);
  g_assert_false (weft_await (job, NULL));
  g_assert_true (weft_future_is_cancelled (job));
}

static void
test_limit_pauses_the_feed (void)
{
  g_autoptr (WeftGtkListModel) model = g_object_new (WEFT_GTK_TYPE_LIST_MODEL, "limit", 10, NULL);
  g_autoptr (WeftFuture) feed = feed_endlessly (model, "row", NULL);

  test_gtk_until (count (model) == 10);
  g_assert_true (weft_sleep (50 * G_TIME_SPAN_MILLISECOND, NULL));
  g_assert_cmpuint (count (model), ==, weft_gtk_list_model_get_limit (model));

  weft_gtk_list_model_set_limit (model, 35);
  test_gtk_until (count (model) == 35);

  g_clear_object (&model);
  g_assert_false (weft_await (feed, NULL));
  test_assert_trail ("row");
}

static void
test_replaced_feed_adds_nothing_more (void)
{
  g_autoptr (WeftGtkListModel) model = weft_gtk_list_model_new (GTK_TYPE_STRING_OBJECT);
  g_autoptr (WeftFuture) old = feed_endlessly (model, "old", NULL);
  g_autoptr (WeftFuture) new = NULL;

  test_gtk_until (count (model) > 0);
  new = feed_endlessly (model, "new", NULL);
  g_assert_cmpuint (count (model), ==, 0);
  test_gtk_until (count (model) > 20);
  g_assert_true (weft_gtk_list_model_get_loading (model));
  for (guint i = 0; i < count (model); i++)
    g_assert_cmpstr (get_text (model, i), ==, "new");

  weft_gtk_list_model_clear (model);
  g_assert_false (weft_await (new, NULL) || weft_await (old, NULL));
  g_assert_cmpuint (count (model), ==, 0);
  test_assert_trail ("old new");
}

static void
test_failure_keeps_the_items_before_it (void)
{
  g_autoptr (WeftGtkListModel) model = weft_gtk_list_model_new (GTK_TYPE_STRING_OBJECT);
  g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_VALUE, 4);
  g_autoptr (GError) error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_NO_SPACE, "full");
  g_autoptr (WeftFuture) feed = NULL;

  g_assert_true (weft_channel_send_string (channel, "first", NULL));
  weft_channel_close_with_error (channel, error);
  g_clear_error (&error);

  feed = weft_gtk_list_model_feed_channel (model, channel, NULL);
  weft_await (feed, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
  g_assert_cmpstr (get_text (model, 0), ==, "first");
}

static void
test_item_of_the_wrong_type_fails_the_feed (void)
{
  g_autoptr (WeftGtkListModel) model = weft_gtk_list_model_new (G_TYPE_FILE_INFO);
  g_autoptr (WeftFuture) feed = feed_endlessly (model, "text", NULL);
  g_autoptr (GError) error = NULL;

  weft_await (feed, &error);
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_TYPE_MISMATCH);
  g_assert_cmpuint (count (model), ==, 0);
  test_assert_trail ("text");
}

int
main (int argc, char **argv)
{
  test_gtk_init (&argc, &argv);

  test_gtk_add ("/list-model/thread-fills-it-in-order", WEFT_CLOCK_REAL,
                test_thread_fills_it_in_order);
  test_gtk_add ("/list-model/changes-once-a-frame", WEFT_CLOCK_MANUAL, test_changes_once_a_frame);
  test_gtk_add ("/list-model/slow-view-gets-small-batches-and-holds-the-producer-back",
                WEFT_CLOCK_REAL, test_slow_view_gets_small_batches_and_holds_the_producer_back);
  test_gtk_add ("/list-model/limit-pauses-the-feed", WEFT_CLOCK_REAL, test_limit_pauses_the_feed);
  test_gtk_add ("/list-model/replaced-feed-adds-nothing-more", WEFT_CLOCK_REAL,
                test_replaced_feed_adds_nothing_more);
  test_gtk_add ("/list-model/failure-keeps-the-items-before-it", WEFT_CLOCK_REAL,
                test_failure_keeps_the_items_before_it);
  test_gtk_add ("/list-model/item-of-the-wrong-type-fails-the-feed", WEFT_CLOCK_REAL,
                test_item_of_the_wrong_type_fails_the_feed);

  return g_test_run ();
}
