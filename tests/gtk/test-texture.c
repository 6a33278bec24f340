/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/stat.h>

#include "gtk-support.h"

#define SVG                                                                                        \
  "<svg xmlns='http://www.w3.org/2000/svg' width='20' height='10'><rect width='20' height='10' "   \
  "fill='red'/></svg>"

static void
assert_loads (GFile *file, int size, int width, int height)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GdkTexture) texture = weft_gtk_load_texture (file, size, &error);

  g_assert_no_error (error);
  g_assert_cmpint (gdk_texture_get_width (texture), ==, width);
  g_assert_cmpint (gdk_texture_get_height (texture), ==, height);
}

static void
assert_refused (GFile *file, GQuark domain, int code)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (weft_gtk_load_texture (file, 64, &error));
  g_assert_error (error, domain, code);
}

static void
test_scales_down_in_proportion_and_never_up (void)
{
  g_autoptr (GFile) wide = test_gtk_write_picture ("wide.png", 400, 100, 0xff0000ff);
  g_autoptr (GFile) line = test_gtk_write_picture ("line.png", 2, 3000, 0xff0000ff);

  assert_loads (wide, 100, 100, 25);
  assert_loads (wide, 1000, 400, 100);
  assert_loads (wide, 0, 400, 100);
  assert_loads (line, 100, 1, 100);
}

static void
test_vector_picture_is_drawn_at_the_size (void)
{
  g_autofree char *comment = g_strnfill (8000, ' ');
  g_autofree char *text = g_strconcat ("\xef\xbb\xbf<!--", comment, "-->", SVG, NULL);
  g_autoptr (GFile) plain = test_gtk_write_file ("plain.svg", SVG, -1);
  g_autoptr (GFile) disguised = test_gtk_write_file ("comment.SVG", text, -1);

  if (!test_gtk_need_svg ())
    return;

  assert_loads (plain, 200, 200, 100);
  assert_loads (disguised, 200, 200, 100);
}

static void
test_content_counts_for_more_than_the_name (void)
{
  g_autoptr (GFile) png = test_gtk_write_picture ("true.png", 8, 4, 0xff0000ff);
  g_autoptr (GBytes) bytes = g_file_load_bytes (png, NULL, NULL, NULL);

  for (const char *const *name = (const char *[]){ "a.jpg", "a.svg", "caf\xe9", NULL };
       *name != NULL; name++)
    {
      g_autoptr (GFile) file = test_gtk_write_file (*name, g_bytes_get_data (bytes, NULL),
                                                    (gssize) g_bytes_get_size (bytes));

      assert_loads (file, 0, 8, 4);
    }
}

static void
test_exif_orientation_is_applied (void)
{
  /* An APP1 segment with one tag: orientation 6, a quarter turn clockwise. */
  static const char exif[] =
      "\xff\xe1\0\x22"
      "Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
  g_autoptr (GFile) flat = test_gtk_write_picture ("flat.jpeg", 200, 100, 0x000000ff);
  g_autoptr (GByteArray) jpeg = g_bytes_unref_to_array (g_file_load_bytes (flat, NULL, NULL, NULL));
  g_autoptr (GString) tagged = g_string_new_len ((char *) jpeg->data, jpeg->len);
  g_autoptr (GdkTexture) texture = NULL;
  g_autoptr (GFile) file = NULL;

  g_string_insert_len (tagged, 2, exif, sizeof exif - 1);
  file = test_gtk_write_file ("turned.jpg", tagged->str, (gssize) tagged->len);
  assert_loads (file, 0, 100, 200);
  assert_loads (file, 60, 30, 60);

  texture = weft_gtk_load_texture (file, 60, NULL);
  g_assert_cmphex (test_gtk_get_pixel (texture, 25, 5), <, 0x200000);
  g_assert_cmphex (test_gtk_get_pixel (texture, 5, 55), >, 0xe00000);
}

static void
test_bad_files_fail_clearly (void)
{
  g_autoptr (GFile) empty = test_gtk_write_file ("empty.png", "", 0);
  g_autoptr (GFile) text = test_gtk_write_file ("text.png", "\1\2 no picture at all", -1);
  g_autoptr (GFile) cut = test_gtk_write_picture ("cut.png", 300, 300, 0xff0000ff);
  g_autoptr (GFile) pipe = test_gtk_write_file ("pipe.png", "", 0);
  g_autoptr (GFile) folder = g_file_get_parent (pipe);
  g_autoptr (GError) error = NULL;

  assert_refused (empty, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_CORRUPT_IMAGE);
  assert_refused (text, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_UNKNOWN_TYPE);
  assert_refused (folder, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY);

  g_assert_no_errno (truncate (g_file_peek_path (cut), 100));
  g_assert_null (weft_gtk_load_texture (cut, 64, &error));
  g_assert_true (error->domain == GDK_PIXBUF_ERROR);

  g_file_delete (pipe, NULL, NULL);
  assert_refused (pipe, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
  g_assert_no_errno (mkfifo (g_file_peek_path (pipe), 0600));
  assert_refused (pipe, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE);
}

static void
test_huge_pictures_are_refused (void)
{
  /* The start of a PNG file of 30,000 × 30,000 pixels. */
  static const char header[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x75\x30\0\0\x75\x30\x08\x02\0\0\0"
                               "\xe9\x45\x6f\xed\0\0\x10\0IDAT";
  g_autoptr (GFile) pixels = test_gtk_write_file ("pixels.png", header, sizeof header - 1);
  g_autoptr (GFile) bytes = test_gtk_write_file ("bytes.png", "", 0);

  assert_refused (pixels, WEFT_ERROR, WEFT_ERROR_TOO_LARGE);
  g_assert_no_errno (truncate (g_file_peek_path (bytes), (512 << 20) + 1));
  assert_refused (bytes, WEFT_ERROR, WEFT_ERROR_TOO_LARGE);
}

static void
test_large_pictures_take_turns_and_all_arrive (void)
{
  g_autoptr (GFile) file = test_gtk_write_picture ("large.png", 4096, 3072, 0xff0000ff);
  g_autoptr (WeftFuture) first = weft_gtk_load_texture_future (file, 64);
  g_autoptr (WeftFuture) cancelled = weft_gtk_load_texture_future (file, 64);

  test_gtk_pause ();
  weft_future_cancel (cancelled);
  assert_loads (file, 64, 64, 48);
  g_assert_true (weft_await (first, NULL));
  test_gtk_until (weft_future_is_done (cancelled));
}

int
main (int argc, char **argv)
{
  test_gtk_init (&argc, &argv);

  test_gtk_add ("/texture/scales-down-in-proportion-and-never-up", WEFT_CLOCK_REAL,
                test_scales_down_in_proportion_and_never_up);
  test_gtk_add ("/texture/vector-picture-is-drawn-at-the-size", WEFT_CLOCK_REAL,
                test_vector_picture_is_drawn_at_the_size);
  test_gtk_add ("/texture/content-counts-for-more-than-the-name", WEFT_CLOCK_REAL,
                test_content_counts_for_more_than_the_name);
  test_gtk_add ("/texture/exif-orientation-is-applied", WEFT_CLOCK_REAL,
                test_exif_orientation_is_applied);
  test_gtk_add ("/texture/bad-files-fail-clearly", WEFT_CLOCK_REAL, test_bad_files_fail_clearly);
  test_gtk_add ("/texture/huge-pictures-are-refused", WEFT_CLOCK_REAL,
                test_huge_pictures_are_refused);
  test_gtk_add ("/texture/large-pictures-take-turns-and-all-arrive", WEFT_CLOCK_REAL,
                test_large_pictures_take_turns_and_all_arrive);

  return g_test_run ();
}
