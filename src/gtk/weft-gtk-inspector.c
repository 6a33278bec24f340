/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-gtk-plot-private.h"

/**
 * WeftGtkInspector:
 *
 * A window that shows the live tree of the tasks on GTK's thread, lets the user
 * cancel one, and plots frame gaps and the loop's load.
 *
 * It turns on [method@Weft.Loop.set_timing] while it is shown. It runs no task
 * of its own, and costs nothing once it is closed.
 */

#define REFRESH_INTERVAL_MS 250
#define REST_PER_REFRESH 20 /* so that a huge tree takes at most a twentieth of the time */
#define INDENT 16
#define MAX_INDENTS 16

typedef enum
{
  COLUMN_NAME,
  COLUMN_STATE,
  COLUMN_WAIT,
  COLUMN_RUN_TIME,
  COLUMN_LONGEST_STEP,
  COLUMN_SITE,
  N_COLUMNS,
} Column;

struct _WeftGtkInspector
{
  GtkWindow parent_instance;

  GtkColumnView *view;
  GtkSingleSelection *selection;
  GListStore *tasks;
  WeftGtkPlot *plot;
  GtkLabel *summary;

  GHashTable *depths; /* of the tasks in the list */
  GHashTable *cells;  /* each GtkListItem that is bound → its Column */
  gboolean was_timing;
  guint timeout;
};

G_DEFINE_FINAL_TYPE (WeftGtkInspector, weft_gtk_inspector, GTK_TYPE_WINDOW)

static G_DEFINE_QUARK (weft - gtk - column, column)

    static WeftGtkInspector *shown_inspector;

static const char *
describe_state (WeftTask *task)
{
  static const char *const states[] = {
    [WEFT_TASK_STATE_NEW] = NC_ ("task state", "New"),
    [WEFT_TASK_STATE_READY] = NC_ ("task state", "Ready"),
    [WEFT_TASK_STATE_RUNNING] = NC_ ("task state", "Running"),
    [WEFT_TASK_STATE_WAITING] = NC_ ("task state", "Waiting"),
    [WEFT_TASK_STATE_DONE] = NC_ ("task state", "Done"),
  };

  if (weft_future_is_cancelling (WEFT_FUTURE (task)))
    return C_ ("task state", "Cancelling");

  return g_dpgettext2 (GETTEXT_PACKAGE, "task state", states[weft_task_get_state (task)]);
}

static char *
describe (WeftTask *task, Column column)
{
  switch (column)
    {
    case COLUMN_NAME:
      return g_strdup (weft_task_get_name (task));
    case COLUMN_STATE:
      return g_strdup (describe_state (task));
    case COLUMN_WAIT:
      return weft_task_describe_wait (task);
    case COLUMN_RUN_TIME:
      return g_strdup_printf (_ ("%.1f ms"), (double) weft_task_get_run_time (task) / 1000);
    case COLUMN_LONGEST_STEP:
      return g_strdup_printf (_ ("%.1f ms"), (double) weft_task_get_longest_step (task) / 1000);
    default:
      return g_strdup (weft_task_get_spawn_site (task));
    }
}

static void
update_cell (gpointer cell, gpointer column, gpointer data)
{
  WeftGtkInspector *self = data;
  WeftTask *task = gtk_list_item_get_item (cell);
  GtkWidget *label = gtk_list_item_get_child (cell);
  g_autofree char *raw = describe (task, GPOINTER_TO_INT (column));
  g_autofree char *text = g_utf8_make_valid (raw != NULL ? raw : "", -1);
  int depth = GPOINTER_TO_INT (g_hash_table_lookup (self->depths, task));

  if (GPOINTER_TO_INT (column) == COLUMN_NAME)
    gtk_widget_set_margin_start (label, INDENT * MIN (depth, MAX_INDENTS));
  if (!g_str_equal (text, gtk_label_get_text (GTK_LABEL (label))))
    gtk_label_set_text (GTK_LABEL (label), text);
}

static void
setup_cell (GtkListItemFactory *factory, GtkListItem *cell)
{
  Column column = GPOINTER_TO_INT (g_object_get_qdata (G_OBJECT (factory), column_quark ()));
  gboolean is_time = column == COLUMN_RUN_TIME || column == COLUMN_LONGEST_STEP;

  gtk_list_item_set_child (
      cell, g_object_new (
                GTK_TYPE_LABEL, "xalign", is_time ? 1. : 0., "single-line-mode", TRUE, "ellipsize",
                column == COLUMN_SITE ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_END, NULL));
}

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *cell, WeftGtkInspector *self)
{
  gpointer column = g_object_get_qdata (G_OBJECT (factory), column_quark ());

  g_hash_table_insert (self->cells, cell, column);
  update_cell (cell, column, self);
}

static void
unbind_cell (GtkListItemFactory *factory, GtkListItem *cell, WeftGtkInspector *self)
{
  g_hash_table_remove (self->cells, cell);
}

static void
add_column (WeftGtkInspector *self, Column id, const char *title, int width)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) column = gtk_column_view_column_new (title, factory);

  g_object_set_qdata (G_OBJECT (factory), column_quark (), GINT_TO_POINTER (id));
  g_signal_connect (factory, "setup", G_CALLBACK (setup_cell), NULL);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), self);
  g_signal_connect (factory, "unbind", G_CALLBACK (unbind_cell), self);
  gtk_column_view_column_set_resizable (column, TRUE);
  gtk_column_view_column_set_fixed_width (column, width);
  gtk_column_view_column_set_expand (column, id == COLUMN_NAME || id == COLUMN_SITE);
  gtk_column_view_append_column (self->view, column);
}

/* Appends @root and those below it that have no depth yet. Without recursion: chains can be long. */
static void
add_branch (WeftGtkInspector *self, GPtrArray *rows, WeftTask *root, GHashTable *children)
{
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();

  if (g_hash_table_contains (self->depths, root))
    return;

  g_hash_table_insert (self->depths, root, GINT_TO_POINTER (0));
  g_ptr_array_add (stack, root);
  while (stack->len > 0)
    {
      WeftTask *task = g_ptr_array_steal_index (stack, stack->len - 1);
      int depth = GPOINTER_TO_INT (g_hash_table_lookup (self->depths, task));
      GPtrArray *below = g_hash_table_lookup (children, task);

      g_ptr_array_add (rows, task);
      for (guint i = below != NULL ? below->len : 0; i-- > 0;)
        if (!g_hash_table_contains (self->depths, below->pdata[i]))
          {
            g_hash_table_insert (self->depths, below->pdata[i], GINT_TO_POINTER (depth + 1));
            g_ptr_array_add (stack, below->pdata[i]);
          }
    }
}

/* Puts each task after its parent, and fills in the depths. */
static GPtrArray *
arrange (WeftGtkInspector *self, GPtrArray *tasks)
{
  g_autoptr (GHashTable) children =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  GPtrArray *rows = g_ptr_array_sized_new (tasks->len);
  GPtrArray *roots;

  for (guint i = 0; i < tasks->len; i++)
    {
      WeftTask *parent = weft_task_get_parent (tasks->pdata[i]);

      if (!g_hash_table_contains (children, parent))
        g_hash_table_insert (children, parent, g_ptr_array_new ());
      g_ptr_array_add (g_hash_table_lookup (children, parent), tasks->pdata[i]);
    }

  g_hash_table_remove_all (self->depths);
  roots = g_hash_table_lookup (children, NULL);
  for (guint i = 0; roots != NULL && i < roots->len; i++)
    add_branch (self, rows, roots->pdata[i], children);

  /* What is left waits in a ring, or has its parent on another loop. */
  for (guint i = 0; i < tasks->len && rows->len < tasks->len; i++)
    add_branch (self, rows, tasks->pdata[i], children);

  return rows;
}

static gboolean
row_is (WeftGtkInspector *self, guint position, gpointer task)
{
  g_autoptr (GObject) row = g_list_model_get_item (G_LIST_MODEL (self->tasks), position);

  return row == task;
}

/* Replaces only the stretch that differs, so that the view keeps its place and its selection. */
static void
show_rows (WeftGtkInspector *self, GPtrArray *rows)
{
  guint old_end = g_list_model_get_n_items (G_LIST_MODEL (self->tasks));
  guint new_end = rows->len;
  guint start = 0;

  while (start < MIN (old_end, new_end) && row_is (self, start, rows->pdata[start]))
    start++;
  for (; start < MIN (old_end, new_end) && row_is (self, old_end - 1, rows->pdata[new_end - 1]);
       new_end--)
    old_end--;

  if (old_end > start || new_end > start)
    g_list_store_splice (self->tasks, start, old_end - start,
                         new_end > start ? &rows->pdata[start] : NULL, new_end - start);
}

static void
update_summary (WeftGtkInspector *self, guint n_tasks)
{
  g_autofree char *text = NULL;
  GTimeSpan gap;
  double load;

  weft_gtk_plot_summarize (self->plot, &gap, &load);
  text = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%u task · longest frame gap %.0f ms · loop load %.0f%%",
                   "%u tasks · longest frame gap %.0f ms · loop load %.0f%%", n_tasks),
      n_tasks, (double) gap / 1000, 100 * load);
  gtk_label_set_text (self->summary, text);
}

static gboolean
refresh (gpointer data)
{
  WeftGtkInspector *self = data;
  gint64 start = g_get_monotonic_time ();
  g_autoptr (GPtrArray) tasks = weft_loop_list_tasks (weft_loop_get_current ());
  g_autoptr (GPtrArray) rows = arrange (self, tasks);
  gint64 rest;

  show_rows (self, rows);
  g_hash_table_foreach (self->cells, update_cell, self);
  update_summary (self, rows->len);

  rest = REST_PER_REFRESH * (g_get_monotonic_time () - start) / G_TIME_SPAN_MILLISECOND;
  self->timeout =
      g_timeout_add (CLAMP (rest, REFRESH_INTERVAL_MS, 20 * REFRESH_INTERVAL_MS), refresh, self);

  return G_SOURCE_REMOVE;
}

static void
on_selected (WeftGtkInspector *self)
{
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "inspector.cancel",
                                 gtk_single_selection_get_selected_item (self->selection) != NULL);
}

static void
cancel_selected (GtkWidget *widget, const char *action, GVariant *parameter)
{
  weft_future_cancel (
      gtk_single_selection_get_selected_item (WEFT_GTK_INSPECTOR (widget)->selection));
}

static void
copy_dump (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autofree char *dump = weft_loop_dump_tasks (weft_loop_get_current ());
  g_autofree char *text = g_utf8_make_valid (dump, -1);

  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
}

static void
weft_gtk_inspector_map (GtkWidget *widget)
{
  WeftGtkInspector *self = WEFT_GTK_INSPECTOR (widget);

  self->was_timing = weft_loop_get_timing (weft_loop_get_current ());
  weft_loop_set_timing (weft_loop_get_current (), TRUE);
  shown_inspector = self;
  refresh (self);

  GTK_WIDGET_CLASS (weft_gtk_inspector_parent_class)->map (widget);
}

static void
weft_gtk_inspector_unmap (GtkWidget *widget)
{
  WeftGtkInspector *self = WEFT_GTK_INSPECTOR (widget);

  weft_loop_set_timing (weft_loop_get_current (), self->was_timing);
  g_clear_handle_id (&self->timeout, g_source_remove);
  g_list_store_remove_all (self->tasks);
  if (shown_inspector == self)
    shown_inspector = NULL;

  GTK_WIDGET_CLASS (weft_gtk_inspector_parent_class)->unmap (widget);
}

static void
weft_gtk_inspector_finalize (GObject *object)
{
  WeftGtkInspector *self = WEFT_GTK_INSPECTOR (object);

  g_hash_table_unref (self->depths);
  g_hash_table_unref (self->cells);

  G_OBJECT_CLASS (weft_gtk_inspector_parent_class)->finalize (object);
}

static void
weft_gtk_inspector_class_init (WeftGtkInspectorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = weft_gtk_inspector_finalize;
  widget_class->map = weft_gtk_inspector_map;
  widget_class->unmap = weft_gtk_inspector_unmap;

  gtk_widget_class_install_action (widget_class, "inspector.cancel", NULL, cancel_selected);
  gtk_widget_class_install_action (widget_class, "inspector.copy", NULL, copy_dump);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Delete, 0, "inspector.cancel", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "inspector.copy",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);

  g_type_ensure (WEFT_GTK_TYPE_PLOT);
  g_type_ensure (WEFT_TYPE_TASK);
  gtk_widget_class_set_template_from_resource (widget_class, WEFT_GTK_RESOURCES "inspector.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftGtkInspector, view);
  gtk_widget_class_bind_template_child (widget_class, WeftGtkInspector, selection);
  gtk_widget_class_bind_template_child (widget_class, WeftGtkInspector, tasks);
  gtk_widget_class_bind_template_child (widget_class, WeftGtkInspector, plot);
  gtk_widget_class_bind_template_child (widget_class, WeftGtkInspector, summary);
  gtk_widget_class_bind_template_callback (widget_class, on_selected);
}

static void
weft_gtk_inspector_init (WeftGtkInspector *self)
{
  self->depths = g_hash_table_new (NULL, NULL);
  self->cells = g_hash_table_new (NULL, NULL);
  gtk_widget_init_template (GTK_WIDGET (self));

  add_column (self, COLUMN_NAME, _ ("Task"), 180);
  add_column (self, COLUMN_STATE, _ ("State"), 90);
  add_column (self, COLUMN_WAIT, _ ("Awaits"), 170);
  add_column (self, COLUMN_RUN_TIME, _ ("Run Time"), 90);
  add_column (self, COLUMN_LONGEST_STEP, _ ("Longest Step"), 115);
  add_column (self, COLUMN_SITE, _ ("Spawned At"), 170);
  on_selected (self);
}

/**
 * weft_gtk_show_inspector:
 * @window: (nullable): a window of the program; the inspector closes with it
 *
 * Opens the inspector, or raises the one that is open. It stays usable while a
 * modal dialog is shown, and does not keep an application running. GTK's thread.
 *
 * Returns: (transfer none): the inspector
 */
WeftGtkInspector *
weft_gtk_show_inspector (GtkWindow *window)
{
  WeftGtkInspector *self = shown_inspector;

  g_return_val_if_fail (window == NULL || GTK_IS_WINDOW (window), NULL);

  if (self == NULL)
    {
      /* A modal dialog holds only the windows of its own group. */
      g_autoptr (GtkWindowGroup) group = gtk_window_group_new ();

      self = g_object_new (WEFT_GTK_TYPE_INSPECTOR, NULL);
      gtk_window_group_add_window (group, GTK_WINDOW (self));
      if (window != NULL)
        g_signal_connect_object (window, "unrealize", G_CALLBACK (gtk_window_destroy), self,
                                 G_CONNECT_SWAPPED);
    }

  gtk_window_present (GTK_WINDOW (self));

  return self;
}
