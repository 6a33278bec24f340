/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-wait-private.h"

/* What an event, a lock and a semaphore have in common: waiters, served in the order of their
 * arrival. Nobody waits while there is a permit, so a newcomer cannot overtake. All zeros is a
 * queue with no permit. Any thread may call these. */
typedef struct
{
  GMutex lock;
  WeftList waiters;
  guint permits;
  gboolean open;  /* everybody passes, and takes no permit */
  GError *broken; /* everybody fails */
} WeftWaitQueue;

typedef struct
{
  WeftWaiter waiter;
  WeftWaitQueue *queue;
  gpointer object; /* a reference to what holds the queue */
  GError *error;
} WeftQueueWait;

gboolean weft_queue_wait_begin (WeftWaiter *waiter);
gboolean weft_queue_wait_abort (WeftWaiter *waiter);
gboolean weft_queue_wait_finish (WeftWaiter *waiter, GValue *result, GError **error);
void weft_queue_wait_clear (WeftWaiter *waiter);

/* The tables of the three differ only in what the task dump says. */
#define WEFT_WAIT_QUEUE_FUNCS(what)                                                                \
  {                                                                                                \
    .name = (what), .begin = weft_queue_wait_begin, .abort = weft_queue_wait_abort,                \
    .finish = weft_queue_wait_finish, .clear = weft_queue_wait_clear, .any_thread = TRUE,          \
  }

void weft_wait_queue_clear (WeftWaitQueue *queue);

/* These keep @object alive during the wait. The first takes NULL from a caller that does. */
gboolean weft_wait_queue_pass (WeftWaitQueue *queue,
                               const WeftWaiterFuncs *funcs,
                               gpointer object,
                               GError **error);
WeftFuture *
weft_wait_queue_pass_future (WeftWaitQueue *queue, const WeftWaiterFuncs *funcs, gpointer object);
gboolean weft_wait_queue_try_pass (WeftWaitQueue *queue);

/* Gives out one permit. Returns FALSE, and does nothing, if the queue has @limit of them, or is
 * broken. */
gboolean weft_wait_queue_add_permit (WeftWaitQueue *queue, guint limit);
guint weft_wait_queue_get_permits (WeftWaitQueue *queue);

void weft_wait_queue_set_open (WeftWaitQueue *queue, gboolean open);
gboolean weft_wait_queue_is_open (WeftWaitQueue *queue);

/* Fails those who wait, and those who come later, with @error, which is taken. */
void weft_wait_queue_break (WeftWaitQueue *queue, GError *error);

/* Leaves a broken queue with no permit. Returns whether it was broken. */
gboolean weft_wait_queue_mend (WeftWaitQueue *queue);
