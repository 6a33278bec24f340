/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>

#include "weft-error-private.h"
#include "weft-task-private.h"

/**
 * WeftTask:
 *
 * A future that runs a coroutine on a loop, and settles with its outcome.
 *
 * The loop keeps a started task alive until it ends. Cancelling a task is a
 * request that sticks: every await in it fails from then on, except in a
 * shielded scope, and the task settles when its body returns. A task that is
 * cancelled before its first step never runs.
 *
 * What it inherits from [class@Weft.Future] is safe from any thread. Unless they
 * say otherwise, its own methods belong to its loop's thread once it has started.
 */

G_DEFINE_FINAL_TYPE (WeftTask, weft_task, WEFT_TYPE_FUTURE)

static WeftStep
coroutine_step (const GValue *value, const GError *error, gpointer coroutine)
{
  return WEFT_COROUTINE_GET_CLASS (coroutine)->resume (coroutine, value, error);
}

static void
coroutine_release (gpointer coroutine)
{
  if (WEFT_COROUTINE_GET_CLASS (coroutine)->release != NULL)
    WEFT_COROUTINE_GET_CLASS (coroutine)->release (coroutine);

  g_object_unref (coroutine);
}

static WeftStep
refuse_step (const GValue *value, const GError *error, gpointer data)
{
  g_autoptr (GError) refusal = NULL;

  weft_fail (&refusal, WEFT_ERROR_INVALID_STATE,
             _ ("A task needs a coroutine that has not run before"));

  return weft_step_fail (refusal);
}

static void
free_extra (gpointer data)
{
  g_autofree WeftTaskExtra *extra = data;

  g_datalist_clear (&extra->locals);
}

static void
weft_task_finalize (GObject *object)
{
  WeftTask *self = WEFT_TASK (object);

  if (!self->started)
    weft_loop_dispose_of (self->loop, self->data, self->notify);
  if (self->extra != NULL)
    weft_loop_dispose_of (self->loop, self->extra, free_extra);

  G_OBJECT_CLASS (weft_task_parent_class)->finalize (object);
}

static void
weft_task_class_init (WeftTaskClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_task_finalize;
  WEFT_FUTURE_CLASS (klass)->request_stop = weft_task_request_stop;
}

static void
weft_task_init (WeftTask *self)
{
  WeftFuturePrivate *priv = weft_future_get_private (self);

  priv->spare_kind = WEFT_SPARE_TASK;
  priv->sealed = TRUE;
  self->loop = priv->loop;
  self->lane = WEFT_LANE_DEFAULT;
  self->step = refuse_step;
}

WeftTask *
weft_task_create (WeftLoop *loop,
                  WeftStepFunc step,
                  gpointer data,
                  GDestroyNotify notify,
                  const char *name,
                  const char *site)
{
  WeftTask *self = weft_future_alloc (WEFT_TYPE_TASK, WEFT_SPARE_TASK, loop);
  WeftFuturePrivate *priv = weft_future_get_private (self);

  if (self->started)
    {
      g_clear_pointer (&self->extra, free_extra);
      memset (&self->loop, 0, sizeof *self - offsetof (WeftTask, loop));
      weft_task_init (self);
    }

  priv->name = name;
  priv->site = site;
  self->step = step;
  self->data = data;
  self->notify = notify;

  return self;
}

WeftTaskExtra *
weft_task_ensure_extra (WeftTask *self)
{
  if (self->extra == NULL)
    self->extra = g_new0 (WeftTaskExtra, 1);

  return self->extra;
}

/**
 * weft_task_new:
 * @coroutine: a coroutine that has not been run
 * @loop: (nullable): the loop to run it on, or `NULL` for the current one
 *
 * Makes a task without starting it, so that it can first be given a name, a
 * priority or callbacks. [method@Weft.Task.start] starts it, and so does
 * awaiting it. If @coroutine has been used before, the task fails with
 * `WEFT_ERROR_INVALID_STATE`. Any thread.
 *
 * Returns: (transfer full): the task
 */
WeftTask *
weft_task_new (WeftCoroutine *coroutine, WeftLoop *loop)
{
  g_return_val_if_fail (WEFT_IS_COROUTINE (coroutine), NULL);
  g_return_val_if_fail (WEFT_COROUTINE_GET_CLASS (coroutine)->resume != NULL, NULL);
  g_return_val_if_fail (loop == NULL || WEFT_IS_LOOP (loop), NULL);

  if (loop == NULL)
    loop = weft_loop_get_current ();
  if (!weft_coroutine_claim (coroutine))
    return weft_task_create (loop, refuse_step, NULL, NULL, NULL, NULL);

  return weft_task_create (loop, coroutine_step, g_object_ref (coroutine), coroutine_release, NULL,
                           NULL);
}

/**
 * weft_spawn_stackless_at: (skip)
 * @step: called for each step
 * @data: the coroutine's state
 * @notify: (nullable): releases @data when the task ends
 * @name: (nullable): a static string that names the task
 * @site: (nullable): a static string that says where it was spawned
 *
 * Runs a stackless coroutine as a task, from the current loop's next turn. Any thread.
 *
 * Returns: (transfer full): the task
 */
WeftTask *
weft_spawn_stackless_at (
    WeftStepFunc step, gpointer data, GDestroyNotify notify, const char *name, const char *site)
{
  WeftTask *self;

  g_return_val_if_fail (step != NULL, NULL);

  self = weft_task_create (weft_loop_get_current (), step, data, notify, name, site);
  weft_task_start (self, WEFT_START_LAZY);

  return self;
}

/**
 * weft_ensure_future:
 * @awaitable: a [class@Weft.Future] or a [class@Weft.Coroutine]
 *
 * Turns a coroutine into a started task on the current loop. A future stays
 * itself. Any thread.
 *
 * Returns: (transfer full): the future
 */
WeftFuture *
weft_ensure_future (GObject *awaitable)
{
  WeftFuture *future;

  g_return_val_if_fail (WEFT_IS_FUTURE (awaitable) || WEFT_IS_COROUTINE (awaitable), NULL);

  if (WEFT_IS_FUTURE (awaitable))
    future = g_object_ref (WEFT_FUTURE (awaitable));
  else
    future = WEFT_FUTURE (weft_task_new (WEFT_COROUTINE (awaitable), NULL));

  weft_task_ensure_started (future);

  return future;
}

/**
 * weft_task_get_current:
 *
 * Gets the task whose step the calling thread is running. Any thread.
 *
 * Returns: (transfer none) (nullable): the task, or `NULL` outside one
 */
WeftTask *
weft_task_get_current (void)
{
  WeftTask *task = weft_thread.frame.task;

  /* The callbacks of a main loop that a task runs are no part of the task. */
  return task != NULL && weft_thread.frame.depth == g_main_depth () ? task : NULL;
}

/**
 * weft_task_get_name:
 * @self: a task
 *
 * Gets the name by which reports and listings know the task. A task spawned
 * from C is named after its function.
 *
 * Returns: the name
 */
const char *
weft_task_get_name (WeftTask *self)
{
  g_return_val_if_fail (WEFT_IS_TASK (self), NULL);

  return weft_future_get_private (self)->name != NULL ? weft_future_get_private (self)->name
                                                      : "task";
}

/**
 * weft_task_set_name:
 * @self: a task
 * @name: (nullable): the name
 *
 * Names the task.
 */
void
weft_task_set_name (WeftTask *self, const char *name)
{
  WeftFuturePrivate *priv;
  g_autofree char *old = NULL;

  g_return_if_fail (WEFT_IS_TASK (self));

  priv = weft_future_get_private (self);
  if (priv->owns_name)
    old = (char *) priv->name;
  priv->name = g_strdup (name);
  priv->owns_name = TRUE;
}

/**
 * weft_task_get_spawn_site:
 * @self: a task
 *
 * Gets where the task was spawned.
 *
 * Returns: (nullable): the file and line, if they are known
 */
const char *
weft_task_get_spawn_site (WeftTask *self)
{
  g_return_val_if_fail (WEFT_IS_TASK (self), NULL);

  return weft_future_get_private (self)->site;
}

/**
 * weft_task_set_spawn_site:
 * @self: a task
 * @site: (nullable): a file and line, which is interned
 *
 * Says where the task was spawned.
 */
void
weft_task_set_spawn_site (WeftTask *self, const char *site)
{
  g_return_if_fail (WEFT_IS_TASK (self));

  weft_future_get_private (self)->site = g_intern_string (site);
}

/**
 * weft_task_get_priority:
 * @self: a task
 *
 * Gets the task's priority.
 *
 * Returns: the priority
 */
WeftPriority
weft_task_get_priority (WeftTask *self)
{
  g_return_val_if_fail (WEFT_IS_TASK (self), WEFT_PRIORITY_DEFAULT);

  return WEFT_LANE_DEFAULT - self->lane;
}

/**
 * weft_task_set_priority:
 * @self: a task
 * @priority: the priority
 *
 * Sets the task's share of a busy loop, from its start or its next await.
 */
void
weft_task_set_priority (WeftTask *self, WeftPriority priority)
{
  g_return_if_fail (WEFT_IS_TASK (self));
  g_return_if_fail (priority >= WEFT_PRIORITY_LOW && priority <= WEFT_PRIORITY_HIGH);

  self->lane = WEFT_LANE_DEFAULT - priority;
}

/**
 * weft_task_get_local: (skip)
 * @self: a task
 * @key: the name of the data
 *
 * Gets data that [method@Weft.Task.set_local] stored.
 *
 * Returns: (nullable): the data
 */
gpointer
weft_task_get_local (WeftTask *self, const char *key)
{
  g_return_val_if_fail (WEFT_IS_TASK (self), NULL);
  g_return_val_if_fail (key != NULL, NULL);

  return self->extra != NULL ? g_datalist_get_data (&self->extra->locals, key) : NULL;
}

/**
 * weft_task_set_local: (skip)
 * @self: a task that has not ended
 * @key: the name of the data
 * @data: (nullable): the data, or `NULL` to remove it
 * @notify: (nullable): releases @data
 *
 * Stores data with the task. Unlike object data, it is released as soon as the
 * task ends, on the loop's thread. Children do not inherit it.
 */
void
weft_task_set_local (WeftTask *self, const char *key, gpointer data, GDestroyNotify notify)
{
  g_return_if_fail (WEFT_IS_TASK (self));
  g_return_if_fail (key != NULL);
  g_return_if_fail (self->state != WEFT_TASK_STATE_DONE);

  g_datalist_set_data_full (&weft_task_ensure_extra (self)->locals, key, data,
                            data != NULL ? notify : NULL);
}
