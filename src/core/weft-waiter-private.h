/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-loop-private.h"

/* The one way to wait. An operation is a struct that starts with a WeftWaiter, and a table of
 * functions. The same pair serves each form of the operation:
 *
 *   weft_waiter_wait()   parks the calling fiber, with the struct on its stack
 *   weft_waiter_start()  gives a future, with the struct on the heap
 *   weft_waiter_block()  blocks a plain thread
 *
 * Whoever completes the operation unlinks it, stores its outcome in the struct and calls
 * weft_waiter_wake(). That and the abort function decide under one lock, or on one thread, which of
 * them came first, so a waiter commits or aborts exactly once. */
typedef struct _WeftWaiter WeftWaiter;

typedef struct
{
  /* What a task that is parked here awaits, for the task dump; marked with N_(). */
  const char *name;

  /* Returns TRUE if the operation is complete already; otherwise it must be woken later. */
  gboolean (*begin) (WeftWaiter *waiter);

  /* Called once at most, on the loop's thread, on cancellation. Returns TRUE if it withdrew the
   * operation, which is then woken as aborted. Returns FALSE if the operation has committed, or
   * will wake the waiter when its work has stopped. It runs no code of the user's: it passes
   * cancellation on with weft_forward_cancel(). NULL for a wait that cannot be cancelled. */
  gboolean (*abort) (WeftWaiter *waiter);

  /* Future form only, on the loop's thread; both may be NULL. @finish turns a committed operation
   * into the outcome, leaving @result unset if it has no value. @clear then frees what the struct
   * holds, whether it committed, aborted or never began. */
  gboolean (*finish) (WeftWaiter *waiter, GValue *result, GError **error);
  void (*clear) (WeftWaiter *waiter);

  /* @begin is safe on any thread. Otherwise the future form calls it on the loop's. */
  gboolean any_thread;

  /* There is work behind the wait, so even a cancelled task begins it, aborts it and waits. */
  gboolean joins;
} WeftWaiterFuncs;

struct _WeftWaiter
{
  WeftLink link; /* for the list of whatever is waited on */
  WeftWork work; /* runs after the wake */
  const WeftWaiterFuncs *funcs;
  WeftLoop *loop; /* NULL to run @work inside weft_waiter_wake(), on the waking thread */
  gpointer owner; /* the task or the future that waits */
  guint8 lane;
  guint8 aborting; /* the abort function has been called */
  guint8 aborted;  /* and it withdrew the operation */
};

static inline void
weft_waiter_init (WeftWaiter *waiter,
                  const WeftWaiterFuncs *funcs,
                  WeftLoop *loop,
                  WeftWorkFunc woken,
                  gpointer owner)
{
  *waiter = (WeftWaiter){
    .work.run = woken, .funcs = funcs, .loop = loop, .owner = owner, .lane = WEFT_LANE_DEFAULT
  };
}

/* Any thread; may be called under a lock. The waiter may be gone when this returns. */
static inline void
weft_waiter_wake (WeftWaiter *waiter)
{
  if (G_LIKELY (waiter->loop != NULL))
    weft_loop_schedule_in_lane (waiter->loop, waiter->lane, &waiter->work);
  else
    waiter->work.run (&waiter->work);
}

/* Asks a waiter that has begun to give up. The caller follows with weft_forward_flush(). */
void weft_waiter_abort (WeftWaiter *waiter);

/* The future form, on the current loop. Moves the @size bytes of the operation at @waiter to the
 * heap before it begins. In a cancelled task it does not begin, so that nothing is consumed by a
 * future that the task can no longer await. */
WeftFuture *weft_waiter_start (const WeftWaiter *waiter, gsize size, const WeftWaiterFuncs *funcs);

/* The blocking form; @begin and @abort run on the calling thread. Returns FALSE if @cancellable
 * aborted the operation. */
gboolean weft_waiter_block (WeftWaiter *waiter,
                            const WeftWaiterFuncs *funcs,
                            GCancellable *cancellable,
                            GError **error);

/* Whether the calling thread runs no loop, so that blocking it freezes nothing. */
gboolean weft_thread_may_block (void);

/* Cancelling a WeftFuture or a GCancellable runs code of the user's, and may cancel in its turn.
 * A walk over scopes or waiters therefore only notes its targets, and flushes when it is done:
 * nothing changes under the walk, and a chain of any length needs no recursion. */
void weft_forward_cancel (gpointer target);
void weft_forward_flush (void);
