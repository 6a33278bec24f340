/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gtk-support.h"

static void
count_frame (int *frames)
{
  ++*frames;
}

static void
test_frame_wait_ends_after_painting (void)
{
  GtkWidget *window = GTK_WIDGET (test_gtk_show (NULL));
  GdkFrameClock *clock = gtk_widget_get_frame_clock (window);
  gint64 first, second;
  int frames = 0;

  g_assert_true (weft_gtk_wait_frame (window, &first, NULL));
  g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (count_frame), &frames);
  g_assert_true (weft_gtk_wait_frame (window, &second, NULL));
  g_signal_handlers_disconnect_by_data (clock, &frames);

  g_assert_cmpint (frames, >=, 1);
  g_assert_cmpint (second, >, first);
}

static void
test_frame_wait_of_unshown_widget_can_be_cancelled (void)
{
  g_autoptr (GtkWidget) label = g_object_ref_sink (gtk_label_new (NULL));
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;

  weft_scope_enter_timeout (&scope, 20 * G_TIME_SPAN_MILLISECOND);
  g_assert_false (weft_gtk_wait_frame (label, NULL, &error));
  weft_scope_leave (&scope, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  test_gtk_until (G_OBJECT (label)->ref_count == 1);
}

static void
wait_outside_task (gpointer label)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (weft_gtk_wait_frame (label, NULL, &error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_NOT_IN_TASK);
  test_note ("refused");
}

static void
test_waiting_outside_a_task_leaves_nothing (void)
{
  g_autoptr (GtkWidget) label = g_object_ref_sink (gtk_label_new (NULL));

  weft_loop_post (weft_loop_get_current (), wait_outside_task, label, NULL);
  test_gtk_drain ();
  test_assert_trail ("refused");
  g_assert_cmpuint (G_OBJECT (label)->ref_count, ==, 1);
}

static void
test_clipboard_gives_text_or_an_error (void)
{
  GdkClipboard *clipboard = gdk_display_get_clipboard (gdk_display_get_default ());
  g_auto (GValue) texture = G_VALUE_INIT;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  gdk_clipboard_set_text (clipboard, "warp and weft");
  text = weft_gtk_clipboard_read_text (clipboard, &error);
  g_assert_cmpstr (text, ==, "warp and weft");

  g_assert_false (weft_gtk_clipboard_read_value (clipboard, GDK_TYPE_TEXTURE, &texture, &error));
  test_assert_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED);
}

static void
test_clipboard_read_is_cancelled_at_once (void)
{
  GdkClipboard *clipboard = gdk_display_get_clipboard (gdk_display_get_default ());
  g_autoptr (WeftFuture) read = weft_gtk_clipboard_read_text_future (clipboard);

  weft_future_cancel (read);
  g_assert_true (weft_future_is_cancelled (read));
  test_gtk_drain ();
}

static GtkWidget *
make_dialog (GtkWindow *parent)
{
  return gtk_message_dialog_new (parent, GTK_DIALOG_MODAL, GTK_MESSAGE_QUESTION, GTK_BUTTONS_YES_NO,
                                 "Go on?");
}

static void
answer_yes (gpointer dialog)
{
  g_assert_true (gtk_widget_get_visible (dialog));
  gtk_dialog_response (dialog, GTK_RESPONSE_YES);
}

static void
test_dialog_gives_its_response_and_goes (void)
{
  GtkWidget *dialog = make_dialog (test_gtk_show (NULL));
  int response;

  g_object_add_weak_pointer (G_OBJECT (dialog), (gpointer *) &dialog);
  weft_loop_post (weft_loop_get_current (), answer_yes, dialog, NULL);
  g_assert_true (weft_gtk_run_dialog (dialog, &response, NULL));
  g_assert_cmpint (response, ==, GTK_RESPONSE_YES);
  test_gtk_until (dialog == NULL);
}

static void
test_dialog_that_hides_can_run_again (void)
{
  GtkWidget *dialog = make_dialog (test_gtk_show (NULL));
  int response;

  gtk_window_set_hide_on_close (GTK_WINDOW (dialog), TRUE);
  weft_loop_post (weft_loop_get_current (), answer_yes, dialog, NULL);
  g_assert_true (weft_gtk_run_dialog (dialog, &response, NULL));
  g_assert_false (gtk_widget_get_visible (dialog));

  weft_loop_post (weft_loop_get_current (), (WeftCallback) gtk_window_close, dialog, NULL);
  g_assert_true (weft_gtk_run_dialog (dialog, &response, NULL));
  g_assert_cmpint (response, ==, GTK_RESPONSE_DELETE_EVENT);
  gtk_window_destroy (GTK_WINDOW (dialog));
}

static void
test_dialog_goes_when_anything_is_cancelled_or_destroyed (void)
{
  for (int way = 0; way < 3; way++)
    {
      GtkWindow *parent = test_gtk_show (NULL);
      GtkWidget *dialog = make_dialog (parent);
      g_autoptr (WeftFuture) response = weft_gtk_run_dialog_future (dialog);

      g_object_add_weak_pointer (G_OBJECT (dialog), (gpointer *) &dialog);
      if (way == 0)
        weft_future_cancel (response);
      else
        gtk_window_destroy (way == 1 ? parent : GTK_WINDOW (dialog));

      test_gtk_until (dialog == NULL);
      g_assert_true (weft_future_is_cancelled (response));
    }
}

static GtkDialog *
find_chooser (void)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (GList *link = windows; link != NULL; link = link->next)
    if (GTK_IS_FILE_CHOOSER (link->data) && gtk_widget_get_mapped (link->data))
      return link->data;

  return NULL;
}

static gboolean
chooser_proposes (GFile *file)
{
  g_autoptr (GFile) proposed = gtk_file_chooser_get_file (GTK_FILE_CHOOSER (find_chooser ()));

  return proposed != NULL && g_file_equal (proposed, file);
}

static void
test_chooser_gives_the_file_to_save (void)
{
  g_autoptr (GFile) initial = test_gtk_write_file ("report.txt", "", 0);
  g_autoptr (GtkFileFilter) filter = gtk_file_filter_new ();
  g_autoptr (WeftFuture) choice = NULL;

  g_file_delete (initial, NULL, NULL);
  gtk_file_filter_set_name (filter, "Text");
  choice = weft_gtk_choose_file_future (test_gtk_show (NULL), WEFT_GTK_CHOICE_SAVE, "Save", initial,
                                        filter);
  test_gtk_until (find_chooser () != NULL && chooser_proposes (initial));
  gtk_dialog_response (find_chooser (), GTK_RESPONSE_ACCEPT);

  g_assert_true (weft_await (choice, NULL));
  g_assert_true (g_file_equal (weft_future_get_object (choice, NULL), initial));
}

static gboolean
dismiss_chooser (gpointer data, GError **error)
{
  test_gtk_until (find_chooser () != NULL);
  gtk_dialog_response (find_chooser (), GTK_RESPONSE_CANCEL);

  return TRUE;
}

static void
test_dismissed_chooser_gives_no_file_and_no_error (void)
{
  g_autoptr (GFile) file = NULL;

  weft_spawn_detached (dismiss_chooser, NULL, NULL);
  g_assert_true (weft_gtk_choose_file (test_gtk_show (NULL), WEFT_GTK_CHOICE_OPEN, NULL, NULL, NULL,
                                       &file, NULL));
  g_assert_null (file);
}

static void
test_chooser_goes_with_its_parent (void)
{
  GtkWindow *parent = test_gtk_show (NULL);
  g_autoptr (WeftFuture) choice =
      weft_gtk_choose_file_future (parent, WEFT_GTK_CHOICE_FOLDER, NULL, NULL, NULL);

  test_gtk_until (find_chooser () != NULL);
  gtk_window_destroy (parent);
  test_gtk_until (find_chooser () == NULL);
  g_assert_true (weft_future_is_cancelled (choice));
}

int
main (int argc, char **argv)
{
  test_gtk_init (&argc, &argv);

  test_gtk_add ("/wait/frame-wait-ends-after-painting", WEFT_CLOCK_REAL,
                test_frame_wait_ends_after_painting);
  test_gtk_add ("/wait/frame-wait-of-unshown-widget-can-be-cancelled", WEFT_CLOCK_REAL,
                test_frame_wait_of_unshown_widget_can_be_cancelled);
  test_gtk_add ("/wait/waiting-outside-a-task-leaves-nothing", WEFT_CLOCK_REAL,
                test_waiting_outside_a_task_leaves_nothing);
  test_gtk_add ("/wait/clipboard-gives-text-or-an-error", WEFT_CLOCK_REAL,
                test_clipboard_gives_text_or_an_error);
  test_gtk_add ("/wait/clipboard-read-is-cancelled-at-once", WEFT_CLOCK_REAL,
                test_clipboard_read_is_cancelled_at_once);
  test_gtk_add ("/wait/dialog-gives-its-response-and-goes", WEFT_CLOCK_REAL,
                test_dialog_gives_its_response_and_goes);
  test_gtk_add ("/wait/dialog-that-hides-can-run-again", WEFT_CLOCK_REAL,
                test_dialog_that_hides_can_run_again);
  test_gtk_add ("/wait/dialog-goes-when-anything-is-cancelled-or-destroyed", WEFT_CLOCK_REAL,
                test_dialog_goes_when_anything_is_cancelled_or_destroyed);
  test_gtk_add ("/wait/chooser-gives-the-file-to-save", WEFT_CLOCK_REAL,
                test_chooser_gives_the_file_to_save);
  test_gtk_add ("/wait/dismissed-chooser-gives-no-file-and-no-error", WEFT_CLOCK_REAL,
                test_dismissed_chooser_gives_no_file_and_no_error);
  test_gtk_add ("/wait/chooser-goes-with-its-parent", WEFT_CLOCK_REAL,
                test_chooser_goes_with_its_parent);

  return g_test_run ();
}
