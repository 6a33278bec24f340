/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the running body of a task or a thread job can ask and say. */

#include "weft-body.h"

#include "weft-error-private.h"
#include "weft-task-private.h"

GError *
weft_body_check_outcome (gboolean ok, GError *error)
{
  /* An error that comes with TRUE is kept, or it would be lost. */
  if (!ok && error == NULL)
    weft_fail (&error, WEFT_ERROR_FAILED, _ ("The function failed without setting an error"));

  return error;
}

GError *
weft_body_run (WeftFuture *future,
               GCancellable *(*get_cancellable) (WeftFuture *future),
               WeftFunc func,
               gpointer data)
{
  WeftFrame outer = weft_thread.frame;
  GError *error = NULL;
  gboolean ok;

  weft_thread.frame.task = NULL;
  weft_thread.frame.body = future;
  weft_thread.frame.get_cancellable = get_cancellable;
  ok = func (data, &error);
  weft_thread.frame = outer;

  return weft_body_check_outcome (ok, error);
}

gboolean
weft_body_take_result (GValue *value)
{
  GValue replaced = *value;

  if (G_LIKELY (weft_thread.frame.body != NULL))
    {
      GValue *result = &weft_future_get_private (weft_thread.frame.body)->value;

      replaced = *result;
      *result = *value;
    }
  else
    {
      g_critical ("A result can be returned only from the body of a task or of a thread job");
    }

  if (G_VALUE_TYPE (&replaced) != G_TYPE_INVALID)
    g_value_unset (&replaced);

  return TRUE;
}

/**
 * weft_return_value:
 * @value: (nullable): the result, which is copied, or `NULL` for none
 *
 * Sets the result of the running task or thread job, which its future gets if
 * the body succeeds. A later call replaces it.
 *
 * Returns: `TRUE`, so that a body can end with `return weft_return_value (&value);`
 */
gboolean
weft_return_value (const GValue *value)
{
  GValue copy = G_VALUE_INIT;

  return weft_body_take_result (weft_value_copy (value, &copy));
}

/**
 * weft_report_progress:
 * @progress: a fraction from 0 to 1
 *
 * Calls [method@Weft.Future.set_progress] on the running task or thread job.
 * Elsewhere it does nothing.
 */
void
weft_report_progress (double progress)
{
  if (weft_thread.frame.body != NULL)
    weft_future_set_progress (weft_thread.frame.body, progress);
}

/**
 * weft_get_cancellable:
 *
 * Gets a cancellable that follows the innermost scope of the running task, or
 * the running thread job. Cancelling it does not cancel them.
 *
 * Returns: (transfer none) (nullable): the cancellable, valid until that scope
 *   or body ends, or `NULL` outside a task and a job
 */
GCancellable *
weft_get_cancellable (void)
{
  WeftTask *task = weft_thread.frame.task;
  WeftTaskExtra *extra;

  if (task == NULL)
    return weft_thread.frame.body != NULL
               ? weft_thread.frame.get_cancellable (weft_thread.frame.body)
               : NULL;
  if (weft_task_get_current () == NULL)
    return NULL;
  if (task->scope != NULL)
    return weft_scope_get_cancellable (WEFT_SCOPE (task->scope));

  extra = weft_task_ensure_extra (task);
  if (extra->cancellable == NULL)
    extra->cancellable = g_cancellable_new ();
  if (weft_task_is_cancelled_here (task))
    g_cancellable_cancel (extra->cancellable);

  return extra->cancellable;
}

/**
 * weft_check_cancelled:
 * @error: return location for `G_IO_ERROR_CANCELLED`
 *
 * Fails if the running task's scope, or the running thread job, is cancelled.
 * It never suspends.
 *
 * Returns: `TRUE` to carry on, `FALSE` if cancelled
 */
gboolean
weft_check_cancelled (GError **error)
{
  WeftTask *task = weft_thread.frame.task;
  WeftFuture *body = weft_thread.frame.body;

  if (task != NULL)
    return !weft_caller_is_cancelled () || weft_task_fail_cancelled (task, error);

  return body == NULL || !weft_future_has_flag (body, WEFT_FUTURE_CANCELLING) ||
         weft_fail_cancelled (error);
}
