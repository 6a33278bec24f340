/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-fiber-private.h"
#include "weft-flow-private.h"

WeftFuture *
weft_flow_job_run (WeftFlowJob *job, WeftLoop *loop)
{
  WeftTask *task;

  if (job->start != NULL)
    return weft_flow_require_future (job->start (job->data));

  task = weft_fiber_create_task (loop, job->body, job->data, NULL, job->name, job->site);
  weft_task_start (task, WEFT_START_LAZY);

  return WEFT_FUTURE (task);
}

void
weft_flow_job_clear (WeftFlowJob *job)
{
  GDestroyNotify notify = g_steal_pointer (&job->notify);

  if (notify != NULL)
    notify (job->data);
}

WeftFuture *
weft_flow_job_refuse (WeftFlowJob *job, WeftFlow *flow)
{
  GError *error = NULL;

  weft_flow_job_clear (job);
  if (flow->origin != NULL || weft_flow_is_cancelled (flow))
    weft_fail_cancelled (&error);
  else
    weft_fail (&error, WEFT_ERROR_CLOSED,
               _ ("The work was added after its group or slot had ended"));

  return weft_flow_new_failure (error);
}

static void
deferred_child_done (WeftFlow *flow, WeftFuture *child, WeftChildEnd end, gpointer tag)
{
  WeftDeferred *self = (WeftDeferred *) flow;

  if (end == WEFT_CHILD_FAILED || (end != WEFT_CHILD_CUT_SHORT && !self->stale))
    weft_flow_decide (flow, child);
}

static gboolean
deferred_advance (WeftFlow *flow)
{
  WeftDeferred *self = (WeftDeferred *) flow;
  g_autoptr (WeftFuture) work = NULL;

  if (self->started || weft_flow_is_cancelled (flow))
    return TRUE;
  if (!self->admitted)
    return FALSE;

  self->started = TRUE;
  work = weft_flow_job_run (&self->job, flow->scope.loop);
  weft_flow_follow (flow, work);

  return TRUE;
}

static void
deferred_release (WeftFlow *flow)
{
  weft_flow_job_clear (&((WeftDeferred *) flow)->job);
}

static const WeftFlowFuncs deferred_funcs = {
  .name = "job",
  .child_done = deferred_child_done,
  .advance = deferred_advance,
  .release = deferred_release,
};

WeftDeferred *
weft_deferred_new (const WeftFlowJob *job, WeftFlow *owner)
{
  WeftDeferred *self = weft_flow_new (&deferred_funcs, sizeof *self, owner->scope.loop);
  WeftFuturePrivate *priv = weft_future_get_private (self->flow.future);

  self->job = *job;
  self->owner = owner;
  if (job->name != NULL)
    priv->name = job->name;
  priv->site = job->site;
  weft_flow_start (&self->flow);

  return self;
}

void
weft_deferred_admit (WeftDeferred *self)
{
  self->admitted = TRUE;
  weft_flow_kick (&self->flow);
}

gboolean
weft_flow_holds_task (WeftFlow *flow, WeftTask *task)
{
  WeftDeferred *deferred;

  if (task->parent == &flow->scope)
    return TRUE;

  /* Every flow has the same child function, and no other scope has it. */
  if (task->parent == NULL || task->parent->child_done != flow->scope.child_done)
    return FALSE;

  deferred = (WeftDeferred *) weft_container_of (task->parent, WeftFlow, scope);

  return deferred->flow.funcs == &deferred_funcs && deferred->owner == flow;
}
