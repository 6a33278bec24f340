/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-diagnostics.h"
#include "weft-scope-private.h"
#include "weft-task.h"

/* Takes a value (NULL for none) that a stackless coroutine yields. Returns a full reference to the
 * future whose outcome the coroutine is resumed with. */
typedef WeftFuture *(*WeftYieldFunc) (const GValue *value, gpointer data);

/* Run on the loop's thread when a task ends, before it settles. Its owner allocates it. */
typedef struct _WeftTaskHook WeftTaskHook;

struct _WeftTaskHook
{
  WeftLink link;
  void (*run) (WeftTaskHook *hook, WeftTask *task);
};

/* What few tasks need. */
typedef struct
{
  GData *locals;
  GCancellable *cancellable;
  GError *error; /* from weft_step_fail() */
  WeftYieldFunc yield_func;
  gpointer yield_data;
  GTimeSpan run_time;
  GTimeSpan longest_step;
} WeftTaskExtra;

struct _WeftTask
{
  WeftFuture parent_instance;

  WeftLoop *loop;
  WeftWaiter *waiter;    /* where it is parked */
  WeftScopeState *scope; /* the innermost */
  gpointer fiber;        /* while its step is running on one */
  const char *stack_top; /* where its fiber's frames begin; only ever prefetched */
  guint8 state;          /* a WeftTaskState */
  atomic_bool started;
  guint8 cancelled; /* unlike the future's flag, no other thread changes it during a step */
  guint8 lane;
  guint8 paused;        /* the step gave up its turn */
  guint8 await_refused; /* the stackless await began in a cancelled task */
  WeftStepFunc step;
  gpointer data;
  GDestroyNotify notify;
  WeftFutureWaiter wait; /* its turn in the queue, or its wait for a future */
  WeftList hooks;
  WeftTaskExtra *extra;
  WeftScopeState *parent; /* the scope whose child it is */
};

/* A task that weft_task_start() has yet to start. @name and @site are static strings. */
WeftTask *weft_task_create (WeftLoop *loop,
                            WeftStepFunc step,
                            gpointer data,
                            GDestroyNotify notify,
                            const char *name,
                            const char *site);

WeftTaskExtra *weft_task_ensure_extra (WeftTask *self);

/* Whether an await would fail now. */
static inline gboolean
weft_task_is_cancelled_here (WeftTask *self)
{
  return self->scope != NULL ? self->scope->cancelled : self->cancelled;
}

/* The same for the running task, if the caller is part of it and no callback of a nested loop. */
static inline gboolean
weft_caller_is_cancelled (void)
{
  WeftTask *task = weft_thread.frame.task;

  return task != NULL && weft_task_is_cancelled_here (task) && weft_task_get_current () != NULL;
}

/* Sets the error of an await that cancellation cut short. Returns FALSE. */
gboolean weft_task_fail_cancelled (WeftTask *self, GError **error);

/* The work function of a waiter whose owner is a task. */
void weft_task_wake (WeftWork *work);

/* Cuts short the await in which the task is parked. The caller follows with weft_forward_flush(). */
void weft_task_interrupt (WeftTask *self);

/* Starts @future if it is a task that nobody has started, so that waiting for it cannot hang. */
void weft_task_ensure_started (WeftFuture *future);

/* Fails if awaiting @future would have the task wait for itself. */
gboolean weft_task_check_deadlock (WeftTask *self, WeftFuture *future, GError **error);

/* The outcome of an await of @future that has ended. @refused says that the task was cancelled
 * before it began, or that the waiter aborted. */
gboolean
weft_task_finish_await (WeftTask *self, WeftFuture *future, gboolean refused, GError **error);

/* Runs a step with the clock on. */
WeftStep weft_task_step_timed (WeftTask *self, const GValue *value, const GError *error);

/* Hands a coroutine to a task. A coroutine runs once, so a second call returns FALSE. */
gboolean weft_coroutine_claim (WeftCoroutine *self);

/* Between the files of the task. */
extern const WeftWaiterFuncs weft_foreign_waiter_funcs;
void weft_task_request_stop (WeftFuture *future);
