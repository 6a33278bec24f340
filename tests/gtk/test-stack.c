/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What is safe on the main thread's stack is safe on a task's. Nothing here may touch GTK early. */

#include "gtk-support.h"

#define SVG_DEPTH 120

static gboolean
open_first_window (gpointer data, GError **error)
{
  GtkWidget *window;

  g_assert_false (gtk_is_initialized ());
  gtk_init ();

  /* Measuring loads the theme, the fonts and the icons. */
  window = g_object_new (GTK_TYPE_WINDOW, "child", gtk_search_entry_new (), NULL);
  gtk_window_present (GTK_WINDOW (window));
  g_assert_true (weft_gtk_wait_frame (window, NULL, error));
  g_assert_cmpint (gtk_widget_get_width (window), >, 0);
  gtk_window_destroy (GTK_WINDOW (window));

  return TRUE;
}

static gboolean
decode_deep_svg (gpointer data, GError **error)
{
  g_autoptr (GString) svg =
      g_string_new ("<svg xmlns='http://www.w3.org/2000/svg' width='8' height='8'>");
  g_autoptr (GFileIOStream) stream = NULL;
  g_autoptr (GFile) file = g_file_new_tmp ("weft-XXXXXX.svg", &stream, NULL);
  g_autoptr (GdkTexture) here = NULL;
  g_autoptr (GdkTexture) on_thread = NULL;

  for (int i = 0; i < SVG_DEPTH; i++)
    g_string_append (svg, "<g>");
  g_string_append (svg, "<rect width='8' height='8' fill='red'/>");
  for (int i = 0; i < SVG_DEPTH; i++)
    g_string_append (svg, "</g>");
  g_string_append (svg, "</svg>");
  g_assert_true (g_file_set_contents (g_file_peek_path (file), svg->str, -1, NULL));

  here = weft_gtk_load_texture_sync (file, 0, NULL, error);
  on_thread = here != NULL ? weft_gtk_load_texture (file, 0, error) : NULL;
  g_file_delete (file, NULL, NULL);
  g_assert_no_error (*error);
  g_assert_cmphex (test_gtk_get_pixel (here, 4, 4), ==, 0xff0000);
  g_assert_cmphex (test_gtk_get_pixel (on_thread, 4, 4), ==, 0xff0000);

  return TRUE;
}

static void
run (gconstpointer body)
{
  g_autoptr (WeftTask) task = weft_spawn ((WeftFunc) body, NULL, NULL);

  g_assert_true (weft_loop_run_until_complete (weft_loop_get_current (), WEFT_FUTURE (task), NULL));
}

static void
test_deep_svg (void)
{
  if (test_gtk_need_svg ())
    run (decode_deep_svg);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_data_func ("/stack/task-touches-gtk-first", open_first_window, run);
  g_test_add_func ("/stack/task-decodes-deep-svg", test_deep_svg);

  return g_test_run ();
}
