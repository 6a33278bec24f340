/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "io-support.h"

static GSimpleAction *
new_action (void)
{
  return g_simple_action_new_stateful ("volume", G_VARIANT_TYPE_INT32, g_variant_new_int32 (0));
}

static void
activate (gpointer action, int value)
{
  g_action_activate (action, g_variant_new_int32 (value));
}

static void
activate_with_7 (gpointer action)
{
  activate (action, 7);
  test_note ("emitted");
}

static void
disable (gpointer action)
{
  g_simple_action_set_enabled (action, FALSE);
}

static void
post (WeftCallback func, gpointer data)
{
  weft_loop_post (weft_loop_get_current (), func, data, NULL);
}

static int
get_parameter (WeftEmission *emission)
{
  return g_variant_get_int32 (g_value_get_variant (weft_emission_get_argument (emission, 0)));
}

static gboolean
has_handler (gpointer object, const char *signal)
{
  return g_signal_handler_find (object, G_SIGNAL_MATCH_ID,
                                g_signal_lookup (signal, G_OBJECT_TYPE (object)), 0, NULL, NULL,
                                NULL) != 0;
}

static void
test_resumes_after_emission (void)
{
  GSimpleAction *action = new_action ();
  g_autoptr (WeftEmission) emission = NULL;

  post (activate_with_7, action);
  g_assert_true (weft_wait_signal (action, "activate", &emission, NULL));
  test_note ("resumed");
  g_assert_false (has_handler (action, "activate"));
  g_assert_finalize_object (action);

  test_assert_trail ("emitted resumed");
  g_assert_cmpuint (weft_emission_get_n_arguments (emission), ==, 1);
  g_assert_cmpint (get_parameter (emission), ==, 7);
  g_assert_null (weft_emission_get_detail (emission));
}

static void
test_future_is_connected_at_once (void)
{
  g_autoptr (GListStore) store = g_list_store_new (G_TYPE_OBJECT);
  g_autoptr (WeftFuture) future = weft_wait_signal_future (store, "items-changed");
  WeftEmission *emission;

  g_list_store_splice (store, 0, 0, (gpointer[]){ future, future }, 2);
  g_list_store_remove_all (store);
  g_assert_true (weft_loop_run_until_complete (weft_loop_get_current (), future, NULL));

  emission = weft_future_get_boxed (future, WEFT_TYPE_EMISSION, NULL);
  g_assert_cmpuint (weft_emission_get_n_arguments (emission), ==, 3);
  g_assert_cmpuint (g_value_get_uint (weft_emission_get_argument (emission, 2)), ==, 2);
}

static void
test_detail_selects (void)
{
  g_autoptr (GSimpleAction) action = new_action ();
  g_autoptr (WeftFuture) future = weft_wait_signal_future (action, "notify::enabled");

  g_simple_action_set_state (action, g_variant_new_int32 (1));
  disable (action);
  io_await (future);

  g_assert_cmpstr (
      weft_emission_get_detail (weft_future_get_boxed (future, WEFT_TYPE_EMISSION, NULL)), ==,
      "enabled");
}

static void
test_emitter_destroyed (void)
{
  g_autoptr (GSimpleAction) disposed = new_action ();
  GSimpleAction *dropped = new_action ();
  g_autoptr (GError) error = NULL;

  post (g_object_unref, dropped);
  g_assert_false (weft_wait_signal (dropped, "activate", NULL, &error));
  g_assert_nonnull (strstr (error->message, "GSimpleAction"));
  test_assert_error (error, WEFT_ERROR, WEFT_ERROR_EMITTER_GONE);

  post ((WeftCallback) g_object_run_dispose, disposed);
  g_assert_false (weft_wait_property_boolean (disposed, "enabled", FALSE, &error));
  test_assert_error (error, WEFT_ERROR, WEFT_ERROR_EMITTER_GONE);

  post (disable, disposed);
  g_assert_true (weft_wait_signal (disposed, "notify", NULL, NULL));
  g_assert_false (has_handler (disposed, "notify"));
}

static void
test_timeout_disconnects (void)
{
  g_autoptr (GSimpleAction) action = new_action ();
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (WeftEmission) emission = NULL;
  g_autoptr (GError) error = NULL;

  weft_scope_enter_timeout (&scope, G_TIME_SPAN_HOUR);
  g_assert_false (weft_wait_signal (action, "activate", &emission, &error));
  weft_scope_leave (&scope, &error);

  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  g_assert_null (emission);
  g_assert_false (has_handler (action, "activate"));
}

static void
test_emission_beats_cancellation (void)
{
  g_autoptr (GSimpleAction) action = new_action ();
  g_autoptr (WeftFuture) future = weft_wait_signal_future (action, "activate");

  activate (action, 3);
  weft_future_cancel (future);
  io_await (future);

  g_assert_cmpint (get_parameter (weft_future_get_boxed (future, WEFT_TYPE_EMISSION, NULL)), ==, 3);
}

static void
test_cancel_inside_cancel_handler (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (WeftFuture) early = weft_wait_signal_future (cancellable, "cancelled");
  g_autoptr (WeftFuture) late = NULL;
  gulong handler =
      g_signal_connect_swapped (cancellable, "cancelled", G_CALLBACK (weft_future_cancel), early);

  late = weft_wait_signal_future (cancellable, "cancelled");
  weft_future_cancel (late);
  g_cancellable_cancel (cancellable);

  io_await (early);
  io_assert_fails (late, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_signal_handler_disconnect (cancellable, handler);
  g_assert_false (has_handler (cancellable, "cancelled"));
}

static gpointer
emit_or_drop (gpointer queue)
{
  gpointer item;

  for (int i = 0; (item = g_async_queue_pop (queue)) != queue; i++)
    {
      if (i % 2 == 0)
        g_cancellable_cancel (item);
      g_object_unref (item);
    }

  return NULL;
}

static void
test_races_with_other_thread (void)
{
  g_autoptr (GAsyncQueue) queue = g_async_queue_new ();
  GThread *thread = g_thread_new ("emitter", emit_or_drop, queue);

  for (int i = 0; i < 1500; i++)
    {
      GCancellable *emitter = g_cancellable_new ();
      g_autoptr (WeftFuture) future = weft_wait_signal_future (emitter, "cancelled");
      g_autoptr (GError) error = NULL;

      g_async_queue_push (queue, emitter);
      if (i % 3 == 0)
        weft_future_cancel (future);
      weft_await (future, &error);

      if (i % 3 == 0 && weft_future_is_cancelled (future))
        continue;
      if (i % 2 == 0)
        g_assert_no_error (error);
      else
        g_assert_error (error, WEFT_ERROR, WEFT_ERROR_EMITTER_GONE);
    }

  g_async_queue_push (queue, queue);
  g_thread_join (thread);
}

static void
test_bad_names (void)
{
  g_autoptr (GSimpleAction) action = new_action ();
  g_autoptr (WeftChannel) channel = weft_signal_channel_new (action, "explode", 1);
  g_auto (GValue) value = G_VALUE_INIT;
  g_autoptr (GError) error = NULL;

  weft_wait_signal (action, "explode", NULL, &error);
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  weft_wait_property (action, "colour", NULL, &error);
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  weft_channel_receive (channel, &value, &error);
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  weft_wait_property_boolean (action, "state", TRUE, &error);
  test_assert_error (error, WEFT_ERROR, WEFT_ERROR_TYPE_MISMATCH);
}

static void
test_property_has_value_already (void)
{
  g_autoptr (GSimpleAction) action = new_action ();

  g_assert_true (weft_wait_property_boolean (action, "enabled", TRUE, NULL));
  g_assert_false (has_handler (action, "notify"));
}

static void
test_property_brief_value (void)
{
  g_autoptr (GSocketClient) client = g_socket_client_new ();
  g_autoptr (WeftFuture) changed = weft_wait_property_future (client, "timeout", NULL);
  g_autoptr (WeftFuture) reached = NULL;
  GValue wanted = G_VALUE_INIT;

  /* An int, as a binding gives it, for a guint property. */
  g_value_set_int (g_value_init (&wanted, G_TYPE_INT), 2);
  reached = weft_wait_property_future (client, "timeout", &wanted);
  for (guint i = 1; i <= 3; i++)
    g_socket_client_set_timeout (client, i);

  io_await (changed);
  io_await (reached);
  g_assert_cmpuint (weft_future_get_uint (changed, NULL), ==, 1);
  g_assert_cmpuint (weft_future_get_uint (reached, NULL), ==, 2);
}

static gboolean
is_above_five (const GValue *value, gpointer data)
{
  return g_value_get_uint (value) > 5;
}

static gboolean
cancel_own_wait (const GValue *value, gpointer future)
{
  return *(WeftFuture **) future != NULL && weft_future_cancel (*(WeftFuture **) future);
}

static void
test_property_until (void)
{
  g_autoptr (GSocketClient) client = g_socket_client_new ();
  int released = 0;
  g_autoptr (WeftFuture) future =
      weft_wait_property_until_future (client, "timeout", is_above_five, &released, test_count);
  g_autoptr (WeftFuture) cancelled = NULL;

  cancelled =
      weft_wait_property_until_future (client, "timeout", cancel_own_wait, &cancelled, NULL);
  g_socket_client_set_timeout (client, 4);
  g_socket_client_set_timeout (client, 9);

  io_await (future);
  g_assert_cmpuint (weft_future_get_uint (future, NULL), ==, 9);
  g_assert_cmpint (released, ==, 1);
  io_assert_fails (cancelled, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_true (weft_wait_property_until (client, "timeout", is_above_five, NULL, NULL));
}

static void
assert_emissions (WeftChannel *channel, int count, WeftError end)
{
  g_auto (GValue) item = G_VALUE_INIT;
  g_autoptr (GError) error = NULL;
  int received = 0;

  for (; weft_channel_receive (channel, &item, &error); received++)
    g_assert_cmpint (get_parameter (g_value_get_boxed (&item)), ==, received);

  g_assert_cmpint (received, ==, count);
  g_assert_error (error, WEFT_ERROR, (int) end);
}

static void
test_channel_keeps_order (void)
{
  GSimpleAction *action = new_action ();
  g_autoptr (WeftChannel) all =
      weft_signal_channel_new (action, "activate", WEFT_CHANNEL_UNBOUNDED);
  g_autoptr (WeftChannel) few = weft_signal_channel_new (action, "activate", 4);

  for (int i = 0; i < 100; i++)
    activate (action, i);
  g_assert_finalize_object (action);

  assert_emissions (all, 100, WEFT_ERROR_EMITTER_GONE);
  assert_emissions (few, 4, WEFT_ERROR_TOO_LARGE);
}

static void
test_channel_disconnects (void)
{
  g_autoptr (GSimpleAction) action = new_action ();
  g_autoptr (WeftChannel) closed = weft_signal_channel_new (action, "activate", 4);

  activate (action, 0);
  weft_channel_close (closed);
  activate (action, 1);
  g_object_unref (weft_signal_channel_new (action, "activate", 4));

  g_assert_false (has_handler (action, "activate"));
  assert_emissions (closed, 1, WEFT_ERROR_CLOSED);
}

int
main (int argc, char **argv)
{
  io_test_init (&argc, &argv);

  test_add_task ("/signal/resumes-after-the-emission", WEFT_CLOCK_AUTO,
                 test_resumes_after_emission);
  test_add ("/signal/future-is-connected-at-once", WEFT_CLOCK_AUTO,
            test_future_is_connected_at_once);
  test_add_task ("/signal/detail-selects", WEFT_CLOCK_AUTO, test_detail_selects);
  test_add_task ("/signal/destroyed-emitter-fails-the-wait", WEFT_CLOCK_AUTO,
                 test_emitter_destroyed);
  test_add_task ("/signal/timeout-disconnects", WEFT_CLOCK_AUTO, test_timeout_disconnects);
  test_add_task ("/signal/emission-beats-cancellation", WEFT_CLOCK_AUTO,
                 test_emission_beats_cancellation);
  test_add_task ("/signal/cancel-inside-a-cancel-handler", WEFT_CLOCK_AUTO,
                 test_cancel_inside_cancel_handler);
  test_add_task ("/signal/races-with-another-thread", WEFT_CLOCK_REAL,
                 test_races_with_other_thread);
  test_add_task ("/signal/bad-names-fail", WEFT_CLOCK_AUTO, test_bad_names);
  test_add_task ("/property/has-the-value-already", WEFT_CLOCK_AUTO,
                 test_property_has_value_already);
  test_add_task ("/property/brief-value-is-seen", WEFT_CLOCK_AUTO, test_property_brief_value);
  test_add_task ("/property/until-a-test-passes", WEFT_CLOCK_AUTO, test_property_until);
  test_add_task ("/signal-channel/keeps-order-and-tells-why-it-ends", WEFT_CLOCK_AUTO,
                 test_channel_keeps_order);
  test_add_task ("/signal-channel/closing-or-dropping-disconnects", WEFT_CLOCK_AUTO,
                 test_channel_disconnects);

  return g_test_run ();
}
