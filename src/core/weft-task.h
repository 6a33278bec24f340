/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-coroutine.h"

G_BEGIN_DECLS

#define WEFT_TYPE_TASK (weft_task_get_type ())
WEFT_EXPORT G_DECLARE_FINAL_TYPE (WeftTask, weft_task, WEFT, TASK, WeftFuture)

    /**
 * WeftStart:
 * @WEFT_START_LAZY: the first step runs on the loop's next turn
 * @WEFT_START_EAGER: the first step runs before the call returns, unless
 *   another thread is running the loop
 *
 * When a task starts.
 */
    typedef enum {
      WEFT_START_LAZY,
      WEFT_START_EAGER,
    } WeftStart;

/**
 * WeftPriority:
 * @WEFT_PRIORITY_LOW: background work
 * @WEFT_PRIORITY_DEFAULT: the priority of callbacks and of new tasks
 * @WEFT_PRIORITY_HIGH: work that the user is waiting for
 *
 * A task's share of a busy loop. A priority gets eight turns for each one of
 * the priorities below it, so none starves.
 */
typedef enum
{
  WEFT_PRIORITY_LOW = -1,
  WEFT_PRIORITY_DEFAULT = 0,
  WEFT_PRIORITY_HIGH = 1,
} WeftPriority;

WEFT_EXPORT WeftTask *weft_task_new (WeftCoroutine *coroutine, WeftLoop *loop);
WEFT_EXPORT void weft_task_start (WeftTask *self, WeftStart start);
WEFT_EXPORT WeftTask *weft_task_get_current (void);

WEFT_EXPORT const char *weft_task_get_name (WeftTask *self);
WEFT_EXPORT void weft_task_set_name (WeftTask *self, const char *name);
WEFT_EXPORT const char *weft_task_get_spawn_site (WeftTask *self);
WEFT_EXPORT void weft_task_set_spawn_site (WeftTask *self, const char *site);
WEFT_EXPORT WeftPriority weft_task_get_priority (WeftTask *self);
WEFT_EXPORT void weft_task_set_priority (WeftTask *self, WeftPriority priority);

WEFT_EXPORT gpointer weft_task_get_local (WeftTask *self, const char *key);
WEFT_EXPORT void
weft_task_set_local (WeftTask *self, const char *key, gpointer data, GDestroyNotify notify);

WEFT_EXPORT WeftFuture *weft_ensure_future (GObject *awaitable);

WEFT_EXPORT WeftTask *weft_spawn_stackless_at (
    WeftStepFunc step, gpointer data, GDestroyNotify notify, const char *name, const char *site);

/**
 * weft_spawn_stackless:
 * @step: the step function
 * @data: data for @step
 * @notify: releases @data when the task ends
 *
 * Calls [func@Weft.spawn_stackless_at] with the name of @step and the call site.
 */
#define weft_spawn_stackless(step, data, notify)                                                   \
  weft_spawn_stackless_at (step, data, notify, #step, G_STRLOC)

G_END_DECLS
