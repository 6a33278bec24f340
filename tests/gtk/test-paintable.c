/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gtk-support.h"

#define RED 0xff0000
#define BLUE 0x0000ff

static GFile *
write_picture (guint32 color)
{
  return test_gtk_write_picture (color == RED ? "red.png" : "blue.png", 80, 40, color << 8 | 0xff);
}

static guint32
get_color (WeftGtkPaintable *paintable)
{
  GdkTexture *texture = weft_gtk_paintable_get_texture (paintable);

  return texture != NULL ? test_gtk_get_pixel (texture, 0, 0) : 0;
}

static void
test_loads_only_when_drawn (void)
{
  g_autoptr (GFile) file = write_picture (RED);
  g_autoptr (WeftGtkPaintable) paintable = weft_gtk_paintable_new (file, 20);
  g_autoptr (GdkPaintable) image = NULL;

  test_gtk_drain ();
  g_assert_null (weft_gtk_paintable_get_future (paintable));

  test_gtk_show (gtk_picture_new_for_paintable (GDK_PAINTABLE (paintable)));
  test_gtk_until (get_color (paintable) == RED);
  image = gdk_paintable_get_current_image (GDK_PAINTABLE (paintable));
  g_assert_cmpint (gdk_paintable_get_intrinsic_height (image), ==, 10);

  g_object_set (paintable, "size", 40, NULL);
  g_assert_cmphex (get_color (paintable), ==, RED);
  test_gtk_until (gdk_paintable_get_intrinsic_width (GDK_PAINTABLE (paintable)) == 40);
}

static void
assert_not_red (WeftGtkPaintable *paintable)
{
  g_assert_cmphex (get_color (paintable), !=, RED);
}

/* The row is recycled at every point of the old load, from queued to delivered. */
static void
test_recycled_row_never_shows_the_old_picture (void)
{
  g_autoptr (GFile) red = write_picture (RED);
  g_autoptr (GFile) blue = write_picture (BLUE);

  for (int turns = 0; turns < 12; turns++)
    {
      g_autoptr (WeftGtkPaintable) paintable = weft_gtk_paintable_new (red, 20);
      g_autoptr (WeftFuture) old = g_object_ref (weft_gtk_paintable_load (paintable));

      if (turns == 11)
        test_gtk_until (get_color (paintable) == RED);
      for (int i = 0; i < turns * turns * 100 && !weft_future_is_done (old); i++)
        g_assert_true (weft_yield (NULL));

      weft_gtk_paintable_set_file (paintable, blue);
      assert_not_red (paintable);
      g_signal_connect (paintable, "invalidate-contents", G_CALLBACK (assert_not_red), NULL);
      test_gtk_until (weft_future_is_done (old));
      weft_gtk_paintable_load (paintable);
      test_gtk_until (get_color (paintable) == BLUE);
    }
}

static void
test_failure_shows_and_can_be_retried (void)
{
  g_autoptr (GFile) file = test_gtk_write_file ("red.png", "", 0);
  g_autoptr (WeftGtkPaintable) paintable = weft_gtk_paintable_new (file, 0);

  test_gtk_show (gtk_picture_new_for_paintable (GDK_PAINTABLE (paintable)));
  test_gtk_until (weft_gtk_paintable_get_error (paintable) != NULL);
  weft_gtk_paintable_postpone (paintable);
  g_assert_nonnull (weft_gtk_paintable_get_error (paintable));

  g_object_unref (write_picture (RED));
  weft_gtk_paintable_load (paintable);
  g_assert_null (weft_gtk_paintable_get_error (paintable));
  test_gtk_until (get_color (paintable) == RED);
  g_assert_true (weft_future_is_done (weft_gtk_paintable_load (paintable)));
}

static void
test_postponed_load_starts_again_when_drawn (void)
{
  g_autoptr (GFile) file = write_picture (RED);
  g_autoptr (WeftGtkPaintable) paintable = weft_gtk_paintable_new (file, 20);
  g_autoptr (WeftFuture) load = g_object_ref (weft_gtk_paintable_load (paintable));

  weft_gtk_paintable_postpone (paintable);
  test_gtk_until (weft_future_is_done (load));
  test_gtk_drain ();
  g_assert_null (weft_gtk_paintable_get_texture (paintable));
  g_assert_null (weft_gtk_paintable_get_error (paintable));

  test_gtk_show (gtk_picture_new_for_paintable (GDK_PAINTABLE (paintable)));
  test_gtk_until (get_color (paintable) == RED);
}

static void
test_may_be_dropped_while_it_loads (void)
{
  g_autoptr (GFile) file = test_gtk_write_file ("empty.png", "", 0);
  WeftGtkPaintable *paintable = weft_gtk_paintable_new (file, 20);
  g_autoptr (WeftFuture) load = g_object_ref (weft_gtk_paintable_load (paintable));

  g_assert_finalize_object (paintable);
  test_gtk_until (weft_future_is_done (load));
}

int
main (int argc, char **argv)
{
  test_gtk_init (&argc, &argv);

  test_gtk_add ("/paintable/loads-only-when-drawn", WEFT_CLOCK_REAL, test_loads_only_when_drawn);
  test_gtk_add ("/paintable/recycled-row-never-shows-the-old-picture", WEFT_CLOCK_REAL,
                test_recycled_row_never_shows_the_old_picture);
  test_gtk_add ("/paintable/failure-shows-and-can-be-retried", WEFT_CLOCK_REAL,
                test_failure_shows_and_can_be_retried);
  test_gtk_add ("/paintable/postponed-load-starts-again-when-drawn", WEFT_CLOCK_REAL,
                test_postponed_load_starts_again_when_drawn);
  test_gtk_add ("/paintable/may-be-dropped-while-it-loads", WEFT_CLOCK_REAL,
                test_may_be_dropped_while_it_loads);

  return g_test_run ();
}
