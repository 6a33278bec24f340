/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Driving a loop without a GMainLoop. */

#include "weft-error-private.h"
#include "weft-task-private.h"

typedef struct
{
  WeftFutureWaiter listener;
  gboolean done;
} Completion;

/* On success the caller releases the context. */
gboolean
weft_loop_acquire (WeftLoop *self, GError **error)
{
  if (self->closed)
    return weft_fail (error, WEFT_ERROR_CLOSED, _ ("The loop is closed"));
  if (!g_main_context_acquire (self->context))
    return weft_fail (error, WEFT_ERROR_INVALID_STATE, _ ("Another thread is running the loop"));

  self->home = &weft_thread;

  return TRUE;
}

static void
note_completion (WeftWork *work)
{
  weft_container_of (work, Completion, listener.waiter.work)->done = TRUE;
}

/* Runs until @future settles or the loop is stopped, or with @block unset until it is idle. */
static gboolean
run (WeftLoop *self, WeftFuture *future, gboolean block, GError **error)
{
  g_autoptr (GMainContext) context = NULL;
  g_autoptr (WeftLoop) kept = g_object_ref (self);
  Completion completion = { 0 };

  if (!weft_loop_acquire (kept, error))
    return FALSE;

  context = g_main_context_ref (self->context);
  if (future != NULL)
    weft_future_listen (&completion.listener, future, self, note_completion, NULL);

  if (block)
    {
      /* A stop that came before the run still lets the work that is ready have a turn. */
      do
        g_main_context_iteration (context, !self->stopping);
      while (!completion.done && !self->stopping && !self->closed);

      self->stopping = FALSE;
    }
  else
    {
      while (g_main_context_iteration (context, FALSE))
        ;
    }

  if (future != NULL && !completion.done && !weft_future_unlisten (&completion.listener))
    while (!completion.done && !self->closed)
      g_main_context_iteration (context, TRUE);

  /* The program may be about to end. */
  if (future != NULL && weft_future_is_done (future))
    weft_future_mark_observed (future);
  if (weft_thread.frame.loop != self)
    weft_loop_flush_reports (self);

  g_main_context_release (context);

  return TRUE;
}

/**
 * weft_loop_run_until_complete:
 * @self: a loop
 * @future: the future to wait for
 * @error: return location for an error
 *
 * Iterates the loop's context until @future has settled and the callbacks that
 * it had on this loop have run. The calling thread becomes the loop's thread.
 *
 * Fails with the future's error, or with `WEFT_ERROR_STOPPED` if
 * [method@Weft.Loop.stop] comes first, which leaves @future running.
 *
 * Returns: whether @future succeeded
 */
gboolean
weft_loop_run_until_complete (WeftLoop *self, WeftFuture *future, GError **error)
{
  g_autoptr (WeftFuture) kept = NULL;

  g_return_val_if_fail (WEFT_IS_LOOP (self), FALSE);
  g_return_val_if_fail (WEFT_IS_FUTURE (future), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  kept = g_object_ref (future);
  if (weft_thread.frame.task != NULL &&
      !weft_task_check_deadlock (weft_thread.frame.task, kept, error))
    return FALSE;

  weft_task_ensure_started (future);
  if (!run (self, future, TRUE, error))
    return FALSE;
  if (!weft_future_is_done (future))
    return weft_fail (error, WEFT_ERROR_STOPPED,
                      _ ("The loop was stopped before the future settled"));

  return weft_future_get_result (future, error) != NULL;
}

/**
 * weft_loop_run_forever:
 * @self: a loop
 *
 * Iterates the loop's context until [method@Weft.Loop.stop] is called. The
 * calling thread becomes the loop's thread.
 */
void
weft_loop_run_forever (WeftLoop *self)
{
  g_autoptr (GError) error = NULL;

  g_return_if_fail (WEFT_IS_LOOP (self));

  if (!run (self, NULL, TRUE, &error))
    g_critical ("%s: %s", G_STRFUNC, error->message);
}

/**
 * weft_loop_run_until_idle:
 * @self: a loop
 *
 * Iterates the loop's context until nothing is ready, without sleeping, and
 * reports the failures that nobody has observed by then. Meant for tests. The
 * calling thread becomes the loop's thread.
 */
void
weft_loop_run_until_idle (WeftLoop *self)
{
  g_autoptr (GError) error = NULL;

  g_return_if_fail (WEFT_IS_LOOP (self));

  if (!run (self, NULL, FALSE, &error))
    g_critical ("%s: %s", G_STRFUNC, error->message);
}

/**
 * weft_loop_stop:
 * @self: a loop
 *
 * Makes the innermost [method@Weft.Loop.run_forever] or
 * [method@Weft.Loop.run_until_complete] return after its current turn, or the
 * next one if none is running. Tasks stay as they are. Any thread.
 */
void
weft_loop_stop (WeftLoop *self)
{
  g_return_if_fail (WEFT_IS_LOOP (self));

  weft_loop_hold (self);
  self->stopping = TRUE;
  if (weft_thread.frame.loop == self)
    {
      self->slice_end = 0;
      self->slice_over = TRUE;
    }
  else
    {
      weft_loop_wake (self);
    }
  weft_loop_release (self);
}
