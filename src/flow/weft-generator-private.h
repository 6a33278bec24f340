/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-generator.h"
#include "weft-item-private.h"
#include "weft-wait-private.h"

typedef struct _WeftExchange WeftExchange;

/* The body holds this and not the generator, so that dropping the generator can stop the body. It
 * is an atomic reference-counted box, whose fields belong to the thread of the task's loop. */
typedef struct
{
  WeftTask *task;
  WeftFutureWaiter listener;
  WeftList requests; /* the body is working for the first */
  WeftList closers;
  WeftExchange *yielder; /* where the body is parked; never while there are requests */
  gboolean started;
  gboolean stopping;
  gboolean closed;
  gboolean ended;
} WeftGeneratorState;

/* The wait of either side. A request comes with what is sent or thrown, and leaves with the item;
 * a yield does the reverse. */
struct _WeftExchange
{
  WeftWaiter waiter;
  WeftGeneratorState *state;
  WeftGenerator *generator; /* a reference, in the future form of a request */
  GValue value;
  GError *error;
  gboolean has_item; /* @value is an item, or stands for one that has no value */
  gboolean thrown;   /* @error comes from the consumer */
};

/* Takes @task, which has not started. */
WeftGeneratorState *weft_generator_state_new (WeftTask *task);
void weft_generator_state_unref (WeftGeneratorState *state);

/* Stops the body without waiting for it, and drops the generator's reference. */
void weft_generator_state_drop (gpointer data);

/* Returns whether the body, which has ended, failed other than by being stopped. */
gboolean weft_generator_state_take_failure (WeftGeneratorState *state, GError **error);

extern const WeftWaiterFuncs weft_generator_request_funcs;
extern const WeftWaiterFuncs weft_generator_close_funcs;

gboolean weft_exchange_finish (WeftWaiter *waiter, GValue *result, GError **error);

/* Copies @value, which may be NULL or unset. The waiter is left to the form that runs it. */
static inline void
weft_exchange_init (WeftExchange *exchange, WeftGeneratorState *state, const GValue *value)
{
  exchange->state = state;
  exchange->error = NULL;
  exchange->has_item = exchange->thrown = FALSE;
  weft_item_copy (&exchange->value, value);
}

static inline void
weft_exchange_clear (WeftExchange *exchange)
{
  weft_item_clear (&exchange->value);
  if (G_UNLIKELY (exchange->error != NULL))
    g_clear_error (&exchange->error);
}

/* The direct form, which clears @exchange. */
static inline gboolean
weft_exchange_wait (WeftExchange *exchange,
                    const WeftWaiterFuncs *funcs,
                    GValue *result,
                    GError **error)
{
  gboolean ok = weft_waiter_wait (&exchange->waiter, funcs, error) &&
                weft_exchange_finish (&exchange->waiter, result, error);

  weft_exchange_clear (exchange);
  return ok;
}

static inline WeftExchange *
weft_generator_state_get_request (WeftGeneratorState *state)
{
  WeftLink *link = state->requests.head;

  return link != NULL ? weft_container_of (link, WeftExchange, waiter.link) : NULL;
}

static inline void
weft_exchange_pass_item (WeftExchange *yield, WeftExchange *request)
{
  weft_item_deliver (&yield->value, &request->value);
  yield->has_item = FALSE;
  request->has_item = TRUE;
}

static inline void
weft_exchange_pass_input (WeftExchange *request, WeftExchange *yield)
{
  weft_item_deliver (&request->value, &yield->value);
  yield->error = g_steal_pointer (&request->error);
  yield->thrown = yield->error != NULL;
}

/* The WeftYieldFunc of a generator's task; @data is the state. */
WeftFuture *weft_generator_state_yield (const GValue *item, gpointer data);

/* A generator around a task that has not started, which it takes. */
WeftGenerator *weft_generator_wrap (WeftTask *task);
