/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gtk/gtk.h>
#include <weft.h>

G_BEGIN_DECLS

/**
 * WeftGtkChoice:
 * @WEFT_GTK_CHOICE_OPEN: a file that exists
 * @WEFT_GTK_CHOICE_SAVE: a file to write
 * @WEFT_GTK_CHOICE_FOLDER: a folder
 *
 * What a file chooser asks for.
 */
typedef enum
{
  WEFT_GTK_CHOICE_OPEN,
  WEFT_GTK_CHOICE_SAVE,
  WEFT_GTK_CHOICE_FOLDER,
} WeftGtkChoice;

WEFT_EXPORT gboolean weft_gtk_run_dialog (gpointer dialog, int *response, GError **error);
WEFT_EXPORT WeftFuture *weft_gtk_run_dialog_future (gpointer dialog);

WEFT_EXPORT gboolean weft_gtk_choose_file (GtkWindow *parent,
                                           WeftGtkChoice choice,
                                           const char *title,
                                           GFile *initial,
                                           GtkFileFilter *filter,
                                           GFile **file,
                                           GError **error);
WEFT_EXPORT WeftFuture *weft_gtk_choose_file_future (GtkWindow *parent,
                                                     WeftGtkChoice choice,
                                                     const char *title,
                                                     GFile *initial,
                                                     GtkFileFilter *filter);

G_END_DECLS
