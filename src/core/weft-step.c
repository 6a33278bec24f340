/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Driving a task's coroutine, step by step. */

#include "weft-body.h"
#include "weft-error-private.h"
#include "weft-task-private.h"

/* How far an await looks for a ring of tasks. Following every chain to its end would make a long
 * one cost its length squared. */
#define DEADLOCK_SEARCH 32

#define PREFETCHED_TASKS 16

static void
task_end (WeftTask *self, GError *error)
{
  WeftLink *link;

  self->state = WEFT_TASK_STATE_DONE;
  weft_thread.frame.task = NULL;
  weft_thread.frame.body = NULL;

  g_clear_pointer (&self->wait.future, weft_future_release);
  while ((link = weft_list_pop (&self->hooks)) != NULL)
    ((WeftTaskHook *) link)->run ((WeftTaskHook *) link, self);

  if (self->extra != NULL)
    {
      g_datalist_clear (&self->extra->locals);
      g_clear_object (&self->extra->cancellable);
      g_clear_error (&self->extra->error);
    }
  if (self->notify != NULL)
    self->notify (self->data);

  weft_future_end_work (self, error);
}

static void
task_requeue (WeftTask *self)
{
  self->state = WEFT_TASK_STATE_READY;
  self->wait.waiter.work.run = weft_task_wake;
  self->wait.waiter.owner = self;
  weft_loop_schedule_yielded (self->loop, self->lane, &self->wait.waiter.work);
}

/* Aborting waits until here, off the task's stack, as it may run handlers of the user's. */
static void
task_park (WeftTask *self)
{
  self->state = WEFT_TASK_STATE_WAITING;
  if (G_UNLIKELY (weft_task_is_cancelled_here (self)))
    {
      weft_thread.frame.task = NULL;
      weft_thread.frame.body = NULL;
      weft_task_interrupt (self);
      weft_forward_flush ();
    }
}

/* Begins the await of a stackless step. Returns whether the task can go straight on. */
static gboolean
task_begin_await (WeftTask *self)
{
  self->await_refused = weft_task_is_cancelled_here (self);
  weft_waiter_init (&self->wait.waiter, &weft_future_waiter_funcs, self->loop, weft_task_wake,
                    self);
  self->wait.waiter.lane = self->lane;

  if (!weft_future_waiter_funcs.begin (&self->wait.waiter))
    {
      self->waiter = &self->wait.waiter;
      task_park (self);
      return FALSE;
    }

  if (!weft_loop_slice_is_over (self->loop))
    return TRUE;

  task_requeue (self);

  return FALSE;
}

/* Runs one step, with the outcome of what a stackless one awaited last. */
static WeftStep
task_step (WeftTask *self)
{
  WeftFuture *awaited = g_steal_pointer (&self->wait.future);
  const GValue *value = NULL;
  GError *error = NULL;
  WeftStep step;

  if (awaited != NULL)
    {
      if (weft_task_finish_await (self, awaited, self->await_refused || self->wait.waiter.aborted,
                                  &error))
        value = weft_future_peek_value (awaited);
    }
  else if (self->paused && G_UNLIKELY (weft_task_is_cancelled_here (self)) && self->scope == NULL)
    {
      weft_fail_cancelled (&error);
    }

  self->paused = FALSE;
  if (G_LIKELY (!self->loop->timing))
    step = self->step (value, error, self->data);
  else
    step = weft_task_step_timed (self, value, error);

  if (awaited != NULL)
    weft_future_release (awaited);
  if (error != NULL)
    g_error_free (error);

  return step;
}

/* Acts on how a step ended. Returns whether the next one follows at once. */
static gboolean
task_follow_step (WeftTask *self, WeftStep step)
{
  GError *error = NULL;

  if (step != WEFT_STEP_AWAIT && step != WEFT_STEP_YIELD)
    {
      if (step != WEFT_STEP_RETURN && self->extra != NULL)
        error = g_steal_pointer (&self->extra->error);
      task_end (self, weft_body_check_outcome (step == WEFT_STEP_RETURN, error));
    }
  else if (self->waiter != NULL)
    {
      task_park (self);
    }
  else if (self->wait.future != NULL)
    {
      return task_begin_await (self);
    }
  else if (self->paused)
    {
      task_requeue (self);
    }
  else
    {
      weft_fail (&error, WEFT_ERROR_INVALID_STATE,
                 _ ("The coroutine suspended without awaiting anything"));
      task_end (self, error);
    }

  return FALSE;
}

static void
task_run (WeftTask *self)
{
  self->waiter = NULL;
  self->state = WEFT_TASK_STATE_RUNNING;
  weft_thread.frame.task = self;
  weft_thread.frame.body = WEFT_FUTURE (self);

  while (task_follow_step (self, task_step (self)))
    ;

  weft_thread.frame.task = NULL;
  weft_thread.frame.body = NULL;
}

static inline WeftTask *
task_from_work (WeftWork *work)
{
  return weft_container_of (work, WeftWaiter, work)->owner;
}

/* With many fibers each stack misses the TLB, which takes longer than a whole short step. Several
 * misses at once take little longer than one. Returns how many of the queue's tasks it has seen. */
static guint
prefetch_stacks (WeftWork *work)
{
  guint n_seen = 0;

  for (; n_seen < PREFETCHED_TASKS && work != NULL && work->run == weft_task_wake; n_seen++)
    {
      const char *top = task_from_work (work)->stack_top;

      if (top != NULL)
        __builtin_prefetch (top);
      work = work->next;
    }

  return n_seen;
}

void
weft_task_wake (WeftWork *work)
{
  WeftTask *self = task_from_work (work);

  if (self->stack_top != NULL && self->loop->n_prefetched-- == 0)
    self->loop->n_prefetched = prefetch_stacks (work->next);

  task_run (self);
}

static void
task_run_first (WeftWork *work)
{
  WeftTask *self = weft_container_of (work, WeftTask, wait.waiter.work);
  GError *error = NULL;

  if (G_LIKELY (!weft_future_has_flag (self, WEFT_FUTURE_CANCELLING)))
    {
      task_run (self);
      return;
    }

  weft_fail_cancelled (&error);
  task_end (self, error);
}

/* Returns FALSE if the loop belongs to another thread. */
static gboolean
task_run_first_now (WeftTask *self)
{
  WeftLoop *loop = self->loop;
  WeftFrame outer = weft_thread.frame;
  GMainContext *claimed;
  WeftSlice slice;

  if (outer.loop == loop)
    {
      weft_thread.frame = (WeftFrame){ .loop = loop, .depth = g_main_depth () };
      task_run_first (&self->wait.waiter.work);
      weft_thread.frame = outer;
      return TRUE;
    }

  claimed = weft_loop_claim (loop);
  if (claimed == NULL)
    return FALSE;

  weft_loop_begin_slice (loop, &slice, loop->budget);
  task_run_first (&self->wait.waiter.work);
  weft_loop_end_slice (loop, &slice);
  if (loop->sleeping)
    weft_loop_wake (loop);
  g_main_context_release (claimed);

  return TRUE;
}

void
weft_task_interrupt (WeftTask *self)
{
  if (self->waiter != NULL)
    weft_waiter_abort (self->waiter);
}

void
weft_task_request_stop (WeftFuture *future)
{
  WeftTask *self = WEFT_TASK (future);
  WeftScopeState *outermost = self->scope;

  self->cancelled = TRUE;
  weft_task_ensure_started (future);
  if (self->extra != NULL && self->extra->cancellable != NULL)
    weft_forward_cancel (self->extra->cancellable);

  while (outermost != NULL && outermost->outer != NULL)
    outermost = outermost->outer;

  if (outermost == NULL)
    weft_task_interrupt (self);
  else if (!outermost->shielded)
    weft_scope_state_propagate (outermost);

  weft_forward_flush ();
}

gboolean
weft_task_fail_cancelled (WeftTask *self, GError **error)
{
  if (self->scope != NULL)
    self->scope->interrupted = TRUE;

  return weft_fail_cancelled (error);
}

static inline gboolean
is_task (WeftFuture *future)
{
  return weft_future_get_private (future)->spare_kind == WEFT_SPARE_TASK;
}

gboolean
weft_task_check_deadlock (WeftTask *self, WeftFuture *future, GError **error)
{
  for (int i = 0; i < DEADLOCK_SEARCH && is_task (future) && WEFT_TASK (future)->loop == self->loop;
       i++)
    {
      WeftWaiter *waiter = WEFT_TASK (future)->waiter;

      if (WEFT_TASK (future) == self)
        return weft_fail (error, WEFT_ERROR_DEADLOCK, _ ("The task “%s” would wait for itself"),
                          weft_task_get_name (self));
      if (waiter == NULL || waiter->funcs != &weft_future_waiter_funcs)
        break;

      future = ((WeftFutureWaiter *) waiter)->future;
    }

  return TRUE;
}

gboolean
weft_task_finish_await (WeftTask *self, WeftFuture *future, gboolean refused, GError **error)
{
  const GError *failure =
      weft_future_has_flag (future, WEFT_FUTURE_DONE) ? weft_future_peek_error (future) : NULL;

  if (G_LIKELY (failure == NULL && !refused))
    return TRUE;

  /* A real failure says more than the cancellation, which the next await meets anyway. */
  if (failure != NULL && !weft_error_is_cancelled (failure))
    return weft_fail_with_copy (error, weft_future_get_error (future));
  if (weft_task_is_cancelled_here (self))
    return weft_task_fail_cancelled (self, error);

  return weft_fail_cancelled (error);
}

void
weft_task_ensure_started (WeftFuture *future)
{
  if (is_task (future) && G_UNLIKELY (!WEFT_TASK (future)->started))
    weft_task_start (WEFT_TASK (future), WEFT_START_LAZY);
}

/**
 * weft_task_start:
 * @self: a task
 * @start: when its first step runs
 *
 * Starts a task that [ctor@Weft.Task.new] made. From here the loop keeps it
 * alive until it ends. Starting it again does nothing. Any thread.
 */
void
weft_task_start (WeftTask *self, WeftStart start)
{
  g_return_if_fail (WEFT_IS_TASK (self));

  if (atomic_exchange (&self->started, TRUE))
    return;

  self->state = WEFT_TASK_STATE_READY;
  self->wait.waiter.work.run = task_run_first;
  if (G_UNLIKELY (!weft_future_begin_work (self)))
    {
      self->state = WEFT_TASK_STATE_DONE;
      weft_loop_dispose_of (self->loop, self->data, self->notify);
    }
  else if (start != WEFT_START_EAGER || !task_run_first_now (self))
    {
      weft_loop_schedule_in_lane (self->loop, self->lane, &self->wait.waiter.work);
    }
}

/* Has the running task await @future, which is taken, once its step returns. */
static WeftStep
step_await_take (WeftTask *self, WeftFuture *future)
{
  g_clear_pointer (&self->wait.future, weft_future_release);
  self->wait.future = future;

  return WEFT_STEP_AWAIT;
}

/* Resumes the running task with @error, which is taken. */
static WeftStep
step_throw (WeftTask *self, GError *error)
{
  WeftFuture *future = weft_future_alloc (WEFT_TYPE_FUTURE, WEFT_SPARE_PLAIN, self->loop);

  weft_future_mark_observed (future);
  weft_future_settle (future, NULL, error);

  return step_await_take (self, future);
}

static WeftTask *
get_stackless_task (void)
{
  WeftTask *task = weft_thread.frame.task;

  if (G_LIKELY (task != NULL && task->fiber == NULL))
    return task;

  g_critical ("The weft_step_ functions are only for the step of a stackless coroutine");

  return NULL;
}

/**
 * weft_step_await:
 * @future: the future to wait for
 *
 * Ends a stackless step; the next one gets the outcome of @future. Cancellation
 * works as it does for [func@Weft.await].
 *
 * Returns: what the step must return
 */
WeftStep
weft_step_await (WeftFuture *future)
{
  WeftTask *self = get_stackless_task ();
  GError *error = NULL;

  g_return_val_if_fail (WEFT_IS_FUTURE (future), WEFT_STEP_FAIL);

  if (self == NULL)
    return WEFT_STEP_FAIL;
  if (!weft_task_check_deadlock (self, future, &error))
    return step_throw (self, error);

  weft_task_ensure_started (future);

  return step_await_take (self, g_object_ref (future));
}

/**
 * weft_step_pause:
 *
 * Ends a stackless step and lets everything else that is ready run, as
 * [func@Weft.yield] does. The next step gets an error if the task is cancelled.
 *
 * Returns: what the step must return
 */
WeftStep
weft_step_pause (void)
{
  WeftTask *self = get_stackless_task ();

  if (self == NULL)
    return WEFT_STEP_FAIL;

  self->paused = TRUE;

  return WEFT_STEP_AWAIT;
}

/**
 * weft_step_yield:
 * @value: (nullable): the value, which is copied
 *
 * Ends a stackless step by giving @value to the consumer of a generator. The
 * next step gets what the consumer sends or throws in; outside a generator it
 * gets `WEFT_ERROR_INVALID_STATE`.
 *
 * Returns: what the step must return
 */
WeftStep
weft_step_yield (const GValue *value)
{
  WeftTask *self = get_stackless_task ();

  if (self == NULL)
    return WEFT_STEP_FAIL;

  if (self->extra != NULL && self->extra->yield_func != NULL)
    step_await_take (self, self->extra->yield_func (value, self->extra->yield_data));
  else
    step_throw (self, g_error_new_literal (WEFT_ERROR, WEFT_ERROR_INVALID_STATE,
                                           _ ("Only a generator can yield a value")));

  return WEFT_STEP_YIELD;
}

/**
 * weft_step_return:
 * @value: (nullable): the result, which is copied, or `NULL` to keep what a
 *   `weft_return_` function has set, if anything
 *
 * Ends a stackless coroutine as succeeded.
 *
 * Returns: what the step must return
 */
WeftStep
weft_step_return (const GValue *value)
{
  if (value != NULL)
    weft_return_value (value);

  return WEFT_STEP_RETURN;
}

/**
 * weft_step_fail:
 * @error: the failure, which is copied
 *
 * Ends a stackless coroutine as failed.
 *
 * Returns: what the step must return
 */
WeftStep
weft_step_fail (const GError *error)
{
  WeftTask *self = get_stackless_task ();

  g_return_val_if_fail (error != NULL, WEFT_STEP_FAIL);

  if (self != NULL)
    {
      g_clear_error (&weft_task_ensure_extra (self)->error);
      self->extra->error = g_error_copy (error);
    }

  return WEFT_STEP_FAIL;
}
