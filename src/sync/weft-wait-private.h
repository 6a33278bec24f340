/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-fiber-private.h"

/* More forms for operations whose begin and abort functions are safe on any thread. Each returns
 * TRUE if the operation committed. */

/* Fails with G_IO_ERROR_WOULD_BLOCK rather than wait. */
gboolean weft_waiter_try (WeftWaiter *waiter, const WeftWaiterFuncs *funcs, GError **error);

gboolean
weft_waiter_wait_off_fiber (WeftWaiter *waiter, const WeftWaiterFuncs *funcs, GError **error);

/* Parks a fiber, and blocks a thread that runs no loop. Anywhere else it is misuse to wait, but an
 * operation that need not wait succeeds. */
static inline gboolean
weft_waiter_wait_anywhere (WeftWaiter *waiter, const WeftWaiterFuncs *funcs, GError **error)
{
  WeftTask *task = weft_thread.frame.task;

  if (G_LIKELY (task != NULL && task->fiber != NULL))
    {
      if (G_LIKELY (weft_waiter_wait (waiter, funcs, error)))
        return TRUE;
      if (weft_task_get_current () != NULL)
        return FALSE;

      /* The caller is a callback of a main loop that is nested in the task. */
      g_clear_error (error);
    }

  return weft_waiter_wait_off_fiber (waiter, funcs, error);
}

/* The future form of an operation that is refused before it begins. Takes @error. */
WeftFuture *weft_waiter_refuse (GError *error);
