/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-flow-private.h"

#include "weft-task-private.h"

/* A signal handler costs more than the whole of a short piece of work, whose progress no one sees. */
#define FOLLOW_DELAY (16 * G_TIME_SPAN_MILLISECOND)

#define WEFT_TYPE_FLOW_FUTURE (weft_flow_future_get_type ())
G_DECLARE_FINAL_TYPE (WeftFlowFuture, weft_flow_future, WEFT, FLOW_FUTURE, WeftFuture)

struct _WeftFlowFuture
{
  WeftFuture parent_instance;

  WeftFlow *flow;
};

G_DEFINE_FINAL_TYPE (WeftFlowFuture, weft_flow_future, WEFT_TYPE_FUTURE)

static void
unfollow (WeftFlow *flow)
{
  if (flow->followed == NULL)
    return;

  weft_loop_stop_timer (flow->scope.loop, &flow->follow_timer);
  g_clear_signal_handler (&flow->progress_handler, flow->followed);
  flow->followed = NULL;
}

static void
copy_progress (WeftFuture *child, GParamSpec *pspec, WeftFlow *flow)
{
  weft_future_set_progress (flow->future, weft_future_get_progress (child));
}

static void
watch_progress (WeftTimer *timer)
{
  WeftFlow *flow = weft_container_of (timer, WeftFlow, follow_timer);

  flow->progress_handler =
      g_signal_connect (flow->followed, "notify::progress", G_CALLBACK (copy_progress), flow);
  copy_progress (flow->followed, NULL, flow);
}

static void
wind_up (WeftFlow *flow)
{
  g_autoptr (GError) verdict = NULL;

  flow->ended = TRUE;
  weft_scope_state_finish (&flow->scope, FALSE, &verdict);
  if (flow->funcs->release != NULL)
    flow->funcs->release (flow);
}

static void
end (WeftFlow *flow)
{
  GValue *result = &weft_future_get_private (flow->future)->value;
  GError *error = NULL;

  if (flow->origin != NULL)
    {
      WeftFuture *child = flow->origin;

      if (weft_future_peek_error (child) != NULL)
        error = g_error_copy (weft_future_peek_error (child));
      else
        weft_value_copy (weft_future_peek_value (child), result);

      /* Only the first of a line of flows is kept, so that the line can be freed as it goes. */
      flow->origin = g_object_ref (weft_future_get_origin (child));
      weft_future_release (child);
    }
  else if (flow->funcs->conclude != NULL)
    flow->funcs->conclude (flow, result, &error);
  else
    weft_flow_fail_cut_short (flow, &error);

  wind_up (flow);
  weft_future_end_work (flow->future, error);
}

static void
advance (WeftFlow *flow)
{
  gboolean may_end = TRUE;

  /* The user's callback may be running a main loop, from which this call comes. */
  if (flow->advancing)
    {
      flow->advance_again = TRUE;
      return;
    }

  flow->advancing = TRUE;
  do
    {
      flow->advance_again = FALSE;
      if (flow->funcs->advance != NULL)
        may_end = flow->funcs->advance (flow);
    }
  while (flow->advance_again);
  flow->advancing = FALSE;

  /* Queued work holds no reference, so the end is left to it. */
  if (may_end && flow->scope.n_children == 0 && !flow->queued)
    end (flow);
}

static void
begin (WeftFlow *flow)
{
  flow->begun = TRUE;
  if (flow->funcs->begin != NULL)
    flow->funcs->begin (flow);
}

static void
run_queued (WeftWork *work)
{
  WeftFlow *flow = weft_container_of (work, WeftFlow, work);

  if (!flow->begun)
    begin (flow);

  flow->queued = FALSE;
  advance (flow);
}

static WeftChildEnd
classify (WeftFlow *flow, WeftFuture *child)
{
  const GError *error;

  if (!weft_future_has_flag (child, WEFT_FUTURE_DONE))
    return WEFT_CHILD_CUT_SHORT;

  error = weft_future_peek_error (child);
  if (error == NULL)
    return WEFT_CHILD_SUCCEEDED;
  if (!weft_error_is_cancelled (error))
    return WEFT_CHILD_FAILED;

  return weft_flow_is_cancelled (flow) ? WEFT_CHILD_CUT_SHORT : WEFT_CHILD_CANCELLED;
}

static void
on_child_done (WeftScopeState *scope, WeftFuture *child, gpointer tag)
{
  WeftFlow *flow = weft_container_of (scope, WeftFlow, scope);
  WeftChildEnd child_end = classify (flow, child);
  gboolean was_advancing = flow->advancing;

  if (child == flow->followed)
    unfollow (flow);
  if (child_end == WEFT_CHILD_CUT_SHORT)
    flow->cut_short = TRUE;

  /* Deciding runs cancel handlers, under which the flow must not end. */
  flow->advancing = TRUE;
  if (flow->funcs->child_done != NULL)
    flow->funcs->child_done (flow, child, child_end, tag);
  else if (child_end != WEFT_CHILD_CUT_SHORT)
    weft_flow_decide (flow, child);
  flow->advancing = was_advancing;

  advance (flow);
}

static void
on_plain_child_done (WeftWork *work)
{
  g_autofree WeftScopeChild *child = weft_container_of (work, WeftScopeChild, listener.waiter.work);
  WeftFlow *flow = child->listener.waiter.owner;

  weft_list_remove (&flow->plain, &child->link);
  flow->scope.n_children--;
  on_child_done (&flow->scope, child->listener.future, child->tag);
  weft_future_release (child->listener.future);
}

static void
leave_plain_child (WeftScopeChild *child)
{
  if (weft_future_unlisten (&child->listener))
    weft_waiter_wake (&child->listener.waiter);
}

static void
on_cancel (WeftScopeState *scope)
{
  WeftFlow *flow = weft_container_of (scope, WeftFlow, scope);

  weft_list_foreach (link, &flow->plain)
    leave_plain_child (weft_container_of (link, WeftScopeChild, link));
  weft_flow_kick (flow);
}

static void
close_and_unref (gpointer data)
{
  WeftFlow *flow = data;

  flow->closing = TRUE;
  weft_flow_kick (flow);
  g_object_unref (flow->future);
}

static void
weft_flow_future_request_stop (WeftFuture *future)
{
  WeftFlow *flow = weft_flow_from_future (future);

  if (flow->ended)
    return;

  /* A scope that had cancelled itself does not call on_cancel() again. */
  weft_flow_kick (flow);
  weft_scope_state_propagate (&flow->scope);
  weft_forward_flush ();
}

static void
weft_flow_future_reset (WeftFuture *future)
{
  g_autofree WeftFlow *flow = g_steal_pointer (&WEFT_FLOW_FUTURE (future)->flow);

  if (flow != NULL)
    g_clear_pointer (&flow->origin, weft_future_release);
}

static void
weft_flow_future_finalize (GObject *object)
{
  weft_flow_future_reset (WEFT_FUTURE (object));

  G_OBJECT_CLASS (weft_flow_future_parent_class)->finalize (object);
}

static void
weft_flow_future_class_init (WeftFlowFutureClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_flow_future_finalize;
  WEFT_FUTURE_CLASS (klass)->request_stop = weft_flow_future_request_stop;
  weft_future_reset_flow = weft_flow_future_reset;
}

static void
weft_flow_future_init (WeftFlowFuture *self)
{
}

gpointer
weft_flow_new (const WeftFlowFuncs *funcs, gsize size, WeftLoop *loop)
{
  WeftFlowFuture *self = weft_future_alloc (WEFT_TYPE_FLOW_FUTURE, WEFT_SPARE_FLOW, loop);
  WeftFlow *flow = g_malloc0 (size);

  weft_scope_state_init (&flow->scope, loop, on_child_done);
  flow->scope.on_cancel = on_cancel;
  flow->funcs = funcs;
  flow->future = WEFT_FUTURE (self);
  weft_future_get_private (self)->name = funcs->name;
  self->flow = flow;

  return flow;
}

WeftFuture *
weft_flow_start (WeftFlow *flow)
{
  GMainContext *claimed = NULL;

  /* Set first: from weft_future_begin_work() on, the loop's thread may cancel the flow. */
  flow->queued = TRUE;

  if (!weft_future_begin_work (flow->future))
    {
      wind_up (flow);
      return flow->future;
    }

  if (weft_thread.frame.loop == flow->scope.loop ||
      (claimed = weft_loop_claim (flow->scope.loop)) != NULL)
    begin (flow);
  g_clear_pointer (&claimed, g_main_context_release);
  weft_loop_schedule (flow->scope.loop, &flow->work, run_queued);

  return flow->future;
}

gpointer
weft_flow_from_future (WeftFuture *future)
{
  return WEFT_FLOW_FUTURE (future)->flow;
}

void
weft_flow_kick (WeftFlow *flow)
{
  if (flow->queued || flow->ended)
    return;

  flow->queued = TRUE;
  weft_loop_schedule (flow->scope.loop, &flow->work, run_queued);
}

void
weft_flow_abandon (WeftFlow *flow)
{
  weft_loop_dispose_of (weft_future_get_loop (flow->future), flow, close_and_unref);
}

void
weft_flow_add (WeftFlow *flow, WeftFuture *child, gpointer tag)
{
  WeftScopeChild *plain;

  if (WEFT_FUTURE_GET_CLASS (child)->request_stop != NULL)
    {
      weft_scope_state_add (&flow->scope, child, tag);
      weft_task_ensure_started (child);
      return;
    }

  plain = g_new (WeftScopeChild, 1);
  plain->tag = tag;
  weft_list_append (&flow->plain, &plain->link);
  flow->scope.n_children++;
  weft_future_listen (&plain->listener, g_object_ref (child), flow->scope.loop, on_plain_child_done,
                      flow);
  if (flow->scope.cancelled)
    leave_plain_child (plain);
}

void
weft_flow_follow (WeftFlow *flow, WeftFuture *child)
{
  /* Another loop would notify on its own thread. */
  if (weft_future_get_private (child)->loop == flow->scope.loop &&
      !weft_future_has_flag (child, WEFT_FUTURE_DONE))
    {
      flow->followed = child;
      weft_loop_start_timer (flow->scope.loop, &flow->follow_timer,
                             weft_loop_get_time (flow->scope.loop) + FOLLOW_DELAY, watch_progress);
    }

  weft_flow_add (flow, child, NULL);
}

gboolean
weft_flow_decide (WeftFlow *flow, WeftFuture *child)
{
  if (flow->origin != NULL)
    return FALSE;

  flow->origin = g_object_ref (child);
  weft_future_mark_observed (child);
  if (flow->scope.n_children > 0)
    weft_scope_cancel (WEFT_SCOPE (&flow->scope));

  return TRUE;
}

gboolean
weft_flow_fail_cut_short (WeftFlow *flow, GError **error)
{
  if (flow->scope.timed_out && !weft_future_has_flag (flow->future, WEFT_FUTURE_CANCELLING))
    return weft_fail_timed_out (error);

  return weft_fail_cancelled (error);
}

WeftFuture *
weft_flow_new_failure (GError *error)
{
  WeftFuture *future = weft_future_new ();

  weft_future_settle (future, NULL, error);

  return future;
}

WeftFuture *
weft_flow_require_future (WeftFuture *future)
{
  if (G_LIKELY (future != NULL))
    return future;

  return weft_flow_new_failure (g_error_new_literal (
      WEFT_ERROR, WEFT_ERROR_FAILED, _ ("The function that starts the work returned no future")));
}

void
weft_flow_report_undelivered (WeftFlow *flow, WeftFuture *future)
{
  const GError *error;

  if (!weft_future_has_flag (future, WEFT_FUTURE_DONE))
    return;

  error = weft_future_peek_error (future);
  if (error != NULL && !weft_error_is_cancelled (error))
    weft_loop_report_error (flow->scope.loop, future, error);
}

/**
 * weft_future_get_origin:
 * @self: a future
 *
 * Gets the future whose outcome @self passed on: the winner of a race, the
 * child that failed a group, the work behind a timeout. Where that future had
 * passed it on too, this is the first in the line. Bindings find their native
 * values and exceptions on it.
 *
 * Any thread may call this.
 *
 * Returns: (transfer none): the origin; @self if it is pending or its outcome is its own
 */
WeftFuture *
weft_future_get_origin (WeftFuture *self)
{
  WeftFlow *flow;

  g_return_val_if_fail (WEFT_IS_FUTURE (self), NULL);

  if (G_OBJECT_TYPE (self) != WEFT_TYPE_FLOW_FUTURE ||
      !weft_future_has_flag (self, WEFT_FUTURE_DONE))
    return self;

  flow = weft_flow_from_future (self);

  return flow->origin != NULL ? flow->origin : self;
}
