/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gtk-support.h"

#define DELAY (250 * G_TIME_SPAN_MILLISECOND)

static WeftGtkFutureView *
show_view (void)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_string (
      "<interface><object class='WeftGtkFutureView' id='view'>"
      "  <property name='error-title'>No Luck</property>"
      "  <child><object class='GtkButton' id='content'><child><object class='GtkPicture' "
      "id='picture'>"
      "    <binding name='paintable'><lookup name='result'>view</lookup></binding>"
      "  </object></child></object></child>"
      "</object></interface>",
      -1);
  GObject *view = gtk_builder_get_object (builder, "view");

  test_gtk_show (GTK_WIDGET (view));

  return WEFT_GTK_FUTURE_VIEW (view);
}

static WeftFuture *
give_future (WeftGtkFutureView *view)
{
  g_autoptr (WeftFuture) future = weft_future_new ();

  weft_gtk_future_view_set_future (view, future);

  return future;
}

static void
pass (GTimeSpan time)
{
  weft_loop_advance (weft_loop_get_current (), time);
  test_gtk_drain ();
}

static void
fail_with (WeftFuture *future, const char *message)
{
  g_autoptr (GError) error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_FAILED, message);

  weft_future_set_error (future, error);
  test_gtk_drain ();
}

#define assert_state(view, state)                                                                  \
  g_assert_cmpint (weft_gtk_future_view_get_state (view), ==, WEFT_GTK_VIEW_STATE_##state)
#define assert_text(view, id, text)                                                                \
  g_assert_cmpstr (gtk_label_get_text (test_gtk_find (view, id)), ==, text)

static void
test_quick_work_never_shows_loading (void)
{
  WeftGtkFutureView *view = show_view ();
  WeftFuture *future = give_future (view);

  pass (DELAY - 1);
  assert_state (view, CONTENT);
  gtk_test_accessible_assert_state (view, GTK_ACCESSIBLE_STATE_BUSY, TRUE);

  weft_future_set_result (future, NULL);
  test_gtk_drain ();
  pass (DELAY);
  assert_state (view, CONTENT);
  gtk_test_accessible_assert_state (view, GTK_ACCESSIBLE_STATE_BUSY, FALSE);
}

static void
test_slow_work_shows_progress_then_its_result (void)
{
  WeftGtkFutureView *view = show_view ();
  WeftFuture *future = give_future (view);
  g_autoptr (GdkPaintable) result = gdk_paintable_new_empty (1, 1);

  pass (DELAY);
  assert_state (view, LOADING);
  g_assert_null (test_gtk_find (view, "content"));
  g_assert_null (test_gtk_find (view, "progress"));

  weft_future_set_progress (future, 0.25);
  test_gtk_until (test_gtk_find (view, "progress") != NULL);
  g_assert_cmpfloat (gtk_progress_bar_get_fraction (test_gtk_find (view, "progress")), ==, 0.25);

  weft_future_set_object (future, result);
  test_gtk_until (test_gtk_find (view, "content") != NULL);
  g_assert_null (test_gtk_find (view, "status"));
  g_assert_true (gtk_picture_get_paintable (test_gtk_find (view, "picture")) == result);
}

static void
test_error_is_plain_text_and_observed (void)
{
  WeftGtkFutureView *view = show_view ();
  g_autofree char *endless = g_strnfill (1 << 20, 'x');

  fail_with (give_future (view), "<b>a_b</b> & caf\xe9");
  assert_state (view, ERROR);
  assert_text (view, "title", "No Luck");
  assert_text (view, "message", "<b>a_b</b> & caf\uFFFD");
  g_assert_null (test_gtk_find (view, "button"));
  g_assert_true (gtk_test_accessible_has_relation (test_gtk_find (view, "status"),
                                                   GTK_ACCESSIBLE_RELATION_DESCRIBED_BY));

  fail_with (give_future (view), endless);
  g_assert_cmpuint (strlen (gtk_label_get_text (test_gtk_find (view, "message"))), <, 5000);
}

static void
test_cancel_and_retry_keep_the_focus (void)
{
  WeftGtkFutureView *view = show_view ();
  WeftFuture *future = give_future (view);
  GtkWidget *button;

  g_signal_connect (view, "retry", G_CALLBACK (give_future), NULL);
  gtk_widget_grab_focus (test_gtk_find (view, "content"));
  pass (DELAY);
  button = test_gtk_find (view, "button");
  g_assert_true (gtk_widget_is_focus (button));
  g_assert_cmpstr (gtk_button_get_label (GTK_BUTTON (button)), ==, "_Cancel");

  g_signal_emit_by_name (button, "clicked");
  g_assert_true (weft_future_is_cancelled (future));
  test_gtk_drain ();
  assert_state (view, CANCELLED);
  g_assert_cmpstr (gtk_button_get_label (GTK_BUTTON (button)), ==, "_Retry");

  g_signal_emit_by_name (button, "clicked");
  assert_state (view, LOADING);
  g_assert_true (gtk_widget_is_focus (button));

  weft_future_set_result (weft_gtk_future_view_get_future (view), NULL);
  test_gtk_drain ();
  g_assert_true (gtk_widget_is_focus (test_gtk_find (view, "content")));
}

static void
test_work_that_is_stopping_says_so (void)
{
  WeftGtkFutureView *view = show_view ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (WeftFuture) future = weft_future_new_with_cancellable (cancellable);

  g_object_set (view, "delay", (gint64) 0, "loading-title", "Weaving", "can-cancel", FALSE,
                "future", future, NULL);
  assert_text (view, "title", "Weaving");
  g_assert_null (test_gtk_find (view, "button"));

  g_object_set (view, "can-cancel", TRUE, NULL);
  g_signal_emit_by_name (test_gtk_find (view, "button"), "clicked");
  g_assert_true (g_cancellable_is_cancelled (cancellable));
  assert_text (view, "title", "Cancelling…");
}

static void
test_replaced_future_is_not_heeded (void)
{
  WeftGtkFutureView *view = show_view ();
  g_autoptr (WeftFuture) old = g_object_ref (give_future (view));
  GPtrArray *reports = test_capture_reports ();

  weft_gtk_future_view_set_future (view, NULL);
  pass (DELAY);
  fail_with (old, "late");
  assert_state (view, CONTENT);
  pass (G_TIME_SPAN_SECOND);
  g_assert_cmpuint (reports->len, ==, 1);

  weft_gtk_future_view_set_future (view, old);
  assert_text (view, "message", "late");
}

static void
test_future_may_outlive_the_view (void)
{
  WeftGtkFutureView *view = WEFT_GTK_FUTURE_VIEW (g_object_ref_sink (weft_gtk_future_view_new ()));
  g_autoptr (WeftFuture) future = g_object_ref (give_future (view));

  weft_gtk_future_view_set_child (view, gtk_label_new (NULL));
  g_assert_true (GTK_IS_LABEL (weft_gtk_future_view_get_child (view)));
  g_assert_finalize_object (view);
  weft_future_set_progress (future, 0.5);
  pass (DELAY);
  g_assert_true (weft_future_set_result (future, NULL));
  test_gtk_drain ();
}

int
main (int argc, char **argv)
{
  test_gtk_init (&argc, &argv);

  test_gtk_add ("/future-view/quick-work-never-shows-loading", WEFT_CLOCK_MANUAL,
                test_quick_work_never_shows_loading);
  test_gtk_add ("/future-view/slow-work-shows-progress-then-its-result", WEFT_CLOCK_MANUAL,
                test_slow_work_shows_progress_then_its_result);
  test_gtk_add ("/future-view/error-is-plain-text-and-observed", WEFT_CLOCK_REAL,
                test_error_is_plain_text_and_observed);
  test_gtk_add ("/future-view/cancel-and-retry-keep-the-focus", WEFT_CLOCK_MANUAL,
                test_cancel_and_retry_keep_the_focus);
  test_gtk_add ("/future-view/work-that-is-stopping-says-so", WEFT_CLOCK_REAL,
                test_work_that_is_stopping_says_so);
  test_gtk_add ("/future-view/replaced-future-is-not-heeded", WEFT_CLOCK_MANUAL,
                test_replaced_future_is_not_heeded);
  test_gtk_add ("/future-view/future-may-outlive-the-view", WEFT_CLOCK_MANUAL,
                test_future_may_outlive_the_view);

  return g_test_run ();
}
