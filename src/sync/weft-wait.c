/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-wait-private.h"

#include "weft-body.h"
#include "weft-error-private.h"

static void
ignore_wake (WeftWork *work)
{
}

static gboolean
commit_at_once (WeftWaiter *waiter, const WeftWaiterFuncs *funcs)
{
  weft_waiter_init (waiter, funcs, NULL, ignore_wake, NULL);

  /* Another thread may complete the operation between the two calls. It does so under the lock
   * that the abort function takes, so it is done with the waiter by then. */
  return funcs->begin (waiter) || !funcs->abort (waiter);
}

gboolean
weft_waiter_try (WeftWaiter *waiter, const WeftWaiterFuncs *funcs, GError **error)
{
  if (commit_at_once (waiter, funcs))
    return TRUE;

  if (error != NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK,
                         _ ("The operation would have to wait"));
  return FALSE;
}

gboolean
weft_waiter_wait_off_fiber (WeftWaiter *waiter, const WeftWaiterFuncs *funcs, GError **error)
{
  if (weft_thread_may_block ())
    return weft_waiter_block (waiter, funcs, weft_get_cancellable (), error);

  /* The caller is on no fiber, so asking for its task gives the error that says so. */
  return commit_at_once (waiter, funcs) || weft_fiber_get_task (error) != NULL;
}

WeftFuture *
weft_waiter_refuse (GError *error)
{
  WeftFuture *future = weft_future_new ();

  weft_future_settle (future, NULL, error);
  return future;
}
