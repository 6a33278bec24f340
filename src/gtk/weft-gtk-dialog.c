/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Awaiting dialogs. The future of a dialog belongs to it, or to its parent if it is not a widget. */

#include "weft-gtk-private.h"

typedef struct
{
  WeftFuture *future;
  GObject *dialog;
  gboolean wants_file;
} Run;

static gboolean
has_numeric_response (gpointer dialog)
{
  GSignalQuery query;

  g_signal_query (g_signal_lookup ("response", G_OBJECT_TYPE (dialog)), &query);

  return query.signal_id != 0 && query.n_params == 1 && query.param_types[0] == G_TYPE_INT;
}

static void
run_stop (gpointer data)
{
  weft_gtk_future_set_cancelled (((Run *) data)->future);
}

static void
run_respond (Run *run, int response)
{
  g_auto (GValue) file = G_VALUE_INIT;

  if (!run->wants_file)
    {
      weft_future_set_int (run->future, response);
      return;
    }

  g_value_init (&file, G_TYPE_FILE);
  if (response == GTK_RESPONSE_ACCEPT)
    g_value_take_object (&file, gtk_file_chooser_get_file (GTK_FILE_CHOOSER (run->dialog)));
  weft_future_set_result (run->future, &file);
}

static void
run_finish (WeftFuture *future, gpointer data)
{
  g_autofree Run *run = data;

  g_signal_handlers_disconnect_by_data (run->dialog, run);
  if (GTK_IS_NATIVE_DIALOG (run->dialog))
    gtk_native_dialog_hide (GTK_NATIVE_DIALOG (run->dialog));
  else if (gtk_window_get_hide_on_close (GTK_WINDOW (run->dialog)))
    gtk_widget_set_visible (GTK_WIDGET (run->dialog), FALSE);
  else
    gtk_window_destroy (GTK_WINDOW (run->dialog));

  g_object_unref (run->dialog);
}

static WeftFuture *
run_start (gpointer dialog, gboolean wants_file)
{
  g_autoptr (GtkWidget) parent = NULL;
  Run *run = g_new0 (Run, 1);

  run->future = weft_gtk_future_new (run_stop, run);
  run->dialog = g_object_ref (dialog);
  run->wants_file = wants_file;
  g_signal_connect_swapped (dialog, "response", G_CALLBACK (run_respond), run);
  weft_gtk_track (run->future, run_finish, run);

  g_object_get (dialog, "transient-for", &parent, NULL);
  if (parent != NULL)
    weft_gtk_widget_add_future (parent, run->future);

  if (GTK_IS_NATIVE_DIALOG (dialog))
    {
      gtk_native_dialog_show (dialog);
    }
  else
    {
      weft_gtk_widget_add_future (dialog, run->future);
      gtk_window_present (dialog);
    }

  return run->future;
}

/* Only the bare path is looked at: asking the file system would block. */
static void
chooser_start_at (GtkFileChooser *chooser, WeftGtkChoice choice, GFile *initial)
{
  g_autoptr (GFile) folder = g_file_get_parent (initial);
  g_autofree char *name = g_file_get_basename (initial);
  g_autofree char *shown = NULL;

  if (choice != WEFT_GTK_CHOICE_SAVE || folder == NULL)
    {
      gtk_file_chooser_set_current_folder (chooser, initial, NULL);
      return;
    }

  shown = g_filename_display_name (name);
  gtk_file_chooser_set_current_folder (chooser, folder, NULL);
  gtk_file_chooser_set_current_name (chooser, shown);
}

/**
 * weft_gtk_run_dialog_future:
 * @dialog: (type GObject): a `GtkDialog`, a `GtkNativeDialog`, or any window
 *   whose `response` signal gives an int
 *
 * Shows a dialog until it has a response. A window is then destroyed, unless it
 * has `hide-on-close`; a native dialog is hidden. Hold a reference to read from
 * it afterwards.
 *
 * Cancelling takes the dialog away in the same manner. The future is cancelled
 * if the dialog or its parent is destroyed first. GTK's thread.
 *
 * Returns: (transfer full): a future of the response, an int
 */
WeftFuture *
weft_gtk_run_dialog_future (gpointer dialog)
{
  g_return_val_if_fail (GTK_IS_WINDOW (dialog) || GTK_IS_NATIVE_DIALOG (dialog), NULL);
  g_return_val_if_fail (has_numeric_response (dialog), NULL);

  return run_start (dialog, FALSE);
}

/**
 * weft_gtk_run_dialog: (skip)
 * @dialog: (type GObject): a dialog
 * @response: (out) (optional): its response
 * @error: return location for an error
 *
 * Awaits [func@WeftGtk.run_dialog_future], in a task of GTK's thread.
 *
 * Returns: whether there was a response
 */
gboolean
weft_gtk_run_dialog (gpointer dialog, int *response, GError **error)
{
  GValue result = G_VALUE_INIT;

  if (!weft_gtk_await_new (weft_gtk_run_dialog_future (dialog), &result, error))
    return FALSE;

  if (response != NULL)
    *response = g_value_get_int (&result);

  return TRUE;
}

/**
 * weft_gtk_choose_file_future:
 * @parent: (nullable): the window that the chooser is modal for
 * @choice: what to ask for
 * @title: (nullable): the chooser's title
 * @initial: (nullable): the folder to start in or, for saving, the file to propose
 * @filter: (nullable): which files to show
 *
 * Asks the user for a file or a folder with the platform's chooser. Cancelling,
 * or closing @parent, takes the chooser away. GTK's thread.
 *
 * Returns: (transfer full): a future of the `GFile`, which is `NULL` if the user
 *   dismissed the chooser
 */
WeftFuture *
weft_gtk_choose_file_future (GtkWindow *parent,
                             WeftGtkChoice choice,
                             const char *title,
                             GFile *initial,
                             GtkFileFilter *filter)
{
  static const GtkFileChooserAction actions[] = {
    [WEFT_GTK_CHOICE_OPEN] = GTK_FILE_CHOOSER_ACTION_OPEN,
    [WEFT_GTK_CHOICE_SAVE] = GTK_FILE_CHOOSER_ACTION_SAVE,
    [WEFT_GTK_CHOICE_FOLDER] = GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
  };
  g_autoptr (GtkFileChooserNative) chooser = NULL;

  g_return_val_if_fail (parent == NULL || GTK_IS_WINDOW (parent), NULL);
  g_return_val_if_fail ((guint) choice < G_N_ELEMENTS (actions), NULL);
  g_return_val_if_fail (initial == NULL || G_IS_FILE (initial), NULL);
  g_return_val_if_fail (filter == NULL || GTK_IS_FILE_FILTER (filter), NULL);

  chooser = gtk_file_chooser_native_new (title, parent, actions[choice], NULL, NULL);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  if (initial != NULL)
    chooser_start_at (GTK_FILE_CHOOSER (chooser), choice, initial);
  if (filter != NULL)
    gtk_file_chooser_add_filter (GTK_FILE_CHOOSER (chooser), filter);

  return run_start (chooser, TRUE);
}

/**
 * weft_gtk_choose_file: (skip)
 * @parent: (nullable): the window that the chooser is modal for
 * @choice: what to ask for
 * @title: (nullable): the chooser's title
 * @initial: (nullable): the folder to start in or, for saving, the file to propose
 * @filter: (nullable): which files to show
 * @file: (out) (transfer full) (nullable): the choice, or `NULL` if the user made none
 * @error: return location for an error
 *
 * Awaits [func@WeftGtk.choose_file_future], in a task of GTK's thread.
 *
 * Returns: whether the user chose a file or dismissed the chooser
 */
gboolean
weft_gtk_choose_file (GtkWindow *parent,
                      WeftGtkChoice choice,
                      const char *title,
                      GFile *initial,
                      GtkFileFilter *filter,
                      GFile **file,
                      GError **error)
{
  g_auto (GValue) result = G_VALUE_INIT;
  gboolean ok;

  g_return_val_if_fail (file != NULL, FALSE);

  ok = weft_gtk_await_new (weft_gtk_choose_file_future (parent, choice, title, initial, filter),
                           &result, error);
  *file = ok ? g_value_dup_object (&result) : NULL;

  return ok;
}
