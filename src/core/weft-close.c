/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Ending everything that runs on a loop. */

#include "weft-error-private.h"
#include "weft-task-private.h"

#define ORPHAN_TIMEOUT (2 * G_TIME_SPAN_SECOND)
#define STRAGGLERS_NAMED 16

/* Goes in rounds: it cancels what is running and waits for that, and then does the same to whatever
 * the clean-up started or had shielded. */
typedef struct
{
  WeftFutureWaiter listener;
  WeftLoop *loop;
  WeftFuture *outcome;
  WeftTask *caller;
  GPtrArray *round;
  GSource *deadline;
} Shutdown;

/* Closed loops that have stragglers, whose stacks GIO may still write to. */
G_LOCK_DEFINE_STATIC (abandoned);
static GSList *abandoned;

/* Whether cancellation reaches @future through other work, which knows if it is shielded. */
static gboolean
belongs_to_task (WeftFuture *future)
{
  WeftFuturePrivate *priv = weft_future_get_private (future);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&priv->lock);

  weft_list_foreach (link, &priv->waiters)
    if (((WeftWaiter *) link)->work.run == weft_task_wake &&
        ((WeftWaiter *) link)->loop == priv->loop)
      return TRUE;

  return priv->scoped;
}

static GPtrArray *
list_active (Shutdown *shutdown)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shutdown->loop->lock);
  GPtrArray *active = g_ptr_array_new_with_free_func (g_object_unref);

  weft_list_foreach (link, &shutdown->loop->active)
    if (weft_future_from_link (link) != (WeftFuture *) shutdown->caller)
      g_ptr_array_add (active, g_object_ref (weft_future_from_link (link)));

  return active;
}

/* Nothing shows which operations a foreign task awaits, so while one is cleaning up, any of them
 * may be its clean-up. */
static gboolean
is_cleaning_up_unseen (gconstpointer future, gconstpointer unused)
{
  const WeftTask *task = future;

  return WEFT_IS_TASK ((gpointer) future) && task->cancelled && task->waiter != NULL &&
         task->waiter->funcs == &weft_foreign_waiter_funcs;
}

/* The caller is never cancelled, so it passes nothing on. */
static void
add_children_of_caller (Shutdown *shutdown)
{
  for (WeftScopeState *scope = shutdown->caller->scope; scope != NULL; scope = scope->outer)
    weft_list_foreach (link, &scope->children)
      {
        WeftFuture *child = weft_container_of (link, WeftScopeChild, link)->listener.future;

        if (weft_future_has_work (child) && weft_future_get_loop (child) == shutdown->loop)
          g_ptr_array_add (shutdown->round, g_object_ref (child));
      }
}

static void
shutdown_start_round (Shutdown *shutdown)
{
  g_autoptr (GPtrArray) active = NULL;
  gboolean only_tasks;

  weft_loop_collect_tasks (shutdown->loop);
  active = list_active (shutdown);
  only_tasks = g_ptr_array_find_with_equal_func (active, NULL, is_cleaning_up_unseen, NULL);
  for (guint i = 0; i < active->len; i++)
    if ((!only_tasks || WEFT_IS_TASK (active->pdata[i])) && !belongs_to_task (active->pdata[i]))
      g_ptr_array_add (shutdown->round, g_object_ref (active->pdata[i]));

  if (shutdown->caller != NULL)
    add_children_of_caller (shutdown);
  if (shutdown->round->len == 0)
    g_ptr_array_extend_and_steal (shutdown->round, g_steal_pointer (&active));

  for (guint i = 0; i < shutdown->round->len; i++)
    weft_future_cancel (shutdown->round->pdata[i]);
}

static void
shutdown_free (Shutdown *shutdown)
{
  g_source_destroy (shutdown->deadline);
  g_source_unref (shutdown->deadline);
  g_ptr_array_unref (shutdown->round);
  g_clear_object (&shutdown->caller);
  g_object_unref (shutdown->outcome);
  g_free (shutdown);
}

static void
shutdown_continue (WeftWork *work)
{
  Shutdown *shutdown = weft_container_of (work, Shutdown, listener.waiter.work);
  GPtrArray *round = shutdown->round;

  if (!weft_future_is_done (shutdown->outcome))
    {
      while (round->len > 0 && weft_future_is_done (round->pdata[round->len - 1]))
        g_ptr_array_remove_index (round, round->len - 1);
      if (round->len == 0)
        shutdown_start_round (shutdown);

      if (round->len > 0)
        {
          weft_future_listen (&shutdown->listener, round->pdata[round->len - 1], shutdown->loop,
                              shutdown_continue, NULL);
          return;
        }
    }

  weft_future_settle (shutdown->outcome, NULL, NULL);
  shutdown_free (shutdown);
}

static GError *
name_stragglers (GPtrArray *active)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < MIN (active->len, STRAGGLERS_NAMED); i++)
    {
      g_autofree char *name = weft_future_describe (active->pdata[i]);

      g_string_append_printf (names, i > 0 ? ", %s" : "%s", name);
    }

  if (active->len > STRAGGLERS_NAMED)
    g_string_append_printf (names, ", … (%u)", active->len);

  return g_error_new (G_IO_ERROR, G_IO_ERROR_TIMED_OUT, _ ("Still running at the deadline: %s"),
                      names->str);
}

static gboolean
shutdown_expire (GSource *source, GSourceFunc callback, gpointer data)
{
  Shutdown *shutdown = data;
  g_autoptr (GPtrArray) active = list_active (shutdown);

  weft_future_settle (shutdown->outcome, NULL, active->len > 0 ? name_stragglers (active) : NULL);
  if (shutdown->round->len > 0 && weft_future_unlisten (&shutdown->listener))
    shutdown_free (shutdown);

  return G_SOURCE_REMOVE;
}

/**
 * weft_loop_cancel_all:
 * @self: a loop
 * @timeout: how long clean-up may take, in microseconds of real time
 *
 * Cancels every task, job and operation of the loop, from its next turn, except
 * the calling task. Work that their clean-up starts is left to run until they
 * have ended, and is then cancelled too. The loop stays usable. The loop's thread.
 *
 * Returns: (transfer full): a future that succeeds when nothing is left, or
 *   fails at the deadline with a `G_IO_ERROR_TIMED_OUT` that names the stragglers
 */
WeftFuture *
weft_loop_cancel_all (WeftLoop *self, GTimeSpan timeout)
{
  static GSourceFuncs deadline_funcs = { .dispatch = shutdown_expire };
  WeftFuture *outcome;
  Shutdown *shutdown;

  g_return_val_if_fail (WEFT_IS_LOOP (self), NULL);

  outcome = weft_future_alloc (WEFT_TYPE_FUTURE, WEFT_SPARE_NONE, self);
  if (self->closed)
    {
      weft_future_settle (outcome, NULL, NULL);
      return outcome;
    }

  shutdown = g_new0 (Shutdown, 1);
  shutdown->loop = self;
  shutdown->outcome = g_object_ref (outcome);
  shutdown->round = g_ptr_array_new_with_free_func (g_object_unref);
  g_set_object (&shutdown->caller, weft_task_get_current ());
  weft_loop_schedule (self, &shutdown->listener.waiter.work, shutdown_continue);

  /* A virtual clock would never reach the deadline, or jump to it while threads still work. */
  shutdown->deadline = g_source_new (&deadline_funcs, sizeof (GSource));
  g_source_set_static_name (shutdown->deadline, "Weft shutdown deadline");
  g_source_set_callback (shutdown->deadline, NULL, shutdown, NULL);
  if (timeout < G_MAXINT64 / 2)
    g_source_set_ready_time (shutdown->deadline, weft_clock_add (g_get_monotonic_time (), timeout));
  g_source_attach (shutdown->deadline, self->context);

  return outcome;
}

/**
 * weft_loop_close:
 * @self: a loop
 * @timeout: how long clean-up may take, in microseconds of real time
 * @error: return location for an error
 *
 * Runs [method@Weft.Loop.cancel_all] to its end, drops the timers and watches
 * that are left, and takes the loop off its context, which gets a new loop on
 * next use. A virtual clock runs freely meanwhile.
 *
 * The loop is closed even when tasks miss the deadline. They never run again
 * and their memory is kept, since I/O may point into it; @error names them, or
 * a warning does if @error is `NULL`.
 *
 * The loop's thread, outside its tasks and callbacks. Closing again does nothing.
 *
 * Returns: whether everything ended in time
 */
gboolean
weft_loop_close (WeftLoop *self, GTimeSpan timeout, GError **error)
{
  g_autoptr (WeftLoop) kept = NULL;
  g_autoptr (GMainContext) context = NULL;
  g_autoptr (WeftFuture) outcome = NULL;
  const GError *failure;

  g_return_val_if_fail (WEFT_IS_LOOP (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (self->closed)
    return TRUE;
  if (weft_thread.frame.loop == self)
    return weft_fail (error, WEFT_ERROR_INVALID_STATE,
                      _ ("A loop cannot be closed from its own tasks or callbacks"));
  if (!weft_loop_acquire (self, error))
    return FALSE;

  kept = g_object_ref (self);
  context = g_main_context_ref (self->context);
  if (self->clock == WEFT_CLOCK_MANUAL)
    weft_loop_set_clock (self, WEFT_CLOCK_AUTO);

  outcome = weft_loop_cancel_all (kept, timeout);
  weft_future_mark_observed (outcome);
  while (!weft_future_is_done (outcome))
    g_main_context_iteration (context, TRUE);

  weft_loop_seal (self);
  weft_loop_trim_spares (self, 0, G_MAXUINT);
  weft_loop_set_error_handler (self, NULL, NULL, NULL);
  g_main_context_release (context);

  failure = weft_future_peek_error (outcome);
  if (failure == NULL)
    return TRUE;

  G_LOCK (abandoned);
  abandoned = g_slist_prepend (abandoned, g_object_ref (self));
  G_UNLOCK (abandoned);

  if (error == NULL)
    g_warning ("%s", failure->message);

  return weft_fail_with_copy (error, failure);
}

/* The loop's context has been freed, so its tasks clean up on a stand-in. */
void
weft_loop_close_orphan (WeftLoop *self)
{
  g_autoptr (GMainContext) context = g_main_context_new ();

  weft_loop_set_context (self, context);
  weft_loop_attach (self, context);
  weft_loop_close (self, ORPHAN_TIMEOUT, NULL);
}
