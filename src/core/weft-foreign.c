/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Tasks and coroutines whose bodies are in another language. */

#include "weft-foreign.h"

#include "weft-error-private.h"
#include "weft-task-private.h"

typedef struct
{
  WeftForeignStepFunc step;
  gpointer data;
  GDestroyNotify notify;
} Steps;

/* With no abort function: cancellation goes through the task's cancellable. */
const WeftWaiterFuncs weft_foreign_waiter_funcs = { .name = N_ ("its function") };

static WeftStep
last_step (const GValue *value, const GError *error, gpointer data)
{
  return weft_thread.frame.task->extra->error != NULL ? WEFT_STEP_FAIL : WEFT_STEP_RETURN;
}

/**
 * weft_task_new_foreign:
 * @name: (nullable): the task's name
 * @cancellable: (nullable): is cancelled when the task is
 *
 * Makes a started task for a body that the caller runs, such as a JavaScript
 * `async` function. It is listed, cancelled and waited for like any task, until
 * [method@Weft.Task.finish_foreign] ends it. The current loop's thread.
 *
 * Returns: (transfer full): the task, which has failed already if the loop is closed
 */
WeftTask *
weft_task_new_foreign (const char *name, GCancellable *cancellable)
{
  WeftTask *self;

  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  self = weft_task_create (weft_loop_get_current (), last_step, NULL, NULL, NULL, NULL);
  weft_task_set_name (self, name);
  g_set_object (&weft_task_ensure_extra (self)->cancellable, cancellable);
  weft_waiter_init (&self->wait.waiter, &weft_foreign_waiter_funcs, self->loop, weft_task_wake,
                    self);
  self->waiter = &self->wait.waiter;
  self->started = TRUE;
  self->state = WEFT_TASK_STATE_WAITING;
  if (!weft_future_begin_work (self))
    self->state = WEFT_TASK_STATE_DONE;

  return self;
}

/**
 * weft_task_finish_foreign:
 * @self: a task from [ctor@Weft.Task.new_foreign]
 * @result: (nullable): the result, which is copied, or `NULL` for none
 * @error: (nullable): the failure, which is copied, or `NULL` for success
 *
 * Ends the task at once. It does nothing if the task has ended. The loop's thread.
 */
void
weft_task_finish_foreign (WeftTask *self, const GValue *result, const GError *error)
{
  WeftFrame outer = weft_thread.frame;

  g_return_if_fail (WEFT_IS_TASK (self));
  g_return_if_fail (self->step == last_step);

  if (self->state != WEFT_TASK_STATE_WAITING)
    return;

  if (error != NULL)
    self->extra->error = g_error_copy (error);
  else
    weft_value_copy (result, &weft_future_get_private (self)->value);

  weft_task_wake (&self->wait.waiter.work);
  weft_thread.frame = outer;
}

static WeftStep
steps_run (const GValue *value, const GError *error, gpointer data)
{
  Steps *steps = data;

  return steps->step (error, steps->data);
}

static void
steps_free (gpointer data)
{
  g_autofree Steps *steps = data;

  if (steps->notify != NULL)
    steps->notify (steps->data);
}

/**
 * weft_coroutine_new_foreign:
 * @step: (scope notified) (closure data) (destroy notify): called for each step
 * @data: the coroutine's state
 * @notify: (nullable): releases @data when the coroutine ends, or is dropped unstarted
 *
 * Like [ctor@Weft.Coroutine.new_stackless], but a step is not handed the result
 * of its await, so it runs even if its language cannot convert that. Any thread.
 *
 * Returns: (transfer full): the coroutine
 */
WeftCoroutine *
weft_coroutine_new_foreign (WeftForeignStepFunc step, gpointer data, GDestroyNotify notify)
{
  Steps steps = { step, data, notify };

  g_return_val_if_fail (step != NULL, NULL);

  return weft_coroutine_new_stackless (steps_run, g_memdup2 (&steps, sizeof steps), steps_free);
}
