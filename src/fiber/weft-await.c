/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The direct form of waiting. */

#include "weft-await.h"

#include "weft-error-private.h"
#include "weft-fiber-private.h"

/* An await that need not wait still spends the slice, or a task whose awaits are always ready, or
 * always fail, would never let go of the loop. */
static inline void
spend_turn (WeftTask *task)
{
  if (G_LIKELY (!weft_loop_slice_is_over (task->loop)))
    return;

  task->paused = TRUE;
  weft_fiber_suspend (task);
}

static inline void
wait_in_task (WeftTask *task, WeftWaiter *waiter, const WeftWaiterFuncs *funcs)
{
  weft_waiter_init (waiter, funcs, task->loop, weft_task_wake, task);
  waiter->lane = task->lane;
  if (funcs->begin (waiter))
    {
      spend_turn (task);
      return;
    }

  task->waiter = waiter;
  weft_fiber_suspend (task);
}

gboolean
weft_waiter_wait (WeftWaiter *waiter, const WeftWaiterFuncs *funcs, GError **error)
{
  WeftTask *task = weft_fiber_get_task (error);

  if (G_UNLIKELY (task == NULL))
    return FALSE;

  if (G_UNLIKELY (weft_task_is_cancelled_here (task)) && !funcs->joins)
    {
      spend_turn (task);
      return weft_task_fail_cancelled (task, error);
    }

  wait_in_task (task, waiter, funcs);

  return G_LIKELY (!waiter->aborted) || weft_task_fail_cancelled (task, error);
}

/* The caller holds a reference to @future. */
static gboolean
await_held (WeftFuture *future, GError **error)
{
  WeftTask *task = weft_fiber_get_task (error);
  WeftFutureWaiter wait;
  gboolean refused;

  if (G_UNLIKELY (task == NULL) || !weft_task_check_deadlock (task, future, error))
    return FALSE;

  refused = weft_task_is_cancelled_here (task);
  weft_task_ensure_started (future);
  wait.future = future;
  wait_in_task (task, &wait.waiter, &weft_future_waiter_funcs);

  return weft_task_finish_await (task, future, refused || wait.waiter.aborted, error);
}

/**
 * weft_await: (skip)
 * @future: the future to wait for
 * @error: return location for an error
 *
 * Suspends the running task until @future has settled. Read the result with
 * [method@Weft.Future.get_result] or a typed form of it.
 *
 * If the task is cancelled meanwhile, work behind @future is asked to stop and
 * this returns when it has, with its outcome; a plain future is just left. In a
 * scope that is cancelled already the await always fails. Only in a fiber.
 *
 * Returns: whether @future succeeded
 */
gboolean
weft_await (WeftFuture *future, GError **error)
{
  g_return_val_if_fail (WEFT_IS_FUTURE (future), FALSE);

  /* Another task may drop the caller's reference while this one waits. */
  return weft_await_take (g_object_ref (future), NULL, error);
}

/**
 * weft_await_take: (skip)
 * @future: (transfer full): the future to wait for
 * @result: (out caller-allocates) (optional): an unset value, which gets a copy of the result
 * @error: return location for an error
 *
 * Calls [func@Weft.await] and drops the reference to @future, so that a call
 * which returns a future can be awaited in place. @result stays unset on
 * failure, and if the future has no result.
 *
 * Returns: whether @future succeeded
 */
gboolean
weft_await_take (WeftFuture *future, GValue *result, GError **error)
{
  gboolean ok;

  g_return_val_if_fail (WEFT_IS_FUTURE (future), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  ok = await_held (future, error);
  if (ok && result != NULL)
    weft_value_copy (weft_future_peek_value (future), result);
  weft_future_release (future);

  return ok;
}

/**
 * weft_yield: (skip)
 * @error: return location for an error
 *
 * Lets everything else that is ready run, and input and drawing too once the
 * loop's budget is spent. Only in a fiber.
 *
 * Returns: `FALSE` if the scope is cancelled
 */
gboolean
weft_yield (GError **error)
{
  WeftTask *task = weft_fiber_get_task (error);

  if (G_UNLIKELY (task == NULL))
    return FALSE;

  task->paused = TRUE;
  weft_fiber_suspend (task);

  return G_LIKELY (!weft_task_is_cancelled_here (task)) || weft_task_fail_cancelled (task, error);
}
