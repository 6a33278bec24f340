/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-error-private.h"
#include "weft-flow.h"
#include "weft-results.h"
#include "weft-scope-private.h"

/* A flow is a future whose work is a scope of other futures: cancelling it cancels them, and it
 * settles only after the last has ended. An operation is a struct that starts with a WeftFlow, and
 * a table of functions, which all run on the loop's thread. The struct lives as long as the future.
 *
 * A flow observes only the failures that it takes in. The loop reports the rest. */
typedef struct _WeftFlow WeftFlow;

typedef enum
{
  WEFT_CHILD_SUCCEEDED,
  WEFT_CHILD_FAILED,
  WEFT_CHILD_CANCELLED, /* by someone else */
  WEFT_CHILD_CUT_SHORT, /* by the flow; a child with no work behind it may still be pending */
} WeftChildEnd;

typedef struct
{
  /* For reports. */
  const char *name;

  /* Adopts the futures that exist already; runs no callback of the user's. May be NULL. */
  void (*begin) (WeftFlow *flow);

  /* Takes note of how a child ended. NULL lets the first child that is not cut short decide. */
  void (*child_done) (WeftFlow *flow, WeftFuture *child, WeftChildEnd end, gpointer tag);

  /* Starts what is due, after anything has happened, and is never entered twice. Returns whether
   * the flow may end once it has no children. NULL if it always may. */
  gboolean (*advance) (WeftFlow *flow);

  /* The outcome of a flow that no child decided. NULL if it can only have been cut short. */
  gboolean (*conclude) (WeftFlow *flow, GValue *result, GError **error);

  /* Drops the user's data, just before the future settles. May be NULL. */
  void (*release) (WeftFlow *flow);
} WeftFlowFuncs;

struct _WeftFlow
{
  WeftScopeState scope;
  WeftList plain; /* children with no work behind them, which the scope counts but cannot cancel */
  const WeftFlowFuncs *funcs;
  WeftFuture *future;
  WeftFuture *origin; /* the child whose outcome is the flow's */
  WeftFuture *followed;
  WeftTimer follow_timer;
  gulong progress_handler;
  WeftWork work;
  guint8 begun;
  guint8 queued;
  guint8 advancing;
  guint8 advance_again;
  guint8 cut_short; /* some child was */
  guint8 closing;   /* no more children are expected from outside */
  guint8 ended;
};

/* Any thread. A zeroed operation of @size bytes on @loop. The caller owns the reference to its
 * future, which weft_flow_start() returns once the operation is filled in. */
gpointer weft_flow_new (const WeftFlowFuncs *funcs, gsize size, WeftLoop *loop);
WeftFuture *weft_flow_start (WeftFlow *flow);

/* The operation behind a future that weft_flow_start() gave. */
gpointer weft_flow_from_future (WeftFuture *future);

/* Has the advance function run soon. */
void weft_flow_kick (WeftFlow *flow);

/* Any thread. For the finalizer of a handle: marks the flow as closing, and drops the handle's
 * reference to its future. */
void weft_flow_abandon (WeftFlow *flow);

/* Adds a child. Cancelling the flow leaves a plain future as it is, as cancelling an await does. */
void weft_flow_add (WeftFlow *flow, WeftFuture *child, gpointer tag);

/* Adds the one child that stands for the whole flow, whose progress the flow shows as its own. */
void weft_flow_follow (WeftFlow *flow, WeftFuture *child);

/* Makes the outcome of @child, which is done, the flow's and cancels the other children. Returns
 * FALSE, having done nothing, if an earlier child has decided. */
gboolean weft_flow_decide (WeftFlow *flow, WeftFuture *child);

/* Sets the error of a flow that cancellation or its deadline ended. Returns FALSE. */
gboolean weft_flow_fail_cut_short (WeftFlow *flow, GError **error);

/* True from the moment of the request, which may take a turn of the loop to reach the scope. */
static inline gboolean
weft_flow_is_cancelled (WeftFlow *flow)
{
  return flow->scope.cancelled || weft_future_has_flag (flow->future, WEFT_FUTURE_CANCELLING);
}

/* A plain future that has failed with @error, which it takes. */
WeftFuture *weft_flow_new_failure (GError *error);

/* @future, or if it is NULL a failure which says that a callback returned none. */
WeftFuture *weft_flow_require_future (WeftFuture *future);

/* Work that has yet to start: @start, or else @body as a task. */
typedef struct
{
  WeftFutureFunc start;
  WeftFunc body;
  gpointer data;
  GDestroyNotify notify;
  const char *name;
  const char *site;
} WeftFlowJob;

/* Gives a full reference. The job keeps its data, and can be run again. */
WeftFuture *weft_flow_job_run (WeftFlowJob *job, WeftLoop *loop);
void weft_flow_job_clear (WeftFlowJob *job);

/* Drops a job that @flow, having ended, cannot take. Gives a future that says why. */
WeftFuture *weft_flow_job_refuse (WeftFlowJob *job, WeftFlow *flow);

/* The future of a job that waits for its turn. If it is cancelled first, the job never runs. */
typedef struct
{
  WeftFlow flow;
  WeftFlowJob job;
  WeftLink link; /* in the queue of whoever admits it */
  WeftFlow *owner;
  guint8 admitted;
  guint8 started;
  guint8 stale; /* a result that comes after all is dropped */
} WeftDeferred;

/* Takes over @job. The caller owns the reference to the future, and makes it a child of @owner. */
WeftDeferred *weft_deferred_new (const WeftFlowJob *job, WeftFlow *owner);
void weft_deferred_admit (WeftDeferred *self);

/* Whether @task is a child of @flow, by itself or as the work of a deferred job. */
gboolean weft_flow_holds_task (WeftFlow *flow, WeftTask *task);

/* An array that owns @futures, or NULL, after a critical, if one of them is no future. */
GPtrArray *weft_flow_copy_futures (WeftFuture **futures, guint n_futures);

/* Shares @futures, an array that owns them. */
WeftResults *weft_results_new (GPtrArray *futures);

/* Sets @result, which is unset, to a new WeftResults. Returns TRUE. */
gboolean weft_results_return (GPtrArray *futures, GValue *result);

/* Reports the failure of @future, if it has one, which a flow took in and nobody will now get. */
void weft_flow_report_undelivered (WeftFlow *flow, WeftFuture *future);
