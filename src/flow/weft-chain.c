/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-chain.h"

#include "weft-await.h"
#include "weft-fiber-private.h"
#include "weft-flow-private.h"

/* Each operation here stands behind one other future. */
typedef struct
{
  WeftFlow flow;
  WeftFuture *source;
  WeftChainFunc func;
  gpointer data;
  GDestroyNotify notify;
  gint64 deadline;
  WeftFutureWaiter listener; /* for a future that cancellation must not reach */
  WeftFuture *watched;
  WeftChildEnd source_end;
  WeftChildEnd trigger; /* the end of the source that calls @func */
  guint8 source_ended;
  guint8 called;
} Chain;

static void
on_watched_done (WeftWork *work)
{
  Chain *self = weft_container_of (work, Chain, listener.waiter.work);

  self->listener.future = NULL;
  weft_flow_kick (&self->flow);
}

static void
chain_watch (Chain *self, WeftFuture *future)
{
  self->watched = g_object_ref (future);
  weft_future_listen (&self->listener, future, self->flow.scope.loop, on_watched_done, self);
  weft_task_ensure_started (future);
}

static gboolean
chain_is_watching (Chain *self)
{
  return self->listener.future != NULL;
}

static void
chain_begin (WeftFlow *flow)
{
  weft_flow_add (flow, ((Chain *) flow)->source, NULL);
}

static void
chain_child_done (WeftFlow *flow, WeftFuture *child, WeftChildEnd end, gpointer tag)
{
  Chain *self = (Chain *) flow;

  if (!self->source_ended)
    {
      self->source_ended = TRUE;
      self->source_end = end;
      if (end == WEFT_CHILD_FAILED)
        weft_future_mark_observed (child);
    }
  else if (end != WEFT_CHILD_CUT_SHORT)
    weft_flow_decide (flow, child);
}

static void
chain_pass_source_on (Chain *self)
{
  if (self->source_end != WEFT_CHILD_CUT_SHORT)
    weft_flow_decide (&self->flow, self->source);
}

static gboolean
chain_advance (WeftFlow *flow)
{
  Chain *self = (Chain *) flow;
  g_autoptr (WeftFuture) next = NULL;

  if (!self->source_ended || self->called)
    return TRUE;

  self->called = TRUE;
  if (self->source_end == self->trigger && !weft_flow_is_cancelled (flow))
    next = self->func (self->source, self->data);
  else if (self->source_end == WEFT_CHILD_SUCCEEDED && self->trigger == WEFT_CHILD_SUCCEEDED)
    return TRUE; /* The source's result is not what this link would have made of it. */

  if (next != NULL)
    weft_flow_add (flow, next, NULL);
  else
    chain_pass_source_on (self);

  return TRUE;
}

static void
chain_release (WeftFlow *flow)
{
  Chain *self = (Chain *) flow;

  g_clear_pointer (&self->source, weft_future_release);
  g_clear_object (&self->watched);
  if (self->notify != NULL)
    self->notify (self->data);
}

static void
finally_call (Chain *self)
{
  g_autoptr (WeftFuture) outcome = NULL;
  g_autoptr (WeftFuture) cleanup = NULL;
  GError *error = NULL;

  /* A cancelled chain leaves a plain source pending, and the function is promised an outcome. */
  if (weft_future_is_done (self->source))
    outcome = g_object_ref (self->source);
  else
    {
      weft_fail_cancelled (&error);
      outcome = weft_flow_new_failure (error);
    }

  self->called = TRUE;
  cleanup = self->func (outcome, self->data);
  if (cleanup == NULL)
    return;

  /* Not even a closing loop cancels it. */
  if (weft_future_get_loop (cleanup) == self->flow.scope.loop)
    weft_future_get_private (cleanup)->scoped = TRUE;
  chain_watch (self, cleanup);
}

static gboolean
finally_advance (WeftFlow *flow)
{
  Chain *self = (Chain *) flow;
  const GError *error;

  if (!self->source_ended)
    return FALSE;
  if (!self->called)
    finally_call (self);
  if (chain_is_watching (self))
    return FALSE;

  /* The first failure is the outcome. A second one stays unobserved, and is reported. */
  error = self->watched != NULL ? weft_future_peek_error (self->watched) : NULL;
  if (error != NULL && self->source_end != WEFT_CHILD_FAILED)
    weft_flow_decide (flow, self->watched);
  else
    chain_pass_source_on (self);

  return TRUE;
}

static void
timeout_begin (WeftFlow *flow)
{
  gint64 deadline = ((Chain *) flow)->deadline;

  weft_flow_follow (flow, ((Chain *) flow)->source);
  if (deadline != WEFT_FOREVER)
    weft_scope_set_timeout (WEFT_SCOPE (&flow->scope),
                            MAX (deadline - weft_loop_get_time (flow->scope.loop), 0));
}

static void
shield_begin (WeftFlow *flow)
{
  chain_watch ((Chain *) flow, ((Chain *) flow)->source);
}

static gboolean
shield_advance (WeftFlow *flow)
{
  Chain *self = (Chain *) flow;

  if (chain_is_watching (self))
    {
      if (!weft_flow_is_cancelled (flow) || !weft_future_unlisten (&self->listener))
        return FALSE;

      self->listener.future = NULL;
    }

  if (weft_future_is_done (self->source))
    weft_flow_decide (flow, self->source);

  return TRUE;
}

static const WeftFlowFuncs chain_funcs = {
  .name = "chain",
  .begin = chain_begin,
  .child_done = chain_child_done,
  .advance = chain_advance,
  .release = chain_release,
};

static const WeftFlowFuncs finally_funcs = {
  .name = "chain",
  .begin = chain_begin,
  .child_done = chain_child_done,
  .advance = finally_advance,
  .release = chain_release,
};

static const WeftFlowFuncs timeout_funcs = {
  .name = "weft_timeout",
  .begin = timeout_begin,
  .release = chain_release,
};

static const WeftFlowFuncs shield_funcs = {
  .name = "weft_shield",
  .begin = shield_begin,
  .advance = shield_advance,
  .release = chain_release,
};

static Chain *
chain_new (const WeftFlowFuncs *funcs, WeftFuture *source)
{
  Chain *self = weft_flow_new (funcs, sizeof *self, weft_loop_get_current ());

  self->source = g_object_ref (source);

  return self;
}

static WeftFuture *
chain_start (const WeftFlowFuncs *funcs,
             WeftChildEnd trigger,
             WeftFuture *source,
             WeftChainFunc func,
             gpointer data,
             GDestroyNotify notify)
{
  Chain *self;

  g_return_val_if_fail (WEFT_IS_FUTURE (source), NULL);
  g_return_val_if_fail (func != NULL, NULL);

  self = chain_new (funcs, source);
  self->trigger = trigger;
  self->func = func;
  self->data = data;
  self->notify = notify;

  return weft_flow_start (&self->flow);
}

/**
 * weft_future_and_then:
 * @self: a future
 * @func: (scope notified) (closure data) (destroy notify): called if @self succeeds
 * @data: data for @func
 * @notify: releases @data when the link ends
 *
 * Goes on from a success with the future that @func returns. A failure is
 * passed on without a call.
 *
 * Any thread may call this. Cancelling the link cancels whichever of the two
 * futures it is waiting for, and @func is no longer called.
 *
 * Returns: (transfer full): the link, a future on the current loop
 */
WeftFuture *
weft_future_and_then (WeftFuture *self, WeftChainFunc func, gpointer data, GDestroyNotify notify)
{
  return chain_start (&chain_funcs, WEFT_CHILD_SUCCEEDED, self, func, data, notify);
}

/**
 * weft_future_or_else:
 * @self: a future
 * @func: (scope notified) (closure data) (destroy notify): called if @self fails
 * @data: data for @func
 * @notify: releases @data when the link ends
 *
 * Recovers from a failure with the future that @func returns. A success or a
 * cancellation is passed on without a call. Threads and cancelling are as for
 * [method@Weft.Future.and_then].
 *
 * Returns: (transfer full): the link, a future on the current loop
 */
WeftFuture *
weft_future_or_else (WeftFuture *self, WeftChainFunc func, gpointer data, GDestroyNotify notify)
{
  return chain_start (&chain_funcs, WEFT_CHILD_FAILED, self, func, data, notify);
}

/**
 * weft_future_and_finally:
 * @self: a future
 * @func: (scope notified) (closure data) (destroy notify): called however @self ends
 * @data: data for @func
 * @notify: releases @data when the link ends
 *
 * Cleans up after @self. The link waits for the future that @func returns, if
 * any, and then has the outcome of @self. If the clean-up fails and @self did
 * not, that is the outcome instead.
 *
 * Any thread may call this. Cancelling the link cancels @self, but @func is still
 * called and its future is never cancelled.
 *
 * Returns: (transfer full): the link, a future on the current loop
 */
WeftFuture *
weft_future_and_finally (WeftFuture *self, WeftChainFunc func, gpointer data, GDestroyNotify notify)
{
  return chain_start (&finally_funcs, WEFT_CHILD_SUCCEEDED, self, func, data, notify);
}

/**
 * weft_timeout_future:
 * @future: the future to wait for
 * @timeout: how long to give it, or [const@Weft.FOREVER]
 *
 * Gives the outcome of @future, unless @timeout passes first. Then the work
 * behind @future is cancelled, and once it has stopped the outcome is
 * `G_IO_ERROR_TIMED_OUT`. Work that finishes all the same keeps its outcome.
 *
 * Any thread may call this. Cancelling is passed on to the work.
 *
 * Returns: (transfer full): a future on the current loop
 */
WeftFuture *
weft_timeout_future (WeftFuture *future, GTimeSpan timeout)
{
  Chain *self;

  g_return_val_if_fail (WEFT_IS_FUTURE (future), NULL);

  self = chain_new (&timeout_funcs, future);
  self->deadline = weft_clock_add (weft_loop_get_time (self->flow.scope.loop), MAX (timeout, 0));

  return weft_flow_start (&self->flow);
}

/**
 * weft_shield_future:
 * @future: the future to protect
 *
 * Gives the outcome of @future. Cancelling the shield ends only the shield, so
 * work that several parties wait for is handed to each through a shield of its own.
 *
 * Any thread may call this.
 *
 * Returns: (transfer full): a future on the current loop
 */
WeftFuture *
weft_shield_future (WeftFuture *future)
{
  g_return_val_if_fail (WEFT_IS_FUTURE (future), NULL);

  return weft_flow_start (&chain_new (&shield_funcs, future)->flow);
}

/**
 * weft_timeout: (skip)
 * @future: the future to wait for, which keeps its result
 * @timeout: how long to give it
 * @error: return location for an error
 *
 * Awaits [func@Weft.timeout_future] in the calling fiber.
 *
 * Returns: `TRUE` if @future succeeded
 */
gboolean
weft_timeout (WeftFuture *future, GTimeSpan timeout, GError **error)
{
  g_return_val_if_fail (WEFT_IS_FUTURE (future), FALSE);

  return weft_fiber_get_task (error) != NULL &&
         weft_await_take (weft_timeout_future (future, timeout), NULL, error);
}

/**
 * weft_shield: (skip)
 * @future: the future to wait for, which keeps its result
 * @error: return location for an error
 *
 * Awaits [func@Weft.shield_future] in the calling fiber. If the fiber is cancelled
 * the work goes on, so it must not point into the fiber's stack.
 *
 * Returns: `TRUE` if @future succeeded
 */
gboolean
weft_shield (WeftFuture *future, GError **error)
{
  g_return_val_if_fail (WEFT_IS_FUTURE (future), FALSE);

  return weft_fiber_get_task (error) != NULL &&
         weft_await_take (weft_shield_future (future), NULL, error);
}
