/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-fiber-private.h"
#include "weft-group-private.h"

gboolean
weft_group_is_cancelled (WeftGroup *self)
{
  return self->cancel_wanted || self->flow.origin != NULL || weft_flow_is_cancelled (&self->flow);
}

static gboolean
group_has_room (WeftGroup *self)
{
  return self->limit == 0 || self->flow.scope.n_children - self->n_queued < self->limit;
}

static void
group_dequeue (WeftGroup *self, WeftDeferred *deferred)
{
  weft_list_remove (&self->queue, &deferred->link);
  self->n_queued--;
}

static void
group_child_done (WeftFlow *flow, WeftFuture *child, WeftChildEnd end, gpointer tag)
{
  WeftGroup *self = (WeftGroup *) flow;
  WeftDeferred *deferred = tag;

  if (deferred != NULL && !deferred->admitted)
    group_dequeue (self, deferred);

  if (end != WEFT_CHILD_FAILED)
    return;

  if (self->policy == WEFT_GROUP_COLLECT)
    weft_future_mark_observed (child);
  else if (self->policy == WEFT_GROUP_CANCEL_ON_ERROR && weft_flow_decide (flow, child))
    weft_scope_cancel (WEFT_SCOPE (&flow->scope)); /* with no siblings too, for late joiners */
}

void
weft_group_admit_queued (WeftGroup *self)
{
  while (self->n_queued > 0 && group_has_room (self) && !weft_group_is_cancelled (self))
    {
      WeftDeferred *deferred = weft_container_of (self->queue.head, WeftDeferred, link);

      group_dequeue (self, deferred);
      weft_deferred_admit (deferred);
    }
}

static gboolean
group_advance (WeftFlow *flow)
{
  weft_group_admit_queued ((WeftGroup *) flow);

  return flow->closing || weft_future_has_flag (flow->future, WEFT_FUTURE_CANCELLING);
}

static gboolean
group_conclude (WeftFlow *flow, GValue *result, GError **error)
{
  WeftGroup *self = (WeftGroup *) flow;

  if (weft_future_has_flag (flow->future, WEFT_FUTURE_CANCELLING) ||
      (flow->scope.timed_out && flow->cut_short))
    return weft_flow_fail_cut_short (flow, error);

  return self->children == NULL || weft_results_return (self->children, result);
}

static void
group_release (WeftFlow *flow)
{
  g_clear_pointer (&((WeftGroup *) flow)->children, g_ptr_array_unref);
}

static const WeftFlowFuncs group_funcs = {
  .name = "WeftTaskGroup",
  .child_done = group_child_done,
  .advance = group_advance,
  .conclude = group_conclude,
  .release = group_release,
};

void
weft_group_apply_cancel (gpointer future)
{
  WeftFlow *flow = weft_flow_from_future (future);

  if (!flow->ended)
    weft_scope_cancel (WEFT_SCOPE (&flow->scope));
}

void
weft_group_report_unclaimed (gpointer group)
{
  WeftGroup *self = group;
  g_autoptr (GPtrArray) children = g_steal_pointer (&self->unclaimed);

  /* The loop reports those that fail from now on. */
  self->policy = WEFT_GROUP_INDEPENDENT;
  for (guint i = 0; i < children->len; i++)
    if (weft_future_get_error (children->pdata[i]) != NULL)
      weft_flow_report_undelivered (&self->flow, children->pdata[i]);
}

void
weft_group_adopt (WeftGroup *self, WeftFuture *child, WeftDeferred *deferred)
{
  if (self->children != NULL)
    g_ptr_array_add (self->children, g_object_ref (child));

  weft_scope_state_add (&self->flow.scope, child, deferred);
  weft_task_ensure_started (child);
}

WeftFuture *
weft_group_submit (WeftGroup *self, WeftFlowJob *job)
{
  WeftLoop *loop = self->flow.scope.loop;
  WeftDeferred *deferred;

  if (self->flow.ended)
    return weft_flow_job_refuse (job, &self->flow);

  /* A task starts later in any case, so with room for it nothing need stand in front of it. */
  if (job->body != NULL && self->n_queued == 0 && group_has_room (self) &&
      !weft_group_is_cancelled (self))
    {
      WeftTask *task =
          weft_fiber_create_task (loop, job->body, job->data, job->notify, job->name, job->site);

      weft_group_adopt (self, WEFT_FUTURE (task), NULL);
      return WEFT_FUTURE (task);
    }

  deferred = weft_deferred_new (job, &self->flow);
  weft_list_append (&self->queue, &deferred->link);
  self->n_queued++;
  weft_group_adopt (self, deferred->flow.future, deferred);
  weft_group_admit_queued (self);

  return deferred->flow.future;
}

WeftGroup *
weft_group_new (void)
{
  return weft_flow_new (&group_funcs, sizeof (WeftGroup), weft_loop_get_current ());
}
