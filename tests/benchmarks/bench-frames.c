/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The headline: frames and key presses in a real GTK window, while busy tasks compete with it. */

#include "bench.h"

#include <gtk/gtk.h>

#ifdef HAVE_XTEST
#include <X11/extensions/XTest.h>
#include <X11/keysym.h>
#define XTEST(func) func
#else
#define XTEST(func) NULL
#endif

#define WORK_USEC 50
#define SLOW_PAINT (40 * G_TIME_SPAN_MILLISECOND)
#define WARM_UP_FRAMES 10
#define WINDOW_SIZE 200

typedef void (*StartLoad) (guint n_tasks);

/* What is observed from @began to @deadline. The load stops itself, since it may starve timers. */
static struct
{
  GtkWidget *area;
  GTimeSpan paint_time;
  guint frames_to_skip;
  gint64 began;
  gint64 deadline;
  gint64 last_frame;
  GArray *gaps;
  guint work_done;
  guint running;
} scene;

static void
spin (GTimeSpan duration)
{
  gint64 end = g_get_monotonic_time () + duration;

  while (g_get_monotonic_time () < end)
    continue;
}

static gboolean
work_if_time_left (void)
{
  if (g_get_monotonic_time () >= scene.deadline)
    {
      scene.running--;
      return FALSE;
    }

  spin (WORK_USEC);
  scene.work_done++;
  return TRUE;
}

static gboolean
work_on_fiber (gpointer data, GError **error)
{
  while (work_if_time_left ())
    if (!weft_yield (error))
      return FALSE;

  return TRUE;
}

static void
load_weft (guint n_tasks)
{
  for (guint i = 0; i < n_tasks; i++)
    weft_spawn_detached (work_on_fiber, NULL, NULL);
}

static void
continue_gtask (GObject *source, GAsyncResult *result, gpointer priority)
{
  g_autoptr (GTask) task = NULL;

  if (result != NULL && !work_if_time_left ())
    return;

  task = g_task_new (NULL, NULL, continue_gtask, priority);
  g_task_set_priority (task, GPOINTER_TO_INT (priority));
  g_task_return_boolean (task, TRUE);
}

static void
load_gtask (guint n_tasks)
{
  for (guint i = 0; i < n_tasks; i++)
    continue_gtask (NULL, NULL, GINT_TO_POINTER (G_PRIORITY_DEFAULT));
}

static void
load_idle_gtask (guint n_tasks)
{
  for (guint i = 0; i < n_tasks; i++)
    continue_gtask (NULL, NULL, GINT_TO_POINTER (G_PRIORITY_DEFAULT_IDLE));
}

#ifdef HAVE_LIBDEX
static DexFuture *
work_on_dex_fiber (gpointer data)
{
  while (work_if_time_left ())
    bench_dex_yield ();

  return dex_future_new_true ();
}

static void
load_dex (guint n_tasks)
{
  for (guint i = 0; i < n_tasks; i++)
    dex_future_disown (dex_scheduler_spawn (NULL, 0, work_on_dex_fiber, NULL, NULL));
}
#endif

static void
add_gap (gint64 time)
{
  double gap = (double) (time - scene.last_frame) / G_TIME_SPAN_MILLISECOND;

  g_array_append_val (scene.gaps, gap);
  scene.last_frame = time;
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  gint64 now = g_get_monotonic_time ();

  if (scene.frames_to_skip > 0)
    scene.frames_to_skip--;

  if (now < scene.deadline)
    {
      add_gap (now);
      spin (scene.paint_time);
    }

  cairo_rectangle (cr, (double) (now / 10000 % width), height / 2.0, 20, 20);
  cairo_fill (cr);
}

static gboolean
animate (GtkWidget *area, GdkFrameClock *clock, gpointer data)
{
  gtk_widget_queue_draw (area);
  return G_SOURCE_CONTINUE;
}

static GtkWidget *
open_window (void)
{
  GtkWidget *window;

  gtk_init ();
  scene.area = gtk_drawing_area_new ();
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (scene.area), draw, NULL, NULL);
  gtk_widget_add_tick_callback (scene.area, animate, NULL, NULL);

  window = gtk_window_new ();
  gtk_window_set_default_size (GTK_WINDOW (window), WINDOW_SIZE, WINDOW_SIZE);
  gtk_window_set_child (GTK_WINDOW (window), scene.area);
  gtk_window_present (GTK_WINDOW (window));

  scene.gaps = g_array_new (FALSE, FALSE, sizeof (double));
  scene.frames_to_skip = WARM_UP_FRAMES;
  bench_iterate (&scene.frames_to_skip);

  return window;
}

static void
begin_scene (Bench *bench, GTimeSpan duration)
{
  scene.began = scene.last_frame = g_get_monotonic_time ();
  scene.deadline = scene.began + (bench->quick ? duration / 6 : duration);
}

static void
run_load (Bench *bench)
{
  scene.running = bench->size;
  ((StartLoad) bench->data) (bench->size);
  bench_iterate (&scene.running);
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

/* The least value that 99% do not exceed. Sorts @values. */
static double
p99 (GArray *values)
{
  g_assert_cmpuint (values->len, >, 0);
  g_array_sort (values, compare_doubles);
  return g_array_index (values, double, (values->len * 99 + 99) / 100 - 1);
}

/* The ceiling is a thread that does nothing but the work. */
static void
report_work (Bench *bench)
{
  bench_report (bench, "work",
                100.0 * scene.work_done * WORK_USEC / (double) (scene.deadline - scene.began));
}

static void
count_frames (Bench *bench)
{
  const GTimeSpan duration = 3 * G_TIME_SPAN_SECOND;

  open_window ();
  begin_scene (bench, duration);
  run_load (bench);

  report_work (bench);
  bench_report (bench, "frames",
                (double) scene.gaps->len * duration / (double) (scene.deadline - scene.began));
  add_gap (scene.deadline);
  bench_report_series (bench, "gaps", scene.gaps);
  bench_report (bench, "p99 gap", p99 (scene.gaps));
}

static void
paint_slowly (Bench *bench)
{
  open_window ();
  scene.paint_time = SLOW_PAINT;
  begin_scene (bench, 3 * G_TIME_SPAN_SECOND / 2);
  run_load (bench);

  report_work (bench);
  bench_report (bench, "frames", scene.gaps->len);
}

#ifdef HAVE_XTEST
#define MAX_PRESSES 1024

/* A thread presses a key through the X server. It waits for each press to arrive, since GTK makes a
 * round trip to the server for each, and would otherwise fall behind a typist this fast. */
typedef struct
{
  GRand *rand;
  gint64 pressed[MAX_PRESSES];
  guint n_pressed; /* (atomic) */
  int finished;    /* (atomic) */
  GAsyncQueue *arrivals;
  GArray *to_handler;
  GArray *to_frame;
} Typist;

static gpointer
press_keys (gpointer data)
{
  Typist *typist = data;
  Display *display = XOpenDisplay (NULL);
  guint key = XKeysymToKeycode (display, XK_a);

  /* Without a window manager, the window is in the corner and the focus follows the pointer. */
  XTestFakeMotionEvent (display, 0, WINDOW_SIZE / 2, WINDOW_SIZE / 2, 0);
  for (guint i = 0; i < MAX_PRESSES && g_get_monotonic_time () < scene.deadline; i++)
    {
      typist->pressed[i] = g_get_monotonic_time ();
      g_atomic_int_inc (&typist->n_pressed);
      XTestFakeKeyEvent (display, key, True, 0);
      XTestFakeKeyEvent (display, key, False, 0);
      XFlush (display);
      g_async_queue_pop (typist->arrivals);
      g_usleep (g_rand_int_range (typist->rand, 3000, 11000));
    }

  XCloseDisplay (display);
  g_atomic_int_set (&typist->finished, TRUE);
  return NULL;
}

static void
add_latency (Typist *typist, GArray *latencies)
{
  double latency;

  g_assert_cmpuint (latencies->len, <, g_atomic_int_get (&typist->n_pressed));
  latency = (double) (g_get_monotonic_time () - typist->pressed[latencies->len]) / 1000;
  g_array_append_val (latencies, latency);
}

static gboolean
on_key_pressed (Typist *typist)
{
  add_latency (typist, typist->to_handler);
  g_async_queue_push (typist->arrivals, typist);
  return GDK_EVENT_STOP;
}

static void
on_after_paint (Typist *typist)
{
  while (typist->to_frame->len < typist->to_handler->len)
    add_latency (typist, typist->to_frame);
}

static void
type_during_scene (Typist *typist, Bench *bench, gboolean loaded)
{
  GThread *thread;

  typist->n_pressed = 0;
  typist->finished = FALSE;
  g_array_set_size (typist->to_handler, 0);
  g_array_set_size (typist->to_frame, 0);

  begin_scene (bench, 2 * G_TIME_SPAN_SECOND);
  thread = g_thread_new ("typist", press_keys, typist);
  if (loaded)
    run_load (bench);
  while (!g_atomic_int_get (&typist->finished))
    g_main_context_iteration (NULL, TRUE);

  g_thread_join (thread);
  while (typist->to_frame->len < typist->n_pressed)
    g_main_context_iteration (NULL, TRUE);
}

static void
measure_input (Bench *bench)
{
  GtkWidget *window = (XInitThreads (), open_window ());
  GtkEventController *keys = gtk_event_controller_key_new ();
  g_autoptr (GArray) to_handler = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GArray) to_frame = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GAsyncQueue) arrivals = g_async_queue_new ();
  Typist typist = { bench->rand, .arrivals = arrivals, .to_handler = to_handler,
                    .to_frame = to_frame };
  double idle_handler, idle_frame;

  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key_pressed), &typist);
  gtk_widget_add_controller (window, keys);
  g_signal_connect_swapped (gtk_widget_get_frame_clock (window), "after-paint",
                            G_CALLBACK (on_after_paint), &typist);

  type_during_scene (&typist, bench, FALSE);
  idle_handler = p99 (to_handler);
  idle_frame = p99 (to_frame);

  type_during_scene (&typist, bench, TRUE);
  bench_report (bench, "to handler", p99 (to_handler) - idle_handler);
  bench_report (bench, "to frame", p99 (to_frame) - idle_frame);
}

static gboolean
spin_to_deadline (gpointer data, GError **error)
{
  spin (scene.deadline - g_get_monotonic_time ());
  return TRUE;
}

static void
load_weft_and_threads (guint n_tasks)
{
  for (guint i = 0; i < 2; i++)
    g_object_unref (
        weft_run_in_executor (weft_thread_pool_get_cpu (), spin_to_deadline, NULL, NULL));
  load_weft (n_tasks);
}
#endif

static const BenchRow rows[] = {
  { "frames/c",
    "A window animates for 3 s (180 frames) while so many tasks each work 50 µs and yield",
    { 1000, 10000 },
    { { "weft", count_frames, .data = load_weft },
      { "GTask", count_frames, .data = load_gtask },
      { "GTask-idle", count_frames, .data = load_idle_gtask },
      { "libdex", BENCH_DEX (count_frames), .data = BENCH_DEX (load_dex) } },
    { { "frames", "", TRUE, 178 }, { "p99 gap", "ms", FALSE, 19 }, { "work", "%", TRUE, 90 } },
    .repeats = 1,
    .display = TRUE },
  { "frames/slow-painter",
    "The same load for 1.5 s, while each frame takes 40 ms to draw",
    { 1000 },
    { { "weft", paint_slowly, .data = load_weft },
      { "GTask-idle", paint_slowly, .data = load_idle_gtask },
      { "libdex", BENCH_DEX (paint_slowly), .data = BENCH_DEX (load_dex) } },
    { { "work", "%", TRUE, 7 }, { "frames", "", TRUE } },
    .repeats = 1,
    .display = TRUE },
  { "frames/input",
    "What the same load adds to the p99 delay of a key press; weft-threads adds two jobs in the "
    "CPU pool",
    { 1000 },
    { { "weft", XTEST (measure_input), .data = load_weft },
      { "weft-threads", XTEST (measure_input), .data = XTEST (load_weft_and_threads) },
      { "GTask-idle", XTEST (measure_input), .data = load_idle_gtask },
      { "libdex", XTEST (BENCH_DEX (measure_input)), .data = BENCH_DEX (load_dex) } },
    { { "to handler", "ms", FALSE, 3 }, { "to frame", "ms", FALSE, 3 } },
    .repeats = 1,
    .display = TRUE },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, rows, G_N_ELEMENTS (rows));
}
