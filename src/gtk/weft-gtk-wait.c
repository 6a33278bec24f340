/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Awaiting a frame and the clipboard. */

#include "weft-gtk-private.h"

typedef struct
{
  WeftFuture *future;
  GtkWidget *widget;
  guint tick;
} FrameWait;

static gboolean
frame_wait_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  FrameWait *wait = data;

  weft_future_set_int64 (wait->future, gdk_frame_clock_get_frame_time (clock));

  return G_SOURCE_REMOVE;
}

static void
frame_wait_stop (gpointer data)
{
  FrameWait *wait = data;

  gtk_widget_remove_tick_callback (wait->widget, wait->tick);
}

static void
frame_wait_free (gpointer data)
{
  g_autofree FrameWait *wait = data;

  if (!weft_future_is_done (wait->future))
    weft_gtk_future_set_cancelled (wait->future);
  g_object_unref (wait->future);
}

static void
on_clipboard_read (GObject *clipboard, GAsyncResult *result, gpointer data)
{
  g_autoptr (WeftFuture) future = data;
  g_autoptr (GError) error = NULL;
  const GValue *value = gdk_clipboard_read_value_finish (GDK_CLIPBOARD (clipboard), result, &error);

  if (value != NULL)
    weft_future_set_result (future, value);
  else
    weft_future_set_error (future, error);
}

/**
 * weft_gtk_wait_frame_future:
 * @widget: a widget
 *
 * Asks for a frame of the widget's window. Whoever awaits the future resumes
 * after that frame has been drawn. A widget that is not shown gets no frames.
 *
 * The future belongs to @widget; see [func@WeftGtk.widget_add_future]. GTK's thread.
 *
 * Returns: (transfer full): a future of the frame's time, a `gint64` of microseconds
 */
WeftFuture *
weft_gtk_wait_frame_future (GtkWidget *widget)
{
  FrameWait *wait;

  g_return_val_if_fail (GTK_IS_WIDGET (widget), NULL);

  wait = g_new0 (FrameWait, 1);
  wait->widget = widget;
  wait->future = weft_gtk_future_new (frame_wait_stop, wait);
  wait->tick = gtk_widget_add_tick_callback (widget, frame_wait_tick, wait, frame_wait_free);
  weft_gtk_widget_add_future (widget, wait->future);

  return g_object_ref (wait->future);
}

/**
 * weft_gtk_wait_frame: (skip)
 * @widget: a widget
 * @frame_time: (out) (optional): the frame's time, in microseconds
 * @error: return location for an error
 *
 * Awaits [func@WeftGtk.wait_frame_future], in a task of GTK's thread.
 *
 * Returns: `FALSE` if the task was cancelled or the widget left its window
 */
gboolean
weft_gtk_wait_frame (GtkWidget *widget, gint64 *frame_time, GError **error)
{
  GValue result = G_VALUE_INIT;

  if (!weft_gtk_await_new (weft_gtk_wait_frame_future (widget), &result, error))
    return FALSE;

  if (frame_time != NULL)
    *frame_time = g_value_get_int64 (&result);

  return TRUE;
}

/**
 * weft_gtk_clipboard_read_value_future:
 * @clipboard: a clipboard
 * @type: the type to read, such as `GDK_TYPE_TEXTURE` or `GDK_TYPE_FILE_LIST`
 *
 * Reads the clipboard. The future fails if it holds nothing that converts to
 * @type. Cancelling settles it at once, even if the program that owns the
 * clipboard does not answer. GTK's thread.
 *
 * Returns: (transfer full): a future of the value
 */
WeftFuture *
weft_gtk_clipboard_read_value_future (GdkClipboard *clipboard, GType type)
{
  g_autoptr (GCancellable) cancellable = NULL;
  WeftFuture *future;

  g_return_val_if_fail (GDK_IS_CLIPBOARD (clipboard), NULL);
  g_return_val_if_fail (G_TYPE_IS_VALUE (type), NULL);

  /* GDK does not look at the cancellable while it waits for the owner's answer. The read borrows
   * nothing from the caller, so it can be left behind. */
  cancellable = g_cancellable_new ();
  future = weft_future_new_with_cancellable (cancellable);
  g_signal_connect_object (cancellable, "cancelled", G_CALLBACK (weft_gtk_future_set_cancelled),
                           future, G_CONNECT_SWAPPED);
  gdk_clipboard_read_value_async (clipboard, type, G_PRIORITY_DEFAULT, cancellable,
                                  on_clipboard_read, g_object_ref (future));

  return future;
}

/**
 * weft_gtk_clipboard_read_value: (skip)
 * @clipboard: a clipboard
 * @type: the type to read
 * @value: (out caller-allocates): an unset value, for the result
 * @error: return location for an error
 *
 * Awaits [func@WeftGtk.clipboard_read_value_future], in a task of GTK's thread.
 *
 * Returns: whether @value was set
 */
gboolean
weft_gtk_clipboard_read_value (GdkClipboard *clipboard, GType type, GValue *value, GError **error)
{
  g_return_val_if_fail (value != NULL && !G_IS_VALUE (value), FALSE);

  return weft_gtk_await_new (weft_gtk_clipboard_read_value_future (clipboard, type), value, error);
}

/**
 * weft_gtk_clipboard_read_text_future:
 * @clipboard: a clipboard
 *
 * Calls [func@WeftGtk.clipboard_read_value_future] for a string.
 *
 * Returns: (transfer full): a future of the text
 */
WeftFuture *
weft_gtk_clipboard_read_text_future (GdkClipboard *clipboard)
{
  return weft_gtk_clipboard_read_value_future (clipboard, G_TYPE_STRING);
}

/**
 * weft_gtk_clipboard_read_text: (skip)
 * @clipboard: a clipboard
 * @error: return location for an error
 *
 * Awaits [func@WeftGtk.clipboard_read_text_future], in a task of GTK's thread.
 *
 * Returns: (transfer full): the text, or `NULL` on error
 */
char *
weft_gtk_clipboard_read_text (GdkClipboard *clipboard, GError **error)
{
  g_auto (GValue) text = G_VALUE_INIT;

  if (!weft_gtk_clipboard_read_value (clipboard, G_TYPE_STRING, &text, error))
    return NULL;

  return g_strdup (g_value_get_string (&text) != NULL ? g_value_get_string (&text) : "");
}
