/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gtk-support.h"

typedef void (*Script) (GApplication *app, GtkWidget *window);

static gboolean
save_on_cancel (gpointer data, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  g_assert_false (weft_sleep (WEFT_FOREVER, error));
  weft_scope_enter_shielded (&scope, WEFT_FOREVER);
  g_assert_true (data != NULL ? weft_await (data, NULL) : weft_sleep (10000, NULL));
  test_note ("saved");

  return weft_scope_leave (&scope, error);
}

static void
on_activate (GApplication *app, Script script)
{
  GtkWidget *window = gtk_application_window_new (GTK_APPLICATION (app));

  gtk_window_present (GTK_WINDOW (window));
  script (app, window);
}

static void
run_app (GTimeSpan timeout, Script script)
{
  g_autoptr (GtkApplication) app = gtk_application_new (NULL, G_APPLICATION_NON_UNIQUE);

  weft_gtk_application_attach (G_APPLICATION (app), 0);
  weft_gtk_application_attach (G_APPLICATION (app), timeout);
  g_signal_connect (app, "activate", G_CALLBACK (on_activate), script);
  g_assert_cmpint (g_application_run (G_APPLICATION (app), 0, NULL), ==, 0);

  while (gtk_application_get_windows (app) != NULL)
    {
      g_assert_false (gtk_widget_get_visible (gtk_application_get_windows (app)->data));
      gtk_window_destroy (gtk_application_get_windows (app)->data);
    }
}

static void
close_last_window (GApplication *app, GtkWidget *window)
{
  weft_gtk_widget_spawn (window, save_on_cancel, NULL, NULL);
  weft_spawn_detached (save_on_cancel, NULL, NULL);
  weft_loop_post (weft_loop_get_current (), (WeftCallback) gtk_window_close, window, NULL);
}

static void
test_closing_waits_for_clean_up (void)
{
  run_app (WEFT_FOREVER, close_last_window);
  test_assert_trail ("saved saved");
}

static void
terminate (GApplication *app, GtkWidget *window)
{
  g_object_unref (weft_spawn_eager (save_on_cancel, NULL, NULL));
  weft_gtk_application_quit_on_signals (app);
  raise (SIGTERM);
}

static void
test_signal_waits_for_clean_up (void)
{
  run_app (WEFT_FOREVER, terminate);
  test_assert_trail ("saved");
}

static void
settle (gpointer future)
{
  test_note ("settled");
  weft_future_set_result (future, NULL);
}

static void
settle_later (gpointer future)
{
  g_timeout_add_once (10, settle, future);
}

/* As a task of Python or JavaScript is: work that the loop does not know of. */
static void
quit_with_foreign_work (GApplication *app, GtkWidget *window)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (WeftFuture) future = weft_future_new_with_cancellable (cancellable);

  g_signal_connect_swapped (cancellable, "cancelled", G_CALLBACK (settle_later), future);
  weft_gtk_application_add_future (app, future);
  weft_loop_post (weft_loop_get_current (), (WeftCallback) g_application_quit, app, NULL);
}

static void
test_quitting_waits_for_added_futures (void)
{
  run_app (WEFT_FOREVER, quit_with_foreign_work);
  test_assert_trail ("settled");
}

static WeftFuture *release;

static void
quit_with_straggler (GApplication *app, GtkWidget *window)
{
  weft_spawn_detached (save_on_cancel, release, NULL);
  weft_loop_post (weft_loop_get_current (), (WeftCallback) g_application_quit, app, NULL);
}

static void
test_deadline_names_the_straggler (void)
{
  release = weft_future_new ();
  g_test_expect_message ("WeftGtk", G_LOG_LEVEL_WARNING, "Quitting anyway*save_on_cancel*");
  run_app (20 * G_TIME_SPAN_MILLISECOND, quit_with_straggler);
  g_test_assert_expected_messages ();
  test_assert_trail ("");

  weft_future_set_result (release, NULL);
  weft_loop_run_until_idle (weft_loop_get_current ());
  test_assert_trail ("saved");
  g_clear_object (&release);
}

int
main (int argc, char **argv)
{
  test_gtk_init (&argc, &argv);

  g_test_add_func ("/application/closing-waits-for-clean-up", test_closing_waits_for_clean_up);
  g_test_add_func ("/application/signal-waits-for-clean-up", test_signal_waits_for_clean_up);
  g_test_add_func ("/application/quitting-waits-for-added-futures",
                   test_quitting_waits_for_added_futures);
  g_test_add_func ("/application/deadline-names-the-straggler", test_deadline_names_the_straggler);

  return g_test_run ();
}
