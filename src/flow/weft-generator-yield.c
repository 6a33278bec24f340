/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-generator-private.h"

#include "weft-error-private.h"
#include "weft-body.h"

typedef struct
{
  WeftGeneratorState *outer;
  WeftGenerator *inner;
} Delegation;

static gboolean
yield_begin (WeftWaiter *waiter)
{
  WeftExchange *yield = (WeftExchange *) waiter;
  WeftGeneratorState *state = yield->state;
  WeftExchange *request = weft_generator_state_get_request (state);

  yield->has_item = TRUE;

  if (G_UNLIKELY (state->stopping || state->ended))
    {
      /* An item beats the cancellation, but its consumer still waits for the body to end. */
      if (request != NULL && !request->has_item)
        weft_exchange_pass_item (yield, request);
      weft_fail_cancelled (&yield->error);
      return TRUE;
    }

  if (G_UNLIKELY (state->yielder != NULL))
    {
      weft_fail (&yield->error, WEFT_ERROR_INVALID_STATE, _ ("The generator is already yielding"));
      return TRUE;
    }

  if (G_LIKELY (request != NULL))
    {
      weft_list_pop (&state->requests);
      weft_exchange_pass_item (yield, request);
      weft_waiter_wake (&request->waiter);
      request = weft_generator_state_get_request (state);
    }

  weft_future_get_private (state->task)->scoped = request != NULL;
  if (request != NULL)
    weft_exchange_pass_input (request, yield);
  else
    state->yielder = yield;

  return request != NULL;
}

static gboolean
yield_abort (WeftWaiter *waiter)
{
  WeftExchange *yield = (WeftExchange *) waiter;

  if (yield->state->yielder != yield)
    return FALSE;

  yield->state->yielder = NULL;
  return TRUE;
}

static void
yield_clear (WeftWaiter *waiter)
{
  WeftExchange *yield = (WeftExchange *) waiter;

  weft_exchange_clear (yield);
  weft_generator_state_unref (yield->state);
}

/* It joins so that a body which is cancelled still hands over the item that it has made. */
static const WeftWaiterFuncs yield_funcs = {
  .name = N_ ("the generator’s consumer"),
  .begin = yield_begin,
  .abort = yield_abort,
  .finish = weft_exchange_finish,
  .clear = yield_clear,
  .joins = TRUE,
};

static inline WeftGeneratorState *
get_running_state (GError **error)
{
  WeftTask *task = weft_thread.frame.task;

  if (G_LIKELY (task != NULL && task->extra != NULL &&
                task->extra->yield_func == weft_generator_state_yield))
    return task->extra->yield_data;

  weft_fail (error, WEFT_ERROR_INVALID_STATE, _ ("Only the body of a generator can yield an item"));
  return NULL;
}

/* Returns, with @error set, when either generator has ended or the outer one is cancelled. */
static void
relay (WeftGeneratorState *outer, WeftGenerator *inner, GError **error)
{
  g_auto (GValue) item = G_VALUE_INIT;
  gboolean more = weft_generator_next (inner, &item, error);

  while (more)
    {
      g_auto (GValue) sent = G_VALUE_INIT;
      g_autoptr (GError) failure = NULL;
      WeftExchange yield;

      weft_exchange_init (&yield, outer, NULL);
      weft_item_deliver (&item, &yield.value);

      if (weft_exchange_wait (&yield, &yield_funcs, &sent, &failure))
        more = weft_generator_send (inner, &sent, &item, error);
      else if (yield.thrown)
        more = weft_generator_throw (inner, failure, &item, error);
      else
        more = weft_fail_with_copy (error, failure);
    }
}

static gboolean
delegate (WeftGeneratorState *outer, WeftGenerator *inner, GValue *result, GError **error)
{
  g_autoptr (GError) failure = NULL;
  GValue returned;

  relay (outer, inner, &failure);
  if (!weft_clear_closed_error (&failure))
    return weft_generator_close (inner, error) && weft_fail_with_copy (error, failure);

  weft_item_copy (&returned,
                  weft_future_get_result (WEFT_FUTURE (weft_generator_get_task (inner)), NULL));
  weft_item_deliver (&returned, result);
  return TRUE;
}

static gboolean
delegation_run (gpointer data, GError **error)
{
  Delegation *delegation = data;
  g_auto (GValue) result = G_VALUE_INIT;

  return delegate (delegation->outer, delegation->inner, &result, error) &&
         (!G_IS_VALUE (&result) || weft_return_value (&result));
}

static void
delegation_free (gpointer data)
{
  Delegation *delegation = data;

  weft_generator_state_unref (delegation->outer);
  g_object_unref (delegation->inner);
  g_free (delegation);
}

WeftFuture *
weft_generator_state_yield (const GValue *item, gpointer data)
{
  WeftExchange yield;

  weft_exchange_init (&yield, g_atomic_rc_box_acquire (data), item);
  return weft_waiter_start (&yield.waiter, sizeof yield, &yield_funcs);
}

/**
 * weft_generator_yield: (skip)
 * @item: (nullable): the item, which is copied
 * @sent: (out caller-allocates) (optional): gets what the consumer sends, or is
 *   left unset. It is `G_VALUE_INIT`, or holds an earlier value, which is released.
 * @error: return location for an error
 *
 * Gives @item to the consumer, and suspends until the next one is asked for.
 * Only the body's own task may call it, at any depth of calls.
 *
 * It fails with what the consumer throws, and with `G_IO_ERROR_CANCELLED` when
 * the generator is closed or dropped. The body then cleans up and returns.
 *
 * Returns: whether the consumer wants another item
 */
gboolean
weft_generator_yield (const GValue *item, GValue *sent, GError **error)
{
  WeftGeneratorState *state = get_running_state (error);
  WeftExchange yield;

  if (state == NULL)
    return FALSE;

  weft_exchange_init (&yield, state, item);
  return weft_exchange_wait (&yield, &yield_funcs, sent, error);
}

/**
 * weft_generator_yield_future:
 * @item: (nullable): the item, which is copied
 *
 * Starts [func@Weft.Generator.yield], from a step of a generator's body.
 * Awaiting the future is the same as ending the step with [func@Weft.Step.yield].
 *
 * Returns: (transfer full): a future for what the consumer sends
 */
WeftFuture *
weft_generator_yield_future (const GValue *item)
{
  GError *error = NULL;
  WeftGeneratorState *state = get_running_state (&error);

  return state != NULL ? weft_generator_state_yield (item, state) : weft_waiter_refuse (error);
}

/**
 * weft_generator_yield_int: (skip)
 * @item: an integer
 * @error: return location for an error
 *
 * Calls [func@Weft.Generator.yield] with @item, and ignores what is sent.
 *
 * Returns: whether the consumer wants another item
 */
gboolean
weft_generator_yield_int (int item, GError **error)
{
  GValue value = weft_item_for_int (item);

  return weft_generator_yield (&value, NULL, error);
}

/**
 * weft_generator_yield_string: (skip)
 * @item: (nullable): a string, which is copied
 * @error: return location for an error
 *
 * Calls [func@Weft.Generator.yield] with @item, and ignores what is sent.
 *
 * Returns: whether the consumer wants another item
 */
gboolean
weft_generator_yield_string (const char *item, GError **error)
{
  GValue value = weft_item_for_string (item);

  return weft_generator_yield (&value, NULL, error);
}

/**
 * weft_generator_yield_object: (skip)
 * @item: (type GObject) (nullable): an object, of which the consumer gets a reference
 * @error: return location for an error
 *
 * Calls [func@Weft.Generator.yield] with @item, and ignores what is sent.
 *
 * Returns: whether the consumer wants another item
 */
gboolean
weft_generator_yield_object (gpointer item, GError **error)
{
  GValue value = weft_item_for_object (item);

  return weft_generator_yield (&value, NULL, error);
}

/**
 * weft_generator_delegate: (skip)
 * @self: the generator to delegate to
 * @result: (out caller-allocates) (optional): gets what the body of @self
 *   returned, or is left unset
 * @error: return location for an error
 *
 * Yields every item of @self from the running generator's body, and passes on
 * what the consumer sends or throws. If the running generator is closed or
 * cancelled meanwhile, this closes @self before it returns.
 *
 * Returns: whether @self ran to its end
 */
gboolean
weft_generator_delegate (WeftGenerator *self, GValue *result, GError **error)
{
  WeftGeneratorState *outer;

  g_return_val_if_fail (WEFT_IS_GENERATOR (self), FALSE);

  outer = get_running_state (error);
  return outer != NULL && delegate (outer, self, result, error);
}

/**
 * weft_generator_delegate_future:
 * @self: the generator to delegate to
 *
 * Starts [method@Weft.Generator.delegate], from a step of a generator's body,
 * which then awaits the future.
 *
 * Returns: (transfer full): a future for what the body of @self returns
 */
WeftFuture *
weft_generator_delegate_future (WeftGenerator *self)
{
  WeftGeneratorState *outer;
  Delegation *delegation;
  GError *error = NULL;

  g_return_val_if_fail (WEFT_IS_GENERATOR (self), NULL);

  outer = get_running_state (&error);
  if (outer == NULL)
    return weft_waiter_refuse (error);

  delegation = g_new (Delegation, 1);
  *delegation = (Delegation){ g_atomic_rc_box_acquire (outer), g_object_ref (self) };
  return WEFT_FUTURE (weft_spawn_at (WEFT_START_EAGER, delegation_run, delegation, delegation_free,
                                     "weft_generator_delegate", NULL));
}
