/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gtk-support.h"

#include <glib/gstdio.h>

typedef struct
{
  WeftClock clock;
  GTestFunc func;
} Case;

static GPtrArray *windows; /* those that test_gtk_show() made and that are not finalized */
static GPtrArray *files;
static char *folder;

static void
forget_window (gpointer data, GObject *window)
{
  g_ptr_array_remove (windows, window);
}

static guint
count_tasks (void)
{
  g_autoptr (GPtrArray) tasks = weft_loop_list_tasks (weft_loop_get_current ());

  return tasks->len;
}

static gboolean
run_test (gpointer data, GError **error)
{
  ((Case *) data)->func ();

  for (guint i = windows->len; i-- > 0;)
    gtk_window_destroy (windows->pdata[i]);
  test_gtk_until (windows->len == 0 && count_tasks () == 1);

  return TRUE;
}

static void
run_case (gconstpointer data)
{
  WeftLoop *loop = weft_loop_get_current ();
  g_autoptr (WeftTask) task = NULL;
  g_autoptr (GError) error = NULL;

  weft_loop_set_clock (loop, ((Case *) data)->clock);
  task = weft_spawn (run_test, (gpointer) data, NULL);
  weft_loop_run_until_complete (loop, WEFT_FUTURE (task), &error);
  g_assert_no_error (error);
  weft_loop_run_until_idle (loop);
  weft_loop_set_error_handler (loop, NULL, NULL, NULL);
}

static void
remove_files (void)
{
  for (guint i = 0; i < files->len; i++)
    g_remove (files->pdata[i]);
  g_rmdir (folder);
}

void
test_gtk_init (int *argc, char ***argv)
{
  g_setenv ("GTK_A11Y", "test", TRUE);
  g_test_init (argc, argv, NULL);
  gtk_init ();
  weft_gtk_init ();

  windows = g_ptr_array_new ();
  files = g_ptr_array_new ();
  folder = g_dir_make_tmp ("weft-gtk-XXXXXX", NULL);
  atexit (remove_files);
}

void
test_gtk_add (const char *path, WeftClock clock, GTestFunc func)
{
  g_test_add_data_func_full (path, g_memdup2 (&(Case){ clock, func }, sizeof (Case)), run_case,
                             g_free);
}

static void
end_pause (gpointer future)
{
  weft_future_set_result (future, NULL);
  g_object_unref (future);
}

void
test_gtk_pause (void)
{
  g_autoptr (WeftFuture) future = weft_future_new ();

  g_timeout_add_once (2, end_pause, g_object_ref (future));
  g_assert_true (weft_await (future, NULL));
}

GtkWindow *
test_gtk_show (GtkWidget *child)
{
  GtkWindow *window = g_object_new (GTK_TYPE_WINDOW, "child", child, "default-width", 300,
                                    "default-height", 300, NULL);

  g_ptr_array_add (windows, window);
  g_object_weak_ref (G_OBJECT (window), forget_window, NULL);
  gtk_window_present (window);
  g_assert_true (weft_gtk_wait_frame (GTK_WIDGET (window), NULL, NULL));

  return window;
}

gpointer
test_gtk_find (gpointer widget, const char *id)
{
  gpointer found = NULL;

  if (!gtk_widget_get_mapped (widget))
    return NULL;
  if (g_strcmp0 (gtk_buildable_get_buildable_id (widget), id) == 0)
    return widget;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling (child))
    found = test_gtk_find (child, id);

  return found;
}

GFile *
test_gtk_write_file (const char *name, const char *contents, gssize length)
{
  char *path = g_build_filename (folder, name, NULL);

  g_ptr_array_add (files, path);
  g_remove (path);
  g_assert_true (
      g_file_set_contents_full (path, contents, length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));

  return g_file_new_for_path (path);
}

GFile *
test_gtk_write_picture (const char *name, int width, int height, guint32 rgba)
{
  g_autoptr (GdkPixbuf) picture = gdk_pixbuf_new (GDK_COLORSPACE_RGB, FALSE, 8, width, height);
  g_autoptr (GdkPixbuf) left = gdk_pixbuf_new_subpixbuf (picture, 0, 0, width / 2, height);
  g_autofree char *contents = NULL;
  gsize length;

  gdk_pixbuf_fill (picture, 0xffffffff);
  gdk_pixbuf_fill (left, rgba);
  g_assert_true (
      gdk_pixbuf_save_to_buffer (picture, &contents, &length, strrchr (name, '.') + 1, NULL, NULL));

  return test_gtk_write_file (name, contents, (gssize) length);
}

gboolean
test_gtk_need_svg (void)
{
  g_autoptr (GSList) formats = gdk_pixbuf_get_formats ();

  for (GSList *format = formats; format != NULL; format = format->next)
    {
      g_autofree char *name = gdk_pixbuf_format_get_name (format->data);

      if (g_str_equal (name, "svg"))
        return TRUE;
    }

  g_test_skip ("There is no loader for SVG");

  return FALSE;
}

guint32
test_gtk_get_pixel (GdkTexture *texture, int x, int y)
{
  gsize width = gdk_texture_get_width (texture);
  g_autofree guint32 *pixels = g_new (guint32, width * gdk_texture_get_height (texture));

  gdk_texture_download (texture, (guchar *) pixels, 4 * width);

  return pixels[y * width + x] & 0xffffff;
}

static gboolean
end_drain (gpointer future)
{
  end_pause (future);

  return G_SOURCE_REMOVE;
}

void
test_gtk_drain (void)
{
  g_autoptr (WeftFuture) future = weft_future_new ();

  g_idle_add_full (G_PRIORITY_LOW, end_drain, g_object_ref (future), NULL);
  g_assert_true (weft_await (future, NULL));
}
