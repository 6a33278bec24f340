/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <weft-gtk.h>

#include "test-support.h"

/* GTK lives on the default context, so these tests share its loop. Each is the body of a task.
 * Afterwards its windows are destroyed, and must be finalized, and its tasks must end. */
void test_gtk_add (const char *path, WeftClock clock, GTestFunc func);
void test_gtk_init (int *argc, char ***argv);

/* Lets a few milliseconds of real time pass, whichever clock the loop has. */
void test_gtk_pause (void);

#define test_gtk_until(condition)                                                                  \
  G_STMT_START                                                                                     \
  {                                                                                                \
    gint64 give_up = g_get_monotonic_time () + 60 * G_TIME_SPAN_SECOND;                            \
                                                                                                   \
    while (!(condition))                                                                           \
      {                                                                                            \
        if (g_get_monotonic_time () > give_up)                                                     \
          g_error ("%s: gave up waiting for %s", G_STRLOC, #condition);                            \
        test_gtk_pause ();                                                                         \
      }                                                                                            \
  }                                                                                                \
  G_STMT_END

/* Shows @child, which may be NULL, in a new window and waits for its first frame. */
GtkWindow *test_gtk_show (GtkWidget *child);

/* The first widget at or below @widget that is mapped and has @id in its UI file, or NULL. */
gpointer test_gtk_find (gpointer widget, const char *id);

/* Writes a picture whose left half is @rgba and whose right half is white, in the format that
 * @name ends with. The file is removed when the program ends. */
GFile *test_gtk_write_picture (const char *name, int width, int height, guint32 rgba);
GFile *test_gtk_write_file (const char *name, const char *contents, gssize length);

/* Skips the running test, and gives FALSE, if GdkPixbuf has no loader for SVG. */
gboolean test_gtk_need_svg (void);

/* The colour of a pixel as 0xRRGGBB. */
guint32 test_gtk_get_pixel (GdkTexture *texture, int x, int y);

/* Lets everything that is ready run, however long that takes. */
void test_gtk_drain (void);
