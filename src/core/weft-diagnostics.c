/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Seeing what a loop's tasks are doing. */

#include "weft-error-private.h"
#include "weft-task-private.h"

#ifdef HAVE_SYSPROF
#include <sysprof-capture.h>
#endif

#define DEFAULT_SLOW_STEP (16 * G_TIME_SPAN_MILLISECOND)
#define DUMP_INTERVAL (2 * G_TIME_SPAN_SECOND)
#define MAX_INDENT 64

enum
{
  DEBUG_TIMING = 1 << 0,
  DEBUG_SLOW = 1 << 1,
  DEBUG_DUMP = 1 << 2,
};

typedef struct
{
  WeftTask *task;
  int depth;
} DumpEntry;

static gboolean
profiler_is_listening (void)
{
#ifdef HAVE_SYSPROF
  /* Asking the collector would set it up; this is how the profiler offers itself. */
  return g_getenv ("SYSPROF_CONTROL_FD") != NULL;
#else
  return FALSE;
#endif
}

static gboolean
print_dump (gpointer loop)
{
  g_autofree char *dump = NULL;

  if (weft_loop_is_closed (loop))
    return G_SOURCE_REMOVE;

  dump = weft_loop_dump_tasks (loop);
  g_printerr ("%s", dump);

  return G_SOURCE_CONTINUE;
}

void
weft_loop_init_diagnostics (WeftLoop *self)
{
  static const GDebugKey keys[] = { { "timing", DEBUG_TIMING },
                                    { "slow", DEBUG_SLOW },
                                    { "dump", DEBUG_DUMP } };
  guint flags = g_parse_debug_string (g_getenv ("WEFT_DEBUG"), keys, G_N_ELEMENTS (keys));

  self->timing = flags != 0 || profiler_is_listening ();
  if (flags & DEBUG_SLOW)
    self->slow_step = DEFAULT_SLOW_STEP;

  if (flags & DEBUG_DUMP)
    {
      g_autoptr (GSource) source = g_timeout_source_new (DUMP_INTERVAL / G_TIME_SPAN_MILLISECOND);

      g_source_set_callback (source, print_dump, g_object_ref (self), g_object_unref);
      g_source_attach (source, self->context);
    }
}

WeftStep
weft_task_step_timed (WeftTask *self, const GValue *value, const GError *error)
{
  gint64 start = g_get_monotonic_time ();
  WeftStep step = self->step (value, error, self->data);
  GTimeSpan length = g_get_monotonic_time () - start;
  WeftTaskExtra *extra = weft_task_ensure_extra (self);

  extra->run_time += length;
  extra->longest_step = MAX (extra->longest_step, length);

#ifdef HAVE_SYSPROF
  sysprof_collector_mark (start * 1000, length * 1000, "Weft", weft_task_get_name (self),
                          weft_task_get_spawn_site (self));
#endif

  /* A step that ran a nested main loop, which resets the slice, blocked nothing. */
  if (self->loop->slow_step > 0 && length >= self->loop->slow_step && self->loop->last_run < start)
    {
      g_autofree char *name = weft_future_describe (WEFT_FUTURE (self));

      g_warning ("A step of %s blocked the loop for %.1f ms", name, (double) length / 1000);
    }

  return step;
}

/**
 * weft_loop_get_timing:
 * @self: a loop
 *
 * Tells whether the loop times the steps of its tasks. The loop's thread.
 *
 * Returns: whether it does
 */
gboolean
weft_loop_get_timing (WeftLoop *self)
{
  g_return_val_if_fail (WEFT_IS_LOOP (self), FALSE);

  return self->timing;
}

/**
 * weft_loop_set_timing:
 * @self: a loop
 * @timing: whether to time steps
 *
 * Has the loop record each task's run time and longest step, at the cost of two
 * clock readings a step. The loop's thread.
 */
void
weft_loop_set_timing (WeftLoop *self, gboolean timing)
{
  g_return_if_fail (WEFT_IS_LOOP (self));

  self->timing = timing;
}

/**
 * weft_loop_set_slow_step:
 * @self: a loop
 * @threshold: a time in microseconds, or 0 for no warnings
 *
 * Has the loop log a warning that names each task whose step takes @threshold
 * or longer. A threshold turns timing on. The loop's thread.
 */
void
weft_loop_set_slow_step (WeftLoop *self, GTimeSpan threshold)
{
  g_return_if_fail (WEFT_IS_LOOP (self));
  g_return_if_fail (threshold >= 0);

  self->slow_step = threshold;
  self->timing |= threshold > 0;
}

/**
 * weft_loop_list_tasks:
 * @self: a loop
 *
 * Lists the tasks that have started and not ended, oldest first. The loop's thread.
 *
 * Returns: (transfer container) (element-type WeftTask): the tasks
 */
GPtrArray *
weft_loop_list_tasks (WeftLoop *self)
{
  GPtrArray *tasks;

  g_return_val_if_fail (WEFT_IS_LOOP (self), NULL);

  weft_loop_collect_tasks (self);
  tasks = g_ptr_array_new_with_free_func (g_object_unref);

  g_mutex_lock (&self->lock);
  weft_list_foreach (link, &self->active)
    if (WEFT_IS_TASK (weft_future_from_link (link)))
      g_ptr_array_add (tasks, g_object_ref (weft_future_from_link (link)));
  g_mutex_unlock (&self->lock);

  return tasks;
}

static void
dump_task (GString *dump, WeftTask *task, int depth)
{
  static const char *const states[] = { "new", "ready", "running", "waiting", "done" };
  g_autofree char *name = weft_future_describe (WEFT_FUTURE (task));
  g_autofree char *wait = weft_task_describe_wait (task);

  g_string_append_printf (dump, "%*s%s: %s", 2 * MIN (depth, MAX_INDENT), "", name,
                          states[task->state]);
  if (wait != NULL)
    g_string_append_printf (dump, " for %s", wait);
  if (weft_future_is_cancelling (WEFT_FUTURE (task)))
    g_string_append (dump, ", cancelling");
  if (task->loop->timing)
    g_string_append_printf (dump, ", ran %.1f ms, longest step %.1f ms",
                            (double) weft_task_get_run_time (task) / 1000,
                            (double) weft_task_get_longest_step (task) / 1000);
  g_string_append_c (dump, '\n');
}

/* Prints @root and those below it that are still in @children, a map from parent to list. */
static void
dump_tree (GString *dump, WeftTask *root, GHashTable *children, GHashTable *left)
{
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (DumpEntry));
  DumpEntry entry = { root, 0 };

  g_array_append_val (stack, entry);
  while (stack->len > 0)
    {
      entry = g_array_index (stack, DumpEntry, stack->len - 1);
      g_array_set_size (stack, stack->len - 1);
      if (!g_hash_table_remove (left, entry.task))
        continue;

      dump_task (dump, entry.task, entry.depth);
      for (GSList *child = g_hash_table_lookup (children, entry.task); child != NULL;
           child = child->next)
        g_array_append_vals (stack, &(DumpEntry){ child->data, entry.depth + 1 }, 1);
    }
}

/**
 * weft_loop_dump_tasks:
 * @self: a loop
 *
 * Describes the loop's tasks as an indented tree, a line each: name, spawn
 * site, state, what it awaits and, with timing on, its run time and longest
 * step. The loop's thread.
 *
 * Returns: (transfer full): the text
 */
char *
weft_loop_dump_tasks (WeftLoop *self)
{
  g_autoptr (GHashTable) children = NULL;
  g_autoptr (GHashTable) left = NULL;
  g_autoptr (GPtrArray) tasks = NULL;
  GString *dump;

  g_return_val_if_fail (WEFT_IS_LOOP (self), NULL);

  tasks = weft_loop_list_tasks (self);
  children = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_slist_free);
  left = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < tasks->len; i++)
    {
      WeftTask *parent = weft_task_get_parent (tasks->pdata[i]);
      GSList *siblings = g_hash_table_lookup (children, parent);

      g_hash_table_steal (children, parent);
      g_hash_table_insert (children, parent, g_slist_prepend (siblings, tasks->pdata[i]));
      g_hash_table_add (left, tasks->pdata[i]);
    }

  dump = g_string_new (NULL);
  for (guint i = 0; i < tasks->len; i++)
    if (weft_task_get_parent (tasks->pdata[i]) == NULL)
      dump_tree (dump, tasks->pdata[i], children, left);

  /* Tasks that wait in a ring have no root, and are the ones most worth seeing. */
  for (guint i = 0; i < tasks->len; i++)
    dump_tree (dump, tasks->pdata[i], children, left);

  return g_string_free (dump, FALSE);
}

/**
 * weft_task_get_state:
 * @self: a task
 *
 * Gets where the task is in its life.
 *
 * Returns: the state
 */
WeftTaskState
weft_task_get_state (WeftTask *self)
{
  g_return_val_if_fail (WEFT_IS_TASK (self), WEFT_TASK_STATE_DONE);

  return self->state;
}

/**
 * weft_task_get_parent:
 * @self: a task
 *
 * Gets the task whose scope this one is a child of, or else the first task of
 * its loop that awaits it.
 *
 * Returns: (transfer none) (nullable): the parent
 */
WeftTask *
weft_task_get_parent (WeftTask *self)
{
  g_autoptr (GMutexLocker) locker = NULL;
  WeftFuturePrivate *priv;

  g_return_val_if_fail (WEFT_IS_TASK (self), NULL);

  if (self->parent != NULL && self->parent->task != NULL)
    return self->parent->task;

  priv = weft_future_get_private (self);
  locker = g_mutex_locker_new (&priv->lock);
  weft_list_foreach (link, &priv->waiters)
    if (((WeftWaiter *) link)->work.run == weft_task_wake &&
        ((WeftWaiter *) link)->loop == self->loop)
      return ((WeftWaiter *) link)->owner;

  return NULL;
}

/**
 * weft_task_describe_wait:
 * @self: a task
 *
 * Says what the task awaits.
 *
 * Returns: (transfer full) (nullable): a phrase for people, or `NULL` if the task is not waiting
 */
char *
weft_task_describe_wait (WeftTask *self)
{
  WeftFuturePrivate *priv;

  g_return_val_if_fail (WEFT_IS_TASK (self), NULL);

  if (self->state != WEFT_TASK_STATE_WAITING)
    return NULL;

  if (self->waiter->funcs == &weft_future_waiter_funcs)
    {
      priv = weft_future_get_private (((WeftFutureWaiter *) self->waiter)->future);
      if (priv->spare_kind == WEFT_SPARE_OPERATION && priv->name != NULL)
        return g_strdup (_ (priv->name));
      if (priv->name != NULL && priv->loop == self->loop)
        return g_strdup (priv->name);
    }

  return g_strdup (self->waiter->funcs->name != NULL ? _ (self->waiter->funcs->name) : NULL);
}

/**
 * weft_task_get_run_time:
 * @self: a task
 *
 * Gets how long the task's steps have taken while [method@Weft.Loop.set_timing] was on.
 *
 * Returns: the time, in microseconds
 */
GTimeSpan
weft_task_get_run_time (WeftTask *self)
{
  g_return_val_if_fail (WEFT_IS_TASK (self), 0);

  return self->extra != NULL ? self->extra->run_time : 0;
}

/**
 * weft_task_get_longest_step:
 * @self: a task
 *
 * Gets the longest of the task's steps while [method@Weft.Loop.set_timing] was on.
 *
 * Returns: the time, in microseconds
 */
GTimeSpan
weft_task_get_longest_step (WeftTask *self)
{
  g_return_val_if_fail (WEFT_IS_TASK (self), 0);

  return self->extra != NULL ? self->extra->longest_step : 0;
}
