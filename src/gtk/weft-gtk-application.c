/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Starting up and quitting. */

#include "weft-gtk-private.h"

#include <glib-unix.h>

static void
hide_windows (GApplication *application)
{
  g_autolist (GtkWidget) windows = NULL;

  if (!GTK_IS_APPLICATION (application))
    return;

  for (GList *link = gtk_application_get_windows (GTK_APPLICATION (application)); link != NULL;
       link = link->next)
    windows = g_list_prepend (windows, g_object_ref (link->data));
  for (GList *link = windows; link != NULL; link = link->next)
    gtk_widget_set_visible (link->data, FALSE);
}

static gboolean
set_flag (gpointer flag)
{
  *(gboolean *) flag = TRUE;

  return G_SOURCE_REMOVE;
}

static void
on_shutdown (GApplication *application, gpointer data)
{
  GTimeSpan timeout = *(GTimeSpan *) data;
  WeftLoop *loop = weft_loop_get_current ();
  g_autoptr (GSource) deadline =
      g_timeout_source_new (MIN (timeout / G_TIME_SPAN_MILLISECOND, G_MAXINT));
  g_autoptr (WeftFuture) cleanup = NULL;
  gboolean expired = FALSE;

  hide_windows (application);

  /* The loop knows its own tasks. The tracked futures add those of Python and JavaScript. */
  weft_gtk_cancel_tracked ();
  cleanup = weft_loop_cancel_all (loop, timeout);
  weft_future_mark_observed (cleanup);

  g_source_set_callback (deadline, set_flag, &expired, NULL);
  g_source_attach (deadline, weft_loop_get_context (loop));
  while (!weft_future_is_done (cleanup) || (weft_gtk_count_tracked () > 0 && !expired))
    g_main_context_iteration (weft_loop_get_context (loop), TRUE);
  g_source_destroy (deadline);

  if (weft_future_get_error (cleanup) != NULL)
    g_warning ("Quitting anyway: %s", weft_future_get_error (cleanup)->message);
  else if (weft_gtk_count_tracked () > 0)
    g_warning ("Quitting anyway: work of a widget or of the application missed the deadline");
}

static void
free_timeout (gpointer timeout, GClosure *closure)
{
  g_free (timeout);
}

static void
drop_source (gpointer source)
{
  g_source_destroy (source);
  g_source_unref (source);
}

/* One-shot, so that a second signal ends a program whose clean-up hangs. */
static gboolean
on_unix_signal (gpointer application)
{
  g_application_quit (application);

  return G_SOURCE_REMOVE;
}

static void
quit_on_signal (GApplication *application, int signum, const char *key)
{
  GSource *source = g_unix_signal_source_new (signum);

  g_source_set_callback (source, on_unix_signal, application, NULL);
  g_source_attach (source, NULL);
  g_object_set_data_full (G_OBJECT (application), key, source, drop_source);
}

/**
 * weft_gtk_init:
 *
 * Registers the library's types, so that `GtkBuilder` finds them by name.
 * Nothing else needs it, and [func@WeftGtk.application_attach] calls it.
 */
void
weft_gtk_init (void)
{
  g_type_ensure (WEFT_GTK_TYPE_ACTION);
  g_type_ensure (WEFT_GTK_TYPE_FUTURE_VIEW);
  g_type_ensure (WEFT_GTK_TYPE_LIST_MODEL);
  g_type_ensure (WEFT_GTK_TYPE_PAINTABLE);
}

/**
 * weft_gtk_application_attach:
 * @application: an application that is not shutting down yet
 * @timeout: how long clean-up may take, in microseconds, or `WEFT_FOREVER`
 *
 * Has the application, however it quits, hide its windows, cancel every task of
 * its loop and all work that belongs to a widget or to itself, and wait until
 * they have cleaned up. At the deadline it logs a warning that names the
 * stragglers, and quits anyway.
 *
 * This happens in the `shutdown` signal, before the class's own handler. A
 * second call replaces the timeout. GTK's thread.
 */
void
weft_gtk_application_attach (GApplication *application, GTimeSpan timeout)
{
  g_return_if_fail (G_IS_APPLICATION (application));
  g_return_if_fail (timeout >= 0);

  weft_gtk_init ();
  g_signal_handlers_disconnect_matched (application, G_SIGNAL_MATCH_FUNC, 0, 0, NULL, on_shutdown,
                                        NULL);
  g_signal_connect_data (application, "shutdown", G_CALLBACK (on_shutdown),
                         g_memdup2 (&timeout, sizeof timeout), free_timeout, G_CONNECT_DEFAULT);
}

/**
 * weft_gtk_application_add_future:
 * @application: an application given to [func@WeftGtk.application_attach]
 * @future: a future of GTK's thread
 *
 * Has quitting cancel @future and wait for it. A [class@Weft.Task] and work that
 * belongs to a widget do not need this. GTK's thread.
 */
void
weft_gtk_application_add_future (GApplication *application, WeftFuture *future)
{
  g_return_if_fail (G_IS_APPLICATION (application));
  g_return_if_fail (WEFT_IS_FUTURE (future));
  g_return_if_fail (weft_future_get_loop (future) == weft_loop_get_current ());

  weft_gtk_track (future, NULL, NULL);
}

/**
 * weft_gtk_application_quit_on_signals:
 * @application: an application
 *
 * Makes the first `SIGINT` and the first `SIGTERM` quit the application, so that
 * its tasks get to clean up. A second one ends the process. GTK's thread.
 */
void
weft_gtk_application_quit_on_signals (GApplication *application)
{
  g_return_if_fail (G_IS_APPLICATION (application));

  quit_on_signal (application, SIGINT, "weft-gtk-sigint");
  quit_on_signal (application, SIGTERM, "weft-gtk-sigterm");
}
