/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The gallery's window in this process, where leaks show. test_gallery.py drives the program. */

#include "gallery-window.h"
#include "gtk-support.h"

#define N_PICTURES 300
#define N_CLOSES 100

static void
forget (gpointer alive, GObject *object)
{
  g_ptr_array_remove_fast (alive, object);
}

static void
watch (gpointer object, GPtrArray *alive)
{
  g_ptr_array_add (alive, object);
  g_object_weak_ref (object, forget, alive);
}

/* Returns how many thumbnails have been asked for. */
static int
watch_tree (GtkWidget *widget, GPtrArray *alive)
{
  GdkPaintable *shown =
      GTK_IS_PICTURE (widget) ? gtk_picture_get_paintable (GTK_PICTURE (widget)) : NULL;
  int loads = 0;

  watch (widget, alive);
  if (shown != NULL)
    watch (shown, alive);
  if (WEFT_GTK_IS_PAINTABLE (shown))
    loads += weft_gtk_paintable_get_future (WEFT_GTK_PAINTABLE (shown)) != NULL;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (!GTK_IS_NATIVE (child)) /* the tooltip, which the display keeps */
      loads += watch_tree (child, alive);

  return loads;
}

static GFile *
write_folder (void)
{
  g_autoptr (GFile) first = test_gtk_write_picture ("0.png", 1200, 900, 0xff0000ff);
  g_autoptr (GBytes) bytes = g_file_load_bytes (first, NULL, NULL, NULL);

  for (int i = 1; i < N_PICTURES; i++)
    {
      g_autofree char *name = g_strdup_printf ("%d.png", i);

      g_object_unref (test_gtk_write_file (name, g_bytes_get_data (bytes, NULL),
                                           i % 7 != 0 ? (gssize) g_bytes_get_size (bytes) : 50));
    }

  return g_file_get_parent (first);
}

static void
test_closing_mid_load_leaves_nothing (void)
{
  g_autoptr (GFile) folder = write_folder ();
  int loads = 0;

  for (int i = 0; i < N_CLOSES; i++)
    {
      GtkWindow *window = gallery_window_new (NULL, i % 10 != 9 ? folder : NULL);
      g_autoptr (GPtrArray) alive = g_ptr_array_new ();

      gtk_window_present (window);
      for (int frame = 0; frame < i % 6; frame++)
        g_assert_true (weft_gtk_wait_frame (GTK_WIDGET (window), NULL, NULL));
      if (i % 4 == 3)
        g_signal_emit_by_name (test_gtk_find (window, "grid"), "activate", 1);

      loads += watch_tree (GTK_WIDGET (window), alive);
      gtk_window_close (window);
      test_gtk_until (alive->len == 0);
    }

  g_assert_cmpint (loads, >, 0);
}

static void
test_only_tiles_on_screen_load (void)
{
  g_autoptr (GFile) folder = write_folder ();
  GtkWindow *window = gallery_window_new (NULL, folder);
  int loads;
  g_autoptr (GPtrArray) alive = g_ptr_array_new ();

  gtk_window_present (window);
  test_gtk_until (
      g_str_equal (gtk_label_get_text (test_gtk_find (window, "count")), "300 pictures"));
  for (int frame = 0; frame < 3; frame++)
    g_assert_true (weft_gtk_wait_frame (GTK_WIDGET (window), NULL, NULL));
  test_gtk_until (test_gtk_find (window, "activity") == NULL);

  loads = watch_tree (GTK_WIDGET (window), alive);
  g_assert_cmpint (loads, >=, 15);
  g_assert_cmpint (loads, <=, 25);
  gtk_window_close (window);
  test_gtk_until (alive->len == 0);
}

int
main (int argc, char **argv)
{
  test_gtk_init (&argc, &argv);

  test_gtk_add ("/gallery-window/closing-mid-load-leaves-nothing", WEFT_CLOCK_REAL,
                test_closing_mid_load_leaves_nothing);
  test_gtk_add ("/gallery-window/only-tiles-on-screen-load", WEFT_CLOCK_REAL,
                test_only_tiles_on_screen_load);

  return g_test_run ();
}
