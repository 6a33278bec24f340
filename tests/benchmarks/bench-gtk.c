/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The gallery on a large folder, and a long stream of rows, in real windows. */

#include "bench.h"

#include <unistd.h>

#include "gallery-window.h"

#define FRAME_MS (1000. / 60)
#define SCROLL_PIXELS_PER_SECOND 600
#define PICTURES_PER_FOLDER 500
#define CHANNEL_CAPACITY 1024
#define ROWS_PER_IDLE 1000

typedef struct
{
  GtkWidget *window;
  GArray *gaps; /* in milliseconds */
  gint64 presented;
  gint64 began;
  gint64 last_frame;
  GtkAdjustment *scrolled;
  double first_thumbnails; /* milliseconds after @presented, or 0 */
} Scene;

typedef struct
{
  guint count;
  WeftChannel *channel;
} Rows;

static gpointer
find_widget (GtkWidget *widget, GType type)
{
  gpointer found = G_TYPE_CHECK_INSTANCE_TYPE (widget, type) ? widget : NULL;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling (child))
    found = find_widget (child, type);

  return found;
}

static gboolean
first_row_is_drawn (GtkWidget *grid)
{
  GtkWidget *cell = gtk_widget_get_first_child (grid);

  for (int i = 0; i < 5; i++, cell = gtk_widget_get_next_sibling (cell))
    {
      GdkPaintable *shown =
          cell != NULL ? gtk_picture_get_paintable (find_widget (cell, GTK_TYPE_PICTURE)) : NULL;

      if (shown == NULL || (WEFT_GTK_IS_PAINTABLE (shown) &&
                            weft_gtk_paintable_get_texture (WEFT_GTK_PAINTABLE (shown)) == NULL))
        return FALSE;
    }

  return TRUE;
}

static void
on_painted (Scene *scene)
{
  gint64 now = g_get_monotonic_time ();
  double gap = (double) (now - scene->last_frame) / G_TIME_SPAN_MILLISECOND;

  if (scene->began == 0)
    scene->began = now;
  else
    g_array_append_val (scene->gaps, gap);
  scene->last_frame = now;

  if (scene->scrolled != NULL && scene->first_thumbnails == 0 &&
      first_row_is_drawn (find_widget (scene->window, GTK_TYPE_GRID_VIEW)))
    scene->first_thumbnails = (double) (now - scene->presented) / G_TIME_SPAN_MILLISECOND;
}

static gboolean
on_tick (GtkWidget *window, GdkFrameClock *clock, gpointer data)
{
  Scene *scene = data;

  if (scene->first_thumbnails > 0)
    gtk_adjustment_set_value (
        scene->scrolled, (int) MAX ((scene->last_frame - scene->began - G_TIME_SPAN_SECOND / 4) *
                                        SCROLL_PIXELS_PER_SECOND / G_TIME_SPAN_SECOND,
                                    0));

  return G_SOURCE_CONTINUE;
}

/* Starts recording afresh, from the next frame. */
static void
scene_restart (Scene *scene)
{
  g_array_set_size (scene->gaps, 0);
  scene->began = 0;
  while (scene->began == 0)
    g_main_context_iteration (NULL, TRUE);
}

static void
scene_show (Scene *scene, gpointer window)
{
  scene->window = window;
  scene->gaps = g_array_new (FALSE, FALSE, sizeof (double));
  gtk_window_present (window);
  scene->presented = g_get_monotonic_time ();
  gtk_widget_add_tick_callback (window, on_tick, scene, NULL);
  g_signal_connect_swapped (gtk_widget_get_frame_clock (window), "after-paint",
                            G_CALLBACK (on_painted), scene);
  scene_restart (scene);
}

/* Runs for @duration, and gives the percentage of frames that were missed. */
static double
scene_run (Scene *scene, GTimeSpan duration)
{
  while (scene->last_frame - scene->began < duration || scene->first_thumbnails == 0)
    g_main_context_iteration (NULL, TRUE);

  return 100 * (1 - scene->gaps->len * FRAME_MS * G_TIME_SPAN_MILLISECOND /
                        (double) (scene->last_frame - scene->began));
}

static void
write_photo (const char *path, GRand *rand)
{
  g_autoptr (GdkPixbuf) noise = gdk_pixbuf_new (GDK_COLORSPACE_RGB, FALSE, 8, 160, 120);
  g_autoptr (GdkPixbuf) photo = NULL;

  for (gsize i = 0; i < gdk_pixbuf_get_byte_length (noise); i++)
    gdk_pixbuf_get_pixels (noise)[i] = g_rand_int (rand);
  photo = gdk_pixbuf_scale_simple (noise, 1600, 1200, GDK_INTERP_BILINEAR);
  g_assert_true (gdk_pixbuf_save (photo, path, "jpeg", NULL, NULL));
}

/* Each folder has one photo under many names. Nothing in the gallery notices that. */
static GFile *
make_album (Bench *bench)
{
  g_autofree char *album = g_strdup_printf ("%s/album-%u", bench->directory, bench->size);

  for (guint i = g_file_test (album, G_FILE_TEST_EXISTS) ? bench->size : 0; i < bench->size; i++)
    {
      g_autofree char *folder = g_strdup_printf ("%s/%03u", album, i / PICTURES_PER_FOLDER);
      g_autofree char *first = g_strdup_printf ("%s/%05u.jpg", folder, i - i % PICTURES_PER_FOLDER);
      g_autofree char *path = g_strdup_printf ("%s/%05u.jpg", folder, i);

      if (i % PICTURES_PER_FOLDER != 0)
        g_assert_no_errno (link (first, path));
      else if (g_mkdir_with_parents (folder, 0700) == 0)
        write_photo (path, bench->rand);
    }

  return g_file_new_for_path (album);
}

static void
run_gallery (Bench *bench)
{
  GTimeSpan duration = (bench->quick ? 1 : 3) * G_TIME_SPAN_SECOND;
  g_autoptr (GFile) album = make_album (bench);
  static Scene scene;
  GtkGridView *grid;
  GtkWindow *window;
  double loading, idle;

  gtk_init ();
  window = gallery_window_new (NULL, album);
  grid = find_widget (GTK_WIDGET (window), GTK_TYPE_GRID_VIEW);
  gtk_switch_set_active (find_widget (GTK_WIDGET (window), GTK_TYPE_SWITCH), bench->data != NULL);
  scene.scrolled = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (grid));
  scene_show (&scene, window);

  loading = scene_run (&scene, duration);
  bench_report (bench, "first thumbnails", scene.first_thumbnails);
  bench_report_series (bench, "gaps", scene.gaps);
  while (g_list_model_get_n_items (G_LIST_MODEL (gtk_grid_view_get_model (grid))) < bench->size)
    g_main_context_iteration (NULL, TRUE);

  /* The blocking way keeps nothing, so its window is idle only after a pass the other way. */
  if (bench->data != NULL)
    {
      gtk_switch_set_active (find_widget (GTK_WIDGET (window), GTK_TYPE_SWITCH), FALSE);
      scene.first_thumbnails = 0;
      scene_restart (&scene);
      scene_run (&scene, duration);
    }

  /* The same scroll again, now that there is nothing to load. */
  scene_restart (&scene);
  scene_restart (&scene);
  idle = scene_run (&scene, duration);

  bench_report (bench, "peak memory", bench_read_memory ("VmHWM") / (1 << 20));
  bench_report (bench, "more frames missed", MAX (loading - idle, 0));
  bench_report (bench, "missed when idle", MAX (idle, 0));
}

static gboolean
send_rows (gpointer data, GError **error)
{
  Rows *rows = data;
  char text[32];

  for (guint i = 0; i < rows->count; i++)
    {
      g_snprintf (text, sizeof text, "Row %u", i);
      if (!weft_channel_send_string (rows->channel, text, error))
        return FALSE;
    }

  weft_channel_close (rows->channel);

  return TRUE;
}

static GListStore *idle_store;

static void
append_rows (gpointer data)
{
  g_autoptr (GPtrArray) batch = data;

  g_list_store_splice (idle_store, g_list_model_get_n_items (G_LIST_MODEL (idle_store)), 0,
                       batch->pdata, batch->len);
}

/* In batches: an idle source for each of 500,000 rows does not finish within a minute. */
static gpointer
post_rows (gpointer count)
{
  char text[32];

  for (guint i = 0; i < GPOINTER_TO_UINT (count);)
    {
      GPtrArray *batch = g_ptr_array_new_full (ROWS_PER_IDLE, g_object_unref);

      for (; batch->len < ROWS_PER_IDLE && i < GPOINTER_TO_UINT (count); i++)
        {
          g_snprintf (text, sizeof text, "Row %u", i);
          g_ptr_array_add (batch, gtk_string_object_new (text));
        }
      g_idle_add_once (append_rows, batch);
    }

  return NULL;
}

static void
setup_row (GtkListItemFactory *factory, GtkListItem *item)
{
  gtk_list_item_set_child (item, gtk_inscription_new (NULL));
}

static void
bind_row (GtkListItemFactory *factory, GtkListItem *item)
{
  gtk_inscription_set_text (GTK_INSCRIPTION (gtk_list_item_get_child (item)),
                            gtk_string_object_get_string (gtk_list_item_get_item (item)));
}

static void
show_list (Scene *scene, gpointer model)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  GtkWidget *list;

  gtk_init ();
  g_signal_connect (factory, "setup", G_CALLBACK (setup_row), NULL);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_row), NULL);
  list = gtk_list_view_new (GTK_SELECTION_MODEL (gtk_no_selection_new (model)), factory);
  scene_show (scene,
              g_object_new (GTK_TYPE_WINDOW, "title", "Rows", "titlebar", gtk_header_bar_new (),
                            "default-width", 400, "default-height", 600, "child",
                            g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", list, NULL), NULL));

  for (int i = 0; i < 10; i++)
    scene_restart (scene);
}

static void
report_list (Bench *bench, Scene *scene, gpointer model)
{
  double longest = 0;

  while (g_list_model_get_n_items (model) < bench->size)
    g_main_context_iteration (NULL, TRUE);
  for (gint64 full = g_get_monotonic_time (); scene->last_frame < full;)
    g_main_context_iteration (NULL, TRUE);

  for (guint i = 0; i < scene->gaps->len; i++)
    longest = MAX (longest, g_array_index (scene->gaps, double, i));
  bench_report (bench, "longest gap", longest);
  bench_report (bench, "time to fill",
                (double) (scene->last_frame - scene->began) / G_TIME_SPAN_MILLISECOND);
  bench_report_series (bench, "gaps", scene->gaps);
}

static void
stream_weft (Bench *bench)
{
  WeftGtkListModel *model = weft_gtk_list_model_new (GTK_TYPE_STRING_OBJECT);
  g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_STRING, CHANNEL_CAPACITY);
  Rows rows = { bench->size, channel };
  static Scene scene;
  WeftFuture *job;

  show_list (&scene, model);
  job = weft_run_in_thread (send_rows, &rows, NULL);
  g_object_unref (weft_gtk_list_model_feed_channel (model, channel, scene.window));
  report_list (bench, &scene, model);
  bench_run_future (job);
}

static void
stream_idle (Bench *bench)
{
  static Scene scene;
  GThread *thread;

  idle_store = g_list_store_new (GTK_TYPE_STRING_OBJECT);
  show_list (&scene, idle_store);
  thread = g_thread_new ("rows", post_rows, GUINT_TO_POINTER (bench->size));
  report_list (bench, &scene, idle_store);
  g_thread_join (thread);
}

static const BenchRow rows[] = {
  { "gtk/gallery",
    "The gallery opens a folder of 2-megapixel JPEG files and scrolls for 3 s; the size counts "
    "files",
    { 20000 },
    { { "weft", run_gallery }, { "blocking", run_gallery, .data = "blocking" } },
    { { "first thumbnails", "ms", .limit = 200 },
      { "peak memory", "MiB", .limit = 300 },
      { "more frames missed", "%", .limit = 1 },
      { "missed when idle", "%" } },
    .repeats = 1,
    .display = TRUE },
  { "gtk/rows",
    "A thread streams rows into a GtkListView; the size counts rows",
    { 5000, 500000 },
    { { "weft", stream_weft }, { "g_idle_add", stream_idle } },
    { { "longest gap", "ms", .limit = 34 }, { "time to fill", "ms" } },
    .repeats = 1,
    .display = TRUE },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, rows, G_N_ELEMENTS (rows));
}
