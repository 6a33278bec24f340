/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <libglib-testing/signal-logger.h>

#include "test-support.h"

static void
note_done (WeftFuture *future, gpointer text)
{
  g_assert_true (weft_future_is_done (future));
  test_note (text);
}

static void
fail_future (WeftFuture *future, const char *message)
{
  g_autoptr (GError) error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_FAILED, message);

  g_assert_true (weft_future_set_error (future, error));
}

static void
test_settles_once (void)
{
  g_autoptr (WeftFuture) future = weft_future_new ();
  g_autoptr (GError) error = NULL;

  g_assert_null (weft_future_get_result (future, &error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_PENDING);

  g_assert_true (weft_future_set_string (future, "first"));
  g_assert_false (weft_future_set_string (future, "second"));
  g_assert_false (weft_future_set_error (future, error));
  g_assert_false (weft_future_cancel (future));
  g_assert_cmpstr (g_value_get_string (weft_future_get_result (future, NULL)), ==, "first");
  g_assert_null (weft_future_get_error (future));
}

static void
test_outcome_can_be_passed_on (void)
{
  g_autoptr (WeftFuture) empty = weft_future_new ();
  g_autoptr (WeftFuture) cancelled = weft_future_new ();
  g_autoptr (WeftFuture) a = weft_future_new ();
  g_autoptr (WeftFuture) b = weft_future_new ();

  weft_future_set_result (empty, NULL);
  weft_future_cancel (cancelled);
  weft_future_set_from (a, empty);
  weft_future_set_from (b, cancelled);

  g_assert_null (g_value_get_pointer (weft_future_get_result (a, NULL)));
  g_assert_cmpuint (weft_future_get_result_type (a), ==, G_TYPE_NONE);
  g_assert_true (weft_future_is_cancelled (b));
}

static gboolean
return_typed (gpointer kind, GError **error)
{
  g_autoptr (GBytes) bytes = g_bytes_new ("abc", 3);

  weft_return_string ("replaced");
  switch (GPOINTER_TO_INT (kind))
    {
    case 0:
      return weft_return_boolean (TRUE);
    case 1:
      return weft_return_int (-1);
    case 2:
      return weft_return_uint (G_MAXUINT);
    case 3:
      return weft_return_int64 (G_MININT64);
    case 4:
      return weft_return_uint64 (G_MAXUINT64);
    case 5:
      return weft_return_double (0.5);
    case 6:
      return weft_return_string ("text");
    case 7:
      return weft_return_object (weft_loop_get_current ());
    case 8:
      return weft_return_bytes (bytes);
    case 9:
      return weft_return_variant (g_variant_new_int32 (9));
    case 10:
      return weft_return_pointer (kind);
    default:
      return weft_return_boxed (G_TYPE_STRV, (const char *[]){ "boxed", NULL });
    }
}

static void
assert_typed (WeftFuture **futures)
{
  g_autoptr (GError) error = NULL;

  g_assert_true (weft_future_get_boolean (futures[0], NULL));
  g_assert_cmpint (weft_future_get_int (futures[1], NULL), ==, -1);
  g_assert_cmpuint (weft_future_get_uint (futures[2], NULL), ==, G_MAXUINT);
  g_assert_cmpint (weft_future_get_int64 (futures[3], NULL), ==, G_MININT64);
  g_assert_cmpuint (weft_future_get_uint64 (futures[4], NULL), ==, G_MAXUINT64);
  g_assert_cmpfloat (weft_future_get_double (futures[5], NULL), ==, 0.5);
  g_assert_cmpstr (weft_future_get_string (futures[6], NULL), ==, "text");
  g_assert_true (weft_future_get_object (futures[7], NULL) == weft_loop_get_current ());
  g_assert_cmpuint (g_bytes_get_size (weft_future_get_bytes (futures[8], NULL)), ==, 3);
  g_assert_cmpint (g_variant_get_int32 (weft_future_get_variant (futures[9], NULL)), ==, 9);
  g_assert_true (weft_future_get_pointer (futures[10], NULL) == GINT_TO_POINTER (10));
  g_assert_cmpstr (*(char **) weft_future_get_boxed (futures[11], G_TYPE_STRV, NULL), ==, "boxed");

  g_assert_null (weft_future_get_string (futures[1], &error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_TYPE_MISMATCH);
  g_assert_true (g_pattern_match_simple ("*gchararray*gint*", error->message));

  for (int i = 0; i < 12; i++)
    g_object_unref (futures[i]);
}

static void
test_typed_results (void)
{
  g_autoptr (GBytes) bytes = g_bytes_new ("abc", 3);
  WeftFuture *futures[12];

  for (int i = 0; i < 12; i++)
    futures[i] = WEFT_FUTURE (weft_spawn_eager (return_typed, GINT_TO_POINTER (i), NULL));
  assert_typed (futures);

  for (int i = 0; i < 12; i++)
    futures[i] = weft_future_new ();
  weft_future_set_boolean (futures[0], TRUE);
  weft_future_set_int (futures[1], -1);
  weft_future_set_uint (futures[2], G_MAXUINT);
  weft_future_set_int64 (futures[3], G_MININT64);
  weft_future_set_uint64 (futures[4], G_MAXUINT64);
  weft_future_set_double (futures[5], 0.5);
  weft_future_set_string (futures[6], "text");
  weft_future_set_object (futures[7], weft_loop_get_current ());
  weft_future_set_bytes (futures[8], bytes);
  weft_future_set_variant (futures[9], g_variant_new_int32 (9));
  weft_future_set_pointer (futures[10], GINT_TO_POINTER (10));
  weft_future_set_boxed (futures[11], G_TYPE_STRV, (const char *[]){ "boxed", NULL });
  assert_typed (futures);
}

static void
test_callbacks_are_queued_in_order (void)
{
  g_autoptr (WeftFuture) future = weft_future_new ();

  weft_future_add_done_callback (future, note_done, "a", NULL);
  weft_future_add_done_callback (future, note_done, "b", test_note);
  weft_future_set_result (future, NULL);
  weft_future_add_done_callback (future, note_done, "c", NULL);
  g_clear_object (&future);
  test_assert_trail ("");

  test_drain ();
  test_assert_trail ("a b b c");
}

static void
note_released (gpointer text)
{
  test_note ("released");
}

static void
test_callback_can_be_removed_until_it_runs (void)
{
  g_autoptr (WeftFuture) future = weft_future_new ();
  char early[] = "early";
  char late[] = "late";

  weft_future_add_done_callback (future, note_done, early, note_released);
  weft_future_add_done_callback (future, note_done, late, note_released);
  weft_future_add_done_callback (future, note_done, "kept", NULL);
  g_assert_cmpuint (weft_future_remove_done_callback (future, note_done, early), ==, 1);
  test_assert_trail ("released");

  weft_future_set_result (future, NULL);
  g_assert_cmpuint (weft_future_remove_done_callback (future, note_done, late), ==, 1);
  g_assert_cmpuint (weft_future_remove_done_callback (future, note_done, late), ==, 0);
  test_drain ();
  test_assert_trail ("released kept");
}

static void
test_dropped_future_releases_callbacks (void)
{
  WeftFuture *future = weft_future_new ();

  weft_future_add_done_callback (future, note_done, "called", note_released);
  g_object_unref (future);
  test_assert_trail ("released");
}

static void
test_properties_notify_on_the_loop (void)
{
  g_autoptr (GtSignalLogger) logger = gt_signal_logger_new ();
  g_autoptr (WeftFuture) future = weft_future_new ();
  g_autoptr (WeftFuture) failing = weft_future_new ();
  g_autoptr (GError) error = NULL;
  double progress;

  gt_signal_logger_connect (logger, future, "notify");
  gt_signal_logger_connect (logger, failing, "notify");
  weft_future_set_progress (future, 0.25);
  g_object_set (future, "progress", 0.5, NULL);
  gt_signal_logger_assert_no_emissions (logger);

  test_drain ();
  gt_signal_logger_assert_notify_emission_pop (logger, future, "progress");
  gt_signal_logger_assert_no_emissions (logger);
  g_object_get (future, "progress", &progress, NULL);
  g_assert_cmpfloat (progress, ==, 0.5);

  weft_future_set_result (future, NULL);
  fail_future (failing, "broken");
  g_object_get (failing, "error", &error, NULL);
  g_assert_cmpstr (error->message, ==, "broken");
  test_drain ();
  gt_signal_logger_assert_notify_emission_pop (logger, future, "progress");
  gt_signal_logger_assert_notify_emission_pop (logger, future, "done");
  gt_signal_logger_assert_notify_emission_pop (logger, failing, "error");
  gt_signal_logger_assert_notify_emission_pop (logger, failing, "done");
  gt_signal_logger_assert_no_emissions (logger);
  g_assert_cmpfloat (weft_future_get_progress (future), ==, 1);
}

static void
test_done_can_be_bound (void)
{
  g_autoptr (GSimpleAction) action = g_simple_action_new ("act", NULL);
  g_autoptr (WeftFuture) future = weft_future_new ();

  g_object_bind_property (future, "done", action, "enabled", G_BINDING_SYNC_CREATE);
  g_assert_false (g_action_get_enabled (G_ACTION (action)));

  weft_future_set_result (future, NULL);
  test_drain ();
  g_assert_true (g_action_get_enabled (G_ACTION (action)));
}

static void
note_gone (gpointer text, GObject *object)
{
  test_note (text);
}

static void
note_closure_gone (gpointer text, GClosure *closure)
{
  test_note (text);
}

/* The loop drops the last reference, which is where it would keep the instance for later. */
static void
test_stays_a_true_object (void)
{
  GWeakRef weak;

  for (int i = 0; i < 5; i++)
    {
      g_autoptr (WeftFuture) future = weft_future_new ();

      g_assert_false (weft_future_is_done (future));
      g_assert_cmpfloat (weft_future_get_progress (future), ==, 0);
      weft_future_set_progress (future, 0.5);
      if (i == 1)
        g_object_weak_ref (G_OBJECT (future), note_gone, "weak");
      else if (i == 2)
        g_object_set_data_full (G_OBJECT (future), "key", "data", test_note);
      else if (i == 3)
        g_signal_connect_data (future, "notify::error", abort, "handler", note_closure_gone, 0);
      else if (i == 4)
        g_weak_ref_init (&weak, future);

      weft_future_set_string (future, "result");
      g_assert_true (weft_yield (NULL));
      g_assert_true (weft_await_take (g_steal_pointer (&future), NULL, NULL));
    }

  test_assert_trail ("weak data handler");
  g_assert_null (g_weak_ref_get (&weak));
  g_weak_ref_clear (&weak);
}

static gpointer
settle_each (gpointer queue)
{
  WeftFuture *future;

  while ((future = g_async_queue_pop (queue)) != queue)
    {
      weft_future_set_int (future, 7);
      g_object_unref (future);
    }

  return NULL;
}

static void
test_settling_thread_wakes_waiter (void)
{
  g_autoptr (GAsyncQueue) queue = g_async_queue_new ();
  GThread *thread = g_thread_new ("settle", settle_each, queue);

  for (int i = 0; i < 2000; i++)
    {
      g_autoptr (WeftFuture) future = weft_future_new ();

      g_async_queue_push (queue, g_object_ref (future));
      g_assert_true (weft_await (future, NULL));
      g_assert_cmpint (weft_future_get_int (future, NULL), ==, 7);
    }

  g_async_queue_push (queue, queue);
  g_thread_join (thread);
}

static void
note_thread (gpointer thread, GObject *object)
{
  *(GThread **) thread = g_thread_self ();
}

static gpointer
drop (gpointer object)
{
  g_object_unref (object);

  return NULL;
}

static void
test_result_is_released_on_the_loop (void)
{
  GObject *widget = g_object_new (G_TYPE_OBJECT, NULL);
  WeftFuture *future = weft_future_new ();
  GThread *released_on = NULL;

  g_object_weak_ref (widget, note_thread, &released_on);
  weft_future_set_object (future, widget);
  g_object_unref (widget);
  g_thread_join (g_thread_new ("drop", drop, future));

  test_drain ();
  g_assert_true (released_on == g_thread_self ());
}

static void
test_only_unobserved_failure_is_reported (void)
{
  GPtrArray *reports = test_capture_reports ();
  g_autoptr (WeftFuture) handled = weft_future_new ();
  g_autoptr (WeftFuture) ignored = weft_future_new ();
  g_autoptr (WeftFuture) cancelled = weft_future_new ();

  g_assert_true (weft_loop_has_error_handler (weft_loop_get_current ()));
  fail_future (handled, "handled");
  fail_future (ignored, "ignored");
  weft_future_cancel (cancelled);
  g_assert_true (weft_sleep (G_TIME_SPAN_MILLISECOND, NULL));
  weft_future_add_done_callback (handled, note_done, "handler", NULL);

  g_assert_true (weft_sleep (100 * G_TIME_SPAN_MILLISECOND, NULL));
  g_assert_cmpuint (reports->len, ==, 1);
  g_assert_cmpstr (reports->pdata[0], ==, "future: ignored");
  test_assert_trail ("handler");

  g_clear_object (&ignored);
  g_assert_true (weft_sleep (G_TIME_SPAN_HOUR, NULL));
  g_assert_cmpuint (reports->len, ==, 1);

  weft_loop_set_error_handler (weft_loop_get_current (), NULL, NULL, NULL);
  g_assert_false (weft_loop_has_error_handler (weft_loop_get_current ()));
}

static void
finish_wait (GObject *future, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  const GValue *value = weft_future_wait_finish (WEFT_FUTURE (future), result, &error);

  test_note (value != NULL ? (gpointer) g_value_get_string (value) : error->message);
}

static void
test_wait_async_leaves_plain_future (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (WeftFuture) future = weft_future_new ();
  g_autoptr (WeftFuture) failing = weft_future_new ();

  weft_future_wait_async (future, cancellable, finish_wait, NULL);
  weft_future_wait_async (future, NULL, finish_wait, NULL);
  weft_future_wait_async (failing, NULL, finish_wait, NULL);
  g_cancellable_cancel (cancellable);
  test_drain ();
  test_assert_trail ("Operation was cancelled");

  weft_future_set_string (future, "value");
  fail_future (failing, "broken");
  test_drain ();
  test_assert_trail ("value broken");
}

static void
test_wait_async_outlives_work (void)
{
  g_autoptr (GCancellable) outer = g_cancellable_new ();
  g_autoptr (GCancellable) inner = g_cancellable_new ();
  g_autoptr (WeftFuture) future = weft_future_new_with_cancellable (inner);

  g_cancellable_cancel (outer);
  weft_future_wait_async (future, outer, finish_wait, NULL);
  test_drain ();
  g_assert_true (g_cancellable_is_cancelled (inner));
  g_assert_true (weft_future_is_cancelling (future));
  test_assert_trail ("");

  weft_future_set_string (future, "committed");
  test_drain ();
  test_assert_trail ("committed");
}

static void
settle_in_handler (GCancellable *cancellable, gpointer future)
{
  g_assert_true (weft_future_cancel (future));
  g_assert_true (weft_future_set_int (future, 1));
  g_signal_handlers_disconnect_by_data (cancellable, future);
}

static void
test_settle_inside_cancel_handler (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (WeftFuture) future = weft_future_new_with_cancellable (cancellable);

  g_signal_connect (cancellable, "cancelled", G_CALLBACK (settle_in_handler), future);
  weft_future_add_done_callback (future, note_done, "done", NULL);
  weft_future_cancel (future);
  test_drain ();
  test_assert_trail ("done");
  g_assert_cmpint (weft_future_get_int (future, NULL), ==, 1);
}

static void
test_removed_callbacks_observe_nothing (void)
{
  GPtrArray *reports = test_capture_reports ();
  g_autoptr (GError) error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_FAILED, "lost");
  WeftFuture *future = weft_future_new ();

  weft_future_add_done_callback (future, note_done, NULL, NULL);
  weft_future_add_done_callback (future, note_done, NULL, NULL);
  weft_future_set_error (future, error);
  g_assert_cmpuint (weft_future_remove_done_callback (future, note_done, NULL), ==, 2);
  g_object_unref (future);

  test_drain ();
  weft_loop_advance (weft_loop_get_current (), G_TIME_SPAN_SECOND);
  test_drain ();
  g_assert_cmpuint (reports->len, ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add ("/future/settles-once", WEFT_CLOCK_MANUAL, test_settles_once);
  test_add ("/future/outcome-can-be-passed-on", WEFT_CLOCK_MANUAL, test_outcome_can_be_passed_on);
  test_add ("/future/typed-results", WEFT_CLOCK_MANUAL, test_typed_results);
  test_add ("/future/callbacks-are-queued-in-order", WEFT_CLOCK_MANUAL,
            test_callbacks_are_queued_in_order);
  test_add ("/future/callback-can-be-removed-until-it-runs", WEFT_CLOCK_MANUAL,
            test_callback_can_be_removed_until_it_runs);
  test_add ("/future/dropped-future-releases-callbacks", WEFT_CLOCK_MANUAL,
            test_dropped_future_releases_callbacks);
  test_add ("/future/properties-notify-on-the-loop", WEFT_CLOCK_MANUAL,
            test_properties_notify_on_the_loop);
  test_add ("/future/done-can-be-bound", WEFT_CLOCK_MANUAL, test_done_can_be_bound);
  test_add_task ("/future/stays-a-true-object", WEFT_CLOCK_MANUAL, test_stays_a_true_object);
  test_add_task ("/future/settling-thread-wakes-waiter", WEFT_CLOCK_REAL,
                 test_settling_thread_wakes_waiter);
  test_add ("/future/result-is-released-on-the-loop", WEFT_CLOCK_MANUAL,
            test_result_is_released_on_the_loop);
  test_add_task ("/future/only-unobserved-failure-is-reported", WEFT_CLOCK_AUTO,
                 test_only_unobserved_failure_is_reported);
  test_add ("/future/wait-async-leaves-plain-future", WEFT_CLOCK_MANUAL,
            test_wait_async_leaves_plain_future);
  test_add ("/future/wait-async-outlives-work", WEFT_CLOCK_MANUAL, test_wait_async_outlives_work);
  test_add ("/future/settle-inside-cancel-handler", WEFT_CLOCK_MANUAL,
            test_settle_inside_cancel_handler);
  test_add ("/future/removed-callbacks-observe-nothing", WEFT_CLOCK_MANUAL,
            test_removed_callbacks_observe_nothing);

  return g_test_run ();
}
