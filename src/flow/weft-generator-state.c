/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-generator-private.h"

#include "weft-error-private.h"

static void
state_clear (gpointer data)
{
  g_object_unref (((WeftGeneratorState *) data)->task);
}

/* Why a generator that has ended has no item. */
static void
explain_end (WeftGeneratorState *state, GError **error)
{
  const GError *failure = weft_future_peek_error (state->task);

  if (state->closed || (failure == NULL && !state->stopping))
    weft_fail (error, WEFT_ERROR_CLOSED, _ ("The generator has no more items"));
  else if (!weft_generator_state_take_failure (state, error))
    weft_fail (error, WEFT_ERROR_INVALID_STATE, _ ("The generator was cancelled"));
}

static void
answer_request (WeftGeneratorState *state, WeftExchange *request)
{
  if (request->has_item)
    return;

  g_clear_error (&request->error);
  if (!request->waiter.aborting)
    explain_end (state, &request->error);
  else if (!weft_generator_state_take_failure (state, &request->error))
    request->waiter.aborted = TRUE;
}

static void
dismiss_yielder (WeftGeneratorState *state)
{
  WeftExchange *yield = g_steal_pointer (&state->yielder);

  if (yield == NULL)
    return;

  weft_fail_cancelled (&yield->error);
  weft_waiter_wake (&yield->waiter);
}

static void
body_ended (WeftWork *work)
{
  WeftGeneratorState *state = weft_container_of (work, WeftGeneratorState, listener.waiter.work);
  WeftLink *link;

  state->ended = TRUE;
  dismiss_yielder (state);

  while ((link = weft_list_pop (&state->requests)) != NULL)
    {
      WeftExchange *request = weft_container_of (link, WeftExchange, waiter.link);

      answer_request (state, request);
      weft_waiter_wake (&request->waiter);
    }

  while ((link = weft_list_pop (&state->closers)) != NULL)
    {
      WeftExchange *closer = weft_container_of (link, WeftExchange, waiter.link);

      weft_generator_state_take_failure (state, &closer->error);
      weft_waiter_wake (&closer->waiter);
    }

  weft_generator_state_unref (state);
}

static void
start_body (WeftGeneratorState *state)
{
  if (state->started)
    return;

  state->started = TRUE;
  weft_future_listen (&state->listener, WEFT_FUTURE (state->task), state->task->loop, body_ended,
                      g_atomic_rc_box_acquire (state));
  weft_task_start (state->task, WEFT_START_LAZY);
}

/* The caller follows with weft_forward_flush(). */
static void
stop_body (WeftGeneratorState *state)
{
  if (state->stopping || state->ended)
    return;

  /* Cancellation alone would not reach a yield in a shielded scope. */
  state->stopping = TRUE;
  dismiss_yielder (state);
  weft_forward_cancel (state->task);
}

static gboolean
check_caller (WeftExchange *exchange, GError **error)
{
  WeftTask *task = exchange->state->task;

  if (G_UNLIKELY (exchange->waiter.loop != task->loop))
    return weft_fail (error, WEFT_ERROR_INVALID_STATE, _ ("The generator belongs to another loop"));
  if (G_UNLIKELY (weft_thread.frame.task == task))
    return weft_fail (error, WEFT_ERROR_DEADLOCK, _ ("The generator would wait for itself"));

  return TRUE;
}

static gboolean
check_request (WeftExchange *request, GError **error)
{
  WeftGeneratorState *state = request->state;
  gboolean has_input = request->error != NULL || request->value.g_type != G_TYPE_INVALID;

  if (!check_caller (request, error))
    return FALSE;

  if (G_UNLIKELY (state->ended || state->closed))
    {
      /* With no body left to catch it, what is thrown comes straight back. */
      if (request->error != NULL)
        return weft_fail_with_copy (error, request->error);

      explain_end (state, error);
      return FALSE;
    }

  if (has_input && weft_list_is_empty (&state->requests) &&
      (state->yielder == NULL || state->yielder->has_item))
    return weft_fail (error, WEFT_ERROR_INVALID_STATE,
                      _ ("Take an item from the generator before sending or throwing into it"));

  return TRUE;
}

static gboolean
request_begin (WeftWaiter *waiter)
{
  WeftExchange *request = (WeftExchange *) waiter;
  WeftGeneratorState *state = request->state;
  WeftExchange *yield;
  GError *refusal = NULL;

  if (!check_request (request, &refusal))
    {
      g_clear_error (&request->error);
      request->error = refusal;
      return TRUE;
    }

  /* The body gets ahead of its consumer when a deadline of its own cuts a yield short. */
  yield = state->yielder;
  if (yield != NULL && yield->has_item)
    {
      weft_exchange_pass_item (yield, request);
      return TRUE;
    }

  /* Until the body has yielded, a closing loop cancels it only through its consumer. */
  weft_future_get_private (state->task)->scoped = TRUE;
  weft_list_append (&state->requests, &waiter->link);
  if (yield == NULL)
    {
      start_body (state);
      return FALSE;
    }

  state->yielder = NULL;
  weft_exchange_pass_input (request, yield);
  weft_waiter_wake (&yield->waiter);
  return FALSE;
}

static gboolean
request_abort (WeftWaiter *waiter)
{
  WeftGeneratorState *state = ((WeftExchange *) waiter)->state;

  if (!weft_list_holds (&state->requests, &waiter->link))
    return FALSE;

  if (state->requests.head == &waiter->link)
    {
      stop_body (state);
      return FALSE;
    }

  weft_list_remove (&state->requests, &waiter->link);
  return TRUE;
}

static void
request_clear (WeftWaiter *waiter)
{
  WeftExchange *request = (WeftExchange *) waiter;

  weft_exchange_clear (request);
  g_object_unref (request->generator);
}

const WeftWaiterFuncs weft_generator_request_funcs = {
  .name = N_ ("an item from a generator"),
  .begin = request_begin,
  .abort = request_abort,
  .finish = weft_exchange_finish,
  .clear = request_clear,
};

static gboolean
close_begin (WeftWaiter *waiter)
{
  WeftExchange *closer = (WeftExchange *) waiter;
  WeftGeneratorState *state = closer->state;

  if (!check_caller (closer, &closer->error))
    return TRUE;

  state->closed = TRUE;
  if (state->ended)
    return TRUE;

  /* A task that is cancelled before its first step releases its data, and runs nothing. */
  weft_list_append (&state->closers, &waiter->link);
  start_body (state);
  stop_body (state);
  weft_forward_flush ();
  return FALSE;
}

const WeftWaiterFuncs weft_generator_close_funcs = {
  .name = N_ ("the end of a generator"),
  .begin = close_begin,
  .finish = weft_exchange_finish,
  .clear = request_clear,
  .joins = TRUE,
};

WeftGeneratorState *
weft_generator_state_new (WeftTask *task)
{
  WeftGeneratorState *state = g_atomic_rc_box_new0 (WeftGeneratorState);
  WeftTaskExtra *extra = weft_task_ensure_extra (task);

  state->task = task;
  extra->yield_func = weft_generator_state_yield;
  extra->yield_data = state;
  return state;
}

void
weft_generator_state_unref (WeftGeneratorState *state)
{
  g_atomic_rc_box_release_full (state, state_clear);
}

void
weft_generator_state_drop (gpointer data)
{
  WeftGeneratorState *state = data;

  /* Waiting for the task starts it too, and it may then be parked in a yield. */
  if (state->task->started && !weft_future_is_done (WEFT_FUTURE (state->task)))
    start_body (state);

  if (state->started)
    {
      stop_body (state);
      weft_forward_flush ();
    }
  else
    {
      state->task->extra->yield_func = NULL;
    }

  weft_generator_state_unref (state);
}

gboolean
weft_generator_state_take_failure (WeftGeneratorState *state, GError **error)
{
  const GError *failure = weft_future_peek_error (state->task);

  if (failure == NULL || (state->stopping && weft_error_is_cancelled (failure)))
    return FALSE;

  /* Passed on as it is, something closed under the body would look like the end of the items. */
  weft_future_mark_observed (WEFT_FUTURE (state->task));
  if (g_error_matches (failure, WEFT_ERROR, WEFT_ERROR_CLOSED))
    weft_fail (error, WEFT_ERROR_FAILED, _ ("The generator failed: %s"), failure->message);
  else
    weft_fail_with_copy (error, failure);

  return TRUE;
}

gboolean
weft_exchange_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  WeftExchange *exchange = (WeftExchange *) waiter;

  if (G_UNLIKELY (exchange->error != NULL))
    {
      g_propagate_error (error, g_steal_pointer (&exchange->error));
      return FALSE;
    }

  weft_item_deliver (&exchange->value, result);
  return TRUE;
}
