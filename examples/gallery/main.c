/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A picture gallery: weft-gallery [FOLDER…] */

#include "config.h"

#include <glib/gi18n.h>
#include <locale.h>

#include "gallery-window.h"

static void
on_activate (GtkApplication *app)
{
  gtk_window_present (gallery_window_new (app, NULL));
}

static void
on_open (GtkApplication *app, GFile **folders, int n_folders)
{
  for (int i = 0; i < n_folders; i++)
    gtk_window_present (gallery_window_new (app, folders[i]));
}

int
main (int argc, char **argv)
{
  g_autoptr (GtkApplication) app = NULL;

  setlocale (LC_ALL, "");
  textdomain (GETTEXT_PACKAGE);

  app = gtk_application_new ("org.weft.Gallery",
                             G_APPLICATION_HANDLES_OPEN | G_APPLICATION_NON_UNIQUE);
  g_application_set_option_context_parameter_string (G_APPLICATION (app), _ ("[FOLDER…]"));
  g_signal_connect (app, "activate", G_CALLBACK (on_activate), NULL);
  g_signal_connect (app, "open", G_CALLBACK (on_open), NULL);

  /* However the program quits, its tasks are cancelled and get this long to clean up. */
  weft_gtk_application_attach (G_APPLICATION (app), 5 * G_TIME_SPAN_SECOND);
  weft_gtk_application_quit_on_signals (G_APPLICATION (app));

  return g_application_run (G_APPLICATION (app), argc, argv);
}
