/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-gtk-plot-private.h"

#define SAMPLE_LENGTH (100 * G_TIME_SPAN_MILLISECOND)
#define N_SAMPLES 150
#define SPAN (N_SAMPLES * SAMPLE_LENGTH)
#define TALLEST_GAP (100 * G_TIME_SPAN_MILLISECOND)
#define LATE_GAP (25 * G_TIME_SPAN_MILLISECOND)
#define AXIS_WIDTH 52
#define INSET 8

typedef struct
{
  gint64 start;
  gint64 end;
  GTimeSpan longest_gap;
  GTimeSpan busy;
} Sample;

struct _WeftGtkPlot
{
  GtkDrawingArea parent_instance;

  Sample samples[N_SAMPLES]; /* a ring; those not yet taken are zero */
  guint next;
  Sample current;
  GTimeSpan busy_before;
  guint tick;
};

G_DEFINE_FINAL_TYPE (WeftGtkPlot, weft_gtk_plot, GTK_TYPE_DRAWING_AREA)

static const GdkRGBA on_time = { 0.18f, 0.76f, 0.49f, 1 };
static const GdkRGBA late = { 0.88f, 0.11f, 0.14f, 1 };
static const GdkRGBA load_color = { 0.21f, 0.52f, 0.89f, 1 };

/* Counted back from the newest. NULL if there is none, or it has scrolled off the plot. */
static const Sample *
get_sample (WeftGtkPlot *self, guint age)
{
  const Sample *sample = &self->samples[(self->next + 2 * N_SAMPLES - 1 - age) % N_SAMPLES];

  return age < N_SAMPLES && sample->end != 0 && sample->end > self->current.start - SPAN ? sample
                                                                                         : NULL;
}

static void
begin_sample (WeftGtkPlot *self, gint64 now)
{
  self->current = (Sample){ .start = now, .end = now };
  self->busy_before = weft_loop_get_busy_time (weft_loop_get_current ());
}

/* Every window is drawn by one thread, so whatever holds up the program's frames holds up these.
 * The frame clock's own time is smoothed, and would hide that. */
static gboolean
on_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  WeftGtkPlot *self = WEFT_GTK_PLOT (widget);
  gint64 now = g_get_monotonic_time ();

  if (self->current.start == 0)
    begin_sample (self, now);

  self->current.longest_gap = MAX (self->current.longest_gap, now - self->current.end);
  self->current.end = now;
  if (now - self->current.start >= SAMPLE_LENGTH)
    {
      self->current.busy = weft_loop_get_busy_time (weft_loop_get_current ()) - self->busy_before;
      self->samples[self->next] = self->current;
      self->next = (self->next + 1) % N_SAMPLES;
      begin_sample (self, now);
      gtk_widget_queue_draw (widget);
    }

  return G_SOURCE_CONTINUE;
}

static void
draw_axes (GtkWidget *widget, cairo_t *cr, int width, int height)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, NULL);
  GdkRGBA color;

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &color);
  for (int percent = 0; percent <= 100; percent += 50)
    {
      g_autofree char *gap =
          g_strdup_printf (_ ("%d ms"), (int) (TALLEST_GAP / 1000 * percent / 100));
      /* xgettext:c-format */
      g_autofree char *load = g_strdup_printf (_ ("%d%%"), percent);
      int y = height - height * percent / 100;
      int text_width, text_height;

      cairo_set_source_rgba (cr, color.red, color.green, color.blue, 0.15);
      cairo_rectangle (cr, 0, y, width, 1);
      cairo_fill (cr);

      cairo_set_source_rgba (cr, color.red, color.green, color.blue, 0.7);
      pango_layout_set_text (layout, gap, -1);
      pango_layout_get_pixel_size (layout, &text_width, &text_height);
      cairo_move_to (cr, -text_width - 6, y - text_height / 2.);
      pango_cairo_show_layout (cr, layout);

      gdk_cairo_set_source_rgba (cr, &load_color);
      pango_layout_set_text (layout, load, -1);
      cairo_move_to (cr, width + 6, y - text_height / 2.);
      pango_cairo_show_layout (cr, layout);
    }
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  WeftGtkPlot *self = WEFT_GTK_PLOT (area);
  const Sample *sample;
  double scale;

  width = MAX (width - 2 * AXIS_WIDTH, 1);
  height = MAX (height - 2 * INSET, 1);
  scale = (double) width / SPAN;
  cairo_translate (cr, AXIS_WIDTH, INSET);
  draw_axes (GTK_WIDGET (area), cr, width, height);

  cairo_new_path (cr);
  cairo_rectangle (cr, 0, -INSET, width, height + 2 * INSET);
  cairo_clip (cr);
  cairo_translate (cr, width, height);

  for (guint age = 0; (sample = get_sample (self, age)) != NULL; age++)
    {
      gdk_cairo_set_source_rgba (cr, sample->longest_gap > LATE_GAP ? &late : &on_time);
      cairo_rectangle (cr, scale * (double) (sample->start - self->current.start), 0,
                       MAX (scale * (double) (sample->end - sample->start) - 1, 1),
                       -height * MIN ((double) sample->longest_gap / TALLEST_GAP, 1));
      cairo_fill (cr);
    }

  for (guint age = 0; (sample = get_sample (self, age)) != NULL; age++)
    cairo_line_to (cr, scale * (double) (sample->end - self->current.start),
                   -height *
                       MIN ((double) sample->busy / (double) (sample->end - sample->start), 1));
  gdk_cairo_set_source_rgba (cr, &load_color);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  cairo_stroke (cr);
}

static void
weft_gtk_plot_map (GtkWidget *widget)
{
  WeftGtkPlot *self = WEFT_GTK_PLOT (widget);

  GTK_WIDGET_CLASS (weft_gtk_plot_parent_class)->map (widget);
  self->current = (Sample){ 0 };
  self->tick = gtk_widget_add_tick_callback (widget, on_tick, NULL, NULL);
}

static void
weft_gtk_plot_unmap (GtkWidget *widget)
{
  gtk_widget_remove_tick_callback (widget, WEFT_GTK_PLOT (widget)->tick);
  GTK_WIDGET_CLASS (weft_gtk_plot_parent_class)->unmap (widget);
}

static void
weft_gtk_plot_class_init (WeftGtkPlotClass *klass)
{
  GTK_WIDGET_CLASS (klass)->map = weft_gtk_plot_map;
  GTK_WIDGET_CLASS (klass)->unmap = weft_gtk_plot_unmap;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
weft_gtk_plot_init (WeftGtkPlot *self)
{
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);
}

void
weft_gtk_plot_summarize (WeftGtkPlot *self, GTimeSpan *longest_gap, double *load)
{
  GTimeSpan busy = 0, length = 0;
  const Sample *sample;

  *longest_gap = 0;
  for (guint age = 0; (sample = get_sample (self, age)) != NULL; age++)
    {
      *longest_gap = MAX (*longest_gap, sample->longest_gap);
      if (length < G_TIME_SPAN_SECOND)
        {
          busy += sample->busy;
          length += sample->end - sample->start;
        }
    }

  *load = MIN ((double) busy / (double) MAX (length, 1), 1);
}
