/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-error-private.h"

#include "weft-body.h"
#include "weft-fiber-private.h"
#include "weft-job-private.h"

/**
 * WeftJob:
 *
 * The future of a function or a named job that an [iface@Weft.Executor] runs.
 *
 * Cancelling a job that is still queued settles it at once. A job that is
 * running sees the request through [func@Weft.get_cancellable] and
 * [func@Weft.check_cancelled], and settles when its body returns. Either way
 * its data is released on the thread of its loop, before it settles.
 *
 * The methods of this class are for those who implement an executor.
 */
G_DEFINE_FINAL_TYPE (WeftJob, weft_job, WEFT_TYPE_FUTURE)

void
weft_job_discard (WeftJob *self)
{
  GCancellable *cancellable = atomic_load_explicit (&self->cancellable, memory_order_relaxed);
  GDestroyNotify notify = g_steal_pointer (&self->notify);

  if (G_UNLIKELY (cancellable != NULL))
    {
      self->cancellable = NULL;
      g_object_unref (cancellable);
    }

  if (notify != NULL)
    notify (self->data);

  g_clear_pointer (&self->argument, g_variant_unref);
  g_clear_object (&self->executor);
}

static void
complete (WeftWork *work)
{
  WeftJob *self = weft_container_of (work, WeftJob, work);

  weft_job_discard (self);
  weft_future_end_work (self, g_steal_pointer (&self->error));
}

static GCancellable *
ensure_cancellable (WeftFuture *future)
{
  WeftJob *self = WEFT_JOB (future);
  GCancellable *cancellable = self->cancellable;

  if (cancellable != NULL)
    return cancellable;

  /* Published before the flag is read, so either this or request_stop() sees the other. */
  self->cancellable = cancellable = g_cancellable_new ();
  atomic_thread_fence (memory_order_seq_cst);
  if (weft_future_has_flag (self, WEFT_FUTURE_CANCELLING))
    g_cancellable_cancel (cancellable);

  return cancellable;
}

static gboolean
run_named (gpointer data, GError **error)
{
  WeftJob *self = data;

  return weft_registry_run (weft_job_get_name (self), self->argument, error);
}

static void
weft_job_request_stop (WeftFuture *future)
{
  WeftJob *self = WEFT_JOB (future);
  int state = WEFT_JOB_QUEUED;
  gboolean withdrawn = atomic_compare_exchange_strong (&self->state, &state, WEFT_JOB_WITHDRAWN);
  WeftExecutorInterface *iface;

  if (state == WEFT_JOB_FINISHED)
    return;

  iface = WEFT_EXECUTOR_GET_IFACE (self->executor);
  if (iface->cancel != NULL)
    iface->cancel (self->executor, self);

  if (withdrawn)
    {
      weft_fail_cancelled (&self->error);
      complete (&self->work);
    }
  else
    g_cancellable_cancel (self->cancellable);
}

static void
weft_job_class_init (WeftJobClass *klass)
{
  WEFT_FUTURE_CLASS (klass)->request_stop = weft_job_request_stop;
}

static void
weft_job_init (WeftJob *self)
{
  self->state = WEFT_JOB_FINISHED;
}

WeftJob *
weft_job_new (
    WeftFunc func, gpointer data, GDestroyNotify notify, const char *name, const char *site)
{
  WeftJob *self = weft_future_alloc (WEFT_TYPE_JOB, WEFT_SPARE_JOB, weft_loop_get_current ());
  WeftFuturePrivate *priv = weft_future_get_private (self);

  priv->name = name;
  priv->site = site;
  self->func = func;
  self->data = data;
  self->notify = notify;
  atomic_store_explicit (&self->state, WEFT_JOB_QUEUED, memory_order_relaxed);

  return self;
}

WeftJob *
weft_job_new_named (const char *name, GVariant *argument)
{
  WeftJob *self = weft_job_new (run_named, NULL, NULL, g_strdup (name), NULL);

  weft_future_get_private (self)->owns_name = TRUE;
  self->data = self;
  self->argument = g_variant_ref_sink (argument);

  return self;
}

void
weft_job_execute (WeftJob *self, WeftFunc func, gpointer data)
{
  /* A request from another thread reaches request_stop() only when the loop next runs. */
  if (G_UNLIKELY (weft_future_has_flag (self, WEFT_FUTURE_CANCELLING)))
    weft_fail_cancelled (&self->error);
  else
    self->error = weft_body_run (WEFT_FUTURE (self), ensure_cancellable, func, data);
}

void
weft_job_deliver (WeftJob *self)
{
  WeftLoop *loop = weft_future_get_private (self)->loop;

  atomic_store_explicit (&self->state, WEFT_JOB_FINISHED, memory_order_release);
  if (G_UNLIKELY (!weft_loop_schedule (loop, &self->work, complete)))
    complete (&self->work);
}

void
weft_job_refuse (WeftJob *self, GError *error)
{
  if (!weft_job_claim (self))
    {
      g_clear_error (&error);
      return;
    }

  self->error = error;
  weft_job_deliver (self);
}

/**
 * weft_job_get_name:
 * @self: a job
 *
 * Gets the name of a named job, or that of a function. Any thread may call it.
 *
 * Returns: (nullable): the name
 */
const char *
weft_job_get_name (WeftJob *self)
{
  g_return_val_if_fail (WEFT_IS_JOB (self), NULL);

  return weft_future_get_private (self)->name;
}

/**
 * weft_job_get_argument:
 * @self: a job
 *
 * Gets the argument of a named job. Its executor may call this on any thread,
 * between [method@Weft.Job.begin] and [method@Weft.Job.finish].
 *
 * Returns: (transfer none) (nullable): the argument, or `NULL` if the job is a function
 */
GVariant *
weft_job_get_argument (WeftJob *self)
{
  g_return_val_if_fail (WEFT_IS_JOB (self), NULL);

  return self->argument;
}

/**
 * weft_job_run:
 * @self: a job that was submitted to the caller's executor
 *
 * Runs the job on the calling thread, which may be any, and sends its outcome
 * to its loop. Does nothing if the job was cancelled while it was queued.
 */
void
weft_job_run (WeftJob *self)
{
  g_return_if_fail (WEFT_IS_JOB (self));

  if (!weft_job_claim (self))
    return;

  weft_job_execute (self, self->func, self->data);
  weft_job_deliver (self);
}

/**
 * weft_job_begin:
 * @self: a job that was submitted to the caller's executor
 *
 * Takes a job out of the queued state without running its body, for an executor
 * that refuses it or does the work in some other way. Any thread may call it.
 *
 * Returns: `TRUE` if [method@Weft.Job.finish] must follow, `FALSE` if the job
 *   was cancelled while it was queued
 */
gboolean
weft_job_begin (WeftJob *self)
{
  g_return_val_if_fail (WEFT_IS_JOB (self), FALSE);

  return weft_job_claim (self);
}

/**
 * weft_job_finish:
 * @self: a job for which [method@Weft.Job.begin] returned `TRUE`
 * @result: (nullable): the result, if there is one
 * @error: (nullable): the failure, which takes the place of @result
 *
 * Sends the outcome of a job to its loop. Any thread may call it.
 */
void
weft_job_finish (WeftJob *self, const GValue *result, const GError *error)
{
  g_return_if_fail (WEFT_IS_JOB (self));
  g_return_if_fail (self->state == WEFT_JOB_RUNNING);
  g_return_if_fail (result == NULL || G_IS_VALUE (result));

  if (error != NULL)
    self->error = g_error_copy (error);
  else
    weft_value_copy (result, &weft_future_get_private (self)->value);

  weft_job_deliver (self);
}

static WeftLoop *
get_loop_of_running_job (GError **error)
{
  WeftFuture *body = weft_thread.frame.body;

  if (!WEFT_IS_JOB (body))
    {
      weft_fail (error, WEFT_ERROR_INVALID_STATE, _ ("Only a thread job can wait for its loop"));
      return NULL;
    }

  if (weft_loop_is_local (weft_future_get_loop (body)))
    {
      weft_fail (error, WEFT_ERROR_DEADLOCK,
                 _ ("A job that runs on the thread of its loop cannot wait for that loop"));
      return NULL;
    }

  return weft_future_get_loop (body);
}

/**
 * weft_job_wait_for:
 * @future: a future of any loop
 * @error: return location for an error
 *
 * Blocks the running thread job until @future has settled. Only a thread job
 * may call it.
 *
 * If the job is cancelled, the request is passed on to the work behind @future,
 * and this returns when that has stopped.
 *
 * Returns: whether @future succeeded
 */
gboolean
weft_job_wait_for (WeftFuture *future, GError **error)
{
  WeftFutureWaiter wait = { .future = future };

  g_return_val_if_fail (WEFT_IS_FUTURE (future), FALSE);

  if (get_loop_of_running_job (error) == NULL)
    return FALSE;

  weft_task_ensure_started (future);

  /* A job that was cancelled before the wait began must still outlast the work. */
  if (!weft_waiter_block (&wait.waiter, &weft_future_waiter_funcs, weft_get_cancellable (), NULL))
    {
      if (!weft_future_has_work (future))
        return weft_fail_cancelled (error);

      weft_future_cancel (future);
      weft_waiter_block (&wait.waiter, &weft_future_waiter_funcs, NULL, NULL);
    }

  weft_future_mark_observed (future);

  return weft_future_peek_error (future) == NULL ||
         weft_fail_with_copy (error, weft_future_peek_error (future));
}

/**
 * weft_job_call_in_loop:
 * @func: (scope call) (closure data): the body of a task
 * @data: data for @func, which may be on the caller's stack
 * @result: (out caller-allocates) (optional): an unset value, for the result of
 *   @func; it stays unset if there is none
 * @error: return location for an error
 *
 * Runs @func as a task on the loop that the running thread job came from, and
 * blocks the job until that task has ended. Only a thread job may call it.
 *
 * Cancelling the job cancels the task, and this returns when it has ended.
 *
 * Returns: whether @func succeeded
 */
gboolean
weft_job_call_in_loop (WeftFunc func, gpointer data, GValue *result, GError **error)
{
  WeftLoop *loop;
  WeftTask *task;
  gboolean ok;

  g_return_val_if_fail (func != NULL, FALSE);
  g_return_val_if_fail (result == NULL || !G_IS_VALUE (result), FALSE);

  loop = get_loop_of_running_job (error);
  if (loop == NULL || !weft_check_cancelled (error))
    return FALSE;

  task = weft_fiber_create_task (loop, func, data, NULL, G_STRFUNC,
                                 weft_future_get_private (weft_thread.frame.body)->site);
  weft_future_mark_observed (WEFT_FUTURE (task));
  weft_future_get_private (task)->scoped = TRUE;
  weft_task_start (task, WEFT_START_LAZY);
  ok = weft_job_wait_for (WEFT_FUTURE (task), error);

  if (ok && result != NULL)
    weft_value_copy (weft_future_peek_value (task), result);

  weft_loop_dispose_of (loop, task, g_object_unref);

  return ok;
}
