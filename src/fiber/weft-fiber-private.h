/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-context-private.h"
#include "weft-fiber.h"
#include "weft-task-private.h"

/* A fiber task on @loop that weft_task_start() has yet to start. @name and @site are static. */
WeftTask *weft_fiber_create_task (WeftLoop *loop,
                                  WeftFunc func,
                                  gpointer data,
                                  GDestroyNotify notify,
                                  const char *name,
                                  const char *site);

/* The running task, or NULL with an error that says why the caller cannot suspend. */
WeftTask *weft_fiber_get_task (GError **error);

/* Leaves the running fiber until its task is stepped again. */
void weft_fiber_suspend (WeftTask *task);

/* The direct form of an operation; see weft-waiter-private.h. Returns TRUE when it has committed,
 * and FALSE when it was aborted or never began. An operation that is complete at once still lets
 * others run when the slice is over. With funcs->joins it returns FALSE only for misuse, or when
 * the abort function withdrew it. */
gboolean weft_waiter_wait (WeftWaiter *waiter, const WeftWaiterFuncs *funcs, GError **error);
