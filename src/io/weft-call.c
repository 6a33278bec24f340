/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-call.h"

#include "weft-error-private.h"
#include "weft-fiber-private.h"

/**
 * WeftCall:
 *
 * Awaits any `_async`/`_finish` pair from a fiber.
 *
 * Declare it with `g_auto (WeftCall) call = WEFT_CALL_INIT;`, pass
 * `WEFT_ASYNC (&call)` as the last three arguments of the `_async` function,
 * and give [method@Weft.Call.wait] to the `_finish` function. One struct serves
 * any number of calls in turn; calls that overlap need one each.
 */

typedef struct
{
  WeftWaiter waiter;
  GCancellable *cancellable;
  GAsyncResult *result;
  gboolean running;
  gboolean parked;
} CallState;

G_STATIC_ASSERT (sizeof (CallState) <= sizeof (WeftCall));

static gboolean
call_begin_wait (WeftWaiter *waiter)
{
  CallState *state = (CallState *) waiter;

  state->parked = state->running;

  return !state->running;
}

static gboolean
call_abort (WeftWaiter *waiter)
{
  CallState *state = (CallState *) waiter;

  /* Once the callback has come, cancelling would only make a GTask discard its result. */
  if (state->running)
    weft_forward_cancel (state->cancellable);

  return FALSE;
}

static const WeftWaiterFuncs call_funcs = {
  .name = N_ ("an asynchronous call"),
  .begin = call_begin_wait,
  .abort = call_abort,
  .joins = TRUE,
};

static void
call_join (CallState *state)
{
  g_autoptr (GError) error = NULL;

  if (weft_waiter_wait (&state->waiter, &call_funcs, &error))
    return;

  /* The operation points into the caller's stack, so even misuse has to outlive it. */
  g_critical ("Cannot wait for a WeftCall: %s", error->message);
  while (state->running)
    g_main_context_iteration (g_main_context_get_thread_default (), TRUE);
}

static void
call_abandon (CallState *state)
{
  if (state->running)
    {
      g_cancellable_cancel (state->cancellable);
      call_join (state);
    }

  g_clear_object (&state->result);
}

/**
 * weft_call_begin: (skip)
 * @call: a call
 *
 * Starts a call; [func@Weft.ASYNC] uses it. It drops the previous result. A
 * previous call that was not waited for is cancelled and waited for first.
 *
 * Returns: (transfer none): the cancellable to pass, which is cancelled already
 *   if the scope is
 */
GCancellable *
weft_call_begin (WeftCall *call)
{
  CallState *state = (CallState *) call;

  g_return_val_if_fail (call != NULL, NULL);

  call_abandon (state);
  if (g_cancellable_is_cancelled (state->cancellable))
    g_clear_object (&state->cancellable);
  if (state->cancellable == NULL)
    state->cancellable = g_cancellable_new ();
  if (weft_caller_is_cancelled ())
    g_cancellable_cancel (state->cancellable);

  state->running = TRUE;

  return state->cancellable;
}

/**
 * weft_call_ready: (skip)
 * @source: (nullable): the object that the call was made on
 * @result: its result
 * @call: the [struct@Weft.Call]
 *
 * The callback that [func@Weft.ASYNC] passes.
 */
void
weft_call_ready (GObject *source, GAsyncResult *result, gpointer call)
{
  CallState *state = call;

  g_return_if_fail (state != NULL && state->running);

  state->result = g_object_ref (result);
  state->running = FALSE;
  if (state->parked)
    {
      state->parked = FALSE;
      weft_waiter_wake (&state->waiter);
    }
}

/**
 * weft_call_wait: (skip)
 * @call: a call that has been started with [func@Weft.ASYNC]
 *
 * Suspends the running task until the call's callback has come. If the scope is
 * cancelled, the call is cancelled and still waited for, so buffers on the
 * task's stack are safe and the `_finish` function gives the error. Only in a fiber.
 *
 * Returns: (transfer none): the result, valid until @call is used again or cleared
 */
GAsyncResult *
weft_call_wait (WeftCall *call)
{
  CallState *state = (CallState *) call;

  g_return_val_if_fail (call != NULL, NULL);
  g_return_val_if_fail (state->running || state->result != NULL, NULL);

  call_join (state);

  return state->result;
}

/**
 * weft_call_clear: (skip)
 * @call: a call
 *
 * What `g_auto` calls. A call that is still running, as after an early return,
 * is cancelled and waited for.
 */
void
weft_call_clear (WeftCall *call)
{
  CallState *state = (CallState *) call;

  g_return_if_fail (call != NULL);

  call_abandon (state);
  g_clear_object (&state->cancellable);
}
