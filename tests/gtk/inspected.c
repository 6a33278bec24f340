/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A program with some tasks to look at, for test_inspector.py. Usage: inspected [EXTRA-TASKS] */

#include <weft-gtk.h>

static gboolean
fetch_page (gpointer data, GError **error)
{
  return weft_sleep (WEFT_FOREVER, error);
}

static gboolean
index_pages (gpointer data, GError **error)
{
  while (weft_sleep (10 * G_TIME_SPAN_MILLISECOND, error))
    g_usleep (3 * G_TIME_SPAN_MILLISECOND);

  return FALSE;
}

static gboolean
sync_account (gpointer data, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter (&scope);
  weft_scope_spawn (&scope, fetch_page, NULL, NULL);
  weft_scope_spawn (&scope, index_pages, NULL, NULL);

  return weft_scope_leave (&scope, error);
}

static gboolean
block_the_loop (gpointer data, GError **error)
{
  g_usleep (400 * G_TIME_SPAN_MILLISECOND);

  return fetch_page (data, error);
}

static gboolean
load_report (gpointer data, GError **error)
{
  weft_report_progress (0.6);

  return fetch_page (data, error);
}

static void
on_retry (WeftGtkFutureView *view)
{
  g_autoptr (WeftTask) task = weft_spawn (load_report, NULL, NULL);

  weft_gtk_future_view_set_future (view, WEFT_FUTURE (task));
}

static gboolean
paste (gpointer window, GError **error)
{
  g_autofree char *text = weft_gtk_clipboard_read_text (gtk_widget_get_clipboard (window), error);

  if (text != NULL)
    gtk_window_set_title (window, text);

  return text != NULL;
}

static void
on_activate (GtkApplication *app, gpointer extra)
{
  GtkWidget *view = weft_gtk_future_view_new ();
  GtkWindow *window = g_object_new (GTK_TYPE_APPLICATION_WINDOW, "application", app, "child", view,
                                    "default-width", 320, "default-height", 240, NULL);

  weft_gtk_widget_spawn (window, sync_account, NULL, NULL);
  g_signal_connect (view, "retry", G_CALLBACK (on_retry), NULL);
  on_retry (WEFT_GTK_FUTURE_VIEW (view));
  for (int i = 0; i < GPOINTER_TO_INT (extra); i++)
    weft_spawn_detached (fetch_page, NULL, NULL);

  weft_gtk_add_action (window, "block", block_the_loop, NULL);
  weft_gtk_add_action (window, "paste", paste, window);
  gtk_application_set_accels_for_action (app, "win.block", (const char *[]){ "F1", NULL });
  gtk_application_set_accels_for_action (app, "win.paste", (const char *[]){ "F2", NULL });

  gtk_window_present (window);
  g_assert_true (weft_gtk_show_inspector (window) == weft_gtk_show_inspector (NULL));
}

int
main (int argc, char **argv)
{
  g_autoptr (GtkApplication) app = gtk_application_new (NULL, G_APPLICATION_NON_UNIQUE);
  int extra = argc > 1 ? (int) g_ascii_strtoll (argv[1], NULL, 10) : 0;

  weft_gtk_application_attach (G_APPLICATION (app), WEFT_FOREVER);
  g_signal_connect (app, "activate", G_CALLBACK (on_activate), GINT_TO_POINTER (extra));

  return g_application_run (G_APPLICATION (app), 0, NULL);
}
