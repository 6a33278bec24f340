/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-loop.h"
#include "weft-task.h"

G_BEGIN_DECLS

/**
 * WeftTaskState:
 * @WEFT_TASK_STATE_NEW: not started
 * @WEFT_TASK_STATE_READY: queued for its next step
 * @WEFT_TASK_STATE_RUNNING: in a step
 * @WEFT_TASK_STATE_WAITING: suspended in an await
 * @WEFT_TASK_STATE_DONE: finished
 *
 * Where a task is in its life.
 */
typedef enum
{
  WEFT_TASK_STATE_NEW,
  WEFT_TASK_STATE_READY,
  WEFT_TASK_STATE_RUNNING,
  WEFT_TASK_STATE_WAITING,
  WEFT_TASK_STATE_DONE,
} WeftTaskState;

WEFT_EXPORT GPtrArray *weft_loop_list_tasks (WeftLoop *self);
WEFT_EXPORT char *weft_loop_dump_tasks (WeftLoop *self);
WEFT_EXPORT gboolean weft_loop_get_timing (WeftLoop *self);
WEFT_EXPORT void weft_loop_set_timing (WeftLoop *self, gboolean timing);
WEFT_EXPORT void weft_loop_set_slow_step (WeftLoop *self, GTimeSpan threshold);

WEFT_EXPORT WeftTaskState weft_task_get_state (WeftTask *self);
WEFT_EXPORT WeftTask *weft_task_get_parent (WeftTask *self);
WEFT_EXPORT char *weft_task_describe_wait (WeftTask *self);
WEFT_EXPORT GTimeSpan weft_task_get_run_time (WeftTask *self);
WEFT_EXPORT GTimeSpan weft_task_get_longest_step (WeftTask *self);

G_END_DECLS
