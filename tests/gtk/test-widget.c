/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gtk-support.h"

static WeftFuture *
spawn_sleeper (gpointer widget)
{
  return WEFT_FUTURE (
      weft_gtk_widget_spawn_at (widget, test_sleep_forever, NULL, NULL, NULL, NULL));
}

static void
assert_ends_cancelled (WeftFuture *future)
{
  test_gtk_until (weft_future_is_done (future));
  g_assert_true (weft_future_is_cancelled (future));
}

static void
assert_goes_on (WeftFuture *future)
{
  test_gtk_pause ();
  g_assert_false (weft_future_is_done (future) || weft_future_is_cancelling (future));
}

static gboolean
write_to_label_after_clean_up (gpointer label, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  g_assert_false (weft_sleep (WEFT_FOREVER, error));
  weft_scope_enter_shielded (&scope, WEFT_FOREVER);
  g_assert_true (weft_sleep (5 * G_TIME_SPAN_MILLISECOND, NULL));
  gtk_label_set_text (label, "stopped");
  test_note ("cleaned");

  return weft_scope_leave (&scope, error);
}

static void
test_closing_cancels_and_frees_nothing_early (void)
{
  GtkWidget *owner = gtk_button_new ();
  GtkWidget *sibling = gtk_label_new (NULL);
  GtkWindow *window = test_gtk_show (
      g_object_new (GTK_TYPE_PANED, "start-child", owner, "end-child", sibling, NULL));

  g_object_add_weak_pointer (G_OBJECT (sibling), (gpointer *) &sibling);
  weft_gtk_widget_spawn (owner, write_to_label_after_clean_up, sibling, NULL);
  test_gtk_pause ();
  gtk_window_close (window);

  test_gtk_until (sibling == NULL);
  test_assert_trail ("cleaned");
}

static void
test_unrooting_cancels_and_holds_the_widget (void)
{
  GtkWidget *label = gtk_label_new (NULL);
  GtkWindow *window = test_gtk_show (label);
  g_autoptr (WeftFuture) other = spawn_sleeper (window);

  g_object_add_weak_pointer (G_OBJECT (label), (gpointer *) &label);
  weft_gtk_widget_spawn (label, write_to_label_after_clean_up, label, NULL);
  test_gtk_pause ();
  gtk_window_set_child (window, NULL);

  test_gtk_until (label == NULL);
  test_assert_trail ("cleaned");
  assert_goes_on (other);
}

static void
test_work_may_start_before_rooting (void)
{
  GtkWidget *label = gtk_label_new (NULL);
  g_autoptr (WeftFuture) task = spawn_sleeper (label);
  GtkWindow *window = test_gtk_show (label);

  assert_goes_on (task);
  gtk_window_destroy (window);
  assert_ends_cancelled (task);
}

static void
spawn_in_init (GTypeInstance *window, gpointer klass)
{
  g_object_set_data_full (G_OBJECT (window), "task", spawn_sleeper (window), g_object_unref);
}

static void
test_work_may_start_while_a_window_is_constructed (void)
{
  GType type =
      g_type_register_static_simple (GTK_TYPE_WINDOW, "EagerWindow", sizeof (GtkWindowClass), NULL,
                                     sizeof (GtkWindow), spawn_in_init, 0);
  GtkWindow *window = g_object_new (type, NULL);
  g_autoptr (WeftFuture) task = g_object_ref (g_object_get_data (G_OBJECT (window), "task"));

  assert_goes_on (task);
  gtk_window_destroy (window);
  assert_ends_cancelled (task);
}

static void
test_work_for_a_closed_window_never_runs (void)
{
  g_autoptr (GtkWindow) window = g_object_ref (test_gtk_show (NULL));
  g_autoptr (WeftTask) task = NULL;

  gtk_window_destroy (window);
  task = weft_gtk_widget_spawn_at (GTK_WIDGET (window), test_fail, "ran", NULL, NULL, NULL);
  assert_ends_cancelled (WEFT_FUTURE (task));
}

static void
test_hiding_cancels_only_if_it_is_closing (void)
{
  GtkWindow *window = test_gtk_show (gtk_label_new (NULL));
  g_autoptr (WeftFuture) first = spawn_sleeper (gtk_window_get_child (window));
  g_autoptr (WeftFuture) second = NULL;

  gtk_widget_set_visible (GTK_WIDGET (window), FALSE);
  gtk_window_destroy (test_gtk_show (NULL));
  assert_goes_on (first);

  gtk_window_present (window);
  gtk_window_set_hide_on_close (window, TRUE);
  gtk_window_close (window);
  assert_ends_cancelled (first);

  gtk_window_present (window);
  second = spawn_sleeper (gtk_window_get_child (window));
  assert_goes_on (second);
}

static void
test_moved_widget_follows_its_new_window (void)
{
  g_autoptr (GtkWidget) label = g_object_ref_sink (gtk_label_new (NULL));
  GtkWindow *first = test_gtk_show (label);
  g_autoptr (WeftFuture) before = spawn_sleeper (label);
  g_autoptr (WeftFuture) after = NULL;
  GtkWindow *second;

  gtk_window_set_child (first, NULL);
  second = test_gtk_show (label);
  after = spawn_sleeper (label);
  assert_ends_cancelled (before);

  gtk_window_set_hide_on_close (first, TRUE);
  gtk_window_close (first);
  assert_goes_on (after);
  gtk_window_close (second);
  assert_ends_cancelled (after);
}

static void
test_failure_is_still_reported (void)
{
  GPtrArray *reports = test_capture_reports ();

  weft_gtk_widget_spawn (test_gtk_show (NULL), test_fail, "broken", NULL);
  test_gtk_until (reports->len > 0);
  g_assert_cmpstr (reports->pdata[0], ==, "test_fail: broken");
}

static void
test_cancellable_is_renewed (void)
{
  GtkWidget *window = GTK_WIDGET (test_gtk_show (NULL));
  g_autoptr (GCancellable) first = g_object_ref (weft_gtk_widget_get_cancellable (window));
  g_autoptr (GCancellable) second = NULL;

  weft_gtk_widget_cancel_all (window);
  second = g_object_ref (weft_gtk_widget_get_cancellable (window));
  g_assert_true (g_cancellable_is_cancelled (first));
  g_assert_false (g_cancellable_is_cancelled (second));

  gtk_window_destroy (GTK_WINDOW (window));
  g_assert_true (g_cancellable_is_cancelled (second));
}

static gboolean
search (gpointer text, GError **error)
{
  if (!weft_sleep (G_TIME_SPAN_SECOND, error) || !weft_check_cancelled (error))
    return FALSE;

  test_note (text);

  return TRUE;
}

static void
on_typed (GtkEditable *entry)
{
  weft_gtk_widget_spawn_latest (entry, "search", 0, search,
                                g_strdup (gtk_editable_get_text (entry)), g_free);
}

static void
test_typing_shows_only_the_last_result (void)
{
  GtkWidget *entry = gtk_entry_new ();
  int position = 0;

  test_gtk_show (entry);
  g_signal_connect (entry, "changed", G_CALLBACK (on_typed), NULL);
  for (const char *letter = "weaver"; *letter != '\0'; letter++)
    {
      gtk_editable_insert_text (GTK_EDITABLE (entry), letter, 1, &position);
      test_gtk_drain ();
      weft_loop_advance (weft_loop_get_current (), G_TIME_SPAN_SECOND / 2);
    }

  weft_loop_advance (weft_loop_get_current (), G_TIME_SPAN_SECOND);
  test_gtk_drain ();
  test_assert_trail ("weaver");
}

static WeftFuture *
note_start (gpointer text)
{
  test_note (text);

  return weft_sleep_future (WEFT_FOREVER);
}

static void
test_latest_debounces_each_key_apart (void)
{
  GtkWidget *window = GTK_WIDGET (test_gtk_show (NULL));
  g_autoptr (WeftFuture) first =
      weft_gtk_widget_start_latest (window, "a", 100, note_start, "first", NULL);
  g_autoptr (WeftFuture) second =
      weft_gtk_widget_start_latest (window, "a", 100, note_start, "second", NULL);
  g_autoptr (WeftFuture) other =
      weft_gtk_widget_start_latest (window, "b", 0, note_start, "other", NULL);

  test_gtk_drain ();
  test_assert_trail ("other");
  weft_loop_advance (weft_loop_get_current (), 100);
  test_gtk_drain ();
  test_assert_trail ("second");
  assert_ends_cancelled (first);

  weft_gtk_widget_cancel_latest (window, "a");
  weft_gtk_widget_cancel_latest (window, "unused");
  assert_ends_cancelled (second);
  assert_goes_on (other);
}

static void
test_superseded_result_is_never_set (void)
{
  GtkWidget *label = gtk_label_new ("stale");
  g_autoptr (WeftFuture) arrived = weft_future_new ();
  g_autoptr (WeftFuture) pending = weft_future_new ();
  g_autoptr (WeftFuture) latest = weft_future_new ();

  test_gtk_show (label);
  weft_gtk_widget_bind_result (label, "label", arrived);
  weft_future_set_string (arrived, "old");
  weft_gtk_widget_bind_result (label, "label", pending);
  weft_gtk_widget_bind_result (label, "label", latest);
  test_gtk_pause ();
  g_assert_cmpstr (gtk_label_get_text (GTK_LABEL (label)), ==, "");
  g_assert_true (weft_future_is_cancelled (pending));

  weft_future_set_string (latest, "new");
  test_gtk_until (g_str_equal (gtk_label_get_text (GTK_LABEL (label)), "new"));

  weft_gtk_widget_bind_result (label, "tooltip-text", arrived);
  test_gtk_until (g_strcmp0 (gtk_widget_get_tooltip_text (label), "old") == 0);
}

int
main (int argc, char **argv)
{
  test_gtk_init (&argc, &argv);

  test_gtk_add ("/widget/closing-cancels-and-frees-nothing-early", WEFT_CLOCK_REAL,
                test_closing_cancels_and_frees_nothing_early);
  test_gtk_add ("/widget/unrooting-cancels-and-holds-the-widget", WEFT_CLOCK_REAL,
                test_unrooting_cancels_and_holds_the_widget);
  test_gtk_add ("/widget/work-may-start-before-rooting", WEFT_CLOCK_REAL,
                test_work_may_start_before_rooting);
  test_gtk_add ("/widget/work-may-start-while-a-window-is-constructed", WEFT_CLOCK_REAL,
                test_work_may_start_while_a_window_is_constructed);
  test_gtk_add ("/widget/work-for-a-closed-window-never-runs", WEFT_CLOCK_REAL,
                test_work_for_a_closed_window_never_runs);
  test_gtk_add ("/widget/hiding-cancels-only-if-it-is-closing", WEFT_CLOCK_REAL,
                test_hiding_cancels_only_if_it_is_closing);
  test_gtk_add ("/widget/moved-widget-follows-its-new-window", WEFT_CLOCK_REAL,
                test_moved_widget_follows_its_new_window);
  test_gtk_add ("/widget/failure-is-still-reported", WEFT_CLOCK_REAL,
                test_failure_is_still_reported);
  test_gtk_add ("/widget/cancellable-is-renewed", WEFT_CLOCK_REAL, test_cancellable_is_renewed);
  test_gtk_add ("/widget/typing-shows-only-the-last-result", WEFT_CLOCK_MANUAL,
                test_typing_shows_only_the_last_result);
  test_gtk_add ("/widget/latest-debounces-each-key-apart", WEFT_CLOCK_MANUAL,
                test_latest_debounces_each_key_apart);
  test_gtk_add ("/widget/superseded-result-is-never-set", WEFT_CLOCK_REAL,
                test_superseded_result_is_never_set);

  return g_test_run ();
}
