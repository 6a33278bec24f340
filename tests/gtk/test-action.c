/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <libglib-testing/signal-logger.h>

#include "gtk-support.h"

static WeftFuture *
on_start (WeftGtkAction *action, GVariant *parameter)
{
  test_note ((gpointer) g_variant_get_string (parameter, NULL));

  return weft_future_new ();
}

static void
test_button_is_off_until_the_work_ends (void)
{
  GtkWidget *button = gtk_button_new ();
  GtkWidget *window = GTK_WIDGET (test_gtk_show (button));
  g_autoptr (WeftGtkAction) action = weft_gtk_action_new ("send", G_VARIANT_TYPE_STRING, window);
  g_autoptr (GSimpleActionGroup) group = g_simple_action_group_new ();

  g_signal_connect (action, "start", G_CALLBACK (on_start), NULL);
  g_action_map_add_action (G_ACTION_MAP (group), G_ACTION (action));
  gtk_widget_insert_action_group (window, "test", G_ACTION_GROUP (group));
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "s", "mail");
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "test.send");
  g_assert_true (gtk_widget_get_sensitive (button));

  g_signal_emit_by_name (button, "clicked");
  g_action_activate (G_ACTION (action), g_variant_new_string ("again"));
  test_assert_trail ("mail");
  g_assert_false (gtk_widget_get_sensitive (button));
  g_assert_cmpstr (g_variant_get_string (weft_gtk_action_get_parameter (action), NULL), ==, "mail");

  weft_future_set_result (weft_gtk_action_get_future (action), NULL);
  test_gtk_until (gtk_widget_get_sensitive (button));
  g_assert_null (weft_gtk_action_get_parameter (action));

  g_signal_emit_by_name (button, "clicked");
  test_assert_trail ("mail");
  gtk_window_destroy (GTK_WINDOW (window));
  test_gtk_until (!weft_gtk_action_get_running (action));
  g_assert_true (weft_future_is_cancelled (weft_gtk_action_get_future (action)));
}

static void
test_forbidden_action_stays_off_after_its_work (void)
{
  g_autoptr (GSimpleActionGroup) group = g_simple_action_group_new ();
  WeftGtkAction *action = weft_gtk_add_action (group, "wait", test_sleep_forever, NULL);
  g_autoptr (GtSignalLogger) logger = gt_signal_logger_new ();

  gt_signal_logger_connect (logger, action, "notify::running");
  g_action_activate (G_ACTION (action), NULL);
  gt_signal_logger_assert_notify_emission_pop (logger, action, "running");
  weft_gtk_action_set_allowed (action, FALSE);
  weft_gtk_action_cancel (action);
  test_gtk_until (!weft_gtk_action_get_running (action));
  gt_signal_logger_assert_notify_emission_pop (logger, action, "running");

  g_action_activate (G_ACTION (action), NULL);
  gt_signal_logger_assert_no_emissions (logger);
  g_assert_false (weft_gtk_action_get_allowed (action));
  g_object_set (action, "allowed", TRUE, NULL);
  g_assert_true (g_action_get_enabled (G_ACTION (action)));
}

static void
test_failure_is_reported_and_enables_again (void)
{
  g_autoptr (GSimpleActionGroup) group = g_simple_action_group_new ();
  WeftGtkAction *action = weft_gtk_add_action (group, "fail", test_fail, "broken");
  GPtrArray *reports = test_capture_reports ();

  g_action_activate (G_ACTION (action), NULL);
  test_gtk_until (reports->len > 0 && g_action_get_enabled (G_ACTION (action)));
  g_assert_cmpstr (reports->pdata[0], ==, "test_fail: broken");
}

static void
test_action_with_no_work_stays_enabled (void)
{
  g_autoptr (WeftGtkAction) action = weft_gtk_action_new ("idle", NULL, NULL);
  g_autoptr (GVariant) state = NULL;
  gboolean enabled, running;

  g_action_activate (G_ACTION (action), NULL);
  g_object_get (action, "enabled", &enabled, "running", &running, "state", &state, NULL);
  g_assert_true (enabled && !running && state == NULL);
}

int
main (int argc, char **argv)
{
  test_gtk_init (&argc, &argv);

  test_gtk_add ("/action/button-is-off-until-the-work-ends", WEFT_CLOCK_REAL,
                test_button_is_off_until_the_work_ends);
  test_gtk_add ("/action/forbidden-action-stays-off-after-its-work", WEFT_CLOCK_REAL,
                test_forbidden_action_stays_off_after_its_work);
  test_gtk_add ("/action/failure-is-reported-and-enables-again", WEFT_CLOCK_REAL,
                test_failure_is_reported_and_enables_again);
  test_gtk_add ("/action/action-with-no-work-stays-enabled", WEFT_CLOCK_REAL,
                test_action_with_no_work_stays_enabled);

  return g_test_run ();
}
